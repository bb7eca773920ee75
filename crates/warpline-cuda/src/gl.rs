//! Buffers, textures and renderbuffers of OpenGL.

use std::marker::PhantomData;

use bytemuck::Pod;

use crate::driver::api;
use crate::memory::same_length;
use crate::resource::Resource;
use crate::sys::{self, Api};
use crate::{Context, Device, Dim3, Error, ErrorKind, Result, Slice, SliceMut, Status, Stream};

const GL_RENDERBUFFER: u32 = 0x8D41;

impl Device {
    /// The GPU that runs this thread's OpenGL context. If it is none of CUDA's, the error is
    /// `Unsupported`.
    pub fn for_gl() -> Result<Self> {
        let (api, mut count, mut device) = (api()?, 0, 0);
        // SAFETY: the call writes a count, and one device at most.
        unsafe { api.cuGLGetDevices_v2(&mut count, &mut device, 1, sys::CU_GL_DEVICE_LIST_ALL) }
            .map_err(explain)?;
        Ok(Self::from_raw(device))
    }
}

/// Drivers have several ways to say that OpenGL is absent or another vendor's. None ends a context.
fn explain(error: Error) -> Error {
    use Status as S;
    let absent = [
        S::INVALID_GRAPHICS_CONTEXT,
        S::OPERATING_SYSTEM,
        S::NO_DEVICE,
        S::NOT_SUPPORTED,
        S::UNKNOWN,
    ];
    if !error.status().is_some_and(|status| absent.contains(&status)) {
        return error;
    }
    error.about("this thread has no OpenGL context on a CUDA GPU").of_kind(ErrorKind::Unsupported)
}

/// An object that CUDA knows of. Each call on it needs the thread's OpenGL context.
#[derive(Debug)]
struct Registration {
    resource: Resource,
    /// Kept here and not in the guard, which may be forgotten.
    mapped_on: Option<Stream>,
    surface: Option<Resource>,
    thread: PhantomData<*mut ()>,
}

impl Registration {
    /// # Safety
    /// `register` writes a new resource.
    unsafe fn new(
        context: &Context,
        what: std::fmt::Arguments<'_>,
        register: impl FnOnce(&Api, *mut sys::CUgraphicsResource) -> Result<()>,
    ) -> Result<Self> {
        unsafe fn unregister(api: &Api, raw: u64) -> Result<()> {
            // SAFETY: the resource is ours, and no work is using it after the wait.
            unsafe { api.cuCtxSynchronize().and(api.cuGraphicsUnregisterResource(raw as _)) }
        }
        let raw = context.ask(|api, out| register(api, out).map_err(explain));
        let raw = raw.map_err(|error| {
            error.about(format_args!("sharing OpenGL's {what} of this thread's context"))
        })?;
        // SAFETY: the resource is new.
        let resource = unsafe { Resource::owned(context, raw as u64, unregister) };
        Ok(Self { resource, mapped_on: None, surface: None, thread: PhantomData })
    }

    fn map(&mut self, stream: &Stream) -> Result<Mapped<'_>> {
        stream.context().must_own("the OpenGL object", &self.resource.context)?;
        self.unmap()?;
        let mut raw = self.resource.handle();
        let context = stream.context();
        // SAFETY: the resource and the stream are live.
        context.call(|api| unsafe { api.cuGraphicsMapResources(1, &mut raw, stream.as_raw()) })?;
        self.mapped_on = Some(stream.clone());
        Ok(Mapped(self))
    }

    fn unmap(&mut self) -> Result<()> {
        let Some(stream) = self.mapped_on.take() else { return Ok(()) };
        self.surface = None;
        let mut raw = self.resource.handle();
        let context = stream.context();
        // SAFETY: the resource is mapped, and the stream is live.
        context.call(|api| unsafe { api.cuGraphicsUnmapResources(1, &mut raw, stream.as_raw()) })
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let _ = self.unmap();
    }
}

