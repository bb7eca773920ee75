//! Lending OpenGL's buffers through OpenCL, against a fake of the extension. The examples' package tests
//! CUDA's side, with a real OpenGL.

use std::process::Command;

use warpline::ErrorKind::{Driver, Unsupported};
use warpline::GlContext;
use warpline::prelude::*;

use super::child::play;
use super::{keys, plus, serial_plus};
use crate::data::*;
use crate::harness::Outcome;

crate::cases![sharing_needs_its_means, a_buffer_is_lent_and_given_back: OpenCl];

super::child::scenarios![lend_a_fake_buffer];

fn sharing_needs_its_means(queue: &Queue) -> Outcome {
    let queue = Queue::new(&Device::find(queue.device().id())?)?;
    let words = match queue.opencl_queue() {
        Some(ours) if ours.device().has_extension("cl_khr_gl_sharing")? => "for_gl",
        Some(_) => "cl_khr_gl_sharing",
        None if queue.cuda_stream().is_some() => "no OpenGL context",
        None => "cannot share with OpenGL",
    };
    // SAFETY: this thread has no OpenGL context, so nothing is shared.
    let error = unsafe { queue.share_gl_buffer::<u32>(1) }.unwrap_err();
    assert!(error.kind() == Unsupported && error.to_string().contains(words), "{error:?}");
    assert_holds(&queue.upload(&[7u32])?, &[7]);
    Ok(())
}

fn a_buffer_is_lent_and_given_back(queue: &Queue) -> Outcome {
    let folder = tempfile::tempdir()?;
    let source = include_str!("../../../../warpline-opencl/tests/opencl/fake_gl.c");
    std::fs::write(folder.path().join("fake.c"), source)?;
    let options = "-w -shared -fPIC fake.c -o fake.so -Wl,--no-as-needed -l:libOpenCL.so.1";
    assert!(Command::new("cc").current_dir(&folder).args(options.split(' ')).status()?.success());
    let fake = folder.path().join("fake.so");
    // The machine's first platform may be another, and one that is refused.
    let plain = Queue::new(&Device::find(queue.device().id())?)?;
    let platform = plain.opencl_queue().expect("it is OpenCL's").device().platform()?.name()?;
    let variables = [
        ("WARPLINE_OPENCL", Some(fake.as_os_str())),
        ("FAKE_GL_PLATFORM", Some(platform.as_ref())),
    ];
    play(queue, "lend_a_fake_buffer", &variables).map(drop)
}

fn lend_a_fake_buffer(_: &Queue) -> Outcome {
    let (display, context) = (0xD0 as _, 0xC0 as _);
    // SAFETY: the fake only compares handles.
    let [unknown, queue] =
        [GlContext::Wgl, GlContext::Egl].map(|gl| unsafe { Queue::for_gl(gl(display, context)) });
    assert_fails(unknown, Unsupported);
    let queue = queue?;
    let platform = queue.opencl_queue().unwrap().device().platform()?;
    let in_gl = platform.extension_function("fake_gl_bytes")?.unwrap().cast::<[u32; 1024]>();
    // SAFETY: any bytes are a `u32`, and the fake's are used only between acquisitions.
    unsafe {
        assert_fails(queue.share_gl_buffer::<u32>(2), Driver);
        assert_eq!(queue.share_gl_buffer::<[u32; 3]>(1)?.acquire()?.len(), 341);
        let mut shared = queue.share_gl_buffer::<u32>(1)?;
        for frame in 1..=2 {
            let x = keys(frame.into(), 1024);
            in_gl.write(x[..].try_into()?);
            let mut slice = shared.acquire()?;
            let next = plus(&slice, frame)?;
            slice.copy_from(&next)?;
            match frame {
                1 => slice.release()?,
                _ => drop(slice),
            }
            assert_same(&in_gl.read(), &serial_plus(&x, frame));
        }
    }
    queue.trim_memory();
    assert_eq!(queue.memory_usage().in_use, 0);
    Ok(())
}
