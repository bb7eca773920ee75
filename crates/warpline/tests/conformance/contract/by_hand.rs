//! Runs hand-written C on slices, as a user of the binding crates would.

use std::ffi::c_void;

use warpline::prelude::*;
use warpline::{cuda, opencl};

use crate::harness::Outcome;

pub const LANES: usize = 64;

const CUDA: &str = "typedef unsigned long long u64;
#define FIRST (blockIdx.x * (u64)blockDim.x + threadIdx.x)
#define STRIDE (gridDim.x * (u64)blockDim.x)
#define LOCAL __shared__";

const OPENCL: &str = "typedef ulong u64;
#define FIRST get_global_id(0)
#define STRIDE get_global_size(0)
#define LOCAL local";

/// A slice of unsigned integers, and its name in the kernel.
pub struct Operand<'a> {
    name: &'a str,
    bits: usize,
    queue: &'a Queue,
    address: Option<u64>,
    buffer: Option<(&'a opencl::Buffer<u8>, usize)>,
}

impl<'a> Operand<'a> {
    pub fn new<T: Element>(name: &'a str, slice: &'a DeviceSlice<T>) -> Self {
        // SAFETY: only `launch` uses the buffer, on the slice's queue and under its own contract.
        let buffer = unsafe { slice.opencl_buffer() };
        let (bits, address) = (8 * size_of::<T>(), slice.cuda_address());
        Self { name, bits, queue: slice.queue(), address, buffer }
    }
}

/// Queues `groups` groups of [`LANES`]. `body` sees the operands, its lane as `i`, and `tile`, with a
/// word of local memory for each lane. `EACH(n)` shares out the positions `at` below `n`.
///
/// # Safety
///
/// The operands are of one queue, and nothing else uses those that `body` writes. It stays within
/// them, or the process uses nothing that it may have hit.
pub unsafe fn launch(groups: usize, operands: &[Operand<'_>], body: &str) -> Outcome {
    let text = |dialect: &str, head: &str, parameters: Vec<String>, start: &str| {
        format!(
            "{dialect}\ntypedef unsigned char u8;\ntypedef unsigned int u32;
            #define EACH(n) for (u64 at = FIRST; at < (n); at += STRIDE)
            {head} void k({}) {{
                volatile LOCAL u32 tile[{LANES}]; u32 i = FIRST % {LANES}; {start} {body} }}",
            parameters.join(", ")
        )
    };
    let queue = operands[0].queue;
    if let Some(stream) = queue.cuda_stream() {
        let parameters = operands.iter().map(|x| format!("u{}* {}", x.bits, x.name)).collect();
        let source =
            cuda::Source::new("k.cu", text(CUDA, "extern \"C\" __global__", parameters, ""));
        let kernel = cuda::Module::compile(stream.context(), &source)?.function("k")?;
        let mut addresses: Vec<u64> = operands.iter().map(|x| x.address.unwrap()).collect();
        let pointers: Vec<*mut c_void> =
            addresses.iter_mut().map(|address| std::ptr::from_mut(address).cast()).collect();
        let shape = cuda::LaunchConfig::new(groups as u32, LANES as u32);
        // SAFETY: the caller's promise, and there is an address for each parameter.
        return Ok(unsafe { stream.launch_raw(&kernel, shape, &pointers) }?);
    }
    let queue = queue.opencl_queue().ok_or("the host runs no C")?;
    let parameters = operands.iter().map(|x| format!("global u{}* {}", x.bits, x.name)).collect();
    let offsets = operands.iter().map(|x| format!("{} += {};", x.name, x.buffer.unwrap().1));
    let text = text(OPENCL, "kernel", parameters, &offsets.collect::<String>());
    let mut kernel = opencl::Program::from_source(queue.context(), &text, &["-w"])?.kernel("k")?;
    let buffers: Vec<&dyn opencl::KernelArg> =
        operands.iter().map(|x| x.buffer.unwrap().0 as _).collect();
    let shape = opencl::Grid::new([groups * LANES]).group([LANES]);
    // SAFETY: the caller's promise, and there is a buffer for each parameter.
    unsafe { queue.launch(&mut kernel, shape, &buffers) }?;
    Ok(())
}
