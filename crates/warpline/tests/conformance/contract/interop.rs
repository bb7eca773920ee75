//! Vectors and streams pass to hand-written kernels and other libraries, with no copy.

use warpline::prelude::*;
use warpline::{ErrorKind, cuda};

use super::by_hand::{Operand, launch};
use super::{keys, odd_ones, plus, running_sums, serial_plus, serial_sum, sorted, wide_sum};
use crate::data::*;
use crate::harness::Outcome;
use crate::iterators::running;

crate::cases![
    handles_are_of_one_back_end,
    a_slice_passes_to_a_hand_written_kernel: Kernels,
    a_queue_adopts_a_stream_and_its_memory: Cuda,
    unsuitable_streams_are_refused: Cuda,
];

fn handles_are_of_one_back_end(queue: &Queue) -> Outcome {
    let (v, backend) = (queue.upload(&[1u32])?, queue.device().backend());
    // SAFETY: neither the buffer nor the empty view is used.
    let (buffer, view) = unsafe { (v.opencl_buffer(), queue.borrow_cuda_memory::<u32>(256, 0)) };
    let of_cuda = [queue.cuda_stream().is_some(), v.cuda_address().is_some(), view.is_ok()];
    assert_eq!(of_cuda, [backend == Backend::Cuda; 3]);
    assert_eq!([queue.opencl_queue().is_some(), buffer.is_some()], [backend == Backend::OpenCl; 2]);
    Ok(())
}

/// Nothing waits for the library's first kernel, so the queue must put the user's after it.
fn a_slice_passes_to_a_hand_written_kernel(queue: &Queue) -> Outcome {
    let x = keys(1, large(queue));
    let (mut v, end) = (plus(&queue.upload(&x)?, 1)?, x.len() - 2);
    let (usage, part) = (queue.memory_usage(), v.slice_mut(3..end)?);
    let body = format!("EACH({}) x[at] *= 3;", part.len());
    // SAFETY: the kernel keeps to the slice, which is borrowed exclusively.
    unsafe { launch(8, &[Operand::new("x", &part)], &body) }?;
    assert_eq!(queue.memory_usage().in_use, usage.in_use);

    let mut expected = serial_plus(&x, 1);
    expected[3..end].iter_mut().for_each(|x| *x = x.wrapping_mul(3));
    assert_holds(&plus(&v, 2)?, &serial_plus(&expected, 2));
    Ok(())
}

fn a_queue_adopts_a_stream_and_its_memory(queue: &Queue) -> Outcome {
    let stream = cuda::Stream::new(queue.cuda_stream().unwrap().context())?;
    let adopted = Queue::from_cuda_stream(stream.clone())?;
    assert_eq!(adopted.device(), queue.device());
    assert_eq!(adopted.cuda_stream().unwrap().as_raw(), stream.as_raw());

    let x = keys(2, large(queue));
    let (buffer, inner) = (stream.upload(&x)?, &x[1..x.len() - 1]);
    // SAFETY: the view is of the buffer but for its two ends, and the download waits for its work.
    let mut view = unsafe { adopted.borrow_cuda_memory(buffer.address() + 4, inner.len()) }?;
    let owner = std::sync::Arc::new(());
    view = view.keeping(owner.clone());
    assert_eq!(view.cuda_address(), Some(buffer.address() + 4));
    assert_eq!(wide_sum(&view)?, serial_sum(inner));
    assert_holds(&running_sums(&view)?, &running(inner, u32::wrapping_add));
    assert_holds(&odd_ones(&view)?, &Vec::from_iter(inner.iter().copied().filter(|x| x & 1 == 1)));
    view.sort()?;
    assert_eq!(std::sync::Arc::strong_count(&owner), 2);
    drop(view);
    assert!(stream.is_complete()? && std::sync::Arc::strong_count(&owner) == 1);
    assert_same(&stream.download(&buffer)?, &[&x[..1], &sorted(inner), &x[x.len() - 1..]].concat());
    adopted.trim_memory();
    assert_eq!(adopted.memory_usage().in_use, 0);
    Ok(())
}

fn unsuitable_streams_are_refused(queue: &Queue) -> Outcome {
    let primary = queue.cuda_stream().unwrap().context();
    assert_fails(
        Queue::from_cuda_stream(cuda::Stream::per_thread(primary)),
        ErrorKind::InvalidInput,
    );
    let other = cuda::Context::new(&primary.device(), cuda::Scheduling::Auto)?;
    assert_fails(Queue::from_cuda_stream(cuda::Stream::new(&other)?), ErrorKind::WrongDevice);
    Ok(())
}
