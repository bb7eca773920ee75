//! Finds the element that a sort would put at one index, in linear time.

use std::cmp::Ordering;

use super::natural;
use crate::element::Scalar;
use crate::iter::Iter;
use crate::lang::Unchecked;
use crate::lang::methods::cast;
use crate::{
    DeviceIterator, DeviceSlice, DeviceVec, Element, Func, Integer, Ordered, Result, func,
    primitives,
};

/// The bits of a number that one pass settles.
const DIGIT_BITS: u32 = 11;

/// Candidates are copied out once they are fewer than one element in so many.
const SPARSE: usize = 16;

/// Pivots are chosen from one element in so many, within the limits below.
const SAMPLED: usize = 1 << 10;
const LEAST_SAMPLES: usize = 1 << 12;
const MOST_SAMPLES: usize = 1 << 16;

/// The element at `index`, which is in bounds, in ascending order.
pub(super) fn nth<T: Ordered>(elements: &DeviceSlice<T>, index: usize) -> Result<T> {
    // SAFETY: the elements are numbers, and each branch names an integer of their size.
    unsafe {
        match T::AS_SCALAR {
            Some(number) if const { size_of::<T>() == 1 } => {
                radix::<T, u8>(elements, index, number)
            }
            Some(number) if const { size_of::<T>() == 2 } => {
                radix::<T, u16>(elements, index, number)
            }
            Some(number) if const { size_of::<T>() == 4 } => {
                radix::<T, u32>(elements, index, number)
            }
            Some(number) if const { size_of::<T>() == 8 } => {
                radix::<T, u64>(elements, index, number)
            }
            _ => nth_by(elements, index, &natural()),
        }
    }
}

/// The bin that holds the item at `index`, and that item's index within the bin.
fn locate(counts: &[usize], mut index: usize) -> (usize, usize) {
    let mut bin = 0;
    while bin + 1 < counts.len() && index >= counts[bin] {
        (bin, index) = (bin + 1, index - counts[bin]);
    }
    (bin, index)
}

/// Settles the answer's digits from the top, each from a histogram of the remaining candidates.
///
/// # Safety
///
/// `T` is the kind of `number`, and `U` is the unsigned integer of its size.
unsafe fn radix<T: Element, U: Integer>(
    elements: &DeviceSlice<T>,
    mut index: usize,
    number: Scalar,
) -> Result<T> {
    // Flipping these bits gives an integer that sorts as the number does.
    let (sign, none) = (U::ONE << (U::BITS - 1), U::ZERO);
    let (flip, flip_negative) = match number {
        Scalar::Bool | Scalar::Unsigned(_) => (none, none),
        Scalar::Signed(_) => (sign, sign),
        Scalar::Float(_) => (sign, !none),
    };
    let encode = func!(|bits: U| bits ^ if bits < sign { flip } else { flip_negative });

    let (mut found, mut settled, mut shift) = (none, none, U::BITS);
    let mut candidates: Option<DeviceVec<U>> = None;
    while shift > 0 {
        let width = DIGIT_BITS.min(shift);
        shift -= width;
        let region = candidates.as_ref().map_or(elements.region(), |bits| bits.region());
        // SAFETY: the region is borrowed, and any number's bits are a valid `U`.
        let all = unsafe { Iter::<U>::over(region) };
        // A number that differs in the settled bits lies past the last bin.
        let digit = func!(|bits: U| (encode(bits) ^ found) >> shift);
        let counts = primitives::histogram(&all.map(digit), 1 << width)?.to_vec()?;
        let (digit, rest) = locate(&counts, index);
        (index, found, settled) =
            (rest, found | cast::<usize, U>(digit) << shift, settled | !none << shift);
        if shift > DIGIT_BITS && counts[digit] < region.len / SPARSE {
            candidates =
                Some(all.filter(func!(|bits: U| encode(bits) & settled == found)).collect()?);
        }
    }
    let bits = found ^ if found < sign { flip_negative } else { flip };
    // SAFETY: these are the bits of one of the elements, and the sizes are equal.
    Ok(unsafe { std::mem::transmute_copy(&bits) })
}

/// An element that equals the one at `index`, which is in bounds, in the order that `cmp` gives.
pub(super) fn nth_by<T, F>(elements: &DeviceSlice<T>, index: usize, cmp: &F) -> Result<T>
where
    T: Element,
    F: Func<(T, T), Output = Ordering>,
{
    narrow(elements, index, cmp, (elements.len() / SAMPLED).clamp(LEAST_SAMPLES, MOST_SAMPLES))
}

/// Two pivots from `count` samples enclose the answer almost surely, with at most a sixteenth of the
/// elements between them. If the candidates are few, or the pivots fail to halve them, they are sorted.
fn narrow<T, F>(elements: &DeviceSlice<T>, index: usize, cmp: &F, count: usize) -> Result<T>
where
    T: Element,
    F: Func<(T, T), Output = Ordering>,
{
    let len = elements.len();
    if len > 4 * count {
        // SAFETY: the high half of a product with the length is below the length.
        let all = unsafe { Unchecked::<T>::new(elements.region()) };
        let sample = func!(
            |k: usize| all[(k as u64 * 0x9e37_79b9_7f4a_7c15).__mul_high(len as u64) as usize]
        );
        let mut samples = elements.queue().range(0..count).map(sample).collect()?;
        samples.sort_runs(cmp, usize::MAX)?;
        let place = (index as u128 * count as u128 / len as u128) as usize;
        // Each pivot lies four standard deviations from the answer's expected place.
        let margin = 2 * count.isqrt();
        let low = samples.get(place.saturating_sub(margin))?;
        let high = samples.get((place + margin).min(count - 1))?;

        // Zones 0 to 4: below `low`, equal to it, between, equal to `high`, and above.
        let zone = func!(|x: T| {
            let order = cmp(x, low);
            if order.is_gt() { 3 + cmp(x, high) as i32 } else { 1 + order as i32 }
        });
        let counts = primitives::histogram(&elements.iter().map(&zone), 5)?.to_vec()?;
        match locate(&counts, index) {
            (1, _) => return Ok(low),
            (3, _) => return Ok(high),
            (wanted, index) if index < counts[wanted] && counts[wanted] <= len / 2 => {
                let is_wanted = func!(|x: T| zone(x) as usize == wanted);
                let rest = elements.iter().filter(is_wanted).collect()?;
                // A comparison that changes its answers could keep this from ending.
                if rest.len() == counts[wanted] {
                    return narrow(&rest, index, cmp, count);
                }
            }
            _ => {}
        }
    }
    let mut sorted = elements.try_clone()?;
    sorted.sort_runs(cmp, usize::MAX)?;
    sorted.get(index)
}
