//! Sorts and queries 16 million keys, and compares the answers and times with `std`'s.
//!
//! `cargo run --release --example quickstart`

use std::time::{Duration, Instant};

use warpline::Result;
use warpline::prelude::*;

const LEN: u64 = 16_000_000;

fn main() -> Result<()> {
    let queue = Queue::global()?;
    println!("{LEN} keys on {}", queue.device());
    let mut host_keys: Vec<u32> = (0..LEN).map(scramble).collect();
    let unsorted = queue.upload(&host_keys)?;
    println!("{:24}{:>12}{:>12}{:>12}", "", "first call", "next call", "std");

    compare(
        "position of the largest",
        || unsorted.iter().argmax(),
        || (0..host_keys.len()).rev().max_by_key(|&index| host_keys[index]),
    )?;

    // The closures read `limit` from here. Filter, map and sum become one kernel.
    let limit = 1u32 << 20;
    compare(
        "sum of small squares",
        || {
            let small = unsorted.iter().filter(func!(|x: u32| x < limit));
            small.map(func!(|x: u32| x as u64 * x as u64)).sum()
        },
        || host_keys.iter().filter(|&&x| x < limit).map(|&x| u64::from(x).pow(2)).sum(),
    )?;

    let mut keys = unsorted.try_clone()?;
    let mut sort = || {
        keys.copy_from(&unsorted)?;
        queue.wait()?;
        // A sort only queues its work, so its time includes a wait.
        let (sorted, time) = timed(|| keys.sort().and_then(|()| queue.wait()));
        sorted.map(|()| time)
    };
    print_times("sort", [sort()?, sort()?, timed(|| host_keys.sort_unstable()).1]);
    assert!(keys.to_vec()? == host_keys, "the sorts differ");

    println!("Every answer agrees with std's. A first call may include compiling its kernel.");
    Ok(())
}

/// Asks the device twice and `std` once, and requires one answer.
fn compare<T: PartialEq + std::fmt::Debug>(
    name: &str,
    on_device: impl Fn() -> Result<T>,
    with_std: impl FnOnce() -> T,
) -> Result<()> {
    let (first, next, (expected, std_time)) =
        (timed(&on_device), timed(&on_device), timed(with_std));
    assert_eq!(first.0?, expected, "{name}");
    assert_eq!(next.0?, expected, "{name}");
    print_times(name, [first.1, next.1, std_time]);
    Ok(())
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

fn print_times(name: &str, times: [Duration; 3]) {
    let columns = times.map(|time| format!("{:9.2} ms", time.as_secs_f64() * 1e3));
    println!("{name:24}{}", columns.concat());
}

/// A random-looking key for each index.
fn scramble(index: u64) -> u32 {
    let product = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((product ^ (product >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
}
