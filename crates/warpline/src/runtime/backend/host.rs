//! Memory of the host back end.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use crate::{Error, ErrorKind, Result};

/// Enough for any element, and a whole number of cache lines.
const ALIGN: usize = 128;

/// An allocation of the global allocator.
pub(in crate::runtime) struct HostBlock {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: the block owns its bytes, and hands out only a raw pointer to them.
unsafe impl Send for HostBlock {}
// SAFETY: as above.
unsafe impl Sync for HostBlock {}

impl HostBlock {
    pub(in crate::runtime) fn new(bytes: usize) -> Result<Self> {
        let block = Layout::from_size_align(bytes.max(1), ALIGN).ok().and_then(|layout| {
            // SAFETY: the size is not zero.
            NonNull::new(unsafe { alloc::alloc(layout) }).map(|start| Self { start, layout })
        });
        block.ok_or_else(|| {
            Error::new(ErrorKind::OutOfMemory, format!("the system refused {bytes} bytes"))
        })
    }

    pub(super) fn as_ptr(&self) -> *mut u8 {
        self.start.as_ptr()
    }
}

impl Drop for HostBlock {
    fn drop(&mut self) {
        // SAFETY: `new` allocated the block with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) }
    }
}
