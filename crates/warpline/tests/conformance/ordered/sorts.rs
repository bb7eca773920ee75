//! Sorts under a comparison or by a key.

use warpline::ErrorKind;
use warpline::prelude::*;

use super::*;
use crate::data::*;
use crate::harness::{Outcome, is_small};
use crate::shapes::limited;

crate::cases![tuples_in_their_own_order, every_length,
    pairs_follow_their_keys,
    keys_of_both_kinds,
    elements_of_any_size,
    lies_leave_a_permutation,
    the_comparison_sees_only_elements,
    memory_is_bounded,
    small_groups: Kernels,
    past_32_bits: HugeGpu,
];

fn check(queue: &Queue, x: Vec<u32>) -> Outcome {
    let mut v = queue.upload(&x)?;
    v.sort_by(by_rank())?;
    assert_holds(&v, &ranked(x));
    Ok(())
}

fn every_length(queue: &Queue) -> Outcome {
    let tiles: &[usize] = if is_small() { &[1792] } else { &[480, 960, 1792, 16896, 17408] };
    let around = tiles.iter().flat_map(|tile| tile - 1..=tile + 1);
    let short = (0..=70).step_by(if is_small() { 35 } else { 1 });
    for len in short.chain(around).chain(lengths(queue)) {
        check(queue, numbers(1, len))?;
    }
    let rising = ranked(numbers(2, large(queue) / 3));
    check(queue, rising.iter().rev().copied().collect())?;
    check(queue, rising.iter().map(|x| x >> 12).collect())?;
    check(queue, rising)
}

fn pairs_follow_their_keys(queue: &Queue) -> Outcome {
    for len in [0, 1, 1023, large(queue) / 2] {
        let (keys, values) = (numbers(3, len + 3), random(4, len + 3, |bits| bits as u16));
        let (mut k, mut v) = (queue.upload(&keys)?, queue.upload(&values)?);
        assert_fails(k.sort_pairs_by(&mut v.slice_mut(1..)?, by_rank()), ErrorKind::LengthMismatch);
        k.slice_mut(1..=len)?.sort_pairs_by(&mut v.slice_mut(2..len + 2)?, by_rank())?;
        let mut pairs: Vec<_> = keys[1..=len].iter().zip(&values[2..]).collect();
        pairs.sort_by_key(|pair| rank(pair.0));
        let (sorted, moved): (Vec<u32>, Vec<u16>) = pairs.into_iter().unzip();
        assert_holds(&k, &[&keys[..1], &sorted, &keys[len + 1..]].concat());
        assert_holds(&v, &[&values[..2], &moved, &values[len + 2..]].concat());
    }
    Ok(())
}

fn keys_of_both_kinds(queue: &Queue) -> Outcome {
    for len in [0, 1, large(queue) / 4] {
        let mut x = numbers(5, len);
        let mut v = queue.upload(&x)?;
        v.sort_by_key(func!(|x: u32| f32::from_bits(x & 0xffc0_0000)))?;
        let float = |x: &u32| f32::from_bits(x & 0xffc0_0000);
        x.sort_by(|a, b| float(a).total_cmp(&float(b)));
        assert_holds(&v, &x);
        v.sort_by_key(func!(|x: u32| (x % 3 == 0, x as i8)))?;
        x.sort_by_key(|&x| (x % 3 == 0, x as i8));
        assert_holds(&v, &x);
    }
    Ok(())
}

fn elements_of_any_size(queue: &Queue) -> Outcome {
    let len = large(queue).min(40_000);
    let x = random(6, len + 20, |bits| [bits as u8, (bits >> 8) as u8, (bits >> 16) as u8]);
    for start in (0..=17).step_by(if is_small() { 17 } else { 1 }) {
        let (mut v, mut x) = (queue.upload(&x)?, x.clone());
        v.slice_mut(start..start + len)?
            .sort_by(func!(|a: [u8; 3], b: [u8; 3]| a[1].cmp(&b[1])))?;
        x[start..start + len].sort_by_key(|x| x[1]);
        assert_holds(&v, &x);
    }

    let mut x = random(7, len / 4, |bits| (bits as u8, [bits; 9]));
    let mut v = queue.upload(&x)?;
    v.sort_by(func!(|a: (u8, [u64; 9]), b: (u8, [u64; 9])| a.0.cmp(&b.0)))?;
    x.sort_by_key(|x| x.0);
    assert_holds(&v, &x);

    let x = pages(8, len / 30);
    let mut order = Vec::from_iter(0..x.len());
    let mut places = queue.upload(&order)?;
    let (mut compared, mut keyed) = (queue.upload(&x)?, queue.upload(&x)?);
    let mut paired = queue.upload(&x)?;
    compared.sort_by(by_head())?;
    keyed.sort_by_key(func!(|page: Page| page[0]))?;
    paired.sort_pairs_by(&mut places, by_head())?;
    order.sort_by_key(|&i| x[i][0]);
    assert_holds(&places, &order);
    for v in [compared, keyed, paired] {
        assert_holds(&v, &order.iter().map(|&i| x[i]).collect::<Vec<_>>());
    }
    Ok(())
}

