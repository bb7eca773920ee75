//! Growth of vectors, and the bulk operations of the other containers.

use warpline::Result;
use warpline::containers::{BitSet, FlatMap, FlatSet};
use warpline::prelude::*;

use super::Kind::{Linear, RandomAccess, Sort, Transfer};
use super::{Row, Timer, Words, check, is_even, joined, same};
use crate::Outcome;

pub const ROWS: &[Row] = &[
    ("vec_reserve", Linear, 4, |t| t.edits(&|v| v.reserve(t.n), t.indices())),
    ("vec_push", Linear, 4, |t| t.edits(&|v| v.push(t.n as u32), t.line(t.n + 1, 0, 1))),
    ("vec_insert", Linear, 4, |t| {
        t.turns(t.line(t.n, 1, 1), &|v| v.insert(0, 0), t.line(t.n + 1, 0, 1))
    }),
    ("vec_remove", Linear, 4, |t| t.edits(&|v| v.remove(0).map(drop), t.line(t.n - 1, 1, 1))),
    ("vec_resize", Linear, 4, |t| {
        t.edits(&|v| v.resize(2 * t.n, 7), joined(t.indices(), t.line(t.n, 7, 0)))
    }),
    ("vec_extend", Linear, 8, |t| {
        let more = t.line(t.n, t.n, 1)?;
        t.edits(&|v| v.extend(more.iter()), t.line(2 * t.n, 0, 1))
    }),
    ("vec_extend_from_host", Transfer, 8, |t| {
        let more = t.line(t.n, t.n, 1)?.to_vec()?;
        t.edits(&|v| v.extend_from_host(&more), t.line(2 * t.n, 0, 1))
    }),
    ("vec_splice", Linear, 8, |t| {
        let front = t.indices()?;
        t.turns(
            t.line(t.n, t.n - 1, 1),
            &|v| v.splice(..1, front.iter()),
            t.line(2 * t.n - 1, 0, 1),
        )
    }),
    ("vec_split_off", Linear, 4, |t| {
        let (_, back) = t.measure_on(|| t.indices(), |v| v.split_off(1))?;
        same(&back, t.line(t.n - 1, 1, 1))
    }),
    ("bit_set_from_bits", Linear, 4, |t| {
        let v = t.indices()?;
        let bits = t.measure(|| BitSet::from_bits(v.iter().map(is_even())))?;
        check(bits.count_ones()? == t.n / 2 && bits.get(0)? && !bits.get(1)?)
    }),
    ("bit_set_count_ones", Linear, 4, |t| {
        let bits = bit_set(t, 32 * t.n, true)?;
        check(t.measure(|| bits.count_ones())? == 32 * t.n)
    }),
    ("bit_set_fill", Linear, 4, |t| all_bits(t, |bits| bits.fill(true), 32 * t.n)),
    ("bit_set_invert", Linear, 4, |t| all_bits(t, BitSet::invert, 32 * t.n)),
    ("bit_set_resize", Linear, 4, |t| all_bits(t, |bits| bits.resize(bits.len() + 5, true), 5)),
    ("bit_set_insert", RandomAccess, 4, |t| each_bit(t, false, |bits, v| bits.insert(wide(v)))),
    ("bit_set_remove", RandomAccess, 4, |t| each_bit(t, true, |bits, v| bits.remove(wide(v)))),
    ("bit_set_toggle", RandomAccess, 4, |t| each_bit(t, true, |bits, v| bits.toggle(wide(v)))),
    ("bit_set_contains", RandomAccess, 4, |t| {
        let (bits, v) = (BitSet::from_bits(t.indices()?.iter().map(is_even()))?, t.shuffled()?);
        are_the_even(&t.measure(|| bits.contains(wide(&v)).collect())?, &v)
    }),
    ("flat_set_from_keys", Sort, 4, |t| {
        let v = t.shuffled()?;
        same(t.measure(|| FlatSet::from_keys(v.iter()))?.keys(), t.indices())
    }),
    ("flat_set_contains", RandomAccess, 8, |t| {
        let (set, v) = (even_set(t)?, t.shuffled()?);
        are_the_even(&t.measure(|| set.contains(v.iter()).collect())?, &v)
    }),
    ("flat_set_insert", Sort, 8, |t| {
        let (set, v) = (even_set(t)?, t.shuffled()?);
        let (set, _) = t.measure_on(|| set.try_clone(), |set| set.insert(v.iter()))?;
        same(set.keys(), joined(t.indices(), t.line(t.n / 2, t.n, 2)))
    }),
    ("flat_set_remove", Sort, 8, |t| {
        let (set, v) = (even_set(t)?, t.shuffled()?);
        let (set, _) = t.measure_on(|| set.try_clone(), |set| set.remove(v.iter()))?;
        same(set.keys(), t.line(t.n / 2, t.n, 2))
    }),
    ("flat_map_from_entries", Sort, 8, |t| {
        let v = t.shuffled()?;
        same(t.measure(|| identity_map(&v))?.values(), t.indices())
    }),
    ("flat_map_get_or", RandomAccess, 12, |t| {
        let (map, v) = (identity_map(&t.indices()?)?, t.shuffled()?);
        same(&t.measure(|| map.get_or(v.iter(), 0).collect())?, Ok(v))
    }),
    ("flat_map_insert", Sort, 16, |t| {
        let (map, v) = (identity_map(&t.line(t.n, 0, 2)?)?, t.shuffled()?);
        let (map, _) =
            t.measure_on(|| map.try_clone(), |map| map.insert(v.iter().zip(v.iter())))?;
        same(map.values(), joined(t.indices(), t.line(t.n / 2, t.n, 2)))
    }),
    ("flat_map_remove", Sort, 12, |t| {
        let (map, v) = (identity_map(&t.line(t.n, 0, 2)?)?, t.shuffled()?);
        let (map, _) = t.measure_on(|| map.try_clone(), |map| map.remove(v.iter()))?;
        same(map.values(), t.line(t.n / 2, t.n, 2))
    }),
];

