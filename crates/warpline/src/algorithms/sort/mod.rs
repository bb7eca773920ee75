//! Sorts in the elements' own order. `primitives::sort_plan` says which sort runs when.

mod bounded;
mod by;
mod host_slice;
mod radix;
mod wide;

use std::cmp::Ordering;

pub(super) use self::radix::Scope;
use crate::primitives::MAX_CARRIED_BYTES;
use crate::runtime::Region;
use crate::{DeviceSlice, DeviceVec, Element, Func, Ordered, Result, func};

pub(super) fn directed<K: Ordered>(descending: bool) -> impl Func<(K, K), Output = Ordering> {
    func!(move |a: K, b: K| if descending { b.total_cmp(&a) } else { a.total_cmp(&b) })
}

impl<K: Ordered> DeviceSlice<K> {
    /// Sorts the elements in ascending order, with floats as `total_cmp` has them. That puts a NaN first
    /// or last by its sign, and a computed one may have either: [`nans_last`](crate::math::nans_last) is
    /// a key that puts all last.
    ///
    /// Numbers get a radix sort. So do tuples, arrays and structs of up to 64 bytes, if there is memory
    /// for two copies, or for one and 25 bytes an element if they have over 8. Others get the slower [`sort_by`](Self::sort_by).
    /// Equal elements have equal bits, so the sort is stable. It needs at most 1.1 times the data and 32 KB in
    /// extra memory, or 1.3 times if an element has 2 bytes. It changes nothing if it cannot get that, and does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[2.5f32, -1.0, 0.0])?;
    /// v.sort()?;
    /// assert_eq!(v.to_vec()?, [-1.0, 0.0, 2.5]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn sort(&mut self) -> Result<()> {
        self.sort_in_order(None, false)
    }

    /// As [`sort`](Self::sort), in descending order.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[-128i8, 127, -1, 0])?;
    /// v.sort_descending()?;
    /// assert_eq!(v.to_vec()?, [127, 0, -1, -128]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn sort_descending(&mut self) -> Result<()> {
        self.sort_in_order(None, true)
    }

    /// Sorts the elements in ascending order, and moves each of `values` with its key. Stable.
    ///
    /// Unequal lengths are a `LengthMismatch`. It needs about 1.1 times the keys and values in extra
    /// memory, and up to 16 bytes a pair more for values of over 16 bytes. It changes nothing if it
    /// cannot get that, and does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (mut keys, mut values) = (queue.upload(&[2, 1, 2])?, queue.upload(b"abc")?);
    /// keys.sort_pairs(&mut values)?;
    /// assert_eq!((keys.to_vec()?, values.to_vec()?), (vec![1, 2, 2], b"bac".to_vec()));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn sort_pairs<V: Element>(&mut self, values: &mut DeviceSlice<V>) -> Result<()> {
        self.sort_pairs_in_order(values, None, false)
    }

    /// As [`sort_pairs`](Self::sort_pairs), in descending order. Equal keys still keep their order.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (mut keys, mut values) = (queue.upload(&[1, 2, 1, 2])?, queue.upload(&[0, 1, 2, 3])?);
    /// keys.sort_pairs_descending(&mut values)?;
    /// assert_eq!(values.to_vec()?, [1, 3, 0, 2]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn sort_pairs_descending<V: Element>(&mut self, values: &mut DeviceSlice<V>) -> Result<()> {
        self.sort_pairs_in_order(values, None, true)
    }

    /// The indices of the elements in ascending order of value. Stable.
    ///
    /// It needs twice the keys and 8 bytes for each in extra memory, and does not wait. An empty slice
    /// gives an empty vector.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(&[30, 10, 30, 20])?;
    /// assert_eq!(v.argsort()?.to_vec()?, [1, 3, 0, 2]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn argsort(&self) -> Result<DeviceVec<usize>> {
        match Scope::default().argsort(self)? {
            Some(indices) => Ok(indices),
            None if const { K::AS_SCALAR.is_some() } => unreachable!("numbers get a radix sort"),
            None => self.argsort_by(directed(false)),
        }
    }

    /// With a `bound`, which is one `u64` on this slice's queue, it sorts only so many elements from
    /// the start. Those past the bound stay, and no closure of the caller's sees them.
    pub(crate) fn sort_in_order(
        &mut self,
        bound: Option<Region<'_>>,
        descending: bool,
    ) -> Result<()> {
        let is_done = Scope { bound, within: None, descending }.sort(self)?;
        if const { K::AS_SCALAR.is_none() } && !is_done {
            return self.sort_runs(&directed(descending), bound, usize::MAX).map(drop);
        }
        assert!(is_done, "numbers get a radix sort");
        Ok(())
    }

    /// The bound is that of [`sort_in_order`](Self::sort_in_order).
    pub(crate) fn sort_pairs_in_order<V: Element>(
        &mut self,
        values: &mut DeviceSlice<V>,
        bound: Option<Region<'_>>,
        descending: bool,
    ) -> Result<()> {
        if (Scope { bound, within: None, descending }).sort_pairs(self, values)? {
            Ok(())
        } else if const { K::AS_SCALAR.is_some() && size_of::<V>() <= MAX_CARRIED_BYTES } {
            unreachable!("numbers with small values get a radix sort")
        } else {
            self.sort_rows(values, &directed(descending), bound)
        }
    }
}
