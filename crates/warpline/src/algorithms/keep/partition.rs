//! Parts the items that pass a test from those that fail it.

use crate::algorithms::overwrite::collect::trimmed;
use crate::iter::Producer;
use crate::{DeviceIterator, DeviceSlice, DeviceVec, Element, Func, Result, func, primitives};

pub(in crate::algorithms) fn partition<T: Element>(
    input: impl Producer<Yield = T>,
    test: impl Func<(T,), Output = bool>,
) -> Result<(DeviceVec<T>, DeviceVec<T>)> {
    // SAFETY: a `bool` is below two.
    let [passed, failed] =
        unsafe { primitives::share_out(&input, &func!(|x: T| !test(x) as u32)) }?;
    Ok((trimmed(passed)?, trimmed(failed)?))
}

pub(in crate::algorithms) fn is_partitioned<T: Element>(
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
        // SAFETY: a `bool` is below two.
        let [passed, _] = unsafe { self.regroup(&func!(|x: T| !test(x) as u32)) }?;
        Ok(passed)
    }

    /// Orders the elements stably by their groups, and returns how many each has.
    ///
    /// # Safety
    ///
    /// `group_of` gives less than `N`, whatever a user's closure in it answers.
    pub(in crate::algorithms) unsafe fn regroup<const N: usize>(
        &mut self,
        group_of: &impl Func<(T,), Output = u32>,
    ) -> Result<[usize; N]> {
        // SAFETY: the caller's promise.
        let (groups, mut start) = (unsafe { primitives::share_out(&self.iter(), group_of) }?, 0);
        for group in &groups {
            self.slice_mut(start..start + group.len())?.copy_from(group)?;
            start += group.len();
        }
        Ok(groups.map(|group| group.len()))
    }
}
