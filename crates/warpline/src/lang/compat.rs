//! What code of the first grammar, which reads through every shared reference, needs at run time.
//! The macros' module of this name says which code that is.

use std::ops::Deref;

use super::steps::{Adaptor, Steps};
use super::twin::{Pointer, Val};
use crate::device_fn;

/// How a function takes an argument that its caller has borrowed.
#[derive(Clone, Copy, Debug)]
pub struct ByValue;

#[derive(Clone, Copy, Debug)]
pub struct ByReference;

/// Those of a closure.
pub type Modes = (ByValue, ByValue, ByValue, ByValue, ByValue, ByValue, ByValue, ByValue);
pub(super) const BY_VALUE: Modes =
    (ByValue, ByValue, ByValue, ByValue, ByValue, ByValue, ByValue, ByValue);

impl ByValue {
    #[inline(always)]
    pub fn pass<T: Copy>(self, argument: &T) -> T {
        *argument
    }

    pub fn pass_twin<T>(self, argument: Val<&T>) -> Val<T> {
        argument.target().read_value()
    }
}

impl ByReference {
    #[inline(always)]
    pub fn pass<T>(self, argument: T) -> T {
        argument
    }

    pub fn pass_twin<T>(self, argument: T) -> T {
        argument
    }
}

/// `*x`, which is `x` unless that is a reference to something that can be copied.
#[derive(Debug)]
pub struct Star<T>(pub T);

impl<T: Deref<Target: Copy>> Star<T> {
    #[inline(always)]
    pub fn __read(self) -> T::Target {
        *self.0
    }
}

impl<T: Deref<Target: Copy>> Star<Val<T>> {
    pub fn __read_twin<Way>(self) -> Val<<T as Pointer<Way>>::Target>
    where
        T: Pointer<Way>,
    {
        self.0.target().read_value()
    }
}

/// The items of a `for` loop, by value.
#[derive(Debug)]
pub struct Items<I>(pub I);

impl<'a, T: Copy + 'a, I: IntoIterator<Item = &'a T>> Items<I> {
    #[inline(always)]
    pub fn __values(self) -> std::iter::Copied<I::IntoIter> {
        self.0.into_iter().copied()
    }
}

impl<'a, T: Copy + 'a, I: IntoIterator<Item = &'a T>> Items<Val<I>> {
    pub fn __values_twin(self) -> Val<Steps<T>> {
        self.0.adapted(Adaptor::Copied)
    }
}

pub trait Unchanged<T> {
    fn __read(self) -> T;
    fn __read_twin(self) -> T;
}

impl<T> Unchanged<T> for Star<T> {
    #[inline(always)]
    fn __read(self) -> T {
        self.0
    }

    fn __read_twin(self) -> T {
        self.0
    }
}

pub trait OwnItems<I: IntoIterator> {
    fn __values(self) -> I::IntoIter;
}

impl<I: IntoIterator> OwnItems<I> for Items<I> {
    #[inline(always)]
    fn __values(self) -> I::IntoIter {
        self.0.into_iter()
    }
}

pub trait OwnTwinItems<I: IntoIterator> {
    fn __values_twin(self) -> Val<Steps<I::Item>>;
}

impl<I: IntoIterator> OwnTwinItems<I> for Items<Val<I>> {
    fn __values_twin(self) -> Val<Steps<I::Item>> {
        self.0.steps()
    }
}

/// Makes the types of two values one, where a reference would leave the second open.
#[device_fn]
pub fn alike<T>(first: T, second: T) -> (T, T) {
    (first, second)
}
