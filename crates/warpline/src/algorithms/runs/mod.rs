//! Reduces and scans runs of values, for the algorithms by key and by segment.
//!
//! The input is pairs `(starts, value)`, where `starts` is true for a run's first value. One scan
//! covers all runs, so its speed does not depend on their lengths.

mod by_key;

use crate::iter::{Dense, Section, Stage};
use crate::lang::{Writer, support::zero};
use crate::runtime::{Buffer, Region};
use crate::{DeviceIterator, DeviceVec, Element, Func, Result, func, primitives};

/// The positions in one launch. Their runs can be counted in a `u32`, which keeps totals small.
const SECTION: usize = 1 << 31;

/// Each run's first key and its total.
type Totals<K, V> = (DeviceVec<K>, DeviceVec<V>);

/// The totals, in vectors with room for `most_runs`, or `None` if there are more. Here the items are
/// `(starts, key, value)`. Waits.
///
/// # Safety
///
/// The first item starts a run, and no user's closure decides which do.
unsafe fn reduce_within<K: Element, V: Element>(
    input: impl Dense<Yield = (bool, K, V)>,
    op: impl Func<(V, V), Output = V>,
    most_runs: usize,
) -> Result<Option<Totals<K, V>>> {
    let (len, queue) = (input.span()?, input.home().clone());
    let keys = Buffer::new(&queue, most_runs, size_of::<K>())?;
    let totals = Buffer::new(&queue, most_runs, size_of::<V>())?;

    // The key rides along, since reading it again would stall every store behind a load.
    let counted =
        input.map(func!(|(starts, key, value): (bool, K, V)| (starts as u32, key, value)));
    let combine = func!(|a: (u32, K, V), b: (u32, K, V)| {
        (a.0 + b.0, b.1, if b.0 > 0 { b.2 } else { op(a.2, b.2) })
    });
    // The first item starts a run, so `op` never sees this zero.
    let (mut runs, mut open_total) = (0usize, zero::<V>());
    for skip in (0..len).step_by(SECTION) {
        // A section counts from the run that the one before left open.
        let open = runs.min(1);
        let first = runs - open;
        let room = (most_runs - first).min(u32::MAX as usize) as u32;
        // SAFETY: only runs within the room are written. A run's key is written once where it starts.
        // A launch writes its total once: where the next run starts, or else at the section's end.
        let (keys, totals) = unsafe {
            (writer::<K>(&keys, first, most_runs), writer::<V>(&totals, first, most_runs))
        };
        let emit = func!(|_: usize, before: (u32, K, V), after: (u32, K, V)| {
            let starts = (after.0 != before.0) & (before.0 < room);
            if starts {
                keys.write(before.0 as usize, after.1);
            }
            if starts & (before.0 > 0) {
                totals.write(before.0 as usize - 1, before.2);
            }
        });
        let finish = func!(|last: (u32, K, V)| {
            if last.0 <= room {
                totals.write(last.0 as usize - 1, last.2);
            }
        });
        let section = Section { inner: &counted, skip, take: SECTION };
        let seed = (open as u32, zero::<K>(), open_total);
        let (counted, _, total) = primitives::scan_each(&section, &combine, seed, &emit, &finish)?;
        (runs, open_total) = (first + counted as usize, total);
        if runs > most_runs {
            return Ok(None);
        }
    }
    // SAFETY: every run's key and total have been written.
    Ok(Some(unsafe { (DeviceVec::from_buffer(keys, runs), DeviceVec::from_buffer(totals, runs)) }))
}

/// Writes a buffer's elements from `first` up to `end`, which it numbers from 0.
///
/// # Safety
///
/// As for [`Writer::new`].
unsafe fn writer<T: Element>(buffer: &Buffer, first: usize, end: usize) -> Writer<'_, T> {
    // SAFETY: the caller's promise.
    unsafe { Writer::new(Region { buffer, offset: first * size_of::<T>(), len: end - first }) }
}

/// A stretch of values holds the start of a run.
const HAS_START: u8 = 1;
/// Its last value is the start of a run.
const ENDS_IN_START: u8 = 2;

/// Scans `(flags, total since the last start)`. A `seed` never reaches `op`, since the first item
/// starts a run.
fn scan<V: Element>(
    input: impl Dense<Yield = (bool, V)>,
    op: impl Func<(V, V), Output = V>,
    seed: Option<&(u8, V)>,
    emit: impl Func<(usize, (u8, V), (u8, V)), Output = V>,
) -> Result<DeviceVec<V>> {
    let flagged = input.map(func!(|(starts, value): (bool, V)| {
        (if starts { HAS_START | ENDS_IN_START } else { 0 }, value)
    }));
    let combine = func!(|a: (u8, V), b: (u8, V)| {
        ((a.0 & HAS_START) | b.0, if b.0 != 0 { b.1 } else { op(a.1, b.1) })
    });
    // SAFETY: the scan writes the whole of the new region.
    unsafe {
        DeviceVec::build(flagged.home(), flagged.span()?, |out| {
            primitives::scan(&flagged, &combine, seed, &emit, out)
        })
    }
}

pub(super) fn inclusive_scan<V: Element>(
    input: impl Dense<Yield = (bool, V)>,
    op: impl Func<(V, V), Output = V>,
) -> Result<DeviceVec<V>> {
    scan(input, op, None, func!(|_: usize, _: (u8, V), after: (u8, V)| after.1))
}

pub(super) fn exclusive_scan<V: Element>(
    input: impl Dense<Yield = (bool, V)>,
    init: V,
    op: impl Func<(V, V), Output = V>,
) -> Result<DeviceVec<V>> {
    let emit = func!(|_: usize, before: (u8, V), after: (u8, V)| {
        if after.0 & ENDS_IN_START != 0 { init } else { op(init, before.1) }
    });
    scan(input, &op, Some(&(0, init)), emit)
}
