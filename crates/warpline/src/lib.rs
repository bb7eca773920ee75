//! GPU computing for Rust.

// Lets the macros name this crate from inside it.
extern crate self as warpline;

mod algorithms;
pub mod containers;
mod element;
mod error;
pub mod iter;
mod lang;
mod primitives;
pub mod random;
mod runtime;

pub use algorithms::{DeviceIterator, IndexedIterator, SortKey};
pub use element::Element;
pub use error::{Error, ErrorKind, Result};
#[cfg(feature = "half")]
pub use half;
pub use lang::math;
pub use lang::{Action, Arithmetic, AtomicElement, Atomics, Float, Func, Integer, Number, Ordered};
#[cfg(feature = "num-complex")]
pub use num_complex;
#[cfg(feature = "cuda")]
pub use runtime::ExternalSlice;
#[cfg(feature = "_testing")]
#[doc(hidden)]
pub use runtime::testing;
pub use runtime::{
    Backend, Device, DeviceSlice, DeviceVec, MemoryUsage, Queue, SliceMut, SliceRef,
};
#[cfg(feature = "cuda")]
pub use warpline_cuda as cuda;
pub use warpline_macros::{Element, c_func, device_fn, func};
#[cfg(feature = "opencl")]
pub use warpline_opencl as opencl;

/// The names that most programs need.
pub mod prelude {
    pub use crate::{Action, Backend, Device, DeviceSlice, DeviceVec, Element, Func, Queue};
    pub use crate::{Arithmetic, Float, Integer, Number, Ordered, SortKey, device_fn, func};
    pub use crate::{DeviceIterator, IndexedIterator, containers::Elementwise};
}

/// What the macros' output refers to. It is not part of the API, and changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use crate::element::{Layout, Scalar};
    pub use crate::lang::support::*;
}
