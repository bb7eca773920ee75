//! What a distribution is, and those that need only integers.

use std::ops::RangeInclusive;

use crate::{Element, Error, ErrorKind, Func, Integer, Result, func};

/// A rule that makes an item of random words. Pass one to [`Engine::sample`](super::Engine::sample).
///
/// The trait is sealed.
pub trait Distribution: Shape<Yield = <Self as Distribution>::Item> {
    /// The type of the items.
    type Item: Element;

    /// The words that each item takes from the engine.
    const WORDS: usize;
}

/// The work of a distribution. It cannot be named outside the crate.
pub trait Shape: Copy {
    type Yield: Element;

    /// At most 4.
    const WIDTH: usize;

    /// Makes an item of the high and low halves of a 128-bit fraction. The first word is the most
    /// significant, since a weak engine's high bits are its best. Past `WIDTH` words all is zero.
    fn shape(self) -> impl Func<(u64, u64), Output = Self::Yield> + Copy;
}

impl<D: Shape> Distribution for D {
    type Item = D::Yield;
    const WORDS: usize = D::WIDTH;
}

/// Requires that a distribution's parameters are valid.
pub(super) fn require(valid: bool, message: impl FnOnce() -> String) -> Result<()> {
    if valid { Ok(()) } else { Err(Error::new(ErrorKind::InvalidInput, message())) }
}

/// The engine's words as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Words;

impl Shape for Words {
    type Yield = u32;
    const WIDTH: usize = 1;

    fn shape(self) -> impl Func<(u64, u64), Output = u32> + Copy {
        func!(|high: u64, _: u64| (high >> 32) as u32)
    }
}

/// Integers that are equally likely, from a range that includes both ends.
///
/// It scales 64 random bits, or 128 for a 64-bit type, so no two values' chances differ by more than
/// one part in 2^32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UniformInt<T> {
    first: T,
    last: T,
}

impl<T: Integer> UniformInt<T> {
    /// The integers of `range`, which may be all of `T`. An empty range is `InvalidInput`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// # use warpline::random::*;
    /// let any_byte = UniformInt::new(i8::MIN..=i8::MAX)?;
    /// assert_eq!(Philox::new(1).sample(&Queue::global()?, any_byte, 10_000)?.max()?, Some(127));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn new(range: RangeInclusive<T>) -> Result<Self> {
        require(!range.is_empty(), || format!("the range {range:?} has no integer to draw"))?;
        Ok(Self { first: *range.start(), last: *range.end() })
    }
}

impl<T: Integer> Shape for UniformInt<T> {
    type Yield = T;
    const WIDTH: usize = if T::BITS > 32 { 4 } else { 2 };

    fn shape(self) -> impl Func<(u64, u64), Output = T> + Copy {
        let Self { first, last } = self;
        func!(move |high: u64, low: u64| {
            // All 2^64 values wrap to a count of 0.
            let count = last.abs_diff(first) as u64 + 1;
            let (_, carry) = (high * count).overflowing_add(low.__mul_high(count));
            let offset = if count == 0 { high } else { high.__mul_high(count) + carry as u64 };
            first + offset as T
        })
    }
}

/// `true` with a given probability.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bernoulli {
    /// Of 2^63.
    chances: u64,
}

impl Bernoulli {
    /// `true` with `probability`, rounded down to a multiple of 2^-63. One that is not from 0 to 1
    /// is `InvalidInput`. The device needs no `f64`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// # use warpline::random::*;
    /// let tosses = Philox::new(1).sample(&Queue::global()?, Bernoulli::new(0.25)?, 10_000)?;
    /// assert!((2300..2700).contains(&tosses.filter(func!(|heads: bool| heads)).count()?));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn new(probability: f64) -> Result<Self> {
        require((0.0..=1.0).contains(&probability), || {
            format!("a probability must be from 0 to 1, not {probability}")
        })?;
        Ok(Self { chances: (probability * (1u64 << 63) as f64) as u64 })
    }
}

impl Shape for Bernoulli {
    type Yield = bool;
    const WIDTH: usize = 2;

    fn shape(self) -> impl Func<(u64, u64), Output = bool> + Copy {
        let chances = self.chances;
        func!(move |high: u64, _: u64| high >> 1 < chances)
    }
}
