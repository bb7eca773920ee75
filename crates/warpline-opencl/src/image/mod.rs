//! Images and samplers.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::null_mut;

use crate::handle::Handle;
use crate::layout::Placed;
use crate::memory::{Usage, fits};
use crate::queue::host_zeros;
use crate::{
    Context, Error, ErrorKind, Layout, MemFlags, Memory, MemoryKind, Pod, Region, Result, sys,
};

mod commands;
mod format;
mod sampler;

pub use commands::ImageMapping;
pub use format::{ChannelOrder, ChannelType, Color, ImageFormat};
pub use sampler::{Addressing, Filter, Sampler};

/// The dimensions of an image, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// An `image1d_t` of this width.
    Line(usize),
    /// An `image2d_t` of this width and height.
    Plane(usize, usize),
    /// An `image3d_t` of this width, height and depth.
    Volume(usize, usize, usize),
    /// An `image2d_array_t` of this width, height and number of layers.
    Layers(usize, usize, usize),
}

impl Shape {
    /// The width, height and depth. A dimension that the shape lacks is 1.
    pub const fn size(self) -> [usize; 3] {
        match self {
            Self::Line(x) => [x, 1, 1],
            Self::Plane(x, y) => [x, y, 1],
            Self::Volume(x, y, z) | Self::Layers(x, y, z) => [x, y, z],
        }
    }

    /// The kind of memory object with this shape.
    pub const fn kind(self) -> MemoryKind {
        match self {
            Self::Line(..) => MemoryKind::IMAGE_1D,
            Self::Plane(..) => MemoryKind::IMAGE_2D,
            Self::Volume(..) => MemoryKind::IMAGE_3D,
            Self::Layers(..) => MemoryKind::IMAGE_2D_ARRAY,
        }
    }

    /// OpenCL wants no pitch between slices where there are none.
    fn slice_pitch(self, placed: &Placed) -> usize {
        if matches!(self, Self::Line(..) | Self::Plane(..)) { 0 } else { placed.slice }
    }
}

/// Formatted pixels in device memory. `P` is one whole pixel on the host, such as `[u8; 4]`.
#[derive(Debug)]
pub struct Image<P: Pod> {
    memory: Memory,
    format: ImageFormat,
    shape: Shape,
    pixel: PhantomData<P>,
}

bind_memory!(Image);

fn require_images(context: &Context) -> Result<()> {
    context.devices().iter().try_for_each(|device| device.require(device.has_images()?, "images"))
}

impl<P: Pod> Image<P> {
    /// An image with a copy of `pixels`, which are exactly its rows, one after another.
    pub fn from_slice(
        context: &Context,
        format: ImageFormat,
        shape: Shape,
        pixels: &[P],
    ) -> Result<Self> {
        if pixels.len() != Self::count(context, shape)? {
            return Err(Error::invalid(format!("{} pixels do not make a {shape:?}", pixels.len())));
        }
        let placed = Layout::PACKED.place::<P>(shape.size(), pixels.len())?;
        let host = Some((pixels.as_ptr().cast_mut().cast(), placed));
        // SAFETY: the driver only reads the slice, and is done with it on return.
        unsafe { Self::create(context, format, shape, sys::CL_MEM_COPY_HOST_PTR, host) }
    }

    /// An image whose bytes are all zero.
    pub fn zeros(context: &Context, format: ImageFormat, shape: Shape) -> Result<Self> {
        Self::from_slice(context, format, shape, &host_zeros(Self::count(context, shape)?)?)
    }

    /// An image with these flags that lives in the vector's memory, where it lies as `layout` says.
    /// The vector must hold the padding of the last row and slice too. Slices are moved together.
    pub fn from_vec(
        context: &Context,
        format: ImageFormat,
        shape: Shape,
        (mut pixels, layout): (Vec<P>, Layout),
        flags: MemFlags,
    ) -> Result<Self>
    where
        P: Send,
    {
        let mut placed = layout.place::<P>(shape.size(), pixels.len())?;
        let padded = placed.slice.saturating_mul(placed.size[2]) / size_of::<P>();
        fits(placed.start / size_of::<P>(), padded, pixels.len())?;
        // NVIDIA's driver ignores the pitch between slices.
        let [start, slice, tight] = [placed.start, placed.slice, placed.row * placed.size[1]]
            .map(|bytes| bytes / size_of::<P>());
        for z in 1..placed.size[2] {
            pixels.copy_within(start + z * slice..start + z * slice + tight, start + z * tight);
        }
        placed.slice = tight * size_of::<P>();
        let host = Some((pixels.as_mut_ptr().cast(), placed));
        let flags = flags.with_source(sys::CL_MEM_USE_HOST_PTR);
        // SAFETY: the vector is not touched again until the driver frees the image.
        let image = unsafe { Self::create(context, format, shape, flags, host) }?;
        Ok(Self { memory: image.memory.backed_by(pixels)?, ..image })
    }