fn wide(v: &Words) -> impl IndexedIterator<Item = usize> {
    v.iter().map(func!(|x: u32| x as usize))
}

fn bit_set(timer: &Timer, len: usize, value: bool) -> Result<BitSet> {
    let mut bits = BitSet::new(&timer.queue, len)?;
    bits.fill(value)?;
    Ok(bits)
}

/// Times `run` on a clear set with a word for each element, and requires that it leaves `ones`.
fn all_bits(timer: &Timer, run: fn(&mut BitSet) -> Result<()>, ones: usize) -> Outcome<()> {
    let (bits, ()) = timer.measure_on(|| bit_set(timer, 32 * timer.n, false), run)?;
    check(bits.count_ones()? == ones)
}

/// Times `flip` of each index of a set whose bits are all `before`.
fn each_bit(
    timer: &Timer,
    before: bool,
    flip: fn(&mut BitSet, &Words) -> Result<()>,
) -> Outcome<()> {
    let v = timer.shuffled()?;
    let (bits, ()) = timer.measure_on(|| bit_set(timer, timer.n, before), |bits| flip(bits, &v))?;
    check(bits.count_ones()? == if before { 0 } else { timer.n })
}

fn are_the_even(flags: &DeviceSlice<bool>, v: &Words) -> Outcome<()> {
    check(flags.iter().eq(v.iter().map(is_even()))?)
}

fn even_set(timer: &Timer) -> Result<FlatSet<u32>> {
    FlatSet::from_keys(timer.line(timer.n, 0, 2)?.iter())
}

fn identity_map(keys: &Words) -> Result<FlatMap<u32, u32>> {
    FlatMap::from_entries(keys.iter().zip(keys.iter()))
}
