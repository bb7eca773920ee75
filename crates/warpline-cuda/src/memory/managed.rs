use std::ops::RangeBounds;
use std::ptr::NonNull;

use bytemuck::Pod;

use super::{Buffer, Slice, SliceMut, host_byte_size};
use crate::{Attribute, Device, Error, ErrorKind, Result, Stream, sys};

/// Memory that moves between host and device as each uses it.
///
/// The host's slices wait for the context's work, and cannot be held while more is queued to
/// write the buffer:
///
/// ```compile_fail,E0502
/// # use warpline_cuda::*;
/// # fn f(stream: &Stream, mut managed: ManagedBuffer<u32>) -> Result<u32> {
/// let values = managed.as_slice()?;
/// stream.fill(&mut managed, 7)?;
/// Ok(values[0])
/// # }
/// ```
#[derive(Debug)]
pub struct ManagedBuffer<T: Pod>(pub(crate) Buffer<T>);

/// A place where managed memory can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Location {
    /// The host's memory.
    Host,
    /// A GPU's memory.
    Device(Device),
}

impl Location {
    fn code(self) -> sys::CUdevice {
        match self {
            Self::Host => -1,
            Self::Device(device) => device.as_raw(),
        }
    }
}

/// A hint on how managed memory will be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Advice {
    /// Whether it is seldom written, so that each reader should keep a copy.
    ReadMostly(bool),
    /// Where it should stay, if anywhere.
    PreferredLocation(Option<Location>),
    /// Whether it should stay mapped for this reader, wherever it is.
    AccessedBy(Location, bool),
}

/// Whose work may use a managed buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum Attachment {
    /// Every stream's, which is how a buffer starts.
    Global = sys::CU_MEM_ATTACH_GLOBAL,
    /// Only the host's.
    Host = sys::CU_MEM_ATTACH_HOST,
    /// Only that of the stream that attaches it.
    Stream = sys::CU_MEM_ATTACH_SINGLE,
}

impl<T: Pod> ManagedBuffer<T> {
    /// Allocates `len` zeros. It waits.
    pub fn zeros(stream: &Stream, len: usize) -> Result<Self> {
        let (context, bytes) = (stream.context(), host_byte_size::<T>(len)?);
        if bytes == 0 {
            return stream.zeros(len).map(Self);
        }
        // SAFETY: the call writes the address of a new allocation, which `cuMemFree` frees.
        let mut buffer = unsafe {
            let flags = sys::CU_MEM_ATTACH_GLOBAL;
            let address = context.ask(|api, out| api.cuMemAllocManaged(out, bytes, flags))?;
            Buffer::from_raw(context, address, len)
        };
        stream.fill(&mut buffer, T::zeroed())?;
        stream.synchronize().map(|()| Self(buffer))
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The pointer to the first element, for host and device alike. It does not wait.
    pub fn as_ptr(&self) -> *mut T {
        NonNull::new(self.0.address() as *mut T).unwrap_or(NonNull::dangling()).as_ptr()
    }

    /// Waits for the context's work, and gives the elements.
    ///
    /// Where any running kernel makes the host's access fault, as on Windows, this is refused:
    /// use a copy or [`as_ptr`](Self::as_ptr).
    pub fn as_slice(&self) -> Result<&[T]> {
        self.settle()?;
        // SAFETY: safe calls queue writes only in this context, and only through `&mut self`.
        Ok(unsafe { std::slice::from_raw_parts(self.as_ptr(), self.len()) })
    }

    /// As [`as_slice`](Self::as_slice), to change.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        self.settle()?;
        // SAFETY: no work is in flight, and queueing any on the buffer borrows `self`.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.as_ptr(), self.len()) })
    }

    fn settle(&self) -> Result<()> {
        let context = self.0.context();
        if context.device().attribute(Attribute::CONCURRENT_MANAGED_ACCESS)? == 0 {
            let message = "this device has no concurrent managed access: copy the buffer instead";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        context.synchronize()
    }

    /// Moves a range in stream order, without waiting.
    pub fn prefetch(
        &self,
        stream: &Stream,
        range: impl RangeBounds<usize>,
        to: Location,
    ) -> Result<()> {
        stream.context().must_own("the buffer", self.0.context())?;
        let part = self.0.slice(range)?;
        // SAFETY: the range is managed, and moving it does not change what it holds.
        stream.transfer(part.bytes(), |api, stream| unsafe {
            api.cuMemPrefetchAsync(part.address, part.bytes(), to.code(), stream)
        })
    }

    /// Sets or clears a hint on a range.
    pub fn advise(&self, range: impl RangeBounds<usize>, advice: Advice) -> Result<()> {
        let (code, place) = match advice {
            Advice::ReadMostly(true) => (sys::CU_MEM_ADVISE_SET_READ_MOSTLY, None),
            Advice::ReadMostly(false) => (sys::CU_MEM_ADVISE_UNSET_READ_MOSTLY, None),
            Advice::PreferredLocation(None) => (sys::CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION, None),
            Advice::PreferredLocation(at) => (sys::CU_MEM_ADVISE_SET_PREFERRED_LOCATION, at),
            Advice::AccessedBy(by, true) => (sys::CU_MEM_ADVISE_SET_ACCESSED_BY, Some(by)),
            Advice::AccessedBy(by, false) => (sys::CU_MEM_ADVISE_UNSET_ACCESSED_BY, Some(by)),
        };
        let (part, place) = (self.0.slice(range)?, place.unwrap_or(Location::Host).code());
        if part.bytes() == 0 {
            return Ok(());
        }
        // SAFETY: the range is managed, and a hint does not change what it holds.
        part.context()
            .call(|api| unsafe { api.cuMemAdvise(part.address, part.bytes(), code, place) })
    }

    /// Narrows or widens, in stream order, whose work may use the buffer.
    ///
    /// # Safety
    /// From then on, no other work uses it.
    pub unsafe fn attach(&mut self, stream: &Stream, to: Attachment) -> Result<()> {
        stream.context().must_own("the buffer", self.0.context())?;
        // SAFETY: a length of 0 names the whole allocation, and the caller vouches for its use.
        stream.transfer(Slice::from(&self.0).bytes(), |api, stream| unsafe {
            api.cuStreamAttachMemAsync(stream, self.0.address(), 0, to as u32)
        })
    }
}

impl<'a, T: Pod> From<&'a ManagedBuffer<T>> for Slice<'a, T> {
    fn from(buffer: &'a ManagedBuffer<T>) -> Self {
        Self::from(&buffer.0)
    }
}

impl<'a, T: Pod> From<&'a mut ManagedBuffer<T>> for SliceMut<'a, T> {
    fn from(buffer: &'a mut ManagedBuffer<T>) -> Self {
        Self::from(&mut buffer.0)
    }
}
