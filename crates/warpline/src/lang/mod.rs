//! The device language: closures that run natively on the host, and describe themselves as C.
//!
//! The macros translate a body twice. The host's translation calls [`methods`] on plain values. Its
//! twin calls their twins on [`twin::Val`] handles, and so writes C through the [`tracer`].

mod atomics;
#[allow(missing_docs)]
mod capture;
#[allow(missing_docs)]
mod closure;
mod emit;
#[allow(missing_docs)]
mod foreign;
mod func;
pub(crate) mod host_fault;
#[allow(missing_docs)]
mod indexing;
pub mod math;
#[allow(missing_docs)]
pub mod methods;
mod numbers;
mod order_key;
mod raw;
#[cfg(test)]
mod tests;
mod tracer;
mod tuples;
#[allow(missing_docs)]
pub mod twin;
mod unit;

pub use atomics::{AtomicElement, Atomics};
pub(crate) use func::Callable;
pub use func::{Action, Func};
pub use numbers::{Arithmetic, Float, Integer, Number, Ordered};
pub(crate) use raw::{Unchecked, Writer};
pub(crate) use unit::RegionNames;
pub use unit::Unit;

/// What the macros' output refers to.
pub mod support {
    pub use super::capture::{Call, Item, by_move, by_reference, checked_capture};
    pub use super::closure::{closure, zero};
    pub use super::foreign::{CText, c_function};
    pub use super::host_fault::has_failed;
    pub use super::indexing::{Indexed, at_mut};
    pub use super::twin::Val;
    pub use super::{methods, twin};

    /// Stands in for a `#[device_fn]`'s module where a called name turns out to be a variable. It
    /// has no values, so importing from it never hides that variable.
    pub mod nothing {
        pub use warpline_macros::func as placeholder;

        #[allow(non_camel_case_types, missing_docs)]
        #[derive(Debug)]
        pub enum DEVICE_FN {}
    }
}
