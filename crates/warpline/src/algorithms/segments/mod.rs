//! Reduces and scans the segments that a slice of offsets marks out.

mod sort;

use super::runs;
use crate::iter::Dense;
use crate::lang::{Unchecked, Writer};
use crate::{
    DeviceIterator, DeviceSlice, DeviceVec, Element, Error, ErrorKind, Func, Ordered, Result, func,
    primitives,
};

/// Requires offsets that start at 0, never fall, and end at `len`. Waits.
pub(super) fn check_offsets(offsets: &DeviceSlice<usize>, len: usize) -> Result<()> {
    let invalid = |found: String| {
        let message = format!("offsets must rise from 0 to the length, {len}, but {found}");
        Err(Error::new(ErrorKind::InvalidInput, message))
    };
    let Some(last) = offsets.len().checked_sub(1) else { return invalid("there are none".into()) };
    let is_wrong = func!(|(i, (previous, offset)): (usize, (usize, usize))| {
        offset < previous || offset > len || (i == 0 && offset != 0) || (i == last && offset != len)
    });
    match offsets.iter().with_previous().enumerate().position(is_wrong)? {
        Some(i) => invalid(format!("offset {i} of {} is {}", offsets.len(), offsets.get(i)?)),
        None => Ok(()),
    }
}

/// For each of the positions of `values`, whether a segment starts there.
fn mark_starts(values: &impl Dense, offsets: &DeviceSlice<usize>) -> Result<DeviceVec<bool>> {
    values.home().check_device(offsets.queue())?;
    let len = values.span()?;
    check_offsets(offsets, len)?;
    let starts = values.home().zeros::<bool>(len)?;
    // SAFETY: the offsets rise to `len`, so segments that are not empty have distinct starts below it.
    let marks = unsafe { Writer::<bool>::new(starts.region()) };
    offsets.iter().with_previous().for_each(func!(|(start, end): (usize, usize)| {
        if start < end {
            marks.write(start, true);
        }
    }))?;
    Ok(starts)
}

pub(super) fn reduce<T: Element>(
    values: impl Dense<Yield = T>,
    offsets: &DeviceSlice<usize>,
    init: T,
    op: impl Func<(T, T), Output = T>,
) -> Result<DeviceVec<T>> {
    let starts = mark_starts(&values, offsets)?;
    let segments = offsets.len() - 1;
    let input = starts.iter().zip(values).map(func!(|(starts, x): (bool, T)| (starts, starts, x)));
    // SAFETY: each segment that is not empty is one run, and the first of them starts at 0.
    let (_, totals) = unsafe { runs::reduce(input, &op, segments) }?;

    // A segment's total comes after those of the earlier segments that are not empty.
    let is_filled =
        offsets.iter().adjacent_pairs().map(func!(|(a, b): (usize, usize)| (a < b) as usize));
    // SAFETY: there is a total for each segment that is counted, and the scan fills the new region.
    unsafe {
        let filled = Unchecked::<T>::new(totals.region());
        let result = func!(|_: usize, before: usize, after: usize| {
            if after == before { init } else { op(init, filled[before]) }
        });
        DeviceVec::build(starts.queue(), segments, |out| {
            primitives::scan(&is_filled, &func!(|a: usize, b: usize| a + b), Some(&0), &result, out)
        })
    }
}

pub(super) fn inclusive_scan<T: Element>(
    values: impl Dense<Yield = T>,
    offsets: &DeviceSlice<usize>,
    op: impl Func<(T, T), Output = T>,
) -> Result<DeviceVec<T>> {
    runs::inclusive_scan(mark_starts(&values, offsets)?.iter().zip(values), op)
}

pub(super) fn exclusive_scan<T: Element>(
    values: impl Dense<Yield = T>,
    offsets: &DeviceSlice<usize>,
    init: T,
    op: impl Func<(T, T), Output = T>,
) -> Result<DeviceVec<T>> {
    runs::exclusive_scan(mark_starts(&values, offsets)?.iter().zip(values), init, op)
}

impl<T: Ordered> DeviceSlice<T> {
    /// The offsets of the runs of neighbours that are equal by `==`: each run's start, and then the
    /// length. An empty slice gives `[0]`.
    ///
    /// Needs 8 bytes for each element while it runs, and waits. With [`Iter::dedup`](crate::iter::Iter::dedup)
    /// it is a run-length encoding:
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(b"aabccc")?;
    /// let offsets = v.run_offsets()?;
    /// let lengths = offsets.iter().skip(1) - offsets.iter().take(offsets.len() - 1);
    /// assert_eq!(v.iter().dedup().collect()?.to_vec()?, b"abc");
    /// assert_eq!(lengths.collect()?.to_vec()?, [2, 1, 3]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn run_offsets(&self) -> Result<DeviceVec<usize>> {
        self.run_offsets_by(func!(|a: T, b: T| a == b))
    }
}

impl<T: Element> DeviceSlice<T> {
    /// The offsets of the runs in which `same(previous, element)` holds, as [`slice::chunk_by`] finds
    /// them: each run's start, and then the length. An empty slice gives `[0]`.
    ///
    /// They suit [`segmented_reduce`](crate::IndexedIterator::segmented_reduce) and the segmented scans, which
    /// then work by key under any test. Needs 8 bytes for each element while it runs, and waits.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(&[1, 2, 2, 0, 5])?;
    /// assert_eq!(v.run_offsets_by(func!(|a: i32, b: i32| a <= b))?.to_vec()?, [0, 3, 5]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn run_offsets_by(
        &self,
        same: impl Func<(T, T), Output = bool>,
    ) -> Result<DeviceVec<usize>> {
        let len = self.len();
        // SAFETY: the closure reads only on both sides of an offset between 0 and `len`.
        let elements = unsafe { Unchecked::<T>::new(self.region()) };
        let is_edge = func!(|i: usize| i == 0 || i == len || !same(elements[i - 1], elements[i]));
        self.queue().range(0..len + 1).filter(is_edge).collect()
    }
}
