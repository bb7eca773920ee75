//! CUDA's sharing with a real OpenGL driver. The `opengl` stage of `scripts/gpu-tests` runs these,
//! each in a process of its own, since a refusal depends on whether the process has used OpenGL.

use anyhow::{Error, Result};
use glow::HasContext;
use warpline::ErrorKind;
use warpline::cuda::{self, GlImage, LaunchConfig, Module, Source, Stream};
use warpline::prelude::*;
use warpline_examples::noise;
use warpline_examples::offscreen::{self, Canvas};

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_ne_bytes()).collect()
}

fn stream() -> Result<Stream> {
    Ok(Stream::new(&cuda::Context::primary(&cuda::Device::get(0)?)?)?)
}

/// Nothing waits between OpenGL's write, the algorithms and OpenGL's read.
#[test]
#[ignore = "needs EGL on an NVIDIA GPU"]
fn each_side_sees_the_others_work() -> Result<()> {
    let (gl, _) = offscreen::open()?;
    let queue = Queue::new(&Device::find("cuda")?)?;
    for len in [1, 1001, 1 << 21] {
        let name = offscreen::new_buffer(&gl, &vec![0; 4 * len + 3])?;
        // SAFETY: any bytes are a `u32`, and OpenGL uses the buffer only between acquisitions.
        let mut shared = unsafe { queue.share_gl_buffer::<u32>(name) }?;
        for frame in 1..=3u32 {
            let mix = |i: u32| (i + frame).wrapping_mul(0x9e37_79b1).rotate_left(7 * frame);
            let mut keys = Vec::from_iter((0..len as u32).map(mix));
            // SAFETY: the context is current, and the buffer has room.
            unsafe { gl.buffer_sub_data_u8_slice(glow::ARRAY_BUFFER, 0, &bytes(&keys)) };
            let mut slice = shared.acquire()?;
            let copy = slice.copy_to(&Queue::new(queue.device())?)?;
            queue.batch(|| slice.sort().and(slice.map_in_place(func!(|x: u32| x / frame))))?;
            slice.reverse()?;
            match frame {
                1 => slice.release()?,
                _ => drop(slice),
            }
            let mut found = vec![0; 4 * len];
            // SAFETY: the context is current, and the buffer has these bytes.
            unsafe { gl.get_buffer_sub_data(glow::ARRAY_BUFFER, 0, &mut found) };
            assert!(copy.to_vec()? == keys, "CUDA's view of {len} keys");
            keys.sort_unstable_by(|a, b| b.cmp(a));
            keys.iter_mut().for_each(|key| *key /= frame);
            assert!(found == bytes(&keys), "OpenGL's view of {len} keys");
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs EGL on an NVIDIA GPU"]
fn refusals_leave_the_queue_whole() -> Result<()> {
    let queue = Queue::new(&Device::find("cuda")?)?;
    // SAFETY: nothing is shared.
    let refusal = || unsafe { queue.share_gl_buffer::<u8>(77) }.unwrap_err();
    let error = refusal();
    assert_eq!(error.kind(), ErrorKind::Unsupported, "with no context: {error}");
    let _gl = offscreen::open()?;
    assert!(refusal().to_string().contains("OpenGL's buffer 77"), "{}", refusal());
    assert_eq!(queue.upload(&[1, 2])?.to_vec()?, [1, 2]);
    Ok(())
}

#[test]
#[ignore = "needs EGL on an NVIDIA GPU"]
fn a_kernel_changes_a_renderbuffer_in_place() -> Result<()> {
    const KERNEL: &str = r#"
    extern "C" __global__ void mark(cudaSurfaceObject_t image) {
        uchar4 old = surf2Dread<uchar4>(image, 4 * threadIdx.x, blockIdx.x);
        surf2Dwrite(make_uchar4(old.x, threadIdx.x, blockIdx.x, old.w), image, 4 * threadIdx.x, blockIdx.x);
    }"#;
    let ((gl, _), stream) = (offscreen::open()?, stream()?);
    let canvas = Canvas::new(&gl, [5, 3], [1.0, 0.0, 0.0])?;
    let mark =
        Module::compile(stream.context(), &Source::new("mark.cu", KERNEL))?.function("mark")?;
    // SAFETY: OpenGL next uses the renderbuffer after the release.
    let mut shared = unsafe { GlImage::renderbuffer(stream.context(), canvas.name) }?;
    let mut image = shared.acquire(&stream)?;
    assert_eq!(image.size(), (5, 3).into());
    // SAFETY: there is a thread for each pixel.
    unsafe { stream.launch(&mark, LaunchConfig::new(3, 5), (image.surface()?,)) }?;
    image.release()?;
    assert_eq!(canvas.read(&gl)?, Vec::from_iter((0..15).map(|i| [255, i % 5, i / 5, 255])));
    Ok(())
}

#[test]
#[ignore = "needs EGL on an NVIDIA GPU"]
fn a_textures_level_is_copied_both_ways() -> Result<()> {
    use glow::{PixelPackData, PixelUnpackData, RGBA, RGBA8, TEXTURE_2D, UNSIGNED_BYTE};
    let ((gl, _), stream) = (offscreen::open()?, stream()?);
    let [before, after] =
        [0, 99].map(|seed| Vec::from_iter((0..21).map(|i| noise(seed + i, 1 << 32) as u32)));
    // SAFETY: the context is current, the level has 21 pixels, and OpenGL next uses it after the release.
    let mut shared = unsafe {
        let (texture, pixels) = (gl.create_texture().map_err(Error::msg)?, bytes(&before));
        gl.bind_texture(TEXTURE_2D, Some(texture));
        gl.tex_storage_2d(TEXTURE_2D, 2, RGBA8, 14, 6);
        let from = PixelUnpackData::Slice(Some(&pixels));
        gl.tex_sub_image_2d(TEXTURE_2D, 1, 0, 0, 7, 3, RGBA, UNSIGNED_BYTE, from);
        GlImage::texture(stream.context(), texture.0.get(), TEXTURE_2D)?
    };
    let (mut image, mut seen) = (shared.acquire_part(&stream, 0, 1)?, stream.zeros::<u32>(21)?);
    image.copy_to(&mut seen)?;
    image.copy_from(&stream.upload(&after)?)?;
    drop(image);
    let mut found = vec![0; 4 * 21];
    let to = PixelPackData::Slice(Some(&mut found));
    // SAFETY: the context is current, and there is room for the level.
    unsafe { gl.get_tex_image(TEXTURE_2D, 1, RGBA, UNSIGNED_BYTE, to) };
    assert_eq!((stream.download(&seen)?, found), (before, bytes(&after)));
    Ok(())
}
