//! Lets one wait report the failed checks of many calls.
//!
//! A batch belongs to one thread and one queue, and has signals of its own. So its kernels' faults
//! stay on the device until it asks, and no other call sees them.
//!
//! A thread of rayon's runs other tasks while it waits. The library hides the batch for its own waits, but
//! cannot see those of the batch's body. So there each check still waits, and a failure is the batch's unless
//! it turns out to be such a task's.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::panic::Location;
use std::rc::Rc;

use super::Queue;
use super::tasks::{is_in_body, run_batch_body};
use super::workspace::{Signals, Workspace};
use crate::runtime::common::ending::leave_pool_if_ending;
use crate::runtime::common::reclaim::reclaiming;
use crate::runtime::common::{calls, fork, lock, report_wait};
use crate::{Error, Result};

thread_local! {
    /// The innermost batch that is open on this thread, on any queue. With no destructor, it also serves in
    /// those of other thread-locals.
    static INNERMOST: ManuallyDrop<RefCell<Option<Rc<Batch>>>> =
        const { ManuallyDrop::new(RefCell::new(None)) };
}

/// Makes another batch the innermost, or none, until it drops.
struct Innermost {
    before: Option<Rc<Batch>>,
}

impl Innermost {
    fn get() -> Option<Rc<Batch>> {
        INNERMOST.with(|innermost| innermost.borrow().clone())
    }

    fn set(batch: Option<Rc<Batch>>) -> Self {
        Self { before: INNERMOST.with(|innermost| innermost.replace(batch)) }
    }
}

impl Drop for Innermost {
    fn drop(&mut self) {
        INNERMOST.with(|innermost| innermost.replace(self.before.take()));
    }
}

/// Runs `work`, which waits for rayon. The tasks that this thread takes up meanwhile are in none of its batches or calls.
pub(crate) fn outside_batches<R>(work: impl FnOnce() -> R) -> R {
    leave_pool_if_ending();
    let (_none, _aside) = (Innermost::set(None), calls::aside());
    work()
}

pub(super) struct Batch {
    queue: Queue,
    outer: Option<Rc<Batch>>,
    /// Whether its checks are left for a later wait.
    defers: bool,
    /// Taken for the first launch.
    signals: RefCell<Option<Signals>>,
    /// Whether a kernel that can fault has been launched since the signals were last read.
    is_unchecked: Cell<bool>,
    /// Whether nothing has been launched since the last wait.
    has_waited: Cell<bool>,
    failure: RefCell<Option<Error>>,
    /// The places of the user's calls that have checks of the library's own.
    callers: RefCell<Vec<&'static Location<'static>>>,
    /// Which of them is running, from 1, or 0.
    caller: Cell<u32>,
}

impl Batch {
    fn new(queue: &Queue) -> Rc<Self> {
        Rc::new(Self {
            queue: queue.clone(),
            outer: Innermost::get(),
            defers: rayon::current_thread_index().is_none(),
            signals: RefCell::default(),
            is_unchecked: Cell::new(false),
            has_waited: Cell::new(false),
            failure: RefCell::default(),
            callers: RefCell::default(),
            caller: Cell::new(0),
        })
    }

    /// The innermost batch that this thread has open on `queue`.
    fn of(queue: &Queue) -> Option<Rc<Self>> {
        Self::first_on(queue, Innermost::get())
    }

    /// The same, if it leaves its checks for a later wait.
    pub(super) fn deferring(queue: &Queue) -> Option<Rc<Self>> {
        Self::of(queue).filter(|batch| batch.defers)
    }

    fn first_on(queue: &Queue, innermost: Option<Rc<Self>>) -> Option<Rc<Self>> {
        std::iter::successors(innermost, |batch| batch.outer.clone())
            .find(|batch| batch.queue == *queue)
    }

    /// Runs `launch` with the batch's signals.
    pub(in crate::runtime) fn launch(
        &self,
        workspace: &mut Workspace,
        launch: impl FnOnce(&Workspace, &Signals) -> Result<()>,
    ) -> Result<()> {
        let mut signals = self.signals.borrow_mut();
        let signals = match &mut *signals {
            Some(signals) => signals,
            none => none.insert(match workspace.spare_signals.pop() {
                Some(spare) => spare,
                None => reclaiming(|| Signals::new(&*workspace.stream))?,
            }),
        };
        signals.clean(&*workspace.stream)?;
        self.has_waited.set(false);
        // A kernel may run, or half run, even though its launch reports a failure.
        launch(workspace, signals).inspect_err(|error| {
            signals.is_dirty = true;
            self.fail(error);
        })
    }

    pub(in crate::runtime) fn caller(&self) -> u32 {
        self.caller.get()
    }

    /// Notes that a kernel which has been launched can fault.
    pub(super) fn defer_check(&self) {
        self.is_unchecked.set(true);
    }

    fn fail(&self, error: &Error) {
        self.failure.borrow_mut().get_or_insert_with(|| error.clone());
    }

    /// Whether the running call is the batch's, and not that of a task which its thread has taken up.
    fn has_this_call(&self) -> bool {
        let mut open = std::iter::successors(Innermost::get(), |batch| batch.outer.clone());
        self.defers || open.position(|batch| std::ptr::eq(&*batch, self)).is_none_or(is_in_body)
    }

