//! The methods of slices that neither need nor make an order.

use warpline::prelude::*;

use super::Kind::{Linear, RandomAccess};
use super::{Made, RUN, Row, Timer, add, check, is_even, joined, narrowed, same};

pub const ROWS: &[Row] = &[
    ("try_clone", Linear, 4, |t| t.makes(&|v| v.try_clone(), t.indices())),
    ("fill", Linear, 4, |t| t.edits(&|v| v.fill(7), t.line(t.n, 7, 0))),
    ("map_in_place", Linear, 4, |t| {
        t.edits(&|v| v.map_in_place(func!(|x: u32| 3 * x)), t.line(t.n, 0, 3))
    }),
    ("zip_in_place", Linear, 8, |t| {
        let other = t.indices()?;
        t.edits(&|v| v.zip_in_place(other.iter(), add()), t.line(t.n, 0, 2))
    }),
    ("reverse", Linear, 4, |t| t.edits(&|v| v.reverse(), t.falling())),
    ("rotate_left", Linear, 4, |t| t.edits(&|v| v.rotate_left(t.n / 3), rotated(t, t.n / 3))),
    ("rotate_right", Linear, 4, |t| t.edits(&|v| v.rotate_right(1), rotated(t, t.n - 1))),
    ("swap_with_slice", Linear, 4, |t| {
        let swap = |v: &mut DeviceVec<u32>| {
            let (mut front, mut back) = v.split_at_mut(t.n / 2)?;
            front.swap_with_slice(&mut back)
        };
        t.edits(&swap, rotated(t, t.n / 2))
    }),
    ("next_permutation", Linear, 4, |t| {
        t.turns(t.falling(), &|v| v.next_permutation().map(drop), t.indices())
    }),
    ("prev_permutation", Linear, 4, |t| t.edits(&|v| v.prev_permutation().map(drop), t.falling())),
    ("partition_in_place", Linear, 4, |t| {
        let right = joined(t.line(t.n / 2, 0, 2), t.line(t.n / 2, 1, 2));
        t.edits(&|v| v.partition_in_place(is_even()).map(drop), right)
    }),
    ("retain", Linear, 4, |t| t.edits(&|v| v.retain(is_even()), t.line(t.n / 2, 0, 2))),
    ("dedup", Linear, 4, |t| t.turns(t.run_numbers(), &|v| v.dedup(), t.line(t.n / RUN, 0, 1))),
    ("dedup_by", Linear, 4, |t| t.edits(&|v| v.dedup_by(same_run()), t.line(t.n / RUN, 0, RUN))),
    ("run_offsets_by", Linear, 4, |t| {
        let v = t.indices()?;
        let offsets = t.measure(|| v.run_offsets_by(same_run()))?;
        same(&narrowed(&offsets)?, t.line(t.n / RUN + 1, 0, RUN))
    }),
    ("inclusive_scan_in_place", Linear, 4, |t| {
        t.edits(&|v| v.inclusive_scan_in_place(add()), t.sums(t.n, true))
    }),
    ("exclusive_scan_in_place", Linear, 4, |t| {
        t.edits(&|v| v.exclusive_scan_in_place(0, add()), t.sums(t.n, false))
    }),
    ("inclusive_scan_by_key", Linear, 8, |t| {
        let keys = t.run_numbers()?;
        t.makes(&|v| keys.inclusive_scan_by_key(v.iter(), add()), t.sums(RUN, true))
    }),
    ("exclusive_scan_by_key", Linear, 8, |t| {
        let keys = t.run_numbers()?;
        t.makes(&|v| keys.exclusive_scan_by_key(v.iter(), 0, add()), t.sums(RUN, false))
    }),
    ("find_slice", Linear, 4, |t| {
        t.answers(&|v| v.find_slice(&*v.slice(t.n - 8..)?), Some(t.n - 8))
    }),
    ("rfind_slice", Linear, 4, |t| t.answers(&|v| v.rfind_slice(&*v.slice(1..9)?), Some(1))),
    ("gather", RandomAccess, 8, |t| {
        let places = t.shuffled()?;
        t.makes(&|v| v.gather(places.iter()), places.try_clone())
    }),
    ("scatter", RandomAccess, 8, |t| {
        let (places, values) = (t.shuffled()?, t.shuffled()?);
        t.turns(t.falling(), &|v| v.scatter(places.iter().zip(values.iter())), t.indices())
    }),
    ("shuffle", RandomAccess, 4, |t| {
        let mut v = t.in_place(&*t.indices()?, |v| v.shuffle(1))?;
        check(!v.is_sorted()?)?;
        v.sort()?;
        same(&v, t.indices())
    }),
];

/// The indices, starting at `first`.
fn rotated(timer: &Timer, first: usize) -> Made {
    joined(timer.line(timer.n - first, first, 1), timer.line(first, 0, 1))
}

fn same_run() -> impl Func<(u32, u32), Output = bool> {
    func!(|a: u32, b: u32| a / RUN as u32 == b / RUN as u32)
}