#[derive(Debug)]
struct Mapped<'a>(&'a mut Registration);

impl Mapped<'_> {
    fn context(&self) -> &Context {
        &self.0.resource.context
    }
}

impl Drop for Mapped<'_> {
    fn drop(&mut self) {
        // A failure that ends the context is kept there for the next call.
        let _ = self.0.unmap();
    }
}

/// An OpenGL buffer that CUDA can [`acquire`](Self::acquire). Making one is slow and dropping it
/// waits, so keep it from frame to frame. It stays on its thread.
#[derive(Debug)]
pub struct GlBuffer<T: Pod>(Registration, PhantomData<T>);

impl<T: Pod> GlBuffer<T> {
    /// Shares the buffer `name` of this thread's OpenGL context. With no such context on a CUDA GPU,
    /// the error is `Unsupported`, or that of a wrong name once another thread has had one.
    ///
    /// # Safety
    /// While the result lives, that context stays current and the object keeps its storage. While it
    /// is acquired, OpenGL leaves it alone, and work on it is ordered with the acquiring stream's.
    pub unsafe fn new(context: &Context, name: u32) -> Result<Self> {
        // SAFETY: the call writes a new resource.
        let registration = unsafe {
            Registration::new(context, format_args!("buffer {name}"), |api, out| {
                api.cuGraphicsGLRegisterBuffer(out, name, 0)
            })
        };
        Ok(Self(registration?, PhantomData))
    }

    /// Takes the buffer from OpenGL, as many elements as fit. Later work on `stream` follows OpenGL's
    /// earlier commands.
    pub fn acquire(&mut self, stream: &Stream) -> Result<AcquiredBuffer<'_, T>> {
        let (mapped, mut address, mut bytes) = (self.0.map(stream)?, 0, 0);
        let raw = mapped.0.resource.handle();
        // SAFETY: the resource is mapped, and the call writes an address and a size.
        mapped.context().call(|api| unsafe {
            api.cuGraphicsResourceGetMappedPointer_v2(&mut address, &mut bytes, raw)
        })?;
        let len = bytes.checked_div(size_of::<T>()).unwrap_or(0);
        Ok(AcquiredBuffer { mapped, address, len, element: PhantomData })
    }
}

/// A [`GlBuffer`] while it is CUDA's. Dropping this releases it. No slice outlives it:
///
/// ```compile_fail,E0505
/// # use warpline_cuda::*;
/// # fn f(stream: &Stream, mut shared: GlBuffer<u32>) -> Result<Vec<u32>> {
/// let acquired = shared.acquire(stream)?;
/// let slice = acquired.as_slice();
/// acquired.release()?;
/// stream.download(slice)
/// # }
/// ```
#[derive(Debug)]
pub struct AcquiredBuffer<'a, T: Pod> {
    mapped: Mapped<'a>,
    address: u64,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> AcquiredBuffer<'_, T> {
    /// The elements, to read. Their address may differ from one acquisition to the next.
    pub fn as_slice(&self) -> Slice<'_, T> {
        // SAFETY: the memory is mapped while `self` is borrowed, and its release follows the work.
        unsafe { Slice::from_raw(self.mapped.context(), self.address, self.len) }
    }

    /// The elements, to write.
    pub fn as_mut_slice(&mut self) -> SliceMut<'_, T> {
        SliceMut(self.as_slice())
    }

    /// Gives the buffer back. OpenGL's later commands follow the stream's work so far.
    pub fn release(self) -> Result<()> {
        self.mapped.0.unmap()
    }
}

/// An OpenGL texture or renderbuffer with 1, 2 or 4 channels. It is otherwise as a [`GlBuffer`].
#[derive(Debug)]
pub struct GlImage(Registration);

