//! Captures without checks, for the library's own algorithms. They never make a kernel fault.

use std::ops::Index;

use super::{ReadOnly, handle};
use crate::Element;
use crate::lang::host::indexing::Checked;
use crate::lang::twin::{Indexable, Val, on_places};
use crate::runtime::{Region, Shared};

/// A slice that device code reads as `table[i]`, with no bounds check.
#[derive(Clone, Copy, Debug)]
pub struct Unchecked<'a, T> {
    view: View<'a, T>,
}

impl<'a, T: Element> Unchecked<'a, T> {
    /// # Safety
    ///
    /// Every index that a closure reads is in bounds, also after a failed check has ended its loops
    /// early or made a nested closure yield zero. The element there is a valid `T`, which no lane of
    /// the same call writes.
    pub(crate) unsafe fn new(region: Region<'a>) -> Self {
        Self { view: View::of(region) }
    }
}

#[doc(hidden)]
impl<T: Element> Index<Checked<usize>> for Unchecked<'_, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, Checked(index, _): Checked<usize>) -> &T {
        debug_assert!(index < self.view.len);
        // SAFETY: a call on the host has host memory, and the rest is the constructor's contract.
        unsafe { &*self.view.at(index) }
    }
}

impl<T> Indexable<usize, (), false> for Unchecked<'_, T> {
    type Output = T;

    fn at(base: Val<Self>, index: Val<usize>, _: &'static str) -> Val<T> {
        on_places(&[base.id, index.id], &|_, nodes| nodes[0].lane(&nodes[1]))
    }
}

handle!(Unchecked {}, false);
impl<T> ReadOnly for Unchecked<'_, T> {}

/// A slice that device code accesses as `out.write(i, x)` and `out.read(i)`, with no bounds check.
#[derive(Clone, Copy, Debug)]
pub struct Writer<'a, T> {
    view: View<'a, T>,
}

impl<'a, T: Element> Writer<'a, T> {
    /// # Safety
    ///
    /// Every index is in bounds, also after a failed check has ended a closure's loops early or made
    /// a nested closure yield zero. No lane touches an element that another writes in the same call,
    /// and an element that is read is a valid `T`. Nothing else uses the region meanwhile.
    /// A closure's own failed check ends it at once, so none comes before a write that must be made.
    pub(crate) unsafe fn new(region: Region<'a>) -> Self {
        Self { view: View::of(region) }
    }

    #[inline(always)]
    pub(in crate::lang) fn read_on_host(self, index: usize) -> T {
        debug_assert!(index < self.view.len);
        // SAFETY: a call on the host has host memory, and the rest is the constructor's contract.
        unsafe { self.view.at(index).read() }
    }

    #[inline(always)]
    pub(in crate::lang) fn write_on_host(self, index: usize, value: T) {
        debug_assert!(index < self.view.len);
        // SAFETY: as in `read_on_host`.
        unsafe { self.view.at(index).write(value) }
    }
}

handle!(Writer {}, true);

/// A region, with its start on the host back end looked up once. That is null on the others.
#[derive(Clone, Copy, Debug)]
pub(in crate::lang) struct View<'a, T> {
    /// Only a placeholder, which is empty, has none.
    pub(in crate::lang) region: Option<Region<'a>>,
    pub(in crate::lang) len: usize,
    start: Shared<T>,
}

impl<'a, T> View<'a, T> {
    pub(super) const EMPTY: Self =
        Self { region: None, len: 0, start: Shared(std::ptr::null_mut()) };

    /// Memory of the host's that no kernel is given.
    pub(super) fn on_host(start: *mut T, len: usize) -> Self {
        Self { region: None, len, start: Shared(start) }
    }

    pub(in crate::lang) fn of(region: Region<'a>) -> Self {
        Self { region: Some(region), len: region.len, start: Shared(region.host_ptr()) }
    }

    #[inline(always)]
    pub(in crate::lang) fn at(&self, index: usize) -> *mut T {
        self.start.at(index)
    }
}
