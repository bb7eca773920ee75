use std::ffi::c_void;
use std::marker::PhantomData;

use crate::handle::Handle;
use crate::memory::Usage;
use crate::{Context, Error, Memory, MemoryKind, Pod, Result, sys};

/// A first-in, first-out line of packets that only kernels read and write. Needs OpenCL 2.0.
#[derive(Debug)]
pub struct Pipe<T: Pod>(Memory, PhantomData<T>);

bind_memory!(Pipe);

impl<T: Pod> Pipe<T> {
    /// An empty pipe with room for `capacity` packets.
    pub fn new(context: &Context, capacity: u32) -> Result<Self> {
        context.version().require(2, 0, "clCreatePipe")?;
        for device in context.devices() {
            device.require(device.max_pipe_packet_size()? > 0, "pipes")?;
        }
        context.allocation_size(capacity as usize, size_of::<T>())?;
        let packet = u32::try_from(size_of::<T>()).unwrap_or(u32::MAX);
        // SAFETY: the platform has the call, and the new pipe comes with one reference.
        let handle = unsafe {
            Handle::new(sys::clCreatePipe(context.as_raw(), 0, packet, capacity, std::ptr::null())?)
        }?;
        Ok(Self(Memory::new(handle, Usage::new(context)), PhantomData))
    }

    queries! { clGetPipeInfo;
        /// The most packets that it holds.
        capacity: u32 = CL_PIPE_MAX_PACKETS;
        /// The bytes in a packet.
        packet_size: u32 = CL_PIPE_PACKET_SIZE;
    }

    /// The pipe's flags, size, context and so on.
    pub fn memory(&self) -> &Memory {
        &self.0
    }

    /// The `cl_mem`.
    pub fn as_raw(&self) -> *mut c_void {
        self.0.as_raw()
    }

    /// Wraps a `cl_mem` and retains it, so the caller keeps its own reference.
    ///
    /// # Safety
    /// `raw` must be a live memory object.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the handle.
        let pipe = Self(unsafe { Memory::retain(raw) }?, PhantomData);
        if pipe.0.kind()? != MemoryKind::PIPE || pipe.packet_size()? as usize != size_of::<T>() {
            return Err(Error::invalid(
                "the memory object is not a pipe with packets of this size",
            ));
        }
        Ok(pipe)
    }
}
