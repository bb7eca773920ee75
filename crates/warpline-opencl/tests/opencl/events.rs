//! Events, callbacks, futures and the modes of queues.

use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::task::{self, Poll, Wake};
use std::time::Duration;

use warpline_opencl::*;

cases! {
    a_user_event_gates_a_command,
    callbacks_run_once_and_may_panic_or_wait,
    futures_wake_their_latest_waker,
    failure_reaches_waits_callbacks_and_futures,
    a_dropped_user_event_fails_its_commands,
    a_strict_queue_keeps_its_failure,
    profiles_are_in_order,
    out_of_order_queues_obey_barriers if |d| Ok(d.queue_properties()?.contains(QueueProperties::OUT_OF_ORDER)),
    host_functions_run_in_order if |d| Ok(d.execution_capabilities()?.contains(ExecutionCapabilities::NATIVE_KERNEL)),
}

struct Bell(Sender<()>);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        let _ = self.0.send(());
    }
}

/// Polls with a waker that is then replaced, calls `release`, and polls again only when woken.
fn drive<T>(future: impl IntoFuture<Output = T>, release: impl FnOnce()) -> T {
    let mut future = std::pin::pin!(future.into_future());
    assert!(future.as_mut().poll(&mut task::Context::from_waker(task::Waker::noop())).is_pending());
    let (sender, rung) = channel();
    let waker = Arc::new(Bell(sender)).into();
    let mut poll = || future.as_mut().poll(&mut task::Context::from_waker(&waker));
    assert!(poll().is_pending());
    release();
    loop {
        rung.recv().unwrap();
        if let Poll::Ready(output) = poll() {
            return output;
        }
    }
}

/// OpenCL promises nothing of a context in which a command has failed.
fn expendable(queue: &Queue) -> Result<Queue> {
    Queue::new(&Context::new(queue.device())?, queue.device())
}

fn a_user_event_gates_a_command(queue: &Queue) -> Result<()> {
    let (mut buffer, gate) = (Buffer::zeros(queue, 2)?, UserEvent::new(queue.context())?);
    assert_eq!((gate.event().command()?, gate.event().queue()), (CommandKind::USER, None));
    let filled = queue.after([gate.event()]).fill(&mut buffer, .., 3u8)?;
    let marker = queue.marker()?;
    std::thread::sleep(Duration::from_millis(20));
    assert!(filled.stage()? < Stage::Running && !marker.is_complete()?);
    assert_eq!((filled.queue(), filled.context()), (Some(queue), queue.context()));
    gate.complete()?;
    Event::wait_all([&marker, &filled])?;
    assert!(filled.is_complete()?);
    assert_eq!(queue.to_vec(&buffer)?, [3, 3]);
    Ok(())
}

fn callbacks_run_once_and_may_panic_or_wait(queue: &Queue) -> Result<()> {
    let (mut buffer, gate) = (Buffer::zeros(queue, 1)?, UserEvent::new(queue.context())?);
    let filled = queue.after([gate.event()]).fill(&mut buffer, .., 3u8)?;
    let (sender, calls) = channel();
    filled.on_complete(|_| std::panic::resume_unwind(Box::new(())))?;
    for stage in [Stage::Queued, Stage::Submitted, Stage::Running] {
        let (sender, event) = (sender.clone(), filled.clone());
        filled.on_stage(stage, move |_| {
            sender.send(u8::from(event.stage().unwrap() >= stage)).unwrap()
        })?;
    }
    let reader = queue.clone();
    filled.on_complete(move |done| {
        sender.send(done.and(reader.to_vec(&buffer)).unwrap()[0]).unwrap()
    })?;
    gate.complete()?;
    let mut calls: Vec<_> = calls.iter().collect();
    calls.sort();
    assert_eq!(calls, [1, 1, 1, 3]);

    let (sender, late) = channel();
    filled.on_complete(move |done| sender.send(done).unwrap())?;
    late.recv().unwrap()
}

fn futures_wake_their_latest_waker(queue: &Queue) -> Result<()> {
    let buffer = Buffer::from_slice(queue.context(), &[1u8, 2, 3])?;
    let gate = UserEvent::new(queue.context())?;
    drive(queue.after([gate.event()]).marker()?, || gate.complete().unwrap())?;
    let gate = UserEvent::new(queue.context())?;
    let read =
        queue.after([gate.event()]).read_async(&buffer, 1, PinnedBuffer::zeros(queue, 2)?)?;
    assert_eq!(*drive(read, || gate.complete().unwrap())?, [2, 3]);
    Ok(())
}

