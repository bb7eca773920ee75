//! What every engine offers, and how its words reach a distribution.

use std::fmt::Debug;

use super::Distribution;
use crate::iter::{Map, Range};
use crate::{DeviceIterator, Func, Queue, Result, func};

/// Cannot be named outside the crate.
pub trait Sealed {}

/// A seeded stream of 32-bit words. A clone goes on from the same place.
///
/// The trait is sealed.
pub trait Engine: Clone + Debug + Default + Send + Sync + Sealed {
    /// The next `len` items of `distribution`.
    ///
    /// The engine moves past their words at once, and the iterator does not borrow it. It is lazy,
    /// needs no memory and does not wait, except with [`Mt19937`](super::Mt19937). After an error the
    /// engine is where it was.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// # use warpline::random::*;
    /// let dice = Philox::new(1).sample(&Queue::global()?, UniformInt::new(1..=6)?, 600)?.collect()?;
    /// assert_eq!((dice.iter().min()?, dice.iter().max()?), (Some(1), Some(6)));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    fn sample<D: Distribution>(
        &mut self,
        queue: &Queue,
        distribution: D,
        len: usize,
    ) -> Result<Map<Range, impl Func<(usize,), Output = D::Item> + Clone + use<Self, D>>>;

    /// Skips `words` words. An item takes [`Distribution::WORDS`] of them.
    ///
    /// It costs nothing, except with [`Mt19937`](super::Mt19937).
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// # use warpline::random::*;
    /// let mut engine = Philox::default();
    /// engine.discard(9999);
    /// assert_eq!(engine.sample(&Queue::global()?, Words, 1)?.collect()?.to_vec()?, [1955073260]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    fn discard(&mut self, words: u64);
}

/// Makes `len` items of the words from `*position` on, and moves it past them.
///
/// `block(b)` gives the `N` words from `N * b` on. It is asked only for blocks that hold such a word.
pub(super) fn draw<D, B, const N: usize>(
    position: &mut u64,
    block: B,
    queue: &Queue,
    distribution: D,
    len: usize,
) -> Map<Range, impl Func<(usize,), Output = D::Item> + Clone + use<D, B, N>>
where
    D: Distribution,
    B: Func<(u64,), Output = [u32; N]> + Copy,
{
    let (first, shape) = (*position, distribution.shape());
    *position = first.wrapping_add((len as u64).wrapping_mul(D::WORDS as u64));
    queue.range(0..len).map(func!(move |index: usize| {
        let (mut words, mut current) = ([0u64; 4], [0u32; N]);
        for k in 0..D::WORDS {
            let at = first + index as u64 * D::WORDS as u64 + k as u64;
            let wanted = (at % const { N as u64 }) as usize;
            if k == 0 || wanted == 0 {
                current = block(at / const { N as u64 });
            }
            // Unlike `current[wanted]`, this needs no check, and leaves the block in registers.
            for lane in 0..N {
                let word = current[lane] as u64;
                if lane == wanted {
                    words[k] = word;
                }
            }
        }
        shape(words[0] << 32 | words[1], words[2] << 32 | words[3])
    }))
}
