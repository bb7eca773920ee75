//! Checked reads, writes, copies and fills of buffers.

use std::ops::RangeBounds;

use crate::memory::{bounds, fits};
use crate::{
    Buffer, Error, ErrorKind, Event, HostMemory, Memory, Pending, Pod, Queue, Result, sys,
};

/// `len` zeros, or an error where `vec!` would abort.
pub(crate) fn host_zeros<T: Pod>(len: usize) -> Result<Vec<T>> {
    let mut host = Vec::new();
    host.try_reserve_exact(len).map_err(|error| {
        Error::new(ErrorKind::OutOfMemory, format!("no host memory for {len} elements: {error}"))
    })?;
    host.resize(len, T::zeroed());
    Ok(host)
}

impl Queue {
    /// Fills `host` with the elements from `offset` on. Waits.
    pub fn read<T: Pod>(&self, buffer: &Buffer<T>, offset: usize, host: &mut [T]) -> Result<()> {
        // SAFETY: the read blocks, so it ends within the borrow.
        unsafe { self.start_read(buffer, offset, host, true) }?.wait()
    }

    /// All of the buffer's elements. Waits.
    pub fn to_vec<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Vec<T>> {
        let mut host = host_zeros(buffer.len())?;
        self.read(buffer, 0, &mut host).map(|()| host)
    }

    /// Writes `host` to the elements from `offset` on. Waits.
    pub fn write<T: Pod>(&self, buffer: &mut Buffer<T>, offset: usize, host: &[T]) -> Result<()> {
        // SAFETY: the write blocks, so it has read `host` within the borrow.
        unsafe { self.start_write(buffer, offset, host, true) }?.wait()
    }

    /// Starts to fill `host` with the elements from `offset` on. Does not wait.
    pub fn read_async<T: Pod, H: HostMemory<T>>(
        &self,
        buffer: &Buffer<T>,
        offset: usize,
        mut host: H,
    ) -> Result<Pending<H>> {
        // SAFETY: the elements stay put, and `Pending` keeps them until the event has ended.
        let event = unsafe { self.start_read(buffer, offset, &mut host, false) }?;
        Ok(Pending::owned(event, host))
    }

    /// Starts to write `host` to the elements from `offset` on. Does not wait.
    pub fn write_async<T: Pod, H: HostMemory<T>>(
        &self,
        buffer: &mut Buffer<T>,
        offset: usize,
        host: H,
    ) -> Result<Pending<H>> {
        // SAFETY: the elements stay put, and `Pending` keeps them until the event has ended.
        let event = unsafe { self.start_write(buffer, offset, &host, false) }?;
        Ok(Pending::owned(event, host))
    }

    /// # Safety
    /// Unless `blocking`, `host` must stay alive and unused until the event has ended.
    unsafe fn start_read<T: Pod>(
        &self,
        buffer: &Buffer<T>,
        offset: usize,
        host: &mut [T],
        blocking: bool,
    ) -> Result<Event> {
        fits(offset, host.len(), buffer.len())?;
        let (memory, offset, size) = (buffer.memory(), offset * size_of::<T>(), size_of_val(host));
        // SAFETY: `host` has `size` bytes, any of which make a `T`, and the caller keeps it alive.
        self.submit(&[&memory.usage], |l| unsafe {
            self.read_command(memory, offset, host.as_mut_ptr().cast(), size, blocking, l)
        })
    }

    /// # Safety
    /// Unless `blocking`, `host` must stay alive and unchanged until the event has ended.
    unsafe fn start_write<T: Pod>(
        &self,
        buffer: &Buffer<T>,
        offset: usize,
        host: &[T],
        blocking: bool,
    ) -> Result<Event> {
        fits(offset, host.len(), buffer.len())?;
        let (memory, offset, size) = (buffer.memory(), offset * size_of::<T>(), size_of_val(host));
        // SAFETY: `host` has `size` bytes, and the caller keeps it alive.
        self.submit(&[&memory.usage], |l| unsafe {
            self.write_command(memory, offset, host.as_ptr().cast(), size, blocking, l)
        })
    }

