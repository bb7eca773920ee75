//! Sorts each line of a view along one axis, and picks its best elements.
//!
//! Both need lines that lie one after another. Any others are first copied so.

use std::cmp::Ordering;

use super::along::Along;
use crate::algorithms::select::{End, Wanted};
use crate::{
    DeviceIterator, DeviceSlice, DeviceVec, Element, Func, Ordered, Result, Segments, View,
    ViewMut, func,
};

/// Some elements of each line, and their indices along it.
type Chosen<T> = (DeviceVec<T>, DeviceVec<usize>);

impl<T: Element, const N: usize> ViewMut<'_, T, N> {
    /// As [`sort_axis`](Self::sort_axis), in the order that `cmp` gives, and at the cost of
    /// [`segmented_sort_by`](DeviceSlice::segmented_sort_by).
    ///
    /// If `cmp` is not a consistent order, or fails, the view keeps its elements in an unspecified order.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[4, 2, 6, 1, 5, 3])?;
    /// v.view_mut([2, 3])?.sort_axis_by(1, func!(|a: i32, b: i32| b.cmp(&a)))?;
    /// assert_eq!(v.to_vec()?, [6, 4, 2, 5, 3, 1]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn sort_axis_by(
        &mut self,
        axis: usize,
        cmp: impl Func<(T, T), Output = Ordering>,
    ) -> Result<()> {
        self.sort_along(axis, |rows, segments| rows.segmented_sort_by(segments, cmp))
    }

    fn sort_along(
        &mut self,
        axis: usize,
        sort: impl FnOnce(&mut DeviceSlice<T>, &Segments) -> Result<()>,
    ) -> Result<()> {
        let along = Along::rows(self.inner.geometry, axis)?;
        let lines = along.lines();
        if self.is_empty() || lines.rows == 1 {
            return Ok(());
        }
        let segments = Segments::even(self.queue(), lines.slabs, lines.rows)?;
        let mut rows = self.reborrow().permuted_axes(along.axes)?;
        if let Some(mut rows) = rows.as_slice_mut() {
            return sort(&mut rows, &segments);
        }
        let mut copy = rows.iter().collect()?;
        sort(&mut copy, &segments)?;
        rows.assign(copy.view(along.shape)?)
    }
}

impl<T: Ordered, const N: usize> ViewMut<'_, T, N> {
    /// Sorts each line along `axis` in ascending order, with floats as `total_cmp` has them. Stable.
    ///
    /// An axis that the view lacks is `OutOfBounds`. It costs what [`segmented_sort`](DeviceSlice::segmented_sort)
    /// does, and 8 bytes for each line. Unless the lines lie one after another in memory, it sorts a copy.
    /// If it cannot get its memory, nothing has moved. For numbers it does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[4, 2, 6, 1, 5, 3])?;
    /// v.view_mut([2, 3])?.sort_axis(0)?;
    /// assert_eq!(v.to_vec()?, [1, 2, 3, 4, 5, 6]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn sort_axis(&mut self, axis: usize) -> Result<()> {
        self.sort_along(axis, |rows, segments| rows.segmented_sort(segments))
    }

    /// As [`View::argsort_axis`].
    pub fn argsort_axis(&self, axis: usize) -> Result<DeviceVec<usize>> {
        self.view().argsort_axis(axis)
    }

    /// As [`View::top_k_axis`].
    pub fn top_k_axis(&self, axis: usize, k: usize) -> Result<(DeviceVec<T>, DeviceVec<usize>)> {
        self.view().top_k_axis(axis, k)
    }

    /// As [`View::bottom_k_axis`].
    pub fn bottom_k_axis(&self, axis: usize, k: usize) -> Result<(DeviceVec<T>, DeviceVec<usize>)> {
        self.view().bottom_k_axis(axis, k)
    }
}

