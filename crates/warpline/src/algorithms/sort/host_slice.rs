//! Works on a slice of the host's in one call.

use crate::{Ordered, Queue, Result};

impl Queue {
    /// Sorts a slice of the host's on this queue's device, as [`sort`](crate::DeviceSlice::sort) does.
    ///
    /// The result is downloaded straight into `keys`, which an earlier error leaves as they were. Needs
    /// 2.1 times the data on the device, and waits.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut keys = [3, 1, 2];
    /// Queue::global()?.sort_host(&mut keys)?;
    /// assert_eq!(keys, [1, 2, 3]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn sort_host<K: Ordered>(&self, keys: &mut [K]) -> Result<()> {
        let mut on_device = self.upload(keys)?;
        on_device.sort()?;
        on_device.copy_to_host(keys)
    }
}
