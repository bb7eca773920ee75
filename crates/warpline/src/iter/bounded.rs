//! The source whose length is on the device.

use super::{Full, Gapped, Iter, Position, Producer, Reader, Stage};
use crate::runtime::{Bindings, Fault, Region};
use crate::{BoundedVec, Element, Error, Queue, Result};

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
    type Spacing = Gapped;

    #[inline(always)]
    unsafe fn produce(&self, position: usize) -> Option<T> {
        // SAFETY: the caller's promise, and on the host the span is the length.
        unsafe { self.items.produce(position) }
    }
}

/// One item, which a device computes only if two bounded vectors are equally long. Else it faults.
pub(crate) struct SameLength<'a>([Region<'a>; 2]);

impl<'a> SameLength<'a> {
    /// On the host, the check is made here.
    pub(crate) fn new<A: Element, B: Element>(
        a: &'a BoundedVec<A>,
        b: &'a BoundedVec<B>,
    ) -> Result<Self> {
        if let Some((keys, values)) = a.len_on_host().zip(b.len_on_host()).filter(|(a, b)| a != b) {
            let error = Error::from(Fault::Lengths { keys: keys as u64, values: values as u64 });
            a.queue().fail_batch(&error);
            return Err(error);
        }
        Ok(Self([a.regions()[1], b.regions()[1]]))
    }
}

impl Stage for SameLength<'_> {
    fn filters(&self) -> bool {
        false
    }

    fn home(&self) -> &Queue {
        self.0[0].queue()
    }

    fn span(&self) -> Result<usize> {
        Ok(1)
    }

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        bindings.region(self.0[0]).region(self.0[1]);
    }

    fn declare(&self, reader: &mut Reader<'_>, _: &Position) -> String {
        let [a, b] = self.0.map(|_| reader.unit.scalar(&u64::layout()));
        reader.unit.can_fault = true;
        reader.statement(&format!("if ({a} != {b}) fault(c, FAULT_LENGTHS, {a}, {b});"));
        a
    }
}

impl Producer for SameLength<'_> {
    type Yield = u64;
    type Spacing = Full;

    unsafe fn produce(&self, _: usize) -> Option<u64> {
        // SAFETY: the caller's promise, and the region is one `u64`.
        Some(unsafe { self.0[0].host_ptr::<u64>().read() })
    }
}
