//! Sixteen threads make mixed, checked calls while a second process keeps the device busy.

use std::thread;
use std::time::Instant;

use warpline::ErrorKind;
use warpline::prelude::*;

use super::child::{Child, play};
use super::{keys, odd_ones, running_sums, serial_sum, sorted, wide_sum};
use crate::data::*;
use crate::harness::Outcome;
use crate::iterators::running;

crate::cases![some_thousand_calls, a_million_calls: HugeGpu];

super::child::scenarios![make_calls, keep_busy];

const THREADS: u64 = 16;
const MANY_CALLS: usize = 1_000_000;

/// A round's steps each feed the next, and only its end waits. Where two processes take turns on a
/// GPU, each wait can cost milliseconds.
const STEPS: u64 = 48;

/// What may be added to the process and the device after the first quarter of the calls.
const SLACK_BYTES: usize = 64 << 20;

fn under_load(queue: &Queue, calls: usize) -> Outcome {
    let calls = calls.to_string();
    let mut neighbour = Child::start(queue, "keep_busy", &[])?;
    neighbour.expect("busy")?;
    print!("{}", play(queue, "make_calls", &[("CALLS", Some(calls.as_ref()))])?);
    neighbour.finish().map(drop)
}

fn some_thousand_calls(queue: &Queue) -> Outcome {
    under_load(queue, 4000)
}

fn a_million_calls(queue: &Queue) -> Outcome {
    under_load(queue, MANY_CALLS)
}

/// Works until its input is closed, which also happens if its parent dies.
fn keep_busy(queue: &Queue) -> Outcome {
    let input = thread::spawn(|| std::io::read_to_string(std::io::stdin()));
    let x = keys(0, if queue.device().is_gpu() { 1 << 22 } else { 1 << 16 });
    let (source, expected) = (queue.upload(&x)?, serial_sum(&x));
    let work = || {
        let mut v = source.try_clone()?;
        v.sort()?;
        wide_sum(&v).map(|sum| assert_eq!(sum, expected))
    };
    work()?;
    println!("busy");
    while !input.is_finished() {
        work()?;
        if !queue.device().is_gpu() {
            // Other cases need the same cores.
            thread::sleep(std::time::Duration::from_millis(50));
        }
    }
    Ok(())
}

/// Makes one round's calls, checks them against serial Rust, and returns their number.
fn round(queue: &Queue, seed: u64) -> warpline::Result<usize> {
    // A few rounds span many tiles.
    let len = if seed % 64 == 5 { 20_000 } else { 1 + mix(seed) as usize % 1000 };
    let mut x = keys(seed, len);
    let (mut v, mut calls) = (queue.upload(&x)?, 3 + 2 * STEPS as usize);
    for step in 0..STEPS {
        let choice = mix(seed * STEPS + step);
        match choice % 8 {
            0..3 => (_, x) = (v.sort()?, sorted(&x)),
            3..6 => (v, x) = (running_sums(&v)?, running(&x, u32::wrapping_add)),
            6 => v = v.try_clone()?,
            _ => {
                v.try_clone()?.sort_pairs(&mut v)?;
                (x, calls) = (sorted(&x), calls + 1);
            }
        }
        // Mixing in the position keeps a later sort from hiding a wrong order.
        let k = (choice >> 32) as u32 | 1;
        let stir = func!(|(at, x): (usize, u32)| (x ^ (x >> 15) ^ at as u32) * k);
        v = v.iter().enumerate().map(stir).collect()?;
        x.iter_mut().zip(0..).for_each(|(x, at)| *x = (*x ^ (*x >> 15) ^ at).wrapping_mul(k));
    }
    match seed % 3 {
        0 => assert_eq!(wide_sum(&v)?, serial_sum(&x)),
        1 => assert_eq!(odd_ones(&v)?.len(), x.iter().filter(|&x| x & 1 == 1).count()),
        // On a shared queue, the error must reach the thread that caused it and no other.
        _ => {
            let divisor = (seed % 2) as u32;
            match v.iter().map(func!(|x: u32| x / divisor)).collect() {
                Ok(_) => assert_eq!(divisor, 1),
                Err(error) => assert_eq!((divisor, error.kind()), (0, ErrorKind::DivisionByZero)),
            }
        }
    }
    assert_holds(&v, &x);
    Ok(calls)
}

/// The bytes that this process holds on the host, and that all processes hold on a CUDA device.
fn footprint(queues: &[Queue]) -> Result<[Option<usize>; 2], Box<dyn std::error::Error>> {
    queues.iter().for_each(Queue::trim_memory);
    assert!(queues.iter().all(|queue| queue.memory_usage().in_use == 0));
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
    let host = kibibytes.map(|text| text.trim().parse::<usize>()).transpose()?;
    let device =
        queues[0].cuda_stream().map(|stream| stream.context().memory_info()).transpose()?;
    Ok([host.map(|host| host << 10), device.map(|memory| memory.total - memory.free)])
}

fn make_calls(queue: &Queue) -> Outcome {
    let wanted: usize = std::env::var("CALLS")?.parse()?;
    // Half of the threads share two queues, and the others have one each.
    let shared = [queue.clone(), Queue::new(queue.device())?];
    let mut queues = Vec::from_iter(shared.into_iter().cycle().take(THREADS as usize / 2));
    while queues.len() < THREADS as usize {
        queues.push(Queue::new(queue.device())?);
    }
    let phase = |first_seed: u64, calls: usize| {
        let work = |queue: &Queue, thread: u64| {
            let (mut made, mut seed) = (0, first_seed + thread);
            while made * (THREADS as usize) < calls {
                made += round(queue, seed).unwrap();
                seed += THREADS;
            }
            made
        };
        thread::scope(|scope| {
            let start = |(queue, thread)| scope.spawn(move || work(queue, thread));
            let threads = Vec::from_iter(queues.iter().zip(0..).map(start));
            threads.into_iter().map(|thread| thread.join().unwrap()).sum::<usize>()
        })
    };
    let start = Instant::now();
    let (early, before) = (phase(0, wanted / 4), footprint(&queues)?);
    let (late, after) = (phase(1 << 32, wanted - wanted / 4), footprint(&queues)?);
    let mebibytes = |bytes: [Option<usize>; 2]| bytes.map(|bytes| bytes.map(|bytes| bytes >> 20));
    println!(
        "measured: {}: {} calls in {:.1?}; MiB on the host and the device went from {:?} to {:?}",
        queue.device().backend(),
        early + late,
        start.elapsed(),
        mebibytes(before),
        mebibytes(after),
    );
    let grew = |kind: usize| after[kind] > before[kind].map(|bytes| bytes + SLACK_BYTES);
    assert!(!grew(0), "the process grew");
    // The device's figure includes other cases' memory, unless this one runs alone.
    assert!(!grew(1) || wanted < MANY_CALLS, "the device's memory grew");
    Ok(())
}
