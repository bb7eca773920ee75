//! Lengths past 2^32, and speed that holds as lengths grow.
//!
//! The data never leaves the device. Plain loops in hand-written C make it, and compare the results
//! with closed forms, so that no check relies on the library's kernels.

use std::time::{Duration, Instant};

use warpline::prelude::*;

use super::by_hand::{Operand, launch};
use super::{odd_ones, running_sums, wide_sum};
use crate::harness::Outcome;

crate::cases![
    the_checks_hold_at_a_small_length: Kernels,
    sorts: HugeGpu,
    scans: HugeGpu,
    filters_reductions_and_argmax: HugeGpu,
    no_index_has_32_bits: HugeGpu,
    time_per_element_is_steady: HugeGpu,
];

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

/// Random-looking bits of the position, to which all 64 of its own contribute.
const NOISE: &str = "(u32)((at * 0x9e3779b97f4a7c15 ^ at >> 7) * 0xbf58476d1ce4e5b9 >> 32)";

/// Being odd, it permutes the numbers below any power of two.
const STRIDE: usize = 2_654_435_761;

fn groups(len: usize) -> usize {
    (len >> 12).clamp(1, 8192)
}

/// A vector with the C expression `value` at each position `at`.
fn generate<T: Element>(queue: &Queue, len: usize, value: &str) -> Fallible<DeviceVec<T>> {
    let x = queue.zeros(len)?;
    // SAFETY: the kernel keeps to the new vector.
    unsafe {
        launch(groups(len), &[Operand::new("x", &x)], &format!("EACH({len}) x[at] = {value};"))
    }?;
    Ok(x)
}

/// Whether the C expression `claim` is true at each position `at` of `x`.
fn holds<T: Element>(x: &DeviceSlice<T>, claim: &str) -> Fallible<bool> {
    let (len, flags) = (x.len(), x.queue().zeros::<u32>(2)?);
    let body = format!(
        "EACH({len}) {{ if (!({claim})) flags[0] = 1; if (at + 1 == {len}) flags[1] = 1; }}"
    );
    // SAFETY: each claim here reads only within `x`, and the kernel writes only the flags.
    unsafe { launch(groups(len), &[Operand::new("x", x), Operand::new("flags", &flags)], &body) }?;
    Ok(flags.to_vec()? == [0, 1])
}

/// The keys are each number below 2^`bits` once, and then the first five again.
fn check_sorts(queue: &Queue, bits: u32) -> Outcome {
    let (len, mask) = ((1 << bits) + 5, (1usize << bits) - 1);
    let key = format!("(at * {STRIDE} & {mask})");
    let mut twice = Vec::from_iter((0..5).map(|at| (at * STRIDE) & mask));
    twice.sort();
    let count_repeats = |relation: &str| {
        let terms =
            twice.iter().zip(1..).map(|(key, rank)| format!("(at {relation} {})", key + rank));
        format!("({})", Vec::from_iter(terms).join(" + "))
    };
    let sorted_key = format!("(at - {})", count_repeats(">="));

    let unsorted = generate::<u32>(queue, len, &key)?;
    let mut keys = unsorted.try_clone()?;
    keys.sort()?;
    let in_order = format!("x[at] == {sorted_key}");
    assert!(holds(&keys, &in_order)?, "sort");
    keys = unsorted;
    queue.trim_memory();

    // A value's lowest bit says whether its key is a repeat, which must stay second.
    let mut values = generate::<u8>(queue, len, &format!("{key} * 2 + (at >> {bits})"))?;
    keys.sort_pairs(&mut values)?;
    assert!(holds(&keys, &in_order)?, "the keys of sort_pairs");
    let stable = format!("x[at] == (u8)({sorted_key} * 2 + {})", count_repeats("=="));
    assert!(holds(&values, &stable)?, "the values of sort_pairs");

    keys.set(len - 2, 0)?;
    assert!(!holds(&keys, &in_order)?, "the check cannot see the last elements");
    Ok(())
}

fn check_scan(queue: &Queue, len: usize) -> Outcome {
    let x = generate(queue, len, NOISE)?;
    let sums = running_sums(&x)?;
    assert!(
        sums.len() == len && holds(&sums, &format!("x[at] - (at ? x[at - 1] : 0) == {NOISE}"))?
    );
    Ok(())
}