impl<T: Ordered, const N: usize> View<'_, T, N> {
    /// For each line along `axis`, the indices along it that would sort it, as [`ViewMut::sort_axis`] does.
    /// The results have this view's shape, and are in its row-major order. Stable.
    ///
    /// An axis that the view lacks is `OutOfBounds`. It sorts a copy with its indices, at the cost of
    /// [`segmented_sort_pairs`](DeviceSlice::segmented_sort_pairs). For numbers it does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(&[4, 2, 6, 1, 5, 3])?;
    /// assert_eq!(v.view([2, 3])?.argsort_axis(0)?.to_vec()?, [1, 0, 1, 0, 1, 0]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn argsort_axis(&self, axis: usize) -> Result<DeviceVec<usize>> {
        let queue = self.queue();
        let along = Along::rows(self.geometry, axis)?;
        if self.is_empty() {
            return queue.zeros(0);
        }
        let lines = along.lines();
        let places = queue.indices([lines.slabs, lines.rows]);
        let mut order = places.map(func!(|[_, place]: [usize; 2]| place)).collect()?;
        let segments = Segments::even(queue, lines.slabs, lines.rows)?;
        along.arrange(*self).iter().collect()?.segmented_sort_pairs(&mut order, &segments)?;
        along.restore(order, lines.rows)
    }

    /// The `k` greatest elements of each line along `axis` in descending order, and their indices along it.
    /// Both have this view's shape with `k` for that axis, and are in row-major order. A shorter axis gives all
    /// that it has. Stable: of equal elements the first are chosen, and come first.
    ///
    /// An axis that the view lacks is `OutOfBounds`. Memory and waits are those of
    /// [`segmented_top_k`](DeviceSlice::segmented_top_k) with [`Segments`].
    /// Unless the lines lie one after another in memory, it works on a copy.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(&[4, 2, 6, 1, 5, 3])?;
    /// let (values, indices) = v.view([2, 3])?.top_k_axis(1, 2)?;
    /// assert_eq!((values.to_vec()?, indices.to_vec()?), (vec![6, 4, 5, 3], vec![2, 0, 1, 2]));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn top_k_axis(&self, axis: usize, k: usize) -> Result<(DeviceVec<T>, DeviceVec<usize>)> {
        self.choose_along(axis, k, End::Top, Wanted::of)
    }

    /// As [`top_k_axis`](Self::top_k_axis), but the `k` least elements of each line in ascending order.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(&[4, 2, 6, 1, 5, 3])?;
    /// let (values, indices) = v.view([2, 3])?.bottom_k_axis(0, 1)?;
    /// assert_eq!((values.to_vec()?, indices.to_vec()?), (vec![1, 2, 3], vec![1, 0, 1]));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn bottom_k_axis(&self, axis: usize, k: usize) -> Result<(DeviceVec<T>, DeviceVec<usize>)> {
        self.choose_along(axis, k, End::Bottom, Wanted::of)
    }
}

impl<T: Element, const N: usize> View<'_, T, N> {
    /// As [`top_k_axis`](Self::top_k_axis), but the elements with the greatest keys.
    ///
    /// `key` may be called more than once for an element. A device first stores all keys if `key` is long, loops or has
    /// a check, if the lines are very short, or if it has to sort them.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(&[4, -7, 6, -1, 5, 3])?;
    /// let (values, indices) = v.view([2, 3])?.top_k_axis_by_key(1, 1, func!(|x: i32| x.abs()))?;
    /// assert_eq!((values.to_vec()?, indices.to_vec()?), (vec![-7, 5], vec![1, 1]));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[track_caller]
    pub fn top_k_axis_by_key<K: Ordered>(
        &self,
        axis: usize,
        k: usize,
        key: impl Func<(T,), Output = K>,
    ) -> Result<Chosen<T>> {
        let _call = self.queue().mark_call();
        self.choose_along(axis, k, End::Top, |wanted, rows| wanted.by_key(rows, key))
    }

    /// As [`top_k_axis_by_key`](Self::top_k_axis_by_key), but the elements with the least keys, in ascending order of those.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(&[4, -7, 6, -1, 5, 3])?;
    /// let (values, _) = v.view([2, 3])?.bottom_k_axis_by_key(0, 1, func!(|x: i32| x.abs()))?;
    /// assert_eq!(values.to_vec()?, [-1, 5, 3]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[track_caller]
    pub fn bottom_k_axis_by_key<K: Ordered>(
        &self,
        axis: usize,
        k: usize,
        key: impl Func<(T,), Output = K>,
    ) -> Result<Chosen<T>> {
        let _call = self.queue().mark_call();
        self.choose_along(axis, k, End::Bottom, |wanted, rows| wanted.by_key(rows, key))
    }

    fn choose_along(
        &self,
        axis: usize,
        k: usize,
        end: End,
        choose: impl FnOnce(Wanted, &DeviceSlice<T>) -> Result<Chosen<T>>,
    ) -> Result<Chosen<T>> {
        let (along, queue) = (Along::rows(self.geometry, axis)?, self.queue());
        if self.is_empty() || k == 0 {
            return Ok((queue.zeros(0)?, queue.zeros(0)?));
        }
        let (rows, lines) = (along.arrange(*self), along.lines());
        let wanted = Wanted { matrix: [lines.slabs, lines.rows], k: k.min(lines.rows), end };
        let (values, indices) = match rows.as_slice() {
            Some(rows) => choose(wanted, &rows)?,
            None => choose(wanted, &*rows.iter().collect()?)?,
        };
        Ok((along.restore(values, wanted.k)?, along.restore(indices, wanted.k)?))
    }
}
