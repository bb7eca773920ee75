//! Untyped memory that belongs to a queue.

use std::fmt;
use std::mem::ManuallyDrop;

use super::Queue;
use super::pool::{Block, size_class};
use crate::Result;
use crate::runtime::backend::Memory;
use crate::runtime::common::fork;

/// A block of a queue's pool. Dropping it is safe with work in flight: whoever gets the block next
/// uses it on the same queue, after that work.
pub(crate) struct Buffer {
    block: ManuallyDrop<Block>,
    queue: Queue,
}

/// What good offsets say of their segments.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lengths {
    pub(crate) count: usize,
    pub(crate) total: usize,
    /// These two are bounds.
    pub(crate) shortest: usize,
    pub(crate) longest: usize,
}

impl Lengths {
    /// Those of `count` segments of `len` elements each, whose product must fit.
    pub(crate) fn even(count: usize, len: usize) -> Self {
        let total = count * len;
        Self { count, total, shortest: len, longest: len.min(total) }
    }
}

impl Buffer {
    /// Room for `len` items of `size` bytes, with unspecified content.
    pub(crate) fn new(queue: &Queue, len: usize, size: usize) -> Result<Self> {
        fork::check()?;
        let block = queue.pool().take(len, size)?;
        Ok(Self { block: ManuallyDrop::new(block), queue: queue.clone() })
    }

    /// Wraps memory that the pool neither counts nor recycles.
    pub(in crate::runtime) fn external(queue: &Queue, memory: Memory) -> Self {
        let block = ManuallyDrop::new(Block::new(memory, 0));
        Self { block, queue: queue.clone() }
    }

    pub(crate) fn queue(&self) -> &Queue {
        &self.queue
    }

    /// The size in bytes, which may exceed what was asked for.
    pub(crate) fn capacity(&self) -> usize {
        self.block.bytes
    }

    /// Whether it is another library's, whose alignment is not known.
    pub(crate) fn is_external(&self) -> bool {
        self.capacity() == 0
    }

    /// Whether a new buffer for `bytes` would be smaller.
    pub(crate) fn exceeds(&self, bytes: usize) -> bool {
        size_class(bytes).is_some_and(|bytes| bytes < self.capacity())
    }

    /// The first `len` elements.
    pub(crate) fn region(&self, len: usize) -> Region<'_> {
        Region { buffer: self, offset: 0, len }
    }

    pub(in crate::runtime) fn memory(&self) -> &Memory {
        &self.block.memory
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if fork::is_child() {
            return;
        }
        // SAFETY: this is the block's last use.
        self.queue.pool().give_back(unsafe { ManuallyDrop::take(&mut self.block) });
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes on {}", self.capacity(), self.queue.device().id())
    }
}

/// A run of elements in a buffer: a slice without its type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Region<'a> {
    pub(crate) buffer: &'a Buffer,
    /// In bytes.
    pub(crate) offset: usize,
    /// In elements.
    pub(crate) len: usize,
}

impl<'a> Region<'a> {
    pub(crate) fn queue(self) -> &'a Queue {
        self.buffer.queue()
    }

    /// The first element's address on the host back end, and null on the others.
    pub(crate) fn host_ptr<T>(self) -> *mut T {
        let start = self.buffer.memory().host_ptr();
        start.map_or(std::ptr::null_mut(), |start| start.wrapping_add(self.offset).cast())
    }
}
