//! Device memory as a slice on the host.

use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, RangeBounds};
use std::ptr::{NonNull, null, null_mut};
use std::sync::Arc;

use crate::memory::{Usage, bounds};
use crate::queue::Links;
use crate::{Buffer, Error, Event, MemFlags, Pending, Pod, Queue, Result, sys};

pub(crate) const READ_WRITE: u64 = sys::CL_MAP_READ | sys::CL_MAP_WRITE;

/// Queues the command that ends a mapping, given the object, the address and the event's place.
pub(crate) type Unmap = unsafe fn(&Queue, *mut c_void, *mut c_void, *mut *mut c_void) -> Result<()>;

/// # Safety
/// `address` must be a mapping of `object` that the host no longer uses.
pub(crate) unsafe fn unmap_object(
    queue: &Queue,
    object: *mut c_void,
    address: *mut c_void,
    event: *mut *mut c_void,
) -> Result<()> {
    // SAFETY: the caller vouches for the mapping.
    unsafe { sys::clEnqueueUnmapMemObject(queue.as_raw(), object, address, 0, null(), event) }
}

/// Elements of device memory that the host reads and writes as a slice.
///
/// Dropping it gives them back to the device, and waits for that. Until then the memory is
/// borrowed, so no command can use it:
///
/// ```compile_fail,E0502
/// # use warpline_opencl::{Buffer, Queue, Result};
/// # fn f(queue: &Queue, mut buffer: Buffer<u32>) -> Result<()> {
/// let mut mapping = queue.map(&mut buffer, ..)?;
/// queue.to_vec(&buffer)?;
/// mapping[0] = 1;
/// # Ok(()) }
/// ```
///
/// Nor can a slice outlive it:
///
/// ```compile_fail,E0505
/// # use warpline_opencl::{Buffer, Queue, Result};
/// # fn f(queue: &Queue, mut buffer: Buffer<u32>) -> Result<u32> {
/// let mapping = queue.map(&mut buffer, ..)?;
/// let slice: &[u32] = &mapping;
/// drop(mapping);
/// Ok(slice[0])
/// # }
/// ```
pub struct Mapping<'a, T: Pod> {
    queue: Queue,
    usage: Arc<Usage>,
    object: *mut c_void,
    /// Null if there is nothing to give back.
    address: *mut c_void,
    len: usize,
    unmap: Option<Unmap>,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: this is a `&mut [T]` and handles that belong to no thread.
unsafe impl<T: Pod + Send> Send for Mapping<'_, T> {}
// SAFETY: a shared mapping gives only `&[T]`.
unsafe impl<T: Pod + Sync> Sync for Mapping<'_, T> {}

impl<T: Pod> Mapping<'_, T> {
    /// Queues `map`, which returns the address and the length, after the memory's other commands.
    /// The mapping may be used once the event has completed.
    ///
    /// # Safety
    /// `map` must map elements of `object` that stay alive for the mapping's lifetime, and `unmap`
    /// must undo it.
    pub(crate) unsafe fn start(
        queue: &Queue,
        usage: &Arc<Usage>,
        (object, unmap): (*mut c_void, Unmap),
        map: impl FnOnce(Links) -> Result<(*mut c_void, usize)>,
    ) -> Result<(Self, Event)> {
        queue.context().owns(usage.context.as_raw(), "memory")?;
        usage.begin_mapping()?;
        let mut mapping = Self {
            queue: queue.plain(),
            usage: usage.clone(),
            object,
            address: null_mut(),
            len: 0,
            unmap: Some(unmap),
            borrow: PhantomData,
        };
        let event = queue.after(&usage.unfinished()).submit(&[], |links| {
            (mapping.address, mapping.len) = map(links)?;
            Ok(())
        })?;
        if !mapping.address.cast::<T>().is_aligned() {
            let name = std::any::type_name::<T>();
            return Err(Error::invalid(format!("the mapped address is not aligned for {name}")));
        }
        Ok((mapping, event))
    }

    /// Gives the memory back as dropping does, and reports a failure.
    pub fn unmap(mut self) -> Result<()> {
        self.end()
    }

    fn end(&mut self) -> Result<()> {
        let Some(unmap) = self.unmap.take() else { return Ok(()) };
        let mut outcome = Ok(());
        if !self.address.is_null() {
            // SAFETY: this is the mapping from `start`, and no slice of it is left.
            let command =
                |l: Links| unsafe { unmap(&self.queue, self.object, self.address, l.event) };
            outcome = self.queue.submit(&[], command).and_then(|event| event.wait());
        }
        self.usage.end_mapping();
        outcome
    }

    pub(crate) fn start_ptr(&self) -> *mut T {
        NonNull::new(self.address.cast()).unwrap_or(NonNull::dangling()).as_ptr()
    }
}

