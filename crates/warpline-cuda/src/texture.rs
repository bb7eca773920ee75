//! Texture objects.

use bytemuck::Pod;

use crate::memory::same_length;
use crate::resource::Resource;
use crate::sys::{self, Api};
use crate::{Dim3, Error, Result, Stream};

mod sealed {
    pub trait Texel {
        const FORMAT: u32;
        const CHANNELS: u32;
    }
}

/// An element of a texture: `f32` or an integer of up to 32 bits, or an array of 2 or 4 of them.
pub trait Texel: Pod + sealed::Texel {}

impl<T: Pod + sealed::Texel> Texel for T {}

macro_rules! texels {
    ($($type:ty = $format:ident,)*) => {$(
        texels!(@one $type, $format, 1);
        texels!(@one [$type; 2], $format, 2);
        texels!(@one [$type; 4], $format, 4);
    )*};
    (@one $type:ty, $format:ident, $channels:literal) => {
        impl sealed::Texel for $type {
            const FORMAT: u32 = sys::$format;
            const CHANNELS: u32 = $channels;
        }
    };
}

texels! {
    u8 = CU_AD_FORMAT_UNSIGNED_INT8,
    u16 = CU_AD_FORMAT_UNSIGNED_INT16,
    u32 = CU_AD_FORMAT_UNSIGNED_INT32,
    i8 = CU_AD_FORMAT_SIGNED_INT8,
    i16 = CU_AD_FORMAT_SIGNED_INT16,
    i32 = CU_AD_FORMAT_SIGNED_INT32,
    f32 = CU_AD_FORMAT_FLOAT,
}

/// What a read beyond a texture's edge gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum AddressMode {
    /// The nearest element.
    #[default]
    Clamp = sys::CU_TR_ADDRESS_MODE_CLAMP,
    /// Zero.
    Border = sys::CU_TR_ADDRESS_MODE_BORDER,
    /// The texture, repeated. It needs normalised coordinates.
    Wrap = sys::CU_TR_ADDRESS_MODE_WRAP,
    /// The texture, reflected. It needs normalised coordinates.
    Mirror = sys::CU_TR_ADDRESS_MODE_MIRROR,
}

/// How a texture is read. By default: the nearest element, as it is, by index, clamped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Sampling {
    address: AddressMode,
    linear: bool,
    normalized_coordinates: bool,
    normalized_values: bool,
}

impl Sampling {
    /// Sets what lies beyond the edges.
    pub fn address(self, address: AddressMode) -> Self {
        Self { address, ..self }
    }

    /// Interpolates between elements, which must be floats or normalised values.
    pub fn linear(self) -> Self {
        Self { linear: true, ..self }
    }

    /// Coordinates run from 0 to 1.
    pub fn normalized_coordinates(self) -> Self {
        Self { normalized_coordinates: true, ..self }
    }

    /// Integers of 8 and 16 bits are read as floats, their largest value as 1.
    pub fn normalized_values(self) -> Self {
        Self { normalized_values: true, ..self }
    }

    fn describe(self, format: u32) -> Result<sys::CUDA_TEXTURE_DESC> {
        let repeats = matches!(self.address, AddressMode::Wrap | AddressMode::Mirror);
        if repeats && !self.normalized_coordinates {
            return Err(Error::invalid(format!("{:?} needs normalised coordinates", self.address)));
        }
        let wide = [sys::CU_AD_FORMAT_UNSIGNED_INT32, sys::CU_AD_FORMAT_SIGNED_INT32];
        if self.normalized_values && wide.contains(&format) {
            return Err(Error::invalid("32-bit integers cannot be read as normalised values"));
        }
        let integer = format != sys::CU_AD_FORMAT_FLOAT && !self.normalized_values;
        if integer && self.linear {
            return Err(Error::invalid("linear filtering needs floats or normalised values"));
        }
        let filters = [sys::CU_TR_FILTER_MODE_POINT, sys::CU_TR_FILTER_MODE_LINEAR];
        Ok(sys::CUDA_TEXTURE_DESC {
            addressMode: [self.address as u32; 3],
            filterMode: filters[usize::from(self.linear)],
            flags: (u32::from(integer) * sys::CU_TRSF_READ_AS_INTEGER)
                | (u32::from(self.normalized_coordinates) * sys::CU_TRSF_NORMALIZED_COORDINATES),
            ..Default::default()
        })
    }
}

