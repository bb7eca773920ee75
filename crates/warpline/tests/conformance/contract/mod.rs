//! Memory, faults, threads, processes and huge inputs.

mod by_hand;
mod canaries;
mod child;

pub use child::serve_as_child;

pub const MODULES: &[&[crate::harness::Case]] = &[];

const SCENARIOS: &[&[child::Scenario]] = &[canaries::SCENARIOS];
