//! Shuffles, and steps through the arrangements.

use std::collections::BTreeMap;

use warpline::prelude::*;

use crate::data::*;
use crate::harness::{Outcome, is_small};

crate::cases![
    steps_visit_every_arrangement,
    a_step_turns_a_long_tail,
    shuffles_are_permutations_and_match_the_host,
    short_shuffles_are_uniform,
    long_shuffles_mix,
];

fn steps_visit_every_arrangement(queue: &Queue) -> Outcome {
    let digits = |n: u32| [n / 27, n / 9 % 3, n / 3 % 3, n % 3];
    let is_arrangement = |x: &[u32; 4]| x.iter().map(|digit| 10u32.pow(*digit)).sum::<u32>() == 121;
    let all: Vec<_> = (0..81).map(digits).filter(is_arrangement).collect();
    assert_eq!(all.len(), 12);
    let mut v = queue.upload(&all[0])?;
    for step in 1..=12 {
        assert_eq!(v.next_permutation()?, step < 12);
        assert_holds(&v, &all[step % 12]);
    }
    for step in (0..12).rev() {
        assert_eq!(v.prev_permutation()?, step < 11);
        assert_holds(&v, &all[step]);
    }
    for len in [0, 1] {
        let mut v = queue.zeros::<u32>(len)?;
        assert!(!v.next_permutation()? && !v.prev_permutation()?);
    }
    Ok(())
}

fn a_step_turns_a_long_tail(queue: &Queue) -> Outcome {
    for len in lengths(queue).into_iter().filter(|&len| len > 2).map(|len| len as u32) {
        let starting_with =
            |first| std::iter::once(first).chain((0..len).filter(move |&x| x != first));
        let mut last: Vec<u32> = starting_with(len / 2).collect();
        last[1..].reverse();
        let mut v = queue.upload(&last)?;
        assert!(v.next_permutation()?);
        assert_holds(&v, &starting_with(len / 2 + 1).collect::<Vec<_>>());
        assert!(v.prev_permutation()?);
        assert_holds(&v, &last);
    }
    Ok(())
}

fn shuffled(queue: &Queue, len: usize, seed: u64) -> Vec<u32> {
    let mut v = queue.upload(&(0..len as u32).collect::<Vec<_>>()).unwrap();
    v.shuffle(seed).unwrap();
    v.to_vec().unwrap()
}

fn shuffles_are_permutations_and_match_the_host(queue: &Queue) -> Outcome {
    let host = Queue::new(&Device::find("host")?)?;
    for len in lengths(queue) {
        let mut order = shuffled(queue, len, !(len as u64));
        assert_same(&order, &shuffled(&host, len, !(len as u64)));
        order.sort();
        assert!(order.into_iter().eq(0..len as u32));
    }
    Ok(())
}

/// Requires that Pearson's statistic for `cells` equally likely outcomes is within five standard
/// deviations of its mean, by the cube-root approximation of Wilson and Hilferty.
#[track_caller]
fn assert_uniform<K: Ord>(cells: usize, outcomes: impl Iterator<Item = K>) {
    let mut counts = BTreeMap::new();
    outcomes.for_each(|outcome| *counts.entry(outcome).or_insert(0.0) += 1.0);
    let (total, freedom) = (counts.values().sum::<f64>(), cells as f64 - 1.0);
    let statistic = counts.values().map(|n| n * n).sum::<f64>() * cells as f64 / total - total;
    let variance = 2.0 / (9.0 * freedom);
    let score = ((statistic / freedom).cbrt() - 1.0 + variance) / variance.sqrt();
    assert!(score.abs() < 5.0, "{cells} cells are {score} deviations from uniform");
}

fn is_odd(mut order: Vec<u32>) -> bool {
    let mut odd = false;
    for i in 0..order.len() {
        while order[i] as usize != i {
            let home = order[i] as usize;
            order.swap(i, home);
            odd = !odd;
        }
    }
    odd
}

fn short_shuffles_are_uniform(queue: &Queue) -> Outcome {
    let seeds = if is_small() { 0..60 } else { 0..1200 };
    for (len, arrangements) in [(2, 2), (3, 6), (5, 120)] {
        assert_uniform(arrangements, seeds.clone().map(|seed| shuffled(queue, len, seed)));
    }
    assert_uniform(2, (0..60).map(|seed| is_odd(shuffled(queue, 256, seed))));
    Ok(())
}

/// Where an element goes says nothing of where it was, or of where its neighbour goes.
fn long_shuffles_mix(queue: &Queue) -> Outcome {
    let len = large(queue);
    let (order, tenth) = (shuffled(queue, len, 0), |index: u32| index as usize * 10 / len);
    assert_uniform(100, order.iter().zip(0..).map(|(&from, to)| (tenth(from), tenth(to))));
    assert_uniform(100, order.iter().zip(0..).map(|(&from, to)| (from % 10, to % 10)));
    assert_uniform(100, order.chunks_exact(2).map(|pair| (tenth(pair[0]), tenth(pair[1]))));
    let next = shuffled(queue, len, 1);
    assert_uniform(100, order.iter().zip(next).map(|(&a, b)| (tenth(a), tenth(b))));
    Ok(())
}
