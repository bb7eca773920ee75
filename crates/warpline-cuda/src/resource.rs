//! The owner of a driver handle.

use std::ffi::c_void;
use std::fmt;

use crate::sys::Api;
use crate::{Context, Result, callback};

/// The driver call that frees a handle.
pub(crate) type Free = unsafe fn(&Api, u64) -> Result<()>;

/// A handle or address, which keeps its context alive and is freed when dropped.
pub(crate) struct Resource {
    pub context: Context,
    pub raw: u64,
    free: Option<Free>,
}

impl Resource {
    /// # Safety
    /// `raw` is live in `context`, and `free` may be called on it once, from any thread.
    pub unsafe fn owned(context: &Context, raw: u64, free: Free) -> Self {
        Self { context: context.clone(), raw, free: Some(free) }
    }

    pub fn borrowed(context: &Context, raw: u64) -> Self {
        Self { context: context.clone(), raw, free: None }
    }

    #[inline]
    pub fn handle(&self) -> *mut c_void {
        self.raw as *mut c_void
    }

    /// Gives up ownership.
    pub fn into_raw(mut self) -> u64 {
        self.free = None;
        self.raw
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        let Some(free) = self.free else { return };
        let (context, raw) = (self.context.clone(), self.raw);
        callback::outside(move || {
            // SAFETY: `owned` was promised this. A failure that ends the context is kept there
            // for the next call; after any other, nothing more can be done for the handle.
            let _ = context.call_even_if_lost(|api| unsafe { free(api, raw) });
        });
    }
}

impl fmt::Debug for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x} in {:?}", self.raw, self.context)
    }
}
