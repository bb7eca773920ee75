//! What is too large for a stack, a group, a kernel's parameters or the memory limit.

mod captures;
mod memory;
mod stacks;

pub const MODULES: &[&[crate::harness::Case]] = &[captures::CASES, memory::CASES, stacks::CASES];
