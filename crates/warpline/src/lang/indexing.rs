//! `x[i]` on the host.

use std::sync::{Mutex, PoisonError};

use super::host_fault::raise;
use crate::Element;
use crate::runtime::Fault;

#[diagnostic::on_unimplemented(message = "`{Self}` has no length: only arrays and slices do")]
pub trait Length {
    fn length(&self) -> usize;
}

#[diagnostic::on_unimplemented(
    message = "device code cannot index a `{Self}`",
    note = "arrays and captured device slices are indexed with `[i]`, and atomics with `load(i)`"
)]
pub trait Indexed: Length {
    type Item: Element;
    const IS_CHECKED: bool = true;

    fn at(&self, index: usize) -> &Self::Item;
}

impl<T, const N: usize> Length for [T; N] {
    #[inline(always)]
    fn length(&self) -> usize {
        N
    }
}

impl<T: Element, const N: usize> Indexed for [T; N] {
    type Item = T;

    #[inline(always)]
    fn at(&self, index: usize) -> &T {
        &self[if is_in_bounds(index, N) { index } else { 0 }]
    }
}

#[inline(always)]
pub fn at_mut<T: Element, const N: usize>(array: &mut [T; N], index: usize) -> &mut T {
    &mut array[if is_in_bounds(index, N) { index } else { 0 }]
}

impl<T> Length for &[T] {
    #[inline(always)]
    fn length(&self) -> usize {
        self.len()
    }
}

impl<T: Element> Indexed for &[T] {
    type Item = T;

    #[inline(always)]
    fn at(&self, index: usize) -> &T {
        if is_in_bounds(index, self.len()) {
            return &self[index];
        }
        // SAFETY: the block is large enough, no element is aligned more strictly, nothing writes
        // or frees it, and zeros are a valid element.
        unsafe { &*zeros(size_of::<T>()).as_ptr().cast() }
    }
}

/// Raises the fault if the answer is no.
#[inline(always)]
pub(super) fn is_in_bounds(index: usize, len: usize) -> bool {
    if index >= len {
        raise(Fault::OutOfBounds { index: index as u64, len: len as u64 });
    }
    index < len
}

#[derive(Clone)]
#[repr(align(128))]
struct Line {
    _bytes: [u8; 128],
}

const ZEROS: Line = Line { _bytes: [0; 128] };

/// Zeros to borrow in place of a missing element, since a `static` cannot be generic.
#[cold]
fn zeros(bytes: usize) -> &'static [Line] {
    static SMALL: [Line; 8] = [ZEROS; 8];
    static LARGEST: Mutex<&[Line]> = Mutex::new(&[]);
    if bytes <= size_of_val(&SMALL) {
        return &SMALL;
    }
    let mut largest = LARGEST.lock().unwrap_or_else(PoisonError::into_inner);
    if bytes > size_of_val(*largest) {
        *largest = vec![ZEROS; bytes.next_power_of_two() / size_of::<Line>()].leak();
    }
    *largest
}
