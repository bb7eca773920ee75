//! Vectors whose length stays on the device.

use warpline::ErrorKind::{LengthMismatch, OutOfBounds};
use warpline::prelude::*;

use super::{add, below};
use crate::data::*;
use crate::harness::{Outcome, is_simulated, is_small};
use crate::shapes::tuned;

crate::cases![
    lengths_stay_on_the_device,
    adaptors_see_only_the_elements,
    overflow_is_an_error,
    sorts_take_only_the_elements,
    sorts_of_bytes_and_tuples,
    values_must_be_as_many,
];

fn lengths_stay_on_the_device(queue: &Queue) -> Outcome {
    let x = random(1, large(queue), |bits| bits as u32);
    let (mut kept, mut fewer) = (queue.bounded(x.len())?, queue.bounded(x.len())?);
    assert!(kept.is_empty()? && kept.iter().reduce(add())?.is_none());
    let v = queue.upload(&x)?;
    // Each length follows a longer one, whose elements must not show.
    let all = lengths(queue).into_iter().rev().map(|len| (len, u32::MAX));
    for (len, limit) in [1 << 31, 1 << 24, 0].map(|limit| (x.len(), limit)).into_iter().chain(all) {
        let expected = Vec::from_iter(x[..len].iter().copied().filter(|&x| x < limit));
        v.slice(..len)?.iter().filter(below(limit)).collect_bounded(&mut kept)?;
        kept.iter().filter(below(1 << 30)).collect_bounded(&mut fewer)?;
        assert_same(&kept.to_vec()?, &expected);
        assert_eq!(kept.iter().reduce(add())?, expected.iter().copied().reduce(u32::wrapping_add));
        let mut seen = queue.zeros::<u32>(1)?;
        let counter = seen.atomics();
        kept.iter().for_each(func!(|_: u32| {
            counter.fetch_add(0, 1);
        }))?;
        assert_eq!(seen.get(0)? as usize, expected.len());
        let expected = Vec::from_iter(expected.into_iter().filter(|&x| x < 1 << 30));
        assert_same(&fewer.to_vec()?, &expected);
    }
    Ok(())
}

fn adaptors_see_only_the_elements(queue: &Queue) -> Outcome {
    let (mut b, v) = (queue.bounded(20_000)?, queue.upload(&[5u32, 1, 9, 2])?);
    queue.repeat(99u32, 20_000).collect_bounded(&mut b)?;
    v.iter().filter(below(9)).collect_bounded(&mut b)?;
    assert_eq!((b.len()?, b.capacity()), (3, 20_000));
    assert_holds(&b.iter().rev().collect()?, &[2, 1, 5]);
    assert_holds(&b.iter().chain(v.iter()).collect()?, &[5, 1, 2, 5, 1, 9, 2]);
    assert_eq!(b.iter().position(below(2))?, Some(1));
    assert_eq!(b.iter().find(below(5))?, Some(1));
    let (low, high) = b.iter().partition(below(3))?;
    assert_eq!((low.to_vec()?, high.to_vec()?), (vec![1, 2], vec![5]));
    Ok(())
}

fn overflow_is_an_error(queue: &Queue) -> Outcome {
    let x = random(2, large(queue), |bits| bits as u32);
    let (v, kept) = (queue.upload(&x)?, Vec::from_iter(x.into_iter().filter(|&x| x < 1 << 31)));
    let items = v.iter().filter(below(1 << 31));
    for capacity in [0, 1, kept.len() / 2, kept.len() - 1] {
        let mut b = queue.bounded(capacity)?;
        let error = items.collect_bounded(&mut b).unwrap_err();
        let expected = format!("{} items do not fit", kept.len());
        assert!(error.kind() == OutOfBounds && error.to_string().contains(&expected), "{error}");
        assert_fails(queue.batch(|| items.collect_bounded(&mut b)), OutOfBounds);
        assert!(b.to_vec()?.len() <= capacity);
    }
    let mut exact = queue.bounded(kept.len())?;
    items.collect_bounded(&mut exact)?;
    assert_same(&exact.to_vec()?, &kept);
    Ok(())
}

/// `x` in a vector of this capacity, whose other places hold zeros.
fn holding<T: Element>(queue: &Queue, x: &[T], capacity: usize) -> warpline::Result<BoundedVec<T>> {
    let mut b = queue.bounded(capacity)?;
    queue.upload(x)?.iter().collect_bounded(&mut b).map(|()| b)
}

fn sorts<K: Ordered + Ord + std::fmt::Debug>(queue: &Queue, make: fn(u64) -> K) -> Outcome {
    let most = large(queue);
    let cases =
        [(0, 0), (5, 9), (1000, most), (most, most), (0, most), (1, most), (most / 3, most)];
    for &(len, capacity) in &cases[..if is_small() { 4 } else { cases.len() }] {
        let (x, numbers) = (random(3, len, make), Vec::from_iter(0..len as u32));
        let mut order = numbers.clone();
        order.sort_by_key(|&i| x[i as usize]);
        let mut expected = Vec::from_iter(order.iter().map(|&i| x[i as usize]));

        let (mut keys, mut values) =
            (holding(queue, &x, capacity)?, holding(queue, &numbers, capacity + 1)?);
        keys.sort_pairs(&mut values)?;
        assert_same(&keys.to_vec()?, &expected);
        assert_same(&values.to_vec()?, &order);
        let mut keys = holding(queue, &x, capacity)?;
        keys.sort()?;
        assert_same(&keys.to_vec()?, &expected);
        keys.sort_descending()?;
        expected.reverse();
        assert_same(&keys.to_vec()?, &expected);
    }
    Ok(())
}

fn sorts_take_only_the_elements(queue: &Queue) -> Outcome {
    // Each pass over pairs starts a group for every digit, whatever the length, and Oclgrind simulates every lane.
    let queue = &if is_simulated(queue) { tuned(queue, "PAIRS_LANES=64")? } else { queue.clone() };
    sorts(queue, |bits| bits as u32)?;
    let mut x = random(4, 3001, |bits| [bits as u32; 6]);
    let mut rows = holding(queue, &x, large(queue))?;
    rows.sort_by_key(func!(|row: [u32; 6]| row[0] % 100))?;
    x.sort_by_key(|row| row[0] % 100);
    assert_same(&rows.to_vec()?, &x);
    rows.sort_by(func!(|a: [u32; 6], b: [u32; 6]| (b[1] % 7).cmp(&(a[1] % 7))))?;
    x.sort_by(|a, b| (b[1] % 7).cmp(&(a[1] % 7)));
    assert_same(&rows.to_vec()?, &x);
    Ok(())
}

fn sorts_of_bytes_and_tuples(queue: &Queue) -> Outcome {
    sorts(queue, |bits| bits as u8)?;
    sorts(queue, |bits| (bits as u8, (bits >> 32) as i32))
}

fn values_must_be_as_many(queue: &Queue) -> Outcome {
    let mut keys = holding(queue, &[3u32, 1, 2], 9)?;
    let (mut few, mut cramped) = (holding(queue, &[7u32], 9)?, holding(queue, &[7u32; 3], 3)?);
    assert_fails(keys.sort_pairs(&mut few), LengthMismatch);
    assert_fails(keys.sort_pairs(&mut cramped), LengthMismatch);
    assert_same(&keys.to_vec()?, &[3, 1, 2]);
    assert_fails(queue.batch(|| keys.sort_pairs(&mut few)), LengthMismatch);
    Ok(())
}
