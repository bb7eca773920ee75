//! The algorithms that put elements in order, or rely on their being in order.

use warpline::Result;
use warpline::prelude::*;

use super::Kind::{Linear, RandomAccess, Sort, Transfer};
use super::{Case, Made, RUN, Row, Timer, Words, ascending, check, narrowed, same, within};
use crate::Outcome;
use crate::bench::inputs::{check_all, check_sorted, fingerprint, mix, neighbours};

/// Those that `bench/cub_bench.cu` has too.
pub const PEER_CASES: &[Case] =
    &[("sort_by_u32", sort_by), ("merge_u32", merge), ("histogram_u8", bin_counts)];

pub const ROWS: &[Row] = &[
    ("sort_descending", Sort, 4, |t| t.turns(t.shuffled(), &|v| v.sort_descending(), t.falling())),
    ("sort_by_key", Sort, 4, |t| {
        t.turns(t.shuffled(), &|v| v.sort_by_key(func!(|x: u32| !x)), t.falling())
    }),
    ("sort_pairs_descending", Sort, 8, |t| {
        pairs(t, t.shuffled(), &|keys, values| keys.sort_pairs_descending(values), t.falling())
    }),
    ("sort_pairs_by", Sort, 8, |t| {
        pairs(t, t.shuffled(), &|keys, values| keys.sort_pairs_by(values, ascending()), t.indices())
    }),
    ("sort_host", Transfer, 4, |t| {
        let v = t.shuffled()?;
        let (sorted, ()) = t.measure_on(|| v.to_vec(), |host| t.queue.sort_host(host))?;
        same(&t.queue.upload(&sorted)?, t.indices())
    }),
    ("segmented_sort_of_2", Sort, 8, |t| segments(t, 2, Words::segmented_sort)),
    ("segmented_sort_of_16", Sort, 4, |t| segments(t, 16, Words::segmented_sort)),
    ("segmented_sort_of_1000", Sort, 4, |t| segments(t, 1000, Words::segmented_sort)),
    ("segmented_sort_in_four", Sort, 4, |t| segments(t, t.n / 4, Words::segmented_sort)),
    ("segmented_sort_by", Sort, 4, |t| {
        segments(t, RUN, |v, offsets| v.segmented_sort_by(offsets, ascending()))
    }),
    ("segmented_sort_pairs_by", Sort, 8, |t| {
        let (offsets, input) = (t.offsets(RUN)?, t.tabulate(func!(|i: u64| i as u32 ^ 11)));
        let sort = |keys: &mut Words, values: &mut Words| {
            keys.segmented_sort_pairs_by(values, &offsets, ascending())
        };
        pairs(t, input, &sort, t.indices())
    }),
    ("is_permutation", Sort, 8, |t| {
        let other = t.shuffled()?;
        t.answers(&|v| v.is_permutation(&other), true)
    }),
    ("is_sorted", Linear, 4, |t| t.answers(&|v| v.is_sorted(), true)),
    ("is_sorted_by", Linear, 4, |t| t.answers(&|v| v.is_sorted_by(ascending()), true)),
    ("is_sorted_until", Linear, 4, |t| t.answers(&|v| v.is_sorted_until(), t.n)),
    ("merge_in_place", Linear, 4, |t| {
        let both = sorted_halves(t)?;
        check_sorted(&*t.in_place(&both, |v| v.merge_in_place(t.n / 2))?, &both)
    }),
    ("merge_pairs_by", Linear, 8, |t| {
        let (keys, values, half) = (sorted_halves(t)?, sorted_halves(t)?, t.n / 2);
        let (a, b) = (keys.slice(..half)?, keys.slice(half..)?);
        let (of_a, of_b) = (values.slice(..half)?, values.slice(half..)?);
        let (merged, moved) = t.measure(|| a.merge_pairs_by(&of_a, &b, &of_b, ascending()))?;
        check_sorted(&merged, &keys).and(same(&moved, Ok(merged)))
    }),
    ("set_union", Linear, 4, |t| sets(t, Words::set_union, &[Words::set_intersection])),
    ("set_intersection", Linear, 4, |t| sets(t, Words::set_intersection, &[Words::set_union])),
    ("set_difference", Linear, 4, |t| {
        sets(t, Words::set_difference, &[Words::set_intersection, |_, b| b.try_clone()])
    }),
    ("set_symmetric_difference", Linear, 4, |t| {
        sets(t, Words::set_symmetric_difference, &[Words::set_intersection as Combine; 2])
    }),
    ("includes", Linear, 6, |t| {
        let even = t.line(t.n / 2, 0, 2)?;
        t.answers(&|v| v.includes(&even), true)
    }),
    ("lower_bounds", RandomAccess, 8, |t| {
        let (v, queries) = (t.indices()?, t.shuffled()?);
        let places = t.measure(|| v.lower_bounds(queries.iter()))?;
        same(&queries, narrowed(&places))
    }),
    ("upper_bounds", RandomAccess, 8, |t| {
        let (v, queries) = (t.line(t.n, 1, 1)?, t.shuffled()?);
        let places = t.measure(|| v.upper_bounds(queries.iter()))?;
        same(&queries, narrowed(&places))
    }),
    ("equal_range", RandomAccess, 4, |t| t.answers(&|v| v.equal_range(5), 5..6)),
    ("binary_search", RandomAccess, 4, |t| t.answers(&|v| v.binary_search(5), Ok(5))),
    ("partition_point", RandomAccess, 4, |t| t.answers(&|v| v.partition_point(within(0, 5)), 5)),
    ("select_nth", Linear, 4, |t| select(t, |v, index| v.select_nth(index))),
    ("select_nth_by", Linear, 4, |t| select(t, |v, index| v.select_nth_by(index, ascending()))),
    ("top_1000", Linear, 4, |t| extremes(t, |v| Ok(v.top_k(1000)?.0), Words::sort_descending)),
    ("bottom_1000", Linear, 4, |t| extremes(t, |v| Ok(v.bottom_k(1000)?.0), Words::sort)),
    ("histogram_256_f32", Linear, 4, |t| histogram(t, 256, &|x| x.histogram(-1.0..1.0, 256))),
    ("histogram_65536_f32", RandomAccess, 4, |t| {
        histogram(t, 65_536, &|x| x.histogram(-1.0..1.0, 65_536))
    }),
    ("histogram_with_edges_f32", Linear, 4, |t| {
        let edges = t.queue.upload(&Vec::from_iter((0..=256).map(|i| i as f32 / 128.0 - 1.0)))?;
        histogram(t, 256, &|x| x.histogram_with_edges(&edges))
    }),
];

