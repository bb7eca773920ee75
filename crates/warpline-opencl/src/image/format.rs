//! How pixels are stored.

use std::ptr::null_mut;

use crate::{Context, MemFlags, MemoryKind, Result, sys};

codes! {
    /// Which channels a pixel has, in memory order.
    ChannelOrder {
        R = CL_R,
        A = CL_A,
        RG = CL_RG,
        RA = CL_RA,
        RGB = CL_RGB,
        RGBA = CL_RGBA,
        BGRA = CL_BGRA,
        ARGB = CL_ARGB,
        ABGR = CL_ABGR,
        INTENSITY = CL_INTENSITY,
        LUMINANCE = CL_LUMINANCE,
        DEPTH = CL_DEPTH,
        SRGBA = CL_sRGBA,
        SBGRA = CL_sBGRA,
    }
}

codes! {
    /// How each channel is stored.
    ChannelType {
        SNORM_INT8 = CL_SNORM_INT8,
        SNORM_INT16 = CL_SNORM_INT16,
        UNORM_INT8 = CL_UNORM_INT8,
        UNORM_INT16 = CL_UNORM_INT16,
        UNORM_SHORT_565 = CL_UNORM_SHORT_565,
        UNORM_SHORT_555 = CL_UNORM_SHORT_555,
        UNORM_INT_101010 = CL_UNORM_INT_101010,
        SIGNED_INT8 = CL_SIGNED_INT8,
        SIGNED_INT16 = CL_SIGNED_INT16,
        SIGNED_INT32 = CL_SIGNED_INT32,
        UNSIGNED_INT8 = CL_UNSIGNED_INT8,
        UNSIGNED_INT16 = CL_UNSIGNED_INT16,
        UNSIGNED_INT32 = CL_UNSIGNED_INT32,
        HALF_FLOAT = CL_HALF_FLOAT,
        FLOAT = CL_FLOAT,
    }
}

/// The format of an image's pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageFormat {
    /// The channels.
    pub order: ChannelOrder,
    /// The type of each.
    pub channel: ChannelType,
}

impl ImageFormat {
    /// The format with these channels of this type.
    pub const fn new(order: ChannelOrder, channel: ChannelType) -> Self {
        Self { order, channel }
    }

    /// The formats that a context has for images of this kind and with these flags.
    pub fn supported(context: &Context, kind: MemoryKind, flags: MemFlags) -> Result<Vec<Self>> {
        let access = flags.0 & (sys::CL_MEM_READ_ONLY | sys::CL_MEM_WRITE_ONLY);
        let access = if access == 0 { sys::CL_MEM_READ_WRITE } else { access };
        // SAFETY: both calls below pass room for `n` formats.
        let ask = |n, out, count| unsafe {
            sys::clGetSupportedImageFormats(context.as_raw(), access, kind.0, n, out, count)
        };
        let mut count = 0;
        ask(0, null_mut(), &raw mut count)?;
        let mut formats = vec![sys::cl_image_format::default(); count as usize];
        if count > 0 {
            ask(count, formats.as_mut_ptr(), null_mut())?;
        }
        let wrap = |raw: sys::cl_image_format| {
            Self::new(
                ChannelOrder(raw.image_channel_order),
                ChannelType(raw.image_channel_data_type),
            )
        };
        Ok(formats.into_iter().map(wrap).collect())
    }
}

/// A colour as red, green, blue and alpha, in the type that kernels read from the image.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Color {
    /// For floating-point and normalised channels.
    Float([f32; 4]),
    /// For `SIGNED_INT` channels.
    Int([i32; 4]),
    /// For `UNSIGNED_INT` channels.
    Uint([u32; 4]),
}

impl Color {
    /// The colour's bits, if it is of the type for these channels.
    pub(super) fn bits(self, channel: ChannelType) -> Option<[u32; 4]> {
        use ChannelType as C;
        let signed = [C::SIGNED_INT8, C::SIGNED_INT16, C::SIGNED_INT32].contains(&channel);
        let unsigned = [C::UNSIGNED_INT8, C::UNSIGNED_INT16, C::UNSIGNED_INT32].contains(&channel);
        match self {
            Self::Float(color) => (!signed && !unsigned).then_some(color.map(f32::to_bits)),
            Self::Int(color) => signed.then_some(color.map(i32::cast_unsigned)),
            Self::Uint(color) => unsigned.then_some(color),
        }
    }
}
