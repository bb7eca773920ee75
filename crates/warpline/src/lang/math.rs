//! Geometry on short vectors, which are arrays, and a sort key for floats. Host code and device code can both call these.
//!
//! In device code, `+`, `-`, `*` and `/` work on arrays lane by lane, and `[x; 3]` spreads a number.

pub use super::order_key::nans_last;
use crate::{Arithmetic, Float, device_fn};

/// The sum of the lanes' products, added from the first lane to the last.
///
/// ```
/// # use warpline::prelude::*;
/// use warpline::math::dot;
///
/// let rows = Queue::global()?.upload(&[[1, 2, 3], [4, 5, 6]])?;
/// let products = rows.iter().map(func!(|row: [i32; 3]| dot(row, [1, 0, -2])));
/// assert_eq!(products.collect()?.to_vec()?, [-5, -8]);
/// # Ok::<(), warpline::Error>(())
/// ```
#[device_fn]
pub fn dot<T: Arithmetic, const N: usize>(a: [T; N], b: [T; N]) -> T {
    (a * b).__sum_lanes()
}

/// The cross product.
///
/// ```
/// assert_eq!(warpline::math::cross([1, 0, 0], [0, 1, 0]), [0, 0, 1]);
/// ```
#[device_fn]
pub fn cross<T: Arithmetic>([ax, ay, az]: [T; 3], [bx, by, bz]: [T; 3]) -> [T; 3] {
    [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]
}

/// The square root of `dot(a, a)`, which is infinite if that overflows.
///
/// ```
/// assert_eq!(warpline::math::length([3.0f32, 4.0]), 5.0);
/// ```
#[device_fn]
pub fn length<T: Float, const N: usize>(a: [T; N]) -> T {
    dot(a, a).sqrt()
}
