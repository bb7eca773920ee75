//! The bytes of a column, and the closures that read them eight at a time.

use std::sync::Arc;

use crate::iter::Iter;
use crate::lang::{Span, Unchecked};
use crate::runtime::Region;
use crate::{DeviceSlice, DeviceVec, Element, Func, Result, device_fn, func};

/// The bytes that a lane searches for separators.
pub(super) const BLOCK_BYTES: usize = 64;

pub(super) type Block = [u64; BLOCK_BYTES / 8];

/// The most of one string that a lane hashes or compares. A longer string is *long*.
pub(super) const PIECE_BYTES: usize = 1024;

/// A string's first [`HEAD_BYTES`], then zeros, and last its length up to 255. It is aligned for one load.
#[derive(Clone, Copy, Element)]
#[repr(align(16))]
pub(super) struct Head(pub(super) u64, pub(super) u64);

/// Strings up to this long are equal if their heads are.
pub(super) const HEAD_BYTES: usize = 15;

/// Bytes at the start of their allocation, where zeros follow them up to a whole number of blocks, and at least one.
#[derive(Debug)]
pub(super) struct Text(DeviceVec<u8>);

/// A word from memory, with its first byte lowest.
#[device_fn]
#[inline]
pub(super) fn first_lowest(word: u64) -> u64 {
    if const { cfg!(target_endian = "big") } { word.swap_bytes() } else { word }
}

/// The first `count` bytes of such a word, and zeros for the rest.
#[device_fn]
#[inline]
pub(super) fn first_bytes(word: u64, count: usize) -> u64 {
    if count < 8 { word & ((1 << (8 * count)) - 1) } else { word }
}

impl Text {
    /// A pool rounds its blocks up, so the zeros nearly always fit without a copy.
    #[inline]
    pub(super) fn new(mut bytes: DeviceVec<u8>) -> Result<Arc<Self>> {
        let len = bytes.len();
        bytes.resize(len.max(1).next_multiple_of(BLOCK_BYTES), 0)?;
        bytes.truncate(len);
        Ok(Arc::new(Self(bytes)))
    }

    pub(super) fn bytes(&self) -> &DeviceSlice<u8> {
        &self.0
    }

    /// The bytes and their zeros, as elements of this size.
    fn padded(&self, size: usize) -> Region<'_> {
        let len = self.0.len().max(1).next_multiple_of(BLOCK_BYTES) / size;
        Region { len, ..self.0.region() }
    }

    #[inline]
    pub(super) fn blocks(&self) -> Iter<'_, Block> {
        // SAFETY: the region has been written, is aligned as its allocation is, and is never written again.
        unsafe { Iter::over(self.padded(BLOCK_BYTES)) }
    }

    /// Gives the 8 bytes from any position on, with the first lowest. Those past the end are unspecified.
    #[inline]
    pub(super) fn word_at(&self) -> impl Func<(usize,), Output = u64> + Copy {
        // SAFETY: as in `blocks`. There is a word, and each index is cut down to the last one's.
        let words = unsafe { Unchecked::<u64>::new(self.padded(8)) };
        func!(move |at: usize| {
            let (last, shift) = (words.len() - 1, 8 * (at as u32 & 7));
            let (low, high) = (words[(at >> 3).min(last)], words[((at >> 3) + 1).min(last)]);
            first_lowest(low) >> shift | first_lowest(high) << 1 << (63 - shift)
        })
    }

    /// Takes a position here, one in `other` and a limit, and gives how many bytes from there on are equal.
    #[inline]
    pub(super) fn shared_with<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Func<(usize, usize, usize), Output = usize> + Copy {
        let (own_word, other_word) = (self.word_at(), other.word_at());
        func!(move |own: usize, other: usize, most: usize| {
            let mut shared = 0;
            while shared < most {
                let differences = own_word(own + shared) ^ other_word(other + shared);
                if differences != 0 {
                    shared += differences.trailing_zeros() as usize >> 3;
                    break;
                }
                shared += 8;
            }
            shared.min(most)
        })
    }

    /// Takes a span here and one in `other`, and gives whether they hold the same string.
    #[inline]
    pub(super) fn equals<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Func<(Span, Span), Output = bool> + Copy {
        let shared = self.shared_with(other);
        func!(move |own: Span, other: Span| {
            let len = own.1 - own.0;
            len == other.1 - other.0 && shared(own.0, other.0, len) == len
        })
    }

    /// # Safety
    ///
    /// It is called only with spans of this text.
    #[inline]
    pub(super) unsafe fn head_of(&self) -> impl Func<(Span,), Output = Head> + Copy {
        // SAFETY: as in `blocks`. A word is read only if it is needed to reach a byte before the span's end.
        let words = unsafe { Unchecked::<u64>::new(self.padded(8)) };
        func!(move |(start, end): Span| {
            let (len, skipped) = ((end - start).min(255) as u32, start as u32 & 7);
            let bits = 8 * len.min(HEAD_BYTES as u32);
            let word = |k: u32| match 64 * k < 8 * skipped + bits {
                true => first_lowest(words[(start >> 3) + k as usize]),
                false => 0,
            };
            let (a, b, c, shift) = (word(0), word(1), word(2), 8 * skipped);
            let joined = |low: u64, high: u64| low >> shift | high << 1 << (63 - shift);
            let mask = !(u64::MAX << (bits & 63));
            let (first, second) = if bits < 64 { (mask, 0) } else { (u64::MAX, mask) };
            Head(joined(a, b) & first, joined(b, c) & second | (len as u64) << 56)
        })
    }

    /// Takes a span and its head.
    #[inline]
    pub(super) fn hasher(&self, seed: u64) -> impl Func<(Span, Head), Output = u64> + Copy {
        let word_at = self.word_at();
        func!(move |(start, end): Span, head: Head| {
            // The head has only the lengths below 255.
            let (mut hash, mut at) = ((head.0, head.1).__hashed(seed), start + HEAD_BYTES);
            hash += (end - start) as u64 >> 7;
            while at < end {
                // With a fixed step NVRTC would unroll this, and take twice the registers.
                let step = (end - at).min(8);
                hash = first_bytes(word_at(at), step).__hashed(hash);
                at += step;
            }
            hash
        })
    }
}
