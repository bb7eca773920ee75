//! Picks the greatest or the least elements, without sorting the others.

use std::cmp::Ordering;

use super::pivots::{FEW, SAMPLES, expected_place, sorted_samples};
use super::rank::nth;
use crate::algorithms::natural;
use crate::algorithms::overwrite::collect::trimmed;
use crate::algorithms::pick::pick;
use crate::{
    DeviceIterator, DeviceSlice, DeviceVec, Element, Func, Ordered, Result, func, primitives,
};

/// The fewest positions that are searched at once for the indices of a top k.
const LEAST_SECTION: usize = 1 << 24;

/// A shortlist that a sample bounds holds at most one element in so many.
const SHORTLIST_SHARE: usize = 128;

/// From this place among the samples on, a bound might overfill the shortlist.
const FIRST_LOOSE_PLACE: usize = SAMPLES / SHORTLIST_SHARE * 5 / 8;

impl<T: Ordered> DeviceSlice<T> {
    /// The `k` greatest elements in descending order, and their indices. All, if there are fewer.
    /// Stable: of equal elements the first are chosen, and come first.
    ///
    /// Floats are ordered as `total_cmp` does. It takes linear time and a sort of the result, or of
    /// under 1% of the elements. Up to 16,384 are sorted whole, in a copy, without waiting. With more it
    /// waits, and needs up to 1.1 times the data in extra memory, or 9 bytes an element up to 144 MiB.
    /// Tuples and arrays that have many ties need up to 4.3 times the data. On a GPU, numbers and a small `k`
    /// cost only what [`segmented_top_k`](Self::segmented_top_k) does for one segment, and no wait.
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
        let k = k.min(self.len());
        if k == 0 {
            return Ok((self.queue().zeros(0)?, self.queue().zeros(0)?));
        }
        if let Some(best) = primitives::top_k(self, k, better.is_lt())? {
            return Ok(best);
        }
        let mut indices = self.shortlist(k, better)?;
        // SAFETY: each index is one of this slice's, or zero, and the slice is not empty.
        let mut values = unsafe { pick(self, &indices) }?;
        values.sort_pairs_in_order(&mut indices, None, better.is_gt())?;
        values.truncate(k);
        indices.truncate(k);
        Ok((trimmed(values)?, trimmed(indices)?))
    }

    /// The indices of the `k` best elements, and maybe of some more. Those of ties are ascending.
    fn shortlist(&self, k: usize, better: Ordering) -> Result<DeviceVec<usize>> {
        let len = self.len();
        if len <= FEW {
            return self.queue().range(0..len).collect();
        }
        let from_best = |place, len| if better.is_lt() { place } else { len - 1 - place };
        // A sample that is three standard deviations worse than the last of the best nearly always
        // bounds them, and spares the passes that find that element itself.
        let expected = expected_place(k - 1, len);
        let place = expected + 3 * expected.isqrt() + 4;
        if place < FIRST_LOOSE_PLACE {
            let bound = sorted_samples(self, &natural())?.get(from_best(place, SAMPLES))?;
            let indices = self.as_good_as(bound, better, len / SHORTLIST_SHARE)?;
            if indices.len() >= k {
                return Ok(indices);
            }
        }
        self.as_good_as(nth(self, from_best(k - 1, len))?, better, k)
    }

    /// The indices of all elements that are better than `bound`, and of as many of its first ties as
    /// make `room` in all. Empty if the better ones are too many.
    fn as_good_as(&self, bound: T, better: Ordering, room: usize) -> Result<DeviceVec<usize>> {
        let (len, mut indices) = (self.len(), self.queue().zeros(room)?);
        // Writes from `found` on the indices that stand to `bound` in either way, and returns where they
        // end. Sections bound the filter's memory, and end the search once there are too many.
        let section = (len / 8).next_multiple_of(1 << 10).max(LEAST_SECTION);
        let mut gather = |[a, b]: [Ordering; 2], mut found: usize| {
            for start in (0..len).step_by(section) {
                if found > room {
                    break;
                }
                let hits = (self.slice(start..len.min(start + section))?.iter().enumerate())
                    .filter(func!(|(_, x): (usize, T)| {
                        let order = x.total_cmp(&bound);
                        (order == a) | (order == b)
                    }))
                    .map(func!(|(index, _): (usize, T)| start + index))
                    .collect()?;
                let taken = hits.len().min(room - found);
                indices.slice_mut(found..found + taken)?.copy_from(&hits.slice(..taken)?)?;
                found += hits.len();
            }
            Result::<_>::Ok(found)
        };
        // One pass does, unless only some of the ties fit.
        let mut found = gather([better, Ordering::Equal], 0)?;
        if found > room {
            found = gather([better; 2], 0)?;
            if found > room {
                return self.queue().zeros(0);
            }
            found = gather([Ordering::Equal; 2], found)?;
        }
        indices.truncate(found);
        Ok(indices)
    }
}

impl<T: Element> DeviceSlice<T> {
    /// As [`top_k`](Self::top_k), for the elements with the greatest `key`. It also stores the keys.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let (values, indices) = Queue::global()?.upload(&[5, -9, 1, -5])?.top_k_by_key(2, func!(|x: i32| x.abs()))?;
    /// assert_eq!((values.to_vec()?, indices.to_vec()?), (vec![-9, 5], vec![1, 0]));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn top_k_by_key<K: Ordered>(
        &self,
        k: usize,
        key: impl Func<(T,), Output = K>,
    ) -> Result<(DeviceVec<T>, DeviceVec<usize>)> {
        self.extremes_by_key(k, key, Ordering::Greater)
    }

    /// As [`top_k_by_key`](Self::top_k_by_key), but the least keys in ascending order: SQL's `ORDER BY` with `LIMIT`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let (values, _) = Queue::global()?.upload(&[5, -9, 1, -5])?.bottom_k_by_key(2, func!(|x: i32| x.abs()))?;
    /// assert_eq!(values.to_vec()?, [1, 5]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn bottom_k_by_key<K: Ordered>(
        &self,
        k: usize,
        key: impl Func<(T,), Output = K>,
    ) -> Result<(DeviceVec<T>, DeviceVec<usize>)> {
        self.extremes_by_key(k, key, Ordering::Less)
    }

    fn extremes_by_key<K: Ordered>(
        &self,
        k: usize,
        key: impl Func<(T,), Output = K>,
        better: Ordering,
    ) -> Result<(DeviceVec<T>, DeviceVec<usize>)> {
        let (_, indices) = self.iter().map(key).collect()?.extremes(k, better)?;
        // SAFETY: the indices are those of the keys, which are as many as the elements.
        Ok((unsafe { pick(self, &indices) }?, indices))
    }
}