    /// The first failure of this batch or of one around it. Waits if there can be a new one.
    fn check(&self) -> Result<()> {
        fork::check()?;
        Self::first_on(&self.queue, self.outer.clone()).map_or(Ok(()), |outer| outer.check())?;
        if self.is_unchecked.get()
            && self.failure.borrow().is_none()
            && let (Some(signals), Some(stream)) = (&*self.signals.borrow(), self.queue.stream())
        {
            signals.check(stream, &self.callers.borrow()).inspect_err(|error| self.fail(error))?;
            self.is_unchecked.set(false);
        }
        self.failure.borrow().clone().filter(|_| self.has_this_call()).map_or(Ok(()), Err)
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        if let (Some(mut signals), Some(accelerator)) =
            (self.signals.take(), self.queue.accelerator().filter(|_| !fork::is_child()))
        {
            signals.is_dirty |= self.is_unchecked.get();
            lock(&accelerator.workspace).spare_signals.push(signals);
        }
    }
}

/// See [`Queue::mark_call`].
#[must_use = "the call ends when this drops"]
pub(crate) struct Call(Option<Rc<Batch>>);

impl Drop for Call {
    fn drop(&mut self) {
        self.0.iter().for_each(|batch| batch.caller.set(0));
    }
}

impl Queue {
    /// Runs `work`, in which checks do not wait, and then waits once.
    ///
    /// Outside a batch, a call whose closure indexes or divides waits to learn whether it failed. So
    /// do `gather` and the segmented calls. Inside, such calls on this queue only queue their work.
    /// The first failed check is then the error of every later wait in the batch, and of the batch
    /// itself, whatever `work` returns. The call that failed leaves what it would outside a batch. Later
    /// ones may still run, on its valid but unspecified results.
    ///
    /// A batch covers this thread's calls on this queue. One inside another has its own error, and its
    /// own wait. It does not start if the one around it has failed.
    ///
    /// On one of rayon's threads a batch has the same result, but each check waits, and its call returns the
    /// failure too. If `work` itself waits for rayon, the thread runs other tasks meanwhile. Their failures
    /// are not the batch's, except in a program that is stripped of its symbols, which cannot tell them apart.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (next, mut at) = (queue.upload(&[1usize, 2, 0])?, queue.upload(&[0usize, 1])?);
    /// queue.batch(|| (0..100).try_for_each(|_| at.map_in_place(func!(|i: usize| next[i]))))?;
    /// assert_eq!(at.to_vec()?, [1, 2]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn batch<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<R> {
        fork::check()?;
        // Its kernels could not see a failure of the batch around it, and would work on that one's nonsense.
        Batch::deferring(self).map_or(Ok(()), |outer| outer.check())?;
        let batch = Batch::new(self);
        let _open = Innermost::set(Some(batch.clone()));
        let (mut work, mut result) = (Some(work), None);
        run_batch_body(&mut || {
            result = work.take().map(|work| {
                let result = work();
                self.end_batch(&batch).and(result)
            });
        });
        result.expect("the body has run")
    }

    fn end_batch(&self, batch: &Batch) -> Result<()> {
        match batch.defers && batch.has_waited.get() {
            true => batch.check(),
            false => self.wait_because("the end of a batch"),
        }
    }

    /// Whether this thread's calls are in a batch, so that no check may wait.
    pub(crate) fn is_batching(&self) -> bool {
        Batch::deferring(self).is_some()
    }

    /// Whether a failed check of this thread's would be a batch's, also on one of rayon's threads.
    pub(crate) fn has_batch(&self) -> bool {
        Batch::of(self).is_some()
    }

    /// Until the result drops, a check that fails in this thread's batch names the caller's line. It is
    /// for public calls with checks of their own, whose error would otherwise not say which call it was.
    #[track_caller]
    pub(crate) fn mark_call(&self) -> Call {
        let (batch, caller) =
            (Batch::of(self).filter(|batch| batch.caller() == 0), Location::caller());
        if let Some(batch) = &batch {
            let mut callers = batch.callers.borrow_mut();
            let at = callers.iter().position(|&known| known == caller).unwrap_or(callers.len());
            if at == callers.len() {
                callers.push(caller);
            }
            batch.caller.set(at as u32 + 1);
        }
        Call(batch)
    }

    /// Makes a failed check, which its call returns at once, the failure of this thread's batch too.
    pub(crate) fn fail_batch(&self, error: &Error) {
        let is_first =
            |batch: &Rc<Batch>| batch.failure.borrow().is_none() && batch.has_this_call();
        let Some(batch) = Batch::of(self).filter(is_first) else { return };
        match batch.caller().checked_sub(1) {
            Some(at) => batch.fail(&error.clone().in_call(batch.callers.borrow()[at as usize])),
            None => batch.fail(error),
        }
    }

    /// Comes before each wait for all of the queue's work. Tells a subscriber why, and returns the
    /// failure of this thread's batch, so that nothing is read that followed from it.
    pub(in crate::runtime) fn settle(&self, cause: &'static str) -> Result<()> {
        if let Some(batch) = Batch::of(self) {
            batch.has_waited.set(true);
        }
        self.settle_part(cause)
    }

    /// As [`settle`](Self::settle), before a wait for only some of the work.
    pub(super) fn settle_part(&self, cause: &'static str) -> Result<()> {
        fork::check()?;
        calls::end_any_rehearsal()?;
        if self.stream().is_some() {
            report_wait(cause);
        }
        Batch::of(self).map_or(Ok(()), |batch| batch.check())
    }
}
