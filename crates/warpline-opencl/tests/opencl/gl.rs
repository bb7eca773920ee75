//! Sharing with OpenGL, against `fake_gl.c` over the real driver. It proves nothing of a driver's own.

use warpline_opencl::ErrorKind::{Driver, InvalidInput, Unsupported, WrongContext};
use warpline_opencl::*;

use crate::assert_fails;
use crate::headers::compile;

cases! {
    a_missing_extension_is_named if |device| Ok(!device.has_extension("cl_khr_gl_sharing")?),
    objects_go_back_and_forth if |device| {
        let can_build = !crate::may_lack("cc") || compile("", &["-fsyntax-only"]).is_ok();
        Ok(cfg!(target_os = "linux") && can_build && Device::all()?[0] == *device && device.has_images()?)
    },
}

fn a_missing_extension_is_named(queue: &Queue) -> Result<()> {
    let context = queue.context();
    assert_fails(
        unsafe { GlObject::<Buffer<u8>>::buffer(context, 1) },
        Unsupported,
        "cl_khr_gl_sharing",
    );
    assert_fails(
        unsafe { GlObject::<Image<u32>>::renderbuffer(context, 1) },
        Unsupported,
        "cl_khr_gl_sharing",
    );
    Ok(())
}

fn objects_go_back_and_forth(_: &Queue) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("fake.so").into_os_string().into_string().unwrap();
    let options = ["-shared", "-fPIC", "-o", &path, "-Wl,--no-as-needed", "-l:libOpenCL.so.1"];
    compile(include_str!("fake_gl.c"), &options)?;
    crate::process::spawn("gl", &[("WARPLINE_OPENCL", &path)]).map(drop)
}

pub fn child() -> Result<()> {
    let (display, handle) = (0xD0 as _, 0xC0 as _);
    let unknown = unsafe { Context::for_gl(GlContext::Glx(display, handle)) };
    assert_fails(unknown, Unsupported, "CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR");
    let context = &unsafe { Context::for_gl(GlContext::Egl(display, handle)) }?;
    let device = &context.devices()[0];
    let (queue, other) = (Queue::new(context, device)?, Queue::new(context, device)?);
    let in_gl = device.platform()?.extension_function("fake_gl_bytes")?.unwrap().cast::<[u32; 8]>();

    let share = |context, name| unsafe { GlObject::<Buffer<u32>>::buffer(context, name) };
    let plain = Context::new(device)?;
    assert_fails(share(&plain, 1), Unsupported, "for_gl");
    assert_fails(share(context, 9), Driver, "buffer 9: clCreateFromGLBuffer failed");
    let mut shared = share(context, 1)?;
    assert_fails(shared.acquire(&Queue::new(&plain, device)?), WrongContext, "another context");
    for way in 1..=4 {
        let mut buffer = shared.acquire(&queue)?;
        assert_eq!(other.to_vec(&buffer)?, [way - 1; 1024]);
        // The release must wait for a late command of another queue.
        let gate = UserEvent::new(context)?;
        other.after([gate.event()]).fill(&mut buffer, .., way)?;
        std::thread::spawn(move || {
            std::thread::sleep(std::time::Duration::from_millis(20));
            gate.complete()
        });
        match way {
            1 => buffer.release()?,
            2 => drop(buffer),
            _ => std::mem::forget(buffer),
        }
        assert_eq!(unsafe { in_gl.read() }, [[1, 2, 2, 3][way as usize - 1]; 8]);
    }

    let too_small = unsafe { GlObject::<Image<u16>>::renderbuffer(context, 3) };
    assert_fails(too_small, InvalidInput, "u16 has 2");
    let images =
        unsafe { [GlObject::texture(context, 2, 0x0DE1, 1)?, GlObject::renderbuffer(context, 3)?] };
    drop(shared);
    for (mut shared, old) in images.into_iter().zip(4u32..) {
        let mut image = shared.acquire(&queue)?;
        assert_eq!(
            (image.shape(), queue.image_to_vec(&image)?),
            (Shape::Plane(4, 2), vec![old; 8])
        );
        let whole = image.region();
        queue.write_image((&mut image, whole), (&[old + 1; 8], Layout::PACKED))?;
        image.release()?;
        assert_eq!(unsafe { in_gl.read() }, [old + 1; 8]);
    }
    Ok(())
}
