//! The thorough checks. Together they run every primitive, beside the same work in plain serial Rust.

use std::cmp::Reverse;
use std::fmt::Debug;

use warpline::Result;
use warpline::prelude::*;

use crate::Outcome;
use crate::bench::mix;

/// A name, and a function that checks so many elements.
pub type Check = (&'static str, fn(&Queue, usize) -> Outcome<()>);

pub const CHECKS: &[Check] = &[
    ("map", map),
    ("reduce", reduce),
    ("scan", scan),
    ("filter", filter),
    ("partition", partition),
    ("runs", runs),
    ("histogram", histogram),
    ("scatter", scatter),
    ("sort_u32", |queue, len| sort(queue, len, |bits| bits as u32)),
    ("sort_u64", |queue, len| sort(queue, len, |bits| bits)),
    ("sort_f32", |queue, len| sort(queue, len, |bits| bits as i32 as f32)),
    ("pairs_u32", |queue, len| sort_pairs(queue, len, |bits| bits as u32)),
    ("pairs_u64", |queue, len| sort_pairs(queue, len, |bits| bits)),
    ("argsort", argsort),
    ("sort_by", sort_by),
    ("merge", merge),
    ("select", select),
    ("segments", segments),
    ("group_sum", group_sum),
    ("join", join),
    ("flat_map", flat_map),
];

/// A race may spoil only some runs.
const RUNS: usize = 3;

/// Requires that `call` gives `expected` each time, or says where they first differ.
fn compare<T: PartialEq + Debug>(
    what: &str,
    expected: &[T],
    call: &dyn Fn() -> Result<Vec<T>>,
) -> Outcome<()> {
    for run in 1..=RUNS {
        let got = call()?;
        let difference = match got.iter().zip(expected).position(|(a, b)| a != b) {
            Some(at) => format!("{:?} at index {at}, and not {:?}", got[at], expected[at]),
            None if got.len() != expected.len() => {
                format!("{} elements, and not {}", got.len(), expected.len())
            }
            None => continue,
        };
        return Err(format!("run {run} of {what} gave {difference}").into());
    }
    Ok(())
}

fn random<T>(seed: u64, len: usize, make: impl Fn(u64) -> T) -> Vec<T> {
    (0..len as u64).map(|index| make(mix((seed << 40) + index))).collect()
}

fn words(seed: u64, len: usize) -> Vec<u32> {
    random(seed, len, |bits| bits as u32)
}

/// The sorts take other paths for each of these.
type Spread = (&'static str, fn(u64) -> u64);

const SPREADS: [Spread; 3] = [
    ("uniform keys", |bits| bits),
    ("skewed keys", |bits| bits & mix(bits >> 1) & mix(bits >> 2)),
    ("few distinct keys", |bits| mix(bits % 300)),
];

fn both<A: Element, B: Element>(a: &DeviceSlice<A>, b: &DeviceSlice<B>) -> Result<Vec<(A, B)>> {
    Ok(a.to_vec()?.into_iter().zip(b.to_vec()?).collect())
}

/// Composes two maps `x -> x * a.0 + a.1`, which is associative and does not commute.
#[device_fn]
fn compose(a: (u32, u32), b: (u32, u32)) -> (u32, u32) {
    (a.0.wrapping_mul(b.0), a.1.wrapping_mul(b.0).wrapping_add(b.1))
}

fn affine_maps(len: usize) -> Vec<(u32, u32)> {
    random(1, len, |bits| (bits as u32 | 1, (bits >> 32) as u32))
}

/// The skip puts the loads off their alignment.
fn map(queue: &Queue, len: usize) -> Outcome<()> {
    let x = words(1, len);
    let v = queue.upload(&x)?;
    for skip in [0, 1] {
        let expected = Vec::from_iter(x[skip..].iter().map(|&x| mix(x.into())));
        let hashes = v.iter().skip(skip).map(func!(|x: u32| mix(x as u64)));
        compare("map", &expected, &|| hashes.collect()?.to_vec())?;
    }
    Ok(())
}

fn reduce(queue: &Queue, len: usize) -> Outcome<()> {
    let x = affine_maps(len);
    let v = queue.upload(&x)?;
    let terms = v.iter().map(func!(|x: (u32, u32)| x.1 as u64));
    compare("sum", &[x.iter().map(|x| u64::from(x.1)).sum()], &|| Ok(vec![terms.sum()?]))?;
    compare("reduce", &[x.into_iter().reduce(compose)], &|| {
        Ok(vec![v.iter().reduce(func!(compose))?])
    })
}

fn scan(queue: &Queue, len: usize) -> Outcome<()> {
    let mut x = affine_maps(len);
    let v = queue.upload(&x)?;
    let before =
        |sum: &mut u32, x: &(u32, u32)| Some(std::mem::replace(sum, sum.wrapping_add(x.1)));
    let terms = v.iter().map(func!(|x: (u32, u32)| x.1));
    compare("exclusive_scan", &Vec::from_iter(x.iter().scan(7, before)), &|| {
        terms.exclusive_scan(7, func!(|a: u32, b: u32| a + b))?.to_vec()
    })?;
    (1..len).for_each(|at| x[at] = compose(x[at - 1], x[at]));
    compare("inclusive_scan", &x, &|| v.iter().inclusive_scan(func!(compose))?.to_vec())
}

fn filter(queue: &Queue, len: usize) -> Outcome<()> {
    let x = words(1, len);
    let v = queue.upload(&x)?;
    for limit in [1 << 22, 1 << 31, u32::MAX] {
        let expected = Vec::from_iter(x.iter().copied().filter(|&x| x < limit));
        compare("filter", &expected, &|| {
            v.iter().filter(func!(|x: u32| x < limit)).collect()?.to_vec()
        })?;
    }
    Ok(())
}

/// Compares what `change` makes of a copy of `input`.
fn compare_changed<T: Element + PartialEq + Debug>(
    (queue, what): (&Queue, &str),
    [input, expected]: [&[T]; 2],
    change: &dyn Fn(&mut DeviceVec<T>) -> Result<()>,
) -> Outcome<()> {
    compare(what, expected, &|| {
        let mut v = queue.upload(input)?;
        change(&mut v)?;
        v.to_vec()
    })
}

fn partition(queue: &Queue, len: usize) -> Outcome<()> {
    let x = words(1, len);
    let sides: (Vec<u32>, Vec<u32>) = x.iter().partition(|&x| x % 3 == 0);
    compare_changed((queue, "partition_in_place"), [&x, &[sides.0, sides.1].concat()], &|v| {
        v.partition_in_place(func!(|x: u32| x % 3 == 0)).map(drop)
    })
}

fn sums_of_runs(rows: &[(u32, u32)]) -> Vec<(u32, u32)> {
    let sum = |run: &[(u32, u32)]| run.iter().fold(0, |sum, row| row.1.wrapping_add(sum));
    rows.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, sum(run))).collect()
}

