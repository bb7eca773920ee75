//! The methods of integers.

use super::{cast, primitives};
use crate::element::Scalar;
use crate::{Integer, Number, device_fn};

pub use super::{
    abs as wrapping_abs, add as wrapping_add, div as wrapping_div, mul as wrapping_mul,
    neg as wrapping_neg, rem as wrapping_rem, shl as wrapping_shl, shr as wrapping_shr,
    sub as wrapping_sub,
};
pub use pow as wrapping_pow;

const fn is_signed<T: Number>() -> bool {
    matches!(T::SCALAR, Scalar::Signed(_))
}

/// The bits of `a`, with zeros above them.
#[inline(always)]
fn word<T: Integer>(a: T) -> u64 {
    cast(cast::<T, T::Unsigned>(a))
}

primitives! {
    fn count_ones[T: Integer](a: T) -> u32 { word(a).count_ones() }
        => |t| t.count_bits(["__popc", "__popcll", "popcount"], a);

    fn leading_zeros[T: Integer](a: T) -> u32 { word(a).leading_zeros() - (64 - T::BITS) }
        => |t, count| {
            let zeros = t.count_bits(["__clz", "__clzll", "clz"], a);
            t.bind(count, format_args!("{zeros} - {}", 32usize.saturating_sub(a.bits())))
        };

    fn mul_high[T: Integer](a: T, b: T) -> T {
        let wide = |x| if is_signed::<T>() { cast::<T, i64>(x) as i128 } else { word(x).into() };
        cast((wide(a).wrapping_mul(wide(b)) >> T::BITS) as u64)
    } => |t| t.high_product(a, b);
}

#[device_fn]
pub fn count_zeros<T: Integer>(a: T) -> u32 {
    (!a).count_ones()
}

#[device_fn]
pub fn trailing_zeros<T: Integer>(a: T) -> u32 {
    (!a & (a - T::ONE)).count_ones()
}

#[device_fn]
pub fn leading_ones<T: Integer>(a: T) -> u32 {
    (!a).leading_zeros()
}

#[device_fn]
pub fn trailing_ones<T: Integer>(a: T) -> u32 {
    (!a).trailing_zeros()
}

#[device_fn]
pub fn rotate_left<T: Integer>(a: T, count: u32) -> T {
    let bits = a as T::Unsigned;
    (bits << count | bits >> count.wrapping_neg()) as T
}

#[device_fn]
pub fn rotate_right<T: Integer>(a: T, count: u32) -> T {
    a.rotate_left(count.wrapping_neg())
}

/// Swaps each run of `WIDTH` bits with its neighbour.
#[device_fn]
fn swap_runs<T: Integer, const WIDTH: u32>(a: T) -> T {
    let (bits, low) = (a as T::Unsigned, const { u64::MAX / ((1 << WIDTH) + 1) } as T::Unsigned);
    if WIDTH < T::BITS { ((bits & low) << WIDTH | (bits >> WIDTH) & low) as T } else { a }
}

#[device_fn]
pub fn swap_bytes<T: Integer>(a: T) -> T {
    swap_runs::<T, 32>(swap_runs::<T, 16>(swap_runs::<T, 8>(a)))
}

#[device_fn]
pub fn reverse_bits<T: Integer>(a: T) -> T {
    swap_runs::<T, 4>(swap_runs::<T, 2>(swap_runs::<T, 1>(a))).swap_bytes()
}

#[device_fn]
pub fn overflowing_add<T: Integer>(a: T, b: T) -> (T, bool) {
    (a + b, (a + b < a) != (b < T::ZERO))
}

#[device_fn]
pub fn overflowing_sub<T: Integer>(a: T, b: T) -> (T, bool) {
    (a - b, (a - b > a) != (b < T::ZERO))
}

#[device_fn]
pub fn overflowing_mul<T: Integer>(a: T, b: T) -> (T, bool) {
    let low = a * b;
    (low, a.__mul_high(b) != -((low < T::ZERO) as T))
}

