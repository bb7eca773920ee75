//! The algorithms that are written over map, reduce, scan and compact.

mod in_place;
mod runs;
mod scatter;

use warpline::prelude::*;

use crate::data::{large, mix};

pub const MODULES: &[&[crate::harness::Case]] = &[in_place::CASES, runs::CASES, scatter::CASES];

/// Keys whose runs are `mean` long on average. A key comes back after two others.
fn keys_in_runs(seed: u64, len: usize, mean: u64) -> Vec<u32> {
    let step = |key: &mut u32, index: u64| {
        *key += u32::from(mix(mix(seed) ^ index).is_multiple_of(mean));
        Some(*key % 3)
    };
    (0..len as u64).scan(0, step).collect()
}

/// Each length with short runs, and a large one with runs from one element to all of them.
fn run_shapes(queue: &Queue) -> Vec<(usize, u64)> {
    let short = crate::data::lengths(queue).into_iter().map(|len| (len, 4));
    short.chain([1, 300, 20_000, u64::MAX].map(|mean| (large(queue), mean))).collect()
}
