//! A hash table of a column's rows, which finds a row by its string.
//!
//! A slot is one word: 0 if it is empty, and otherwise one more than a row's number, below as many bits of its hash as fit.
//! Those spare most comparisons, but only the bytes say that two strings are equal. The strings never change, so a lane
//! that loses a slot to another can compare at once, and none has to wait.
//!
//! A search of a small table is slowed by its scattered loads, which fetch another line for each lane. So such a table also
//! has each slot's [`Head`], which settles a short string with one load.
//!
//! A [long](super::text::PIECE_BYTES) row is never in a table, since hashing it would hold up its lane.

use super::DeviceStrings;
use super::text::{HEAD_BYTES, Head, PIECE_BYTES};
use crate::iter::{Dense, Producer};
use crate::lang::{Span, Unchecked, new_seed};
use crate::{Action, DeviceIterator, DeviceVec, Result, device_fn, func};

/// What is found of a string that is not there is one of the two numbers from this on. It is this one for a sample of
/// about one string in 64.
pub(super) const NO_ROW: u32 = u32::MAX - 1;

/// A table of up to so many rows has heads.
pub(super) const FEW_ROWS: usize = 1 << 15;

pub(super) struct RowTable<'a> {
    strings: &'a DeviceStrings,
    /// Some slot is empty, so every probe ends.
    slots: DeviceVec<u32>,
    /// For each slot, or else none.
    heads: DeviceVec<Head>,
    /// The bits of a slot that hold its row.
    row_bits: u32,
    seed: u64,
}

/// The slot at which a probe starts, and the bits of the hash that a slot keeps.
#[device_fn]
#[inline]
fn home_and_tag(hash: u64, slots: usize, row_bits: u32) -> (usize, u32) {
    (hash.__mul_high(slots as u64) as usize, hash as u32 & !row_bits)
}

impl<'a> RowTable<'a> {
    /// Keeps one of `rows` for each of their strings. With `keeps_first` that is the first.
    ///
    /// `note` gets each row, and the row with its string that was in the table then, which may be itself. A long row is
    /// always noted as its own.
    ///
    /// # Safety
    ///
    /// `rows` are at most `count` rows of `strings`, all of whose rows a `u32` numbers.
    pub(super) unsafe fn new(
        strings: &'a DeviceStrings,
        (rows, count): (impl Producer<Yield = usize>, usize),
        keeps_first: bool,
        note: impl Action<(usize, u32)>,
    ) -> Result<Self> {
        let (mut slots, seed) = (strings.queue().zeros::<u32>(2 * count + 1)?, new_seed());
        let row_bits = u32::MAX >> (strings.len() as u32 | 1).leading_zeros();
        // SAFETY: the caller's promise, and a slot holds only such a row.
        let (span_of, head_of) = unsafe { (strings.spans.reader(), strings.text.head_of()) };
        let text = &*strings.text;
        let (cells, hash, equals) = (slots.atomics(), text.hasher(seed), text.equals(text));
        rows.for_each(func!(|row: usize| {
            let (span, mut found) = (span_of(row), row as u32);
            if span.1 - span.0 <= PIECE_BYTES {
                let (mut slot, tag) =
                    home_and_tag(hash(span, head_of(span)), cells.len(), row_bits);
                let entry = tag | (row as u32 + 1);
                loop {
                    let seen = cells.compare_and_swap(slot, 0, entry);
                    if seen == 0 {
                        break;
                    }
                    let other = (seen & row_bits) - 1;
                    if seen & !row_bits == tag && equals(span, span_of(other as usize)) {
                        if keeps_first && entry < seen {
                            cells.fetch_min(slot, entry);
                        }
                        found = other;
                        break;
                    }
                    slot = if slot + 1 < cells.len() { slot + 1 } else { 0 };
                }
            }
            note(row, found);
        }))?;
        Ok(Self { strings, slots, heads: strings.queue().zeros(0)?, row_bits, seed })
    }

    /// A table of every `step`th row, which finds the first of those for each string.
    #[inline]
    pub(super) fn of_every(strings: &'a DeviceStrings, step: usize) -> Result<Self> {
        strings.check_numbered()?;
        let rows = strings.queue().range(0..strings.len()).step_by(step);
        let ignore = func!(|_: usize, _: u32| {});
        // SAFETY: the range is that of the rows, and a slot that is not empty holds one.
        let (count, span_of) = (strings.len().div_ceil(step), unsafe { strings.spans.reader() });
        // SAFETY: as above.
        let mut table = unsafe { Self::new(strings, (rows, count), true, ignore) }?;
        if count <= FEW_ROWS {
            // SAFETY: it gets a row's span or an empty one.
            let (head_of, row_bits) = (unsafe { strings.text.head_of() }, table.row_bits);
            let head = func!(|seen: u32| head_of(if seen == 0 {
                (0, 0)
            } else {
                span_of((seen & row_bits) as usize - 1)
            }));
            table.heads = table.slots.iter().map(head).collect()?;
        }
        Ok(table)
    }

    /// For each row of `column`, the table's row with that string, or at least [`NO_ROW`].
    #[inline]
    pub(super) fn find_each(&'a self, column: &'a DeviceStrings) -> impl Dense<Yield = u32> {
        let text = &*column.text;
        let (hash, equals) = (text.hasher(self.seed), text.equals(&self.strings.text));
        // SAFETY: a probe stays below the number of slots, and one that is not empty holds a row. A head is read only
        // if there are some. The spans are those of the text.
        let (head_of, slots, heads, span_of) = unsafe {
            (
                text.head_of(),
                Unchecked::<u32>::new(self.slots.region()),
                Unchecked::<Head>::new(self.heads.region()),
                self.strings.spans.reader(),
            )
        };
        let row_bits = self.row_bits;
        column.spans.iter().map(func!(move |span: Span| {
            if span.1 - span.0 > PIECE_BYTES {
                return NO_ROW + 1;
            }
            let (head, has_heads) = (head_of(span), heads.len() > 0);
            let hash = hash(span, head);
            let (mut slot, tag) = home_and_tag(hash, slots.len(), row_bits);
            loop {
                // All lanes of a warp first reach a likely slot, and then compare their strings together.
                let mut seen = slots[slot];
                while seen != 0 && seen & !row_bits != tag {
                    slot = if slot + 1 < slots.len() { slot + 1 } else { 0 };
                    seen = slots[slot];
                }
                if seen == 0 {
                    return NO_ROW + (hash >> 32 & 63 != 0) as u32;
                }
                let row = (seen & row_bits) - 1;
                let is_equal = if has_heads && span.1 - span.0 <= HEAD_BYTES {
                    let other = heads[slot];
                    (other.0 == head.0) & (other.1 == head.1)
                } else {
                    equals(span, span_of(row as usize))
                };
                if is_equal {
                    return row;
                }
                slot = if slot + 1 < slots.len() { slot + 1 } else { 0 };
            }
        }))
    }
}
