//! `group_reduce`, `group_sum` and `distinct`.

use std::collections::BTreeMap;
use std::fmt::Debug;

use warpline::ErrorKind;
use warpline::containers::hash_key;
use warpline::half::f16;
use warpline::prelude::*;

use super::{cramped, many, sorted};
use crate::data::{assert_fails, assert_holds, assert_same, mix, random};
use crate::harness::Outcome;

crate::cases![
    few_and_many_keys,
    any_spread_of_keys,
    random_inputs,
    wide_sums_carry,
    extremes_and_narrow_sums,
    float_sums_stay_close,
    hashes_spread,
    large_rows_are_sorted,
    memory_follows_the_result,
    failures_are_reported,
];

/// Requires the groups that a serial loop makes of `rows`.
#[track_caller]
fn assert_groups<K: Element + Ord + Debug, V: Element + PartialEq + Debug>(
    (keys, values): (DeviceVec<K>, DeviceVec<V>),
    rows: impl IntoIterator<Item = (K, V)>,
    op: impl Fn(V, V) -> V,
) {
    let mut expected = BTreeMap::new();
    for (key, value) in rows {
        expected.entry(key).and_modify(|total| *total = op(*total, value)).or_insert(value);
    }
    assert_eq!(keys.len(), values.len());
    let mut actual =
        Vec::from_iter(keys.to_vec().unwrap().into_iter().zip(values.to_vec().unwrap()));
    actual.sort_by_key(|(key, _)| *key);
    assert_same(&actual, &Vec::from_iter(expected));
}

/// All three calls, on a slice that is not aligned.
fn check(queue: &Queue, keys: &[u64]) -> Outcome {
    let values = random(1, keys.len(), |bits| bits);
    let rows = || keys.iter().copied().zip(values.iter().copied());
    let (k, v) = (queue.upload(&[&[0], keys].concat())?, queue.upload(&values)?);
    let chain = k.slice(1..)?.iter().zip(v.iter());
    assert_groups(chain.group_sum()?, rows(), u64::wrapping_add);
    // This shows a value that is lost or taken twice, and needs no identity.
    let totals = chain.group_reduce(func!(|a: u64, b: u64| a + b + 1))?;
    assert_groups(totals, rows(), |a, b| a.wrapping_add(b).wrapping_add(1));
    let expected = Vec::from_iter(std::collections::BTreeSet::from_iter(keys.iter().copied()));
    assert_same(&sorted(&k.slice(1..)?.iter().distinct()?)?, &expected);
    Ok(())
}

/// Short enough for the checkers, and launches every kernel.
fn few_and_many_keys(queue: &Queue) -> Outcome {
    let queue = &cramped(queue)?;
    check(queue, &random(2, 3000, |bits| bits % 5))?;
    check(queue, &random(3, 6000, |bits| if bits % 3 == 0 { 7 } else { bits }))
}

fn any_spread_of_keys(queue: &Queue) -> Outcome {
    let len = many(queue) as u64;
    let spreads: [&dyn Fn(u64) -> u64; 9] = [
        &|_| u64::MAX,
        &|i| i,
        &|i| i << 44,
        &|i| mix(i) % 4,
        &|i| mix(i) % 1000,
        &|i| i / 4,
        // A few keys have most rows, and most keys have one.
        &|i| len / (1 + mix(i) % len) + if i % 2 == 0 { 0 } else { i },
        // A sample of the start, or one with a stride, sees a single key.
        &|i| if i < len * 3 / 4 { 0 } else { i },
        &|i| if i % 2 == 0 { 0 } else { i },
    ];
    for queue in [queue, &cramped(queue)?] {
        for spread in spreads {
            check(queue, &Vec::from_iter((0..len).map(spread)))?;
        }
    }
    Ok(())
}

fn random_inputs(queue: &Queue) -> Outcome {
    let small = cramped(queue)?;
    for (seed, len) in
        (0..).zip([0, 1, 2, 255, 256, 257, 3583, 3585, 4095, 4096, 4097, 20_000, 70_001])
    {
        let count = 1 + mix(seed) % (1 << (mix(seed + 99) % 18));
        let keys = random(seed, len, |bits| mix(bits % count));
        check(queue, &keys)?;
        check(&small, &keys)?;
    }
    Ok(())
}

/// Atomics do the first two operators. The third has a minimum that is too wide for them.
fn extremes_and_narrow_sums(queue: &Queue) -> Outcome {
    type Summary = (i16, i8, u32, i32, u16, i64);
    #[device_fn]
    fn merged(a: Summary, b: Summary) -> Summary {
        (a.0.min(b.0), a.1.max(b.1), a.2.min(b.2), a.3.max(b.3), a.4 + b.4, a.5 + b.5)
    }
    for (queue, keys) in [(queue, 3), (queue, 700), (&cramped(queue)?, 2000)] {
        let rows = random(keys, many(queue).min(50_000), |bits| {
            let x = [i64::MIN, -1, 0, mix(bits) as i64][(bits % keys % 4).max(bits >> 63) as usize];
            (
                (bits % keys) as u32,
                ((x >> 48) as i16, (x >> 56) as i8, x as u32, (x >> 32) as i32, x as u16, x),
            )
        });
        let v = queue.upload(&rows)?;
        assert_groups(v.iter().group_reduce(func!(merged))?, rows.clone(), merged);
        let bytes = v.iter().map(func!(|(key, all): (u32, Summary)| (key, [all.1, 1])));
        let expected = rows.iter().map(|&(key, all)| (key, [all.1, 1]));
        assert_groups(bytes.group_sum()?, expected, |a, b| [0, 1].map(|k| a[k].wrapping_add(b[k])));
        let wide = v.iter().map(func!(|(key, all): (u32, Summary)| (key, all.5)));
        let least = wide.group_reduce(func!(|a: i64, b: i64| a.min(b)))?;
        assert_groups(least, rows.iter().map(|&(key, all)| (key, all.5)), i64::min);
    }
    Ok(())
}

