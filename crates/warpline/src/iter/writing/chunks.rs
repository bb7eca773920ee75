//! The source whose items are runs of a slice's elements.
//!
//! A closure changes a chunk where it lies, so a failed check could leave it half done. If the chain has a check,
//! the slice is therefore copied first, and a lane that fails puts its chunk back.

use std::marker::PhantomData;

use super::IterMut;
use super::parts::{Lends, Reading, Writing};
use crate::element::Layout;
use crate::iter::{Cell, Dense, Full, Position, Producer, Reader, Stage};
use crate::lang::{Chunk, RegionNames};
use crate::runtime::{Bindings, Region, Shared};
use crate::{DeviceSlice, DeviceVec, Element, Error, ErrorKind, Queue, Result, SliceRef};

/// See [`DeviceSlice::chunks`].
pub type Chunks<'a, T> = IterMut<Runs<'a, T, false>, Sliced>;

/// See [`DeviceSlice::chunks_mut`].
pub type ChunksMut<'a, T> = IterMut<Runs<'a, T, true>, Sliced>;

#[derive(Debug)]
pub struct Sliced;

#[derive(Debug)]
pub struct Runs<'a, T: Element, const IS_WRITTEN: bool> {
    region: Region<'a>,
    /// Null unless the slice is on the host.
    host: Shared<T>,
    /// At least 1, and at most the length unless that is 0.
    size: usize,
    backup: Option<DeviceVec<T>>,
    borrow: PhantomData<&'a [T]>,
}

impl<T: Element> DeviceSlice<T> {
    /// A lazy iterator that lends `size` elements at a time to a closure, as `&[T]`. The last chunk may
    /// be shorter. A size of 0 is `InvalidInput`.
    ///
    /// One lane has the whole chunk, so this suits many short ones. For long rows, use a [view](Self::view)'s axes.
    /// It zips and enumerates as [`iter_mut`](Self::iter_mut) does. After `map` it is an ordinary iterator.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(&[1, 2, 3, 4, 5])?;
    /// let sums = v.chunks(2)?.map(func!(|pair: &[i32]| pair.iter().sum::<i32>()));
    /// assert_eq!(sums.collect()?.to_vec()?, [3, 7, 5]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn chunks(&self, size: usize) -> Result<Chunks<'_, T>> {
        Runs::over(self.region(), size).map(IterMut::new)
    }

    /// As [`chunks`](Self::chunks), but a closure gets `&mut [T]`.
    ///
    /// If a closure fails, each element is its old value or its right new one. For that, a chain that has
    /// a check needs room for a copy of the slice. Chunks of a fixed size need none, and are faster, with
    /// [`as_chunks_mut`](Self::as_chunks_mut).
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[1, 2, 3, 4, 5])?;
    /// v.chunks_mut(3)?.for_each(func!(|chunk: &mut [i32]| chunk.reverse()))?;
    /// assert_eq!(v.to_vec()?, [3, 2, 1, 5, 4]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn chunks_mut(&mut self, size: usize) -> Result<ChunksMut<'_, T>> {
        Runs::over(self.region(), size).map(IterMut::new)
    }
}

impl<'a, T: Element, const IS_WRITTEN: bool> Runs<'a, T, IS_WRITTEN> {
    /// The region is a slice's that is borrowed for `'a`, exclusively if it `IS_WRITTEN`.
    fn over(region: Region<'a>, size: usize) -> Result<Self> {
        if size == 0 {
            return Err(Error::new(ErrorKind::InvalidInput, "chunks need a size of at least 1"));
        }
        let (host, size) = (Shared(region.host_ptr()), size.min(region.len.max(1)));
        Ok(Self { region, host, size, backup: None, borrow: PhantomData })
    }
}

impl<T: Element, const IS_WRITTEN: bool> Stage for Runs<'_, T, IS_WRITTEN> {
    fn filters(&self) -> bool {
        false
    }

    fn home(&self) -> &Queue {
        self.region.queue()
    }

    fn span(&self) -> Result<usize> {
        Ok(self.region.len.div_ceil(self.size))
    }

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        bindings.form(self.backup.is_some()).size(self.size).region(self.region);
        self.backup.iter().for_each(|backup| _ = bindings.region(backup.region()));
    }

    fn declare(&self, reader: &mut Reader<'_>, at: &Position) -> String {
        let (size, RegionNames { start, len }) = (reader.size(), reader.unit.region(&T::layout()));
        reader.unit.has_effects |= IS_WRITTEN;
        let word =
            |reader: &mut Reader<'_>, value: String| reader.variable(&u64::layout(), Some(&value));
        let first = word(reader, format!("{} * {size}", at.index()));
        let count = word(reader, format!("LESSER({size}, {len} - {first})"));
        if self.backup.is_some() {
            let backup = reader.unit.region(&T::layout()).start;
            reader.on_failure(&format!(
                "for (u64 e = {first}; e < {first} + {count}; e++) {start}[e] = {backup}[e];"
            ));
        }
        let layout: Layout = Chunk::<T>::layout();
        reader.tuple(&layout, [&format!("(size_t)({start} + {first})"), &count])
    }
}

impl<T: Element, const IS_WRITTEN: bool> Producer for Runs<'_, T, IS_WRITTEN> {
    type Yield = Chunk<T>;
    type Spacing = Full;

    #[inline(always)]
    unsafe fn produce(&self, position: usize) -> Option<Chunk<T>> {
        let first = position * self.size;
        // SAFETY: the slice is on the host, the chunk starts inside it, and no other position has its elements.
        Some(unsafe { Chunk::on_host(self.host.at(first), self.size.min(self.region.len - first)) })
    }
}

impl<T: Element, const IS_WRITTEN: bool> Dense for Runs<'_, T, IS_WRITTEN> {}

impl<T: Element> Lends<Sliced> for Runs<'_, T, false> {
    type Item = &'static [T];
    type Mode = Reading;
}

impl<T: Element> Lends<Sliced> for Runs<'_, T, true> {
    type Item = &'static mut [T];
    type Mode = Writing;
    const WRITES_CHUNKS: bool = true;

    fn back_up(&mut self) -> Result<()> {
        // SAFETY: the region is a slice's, which nothing writes until the chain runs.
        self.backup = Some(unsafe { SliceRef::<T>::over(self.region) }.try_clone()?);
        Ok(())
    }

    #[inline(always)]
    unsafe fn store(&self, position: usize, _: Option<&Cell>, chunk: Chunk<T>, has_failed: bool) {
        if let Some(backup) = self.backup.as_ref().filter(|_| has_failed) {
            let (old, elements) = (backup.region().host_ptr::<T>(), chunk.elements());
            // SAFETY: the chunk is the caller's, and the copy has the same elements, on the host too.
            unsafe { old.add(position * self.size).copy_to(elements.cast(), elements.len()) };
        }
    }
}
