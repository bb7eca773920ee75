//! Distributions of floats.

use std::ops::{Div, Range, Sub};

use super::distribution::{Shape, require};
use crate::{Float, Func, Integer, Result, device_fn, func};

/// `f32` or `f64`. The trait is sealed.
pub trait Real: Float + Precision {}

/// Cannot be named outside the crate.
pub trait Precision: Sub<Output = Self> + Div<Output = Self> + Sized {
    const DIGITS: u32;
    const HALF: Self;
    const TWO: Self;
    const TAU: Self;
    /// One over the number of the type's bit patterns.
    const BIT_STEP: Self;

    fn just_below(self) -> Self;
}

macro_rules! reals {
    ($($real:ident: $bits:ident),*) => {$(
        impl Real for $real {}

        impl Precision for $real {
            const DIGITS: u32 = $real::MANTISSA_DIGITS;
            const HALF: Self = 0.5;
            const TWO: Self = 2.0;
            const TAU: Self = std::$real::consts::TAU;
            const BIT_STEP: Self = 1.0 / (1u128 << $bits::BITS) as $real;

            fn just_below(self) -> Self {
                self.next_down()
            }
        }
    )*};
}

reals!(f32: u32, f64: u64);

/// Whether `x` is finite, for host code.
fn is_finite<T: Real>(x: T) -> bool {
    (T::MIN..=T::MAX).contains(&x)
}

/// The leading digits of a 64-bit fraction, exactly: at least 0, and below 1.
#[device_fn]
fn leading<T: Real>(fraction: u64) -> T {
    (fraction >> (64 - T::DIGITS)) as T::Bits as T * (T::EPSILON * T::HALF)
}

/// Floats that are spread evenly over a range that excludes its end.
///
/// It takes one of 2^24 equal steps for `f32`, and of 2^53 for `f64`. A value that would round up to
/// the end becomes the float just below it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UniformReal<T> {
    start: T,
    end: T,
}

impl<T: Real> UniformReal<T> {
    /// The floats of `range`. One that is empty, or has an end that is not finite, is `InvalidInput`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// # use warpline::random::*;
    /// let signed = UniformReal::new(-1.0f32..1.0)?;
    /// let most = Philox::new(1).sample(&Queue::global()?, signed, 10_000)?.max()?;
    /// assert!(most > Some(0.99) && most < Some(1.0));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn new(range: Range<T>) -> Result<Self> {
        let Range { start, end } = range;
        require(start < end && is_finite(start) && is_finite(end), || {
            format!("a range of floats must be finite and not empty, unlike {range:?}")
        })?;
        Ok(Self { start, end })
    }
}

impl<T: Real> Shape for UniformReal<T> {
    type Yield = T;
    const WIDTH: usize = size_of::<T>() / 4;

    fn shape(self) -> impl Func<(u64, u64), Output = T> + Copy {
        // A range whose width overflows is drawn at half its size.
        let scale = if is_finite(self.end - self.start) { T::ONE } else { T::TWO };
        let (start, last) = (self.start / scale, self.end.just_below());
        let width = self.end / scale - start;
        func!(
            move |high: u64, _: u64| ((start + self::leading::<T>(high) * width) * scale).min(last)
        )
    }
}

/// The normal (Gaussian) distribution, by the Box-Muller transform.
///
/// Items reach 6.7 standard deviations for `f32`, and 9.4 for `f64`. They repeat bit for bit on one
/// device. Between devices they differ by the rounding of `ln` and `cos`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Normal<T> {
    mean: T,
    std_dev: T,
}

impl<T: Real> Normal<T> {
    /// A parameter that is not finite, or a negative `std_dev`, is `InvalidInput`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// # use warpline::random::*;
    /// let heights = Philox::new(1).sample(&Queue::global()?, Normal::new(170.0f32, 8.0)?, 10_000)?;
    /// assert!((heights.sum()? / 10_000.0 - 170.0).abs() < 0.5);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn new(mean: T, std_dev: T) -> Result<Self> {
        require(is_finite(mean), || format!("a mean must be finite, not {mean:?}"))?;
        require(is_finite(std_dev) && std_dev >= T::ZERO, || {
            format!("a standard deviation must be finite and at least 0, not {std_dev:?}")
        })?;
        Ok(Self { mean, std_dev })
    }
}

impl<T: Real> Shape for Normal<T> {
    type Yield = T;
    const WIDTH: usize = size_of::<T>() / 2;

    fn shape(self) -> impl Func<(u64, u64), Output = T> + Copy {
        let Self { mean, std_dev } = self;
        func!(move |high: u64, low: u64| {
            let (far, around) =
                if T::Bits::BITS == 32 { (high >> 32, high << 32) } else { (high, low) };
            // Above 0, so that the logarithm is finite, and finest near 0, where the tails come from.
            let tail = (far as T::Bits as T + T::HALF) * T::BIT_STEP;
            let radius = (-T::TWO * tail.ln()).sqrt();
            mean + std_dev * (radius * (T::TAU * self::leading::<T>(around)).cos())
        })
    }
}
