//! Copies and fills. The destination always comes first.

use std::ffi::c_void;

use bytemuck::Pod;

use super::{Buffer, PinnedBuffer, Slice, SliceMut, same_length};
use crate::{Error, ErrorKind, Result, Stream};

/// Typed copies. Where one takes a slice, `&buffer` or `&mut buffer` stands for all of a buffer.
impl Stream {
    /// A new buffer that holds `values`. It waits.
    pub fn upload<T: Pod>(&self, values: &[T]) -> Result<Buffer<T>> {
        // SAFETY: the buffer is returned only once it is written.
        let mut buffer = unsafe { Buffer::uninit(self.context(), values.len()) }?;
        self.write(&mut buffer, values)?;
        Ok(buffer)
    }

    /// A new buffer of `len` zeros. It waits, so that any stream may use the buffer.
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        // SAFETY: the buffer is returned only once it is written.
        let mut buffer = unsafe { Buffer::uninit(self.context(), len) }?;
        self.fill(&mut buffer, T::zeroed())?;
        self.synchronize()?;
        Ok(buffer)
    }

    /// The elements of `source`, after the work queued so far. It waits.
    pub fn download<'a, T: Pod>(&self, source: impl Into<Slice<'a, T>>) -> Result<Vec<T>> {
        let source = source.into();
        let mut values = Vec::new();
        values.try_reserve_exact(source.len()).map_err(|_| {
            let message = format!("the host has no room for {} bytes", source.bytes());
            Error::new(ErrorKind::OutOfMemory, message)
        })?;
        values.resize(source.len(), T::zeroed());
        self.read(&mut values, source)?;
        Ok(values)
    }

    /// Copies from the host to the device. It waits.
    pub fn write<'a, T: Pod>(&self, to: impl Into<SliceMut<'a, T>>, from: &[T]) -> Result<()> {
        let to = self.operand(to.into().0, from.len())?;
        // SAFETY: the lengths agree, and `from` is borrowed until the wait ends.
        unsafe { self.write_raw(to.address, from.as_ptr().cast(), to.bytes()) }?;
        self.synchronize()
    }

    /// Copies from the device to the host. It waits.
    pub fn read<'a, T: Pod>(&self, to: &mut [T], from: impl Into<Slice<'a, T>>) -> Result<()> {
        let from = from.into();
        same_length(to.len(), from.len())?;
        self.context().must_own("the buffer", from.context())?;
        // SAFETY: the lengths agree, and `to` is borrowed until the wait ends.
        unsafe { self.read_raw(to.as_mut_ptr().cast(), from.address, from.bytes()) }?;
        self.synchronize()
    }

    /// Copies from pinned memory to the device, without waiting.
    pub fn write_async<'a, T: Pod>(
        &self,
        to: impl Into<SliceMut<'a, T>>,
        from: &PinnedBuffer<T>,
    ) -> Result<()> {
        let to = self.operand(to.into().0, from.len())?;
        // SAFETY: the lengths agree, and `from` is neither changed nor freed before the copy ends.
        from.track(self, || unsafe { self.write_raw(to.address, from.as_ptr().cast(), to.bytes()) })
    }

    /// Copies from the device to pinned memory, without waiting.
    pub fn read_async<'a, T: Pod>(
        &self,
        to: &mut PinnedBuffer<T>,
        from: impl Into<Slice<'a, T>>,
    ) -> Result<()> {
        let from = from.into();
        same_length(to.len(), from.len())?;
        self.context().must_own("the buffer", from.context())?;
        // SAFETY: the lengths agree, and `to` is neither lent nor freed before the copy ends.
        to.track(self, || unsafe { self.read_raw(to.as_ptr().cast(), from.address, from.bytes()) })
    }

    /// Copies within the stream's context, without waiting.
    pub fn copy<'a, 'b, T: Pod>(
        &self,
        to: impl Into<SliceMut<'a, T>>,
        from: impl Into<Slice<'b, T>>,
    ) -> Result<()> {
        let from = from.into();
        let to = self.operand(to.into().0, from.len())?;
        self.context().must_own("the source", from.context())?;
        // SAFETY: the lengths agree, the borrows rule out overlap, and freeing either side waits.
        unsafe { self.copy_raw(to.address, from.address, to.bytes()) }
    }

    /// Copies between any two contexts or GPUs, with or without peer access. It waits, since
    /// neither buffer's context knows of this stream when it frees memory.
    pub fn copy_peer<'a, 'b, T: Pod>(
        &self,
        to: impl Into<SliceMut<'a, T>>,
        from: impl Into<Slice<'b, T>>,
    ) -> Result<()> {
        let (to, from) = (to.into().0, from.into());
        same_length(to.len(), from.len())?;
        let (here, there) = (to.context().as_raw(), from.context().as_raw());
        // SAFETY: the lengths agree, and both sides are borrowed until the wait ends.
        self.transfer(to.bytes(), |api, stream| unsafe {
            api.cuMemcpyPeerAsync(to.address, here, from.address, there, to.bytes(), stream)
        })?;
        self.synchronize()
    }

    /// Sets every element to `value`, without waiting. The value's bytes must repeat every 1, 2
    /// or 4, as they do in any type of that size, and in a zero of any size.
    pub fn fill<'a, T: Pod>(&self, to: impl Into<SliceMut<'a, T>>, value: T) -> Result<()> {
        let to = to.into().0;
        self.context().must_own("the buffer", to.context())?;
        let (word, width) = fill_pattern(bytemuck::bytes_of(&value), to.address)?;
        let count = to.bytes() / width;
        // SAFETY: `count` aligned words of `width` bytes make up the slice, and freeing it waits.
        self.transfer(count, |api, stream| unsafe {
            match width {
                1 => api.cuMemsetD8Async(to.address, word as u8, count, stream),
                2 => api.cuMemsetD16Async(to.address, word as u16, count, stream),
                _ => api.cuMemsetD32Async(to.address, word, count, stream),
            }
        })
    }

    fn operand<'a, T: Pod>(&self, to: Slice<'a, T>, source_len: usize) -> Result<Slice<'a, T>> {
        same_length(to.len(), source_len)?;
        self.context().must_own("the buffer", to.context())?;
        Ok(to)
    }

    /// Queues a transfer, unless it is empty.
    #[inline]
    pub(crate) fn transfer(
        &self,
        size: usize,
        queue: impl FnOnce(&crate::sys::Api, *mut c_void) -> Result<()>,
    ) -> Result<()> {
        self.context().call(|api| if size == 0 { Ok(()) } else { queue(api, self.as_raw()) })
    }
}

