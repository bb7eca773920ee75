//! Inner and left joins.

use std::collections::BTreeMap;

use warpline::prelude::*;
use warpline::{ErrorKind, Nullable};

use super::{cramped, many, sorted};
use crate::data::{assert_fails, assert_same, random};
use crate::harness::Outcome;

crate::cases![keys_repeat_on_either_side, filtered_sides_are_estimated, a_huge_result_is_refused];

fn check(queue: &Queue, left: &[u32], right: &[u32]) -> Outcome {
    let mut by_key = BTreeMap::<u32, Vec<u32>>::new();
    right.iter().zip(0..).for_each(|(key, row)| by_key.entry(*key).or_default().push(row));
    let (mut inner, mut outer) = (vec![], vec![]);
    for (key, row) in left.iter().zip(0u32..) {
        let matches = by_key.get(key).map_or(&[][..], |rows| rows);
        inner.extend(matches.iter().map(|other| (row, *other)));
        outer.extend(matches.is_empty().then_some((row, Nullable::NULL)));
        outer.extend(matches.iter().map(|other| (row, Nullable::from(Some(*other)))));
    }
    let numbered = |keys: &[u32]| queue.upload(&Vec::from_iter(keys.iter().copied().zip(0u32..)));
    let (left, right) = (numbered(left)?, numbered(right)?);
    assert_same(&sorted(&left.iter().join(right.iter())?)?, &inner);
    assert_same(&sorted(&left.iter().left_join(right.iter())?)?, &outer);
    Ok(())
}

fn keys_repeat_on_either_side(queue: &Queue) -> Outcome {
    let len = many(queue) / 2;
    let unique = Vec::from_iter((0..len as u32 / 4).map(|key| key << 12));
    let repeated = random(1, len, |bits| (bits as u32 % (len as u32 / 2)) << 12);
    let skewed =
        random(2, len / 2, |bits| if bits % 2 == 0 { u32::MAX } else { (bits >> 50 << 12) as u32 });
    let sides: [(&[u32], &[u32]); 8] = [
        (&[], &[]),
        (&[1], &[]),
        (&[], &[1, 1]),
        (&repeated, &unique),
        (&unique, &repeated),
        (&repeated, &skewed),
        (&[u32::MAX, 5, u32::MAX], &skewed),
        (&[0; 300], &[0; 200]),
    ];
    for queue in [queue, &cramped(queue)?] {
        sides.iter().try_for_each(|(left, right)| check(queue, left, right))?;
    }
    Ok(())
}

/// The side with more positions has fewer rows, and only it fits as a table.
fn filtered_sides_are_estimated(queue: &Queue) -> Outcome {
    let rows = |len: usize, step: usize| {
        let keys = queue.range(0..len).filter(func!(move |i: usize| i % step == 0));
        keys.map(func!(|i: usize| (i, i as u32)))
    };
    queue.set_memory_limit(Some(4 << 20));
    let joined = rows(1_200_000, 100_000).join(rows(1_100_000, 1))?;
    assert_same(&sorted(&joined)?, &Vec::from_iter((0..11).map(|i| (i * 100_000, i * 100_000))));
    Ok(())
}

fn a_huge_result_is_refused(queue: &Queue) -> Outcome {
    let side = queue.upload(&vec![(3u32, 0u32); 1 << 19])?;
    assert_fails(side.iter().join(side.iter()), ErrorKind::OutOfMemory);
    assert!(queue.memory_usage().peak < 64 << 20, "{:?}", queue.memory_usage());
    Ok(())
}