fn nonzero(x: &DeviceSlice<u8>) -> warpline::Result<DeviceVec<u8>> {
    x.iter().filter(func!(|x: u8| x != 0)).collect()
}

/// The period is prime, so an index that lost its high bits would read another value.
fn check_filter_sum_and_argmax(queue: &Queue, len: usize) -> Outcome {
    let mut x = generate::<u8>(queue, len, "at % 251")?;
    let kept = nonzero(&x)?;
    assert_eq!(kept.len(), len - len.div_ceil(251));
    assert!(holds(&kept, "x[at] == at % 250 + 1")?);

    let below = |end: usize| (0..end as u64).sum::<u64>();
    let sum = x.iter().map(func!(|x: u8| x as u64)).sum()?;
    assert_eq!(sum, (len / 251) as u64 * below(251) + below(len % 251));

    assert_eq!(x.iter().argmax()?, Some(250));
    x.slice_mut(len - 2..)?.copy_from_host(&[255, 255])?;
    assert_eq!(x.iter().argmax()?, Some(len - 2));
    Ok(())
}

/// Keeps the checks themselves right on machines with no GPU, and gives compute-sanitizer inputs
/// of several tiles.
fn the_checks_hold_at_a_small_length(queue: &Queue) -> Outcome {
    check_sorts(queue, 17)?;
    check_scan(queue, (1 << 17) + 5)?;
    check_filter_sum_and_argmax(queue, (1 << 17) + 5)
}

fn sorts(queue: &Queue) -> Outcome {
    check_sorts(queue, 32)
}

fn scans(queue: &Queue) -> Outcome {
    check_scan(queue, (1 << 32) + 5)
}

fn filters_reductions_and_argmax(queue: &Queue) -> Outcome {
    check_filter_sum_and_argmax(queue, (1 << 32) + 5)
}

/// Each length has its own byte, so that what an earlier one left in memory cannot pass.
fn no_index_has_32_bits(queue: &Queue) -> Outcome {
    for (len, byte) in [((1 << 32) + 5, 1), ((1 << 31) + 5, 2), ((1 << 31) - 1, 3)] {
        let kept = nonzero(&queue.repeat(byte, len).collect()?)?;
        assert_eq!(kept.len(), len);
        assert!(holds(&kept, &format!("x[at] == {byte}"))?, "at a length of {len}");
    }
    Ok(())
}

fn time_per_element_is_steady(queue: &Queue) -> Outcome {
    type Call = fn(&mut DeviceSlice<u32>) -> warpline::Result<()>;
    let calls: [(&str, Call); 5] = [
        ("sort", |x| x.sort()),
        ("scan", |x| running_sums(x).map(drop)),
        ("filter", |x| odd_ones(x).map(drop)),
        ("sum", |x| wide_sum(x).map(drop)),
        ("argmax", |x| x.iter().argmax().map(drop)),
    ];
    let shortest = 1 << 27;
    let source = generate::<u32>(queue, 8 * shortest, NOISE)?;
    let (mut work, mut unsteady) = (source.try_clone()?, Vec::new());
    let mut least = Vec::new();
    for (name, call) in calls {
        let mut picoseconds = Vec::new();
        for len in [1, 2, 4, 8].map(|times| times * shortest) {
            let (mut x, mut best) = (work.slice_mut(..len)?, Duration::MAX);
            for _ in 0..25 {
                x.copy_from(&source.slice(..len)?)?;
                queue.wait()?;
                let start = Instant::now();
                call(&mut x).and_then(|()| queue.wait())?;
                best = best.min(start.elapsed());
            }
            picoseconds.push(best.as_secs_f64() * 1e12 / len as f64);
        }
        let backend = queue.device().backend();
        println!(
            "measured: {backend}: {name}, ps per element as {shortest} doubles: {picoseconds:.2?}"
        );
        picoseconds.sort_by(f64::total_cmp);
        unsteady.extend((picoseconds[3] > 1.2 * picoseconds[0]).then_some(name));
        least.push(picoseconds[0]);
    }
    assert!(unsteady.is_empty(), "these vary by over 20%: {unsteady:?}");
    // Both only read, but the items of `argmax` have padding.
    let [.., sum, argmax] = least[..] else { unreachable!("each call has a time") };
    assert!(
        argmax < 1.5 * sum || !queue.device().is_gpu(),
        "argmax takes {argmax} ps, a sum {sum}"
    );
    Ok(())
}