    fn count(context: &Context, shape: Shape) -> Result<usize> {
        let count = shape.size().into_iter().fold(1, usize::saturating_mul);
        context.allocation_size(count, size_of::<P>()).map(|_| count)
    }

    /// # Safety
    /// `host` must hold pixels of `P`, as placed, for as long as `flags` make the driver use them.
    /// With no `host`, the image must be written before it is read.
    unsafe fn create(
        context: &Context,
        format: ImageFormat,
        shape: Shape,
        flags: u64,
        host: Option<(*mut u8, Placed)>,
    ) -> Result<Self> {
        require_images(context)?;
        if !ImageFormat::supported(context, shape.kind(), MemFlags(flags))?.contains(&format) {
            let message = format!("the context has no {:?} of {format:?}", shape.kind());
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let raw_format = sys::cl_image_format {
            image_channel_order: format.order.0,
            image_channel_data_type: format.channel.0,
        };
        let make = |flags, [x, y, z]: [usize; 3], [row, slice]: [usize; 2], host: *mut u8| {
            let description = sys::cl_image_desc {
                image_type: shape.kind().0,
                image_width: x,
                image_height: y,
                image_depth: z,
                image_array_size: z,
                image_row_pitch: row,
                image_slice_pitch: slice,
                num_mip_levels: 0,
                num_samples: 0,
                buffer: null_mut(),
            };
            // SAFETY: `host` is null, or the caller's once its pixels are known to be of the
            // format's size. The new image comes with one reference.
            let raw = unsafe {
                Handle::new(sys::clCreateImage(
                    context.as_raw(),
                    flags,
                    &raw_format,
                    &description,
                    host.cast(),
                )?)
            };
            Self::wrap(Memory::new(raw?, Usage::new(context)), format, shape)
        };
        // A small image first, so that the driver says how large a pixel is before it reads any.
        make(
            MemFlags(flags).with_source(0),
            shape.size().map(|side| side.min(2)),
            [0, 0],
            null_mut(),
        )?;
        match host {
            None => make(flags, shape.size(), [0, 0], null_mut()),
            Some((host, at)) => make(
                flags,
                shape.size(),
                [at.row, shape.slice_pitch(&at)],
                host.wrapping_add(at.start),
            ),
        }
    }

    fn wrap(memory: Memory, format: ImageFormat, shape: Shape) -> Result<Self> {
        let size: usize = query!(clGetImageInfo(memory.as_raw(), sys::CL_IMAGE_ELEMENT_SIZE))?;
        if size != size_of::<P>() {
            let (name, own) = (std::any::type_name::<P>(), size_of::<P>());
            return Err(Error::invalid(format!(
                "a pixel of {format:?} has {size} bytes, but {name} has {own}"
            )));
        }
        Ok(Self { memory, format, shape, pixel: PhantomData })
    }

    /// The pixels' format.
    pub fn format(&self) -> ImageFormat {
        self.format
    }

    /// The image's dimensions.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The region that is the whole image.
    pub fn region(&self) -> Region {
        Region::new([0; 3], self.shape.size())
    }

    /// The number of pixels in `region`, if it is a part of the image.
    fn check(&self, region: Region) -> Result<usize> {
        let (Region { origin, size }, whole) = (region, self.shape.size());
        if (0..3).all(|axis| size[axis] > 0 && fits(origin[axis], size[axis], whole[axis]).is_ok())
        {
            return Ok(size.iter().product());
        }
        Err(Error::outside(format!("{region:?} is empty, or not within a {:?}", self.shape)))
    }

    /// The image's flags, size, context and so on.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    raw_query!(clGetImageInfo);

    /// The `cl_mem`.
    pub fn as_raw(&self) -> *mut c_void {
        self.memory.as_raw()
    }

    /// Wraps a `cl_mem` and retains it, so the caller keeps its own reference.
    ///
    /// # Safety
    /// As for [`Buffer::from_raw`](crate::Buffer::from_raw).
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the handle.
        let memory = unsafe { Memory::retain(raw) }?;
        let side = |name| -> Result<usize> { query!(clGetImageInfo(raw, name)) };
        let (x, y) = (side(sys::CL_IMAGE_WIDTH), side(sys::CL_IMAGE_HEIGHT));
        let shape = match memory.kind()? {
            MemoryKind::IMAGE_1D => Shape::Line(x?),
            MemoryKind::IMAGE_2D => Shape::Plane(x?, y?),
            MemoryKind::IMAGE_3D => Shape::Volume(x?, y?, side(sys::CL_IMAGE_DEPTH)?),
            MemoryKind::IMAGE_2D_ARRAY => Shape::Layers(x?, y?, side(sys::CL_IMAGE_ARRAY_SIZE)?),
            other => return Err(Error::invalid(format!("a {other:?} is not an `Image`"))),
        };
        let [order, channel]: [u32; 2] = query!(clGetImageInfo(raw, sys::CL_IMAGE_FORMAT))?;
        Self::wrap(memory, ImageFormat::new(ChannelOrder(order), ChannelType(channel)), shape)
    }
}
