//! Drops some elements, and keeps the order of the rest.

pub(super) mod partition;

use crate::iter::Iter;
use crate::{DeviceIterator, DeviceVec, Element, Func, Ordered, Result, func};

impl<T: Element> DeviceVec<T> {
    /// Keeps the elements that pass `keep`, in order. An empty vector stays empty.
    ///
    /// The elements move to a new allocation, so it needs the data's size in extra memory, and can
    /// lower the capacity. Waits. After any error, also one of `keep`, the vector is as it was.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[1, 2, 3, 4])?;
    /// v.retain(func!(|x: i32| x % 2 == 0))?;
    /// assert_eq!(v.to_vec()?, [2, 4]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn retain(&mut self, keep: impl Func<(T,), Output = bool>) -> Result<()> {
        *self = self.iter().filter(keep).collect()?;
        Ok(())
    }

    /// Keeps the first of each run of neighbours that are equal by `==`. Unlike in a sort, the two
    /// zeros of a float are then equal, and no NaN equals another. Memory, waiting and errors
    /// are those of [`retain`](Self::retain).
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[1, 1, 2, 1])?;
    /// v.dedup()?;
    /// assert_eq!(v.to_vec()?, [1, 2, 1]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn dedup(&mut self) -> Result<()>
    where
        T: Ordered,
    {
        *self = self.iter().dedup().collect()?;
        Ok(())
    }

    /// Keeps the elements that [`Iter::dedup_by`] yields. Memory, waiting and errors are those of
    /// [`retain`](Self::retain).
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[11, 12, 25, 13])?;
    /// v.dedup_by(func!(|a: i32, b: i32| a / 10 == b / 10))?;
    /// assert_eq!(v.to_vec()?, [11, 25, 13]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn dedup_by(&mut self, same: impl Func<(T, T), Output = bool>) -> Result<()> {
        *self = self.iter().dedup_by(&same).collect()?;
        Ok(())
    }
}

impl<T: Element> Iter<'_, T> {
    /// The first of each run of neighbours that are equal by `==`, in order. It is a lazy filter.
    /// For the runs' lengths, see [`run_offsets`](crate::DeviceSlice::run_offsets).
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// assert_eq!(Queue::global()?.upload(&[1, 1, 2, 1])?.iter().dedup().count()?, 3);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[must_use = "iterators are lazy"]
    pub fn dedup(self) -> impl DeviceIterator<Item = T> + Copy
    where
        T: Ordered,
    {
        self.dedup_by(func!(|a: T, b: T| a == b))
    }

    /// The elements, less those for which `same(element, previous)` holds. It is a lazy filter.
    ///
    /// `previous` is the neighbour in the slice, where [`Vec::dedup_by`] passes the last element that
    /// it kept. The results agree if `same` is an equivalence. Pass a closure that is not `Copy` by
    /// reference.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(&[1, -1, 2])?;
    /// assert_eq!(v.iter().dedup_by(func!(|a: i32, b: i32| a.abs() == b.abs())).sum()?, 3);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[must_use = "iterators are lazy"]
    pub fn dedup_by(
        self,
        same: impl Func<(T, T), Output = bool> + Copy,
    ) -> impl DeviceIterator<Item = T> + Copy {
        self.with_previous()
            .enumerate()
            .filter(func!(move |(i, (previous, x)): (usize, (T, T))| i == 0 || !same(x, previous)))
            .map(func!(|(_, (_, x)): (usize, (T, T))| x))
    }
}
