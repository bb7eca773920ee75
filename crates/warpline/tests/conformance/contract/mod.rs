//! Memory, faults, threads, processes and huge inputs.

pub const MODULES: &[&[crate::harness::Case]] = &[];

pub fn serve_as_child() {}