    /// Copies a range of `source` to the elements of `target` from `offset` on.
    pub fn copy<T: Pod>(
        &self,
        source: &Buffer<T>,
        range: impl RangeBounds<usize>,
        target: &mut Buffer<T>,
        offset: usize,
    ) -> Result<Event> {
        self.copy_range(source, range, target, offset)
    }

    /// Copies a range to the elements from `offset` on. The two must not overlap.
    pub fn copy_within<T: Pod>(
        &self,
        buffer: &mut Buffer<T>,
        range: impl RangeBounds<usize>,
        offset: usize,
    ) -> Result<Event> {
        self.copy_range(buffer, range, buffer, offset)
    }

    fn copy_range<T: Pod>(
        &self,
        source: &Buffer<T>,
        range: impl RangeBounds<usize>,
        target: &Buffer<T>,
        offset: usize,
    ) -> Result<Event> {
        let range = bounds(range, source.len())?;
        fits(offset, range.len(), target.len())?;
        let (source, target, size) = (source.memory(), target.memory(), size_of::<T>());
        self.submit(&[&source.usage, &target.usage], |l| {
            let (from, to) = (range.start * size, offset * size);
            self.copy_command((source, from), (target, to), range.len() * size, l)
        })
    }

    /// A new buffer with the same elements. Waits.
    pub fn duplicate<T: Pod>(&self, buffer: &Buffer<T>) -> Result<Buffer<T>> {
        let flags = buffer.memory().flags()?;
        // SAFETY: the copy is returned only once all of it is written.
        let mut copy = unsafe { Buffer::uninit_with(self.context(), buffer.len(), flags) }?;
        self.copy(buffer, .., &mut copy, 0)?.wait().map(|()| copy)
    }

    /// Sets a range of elements to `value`, whose size must be a power of two up to 128 bytes.
    pub fn fill<T: Pod>(
        &self,
        buffer: &mut Buffer<T>,
        range: impl RangeBounds<usize>,
        value: T,
    ) -> Result<Event> {
        let (range, size) = (bounds(range, buffer.len())?, size_of::<T>());
        self.fill_pattern(buffer.memory(), range.start * size, pattern(&value)?, range.len() * size)
    }

    pub(crate) fn fill_pattern(
        &self,
        memory: &Memory,
        offset: usize,
        pattern: &[u8],
        len: usize,
    ) -> Result<Event> {
        self.submit(&[&memory.usage], |l| self.fill_command(memory, offset, pattern, len, l))
    }

    /// Moves memory objects to the queue's device ahead of their use.
    pub fn migrate(&self, memories: &[&Memory]) -> Result<Event> {
        self.migrate_with(memories, 0)
    }

    /// Moves memory objects to the host ahead of their use.
    pub fn migrate_to_host(&self, memories: &[&Memory]) -> Result<Event> {
        self.migrate_with(memories, sys::CL_MIGRATE_MEM_OBJECT_HOST)
    }

    fn migrate_with(&self, memories: &[&Memory], flags: u64) -> Result<Event> {
        if memories.is_empty() {
            return self.marker();
        }
        let (raws, usages): (Vec<_>, Vec<_>) =
            memories.iter().map(|m| (m.as_raw(), &*m.usage)).unzip();
        let (queue, count, raws) = (self.as_raw(), raws.len() as u32, raws.as_ptr());
        // SAFETY: the list holds `count` live objects, and the flags keep their contents.
        self.submit(&usages, |l| unsafe {
            sys::clEnqueueMigrateMemObjects(queue, count, raws, flags, l.count, l.list, l.event)
        })
    }
}

/// The bytes of a value that OpenCL can repeat.
pub(crate) fn pattern<T: Pod>(value: &T) -> Result<&[u8]> {
    let size = size_of::<T>();
    if size.is_power_of_two() && size <= 128 {
        return Ok(bytemuck::bytes_of(value));
    }
    Err(Error::invalid(format!(
        "cannot fill with {size} bytes: the size must be a power of two up to 128"
    )))
}
