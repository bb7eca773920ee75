//! The same answers from kernels of other shapes: small groups, deep recursion, wide indices.

use warpline::prelude::*;
use warpline::testing::{Disguise, disguise, parse_tuning};

use crate::data::*;
use crate::harness::Outcome;
use crate::iterators::{affine_maps, compose, compose_func, running};
use crate::sorts;

crate::cases![groups_of_1: Kernels, groups_of_12: Kernels, groups_of_64: Kernels, many_rounds_and_wide_indices: Kernels];

/// A queue whose device is an unknown GPU with groups of at most `lanes`.
pub fn limited(queue: &Queue, lanes: usize) -> warpline::Result<Queue> {
    Queue::new(&disguise(
        queue.device(),
        Disguise { max_lanes: Some(lanes), ..Disguise::default() },
    ))
}

fn every_primitive(queue: &Queue) -> Outcome {
    assert_eq!(queue.range(1..1001).sum()?, 500_500);
    let len = large(queue).min(20_011);
    let x = affine_maps(1, len);
    let v = queue.upload(&x)?;
    assert_holds(&v.iter().inclusive_scan(compose_func())?, &running(&x, compose));
    let odd: Vec<_> = x.iter().copied().filter(|x| x.1 % 2 == 1).collect();
    assert_holds(&v.iter().filter(func!(|x: (u32, u32)| x.1 % 2 == 1)).collect()?, &odd);
    let mut order = Vec::from_iter(0..len);
    order.sort_by_key(|&i| x[i].1 >> 20);
    assert_holds(&v.iter().map(func!(|x: (u32, u32)| x.1 >> 20)).collect()?.argsort()?, &order);
    sorts::distributions(queue, len / 4, |bits| bits as u32)
}

fn groups_of_1(queue: &Queue) -> Outcome {
    every_primitive(&limited(queue, 1)?)
}

fn groups_of_12(queue: &Queue) -> Outcome {
    every_primitive(&limited(queue, 12)?)
}

fn groups_of_64(queue: &Queue) -> Outcome {
    every_primitive(&limited(queue, 64)?)
}

/// Short jobs make a modest input take as many rounds as a huge one does.
fn many_rounds_and_wide_indices(queue: &Queue) -> Outcome {
    let tuning =
        parse_tuning("FINISH_LANES=32,FINISH_WINDOW=5,SPLIT_LANES=32,SPLIT_BYTES=64,INDEX_BYTES=8")
            .unwrap();
    let queue = Queue::new(&disguise(queue.device(), Disguise { tuning, ..Disguise::default() }))?;
    sorts::distributions(&queue, large(&queue) / 4, |bits| bits)
}
