//! Finds the elements of two sorted multisets that have no partner, in one walk along their merge.

use std::cmp::Ordering;

use crate::algorithms::bisect::{LOWER, bisect};
use crate::lang::{Unchecked, Writer};
use crate::{DeviceIterator, DeviceSlice, DeviceVec, Element, Func, Result, device_fn, func};

/// The positions that one lane walks: a word's bits.
const STEPS: usize = 32;

/// One walk in so many finds its start in the whole slices, and the rest between two such starts.
const WALKS: usize = 32;

/// A bit for each position of the stable merge, from the lowest of each word, that is set if the element
/// there has no partner. The `k`th of a value in `a` pairs with its `k`th in `b`. Neither may be empty.
pub(super) fn unpaired<T: Element>(
    a: &DeviceSlice<T>,
    b: &DeviceSlice<T>,
    cmp: &impl Func<(T, T), Output = Ordering>,
) -> Result<DeviceVec<u32>> {
    assert!(!a.is_empty() && !b.is_empty());
    let (queue, walks) = (a.queue(), (a.len() + b.len()).div_ceil(STEPS));
    // SAFETY: both are borrowed. Whatever `cmp` answers, `crossing` and `run_length` stay in bounds, and
    // each other index is tested or clamped to the last, which exists.
    let (a, b) = unsafe { (Unchecked::<T>::new(a.region()), Unchecked::<T>::new(b.region())) };
    let mark = func!(|k: usize| crossing(a, b, k * WALKS * STEPS, (0, a.len()), cmp));
    let marks = queue.range(0..walks.div_ceil(WALKS) + 1).map(mark).collect()?;
    // SAFETY: they are borrowed, and there is one on each side of every walk.
    let marks = unsafe { Unchecked::<usize>::new(marks.region()) };

    let walk = func!(|number: usize| {
        let (start, between) = (number * STEPS, (marks[number / WALKS], marks[number / WALKS + 1]));
        let mut i = crossing(a, b, start, between, cmp).min(a.len());
        let mut j = (start - i).min(b.len());
        let (mut x, mut y) = (a[i.min(a.len() - 1)], b[j.min(b.len() - 1)]);
        let mut value = if j == b.len() || (i < a.len() && cmp(x, y).is_le()) { x } else { y };
        // How many more of this value the merge has taken from `a` than from `b`, if any.
        let mut surplus = run_length(a, i, value, cmp).saturating_sub(run_length(b, j, value, cmp));
        let mut bits = 0u32;
        for step in 0..STEPS as u32 {
            let order = cmp(x, y);
            let is_from_a = i < a.len() && (j >= b.len() || order.is_le());
            let next = if is_from_a { x } else { y };
            if cmp(value, next).is_lt() {
                surplus = 0;
            }
            value = next;
            let mut is_paired = surplus > 0;
            if is_from_a {
                is_paired =
                    order.is_eq() && j + surplus < b.len() && cmp(x, b[j + surplus]).is_eq();
                surplus += 1;
                i += 1;
                x = a[i.min(a.len() - 1)];
            } else {
                surplus -= is_paired as usize;
                j += 1;
                y = b[j.min(b.len() - 1)];
            }
            bits |= (!is_paired as u32) << step;
        }
        bits
    });
    // SAFETY: each lane writes its own word of the new region, and all are written.
    unsafe {
        DeviceVec::build(queue, walks, |out| {
            let out = Writer::<u32>::new(out);
            // Unlike a map, this gives neighbouring walks to neighbouring lanes, which share cache lines.
            queue.range(0..walks).for_each(func!(|number: usize| out.write(number, walk(number))))
        })
    }
}

/// How many of the merge's first `count` elements come from `a`, given limits on the answer. It reads
/// in bounds whatever the arguments are.
#[device_fn]
fn crossing<T: Element>(
    a: Unchecked<'_, T>,
    b: Unchecked<'_, T>,
    count: usize,
    (least, most): (usize, usize),
    cmp: impl Fn(T, T) -> Ordering,
) -> usize {
    let mut high = most.min(count).min(a.len());
    let mut low = least.max(count.saturating_sub(b.len())).min(high);
    while low < high {
        let middle = (low + high) >> 1;
        if cmp(a[middle], b[count - 1 - middle]).is_le() { low = middle + 1 } else { high = middle }
    }
    low
}

/// How many of the elements just before `end`, which is at most the length, are not less than `x`.
#[device_fn]
fn run_length<T: Element>(
    sorted: Unchecked<'_, T>,
    end: usize,
    x: T,
    cmp: impl Fn(T, T) -> Ordering,
) -> usize {
    // Most runs are short, so the search starts near the end.
    let (mut high, mut reach) = (end, 1usize);
    while reach <= high && !cmp(sorted[high - reach], x).is_lt() {
        high -= reach;
        reach = reach.saturating_mul(8);
    }
    end - bisect(sorted, (high.saturating_sub(reach - 1), high), x, LOWER, cmp)
}
