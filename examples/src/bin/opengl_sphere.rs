//! Computes a sphere of translucent discs in an OpenGL buffer, sorts them there from back to front,
//! and draws them with no window: `opengl_sphere [OUT.png]`.

use anyhow::{Context, Error, Result, ensure};
use glow::HasContext;
use image::{ColorType, ImageFormat};
use warpline::prelude::*;
use warpline_examples::offscreen::{self, Canvas};

const DISCS: usize = 4000;
const SIDE: usize = 640;
const NEEDS: &str = "this program needs a GPU that shares memory with OpenGL";

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Vertex {
    /// `z` grows towards the eye.
    position: [f32; 3],
    colour: [u8; 4],
}

/// A point of a spiral from pole to pole. The near side is orange, and the far side blue.
#[device_fn]
fn vertex(index: usize) -> Vertex {
    let y = 1.0 - (2 * index + 1) as f32 / DISCS as f32;
    let (radius, angle) = ((1.0 - y * y).sqrt(), index as f32 * 2.399_963);
    let (x, z) = (radius * angle.cos(), radius * angle.sin());
    let (near, light) = (0.5 + 0.5 * z, 0.7 + 0.2 * (y - x));
    let colour = [255.0 * near, 60.0 + 110.0 * near, 255.0 - 235.0 * near] * [light; 3];
    Vertex {
        position: [0.85 * x, 0.85 * y, 0.85 * z],
        colour: [colour[0] as u8, colour[1] as u8, colour[2] as u8, 220],
    }
}

const VERTEX_SHADER: &str = "#version 330
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 colour;
out vec4 tint;
void main() {
    gl_Position = vec4(position, 1);
    gl_PointSize = 14 + 5 * position.z;
    tint = colour;
}";

const FRAGMENT_SHADER: &str = "#version 330
in vec4 tint;
out vec4 pixel;
void main() {
    float radius = 2 * length(gl_PointCoord - 0.5);
    pixel = vec4(tint.rgb * (1 - 0.4 * radius * radius), tint.a * (1 - smoothstep(0.85, 1.0, radius)));
}";

/// Blends the discs of the bound buffer in their order, with no depth test.
fn draw(gl: &glow::Context) -> Result<Vec<[u8; 4]>> {
    let canvas = Canvas::new(gl, [SIDE as i32; 2], [0.02, 0.02, 0.05])?;
    let shaders = [(glow::VERTEX_SHADER, VERTEX_SHADER), (glow::FRAGMENT_SHADER, FRAGMENT_SHADER)];
    // SAFETY: the context is current, and the buffer holds `DISCS` vertices.
    unsafe {
        let program = gl.create_program().map_err(Error::msg)?;
        for (kind, source) in shaders {
            let shader = gl.create_shader(kind).map_err(Error::msg)?;
            gl.shader_source(shader, source);
            gl.compile_shader(shader);
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        ensure!(gl.get_program_link_status(program), gl.get_program_info_log(program));
        gl.use_program(Some(program));

        let stride = size_of::<Vertex>() as i32;
        gl.bind_vertex_array(gl.create_vertex_array().ok());
        gl.vertex_attrib_pointer_f32(0, 3, glow::FLOAT, false, stride, 0);
        gl.vertex_attrib_pointer_f32(1, 4, glow::UNSIGNED_BYTE, true, stride, 12);
        gl.enable_vertex_attrib_array(0);
        gl.enable_vertex_attrib_array(1);
        gl.enable(glow::PROGRAM_POINT_SIZE);
        gl.enable(glow::BLEND);
        gl.blend_func_separate(glow::SRC_ALPHA, glow::ONE_MINUS_SRC_ALPHA, glow::ZERO, glow::ONE);
        gl.draw_arrays(glow::POINTS, 0, DISCS as i32);
    }
    canvas.read(gl)
}

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or("opengl_sphere.png".into());
    let (gl, handles) = offscreen::open().context(NEEDS)?;
    // SAFETY: the context is current until the process ends.
    let queue = unsafe { Queue::for_gl(handles) }.context(NEEDS)?;
    let name = offscreen::new_buffer(&gl, &vec![0; DISCS * size_of::<Vertex>()])?;
    // SAFETY: zeros are a vertex. OpenGL has finished with the buffer, and next uses it after the release.
    let mut shared = unsafe { queue.share_gl_buffer::<Vertex>(name) }?;

    let mut vertices = shared.acquire()?;
    queue.range(0..DISCS).map(func!(|i: usize| vertex(i))).collect_into(&mut vertices)?;
    vertices.sort_by_key(func!(|v: Vertex| v.position[2]))?;
    vertices.release()?;
    let mut pixels = draw(&gl)?;

    // Unsorted, the far side would cover the near side about half of the time.
    let middle = 3 * SIDE / 8..5 * SIDE / 8;
    let patch = middle.clone().flat_map(|y| &pixels[y * SIDE..][middle.clone()]);
    let orange = patch.filter(|[red, _, blue, _]| red > blue).count() * 100 / middle.len().pow(2);
    ensure!(orange > 80, "the near side covers only {orange}% of the picture's middle");

    pixels.reverse();
    pixels.chunks_mut(SIDE).for_each(<[_]>::reverse);
    let (bytes, side) = (pixels.as_flattened(), SIDE as u32);
    image::save_buffer_with_format(&path, bytes, side, side, ColorType::Rgba8, ImageFormat::Png)
        .with_context(|| format!("cannot write {}", path.display()))?;
    println!(
        "wrote {} on {}: {orange}% of its middle is the near side",
        path.display(),
        queue.device()
    );
    Ok(())
}
