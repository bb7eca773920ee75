//! Commands on bytes that cost only the driver's call: no event, flush, check or bookkeeping.

use std::ptr::null_mut;

use super::{Links, Pace};
use crate::{Buffer, Memory, Queue, Result, sys};

/// The `_bytes` calls and [`launch_raw`](Self::launch_raw) are for libraries that keep their own
/// books. They return no event and do not flush; follow one with [`marker`](Self::marker) for both.
/// A length of 0 does nothing.
///
/// Each requires that its buffers are of the queue's context, that its ranges lie within them, and
/// that they are not mapped until the command has ended.
impl Queue {
    /// Reads `len` bytes at `offset` to `host`, and waits for them if `blocking`.
    ///
    /// # Safety
    /// See above. `host` must be writable and otherwise unused until the command has ended.
    pub unsafe fn read_bytes(
        &self,
        buffer: &Buffer<u8>,
        offset: usize,
        host: *mut u8,
        len: usize,
        blocking: bool,
    ) -> Result<()> {
        // SAFETY: the contract is the same.
        self.link(Pace::MayBlock, null_mut(), |l| unsafe {
            self.read_command(buffer.memory(), offset, host, len, blocking, l)
        })
    }

    /// Writes `len` bytes from `host` at `offset`. If `blocking`, waits until `host` may be reused.
    ///
    /// # Safety
    /// See above. Unless `blocking`, `host` must stay alive and unchanged until the command has
    /// ended.
    pub unsafe fn write_bytes(
        &self,
        buffer: &Buffer<u8>,
        offset: usize,
        host: *const u8,
        len: usize,
        blocking: bool,
    ) -> Result<()> {
        // SAFETY: the contract is the same.
        self.link(Pace::MayBlock, null_mut(), |l| unsafe {
            self.write_command(buffer.memory(), offset, host, len, blocking, l)
        })
    }

    /// Copies `len` bytes between ranges that do not overlap.
    ///
    /// # Safety
    /// See above.
    pub unsafe fn copy_bytes(
        &self,
        source: &Buffer<u8>,
        source_offset: usize,
        target: &Buffer<u8>,
        target_offset: usize,
        len: usize,
    ) -> Result<()> {
        let (source, target) = ((source.memory(), source_offset), (target.memory(), target_offset));
        self.link(Pace::MayBlock, null_mut(), |l| self.copy_command(source, target, len, l))
    }

    /// Repeats `pattern` over `len` bytes at `offset`. Its length must be a power of two up to 128
    /// that divides both.
    ///
    /// # Safety
    /// See above.
    pub unsafe fn fill_bytes(
        &self,
        buffer: &Buffer<u8>,
        offset: usize,
        pattern: &[u8],
        len: usize,
    ) -> Result<()> {
        self.link(Pace::MayBlock, null_mut(), |l| {
            self.fill_command(buffer.memory(), offset, pattern, len, l)
        })
    }

    /// # Safety
    /// `host` must be writable until the command has ended.
    pub(super) unsafe fn read_command(
        &self,
        memory: &Memory,
        offset: usize,
        host: *mut u8,
        len: usize,
        blocking: bool,
        l: Links,
    ) -> Result<()> {
        if len == 0 {
            return self.mark(l);
        }
        let (queue, buffer, wait) = (self.as_raw(), memory.as_raw(), blocking.into());
        // SAFETY: the caller vouches for `host`.
        unsafe {
            let host = host.cast();
            sys::clEnqueueReadBuffer(
                queue, buffer, wait, offset, len, host, l.count, l.list, l.event,
            )
        }
    }

    /// # Safety
    /// `host` must be readable until the command has ended, or until return if `blocking`.
    pub(super) unsafe fn write_command(
        &self,
        memory: &Memory,
        offset: usize,
        host: *const u8,
        len: usize,
        blocking: bool,
        l: Links,
    ) -> Result<()> {
        if len == 0 {
            return self.mark(l);
        }
        let (queue, buffer, wait) = (self.as_raw(), memory.as_raw(), blocking.into());
        // SAFETY: the caller vouches for `host`.
        unsafe {
            let host = host.cast();
            sys::clEnqueueWriteBuffer(
                queue, buffer, wait, offset, len, host, l.count, l.list, l.event,
            )
        }
    }

    pub(super) fn copy_command(
        &self,
        (source, from): (&Memory, usize),
        (target, to): (&Memory, usize),
        len: usize,
        l: Links,
    ) -> Result<()> {
        if len == 0 {
            return self.mark(l);
        }
        let (queue, source, target) = (self.as_raw(), source.as_raw(), target.as_raw());
        // SAFETY: the handles are live, and the driver keeps them so until the command has ended.
        unsafe {
            sys::clEnqueueCopyBuffer(queue, source, target, from, to, len, l.count, l.list, l.event)
        }
    }

    pub(super) fn fill_command(
        &self,
        memory: &Memory,
        offset: usize,
        pattern: &[u8],
        len: usize,
        l: Links,
    ) -> Result<()> {
        if len == 0 {
            return self.mark(l);
        }
        let (queue, buffer) = (self.as_raw(), memory.as_raw());
        let (size, pattern) = (pattern.len(), pattern.as_ptr().cast());
        // SAFETY: the handles are live, and the driver copies the pattern before it returns.
        unsafe {
            sys::clEnqueueFillBuffer(
                queue, buffer, pattern, size, offset, len, l.count, l.list, l.event,
            )
        }
    }
}
