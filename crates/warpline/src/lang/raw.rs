//! Captures without checks, for the library's own algorithms. They never make a kernel fault.

use std::marker::PhantomData;

use super::capture::{ReadOnly, handle};
use super::indexing::Indexed;
use crate::Element;
use crate::runtime::Region;

/// A slice that device code reads as `table[i]`, with no bounds check.
#[derive(Clone, Copy, Debug)]
pub struct Unchecked<'a, T> {
    region: Region<'a>,
    on_host: HostAddress<T>,
}

impl<'a, T: Element> Unchecked<'a, T> {
    /// # Safety
    ///
    /// Every index that a closure reads is in bounds, also after a failed check has ended its loops
    /// early or made a nested closure yield zero. The element there is a valid `T`, which no lane of
    /// the same call writes.
    pub(crate) unsafe fn new(region: Region<'a>) -> Self {
        Self { region, on_host: HostAddress::of(region) }
    }
}

impl<T: Element> Indexed for Unchecked<'_, T> {
    type Item = T;
    const IS_CHECKED: bool = false;

    #[inline(always)]
    fn at(&self, index: usize) -> &T {
        debug_assert!(index < self.region.len);
        // SAFETY: a call on the host has host memory, and the rest is the constructor's contract.
        unsafe { &*self.on_host.at(index) }
    }
}

handle!(Unchecked);
impl<T> ReadOnly for Unchecked<'_, T> {}

/// A slice that device code accesses as `out.write(i, x)` and `out.read(i)`, with no bounds check.
#[derive(Clone, Copy, Debug)]
pub struct Writer<'a, T> {
    region: Region<'a>,
    on_host: HostAddress<T>,
}

impl<'a, T: Element> Writer<'a, T> {
    /// # Safety
    ///
    /// Every index is in bounds, also after a failed check has ended a closure's loops early or made
    /// a nested closure yield zero. No lane touches an element that another writes in the same call,
    /// and an element that is read is a valid `T`. Nothing else uses the region meanwhile.
    pub(crate) unsafe fn new(region: Region<'a>) -> Self {
        Self { region, on_host: HostAddress::of(region) }
    }

    #[inline(always)]
    pub(super) fn read_on_host(self, index: usize) -> T {
        debug_assert!(index < self.region.len);
        // SAFETY: a call on the host has host memory, and the rest is the constructor's contract.
        unsafe { self.on_host.at(index).read() }
    }

    #[inline(always)]
    pub(super) fn write_on_host(self, index: usize, value: T) {
        debug_assert!(index < self.region.len);
        // SAFETY: as in `read_on_host`.
        unsafe { self.on_host.at(index).write(value) }
    }
}

handle!(Writer);

/// The start of a region on the host back end, looked up once. It is null on the others.
#[derive(Clone, Copy, Debug)]
pub(super) struct HostAddress<T>(*mut u8, PhantomData<T>);

// SAFETY: it is only an address. Whoever dereferences it proves that no thread races.
unsafe impl<T: Element> Send for HostAddress<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Element> Sync for HostAddress<T> {}

impl<T> HostAddress<T> {
    pub(super) fn of(region: Region<'_>) -> Self {
        Self(region.host_ptr(), PhantomData)
    }

    #[inline(always)]
    pub(super) fn at(self, index: usize) -> *mut T {
        self.0.cast::<T>().wrapping_add(index)
    }
}
