//! Multiplies two matrices with a hand-written kernel, and checks the product on the host.

use warpline_cuda::{Context, Device, Error, Event, LaunchConfig, Module, Result, Source, Stream};

const N: usize = 500;
/// As in the kernel.
const TILE: u32 = 16;

fn main() -> Result<()> {
    let context = Context::primary(&Device::get(0)?)?;
    let stream = Stream::new(&context)?;
    let source = Source::new("matrix_product.cu", include_str!("matrix_product.cu"));
    let product = Module::compile(&context, &source)?.function("product")?;

    // Small whole numbers keep every sum exact, in whatever order it is taken.
    let a: Vec<f32> = (0..N * N).map(|i| (i % 7) as f32).collect();
    let b: Vec<f32> = (0..N * N).map(|i| (i % 11) as f32 - 5.0).collect();
    let (device_a, device_b) = (stream.upload(&a)?, stream.upload(&b)?);
    let mut device_c = stream.zeros::<f32>(N * N)?;

    let tiles = (N as u32).div_ceil(TILE);
    let config = LaunchConfig::new((tiles, tiles), (TILE, TILE));
    let (start, end) = (Event::timed(&context)?, Event::timed(&context)?);
    start.record(&stream)?;
    // SAFETY: the arguments are the kernel's, and each matrix has N rows of N.
    unsafe { stream.launch(&product, config, (&mut device_c, &device_a, &device_b, N as u32)) }?;
    end.record(&stream)?;

    for (i, found) in stream.download(&device_c)?.into_iter().enumerate() {
        let (row, column) = (i / N, i % N);
        let expected: f32 = (0..N).map(|k| a[row * N + k] * b[k * N + column]).sum();
        if found != expected {
            return Err(Error::custom(format!("({row}, {column}) is {found}, not {expected}")));
        }
    }
    let (name, time) = (context.device().name()?, end.elapsed_since(&start)?);
    println!("{N} x {N} on {name} in {time:.1?}; the host agrees");
    Ok(())
}
