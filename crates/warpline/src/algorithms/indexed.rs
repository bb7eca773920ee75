//! The methods of iterators with no filter. Their work is done in the neighbouring files.

use crate::DeviceIterator;
use crate::iter::{Dense, Enumerate, Section, StepBy, Zip};

/// A [`DeviceIterator`] with no filter in it, so that each item's index is known in advance.
///
/// The trait is sealed.
pub trait IndexedIterator: DeviceIterator + Dense {
    /// Pairs the items with those of `other`. Unequal lengths are the consumer's `LengthMismatch`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (a, b) = (queue.upload(&[1.0, 2.0])?, queue.upload(&[3.0, 4.0])?);
    /// assert_eq!(a.iter().zip(b.iter()).map(func!(|(x, y): (f32, f32)| x * y)).sum()?, 11.0);
    /// # warpline::Result::Ok(())
    /// ```
    fn zip<I: IndexedIterator>(self, other: I) -> Zip<Self, I> {
        Zip(self, other)
    }

    /// Pairs each item with its index, as `(index, item)`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(&[7u8, 8])?;
    /// assert_eq!(v.iter().enumerate().collect()?.to_vec()?, [(0, 7), (1, 8)]);
    /// # warpline::Result::Ok(())
    /// ```
    fn enumerate(self) -> Enumerate<Self> {
        Enumerate(self)
    }

    /// All but the first `count` items, which are never computed.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// assert_eq!(Queue::global()?.range(0..9).skip(2).take(3).collect()?.to_vec()?, [2, 3, 4]);
    /// # warpline::Result::Ok(())
    /// ```
    fn skip(self, count: usize) -> Section<Self> {
        Section { inner: self, skip: count, take: usize::MAX }
    }

    /// The first `count` items, or all if there are fewer.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// assert_eq!(Queue::global()?.range(5..9).take(2).collect()?.to_vec()?, [5, 6]);
    /// # warpline::Result::Ok(())
    /// ```
    fn take(self, count: usize) -> Section<Self> {
        Section { inner: self, skip: 0, take: count }
    }

    /// Every `step`th item, from the first. A step of 0 is the consumer's `InvalidInput`.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// assert_eq!(Queue::global()?.range(0..7).step_by(3).collect()?.to_vec()?, [0, 3, 6]);
    /// # warpline::Result::Ok(())
    /// ```
    fn step_by(self, step: usize) -> StepBy<Self> {
        StepBy { inner: self, step }
    }
}

impl<I: Dense> IndexedIterator for I {}
