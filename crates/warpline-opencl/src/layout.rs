//! Boxes of elements, and how they lie in linear memory.

use crate::{Error, Result};

/// Where a box of elements lies in a slice or a buffer. All of its numbers count elements.
///
/// ```
/// # use warpline_opencl::Layout;
/// // From column 8 of row 2, in a picture that is 640 wide.
/// let window = Layout::rows(640).at([8, 2, 0]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Layout {
    origin: [usize; 3],
    row: Option<usize>,
    slice: Option<usize>,
}

impl Layout {
    /// The box's elements alone, with no gaps.
    pub const PACKED: Self = Self { origin: [0; 3], row: None, slice: None };

    /// Rows that start this far apart.
    pub const fn rows(pitch: usize) -> Self {
        Self { row: Some(pitch), ..Self::PACKED }
    }

    /// Sets how far apart the slices of a 3D box start: a multiple of the rows' pitch.
    pub const fn slices(self, pitch: usize) -> Self {
        Self { slice: Some(pitch), ..self }
    }

    /// Sets the column, row and slice where the box starts.
    pub const fn at(self, origin: [usize; 3]) -> Self {
        Self { origin, ..self }
    }

    /// The layout in bytes, if a box of `size` then lies within `len` elements of `T`.
    pub(crate) fn place<T>(self, size: [usize; 3], len: usize) -> Result<Placed> {
        let place = || {
            let row = self.row.unwrap_or(size[0]);
            let tight = row.checked_mul(size[1])?;
            let slice = self.slice.unwrap_or(tight);
            if row < size[0] || slice < tight || slice.checked_rem(row)? != 0 {
                return None;
            }
            let index = |[x, y, z]: [usize; 3]| {
                x.checked_add(y.checked_mul(row)?)?.checked_add(z.checked_mul(slice)?)
            };
            let start = index(self.origin)?;
            let last = start.checked_add(index(size.map(|side| side - 1))?)?;
            let bytes = |count: usize| count.checked_mul(size_of::<T>());
            (last < len).then_some(Placed {
                origin: [bytes(self.origin[0])?, self.origin[1], self.origin[2]],
                size: [bytes(size[0])?, size[1], size[2]],
                start: bytes(start)?,
                row: bytes(row)?,
                slice: bytes(slice)?,
            })
        };
        if size.contains(&0) || size_of::<T>() == 0 {
            return Err(Error::invalid(format!("the box {size:?} is empty")));
        }
        place().ok_or_else(|| {
            Error::outside(format!("a box of {size:?} with {self:?} does not fit {len} elements"))
        })
    }
}

/// A checked [`Layout`] as OpenCL takes it: widths and pitches in bytes.
pub(crate) struct Placed {
    pub origin: [usize; 3],
    pub size: [usize; 3],
    pub start: usize,
    pub row: usize,
    pub slice: usize,
}

/// A box of an image's pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// Its first column, row and slice.
    pub origin: [usize; 3],
    /// Its width, height and depth. A dimension that the image lacks is 1.
    pub size: [usize; 3],
}

impl Region {
    /// The box of `size` that starts at `origin`.
    pub const fn new(origin: [usize; 3], size: [usize; 3]) -> Self {
        Self { origin, size }
    }
}
