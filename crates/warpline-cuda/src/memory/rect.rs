//! Copies of rectangles and boxes between arrays of different widths.

use bytemuck::Pod;

use super::{Buffer, PinnedBuffer, Slice, SliceMut, byte_size};
use crate::{Error, ErrorKind, Result, Stream, sys};

/// How one side of a [`Rect`] is laid out, and where the rectangle starts. All is in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Window {
    pitch: usize,
    rows: Option<usize>,
    origin: [usize; 3],
}

impl Window {
    /// An array whose rows start `pitch` elements apart, from its first element.
    pub fn new(pitch: usize) -> Self {
        Self { pitch, rows: None, origin: [0; 3] }
    }

    /// Starts at column `x` of row `y`.
    pub fn at(self, x: usize, y: usize) -> Self {
        Self { origin: [x, y, self.origin[2]], ..self }
    }

    /// Divides the array into layers of `rows` rows, and starts in layer `z`.
    pub fn layer(self, z: usize, rows: usize) -> Self {
        Self { rows: Some(rows), origin: [self.origin[0], self.origin[1], z], ..self }
    }

    /// The first element's index and the rows of a layer, if `extent` fits in `len` elements.
    fn place(self, extent: [usize; 3], len: usize) -> Option<(usize, usize)> {
        let end = |axis: usize| self.origin[axis].checked_add(extent[axis]);
        let (x, y, z) = (end(0)?, end(1)?, end(2)?);
        let rows = self.rows.or((extent[2] == 1).then_some(y))?;
        let index = |[x, y, z]: [usize; 3]| {
            z.checked_mul(rows)?.checked_add(y)?.checked_mul(self.pitch)?.checked_add(x)
        };
        let fits = x <= self.pitch && y <= rows && index([x, y - 1, z - 1])? <= len;
        fits.then_some((index(self.origin)?, rows))
    }
}

/// The shape of a copy in two or three dimensions, counted in elements.
///
/// ```
/// use warpline_cuda::{Rect, Window};
///
/// // 4 by 3 elements from (10, 20) of an image 640 wide, into a tight array.
/// let rect = Rect::new(4, 3, Window::new(4), Window::new(640).at(10, 20));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Rect {
    extent: [usize; 3],
    to: Window,
    from: Window,
}

/// One side's memory: its address, its length, and whether the host owns it.
#[derive(Clone, Copy)]
pub(crate) struct Side(u64, usize, bool);

impl Side {
    pub fn device<T: Pod>(slice: Slice<'_, T>) -> Self {
        Self(slice.address, slice.len(), false)
    }

    fn host<T>(start: *const T, len: usize) -> Self {
        Self(start as u64, len, true)
    }
}

impl Rect {
    /// `height` rows of `width` elements.
    pub fn new(width: usize, height: usize, to: Window, from: Window) -> Self {
        Self { extent: [width, height, 1], to, from }
    }

    /// The same in `depth` layers. Both windows then need [`Window::layer`].
    pub fn depth(self, depth: usize) -> Self {
        Self { extent: [self.extent[0], self.extent[1], depth], ..self }
    }

    /// The driver's record of the copy, checked against both sides. It is `None` if empty.
    pub(crate) fn describe<T>(&self, to: Side, from: Side) -> Result<Option<sys::CUDA_MEMCPY3D>> {
        let size = size_of::<T>();
        if self.extent.contains(&0) || size == 0 {
            return Ok(None);
        }
        let side = |name: &str, window: Window, Side(address, len, host): Side| {
            let (start, rows) = window.place(self.extent, len).ok_or_else(|| {
                let [w, h, d] = self.extent;
                let message =
                    format!("{w}x{h}x{d} does not fit the {name}: {len} elements as {window:?}");
                Error::new(ErrorKind::OutOfBounds, message)
            })?;
            let kind = if host { sys::CU_MEMORYTYPE_HOST } else { sys::CU_MEMORYTYPE_UNIFIED };
            Ok::<_, Error>((
                kind,
                address + (start * size) as u64,
                byte_size::<T>(window.pitch)?,
                rows,
            ))
        };
        let (to, from) = (side("destination", self.to, to)?, side("source", self.from, from)?);
        Ok(Some(sys::CUDA_MEMCPY3D {
            dstMemoryType: to.0,
            dstHost: to.1 as _,
            dstDevice: to.1,
            dstPitch: to.2,
            dstHeight: to.3,
            srcMemoryType: from.0,
            srcHost: from.1 as _,
            srcDevice: from.1,
            srcPitch: from.2,
            srcHeight: from.3,
            WidthInBytes: self.extent[0] * size,
            Height: self.extent[1],
            Depth: self.extent[2],
            ..Default::default()
        }))
    }
}

