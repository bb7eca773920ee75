//! Cuts each merge into pieces for the host's cores. `std`'s sorts are of no use here, since they may
//! panic if the comparison is inconsistent.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use super::{Rows, passes};
use crate::lang::host_fault;
use crate::primitives::shared::host::each_task;
use crate::runtime::{Region, Shared};
use crate::{Element, Func, Result};

/// The rows that one task writes, and the runs that it sorts by itself. A power of two.
const PIECE: usize = 1 << 13;

/// The first of some rows.
#[derive(Clone, Copy)]
struct Cursor<K, V>(Shared<K>, Shared<V>);

/// Some rows, and their number.
type Run<K, V> = (Cursor<K, V>, usize);

impl<K: Copy, V: Copy> Cursor<K, V> {
    fn new(rows: Rows<'_>) -> Self {
        Self(Shared(rows.keys.host_ptr()), Shared(rows.values.host_ptr()))
    }

    #[inline(always)]
    fn skip(self, count: usize) -> Self {
        Self(Shared(self.0.at(count)), Shared(self.1.at(count)))
    }

    /// # Safety
    ///
    /// The row at `index` is valid.
    #[inline(always)]
    unsafe fn key(self, index: usize) -> K {
        // SAFETY: the caller's promise.
        unsafe { self.0.at(index).read() }
    }

    /// # Safety
    ///
    /// Both have `count` rows, and no other thread uses those of `self`.
    #[inline(always)]
    unsafe fn copy_from(self, source: Self, count: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            self.0.0.copy_from(source.0.0, count);
            self.1.0.copy_from(source.1.0, count);
        }
    }

    /// The two runs of up to `run` rows at `first`, among `len`.
    fn pair(self, first: usize, run: usize, len: usize) -> [Run<K, V>; 2] {
        let middle = len.min(first + run);
        [(self.skip(first), middle - first), (self.skip(middle), run.min(len - middle))]
    }
}

/// Merges from both ends at once, since each step waits for the one before it.
///
/// # Safety
///
/// The runs are valid, and `out` is this thread's alone and has room for both.
#[inline(always)]
unsafe fn merge_serially<K: Copy, V: Copy>(
    [(a, a_len), (b, b_len)]: [Run<K, V>; 2],
    out: Cursor<K, V>,
    precedes: &impl Fn(K, K) -> bool,
) {
    let (mut i, mut j, mut a_end, mut b_end) = (0, 0, a_len, b_len);
    // SAFETY: neither end takes more steps than a run has rows, and they fill `out` from its ends. If
    // they have taken a row twice, the comparison has lied, and all is done again from the front.
    unsafe {
        for _ in 0..a_len.min(b_len) {
            let takes_b = precedes(b.key(j), a.key(i));
            out.skip(i + j).copy_from(select_unpredictable(takes_b, b.skip(j), a.skip(i)), 1);
            (i, j) = (i + usize::from(!takes_b), j + usize::from(takes_b));
            let takes_a = precedes(b.key(b_end - 1), a.key(a_end - 1));
            let last = select_unpredictable(takes_a, a.skip(a_end - 1), b.skip(b_end - 1));
            out.skip(a_end + b_end - 1).copy_from(last, 1);
            (a_end, b_end) = (a_end - usize::from(takes_a), b_end - usize::from(!takes_a));
        }
        if i > a_end || j > b_end {
            (i, j, a_end, b_end) = (0, 0, a_len, b_len);
        }
        if i < a_end || j < b_end {
            merge_forwards(
                [(a.skip(i), a_end - i), (b.skip(j), b_end - j)],
                out.skip(i + j),
                precedes,
            );
        }
    }
}

/// # Safety
///
/// As for [`merge_serially`].
#[inline(never)]
unsafe fn merge_forwards<K: Copy, V: Copy>(
    [(a, a_len), (b, b_len)]: [Run<K, V>; 2],
    out: Cursor<K, V>,
    precedes: &impl Fn(K, K) -> bool,
) {
    let (mut i, mut j) = (0, 0);
    // SAFETY: `i` and `j` stay within their runs, and each row is copied to a place of its own.
    unsafe {
        while i < a_len && j < b_len {
            let takes_b = precedes(b.key(j), a.key(i));
            out.skip(i + j).copy_from(select_unpredictable(takes_b, b.skip(j), a.skip(i)), 1);
            i += usize::from(!takes_b);
            j += usize::from(takes_b);
        }
        out.skip(i + j).copy_from(a.skip(i), a_len - i);
        out.skip(a_len + j).copy_from(b.skip(j), b_len - j);
    }
}

/// Halves the result until it is one piece. Every row is written, also after a fault.
///
/// # Safety
///
/// The runs are valid, and `out` is this call's alone and has room for both.
unsafe fn merge_in_pieces<K: Element, V: Copy + Send + Sync>(
    [(a, a_len), (b, b_len)]: [Run<K, V>; 2],
    out: Cursor<K, V>,
    precedes: &(impl Fn(K, K) -> bool + Sync),
) -> Result<()> {
    if a_len + b_len <= PIECE {
        // SAFETY: the caller's promise.
        return host_fault::catch(|| unsafe {
            merge_serially([(a, a_len), (b, b_len)], out, precedes)
        });
    }
    let half = (a_len + b_len) / 2;
    let (mut i, mut high) = (half.saturating_sub(b_len), half.min(a_len));
    let searched = host_fault::catch(|| {
        while i < high {
            let probe = i.midpoint(high);
            // SAFETY: the first bounds keep both indices within their runs.
            let takes_b = unsafe { precedes(b.key(half - 1 - probe), a.key(probe)) };
            if takes_b { high = probe } else { i = probe + 1 }
        }
    });
    let (j, rest) = (half - i, out.skip(half));
    let halves =
        [([(a, i), (b, j)], out), ([(a.skip(i), a_len - i), (b.skip(j), b_len - j)], rest)];
    // SAFETY: the two halves share out both runs and `out`.
    searched.and(each_task(2, &|half| unsafe {
        merge_in_pieces(halves[half].0, halves[half].1, precedes)
    }))
}

