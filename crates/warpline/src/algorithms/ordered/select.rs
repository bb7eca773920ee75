//! Picks elements by their rank, without sorting them all.

use std::cmp::Ordering;

use super::natural;
use super::rank::{nth, nth_by};
use crate::algorithms::pick::pick;
use crate::{
    DeviceIterator, DeviceSlice, DeviceVec, Element, Error, ErrorKind, Func, Ordered, Result, func,
    primitives,
};

/// The fewest positions that are searched at once for the indices of a top k.
const LEAST_SECTION: usize = 1 << 24;

impl<T: Ordered> DeviceSlice<T> {
    /// Moves to `index` the element that an ascending sort would, and returns it. The lesser elements
    /// come first, then the equal ones, then the greater, each in their old order.
    ///
    /// Floats are ordered as `total_cmp` does. An index past the end is `OutOfBounds`, so an empty slice
    /// is too. It takes linear time, needs up to three times the data and a byte for each element in
    /// extra memory, changes nothing if it cannot get that, and waits.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[9, 2, 7, 5, 1])?;
    /// assert_eq!(v.select_nth(2)?, 5);
    /// assert_eq!(v.to_vec()?, [2, 1, 5, 9, 7]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn select_nth(&mut self, index: usize) -> Result<T> {
        self.check_rank(index)?;
        let pivot = nth(self, index)?;
        self.partition_around(pivot, &natural(), true)?;
        Ok(pivot)
    }

    /// The `k` greatest elements in descending order, and their indices. All, if there are fewer.
    /// Stable: of equal elements the first are chosen, and come first.
    ///
    /// Floats are ordered as `total_cmp` does. It takes linear time and a sort of the result, needs up
    /// to 1.1 times the data in extra memory, or 8 bytes an element up to 128 MiB, and waits.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let (values, indices) = Queue::global()?.upload(&[5, 1, 9, 5])?.top_k(2)?;
    /// assert_eq!((values.to_vec()?, indices.to_vec()?), (vec![9, 5], vec![2, 0]));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn top_k(&self, k: usize) -> Result<(DeviceVec<T>, DeviceVec<usize>)> {
        self.extremes(k, Ordering::Greater)
    }

    /// As [`top_k`](Self::top_k), but the `k` least elements in ascending order.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let (values, indices) = Queue::global()?.upload(&[5, 1, 9, 5])?.bottom_k(2)?;
    /// assert_eq!((values.to_vec()?, indices.to_vec()?), (vec![1, 5], vec![1, 0]));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn bottom_k(&self, k: usize) -> Result<(DeviceVec<T>, DeviceVec<usize>)> {
        self.extremes(k, Ordering::Less)
    }

    fn extremes(&self, k: usize, better: Ordering) -> Result<(DeviceVec<T>, DeviceVec<usize>)> {
        let (len, k) = (self.len(), k.min(self.len()));
        let mut indices = self.queue().zeros(k)?;
        if k == 0 {
            return Ok((self.queue().zeros(0)?, indices));
        }
        let worst = nth(self, if better.is_lt() { k - 1 } else { len - k })?;

        // Writes from `found` on the indices that stand to `worst` in either way, and returns where they
        // end. Sections bound the filter's memory, and end the search once there are `enough`.
        let section = (len / 8).next_multiple_of(1 << 10).max(LEAST_SECTION);
        let mut gather = |[a, b]: [Ordering; 2], mut found: usize, enough: usize| {
            for start in (0..len).step_by(section) {
                if found >= enough {
                    break;
                }
                let hits = (self.slice(start..len.min(start + section))?.iter().enumerate())
                    .filter(func!(|(_, x): (usize, T)| {
                        let order = x.total_cmp(&worst);
                        (order == a) | (order == b)
                    }))
                    .map(func!(|(index, _): (usize, T)| start + index))
                    .collect()?;
                let taken = hits.len().min(k - found);
                indices.slice_mut(found..found + taken)?.copy_from(&hits.slice(..taken)?)?;
                found += hits.len();
            }
            Result::<_>::Ok(found)
        };
        // One pass does, unless only some of the ties with `worst` belong.
        if gather([better, Ordering::Equal], 0, k + 1)? > k {
            let found = gather([better; 2], 0, k - 1)?;
            gather([Ordering::Equal; 2], found, k)?;
        }

        // SAFETY: each index is one of this slice's, or zero, and the slice is not empty.
        let mut values = unsafe { pick(self, &indices) }?;
        let best_first =
            func!(|a: T, b: T| if better.is_lt() { a.total_cmp(&b) } else { b.total_cmp(&a) });
        values.sort_pairs_by(&mut indices, best_first)?;
        Ok((values, indices))
    }
}

impl<T: Element> DeviceSlice<T> {
    /// As [`select_nth`](Self::select_nth), in the order that `cmp` gives.
    ///
    /// It samples the elements, so the time is linear unless the input defeats that, and then a sort's.
    /// If `cmp` is not a consistent order, the same elements remain in an unspecified order.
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
        self.check_rank(index)?;
        let pivot = nth_by(self, index, &cmp)?;
        self.partition_around(pivot, &cmp, false)?;
        self.get(index)
    }

    fn check_rank(&self, index: usize) -> Result<()> {
        if index >= self.len() {
            let message = format!("rank {index} is out of bounds for a length of {}", self.len());
            return Err(Error::new(ErrorKind::OutOfBounds, message));
        }
        Ok(())
    }

    /// Orders the elements stably by their side of `pivot`, which is one of them. An order that
    /// `is_lawful` is the library's own.
    fn partition_around<F>(&mut self, pivot: T, cmp: &F, is_lawful: bool) -> Result<()>
    where
        F: Func<(T, T), Output = Ordering>,
    {
        if !is_lawful && !primitives::answers_repeat(self.queue()) {
            return self.partition_by_stored_sides(pivot, cmp);
        }
        // A side that is fixed in each kernel, and not captured, keeps the filter within its registers.
        let less = self.iter().filter(func!(|x: T| cmp(x, pivot).is_lt())).collect()?;
        let greater = self.iter().filter(func!(|x: T| cmp(x, pivot).is_gt())).collect()?;
        let ties = |all: &Self| all.iter().filter(func!(|x: T| cmp(x, pivot).is_eq())).collect();
        let is_rest = |equal: &Self| less.len() + equal.len() + greater.len() == self.len();
        // A pivot that has no ties spares a pass.
        let alone = self.queue().repeat(pivot, 1).collect()?;
        let mut equal = if is_lawful { alone } else { ties(&alone)? };
        if !is_rest(&equal) {
            equal = ties(self)?;
        }
        if !is_rest(&equal) {
            drop((less, equal, greater));
            return self.partition_by_stored_sides(pivot, cmp);
        }
        let mut start = 0;
        for part in [less, equal, greater] {
            self.slice_mut(start..start + part.len())?.copy_from(&part)?;
            start += part.len();
        }
        Ok(())
    }

    fn partition_by_stored_sides<F>(&mut self, pivot: T, cmp: &F) -> Result<()>
    where
        F: Func<(T, T), Output = Ordering>,
    {
        let sides = self.iter().map(func!(|x: T| (cmp(x, pivot) as i8 + 1) as u8)).collect()?;
        self.regroup(&sides, 3).map(drop)
    }
}
