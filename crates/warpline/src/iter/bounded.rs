//! The source whose length is on the device.

use super::{Iter, Position, Producer, Reader, Stage};
use crate::runtime::{Bindings, Region};
use crate::{BoundedVec, Element, Queue, Result};

/// The elements of a bounded vector, by value. See [`BoundedVec::iter`].
#[derive(Clone, Copy, Debug)]
#[must_use = "iterators are lazy"]
pub struct Bounded<'a, T> {
    /// Over the capacity, or on the host over the length.
    items: Iter<'a, T>,
    len: Region<'a>,
}

impl<T: Element> BoundedVec<T> {
    /// A lazy iterator over the elements, by value. Its length is not known in advance, so it has the
    /// methods of an iterator after a filter.
    pub fn iter(&self) -> Bounded<'_, T> {
        let [room, len] = self.regions();
        let items = Region { len: self.len_on_host().unwrap_or(room.len), ..room };
        // SAFETY: the iterator borrows the vector, so nothing writes it. A device's room is all valid.
        Bounded { items: unsafe { Iter::over(items) }, len }
    }
}

impl<T: Element> Stage for Bounded<'_, T> {
    fn filters(&self) -> bool {
        true
    }

    fn home(&self) -> &Queue {
        self.items.home()
    }

    fn span(&self) -> Result<usize> {
        self.items.span()
    }

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        self.items.bind(bindings.region(self.len));
    }

    fn declare(&self, reader: &mut Reader<'_>, at: &Position) -> String {
        let len = reader.unit.scalar(&u64::layout());
        reader.end_at(&len, at);
        self.items.declare(reader, at)
    }
}

impl<T: Element> Producer for Bounded<'_, T> {
    type Yield = T;

    #[inline(always)]
    unsafe fn produce(&self, position: usize) -> Option<T> {
        // SAFETY: the caller's promise, and on the host the span is the length.
        unsafe { self.items.produce(position) }
    }
}
