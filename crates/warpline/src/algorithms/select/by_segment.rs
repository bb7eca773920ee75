//! Picks the greatest or the least elements of each segment.

use super::top_k::{End, nothing};
use crate::algorithms::pick::pick;
use crate::algorithms::segments::{Given, SegmentOffsets, surveyed};
use crate::primitives::top_k::{self, Cuts, Keys, Way};
use crate::runtime::Lengths;
use crate::{DeviceIterator, DeviceSlice, DeviceVec, Ordered, Result, func};

impl<T: Ordered> DeviceSlice<T> {
    /// The `k` greatest elements of each segment in descending order, their indices in this slice, and
    /// the offsets of the segments in those two. A shorter segment gives all that it has. Stable: of
    /// equal elements the first are chosen, and come first.
    ///
    /// Floats are ordered as `total_cmp` does, and the offsets are those of
    /// [`segmented_sort`](Self::segmented_sort). With numbers and a small `k`, which is up to 2,048 on
    /// NVIDIA, it needs 1% of the data in extra memory. It then waits only for the offsets, and so not for
    /// [`Segments`](crate::Segments) that each have `k` elements. Otherwise it sorts a copy, with 8 bytes
    /// more for each element, and waits.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (v, rows) = (queue.upload(&[5, 1, 9, 5, 7])?, queue.upload(&[0, 4, 5])?);
    /// let (values, indices, offsets) = v.segmented_top_k(2, &rows)?;
    /// assert_eq!((values.to_vec()?, indices.to_vec()?), (vec![9, 5, 7], vec![2, 0, 4]));
    /// assert_eq!(offsets.to_vec()?, [0, 2, 3]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[allow(clippy::type_complexity)]
    #[track_caller]
    pub fn segmented_top_k(
        &self,
        k: usize,
        offsets: &(impl SegmentOffsets + ?Sized),
    ) -> Result<(DeviceVec<T>, DeviceVec<usize>, DeviceVec<usize>)> {
        let _call = self.queue().mark_call();
        self.best_of_each(k, offsets.__given(), End::Top)
    }

    /// As [`segmented_top_k`](Self::segmented_top_k), but the `k` least elements of each segment in ascending order.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (v, rows) = (queue.upload(&[5, 1, 9, 5, 7])?, queue.upload(&[0, 4, 5])?);
    /// let (values, indices, offsets) = v.segmented_bottom_k(2, &rows)?;
    /// assert_eq!((values.to_vec()?, indices.to_vec()?), (vec![1, 5, 7], vec![1, 0, 4]));
    /// assert_eq!(offsets.to_vec()?, [0, 2, 3]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[allow(clippy::type_complexity)]
    #[track_caller]
    pub fn segmented_bottom_k(
        &self,
        k: usize,
        offsets: &(impl SegmentOffsets + ?Sized),
    ) -> Result<(DeviceVec<T>, DeviceVec<usize>, DeviceVec<usize>)> {
        let _call = self.queue().mark_call();
        self.best_of_each(k, offsets.__given(), End::Bottom)
    }

    #[allow(clippy::type_complexity)]
    fn best_of_each(
        &self,
        k: usize,
        offsets: Given<'_>,
        end: End,
    ) -> Result<(DeviceVec<T>, DeviceVec<usize>, DeviceVec<usize>)> {
        let checked = surveyed(offsets, self.queue(), self.len())?;
        let lengths @ Lengths { count, shortest, longest, .. } =
            checked.lengths.expect("a survey finds them");
        let k = k.min(longest);
        // The range puts the result on this slice's queue.
        let all = self.queue().range(0..offsets.slice.len());
        let (starts, total) = if shortest >= k {
            (all.map(func!(|segment: usize| segment * k)).collect()?, count * k)
        } else {
            let kept = func!(|(_, (start, end)): (usize, (usize, usize))| k.min(end - start));
            let lengths = all.zip(offsets.slice.iter().with_previous()).map(kept);
            let starts = lengths.inclusive_scan(func!(|a: usize, b: usize| a + b))?;
            let total = starts.get(count)?;
            (starts, total)
        };
        if k == 0 {
            return nothing(self.queue()).map(|(values, indices)| (values, indices, starts));
        }
        let way = top_k::way(self.queue(), Keys::Segments(lengths), k, T::AS_SCALAR);
        if way != Way::Sort {
            let cuts = Cuts::Offsets { offsets: checked, starts: &starts, total };
            let keys = (&self.iter(), Some(self.region()));
            // SAFETY: that is the way, and the starts are those sums.
            let found = unsafe { top_k::of_segments(keys, (cuts, way), (k, end.is_bottom())) }?;
            if let Some((values, indices)) = found {
                return Ok((values, indices, starts));
            }
        }
        let indices = self.best_by_sorting(offsets, &starts, total, end)?;
        // SAFETY: each index is one of this slice's, or zero if that is not empty.
        Ok((unsafe { pick(self, &indices) }?, indices, starts))
    }

    pub(super) fn best_by_sorting(
        &self,
        offsets: Given<'_>,
        starts: &DeviceSlice<usize>,
        total: usize,
        end: End,
    ) -> Result<DeviceVec<usize>> {
        let mut order = self.queue().range(0..self.len()).collect()?;
        self.try_clone()?.sort_segments_with(&mut order, offsets, !end.is_bottom())?;
        let (places, offsets) = (self.queue().range(0..total), offsets.slice);
        let nexts = starts.upper_bounds(places)?;
        let source = func!(
            |(place, next): (usize, usize)| order[offsets[next - 1] + place - starts[next - 1]]
        );
        nexts.iter().enumerate().map(source).collect()
    }
}
