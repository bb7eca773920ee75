//! Containers and random numbers.

pub const MODULES: &[&[crate::harness::Case]] = &[];
