//! The algorithms that are written over map, reduce, scan and compact.

pub const MODULES: &[&[crate::harness::Case]] = &[];
