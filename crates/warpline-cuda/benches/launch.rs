//! The host's time to queue a kernel, against a bare `cuLaunchKernel`. It fails above 1.1 times.

use std::ffi::c_void;
use std::time::Instant;

use warpline_cuda::{Context, Device, LaunchConfig, Module, Source, Stream};

/// Few enough launches that the driver's queue never fills and makes the host wait.
const BATCH: u32 = 200;
const ROUNDS: usize = 501;
const LIMIT: f64 = 1.1;

type P = *mut c_void;
type Launch = unsafe extern "system" fn(P, u32, u32, u32, u32, u32, u32, u32, P, *mut P, P) -> i32;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = Context::primary(&Device::get(0)?)?;
    let stream = Stream::new(&context)?;
    let text = r#"extern "C" __global__ void add(unsigned* x, unsigned k) { *x += k; }"#;
    let add = Module::compile(&context, &Source::new("add.cu", text))?.function("add")?;
    let total = stream.zeros::<u32>(1)?;

    // SAFETY: the driver is already open.
    let driver = unsafe {
        libloading::Library::new(if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" })
    }?;
    // SAFETY: this is the function's signature.
    let bare = *unsafe { driver.get::<Launch>(b"cuLaunchKernel") }?;
    let (mut address, mut k) = (total.address(), 1u32);
    let mut parameters: [P; 2] = [(&raw mut address).cast(), (&raw mut k).cast()];
    let (function, queue, none) = (add.as_raw(), stream.as_raw(), std::ptr::null_mut());

    // The two take turns, so that a change in the machine's speed meets both.
    let mut times = [Vec::new(), Vec::new()];
    for turn in 0..2 * ROUNDS {
        let start = Instant::now();
        for _ in 0..BATCH {
            // SAFETY: the arguments are the kernel's, and the calls above left the context current.
            unsafe {
                if turn % 2 == 0 {
                    assert_eq!(
                        bare(function, 1, 1, 1, 1, 1, 1, 0, queue, parameters.as_mut_ptr(), none),
                        0
                    );
                } else {
                    stream.launch(&add, LaunchConfig::new(1, 1), (&total, 1u32))?;
                }
            }
        }
        times[turn % 2].push(start.elapsed() / BATCH);
        stream.synchronize()?;
    }
    assert_eq!(stream.download(&total)?, [2 * ROUNDS as u32 * BATCH]);

    let [bare, ours] = times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1);
    let (name, ratio) = (context.device().name()?, ours.div_duration_f64(bare));
    println!("{name}: cuLaunchKernel {bare:?}, Stream::launch {ours:?}, ratio {ratio:.3}");
    if ratio <= LIMIT { Ok(()) } else { Err(format!("the ratio is above {LIMIT}").into()) }
}
