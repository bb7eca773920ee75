//! Permutes a slice at random, with a bijection that each lane computes for itself.
//!
//! The bijection is a Feistel network on the least power of two that holds the indices. An index that
//! lands past the end goes through it again, until it does not.

use crate::lang::Unchecked;
use crate::{DeviceIterator, DeviceSlice, Element, Result, device_fn, func};

/// A narrower network has too few permutations to give each of a short slice's the same chance.
const MIN_BITS: u32 = 8;

/// Each changes both halves of an index.
const DOUBLE_ROUNDS: usize = 6;

/// Draws the rounds' keys from SplitMix64.
fn round_keys(seed: u64) -> [(u32, u32); DOUBLE_ROUNDS] {
    let mix = |z: u64| {
        let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    };
    std::array::from_fn(|round| {
        let step = (round as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let bits = mix(mix(seed).wrapping_add(step));
        (bits as u32, (bits >> 32) as u32)
    })
}

/// MurmurHash3's finaliser.
#[device_fn]
fn scramble(x: u32) -> u32 {
    let x = (x ^ (x >> 16)) * 0x85eb_ca6b;
    let x = (x ^ (x >> 13)) * 0xc2b2_ae35;
    x ^ (x >> 16)
}

impl<T: Element> DeviceSlice<T> {
    /// Puts the elements in a random order, which depends only on `seed` and the length. It is the same
    /// on every back end, and is not fit for cryptography.
    ///
    /// Needs the data's size in extra memory, changes nothing if it cannot get that, and does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut deck = Queue::global()?.range(0..52).collect()?;
    /// deck.shuffle(2024)?;
    /// assert_eq!(deck.iter().sum()?, 51 * 52 / 2);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn shuffle(&mut self, seed: u64) -> Result<()> {
        let (len, keys) = (self.len(), round_keys(seed));
        let bits = len.next_power_of_two().ilog2().max(MIN_BITS);
        let low_bits = bits / 2;
        let [low_mask, high_mask] = [low_bits, bits - low_bits].map(|bits| u32::MAX >> (32 - bits));
        // SAFETY: the loop ends only at an index below `len`, since nothing in the kernel can fail.
        let elements = unsafe { Unchecked::<T>::new(self.region()) };
        let pick = func!(|position: usize| {
            let (mut high, mut low) = ((position >> low_bits) as u32, position as u32 & low_mask);
            let mut index = len;
            while index >= len {
                // With `^` in place of `+`, every permutation would be even.
                for round in 0..DOUBLE_ROUNDS {
                    high = (high + scramble(low ^ keys[round].0)) & high_mask;
                    low = (low + scramble(high ^ keys[round].1)) & low_mask;
                }
                index = (high as usize) << low_bits | low as usize;
            }
            elements[index]
        });
        let shuffled = self.queue().range(0..len).map(pick).collect()?;
        self.copy_from(&shuffled)
    }
}
