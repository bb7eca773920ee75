//! Sources that are written over the plain ones.

use std::ops;

use crate::iter::{Map, Range};
use crate::{DeviceIterator, Func, Integer, Queue, device_fn, func};

/// The integers from `start` up to `end`. Both are extended alike, so the difference cannot overflow.
#[device_fn]
fn count<T: Integer>(start: T, end: T) -> usize {
    if start < end { (end as u64 - start as u64) as usize } else { 0 }
}

impl Queue {
    /// As [`range`](Self::range), for integers of any type, so also below zero.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// assert_eq!(Queue::global()?.range_of(-2i8..2).collect()?.to_vec()?, [-2, -1, 0, 1]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn range_of<T: Integer>(
        &self,
        ops::Range { start, end }: ops::Range<T>,
    ) -> Map<Range, impl Func<(usize,), Output = T> + Copy + use<T>> {
        self.range(0..count(start, end)).map(func!(move |index: usize| start + index as T))
    }
}
