//! Every algorithm of the library, with what it should cost beside a copy.
//!
//! Most cases work on `0, 1, 2, ...`, so that the right answer is a formula.

mod containers;
mod iterators;
mod ordered;
mod random;
mod slices;

use std::cmp::Ordering;

use warpline::Result;
use warpline::prelude::*;

use super::timer::{Timer, check};
use super::{Case, peers};
use crate::Outcome;
use Kind::{Linear, Sort};
pub use ordered::PEER_CASES;

/// What bounds an algorithm's speed.
#[derive(Clone, Copy)]
pub enum Kind {
    Linear,
    Sort,
    RandomAccess,
    /// One lane does the work.
    Serial,
    /// The data crosses to or from the host.
    Transfer,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Linear => "linear",
            Self::Sort => "sort",
            Self::RandomAccess => "random access",
            Self::Serial => "serial",
            Self::Transfer => "transfer",
        }
    }

    /// The length to time where the other kinds have `n`.
    pub fn length(self, n: usize) -> usize {
        match self {
            Self::Serial => (n >> 10).max(16),
            Self::Transfer => (n >> 4).max(16),
            _ => n,
        }
    }
}

/// A name, a kind, the bytes of input for each element (or of output, if there is no input), and
/// the function that times it.
type Row = (&'static str, Kind, usize, fn(&Timer) -> Outcome<()>);

/// The cases that this listing shares with the peers'.
const SHARED: &[(&str, Kind, usize)] = &[
    ("copy_u32", Linear, 4),
    ("saxpy_f32", Linear, 8),
    ("sum_f32", Linear, 4),
    ("filter_map_sum_u32", Linear, 4),
    ("scan_f32", Linear, 4),
    ("scan_u32", Linear, 4),
    ("filter_u32", Linear, 4),
    ("unique_u32", Linear, 4),
    ("reduce_by_key_u32", Linear, 8),
    ("merge_u32", Linear, 4),
    ("histogram_u8", Linear, 1),
    ("sort_u32", Sort, 4),
    ("sort_by_u32", Sort, 4),
    ("sort_pairs_u32", Sort, 8),
    ("argsort_u32", Sort, 4),
];

fn rows() -> impl Iterator<Item = Row> {
    let shared = SHARED.iter().map(|&(name, kind, bytes)| {
        let case = peers::CASES.iter().chain(PEER_CASES).find(|case| case.0 == name);
        (name, kind, bytes, case.expect("a case of the peers").1)
    });
    let own = [iterators::ROWS, slices::ROWS, ordered::ROWS, containers::ROWS, random::ROWS];
    shared.chain(own.concat())
}

pub fn cases() -> Vec<Case> {
    rows().map(|(name, _, _, run)| (name, run)).collect()
}

/// A case's kind, and its bytes for each element.
pub fn cost(case: &str) -> Option<(Kind, usize)> {
    rows().find(|row| row.0 == case).map(|(_, kind, bytes, _)| (kind, bytes))
}

type Words = DeviceSlice<u32>;
type Made = Result<DeviceVec<u32>>;

/// The length of the runs and segments of most cases.
const RUN: usize = 16;

/// A step of -1 for [`Timer::line`].
const DOWN: usize = usize::MAX;

impl Timer {
    /// `len` numbers from `start`, `step` apart.
    fn line(&self, len: usize, start: usize, step: usize) -> Made {
        self.queue.range(0..len).map(func!(|i: usize| (start + i * step) as u32)).collect()
    }

    /// The indices, from the last to the first.
    fn falling(&self) -> Made {
        self.line(self.n, self.n - 1, DOWN)
    }

    /// The indices, in a random order.
    fn shuffled(&self) -> Made {
        let mut v = self.indices()?;
        v.shuffle(1)?;
        Ok(v)
    }

    /// Each index's run.
    fn run_numbers(&self) -> Made {
        self.tabulate(func!(|i: u64| (i / RUN as u64) as u32))
    }

    /// The offsets of segments of `length`.
    fn offsets(&self, length: usize) -> Result<DeviceVec<usize>> {
        let n = self.n;
        let offset = func!(|i: usize| (i * length).min(n));
        self.queue.range(0..n.div_ceil(length) + 1).map(offset).collect()
    }

    /// A scan of the indices that starts again at each multiple of `period`, a power of two.
    fn sums(&self, period: usize, inclusive: bool) -> Made {
        let (mask, own) = (!(period as u64 - 1), u64::from(inclusive));
        self.tabulate(func!(|i: u64| {
            let (start, end) = (i & mask, i + own);
            ((end - start) * (start + end - 1) / 2) as u32
        }))
    }

    /// Times `run` on the indices, and requires its answer.
    fn answers<R: PartialEq>(&self, run: &dyn Fn(&Words) -> Result<R>, right: R) -> Outcome<()> {
        let v = self.indices()?;
        check(self.measure(|| run(&v))? == right)
    }

    /// Times `run` on the indices, and requires the vector that it returns.
    fn makes(&self, run: &dyn Fn(&Words) -> Made, right: Made) -> Outcome<()> {
        let v = self.indices()?;
        same(&self.measure(|| run(&v))?, right)
    }

    /// Times `run` on `input`, and requires what it leaves there.
    fn turns(&self, input: Made, run: Edit<'_>, right: Made) -> Outcome<()> {
        same(&self.in_place(&*input?, run)?, right)
    }

    /// As [`turns`](Self::turns), on the indices.
    fn edits(&self, run: Edit<'_>, right: Made) -> Outcome<()> {
        self.turns(self.indices(), run, right)
    }
}

type Edit<'a> = &'a dyn Fn(&mut DeviceVec<u32>) -> Result<()>;

fn same(result: &Words, right: Made) -> Outcome<()> {
    check(result.iter().eq(right?.iter())?)
}

fn joined(front: Made, back: Made) -> Made {
    front?.iter().chain(back?.iter()).collect()
}

fn narrowed(v: &DeviceSlice<usize>) -> Made {
    v.iter().map(func!(|x: usize| x as u32)).collect()
}

fn add() -> impl Func<(u32, u32), Output = u32> + Copy {
    func!(|a: u32, b: u32| a + b)
}

fn ascending() -> impl Func<(u32, u32), Output = Ordering> + Copy {
    func!(|a: u32, b: u32| a.cmp(&b))
}

fn is_even() -> impl Func<(u32,), Output = bool> + Copy {
    func!(|x: u32| x % 2 == 0)
}

/// Whether a number is in `start..end`.
fn within(start: usize, end: usize) -> impl Func<(u32,), Output = bool> + Copy {
    func!(|x: u32| start <= x as usize && (x as usize) < end)
}
