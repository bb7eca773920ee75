//! Segmented sorts.

use warpline::ErrorKind;
use warpline::prelude::*;

use super::*;
use crate::data::*;
use crate::harness::{Outcome, is_small};

crate::cases![segments_of_every_kind, keys_and_pairs, bad_offsets_move_nothing];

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
        assert_holds(&v, &x);
    }
    Ok(())
}
