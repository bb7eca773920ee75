//! Parts the items that pass a test from those that fail it.

use crate::iter::Producer;
use crate::{DeviceIterator, DeviceSlice, DeviceVec, Element, Func, Result, func};

pub(super) fn partition<T: Element>(
    input: impl Producer<Yield = T>,
    test: impl Func<(T,), Output = bool>,
) -> Result<(DeviceVec<T>, DeviceVec<T>)> {
    let side = |wanted: bool| (&input).filter(func!(|x: T| test(x) == wanted)).collect();
    Ok((side(true)?, side(false)?))
}

pub(super) fn is_partitioned<T: Element>(
    input: impl Producer<Yield = T>,
    test: impl Func<(T,), Output = bool>,
) -> Result<bool> {
    // What a stretch of items holds.
    const PASS: u32 = 1;
    const FAIL: u32 = 2;
    const PASS_AFTER_FAIL: u32 = 4;
    let join = func!(|a: u32, b: u32| {
        if a & FAIL != 0 && b & PASS != 0 { a | b | PASS_AFTER_FAIL } else { a | b }
    });
    let found = input.map(func!(|x: T| if test(x) { PASS } else { FAIL })).reduce(join)?;
    Ok(found.unwrap_or(0) & PASS_AFTER_FAIL == 0)
}

impl<T: Element> DeviceSlice<T> {
    /// Moves the elements that pass `test` before those that fail it, and returns their number, which
    /// is 0 for an empty slice. Both sides keep their order.
    ///
    /// Needs twice the data and a byte for each element in extra memory, and waits. If it cannot get
    /// that, or `test` fails, the slice is as it was.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[1, 2, 3, 4, 5])?;
    /// assert_eq!(v.partition_in_place(func!(|x: i32| x % 2 == 0))?, 2);
    /// assert_eq!(v.to_vec()?, [2, 4, 1, 3, 5]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn partition_in_place(&mut self, test: impl Func<(T,), Output = bool>) -> Result<usize> {
        let sides = self.iter().map(func!(|x: T| !test(x) as u8)).collect()?;
        Ok(self.regroup(&sides, 2)?[0])
    }

    /// Orders the elements stably by their `groups`, which are below `count`, and returns how many
    /// each has. The groups are stored, so no element is lost to a closure that changes its answer.
    pub(super) fn regroup(&mut self, groups: &DeviceSlice<u8>, count: u8) -> Result<Vec<usize>> {
        let part = |wanted: u8| {
            (self.iter().zip(groups.iter()))
                .filter(func!(|(_, group): (T, u8)| group == wanted))
                .map(func!(|(x, _): (T, u8)| x))
                .collect()
        };
        let (parts, mut start) = ((0..count).map(part).collect::<Result<Vec<_>>>()?, 0);
        for part in &parts {
            self.slice_mut(start..start + part.len())?.copy_from(part)?;
            start += part.len();
        }
        Ok(parts.iter().map(|part| part.len()).collect())
    }
}
