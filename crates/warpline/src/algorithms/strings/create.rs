//! Makes a column of the host's strings, of offsets, or of what a closure gives.

use super::{DeviceStrings, Spans, Text};
use crate::algorithms::expand::flat_map;
use crate::iter::Producer;
use crate::lang::{Expands, Span};
use crate::{
    DeviceIterator, DeviceSlice, DeviceVec, Element, Error, ErrorKind, Integer, Queue, Result, func,
};

impl Queue {
    /// Copies strings, or any other runs of bytes, into a new column. It first joins them on the host.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let words = Queue::global()?.upload_strings("to be or".split(' '))?;
    /// assert_eq!(words.to_vec()?, [b"to", b"be", b"or"]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn upload_strings(
        &self,
        items: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Result<DeviceStrings> {
        let (mut offsets, mut bytes) = (vec![0], Vec::new());
        for item in items {
            bytes.extend_from_slice(item.as_ref());
            offsets.push(bytes.len());
        }
        DeviceStrings::between(&self.upload::<usize>(&offsets)?, self.upload(&bytes)?)
    }
}

impl DeviceStrings {
    /// The rows `bytes[offsets[i]..offsets[i + 1]]`, as Arrow lays strings out. The first offset need not be 0, nor the
    /// last the length.
    ///
    /// No offsets, or one that is negative, falls or passes the end, are `InvalidInput`. Copies no text, and waits.
    ///
    /// ```
    /// # use warpline::{DeviceStrings, prelude::*};
    /// let queue = Queue::global()?;
    /// let rows = DeviceStrings::from_offsets(&queue.upload(&[0, 2, 2, 3])?, queue.upload(b"abc")?)?;
    /// assert_eq!(rows.to_vec()?, [&b"ab"[..], b"", b"c"]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn from_offsets<I: Integer>(
        offsets: &DeviceSlice<I>,
        bytes: DeviceVec<u8>,
    ) -> Result<Self> {
        bytes.queue().check_device(offsets.queue())?;
        let (count, len) = (offsets.len(), bytes.len());
        if count == 0 {
            let message = "strings need one more offset than their number, but there are none";
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        let is_wrong = func!(|(previous, offset): (I, I)| {
            offset < previous || offset < I::ZERO || offset as u64 > len as u64
        });
        if let Some(i) = offsets.iter().with_previous().position(is_wrong)? {
            let offset = offsets.get(i)?;
            let message = format!(
                "offsets must never fall, and lie within the {len} bytes, but offset {i} of {count} is {offset:?}"
            );
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        Self::between(offsets, bytes)
    }

    /// A new string for each of `items`. The closure gives its bytes as one for
    /// [`flat_map`](DeviceIterator::flat_map) does: it ends in a mapped range or slice.
    ///
    /// The bytes are made in parallel, so a long row holds nothing up. Needs about 32 bytes and a copy of each item while
    /// it runs, and waits. If a check fails while a byte is made, the error's position counts bytes, not rows.
    ///
    /// ```
    /// # use warpline::{DeviceStrings, prelude::*};
    /// let queue = Queue::global()?;
    /// let words = queue.upload_strings(["to", "be"])?;
    /// let shouted = func!(|i: usize| words[i].iter().map(|byte| byte.to_ascii_uppercase()));
    /// assert_eq!(DeviceStrings::from_fn(queue.range(0..2), shouted)?.to_vec()?, [b"TO", b"BE"]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[track_caller]
    pub fn from_fn<T: Element>(
        items: impl DeviceIterator<Item = T>,
        bytes_of: impl Expands<T, Item = u8>,
    ) -> Result<Self> {
        let _call = items.home().mark_call();
        let (offsets, bytes) = joined(items, bytes_of)?;
        Self::between(&offsets, bytes)
    }

    /// The rows between neighbouring offsets.
    pub(super) fn between<I: Integer>(
        offsets: &DeviceSlice<I>,
        bytes: DeviceVec<u8>,
    ) -> Result<Self> {
        let span = func!(|(start, end): (I, I)| (start as usize, end as usize));
        Self::of_spans(bytes, offsets.iter().adjacent_pairs().map(span))
    }

    /// These parts of `bytes`, each cut down to what there is of it.
    pub(crate) fn of_spans(
        bytes: DeviceVec<u8>,
        spans: impl Producer<Yield = Span>,
    ) -> Result<Self> {
        let text = Text::new(bytes)?;
        Ok(Self { spans: Spans::collect(&text, spans)?, text })
    }
}

/// The bytes of all items in a row, after where each item's start and the last one's end.
pub(super) fn joined<T: Element>(
    items: impl Producer<Yield = T>,
    bytes_of: impl Expands<T, Item = u8>,
) -> Result<(DeviceVec<usize>, DeviceVec<u8>)> {
    let nth = bytes_of.into_nth();
    let bytes = flat_map(&items, &nth)?.collect()?;
    let lens = (&items).map(func!(|item: T| nth(item, usize::MAX).0));
    // A scan repeats its chain's text many times, and would take twice as long to compile.
    let lens = items.home().repeat(0, 1).chain(lens).collect()?;
    Ok((lens.iter().inclusive_scan(func!(|a: usize, b: usize| a + b))?, bytes))
}
