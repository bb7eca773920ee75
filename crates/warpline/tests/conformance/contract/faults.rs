//! A driver that fails gives a typed error, and no leak, panic or hang.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use warpline::ErrorKind;
use warpline::prelude::*;
use warpline::testing::{Disguise, disguise};

use super::by_hand::{Operand, launch};
use super::child::play;
use super::{keys, odd_ones, plus, serial_sum, sorted, wide_sum};
use crate::data::*;
use crate::harness::Outcome;

crate::cases![
    each_driver_call_can_fail: Kernels,
    a_lost_context_says_so_at_once: Cuda,
];

super::child::scenarios![fail_each_call, lose_the_context];

/// The cache is off, so that building is among the calls.
fn each_driver_call_can_fail(queue: &Queue) -> Outcome {
    play(queue, "fail_each_call", &[("WARPLINE_CACHE_DIR", Some("".as_ref()))]).map(drop)
}

/// Uploads, sorts and downloads. A failed sort must leave only keys that it was given.
fn round_trip(queue: &Queue, x: &[u32], expected: &[u32]) -> warpline::Result<()> {
    let mut v = queue.upload(x)?;
    v.sort().inspect_err(|_| {
        assert!(v.to_vec().unwrap().iter().all(|key| expected.binary_search(key).is_ok()));
    })?;
    assert_same(&v.to_vec()?, expected);
    assert_eq!(wide_sum(&v)?, serial_sum(x));
    queue.wait()
}

fn fail_each_call(queue: &Queue) -> Outcome {
    let countdown = Arc::new(AtomicUsize::new(0));
    let faulty = Disguise { calls_until_failure: countdown.clone(), ..Disguise::default() };
    let device = disguise(queue.device(), faulty);
    let x = keys(1, 30_011);
    let (expected, mut failed) = (sorted(&x), BTreeSet::new());
    // The first sweep meets the calls that only a cold device makes, so it must not warm it early.
    for retries in [false, true] {
        for call in 1.. {
            // Each stream holds the countdown, so its count shows one that is never freed.
            let holders = Arc::strong_count(&countdown);
            countdown.store(call, SeqCst);
            let queue = Queue::new(&device);
            let outcome = queue.clone().and_then(|queue| round_trip(&queue, &x, &expected));
            if countdown.swap(0, SeqCst) > 0 {
                outcome?;
                break;
            }
            let error = outcome.expect_err("the failure was swallowed");
            assert_eq!(error.kind(), ErrorKind::Driver, "{error}");
            failed.insert(error.to_string().replace("injected failure of ", ""));
            if retries {
                let queue = queue.or_else(|_| Queue::new(&device))?;
                round_trip(&queue, &x, &expected)?;
                queue.trim_memory();
                assert_eq!(queue.memory_usage().in_use, 0, "after {error}");
                drop(queue);
                assert_eq!(Arc::strong_count(&countdown), holders, "after {error}");
            }
        }
    }
    for call in "open new_stream allocate upload build fill launch download wait".split(' ') {
        assert!(failed.contains(call), "{call} is not among {failed:?}");
    }
    Ok(())
}

fn a_lost_context_says_so_at_once(queue: &Queue) -> Outcome {
    assert_eq!(play(queue, "lose_the_context", &[])?, "", "drops must be quiet");
    Ok(())
}

fn lose_the_context(queue: &Queue) -> Outcome {
    let (x, other) = (keys(1, 1 << 20), Queue::new(queue.device())?);
    let (mut v, mut w) = (queue.upload(&x)?, other.upload(&x)?);
    type Call = fn(&mut DeviceVec<u32>) -> warpline::Result<()>;
    let calls: [Call; 10] = [
        |v| v.queue().wait(),
        |v| v.sort(),
        |v| plus(v, 1).map(drop),
        |v| odd_ones(v).map(drop),
        |v| wide_sum(v).map(drop),
        |v| v.to_vec().map(drop),
        |v| v.set(0, 1),
        |v| v.try_clone().map(drop),
        |v| v.queue().zeros::<u8>(12_345).map(drop),
        |v| Queue::new(v.queue().device()).map(drop),
    ];
    calls.iter().try_for_each(|call| call(&mut v))?;
    // SAFETY: the kernel touches no memory.
    unsafe { launch(1, &[Operand::new("x", &v)], "__trap();") }?;

    let start = Instant::now();
    for call in calls {
        for vector in [&mut v, &mut w] {
            let error = call(vector).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::DeviceLost, "{error}");
            assert!(error.to_string().contains("restart the process"), "{error}");
        }
    }
    queue.trim_memory();
    drop((v, w, other));
    assert!(start.elapsed() < Duration::from_secs(5), "it took {:?}", start.elapsed());
    assert_eq!(wide_sum(&Queue::new(&Device::find("host")?)?.upload(&x)?)?, serial_sum(&x));
    Ok(())
}
