//! Finds the best elements of any type, in any order: a sample gives a threshold, and what passes it is sorted.
//!
//! The samples are taken in the order of their positions and sorted stably. So the threshold is an element together
//! with its position, and of its ties only the earlier pass. However many ties there are, about as large a share of
//! the elements passes as of the samples.

use std::cmp::Ordering;

use super::pivots::{SAMPLES, expected_place};
use crate::algorithms::overwrite::collect::trimmed;
use crate::algorithms::pick::pick;
use crate::lang::Unchecked;
use crate::primitives::top_k::{Best, Way};
use crate::{DeviceIterator, DeviceSlice, DeviceVec, Element, Func, Result, func};

/// Sorts elements stably, best first, and moves their indices with them.
pub(super) type Sort<'a, T> =
    &'a dyn Fn(&mut DeviceSlice<T>, &mut DeviceSlice<usize>) -> Result<()>;

/// The `k` first elements in the order of `cmp`, which is also that of `sort`. `k` is from 1 to their number.
/// Any way but [`Way::Threshold`] sorts them all.
pub(super) fn first<T: Element>(
    elements: &DeviceSlice<T>,
    (k, way): (usize, Way),
    cmp: impl Func<(T, T), Output = Ordering>,
    sort: Sort<'_, T>,
) -> Result<Best<T>> {
    elements.queue().rehearsed(|| {
        let passed = if way == Way::Threshold { shortlist(elements, k, &cmp, sort)? } else { None };
        let all = || elements.queue().range(0..elements.len()).collect();
        // SAFETY: the indices are those of the slice.
        let (mut values, mut indices) =
            unsafe { sorted(elements, passed.map_or_else(all, Ok)?, sort) }?;
        values.truncate(k);
        indices.truncate(k);
        Ok((trimmed(values)?, trimmed(indices)?))
    })
}

/// # Safety
///
/// Every index is below the number of elements.
unsafe fn sorted<T: Element>(
    elements: &DeviceSlice<T>,
    mut indices: DeviceVec<usize>,
    sort: Sort<'_, T>,
) -> Result<Best<T>> {
    // SAFETY: the caller's promise.
    let mut values = unsafe { pick(elements, &indices) }?;
    sort(&mut values, &mut indices)?;
    Ok((values, indices))
}

/// The ascending indices of the `k` first elements and of some more, unless no sample lets so many pass.
fn shortlist<T: Element>(
    elements: &DeviceSlice<T>,
    k: usize,
    cmp: impl Func<(T, T), Output = Ordering>,
    sort: Sort<'_, T>,
) -> Result<Option<DeviceVec<usize>>> {
    // One sample comes from each of equal stretches, at a place that has no period.
    let (stretch, longer) = (elements.len() / SAMPLES, elements.len() % SAMPLES);
    assert!(stretch > 0);
    let position = func!(|s: usize| {
        let chance = (s as u64 + 1) * 0x9e37_79b9_7f4a_7c15;
        let chance = (chance ^ chance >> 29) * 0xbf58_476d_1ce4_e5b9;
        let len = stretch + (s < longer) as usize;
        s * stretch + s.min(longer) + chance.__mul_high(len as u64) as usize
    });
    let positions = elements.queue().range(0..SAMPLES).map(position).collect()?;
    // SAFETY: the stretches make up the slice, and the high half of a product with a length is below that.
    let (values, positions) = unsafe { sorted(elements, positions, sort) }?;
    // SAFETY: both are borrowed, and are read only at a place below `SAMPLES`.
    let (values, positions) = unsafe {
        (Unchecked::<T>::new(values.region()), Unchecked::<usize>::new(positions.region()))
    };

    // Four standard deviations past the expected place, a threshold is too strict once in thousands of times.
    let expected = expected_place(k - 1, elements.len());
    let mut place = expected + 4 * expected.isqrt() + 6;
    while place < SAMPLES {
        let passes = func!(|(i, x): (usize, T)| {
            let order = cmp(x, values[place]);
            order.is_lt() | (order.is_eq() & (i <= positions[place]))
        });
        let passed = elements.iter().enumerate().filter(passes);
        let indices = passed.map(func!(|(i, _): (usize, T)| i)).collect()?;
        if indices.len() >= k {
            return Ok(Some(indices));
        }
        place *= 4;
    }
    Ok(None)
}
