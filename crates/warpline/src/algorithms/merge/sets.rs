//! Operations on sorted multisets.

use std::cmp::Ordering;

use super::unpaired::unpaired;
use crate::algorithms::bisect::{LOWER, bisect};
use crate::algorithms::natural;
use crate::lang::Unchecked;
use crate::{DeviceIterator, DeviceSlice, DeviceVec, Element, Func, Ordered, Result, func};

/// One element in so many is searched for in a whole slice, and the rest between two such results.
const BLOCK: usize = 64;

impl<T: Ordered> DeviceSlice<T> {
    /// The union of two ascending multisets. A value that occurs `m` times here and `n` times in
    /// `other` is kept the greater of `m` and `n` times: those of `self`, then the last of `other`.
    /// Stable.
    ///
    /// Floats are ordered as `total_cmp` does. Empty slices are empty sets, and unsorted ones give
    /// some of their elements. It needs about twice the inputs in extra memory, and waits.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (a, b) = (queue.upload(&[1, 2, 2, 4])?, queue.upload(&[2, 2, 2, 3])?);
    /// assert_eq!(a.set_union(&b)?.to_vec()?, [1, 2, 2, 2, 3, 4]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn set_union(&self, other: &Self) -> Result<DeviceVec<T>> {
        self.set_union_by(other, natural())
    }

    /// The intersection of two ascending multisets. A value that occurs `m` times here and `n`
    /// times in `other` is kept the lesser of `m` and `n` times: the first of `self`. Stable.
    ///
    /// Its order, edge cases and costs are those of [`set_union`](Self::set_union).
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (a, b) = (queue.upload(&[1, 2, 2, 4])?, queue.upload(&[2, 2, 2, 3])?);
    /// assert_eq!(a.set_intersection(&b)?.to_vec()?, [2, 2]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn set_intersection(&self, other: &Self) -> Result<DeviceVec<T>> {
        self.set_intersection_by(other, natural())
    }

    /// The difference of two ascending multisets. A value that occurs `m` times here and `n` times
    /// in `other` is kept `m - n` times, if that is positive: the last of `self`. Stable.
    ///
    /// Its order, edge cases and costs are those of [`set_union`](Self::set_union).
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (a, b) = (queue.upload(&[1, 2, 2, 4])?, queue.upload(&[2, 2, 2, 3])?);
    /// assert_eq!(a.set_difference(&b)?.to_vec()?, [1, 4]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn set_difference(&self, other: &Self) -> Result<DeviceVec<T>> {
        self.set_difference_by(other, natural())
    }

    /// The symmetric difference of two ascending multisets. A value that occurs `m` times here and
    /// `n` times in `other` is kept as often as `m` and `n` differ: the last of the slice that has
    /// more. Stable.
    ///
    /// Its order, edge cases and costs are those of [`set_union`](Self::set_union).
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (a, b) = (queue.upload(&[1, 2, 2, 4])?, queue.upload(&[2, 2, 2, 3])?);
    /// assert_eq!(a.set_symmetric_difference(&b)?.to_vec()?, [1, 2, 3, 4]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn set_symmetric_difference(&self, other: &Self) -> Result<DeviceVec<T>> {
        self.set_symmetric_difference_by(other, natural())
    }

    /// Whether this ascending multiset has every element of `other`, at least as often. True if
    /// `other` is empty.
    ///
    /// Floats are ordered as `total_cmp` does. It needs two bytes for each element of `other`, and
    /// waits.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (a, b) = (queue.upload(&[1, 2, 2, 4])?, queue.upload(&[2, 2])?);
    /// assert!(a.includes(&b)? && !b.includes(&a)?);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn includes(&self, other: &Self) -> Result<bool> {
        self.includes_by(other, natural())
    }
}

