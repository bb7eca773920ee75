//! The first items of an iterator, which after a filter have to be searched for.

use std::fmt;
use std::sync::OnceLock;

use super::{Dense, Position, Producer, Reader, Stage};
use crate::runtime::{Bindings, end_any_rehearsal};
use crate::{Queue, Result};

/// Gives the number of positions that hold an iterator's first so many items.
type Search<I> = fn(&I, usize) -> Result<usize>;

/// Whether an iterator has an item at every position, as a type.
pub trait Spacing {
    const HAS_GAPS: bool;

    /// That of two iterators in a row.
    type With<Other: Spacing>: Spacing;

    /// Keeps what a search has found. Where there is nothing to search for, it is `Copy`.
    type Memo: Clone + Default + Send + Sync;

    fn recall(memo: &Self::Memo, search: &dyn Fn() -> Result<usize>) -> Result<usize>;
}

#[derive(Debug)]
pub struct Full;

#[derive(Debug)]
pub struct Gapped;

impl Spacing for Full {
    const HAS_GAPS: bool = false;
    type With<Other: Spacing> = Other;
    type Memo = ();

    fn recall((): &(), search: &dyn Fn() -> Result<usize>) -> Result<usize> {
        search()
    }
}

impl Spacing for Gapped {
    const HAS_GAPS: bool = true;
    type With<Other: Spacing> = Self;
    type Memo = OnceLock<usize>;

    fn recall(memo: &OnceLock<usize>, search: &dyn Fn() -> Result<usize>) -> Result<usize> {
        let found =
            memo.get().copied().map_or_else(|| end_any_rehearsal().and_then(|()| search()), Ok)?;
        Ok(*memo.get_or_init(|| found))
    }
}

/// See [`DeviceIterator::take`](crate::DeviceIterator::take).
#[must_use = "iterators are lazy"]
pub struct Take<I: Producer> {
    inner: I,
    count: usize,
    search: Search<I>,
    end: <I::Spacing as Spacing>::Memo,
}

impl<I: Producer> Take<I> {
    pub(crate) fn new(inner: I, count: usize, search: Search<I>) -> Self {
        Self { inner, count, search, end: Default::default() }
    }
}

impl<I: Producer> Stage for Take<I> {
    fn filters(&self) -> bool {
        self.inner.filters()
    }

    fn home(&self) -> &Queue {
        self.inner.home()
    }

    fn span(&self) -> Result<usize> {
        let end = I::Spacing::recall(&self.end, &|| (self.search)(&self.inner, self.count))?;
        Ok(end.min(self.inner.span()?))
    }

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        self.inner.bind(bindings);
    }

    fn declare(&self, reader: &mut Reader<'_>, at: &Position) -> String {
        self.inner.declare(reader, at)
    }
}

impl<I: Producer> Producer for Take<I> {
    type Yield = I::Yield;
    type Spacing = I::Spacing;

    #[inline(always)]
    unsafe fn produce(&self, position: usize) -> Option<I::Yield> {
        // SAFETY: the span is at most the inner span.
        unsafe { self.inner.produce(position) }
    }
}

impl<I: Dense> Dense for Take<I> {}

impl<I: Producer + Clone> Clone for Take<I> {
    fn clone(&self) -> Self {
        Self { inner: self.inner.clone(), end: self.end.clone(), ..*self }
    }
}

impl<I: Dense + Copy> Copy for Take<I> {}

impl<I: Producer + fmt::Debug> fmt::Debug for Take<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { inner, count, .. } = self;
        f.debug_struct("Take").field("inner", inner).field("count", count).finish_non_exhaustive()
    }
}
