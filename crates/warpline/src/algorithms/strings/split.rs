//! Cuts a text into rows.
//!
//! Neighbouring lanes read neighbouring blocks of 64 bytes, and each leaves a *mask*, with a bit for every byte at which a
//! separator starts. A scan of the masks tells each block how many rows end before it, and where the next one starts.
//! A lane then writes a span for each bit of its mask. So no lane's work depends on the length of a row.

use super::text::{BLOCK_BYTES, Block, first_bytes, first_lowest};
use super::{DeviceStrings, Spans, Text};
use crate::lang::Unchecked;
use crate::runtime::one_call;
use crate::{
    DeviceIterator, DeviceSlice, DeviceVec, Error, ErrorKind, Func, Result, device_fn, func,
};

/// Two words hold a separator, and four bits how far it reaches into the next block.
const MAX_SEPARATOR_BYTES: usize = 16;

impl DeviceStrings {
    /// The lines of `bytes`, as [`str::lines`] finds them. A line ends at `\n` or `\r\n`, which is not part of it, and the
    /// last one needs neither. No bytes have no lines.
    ///
    /// Copies no text. Needs 2 bytes for every 5 while it runs, and waits.
    ///
    /// ```
    /// # use warpline::{DeviceStrings, prelude::*};
    /// let lines = DeviceStrings::lines(Queue::global()?.upload(b"one\r\n\ntwo\n")?)?;
    /// assert_eq!(lines.to_vec()?, [&b"one"[..], b"", b"two"]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[inline]
    pub fn lines(bytes: DeviceVec<u8>) -> Result<Self> {
        let text = Text::new(bytes)?;
        let (mask_of, returns) = (masker(text.bytes().len(), flagger(b'\n')), flagger(b'\r'));
        let marks = func!(|(index, block): (usize, Block)| (
            mask_of((index, block)),
            block.map(|word| returns(word)) != [0; 8]
        ));
        let (masks, returns) = text.blocks().enumerate().map(marks).unzip()?;
        let spans = cut(&text, &masks, Separator::LineEnd(&returns))?;
        Ok(Self { text, spans })
    }

    /// The parts of `bytes` between separators, as [`str::split`] finds them: from the left, and one more than there are
    /// separators. It costs what [`lines`](Self::lines) does.
    ///
    /// A separator has 1 to 16 bytes, and any other is `InvalidInput`.
    ///
    /// ```
    /// # use warpline::{DeviceStrings, prelude::*};
    /// let parts = DeviceStrings::split(Queue::global()?.upload(b"a, b,c, ")?, ", ")?;
    /// assert_eq!(parts.to_vec()?, [&b"a"[..], b"b,c", b""]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn split(bytes: DeviceVec<u8>, separator: impl AsRef<[u8]>) -> Result<Self> {
        let (separator, len) = (separator.as_ref(), separator.as_ref().len());
        if !(1..=MAX_SEPARATOR_BYTES).contains(&len) {
            let message =
                format!("a separator has 1 to {MAX_SEPARATOR_BYTES} bytes, but this one has {len}");
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        let text = Text::new(bytes)?;
        let mut masks = masks(&text, flagger(separator[0]))?;
        if len > 1 {
            keep_whole(&text, &mut masks, separator)?;
            drop_overlaps(&mut masks, len as u32)?;
        }
        Ok(Self { spans: cut(&text, &masks, Separator::Bytes(len))?, text })
    }

