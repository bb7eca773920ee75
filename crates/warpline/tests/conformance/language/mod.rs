//! The device language.

pub const MODULES: &[&[crate::harness::Case]] = &[];
