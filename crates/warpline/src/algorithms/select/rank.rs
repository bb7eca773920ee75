//! Finds the element that a sort would put at one index, in linear time and without moving any.

use super::pivots::{MARGIN, Pivots, locate};
use crate::algorithms::natural;
use crate::element::Scalar;
use crate::iter::Iter;
use crate::lang::cast;
use crate::{
    DeviceIterator, DeviceSlice, DeviceVec, Element, Integer, Ordered, Result, func, primitives,
};

/// The bits of a number that one pass settles.
const DIGIT_BITS: u32 = 11;

/// Candidates are copied out once they are fewer than one element in so many.
const SPARSE: usize = 16;

/// The element at `index`, which is in bounds, in ascending order.
pub(super) fn nth<T: Ordered>(elements: &DeviceSlice<T>, index: usize) -> Result<T> {
    if const { T::AS_SCALAR.is_none() } {
        return by_pivots(elements, index);
    }
    let number = T::AS_SCALAR.expect("it is a scalar");
    // SAFETY: the elements are numbers, and each branch names an integer of their size.
    unsafe {
        match const { size_of::<T>() } {
            1 => radix::<T, u8>(elements, index, number),
            2 => radix::<T, u16>(elements, index, number),
            4 => radix::<T, u32>(elements, index, number),
            _ => radix::<T, u64>(elements, index, number),
        }
    }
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
        Scalar::Float(_) | Scalar::Brain => (sign, !none),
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

/// Selects among a copy of the zone that holds the answer, which is mostly a small one.
fn by_pivots<T: Ordered>(elements: &DeviceSlice<T>, index: usize) -> Result<T> {
    let cmp = natural();
    let pivots = Pivots::new(elements, index, MARGIN, &cmp)?;
    let zone = pivots.zone(&cmp);
    let counts = primitives::histogram(&elements.iter().map(zone), 3)?.to_vec()?;
    let (wanted, index) = locate(&counts, index);
    elements.iter().filter(func!(|x: T| zone(x) as usize == wanted)).collect()?.select_nth(index)
}
