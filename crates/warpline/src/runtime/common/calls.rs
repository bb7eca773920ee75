//! Knows which call of the user's this thread is in, and whether it only rehearses that.
//!
//! A call such as a join takes several programs, and each waits for the last one's result. To compile them side by side,
//! the call is first *rehearsed*: it runs with no launch and no copy, and so only names its programs. Where it needs a length,
//! it takes a guess. Any other read of the device ends the rehearsal, so nothing unwritten reaches the host or a kernel.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{Error, ErrorKind, Result};

/// The most rows that a rehearsal takes a filter or a grouping to leave.
pub(crate) const GUESSED_ROWS: usize = 1 << 12;

/// Differs for each call. It gets its number only if it compiles something.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::runtime) struct CallId(u64);

#[derive(Clone, Copy)]
enum State {
    Outside,
    Inside(Option<CallId>),
    Rehearsing,
}

thread_local! {
    static STATE: Cell<State> = const { Cell::new(State::Outside) };
}

/// Puts this thread's state back when it drops.
#[must_use = "the scope ends when this drops"]
pub(crate) struct Scope(Option<State>);

impl Drop for Scope {
    fn drop(&mut self) {
        self.0.inspect(|&before| STATE.set(before));
    }
}

/// Makes all that follows one call, whose waits give no answer to the user. Inside another call, it is part of that.
pub(crate) fn one_call() -> Scope {
    Scope((!is_in_call()).then(|| STATE.replace(State::Inside(None))))
}

/// Makes what follows a rehearsal.
pub(crate) fn rehearsal() -> Scope {
    Scope(Some(STATE.replace(State::Rehearsing)))
}

/// Makes what follows no part of this thread's call, since it may run the user's own code.
pub(crate) fn aside() -> Scope {
    Scope(Some(STATE.replace(State::Outside)))
}

pub(in crate::runtime) fn is_in_call() -> bool {
    !matches!(STATE.get(), State::Outside)
}

pub(crate) fn is_rehearsal() -> bool {
    matches!(STATE.get(), State::Rehearsing)
}

/// Comes before a step that needs real data.
pub(crate) fn end_any_rehearsal() -> Result<()> {
    match is_rehearsal() {
        true => Err(Error::new(ErrorKind::Unsupported, "a rehearsal has no data")),
        false => Ok(()),
    }
}

/// Differs among the threads that are alive. Unlike a `ThreadId`, it is there to the end of each.
pub(in crate::runtime) fn this_thread() -> usize {
    STATE.with(|state| std::ptr::from_ref(state).addr())
}

/// Outside a call, each is new.
pub(in crate::runtime) fn current_call() -> CallId {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    let new = || CallId(CALLS.fetch_add(1, Relaxed));
    let State::Inside(known) = STATE.get() else { return new() };
    let call = known.unwrap_or_else(new);
    STATE.set(State::Inside(Some(call)));
    call
}
