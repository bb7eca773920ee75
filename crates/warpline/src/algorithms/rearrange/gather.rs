//! Reads at indices that are data.

use crate::algorithms::pick::{MAX_WHOLE_BYTES, Word, pick};
use crate::runtime::Fault;
use crate::{DeviceIterator, DeviceSlice, DeviceVec, Element, Func, Integer, Result, func};

impl<T: Element> DeviceSlice<T> {
    /// A new vector of the elements at `indices`, in their order. Indices are of any integer type, and
    /// may repeat. One that is negative or too large is `OutOfBounds`.
    ///
    /// Needs the memory of a [`collect`](DeviceIterator::collect), with 8 bytes more for each element
    /// of over 32 bytes, and waits outside a [batch](crate::Queue::batch). No indices give an empty
    /// vector. The lazy form is `indices.map(func!(|i: usize| v[i]))`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (v, indices) = (queue.upload(b"abc")?, queue.upload(&[2u32, 0, 2])?);
    /// assert_eq!(v.gather(indices.iter())?.to_vec()?, b"cac");
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[track_caller]
    pub fn gather<I: Integer>(
        &self,
        indices: impl DeviceIterator<Item = I>,
    ) -> Result<DeviceVec<T>> {
        let _call = indices.home().mark_call();
        if const { size_of::<T>() <= MAX_WHOLE_BYTES } {
            return indices.map(self.reader()).collect();
        }
        // An element is checked by way of a byte, which takes no copy of it.
        let region = self.region();
        // SAFETY: the slice is borrowed, and has at least a byte for each element.
        let bytes = unsafe { DeviceSlice::<Word<u8>>::from_region(&region) };
        let check = func!(|index: I| {
            let _checked = bytes[index as usize];
            if (index as usize) < bytes.len() { index as usize } else { 0 }
        });
        let indices = indices.map(check).collect()?;
        if self.is_empty() && !indices.is_empty() {
            indices.queue().wait()?;
            return Err(Fault::OutOfBounds { index: 0, len: 0 }.into());
        }
        // SAFETY: each index is below the length, also if its check has failed.
        unsafe { pick(self, &indices) }
    }

    /// As [`gather`](Self::gather), into `destination`. If the number of indices is not its length, it
    /// is left as it was, and the error is `LengthMismatch`.
    ///
    /// Needs no extra memory, unless the indices are filtered or an element has over 32 bytes.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (v, mut out) = (queue.upload(b"abc")?, queue.zeros(2)?);
    /// v.gather_into(queue.range(1..3).rev(), &mut out)?;
    /// assert_eq!(out.to_vec()?, b"cb");
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[track_caller]
    pub fn gather_into<I: Integer>(
        &self,
        indices: impl DeviceIterator<Item = I>,
        destination: &mut Self,
    ) -> Result<()> {
        let _call = destination.queue().mark_call();
        if const { size_of::<T>() <= MAX_WHOLE_BYTES } {
            return indices.map(self.reader()).collect_into(destination);
        }
        destination.copy_from(&self.gather(indices)?)
    }

    fn reader<I: Integer>(&self) -> impl Func<(I,), Output = T> {
        let table = self;
        func!(move |index: I| table[index as usize])
    }
}
