//! Runs hand-written C on a slice, as a user of the binding crates would.

use warpline::prelude::*;
use warpline::{cuda, opencl};

use crate::harness::Outcome;

pub const LANES: usize = 64;

/// Queues one group of [`LANES`] on the slice's queue. `body` sees the slice as `x`, its lane as `i`,
/// and `tile`, which has a word of local memory for each lane.
///
/// # Safety
///
/// `body` stays within the slice, or the process uses nothing that it may have hit.
pub unsafe fn launch(slice: &mut DeviceSlice<u32>, body: &str) -> Outcome {
    if let (Some(stream), Some(address)) = (slice.queue().cuda_stream(), slice.cuda_address()) {
        let text = format!(
            "extern \"C\" __global__ void k(unsigned* x) {{
                volatile __shared__ unsigned tile[{LANES}]; unsigned i = threadIdx.x; {body} }}"
        );
        let module = cuda::Module::compile(stream.context(), &cuda::Source::new("k.cu", &text))?;
        let shape = cuda::LaunchConfig::new(1, LANES as u32);
        // SAFETY: the caller's promise, and the address is the kernel's one parameter.
        return Ok(unsafe { stream.launch(&module.function("k")?, shape, (address,)) }?);
    }
    let queue = slice.queue().opencl_queue().ok_or("the host runs no C")?;
    let text = format!(
        "kernel void k(global uint* x, ulong first) {{
            volatile local uint tile[{LANES}]; uint i = get_local_id(0); x += first; {body} }}"
    );
    let mut kernel = opencl::Program::from_source(queue.context(), &text, &[])?.kernel("k")?;
    // SAFETY: the caller's promise. The slice is borrowed exclusively, and this is its queue.
    unsafe {
        let (buffer, first) = slice.opencl_buffer().ok_or("the slice has no buffer")?;
        let shape = opencl::Grid::new([LANES]).group([LANES]);
        queue.launch(&mut kernel, shape, &[buffer, &(first as u64)])?;
    }
    Ok(())
}
