//! OpenGL with no window.

use std::ffi::c_void;
use std::ptr::null;

use anyhow::{Context, Result, ensure};
use glow::HasContext;
use khronos_egl as egl;
use warpline::GlContext;

const PLATFORM_DEVICE: egl::Enum = 0x313F;

/// Makes a surfaceless context of OpenGL 3.3 current, on EGL's first GPU, until the process ends.
pub fn open() -> Result<(glow::Context, GlContext)> {
    type QueryDevices = extern "system" fn(i32, *mut *mut c_void, *mut i32) -> u32;

    // SAFETY: the library is the system's EGL, and is never unloaded.
    let egl = Box::leak(Box::new(unsafe { egl::DynamicInstance::<egl::EGL1_5>::load_required() }?));
    let query = egl.get_proc_address("eglQueryDevicesEXT").context("EGL cannot list GPUs")?;
    // SAFETY: this is the function's type.
    let query = unsafe { std::mem::transmute::<extern "system" fn(), QueryDevices>(query) };
    let (mut device, mut count) = (std::ptr::null_mut(), 0);
    ensure!(query(1, &mut device, &mut count) != 0 && count == 1, "EGL lists no GPU");
    // SAFETY: the device is EGL's own.
    let display =
        unsafe { egl.get_platform_display(PLATFORM_DEVICE, device, &[egl::ATTRIB_NONE]) }?;
    egl.initialize(display)?;
    egl.bind_api(egl::OPENGL_API)?;

    let kind = [egl::SURFACE_TYPE, 0, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
    let config = egl.choose_first_config(display, &kind)?.context("EGL has no desktop OpenGL")?;
    let version = [egl::CONTEXT_MAJOR_VERSION, 3, egl::CONTEXT_MINOR_VERSION, 3, egl::NONE];
    let context = egl.create_context(display, config, None, &version)?;
    egl.make_current(display, None, None, Some(context))?;
    let find = |name: &str| egl.get_proc_address(name).map_or(null(), |it| it as *const c_void);
    // SAFETY: the context is current, and these are its functions.
    let gl = unsafe { glow::Context::from_loader_function(find) };
    Ok((gl, GlContext::Egl(display.as_ptr(), context.as_ptr())))
}

/// Makes and binds a vertex buffer with these bytes, and returns its name.
pub fn new_buffer(gl: &glow::Context, bytes: &[u8]) -> Result<u32> {
    // SAFETY: the context is current.
    unsafe {
        let buffer = gl.create_buffer().map_err(anyhow::Error::msg)?;
        gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
        gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytes, glow::DYNAMIC_DRAW);
        gl.finish();
        Ok(buffer.0.get())
    }
}

/// An RGBA renderbuffer that is drawn to.
pub struct Canvas {
    /// The renderbuffer's name.
    pub name: u32,
    size: [i32; 2],
}

impl Canvas {
    /// Makes it the target of all drawing, and clears it to `colour`.
    pub fn new(gl: &glow::Context, size: [i32; 2], colour: [f32; 3]) -> Result<Self> {
        use glow::{COLOR_ATTACHMENT0, FRAMEBUFFER, RENDERBUFFER};
        // SAFETY: the context is current.
        unsafe {
            let pixels = gl.create_renderbuffer().map_err(anyhow::Error::msg)?;
            gl.bind_renderbuffer(RENDERBUFFER, Some(pixels));
            gl.renderbuffer_storage(RENDERBUFFER, glow::RGBA8, size[0], size[1]);
            gl.bind_framebuffer(FRAMEBUFFER, gl.create_framebuffer().ok());
            gl.framebuffer_renderbuffer(FRAMEBUFFER, COLOR_ATTACHMENT0, RENDERBUFFER, Some(pixels));
            gl.viewport(0, 0, size[0], size[1]);
            gl.clear_color(colour[0], colour[1], colour[2], 1.0);
            gl.clear(glow::COLOR_BUFFER_BIT);
            Ok(Self { name: pixels.0.get(), size })
        }
    }

    /// The pixels, from the bottom row up.
    pub fn read(&self, gl: &glow::Context) -> Result<Vec<[u8; 4]>> {
        let [width, height] = self.size;
        let mut pixels = vec![[0; 4]; (width * height) as usize];
        let to = glow::PixelPackData::Slice(Some(pixels.as_flattened_mut()));
        // SAFETY: the context is current, and there is room for all pixels.
        let error = unsafe {
            gl.read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, to);
            gl.get_error()
        };
        ensure!(error == glow::NO_ERROR, "OpenGL reports the error {error:#x}");
        Ok(pixels)
    }
}