impl GlImage {
    /// Shares the texture `name`, whose `target` is such as `GL_TEXTURE_2D`.
    ///
    /// # Safety
    /// As for [`GlBuffer::new`].
    pub unsafe fn texture(context: &Context, name: u32, target: u32) -> Result<Self> {
        let kind = if target == GL_RENDERBUFFER { "renderbuffer" } else { "texture" };
        let flags = sys::CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST;
        // SAFETY: the call writes a new resource.
        let registration = unsafe {
            Registration::new(context, format_args!("{kind} {name}"), |api, out| {
                api.cuGraphicsGLRegisterImage(out, name, target, flags)
            })
        };
        registration.map(Self)
    }

    /// Shares the renderbuffer `name`.
    ///
    /// # Safety
    /// As for [`GlBuffer::new`].
    pub unsafe fn renderbuffer(context: &Context, name: u32) -> Result<Self> {
        // SAFETY: the contract is the same.
        unsafe { Self::texture(context, name, GL_RENDERBUFFER) }
    }

    /// Takes the image from OpenGL, as [`GlBuffer::acquire`] does, and views its first layer and level.
    pub fn acquire(&mut self, stream: &Stream) -> Result<AcquiredImage<'_>> {
        self.acquire_part(stream, 0, 0)
    }

    /// The same for a `layer` of an array or face of a cube map, and a mipmap `level`.
    pub fn acquire_part(
        &mut self,
        stream: &Stream,
        layer: u32,
        level: u32,
    ) -> Result<AcquiredImage<'_>> {
        let (context, mapped) = (stream.context(), self.0.map(stream)?);
        let raw = mapped.0.resource.handle();
        let array = context
            // SAFETY: the resource is mapped, and the call writes one handle.
            .ask(|api, out| unsafe {
                api.cuGraphicsSubResourceGetMappedArray(out, raw, layer, level)
            })
            .map_err(|error| error.about(format_args!("layer {layer} at level {level}")))?;
        // SAFETY: the array is live, and the call writes one description.
        let shape: sys::CUDA_ARRAY3D_DESCRIPTOR =
            context.ask(|api, out| unsafe { api.cuArray3DGetDescriptor_v2(out, array) })?;
        let [x, y, z] = [shape.Width, shape.Height, shape.Depth].map(|side| side.max(1) as u32);
        let (size, channels) = (Dim3::from((x, y, z)), (shape.Format, shape.NumChannels));
        Ok(AcquiredImage { mapped, stream: stream.clone(), array, size, channels })
    }
}

/// A [`GlImage`] while it is CUDA's. Dropping this releases it.
#[derive(Debug)]
pub struct AcquiredImage<'a> {
    mapped: Mapped<'a>,
    stream: Stream,
    array: sys::CUarray,
    size: Dim3,
    /// Their format and number.
    channels: (u32, u32),
}

