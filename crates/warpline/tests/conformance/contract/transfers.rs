//! Pinned transfers, completions, and queues that wait for each other on the device.

use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::thread;
use std::time::{Duration, Instant};

use warpline::ErrorKind::{Driver, OutOfBounds, OutOfMemory};
use warpline::prelude::*;
use warpline::testing::{Disguise, disguise};
use warpline::{PinnedVec, opencl};

use super::child::play;
use super::{keys, plus, serial_plus};
use crate::data::*;
use crate::harness::{Outcome, is_small};

crate::cases![
    pinned_transfers_keep_the_order_of_the_calls,
    pinned_vectors_may_go_in_flight,
    bad_ranges_change_nothing,
    copies_reach_every_queue,
    a_batch_keeps_its_failure,
    each_call_of_a_transfer_can_fail: Kernels,
    the_host_does_not_wait: Kernels,
    transfers_overlap: HugeGpu,
];

super::child::scenarios![call_behind_a_gate];

fn pinned(queue: &Queue, x: &[u32]) -> warpline::Result<PinnedVec<u32>> {
    let mut host = queue.pinned(0, x.len())?;
    host.slice_mut(..)?.copy_from_slice(x);
    Ok(host)
}

fn host_queue() -> warpline::Result<Queue> {
    Queue::new(&Device::find("host")?)
}

/// Random reads, writes and round trips of overlapping ranges, on three queues and the host's.
fn pinned_transfers_keep_the_order_of_the_calls(queue: &Queue) -> Outcome {
    let device = queue.device();
    let queues = [queue.clone(), Queue::new(device)?, Queue::new(device)?, host_queue()?];
    let mut model = keys(1, large(queue));
    let (len, mut host) = (model.len(), pinned(queue, &model)?);
    for step in 0..if is_small() { 20 } else { 200 } {
        let draw = |salt: u64, below: usize| mix(8 * step + salt) as usize % below;
        let count = [0, 1, draw(0, len)][draw(1, 6).min(2)];
        let (from, to) = (draw(2, len - count + 1), draw(3, len - count + 1));
        let (source, queue) = (from..from + count, &queues[draw(4, 7) / 2]);
        match draw(5, 8) {
            0 => assert_same(host.slice(source.clone())?, &model[source]),
            1 => {
                host.slice_mut(source.clone())?.fill(step as u32);
                model[source].fill(step as u32);
            }
            2 => {
                let mut v = queue.zeros(count + 1)?;
                v.slice_mut(1..)?.copy_from_pinned(&host, from)?;
                v.slice(1..)?.copy_to_pinned(&mut host, to)?;
                model.copy_within(source, to);
            }
            _ => {
                plus(&queue.upload_pinned(&host, source.clone())?, 1)?
                    .copy_to_pinned(&mut host, to)?;
                let sums = serial_plus(&model[source], 1);
                model[to..to + count].copy_from_slice(&sums);
            }
        }
    }
    assert_same(host.slice(..)?, &model);
    Ok(())
}

fn pinned_vectors_may_go_in_flight(queue: &Queue) -> Outcome {
    let x = keys(2, large(queue));
    let endings: [fn(PinnedVec<u32>); 3] =
        [drop, std::mem::forget, |host| thread::spawn(|| drop(host)).join().unwrap()];
    for end in endings {
        let (source, mut target) = (pinned(queue, &x)?, queue.pinned(0, x.len())?);
        let v = queue.upload_pinned(&source, ..)?;
        end(source);
        v.copy_to_pinned(&mut target, 0)?;
        end(target);
        // These take whatever memory is free.
        let others = [queue.pinned(7u32, x.len())?, queue.pinned(7, x.len())?];
        assert_holds(&v, &x);
        for other in others {
            assert!(other.slice(..)?.iter().all(|&x| x == 7));
        }
    }
    // A transfer needs nothing of its vector or its queue.
    let mut target = queue.pinned(0, x.len())?;
    Queue::new(queue.device())?.upload(&x)?.copy_to_pinned(&mut target, 0)?;
    assert_same(target.slice(..)?, &x);
    Ok(())
}

fn bad_ranges_change_nothing(queue: &Queue) -> Outcome {
    let (mut host, mut v) = (pinned(queue, &[1, 2, 3])?, queue.upload(&[8, 9])?);
    for start in [2, 4, usize::MAX] {
        assert_fails(v.copy_from_pinned(&host, start), OutOfBounds);
        assert_fails(v.copy_to_pinned(&mut host, start), OutOfBounds);
    }
    assert_fails(queue.upload_pinned(&host, 1..=3), OutOfBounds);
    assert_fails(host.slice(4..), OutOfBounds);
    assert_fails(queue.pinned(0u64, usize::MAX / 4), OutOfMemory);
    assert_fails(queue.pinned(0u8, 1 << 50), OutOfMemory);
    queue.set_memory_limit(Some(queue.memory_usage().in_use));
    assert_fails(queue.upload_pinned(&host, ..), OutOfMemory);
    assert_fails(host_queue()?.upload(&[1u32])?.copy_to(queue), OutOfMemory);
    assert_eq!((host.slice(..)?, &*v.to_vec()?), (&[1, 2, 3][..], &[8, 9][..]));
    assert!(queue.pinned((1u8, 2f32), 0)?.slice(..)?.is_empty());
    Ok(())
}

