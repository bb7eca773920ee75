//! Picks the greatest or the least elements, without sorting the others. `primitives::top_k` explains the ways.

use std::cmp::Ordering;

use super::threshold;
use crate::algorithms::overwrite::collect::collect;
use crate::algorithms::pick::pick;
use crate::algorithms::{if_room, natural};
use crate::iter::Producer;
use crate::primitives::top_k::{self, Best, Keys, Way};
use crate::{DeviceIterator, DeviceSlice, DeviceVec, Element, Func, Ordered, Queue, Result, func};

/// The end of the order at which the best lie.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::algorithms) enum End {
    Top,
    Bottom,
}

impl End {
    pub(super) fn is_bottom(self) -> bool {
        self == Self::Bottom
    }

    /// The order in which the best come first.
    fn best_first<T: Element>(
        self,
        cmp: impl Func<(T, T), Output = Ordering>,
    ) -> impl Func<(T, T), Output = Ordering> {
        let is_bottom = self.is_bottom();
        func!(move |a: T, b: T| {
            let order = cmp(a, b);
            if is_bottom { order } else { order.reverse() }
        })
    }
}

pub(super) fn nothing<T: Element>(queue: &Queue) -> Result<Best<T>> {
    Ok((queue.zeros(0)?, queue.zeros(0)?))
}

/// The `k` best items of a chain, and their positions among the items.
pub(in crate::algorithms) fn best_items<T: Ordered, I: Producer<Yield = T>>(
    input: &I,
    k: usize,
    end: End,
) -> Result<Best<T>> {
    if !I::FILTERS {
        let len = input.span()?;
        let k = k.min(len);
        if k > 0 && top_k::way(input.home(), Keys::Chain(len), k, T::AS_SCALAR) == Way::Buckets {
            // SAFETY: that is the way.
            let found = if_room(unsafe { top_k::by_buckets(input, k, end.is_bottom()) })?;
            if let Some(best) = found.flatten() {
                return Ok(best);
            }
        }
    }
    collect(input)?.best(k, end)
}

impl<T: Ordered> DeviceSlice<T> {
    /// The `k` greatest elements in descending order, and their indices. All, if there are fewer.
    /// Stable: of equal elements the first are chosen, and come first.
    ///
    /// Floats are ordered as `total_cmp` does. It reads the elements once, and sorts little more than the result.
    /// On a GPU, numbers need at most 2% of the data, 2 MiB and 200 bytes for each of the `k` in extra memory. With a
    /// small `k`, which is up to 2,048 on NVIDIA, there is then no wait. Other types, a `k` of over about a million,
    /// and the host cost what [`top_k_by`](Self::top_k_by) does.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let (values, indices) = Queue::global()?.upload(&[5, 1, 9, 5])?.top_k(2)?;
    /// assert_eq!((values.to_vec()?, indices.to_vec()?), (vec![9, 5], vec![2, 0]));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn top_k(&self, k: usize) -> Result<(DeviceVec<T>, DeviceVec<usize>)> {
        self.best(k, End::Top)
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
        self.best(k, End::Bottom)
    }

    fn best(&self, k: usize, end: End) -> Result<Best<T>> {
        let (k, keys) = (k.min(self.len()), Keys::Slice(self.len()));
        if k == 0 {
            return nothing(self.queue());
        }
        let mut way = top_k::way(self.queue(), keys, k, T::AS_SCALAR);
        if matches!(way, Way::Groups | Way::Buckets) {
            // SAFETY: that is the way.
            let found = if_room(unsafe { top_k::of_slice(self, way, k, end.is_bottom()) })?;
            if let Some(best) = found.flatten() {
                return Ok(best);
            }
            way = top_k::way(self.queue(), keys, k, None);
        }
        threshold::first(self, (k, way), end.best_first(natural()), &|values, indices| {
            values.sort_pairs_in_order(indices, None, !end.is_bottom())
        })
    }
}

impl<T: Element> DeviceSlice<T> {
    /// As [`top_k`](Self::top_k), in the order that `cmp` gives. If that is not a consistent order, the result
    /// is any `k` of the elements, with their indices.
    ///
    /// Up to 16,384 elements, or for over half of them, it sorts a copy and its indices. Otherwise it waits, and
    /// sorts the result and about 1% of the elements or less. Like a filter it then takes 8 bytes for each element if
    /// there is room, and else counts first.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(&[21, 13, 32, 43])?;
    /// let (values, indices) = v.top_k_by(2, func!(|a: i32, b: i32| (a % 10).cmp(&(b % 10))))?;
    /// assert_eq!((values.to_vec()?, indices.to_vec()?), (vec![13, 43], vec![1, 3]));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn top_k_by(
        &self,
        k: usize,
        cmp: impl Func<(T, T), Output = Ordering>,
    ) -> Result<(DeviceVec<T>, DeviceVec<usize>)> {
        self.best_by(k, cmp, End::Top)
    }

    /// As [`top_k_by`](Self::top_k_by), but the `k` least elements in ascending order.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(&[21, 13, 32, 43])?;
    /// let (values, _) = v.bottom_k_by(2, func!(|a: i32, b: i32| (a % 10).cmp(&(b % 10))))?;
    /// assert_eq!(values.to_vec()?, [21, 32]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn bottom_k_by(
        &self,
        k: usize,
        cmp: impl Func<(T, T), Output = Ordering>,
    ) -> Result<(DeviceVec<T>, DeviceVec<usize>)> {
        self.best_by(k, cmp, End::Bottom)
    }

    fn best_by(
        &self,
        k: usize,
        cmp: impl Func<(T, T), Output = Ordering>,
        end: End,
    ) -> Result<Best<T>> {
        let (k, cmp) = (k.min(self.len()), end.best_first(cmp));
        if k == 0 {
            return nothing(self.queue());
        }
        let way = top_k::way(self.queue(), Keys::Slice(self.len()), k, None);
        threshold::first(self, (k, way), &cmp, &|values, indices| {
            values.sort_pairs_by(indices, &cmp)
        })
    }

    /// As [`top_k`](Self::top_k), for the elements with the greatest `key`. It costs what
    /// [`DeviceIterator::top_k`] does for the keys.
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
        self.best_by_key(k, key, End::Top)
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
        self.best_by_key(k, key, End::Bottom)
    }

    fn best_by_key<K: Ordered>(
        &self,
        k: usize,
        key: impl Func<(T,), Output = K>,
        end: End,
    ) -> Result<Best<T>> {
        let keys = self.iter().map(key);
        self.queue().rehearsed(|| {
            let (_, indices) = best_items(&keys, k, end)?;
            // SAFETY: the indices are those of the keys, which are as many as the elements.
            Ok((unsafe { pick(self, &indices) }?, indices))
        })
    }
}
