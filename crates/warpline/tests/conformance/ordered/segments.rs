//! Segmented sorts.

use warpline::ErrorKind;
use warpline::prelude::*;

use super::*;
use crate::data::*;
use crate::harness::{Outcome, is_small};
use crate::sorts::DISTRIBUTIONS;

crate::cases![
    segments_of_every_kind,
    keys_and_pairs,
    bad_offsets_move_nothing,
    numbers_in_every_layout,
    greatest_of_each
];

/// Offsets for segments of these lengths.
fn offsets(lengths: &[usize]) -> Vec<usize> {
    let mut offsets = vec![0];
    lengths.iter().for_each(|length| offsets.push(offsets[offsets.len() - 1] + length));
    offsets
}

fn up_to(seed: u64, count: usize, longest: usize) -> Vec<usize> {
    random(seed, count, |bits| bits as usize % (longest + 1))
}

fn segments_of_every_kind(queue: &Queue) -> Outcome {
    let len = large(queue) / 2;
    let mut layouts = vec![
        vec![],
        vec![0, 1, 0],
        vec![len / 2, 0, 2, len / 3],
        up_to(1, len / 8, 16),
        up_to(2, len / 20, 40),
        up_to(3, 12, len / 6),
    ];
    if !is_small() {
        layouts.push(vec![2; 70_000]);
        layouts.push([up_to(4, 9, 3), vec![1 << 19], up_to(5, 9, 30)].concat());
    }
    for offsets in layouts.iter().map(|lengths| offsets(lengths)) {
        let mut x = numbers(6, offsets[offsets.len() - 1] + 5);
        let mut v = queue.upload(&x)?;
        v.slice_mut(3..x.len() - 2)?.segmented_sort_by(&queue.upload(&offsets)?, by_rank())?;
        offsets.windows(2).for_each(|ends| x[3..][ends[0]..ends[1]].sort_by_key(rank));
        assert_holds(&v, &x);
    }
    Ok(())
}

fn keys_and_pairs(queue: &Queue) -> Outcome {
    for offsets in [offsets(&[700, 300]), offsets(&up_to(7, 500, 3))] {
        let mut x = numbers(8, offsets[offsets.len() - 1]);
        let mut order = Vec::from_iter(0..x.len() as u32);
        let (mut alone, mut keys) = (queue.upload(&x)?, queue.upload(&x)?);
        let (mut values, ends) = (queue.upload(&order)?, queue.upload(&offsets)?);
        let short = keys.segmented_sort_pairs_by(&mut values.slice_mut(1..)?, &ends, by_rank());
        assert_fails(short, ErrorKind::LengthMismatch);
        keys.segmented_sort_pairs_by(&mut values, &ends, by_rank())?;
        alone.segmented_sort(&ends)?;
        for ends in offsets.windows(2) {
            order[ends[0]..ends[1]].sort_by_key(|&i| rank(&x[i as usize]));
        }
        assert_holds(&values, &order);
        assert_holds(&keys, &Vec::from_iter(order.iter().map(|&i| x[i as usize])));
        offsets.windows(2).for_each(|ends| x[ends[0]..ends[1]].sort_unstable());
        assert_holds(&alone, &x);
    }
    Ok(())
}

fn bad_offsets_move_nothing(queue: &Queue) -> Outcome {
    let x = numbers(9, 10);
    let mut v = queue.upload(&x)?;
    for offsets in [&[][..], &[0, 6, 5, 10], &[0, 5, 11], &[1, 10], &[0, 9]] {
        assert_fails(v.segmented_sort(&queue.upload(offsets)?), ErrorKind::InvalidInput);
        assert_fails(
            v.segmented_sort_by(&queue.upload(offsets)?, by_rank()),
            ErrorKind::InvalidInput,
        );
        assert_fails(v.segmented_top_k(2, &queue.upload(offsets)?), ErrorKind::InvalidInput);
        assert_holds(&v, &x);
    }
    Ok(())
}

