//! Notices a queue's failed commands.
//!
//! A driver tells of a terminated command only through that command's own event. `clFinish` succeeds,
//! and commands that are queued afterwards run on whatever the failed one should have written.
//!
//! PoCL also leaves pointers to a terminated command's event in the commands around it. So there every
//! queue keeps its events while they may fail, and a failed one is never released.

use std::mem::take;
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};

use crate::callback::lock;
use crate::event::outcome;
use crate::handle::{self, Handle};
use crate::{Error, Result, sys};

/// How many user events have been failed. Those are what terminates commands on a healthy device, so
/// while this stays the same, a new command need not ask the driver about the earlier ones.
static FAILURES: RwLock<u64> = RwLock::new(0);

/// Fails a user event, at a time when no strict queue is between its check and its kernel.
pub(crate) fn failing<T>(fail: impl FnOnce() -> T) -> T {
    let mut failures = FAILURES.write().unwrap_or_else(PoisonError::into_inner);
    *failures += 1;
    fail()
}

/// No user event fails while this is held.
pub(super) fn failures() -> RwLockReadGuard<'static, u64> {
    FAILURES.read().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Debug, Default)]
pub(super) struct Ledger(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    /// Commands that are not known to have completed.
    open: Vec<Handle<handle::Event>>,
    /// The length of `open` at which to look for completed ones, which keeps a command's cost constant.
    sweep_at: usize,
    /// A count of [`FAILURES`] that came before every open command.
    failures: u64,
    /// The first failure of a strict queue.
    error: Option<Error>,
    is_strict: bool,
}

impl Ledger {
    pub(super) fn make_strict(&self) {
        lock(&self.0).is_strict = true;
    }

    pub(super) fn take_open(&self) -> Vec<Handle<handle::Event>> {
        take(&mut lock(&self.0).open)
    }

    /// Refuses a strict queue's new command if an earlier one has failed.
    pub(super) fn admit(&self, failures: u64) -> Result<()> {
        let mut state = lock(&self.0);
        if state.failures != failures || state.open.len() >= state.sweep_at {
            state.sweep(failures);
        }
        state.error.clone().map_or(Ok(()), Err)
    }

    /// Adds a command that was admitted at this count of failures.
    pub(super) fn add(&self, event: Handle<handle::Event>, failures: u64) {
        let mut state = lock(&self.0);
        state.open.push(event);
        state.failures = state.failures.min(failures);
    }

    pub(super) fn check(&self) -> Result<()> {
        let failures = *failures();
        let mut state = lock(&self.0);
        state.sweep(failures);
        state.error.clone().map_or(Ok(()), Err)
    }
}

impl State {
    fn sweep(&mut self, failures: u64) {
        let is_suspect = self.failures != failures;
        let is_open = |event: &Handle<handle::Event>| {
            let code: i32 =
                query!(clGetEventInfo(event.raw(), sys::CL_EVENT_COMMAND_EXECUTION_STATUS))?;
            outcome(code)?;
            if code == 0 && is_suspect {
                // Intel's runtime calls a failed command complete, and tells only those who wait.
                // SAFETY: the list is one live event.
                unsafe { sys::clWaitForEvents(1, &event.raw()) }?;
            }
            Result::<_>::Ok(code > 0)
        };
        self.open.retain(|event| {
            is_open(event).unwrap_or_else(|error| {
                event.leak();
                if self.is_strict {
                    self.error.get_or_insert(error.about("a failed command has ended this queue"));
                }
                false
            })
        });
        self.sweep_at = 2 * self.open.len() + 256;
        if self.open.is_empty() {
            self.failures = failures;
        }
    }
}
