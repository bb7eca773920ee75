use std::cell::RefCell;
use std::sync::OnceLock;

use warpline_cuda::*;

use super::{Gpu, block_on, counting, one};
use crate::{Outcome, refused};

cases! {
    Gpu: devices_describe_themselves, the_primary_context_starts_and_resets, limits_and_hints_hold,
        contexts_do_not_mix, raw_handles_go_out_and_in, a_trap_ends_the_context,
        exit_with_work_pending_is_quiet, threads_share_a_context;
    TwoGpus: peers_reach_each_other;
}

fn devices_describe_themselves() -> Outcome {
    let device = Device::choose(|gpu| gpu.warp_size == 32)?;
    let gpu = device.properties()?;
    assert!(!gpu.name.is_empty() && gpu.multiprocessors > 0 && gpu.max_block.x == 1024, "{gpu:?}");
    assert_ne!(device.uuid()?, [0; 16]);
    assert!(driver_version()?.major >= 12);
    let memory = Context::primary(&device)?.memory_info()?;
    assert!(memory.free < memory.total && memory.total == gpu.total_memory, "{memory:?}");
    assert_eq!(device.peer_link(&device)?, None);
    refused(Device::get(Device::count()?), ErrorKind::NoDevice, "the driver sees");
    refused(Device::choose(|_| false), ErrorKind::NoDevice, &gpu.name);
    refused(device.attribute(Attribute::from_code(9999)), ErrorKind::InvalidInput, "GetAttribute");
    Ok(())
}

fn the_primary_context_starts_and_resets() -> Outcome {
    let device = Device::get(0)?;
    assert!(!device.primary_state()?.active);
    device.set_primary_scheduling(Scheduling::Sleep)?;
    let context = Context::primary(&device)?;
    assert!(device.primary_state()?.active);
    assert_eq!(
        (context.scheduling()?, device.primary_state()?.scheduling),
        (Scheduling::Sleep, Scheduling::Sleep)
    );
    // SAFETY: no other library is in this process.
    let reset = || unsafe { device.reset_primary() };
    refused(reset(), ErrorKind::InvalidInput, "before a reset");
    drop(context);
    assert!(!device.primary_state()?.active);
    reset()?;
    let stream = Stream::new(&Context::primary(&device)?)?;
    assert_eq!(stream.download(&stream.upload(&[7u8])?)?, [7]);
    Ok(())
}

fn limits_and_hints_hold() -> Outcome {
    let context = Context::primary(&Device::get(0)?)?;
    for (limit, value) in
        [(Limit::Stack, 2048), (Limit::Heap, 16 << 20), (Limit::PrintfBuffer, 16 << 20)]
    {
        assert!(context.limit(limit)? < value);
        context.set_limit(limit, value)?;
        assert!(context.limit(limit)? >= value);
    }
    context.set_cache_preference(CachePreference::L1)?;
    assert_eq!(context.cache_preference()?, CachePreference::L1);
    for step in [
        Context::start_profiler,
        Context::start_profiler,
        Context::stop_profiler,
        Context::stop_profiler,
    ] {
        step(&context)?;
    }
    Ok(())
}

fn contexts_do_not_mix() -> Outcome {
    let first = Gpu::new()?;
    let second = Gpu::within(Context::new(&Device::get(0)?, Scheduling::Yield)?)?;
    assert_eq!(second.context.scheduling()?, Scheduling::Yield);
    let (here, mut there) = (first.stream.upload(&[1u32, 2])?, second.stream.zeros(2)?);
    refused(second.stream.download(&here), ErrorKind::WrongContext, "the buffer belongs to");
    // SAFETY: the kernel takes nothing.
    let launch = unsafe { first.stream.launch(&second.module.function("dawdle")?, one(), ()) };
    refused(launch, ErrorKind::WrongContext, "the kernel belongs to");
    second.stream.copy_peer(&mut there, &here)?;
    assert_eq!(second.stream.download(&there)?, [1, 2]);
    // SAFETY: both words are within their buffers, which outlive the wait.
    unsafe { second.stream.copy_raw(there.address(), here.address() + 4, 4) }?;
    assert_eq!(second.stream.download(&there)?, [2, 2]);
    second.context.with_current(|| -> Outcome {
        assert_eq!(first.stream.download(&here)?, [1, 2]);
        // SAFETY: `second` outlives the borrow.
        assert_eq!(unsafe { Context::borrow_current() }?.as_ref(), Some(&second.context));
        Ok(())
    })??;
    drop((there, second));
    assert_eq!(std::thread::spawn(move || first.stream.download(&here)).join().unwrap()?, [1, 2]);
    Ok(())
}

