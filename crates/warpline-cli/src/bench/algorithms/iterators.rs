//! The adaptors and consumers. Each search has to read all of its input.

use warpline::Result;
use warpline::prelude::*;

use super::Kind::{Linear, Serial};
use super::{RUN, Row, Timer, Words, add, ascending, check, is_even, same, within};
use crate::Outcome;

pub const ROWS: &[Row] = &[
    ("range", Linear, 4, |t| same(&t.measure(|| t.indices())?, t.line(t.n, 0, 1))),
    ("repeat", Linear, 4, |t| t.makes(&|_| t.queue.repeat(7, t.n).collect(), t.line(t.n, 7, 0))),
    ("map", Linear, 4, |t| {
        t.makes(&|v| v.iter().map(func!(|x: u32| 3 * x)).collect(), t.line(t.n, 0, 3))
    }),
    ("operators", Linear, 4, |t| {
        t.makes(&|v| (v.iter() * 2 + v.iter()).collect(), t.line(t.n, 0, 3))
    }),
    ("comparison", Linear, 4, |t| {
        t.answers(&|v| v.iter().each_lt(5).filter(func!(|is: bool| is)).count(), 5)
    }),
    ("rev", Linear, 4, |t| t.makes(&|v| v.iter().rev().collect(), t.falling())),
    ("chain", Linear, 4, |t| {
        let half = t.n / 2;
        t.makes(&|v| v.slice(..half)?.iter().chain(v.slice(half..)?.iter()).collect(), t.indices())
    }),
    ("skip_take", Linear, 4, |t| {
        t.makes(&|v| v.iter().skip(1).take(t.n - 2).collect(), t.line(t.n - 2, 1, 1))
    }),
    ("step_by", Linear, 4, |t| t.makes(&|v| v.iter().step_by(2).collect(), t.line(t.n / 2, 0, 2))),
    ("enumerate", Linear, 4, |t| {
        let sum = func!(|(i, x): (usize, u32)| i as u32 + x);
        t.makes(&|v| v.iter().enumerate().map(sum).collect(), t.line(t.n, 0, 2))
    }),
    ("adjacent_pairs", Linear, 4, |t| {
        let sum = func!(|(a, b): (u32, u32)| a + b);
        t.makes(&|v| v.iter().adjacent_pairs().map(sum).collect(), t.line(t.n - 1, 1, 2))
    }),
    ("unzip", Linear, 8, |t| {
        let pairs = t.indices()?.iter().zip(t.falling()?.iter()).collect()?;
        let (rising, falling) = t.measure(|| pairs.iter().unzip())?;
        same(&rising, t.indices()).and(same(&falling, t.falling()))
    }),
    ("partition", Linear, 4, |t| {
        let v = t.indices()?;
        let (even, odd) = t.measure(|| v.iter().partition(is_even()))?;
        same(&even, t.line(t.n / 2, 0, 2)).and(same(&odd, t.line(t.n / 2, 1, 2)))
    }),
    ("for_each", Linear, 4, |t| {
        let (v, mut out) = (t.indices()?, t.queue.zeros::<u32>(t.n)?);
        t.measure(|| {
            let cells = out.atomics();
            v.iter().for_each(func!(|x: u32| {
                cells.store(x as usize, x);
            }))
        })?;
        same(&out, t.indices())
    }),
    ("reduce", Linear, 4, |t| t.answers(&|v| v.iter().reduce(add()), Some(total(t)))),
    ("fold", Serial, 4, |t| t.answers(&|v| v.iter().fold(0, add()), total(t))),
    ("count", Linear, 4, |t| t.answers(&|v| v.iter().filter(is_even()).count(), t.n / 2)),
    ("min", Linear, 4, |t| t.answers(&|v| v.iter().min(), Some(0))),
    ("max", Linear, 4, |t| t.answers(&|v| v.iter().max(), Some(last(t)))),
    ("minmax", Linear, 4, |t| t.answers(&|v| v.iter().minmax(), Some((0, last(t))))),
    ("min_by", Linear, 4, |t| t.answers(&|v| v.iter().min_by(ascending()), Some(0))),
    ("max_by", Linear, 4, |t| t.answers(&|v| v.iter().max_by(ascending()), Some(last(t)))),
    ("argmin", Linear, 4, |t| t.answers(&|v| v.iter().argmin(), Some(0))),
    ("argmax", Linear, 4, |t| t.answers(&|v| v.iter().argmax(), Some(t.n - 1))),
    ("argmin_by", Linear, 4, |t| t.answers(&|v| v.iter().argmin_by(ascending()), Some(0))),
    ("argmax_by", Linear, 4, |t| t.answers(&|v| v.iter().argmax_by(ascending()), Some(t.n - 1))),
    ("position", Linear, 4, |t| {
        t.answers(&|v| v.iter().position(within(t.n - 1, t.n)), Some(t.n - 1))
    }),
    ("rposition", Linear, 4, |t| t.answers(&|v| v.iter().rposition(within(0, 2)), Some(1))),
    ("position_of_run", Linear, 4, |t| {
        t.answers(&|v| v.iter().position_of_run(3, within(t.n - 3, t.n)), Some(t.n - 3))
    }),
    ("find", Linear, 4, |t| t.answers(&|v| v.iter().find(within(t.n - 1, t.n)), Some(last(t)))),
    ("any", Linear, 4, |t| t.answers(&|v| v.iter().any(within(t.n - 1, t.n)), true)),
    ("all", Linear, 4, |t| t.answers(&|v| v.iter().all(within(0, t.n - 1)), false)),
    ("is_partitioned", Linear, 4, |t| {
        t.answers(&|v| v.iter().is_partitioned(within(0, t.n / 2)), true)
    }),
    ("eq", Linear, 8, |t| compare(t, |a, b| Ok(!a.iter().eq(b.iter())?))),
    ("cmp", Linear, 8, |t| compare(t, |a, b| Ok(a.iter().cmp(b.iter())?.is_gt()))),
    ("mismatch", Linear, 8, |t| {
        compare(t, |a, b| Ok(a.iter().mismatch(b.iter())? == Some(a.len() - 1)))
    }),
    ("exclusive_scan", Linear, 4, |t| {
        t.makes(&|v| v.iter().exclusive_scan(0, add()), t.sums(t.n, false))
    }),
    ("segmented_reduce", Linear, 4, |t| {
        let (offsets, sums) = (t.offsets(RUN)?, t.line(t.n / RUN, RUN * (RUN - 1) / 2, RUN * RUN));
        t.makes(&|v| v.iter().segmented_reduce(&offsets, 0, add()), sums)
    }),
    ("segmented_inclusive_scan", Linear, 4, |t| {
        let offsets = t.offsets(RUN)?;
        t.makes(&|v| v.iter().segmented_inclusive_scan(&offsets, add()), t.sums(RUN, true))
    }),
    ("segmented_exclusive_scan", Linear, 4, |t| {
        let offsets = t.offsets(RUN)?;
        t.makes(&|v| v.iter().segmented_exclusive_scan(&offsets, 0, add()), t.sums(RUN, false))
    }),
];

fn last(timer: &Timer) -> u32 {
    (timer.n - 1) as u32
}

fn total(timer: &Timer) -> u32 {
    (timer.n / 2).wrapping_mul(timer.n - 1) as u32
}

/// Times a comparison of the indices with a copy whose last element is 0.
fn compare(timer: &Timer, is_right: fn(&Words, &Words) -> Result<bool>) -> Outcome<()> {
    let (a, mut b) = (timer.indices()?, timer.indices()?);
    b.set(timer.n - 1, 0)?;
    check(timer.measure(|| is_right(&a, &b))?)
}