fn runs(queue: &Queue, len: usize) -> Outcome<()> {
    let rows = random(1, len, |bits| (u32::from(bits % 19 == 0), (bits >> 32) as u32));
    let expected = sums_of_runs(&rows);
    let (keys, values): (Vec<u32>, Vec<u32>) = rows.into_iter().unzip();
    let (keys, values) = (queue.upload(&keys)?, queue.upload(&values)?);
    compare("reduce_by_key", &expected, &|| {
        let (firsts, sums) = keys.reduce_by_key(values.iter(), func!(|a: u32, b: u32| a + b))?;
        both(&firsts, &sums)
    })
}

fn histogram(queue: &Queue, len: usize) -> Outcome<()> {
    for bins in [100, 300_000] {
        let (x, mut counts) = (random(1, len, |bits| (bits % bins) as u32), vec![0; bins as usize]);
        x.iter().for_each(|&x| counts[x as usize] += 1);
        let v = queue.upload(&x)?;
        compare("bin_counts", &counts, &|| v.bin_counts(counts.len())?.to_vec())?;
    }
    Ok(())
}

fn scatter(queue: &Queue, len: usize) -> Outcome<()> {
    let (x, mut places) = (words(1, len), Vec::from_iter(0..len as u32));
    (1..len).for_each(|at| places.swap(at, x[at] as usize % (at + 1)));
    let gathered = Vec::from_iter(places.iter().map(|&at| x[at as usize]));
    let (v, places) = (queue.upload(&x)?, queue.upload(&places)?);
    compare("gather", &gathered, &|| v.gather(places.iter())?.to_vec())?;
    let gathered = queue.upload(&gathered)?;
    compare_changed((queue, "scatter"), [&vec![0; len], &x], &|v| {
        v.scatter(places.iter().zip(gathered.iter()))
    })
}

