//! GPUs and what they can do.

mod attribute;
mod properties;

pub use attribute::Attribute;
pub use properties::{ComputeMode, DeviceProperties, PciAddress, PeerLink};

use crate::driver::api;
use crate::sys::{self, answer};
use crate::{Capability, Error, ErrorKind, Result};

/// A GPU. Asking about it starts no context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Device(sys::CUdevice);

impl Device {
    /// Every GPU, in the driver's order. With no driver or no GPU, the error says which.
    pub fn all() -> Result<Vec<Self>> {
        (0..Self::count()?).map(Self::get).collect()
    }

    /// The number of GPUs.
    pub fn count() -> Result<usize> {
        // SAFETY: the call writes one integer.
        answer(|out| unsafe { api()?.cuDeviceGetCount(out) }).map(|count| count as usize)
    }

    /// The GPU with this number, counted from 0.
    pub fn get(ordinal: usize) -> Result<Self> {
        let count = Self::count()?;
        if ordinal >= count {
            let message = format!("there is no CUDA device {ordinal}: the driver sees {count}");
            return Err(Error::new(ErrorKind::NoDevice, message));
        }
        // SAFETY: the call writes one handle.
        answer(|out| unsafe { api()?.cuDeviceGet(out, ordinal as i32) }).map(Self)
    }

    /// The number that [`get`](Self::get) takes.
    pub fn ordinal(&self) -> usize {
        self.0 as usize
    }

    /// The product's name.
    pub fn name(&self) -> Result<String> {
        let mut name = [0u8; 256];
        // SAFETY: the call writes no more than the length given.
        unsafe { api()?.cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32, self.0) }?;
        Ok(sys::text(&name))
    }

    /// An identifier that is the same in every process.
    pub fn uuid(&self) -> Result<[u8; 16]> {
        // SAFETY: the call writes one identifier.
        answer(|out| unsafe { api()?.cuDeviceGetUuid_v2(out, self.0) }).map(|uuid| uuid.bytes)
    }

    /// The compute capability.
    pub fn capability(&self) -> Result<Capability> {
        let major = self.attribute(Attribute::COMPUTE_CAPABILITY_MAJOR)?;
        let minor = self.attribute(Attribute::COMPUTE_CAPABILITY_MINOR)?;
        Ok(Capability::new(major as u32, minor as u32))
    }

    /// One numeric property. Flags are 0 or 1.
    pub fn attribute(&self, attribute: Attribute) -> Result<i32> {
        // SAFETY: the call writes one integer, and refuses an unknown attribute.
        answer(|out| unsafe { api()?.cuDeviceGetAttribute(out, attribute.code(), self.0) })
    }

    /// The size of the device's memory, in bytes.
    pub fn total_memory(&self) -> Result<usize> {
        // SAFETY: the call writes one size.
        answer(|out| unsafe { api()?.cuDeviceTotalMem_v2(out, self.0) })
    }

    /// The `CUdevice`.
    pub fn as_raw(&self) -> i32 {
        self.0
    }

    /// Wraps a `CUdevice`. If it is not one, calls on the result fail.
    pub fn from_raw(raw: i32) -> Self {
        Self(raw)
    }
}
