//! GPU computing for Rust.
#![allow(dead_code, unused_imports)]

// Lets the macros name this crate from inside it.
extern crate self as warpline;

mod element;
mod error;
mod lang;
mod runtime;

pub use element::Element;
pub use error::{Error, ErrorKind, Result};
pub use lang::{Action, Arithmetic, AtomicElement, Atomics, Float, Func, Integer, Number, Ordered};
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
    pub use crate::{Arithmetic, Float, Integer, Number, Ordered, device_fn, func};
}

/// What the macros' output refers to. It is not part of the API, and changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use crate::element::{Layout, Scalar};
    pub use crate::lang::support::*;
}
