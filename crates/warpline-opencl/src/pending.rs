//! Results that a queued command is still working on.

use std::mem::ManuallyDrop;
use std::pin::Pin;
use std::task::{self, Poll, ready};

use crate::{Error, Event, EventFuture, PinnedBuffer, Pod, Result};

/// A value that a command has for now, such as the vector of a transfer. Get it back with
/// [`wait`](Self::wait), or with `.await` on any executor.
///
/// It owns the memory, so dropping or forgetting it is harmless, and nothing else can touch the
/// memory meanwhile:
///
/// ```compile_fail,E0382
/// # use warpline_opencl::{Buffer, Queue, Result};
/// # fn f(queue: &Queue, mut buffer: Buffer<u32>, mut host: Vec<u32>) -> Result<()> {
/// let upload = queue.write_async(&mut buffer, 0, host)?;
/// host[0] = 1;
/// # Ok(()) }
/// ```
///
/// Borrowed memory is refused, since a borrow could end before the copy:
///
/// ```compile_fail,E0277
/// # use warpline_opencl::{Buffer, Queue, Result};
/// # fn f(queue: &Queue, mut buffer: Buffer<u32>, host: &[u32]) -> Result<()> {
/// std::mem::forget(queue.write_async(&mut buffer, 0, host)?);
/// # Ok(()) }
/// ```
#[derive(Debug)]
#[must_use = "only `wait` or `.await` says whether the command succeeded"]
pub struct Pending<T> {
    event: Event,
    value: Option<T>,
    /// Disposes of a value that the command may still be using.
    abandon: fn(&Event, T),
}

impl<T> Pending<T> {
    /// A value that is kept until the command ends, without blocking a drop.
    pub(crate) fn owned(event: Event, value: T) -> Self
    where
        T: Send + 'static,
    {
        let abandon = |event: &Event, value| {
            // Leaked if the callback never runs, or cannot tell that the command has ended.
            let (value, watched) = (ManuallyDrop::new(value), event.clone());
            let _ = event.on_complete(move |_| {
                if watched.has_ended() {
                    drop(ManuallyDrop::into_inner(value));
                }
            });
        };
        Self { event, value: Some(value), abandon }
    }

    /// A value that holds a borrow, so a drop waits for the command.
    pub(crate) fn borrowed(event: Event, value: T) -> Self {
        Self { event, value: Some(value), abandon: |event, _value| drop(event.wait()) }
    }

    /// The command's event.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Blocks until the command ends, and returns the value.
    pub fn wait(mut self) -> Result<T> {
        self.event.wait()?;
        self.take()
    }

    fn take(&mut self) -> Result<T> {
        self.value.take().ok_or_else(|| Error::invalid("the future was polled after it ended"))
    }
}

impl<T> Drop for Pending<T> {
    fn drop(&mut self) {
        if let Some(value) = self.value.take().filter(|_| !self.event.has_ended()) {
            (self.abandon)(&self.event, value);
        }
    }
}

impl<T> IntoFuture for Pending<T> {
    type Output = Result<T>;
    type IntoFuture = PendingFuture<T>;

    fn into_future(self) -> PendingFuture<T> {
        PendingFuture { event: self.event.clone().into_future(), pending: self }
    }
}

/// The future of a [`Pending`] value.
#[derive(Debug)]
#[must_use = "futures do nothing unless polled"]
pub struct PendingFuture<T> {
    event: EventFuture,
    pending: Pending<T>,
}

impl<T> Unpin for PendingFuture<T> {}

impl<T> Future for PendingFuture<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Result<T>> {
        ready!(Pin::new(&mut self.event).poll(task))?;
        Poll::Ready(self.pending.take())
    }
}

/// Host memory that a transfer can own, since its elements stay put when it moves: a `Vec` or a
/// [`PinnedBuffer`].
pub trait HostMemory<T>: Stable<T> + Send + 'static {}

/// The sealed side of [`HostMemory`].
pub trait Stable<T>: std::ops::DerefMut<Target = [T]> {}

impl<T> Stable<T> for Vec<T> {}
impl<T: Pod> Stable<T> for PinnedBuffer<T> {}
impl<T: Pod + Send> HostMemory<T> for Vec<T> {}
impl<T: Pod + Send> HostMemory<T> for PinnedBuffer<T> {}
