//! Measures how fast bytes move to, from and within a GPU, and checks that they arrive.

use std::time::Instant;

use warpline_cuda::{Context, Device, Error, PinnedBuffer, Result, Stream};

const BYTES: usize = 64 << 20;
const REPEATS: usize = 10;

fn measure(name: &str, stream: &Stream, mut copy: impl FnMut() -> Result<()>) -> Result<()> {
    copy()?;
    stream.synchronize()?;
    let start = Instant::now();
    (0..REPEATS).try_for_each(|_| copy())?;
    stream.synchronize()?;
    let rate = (BYTES * REPEATS) as f64 / start.elapsed().as_secs_f64();
    println!("{name:<20}{:>8.1} GB/s", rate / 1e9);
    Ok(())
}

fn main() -> Result<()> {
    let context = Context::primary(&Device::get(0)?)?;
    let stream = Stream::new(&context)?;
    println!("{}, copies of {} MiB", context.device().name()?, BYTES >> 20);

    let original: Vec<u8> = (0..BYTES).map(|i| (i % 251) as u8).collect();
    let (mut pinned, mut returned) = (PinnedBuffer::zeros(&context, BYTES)?, vec![0; BYTES]);
    let (mut a, mut b, mut c) = (stream.zeros(BYTES)?, stream.zeros(BYTES)?, stream.zeros(BYTES)?);

    // Each copy reads what the one before it wrote.
    measure("pageable to device", &stream, || stream.write(&mut a, &original))?;
    measure("device to pinned", &stream, || stream.read_async(&mut pinned, &a))?;
    measure("pinned to device", &stream, || stream.write_async(&mut b, &pinned))?;
    measure("device to device", &stream, || stream.copy(&mut c, &b))?;
    measure("device to pageable", &stream, || stream.read(&mut returned, &c))?;

    if returned == original { Ok(()) } else { Err(Error::custom("the bytes changed on the way")) }
}
