//! Moves a slice's elements to places that do not depend on their values.

use crate::iter::Iter;
use crate::lang::Writer;
use crate::{DeviceIterator, DeviceSlice, Element, Error, IndexedIterator, Result, func};

impl<T: Element> DeviceSlice<T> {
    /// Reverses the order of the elements. Needs no extra memory, and does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[1, 2, 3])?;
    /// v.reverse()?;
    /// assert_eq!(v.to_vec()?, [3, 2, 1]);
    /// # warpline::Result::Ok(())
    /// ```
    pub fn reverse(&mut self) -> Result<()> {
        let (half, last) = (self.len() / 2, self.len().saturating_sub(1));
        // SAFETY: the slice is borrowed exclusively. A position below `half` reads and then writes its
        // own element and its mirror image, which no other position has.
        let (all, out) = unsafe { (Iter::over(self.region()), Writer::<T>::new(self.region())) };
        all.zip(all.rev()).take(half).enumerate().for_each(func!(|(i, (a, b)): (usize, (T, T))| {
            out.write(i, b);
            out.write(last - i, a);
        }))
    }

    /// Exchanges the elements with those of `other`. Needs no extra memory, and does not wait.
    /// Unequal lengths are a `LengthMismatch`, and change nothing.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[1, 2, 3, 4])?;
    /// let (mut front, mut back) = v.split_at_mut(2)?;
    /// front.swap_with_slice(&mut back)?;
    /// assert_eq!(v.to_vec()?, [3, 4, 1, 2]);
    /// # warpline::Result::Ok(())
    /// ```
    pub fn swap_with_slice(&mut self, other: &mut Self) -> Result<()> {
        Error::check_lengths("swapped slices", self.len(), other.len())?;
        let (here, there) = (self.region(), other.region());
        // SAFETY: both slices are borrowed exclusively, and are equally long. Each position reads and
        // then writes its own element of both.
        let (pairs, here, there) = unsafe {
            let pairs = Iter::over(here).zip(Iter::over(there));
            (pairs, Writer::<T>::new(here), Writer::<T>::new(there))
        };
        pairs.enumerate().for_each(func!(|(i, (a, b)): (usize, (T, T))| {
            here.write(i, b);
            there.write(i, a);
        }))
    }
}