fn sort<T: Number + Debug>(queue: &Queue, len: usize, key: fn(u64) -> T) -> Outcome<()> {
    for (name, spread) in SPREADS {
        let x = random(1, len, |bits| key(spread(bits)));
        let mut expected = x.clone();
        expected.sort_unstable_by(|a, b| a.partial_cmp(b).expect("no key is a NaN"));
        compare_changed((queue, &format!("the sort of {name}")), [&x, &expected], &|v| v.sort())?;
    }
    Ok(())
}

/// Each key with its index, in the order of a stable sort.
fn ranked<T: Ord + Copy>(keys: &[T]) -> Vec<(T, u32)> {
    let mut pairs = Vec::from_iter(keys.iter().copied().zip(0..));
    pairs.sort_unstable();
    pairs
}

fn sort_pairs<T: Number + Ord + Debug>(
    queue: &Queue,
    len: usize,
    key: fn(u64) -> T,
) -> Outcome<()> {
    let indices = Vec::from_iter(0..len as u32);
    for (name, spread) in SPREADS {
        let x = random(1, len, |bits| key(spread(bits)));
        compare(&format!("sort_pairs of {name}"), &ranked(&x), &|| {
            let (mut keys, mut values) = (queue.upload(&x)?, queue.upload(&indices)?);
            keys.sort_pairs(&mut values)?;
            both(&keys, &values)
        })?;
    }
    Ok(())
}

fn argsort(queue: &Queue, len: usize) -> Outcome<()> {
    let x = words(1, len);
    let (v, order) = (queue.upload(&x)?, ranked(&x).into_iter().map(|pair| pair.1 as usize));
    compare("argsort", &Vec::from_iter(order), &|| v.argsort()?.to_vec())
}

/// The low bits show whether ties keep their order.
fn sort_by(queue: &Queue, len: usize) -> Outcome<()> {
    let x = words(1, len);
    let mut expected = x.clone();
    expected.sort_by_key(|x| x >> 12);
    compare_changed((queue, "sort_by"), [&x, &expected], &|v| {
        v.sort_by(func!(|a: u32, b: u32| (a >> 12).cmp(&(b >> 12))))
    })
}

fn sorted<T: Ord>(mut x: Vec<T>) -> Vec<T> {
    x.sort_unstable();
    x
}

fn merge(queue: &Queue, len: usize) -> Outcome<()> {
    let halves = [words(1, len / 3), words(2, len - len / 3)].map(sorted);
    let (a, b) = (queue.upload(&halves[0])?, queue.upload(&halves[1])?);
    compare("merge", &sorted(halves.concat()), &|| a.merge(&b)?.to_vec())
}

/// The indices of the `k` greatest, and of equal ones the earlier, for keys that start at `first`.
fn greatest(keys: &[u32], first: usize, k: usize) -> impl Iterator<Item = usize> + use<> {
    let mut pairs = Vec::from_iter(keys.iter().copied().map(Reverse).zip(first..));
    pairs.sort_unstable();
    pairs.into_iter().take(k).map(|pair| pair.1)
}

