//! The first items of an iterator, which after a filter have to be searched for.

use std::sync::OnceLock;

use super::{Position, Producer, Reader, Section, Stage};
use crate::runtime::Bindings;
use crate::{Queue, Result};

/// Gives the number of positions that hold an iterator's first so many items.
type Search<I> = fn(&I, usize) -> Result<usize>;

/// Whether an iterator has an item at every position, as a type.
pub trait Spacing {
    const HAS_GAPS: bool;

    /// That of two iterators in a row.
    type With<Other: Spacing>: Spacing;

    /// What `take` returns.
    type Taken<I: Producer>: Producer<Yield = I::Yield>;

    fn take<I: Producer>(inner: I, count: usize, search: Search<I>) -> Self::Taken<I>;
}

#[derive(Debug)]
pub struct Full;

#[derive(Debug)]
pub struct Gapped;

impl Spacing for Full {
    const HAS_GAPS: bool = false;
    type With<Other: Spacing> = Other;
    type Taken<I: Producer> = Section<I>;

    fn take<I: Producer>(inner: I, take: usize, _: Search<I>) -> Section<I> {
        Section { inner, skip: 0, take }
    }
}

impl Spacing for Gapped {
    const HAS_GAPS: bool = true;
    type With<Other: Spacing> = Self;
    type Taken<I: Producer> = Take<I>;

    fn take<I: Producer>(inner: I, count: usize, search: Search<I>) -> Take<I> {
        Take { inner, count, search, span: OnceLock::new() }
    }
}

/// See [`DeviceIterator::take`](crate::DeviceIterator::take), after a filter.
#[derive(Clone, Debug)]
#[must_use = "iterators are lazy"]
pub struct Take<I> {
    inner: I,
    count: usize,
    search: Search<I>,
    span: OnceLock<usize>,
}

impl<I: Stage> Stage for Take<I> {
    fn filters(&self) -> bool {
        true
    }

    fn home(&self) -> &Queue {
        self.inner.home()
    }

    fn span(&self) -> Result<usize> {
        if let Some(span) = self.span.get() {
            return Ok(*span);
        }
        let span = (self.search)(&self.inner, self.count)?.min(self.inner.span()?);
        Ok(*self.span.get_or_init(|| span))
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
    type Spacing = Gapped;

    #[inline(always)]
    unsafe fn produce(&self, position: usize) -> Option<I::Yield> {
        // SAFETY: the span is at most the inner span.
        unsafe { self.inner.produce(position) }
    }
}
