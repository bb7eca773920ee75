//! Sorts strings in rounds, each of which is a radix sort of one word for each row.
//!
//! A *run* is rows that no round has parted yet. They agree in their first bytes, whose number is the run's *depth*. A round
//! picks a random row of each run, its *pivot*, and compares the others with it from that depth on. A row's key says on which
//! side of the pivot it lies, how many bytes it shares with it, and what its next seven are. Of two rows below the pivot, the
//! one that leaves it sooner is less, and above it the greater. So the keys are in the rows' order:
//!
//! | row | side | shared | next bytes |
//! |---|---|--:|---|
//! | `http://a.org` | below | 7 | `a.org` |
//! | `http://b.com` | below | 9 | `com` |
//! | `http://b.org`, the pivot | equal | | |
//! | `https://a.org` | above | 4 | `s://a.o` |
//!
//! Rows with equal keys make a run of the next round, which starts past all that was compared. So a shared start is read once,
//! however long it is, and equal rows are done as soon as one is a pivot. A run lies on one side of its pivot, so the
//! rounds are at worst as many as a quicksort has levels.

use super::DeviceStrings;
use super::text::{PIECE_BYTES, first_bytes};
use crate::algorithms::reduce::add;
use crate::lang::{Span, Unchecked, Writer, new_seed};
use crate::runtime::is_rehearsal;
use crate::{DeviceIterator, DeviceVec, Element, Func, Queue, Result, device_fn, func};

/// A key's top byte counts the shared bytes up to so many. From there, the rest of the key counts them, and has no bytes.
const MANY: u64 = 126;

/// The top byte of a row that equals its pivot. Above it, that byte and a count in the rest go backwards.
const EQUAL: u64 = MANY + 1;

const REST: u64 = (1 << 56) - 1;

/// The key of a row that shares so many bytes with its pivot. `own` and `pivot` are their [`next_bytes`].
#[device_fn]
#[inline]
fn key_of(shared: u64, own: u64, pivot: u64) -> u64 {
    let (class, is_many) = (shared.min(MANY), shared >= MANY);
    if own == pivot {
        EQUAL << 56
    } else if own < pivot {
        class << 56 | if is_many { shared } else { own }
    } else {
        (2 * EQUAL - class) << 56 | if is_many { REST - shared } else { own }
    }
}

/// The start of a string of `len` bytes as 56 bits, which are in the strings' order.
///
/// Six bytes are followed by the length, if that is all. Otherwise the last byte is 7 more than the seventh, as far as
/// that fits, which it does in UTF-8.
#[device_fn]
#[inline]
fn next_bytes(word: u64, len: usize) -> u64 {
    let bytes = first_bytes(word, len).swap_bytes() >> 8;
    bytes & !255 | if len < 7 { len as u64 } else { ((bytes & 255) + 7).min(255) }
}

/// In how many more bytes the rows with this key agree, or `None` if they are equal.
#[device_fn]
#[inline]
fn agreement(key: u64) -> Option<usize> {
    let (top, last) = (key >> 56, key & 255);
    let bytes = match top.min(2 * EQUAL - top) {
        EQUAL => return None,
        MANY if top < EQUAL => key & REST,
        MANY => !key & REST,
        _ if last < 7 => return None,
        shared => shared + 6 + (last < 255) as u64,
    };
    Some(bytes as usize)
}

pub(super) struct Sorted {
    pub rows: DeviceVec<u32>,
    /// Whether each differs from the one before it.
    pub is_new: DeviceVec<bool>,
}

#[derive(Clone, Copy, Element)]
struct Run {
    depth: usize,
    /// How many rows before it have their places, and so are no longer among the ties.
    settled: usize,
}

/// The runs, none of which is empty.
struct Ties {
    /// Rows of the column, run after run.
    rows: DeviceVec<u32>,
    /// The run of each.
    numbers: DeviceVec<u32>,
    runs: DeviceVec<Run>,
    /// Where each run starts, and the last ends.
    offsets: DeviceVec<usize>,
    /// What chooses the pivots.
    seed: u64,
}

/// # Safety
///
/// Each element is written before it is read.
unsafe fn unwritten<T: Element>(queue: &Queue, len: usize) -> Result<DeviceVec<T>> {
    // SAFETY: the caller's promise.
    unsafe { DeviceVec::build(queue, len, |_| Ok(())) }
}

impl DeviceStrings {
    /// The indices of the rows in ascending order of their bytes, which for UTF-8 is that of `str`. Stable.
    ///
    /// Over 4 billion rows are `Unsupported`. Needs about 60 bytes for each row, and waits a few times.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// assert_eq!(Queue::global()?.upload_strings(["to", "be", "to"])?.argsort()?.to_vec()?, [1, 0, 2]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[inline]
    pub fn argsort(&self) -> Result<DeviceVec<usize>> {
        self.all_sorted()?.rows.iter().map(func!(|row: u32| row as usize)).collect()
    }

