//! Reduces and scans the segments that offsets mark out.

mod checked;
mod given;
mod sort;

pub use self::checked::Segments;
use self::checked::survey;
pub(super) use self::checked::surveyed;
pub use self::given::SegmentOffsets;
pub(super) use self::given::{Given, Gives};
use super::runs;
use crate::iter::Dense;
use crate::lang::Unchecked;
use crate::primitives::{self, Offsets};
use crate::{
    DeviceIterator, DeviceSlice, DeviceVec, Element, ErrorKind, Func, Ordered, Queue, Result, func,
};

/// Runs `work`, whose primitives check the offsets. If they are bad, the error names the first that is.
fn with_offsets<R>(
    offsets: Given<'_>,
    queue: &Queue,
    len: usize,
    work: impl FnOnce(Offsets<'_>) -> Result<R>,
) -> Result<R> {
    work(offsets.of_elements(queue, len)?).map_err(|error| match error.kind() {
        ErrorKind::InvalidInput => survey(offsets.slice, len).err().unwrap_or(error),
        _ => error,
    })
}

/// For each of the positions of `values`, whether a segment starts there.
fn mark_starts(values: &impl Dense, offsets: Given<'_>) -> Result<DeviceVec<bool>> {
    with_offsets(offsets, values.home(), values.span()?, |offsets| offsets.starts(values.home()))
}

pub(super) fn reduce<T: Element>(
    values: impl Dense<Yield = T>,
    offsets: Given<'_>,
    init: T,
    op: impl Func<(T, T), Output = T>,
) -> Result<DeviceVec<T>> {
    // SAFETY: the offsets are for the span.
    with_offsets(offsets, values.home(), values.span()?, |offsets| unsafe {
        primitives::reduce_segments(&values, offsets, &init, &op)
    })
}

pub(super) fn inclusive_scan<T: Element>(
    values: impl Dense<Yield = T>,
    offsets: Given<'_>,
    op: impl Func<(T, T), Output = T>,
) -> Result<DeviceVec<T>> {
    runs::inclusive_scan(mark_starts(&values, offsets)?.iter().zip(values), op)
}

pub(super) fn exclusive_scan<T: Element>(
    values: impl Dense<Yield = T>,
    offsets: Given<'_>,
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
