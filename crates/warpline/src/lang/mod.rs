//! The device language: closures that run natively on the host, and describe themselves as C.
//!
//! The macros translate a body twice. The host's translation is the user's Rust, but for operators,
//! indices and the [`methods`] that could panic. Its [`twin`] does the same to handles, and so
//! writes C through the [`tracer`]. rustc resolves the names and infers the types of both.
//!
//! A folder uses only those before it: `unit`, `host`, `types`, `tracer`, `twin`, `capture`, `closure`,
//! `methods`, `group` and `text`.

#![allow(missing_docs)]

mod capture;
mod closure;
mod group;
mod host;
pub mod methods;
#[cfg(test)]
mod tests;
pub mod text;
mod tracer;
pub mod twin;
mod types;
mod unit;

pub(crate) use capture::Lookup;
pub use capture::atomics::{AtomicElement, Atomics};
pub(crate) use capture::chunk::Chunk;
pub use capture::elements::Elements;
pub(crate) use capture::raw::{Unchecked, Writer};
pub(crate) use capture::strings::CapturedStrings;
pub(crate) use closure::bytes::{OfSpan, Span};
pub(crate) use closure::expanding::Expands;
pub(crate) use closure::updating::Updates;
pub use group::{Bundles, Group, Local, Target, TileMut, Transposed};
pub(crate) use host::fault as host_fault;
pub(crate) use twin::agreement::check_order;
pub use types::hash::hash_key;
pub(crate) use types::hash::{Hasher, new_seed};
pub use types::math;
pub use types::nullable::Nullable;
pub(crate) use types::numbers::cast;
pub use types::numbers::{Arithmetic, Float, Integer, Number};
pub use types::order::Ordered;
pub use types::reproducible::Reproducible;
pub(crate) use unit::RegionNames;
pub use unit::Unit;
pub(crate) use unit::bounds::{BoundCounts, Bounds};
pub(crate) use unit::fieldwise::{Field, Rule, fields_of_operator, summed_fields};
pub use unit::func::{Action, Func};
pub(crate) use unit::func::{Brief, Callable, Pure};

/// What the macros' output refers to.
pub mod support {
    pub use crate::lang::capture::chunk::Chunk;
    pub use crate::lang::capture::constants::{Capitals, CastTo, named};
    pub use crate::lang::capture::divisor::NoDivisor;
    pub use crate::lang::capture::held::{Borrows, Held, held_struct};
    pub use crate::lang::capture::{
        Absent, Item, Original, by_move, by_reference, checked_capture, marked, type_of,
    };
    pub use crate::lang::closure::bytes::closure_of_bytes;
    pub use crate::lang::closure::expanding::Expanding;
    pub use crate::lang::closure::foreign::{CText, DeviceOnly, MadeText, c_function};
    pub use crate::lang::closure::updating::updating;
    pub use crate::lang::closure::{Function, closure};
    pub use crate::lang::host::fault::{fail_with, has_failed, is_outside};
    pub use crate::lang::host::indexing::Checked;
    pub use crate::lang::methods::standard;
    pub use crate::lang::tracer::Tracer;
    pub use crate::lang::tracer::node::Node;
    pub use crate::lang::twin::Val;
    pub use crate::lang::twin::closures::ChangesNothing;
    pub use crate::lang::twin::operators::{Operands, Twins, op};
    pub use crate::lang::twin::printing::{Printed, shown};
    pub use crate::lang::twin::sequence::Earlier;
    pub use crate::lang::twin::{agreement, sequence, traits};
    pub use crate::lang::types::counting::counting;
    pub use crate::lang::types::hash::Hasher;
    pub use crate::lang::types::numbers::{Castable, Wide, cast};
    pub use crate::lang::types::order::{Comparable, Equatable, Sortable};
    pub use crate::lang::unit::bounds::{BoundCounts, Bounds};
    pub use crate::lang::{methods, twin};
    pub use crate::runtime::{Bindings, Message};

    /// What a loop or a function yields when a failed check ends it.
    #[inline(always)]
    pub fn zero<T: crate::value::Placeholder>() -> T {
        T::__placeholder()
    }

    /// The traits whose methods a twin calls.
    pub mod twin_methods {
        pub use crate::lang::methods::*;
        pub use crate::lang::twin::closures::Callable as _;
        pub use crate::lang::twin::places::AnyIndex as _;
    }

    /// The macros that device code knows by name.
    pub mod standard_macros {
        pub use core::{assert, assert_eq, assert_ne, matches};
        pub use core::{debug_assert, debug_assert_eq, debug_assert_ne};
    }

    /// Stands in for a `#[device_fn]`'s module where a called name turns out to be a variable, or a
    /// function that is not marked. It has no values, so importing from it never hides that variable.
    pub mod nothing {
        pub use warpline_macros::func as placeholder;

        pub use crate::lang::capture::Unmarked as Twin;

        #[allow(non_camel_case_types)]
        #[derive(Debug)]
        pub enum DEVICE_FN {}
    }
}
