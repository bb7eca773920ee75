//! cudarc and Warpline work on each other's memory and streams, with no copy. It needs CUDA.
//!
//! Both use the device's primary context, and one stream orders their work, so nothing waits
//! between the two libraries' kernels.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use cudarc::driver::{CudaContext, CudaFunction, CudaSlice, CudaStream, DevicePtrMut};
use cudarc::driver::{LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;
use warpline::cuda;
use warpline::prelude::*;
use warpline_examples::noise;

const LEN: usize = 1_000_000;

const SOURCE: &str = r#"
extern "C" __global__ void triple(unsigned *data, unsigned len) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < len) data[i] *= 3;
}"#;

fn main() -> Result<()> {
    // cudarc panics without a driver, so Warpline looks first.
    let device = Device::find("cuda").context("this program needs an NVIDIA GPU and CUDA")?;
    let queue = Queue::new(&device)?;
    let our_stream = queue.cuda_stream().context("the device is not CUDA's")?;
    let gpu = our_stream.context().device();

    let context = CudaContext::new(gpu.ordinal())?;
    let nvrtc = cuda::Nvrtc::load()?;
    let compiled = nvrtc
        .compile(&cuda::Source::new("triple.cu", SOURCE), nvrtc.target_for(gpu.capability()?)?)?;
    // For a GPU newer than NVRTC the image is PTX, which must end in a zero.
    let module = context.load_module(Ptx::from_binary([compiled.image(), &[0]].concat()))?;
    let kernel = module.load_function("triple")?;

    let input = Vec::from_iter((0..LEN).map(|i| noise(i, 1 << 24) as u32));
    let mut right = Vec::from_iter(input.iter().map(|x| 9 * x));
    right.sort();

    let sorted = on_cudarcs_memory(&context, our_stream.context(), &kernel, &input)?;
    ensure!(sorted == right, "the answer in cudarc's memory is wrong");
    println!("Warpline sorted cudarc's memory on cudarc's stream, on {device}");

    let sorted = on_warplines_memory(&context, &queue, &kernel, &input)?;
    ensure!(sorted == right, "the answer in Warpline's memory is wrong");
    println!("cudarc's kernel ran on Warpline's memory and stream");
    Ok(())
}

/// cudarc triples, Warpline sorts, and cudarc triples again.
fn on_cudarcs_memory(
    context: &Arc<CudaContext>,
    primary: &cuda::Context,
    kernel: &CudaFunction,
    input: &[u32],
) -> Result<Vec<u32>> {
    let stream = context.new_stream()?;
    // SAFETY: the stream is of the primary context, and is dropped after the queue.
    let borrowed = unsafe { cuda::Stream::borrow_raw(primary, stream.cu_stream().cast()) };
    let queue = Queue::from_cuda_stream(borrowed)?;

    let mut data = stream.clone_htod(input)?;
    triple(&stream, kernel, &mut data)?;
    {
        // The guard tells cudarc of the write when it is dropped.
        let (address, _guard) = data.device_ptr_mut(&stream);
        // SAFETY: `data` has that many elements, and is used and freed only in this stream's order.
        let mut view = unsafe { queue.borrow_cuda_memory::<u32>(address, input.len())? };
        view.sort()?;
    }
    triple(&stream, kernel, &mut data)?;
    let result = stream.clone_dtoh(&data)?;
    queue.wait()?;
    Ok(result)
}

/// Warpline triples, cudarc triples again, and Warpline sorts.
fn on_warplines_memory(
    context: &Arc<CudaContext>,
    queue: &Queue,
    kernel: &CudaFunction,
    input: &[u32],
) -> Result<Vec<u32>> {
    let raw = queue.cuda_stream().context("the device is not CUDA's")?.as_raw();
    // SAFETY: the stream is of the primary context, and the queue keeps it past this function.
    let stream = unsafe { context.wrap_borrowed_stream(raw.cast()) };

    let mut data = queue.upload(input)?;
    data.map_in_place(func!(|x: u32| 3 * x))?;
    let address = data.cuda_address_mut().context("the memory is not CUDA's")?;
    // SAFETY: `data` has that many elements, and nothing else uses it until the view is gone. The
    // view is never dropped, since that would free the memory.
    let mut view = ManuallyDrop::new(unsafe { stream.upgrade_device_ptr(address, data.len()) });
    triple(&stream, kernel, &mut view)?;
    ManuallyDrop::into_inner(view).leak();
    data.sort()?;
    Ok(data.to_vec()?)
}

fn triple(stream: &CudaStream, kernel: &CudaFunction, data: &mut CudaSlice<u32>) -> Result<()> {
    let len = u32::try_from(data.len())?;
    // SAFETY: the arguments are the kernel's, and it stays below `len`.
    unsafe {
        stream
            .launch_builder(kernel)
            .arg(data)
            .arg(&len)
            .launch(LaunchConfig::for_num_elems(len))?
    };
    Ok(())
}
