//! Reverses, rotates and swaps slices, and steps through their arrangements.

mod gather;
mod scatter;
mod shuffle;

use std::cmp::Ordering;

use crate::iter::Iter;
use crate::lang::Writer;
use crate::{
    DeviceIterator, DeviceSlice, Element, Error, ErrorKind, IndexedIterator, Ordered, Result, func,
};

impl<T: Element> DeviceSlice<T> {
    /// Reverses the order of the elements. Needs no extra memory, and does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[1, 2, 3])?;
    /// v.reverse()?;
    /// assert_eq!(v.to_vec()?, [3, 2, 1]);
    /// # Ok::<(), warpline::Error>(())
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

    /// Moves the first `count` elements to the end. More than there are is `OutOfBounds`.
    ///
    /// Needs the data's size in extra memory, changes nothing if it cannot get that, and does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(b"abcde")?;
    /// v.rotate_left(2)?;
    /// assert_eq!(v.to_vec()?, b"cdeab");
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn rotate_left(&mut self, count: usize) -> Result<()> {
        let rest = self.rest_after_rotating(count)?;
        if count == 0 || rest == 0 {
            return Ok(());
        }
        let old = self.try_clone()?;
        let (mut front, mut back) = self.split_at_mut(rest)?;
        front.copy_from(&old.slice(count..)?)?;
        back.copy_from(&old.slice(..count)?)
    }

    /// As [`rotate_left`](Self::rotate_left), but moves the last `count` elements to the front.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(b"abcde")?;
    /// v.rotate_right(2)?;
    /// assert_eq!(v.to_vec()?, b"deabc");
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn rotate_right(&mut self, count: usize) -> Result<()> {
        self.rotate_left(self.rest_after_rotating(count)?)
    }

    fn rest_after_rotating(&self, count: usize) -> Result<usize> {
        self.len().checked_sub(count).ok_or_else(|| {
            let message = format!("cannot rotate {} elements by {count}", self.len());
            Error::new(ErrorKind::OutOfBounds, message)
        })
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
    /// # Ok::<(), warpline::Error>(())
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

impl<T: Ordered> DeviceSlice<T> {
    /// Rearranges the elements into the next arrangement in dictionary order, and returns true. After
    /// the last, it goes back to ascending order and returns false, as it does for an empty slice.
    ///
    /// Floats are ordered as `total_cmp` does. Needs a few kilobytes, and waits.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[1, 3, 2])?;
    /// assert!(v.next_permutation()?);
    /// assert_eq!(v.to_vec()?, [2, 1, 3]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn next_permutation(&mut self) -> Result<bool> {
        self.step_permutation(Ordering::Less)
    }

    /// Undoes [`next_permutation`](Self::next_permutation). From ascending order, it goes to
    /// descending order and returns false.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[1, 2, 3])?;
    /// assert!(!v.prev_permutation()?);
    /// assert_eq!(v.to_vec()?, [3, 2, 1]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn prev_permutation(&mut self) -> Result<bool> {
        self.step_permutation(Ordering::Greater)
    }

    /// `rising` is how an element compares with the next where the arrangement can still advance.
    fn step_permutation(&mut self, rising: Ordering) -> Result<bool> {
        let rises = func!(|(a, b): (T, T)| a.total_cmp(&b) == rising);
        let Some(at) = self.iter().adjacent_pairs().rposition(rises)? else {
            return self.reverse().map(|()| false);
        };
        // The tail never rises, so its elements beyond the pivot come first. The last of those takes
        // the pivot's place.
        let pivot = self.get(at)?;
        let mut tail = self.slice_mut(at + 1..)?;
        let beyond = tail.iter().filter(func!(|x: T| pivot.total_cmp(&x) == rising)).count()?;
        let (successor, mirrored) = (tail.get(beyond - 1)?, tail.len() - beyond);
        tail.reverse()?;
        tail.set(mirrored, pivot)?;
        self.set(at, successor).map(|()| true)
    }
}