fn select(queue: &Queue, len: usize) -> Outcome<()> {
    let (x, k) = (words(1, len), len.min(1000));
    let v = queue.upload(&x)?;
    compare("top_k", &Vec::from_iter(greatest(&x, 0, k)), &|| v.top_k(k)?.1.to_vec())?;
    compare("select_nth", &[sorted(x)[len / 3]], &|| Ok(vec![v.try_clone()?.select_nth(len / 3)?]))
}

/// The segments' lengths run from nothing to an eighth of all.
fn segments(queue: &Queue, len: usize) -> Outcome<()> {
    let (x, mut ends) = (words(1, len), vec![0]);
    while let Some(&end) = ends.last().filter(|&&end| end < len) {
        let bits = mix(ends.len() as u64);
        let most =
            (8 << bits.trailing_zeros().min(20) << bits.leading_zeros().min(6)).min(len / 8 + 2);
        ends.push(len.min(end + (bits >> 24) as usize % most));
    }
    let (v, offsets) = (queue.upload(&x)?, queue.upload(&ends)?);
    let segments = || ends.windows(2).map(|ends| (ends[0], &x[ends[0]..ends[1]]));

    let sums = segments().map(|(_, x)| x.iter().fold(0, |sum, x| x.wrapping_add(sum)));
    compare("segmented_reduce", &Vec::from_iter(sums), &|| {
        v.iter().segmented_reduce(&offsets, 0, func!(|a: u32, b: u32| a + b))?.to_vec()
    })?;
    let best = Vec::from_iter(segments().flat_map(|(first, x)| greatest(x, first, 10)));
    compare("segmented_top_k", &best, &|| v.segmented_top_k(10, &offsets)?.1.to_vec())?;
    let expected = Vec::from_iter(segments().flat_map(|(_, x)| sorted(x.to_vec())));
    compare_changed((queue, "segmented_sort"), [&x, &expected], &|v| v.segmented_sort(&offsets))
}

/// The number of groups decides where they are summed.
fn group_sum(queue: &Queue, len: usize) -> Outcome<()> {
    for groups in [4, 1000, len / 3 + 1] {
        let rows = random(1, len, |bits| ((bits % groups as u64) as u32, (bits >> 32) as u32));
        let (v, expected) = (queue.upload(&rows)?, sums_of_runs(&sorted(rows)));
        compare(&format!("group_sum of {groups} keys"), &expected, &|| {
            let (keys, sums) = v.iter().group_sum()?;
            both(&keys, &sums).map(sorted)
        })?;
    }
    Ok(())
}

/// The right side has each key twice, and half of the left side's rows have no match.
fn join(queue: &Queue, len: usize) -> Outcome<()> {
    let keys = len as u32 / 4 + 1;
    let left =
        Vec::from_iter(random(1, len, |bits| bits as u32 % (2 * keys)).into_iter().zip(0u32..));
    let right = Vec::from_iter((0..2 * keys).map(|row| (row / 2, row)));
    let matches = left.iter().filter(|row| row.0 < keys);
    let expected =
        Vec::from_iter(matches.flat_map(|&(key, row)| [(row, 2 * key), (row, 2 * key + 1)]));
    let (left, right) = (queue.upload(&left)?, queue.upload(&right)?);
    compare("join", &expected, &|| left.iter().join(right.iter())?.to_vec().map(sorted))
}

fn flat_map(queue: &Queue, len: usize) -> Outcome<()> {
    let x = random(1, len, |bits| if bits % 9001 == 0 { 5000 } else { bits as u32 % 3 });
    let expected =
        Vec::from_iter(x.iter().zip(0..).flat_map(|(&n, at)| (0..n).map(move |k| at ^ k)));
    let v = queue.upload(&x)?;
    let expand = func!(|(at, n): (usize, u32)| (0..n).map(move |k| at as u32 ^ k));
    compare("flat_map", &expected, &|| v.iter().enumerate().flat_map(expand)?.collect()?.to_vec())
}