fn wide_sums_carry(queue: &Queue) -> Outcome {
    type Sums = (i128, u32, [i64; 2]);
    let rows = random(4, many(queue), |bits| {
        let signed = [-1, 1, i64::MIN, bits as i64][bits as usize >> 8 & 3];
        (
            (bits as u8 % 3, (bits >> 16) as u8 % 9),
            (i128::from(signed) << 20, u32::MAX, [signed, -1]),
        )
    });
    let kept = func!(|(key, _): ((u8, u8), Sums)| key.0 != 1);
    let totals = queue.upload(&rows)?.iter().filter(kept).group_sum()?;
    assert_groups(totals, rows.into_iter().filter(|(key, _)| key.0 != 1), |a, b| {
        (a.0 + b.0, a.1.wrapping_add(b.1), [a.2[0].wrapping_add(b.2[0]), a.2[1] + b.2[1]])
    });
    Ok(())
}

/// One running total of these would be over 1% off.
fn float_sums_stay_close(queue: &Queue) -> Outcome {
    let total = queue.repeat((true, 0.1f32), 4_000_000).group_sum()?.1.get(0)?;
    assert!((total - 400_000.0).abs() < 600.0, "{total}");

    let halves = queue.repeat((true, f16::from_f32(77.0)), 72).group_sum()?;
    assert_holds(&halves.1, &[f16::from_f32(5544.0)]);
    Ok(())
}

/// Keys that differ only in their high bits spread over both ends of the hash.
fn hashes_spread(queue: &Queue) -> Outcome {
    for shift in [0, 52] {
        let hashes = queue.range_of(0..4096u64).map(func!(|i: u64| hash_key(i << shift)));
        let mut bins = [[0; 16]; 2];
        for hash in hashes.collect()?.to_vec()? {
            bins[0][hash as usize & 15] += 1;
            bins[1][(hash >> 60) as usize] += 1;
        }
        assert!(bins.as_flattened().iter().all(|count| (180..330).contains(count)), "{bins:?}");
    }
    Ok(())
}

fn large_rows_are_sorted(queue: &Queue) -> Outcome {
    let rows = random(7, 3000, |bits| (bits as u32 % 700, [(bits >> 40) as u32; 40]));
    let add = |a: [u32; 40], b: [u32; 40]| a.map(|lane| lane + b[0]);
    assert_groups(queue.upload(&rows)?.iter().group_sum()?, rows, add);
    Ok(())
}

fn memory_follows_the_result(queue: &Queue) -> Outcome {
    let len = 4 * many(queue);
    let rows = |groups: usize| queue.range(0..len).map(func!(move |i: usize| (i % groups, 1u64)));
    let expected = |groups: usize| (0..len).map(move |i| (i % groups, 1u64));
    assert_groups(rows(4).group_sum()?, expected(4), u64::wrapping_add);
    assert!(
        queue.memory_usage().peak <= (len * 16 / 30).max(1 << 18),
        "{:?}",
        queue.memory_usage()
    );

    queue.set_memory_limit(Some(1 << 17));
    assert_groups(rows(4).group_sum()?, expected(4), u64::wrapping_add);
    assert_fails(rows(len).group_sum(), ErrorKind::OutOfMemory);
    // There is room for the groups, but not for all rows.
    queue.set_memory_limit(Some(len * 16 * 3 / 4));
    assert_groups(rows(len / 16).group_sum()?, expected(len / 16), u64::wrapping_add);
    assert_eq!(queue.memory_usage().in_use, 0);
    Ok(())
}

fn failures_are_reported(queue: &Queue) -> Outcome {
    let table = queue.upload(&[1u32, 2])?;
    let rows = |len| queue.range(0..len).map(func!(|i: usize| (table[i], i as u32)));
    let divide = func!(|a: u32, b: u32| a / (b - b));
    assert_fails(rows(3).group_reduce(divide), ErrorKind::OutOfBounds);
    assert_fails(queue.batch(|| rows(3).group_reduce(divide)), ErrorKind::OutOfBounds);
    assert_fails(queue.repeat((1u32, 1u32), 9).group_reduce(divide), ErrorKind::DivisionByZero);
    assert_groups(queue.batch(|| rows(2).group_reduce(divide))?, [(1, 0), (2, 1)], |a, _| a);
    Ok(())
}
