//! Finds, in exact arithmetic, the least number in each of some equally wide bins.

use std::ops::{Bound, RangeBounds};

use crate::element::Scalar;
use crate::lang::cast;
use crate::{
    DeviceIterator, DeviceVec, Error, ErrorKind, Integer, Number, Queue, Result, device_fn, func,
};

/// The numbers from `low` to `high`, which is among them if the span is `closed`.
#[derive(Clone, Copy)]
pub(super) struct Span<T> {
    pub low: T,
    pub high: T,
    pub closed: bool,
}

impl<T: Number> Span<T> {
    pub fn new(range: impl RangeBounds<T>) -> Result<Self> {
        if size_of::<T>() > 8 {
            let message = "even bins are for numbers of up to 64 bits: use `histogram_with_edges`";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let (high, closed) = match range.end_bound() {
            Bound::Included(&high) => (high, true),
            Bound::Excluded(&high) => (high, false),
            Bound::Unbounded => (T::MAX, true),
        };
        let invalid = |why| Err(Error::new(ErrorKind::InvalidInput, why));
        let low = match range.start_bound() {
            Bound::Included(&low) => low,
            Bound::Excluded(_) => {
                return invalid("a histogram's range must include its start".into());
            }
            Bound::Unbounded => T::MIN,
        };
        let has_width = low < high || (low == high && closed && !is_float::<T>());
        if !(has_width && T::MIN <= low && high <= T::MAX) {
            return invalid(format!(
                "a histogram's range must be finite and rise, but goes from {low:?} to {high:?}"
            ));
        }
        Ok(Self { low, high, closed })
    }

    /// The distance that the bins share, rounded.
    pub fn width(self) -> f64 {
        match is_float::<T>() {
            true => cast::<T, f64>(self.high) - cast::<T, f64>(self.low),
            false => self.count() as f64,
        }
    }

    /// The integers in the span.
    fn count(self) -> u128 {
        (place(self.high) - place(self.low)) as u128 + u128::from(self.closed)
    }

    /// The bits of the least `T` that is not below each bin, as a `U` of its size. Bins that start past
    /// `high` are left out.
    pub fn starts<U: Integer>(self, queue: &Queue, bins: usize) -> Result<DeviceVec<U>> {
        let (low, high) = (place(self.low), place(self.high));
        if const { !is_float::<T>() } {
            let count = ((high - low) as u128 * bins as u128 / self.count() + 1).min(bins as u128);
            return integer_starts(queue, low as u64, self.count(), bins, count as usize);
        }
        // The step from 1 to 2 counts the values of one exponent.
        let fraction_bits = (place(cast::<u8, T>(2)) - place(T::ONE)).ilog2();
        float_starts(queue, [low, high].map(|end| end as i64), fraction_bits, bins)
    }
}

fn integer_starts<U: Integer>(
    queue: &Queue,
    low: u64,
    width: u128,
    bins: usize,
    count: usize,
) -> Result<DeviceVec<U>> {
    let start =
        func!(|bin: usize| (low + divide_up((width * bin as u128) as i128, bins) as u64) as U);
    queue.range(0..count).map(start).collect()
}

#[device_fn]
fn divide_up(x: i128, count: usize) -> i128 {
    let size = x.unsigned_abs() + if x > 0 { count as u128 - 1 } else { 0 };
    let whole = size.checked_div(count as u128).unwrap_or(0) as i128;
    if x > 0 { whole } else { -whole }
}

#[device_fn]
fn shift_down_up(x: i128, bits: i32) -> i128 {
    -(-x >> bits.min(127))
}

/// The number `digits * 2^exponent`, with at least `bits` in its digits. Zero gets the least exponent.
#[device_fn]
fn widened((digits, exponent): (i128, i32), bits: i32) -> (i128, i32) {
    let shift = (digits.unsigned_abs().leading_zeros() as i32 - (128 - bits)).max(0);
    if digits == 0 { (0, -9999) } else { (digits << shift, exponent - shift) }
}

/// `count` times the float at a [`place`]. The exponents are biased, so that the least float has 1.
#[device_fn]
fn times(place: i64, fraction_bits: u32, count: usize) -> (i128, i32) {
    let exponent = (place.unsigned_abs() >> fraction_bits).max(1);
    let digits = (place.unsigned_abs() - ((exponent - 1) << fraction_bits)) as i128 * count as i128;
    widened((if place < 0 { -digits } else { digits }, exponent as i32), 125)
}

/// Rounds `(low * (bins - bin) + high * bin) / bins` up, in integers. Every step rounds up, to a finer unit
/// than the result's: the lesser term loses bits only if it is too small to cancel the greater.
fn float_starts<U: Integer>(
    queue: &Queue,
    [low, high]: [i64; 2],
    fraction_bits: u32,
    bins: usize,
) -> Result<DeviceVec<U>> {
    let start = func!(|bin: usize| {
        let (a, b) = (times(low, fraction_bits, bins - bin), times(high, fraction_bits, bin));
        let unit = a.1.max(b.1);
        let (sum, unit) =
            widened((shift_down_up(a.0, unit - a.1) + shift_down_up(b.0, unit - b.1), unit), 124);
        let share = divide_up(sum, bins);
        let exponent =
            (unit + 127 - share.unsigned_abs().leading_zeros() as i32 - fraction_bits as i32)
                .max(1);
        let digits = shift_down_up(share, exponent - unit) as i64;
        let size = (((exponent - 1) as u64) << fraction_bits) + digits.unsigned_abs();
        (size | ((digits < 0) as u64) << (U::BITS - 1)) as U
    });
    queue.range(0..bins).map(start).collect()
}

const fn is_float<T: Number>() -> bool {
    matches!(T::SCALAR, Scalar::Float(_))
}

/// Numbers neighbouring values of `T` consecutively. Both zeros of a float are at 0.
fn place<T: Number>(x: T) -> i128 {
    match T::SCALAR {
        Scalar::Float(bytes) => {
            // SAFETY: a float has no padding, and each arm reads as many bytes as it has.
            let bits: u64 = unsafe {
                match bytes {
                    2 => std::mem::transmute_copy::<T, u16>(&x).into(),
                    4 => std::mem::transmute_copy::<T, u32>(&x).into(),
                    _ => std::mem::transmute_copy(&x),
                }
            };
            let (bits, sign) = (i128::from(bits), 1 << (8 * bytes - 1));
            if bits < sign { bits } else { sign - bits }
        }
        Scalar::Signed(_) => cast::<T, i64>(x).into(),
        _ => cast::<T, u64>(x).into(),
    }
}
