//! Where each row starts and ends in its text.

use super::text::Text;
use crate::algorithms::kept;
use crate::iter::{Dense, Enumerate, Producer, Spacing};
use crate::lang::{Span, Unchecked, Writer};
use crate::runtime::Region;
use crate::{Action, DeviceIterator, DeviceVec, Element, Func, Queue, Result, func};

/// No span ends before it starts, or past the text. The writer sees to that, so it holds after a failed check too.
#[derive(Debug)]
pub(super) struct Spans {
    /// For each row, one with both ends as its halves. From 4 GiB of text on, one for each end.
    words: DeviceVec<u64>,
    text_len: usize,
}

/// Two words, aligned for one store.
#[derive(Clone, Copy, Element)]
#[repr(align(16))]
struct Pair(u64, u64);

fn is_wide(text_len: usize) -> bool {
    u32::try_from(text_len).is_err()
}

impl Spans {
    /// # Safety
    ///
    /// The [`writer`](Self::writer) is given each row before any is read.
    #[inline]
    pub(super) unsafe fn unwritten(text: &Text, len: usize) -> Result<Self> {
        let (queue, text_len) = (text.bytes().queue(), text.bytes().len());
        let words = len.saturating_mul(1 + usize::from(is_wide(text_len)));
        // SAFETY: the caller's promise.
        Ok(Self { words: unsafe { DeviceVec::build(queue, words, |_| Ok(())) }?, text_len })
    }

    /// Stores `spans`, each cut down to the text.
    pub(super) fn collect<I: Producer<Yield = Span>>(text: &Text, spans: I) -> Result<Self> {
        if const { I::Spacing::HAS_GAPS } {
            Self::of_dense(text, kept(&spans)?.iter())
        } else {
            Self::of_dense(text, spans)
        }
    }

    fn of_dense(text: &Text, spans: impl Producer<Yield = Span>) -> Result<Self> {
        // SAFETY: each position has an item and writes its own row, even if a check of the iterator's fails.
        unsafe {
            let this = Self::unwritten(text, spans.span()?)?;
            let put = this.writer();
            Enumerate(spans).for_each(func!(move |(row, span): (usize, Span)| put(row, span)))?;
            Ok(this)
        }
    }

    /// As [`collect`](Self::collect), and also stores what comes with each span.
    pub(super) fn unzip<T: Element>(
        text: &Text,
        rows: impl Dense<Yield = (Span, T)>,
    ) -> Result<(Self, DeviceVec<T>)> {
        let len = rows.span()?;
        // SAFETY: as in `of_dense`, for both.
        unsafe {
            let this = Self::unwritten(text, len)?;
            let put = this.writer();
            let values = DeviceVec::build(text.bytes().queue(), len, |values| {
                let values = Writer::<T>::new(values);
                Enumerate(rows).for_each(func!(move |(row, (span, value)): (usize, (Span, T))| {
                    put(row, span);
                    values.write(row, value);
                }))
            })?;
            Ok((this, values))
        }
    }

    pub(super) fn len(&self) -> usize {
        self.words.len() >> u32::from(is_wide(self.text_len))
    }

    #[inline]
    pub(super) fn copy_to(&self, queue: &Queue) -> Result<Self> {
        Ok(Self { words: self.words.copy_to(queue)?, ..*self })
    }

    /// # Safety
    ///
    /// It is called only with rows below the length, and by one lane for each. Nothing else uses the spans.
    #[inline]
    pub(super) unsafe fn writer(&self) -> impl Action<(usize, Span)> + Copy {
        let (text_len, is_wide) = (self.text_len, is_wide(self.text_len));
        // SAFETY: the caller's promise.
        let words = unsafe { Writer::<u64>::new(self.words.region()) };
        func!(move |row: usize, (start, end): Span| {
            let end = end.min(text_len) as u64;
            let start = (start as u64).min(end);
            if is_wide {
                words.write(2 * row, start);
                words.write(2 * row + 1, end);
            } else {
                words.write(row, start | end << 32);
            }
        })
    }

    /// Writes an even row and the next, in one store if they fit. A GPU's scattered stores cost by their number.
    ///
    /// # Safety
    ///
    /// As for [`writer`](Self::writer), and the spans lie within the text.
    #[inline]
    pub(super) unsafe fn pair_writer(&self) -> impl Action<(usize, [Span; 2])> + Copy {
        let (is_wide, region) = (is_wide(self.text_len), self.words.region());
        // SAFETY: the caller's promise. The words are aligned as their allocation is.
        let pairs = unsafe { Writer::<Pair>::new(Region { len: region.len / 2, ..region }) };
        func!(move |row: usize, spans: [Span; 2]| {
            let [first, second] = spans.map(|(start, end)| Pair(start as u64, end as u64));
            if is_wide {
                pairs.write(row, first);
                pairs.write(row + 1, second);
            } else {
                pairs.write(row >> 1, Pair(first.0 | first.1 << 32, second.0 | second.1 << 32));
            }
        })
    }

    /// # Safety
    ///
    /// It is called only with rows below the length.
    #[inline]
    pub(super) unsafe fn reader(&self) -> impl Func<(usize,), Output = Span> + Copy {
        let is_wide = is_wide(self.text_len);
        // SAFETY: the caller's promise, and the words are borrowed.
        let words = unsafe { Unchecked::<u64>::new(self.words.region()) };
        func!(move |row: usize| {
            if is_wide {
                (words[2 * row] as usize, words[2 * row + 1] as usize)
            } else {
                let both = words[row];
                (both as u32 as usize, (both >> 32) as usize)
            }
        })
    }

    #[inline]
    pub(super) fn iter(&self) -> impl Dense<Yield = Span> + Clone {
        // SAFETY: the range is that of the rows.
        self.words.queue().range(0..self.len()).map(unsafe { self.reader() })
    }
}
