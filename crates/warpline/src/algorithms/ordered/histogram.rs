//! Counts samples in bins.

use crate::{DeviceSlice, DeviceVec, Integer, Result, primitives};

impl<T: Integer> DeviceSlice<T> {
    /// How often each of `0..bins` occurs. Elements outside that range are ignored.
    ///
    /// An empty slice gives zeros. It needs no extra memory, and does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(&[2, 0, 2, -1, 7])?;
    /// assert_eq!(v.bin_counts(3)?.to_vec()?, [1, 0, 2]);
    /// # warpline::Result::Ok(())
    /// ```
    pub fn bin_counts(&self, bins: usize) -> Result<DeviceVec<usize>> {
        primitives::histogram(&self.iter(), bins)
    }
}