fn copies_reach_every_queue(queue: &Queue) -> Outcome {
    // A disguise makes a second device of the same hardware.
    let twin = Queue::new(&disguise(queue.device(), Disguise::default()))?;
    // The longest crosses between devices in two pieces.
    let mut long = vec![7u32; if is_small() { 9_001 } else { (16 << 20) + 77 }];
    (0..long.len()).step_by(251).for_each(|at| long[at] = at as u32);
    let v = queue.upload(&long)?;
    for other in [queue.clone(), Queue::new(queue.device())?, host_queue()?, twin] {
        for range in [0..0, 3..1000, 1..long.len()] {
            let there = v.slice(range.clone())?.copy_to(&other)?;
            assert_eq!(there.queue(), &other);
            assert!(there.copy_to(queue)?.to_vec()? == long[range]);
        }
        other.wait_for(&queue.completion()?)?;
        block_on(other.completion()?)?;
    }
    Ok(())
}

fn a_batch_keeps_its_failure(queue: &Queue) -> Outcome {
    let (table, other) = (queue.upload(&[5u32, 6])?, Queue::new(queue.device())?);
    for (indices, is_good) in [([1, 0], true), ([1, 2], false), ([1, 0], true)] {
        let (source, mut target) = (pinned(queue, &indices)?, queue.pinned(0, 2)?);
        let outcome = queue.batch(|| {
            let mut v = queue.upload_pinned(&source, ..)?;
            v.map_in_place(func!(|at: u32| table[at as usize]))?;
            let end = queue.completion()?;
            thread::scope(|scope| scope.spawn(|| end.wait()).join().unwrap())
                .expect("not its failure");
            assert_eq!(end.wait().is_ok(), is_good);
            // Neither another queue nor an ignored error takes the failure away.
            let _ = v.copy_to(&other).and_then(|copy| copy.copy_to_pinned(&mut target, 0));
            Ok(())
        });
        other.wait()?;
        match is_good {
            true => assert_eq!((outcome?, target.slice(..)?), ((), &[6, 5][..])),
            false => assert_fails(outcome, OutOfBounds),
        }
    }
    Ok(())
}

fn each_call_of_a_transfer_can_fail(queue: &Queue) -> Outcome {
    let countdown = Arc::new(AtomicUsize::new(0));
    let faulty = Disguise { calls_until_failure: countdown.clone(), ..Disguise::default() };
    let device = disguise(queue.device(), faulty);
    let (first, second, x) = (Queue::new(&device)?, Queue::new(&device)?, keys(3, 9_001));
    let (source, mut target) = (pinned(&first, &x)?, first.pinned(0, x.len())?);
    let mut trip = || {
        first.upload_pinned(&source, ..)?.copy_to(&second)?.copy_to_pinned(&mut target, 0)?;
        target.slice_mut(..).map(|arrived| (arrived == x, arrived.fill(1)).0)
    };
    for call in 1.. {
        assert!(trip()?);
        countdown.store(call, SeqCst);
        let outcome = trip();
        if countdown.swap(0, SeqCst) > 0 {
            assert!(outcome? && call > 8, "after {call} calls");
            break;
        }
        assert_fails(outcome, Driver);
    }
    Ok(())
}

pub(super) fn block_on<T>(future: impl IntoFuture<Output = T>) -> T {
    struct Bell(mpsc::Sender<()>);

    impl Wake for Bell {
        fn wake(self: Arc<Self>) {
            let _ = self.0.send(());
        }
    }

    let ((bell, rung), mut future) = (mpsc::channel(), pin!(future.into_future()));
    let waker = Waker::from(Arc::new(Bell(bell)));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => rung.recv_timeout(Duration::from_secs(60)).expect("a wake-up"),
        }
    }
}

/// Holds a queue's work back until the sender is dropped. It gives up after a while, so that a call
/// which waits fails its test and does not hang.
fn gate(queue: &Queue) -> Result<mpsc::Sender<()>, Box<dyn std::error::Error>> {
    let (key, opened) = mpsc::channel();
    let hold = move || _ = opened.recv_timeout(Duration::from_secs(10));
    if let Some(stream) = queue.cuda_stream() {
        stream.on_complete(move |_| hold())?;
    } else if let Some(queue) = queue.opencl_queue() {
        let event = opencl::UserEvent::new(queue.context())?;
        queue.after([event.event()]).barrier()?;
        thread::spawn(move || (hold(), event.complete()));
    }
    Ok(key)
}

/// A closed gate would stall other cases on CUDA, so this has a process of its own.
fn the_host_does_not_wait(queue: &Queue) -> Outcome {
    play(queue, "call_behind_a_gate", &[]).map(drop)
}