fn failure_reaches_waits_callbacks_and_futures(queue: &Queue) -> Result<()> {
    let queue = expendable(queue)?;
    let (mut buffer, gate) = (Buffer::zeros(&queue, 2)?, UserEvent::new(queue.context())?);
    let (cause, status) = (gate.event().clone(), Status::from_code(-12345));
    let filled = queue.after([&cause]).fill(&mut buffer, .., 3u8)?;
    let (sender, calls) = channel();
    let late = sender.clone();
    filled.on_complete(move |done| sender.send(done).unwrap())?;
    assert!(drive(filled.clone(), || gate.fail(status).unwrap()).is_err());
    assert_eq!(filled.wait().unwrap_err().kind(), ErrorKind::Driver);
    assert_eq!(cause.wait().unwrap_err().status(), Some(status));
    assert_eq!(queue.after([&cause]).marker().unwrap_err().status(), Some(status));
    filled.on_complete(move |done| late.send(done).unwrap())?;
    assert_eq!(calls.iter().map(|done| done.is_err()).collect::<Vec<_>>(), [true, true]);
    Ok(())
}

fn a_dropped_user_event_fails_its_commands(queue: &Queue) -> Result<()> {
    let queue = expendable(queue)?;
    let (mut buffer, gate) = (Buffer::zeros(&queue, 2)?, UserEvent::new(queue.context())?);
    let filled = queue.after([gate.event()]).fill(&mut buffer, .., 3u8)?;
    drop(gate);
    assert!(filled.wait().is_err());
    Ok(())
}

fn profiles_are_in_order(plain: &Queue) -> Result<()> {
    let queue =
        Queue::with_properties(plain.context(), plain.device(), QueueProperties::PROFILING)?;
    assert_eq!(queue.properties()?, QueueProperties::PROFILING);
    let (source, mut target) =
        (Buffer::<u8>::zeros(plain, 1 << 22)?, Buffer::zeros(plain, 1 << 22)?);
    let timed = queue.copy(&source, .., &mut target, 0)?;
    timed.wait()?;
    let times = timed.profile()?;
    assert!([times.queued, times.submitted, times.started, times.ended].is_sorted(), "{times:?}");
    assert!(times.duration() > Duration::ZERO);
    let untimed = plain.fill(&mut target, .., 1)?;
    untimed.wait()?;
    assert_eq!(untimed.profile().unwrap_err().status(), Some(Status::PROFILING_INFO_NOT_AVAILABLE));
    Ok(())
}

fn out_of_order_queues_obey_barriers(plain: &Queue) -> Result<()> {
    let queue =
        Queue::with_properties(plain.context(), plain.device(), QueueProperties::OUT_OF_ORDER)?;
    assert_eq!(queue.properties()?, QueueProperties::OUT_OF_ORDER);
    let (mut a, mut b) = (Buffer::zeros(&queue, 4)?, Buffer::zeros(&queue, 4)?);
    let gate = UserEvent::new(queue.context())?;
    queue.after([gate.event()]).fill(&mut a, .., 6u32)?;
    queue.barrier()?;
    let copied = queue.copy(&a, .., &mut b, 0)?;
    std::thread::sleep(Duration::from_millis(20));
    assert!(!copied.is_complete()?);
    gate.complete()?;
    assert_eq!(queue.after([&copied]).to_vec(&b)?, [6; 4]);
    Ok(())
}

fn host_functions_run_in_order(queue: &Queue) -> Result<()> {
    let (gate, (sender, calls)) = (UserEvent::new(queue.context())?, channel());
    queue.after([gate.event()]).launch_native(|| std::panic::resume_unwind(Box::new(())))?;
    for number in 0..3 {
        let sender = sender.clone();
        queue.launch_native(move || sender.send(number).unwrap())?;
    }
    assert!(calls.try_recv().is_err());
    gate.complete()?;
    queue.finish()?;
    assert_eq!(calls.try_iter().collect::<Vec<_>>(), [0, 1, 2]);
    Ok(())
}

fn a_strict_queue_keeps_its_failure(shared: &Queue) -> Result<()> {
    let context = Context::new(shared.device())?;
    let queue = Queue::new(&context, shared.device())?;
    queue.clone().make_strict();
    let mut x = Buffer::<u32>::zeros(&queue, 4)?;
    // These outnumber what the queue keeps unchecked.
    (0..1000).try_for_each(|value| queue.fill(&mut x, .., value).map(drop))?;
    assert_eq!(queue.to_vec(&x)?, [999; 4]);
    let gate = UserEvent::new(&context)?;
    queue.after([gate.event()]).barrier()?;
    queue.fill(&mut x, .., 1)?;
    queue.check()?;
    drop(gate);
    for outcome in [queue.finish(), queue.check(), queue.to_vec(&x).map(drop), queue.finish()] {
        assert!(outcome.is_err_and(|error| error.kind() == ErrorKind::Driver));
    }
    Ok(())
}
