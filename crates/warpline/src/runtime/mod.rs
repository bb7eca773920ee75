//! Devices, queues, memory and compiled kernels. Nothing here knows of closures or algorithms.
//!
//! A folder uses only those before it: `common`, `checks`, `backend`, `compiler`, `device`, `queue`,
//! `arrays`, and then `streaming`, `interop` and `testing`.

mod arrays;
mod backend;
mod checks;
mod common;
mod compiler;
mod device;
mod interop;
mod queue;
mod streaming;
#[cfg(feature = "_testing")]
pub mod testing;

pub use arrays::bounded::BoundedVec;
pub use arrays::pinned::PinnedVec;
pub use arrays::scalar::DeviceScalar;
pub use arrays::slice::{DeviceSlice, SliceMut, SliceRef};
pub use arrays::vec::DeviceVec;
pub(crate) use arrays::views::{Geometry, MAX_DIMENSIONS, is_narrow};
pub use arrays::views::{View, ViewMut};
pub use backend::description::Backend;
pub(crate) use backend::host_rows::{HostRows, Move, SpareRows, move_rows};
pub(crate) use backend::profile::{Profile, Traits, Tuning};
pub(crate) use backend::{Entry, has_users_text};
pub(crate) use checks::fault::Fault;
pub(crate) use checks::located::{Check, LocatedCheck};
pub use checks::message::Message;
pub(crate) use common::Shared;
pub(crate) use common::calls::{
    GUESSED_ROWS, aside, end_any_rehearsal, is_rehearsal, one_call, rehearsal,
};
pub(crate) use common::ending::is_thread_ending;
pub(crate) use common::fork::check as check_not_forked;
pub use common::reciprocal::Reciprocal;
pub(crate) use compiler::divisors::{Divisors, Step, Term};
pub(crate) use compiler::key::ProgramKey;
pub(crate) use compiler::packing::Packing;
pub(crate) use compiler::{Blueprint, Program};
pub use device::Device;
pub use interop::external::ExternalSlice;
#[cfg(any(feature = "cuda", feature = "opencl"))]
pub use interop::gl::{GlBuffer, GlContext, GlSlice};
pub use queue::Queue;
pub use queue::allocator::{Allocator, Loan};
pub(crate) use queue::batch::outside_batches;
pub use queue::bindings::Bindings;
pub(crate) use queue::buffer::{Buffer, Lengths, Region};
pub use queue::completion::{Completion, CompletionFuture};
pub(crate) use queue::dispatch::{Destination, Dispatch, Generator};
pub use queue::pool::MemoryUsage;
pub use streaming::pieces::HostColumns;
pub(crate) use streaming::pipeline::Pipeline;
