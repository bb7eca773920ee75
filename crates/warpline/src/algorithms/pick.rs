//! Fetches elements by indices that are known to be good.

use std::mem::MaybeUninit;

use crate::element::{Layout, element};
use crate::lang::Unchecked;
use crate::runtime::Region;
use crate::{DeviceIterator, DeviceSlice, DeviceVec, Element, Func, Result, func, primitives};

/// Larger elements are moved a word to a lane, which coalesces and keeps them out of registers.
pub(super) const MAX_WHOLE_BYTES: usize = 32;

/// A piece of an element, which may be padding.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Word<U: Copy>(MaybeUninit<U>);

// It is laid out as `U`, and any bytes are a value of it.
element! { impl[U] Word<U> = Self(MaybeUninit::new(U::__ZERO)), U::layout(); }

/// Reads an index of `a` followed by `b`.
///
/// # Safety
///
/// The regions hold `T`s that nothing writes, and the closure is called only with indices below the
/// sum of their lengths.
pub(super) unsafe fn joined<T: Element>(
    [a, b]: [Region<'_>; 2],
) -> impl Func<(usize,), Output = T> {
    // SAFETY: the caller's promise.
    let (a, b) = unsafe { (Unchecked::<T>::new(a), Unchecked::<T>::new(b)) };
    func!(move |index: usize| if index < a.len() { a[index] } else { b[index - a.len()] })
}

/// The element at each index, on the queue of the indices.
///
/// # Safety
///
/// Every index is below the length of `elements`.
pub(super) unsafe fn pick<T: Element>(
    elements: &DeviceSlice<T>,
    indices: &DeviceSlice<usize>,
) -> Result<DeviceVec<T>> {
    // SAFETY: the caller's promise.
    unsafe { pick_joined([elements; 2], indices) }
}

/// As [`pick`], from one slice followed by another.
///
/// # Safety
///
/// Every index is below the sum of the lengths.
pub(super) unsafe fn pick_joined<T: Element>(
    slices: [&DeviceSlice<T>; 2],
    indices: &DeviceSlice<usize>,
) -> Result<DeviceVec<T>> {
    let regions = slices.map(DeviceSlice::region);
    // SAFETY: the caller's promise. The slices are borrowed, and no word is wider than `T`'s alignment.
    unsafe {
        if const { size_of::<T>() <= MAX_WHOLE_BYTES } {
            indices.iter().map(joined::<T>(regions)).collect()
        } else if const { align_of::<T>() >= 8 } {
            pick_words::<T, u64>(regions, indices)
        } else if const { align_of::<T>() == 4 } {
            pick_words::<T, u32>(regions, indices)
        } else {
            pick_words::<T, u8>(regions, indices)
        }
    }
}

/// # Safety
///
/// As for [`pick_joined`], and the size of `U` divides the alignment of `T`.
unsafe fn pick_words<T: Element, U: Element>(
    regions: [Region<'_>; 2],
    indices: &DeviceSlice<usize>,
) -> Result<DeviceVec<T>> {
    let words = size_of::<T>() / size_of::<U>();
    // SAFETY: word `at` of the result is in the element at `at / words`, whose index is good. The map
    // copies every word of each element.
    unsafe {
        let word = joined::<Word<U>>(regions.map(|all| Region { len: all.len * words, ..all }));
        let rows = Unchecked::<usize>::new(indices.region());
        let fetch = func!(|at: usize| {
            let row = at / const { size_of::<T>() / size_of::<U>() };
            word(at + (rows[row] - row) * words)
        });
        DeviceVec::build(indices.queue(), indices.len(), |out| {
            let out = Region { len: out.len * words, ..out };
            primitives::map(&indices.queue().range(0..out.len).map(fetch), out)
        })
    }
}
