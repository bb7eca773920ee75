//! Changes the length of a vector.

use std::ops::{Range, RangeBounds};

use crate::algorithms::kept;
use crate::runtime::{Buffer, Region};
use crate::{
    DeviceIterator, DeviceSlice, DeviceVec, Element, ErrorKind, Queue, Result, primitives,
};

impl<T: Element> DeviceSlice<T> {
    /// Downloads the first element. `None` if there is none. Waits.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// assert_eq!(Queue::global()?.upload(&[4, 5])?.first()?, Some(4));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn first(&self) -> Result<Option<T>> {
        (!self.is_empty()).then(|| self.get(0)).transpose()
    }

    /// Downloads the last element. `None` if there is none. Waits.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// assert_eq!(Queue::global()?.upload(&[4, 5])?.last()?, Some(5));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn last(&self) -> Result<Option<T>> {
        self.len().checked_sub(1).map(|index| self.get(index)).transpose()
    }
}

/// Growing and shrinking. The elements keep their order, and stay on the device.
///
/// A vector that runs out of room doubles it, or takes just enough if there is no memory for that.
/// A change before the end copies the vector into new memory of the same capacity. A call that fails
/// leaves the vector as it was.
impl<T: Element> DeviceVec<T> {
    /// An empty vector with room for at least `capacity` elements. Does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = DeviceVec::<f32>::with_capacity(&Queue::global()?, 1000)?;
    /// assert!(v.is_empty() && v.capacity() >= 1000);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn with_capacity(queue: &Queue, capacity: usize) -> Result<Self> {
        let buffer = Buffer::new(queue, capacity, size_of::<T>())?;
        // SAFETY: there are no elements.
        Ok(unsafe { Self::from_buffer(buffer, 0) })
    }

    /// Makes room for at least `additional` more elements. Does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[1, 2])?;
    /// v.reserve(1000)?;
    /// assert!(v.capacity() >= 1002);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn reserve(&mut self, additional: usize) -> Result<()> {
        let needed = self.len().saturating_add(additional);
        if needed <= self.capacity() { Ok(()) } else { self.move_into(self.room_for(needed)?) }
    }

    /// Gives spare room back to the queue's pool, by copying the elements. Does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.zeros::<u32>(100_000)?;
    /// v.truncate(10);
    /// v.shrink_to_fit()?;
    /// assert!(v.capacity() < 1000);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn shrink_to_fit(&mut self) -> Result<()> {
        if !self.region().buffer.exceeds(self.len() * size_of::<T>()) {
            return Ok(());
        }
        self.move_into(Self::with_capacity(self.queue(), self.len())?)
    }

    /// Drops all elements, and keeps the memory. Does not wait.
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// Sets the length, by dropping elements or by adding copies of `value`. Does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[1, 2])?;
    /// v.resize(4, 9)?;
    /// assert_eq!(v.to_vec()?, [1, 2, 9, 9]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn resize(&mut self, len: usize, value: T) -> Result<()> {
        let added = self.queue().repeat(value, len.saturating_sub(self.len()));
        self.splice(len.min(self.len()).., added)
    }

    /// Adds one element at the end. Can wait for earlier work.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut stack = Queue::global()?.upload(&[1])?;
    /// stack.push(2)?;
    /// assert_eq!([stack.pop()?, stack.pop()?, stack.pop()?], [Some(2), Some(1), None]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn push(&mut self, value: T) -> Result<()> {
        self.extend_from_host(&[value])
    }

    /// Removes and downloads the last element. `None` if there is none. Waits.
    pub fn pop(&mut self) -> Result<Option<T>> {
        let last = self.last()?;
        self.truncate(self.len().saturating_sub(1));
        Ok(last)
    }

    /// Adds one element before the one at `index`. An index past the length is `OutOfBounds`. Can
    /// wait for earlier work.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[1, 3])?;
    /// v.insert(1, 2)?;
    /// assert_eq!(v.remove(0)?, 1);
    /// assert_eq!(v.to_vec()?, [2, 3]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn insert(&mut self, index: usize, value: T) -> Result<()> {
        self.replace_from_host(index..index, &[value])
    }

    /// Removes and downloads the element at `index`, or returns `OutOfBounds`. Waits.
    pub fn remove(&mut self, index: usize) -> Result<T> {
        let removed = self.get(index)?;
        self.replace_from_host(index..=index, &[])?;
        Ok(removed)
    }

    /// Uploads `host` to the end. Returns once it has been read, which can mean waiting for earlier
    /// work.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut text = Queue::global()?.upload(b"warp")?;
    /// text.extend_from_host(b"line")?;
    /// assert_eq!(text.to_vec()?, b"warpline");
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn extend_from_host(&mut self, host: &[T]) -> Result<()> {
        self.replace_from_host(self.len().., host)
    }

    /// Adds `items` at the end. Waits, and needs extra memory, only after a filter: as
    /// [`collect`](DeviceIterator::collect) does.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let mut v = queue.upload(&[9])?;
    /// v.extend(queue.range(0..2))?;
    /// assert_eq!(v.to_vec()?, [9, 0, 1]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn extend(&mut self, items: impl DeviceIterator<Item = T>) -> Result<()> {
        self.splice(self.len().., items)
    }

    /// Replaces `range` by `items`, however many they are, or returns `OutOfBounds`. An empty range
    /// only inserts, and no items only remove. Waits only after a filter.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let mut v = queue.upload(&[1, 2, 3, 4])?;
    /// v.splice(1..2, queue.repeat(7, 3))?;
    /// assert_eq!(v.to_vec()?, [1, 7, 7, 7, 3, 4]);
    /// v.splice(..3, queue.repeat(0, 0))?;
    /// assert_eq!(v.to_vec()?, [7, 3, 4]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn splice(
        &mut self,
        range: impl RangeBounds<usize>,
        items: impl DeviceIterator<Item = T>,
    ) -> Result<()> {
        let range = self.resolve(range)?;
        self.queue().check_device(items.home())?;
        if !items.filters() {
            // SAFETY: `map` writes the whole gap, which the iterator cannot have borrowed.
            return unsafe {
                self.replace(range, items.span()?, &|gap| primitives::map(&items, gap))
            };
        }
        let kept = kept(&items)?;
        // SAFETY: the copy fills the gap from another vector of its length.
        unsafe {
            self.replace(range, kept.len(), &|gap| gap.copy_from(kept.region(), size_of::<T>()))
        }
    }

    /// Moves the elements from `at` on into a new vector, or returns `OutOfBounds`. Does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let mut v = Queue::global()?.upload(&[1, 2, 3])?;
    /// let rest = v.split_off(1)?;
    /// assert_eq!((v.to_vec()?, rest.to_vec()?), (vec![1], vec![2, 3]));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn split_off(&mut self, at: usize) -> Result<Self> {
        let rest = self.slice(at..)?.try_clone()?;
        self.truncate(at);
        Ok(rest)
    }

    fn resolve(&self, range: impl RangeBounds<usize>) -> Result<Range<usize>> {
        let Region { offset, len, .. } = self.slice(range)?.into_region();
        let start = offset / size_of::<T>();
        Ok(start..start + len)
    }

    /// The memory of `len` elements from `start` on, which may be past the vector's length.
    fn memory(&self, start: usize, len: usize) -> Region<'_> {
        debug_assert!(start + len <= self.capacity());
        Region { offset: start * size_of::<T>(), len, ..self.region() }
    }

    /// An empty vector for `needed` elements, which can take this one's place.
    fn room_for(&self, needed: usize) -> Result<Self> {
        let capacity = self.capacity();
        let ample = if needed <= capacity { capacity } else { needed.max(2 * capacity) };
        Self::with_capacity(self.queue(), ample).or_else(|error| match error.kind() {
            ErrorKind::OutOfMemory if needed < ample => Self::with_capacity(self.queue(), needed),
            _ => Err(error),
        })
    }

    fn move_into(&mut self, mut room: Self) -> Result<()> {
        let len = self.len();
        assert!(len <= room.capacity());
        // SAFETY: `room` is another vector with room for the elements, which the copy writes.
        unsafe {
            room.memory(0, len).copy_from(self.region(), size_of::<T>())?;
            room.set_len(len);
        }
        *self = room;
        Ok(())
    }

    fn replace_from_host(&mut self, range: impl RangeBounds<usize>, host: &[T]) -> Result<()> {
        let (range, size) = (self.resolve(range)?, size_of::<T>());
        // SAFETY: `host` is as long as the gap, and fills it.
        unsafe { self.replace(range, host.len(), &|gap| gap.upload(host.as_ptr().cast(), size)) }
    }

    /// Replaces `range` by a gap of `count` elements, which nothing else uses, and has `fill` write
    /// them. No element is overwritten, so a failure loses none.
    ///
    /// # Safety
    ///
    /// `range` is within the vector. When `fill` returns `Ok`, it has written the whole gap or queued
    /// work that does.
    unsafe fn replace(
        &mut self,
        Range { start, end }: Range<usize>,
        count: usize,
        fill: &dyn Fn(Region<'_>) -> Result<()>,
    ) -> Result<()> {
        let (after, size) = (self.len() - end, size_of::<T>());
        // No allocation is that long, so a sum that saturates is `OutOfMemory`.
        let len = (start + after).saturating_add(count);
        if count == 0 && start == end {
            return Ok(());
        }
        if after == 0 && (count == 0 || start == end) && len <= self.capacity() {
            if count > 0 {
                fill(self.memory(start, count))?;
            }
            // SAFETY: the first `start` elements are the old ones, and `fill` wrote the others.
            unsafe { self.set_len(len) };
            return Ok(());
        }
        let mut new = self.room_for(len)?;
        // SAFETY: the three parts are written one after the other, in a new vector with room for all.
        unsafe {
            new.memory(0, start).copy_from(self.memory(0, start), size)?;
            fill(new.memory(start, count))?;
            new.memory(start + count, after).copy_from(self.memory(end, after), size)?;
            new.set_len(len);
        }
        *self = new;
        Ok(())
    }
}
