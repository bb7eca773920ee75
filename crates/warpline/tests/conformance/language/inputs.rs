//! Edge values and seeded random ones.

use crate::data::{mix, random};
use crate::harness::is_small;

/// Bits to truncate to any integer type: small numbers, the ends of every width, and numbers that
/// lie on or just past a tie when they become floats.
pub fn integer_edges() -> Vec<u64> {
    let ends = [7, 8, 15, 16, 31, 32, 63].into_iter().flat_map(|bit| {
        let power = 1u64 << bit;
        [power - 1, power, power + 1]
    });
    let ties = [(1 << 24) + 1, (1 << 53) + 1, (1 << 62) + (1 << 38) + 1, (1 << 63) + (1 << 39) + 1];
    let small = [0, 1, 2, 3, 7, 8, 9, 10, 16, 31, 32, 33, 63, 64, 65, 100, 2049, 65519, 65520];
    let negative = [1, 2, 3, 10, 64].map(u64::wrapping_neg);
    ends.chain(ties).chain(small).chain(negative).collect()
}

/// Numbers to round to any float type.
pub fn float_edges() -> Vec<f64> {
    let powers = [-1074, -1022, -149, -127, -126, -24, -14, 7, 8, 15, 16, 23, 31, 32, 52, 63, 64];
    let powers = powers.map(|exponent| 2f64.powf(exponent.into()));
    let halves = [0.5, 0.499_999_97, 0.499_999_999_999_999_94, 1.5, 2.5, 127.5, 255.5, 8_388_607.5];
    let ends = [65504.0, 2_147_483_520.0, 4_294_967_295.5, f32::MAX.into(), f64::MAX];
    let others = [0.0, 0.1, 1.0, 3.0, f64::INFINITY, f64::NAN];
    [&powers[..], &halves, &ends, &others].concat().into_iter().flat_map(|x| [x, -x]).collect()
}

/// Random bits of a random length, so that small magnitudes are as common as large ones.
pub fn any_integer(bits: u64) -> u64 {
    ((mix(bits) as i64) >> (bits % 64)) as u64
}

/// A float with all its digits, between 2^-12 and 2^12 in size.
pub fn moderate_float(bits: u64) -> f64 {
    f64::from_bits(bits & 0x800f_ffff_ffff_ffff | (1011 + mix(bits) % 24) << 52)
}

/// Every pair of edges with some third, and then random triples.
pub fn triples<T: Copy>(edges: &[T], make: impl Fn(u64) -> T) -> Vec<[T; 3]> {
    let n = edges.len();
    let pairs = (0..n * n).map(|i| [i / n, i % n, mix(i as u64) as usize % n].map(|at| edges[at]));
    let others = random(4, 6000, |bits| [bits, mix(bits), mix(!bits)].map(&make));
    pairs.chain(others).step_by(if is_small() { 37 } else { 1 }).collect()
}
