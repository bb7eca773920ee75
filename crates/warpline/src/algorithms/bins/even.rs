//! Finds, in exact arithmetic, the least number in each of some equally wide bins.

use std::ops::{Bound, RangeBounds};

use rayon::prelude::*;

use crate::element::Scalar;
use crate::lang::cast;
use crate::{Error, ErrorKind, Number, Result};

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

    /// The least `T` that is not below each bin. Bins that start past `high` are left out.
    pub fn starts(self, bins: usize) -> Vec<T> {
        let starts =
            (0..bins).into_par_iter().with_min_len(1 << 10).map(|bin| match is_float::<T>() {
                true => self.float_start(bin, bins),
                false => {
                    place(self.low) + (self.count() * bin as u128).div_ceil(bins as u128) as i128
                }
            });
        starts.filter(|&start| start <= place(self.high)).map(at_place).collect()
    }

    /// The place of the least `x` with `x * bins >= low * (bins - bin) + high * bin`.
    fn float_start(self, bin: usize, bins: usize) -> i128 {
        let (low, high) = (cast::<T, f64>(self.low), cast::<T, f64>(self.high));
        let is_reached = |at: i128| {
            let x = cast::<T, f64>(at_place(at));
            is_nonnegative([(x, bins), (-low, bins - bin), (-high, bin)])
        };
        let share = bin as f64 / bins as f64;
        let guess = place(cast::<f64, T>(low * (1.0 - share) + high * share));
        let (mut first, mut last) = (place(self.low), place(self.high));
        let mut nearby = [guess - 2, guess + 2].into_iter();
        while first < last {
            let probe = nearby.next().unwrap_or((first + last) >> 1).clamp(first, last - 1);
            if is_reached(probe) { last = probe } else { first = probe + 1 }
        }
        first
    }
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

/// The value at a [`place`].
fn at_place<T: Number>(place: i128) -> T {
    let Scalar::Float(bytes) = T::SCALAR else { return cast(place as u64) };
    let bits = if place < 0 { (1 << (8 * bytes - 1)) - place } else { place };
    // SAFETY: any bits are a float, and each arm supplies as many bytes as it has.
    unsafe {
        match bytes {
            2 => std::mem::transmute_copy(&(bits as u16)),
            4 => std::mem::transmute_copy(&(bits as u32)),
            _ => std::mem::transmute_copy(&(bits as u64)),
        }
    }
}

/// Whether the exact sum of these products, of a finite float and a count each, is at least zero.
fn is_nonnegative(products: [(f64, usize); 3]) -> bool {
    let mut terms = products.map(|(x, count)| {
        let (exponent, fraction) = ((x.to_bits() >> 52 & 0x7ff) as u32, x.to_bits() % (1 << 52));
        let digits = i128::from(fraction | u64::from(exponent > 0) << 52) * count as i128;
        (exponent.max(1), if x < 0.0 { -digits } else { digits })
    });
    terms.sort_unstable();
    // Rounding the lesser terms down to a multiple of the next one's unit keeps the answer.
    let add = |(unit, sum): (u32, i128), (exponent, digits): (u32, i128)| {
        (exponent, (sum >> (exponent - unit).min(127)) + digits)
    };
    terms.into_iter().fold((0, 0), add).1 >= 0
}
