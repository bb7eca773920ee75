//! Events as futures, on any executor.
//!
//! One thread polls all awaited events, and ends when there are none. A driver callback would
//! not do: a waker may run or drop its task, and so call CUDA, which a callback may not.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::task::{self, Poll, Waker};
use std::time::Duration;

use crate::{Error, ErrorKind, Event, Result};

/// What `event.await` waits on. It is ready when the event is complete or has failed.
#[derive(Debug)]
#[must_use = "a future does nothing until it is awaited"]
pub struct EventFuture(Arc<Waiter>);

#[derive(Debug)]
struct Waiter {
    event: Event,
    /// Present while the watcher has this waiter on its list.
    waker: Mutex<Option<Waker>>,
}

/// Waiters that the watcher has yet to pick up, or `None` if it is not running.
static ARRIVALS: Mutex<Option<Vec<Weak<Waiter>>>> = Mutex::new(None);

const POLL_INTERVAL: Duration = Duration::from_micros(50);

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl IntoFuture for Event {
    type Output = Result<()>;
    type IntoFuture = EventFuture;

    fn into_future(self) -> EventFuture {
        EventFuture(Arc::new(Waiter { event: self, waker: Mutex::new(None) }))
    }
}

impl Future for EventFuture {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Result<()>> {
        if self.0.event.is_complete()? {
            return Poll::Ready(Ok(()));
        }
        let earlier = lock(&self.0.waker).replace(task.waker().clone());
        if earlier.is_none() {
            enlist(Arc::downgrade(&self.0))?;
        }
        Poll::Pending
    }
}

fn enlist(waiter: Weak<Waiter>) -> Result<()> {
    let mut arrivals = lock(&ARRIVALS);
    if arrivals.is_none() {
        std::thread::Builder::new().name("cuda events".into()).spawn(watch).map_err(|error| {
            Error::new(ErrorKind::OutOfMemory, format!("no thread to watch events: {error}"))
        })?;
    }
    arrivals.get_or_insert_default().push(waiter);
    Ok(())
}

fn watch() {
    let mut waiters = Vec::new();
    loop {
        let mut arrivals = lock(&ARRIVALS);
        waiters.append(arrivals.get_or_insert_default());
        if waiters.is_empty() {
            *arrivals = None;
            return;
        }
        drop(arrivals);
        // One executor's panic must not strand the others' tasks.
        waiters.retain(|waiter| catch_unwind(AssertUnwindSafe(|| visit(waiter))).unwrap_or(false));
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// Wakes the waiter's task if its time has come. Returns whether it is still waiting.
fn visit(waiter: &Weak<Waiter>) -> bool {
    let Some(waiter) = waiter.upgrade() else { return false };
    if matches!(waiter.event.is_complete(), Ok(false)) {
        return true;
    }
    let waker = lock(&waiter.waker).take();
    waker.into_iter().for_each(Waker::wake);
    false
}
