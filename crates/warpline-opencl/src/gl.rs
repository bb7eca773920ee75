//! Buffers, textures and renderbuffers of OpenGL, through `cl_khr_gl_sharing`.

use std::ffi::c_void;
use std::ops::{Deref, DerefMut};
use std::ptr::null_mut;

use crate::handle::{self, Handle};
use crate::{Buffer, Context, Device, Error, ErrorKind, Image, Memory, Platform, Pod, Queue};
use crate::{Result, Status, sys};

const EXTENSION: &str = "cl_khr_gl_sharing";

/// An OpenGL context, by the handles of its window system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GlContext {
    /// An `EGLDisplay` and an `EGLContext`.
    Egl(*mut c_void, *mut c_void),
    /// An X11 `Display` and a `GLXContext`.
    Glx(*mut c_void, *mut c_void),
    /// An `HDC` and an `HGLRC`.
    Wgl(*mut c_void, *mut c_void),
}

impl GlContext {
    fn properties(self) -> [isize; 4] {
        let (system, display, context) = match self {
            Self::Egl(display, context) => (sys::CL_EGL_DISPLAY_KHR, display, context),
            Self::Glx(display, context) => (sys::CL_GLX_DISPLAY_KHR, display, context),
            Self::Wgl(display, context) => (sys::CL_WGL_HDC_KHR, display, context),
        };
        [sys::CL_GL_CONTEXT_KHR as isize, context as isize, system as isize, display as isize]
    }

    /// The device of `platform` that runs this context.
    ///
    /// # Safety
    /// The handles are live.
    unsafe fn device(self, platform: Platform) -> Result<Device> {
        const CALL: &str = "clGetGLContextInfoKHR";
        let absent = |why: &str| Error::new(ErrorKind::Unsupported, why);
        let mut devices = platform.devices()?;
        devices.retain(|device| device.has_extension(EXTENSION).unwrap_or(false));
        let lacking = || absent(&format!("it lacks the extension {EXTENSION}"));
        if devices.is_empty() {
            return Err(lacking());
        }
        let address = platform.extension_function(CALL)?.map_or(null_mut(), |it| it.as_ptr());
        // SAFETY: this is the function's type in the Khronos headers, which a test checks.
        let ask = unsafe { std::mem::transmute::<*mut c_void, sys::GlContextInfoFn>(address) };
        let ask = ask.ok_or_else(lacking)?;
        let head = [sys::CL_CONTEXT_PLATFORM as isize, platform.as_raw() as isize];
        let properties = [&head[..], &self.properties(), &[0]].concat();
        let (name, mut raw) = (sys::CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR, null_mut::<c_void>());
        // SAFETY: the properties are live handles and end in zero, and there is room for one device.
        let code = unsafe {
            ask(properties.as_ptr(), name, size_of_val(&raw), (&raw mut raw).cast(), null_mut())
        };
        Status::from_code(code).check(CALL)?;
        let found = devices.into_iter().find(|device| device.as_raw() == raw);
        found.ok_or_else(|| absent("the context is on none of its devices"))
    }
}

impl Context {
    /// A context that shares the objects of `gl`, on the device that runs it. If there is none, the
    /// error is `Unsupported`, with each platform's reason.
    ///
    /// # Safety
    /// The handles are live, and outlive the result and all that is made from it.
    pub unsafe fn for_gl(gl: GlContext) -> Result<Self> {
        let mut message = String::from("no OpenCL device can share with this OpenGL context");
        for platform in Platform::all()? {
            // SAFETY: the caller vouches for the handles.
            let made = unsafe {
                let [a, b, c, d] = gl.properties();
                let builder = Self::builder().property(a, b).property(c, d);
                gl.device(platform).and_then(|device| builder.build(&[device]))
            };
            match made {
                Ok(context) => return Ok(context),
                Err(error) => message += &format!("\n  {}: {error}", platform.name()?),
            }
        }
        Err(Error::new(ErrorKind::Unsupported, message))
    }

    /// A driver may have no function behind the loader's, so this comes before each object is made.
    fn require_gl(&self) -> Result<()> {
        self.devices().iter().try_for_each(|device| device.require_extension(EXTENSION))?;
        if self.properties()?.iter().any(|&(name, _)| name == sys::CL_GL_CONTEXT_KHR as isize) {
            return Ok(());
        }
        let message = "the context does not share with OpenGL: make it with `for_gl`";
        Err(Error::new(ErrorKind::Unsupported, message))
    }
}

/// A [`Buffer`] or an [`Image`] of OpenGL's, which commands can use once it is [acquired](Self::acquire).
#[derive(Debug)]
pub struct GlObject<M> {
    typed: M,
    memory: Memory,
    /// Kept here and not in the guard, which may be forgotten.
    holder: Option<Queue>,
}

