//! Overwrites a slice.

use crate::{DeviceIterator, DeviceSlice, Element, Result};

impl<T: Element> DeviceSlice<T> {
    /// Sets every element to `value`. Needs no extra memory, and does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[1, 2, 3])?;
    /// v.slice_mut(1..)?.fill(0)?;
    /// assert_eq!(v.to_vec()?, [1, 0, 0]);
    /// # warpline::Result::Ok(())
    /// ```
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.queue().repeat(value, self.len()).collect_into(self)
    }
}
