//! Finds the edges of a picture with a Sobel filter on OpenCL images, and checks every pixel.

use warpline_opencl::{
    Addressing, ChannelOrder, ChannelType, Context, Device, Error, Filter, Grid, Image,
    ImageFormat, Program, Queue, Result, Sampler, Shape,
};

const WIDTH: usize = 512;
const HEIGHT: usize = 256;

const SOURCE: &str = "
#define AT(x, y) convert_int4(read_imageui(picture, sampler, here + (int2)(x, y)))

kernel void sobel(read_only image2d_t picture, sampler_t sampler, write_only image2d_t edges) {
    int2 here = (int2)(get_global_id(0), get_global_id(1));
    int4 across = AT(1, -1) + 2 * AT(1, 0) + AT(1, 1) - AT(-1, -1) - 2 * AT(-1, 0) - AT(-1, 1);
    int4 down = AT(-1, 1) + 2 * AT(0, 1) + AT(1, 1) - AT(-1, -1) - 2 * AT(0, -1) - AT(1, -1);
    write_imageui(edges, here, min(abs(across) + abs(down), 255u));
}";

/// The same filter for one pixel, in plain Rust.
fn sobel(picture: &[[u8; 4]], x: usize, y: usize) -> [u8; 4] {
    std::array::from_fn(|channel| {
        let at = |dx, dy| {
            let column = x.saturating_add_signed(dx).min(WIDTH - 1);
            let row = y.saturating_add_signed(dy).min(HEIGHT - 1);
            i32::from(picture[row * WIDTH + column][channel])
        };
        let across = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
        let down = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
        (across.abs() + down.abs()).min(255) as u8
    })
}

fn main() -> Result<()> {
    let device = Device::all()?.into_iter().find(|device| device.has_images().unwrap_or(false));
    let device = device.ok_or_else(|| Error::custom("no OpenCL device has images"))?;
    let context = Context::new(&device)?;
    let queue = Queue::new(&context, &device)?;

    // A red disc over a green ramp and a blue chequerboard.
    let places = || (0..HEIGHT).flat_map(|y| (0..WIDTH).map(move |x| (x, y)));
    let pixels: Vec<[u8; 4]> = places()
        .map(|(x, y)| {
            let in_disc = x.abs_diff(WIDTH / 2).pow(2) + y.abs_diff(HEIGHT / 2).pow(2) < 100 * 100;
            [200 * u8::from(in_disc), (x / 2) as u8, ((x / 32 + y / 32) % 2 * 30) as u8, 255]
        })
        .collect();

    let format = ImageFormat::new(ChannelOrder::RGBA, ChannelType::UNSIGNED_INT8);
    let shape = Shape::Plane(WIDTH, HEIGHT);
    let picture = Image::from_slice(&context, format, shape, &pixels)?;
    let edges = Image::<[u8; 4]>::zeros(&context, format, shape)?;
    let sampler = Sampler::new(&context, Addressing::CLAMP_TO_EDGE, Filter::NEAREST)?;

    let mut kernel = Program::from_source(&context, SOURCE, &[])?.kernel("sobel")?;
    // SAFETY: the arguments have the kernel's types, the sampler clamps its reads, and each
    // work-item writes its own pixel.
    unsafe {
        queue.launch(&mut kernel, Grid::new([WIDTH, HEIGHT]), &[&picture, &sampler, &edges])
    }?;
    let edges = queue.image_to_vec(&edges)?;

    let wrong =
        places().zip(&edges).filter(|&((x, y), edge)| *edge != sobel(&pixels, x, y)).count();
    if wrong > 0 {
        return Err(Error::custom(format!("{wrong} pixels differ from the host's")));
    }
    let rim = edges.iter().filter(|edge| edge[0] > 0).count();
    println!(
        "{}: all {} pixels are right; {rim} are on the disc's rim",
        device.name()?,
        edges.len()
    );
    Ok(())
}
