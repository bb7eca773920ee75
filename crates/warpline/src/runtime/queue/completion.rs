//! Points in a queue's work, and how the host and other queues wait for them.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use super::Queue;
use super::bindings::Bindings;
use crate::runtime::backend::{Arrival, Mark};
use crate::runtime::common::fork::{self, ParentsOwn};
use crate::runtime::common::report_wait;
use crate::{Error, ErrorKind, Result};

/// The end of the work that a queue had when [`Queue::completion`] was called.
///
/// Wait for it, `.await` it on any executor, or make another queue [wait for it](Queue::wait_for).
/// Dropping or forgetting it changes nothing.
#[derive(Clone)]
pub struct Completion {
    queue: Queue,
    /// `None` on the host, whose work has always ended.
    mark: ParentsOwn<Option<Arc<dyn Mark>>>,
}

impl Queue {
    /// The end of the work queued so far. Does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// async fn sort(v: &mut DeviceVec<u32>) -> warpline::Result<()> {
    ///     v.sort()?;
    ///     v.queue().completion()?.await
    /// }
    /// ```
    pub fn completion(&self) -> Result<Completion> {
        fork::check()?;
        let mark = ParentsOwn::new(self.stream().map(|stream| stream.mark()).transpose()?);
        Ok(Completion { queue: self.clone(), mark })
    }

    /// Holds this queue's later work back until `completion`. On the same device the host does not
    /// wait, and for another device's completion it does.
    ///
    /// Calls that use another queue's vectors, or a [`PinnedVec`](crate::PinnedVec), do this themselves.
    pub fn wait_for(&self, completion: &Completion) -> Result<()> {
        fork::check()?;
        match (self.stream(), &*completion.mark) {
            _ if completion.queue == *self => Ok(()),
            (Some(stream), Some(mark)) if completion.queue.device() == self.device() => {
                stream.follow(&**mark)
            }
            _ => completion.wait(),
        }
    }

    /// Runs `work`, which uses the buffers of `inputs` on this queue. It follows the work that their
    /// own queues have so far, and their later work, which may reuse that memory, follows it.
    ///
    /// Every closure passes here before it runs, so this is also where the host refuses C text.
    pub(crate) fn with_inputs<R>(
        &self,
        inputs: &Bindings<'_>,
        mut work: impl FnMut() -> Result<R>,
    ) -> Result<R> {
        self.result_between_owners(inputs, &mut work)
    }

    /// Compiled once for each result, and not for each chain.
    fn result_between_owners<R>(
        &self,
        inputs: &Bindings<'_>,
        work: &mut dyn FnMut() -> Result<R>,
    ) -> Result<R> {
        let mut result = None;
        self.between_owners(inputs, &mut || {
            result = Some(work()?);
            Ok(())
        })?;
        Ok(result.expect("the work has succeeded"))
    }

    fn between_owners(
        &self,
        inputs: &Bindings<'_>,
        work: &mut dyn FnMut() -> Result<()>,
    ) -> Result<()> {
        fork::check()?;
        if inputs.needs_device && self.stream().is_none() {
            let message = "the host cannot run a `c_func!` that has only C text: give its closure a \
                           body, or use CUDA or OpenCL";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let mut owners = Vec::new();
        for owner in inputs.buffers().map(|buffer| buffer.queue()) {
            if owner != self && !owners.contains(&owner) {
                self.check_device(owner)?;
                self.wait_for(&owner.completion()?)?;
                owners.push(owner);
            }
        }
        if owners.is_empty() {
            return work();
        }
        // After a panic too, the other queues are free to reuse their memory.
        let result = catch_unwind(AssertUnwindSafe(work));
        let lead = |end: Completion| owners.iter().try_for_each(|owner| owner.wait_for(&end));
        let led = self.completion().and_then(lead).inspect_err(|_| self.drain());
        result.unwrap_or_else(|panic| resume_unwind(panic)).and(led)
    }

    /// Waits for the queued work before memory goes, where a failure cannot be reported or has been.
    pub(in crate::runtime) fn drain(&self) {
        if let Some(stream) = self.stream().filter(|_| !fork::is_child()) {
            report_wait("memory that is still in use");
            let _ = stream.wait();
        }
    }
}

impl Completion {
    /// Waits until the work has ended, and reports a failure of any of it. Work that was queued later
    /// goes on.
    pub fn wait(&self) -> Result<()> {
        self.queue.answer_by_wait();
        self.queue.settle_part("a completion").and(self.outlast())
    }

    pub(in crate::runtime) fn outlast(&self) -> Result<()> {
        fork::check()?;
        match (self.queue.stream(), &*self.mark) {
            (Some(stream), Some(mark)) => stream.wait_until(&**mark),
            _ => Ok(()),
        }
    }

    /// Whether the work has ended, or its failure. Does not wait.
    pub fn is_complete(&self) -> Result<bool> {
        fork::check()?;
        self.mark.as_ref().map_or(Ok(true), |mark| mark.is_reached())
    }
}

impl fmt::Debug for Completion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Completion").field(self.queue.device()).finish()
    }
}

impl IntoFuture for Completion {
    type Output = Result<()>;
    type IntoFuture = CompletionFuture;

    fn into_future(self) -> CompletionFuture {
        let mark = self.mark.as_ref().filter(|_| !fork::is_child());
        CompletionFuture(ParentsOwn::new(mark.map(|mark| mark.arrival())))
    }
}

/// What `.await` makes of a [`Completion`]. Dropping it does not cancel the work.
#[must_use = "a future does nothing until it is awaited"]
pub struct CompletionFuture(ParentsOwn<Option<Arrival>>);

impl Future for CompletionFuture {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Result<()>> {
        fork::check()?;
        self.0.as_mut().map_or(Poll::Ready(Ok(())), |arrival| arrival.as_mut().poll(task))
    }
}

impl fmt::Debug for CompletionFuture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CompletionFuture").finish_non_exhaustive()
    }
}
