//! The calls that read each row with a closure, or pick rows. None copies text.

use std::ops::Range;

use super::{DeviceStrings, Spans};
use crate::iter::Dense;
use crate::lang::{OfSpan, Pure, Span};
use crate::{
    DeviceIterator, DeviceVec, Element, Func, IndexedIterator, Integer, Result, device_fn, func,
};

/// The rows of a column, from [`DeviceStrings::iter`].
///
/// A `&[u8]` cannot be stored, so a chain's first closure makes an element of it. The chain then goes on as any other.
/// One lane runs that closure for a whole row.
#[derive(Clone, Copy, Debug)]
#[must_use = "iterators are lazy"]
pub struct StringRows<'a>(&'a DeviceStrings);

impl<'a> StringRows<'a> {
    /// As [`DeviceIterator::map`], with a closure that takes a `&[u8]`.
    pub fn map<B: Element, F>(self, f: F) -> impl IndexedIterator<Item = B> + use<'a, B, F>
    where
        F: for<'s> Func<(&'s [u8],), Output = B>,
    {
        // SAFETY: the spans are those of the text.
        let f = unsafe { OfSpan::<F, B>::new(self.0.bytes(), f) };
        self.0.spans.iter().map(func!(move |span: Span| f(span)))
    }

    /// As [`DeviceIterator::filter_map`], with a closure that takes a `&[u8]`.
    pub fn filter_map<B: Element, F>(self, f: F) -> impl DeviceIterator<Item = B> + use<'a, B, F>
    where
        F: for<'s> Pure<(&'s [u8],), Return = Option<B>>,
    {
        // SAFETY: the spans are those of the text.
        let f = unsafe { OfSpan::<F, Option<B>>::new(self.0.bytes(), f) };
        self.0.spans.iter().filter_map(func!(move |span: Span| f(span)))
    }
}

/// The span of a range of a row, which has to lie within it.
#[device_fn]
#[inline]
fn part(text: &[u8], (start, end): Span, range: Range<usize>) -> Span {
    let (row, first) = (&text[start..end], start + range.start);
    (first, first + row[range].len())
}

impl DeviceStrings {
    /// Starts a lazy chain over the rows.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let words = Queue::global()?.upload_strings(["to", "be", "or", "not"])?;
    /// assert_eq!(words.iter().map(func!(|word: &[u8]| word.len())).sum()?, 9);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn iter(&self) -> StringRows<'_> {
        StringRows(self)
    }

    /// The part of each row that `range_of` names. A range that does not lie within its row is `OutOfBounds`.
    ///
    /// Copies no text, and waits outside a [batch](crate::Queue::batch).
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let dates = Queue::global()?.upload_strings(["2001-09-09", "1970-01-01"])?;
    /// assert_eq!(dates.substrings(func!(|_date: &[u8]| 0..4))?.to_vec()?, [b"2001", b"1970"]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[track_caller]
    pub fn substrings<F>(&self, range_of: F) -> Result<Self>
    where
        F: for<'s> Pure<(&'s [u8],), Return = Range<usize>>,
    {
        let (_call, text) = (self.queue().mark_call(), self.bytes());
        // SAFETY: the spans are those of the text.
        let range_of = unsafe { OfSpan::<F, Range<usize>>::new(text, range_of) };
        let spans = self.spans.iter();
        self.with_spans(spans.map(func!(move |span: Span| part(text, span, range_of(span)))))
    }

    /// As [`substrings`](Self::substrings), with a closure that also gives a value for each row. So a line's key and its
    /// number take one search, and one pass over the text.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// use warpline::text::{find, parse_integer};
    ///
    /// let lines = Queue::global()?.upload_strings(["pear=3", "fig=12"])?;
    /// let (fruits, counts) = lines.substrings_with(func!(|line: &[u8]| {
    ///     let at = find(line, b"=").expect("no sign");
    ///     (0..at, parse_integer::<u32>(&line[at + 1..]).expect("no count"))
    /// }))?;
    /// assert_eq!((fruits.get(1)?, counts.to_vec()?), (b"fig".to_vec(), vec![3, 12]));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[track_caller]
    pub fn substrings_with<T: Element, F>(&self, parse: F) -> Result<(Self, DeviceVec<T>)>
    where
        F: for<'s> Pure<(&'s [u8],), Return = (Range<usize>, T)>,
    {
        let (_call, text) = (self.queue().mark_call(), self.bytes());
        // SAFETY: the spans are those of the text.
        let parse = unsafe { OfSpan::<F, (Range<usize>, T)>::new(text, parse) };
        let rows = self.spans.iter().map(func!(move |span: Span| {
            let (range, value) = parse(span);
            (part(text, span, range), value)
        }));
        let (spans, values) = Spans::unzip(&self.text, rows)?;
        Ok((Self { text: self.text.clone(), spans }, values))
    }

    /// The rows that pass `keep`, in order.
    ///
    /// Copies no text. Needs 16 bytes for each row while it runs, and waits.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let words = Queue::global()?.upload_strings(["to", "be", "or"])?;
    /// assert_eq!(words.filter(func!(|word: &[u8]| word.contains(&b'o')))?.to_vec()?, [b"to", b"or"]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn filter<F: for<'s> Func<(&'s [u8],), Output = bool>>(&self, keep: F) -> Result<Self> {
        // SAFETY: the spans are those of the text.
        let keep = unsafe { OfSpan::<F, bool>::new(self.bytes(), keep) };
        self.with_spans(self.spans.iter().filter(func!(move |span: Span| keep(span))))
    }

    /// The rows at `indices`, in their order. Indices are of any integer type, and may repeat. One that is negative or too
    /// large is `OutOfBounds`.
    ///
    /// Copies no text, and waits outside a [batch](crate::Queue::batch). Filtered indices cost what
    /// [`filter`](Self::filter) does.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let words = queue.upload_strings(["to", "be", "or"])?;
    /// assert_eq!(words.gather(queue.upload(&[2, 0])?.iter())?.to_vec()?, [b"or", b"to"]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[track_caller]
    pub fn gather<I: Integer>(&self, indices: impl DeviceIterator<Item = I>) -> Result<Self> {
        let (_call, strings, len) = (indices.home().mark_call(), self, self.len());
        // SAFETY: the closure compares each row with the length.
        let span_of = unsafe { self.spans.reader() };
        self.with_spans(indices.map(func!(|index: I| {
            let row = index as usize;
            // A row that is not there fails its check.
            if row < len { span_of(row) } else { (0, strings[row].len()) }
        })))
    }

    /// Each row, or an empty one where `keeps` is false.
    #[cfg(feature = "arrow")]
    pub(crate) fn kept_or_empty(&self, keeps: impl IndexedIterator<Item = bool>) -> Result<Self> {
        let kept = func!(|(span, keeps): (Span, bool)| if keeps { span } else { (0, 0) });
        self.with_spans(self.spans.iter().zip(keeps).map(kept))
    }

    #[inline]
    pub(super) fn lens(&self) -> impl Dense<Yield = usize> {
        self.spans.iter().map(func!(|(start, end): Span| end - start))
    }
}