/// Segments around each length at which the method changes, for about `len` elements.
fn layouts(len: usize) -> [Vec<usize>; 6] {
    let mixed =
        random(11, len / 12, |bits| (len as u64 / 2 / (1 + bits % (len as u64 / 2))) as usize);
    [
        vec![],
        [vec![0; 700], vec![1, 0, len / 2], vec![0; 700], vec![2, len / 3, 0]].concat(),
        up_to(12, len / 32, 66),
        up_to(13, 5, len / 3),
        mixed,
        [1983, 1984, 1985, 7679, 7680, 7681].into_iter().filter(|&one| one < len / 4).collect(),
    ]
    .map(|lengths| offsets(&lengths))
}

/// Sorts segments of keys alone and with their indices, in a slice that is not aligned.
pub fn check_numbers<K: Ordered + Ord + std::fmt::Debug>(
    queue: &Queue,
    len: usize,
    narrow: fn(u64) -> K,
) -> Outcome {
    for (turn, (name, key)) in
        DISTRIBUTIONS.iter().enumerate().take(if is_small() { 2 } else { usize::MAX })
    {
        for offsets in layouts(len).iter().skip(turn % 2).step_by(2) {
            let (n, bits) = (offsets[offsets.len() - 1] as u64 + 1, 8 * size_of::<K>() as u32);
            let x = Vec::from_iter((0..n).map(|i| narrow(key(i, n + 500, bits))));
            let mut order = Vec::from_iter(0..n as u32);
            let (mut alone, mut keys) = (queue.upload(&x)?, queue.upload(&x)?);
            let (mut values, ends) = (queue.upload(&order)?, queue.upload(offsets)?);
            alone.slice_mut(1..)?.segmented_sort(&ends)?;
            keys.slice_mut(1..)?.segmented_sort_pairs(&mut values.slice_mut(1..)?, &ends)?;
            offsets
                .windows(2)
                .for_each(|ends| order[1..][ends[0]..ends[1]].sort_by_key(|&i| x[i as usize]));
            let sorted = Vec::from_iter(order.iter().map(|&i| x[i as usize]));
            assert!(values.to_vec()? == order, "{name} in {} segments", offsets.len() - 1);
            assert_holds(&keys, &sorted);
            assert_holds(&alone, &sorted);
        }
    }
    Ok(())
}

fn numbers_in_every_layout(queue: &Queue) -> Outcome {
    check_numbers(queue, large(queue) / if is_small() { 1 } else { 4 }, |bits| bits as u32)
}

fn greatest_of_each(queue: &Queue) -> Outcome {
    let ks: &[usize] = if is_small() { &[33] } else { &[0, 1, 10, 33, 128, 129, usize::MAX] };
    for (turn, offsets) in layouts(large(queue) / 2).iter().enumerate() {
        // Rising keys each beat the best so far, and the others have many ties.
        let len = offsets[offsets.len() - 1];
        let x = if turn == 3 {
            Vec::from_iter(0..len as u32)
        } else {
            random(14, len, |bits| bits as u32 % 999)
        };
        let (v, ends) = (queue.upload(&x)?, queue.upload(offsets)?);
        let mut order = Vec::from_iter(0..len);
        offsets.windows(2).for_each(|ends| order[ends[0]..ends[1]].sort_by_key(|&i| !x[i]));
        for &k in ks {
            let best = Vec::from_iter(
                offsets.windows(2).map(|ends| &order[ends[0]..ends[1]][..k.min(ends[1] - ends[0])]),
            );
            let (values, indices, starts) = v.segmented_top_k(k, &ends)?;
            assert_holds(&indices, &best.concat());
            assert_holds(&values, &Vec::from_iter(best.concat().iter().map(|&i| x[i])));
            assert_holds(
                &starts,
                &self::offsets(&Vec::from_iter(best.iter().map(|row| row.len()))),
            );
        }
    }
    Ok(())
}
