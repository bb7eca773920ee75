//! Picks the greatest elements of each segment.

use crate::algorithms::overwrite::collect::trimmed;
use crate::algorithms::pick::pick;
use crate::algorithms::segments::with_offsets;
use crate::primitives::{self, Offsets};
use crate::runtime::Buffer;
use crate::{DeviceIterator, DeviceSlice, DeviceVec, Ordered, Result, func};

impl<T: Ordered> DeviceSlice<T> {
    /// The `k` greatest elements of each segment in descending order, their indices in this slice, and
    /// the offsets of the segments in those two. A shorter segment gives all that it has. Stable: of
    /// equal elements the first are chosen, and come first.
    ///
    /// Floats are ordered as `total_cmp` does, and the offsets are those of
    /// [`segmented_sort`](Self::segmented_sort). It waits. With numbers and a `k` of up to 128, it
    /// reads the data once and needs less than its size in extra memory. Otherwise it
    /// sorts a copy, with 8 bytes more for each element.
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
        offsets: &DeviceSlice<usize>,
    ) -> Result<(DeviceVec<T>, DeviceVec<usize>, DeviceVec<usize>)> {
        let _call = self.queue().mark_call();
        with_offsets(offsets, self.queue(), self.len(), |checked| {
            // The range puts the result on this slice's queue.
            let ends = self.queue().range(0..offsets.len()).zip(offsets.iter().with_previous());
            let kept = func!(|(_, (start, end)): (usize, (usize, usize))| k.min(end - start));
            let starts = ends.map(kept).inclusive_scan(func!(|a: usize, b: usize| a + b))?;
            let indices = match self.best_of_each(k, checked, &starts)? {
                Some(indices) => indices,
                None => self.best_by_sorting(offsets, &starts)?,
            };
            // SAFETY: each index is one of this slice's, or zero if that is not empty.
            Ok((unsafe { pick(self, &indices) }?, indices, starts))
        })
    }

    fn best_of_each(
        &self,
        k: usize,
        offsets: Offsets<'_>,
        starts: &DeviceSlice<usize>,
    ) -> Result<Option<DeviceVec<usize>>> {
        let room = self.len().min(k.saturating_mul(offsets.segments()));
        let best = Buffer::new(self.queue(), room, size_of::<usize>())?;
        let regions = [starts.region(), best.region(room)];
        // SAFETY: the starts are those sums, whose last is at most `room` if the offsets are good.
        if !unsafe { primitives::top_of_segments(self, offsets, k, regions) }? {
            return Ok(None);
        }
        let len = starts.get(offsets.segments())?.min(room);
        // SAFETY: good offsets fill the buffer up to the last start, and bad ones all of it.
        trimmed(unsafe { DeviceVec::from_buffer(best, len) }).map(Some)
    }

    fn best_by_sorting(
        &self,
        offsets: &DeviceSlice<usize>,
        starts: &DeviceSlice<usize>,
    ) -> Result<DeviceVec<usize>> {
        let mut order = self.queue().range(0..self.len()).collect()?;
        self.try_clone()?.sort_segments_with(&mut order, offsets, true)?;
        let places = self.queue().range(0..starts.get(starts.len() - 1)?);
        let nexts = starts.upper_bounds(places)?;
        let source = func!(
            |(place, next): (usize, usize)| order[offsets[next - 1] + place - starts[next - 1]]
        );
        nexts.iter().enumerate().map(source).collect()
    }
}
