//! Host functions that the driver runs. They may not call CUDA, and must not unwind into it.

use std::cell::Cell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Error, Result, Status, Stream, sys};

thread_local! {
    static INSIDE: Cell<bool> = const { Cell::new(false) };
}

#[inline]
pub(crate) fn refuse_inside() -> Result<()> {
    if INSIDE.get() {
        return Err(Error::invalid("a callback may not call CUDA: pass the work to a thread"));
    }
    Ok(())
}

/// Frees something now or, from inside a callback, on a new thread.
pub(crate) fn outside(free: impl FnOnce() + Send + 'static) {
    if !INSIDE.get() {
        return free();
    }
    // With no thread to be had, the resource leaks: dropping `free` here could call CUDA.
    let free = std::mem::ManuallyDrop::new(free);
    let _ = std::thread::Builder::new().spawn(move || std::mem::ManuallyDrop::into_inner(free)());
}

/// Runs a user's function on the driver's thread.
pub(crate) fn guarded(work: impl FnOnce()) {
    let before = INSIDE.replace(true);
    // The panic hook has reported a panic. Its payload could panic again when dropped.
    std::mem::forget(catch_unwind(AssertUnwindSafe(work)));
    INSIDE.set(before);
}

type Callback = Box<dyn FnOnce(Result<()>) + Send>;

unsafe extern "system" fn run(_: sys::CUstream, status: sys::CUresult, data: *mut c_void) {
    // SAFETY: `data` is the box that `on_complete` gave up, and the driver calls once.
    let callback = unsafe { Box::from_raw(data.cast::<Callback>()) };
    guarded(|| callback(Status::from_code(status).check("cuStreamAddCallback")));
}

impl Stream {
    /// Runs `callback` on a thread of the driver once the work queued so far has finished or
    /// failed. Later work on the stream waits for it. This call does not wait.
    ///
    /// Inside the callback, calls of this crate return an error, though handles may be dropped.
    /// A panic ends only the callback. A stream that is being captured refuses callbacks.
    pub fn on_complete(&self, callback: impl FnOnce(Result<()>) + Send + 'static) -> Result<()> {
        let data = Box::into_raw(Box::new(Box::new(callback) as Callback));
        self.context()
            // SAFETY: `run` takes the box back. Unlike `cuLaunchHostFunc`, this call runs it
            // exactly once: also after a fault, and never from a replayed graph.
            .call(|api| unsafe {
                api.cuStreamAddCallback(self.as_raw(), Some(run), data.cast(), 0)
            })
            // SAFETY: the driver refused the callback, so the box is still ours.
            .inspect_err(|_| drop(unsafe { Box::from_raw(data) }))
    }
}
