//! Seeded inputs, and comparisons that say where two arrays part.

use std::fmt::Debug;

use warpline::prelude::*;

use crate::harness::is_small;

/// SplitMix64 of an index.
pub fn mix(index: u64) -> u64 {
    let z = index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// `len` values, each made of 64 random bits.
pub fn random<T>(seed: u64, len: usize, make: impl FnMut(u64) -> T) -> Vec<T> {
    (0..len as u64).map(|index| mix(mix(seed).wrapping_add(index))).map(make).collect()
}

/// A length that spans many tiles on the queue's device.
pub fn large(queue: &Queue) -> usize {
    match queue.device().is_gpu() {
        _ if is_small() => 9_001,
        true => 1_200_007,
        false => 150_007,
    }
}

/// Empty, tiny, one either side of every tile size in use, and [`large`].
pub fn lengths(queue: &Queue) -> Vec<usize> {
    let tiles: &[usize] = match is_small() {
        true => &[2048],
        false => &[32, 256, 1024, 2048, 4096, 4352, 6144, 8192, 8704, 12288, 16384, 32768],
    };
    let around = tiles.iter().flat_map(|tile| tile - 1..=tile + 1);
    [0, 1, 2, 7].into_iter().chain(around).chain([large(queue)]).collect()
}

/// Requires equal arrays, and reports the first difference and not all the data.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(actual: &[T], expected: &[T]) {
    if let Some(at) = actual.iter().zip(expected).position(|(a, b)| a != b) {
        panic!(
            "at index {at} of {}: got {:?}, expected {:?}",
            expected.len(),
            actual[at],
            expected[at]
        );
    }
    assert_eq!(actual.len(), expected.len(), "the lengths differ");
}

/// Requires that a slice on the device equals `expected`.
#[track_caller]
pub fn assert_holds<T: Element + PartialEq + Debug>(actual: &DeviceSlice<T>, expected: &[T]) {
    assert_same(&actual.to_vec().unwrap(), expected);
}

/// Requires an error of this kind.
#[track_caller]
pub fn assert_fails<T: Debug>(result: warpline::Result<T>, kind: warpline::ErrorKind) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
}
