//! Bits, packed into words.

use crate::iter::{Map, Range};
use crate::lang::Unchecked;
use crate::{
    DeviceIterator, DeviceSlice, DeviceVec, Error, ErrorKind, Func, Queue, Result, device_fn, func,
};

const WORD_BITS: usize = 32;

/// A resizable array of bits on a device, which is also the set of the indices whose bit is 1.
///
/// A call that fails for a bad index or for lack of memory leaves it as it was.
///
/// ```
/// # use warpline::prelude::*;
/// use warpline::containers::BitSet;
///
/// let queue = Queue::global()?;
/// let mut seen = BitSet::new(&queue, 100)?;
/// seen.insert(queue.upload(&[3, 99, 3])?.iter())?;
/// assert_eq!(seen.count_ones()?, 2);
/// assert_eq!(seen.contains(queue.range(2..5)).collect()?.to_vec()?, [false, true, false]);
///
/// seen.toggle(queue.range(0..4))?;
/// seen.remove(queue.range(2..100))?;
/// seen.invert()?;
/// assert_eq!((seen.count_ones()?, seen.get(1)?), (98, false));
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Debug)]
pub struct BitSet {
    /// As few as hold `len` bits. The bits past those are 0.
    words: DeviceVec<u32>,
    len: usize,
}

/// The bits of word number `word` whose indices are below `end`.
#[device_fn]
fn bits_below(end: usize, word: usize) -> u32 {
    let count = end.saturating_sub(word * WORD_BITS);
    if count >= WORD_BITS { u32::MAX } else { (1 << count) - 1 }
}

impl BitSet {
    /// `len` bits that are all 0. Does not wait.
    pub fn new(queue: &Queue, len: usize) -> Result<Self> {
        Ok(Self { words: queue.zeros(len.div_ceil(WORD_BITS))?, len })
    }

