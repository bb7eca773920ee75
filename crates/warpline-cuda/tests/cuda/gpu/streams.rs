use std::sync::mpsc;
use std::time::Duration;

use warpline_cuda::*;

use super::{Gpu, block_on, one};
use crate::{Outcome, refused};

cases! {
    Gpu: options_read_back, events_order_and_time, events_are_futures, callbacks_run_in_order,
        words_gate_a_stream;
}

fn options_read_back() -> Outcome {
    let Gpu { context, stream, .. } = Gpu::new()?;
    assert_eq!(stream.options()?, StreamOptions::default());
    let (urgent, blocking) =
        (*context.stream_priorities()?.start(), StreamOptions::default().blocking());
    assert!(urgent < 0);
    assert_eq!(
        Stream::with_options(&context, blocking.priority(-999))?.options()?,
        blocking.priority(urgent)
    );
    for stream in [Stream::legacy(&context), Stream::per_thread(&context)] {
        assert_eq!(stream.download(&stream.upload(&[4u8])?)?, [4]);
    }
    Ok(())
}

fn events_order_and_time() -> Outcome {
    let gpu = Gpu::new()?;
    let (other, mut buffer) = (Stream::new(&gpu.context)?, gpu.stream.zeros(1)?);
    let start = Event::timed(&gpu.context)?;
    let end = Event::with_options(&gpu.context, EventOptions::default().timing().sleeping())?;
    start.record(&gpu.stream)?;
    gpu.dawdle()?;
    gpu.stream.fill(&mut buffer, 1u32)?;
    end.record(&gpu.stream)?;
    assert!(!end.is_complete()?);
    other.wait_for(&end)?;
    assert_eq!(other.download(&buffer)?, [1]);
    assert!(end.elapsed_since(&start)? >= Duration::from_millis(99));
    assert!(end.is_complete()?);
    refused(other.record()?.elapsed_since(&start), ErrorKind::Driver, "must be timed");
    Ok(())
}

fn events_are_futures() -> Outcome {
    let gpu = Gpu::new()?;
    gpu.dawdle()?;
    let event = gpu.stream.record()?;
    assert!(!event.is_complete()?);
    block_on(event)?;
    assert!(gpu.stream.is_complete()?);
    Ok(())
}

fn callbacks_run_in_order() -> Outcome {
    let (gpu, (sender, receiver)) = (Gpu::new()?, mpsc::channel());
    let mut buffer = gpu.stream.zeros::<u32>(1)?;
    gpu.run("count", one(), (&mut buffer,))?;
    gpu.dawdle()?;
    gpu.stream.on_complete(move |_| panic!("dropping {buffer:?} in a callback"))?;
    for i in 0..3 {
        let sender = sender.clone();
        gpu.stream.on_complete(move |outcome| sender.send((i, outcome.is_ok())).unwrap())?;
    }
    assert!(receiver.try_recv().is_err());
    gpu.stream.synchronize()?;
    assert_eq!(receiver.try_iter().collect::<Vec<_>>(), [(0, true), (1, true), (2, true)]);
    Ok(())
}

fn words_gate_a_stream() -> Outcome {
    fn gate<W: Word + From<u32>>(
        condition: Condition,
        before: u32,
        value: u32,
        after: u32,
    ) -> Outcome {
        let context = Context::primary(&Device::get(0)?)?;
        let (waiter, writer) = (Stream::new(&context)?, Stream::new(&context)?);
        let mut word = writer.upload(&[W::from(before)])?;
        waiter.wait_word(&word, condition, W::from(value))?;
        std::thread::sleep(Duration::from_millis(20));
        let held = !waiter.is_complete()?;
        writer.write_word(&mut word, W::from(after))?;
        waiter.synchronize()?;
        assert!(held, "{condition:?}");
        Ok(())
    }
    let _keeps_the_context = Context::primary(&Device::get(0)?)?;
    gate::<u32>(Condition::AtLeast, 4, 5, 6)?;
    gate::<u64>(Condition::Equal, 6, 5, 5)?;
    gate::<u64>(Condition::And, 2, 5, 4)?;
    gate::<u32>(Condition::Nor, 1, !1, 0)
}
