//! Merges.

use warpline::ErrorKind;
use warpline::prelude::*;

use super::*;
use crate::data::*;
use crate::harness::{Outcome, is_small};
use crate::shapes::limited;

crate::cases![
    ties_take_the_first_input,
    floats_at_every_offset,
    pairs_and_pages,
    disorder_leaves_a_permutation,
    small_groups: Kernels,
    past_32_bits: HugeGpu,
];

fn check(queue: &Queue, a: &[u32], b: &[u32]) -> Outcome {
    let both = [a, b].concat();
    let (mut v, expected) = (queue.upload(&both)?, ranked(both));
    assert_holds(&queue.upload(a)?.merge_by(&queue.upload(b)?, by_rank())?, &expected);
    assert_fails(v.merge_in_place_by(expected.len() + 1, by_rank()), ErrorKind::OutOfBounds);
    v.merge_in_place_by(a.len(), by_rank())?;
    assert_holds(&v, &expected);
    Ok(())
}

fn ties_take_the_first_input(queue: &Queue) -> Outcome {
    for len in lengths(queue).into_iter().chain([479, 480, 481, 896, 897]) {
        check(queue, &ranked(numbers(1, len / 3)), &ranked(numbers(2, len - len / 3)))?;
    }
    let x = ranked(numbers(3, large(queue) / 3));
    for cut in [0, 1, x.len() / 2, x.len() - 1, x.len()] {
        check(queue, &x[..cut], &x[cut..])?;
        check(queue, &x[cut..], &x[..cut])?;
    }
    Ok(())
}

fn floats_at_every_offset(queue: &Queue) -> Outcome {
    let edges = [0.0, -0.0, f32::NAN, -f32::NAN, f32::INFINITY];
    let floats = |seed| random(seed, 5000, |bits| f32::from_bits(bits as u32));
    let [a, b] = [4, 5].map(|seed| ascending([&edges[..], &floats(seed)].concat()));
    let bits = |x: Vec<f32>| x.into_iter().map(f32::to_bits).collect::<Vec<_>>();
    let (u, v) = (queue.upload(&a)?, queue.upload(&b)?);
    for i in (0..=17).step_by(if is_small() { 17 } else { 1 }) {
        let j = i * 7 % 18;
        let merged = u.slice(i..)?.merge(&v.slice(j..)?)?;
        assert_same(&bits(merged.to_vec()?), &bits(ascending([&a[i..], &b[j..]].concat())));
    }
    let mut both = queue.upload(&[&a[..], &b].concat())?;
    both.slice_mut(1..)?.merge_in_place(a.len() - 1)?;
    let expected = [&a[..1], &ascending([&a[1..], &b].concat())].concat();
    assert_same(&bits(both.to_vec()?), &bits(expected));
    Ok(())
}

fn pairs_and_pages(queue: &Queue) -> Outcome {
    let (cut, len) = (large(queue) / 5, large(queue) / 2);
    let keys = [ranked(numbers(6, cut)), ranked(numbers(7, len - cut))].concat();
    let mut order = Vec::from_iter(0..len);
    let (k, v) = (queue.upload(&keys)?, queue.upload(&order)?);
    let (a, b) = (k.slice(..cut)?, k.slice(cut..)?);
    let merged = a.merge_pairs_by(&v.slice(..cut)?, &b, &v.slice(cut..)?, by_rank())?;
    assert_fails(a.merge_pairs_by(&v.slice(..cut)?, &b, &v, by_rank()), ErrorKind::LengthMismatch);
    order.sort_by_key(|&i| rank(&keys[i]));
    assert_holds(&merged.0, &ranked(keys));
    assert_holds(&merged.1, &order);

    let mut x = pages(8, 700);
    x[..200].sort_by_key(|page| page[0]);
    x[200..].sort_by_key(|page| page[0]);
    let k = queue.upload(&x)?;
    let (a, b) = (k.slice(..200)?, k.slice(200..)?);
    let merged = a.merge_pairs_by(&v.slice(..200)?, &b, &v.slice(200..700)?, by_head())?;
    let mut order = Vec::from_iter(0..700);
    order.sort_by_key(|&i| x[i][0]);
    x.sort_by_key(|page| page[0]);
    assert_holds(&merged.0, &x);
    assert_holds(&merged.1, &order);
    assert_holds(&a.merge_by(&b, by_head())?, &x);
    Ok(())
}

fn disorder_leaves_a_permutation(queue: &Queue) -> Outcome {
    warpline::testing::poison_pool(queue, 1 << 16)?;
    for len in [100, large(queue) / 2] {
        let (a, b) = (numbers(9, len), numbers(10, len / 2));
        let expected = ascending([&a[..], &b].concat());
        let merged = queue.upload(&a)?.merge_by(&queue.upload(&b)?, by_rank())?;
        assert_same(&ascending(merged.to_vec()?), &expected);
        let (a, b) = (queue.upload(&ascending(a))?, queue.upload(&ascending(b))?);
        for lie in 0..4 {
            assert_same(&ascending(a.merge_by(&b, liar(lie))?.to_vec()?), &expected);
        }
    }
    Ok(())
}

/// The sorts run the same kernels in groups of 1 and of 64.
fn small_groups(queue: &Queue) -> Outcome {
    check(&limited(queue, 12)?, &ranked(numbers(11, 2000)), &ranked(numbers(12, 1001)))
}

fn past_32_bits(queue: &Queue) -> Outcome {
    let len = (1 << 32) + 5;
    let mut ones = queue.repeat(1u8, len).collect()?;
    ones.set(len - 1, 3)?;
    let merged = ones.merge(&queue.upload(&[0, 2, 4])?)?;
    assert_holds(&merged.slice(len - 1..)?, &[1, 2, 3, 4]);
    assert_eq!(merged.equal_range(1)?, 1..len);
    assert_holds(&merged.bin_counts(5)?, &[1, len - 1, 1, 1, 1]);
    Ok(())
}