fn lies_leave_a_permutation(queue: &Queue) -> Outcome {
    let x = numbers(9, large(queue));
    let expected = ascending(x.clone());
    for lie in 0..4 {
        let mut v = queue.upload(&x)?;
        v.sort_by(liar(lie))?;
        assert_same(&ascending(v.to_vec()?), &expected);
    }
    Ok(())
}

fn the_comparison_sees_only_elements(queue: &Queue) -> Outcome {
    warpline::testing::poison_pool(queue, 1 << 17)?;
    let weights = numbers(10, 1000);
    let table = queue.upload(&weights)?;
    let by_weight = func!(|a: usize, b: usize| table[a - 1].cmp(&table[b - 1]));
    for len in [2, 1025, large(queue).min(12_001)] {
        let mut x = random(11, len, |bits| bits as usize % 1000 + 1);
        let mut v = queue.upload(&x)?;
        v.sort_by(by_weight)?;
        x.sort_by_key(|i| weights[i - 1]);
        assert_holds(&v, &x);

        x[len / 2] = 5000;
        v.copy_from_host(&x)?;
        assert_fails(v.sort_by(by_weight), ErrorKind::OutOfBounds);
        assert_same(&ascending(v.to_vec()?), &ascending(x));
    }
    Ok(())
}

fn memory_is_bounded(queue: &Queue) -> Outcome {
    let x = numbers(12, large(queue));
    let (mut v, bytes) = (queue.upload(&x)?, 4 * x.len());
    let in_use = queue.memory_usage().in_use;
    queue.set_memory_limit(Some(in_use + bytes / 2));
    assert_fails(v.sort_by(by_rank()), ErrorKind::OutOfMemory);
    assert_holds(&v, &x);
    queue.set_memory_limit(Some(in_use + bytes + bytes / 10));
    v.sort_by(by_rank())?;
    assert_holds(&v, &ranked(x));
    Ok(())
}

fn small_groups(queue: &Queue) -> Outcome {
    for lanes in [1, 12, 64] {
        let queue = limited(queue, lanes)?;
        for len in [7 * lanes, 7 * lanes + 1, 3001] {
            check(&queue, numbers(13, len))?;
        }
    }
    Ok(())
}

fn past_32_bits(queue: &Queue) -> Outcome {
    let len = (1 << 32) + 5;
    let mut v = queue.range(0..len).map(func!(|i: usize| (i % 251) as u8)).collect()?;
    v.sort_by(func!(|a: u8, b: u8| a.cmp(&b)))?;
    assert!(v.is_sorted()?);
    let counts = Vec::from_iter((0..251).map(|value| (len - value).div_ceil(251)));
    assert_holds(&v.bin_counts(251)?, &counts);
    Ok(())
}

fn tuples_in_their_own_order(queue: &Queue) -> Outcome {
    for len in [0, 1, 4097] {
        let keys = random(1, len, |bits| (bits & 1 == 1, (bits >> 60) as i32 - 8));
        let (v, mut order) = (queue.upload(&keys)?, Vec::from_iter(0..len));
        let in_order = |order: &[usize]| Vec::from_iter(order.iter().map(|&index| keys[index]));
        order.sort_by_key(|&index| keys[index]);
        assert_holds(&v.argsort()?, &order);
        let mut sorted = v.try_clone()?;
        sorted.sort()?;
        assert_holds(&sorted, &in_order(&order));

        order.sort_by_key(|&index| std::cmp::Reverse(keys[index]));
        sorted.sort_descending()?;
        assert_holds(&sorted, &in_order(&order));
        let (mut v, mut values) = (v, queue.upload(&Vec::from_iter(0..len as u32))?);
        v.sort_pairs_descending(&mut values)?;
        assert_holds(&values, &Vec::from_iter(order.iter().map(|&index| index as u32)));
    }
    Ok(())
}
