//! Offsets that have been checked once, and the check.

use std::ops::Range;

use super::Given;
use crate::lang::cast;
use crate::primitives::{Law, Offsets, reduce};
use crate::runtime::Lengths;
use crate::{
    DeviceIterator, DeviceSlice, DeviceVec, Error, ErrorKind, Integer, Queue, Result, func,
};

/// Offsets that have been checked, so that a segmented call need not wait to check them again.
///
/// Every segmented call takes it in place of offsets. Data of another length than that of its
/// [`range`](Self::range) is `InvalidInput`.
///
/// ```
/// use warpline::{Segments, prelude::*};
///
/// let queue = Queue::global()?;
/// let mut v = queue.upload(&[9, 3, 1, 8, 2, 0])?;
/// let lists = Segments::from_offsets(&queue.upload(&[1u32, 3, 5])?)?;
/// v.slice_mut(lists.range())?.segmented_sort(&lists)?;
/// assert_eq!(v.to_vec()?, [9, 1, 3, 2, 8, 0]);
///
/// let rows = Segments::even(&queue, 2, 3)?;
/// assert_eq!(v.iter().segmented_reduce(&rows, 0, func!(|a: i32, b: i32| a + b))?.to_vec()?, [13, 10]);
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Debug)]
pub struct Segments {
    offsets: DeviceVec<usize>,
    /// The first of the given offsets.
    first: usize,
    lengths: Lengths,
}

impl Segments {
    /// The segments `offsets[i]..offsets[i + 1]`, with the first offset subtracted from all.
    ///
    /// No offsets, or one that falls or is no `usize`, are `InvalidInput`. It keeps 8 bytes for each, and waits.
    pub fn from_offsets<I: Integer>(offsets: &DeviceSlice<I>) -> Result<Self> {
        if offsets.is_empty() {
            let message = "segments need one more offset than their number, but there are none";
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        let is_wrong = func!(|(previous, offset): (I, I)| {
            offset < previous || offset < I::ZERO || offset as usize as I != offset
        });
        if let Some(i) = offsets.iter().with_previous().position(is_wrong)? {
            let (count, offset) = (offsets.len(), offsets.get(i)?);
            let message = format!(
                "offsets must be indices that never fall, but offset {i} of {count} is {offset:?}"
            );
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        let (first, last): (usize, usize) =
            (cast(offsets.get(0)?), cast(offsets.get(offsets.len() - 1)?));
        let offsets = offsets.iter().map(func!(|offset: I| offset as usize - first)).collect()?;
        let lengths = survey(&offsets, last - first)?;
        Ok(Self { offsets, first, lengths })
    }

    /// `count` segments of `len` elements each, as the rows of a matrix are.
    ///
    /// More elements than a `usize` counts are `InvalidInput`. It keeps 8 bytes for each segment, and does not wait.
    pub fn even(queue: &Queue, count: usize, len: usize) -> Result<Self> {
        if count.checked_mul(len).is_none() {
            let message =
                format!("{count} segments of {len} elements are more than a `usize` counts");
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        let offsets =
            queue.range(0..count.saturating_add(1)).map(func!(|i: usize| i * len)).collect()?;
        Ok(Self { offsets, first: 0, lengths: Lengths::even(count, len) })
    }

    /// The elements from the first of the given offsets to the last.
    pub fn range(&self) -> Range<usize> {
        self.first..self.first + self.lengths.total
    }

    /// The offsets, which rise from 0. There is one more than there are segments.
    ///
    /// ```
    /// # use warpline::{Segments, prelude::*};
    /// assert_eq!(Segments::even(&Queue::global()?, 2, 3)?.offsets().to_vec()?, [0, 3, 6]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn offsets(&self) -> &DeviceSlice<usize> {
        &self.offsets
    }

    pub(super) fn lengths(&self) -> Lengths {
        self.lengths
    }
}

/// Requires offsets that start at 0, never fall, and end at `len`. There is at least one. Waits.
pub(super) fn survey(offsets: &DeviceSlice<usize>, len: usize) -> Result<Lengths> {
    let count = offsets.len() - 1;
    let is_wrong = func!(|(i, (previous, offset)): (usize, (usize, usize))| {
        offset < previous
            || offset > len
            || (i == 0 && offset != 0)
            || (i == count && offset != len)
    });
    let steps = offsets.iter().with_previous().enumerate();
    let extremes = steps.map(func!(|step: (usize, (usize, usize))| {
        let (i, (previous, offset)) = step;
        let first_wrong = if is_wrong(step) { i } else { usize::MAX };
        (if i == 0 { usize::MAX } else { offset - previous }, offset - previous, first_wrong)
    }));
    let join = func!(|a: (usize, usize, usize), b: (usize, usize, usize)| (
        a.0.min(b.0),
        a.1.max(b.1),
        a.2.min(b.2)
    ));
    let (shortest, longest, i) =
        reduce(&extremes, &join, Law::Commutes)?.expect("there is an offset");
    if i == usize::MAX {
        return Ok(Lengths { count, total: len, shortest, longest });
    }
    let (count, offset) = (offsets.len(), offsets.get(i)?);
    let message = format!(
        "offsets must rise from 0 to the length, {len}, but offset {i} of {count} is {offset}"
    );
    Err(Error::new(ErrorKind::InvalidInput, message))
}

/// The offsets of `len` elements on `queue`, with their lengths. Waits unless those are known. Bad offsets
/// also fail the queue's batch.
pub(in crate::algorithms) fn surveyed<'a>(
    offsets: Given<'a>,
    queue: &Queue,
    len: usize,
) -> Result<Offsets<'a>> {
    let unchecked = offsets.of_elements(queue, len)?;
    if unchecked.lengths.is_some() {
        return Ok(unchecked);
    }
    let lengths = survey(offsets.slice, len).inspect_err(|error| {
        if error.kind() == ErrorKind::InvalidInput {
            queue.fail_batch(error);
        }
    })?;
    // SAFETY: they have just been checked, and are borrowed.
    Ok(unsafe { unchecked.knowing(lengths) })
}