    /// One bit for each item. Needs a byte for each while it runs, and waits only after a filter.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// # use warpline::containers::BitSet;
    /// let odd = BitSet::from_bits(Queue::global()?.range(0..4).map(func!(|i: usize| i % 2 == 1)))?;
    /// assert_eq!(odd.words().to_vec()?, [0b1010]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn from_bits(bits: impl DeviceIterator<Item = bool>) -> Result<Self> {
        Self::packed(&bits.collect()?)
    }

    fn packed(bytes: &DeviceVec<bool>) -> Result<Self> {
        // SAFETY: the vector is borrowed, and each index is compared with its length.
        let (bits, len) = (unsafe { Unchecked::<bool>::new(bytes.region()) }, bytes.len());
        let pack = func!(|word: usize| {
            let mut packed = 0u32;
            for bit in 0..WORD_BITS {
                let index = word * WORD_BITS + bit;
                packed |= ((index < len && bits[index]) as u32) << bit;
            }
            packed
        });
        let words = bytes.queue().range(0..len.div_ceil(WORD_BITS)).map(pack).collect()?;
        Ok(Self { words, len })
    }

    /// The number of bits, whether 0 or 1.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the length is 0.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The storage, for closures to capture: bit `i` is `words[i / 32] >> (i % 32) & 1`. The last
    /// word's bits past the length are 0.
    pub fn words(&self) -> &DeviceSlice<u32> {
        &self.words
    }

    /// A lazy iterator over the bits. Its operators combine sets.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// # use warpline::containers::BitSet;
    /// let queue = Queue::global()?;
    /// let a = BitSet::from_bits(queue.upload(&[true, true, false])?.iter())?;
    /// let b = BitSet::from_bits(queue.upload(&[false, true, true])?.iter())?;
    /// assert_eq!(BitSet::from_bits(a.iter() & !b.iter())?.words().to_vec()?, [0b001]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn iter(&self) -> Map<Range, impl Func<(usize,), Output = bool> + Copy> {
        self.contains(self.words.queue().range(0..self.len))
    }

    /// A lazy iterator over the bits at `indices`. An index past the end gives `false`.
    pub fn contains<I: DeviceIterator<Item = usize>>(
        &self,
        indices: I,
    ) -> Map<I, impl Func<(usize,), Output = bool> + Copy> {
        indices.map(self.reader())
    }

    fn reader(&self) -> impl Func<(usize,), Output = bool> + Copy {
        // SAFETY: the words are borrowed, and hold every index below `len`.
        let (words, len) = (unsafe { Unchecked::<u32>::new(self.words.region()) }, self.len);
        func!(move |index: usize| index < len && words[index / WORD_BITS] >> index & 1 == 1)
    }

    /// Downloads one bit, or returns `OutOfBounds`. Waits.
    pub fn get(&self, index: usize) -> Result<bool> {
        self.check(index)?;
        Ok(self.words.get(index / WORD_BITS)? >> (index % WORD_BITS) & 1 == 1)
    }

    /// Overwrites one bit, or returns `OutOfBounds`. Waits.
    pub fn set(&mut self, index: usize, value: bool) -> Result<()> {
        self.check(index)?;
        let (word, bit) = (index / WORD_BITS, index % WORD_BITS);
        let others = self.words.get(word)? & !(1 << bit);
        self.words.set(word, others | u32::from(value) << bit)
    }

    /// Sets the bits at `indices` to 1. An index past the end is `OutOfBounds`. Needs 8 bytes for
    /// each index, and waits.
    pub fn insert(&mut self, indices: impl DeviceIterator<Item = usize>) -> Result<()> {
        self.update(indices, Some(true))
    }

    /// As [`insert`](Self::insert), but sets the bits to 0.
    pub fn remove(&mut self, indices: impl DeviceIterator<Item = usize>) -> Result<()> {
        self.update(indices, Some(false))
    }

    /// As [`insert`](Self::insert), but flips a bit each time that its index occurs.
    pub fn toggle(&mut self, indices: impl DeviceIterator<Item = usize>) -> Result<()> {
        self.update(indices, None)
    }

    /// Sets every bit to `value`. Replaces the storage, and does not wait.
    pub fn fill(&mut self, value: bool) -> Result<()> {
        self.rebuild(self.len, 0, value.then_some(0))
    }

    /// Flips every bit. Replaces the storage, and does not wait.
    pub fn invert(&mut self) -> Result<()> {
        self.rebuild(self.len, self.len, Some(0))
    }

    /// Sets the length, by dropping bits or by adding copies of `value`. Replaces the storage, and
    /// does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// # use warpline::containers::BitSet;
    /// let mut bits = BitSet::new(&Queue::global()?, 2)?;
    /// bits.resize(5, true)?;
    /// assert_eq!(bits.words().to_vec()?, [0b11100]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn resize(&mut self, len: usize, value: bool) -> Result<()> {
        self.rebuild(len, self.len, value.then_some(self.len))
    }

    /// The number of bits that are 1. Needs a few kilobytes, and waits.
    pub fn count_ones(&self) -> Result<usize> {
        self.words.iter().map(func!(|word: u32| word.count_ones() as usize)).sum()
    }

    /// Copies the bits into a new set on the same queue. Does not wait.
    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { words: self.words.try_clone()?, len: self.len })
    }

    fn check(&self, index: usize) -> Result<()> {
        if index < self.len {
            return Ok(());
        }
        let message = format!("bit {index} is out of bounds for a length of {}", self.len);
        Err(Error::new(ErrorKind::OutOfBounds, message))
    }

    /// Sets the bits at `indices` to `value`, or flips them if there is none.
    fn update(
        &mut self,
        indices: impl DeviceIterator<Item = usize>,
        value: Option<bool>,
    ) -> Result<()> {
        self.words.queue().check_device(indices.home())?;
        // Stored, so that the indices that are checked are those that are used.
        let indices = indices.collect()?;
        let Some(greatest) = indices.iter().max()? else { return Ok(()) };
        self.check(greatest)?;
        let (words, flips, sets) = (self.words.atomics(), value.is_none(), value == Some(true));
        indices.iter().for_each(func!(|index: usize| {
            let (word, bit) = (index / WORD_BITS, 1u32 << index);
            if flips {
                words.fetch_xor(word, bit);
            } else if sets {
                words.fetch_or(word, bit);
            } else {
                words.fetch_and(word, !bit);
            }
        }))
    }

    /// Makes `len` bits of the first `kept` old ones and then zeros, and flips all from `flipped` on.
    fn rebuild(&mut self, len: usize, kept: usize, flipped: Option<usize>) -> Result<()> {
        // SAFETY: the words are only read, and each index is compared with their number.
        let old = unsafe { Unchecked::<u32>::new(self.words.region()) };
        let flipped = flipped.unwrap_or(len);
        let make = func!(|word: usize| {
            let bits = if word < old.len() { old[word] & bits_below(kept, word) } else { 0 };
            (bits ^ !bits_below(flipped, word)) & bits_below(len, word)
        });
        let words = self.words.queue().range(0..len.div_ceil(WORD_BITS)).map(make).collect()?;
        *self = Self { words, len };
        Ok(())
    }
}