impl<T: Pod> Deref for Mapping<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the driver mapped `len` aligned elements, and `usage` keeps commands and other
        // mappings away from them until `end`.
        unsafe { std::slice::from_raw_parts(self.start_ptr(), self.len) }
    }
}

impl<T: Pod> DerefMut for Mapping<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and the mapping is for writing too.
        unsafe { std::slice::from_raw_parts_mut(self.start_ptr(), self.len) }
    }
}

impl<T: Pod> Drop for Mapping<'_, T> {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

impl<T: Pod> fmt::Debug for Mapping<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mapping").field("address", &self.address).field("len", &self.len).finish()
    }
}

/// A [`Mapping`] that the host only reads.
#[derive(Debug)]
pub struct ReadMapping<'a, T: Pod>(Mapping<'a, T>);

impl<T: Pod> Deref for ReadMapping<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl Queue {
    /// Maps a range of a buffer for reading and writing. Waits, also for the buffer's commands on
    /// other queues.
    pub fn map<'a, T: Pod>(
        &self,
        buffer: &'a mut Buffer<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<Mapping<'a, T>> {
        self.map_async(buffer, range)?.wait()
    }

    /// Maps a range only for reading, which spares the copy back to the device. Waits as
    /// [`map`](Self::map) does. Commands on the buffer are refused until it is dropped.
    pub fn map_read<'a, T: Pod>(
        &self,
        buffer: &'a Buffer<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<ReadMapping<'a, T>> {
        // SAFETY: the buffer is borrowed for the mapping's lifetime, and the wrapper never writes.
        let (mapping, event) = unsafe { self.start_map(buffer, range, sys::CL_MAP_READ) }?;
        event.wait().map(|()| ReadMapping(mapping))
    }

    /// Starts a [`map`](Self::map). Does not wait, but dropping the result does.
    pub fn map_async<'a, T: Pod>(
        &self,
        buffer: &'a mut Buffer<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<Pending<Mapping<'a, T>>> {
        // SAFETY: the buffer is borrowed for the mapping's lifetime.
        let (mapping, event) = unsafe { self.start_map(buffer, range, READ_WRITE) }?;
        Ok(Pending::borrowed(event, mapping))
    }

    /// # Safety
    /// The buffer must outlive the mapping, which may be used only as `access` says.
    unsafe fn start_map<'a, T: Pod>(
        &self,
        buffer: &Buffer<T>,
        range: impl RangeBounds<usize>,
        access: u64,
    ) -> Result<(Mapping<'a, T>, Event)> {
        let range = bounds(range, buffer.len())?;
        let (offset, size) = (range.start * size_of::<T>(), range.len() * size_of::<T>());
        let (queue, object) = (self.as_raw(), buffer.as_raw());
        let map = |l: Links| {
            if size == 0 {
                return self.mark(l).map(|()| (null_mut(), range.len()));
            }
            // SAFETY: the range is within the buffer.
            let address = unsafe {
                sys::clEnqueueMapBuffer(
                    queue, object, 0, access, offset, size, l.count, l.list, l.event,
                )
            }?;
            Ok((address, range.len()))
        };
        // SAFETY: `map` maps these elements, and the caller keeps them alive.
        unsafe { Mapping::start(self, &buffer.memory().usage, (object, unmap_object), map) }
    }
}

/// Host memory that the driver allocated, as a slice. Transfers from and to it are the fastest,
/// since it is pinned on devices where that matters.
#[derive(Debug)]
pub struct PinnedBuffer<T: Pod> {
    // Declared first, so that it ends before the buffer goes.
    mapping: Mapping<'static, T>,
    _buffer: Buffer<T>,
}

impl<T: Pod> PinnedBuffer<T> {
    /// `len` zeros. This and dropping both wait for `queue`.
    pub fn zeros(queue: &Queue, len: usize) -> Result<Self> {
        // SAFETY: the elements are zeroed through the pointer before any slice of them exists, and
        // the buffer outlives the mapping, here and in the struct.
        unsafe {
            let buffer = Buffer::<T>::uninit_with(queue.context(), len, MemFlags::ALLOC_HOST_PTR)?;
            let (mapping, event) = queue.start_map(&buffer, .., READ_WRITE)?;
            event.wait()?;
            mapping.start_ptr().write_bytes(0, len);
            Ok(Self { mapping, _buffer: buffer })
        }
    }

    /// The first element's address. It makes no slice, so a transfer may be using the memory.
    pub fn as_raw(&self) -> *mut T {
        self.mapping.start_ptr()
    }
}

impl<T: Pod> Deref for PinnedBuffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.mapping
    }
}

impl<T: Pod> DerefMut for PinnedBuffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.mapping
    }
}
