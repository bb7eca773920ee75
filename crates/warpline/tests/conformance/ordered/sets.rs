//! Multisets, and checks of order.

use std::collections::HashMap;

use warpline::prelude::*;

use super::*;
use crate::data::*;
use crate::harness::Outcome;

crate::cases![multisets, natural_order, disorder_invents_nothing, sorted_prefixes, permutations];

/// The elements of `a` that have a partner in `b`, and the others.
fn split(a: &[u32], b: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let mut left = HashMap::<u32, isize>::new();
    b.iter().for_each(|x| *left.entry(rank(x)).or_default() += 1);
    a.iter().partition(|x| {
        let left = left.entry(rank(x)).or_default();
        *left -= 1;
        *left >= 0
    })
}

fn multisets(queue: &Queue) -> Outcome {
    let long = large(queue) / 4;
    let lengths =
        [(0, 0), (0, 5), (5, 0), (1, 1), (63, 65), (64, 4000), (4097, 3000), (long, long + 1)];
    // The mask leaves 4,096 ranks, or 4, whose runs span many blocks.
    let lengths = lengths.into_iter().chain([(4000, 1), (1, 4000), (1000, 1048), (3000, 70)]);
    for ((m, n), mask) in lengths.flat_map(|pair| [(pair, !0), (pair, !0 >> 10)]) {
        let set = |seed, len| ranked(random(seed, len, |bits| bits as u32 & mask));
        let (a, b) = (set(1, m), set(2, n));
        let ((common, only_a), (_, only_b)) = (split(&a, &b), split(&b, &a));
        let (u, v) = (queue.upload(&[&[7][..], &a].concat())?, queue.upload(&b)?);
        let u = u.slice(1..)?;
        assert_holds(&u.set_union_by(&v, by_rank())?, &ranked([&a[..], &only_b].concat()));
        assert_holds(&u.set_intersection_by(&v, by_rank())?, &common);
        assert_holds(&u.set_difference_by(&v, by_rank())?, &only_a);
        let either = ranked([&only_a[..], &only_b].concat());
        assert_holds(&u.set_symmetric_difference_by(&v, by_rank())?, &either);
        assert_eq!(u.includes_by(&v, by_rank())?, only_b.is_empty());
        assert!(v.includes_by(&queue.upload(&common)?, by_rank())?);
    }
    Ok(())
}

fn natural_order(queue: &Queue) -> Outcome {
    let (a, b) = (queue.upload(&[-0.0f32, 2.0, 2.0, 4.0])?, queue.upload(&[0.0, 2.0, 2.0, 2.0])?);
    assert_holds(&a.set_union(&b)?, &[-0.0, 0.0, 2.0, 2.0, 2.0, 4.0]);
    assert_holds(&a.set_intersection(&b)?, &[2.0, 2.0]);
    assert_holds(&a.set_difference(&b)?, &[-0.0, 4.0]);
    assert_holds(&a.set_symmetric_difference(&b)?, &[-0.0, 0.0, 2.0, 4.0]);
    assert!(a.includes(&b.slice(2..)?)? && !a.includes(&b.slice(1..)?)?);
    Ok(())
}

fn disorder_invents_nothing(queue: &Queue) -> Outcome {
    let a = numbers(3, 5000);
    let (u, v) = (queue.upload(&a)?, queue.upload(&numbers(4, 777))?);
    let both = ascending([u.to_vec()?, v.to_vec()?].concat());
    let either = u.set_symmetric_difference_by(&v, by_rank())?.to_vec()?;
    assert!(either.iter().all(|x| both.binary_search(x).is_ok()));
    let parts = [u.set_intersection_by(&v, by_rank())?, u.set_difference_by(&v, by_rank())?];
    assert_same(&ascending([parts[0].to_vec()?, parts[1].to_vec()?].concat()), &ascending(a));
    Ok(())
}

fn sorted_prefixes(queue: &Queue) -> Outcome {
    for len in lengths(queue) {
        let mut v = queue.upload(&Vec::from_iter((0..len as u32).map(|i| i / 3 + 1)))?;
        assert!(v.is_sorted()?);
        for at in [len.saturating_sub(1), len / 2, 1].into_iter().filter(|at| (1..len).contains(at))
        {
            v.set(at, 0)?;
            assert_eq!((v.is_sorted_until()?, v.is_sorted()?), (at, false));
        }
    }
    let v = queue.upload(&[5, 1, 1 << 20, 3])?;
    assert_eq!(v.is_sorted_until_by(by_rank())?, 3);
    assert!(v.slice(..3)?.is_sorted_by(by_rank())? && !v.is_sorted_by(by_rank())?);
    Ok(())
}

fn permutations(queue: &Queue) -> Outcome {
    for len in [0, 1, large(queue) / 8] {
        let x = numbers(5, len);
        let (a, mut b) = (queue.upload(&x)?, queue.upload(&ranked(x))?);
        assert!(a.is_permutation(&b)?);
        if len > 0 {
            assert!(!a.is_permutation(&b.slice(1..)?)?);
            let changed = b.get(len / 2)? ^ 1;
            b.set(len / 2, changed)?;
            assert!(!a.is_permutation(&b)?);
        }
    }
    Ok(())
}
