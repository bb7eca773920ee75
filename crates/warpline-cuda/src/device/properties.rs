//! A device's properties as one record, choice among devices, and the links between them.

use std::fmt;

use super::{Attribute as A, Device};
use crate::driver::api;
use crate::sys::{self, answer};
use crate::{Capability, Dim3, Error, ErrorKind, Result};

/// Who may make contexts on a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ComputeMode {
    /// Any number of processes.
    Shared,
    /// One process at a time.
    Exclusive,
    /// None.
    Prohibited,
}

/// A place on the PCI bus. It displays as `0000:3b:00.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PciAddress {
    /// The domain.
    pub domain: u32,
    /// The bus.
    pub bus: u32,
    /// The slot on the bus.
    pub device: u32,
}

impl fmt::Display for PciAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04x}:{:02x}:{:02x}.0", self.domain, self.bus, self.device)
    }
}

/// Declares the record from its special fields, and rows of `field: type = ATTRIBUTE`.
macro_rules! properties {
    ($($(#[$doc:meta])* $field:ident: $type:ty = $attribute:ident,)*) => {
        /// The most asked-for properties. [`Device::attribute`] has the rest. Sizes are in bytes.
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct DeviceProperties {
            /// The product's name.
            pub name: String,
            /// The compute capability.
            pub capability: Capability,
            /// The size of its memory.
            pub total_memory: usize,
            /// Where it is plugged in.
            pub pci: PciAddress,
            /// Who may use it.
            pub compute_mode: ComputeMode,
            /// The largest block in each dimension.
            pub max_block: Dim3,
            /// The largest grid in each dimension.
            pub max_grid: Dim3,
            $($(#[$doc])* pub $field: $type,)*
        }

        impl Device {
            /// Reads the record of properties.
            pub fn properties(&self) -> Result<DeviceProperties> {
                let get = |attribute| self.attribute(attribute).map(|value| value as u32);
                let dim = |x, y, z| Ok::<_, Error>(Dim3 { x: get(x)?, y: get(y)?, z: get(z)? });
                Ok(DeviceProperties {
                    name: self.name()?,
                    capability: self.capability()?,
                    total_memory: self.total_memory()?,
                    pci: PciAddress {
                        domain: get(A::PCI_DOMAIN_ID)?,
                        bus: get(A::PCI_BUS_ID)?,
                        device: get(A::PCI_DEVICE_ID)?,
                    },
                    compute_mode: match get(A::COMPUTE_MODE)? {
                        sys::CU_COMPUTEMODE_EXCLUSIVE_PROCESS => ComputeMode::Exclusive,
                        sys::CU_COMPUTEMODE_PROHIBITED => ComputeMode::Prohibited,
                        _ => ComputeMode::Shared,
                    },
                    max_block: dim(A::MAX_BLOCK_DIM_X, A::MAX_BLOCK_DIM_Y, A::MAX_BLOCK_DIM_Z)?,
                    max_grid: dim(A::MAX_GRID_DIM_X, A::MAX_GRID_DIM_Y, A::MAX_GRID_DIM_Z)?,
                    $($field: FromAttribute::convert(get(A::$attribute)?),)*
                })
            }
        }
    };
}

trait FromAttribute {
    fn convert(value: u32) -> Self;
}

impl FromAttribute for u32 {
    fn convert(value: u32) -> Self {
        value
    }
}

impl FromAttribute for usize {
    fn convert(value: u32) -> Self {
        value as usize
    }
}

impl FromAttribute for bool {
    fn convert(value: u32) -> Self {
        value != 0
    }
}

properties! {
    /// The number of multiprocessors.
    multiprocessors: u32 = MULTIPROCESSOR_COUNT,
    /// Threads in a warp.
    warp_size: u32 = WARP_SIZE,
    /// Threads in the largest block.
    max_threads_per_block: u32 = MAX_THREADS_PER_BLOCK,
    /// Threads that a multiprocessor holds at once.
    max_threads_per_multiprocessor: u32 = MAX_THREADS_PER_MULTIPROCESSOR,
    /// Blocks that a multiprocessor holds at once.
    max_blocks_per_multiprocessor: u32 = MAX_BLOCKS_PER_MULTIPROCESSOR,
    /// Registers that a block may use.
    registers_per_block: u32 = MAX_REGISTERS_PER_BLOCK,
    /// Registers of a multiprocessor.
    registers_per_multiprocessor: u32 = MAX_REGISTERS_PER_MULTIPROCESSOR,
    /// Shared memory that any block may use.
    shared_memory_per_block: usize = MAX_SHARED_MEMORY_PER_BLOCK,
    /// Shared memory that a block may use if its kernel asks.
    shared_memory_per_block_opt_in: usize = MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
    /// Shared memory that the driver takes from each block.
    shared_memory_reserved_per_block: usize = RESERVED_SHARED_MEMORY_PER_BLOCK,
    /// Shared memory of a multiprocessor.
    shared_memory_per_multiprocessor: usize = MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
    /// Constant memory.
    constant_memory: usize = TOTAL_CONSTANT_MEMORY,
    /// The L2 cache.
    l2_cache: usize = L2_CACHE_SIZE,
    /// The multiprocessors' clock, in kHz.
    clock_khz: u32 = CLOCK_RATE,
    /// The memory's clock, in kHz.
    memory_clock_khz: u32 = MEMORY_CLOCK_RATE,
    /// The memory bus's width, in bits.
    memory_bus_bits: u32 = GLOBAL_MEMORY_BUS_WIDTH,
    /// Engines that copy while kernels run.
    copy_engines: u32 = ASYNC_ENGINE_COUNT,
    /// Whether its memory is the host's.
    integrated: bool = INTEGRATED,
    /// Whether memory errors are corrected.
    ecc: bool = ECC_ENABLED,
    /// Whether a watchdog ends long kernels.
    kernel_timeout: bool = KERNEL_EXEC_TIMEOUT,
    /// Whether several kernels can run at once.
    concurrent_kernels: bool = CONCURRENT_KERNELS,
    /// Whether it has managed memory.
    managed_memory: bool = MANAGED_MEMORY,
    /// Whether the host may use managed memory while kernels run.
    concurrent_managed_access: bool = CONCURRENT_MANAGED_ACCESS,
    /// Whether it has cooperative launches.
    cooperative_launch: bool = COOPERATIVE_LAUNCH,
}

/// Direct access from one GPU to another's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PeerLink {
    /// The link's rank among this machine's: lower is faster.
    pub performance_rank: i32,
    /// Whether atomic operations work across it.
    pub native_atomics: bool,
}

impl Device {
    /// Of the GPUs that `suits` accepts, the one with the most multiprocessors times clock rate.
    ///
    /// ```no_run
    /// let device = warpline_cuda::Device::choose(|gpu| gpu.total_memory >= 8 << 30)?;
    /// # Ok::<(), warpline_cuda::Error>(())
    /// ```
    pub fn choose(mut suits: impl FnMut(&DeviceProperties) -> bool) -> Result<Self> {
        let (mut best, mut found) = (None, Vec::new());
        for device in Self::all()? {
            let gpu = device.properties()?;
            let speed = u64::from(gpu.multiprocessors) * u64::from(gpu.clock_khz);
            let usable = gpu.compute_mode != ComputeMode::Prohibited && suits(&gpu);
            if usable && best.is_none_or(|(_, fastest)| speed > fastest) {
                best = Some((device, speed));
            }
            found.push(gpu.name);
        }
        best.map(|(device, _)| device).ok_or_else(|| {
            Error::new(ErrorKind::NoDevice, format!("no CUDA device suits, of {found:?}"))
        })
    }

    /// The link by which this GPU can use `peer`'s memory, if there is one.
    pub fn peer_link(&self, peer: &Device) -> Result<Option<PeerLink>> {
        let (api, from, to) = (api()?, self.0, peer.0);
        // SAFETY: the call writes one integer.
        if answer(|out| unsafe { api.cuDeviceCanAccessPeer(out, from, to) })? == 0 {
            return Ok(None);
        }
        // SAFETY: the call writes one integer.
        let get =
            |which| answer(|out| unsafe { api.cuDeviceGetP2PAttribute(out, which, from, to) });
        Ok(Some(PeerLink {
            performance_rank: get(sys::CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK)?,
            native_atomics: get(sys::CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED)? != 0,
        }))
    }
}
