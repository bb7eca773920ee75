//! Parts the items that pass a test from those that fail it.

use super::collect::trimmed;
use crate::iter::Producer;
use crate::primitives::compact;
use crate::{DeviceIterator, DeviceSlice, DeviceVec, Element, Func, Result, func};

/// The items that pass and those that fail, each with room for all.
fn sides<T: Element>(
    input: impl Producer<Yield = T>,
    test: impl Func<(T,), Output = bool>,
) -> Result<(DeviceVec<T>, DeviceVec<T>)> {
    let side = |wanted: bool| compact(&(&input).filter(func!(|x: T| test(x) == wanted)));
    Ok((side(true)?, side(false)?))
}

pub(super) fn partition<T: Element>(
    input: impl Producer<Yield = T>,
    test: impl Func<(T,), Output = bool>,
) -> Result<(DeviceVec<T>, DeviceVec<T>)> {
    let (passed, failed) = sides(input, test)?;
    Ok((trimmed(passed)?, trimmed(failed)?))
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
    /// Needs twice the data in extra memory, and waits. If it cannot get that, or `test` fails, the
    /// slice is as it was.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[1, 2, 3, 4, 5])?;
    /// assert_eq!(v.partition_in_place(func!(|x: i32| x % 2 == 0))?, 2);
    /// assert_eq!(v.to_vec()?, [2, 4, 1, 3, 5]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn partition_in_place(&mut self, test: impl Func<(T,), Output = bool>) -> Result<usize> {
        let (passed, failed) = sides(self.iter(), test)?;
        let (mut front, mut back) = self.split_at_mut(passed.len())?;
        back.copy_from(&failed)?;
        front.copy_from(&passed)?;
        Ok(passed.len())
    }
}
