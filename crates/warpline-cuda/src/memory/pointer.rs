//! What the driver knows of an address.

use std::ffi::c_void;
use std::ops::Range;

use bytemuck::Pod;

use crate::{Buffer, Context, Result, sys};

/// Where an allocation lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MemoryKind {
    /// On a GPU.
    Device,
    /// Pinned on the host.
    Pinned,
    /// Wherever it was last needed.
    Managed,
}

/// The answer of [`Context::pointer_info`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PointerInfo {
    /// Where the memory lives.
    pub kind: MemoryKind,
    /// The addresses of the whole allocation.
    pub allocation: Range<u64>,
    /// A number that no other allocation of this process ever has.
    pub id: u64,
    /// The `CUcontext` that made it, as a number, or 0.
    pub context: u64,
    /// The address by which this context's kernels reach the byte, if they can.
    pub device_address: Option<u64>,
    /// The address by which the host reaches the byte, if it can.
    pub host_address: Option<u64>,
    /// Whether [`Buffer::set_synchronous`] is in force.
    pub synchronous: bool,
}

impl Context {
    /// Describes the allocation that holds `address`, if CUDA made or pinned it.
    pub fn pointer_info(&self, address: u64) -> Result<Option<PointerInfo>> {
        let mut which = [
            sys::CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
            sys::CU_POINTER_ATTRIBUTE_IS_MANAGED,
            sys::CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
            sys::CU_POINTER_ATTRIBUTE_RANGE_SIZE,
            sys::CU_POINTER_ATTRIBUTE_BUFFER_ID,
            sys::CU_POINTER_ATTRIBUTE_CONTEXT,
            sys::CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
            sys::CU_POINTER_ATTRIBUTE_HOST_POINTER,
            sys::CU_POINTER_ATTRIBUTE_SYNC_MEMOPS,
        ];
        // CUDA's hosts are all little-endian, so a zeroed word can receive a narrower value.
        let mut values = [0u64; 9];
        let mut places = values.each_mut().map(|value| (&raw mut *value).cast::<c_void>());
        // SAFETY: each attribute has a place of 8 bytes. The address is only looked up.
        self.call(|api| unsafe {
            api.cuPointerGetAttributes(9, which.as_mut_ptr(), places.as_mut_ptr(), address)
        })?;
        let [kind, managed, start, size, id, context, device, host, synchronous] = values;
        let kind = match kind as u32 {
            0 => return Ok(None),
            _ if managed != 0 => MemoryKind::Managed,
            sys::CU_MEMORYTYPE_HOST => MemoryKind::Pinned,
            _ => MemoryKind::Device,
        };
        Ok(Some(PointerInfo {
            kind,
            allocation: start..start + size,
            id,
            context,
            device_address: (device != 0).then_some(device),
            host_address: (host != 0).then_some(host),
            synchronous: synchronous != 0,
        }))
    }
}

impl<T: Pod> Buffer<T> {
    /// Makes other libraries' synchronous copies on this buffer always wait, as RDMA requires.
    pub fn set_synchronous(&self, on: bool) -> Result<()> {
        let (value, which) = (u32::from(on), sys::CU_POINTER_ATTRIBUTE_SYNC_MEMOPS);
        // SAFETY: the call reads one integer.
        self.context().call(|api| unsafe {
            api.cuPointerSetAttribute((&raw const value).cast(), which, self.address())
        })
    }
}