fn raw_handles_go_out_and_in() -> Outcome {
    let gpu = Gpu::new()?;
    let (address, event) = (gpu.stream.upload(&[1u32, 2])?.into_raw(), Event::new(&gpu.context)?);
    // SAFETY: `gpu` and `event` outlive each borrow, and the memory has been given up.
    let buffer = unsafe {
        let context = Context::borrow_raw(&gpu.context.device(), gpu.context.as_raw())?;
        let stream = Stream::borrow_raw(&context, gpu.stream.as_raw());
        let add = Module::borrow_raw(&context, gpu.module.as_raw()).function("add")?;
        let add = Function::borrow_raw(&context, add.as_raw(), "add")?;
        let memory = SliceMut::<u32>::from_raw(&context, address, 2);
        stream.launch(&add, LaunchConfig::new(1, 2), (memory, 10u32, 2usize))?;
        Event::borrow_raw(&context, event.as_raw()).record(&stream)?;
        Buffer::<u32>::from_raw(&gpu.context, address, 2)
    };
    event.wait()?;
    gpu.run("count", one(), (&buffer,))?;
    assert_eq!(gpu.stream.download(&buffer)?, [12, 12]);
    drop(buffer);
    assert_eq!(gpu.context.pointer_info(address)?, None);
    Ok(())
}

fn a_trap_ends_the_context() -> Outcome {
    let (gpu, (sender, receiver)) = (Gpu::new()?, std::sync::mpsc::channel());
    let (buffer, _pinned) =
        (gpu.stream.zeros::<u8>(1)?, PinnedBuffer::<u8>::zeros(&gpu.context, 1)?);
    gpu.module.function("fail")?;
    gpu.dawdle()?;
    gpu.run("fail", one(), ())?;
    gpu.stream.on_complete(move |outcome| sender.send(outcome).unwrap())?;
    refused(block_on(gpu.stream.record()?), ErrorKind::ContextLost, "restart the process");
    refused(gpu.stream.download(&buffer), ErrorKind::ContextLost, "an earlier fault");
    refused(receiver.recv()?, ErrorKind::ContextLost, "cuStreamAddCallback");
    Ok(())
}

/// The parent process checks the exit status.
fn exit_with_work_pending_is_quiet() -> Outcome {
    static KEPT: OnceLock<Gpu> = OnceLock::new();
    thread_local!(static LOCAL: RefCell<Option<(Gpu, Buffer<u8>)>> = const { RefCell::new(None) });
    let (kept, local) = (KEPT.get_or_init(|| Gpu::new().unwrap()), Gpu::new()?);
    let buffer = local.stream.zeros(1)?;
    kept.dawdle()?;
    local.dawdle()?;
    assert!(!local.stream.is_complete()?);
    LOCAL.set(Some((local, buffer)));
    Ok(())
}

fn threads_share_a_context() -> Outcome {
    let gpu = Gpu::new()?;
    let work = |k: u32| -> Result<()> {
        let mut buffer = gpu.stream.upload(&counting(1000))?;
        for _ in 0..100 {
            gpu.run("add", LaunchConfig::cover(1000, 128), (&mut buffer, k, 1000usize))?;
        }
        assert!(gpu.stream.download(&buffer)?.into_iter().eq(100 * k..100 * k + 1000));
        Ok(())
    };
    std::thread::scope(|scope| (0..16).for_each(|k| drop(scope.spawn(move || work(k).unwrap()))));
    Ok(())
}

fn peers_reach_each_other() -> Outcome {
    let (gpu, peer) = (Gpu::new()?, Stream::new(&Context::primary(&Device::get(1)?)?)?);
    let mut remote = peer.zeros::<u32>(1)?;
    gpu.stream.copy_peer(&mut remote, &gpu.stream.upload(&[5])?)?;
    let linked = gpu.context.device().peer_link(&peer.context().device())?.is_some();
    assert_eq!(gpu.context.enable_peer_access(peer.context()).is_ok(), linked);
    if linked {
        gpu.run("count", one(), (&mut remote,))?;
        gpu.context.disable_peer_access(peer.context())?;
    }
    assert_eq!(peer.download(&remote)?, [5 + u32::from(linked)]);
    Ok(())
}