impl<T: Element> DeviceSlice<T> {
    /// As [`set_union`](Self::set_union), for slices that are sorted by `cmp`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (a, b) = (queue.upload(&[(1, 10), (2, 20)])?, queue.upload(&[(2, 21), (3, 31)])?);
    /// let by_key = func!(|a: (i32, i32), b: (i32, i32)| a.0.cmp(&b.0));
    /// assert_eq!(a.set_union_by(&b, by_key)?.to_vec()?, [(1, 10), (2, 20), (3, 31)]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn set_union_by(
        &self,
        other: &Self,
        cmp: impl Func<(T, T), Output = Ordering>,
    ) -> Result<DeviceVec<T>> {
        self.merge_by(&other.sift(self, false, &cmp)?, &cmp)
    }

    /// As [`set_intersection`](Self::set_intersection), for slices that are sorted by `cmp`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (a, b) = (queue.upload(&[(1, 10), (2, 20)])?, queue.upload(&[(2, 21), (3, 31)])?);
    /// let by_key = func!(|a: (i32, i32), b: (i32, i32)| a.0.cmp(&b.0));
    /// assert_eq!(a.set_intersection_by(&b, by_key)?.to_vec()?, [(2, 20)]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn set_intersection_by(
        &self,
        other: &Self,
        cmp: impl Func<(T, T), Output = Ordering>,
    ) -> Result<DeviceVec<T>> {
        self.sift(other, true, &cmp)
    }

    /// As [`set_difference`](Self::set_difference), for slices that are sorted by `cmp`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (a, b) = (queue.upload(&[(1, 10), (2, 20)])?, queue.upload(&[(2, 21), (3, 31)])?);
    /// let by_key = func!(|a: (i32, i32), b: (i32, i32)| a.0.cmp(&b.0));
    /// assert_eq!(a.set_difference_by(&b, by_key)?.to_vec()?, [(1, 10)]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn set_difference_by(
        &self,
        other: &Self,
        cmp: impl Func<(T, T), Output = Ordering>,
    ) -> Result<DeviceVec<T>> {
        self.sift(other, false, &cmp)
    }

    /// As [`set_symmetric_difference`](Self::set_symmetric_difference), for slices that are sorted
    /// by `cmp`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (a, b) = (queue.upload(&[(1, 10), (2, 20)])?, queue.upload(&[(2, 21), (3, 31)])?);
    /// let by_key = func!(|a: (i32, i32), b: (i32, i32)| a.0.cmp(&b.0));
    /// assert_eq!(a.set_symmetric_difference_by(&b, by_key)?.to_vec()?, [(1, 10), (3, 31)]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn set_symmetric_difference_by(
        &self,
        other: &Self,
        cmp: impl Func<(T, T), Output = Ordering>,
    ) -> Result<DeviceVec<T>> {
        let merged = self.merge_by(other, &cmp)?;
        if self.is_empty() || other.is_empty() {
            return Ok(merged);
        }
        let words = unpaired(self, other, &cmp)?;
        // SAFETY: the words are borrowed, and have a bit for each position of the merge.
        let bits = unsafe { Unchecked::<u32>::new(words.region()) };
        (merged.iter().enumerate())
            .filter(func!(|(at, _): (usize, T)| bits[at / 32] >> (at as u32 % 32) & 1 != 0))
            .map(func!(|(_, x): (usize, T)| x))
            .collect()
    }

    /// As [`includes`](Self::includes), for slices that are sorted by `cmp`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (a, b) = (queue.upload(&[4, 2, 1])?, queue.upload(&[4, 1])?);
    /// assert!(a.includes_by(&b, func!(|a: i32, b: i32| b.cmp(&a)))?);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn includes_by(
        &self,
        other: &Self,
        cmp: impl Func<(T, T), Output = Ordering>,
    ) -> Result<bool> {
        let partnered = other.partnered(self, &cmp)?;
        Ok(partnered.iter().position(func!(|has_partner: bool| !has_partner))?.is_none())
    }

    /// The elements that have a partner in `other`, or those that have none.
    fn sift<F>(&self, other: &Self, wanted: bool, cmp: &F) -> Result<DeviceVec<T>>
    where
        F: Func<(T, T), Output = Ordering>,
    {
        let partnered = self.partnered(other, cmp)?;
        (self.iter().zip(partnered.iter()))
            .filter(func!(|(_, has_partner): (T, bool)| has_partner == wanted))
            .map(func!(|(x, _): (T, bool)| x))
            .collect()
    }

    /// Whether each element has a partner: the `k`th of a value here pairs with its `k`th in `other`.
    fn partnered<F>(&self, other: &Self, cmp: &F) -> Result<DeviceVec<bool>>
    where
        F: Func<(T, T), Output = Ordering>,
    {
        // For the first element of each block, where its value starts here and in `other`.
        let (here, there) = (self.searcher(LOWER, cmp), other.searcher(LOWER, cmp));
        let marks = self.iter().step_by(BLOCK).map(func!(|x: T| (here(x), there(x)))).collect()?;
        // SAFETY: all three are borrowed. There is a mark for each block, and no mark passes the length
        // of its slice, so neither does a search between marks. The other indices are tested.
        let (marks, own, others) = unsafe {
            (
                Unchecked::<(usize, usize)>::new(marks.region()),
                Unchecked::<T>::new(self.region()),
                Unchecked::<T>::new(other.region()),
            )
        };
        let has_partner = func!(|index: usize| {
            let (x, block) = (own[index], index / BLOCK);
            let (mut start, mut partners) = marks[block];
            if cmp(own[block * BLOCK], x).is_lt() {
                start = index;
                if index > 0 && !cmp(own[index - 1], x).is_lt() {
                    start = bisect(own, (block * BLOCK, index), x, LOWER, cmp);
                }
                let end = if block + 1 < marks.len() { marks[block + 1].1 } else { others.len() };
                partners = bisect(others, (partners, end), x, LOWER, cmp);
            }
            let partner = partners + (index - start);
            partner < others.len() && cmp(others[partner], x).is_eq()
        });
        self.queue().range(0..self.len()).map(has_partner).collect()
    }
}
