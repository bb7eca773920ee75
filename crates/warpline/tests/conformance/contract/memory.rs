//! The pool: reuse, limits, running out, and how much the primitives take.

use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use warpline::ErrorKind::OutOfMemory;
use warpline::prelude::*;
use warpline::testing::{Disguise, disguise};

use super::child::play;
use super::{keys, odd_ones, plus, running_sums, sorted, wide_sum};
use crate::data::*;
use crate::harness::Outcome;

crate::cases![
    warm_calls_allocate_nothing,
    the_pool_is_inspected_limited_and_trimmed,
    impossible_sizes_are_refused_at_once,
    a_sort_without_scratch_leaves_its_input,
    pools_give_back_before_running_out: Kernels,
    sorts_of_every_width_keep_to_their_memory,
    extra_memory_is_small,
    extra_memory_at_2_to_the_28: HugeGpu,
    a_full_device_recovers: HugeCuda,
];

super::child::scenarios![run_out_once];

const MIB: usize = 1 << 20;

fn warm_calls_allocate_nothing(queue: &Queue) -> Outcome {
    let x = keys(1, large(queue));
    let calls = || {
        let mut v = queue.upload(&x)?;
        plus(&v, 1)?.sort_pairs(&mut v)?;
        running_sums(&v)?.sort()?;
        wide_sum(&odd_ones(&v)?)
    };
    // The second round finds the queue's workspace at its full size.
    calls().and_then(|_| calls())?;
    let warm = queue.memory_usage();
    (0..3).try_for_each(|_| calls().map(drop))?;
    assert!(warm.allocations > 0);
    assert_eq!(queue.memory_usage(), warm);
    Ok(())
}

fn the_pool_is_inspected_limited_and_trimmed(queue: &Queue) -> Outcome {
    let mebibytes = || {
        let usage = queue.memory_usage();
        [usage.in_use, usage.cached, usage.peak].map(|bytes| bytes / MIB)
    };
    let (one, two) = (queue.zeros::<u8>(MIB)?, queue.zeros::<u8>(2 * MIB)?);
    drop(two);
    assert_eq!(mebibytes(), [1, 2, 3]);
    queue.trim_memory();
    assert_eq!(mebibytes(), [1, 0, 1]);

    // Cached blocks make way for one that fits the limit only without them.
    queue.set_memory_limit(Some(4 * MIB));
    drop(queue.zeros::<u8>(2 * MIB)?);
    let three = queue.zeros::<u8>(3 * MIB)?;
    assert_eq!(mebibytes(), [4, 0, 4]);
    let error = queue.zeros::<u8>(1).unwrap_err();
    assert!(
        error.kind() == OutOfMemory && error.to_string().contains("limit is 4194304"),
        "{error}"
    );

    // A block from before the limit was lowered is no way round it.
    queue.set_memory_limit(Some(2 * MIB));
    drop(three);
    assert_fails(queue.zeros::<u8>(3 * MIB), OutOfMemory);
    queue.set_memory_limit(Some(MIB));
    assert_eq!(mebibytes(), [1, 0, 4]);
    queue.set_memory_limit(None);
    assert_eq!(queue.zeros::<u8>(8 * MIB)?.get(8 * MIB - 1)?, one.get(0)?);
    Ok(())
}

fn impossible_sizes_are_refused_at_once(queue: &Queue) -> Outcome {
    let start = Instant::now();
    for len in [1 << 40, 1 << 47, usize::MAX / 8, usize::MAX / 8 + 2, usize::MAX] {
        assert_fails(queue.zeros::<u64>(len), OutOfMemory);
        assert_fails(queue.range(0..len).collect(), OutOfMemory);
    }
    assert!(start.elapsed() < Duration::from_secs(2) && queue.memory_usage().allocations == 0);
    let mut v = queue.upload(&[3u32, 1, 2])?;
    v.sort()?;
    assert_holds(&v, &[1, 2, 3]);
    Ok(())
}

/// The limit rises until the sort works, so that its allocations fail one after another.
fn a_sort_without_scratch_leaves_its_input(queue: &Queue) -> Outcome {
    let (x, y) = (keys(1, 150_001), keys(2, 150_001));
    for with_values in [false, true] {
        let (mut v, mut values, mut refusals) = (queue.upload(&x)?, queue.upload(&y)?, 0);
        queue.trim_memory();
        let held = queue.memory_usage().in_use;
        for room in (0..).step_by(20_000) {
            queue.set_memory_limit(Some(held + room));
            let outcome = if with_values { v.sort_pairs(&mut values) } else { v.sort() };
            queue.set_memory_limit(None);
            if outcome.is_ok() {
                break;
            }
            assert_fails(outcome, OutOfMemory);
            assert!(v.to_vec()? == x && values.to_vec()? == y, "with {room} bytes of room");
            refusals += 1;
        }
        assert!(refusals > 0);
        assert_holds(&v, &sorted(&x));
    }
    Ok(())
}