/// # Safety
///
/// Both sides have `len` rows that are this thread's alone, and those of the first are valid.
unsafe fn sort_piece<K: Copy, V: Copy>(
    [mut from, mut to]: [Cursor<K, V>; 2],
    len: usize,
    precedes: &impl Fn(K, K) -> bool,
) {
    // SAFETY: all indices are below `len`, and each step fills the side that the next reads.
    unsafe {
        // Pairs are put in order on the side from which the merges end at home.
        let passes = passes(2, len);
        if passes % 2 == 1 {
            (from, to) = (to, from);
        }
        let home = if passes % 2 == 1 { to } else { from };
        for first in (0..len).step_by(2) {
            let second = (first + 1).min(len - 1);
            let swaps = second > first && precedes(home.key(second), home.key(first));
            let rows = [(second, first), (first, second)].map(|(a, b)| {
                let at = select_unpredictable(swaps, a, b);
                (home.key(at), home.1.at(at).read())
            });
            for (at, (key, value)) in [first, second].into_iter().zip(rows) {
                from.0.at(at).write(key);
                from.1.at(at).write(value);
            }
        }
        for run in (0..passes).map(|pass| 2 << pass) {
            for first in (0..len).step_by(2 * run) {
                merge_serially(from.pair(first, run, len), to.skip(first), precedes);
            }
            (from, to) = (to, from);
        }
    }
}

/// Runs `work` for every multiple of `step` below `len`, also after one has failed.
fn each_step(len: usize, step: usize, work: &(dyn Fn(usize) -> Result<()> + Sync)) -> Result<()> {
    each_task(len.div_ceil(step), &|at| work(at * step))
}

/// # Safety
///
/// As for [`super::merge`], and all memory is on the host.
pub(super) unsafe fn merge<K, V, F>([a, b, out]: [Rows<'_>; 3], cmp: &F) -> Result<()>
where
    K: Element,
    V: Copy + Send + Sync,
    F: Func<(K, K), Output = Ordering>,
{
    let runs = [a, b].map(|rows| (Cursor::<K, V>::new(rows), rows.keys.len));
    // SAFETY: the caller's promise.
    unsafe { merge_in_pieces(runs, Cursor::new(out), &|a, b| cmp.call((a, b)).is_lt()) }
}

/// # Safety
///
/// As for [`super::merge_sort`]. All memory is on the host, and the second side is as long.
pub(super) unsafe fn sort<K, V, F>(sides: [Rows<'_>; 2], cmp: &F, least_run: usize) -> Result<usize>
where
    K: Element,
    V: Copy + Send + Sync,
    F: Func<(K, K), Output = Ordering>,
{
    // SAFETY: the closure's memory is on the host.
    let precedes = |a, b| unsafe { cmp.call((a, b)) }.is_lt();
    let (len, passes) = (sides[0].keys.len, passes(PIECE, least_run));
    let sides = sides.map(Cursor::<K, V>::new);
    let side = |pass: u32| sides[(passes - pass) as usize % 2];
    let mut outcome = each_step(len, PIECE, &|first| {
        let (piece, count) = (sides.map(|side| side.skip(first)), PIECE.min(len - first));
        // SAFETY: each task has one piece of both sides.
        host_fault::catch(|| unsafe {
            sort_piece(piece, count, &precedes);
            side(0).skip(first).copy_from(piece[0], count);
        })
    });
    for pass in 0..passes {
        let (run, from, to) = (PIECE << pass, side(pass), side(pass + 1));
        // SAFETY: the step before filled `from`, and each task has its own pair's part of `to`.
        outcome = outcome.and(each_step(len, 2 * run, &|first| unsafe {
            merge_in_pieces(from.pair(first, run, len), to.skip(first), &precedes)
        }));
    }
    outcome.map(|()| PIECE << passes)
}

/// # Safety
///
/// As for [`sort`], and the offsets rise from 0 to the number of keys.
pub(super) unsafe fn sort_segments<K, F>(
    sides: [Region<'_>; 2],
    offsets: &[usize],
    cmp: &F,
) -> Result<()>
where
    K: Element,
    F: Func<(K, K), Output = Ordering>,
{
    // SAFETY: the closure's memory is on the host.
    let precedes = |a, b| unsafe { cmp.call((a, b)) }.is_lt();
    let sort_one = |ends: &[usize]| {
        let (skipped, len) = (ends[0] * size_of::<K>(), ends[1] - ends[0]);
        let sides =
            sides.map(|all| Rows::keys(Region { offset: all.offset + skipped, len, ..all }));
        // SAFETY: the caller's promise, and each task has its own segment of both sides.
        unsafe {
            match len {
                ..=PIECE => host_fault::catch(|| {
                    sort_piece::<K, ()>(sides.map(Cursor::new), len, &precedes)
                }),
                _ => sort::<K, (), F>(sides, cmp, len).map(drop),
            }
        }
    };
    each_task(offsets.len().saturating_sub(1), &|segment| sort_one(&offsets[segment..segment + 2]))
}
