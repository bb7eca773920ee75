//! The calls that copy the rows' bytes.

use std::sync::Arc;

use super::create::joined;
use super::{DeviceStrings, Spans, Text};
use crate::lang::{Span, Unchecked};
use crate::{DeviceIterator, DeviceVec, Error, ErrorKind, Queue, Result, func};

/// Rows that fill less than one in so many bytes of their text are copied out of it before it is moved.
const SPARSE_SHARE: usize = 4;

impl DeviceStrings {
    /// Downloads the rows. Waits.
    ///
    /// Needs 16 bytes for each row, and the memory of [`compact`](Self::compact) if the rows are a small part of their text.
    #[inline]
    pub fn to_vec(&self) -> Result<Vec<Vec<u8>>> {
        let (spans, compact) = self.queue().rehearsed(|| {
            let compact = self.compact_if_sparse()?;
            Ok((compact.as_ref().unwrap_or(self).spans.iter().collect()?, compact))
        })?;
        let (spans, bytes) = (spans.to_vec()?, compact.as_ref().unwrap_or(self).bytes().to_vec()?);
        Ok(spans.into_iter().map(|(start, end)| bytes[start..end].to_vec()).collect())
    }

    /// Downloads one row, or returns `OutOfBounds`. Waits.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// assert_eq!(Queue::global()?.upload_strings(["to", "be"])?.get(1)?, b"be");
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[inline]
    pub fn get(&self, row: usize) -> Result<Vec<u8>> {
        if row >= self.len() {
            let message = format!("row {row} is out of bounds for {} strings", self.len());
            return Err(Error::new(ErrorKind::OutOfBounds, message));
        }
        let (start, end) = self.spans.iter().skip(row).take(1).collect()?.get(0)?;
        self.bytes().slice(start..end)?.to_vec()
    }

    /// The rows' bytes one after another, and first the offsets that [`from_offsets`](Self::from_offsets) takes for them,
    /// which rise from 0. It costs what [`from_fn`](Self::from_fn) does.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let (offsets, bytes) = Queue::global()?.upload_strings(["to", "be"])?.to_offsets()?;
    /// assert_eq!((offsets.to_vec()?, bytes.to_vec()?), (vec![0, 2, 4], b"tobe".to_vec()));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[inline]
    pub fn to_offsets(&self) -> Result<(DeviceVec<usize>, DeviceVec<u8>)> {
        // SAFETY: the text is borrowed, and the closure reads only within a span of it.
        let bytes = unsafe { Unchecked::<u8>::new(self.bytes().region()) };
        joined(self.spans.iter(), func!(|(start, end): Span| (start..end).map(|at| bytes[at])))
    }

    /// The same rows in a text of their own, so that a large one that they are a small part of can be dropped. It costs
    /// what [`from_fn`](Self::from_fn) does.
    #[inline]
    pub fn compact(&self) -> Result<Self> {
        let (offsets, bytes) = self.to_offsets()?;
        Self::between(&offsets, bytes)
    }

    /// A copy that belongs to `queue`, on any device. Rows that are a small part of their text are copied without the rest. Waits.
    #[inline]
    pub fn copy_to(&self, queue: &Queue) -> Result<Self> {
        let compact = self.compact_if_sparse()?;
        let this = compact.as_ref().unwrap_or(self);
        Ok(Self {
            text: Text::new(this.bytes().copy_to(queue)?)?,
            spans: this.spans.copy_to(queue)?,
        })
    }

    /// These rows, and then those of `other`.
    ///
    /// If the two share their text, so does the result. Otherwise both texts are copied, or only the rows where they are
    /// a small part of one, and the call waits.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let both = queue.upload_strings(["to"])?.concat(&queue.upload_strings(["be"])?)?;
    /// assert_eq!(both.to_vec()?, [b"to", b"be"]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[inline]
    pub fn concat(&self, other: &Self) -> Result<Self> {
        self.queue().check_device(other.queue())?;
        if Arc::ptr_eq(&self.text, &other.text) {
            return self.followed_by(other, self.text.clone(), 0);
        }
        let compact = (self.compact_if_sparse()?, other.compact_if_sparse()?);
        let (first, second) =
            (compact.0.as_ref().unwrap_or(self), compact.1.as_ref().unwrap_or(other));
        let (shift, more) = (first.bytes().len(), second.bytes().len());
        let mut bytes = self.queue().zeros(shift + more)?;
        bytes.slice_mut(..shift)?.copy_from(first.bytes())?;
        bytes.slice_mut(shift..)?.copy_from(second.bytes())?;
        first.followed_by(second, Text::new(bytes)?, shift)
    }

    /// The rows of both in `text`, where the second one's text starts at `shift`.
    #[inline]
    fn followed_by(&self, other: &Self, text: Arc<Text>, shift: usize) -> Result<Self> {
        let moved =
            other.spans.iter().map(func!(|(start, end): Span| (start + shift, end + shift)));
        Ok(Self { spans: Spans::collect(&text, self.spans.iter().chain(moved))?, text })
    }

    #[inline]
    fn compact_if_sparse(&self) -> Result<Option<Self>> {
        let add = func!(|a: usize, b: usize| a.saturating_add(b));
        let used = self.lens().reduce(add)?.unwrap_or(0);
        (used < self.bytes().len() / SPARSE_SHARE).then(|| self.compact()).transpose()
    }
}