/// Copies of a [`Rect`]. Each waits or not as its namesake without `_rect` does.
impl Stream {
    /// A buffer of `height` rows of zeros, and its pitch: `width` rounded up so that each row is
    /// well aligned. It waits.
    pub fn zeros_pitched<T: Pod>(&self, width: usize, height: usize) -> Result<(Buffer<T>, usize)> {
        let size = size_of::<T>().max(1);
        let alignment = self.context().device().attribute(crate::Attribute::TEXTURE_ALIGNMENT)?;
        let step = (alignment.max(1) as usize >> size.trailing_zeros()).max(1);
        let pitch = width.checked_next_multiple_of(step).unwrap_or(usize::MAX);
        Ok((self.zeros(pitch.saturating_mul(height))?, pitch))
    }

    /// From the host to the device. It waits.
    pub fn write_rect<'a, T: Pod>(
        &self,
        to: impl Into<SliceMut<'a, T>>,
        from: &[T],
        rect: Rect,
    ) -> Result<()> {
        let to = self.side(to.into().0)?;
        // SAFETY: `from` is borrowed until the wait ends.
        unsafe { self.queue_rect::<T>(to, Side::host(from.as_ptr(), from.len()), rect) }?;
        self.synchronize()
    }

    /// From the device to the host. It waits.
    pub fn read_rect<'a, T: Pod>(
        &self,
        to: &mut [T],
        from: impl Into<Slice<'a, T>>,
        rect: Rect,
    ) -> Result<()> {
        let from = self.side(from.into())?;
        // SAFETY: `to` is borrowed until the wait ends.
        unsafe { self.queue_rect::<T>(Side::host(to.as_mut_ptr(), to.len()), from, rect) }?;
        self.synchronize()
    }

    /// From pinned memory to the device, without waiting.
    pub fn write_rect_async<'a, T: Pod>(
        &self,
        to: impl Into<SliceMut<'a, T>>,
        from: &PinnedBuffer<T>,
        rect: Rect,
    ) -> Result<()> {
        let (to, host) = (self.side(to.into().0)?, Side::host(from.as_ptr(), from.len()));
        // SAFETY: `from` is neither changed nor freed before the copy ends.
        from.track(self, || unsafe { self.queue_rect::<T>(to, host, rect) })
    }

    /// From the device to pinned memory, without waiting.
    pub fn read_rect_async<'a, T: Pod>(
        &self,
        to: &mut PinnedBuffer<T>,
        from: impl Into<Slice<'a, T>>,
        rect: Rect,
    ) -> Result<()> {
        let (host, from) = (Side::host(to.as_ptr(), to.len()), self.side(from.into())?);
        // SAFETY: `to` is neither lent nor freed before the copy ends.
        to.track(self, || unsafe { self.queue_rect::<T>(host, from, rect) })
    }

    /// Within the stream's context, without waiting.
    pub fn copy_rect<'a, 'b, T: Pod>(
        &self,
        to: impl Into<SliceMut<'a, T>>,
        from: impl Into<Slice<'b, T>>,
        rect: Rect,
    ) -> Result<()> {
        let (to, from) = (self.side(to.into().0)?, self.side(from.into())?);
        // SAFETY: neither side is the host's, and freeing either waits.
        unsafe { self.queue_rect::<T>(to, from, rect) }
    }

    fn side<T: Pod>(&self, slice: Slice<'_, T>) -> Result<Side> {
        self.context().must_own("the buffer", slice.context()).map(|()| Side::device(slice))
    }

    /// # Safety
    /// A side on the host stays valid, and is left alone, until the copy has finished.
    unsafe fn queue_rect<T>(&self, to: Side, from: Side, rect: Rect) -> Result<()> {
        let Some(copy) = rect.describe::<T>(to, from)? else { return Ok(()) };
        // SAFETY: the copy lies within both sides, for which the caller vouches.
        self.context().call(|api| unsafe { api.cuMemcpy3DAsync_v2(&copy, self.as_raw()) })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn a_window_fits_exactly_when_each_element_does(
            extent in [1..4usize, 1..4usize, 1..3usize],
            [x, y, z] in [0..3usize, 0..3usize, 0..2usize],
            (pitch, rows, len) in (0..8usize, 0..8usize, 0..120usize),
        ) {
            let index = |i, j, k| (k * rows + j) * pitch + i;
            let fits = (x..x + extent[0]).all(|i| (y..y + extent[1]).all(|j| {
                (z..z + extent[2]).all(|k| i < pitch && j < rows && index(i, j, k) < len)
            }));
            let placed = Window::new(pitch).at(x, y).layer(z, rows).place(extent, len);
            prop_assert_eq!(placed, fits.then(|| (index(x, y, z), rows)));
        }
    }

    #[test]
    fn sizes_that_overflow_do_not_fit() {
        let most = usize::MAX;
        assert_eq!(Window::new(most).at(most, 0).place([1, 1, 1], most), None);
        assert_eq!(Window::new(most / 2 + 1).at(0, 2).place([1, 1, 1], 8), None);
    }
}