impl<T: Pod> GlObject<Buffer<T>> {
    /// Shares the buffer `name`, as many elements as fit. `context` is from [`Context::for_gl`]. If
    /// its device lacks the extension, the error is `Unsupported`.
    ///
    /// # Safety
    /// The object is initialised, and keeps its storage while the result lives. OpenGL's commands on it
    /// have ended, as after `glFinish`, each time it is acquired, and there are none until its release.
    /// Nothing that is taken out of the guard, such as a sub-buffer, is used after the release.
    pub unsafe fn buffer(context: &Context, name: u32) -> Result<Self> {
        let create = |raw, flags| {
            // SAFETY: the context shares with OpenGL, and the driver checks the name.
            unsafe { sys::clCreateFromGLBuffer(raw, flags, name) }
        };
        // SAFETY: the caller vouches for the contents.
        unsafe { Self::new(context, ("buffer", name), create, Buffer::from_raw, Buffer::memory) }
    }
}

impl<P: Pod> GlObject<Image<P>> {
    /// Shares a mipmap `level` of the texture `name`, whose `target` is such as `GL_TEXTURE_2D`.
    ///
    /// # Safety
    /// As for [`buffer`](GlObject::buffer).
    pub unsafe fn texture(context: &Context, name: u32, target: u32, level: u32) -> Result<Self> {
        let create = |raw, flags| {
            // SAFETY: the context shares with OpenGL, and the driver checks the rest.
            unsafe { sys::clCreateFromGLTexture(raw, flags, target, level as i32, name) }
        };
        // SAFETY: the caller vouches for the contents.
        unsafe { Self::new(context, ("texture", name), create, Image::from_raw, Image::memory) }
    }

    /// Shares the renderbuffer `name`.
    ///
    /// # Safety
    /// As for [`buffer`](GlObject::buffer).
    pub unsafe fn renderbuffer(context: &Context, name: u32) -> Result<Self> {
        let create = |raw, flags| {
            // SAFETY: the context shares with OpenGL, and the driver checks the name.
            unsafe { sys::clCreateFromGLRenderbuffer(raw, flags, name) }
        };
        // SAFETY: the caller vouches for the contents.
        unsafe {
            Self::new(context, ("renderbuffer", name), create, Image::from_raw, Image::memory)
        }
    }
}

impl<M> GlObject<M> {
    /// # Safety
    /// `create` makes a memory object with one reference, which `wrap` may be given.
    unsafe fn new(
        context: &Context,
        (kind, name): (&str, u32),
        create: impl FnOnce(sys::cl_context, u64) -> Result<sys::cl_mem>,
        wrap: unsafe fn(sys::cl_mem) -> Result<M>,
        memory: fn(&M) -> &Memory,
    ) -> Result<Self> {
        let share = || {
            context.require_gl()?;
            let raw = create(context.as_raw(), sys::CL_MEM_READ_WRITE)?;
            // SAFETY: the caller's promise.
            let (handle, typed) = unsafe { (Handle::<handle::Memory>::new(raw)?, wrap(raw)?) };
            let memory = Memory::new(handle, memory(&typed).usage.clone());
            Ok(Self { typed, memory, holder: None })
        };
        share().map_err(|error: Error| error.about(format_args!("sharing OpenGL's {kind} {name}")))
    }

    /// Takes the object from OpenGL, and waits for that, so that any queue of the context may use it.
    pub fn acquire(&mut self, queue: &Queue) -> Result<Acquired<'_, M>> {
        self.release()?;
        let raw = self.memory.as_raw();
        // SAFETY: the queue, the object and the links are live.
        let acquired = queue.submit(&[&self.memory.usage], |l| unsafe {
            sys::clEnqueueAcquireGLObjects(queue.as_raw(), 1, &raw, l.count, l.list, l.event)
        })?;
        self.holder = Some(queue.plain());
        let guard = Acquired(self);
        acquired.wait().map(|()| guard)
    }

    fn release(&mut self) -> Result<()> {
        let Some(queue) = self.holder.take() else { return Ok(()) };
        let (raw, usage) = (self.memory.as_raw(), &*self.memory.usage);
        // SAFETY: the queue, the object and the links are live.
        let released = queue.after(&usage.unfinished()).submit(&[usage], |l| unsafe {
            sys::clEnqueueReleaseGLObjects(queue.as_raw(), 1, &raw, l.count, l.list, l.event)
        });
        released?.wait()
    }
}

impl<M> Drop for GlObject<M> {
    fn drop(&mut self) {
        let _ = self.release();
    }
}

/// A [`GlObject`] while it is OpenCL's. It dereferences to the buffer or image, and dropping it
/// releases that.
#[derive(Debug)]
pub struct Acquired<'a, M>(&'a mut GlObject<M>);

impl<M> Acquired<'_, M> {
    /// Gives the object back after its commands, and waits for that, so that OpenGL may use it at once.
    pub fn release(self) -> Result<()> {
        self.0.release()
    }
}

impl<M> Drop for Acquired<'_, M> {
    fn drop(&mut self) {
        let _ = self.0.release();
    }
}

impl<M> Deref for Acquired<'_, M> {
    type Target = M;

    fn deref(&self) -> &M {
        &self.0.typed
    }
}

impl<M> DerefMut for Acquired<'_, M> {
    fn deref_mut(&mut self) -> &mut M {
        &mut self.0.typed
    }
}
