use std::ffi::c_void;
use std::sync::Arc;

use crate::handle::{self, Handle};
use crate::kernel::{Bind, bind_value};
use crate::{Context, Result, sys};

codes! {
    /// What a read outside the image gives. The repeating modes need normalised coordinates.
    Addressing {
        NONE = CL_ADDRESS_NONE,
        CLAMP_TO_EDGE = CL_ADDRESS_CLAMP_TO_EDGE,
        CLAMP = CL_ADDRESS_CLAMP,
        REPEAT = CL_ADDRESS_REPEAT,
        MIRRORED_REPEAT = CL_ADDRESS_MIRRORED_REPEAT,
    }
}

codes! {
    /// What a read between pixels gives.
    Filter {
        NEAREST = CL_FILTER_NEAREST,
        LINEAR = CL_FILTER_LINEAR,
    }
}

/// How a kernel reads an image: its `sampler_t`.
#[derive(Clone, Debug)]
pub struct Sampler(Arc<Handle<handle::Sampler>>);

identity!(Sampler);

impl Sampler {
    /// A sampler whose coordinates count pixels.
    pub fn new(context: &Context, addressing: Addressing, filter: Filter) -> Result<Self> {
        Self::create(context, false, addressing, filter)
    }

    /// A sampler whose coordinates run from 0 to 1.
    pub fn normalized(context: &Context, addressing: Addressing, filter: Filter) -> Result<Self> {
        Self::create(context, true, addressing, filter)
    }

    fn create(
        context: &Context,
        normalized: bool,
        addressing: Addressing,
        filter: Filter,
    ) -> Result<Self> {
        super::require_images(context)?;
        // SAFETY: the context is live, and the new sampler comes with one reference.
        let handle = unsafe {
            Handle::new(sys::clCreateSampler(
                context.as_raw(),
                normalized.into(),
                addressing.0,
                filter.0,
            )?)
        }?;
        Ok(Self(Arc::new(handle)))
    }

    queries! { clGetSamplerInfo;
        /// Whether its coordinates run from 0 to 1.
        is_normalized: bool = CL_SAMPLER_NORMALIZED_COORDS;
        /// What a read outside the image gives.
        addressing: Addressing = CL_SAMPLER_ADDRESSING_MODE;
        /// What a read between pixels gives.
        filter: Filter = CL_SAMPLER_FILTER_MODE;
    }

    raw_query!(clGetSamplerInfo);

    /// The `cl_sampler`.
    pub fn as_raw(&self) -> *mut c_void {
        self.0.raw()
    }

    /// Wraps a `cl_sampler` and retains it, so the caller keeps its own reference.
    ///
    /// # Safety
    /// `raw` must be a live sampler.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the handle.
        Ok(Self(Arc::new(unsafe { Handle::retain(raw) }?)))
    }
}

impl Bind for Sampler {
    unsafe fn bind(&self, kernel: *mut c_void, index: u32) -> Result<()> {
        // SAFETY: the contract is the same, and the handle is live.
        unsafe { bind_value(kernel, index, &self.as_raw()) }
    }
}