/// The shortest word, and its width, that gives `value` when repeated from `address`.
pub(crate) fn fill_pattern(value: &[u8], address: u64) -> Result<(u32, usize)> {
    let repeats = |&width: &usize| {
        address.is_multiple_of(width as u64)
            && value.len().is_multiple_of(width)
            && value.chunks(width).all(|word| word == &value[..width])
    };
    let width = [1, 2, 4].into_iter().find(repeats).ok_or_else(|| {
        Error::invalid(format!(
            "the driver fills with aligned words of 1, 2 or 4 bytes, and none repeats to make \
             this value of {} bytes at {address:#x}: use a kernel",
            value.len()
        ))
    })?;
    let word = value.iter().take(width).rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    Ok((word, width))
}

/// Copies by address. None checks anything or waits, and a size of 0 does nothing.
impl Stream {
    /// Copies `bytes` from the host to the device. Memory that is not pinned has been read by
    /// the time the call returns.
    ///
    /// # Safety
    /// Both ranges stay valid, and the source unchanged, until the copy has finished.
    #[inline]
    pub unsafe fn write_raw(&self, to: u64, from: *const c_void, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for both ranges.
        self.transfer(bytes, |api, s| unsafe { api.cuMemcpyHtoDAsync_v2(to, from, bytes, s) })
    }

    /// Copies `bytes` from the device to the host. The driver waits if `to` is not pinned.
    ///
    /// # Safety
    /// Both ranges stay valid, and the destination untouched, until the copy has finished.
    #[inline]
    pub unsafe fn read_raw(&self, to: *mut c_void, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for both ranges.
        self.transfer(bytes, |api, s| unsafe { api.cuMemcpyDtoHAsync_v2(to, from, bytes, s) })
    }

    /// Copies `bytes` between device addresses.
    ///
    /// # Safety
    /// The ranges do not overlap, and stay valid until the copy has finished.
    #[inline]
    pub unsafe fn copy_raw(&self, to: u64, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for both ranges.
        self.transfer(bytes, |api, s| unsafe { api.cuMemcpyDtoDAsync_v2(to, from, bytes, s) })
    }

    /// Sets `bytes` bytes to `value`.
    ///
    /// # Safety
    /// The range stays valid until the fill has finished.
    #[inline]
    pub unsafe fn fill_raw(&self, to: u64, value: u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the range.
        self.transfer(bytes, |api, s| unsafe { api.cuMemsetD8Async(to, value, bytes, s) })
    }
}