/// The result of an overflowing operation, or else the end of the range that it passed.
#[device_fn]
fn saturate<T: Integer>((result, overflows): (T, bool), is_downward: bool) -> T {
    let end = if is_downward { T::MIN } else { T::MAX };
    if overflows { end } else { result }
}

#[device_fn]
pub fn saturating_add<T: Integer>(a: T, b: T) -> T {
    saturate(a.overflowing_add(b), b < T::ZERO)
}

#[device_fn]
pub fn saturating_sub<T: Integer>(a: T, b: T) -> T {
    saturate(a.overflowing_sub(b), b > T::ZERO)
}

#[device_fn]
pub fn saturating_mul<T: Integer>(a: T, b: T) -> T {
    saturate(a.overflowing_mul(b), (a ^ b) < T::ZERO)
}

#[device_fn]
pub fn abs_diff<T: Integer>(a: T, b: T) -> T::Unsigned {
    (a.max(b) - a.min(b)) as T::Unsigned
}

#[device_fn]
pub fn unsigned_abs<T: Integer>(a: T) -> T::Unsigned {
    a.abs() as T::Unsigned
}

#[device_fn]
pub fn midpoint<T: Integer>(a: T, b: T) -> T {
    let floor = (a & b) + ((a ^ b) >> 1);
    floor + ((floor < T::ZERO) as T & (a ^ b))
}

#[device_fn]
pub fn div_ceil<T: Integer>(a: T, b: T) -> T {
    let rest = a % b;
    a / b + (rest != T::ZERO && (rest ^ b) >= T::ZERO) as T
}

#[device_fn]
pub fn next_multiple_of<T: Integer>(a: T, b: T) -> T {
    a.div_ceil(b) * b
}

#[device_fn]
pub fn is_multiple_of<T: Integer>(a: T, b: T) -> bool {
    if b == T::ZERO { a == T::ZERO } else { a % b == T::ZERO }
}

#[device_fn]
pub fn is_positive<T: Integer>(a: T) -> bool {
    a > T::ZERO
}

#[device_fn]
pub fn is_negative<T: Integer>(a: T) -> bool {
    a < T::ZERO
}

#[device_fn]
pub fn is_power_of_two<T: Integer>(a: T) -> bool {
    a > T::ZERO && a & (a - T::ONE) == T::ZERO
}

#[device_fn]
pub fn next_power_of_two<T: Integer>(a: T) -> T {
    if a <= T::ONE { T::ONE } else { T::ONE << (T::BITS - 1 - (a - T::ONE).leading_zeros()) << 1 }
}

#[device_fn]
pub fn ilog2<T: Integer>(a: T) -> u32 {
    (a > T::ZERO).__require();
    T::BITS - 1 - a.leading_zeros()
}

#[device_fn]
pub fn ilog10<T: Integer>(mut a: T) -> u32 {
    (a > T::ZERO).__require();
    let mut digits = 0;
    while a >= 10 as T {
        a /= 10 as T;
        digits += 1;
    }
    digits
}

#[device_fn]
pub fn isqrt<T: Integer>(a: T) -> T {
    (const { !is_signed::<T>() } | (a >= T::ZERO)).__require();
    let mut root = 0u64;
    for bit in (0..T::BITS / 2).rev() {
        let trial = root | 1 << bit;
        if trial * trial <= a as u64 {
            root = trial;
        }
    }
    root as T
}

/// `base` to the power `exponent`, by squaring.
#[device_fn]
pub fn power<T: Number>(mut base: T, mut exponent: u32) -> T {
    let mut product = T::ONE;
    while exponent != 0 {
        if exponent & 1 == 1 {
            product *= base;
        }
        base *= base;
        exponent >>= 1;
    }
    product
}

#[device_fn]
pub fn pow<T: Integer>(base: T, exponent: u32) -> T {
    power(base, exponent)
}