    /// As [`split`](Self::split), where each of the bytes in `separators` is one.
    ///
    /// ```
    /// # use warpline::{DeviceStrings, prelude::*};
    /// let parts = DeviceStrings::split_any(Queue::global()?.upload(b"a b\t\nc")?, " \t\n")?;
    /// assert_eq!(parts.to_vec()?, [&b"a"[..], b"b", b"", b"c"]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn split_any(bytes: DeviceVec<u8>, separators: impl AsRef<[u8]>) -> Result<Self> {
        let flags = (0..=u8::MAX).map(|byte| u8::from(separators.as_ref().contains(&byte)));
        let (flags, text) = (bytes.queue().upload(&Vec::from_iter(flags))?, Text::new(bytes)?);
        // SAFETY: there is a flag for each byte.
        let flag = unsafe { Unchecked::<u8>::new(flags.region()) };
        let flagged = func!(|word: u64| u64::from_le_bytes(
            word.to_le_bytes().map(|byte| flag[byte as usize])
        ));
        Ok(Self { spans: cut(&text, &masks(&text, flagged)?, Separator::Bytes(1))?, text })
    }
}

#[derive(Clone, Copy)]
enum Separator<'a> {
    /// It has so many.
    Bytes(usize),
    /// It takes a `\r` before it along, and no empty row follows the last. Only the blocks that are marked here have one.
    LineEnd(&'a DeviceSlice<bool>),
}

/// A mask for each block. `flagged` makes 1 of each byte of a word that is marked, and 0 of the others.
fn masks(text: &Text, flagged: impl Func<(u64,), Output = u64>) -> Result<DeviceVec<u64>> {
    text.blocks().enumerate().map(masker(text.bytes().len(), flagged)).collect()
}

/// Gives the mask of a numbered block, in a text of `len` bytes.
fn masker(
    len: usize,
    flagged: impl Func<(u64,), Output = u64>,
) -> impl Func<((usize, Block),), Output = u64> {
    func!(move |(index, block): (usize, Block)| {
        // The product has the eight flags side by side in its top byte.
        let bits =
            block.map(|word| ((flagged(first_lowest(word)) * 0x0102_0408_1020_4080) >> 56) as u8);
        let (mask, left) = (u64::from_le_bytes(bits), len - index * BLOCK_BYTES);
        if left < BLOCK_BYTES { mask & ((1 << left) - 1) } else { mask }
    })
}

#[inline]
fn flagger(byte: u8) -> impl Func<(u64,), Output = u64> {
    const LOW_BITS: u64 = u64::from_ne_bytes([0x7f; 8]);
    let wanted = u64::from_ne_bytes([byte; 8]);
    func!(move |word: u64| {
        let differences = word ^ wanted;
        !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS) >> 7
    })
}

/// Keeps the bits at which all of `separator` starts.
#[inline]
fn keep_whole(text: &Text, masks: &mut DeviceVec<u64>, separator: &[u8]) -> Result<()> {
    let (len, text_len, word_at) = (separator.len(), text.bytes().len(), text.word_at());
    let wanted = separator.iter().rfold(0, |later: u128, &byte| later << 8 | u128::from(byte));
    let (low, high) = (wanted as u64, (wanted >> 64) as u64);
    masks.iter_mut().enumerate().for_each(func!(|(index, mask): (usize, &mut u64)| {
        let mut rest = *mask;
        while rest != 0 {
            let bit = rest.trailing_zeros();
            let at = index * BLOCK_BYTES + bit as usize;
            let is_whole = at + len <= text_len
                && first_bytes(word_at(at), len) == low
                && first_bytes(word_at(at + 8), len.saturating_sub(8)) == high;
            *mask ^= (!is_whole as u64) << bit;
            rest &= rest - 1;
        }
    }))
}

/// Takes separators of `len` bytes from the left, in a block of which an earlier one `covers` so many bytes. Gives their
/// mask, and what the last one covers of the next block.
#[device_fn]
#[inline]
fn from_the_left(mask: u64, covers: u32, len: u32) -> (u64, u32) {
    let (mut taken, mut free) = (0, covers);
    while free < 64 && mask >> free != 0 {
        let bit = free + (mask >> free).trailing_zeros();
        taken |= 1 << bit;
        free = bit + len;
    }
    (taken, free.saturating_sub(64))
}

