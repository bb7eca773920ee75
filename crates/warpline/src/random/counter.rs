//! Engines that compute any word straight from its position.
//!
//! Philox and Threefry are from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as
//! 1, 2, 3" (2011).

use super::engine::{Sealed, draw};
use super::{Distribution, Engine};
use crate::iter::{Map, Range};
use crate::{Func, Queue, Result, device_fn, func};

/// The block function of Philox 4x32-10: four random words for each counter and key.
///
/// ```
/// # use warpline::prelude::*;
/// use warpline::random::philox;
///
/// // Each walker draws its own 100 steps.
/// let walk = func!(|walker: usize| {
///     let mut place = 0i32;
///     for step in 0..100 {
///         place += if philox([step, walker as u32, 0, 0], [7, 0])[0] >> 31 == 0 { 1 } else { -1 };
///     }
///     place * place
/// });
/// let mean_square = Queue::global()?.range(0..1000).map(walk).sum()? / 1000;
/// assert!((80..120).contains(&mean_square));
/// # Ok::<(), warpline::Error>(())
/// ```
#[device_fn]
pub fn philox(counter: [u32; 4], key: [u32; 2]) -> [u32; 4] {
    let (mut x, mut key) = (counter, key);
    for _ in 0..10 {
        let (a, b) = (x[0] as u64 * 0xD251_1F53, x[2] as u64 * 0xCD9E_8D57);
        x = [
            (b >> 32) as u32 ^ x[1] ^ key[0],
            b as u32,
            (a >> 32) as u32 ^ x[3] ^ key[1],
            a as u32,
        ];
        key += [0x9E37_79B9, 0xBB67_AE85];
    }
    x
}

/// The block function of Threefry 2x32-20: two random words for each counter and key.
///
/// It is a device function, as [`philox()`] is.
///
/// ```
/// assert_eq!(warpline::random::threefry([0, 0], [0, 0]), [0x6b200159, 0x99ba4efe]);
/// ```
#[device_fn]
pub fn threefry(counter: [u32; 2], key: [u32; 2]) -> [u32; 2] {
    let mut x = counter + key;
    let mut keys = [key[1], key[0] ^ key[1] ^ 0x1BD1_1BDA, key[0]];
    for done in 0..5u32 {
        let turns = if done & 1 == 0 { [13, 15, 26, 6] } else { [17, 29, 16, 24] };
        x = mix(mix(mix(mix(x, turns[0]), turns[1]), turns[2]), turns[3]);
        x += [keys[0], keys[1] + done + 1];
        keys = [keys[1], keys[2], keys[0]];
    }
    x
}

/// One round of Threefry.
#[device_fn]
fn mix(x: [u32; 2], turn: u32) -> [u32; 2] {
    let sum = x[0] + x[1];
    [sum, x[1].rotate_left(turn) ^ sum]
}

/// The low half, and then the high one.
#[device_fn]
fn halves(x: u64) -> [u32; 2] {
    [x as u32, (x >> 32) as u32]
}

/// Philox 4x32-10, the engine to use unless a particular stream is needed.
///
/// Its words are those of [`philox()`] for the counters 0, 1, 2 and so on, with the seed as the key,
/// each with its low word first. That is the stream of C++'s `philox4x32`, whose default seed,
/// 20111115, it shares. Seeds give independent streams, which repeat after 2^64 words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Philox {
    seed: u64,
    position: u64,
}

impl Philox {
    /// The start of the stream for `seed`.
    pub fn new(seed: u64) -> Self {
        Self { seed, position: 0 }
    }

    fn block(&self) -> impl Func<(u64,), Output = [u32; 4]> + Copy + use<> {
        let key = halves(self.seed);
        func!(move |counter: u64| philox([counter as u32, (counter >> 32) as u32, 0, 0], key))
    }
}

/// Threefry 2x32-20, which needs no multiplication.
///
/// Its words are those of [`threefry()`] for the counters 0, 1, 2 and so on, with the seed as the
/// key, each with its low word first. The default seed is 0. Seeds give independent streams, which
/// repeat after 2^64 words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Threefry {
    seed: u64,
    position: u64,
}

impl Threefry {
    /// The start of the stream for `seed`.
    pub fn new(seed: u64) -> Self {
        Self { seed, position: 0 }
    }

    fn block(&self) -> impl Func<(u64,), Output = [u32; 2]> + Copy + use<> {
        let key = halves(self.seed);
        func!(move |counter: u64| threefry(halves(counter), key))
    }
}

/// Boost.Compute's linear congruential engine: each word is the one before times 1099087573.
///
/// It is a weak generator, with regular low bits. An odd seed, such as the default, 1, repeats after
/// 2^30 words, and each factor of two in the seed halves that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lcg {
    seed: u32,
    position: u64,
}

const MULTIPLIER: u32 = 1_099_087_573;

impl Lcg {
    /// The start of the stream for `seed`. A seed of 0 would give only zeros, so it counts as 1.
    pub fn new(seed: u32) -> Self {
        Self { seed: seed.max(1), position: 0 }
    }

    fn block(&self) -> impl Func<(u64,), Output = [u32; 4]> + Copy + use<> {
        let seed = self.seed;
        func!(move |counter: u64| {
            // The period divides 2^32, so the exponent may wrap.
            let a = seed * MULTIPLIER.pow(4 * counter as u32 + 1);
            let b = a * MULTIPLIER;
            let c = b * MULTIPLIER;
            [a, b, c, c * MULTIPLIER]
        })
    }
}

macro_rules! engines {
    ($($engine:ident = $default_seed:literal),*) => {$(
        impl Default for $engine {
            fn default() -> Self {
                Self::new($default_seed)
            }
        }

        impl Sealed for $engine {}

        impl Engine for $engine {
            fn sample<D: Distribution>(
                &mut self,
                queue: &Queue,
                distribution: D,
                len: usize,
            ) -> Result<Map<Range, impl Func<(usize,), Output = D::Item> + Clone + use<D>>> {
                let block = self.block();
                Ok(draw(&mut self.position, block, queue, distribution, len))
            }

            fn discard(&mut self, words: u64) {
                self.position = self.position.wrapping_add(words);
            }
        }
    )*};
}

engines!(Philox = 20_111_115, Threefry = 0, Lcg = 1);
