use std::ffi::c_void;
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::ptr::null_mut;
use std::sync::Arc;

use crate::handle::Handle;
use crate::memory::{Usage, bounds};
use crate::{Context, Error, MemFlags, Memory, MemoryKind, Pod, Queue, Result, Status, sys};

/// An array of `T` in device memory. A [`Queue`] reads and writes it.
///
/// It may be dropped while commands use it: the driver frees it after the last one.
#[derive(Debug)]
pub struct Buffer<T: Pod> {
    memory: Memory,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// A buffer with a copy of `data`.
    pub fn from_slice(context: &Context, data: &[T]) -> Result<Self> {
        Self::from_slice_with(context, data, MemFlags::NONE)
    }

    /// A buffer with these flags and a copy of `data`.
    pub fn from_slice_with(context: &Context, data: &[T], flags: MemFlags) -> Result<Self> {
        let flags = flags.with_source(sys::CL_MEM_COPY_HOST_PTR);
        // SAFETY: the driver only reads the slice, and is done with it on return.
        unsafe { Self::create(context, data.len(), flags, data.as_ptr().cast_mut().cast()) }
    }

    /// A buffer that lives in the vector's memory. A device that shares the host's memory can use
    /// it with no copy.
    pub fn from_vec(context: &Context, mut data: Vec<T>, flags: MemFlags) -> Result<Self>
    where
        T: Send,
    {
        let flags = flags.with_source(sys::CL_MEM_USE_HOST_PTR);
        // SAFETY: the vector is not touched again until the driver frees the buffer.
        let buffer = unsafe { Self::create(context, data.len(), flags, data.as_mut_ptr().cast()) }?;
        Ok(Self { memory: buffer.memory.backed_by(data)?, ..buffer })
    }

    /// A buffer that lives in memory which `usage` guards.
    ///
    /// # Safety
    /// `start` must hold `len` elements until the driver frees the buffer.
    pub(crate) unsafe fn over(start: *mut c_void, len: usize, usage: &Arc<Usage>) -> Result<Self> {
        // SAFETY: the contract is the same.
        let mut buffer =
            unsafe { Self::create(&usage.context, len, sys::CL_MEM_USE_HOST_PTR, start) }?;
        buffer.memory.usage = usage.clone();
        Ok(buffer)
    }

    /// A buffer of zeros. Waits for `queue`, which writes them.
    pub fn zeros(queue: &Queue, len: usize) -> Result<Self> {
        // SAFETY: the buffer is returned only once it is filled.
        let buffer = unsafe { Self::uninit(queue.context(), len) }?;
        queue.fill_pattern(&buffer.memory, 0, &[0], len * size_of::<T>())?.wait()?;
        Ok(buffer)
    }

    /// A buffer whose elements have no values yet.
    ///
    /// # Safety
    /// An element must be written before the host reads or maps it.
    pub unsafe fn uninit(context: &Context, len: usize) -> Result<Self> {
        // SAFETY: the contract is the same.
        unsafe { Self::uninit_with(context, len, MemFlags::NONE) }
    }

    /// A buffer with these flags, whose elements have no values yet.
    ///
    /// # Safety
    /// An element must be written before the host reads or maps it.
    pub unsafe fn uninit_with(context: &Context, len: usize, flags: MemFlags) -> Result<Self> {
        // SAFETY: the flags ask for no host memory.
        unsafe { Self::create(context, len, flags.with_source(0), null_mut()) }
    }

    /// # Safety
    /// `host` must hold `len` elements for as long as `flags` make the driver use them.
    unsafe fn create(context: &Context, len: usize, flags: u64, host: *mut c_void) -> Result<Self> {
        let (flags, size, host) = match context.allocation_size(len, size_of::<T>())? {
            0 => (MemFlags(flags).with_source(0), 1, null_mut()),
            size => (flags, size, host),
        };
        // SAFETY: the caller vouches for `host`, and the new buffer comes with one reference.
        let handle =
            unsafe { Handle::new(sys::clCreateBuffer(context.as_raw(), flags, size, host)?) }?;
        Ok(Self { memory: Memory::new(handle, Usage::new(context)), len, element: PhantomData })
    }

    /// A buffer that shares a range of this one's elements, and keeps them alive.
    ///
    /// The range must start at a multiple of [`base_alignment_bits`](crate::Device), and this must
    /// not be a sub-buffer itself. While either is mapped, commands on both are refused.
    pub fn sub_buffer(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let range = bounds(range, self.len)?;
        let size = range.len() * size_of::<T>();
        if size == 0 {
            // SAFETY: there are no bytes to write.
            return unsafe { Self::uninit(self.memory.context(), range.len()) };
        }
        let region = sys::cl_buffer_region { origin: range.start * size_of::<T>(), size };
        // NVIDIA's driver does not check this.
        let mut is_aligned = false;
        for device in self.memory.context().devices() {
            is_aligned |= region.origin.is_multiple_of(device.base_alignment_bits()? as usize / 8);
        }
        if !is_aligned {
            return Err(Error::from_status(
                Status::MISALIGNED_SUB_BUFFER_OFFSET,
                "clCreateSubBuffer".into(),
            ));
        }
        // SAFETY: the region is what this kind of sub-buffer takes, and it comes with one reference.
        let handle = unsafe {
            let kind = sys::CL_BUFFER_CREATE_TYPE_REGION;
            Handle::new(sys::clCreateSubBuffer(self.as_raw(), 0, kind, (&raw const region).cast())?)
        }?;
        let memory = Memory::new(handle, self.memory.usage.clone());
        Ok(Self { memory, len: range.len(), element: PhantomData })
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The buffer's flags, size, context and so on.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// The `cl_mem`.
    pub fn as_raw(&self) -> *mut c_void {
        self.memory.as_raw()
    }

    /// Wraps a `cl_mem` and retains it, so the caller keeps its own reference. The length is as
    /// many elements as fit.
    ///
    /// # Safety
    /// `raw` must be a live memory object with initialised contents. Nothing may use it through
    /// another handle while it is mapped through this one, or the reverse.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the handle.
        let memory = unsafe { Memory::retain(raw) }?;
        if memory.kind()? != MemoryKind::BUFFER {
            return Err(Error::invalid("the memory object is not a buffer"));
        }
        let len = memory.size()?.checked_div(size_of::<T>()).unwrap_or(0);
        Ok(Self { memory, len, element: PhantomData })
    }
}