/// Times `sort` of two copies of `input`, and requires that both end up as `right`.
fn pairs(
    timer: &Timer,
    input: Made,
    sort: &dyn Fn(&mut Words, &mut Words) -> Result<()>,
    right: Made,
) -> Outcome<()> {
    let input = input?;
    let copies = || Ok((input.try_clone()?, input.try_clone()?));
    let ((keys, values), ()) = timer.measure_on(copies, |(keys, values)| sort(keys, values))?;
    same(&keys, right).and(same(&keys, Ok(values)))
}

fn sort_by(timer: &Timer) -> Outcome<()> {
    let input = timer.uniform_u32()?;
    check_sorted(&*timer.in_place(&input, |v| v.sort_by(ascending()))?, &input)
}

fn sorted_halves(timer: &Timer) -> Made {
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

type Combine = fn(&Words, &Words) -> Made;

/// The results of `combine` and of the `rest` together are both inputs.
fn sets(timer: &Timer, combine: Combine, rest: &[Combine]) -> Outcome<()> {
    let both = sorted_halves(timer)?;
    let (a, b) = (both.slice(..timer.n / 2)?, both.slice(timer.n / 2..)?);
    let result = timer.measure(|| combine(&a, &b))?;
    let mut together = fingerprint(&result)?;
    for other in rest {
        together = together.wrapping_add(fingerprint(&*other(&a, &b)?)?);
    }
    check(result.is_sorted()? && together == fingerprint(&both)?)
}

fn select(timer: &Timer, select: fn(&mut Words, usize) -> Result<u32>) -> Outcome<()> {
    let (input, middle) = (timer.uniform_u32()?, timer.n / 2);
    let v = timer.in_place(&input, |v| select(v, middle))?;
    let median = v.get(middle)?;
    check(fingerprint(&v)? == fingerprint(&input)?)?;
    let is_placed = func!(|(i, x): (usize, u32)| x == median || (i < middle) == (x < median));
    check_all(v.iter().enumerate(), is_placed)
}

fn extremes(
    timer: &Timer,
    pick: fn(&Words) -> Made,
    sort: fn(&mut Words) -> Result<()>,
) -> Outcome<()> {
    let mut input = timer.uniform_u32()?;
    let picked = timer.measure(|| pick(&input))?;
    sort(&mut input)?;
    input.truncate(1000);
    same(&picked, Ok(input))
}

type Offsets = DeviceSlice<usize>;

fn segments(
    timer: &Timer,
    length: usize,
    sort: fn(&mut Words, &Offsets) -> Result<()>,
) -> Outcome<()> {
    let (input, offsets) = (timer.uniform_u32()?, timer.offsets(length)?);
    let v = timer.in_place(&input, |v| sort(v, &offsets))?;
    let tagged = func!(|(i, x): (usize, u32)| mix(mix((i / length) as u64) + x as u64));
    check(v.iter().enumerate().map(tagged).sum()? == input.iter().enumerate().map(tagged).sum()?)?;
    let rises = func!(|(i, (a, b)): (usize, (u32, u32))| a <= b || (i + 1) % length == 0);
    check_all(neighbours(&v).enumerate(), rises)
}

type Counts = Result<DeviceVec<usize>>;

fn histogram(
    timer: &Timer,
    bins: usize,
    count: &dyn Fn(&DeviceSlice<f32>) -> Counts,
) -> Outcome<()> {
    let x = timer.unit_f32()?;
    let counts = timer.measure(|| count(&x))?;
    let by_bin = func!(|(bin, count): (usize, usize)| mix(bin as u64) * count as u64);
    let by_sample = func!(|x: f32| mix(((x + 1.0) * (bins / 2) as f32) as u64));
    check(counts.iter().enumerate().map(by_bin).sum()? == x.iter().map(by_sample).sum()?)
}
