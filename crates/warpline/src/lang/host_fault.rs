//! Carries a closure's failed check to the call that ran it, on the host back end.
//!
//! The closure goes on with a zero, its loops end, and the result is discarded.
//! Unwinding would be simpler, but aborts programs that are built with `panic = "abort"`.

use std::cell::Cell;
use std::panic::Location;

use crate::runtime::{Check, Fault, Site};
use crate::{Error, Result};

#[derive(Clone, Copy)]
enum State {
    /// Ordinary host code is running.
    Outside,
    Clean,
    Failed(Fault),
}

thread_local! {
    static STATE: Cell<State> = const { Cell::new(State::Outside) };
}

/// Puts the outer state back, also when `work` panics.
struct Restore(State);

impl Drop for Restore {
    fn drop(&mut self) {
        STATE.set(self.0);
    }
}

/// Runs `work`, which calls closures on this thread, and returns the first fault that they raise.
#[inline]
pub(crate) fn catch<R>(work: impl FnOnce() -> R) -> Result<R> {
    let _restore = Restore(STATE.replace(State::Clean));
    let result = work();
    match STATE.get() {
        State::Failed(fault) => Err(fault.into()),
        _ => Ok(result),
    }
}

/// Records that the caller's check has failed. Outside [`catch`] it panics, as the same mistake does in any Rust function.
#[cold]
#[track_caller]
pub(crate) fn raise(check: Check, first: usize, second: usize) {
    let site = Site { check, location: Location::caller() };
    let fault = Fault::At(site, [first as u64, second as u64]);
    match STATE.get() {
        State::Outside => panic!("{}", Error::from(fault)),
        State::Clean => STATE.set(State::Failed(fault)),
        State::Failed(_) => {}
    }
}

/// `panic!(message)`.
#[cold]
#[track_caller]
pub fn fail(message: &'static str) {
    raise(Check::Panic(message), 0, 0);
}

/// Whether ordinary host code is running, for which a `panic!` is one.
pub fn is_outside() -> bool {
    matches!(STATE.get(), State::Outside)
}

/// Whether a fault has been raised, so that loops must end.
#[inline]
pub fn has_failed() -> bool {
    matches!(STATE.get(), State::Failed(_))
}