/// An image that kernels read with `tex1D`, `tex2D` or `tex3D`. Pass `&texture` for a
/// `cudaTextureObject_t`. Dropping it waits for the context's work.
#[derive(Debug)]
pub struct Texture {
    pub(crate) object: Resource,
}

impl Texture {
    /// Uploads `values`, row by row, as a texture of `size`: a width, `(width, height)` or
    /// `(width, height, depth)`. It waits.
    pub fn new<T: Texel>(
        stream: &Stream,
        values: &[T],
        size: impl Into<Dim3>,
        sampling: Sampling,
    ) -> Result<Self> {
        unsafe fn destroy(api: &Api, object: u64) -> Result<()> {
            // SAFETY: the object is ours, and no kernel is reading it after the wait.
            unsafe { api.cuCtxSynchronize().and_then(|()| api.cuTexObjectDestroy(object)) }
        }
        let sampling = sampling.describe(T::FORMAT)?;
        let (context, array) = (stream.context(), upload(stream, values, size.into())?);
        let mut resource =
            sys::CUDA_RESOURCE_DESC { resType: sys::CU_RESOURCE_TYPE_ARRAY, ..Default::default() };
        resource.res[0] = array.handle();
        // SAFETY: the array is live, and is kept until the new object is destroyed.
        unsafe {
            let raw = context.ask(|api, out| {
                api.cuTexObjectCreate(out, &resource, &sampling, std::ptr::null())
            })?;
            Ok(Self { object: Resource::owned(context, raw, destroy).keeping(array) })
        }
    }

    /// The `CUtexObject`, valid while this handle lives.
    pub fn as_raw(&self) -> u64 {
        self.object.raw
    }
}

/// A CUDA array that holds `values`.
fn upload<T: Texel>(stream: &Stream, values: &[T], size: Dim3) -> Result<Resource> {
    let [width, height, depth] = [size.x, size.y, size.z].map(|n| n as usize);
    same_length((width * height).saturating_mul(depth), values.len())?;
    let shape = sys::CUDA_ARRAY3D_DESCRIPTOR {
        Width: width,
        Height: if height == 1 && depth == 1 { 0 } else { height },
        Depth: if depth == 1 { 0 } else { depth },
        Format: T::FORMAT,
        NumChannels: T::CHANNELS,
        Flags: 0,
    };
    let context = stream.context();
    if values.is_empty() {
        return Err(Error::invalid("a texture cannot be empty"));
    }
    // SAFETY: the call reads the shape, and writes a new array.
    let array = unsafe {
        let raw = context.ask(|api, out| api.cuArray3DCreate_v2(out, &shape));
        let raw = raw.map_err(|error| error.about(format_args!("making a texture of {size}")))?;
        Resource::owned(context, raw as u64, |api, raw| api.cuArrayDestroy(raw as _))
    };
    let copy = sys::CUDA_MEMCPY3D {
        dstMemoryType: sys::CU_MEMORYTYPE_ARRAY,
        dstArray: array.handle(),
        srcMemoryType: sys::CU_MEMORYTYPE_HOST,
        srcHost: values.as_ptr().cast(),
        srcPitch: width * size_of::<T>(),
        srcHeight: height,
        WidthInBytes: width * size_of::<T>(),
        Height: height,
        Depth: depth,
        ..Default::default()
    };
    // SAFETY: `values` has the array's size, and is borrowed until the wait ends.
    context.call(|api| unsafe { api.cuMemcpy3DAsync_v2(&copy, stream.as_raw()) })?;
    stream.synchronize().map(|()| array)
}
