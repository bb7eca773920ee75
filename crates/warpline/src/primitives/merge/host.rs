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

/// The runs that are sorted by insertion. An even number of merges follows, and ends where they began.
const FIRST_RUN: usize = PIECE >> 10;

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

/// # Safety
///
/// The runs are valid, and `out` is this thread's alone and has room for both.
unsafe fn merge_serially<K: Copy, V: Copy>(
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
        for index in 0..len {
            let mut place = index;
            while place % FIRST_RUN > 0 && precedes(from.key(place), from.key(place - 1)) {
                from.0.at(place).swap(from.0.at(place - 1));
                from.1.at(place).swap(from.1.at(place - 1));
                place -= 1;
            }
        }
        for run in (0..passes(FIRST_RUN, len).next_multiple_of(2)).map(|pass| FIRST_RUN << pass) {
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
    let sort_one = |ends: &[usize]| {
        let (skipped, len) = (ends[0] * size_of::<K>(), ends[1] - ends[0]);
        let sides =
            sides.map(|all| Rows::keys(Region { offset: all.offset + skipped, len, ..all }));
        // SAFETY: the caller's promise, and each task has its own segment of both sides.
        unsafe { sort::<K, (), F>(sides, cmp, len) }.map(drop)
    };
    each_task(offsets.len().saturating_sub(1), &|segment| sort_one(&offsets[segment..segment + 2]))
}
