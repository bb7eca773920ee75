//! Puts one element where a sort would, without sorting the others.

mod by_row;
mod by_segment;
pub(super) mod methods;
mod pivots;
mod threshold;
mod top_k;

use std::cmp::Ordering;

use crate::algorithms::natural;
use crate::{DeviceSlice, Element, Error, ErrorKind, Func, Ordered, Result};
pub(super) use by_row::Wanted;
use pivots::{FEW, MARGIN, Pivots, locate};
pub(super) use top_k::{End, best_items};

/// After so many rounds that fail to halve the candidates, they are sorted. Ties cause up to three.
const MOST_STALLS: usize = 5;

impl<T: Ordered> DeviceSlice<T> {
    /// Moves to `index` the element that an ascending sort would, and returns it. No greater element
    /// ends up before it, and no lesser one after it. Stable: equal elements keep their order. The order
    /// is otherwise unspecified, but the same on every back end.
    ///
    /// Floats are ordered as `total_cmp` does. An index past the end is `OutOfBounds`, so an empty slice
    /// is too. It samples the elements, so the time is linear unless the input defeats that, and then a
    /// sort's. It needs up to 3.3 times the data in extra memory, changes nothing if it cannot get that,
    /// and waits.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[9, 2, 7, 5, 1])?;
    /// assert_eq!(v.select_nth(2)?, 5);
    /// assert_eq!(v.slice(..2)?.iter().max()?, Some(2));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn select_nth(&mut self, index: usize) -> Result<T> {
        self.select_nth_by(index, natural())
    }
}

impl<T: Element> DeviceSlice<T> {
    /// As [`select_nth`](Self::select_nth), in the order that `cmp` gives.
    ///
    /// If `cmp` is not a consistent order, or fails, the same elements remain in an unspecified order.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[9, 2, 7, 5, 1])?;
    /// assert_eq!(v.select_nth_by(1, func!(|a: i32, b: i32| b.cmp(&a)))?, 7);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn select_nth_by(
        &mut self,
        index: usize,
        cmp: impl Func<(T, T), Output = Ordering>,
    ) -> Result<T> {
        if index >= self.len() {
            let message = format!("rank {index} is out of bounds for a length of {}", self.len());
            return Err(Error::new(ErrorKind::OutOfBounds, message));
        }
        let (mut candidates, mut stalls) = (0..self.len(), 0);
        while candidates.len() > FEW && stalls < MOST_STALLS {
            // Two pivots keep all their ties between them. A single one sets its own apart.
            let margin = if stalls % 2 == 0 { MARGIN } else { 0 };
            let (rank, mut rest) = (index - candidates.start, self.slice_mut(candidates)?);
            let pivots = Pivots::new(&rest, rank, margin, &cmp)?;
            // SAFETY: a zone is at most one away from 1.
            let counts = unsafe { rest.regroup::<3>(&pivots.zone(&cmp)) }?;
            let (zone, rank) = locate(&counts, rank);
            if margin == 0 && zone == 1 {
                return self.get(index);
            }
            stalls += usize::from(counts[zone] > rest.len() / 2);
            candidates = index - rank..index - rank + counts[zone];
        }
        self.slice_mut(candidates)?.sort_by(&cmp)?;
        self.get(index)
    }
}