fn call_behind_a_gate(queue: &Queue) -> Outcome {
    let (x, other, free) =
        (keys(4, 1 << 18), Queue::new(queue.device())?, Queue::new(queue.device())?);
    let (source, mut target) = (pinned(queue, &x)?, queue.pinned(0, x.len())?);
    let (mut spare, early) = (queue.pinned(0, 8)?, free.upload(&[5u32; 8])?);
    // The first round compiles and allocates.
    for is_gated in [false, true] {
        let key = is_gated.then(|| gate(queue)).transpose()?;
        let gate_end = queue.completion()?;
        let report = |call: &str| {
            assert!(!is_gated || !gate_end.is_complete().unwrap(), "{call} waited");
        };
        let mut v = queue.upload_pinned(&source, ..)?;
        report("a pinned upload");
        for k in 0..8u32 {
            let table = [k; 256];
            v.map_in_place(func!(|x: u32| x + table[200]))?;
        }
        report("a large capture");
        let mut w = v.copy_to(&other)?;
        w.copy_from(&plus(&v, 1)?)?;
        report("a call on two queues");
        w.copy_to_pinned(&mut target, 0)?;
        report("a pinned download");

        // Other queues, and other ranges, go on meanwhile.
        early.copy_to_pinned(&mut spare, 0)?;
        assert_eq!(spare.slice(..)?, [5; 8]);
        assert_eq!(source.slice(..)?, x);
        report("another queue");

        free.wait_for(&other.completion()?)?;
        let end = free.completion()?;
        let mut future = end.clone().into_future();
        if is_gated {
            thread::sleep(Duration::from_millis(50));
            assert!(!end.is_complete()?, "a queue did not wait for another");
            assert!(pin!(&mut future).poll(&mut Context::from_waker(Waker::noop())).is_pending());
        }
        thread::spawn(move || (thread::sleep(Duration::from_millis(20)), key));
        block_on(future)?;
        assert!(end.is_complete()?);
        assert_same(target.slice(..)?, &serial_plus(&x, 29));
    }
    Ok(())
}

/// Streams 1 GiB through a kernel that takes about as long as a transfer, on one queue and on three.
fn transfers_overlap(queue: &Queue) -> Outcome {
    const CHUNK: usize = 1 << 23;
    const CHUNKS: usize = 32;
    let queues = [queue.clone(), Queue::new(queue.device())?, Queue::new(queue.device())?];
    let mut source = queue.pinned(0u32, CHUNK * CHUNKS)?;
    let (mut target, x) = (queue.pinned(0, source.len())?, keys(5, CHUNK));
    source.slice_mut(..)?.chunks_mut(CHUNK).for_each(|chunk| chunk.copy_from_slice(&x));
    let mut vectors =
        queues.iter().map(|queue| queue.zeros(CHUNK)).collect::<Result<Vec<_>, _>>()?;
    let mut time = |[up, rounds, down]: [u32; 3], queues: usize| {
        let mut best = f64::MAX;
        for _ in 0..4 {
            let start = Instant::now();
            for chunk in 0..CHUNKS {
                let v = &mut vectors[chunk % queues];
                if up > 0 {
                    v.copy_from_pinned(&source, chunk * CHUNK)?;
                }
                if rounds > 0 {
                    v.map_in_place(func!(|x: u32| {
                        let mut x = x;
                        for _ in 0..rounds {
                            x = x * x + 1;
                        }
                        x
                    }))?;
                }
                if down > 0 {
                    v.copy_to_pinned(&mut target, chunk * CHUNK)?;
                }
            }
            vectors.iter().try_for_each(|v| v.queue().wait())?;
            best = best.min(start.elapsed().as_secs_f64() * 1e3);
        }
        warpline::Result::<_>::Ok(best)
    };
    let (up, down) = (time([1, 0, 0], 1)?, time([0, 0, 1], 1)?);
    let rounds = (1000.0 * up / time([0, 1000, 0], 1)?) as u32 + 1;
    let kernel = time([0, rounds, 0], 1)?;
    let (both, with_kernel) = (time([1, 0, 1], 3)?, time([1, rounds, 0], 3)?);
    let (serial, all) = (time([1, rounds, 1], 1)?, time([1, rounds, 1], 3)?);
    println!(
        "measured: ms for 1 GiB: up {up:.1}, kernel {kernel:.1}, down {down:.1}, all on one queue \
         {serial:.1}; on three, up and down {both:.1}, up and kernel {with_kernel:.1}, all {all:.1}"
    );
    for at in (0..target.len()).step_by(100_003) {
        let expected = (0..rounds).fold(x[at % CHUNK], |x, _| x.wrapping_mul(x).wrapping_add(1));
        assert_eq!(target.slice(at..=at)?, [expected]);
    }
    // With no overlap each ratio would be 1. The two directions slow each other down.
    assert!(both < 0.92 * (up + down) && with_kernel < 0.7 * (up + kernel) && all < 0.7 * serial);
    Ok(())
}
