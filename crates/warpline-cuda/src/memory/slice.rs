use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

use bytemuck::Pod;

use crate::{Context, Error, ErrorKind, Result};

/// A borrowed range of device memory, to read. It cannot outlive its buffer:
///
/// ```compile_fail,E0505
/// # fn f(stream: &warpline_cuda::Stream) -> warpline_cuda::Result<()> {
/// let buffer = stream.upload(&[1u32, 2, 3])?;
/// let tail = buffer.slice(1..)?;
/// drop(buffer);
/// stream.download(tail)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Slice<'a, T: Pod> {
    context: &'a Context,
    pub(crate) address: u64,
    len: usize,
    element: PhantomData<T>,
}

/// A borrowed range of device memory, to write. A copy's two sides therefore cannot overlap:
///
/// ```compile_fail,E0502
/// # fn f(stream: &warpline_cuda::Stream) -> warpline_cuda::Result<()> {
/// let mut buffer = stream.upload(&[1u32, 2, 3])?;
/// stream.copy(buffer.slice_mut(1..)?, buffer.slice(..2)?)
/// # }
/// ```
#[derive(Debug)]
pub struct SliceMut<'a, T: Pod>(pub(crate) Slice<'a, T>);

impl<'a, T: Pod> Slice<'a, T> {
    /// Borrows memory that something else owns.
    ///
    /// # Safety
    /// `address` points to `len` elements that `context` can read, which stay allocated for `'a`
    /// and until the work queued on them has finished.
    pub unsafe fn from_raw(context: &'a Context, address: u64, len: usize) -> Self {
        Self { context, address, len, element: PhantomData }
    }

    /// The device address of the first element.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The context that owns the memory.
    pub fn context(&self) -> &'a Context {
        self.context
    }

    /// A part of this range.
    pub fn slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        let (start, len) = locate(range, self.len)?;
        Ok(Self { address: self.address + (start * size_of::<T>()) as u64, len, ..self })
    }

    /// The same bytes as another type, if their number and address suit it.
    pub fn cast<U: Pod>(self) -> Result<Slice<'a, U>> {
        let (bytes, address) = (self.bytes(), self.address);
        if bytes.checked_rem(size_of::<U>()) != Some(0) || address % align_of::<U>() as u64 != 0 {
            let name = std::any::type_name::<U>();
            let message = format!("{bytes} bytes at {address:#x} are no array of aligned {name}");
            return Err(Error::invalid(message));
        }
        let len = bytes / size_of::<U>();
        Ok(Slice { context: self.context, address, len, element: PhantomData })
    }

    pub(crate) fn bytes(&self) -> usize {
        self.len * size_of::<T>()
    }
}

impl<'a, T: Pod> SliceMut<'a, T> {
    /// Borrows memory that something else owns.
    ///
    /// # Safety
    /// As for [`Slice::from_raw`]. The memory is also writable, and the host holds no reference
    /// into it until the work queued on it has finished.
    pub unsafe fn from_raw(context: &'a Context, address: u64, len: usize) -> Self {
        // SAFETY: the caller's promise includes that of `Slice::from_raw`.
        Self(unsafe { Slice::from_raw(context, address, len) })
    }

    /// The device address of the first element.
    pub fn address(&self) -> u64 {
        self.0.address
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.0.len == 0
    }

    /// A part of this range.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>> {
        self.0.slice(range).map(SliceMut)
    }

    /// The elements before `middle`, and the rest.
    pub fn split_at(self, middle: usize) -> Result<(Self, Self)> {
        Ok((Self(self.0.slice(..middle)?), Self(self.0.slice(middle..)?)))
    }

    /// The same bytes as another type, if their number and address suit it.
    pub fn cast<U: Pod>(self) -> Result<SliceMut<'a, U>> {
        self.0.cast().map(SliceMut)
    }
}

impl<'a, T: Pod> From<&'a SliceMut<'_, T>> for Slice<'a, T> {
    fn from(slice: &'a SliceMut<'_, T>) -> Self {
        slice.0
    }
}

impl<'a, T: Pod> From<&'a mut SliceMut<'_, T>> for SliceMut<'a, T> {
    fn from(slice: &'a mut SliceMut<'_, T>) -> Self {
        Self(slice.0)
    }
}

/// The start and length of `range` among `len` elements.
pub(crate) fn locate(range: impl RangeBounds<usize>, len: usize) -> Result<(usize, usize)> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start as u128,
        Bound::Excluded(&start) => start as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => len as u128,
    };
    if start > end || end > len as u128 {
        let message = format!("the range {start}..{end} is not within {len} elements");
        return Err(Error::new(ErrorKind::OutOfBounds, message));
    }
    Ok((start as usize, (end - start) as usize))
}
