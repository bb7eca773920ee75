//! The algorithms run on the user's own OpenCL queues and memory, with no copy.

use std::sync::Arc;

use warpline::ErrorKind::{Build, InvalidInput, OutOfBounds, WrongDevice};
use warpline::opencl::{self, Buffer, MemFlags, QueueProperties, Svm, SvmCapabilities};
use warpline::prelude::*;

use super::child::play;
use super::{keys, plus, serial_plus, serial_sum, sorted, wide_sum};
use crate::data::*;
use crate::harness::Outcome;

crate::cases![
    a_queue_adopts_a_context_and_its_memory: OpenCl,
    unsuitable_objects_are_refused: OpenCl,
    own_programs_are_cached: OpenCl,
];

super::child::scenarios![run_a_cached_program];

/// The test's queue may be in disguise, and then has no command queue to lend.
fn undisguised(queue: &Queue) -> warpline::Result<Queue> {
    Queue::new(&Device::find(queue.device().id())?)
}

fn foreign_queue(queue: &Queue) -> opencl::Result<opencl::Queue> {
    let device = queue.opencl_queue().unwrap().device();
    opencl::Queue::new(&opencl::Context::new(device)?, device)
}

fn a_queue_adopts_a_context_and_its_memory(queue: &Queue) -> Outcome {
    let queue = &undisguised(queue)?;
    let theirs = foreign_queue(queue)?;
    let (context, adopted) = (theirs.context(), Queue::from_opencl_queue(theirs.clone())?);
    assert_eq!(
        (adopted.opencl_queue(), adopted.device().id()),
        (Some(&theirs), queue.device().id())
    );
    let sibling = Queue::from_opencl_queue(opencl::Queue::new(context, theirs.device())?)?;
    assert_eq!(sibling.device(), adopted.device());
    let again = Queue::from_opencl_queue(queue.opencl_queue().unwrap().clone())?;
    assert_eq!(again.device(), queue.device());

    let x = keys(1, large(queue));
    let (end, inner) = (x.len() - 1, &x[1..x.len() - 1]);
    let expected = [&x[..1], &sorted(inner), &x[end..]].concat();
    let sort_inside = |buffer: &Buffer<u32>, owner: Arc<()>| -> Outcome {
        // SAFETY: the buffer holds `x`, and is next used after the view's drop has waited.
        let view = unsafe { adopted.borrow_opencl_buffer::<u32>(buffer, 1..end) }?;
        let mut view = view.keeping(owner.clone());
        assert_eq!(wide_sum(&view)?, serial_sum(inner));
        assert_holds(&plus(&view.copy_to(&sibling)?, 1)?.copy_to(queue)?, &serial_plus(inner, 1));
        view.sort()?;
        let sorted = adopted.completion()?;
        assert_eq!(Arc::strong_count(&owner), 2);
        drop(view);
        assert!(sorted.is_complete()? && Arc::strong_count(&owner) == 1);
        Ok(())
    };
    for mut buffer in
        [Buffer::from_slice(context, &x)?, Buffer::from_vec(context, x.clone(), MemFlags::NONE)?]
    {
        sort_inside(&buffer, Arc::default())?;
        assert_same(&theirs.map(&mut buffer, ..)?, &expected);
    }
    if theirs.device().svm_capabilities()?.contains(SvmCapabilities::COARSE_GRAIN_BUFFER) {
        let mut svm = Svm::zeros(&theirs, x.len())?;
        theirs.write_svm(&mut svm, 0, &x)?;
        // SAFETY: the buffer and its commands end with this statement.
        sort_inside(&unsafe { svm.as_buffer() }?, Arc::default())?;
        assert_same(&theirs.map_svm(&mut svm, ..)?, &expected);
    }

    // SAFETY: nothing else can use the buffer, whose handle goes at once.
    let pairs = unsafe {
        adopted.borrow_opencl_buffer(&Buffer::from_slice(context, &[1u8, 2, 3, 4, 5])?, ..)
    }?;
    assert_holds(&pairs, &[[1u8, 2], [3, 4]]);
    assert_fails(queue.zeros(2)?.copy_from(&pairs), WrongDevice);
    adopted.trim_memory();
    assert_eq!(adopted.memory_usage().in_use, 0);
    Ok(())
}

fn unsuitable_objects_are_refused(queue: &Queue) -> Outcome {
    let queue = &undisguised(queue)?;
    let (ours, host) = (queue.opencl_queue().unwrap(), Queue::new(&Device::find("host")?)?);
    let (context, device) = (ours.context(), ours.device());
    if device.queue_properties()?.contains(QueueProperties::OUT_OF_ORDER) {
        let unordered =
            opencl::Queue::with_properties(context, device, QueueProperties::OUT_OF_ORDER)?;
        assert_fails(Queue::from_opencl_queue(unordered), InvalidInput);
    }
    let buffer = |flags| Buffer::from_slice_with(context, &[1u32, 2], flags);
    let foreign = Buffer::<u32>::zeros(&foreign_queue(queue)?, 2)?;
    // SAFETY: no view is used.
    unsafe {
        assert_fails(queue.borrow_opencl_buffer::<u32>(&foreign, ..), WrongDevice);
        assert_fails(host.borrow_opencl_buffer::<u32>(&foreign, ..), WrongDevice);
        assert_fails(queue.borrow_opencl_buffer::<u64>(&buffer(MemFlags::NONE)?, ..2), OutOfBounds);
        for flags in [MemFlags::READ_ONLY, MemFlags::HOST_NO_ACCESS] {
            assert_fails(queue.borrow_opencl_buffer::<u32>(&buffer(flags)?, ..), InvalidInput);
        }
        assert!(queue.borrow_opencl_buffer::<u8>(&Buffer::<u8>::zeros(ours, 0)?, ..)?.is_empty());
    }
    assert_fails(host.cached_opencl_program("", &[]), WrongDevice);
    assert_fails(queue.cached_opencl_program("#error no", &[]), Build);
    Ok(())
}

fn own_programs_are_cached(queue: &Queue) -> Outcome {
    let folder = tempfile::tempdir()?;
    for (value, is_cached) in [("1", false), ("2", false), ("1", true)] {
        let variables = [
            ("WARPLINE_CACHE_DIR", Some(folder.path().as_os_str())),
            ("WARPLINE_OPENCL_TRACE", Some("1".as_ref())),
            ("VALUE", Some(value.as_ref())),
        ];
        let said = play(queue, "run_a_cached_program", &variables)?;
        assert!(said.contains(&format!("got [{value}]")), "{said}");
        assert_eq!(said.contains("clCreateProgramWithSource"), !is_cached, "{said}");
    }
    Ok(())
}

fn run_a_cached_program(queue: &Queue) -> Outcome {
    let (ours, value) = (queue.opencl_queue().unwrap(), std::env::var("VALUE")?);
    let source = "kernel void k(global int *x) { *x = VALUE; }";
    let mut kernel =
        queue.cached_opencl_program(source, &[&format!("-DVALUE={value}")])?.kernel("k")?;
    let x = Buffer::<i32>::zeros(ours, 1)?;
    // SAFETY: the kernel writes the one element.
    unsafe { ours.launch(&mut kernel, opencl::Grid::new([1]), &[&x]) }?;
    println!("got {:?}", ours.to_vec(&x)?);
    Ok(())
}
