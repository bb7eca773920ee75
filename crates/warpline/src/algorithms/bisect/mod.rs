//! Binary searches.

mod tree;

use std::cmp::Ordering;
use std::ops::Range;

use crate::algorithms::natural;
use crate::lang::Unchecked;
use crate::{
    DeviceIterator, DeviceSlice, DeviceVec, Element, Func, IndexedIterator, Ordered, Result,
    device_fn, func,
};

/// The first index in `low..high` whose element `cmp` does not put below `limit` against `x`, or
/// `high`. It reads only that range, and returns `low` if the range is empty or reversed.
#[device_fn]
pub(super) fn bisect<T: Element, Q: Element>(
    sorted: Unchecked<'_, T>,
    (mut low, mut high): (usize, usize),
    x: Q,
    limit: Ordering,
    cmp: impl Fn(T, Q) -> Ordering,
) -> usize {
    while low < high {
        let middle = (low + high) >> 1;
        let is_below = cmp(sorted[middle], x) < limit;
        low = is_below.__select(middle + 1, low);
        high = is_below.__select(high, middle);
    }
    low
}

/// The limits that make [`bisect`] find the first and the last place for a value.
pub(crate) const LOWER: Ordering = Ordering::Equal;
pub(crate) const UPPER: Ordering = Ordering::Greater;

impl<T: Ordered> DeviceSlice<T> {
    /// For each query, the first index at which it could be inserted into this ascending slice, with
    /// floats as `total_cmp` has them. That is the number of lesser elements.
    ///
    /// If the slice is not sorted, each answer is an unspecified index up to its length. An empty slice
    /// gives zeros. It needs no extra memory, and does not wait. Given many queries and the room, it first
    /// builds an index of 4% of the slice.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (sorted, queries) = (queue.upload(&[1, 3, 3, 8])?, queue.upload(&[3, 9, 0])?);
    /// assert_eq!(sorted.lower_bounds(queries.iter())?.to_vec()?, [1, 4, 0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn lower_bounds(
        &self,
        queries: impl IndexedIterator<Item = T>,
    ) -> Result<DeviceVec<usize>> {
        self.lower_bounds_by(queries, natural::<T>())
    }

    /// As [`lower_bounds`](Self::lower_bounds), but the last index at which each could be inserted.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (sorted, queries) = (queue.upload(&[1, 3, 3, 8])?, queue.upload(&[3, 9, 0])?);
    /// assert_eq!(sorted.upper_bounds(queries.iter())?.to_vec()?, [3, 4, 0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn upper_bounds(
        &self,
        queries: impl IndexedIterator<Item = T>,
    ) -> Result<DeviceVec<usize>> {
        self.upper_bounds_by(queries, natural::<T>())
    }

    /// The indices of the elements that equal `x` in this ascending slice, with floats as `total_cmp`
    /// has them. If there are none, the range is empty and lies where `x` could be inserted.
    ///
    /// It needs no extra memory, and waits. For many values, [`lower_bounds`](Self::lower_bounds) is
    /// far faster. For another order, use [`partition_point`](Self::partition_point).
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(&[1, 3, 3, 8])?;
    /// assert_eq!((v.equal_range(3)?, v.equal_range(5)?), (1..3, 3..3));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn equal_range(&self, x: T) -> Result<Range<usize>> {
        let cmp = natural::<T>();
        // SAFETY: both searches stay within the slice, which is borrowed.
        let sorted = unsafe { Unchecked::<T>::new(self.region()) };
        let ends = func!(|x: T| {
            let start = bisect(sorted, (0, sorted.len()), x, LOWER, cmp);
            [start, bisect(sorted, (start, sorted.len()), x, UPPER, cmp)]
        });
        let [start, end] = self.queue().repeat(x, 1).map(ends).sum()?;
        Ok(start..end)
    }

    /// The start of [`equal_range`](Self::equal_range): the number of elements below `x`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// assert_eq!(Queue::global()?.upload(&[1, 3, 3, 8])?.lower_bound(3)?, 1);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn lower_bound(&self, x: T) -> Result<usize> {
        Ok(self.equal_range(x)?.start)
    }

    /// The end of [`equal_range`](Self::equal_range): the number of elements up to `x`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// assert_eq!(Queue::global()?.upload(&[1, 3, 3, 8])?.upper_bound(3)?, 3);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn upper_bound(&self, x: T) -> Result<usize> {
        Ok(self.equal_range(x)?.end)
    }

    /// The start of [`equal_range`](Self::equal_range), as `Ok` if `x` is there and `Err` if not.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(&[1, 3, 3, 8])?;
    /// assert_eq!((v.binary_search(3)?, v.binary_search(5)?), (Ok(1), Err(3)));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn binary_search(&self, x: T) -> Result<Result<usize, usize>> {
        let found = self.equal_range(x)?;
        Ok(if found.is_empty() { Err(found.start) } else { Ok(found.start) })
    }
}

impl<T: Element> DeviceSlice<T> {
    /// As [`lower_bounds`](Self::lower_bounds), in the order that `cmp(element, query)` gives.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let table = queue.upload(&[(0usize, 0.5f32), (2, 1.5)])?;
    /// let by_key = func!(|row: (usize, f32), key: usize| row.0.cmp(&key));
    /// assert_eq!(table.lower_bounds_by(queue.range(0..3), by_key)?.to_vec()?, [0, 1, 1]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn lower_bounds_by<Q: Element>(
        &self,
        queries: impl IndexedIterator<Item = Q>,
        cmp: impl Func<(T, Q), Output = Ordering>,
    ) -> Result<DeviceVec<usize>> {
        tree::search(self, queries, func!(|element: T, x: Q| cmp(element, x).is_lt()))
    }

    /// As [`upper_bounds`](Self::upper_bounds), in the order that `cmp(element, query)` gives.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let table = queue.upload(&[(0usize, 0.5f32), (2, 1.5)])?;
    /// let by_key = func!(|row: (usize, f32), key: usize| row.0.cmp(&key));
    /// assert_eq!(table.upper_bounds_by(queue.range(0..3), by_key)?.to_vec()?, [1, 1, 2]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn upper_bounds_by<Q: Element>(
        &self,
        queries: impl IndexedIterator<Item = Q>,
        cmp: impl Func<(T, Q), Output = Ordering>,
    ) -> Result<DeviceVec<usize>> {
        tree::search(self, queries, func!(|element: T, x: Q| cmp(element, x).is_le()))
    }

    /// The index of the first element that fails `test`, given that none after it passes. The length
    /// if all pass, and so 0 for an empty slice.
    ///
    /// It is a binary search, needs no extra memory, and waits.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(&[9, 7, 4, 2])?;
    /// assert_eq!(v.partition_point(func!(|x: i32| x > 5))?, 2);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn partition_point(&self, test: impl Func<(T,), Output = bool>) -> Result<usize> {
        let cmp = func!(|x: T, failed: bool| failed.cmp(&test(x)));
        self.queue().repeat(false, 1).map(self.searcher(LOWER, &cmp)).sum()
    }

    /// A closure that runs [`bisect`] over the whole slice. It never returns more than the length.
    pub(crate) fn searcher<Q: Element>(
        &self,
        limit: Ordering,
        cmp: impl Func<(T, Q), Output = Ordering> + Copy,
    ) -> impl Func<(Q,), Output = usize> + Copy {
        // SAFETY: the search stays within the slice, which the closure borrows.
        let sorted = unsafe { Unchecked::<T>::new(self.region()) };
        func!(move |x: Q| bisect(sorted, (0, sorted.len()), x, limit, cmp))
    }
}
