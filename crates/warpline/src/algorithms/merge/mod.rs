//! Merges two sorted sequences.

mod sets;
mod unpaired;

use std::cmp::Ordering;

use crate::algorithms::natural;
use crate::algorithms::pick::{joined, pick_joined};
use crate::primitives::{self, MAX_MERGED_BYTES, Rows};
use crate::runtime::Buffer;
use crate::{DeviceIterator, DeviceSlice, DeviceVec, Element, Error, Func, Ordered, Result, func};

impl<T: Ordered> DeviceSlice<T> {
    /// The elements of two ascending slices in ascending order, with floats as `total_cmp` has them.
    /// Stable: of equal elements, those of `self` come first.
    ///
    /// If an input is not sorted, the result has the same elements in an unspecified order. Two empty
    /// slices give an empty vector. It needs under 1% extra memory, or 16 bytes for each element of
    /// over 80 bytes, and does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (a, b) = (queue.upload(&[1, 4, 5])?, queue.upload(&[2, 4])?);
    /// assert_eq!(a.merge(&b)?.to_vec()?, [1, 2, 4, 4, 5]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn merge(&self, other: &Self) -> Result<DeviceVec<T>> {
        self.merge_by(other, natural())
    }

    /// Replaces the ascending runs `..middle` and `middle..` with their [`merge`](Self::merge). Stable.
    ///
    /// Either may be empty, and a `middle` past the end is `OutOfBounds`. It needs extra memory for the
    /// merge, changes nothing if it fails, and does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[3, 5, 1, 4])?;
    /// v.merge_in_place(2)?;
    /// assert_eq!(v.to_vec()?, [1, 3, 4, 5]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn merge_in_place(&mut self, middle: usize) -> Result<()> {
        self.merge_in_place_by(middle, natural())
    }

    /// As [`merge`](Self::merge), for keys that have values. Returns the keys and their values.
    ///
    /// Keys and values of unequal lengths are a `LengthMismatch`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (a, a_values) = (queue.upload(&[1, 3])?, queue.upload(b"ab")?);
    /// let (b, b_values) = (queue.upload(&[1, 2])?, queue.upload(b"xy")?);
    /// let (keys, values) = a.merge_pairs(&a_values, &b, &b_values)?;
    /// assert_eq!((keys.to_vec()?, values.to_vec()?), (vec![1, 1, 2, 3], b"axyb".to_vec()));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn merge_pairs<V: Element>(
        &self,
        values: &DeviceSlice<V>,
        other: &Self,
        other_values: &DeviceSlice<V>,
    ) -> Result<(DeviceVec<T>, DeviceVec<V>)> {
        self.merge_pairs_by(values, other, other_values, natural())
    }
}

impl<T: Element> DeviceSlice<T> {
    /// As [`merge`](Self::merge), for slices that are sorted by `cmp`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (a, b) = (queue.upload(&[5, 1])?, queue.upload(&[4, 2])?);
    /// assert_eq!(a.merge_by(&b, func!(|a: i32, b: i32| b.cmp(&a)))?.to_vec()?, [5, 4, 2, 1]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn merge_by(
        &self,
        other: &Self,
        cmp: impl Func<(T, T), Output = Ordering>,
    ) -> Result<DeviceVec<T>> {
        if const { size_of::<T>() <= MAX_MERGED_BYTES } {
            return merge_small(self, other, &cmp);
        }
        let indices = merged_indices(self, other, &cmp)?;
        // SAFETY: the indices are those of these two slices.
        unsafe { pick_joined([self, other], &indices) }
    }

    /// As [`merge_in_place`](Self::merge_in_place), for runs that are sorted by `cmp`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[5, 3, 4, 1])?;
    /// v.merge_in_place_by(2, func!(|a: i32, b: i32| b.cmp(&a)))?;
    /// assert_eq!(v.to_vec()?, [5, 4, 3, 1]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn merge_in_place_by(
        &mut self,
        middle: usize,
        cmp: impl Func<(T, T), Output = Ordering>,
    ) -> Result<()> {
        let (front, back) = self.split_at(middle)?;
        let merged = front.merge_by(&back, cmp)?;
        self.copy_from(&merged)
    }

    /// As [`merge_pairs`](Self::merge_pairs), for keys that are sorted by `cmp`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (a, a_values) = (queue.upload(&[3, 1])?, queue.upload(b"ab")?);
    /// let (b, b_values) = (queue.upload(&[2, 1])?, queue.upload(b"xy")?);
    /// let descending = func!(|a: i32, b: i32| b.cmp(&a));
    /// let (keys, values) = a.merge_pairs_by(&a_values, &b, &b_values, descending)?;
    /// assert_eq!((keys.to_vec()?, values.to_vec()?), (vec![3, 2, 1, 1], b"axby".to_vec()));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn merge_pairs_by<V: Element>(
        &self,
        values: &DeviceSlice<V>,
        other: &Self,
        other_values: &DeviceSlice<V>,
        cmp: impl Func<(T, T), Output = Ordering>,
    ) -> Result<(DeviceVec<T>, DeviceVec<V>)> {
        Error::check_lengths("keys and values", self.len(), values.len())?;
        Error::check_lengths("the other keys and values", other.len(), other_values.len())?;
        if const { size_of::<T>() + size_of::<V>() > MAX_MERGED_BYTES } {
            let indices = merged_indices(self, other, &cmp)?;
            // SAFETY: the indices are those of the keys, and the values are as many.
            return unsafe {
                let keys = pick_joined([self, other], &indices)?;
                Ok((keys, pick_joined([values, other_values], &indices)?))
            };
        }
        let len = self.len() + other.len();
        let room = |size| Buffer::new(self.queue(), len, size);
        let out = (room(size_of::<T>())?, room(size_of::<V>())?);
        let rows = [
            Rows::new(self.region(), values.region()),
            Rows::new(other.region(), other_values.region()),
            Rows::new(out.0.region(len), out.1.region(len)),
        ];
        // SAFETY: the lengths agree, and the merge fills both new buffers.
        unsafe {
            primitives::merge::<T, V, _>(rows, &cmp)?;
            Ok((DeviceVec::from_buffer(out.0, len), DeviceVec::from_buffer(out.1, len)))
        }
    }
}

fn merge_small<T: Element>(
    a: &DeviceSlice<T>,
    b: &DeviceSlice<T>,
    cmp: &impl Func<(T, T), Output = Ordering>,
) -> Result<DeviceVec<T>> {
    // SAFETY: the merge fills the new region, which is as long as both slices.
    unsafe {
        DeviceVec::build(a.queue(), a.len() + b.len(), |out| {
            primitives::merge::<T, (), _>([a.region(), b.region(), out].map(Rows::keys), cmp)
        })
    }
}

/// The indices of `a` followed by `b`, in the order of their merge.
fn merged_indices<T: Element>(
    a: &DeviceSlice<T>,
    b: &DeviceSlice<T>,
    cmp: &impl Func<(T, T), Output = Ordering>,
) -> Result<DeviceVec<usize>> {
    let indices = a.queue().range(0..a.len() + b.len()).collect()?;
    // SAFETY: a merge shows its comparison only the items that it was given.
    let row = unsafe { joined::<T>([a.region(), b.region()]) };
    let cmp = func!(|i: usize, j: usize| cmp(row(i), row(j)));
    let (left, right) = indices.split_at(a.len())?;
    merge_small(&left, &right, &cmp)
}
