//! The device language: closures that run natively on the host, and describe themselves as C.

mod func;
pub(crate) mod host_fault;
mod unit;

pub(crate) use func::Callable;
pub use func::{Action, Func};
pub use unit::Unit;
