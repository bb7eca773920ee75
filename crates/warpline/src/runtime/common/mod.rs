//! What all of the runtime uses: locks, threads, reciprocals, and the report of a wait.

pub(super) mod calls;
pub(super) mod copy_threads;
pub(super) mod ending;
pub(super) mod fork;
pub(super) mod reciprocal;
pub(super) mod reclaim;
pub(super) mod side_by_side;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Tells `tracing` that the host is about to wait for a device, and why.
pub(super) fn report_wait(cause: &'static str) {
    let _aside = calls::aside();
    tracing::debug!(target: "warpline::wait", cause, "wait");
}

/// A pointer that threads share in order to work on disjoint parts of what it points to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shared<T>(pub(crate) *mut T);

// SAFETY: every access through the pointer is `unsafe`, and has its own proof.
unsafe impl<T: Send> Send for Shared<T> {}
// SAFETY: as above.
unsafe impl<T: Send + Sync> Sync for Shared<T> {}

impl<T> Shared<T> {
    #[inline(always)]
    pub(crate) fn at(&self, index: usize) -> *mut T {
        self.0.wrapping_add(index)
    }
}
