use std::marker::PhantomData;
use std::ops::RangeBounds;

use bytemuck::Pod;

use super::{Slice, SliceMut, byte_size};
use crate::resource::Resource;
use crate::sys::Api;
use crate::{Context, Result};

/// An array in device memory. [`Stream::upload`](crate::Stream::upload) and
/// [`Stream::zeros`](crate::Stream::zeros) make one.
///
/// Dropping it waits for the device, so work in flight never meets freed memory. Work on two
/// streams is ordered only by events: without one, a copy may see old values or new.
#[derive(Debug)]
pub struct Buffer<T: Pod> {
    pub(crate) memory: Resource,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// Allocates `len` elements, aligned to 256 bytes. An empty buffer has the address 0.
    ///
    /// # Safety
    /// The elements hold whatever the memory held before. Write each before it is read.
    pub unsafe fn uninit(context: &Context, len: usize) -> Result<Self> {
        let bytes = byte_size::<T>(len)?;
        if bytes == 0 {
            return Ok(Self::wrap(Resource::borrowed(context, 0), len));
        }
        let address = context
            // SAFETY: the call writes one address.
            .ask(|api, out| unsafe { api.cuMemAlloc_v2(out, bytes) })
            .map_err(|error| error.about(format_args!("allocating {bytes} bytes")))?;
        // SAFETY: the allocation is new, and of this size.
        Ok(unsafe { Self::from_raw(context, address, len) })
    }

    /// Takes over memory from `cuMemAlloc` or `cudaMalloc`. To borrow, see [`Slice::from_raw`].
    ///
    /// # Safety
    /// `address` starts an allocation of `len` elements in `context`, which nothing else frees.
    pub unsafe fn from_raw(context: &Context, address: u64, len: usize) -> Self {
        unsafe fn free(api: &Api, address: u64) -> Result<()> {
            // SAFETY: the memory is ours, and is freed only once the context's work has ended.
            // `cuMemFree` may wait by itself, but the driver's reference does not promise it.
            unsafe {
                match api.cuCtxSynchronize() {
                    Err(error) if error.context_survives() => Err(error),
                    ended => ended.and(api.cuMemFree_v2(address)),
                }
            }
        }
        // SAFETY: the caller gives up the memory.
        Self::wrap(unsafe { Resource::owned(context, address, free) }, len)
    }

    pub(crate) fn wrap(memory: Resource, len: usize) -> Self {
        Self { memory, len, element: PhantomData }
    }

    /// Gives up the memory, for the caller to free. The caller must keep the context alive.
    pub fn into_raw(self) -> u64 {
        self.memory.into_raw()
    }

    /// The device address (`CUdeviceptr`) of the first element.
    #[doc(alias = "as_raw")]
    pub fn address(&self) -> u64 {
        self.memory.raw
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The context that owns the memory.
    pub fn context(&self) -> &Context {
        &self.memory.context
    }

    /// A part of the buffer, to read.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T>> {
        Slice::from(self).slice(range)
    }

    /// A part of the buffer, to write.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>> {
        self.slice(range).map(SliceMut)
    }
}

impl<'a, T: Pod> From<&'a Buffer<T>> for Slice<'a, T> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        // SAFETY: the borrow keeps the memory alive.
        unsafe { Slice::from_raw(buffer.context(), buffer.address(), buffer.len) }
    }
}

impl<'a, T: Pod> From<&'a mut Buffer<T>> for SliceMut<'a, T> {
    fn from(buffer: &'a mut Buffer<T>) -> Self {
        SliceMut(Slice::from(&*buffer))
    }
}
