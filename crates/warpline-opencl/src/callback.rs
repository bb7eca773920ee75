//! Hands closures to the driver, which runs them on threads of its own.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Result;

/// Runs a user's code where a panic must not unwind into C. The panic hook has reported it.
pub(crate) fn shield(code: impl FnOnce()) {
    // Dropping the payload could panic again.
    std::mem::forget(catch_unwind(AssertUnwindSafe(code)));
}

/// Locks state that is whole between any two statements, so poison means nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

type Once = Box<dyn FnOnce(i32) + Send>;

/// Gives `register` a pointer for the driver to pass to [`run_once`]. If that fails, the closure
/// is dropped.
pub(crate) fn register_once(
    closure: impl FnOnce(i32) + Send + 'static,
    register: impl FnOnce(*mut c_void) -> Result<()>,
) -> Result<()> {
    let data: *mut Once = Box::into_raw(Box::new(Box::new(closure)));
    // SAFETY: a driver that refuses a callback never calls it, so the box is still ours.
    register(data.cast()).inspect_err(|_| drop(unsafe { Box::from_raw(data) }))
}

/// # Safety
/// `data` must come from [`register_once`], and be used only once.
pub(crate) unsafe fn run_once(data: *mut c_void, status: i32) {
    // SAFETY: the caller gives up the box that `register_once` made.
    let closure = unsafe { Box::from_raw(data.cast::<Once>()) };
    shield(move || closure(status));
}
