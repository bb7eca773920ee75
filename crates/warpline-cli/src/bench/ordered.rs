//! The algorithms that put elements in order, or rely on their being in order.

use warpline::Result;
use warpline::prelude::*;

use super::Case;
use super::inputs::{check_all, check_sorted, fingerprint, mix, neighbours};
use super::timer::{Timer, check};
use crate::Outcome;

/// Those that `bench/cub_bench.cu` has too.
pub const PEER_CASES: &[Case] =
    &[("sort_by_u32", sort_by), ("merge_u32", merge), ("histogram_u8", bin_counts)];

pub const CASES: &[Case] = &[
    ("set_union_u32", |t| sets(t, DeviceSlice::set_union, 1)),
    ("set_symmetric_u32", |t| sets(t, DeviceSlice::set_symmetric_difference, 2)),
    ("is_sorted_u32", is_sorted),
    ("select_nth_u32", |t| select(t, |v, index| v.select_nth(index))),
    ("select_nth_by_u32", |t| select(t, |v, index| v.select_nth_by(index, ascending()))),
    ("top_1000_u32", top_k),
    ("segments_of_2_u32", |t| segments(t, 2)),
    ("segments_of_16_u32", |t| segments(t, 16)),
    ("segments_of_1000_u32", |t| segments(t, 1000)),
    ("four_segments_u32", |t| segments(t, t.n / 4)),
    ("histogram_256_f32", |t| histogram(t, 256)),
    ("histogram_65536_f32", |t| histogram(t, 65_536)),
];

fn ascending() -> impl Func<(u32, u32), Output = std::cmp::Ordering> {
    func!(|a: u32, b: u32| a.cmp(&b))
}

fn sort_by(timer: &Timer) -> Outcome<()> {
    let input = timer.uniform_u32()?;
    check_sorted(&*timer.in_place(&input, |v| v.sort_by(ascending()))?, &input)
}

fn sorted_halves(timer: &Timer) -> Result<DeviceVec<u32>> {
    let mut both = timer.uniform_u32()?;
    both.slice_mut(..timer.n / 2)?.sort()?;
    both.slice_mut(timer.n / 2..)?.sort()?;
    Ok(both)
}

fn merge(timer: &Timer) -> Outcome<()> {
    let both = sorted_halves(timer)?;
    let (a, b) = (both.slice(..timer.n / 2)?, both.slice(timer.n / 2..)?);
    check_sorted(&*timer.measure(|| a.merge(&b))?, &both)
}

fn bin_counts(timer: &Timer) -> Outcome<()> {
    let bytes = timer.tabulate(func!(|i: u64| (mix(i / 4) >> (i % 4 * 8)) as u8))?;
    let counts = timer.measure(|| bytes.bin_counts(256))?;
    let by_bin = counts
        .iter()
        .enumerate()
        .map(func!(|(x, count): (usize, usize)| { mix(x as u64) * count as u64 }));
    check(by_bin.sum()? == bytes.iter().map(func!(|x: u8| mix(x as u64))).sum()?)
}

type Set = DeviceSlice<u32>;

/// The result is both inputs, less their intersection so many `times`.
fn sets(
    timer: &Timer,
    combine: fn(&Set, &Set) -> Result<DeviceVec<u32>>,
    times: u64,
) -> Outcome<()> {
    let both = sorted_halves(timer)?;
    let (a, b) = (both.slice(..timer.n / 2)?, both.slice(timer.n / 2..)?);
    let result = timer.measure(|| combine(&a, &b))?;
    let dropped = fingerprint(&*a.set_intersection(&b)?)?.wrapping_mul(times);
    check(result.is_sorted()? && fingerprint(&result)?.wrapping_add(dropped) == fingerprint(&both)?)
}

fn is_sorted(timer: &Timer) -> Outcome<()> {
    let rising = timer.indices()?;
    check(timer.measure(|| rising.is_sorted())?)
}

fn select(timer: &Timer, select: fn(&mut Set, usize) -> Result<u32>) -> Outcome<()> {
    let (input, middle) = (timer.uniform_u32()?, timer.n / 2);
    let v = timer.in_place(&input, |v| select(v, middle))?;
    let median = v.get(middle)?;
    check(fingerprint(&v)? == fingerprint(&input)?)?;
    let is_placed = func!(|(i, x): (usize, u32)| x == median || (i < middle) == (x < median));
    check_all(v.iter().enumerate(), is_placed)
}

fn top_k(timer: &Timer) -> Outcome<()> {
    let mut input = timer.uniform_u32()?;
    let (top, _) = timer.measure(|| input.top_k(1000))?;
    input.sort_descending()?;
    check_all(top.iter().zip(input.iter().take(1000)), func!(|(a, b): (u32, u32)| a == b))
}

fn segments(timer: &Timer, length: usize) -> Outcome<()> {
    let (input, n) = (timer.uniform_u32()?, timer.n);
    let offsets = timer.queue.range(0..n.div_ceil(length) + 1);
    let offsets = offsets.map(func!(|i: usize| (i * length).min(n))).collect()?;
    let v = timer.in_place(&input, |v| v.segmented_sort(&offsets))?;
    let tagged = func!(|(i, x): (usize, u32)| mix(mix((i / length) as u64) + x as u64));
    check(v.iter().enumerate().map(tagged).sum()? == input.iter().enumerate().map(tagged).sum()?)?;
    let rises = func!(|(i, (a, b)): (usize, (u32, u32))| a <= b || (i + 1) % length == 0);
    check_all(neighbours(&v).enumerate(), rises)
}

fn histogram(timer: &Timer, bins: usize) -> Outcome<()> {
    let x = timer.unit_f32()?;
    let counts = timer.measure(|| x.histogram(-1.0..1.0, bins))?;
    let by_bin = func!(|(bin, count): (usize, usize)| mix(bin as u64) * count as u64);
    let by_sample = func!(|x: f32| mix(((x + 1.0) * (bins / 2) as f32) as u64));
    check(counts.iter().enumerate().map(by_bin).sum()? == x.iter().map(by_sample).sum()?)
}