impl AcquiredImage<'_> {
    /// The width, height and depth, in pixels.
    pub fn size(&self) -> Dim3 {
        self.size
    }

    /// Sets all pixels, row by row, on the acquiring stream. `P` is one whole pixel. It does not wait.
    pub fn copy_from<'b, P: Pod>(&mut self, pixels: impl Into<Slice<'b, P>>) -> Result<()> {
        let pixels = pixels.into();
        same_length(self.count(), pixels.len())?;
        let whole = self.whole(pixels)?;
        self.copy(sys::CUDA_MEMCPY3D {
            dstMemoryType: sys::CU_MEMORYTYPE_ARRAY,
            dstArray: self.array,
            srcMemoryType: sys::CU_MEMORYTYPE_UNIFIED,
            srcDevice: pixels.address,
            srcPitch: whole.WidthInBytes,
            srcHeight: whole.Height,
            ..whole
        })
    }

    /// The reverse of [`copy_from`](Self::copy_from).
    pub fn copy_to<'b, P: Pod>(&self, pixels: impl Into<SliceMut<'b, P>>) -> Result<()> {
        let pixels = pixels.into().0;
        same_length(pixels.len(), self.count())?;
        let whole = self.whole(pixels)?;
        self.copy(sys::CUDA_MEMCPY3D {
            srcMemoryType: sys::CU_MEMORYTYPE_ARRAY,
            srcArray: self.array,
            dstMemoryType: sys::CU_MEMORYTYPE_UNIFIED,
            dstDevice: pixels.address,
            dstPitch: whole.WidthInBytes,
            dstHeight: whole.Height,
            ..whole
        })
    }

    fn count(&self) -> usize {
        self.size.x as usize * self.size.y as usize * self.size.z as usize
    }

    /// The extent of a copy between the image and `pixels`, if those suit it.
    fn whole<P: Pod>(&self, pixels: Slice<'_, P>) -> Result<sys::CUDA_MEMCPY3D> {
        self.stream.context().must_own("the buffer", pixels.context())?;
        let (format, channels) = self.channels;
        let bytes = channels as usize
            * match format {
                sys::CU_AD_FORMAT_UNSIGNED_INT8 | sys::CU_AD_FORMAT_SIGNED_INT8 => 1,
                sys::CU_AD_FORMAT_UNSIGNED_INT16 | sys::CU_AD_FORMAT_SIGNED_INT16 => 2,
                sys::CU_AD_FORMAT_HALF => 2,
                sys::CU_AD_FORMAT_UNSIGNED_INT32 | sys::CU_AD_FORMAT_SIGNED_INT32 => 4,
                sys::CU_AD_FORMAT_FLOAT => 4,
                _ => {
                    let message = format!("pixels of format {format:#x} cannot be copied");
                    return Err(Error::new(ErrorKind::Unsupported, message));
                }
            };
        if bytes != size_of::<P>() {
            let (name, own) = (std::any::type_name::<P>(), size_of::<P>());
            return Err(Error::invalid(format!("a pixel has {bytes} bytes, but {name} has {own}")));
        }
        Ok(sys::CUDA_MEMCPY3D {
            WidthInBytes: self.size.x as usize * bytes,
            Height: self.size.y as usize,
            Depth: self.size.z as usize,
            ..Default::default()
        })
    }

    fn copy(&self, copy: sys::CUDA_MEMCPY3D) -> Result<()> {
        let stream = &self.stream;
        // SAFETY: both sides have the copy's size. Freeing the one waits, and the other's release follows.
        stream.context().call(|api| unsafe { api.cuMemcpy3DAsync_v2(&copy, stream.as_raw()) })
    }

    /// A `cudaSurfaceObject_t`, by which kernels read and write the pixels in place. It lasts until
    /// the release, which then waits for the context's work.
    pub fn surface(&mut self) -> Result<u64> {
        unsafe fn destroy(api: &Api, object: u64) -> Result<()> {
            // SAFETY: the object is ours, and no kernel is using it after the wait.
            unsafe { api.cuCtxSynchronize().and_then(|()| api.cuSurfObjectDestroy(object)) }
        }
        if let Some(surface) = &self.mapped.0.surface {
            return Ok(surface.raw);
        }
        let mut resource =
            sys::CUDA_RESOURCE_DESC { resType: sys::CU_RESOURCE_TYPE_ARRAY, ..Default::default() };
        resource.res[0] = self.array;
        let context = self.stream.context();
        // SAFETY: the array is live, and the new object is destroyed before it is unmapped.
        unsafe {
            let raw = context.ask(|api, out| api.cuSurfObjectCreate(out, &resource))?;
            self.mapped.0.surface = Some(Resource::owned(context, raw, destroy));
            Ok(raw)
        }
    }

    /// The `CUarray`, valid until the release.
    pub fn as_raw(&self) -> *mut std::ffi::c_void {
        self.array
    }

    /// Gives the image back. OpenGL's later commands follow the stream's work so far.
    pub fn release(self) -> Result<()> {
        self.mapped.0.unmap()
    }
}