    /// Puts the rows in the order of [`argsort`](Self::argsort), at its cost. It moves no text, and changes nothing if it fails.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut words = Queue::global()?.upload_strings(["to", "be", "or"])?;
    /// words.sort()?;
    /// assert_eq!(words.to_vec()?, [b"be", b"or", b"to"]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[inline]
    pub fn sort(&mut self) -> Result<()> {
        *self = self.gather(self.all_sorted()?.rows.iter())?;
        Ok(())
    }

    #[inline]
    pub(super) fn all_sorted(&self) -> Result<Sorted> {
        self.check_numbered()?;
        let rows = self.queue().range(0..self.len()).map(func!(|row: usize| row as u32));
        // SAFETY: the range is that of the rows.
        self.queue().rehearsed(|| unsafe { self.sorted((&rows).collect()?) })
    }

    /// Sorts some of the rows stably. Waits.
    ///
    /// # Safety
    ///
    /// Each is below the length, and there are no more than that.
    #[inline]
    pub(super) unsafe fn sorted(&self, rows: DeviceVec<u32>) -> Result<Sorted> {
        let (queue, len) = (self.queue(), rows.len());
        // SAFETY: the caller's promise.
        let span_of = unsafe { self.spans.reader() };
        let lens =
            rows.iter().map(func!(|row: u32| span_of(row as usize).1 - span_of(row as usize).0));
        // This wait reports any failed check of a batch. No later one can fail, so the ties are as their fields say.
        let has_long_rows = has_long(lens)?;
        // SAFETY: the loop ends only when each row has left the ties, and has then been written to its place.
        let mut sorted =
            unsafe { Sorted { rows: unwritten(queue, len)?, is_new: unwritten(queue, len)? } };
        let (offsets, seed) = (queue.upload(&[0, len])?, new_seed());
        let mut ties =
            Ties { rows, numbers: queue.zeros(len)?, runs: queue.zeros(1)?, offsets, seed };
        while !ties.rows.is_empty() {
            let mut keys = ties.keys(self, has_long_rows)?;
            match ties.runs.len() {
                1 => keys.sort_pairs(&mut ties.rows)?,
                _ => keys.segmented_sort_pairs(&mut ties.rows, &ties.offsets)?,
            }
            ties = ties.part(&keys, &mut sorted)?;
        }
        Ok(sorted)
    }
}

/// Whether some of these lengths is that of a long row. Waits.
pub(super) fn has_long(lens: impl DeviceIterator<Item = usize>) -> Result<bool> {
    Ok(lens.max()?.is_some_and(|longest| longest > PIECE_BYTES))
}

