//! Copies to, from and within a device, on any back end. `size` is an element's, in bytes.

use rayon::prelude::*;

use super::slice::DeviceSlice;
use super::vec::DeviceVec;
use crate::runtime::backend::{HostBlock, Pinned, Place, SMALL_UPLOAD_BYTES};
use crate::runtime::common::calls::is_rehearsal;
use crate::runtime::common::{Shared, fork, report_wait};
use crate::runtime::queue::Queue;
use crate::runtime::queue::batch::outside_batches;
use crate::runtime::queue::bindings::Bindings;
use crate::runtime::queue::buffer::Region;
use crate::{Element, Result};

/// The bytes that one host thread copies or clears at a time.
const HOST_CHUNK_BYTES: usize = 1 << 20;

/// The bytes that go from one device to another at a time, by way of the host.
const RELAY_BYTES: usize = 64 << 20;

/// Calls `work` with the offset and length of each chunk of `bytes`, on all cores.
fn for_host_chunks(bytes: usize, work: impl Fn(usize, usize) + Sync) {
    let each = |chunk: usize| {
        let offset = chunk * HOST_CHUNK_BYTES;
        work(offset, HOST_CHUNK_BYTES.min(bytes - offset));
    };
    outside_batches(|| (0..bytes.div_ceil(HOST_CHUNK_BYTES)).into_par_iter().for_each(each));
}

/// # Safety
///
/// As for [`std::ptr::copy_nonoverlapping`].
unsafe fn copy_on_host(from: *const u8, to: *mut u8, bytes: usize) {
    let (from, to) = (Shared(from.cast_mut()), Shared(to));
    // SAFETY: the chunks are disjoint parts of the caller's two ranges.
    for_host_chunks(bytes, |at, len| unsafe {
        to.at(at).copy_from_nonoverlapping(from.at(at), len)
    });
}

impl<'a> Region<'a> {
    pub(in crate::runtime) fn place(self) -> Place<'a> {
        Place { memory: self.buffer.memory(), offset: self.offset }
    }

    /// # Safety
    ///
    /// `host` can be read for the region's length, and nothing else uses the region.
    pub(crate) unsafe fn upload(self, host: *const u8, size: usize) -> Result<()> {
        fork::check()?;
        let bytes = self.len * size;
        if bytes > SMALL_UPLOAD_BYTES && self.queue().stream().is_some() {
            report_wait("a large upload");
        }
        // SAFETY: the caller's promise.
        unsafe {
            match self.queue().stream() {
                Some(stream) if bytes > 0 => stream.upload(host, self.place(), bytes)?,
                _ => copy_on_host(host, self.host_ptr(), bytes),
            }
        }
        Ok(())
    }

    /// # Safety
    ///
    /// `host` can be written for the region's length.
    pub(crate) unsafe fn download(self, host: *mut u8, size: usize) -> Result<()> {
        if self.len > 0 {
            self.queue().answer();
            self.queue().settle("a download")?;
        }
        let bytes = self.len * size;
        // SAFETY: the caller's promise.
        unsafe {
            match self.queue().stream() {
                Some(stream) if bytes > 0 => stream.download(self.place(), host, bytes)?,
                _ => copy_on_host(self.host_ptr(), host, bytes),
            }
        }
        Ok(())
    }

    /// # Safety
    ///
    /// `source` is as long as this region and apart from it, and nothing else uses this region.
    pub(crate) unsafe fn copy_from(self, source: Region<'_>, size: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        self.queue().with_inputs(Bindings::new().region(source), || unsafe {
            self.copy_on(self.queue(), source, size)
        })
    }

    /// # Safety
    ///
    /// As for [`copy_from`](Self::copy_from), inside [`Queue::with_inputs`] of `queue` for both regions.
    pub(crate) unsafe fn copy_on(
        self,
        queue: &Queue,
        source: Region<'_>,
        size: usize,
    ) -> Result<()> {
        let bytes = self.len * size;
        // SAFETY: the caller's promise.
        unsafe {
            match queue.stream() {
                _ if is_rehearsal() => {}
                Some(stream) if bytes > 0 => stream.copy(source.place(), self.place(), bytes)?,
                _ => copy_on_host(source.host_ptr(), self.host_ptr(), bytes),
            }
        }
        Ok(())
    }

    /// Sets every byte of the region to `byte`.
    ///
    /// # Safety
    ///
    /// Nothing else uses the region, and its type allows such bytes.
    pub(crate) unsafe fn fill_bytes(self, byte: u8, size: usize) -> Result<()> {
        fork::check()?;
        let (bytes, start) = (self.len * size, Shared(self.host_ptr::<u8>()));
        // SAFETY: the caller's promise. The host's chunks are disjoint parts of the region.
        unsafe {
            match self.queue().stream() {
                Some(stream) if bytes > 0 => stream.fill(self.place(), byte, bytes)?,
                _ => for_host_chunks(bytes, |at, len| start.at(at).write_bytes(byte, len)),
            }
        }
        Ok(())
    }

    /// Sets each element to `value`, by copies that double.
    ///
    /// # Safety
    ///
    /// The region is for `T`s, and nothing else uses it.
    pub(crate) unsafe fn fill_with<T>(self, value: &T) -> Result<()> {
        let (size, mut filled) = (size_of::<T>(), self.len.min(1));
        // SAFETY: each copy goes from the elements that are filled to those after them.
        unsafe {
            Self { len: filled, ..self }.upload(std::ptr::from_ref(value).cast(), size)?;
            while filled < self.len {
                let from = Self { len: filled.min(self.len - filled), ..self };
                Self { offset: self.offset + filled * size, ..from }.copy_from(from, size)?;
                filled += from.len;
            }
        }
        Ok(())
    }
}

impl<T: Element> DeviceSlice<T> {
    /// A copy that belongs to `queue`, on any device.
    ///
    /// On the same device it does not wait: the copy follows the earlier work of both queues. To another
    /// device it waits, and goes by way of up to 64 MiB of the host's memory.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(&[1u32, 2])?;
    /// let on_host = v.copy_to(&Queue::new(&Device::find("host")?)?)?;
    /// assert_eq!(on_host.to_vec()?, [1, 2]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn copy_to(&self, queue: &Queue) -> Result<DeviceVec<T>> {
        // SAFETY: the new region is as long as this one, and is filled from it.
        unsafe { DeviceVec::build(queue, self.len(), |to| to.fetch(self.region(), size_of::<T>())) }
    }
}

impl Region<'_> {
    /// As [`copy_from`](Self::copy_from), with its promises, but from any device.
    unsafe fn fetch(self, source: Region<'_>, size: usize) -> Result<()> {
        // SAFETY: the caller's promise. Each piece lies in both regions, and fits the relay.
        unsafe {
            if self.queue().device() == source.queue().device() {
                return self.copy_from(source, size);
            } else if source.queue().stream().is_none() {
                return self.upload(source.host_ptr(), size);
            } else if self.queue().stream().is_none() {
                return source.download(self.host_ptr(), size);
            }
            let bytes = self.len * size;
            let relay = HostBlock::new(bytes.min(RELAY_BYTES))?;
            for at in (0..bytes).step_by(RELAY_BYTES) {
                let len = RELAY_BYTES.min(bytes - at);
                Region { offset: source.offset + at, len, ..source }.download(relay.start(), 1)?;
                Region { offset: self.offset + at, len, ..self }.upload(relay.start(), 1)?;
            }
        }
        Ok(())
    }
}
