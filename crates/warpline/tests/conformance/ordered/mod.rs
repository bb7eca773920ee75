//! Merges, comparison sorts, searches, selection and histograms.

pub const MODULES: &[&[crate::harness::Case]] = &[];
