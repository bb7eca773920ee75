//! Picks the greatest or the least elements, without sorting the others.

use std::cmp::Ordering;

use super::rank::nth;
use crate::algorithms::pick::pick;
use crate::{DeviceIterator, DeviceSlice, DeviceVec, Ordered, Result, func};

/// The fewest positions that are searched at once for the indices of a top k.
const LEAST_SECTION: usize = 1 << 24;

impl<T: Ordered> DeviceSlice<T> {
    /// The `k` greatest elements in descending order, and their indices. All, if there are fewer.
    /// Stable: of equal elements the first are chosen, and come first.
    ///
    /// Floats are ordered as `total_cmp` does. It takes linear time and a sort of the result, needs up
    /// to 1.1 times the data in extra memory, or 8 bytes an element up to 128 MiB, and waits. Tuples
    /// and arrays that are few, or have many ties, need up to 4.3 times the data.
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
