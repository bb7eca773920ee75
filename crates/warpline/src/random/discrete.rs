//! Indices in proportion to weights.

use super::Real;
use super::distribution::{Shape, require};
use crate::algorithms::{UPPER, natural};
use crate::{DeviceIterator, DeviceSlice, DeviceVec, Func, Result, func};

/// Indices that are as likely as their weights. A reference to it is the
/// [`Distribution`](super::Distribution).
///
/// Each item is a binary search in a table of 8 bytes a weight, which stays on the weights' device.
#[derive(Debug)]
pub struct Discrete {
    /// Each index has tickets in proportion to its weight. This counts its own and all before them.
    ends: DeviceVec<u64>,
    tickets: u64,
}

impl Discrete {
    /// The indices of `weights`, which need not sum to one. Waits.
    ///
    /// A weight that is negative or not finite is `InvalidInput`, and so are weights of which none
    /// is positive. Each is rounded down to a step of at most `weights.len() / 2^62` of the greatest.
    /// An index whose weight is 0 is never drawn.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// # use warpline::random::*;
    /// let queue = Queue::global()?;
    /// let loaded = Discrete::new(&queue.upload(&[1.0f32, 0.0, 3.0])?)?;
    /// let draws = Philox::new(1).sample(&queue, &loaded, 10_000)?;
    /// assert!((7300..7700).contains(&draws.filter(func!(|index: usize| index == 2)).count()?));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn new<T: Real>(weights: &DeviceSlice<T>) -> Result<Self> {
        let or_infinite = func!(|weight: T| if weight >= T::ZERO { weight } else { T::INFINITY });
        let greatest = weights.iter().map(or_infinite).max()?.unwrap_or(T::ZERO);
        require(greatest < T::INFINITY, || "every weight must be finite and at least 0".into())?;
        require(greatest > T::ZERO, || "at least one weight must be above 0".into())?;

        // Unlike floats, whole tickets have the same sums however a device groups them.
        let most = (1u64 << 63) / weights.len().next_power_of_two() as u64;
        let shares = weights.iter().map(func!(|weight: T| (weight / greatest * most as T) as u64));
        let ends = shares.inclusive_scan(func!(|a: u64, b: u64| a + b))?;
        Ok(Self { tickets: ends.get(ends.len() - 1)?, ends })
    }
}

impl Shape for &Discrete {
    type Yield = usize;
    const WIDTH: usize = 2;

    fn shape(self) -> impl Func<(u64, u64), Output = usize> + Copy {
        let (search, tickets) = (self.ends.searcher(UPPER, natural::<u64>()), self.tickets);
        func!(move |high: u64, _: u64| search(high.__mul_high(tickets)))
    }
}