impl Ties {
    /// Gives what follows the depth in the row at a position, and in its pivot.
    ///
    /// # Safety
    ///
    /// It is called only with positions of the rows.
    #[inline]
    unsafe fn rests<'a>(
        &'a self,
        strings: &'a DeviceStrings,
    ) -> impl Func<(usize,), Output = (Span, Span)> + Copy {
        // SAFETY: the caller's promise. Each number has a run and two offsets, between which the pivot lies.
        let (rows, numbers, runs, offsets, span_of) = unsafe {
            (
                Unchecked::<u32>::new(self.rows.region()),
                Unchecked::<u32>::new(self.numbers.region()),
                Unchecked::<Run>::new(self.runs.region()),
                Unchecked::<usize>::new(self.offsets.region()),
                strings.spans.reader(),
            )
        };
        let seed = self.seed;
        func!(move |at: usize| {
            let number = numbers[at] as usize;
            let (first, end, depth) = (offsets[number], offsets[number + 1], runs[number].depth);
            let pivot = first + number.__hashed(seed).__mul_high((end - first) as u64) as usize;
            let (own, pivot) = (span_of(rows[at] as usize), span_of(rows[pivot] as usize));
            ((own.0 + depth, own.1), (pivot.0 + depth, pivot.1))
        })
    }

    #[inline]
    fn keys(&self, strings: &DeviceStrings, has_long_rows: bool) -> Result<DeviceVec<u64>> {
        let (queue, text) = (strings.queue(), &*strings.text);
        // SAFETY: the range is that of the rows.
        let pairs = queue.range(0..self.rows.len()).map(unsafe { self.rests(strings) });
        let skipped = if has_long_rows { self.equal_pieces(strings)? } else { queue.zeros(0)? };
        let (shared_from, word_at) = (text.shared_with(text), text.word_at());
        let key = func!(|(at, (own, pivot)): (usize, (Span, Span))| {
            let lens = (own.1 - own.0, pivot.1 - pivot.0);
            let most = lens.0.min(lens.1);
            let skip = skipped.get(at).map_or(0, |pieces| *pieces as usize * PIECE_BYTES);
            let skip = if own.0 == pivot.0 { most } else { skip };
            let shared = skip + shared_from(own.0 + skip, pivot.0 + skip, most - skip);
            let next = |start: usize, len: usize| next_bytes(word_at(start + shared), len - shared);
            key_of(shared as u64, next(own.0, lens.0), next(pivot.0, lens.1))
        });
        pairs.enumerate().map(key).collect()
    }

    /// In how many whole pieces each row's rest agrees with its pivot's. Past the first, each piece has a lane of its own.
    #[inline]
    fn equal_pieces(&self, strings: &DeviceStrings) -> Result<DeviceVec<u32>> {
        // SAFETY: the range is that of the rows, and no check can fail, so `flat_map` passes its positions on.
        let (all, rests) =
            (strings.queue().range(0..self.rows.len()), unsafe { self.rests(strings) });
        let shared_from = strings.text.shared_with(&strings.text);
        let is_equal = func!(|(own, pivot): (Span, Span), piece: u32| {
            let skip = piece as usize * PIECE_BYTES;
            shared_from(own.0 + skip, pivot.0 + skip, PIECE_BYTES) == PIECE_BYTES
        });
        let at_most = func!(|(own, pivot): (Span, Span)| {
            let pieces = ((own.1 - own.0).min(pivot.1 - pivot.0) / PIECE_BYTES) as u32;
            if pieces > 0 && own.0 != pivot.0 && is_equal((own, pivot), 0) { pieces } else { 0 }
        });
        let mut equal = all.map(rests).map(at_most).collect()?;
        let later = func!(|(at, pieces): (usize, u32)| (1..pieces).map(|piece| (at, piece)));
        let later = equal.iter().enumerate().flat_map(later)?;
        let cells = equal.atomics();
        later.for_each(func!(|(at, piece): (usize, u32)| {
            if !is_equal(rests(at), piece) {
                cells.fetch_min(at, piece);
            }
        }))?;
        Ok(equal)
    }

    /// The runs that are left where the sorted `keys` are equal. All other rows go to their places.
    #[inline]
    fn part(&self, keys: &DeviceVec<u64>, sorted: &mut Sorted) -> Result<Self> {
        let (queue, len) = (keys.queue(), keys.len());
        // SAFETY: the closures read only positions below the length, and the run of a number.
        let (keys, numbers, runs) = unsafe {
            (
                Unchecked::<u64>::new(keys.region()),
                Unchecked::<u32>::new(self.numbers.region()),
                Unchecked::<Run>::new(self.runs.region()),
            )
        };
        let is_edge = func!(|at: usize| {
            at == 0 || at == len || keys[at] != keys[at - 1] || numbers[at] != numbers[at - 1]
        });
        // Whether each row is the first with its key, and whether it stays among the ties.
        let fates = queue.range(0..len).map(func!(|at: usize| {
            let is_first = is_edge(at);
            [is_first, agreement(keys[at]).is_some() && !(is_first && is_edge(at + 1))]
        }));
        let fates = fates.collect()?;
        let counts =
            func!(|[is_first, stays]: [bool; 2]| [stays as u32, (stays && is_first) as u32]);
        let through = fates.iter().map(counts).inclusive_scan(add())?;
        let left = if is_rehearsal() { [0; 2] } else { through.get(len - 1)? };
        let [row_count, run_count] = left.map(|count| count as usize);

        // SAFETY: the scan has numbered the rows that stay and the runs that they start, so each element of the new ties is
        // written once. The first position ends the offsets. Each row that leaves has a place of its own.
        unsafe {
            let next = Self {
                rows: unwritten(queue, row_count)?,
                numbers: unwritten(queue, row_count)?,
                runs: unwritten(queue, run_count)?,
                offsets: unwritten(queue, run_count + 1)?,
                seed: new_seed(),
            };
            let next_rows = Writer::<u32>::new(next.rows.region());
            let next_numbers = Writer::<u32>::new(next.numbers.region());
            let next_runs = Writer::<Run>::new(next.runs.region());
            let next_offsets = Writer::<usize>::new(next.offsets.region());
            let order = Writer::<u32>::new(sorted.rows.region());
            let is_new = Writer::<bool>::new(sorted.is_new.region());
            let all = self.rows.iter().zip(fates.iter().zip(through.iter())).enumerate();
            all.for_each(func!(|(at, (row, fate)): (usize, (u32, ([bool; 2], [u32; 2])))| {
                let (([is_first, stays], counts), run) = (fate, runs[numbers[at] as usize]);
                let (place, to, number) = (at + run.settled, counts[0] as usize - 1, counts[1] - 1);
                if at == 0 {
                    next_offsets.write(run_count, row_count);
                }
                if stays {
                    next_rows.write(to, row);
                    next_numbers.write(to, number);
                } else {
                    order.write(place, row);
                    is_new.write(place, is_first);
                }
                if stays && is_first {
                    let depth = run.depth + agreement(keys[at]).unwrap_or(0);
                    next_runs.write(number as usize, Run { depth, settled: place - to });
                    next_offsets.write(number as usize, to);
                }
            }))?;
            Ok(next)
        }
    }
}
