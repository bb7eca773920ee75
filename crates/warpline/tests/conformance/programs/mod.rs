//! Many calls in a row, with results that stay on the device.

mod batches;
mod bounded;
mod destinations;
mod segments;
mod updates;
mod waits;

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use warpline::prelude::*;
use warpline::testing::{Counts, Disguise, disguise};

pub const MODULES: &[&[crate::harness::Case]] = &[
    batches::CASES,
    bounded::CASES,
    destinations::CASES,
    segments::CASES,
    updates::CASES,
    waits::CASES,
];

/// A queue whose calls to the driver are counted.
struct Counted {
    queue: Queue,
    counts: Arc<Counts>,
}

impl Counted {
    fn new(like: &Queue) -> warpline::Result<Self> {
        let counts = Arc::<Counts>::default();
        let counted = Disguise { counts: counts.clone(), ..Disguise::default() };
        Ok(Self { queue: Queue::new(&disguise(like.device(), counted))?, counts })
    }

    /// The launches and the waits that `work` makes, when the queue is already busy.
    fn count<R>(&self, work: impl FnOnce() -> warpline::Result<R>) -> warpline::Result<[usize; 2]> {
        self.queue.zeros::<u8>(1)?;
        let now = || [&self.counts.launches, &self.counts.waits].map(|count| count.load(SeqCst));
        let before = now();
        work()?;
        Ok([0, 1].map(|k| now()[k] - before[k]))
    }
}

/// Replaces each index by the table's element there, with a check.
fn follow(table: &DeviceSlice<u32>, at: &mut DeviceSlice<u32>) -> warpline::Result<()> {
    at.map_in_place(func!(|i: u32| table[i as usize]))
}

fn add() -> impl Func<(u32, u32), Output = u32> + Copy {
    func!(|a: u32, b: u32| a + b)
}

fn below(limit: u32) -> impl Func<(u32,), Output = bool> + Copy {
    func!(move |x: u32| x < limit)
}
