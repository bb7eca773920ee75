//! The Mersenne Twister of Matsumoto and Nishimura (1998).

use std::sync::Arc;

use super::engine::{Sealed, draw};
use super::{Distribution, Engine};
use crate::iter::{Map, Range};
use crate::lang::{Callable, Unchecked, Unit, Writer};
use crate::runtime::{Bindings, Region};
use crate::{DeviceIterator, DeviceVec, Element, Func, Queue, Result, device_fn, func};

/// Each word follows from the two that are `STATE` and `STATE - 1` before it, and the one
/// `STATE - MIDDLE` before it.
const STATE: usize = 624;
const MIDDLE: usize = 397;

/// The most words for one launch, so that no driver takes it for a hung kernel.
const LAUNCH_WORDS: usize = 1 << 20;

/// The 32-bit Mersenne Twister, with the stream of C++'s `mt19937`. The default seed is 5489.
///
/// It is serial, and so far slower on a GPU than [`Philox`](super::Philox).
/// [`sample`](Engine::sample) runs it on one lane of the device, and stores both the words and the
/// items. It also computes the words that [`discard`](Engine::discard) has skipped since the last
/// call. Only the first call can wait.
///
/// The state stays on the device of the first call. A queue of another device is `WrongDevice`.
///
/// ```
/// # use warpline::prelude::*;
/// # use warpline::random::*;
/// let words = Mt19937::default().sample(&Queue::global()?, Words, 2)?.collect()?;
/// assert_eq!(words.to_vec()?, [3499211612, 581869302]);
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mt19937 {
    seed: u32,
    /// The last `STATE` words before tempering, once there are any. Nothing writes them.
    state: Option<Arc<DeviceVec<u32>>>,
    /// The words to skip after `state`.
    discarded: u64,
}

impl Mt19937 {
    /// The start of the stream for `seed`.
    pub fn new(seed: u32) -> Self {
        Self { seed, state: None, discarded: 0 }
    }

    /// The state that the next word follows from.
    fn caught_up(&self, queue: &Queue) -> Result<Arc<DeviceVec<u32>>> {
        let mut state = match &self.state {
            Some(state) => state.clone(),
            None => Arc::new(queue.upload(&seeded(self.seed))?),
        };
        let mut left = self.discarded;
        while left > 0 {
            let count = left.min(LAUNCH_WORDS as u64);
            state = last_state(&extended(queue, &state, count as usize)?)?;
            left -= count;
        }
        Ok(state)
    }
}

impl Default for Mt19937 {
    fn default() -> Self {
        Self::new(5489)
    }
}

impl Sealed for Mt19937 {}

impl Engine for Mt19937 {
    fn sample<D: Distribution>(
        &mut self,
        queue: &Queue,
        distribution: D,
        len: usize,
    ) -> Result<Map<Range, impl Func<(usize,), Output = D::Item> + Clone + use<D>>> {
        let words = extended(queue, &*self.caught_up(queue)?, len.saturating_mul(D::WORDS))?;
        // SAFETY: `draw` asks only for the `len * D::WORDS` words after the first `STATE`.
        let table = unsafe { Unchecked::<u32>::new(words.region()) };
        let block = func!(|at: u64| [temper(table[at as usize])]);
        let items = draw(&mut (STATE as u64), block, queue, distribution, len).collect()?;
        (self.state, self.discarded) = (Some(last_state(&words)?), 0);
        Ok(queue.range(0..len).map(Stored(Arc::new(items))))
    }

    fn discard(&mut self, words: u64) {
        self.discarded = self.discarded.saturating_add(words);
    }
}

fn seeded(seed: u32) -> [u32; STATE] {
    let mut state = [seed; STATE];
    for at in 1..STATE {
        let mixed = state[at - 1] ^ state[at - 1] >> 30;
        state[at] = mixed.wrapping_mul(1_812_433_253).wrapping_add(at as u32);
    }
    state
}

/// `state`, and the `count` words that follow from it.
fn extended(queue: &Queue, state: &DeviceVec<u32>, count: usize) -> Result<DeviceVec<u32>> {
    let write = |out: Region<'_>| {
        // SAFETY: the new region starts with room for the state.
        unsafe { Region { len: STATE, ..out }.copy_from(state.region(), size_of::<u32>()) }?;
        // SAFETY: each launch has one lane. It writes below `STATE + count`, and reads only the
        // state and words that it or an earlier launch has written.
        let words = unsafe { Writer::<u32>::new(out) };
        for start in (0..count).step_by(LAUNCH_WORDS) {
            queue.range(start..start + 1).for_each(func!(|start: usize| {
                let mut oldest = words.read(start);
                for at in start..count.min(start + LAUNCH_WORDS) {
                    let next = words.read(at + 1);
                    let joined = oldest & 0x8000_0000 | next & 0x7FFF_FFFF;
                    let twisted = joined >> 1 ^ ((joined & 1) * 0x9908_B0DF);
                    words.write(at + STATE, words.read(at + MIDDLE) ^ twisted);
                    oldest = next;
                }
            }))?;
        }
        Ok(())
    };
    // SAFETY: the copy and the launches, which cannot fault, write every word.
    unsafe { DeviceVec::build(queue, STATE.saturating_add(count), write) }
}

fn last_state(words: &DeviceVec<u32>) -> Result<Arc<DeviceVec<u32>>> {
    words.slice(words.len() - STATE..)?.try_clone().map(Arc::new)
}

#[device_fn]
fn temper(mut word: u32) -> u32 {
    word ^= word >> 11;
    word ^= word << 7 & 0x9D2C_5680;
    word ^= word << 15 & 0xEFC6_0000;
    word ^ word >> 18
}

/// A closure that owns the items that it looks up. It is mapped only over their indices.
#[derive(Clone)]
struct Stored<T>(Arc<DeviceVec<T>>);

impl<T: Element> Stored<T> {
    fn reader(&self) -> impl Func<(usize,), Output = T> {
        // SAFETY: nothing writes the items, and `Map` gives its closure to nobody else.
        let items = unsafe { Unchecked::<T>::new(self.0.region()) };
        func!(move |index: usize| items[index])
    }
}

impl<T: Element> Callable<(usize,)> for Stored<T> {
    type Return = T;

    #[inline(always)]
    unsafe fn call(&self, args: (usize,)) -> T {
        // SAFETY: the reader has the buffer that `bind` names.
        unsafe { self.reader().call(args) }
    }

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        bindings.region(self.0.region());
    }

    fn declare(&self, unit: &mut Unit) -> String {
        self.reader().declare(unit)
    }
}

impl<T: Element> Func<(usize,)> for Stored<T> {
    type Output = T;
}