/// Running out empties every pool of its process, so it has one of its own.
fn pools_give_back_before_running_out(queue: &Queue) -> Outcome {
    play(queue, "run_out_once", &[]).map(drop)
}

fn run_out_once(other: &Queue) -> Outcome {
    let countdown = Arc::new(AtomicUsize::new(0));
    let scarce = Disguise {
        calls_until_failure: countdown.clone(),
        lacks_memory: true,
        ..Disguise::default()
    };
    let queue = Queue::new(&disguise(other.device(), scarce))?;
    let kept = queue.upload(&[1u32, 2, 3])?;
    drop((queue.zeros::<u8>(MIB)?, other.zeros::<u8>(MIB)?));
    let cached = || [&queue, other].map(|queue| queue.memory_usage().cached);
    assert_eq!(cached(), [MIB; 2]);
    countdown.store(1, Ordering::SeqCst);
    assert_eq!(queue.zeros::<u8>(2 * MIB)?.get(MIB)?, 0);
    assert_eq!(cached(), [2 * MIB, 0]);
    assert_holds(&kept, &[1, 2, 3]);

    // A queue and a kernel need memory too.
    countdown.store(1, Ordering::SeqCst);
    Queue::new(queue.device())?;
    assert_eq!(cached(), [0, 0]);
    drop(queue.zeros::<u32>(3)?);
    countdown.store(1, Ordering::SeqCst);
    assert_holds(&plus(&kept, 1)?, &[2, 3, 4]);
    Ok(())
}

fn a_full_device_recovers(queue: &Queue) -> Outcome {
    let mut blocks = Vec::new();
    let error = loop {
        match queue.zeros::<u8>(1 << 30) {
            Ok(block) => blocks.push(block),
            Err(error) => break error,
        }
    };
    assert!(error.kind() == OutOfMemory && blocks.len() >= 3, "{error}");
    blocks.clear();
    let other = Queue::new(queue.device())?;
    assert_eq!(other.zeros::<u8>(2 << 30)?.get(1 << 30)?, 0);
    assert_eq!(queue.memory_usage().cached, 0);
    Ok(())
}

fn extra_memory(queue: &Queue, len: usize) -> Outcome {
    let mut v = running_sums(&plus(&queue.zeros(len)?, 0x9e37_79b9)?)?;
    // What `work` needed beyond its input and its result, as a share of the input.
    let mut share = |work: fn(&mut DeviceVec<u32>) -> warpline::Result<Option<DeviceVec<u32>>>| {
        queue.trim_memory();
        let before = queue.memory_usage().in_use;
        let result = work(&mut v)?.map_or(0, |result| 4 * result.capacity());
        warpline::Result::<_>::Ok(
            (queue.memory_usage().peak - before - result) as f64 / (4 * len) as f64,
        )
    };
    let scan = share(|v| running_sums(v).map(Some))?;
    let sum = share(|v| wide_sum(v).map(|_| None))?;
    let sort = share(|v| v.try_clone()?.sort().map(|()| None))? - 1.0;
    let figures =
        format!("extra memory for {len} keys: sort {sort:.4}, scan {scan:.4}, sum {sum:.4}");
    println!("measured: {}: {figures}", queue.device().backend());
    assert!(sort <= 1.1 && scan <= 0.01 && sum <= 0.01, "{figures}");

    queue.trim_memory();
    queue.set_memory_limit(Some(queue.memory_usage().in_use + 4 * len * 11 / 10));
    v.sort()?;
    assert!(v.is_sorted()?);
    Ok(())
}

fn sorts_of_every_width_keep_to_their_memory(queue: &Queue) -> Outcome {
    fn within<K: Ordered + Ord + Debug>(
        queue: &Queue,
        percent: usize,
        key: fn(u64) -> K,
    ) -> Outcome {
        for len in [9000, 300_000] {
            let x = random(3, len, key);
            let (mut v, room) = (queue.upload(&x)?, size_of_val(&x[..]) * percent / 100 + 32_000);
            queue.trim_memory();
            queue.set_memory_limit(Some(queue.memory_usage().in_use + room));
            v.sort()?;
            queue.set_memory_limit(None);
            assert_holds(&v, &sorted(&x));
        }
        Ok(())
    }
    within(queue, 110, |bits| bits as i8)?;
    within(queue, 130, |bits| bits as u16)?;
    within(queue, 110, |bits| bits)
}

fn extra_memory_is_small(queue: &Queue) -> Outcome {
    extra_memory(queue, if queue.device().is_gpu() { 1 << 24 } else { 1 << 20 })
}

fn extra_memory_at_2_to_the_28(queue: &Queue) -> Outcome {
    extra_memory(queue, 1 << 28)
}