/// Drops the separators that start within an earlier one, as the second `aa` of `aaa` does.
///
/// A block turns what is covered of it into what is covered of the next. That is a table of 16 entries of 4 bits, and a
/// scan composes the tables.
#[inline]
fn drop_overlaps(masks: &mut DeviceVec<u64>, len: u32) -> Result<()> {
    let table_of = func!(|mask: u64| {
        (0..len)
            .map(|covers| (from_the_left(mask, covers, len).1 as u64) << (4 * covers))
            .sum::<u64>()
    });
    let compose = func!(|first: u64, second: u64| {
        let entry = |index: u32| (second >> (4 * (first >> (4 * index) & 15))) & 15;
        (0..len).map(|index| entry(index) << (4 * index)).sum::<u64>()
    });
    let before = masks.iter().map(table_of).collect()?.iter().exclusive_scan(0, compose)?;
    masks.iter_mut().zip(before.iter()).for_each(func!(|(mask, table): (&mut u64, u64)| {
        *mask = from_the_left(*mask, table as u32 & 15, len).0;
    }))
}

/// The number of rows that have ended, and the start of the next.
type Progress = (usize, usize);

/// The spans between the separators that `masks` mark, all of which lie within the text.
#[inline]
fn cut(text: &Text, masks: &DeviceVec<u64>, separator: Separator<'_>) -> Result<Spans> {
    let _call = one_call();
    let (len, none) = (text.bytes().len(), masks.queue().zeros::<bool>(0)?);
    let (is_lines, width, returns) = match separator {
        Separator::Bytes(width) => (false, width, &*none),
        Separator::LineEnd(returns) => (true, 1, returns),
    };
    let own = masks.iter().enumerate().map(func!(|(index, mask): (usize, u64)| {
        let last = (index + 1) * BLOCK_BYTES - 1 - mask.leading_zeros() as usize;
        (mask.count_ones() as usize, if mask == 0 { 0 } else { last + width })
    }));
    let through =
        own.inclusive_scan(func!(|a: Progress, b: Progress| (a.0 + b.0, a.1.max(b.1))))?;
    let (ended, last_start) = through.get(through.len() - 1)?;
    let rows = ended + usize::from(!is_lines || last_start < len);

    // SAFETY: the wait above has reported any failed check of a batch, and no closure here has one. So each block writes
    // the rows that the scan has counted for it, and the first also the row that no separator ends. A byte is read only
    // before a separator.
    unsafe {
        let spans = Spans::unwritten(text, rows)?;
        let (put, put_pair) = (spans.writer(), spans.pair_writer());
        let bytes = Unchecked::<u8>::new(text.bytes().region());
        let blocks = masks.iter().zip(through.iter().with_previous()).enumerate();
        blocks.for_each(func!(move |block: (usize, (u64, (Progress, Progress)))| {
            let (index, (mut mask, (before, _))) = block;
            let (mut row, mut start) = if index == 0 { (0, 0) } else { before };
            if index == 0 && rows > ended {
                put(ended, (last_start, len));
            }
            // Most texts have no `\r`, and are then not read again.
            let has_some = |block: usize| returns.get(block).is_some_and(|has| *has);
            let may_return = has_some(index) | has_some(index - 1);
            let mut next = |mask: u64| {
                let at = index * BLOCK_BYTES + mask.trailing_zeros() as usize;
                let has_return = may_return && at > start && bytes[at - 1] == b'\r';
                let span = (start, at - has_return as usize);
                start = at + width;
                span
            };
            let rest = |mask: u64| mask & (mask - 1);
            if mask != 0 && row & 1 == 1 {
                put(row, next(mask));
                (row, mask) = (row + 1, rest(mask));
            }
            while rest(mask) != 0 {
                put_pair(row, [next(mask), next(rest(mask))]);
                (row, mask) = (row + 2, rest(rest(mask)));
            }
            if mask != 0 {
                put(row, next(mask));
            }
        }))?;
        Ok(spans)
    }
}
