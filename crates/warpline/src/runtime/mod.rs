//! Devices, queues, memory and compiled kernels. Nothing here knows of closures or algorithms.

mod backend;
mod bindings;
mod buffer;
mod completion;
mod device;
mod disk_cache;
mod fault;
#[cfg(feature = "cuda")]
mod interop_cuda;
#[cfg(feature = "opencl")]
mod interop_opencl;
mod pinned;
mod pool;
mod profile;
mod programs;
mod queue;
mod selection;
mod session;
mod slice;
#[cfg(feature = "_testing")]
pub mod testing;
mod transfer;
mod vec;

pub use bindings::Bindings;
pub(crate) use buffer::{Buffer, Region};
pub use completion::{Completion, CompletionFuture};
pub use device::{Backend, Device};
pub(crate) use fault::Fault;
#[cfg(feature = "cuda")]
pub use interop_cuda::ExternalSlice;
pub use pinned::PinnedVec;
pub use pool::MemoryUsage;
pub(crate) use profile::{Profile, Traits, Tuning};
pub(crate) use programs::{Blueprint, Entry, Program};
pub use queue::Queue;
pub(crate) use session::Session;
pub use slice::{DeviceSlice, SliceMut, SliceRef};
pub(crate) use transfer::Shared;
pub use vec::DeviceVec;
