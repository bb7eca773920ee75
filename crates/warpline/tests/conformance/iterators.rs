//! Sources, adaptors and consumers.

use std::fmt::Debug;

use warpline::ErrorKind;
use warpline::prelude::*;
use warpline::testing::poison_pool;

use crate::data::*;
use crate::harness::{Outcome, is_small};

crate::cases![
    maps,
    adaptors_move_positions,
    reductions,
    extremes,
    positions,
    operators_keep_order,
    filters,
    consumers_after_a_filter,
    byte_slices_at_every_offset,
    odd_and_large_elements,
    pages_are_moved,
    pages_are_combined,
    operators_see_no_padding,
    float_results_repeat,
    faults_are_errors,
    invalid_chains_change_nothing,
    nothing_reaches_the_driver_empty,
];

/// `x -> a * x + b`, which does not commute under composition.
pub type Affine = (u32, u32);

pub fn compose((a, b): Affine, (c, d): Affine) -> Affine {
    (a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d))
}

pub fn compose_func() -> impl Func<(Affine, Affine), Output = Affine> + Copy {
    func!(|(a, b): Affine, (c, d): Affine| (a * c, b * c + d))
}

/// Odd factors, so that no product loses its operands.
pub fn affine_maps(seed: u64, len: usize) -> Vec<Affine> {
    random(seed, len, |bits| (bits as u32 | 1, (bits >> 32) as u32))
}

pub fn running<T: Copy>(items: &[T], op: impl Fn(T, T) -> T) -> Vec<T> {
    let step =
        |last: &mut Option<T>, &x: &T| Some(*last.insert(last.map_or(x, |last| op(last, x))));
    items.iter().scan(None, step).collect()
}

fn maps(queue: &Queue) -> Outcome {
    for len in lengths(queue) {
        let (x, y) =
            (random(1, len, |bits| bits as i16 as f32 / 7.0), random(2, len, |bits| bits as u8));
        let (dx, dy, a) = (queue.upload(&x)?, queue.upload(&y)?, len as f32 / 3.0);
        let result =
            dx.iter().zip(dy.iter()).map(func!(|(x, y): (f32, u8)| a * x + y as f32)).collect()?;
        assert_holds(
            &result,
            &x.iter().zip(&y).map(|(&x, &y)| a * x + y as f32).collect::<Vec<_>>(),
        );
    }
    Ok(())
}

fn adaptors_move_positions(queue: &Queue) -> Outcome {
    for len in lengths(queue) {
        let x = random(3, len, |bits| bits as u32);
        let v = queue.upload(&x)?;
        let mirrored = v.iter().enumerate().rev().zip(queue.range(5..5 + len)).collect()?;
        assert_holds(&mirrored, &x.iter().copied().enumerate().rev().zip(5..).collect::<Vec<_>>());
        assert_holds(
            &v.iter().rev().skip(4).take(len / 2).collect()?,
            &x.iter().copied().rev().skip(4).take(len / 2).collect::<Vec<_>>(),
        );
        let joined = v.iter().step_by(3).chain(queue.repeat(9, 2)).rev().collect()?;
        assert_holds(
            &joined,
            &x.iter().copied().step_by(3).chain([9, 9]).rev().collect::<Vec<_>>(),
        );
    }
    Ok(())
}

fn reductions(queue: &Queue) -> Outcome {
    for len in lengths(queue) {
        let x = random(4, len, |bits| bits as u32);
        let (v, limit) = (queue.upload(&x)?, 1u32 << 31);
        assert_eq!(v.iter().sum()?, x.iter().fold(0u32, |a, &b| a.wrapping_add(b)));
        let high = v.iter().filter(func!(|x: u32| x > limit));
        let squares = x.iter().filter(|&&x| x > limit).map(|&x| u64::from(x).pow(2));
        assert_eq!(high.count()?, squares.clone().count());
        assert_eq!(
            high.map(func!(|x: u32| x as u64 * x as u64)).sum()?,
            squares.fold(0, u64::wrapping_add)
        );
    }
    Ok(())
}

fn extremes(queue: &Queue) -> Outcome {
    let special = [f32::NAN, -f32::NAN, 0.0, -0.0, f32::INFINITY, 1.0, -1.0];
    for len in lengths(queue) {
        // Few distinct values, so that there are ties.
        let x = random(5, len, |bits| special[bits as usize % (len % 7 + 1)]);
        let v = queue.upload(&x)?;
        let least = (0..len).min_by(|&i, &j| x[i].total_cmp(&x[j]));
        let greatest = (0..len).rev().max_by(|&i, &j| x[i].total_cmp(&x[j]));
        assert_eq!((v.iter().argmin()?, v.iter().argmax()?), (least, greatest));
        assert_eq!(
            [v.iter().min()?, v.iter().max()?].map(|x| x.map(f32::to_bits)),
            [least, greatest].map(|i| i.map(|i| x[i].to_bits()))
        );
    }
    assert_eq!(queue.upload(&[f32::INFINITY])?.iter().argmin()?, Some(0));
    Ok(())
}

fn positions(queue: &Queue) -> Outcome {
    // The longest range spans more than one section of the search.
    let longest = if is_small() { 5000 } else { (1 << 22) + 5000 };
    for (len, from) in [
        (0, 0),
        (1, 0),
        (1, 1),
        (5000, 4999),
        (5000, 17),
        (longest, longest - 9),
        (longest, longest),
    ] {
        assert_eq!(
            queue.range(0..len).position(func!(|i: usize| i >= from))?,
            (from < len).then_some(from)
        );
    }
    Ok(())
}

pub fn operators_keep_order(queue: &Queue) -> Outcome {
    let maps = queue.upload(&[(2, 1), (3, 0), (1, 5)])?;
    assert_holds(&maps.iter().inclusive_scan(compose_func())?, &[(2, 1), (6, 3), (6, 8)]);
    for len in lengths(queue) {
        let x = affine_maps(6, len);
        let v = queue.upload(&x)?;
        assert_eq!(v.iter().reduce(compose_func())?, x.iter().copied().reduce(compose));
        assert_holds(&v.iter().inclusive_scan(compose_func())?, &running(&x, compose));
        let seeded = running(&[&[(7, 9)], &x[..]].concat(), compose);
        assert_holds(&v.iter().exclusive_scan((7, 9), compose_func())?, &seeded[..len]);
    }
    Ok(())
}

pub fn filters(queue: &Queue) -> Outcome {
    for len in lengths(queue) {
        let x = random(7, len, |bits| bits as u32);
        let v = queue.upload(&x)?;
        for limit in [0, 1 << 22, 1 << 31, u32::MAX] {
            let kept = v.iter().filter(func!(|x: u32| x <= limit)).collect()?;
            assert_holds(&kept, &x.iter().copied().filter(|&x| x <= limit).collect::<Vec<_>>());
        }
    }
    Ok(())
}

fn consumers_after_a_filter(queue: &Queue) -> Outcome {
    let x = affine_maps(8, large(queue));
    let kept: Vec<_> = x.iter().copied().filter(|x| x.1 % 61 == 0).collect();
    let v = queue.upload(&x)?;
    let some = v.iter().filter(func!(|x: Affine| x.1 % 61 == 0));
    assert_eq!(some.reduce(compose_func())?, kept.iter().copied().reduce(compose));
    assert_holds(&some.inclusive_scan(compose_func())?, &running(&kept, compose));
    assert_eq!(some.argmin()?, (0..kept.len()).min_by_key(|&i| kept[i]));
    let wanted = kept[kept.len() / 2].0;
    assert_eq!(
        some.position(func!(|x: Affine| x.0 == wanted))?,
        kept.iter().position(|x| x.0 == wanted)
    );
    let mut out = queue.zeros(kept.len())?;
    some.collect_into(&mut out)?;
    assert_holds(&out, &kept);
    Ok(())
}

fn byte_slices_at_every_offset(queue: &Queue) -> Outcome {
    let len = large(queue).min(40_000);
    let x = random(9, len + 40, |bits| bits as u8);
    let v = queue.upload(&x)?;
    for a in (0..=17).step_by(if is_small() { 8 } else { 1 }) {
        let (b, c) = (a * 7 % 18, a * 5 % 18);
        let (first, second) = (v.slice(a..a + len)?.iter(), v.slice(b..b + len)?.iter());
        let (mut out, mut expected) = (v.try_clone()?, x.clone());
        first
            .zip(second)
            .map(func!(|(x, y): (u8, u8)| x - y))
            .collect_into(&mut out.slice_mut(c..c + len)?)?;
        (0..len).for_each(|i| expected[c + i] = x[a + i].wrapping_sub(x[b + i]));
        out.slice_mut(b..2 * b)?.fill(7)?;
        expected[b..2 * b].fill(7);
        assert_holds(&out, &expected);

        let part = &x[a..a + len];
        let sums = running(part, u8::wrapping_add);
        assert_holds(&first.inclusive_scan(func!(|x: u8, y: u8| x + y))?, &sums);
        assert_eq!(first.sum()?, sums[len - 1]);
        assert_holds(
            &first.filter(func!(|x: u8| x > 99)).collect()?,
            &part.iter().copied().filter(|&x| x > 99).collect::<Vec<_>>(),
        );
    }
    Ok(())
}

fn moves<T: Element + PartialEq + Debug>(queue: &Queue, x: &[T]) -> Outcome {
    let mut v = queue.upload(x)?;
    let thirds = v
        .iter()
        .enumerate()
        .filter(func!(|(i, _): (usize, T)| i % 3 == 0))
        .map(func!(|(_, x): (usize, T)| x));
    assert_holds(&thirds.collect()?, &x.iter().copied().step_by(3).collect::<Vec<_>>());
    v.fill(x[2])?;
    assert_holds(&v, &vec![x[2]; x.len()]);
    Ok(())
}

fn combines<T: Element + PartialEq + Debug>(queue: &Queue, x: &[T]) -> Outcome {
    let (v, later) = (queue.upload(x)?, func!(|_: T, b: T| b));
    assert_holds(&v.iter().exclusive_scan(x[1], later)?, &[&x[1..2], &x[..x.len() - 1]].concat());
    assert_eq!(v.iter().reduce(later)?, x.last().copied());
    Ok(())
}

fn rows<const WORDS: usize>() -> Vec<[u32; WORDS]> {
    random(11, if is_small() { 9 } else { 700 }, |bits| {
        std::array::from_fn(|i| bits as u32 ^ i as u32)
    })
}

fn odd_and_large_elements(queue: &Queue) -> Outcome {
    let triples =
        random(10, large(queue), |bits| [bits as u8, (bits >> 8) as u8, (bits >> 16) as u8]);
    moves(queue, &triples)?;
    combines(queue, &triples)?;
    combines(queue, &rows::<96>())
}

fn pages_are_moved(queue: &Queue) -> Outcome {
    moves(queue, &rows::<1024>())
}

fn pages_are_combined(queue: &Queue) -> Outcome {
    combines(queue, &rows::<1024>())
}

fn operators_see_no_padding(queue: &Queue) -> Outcome {
    poison_pool(queue, 1 << 14)?;
    // Only 1 to 4 are valid operands: 0 and anything larger fail the lookup.
    let table = queue.upload(&[1u32, 2, 3, 4])?;
    let op = func!(|a: u32, b: u32| table[a as usize - 1].max(table[b as usize - 1]));
    for len in [1, 1025, large(queue)] {
        let x = random(12, len, |bits| 1 + bits as u32 % 4);
        let v = queue.upload(&x)?;
        assert_holds(&v.iter().inclusive_scan(op)?, &running(&x, u32::max));
        assert_eq!(v.iter().exclusive_scan(1, op)?.len(), len);
        assert_eq!(
            v.iter().filter(func!(|x: u32| x == 2)).reduce(op)?,
            x.contains(&2).then_some(2)
        );
    }
    Ok(())
}

fn float_results_repeat(queue: &Queue) -> Outcome {
    let on_gpu = queue.device().is_gpu() && !is_small();
    let (len, runs) = if on_gpu { (1 << 24, 100) } else { (large(queue), 3) };
    let x = random(13, len, |bits| (bits >> 40) as f32 / 8_388_608.0 - 1.0);
    let (v, add) = (queue.upload(&x)?, func!(|a: f32, b: f32| a + b));
    let (first, total) = (v.iter().inclusive_scan(add)?, v.iter().sum()?);
    let exact: f64 = x.iter().copied().map(f64::from).sum();
    let tolerance = 1e-4 * (len as f64).sqrt();
    assert!(
        (f64::from(total) - exact).abs() < tolerance
            && (f64::from(first.get(len - 1)?) - exact).abs() < tolerance
    );

    let mut other = Queue::new(queue.device())?.upload(&x)?;
    for _ in 0..runs {
        other.sort()?;
        let again = v.iter().inclusive_scan(add)?;
        let differ = again
            .iter()
            .zip(first.iter())
            .filter(func!(|(a, b): (f32, f32)| a.total_cmp(&b).is_ne()));
        assert_eq!((differ.count()?, v.iter().sum()?.to_bits()), (0, total.to_bits()));
    }
    Ok(())
}

fn faults_are_errors(queue: &Queue) -> Outcome {
    let (len, table) = (large(queue), queue.upload(&[5usize, 6, 7])?);
    for bad in [0, len / 2, len - 1] {
        let looked_up = queue
            .range(0..len)
            .map(func!(|i: usize| table[if i == bad { 1 << 40 } else { i % 3 }]));
        let error = looked_up.clone().collect().unwrap_err();
        assert_eq!(
            (error.kind(), error.to_string().contains("1099511627776")),
            (ErrorKind::OutOfBounds, true)
        );
        assert_fails(looked_up.sum(), ErrorKind::OutOfBounds);
        let divided = queue.range(0..len).filter(func!(|i: usize| 9 / (i ^ bad) > 0));
        assert_fails(divided.collect(), ErrorKind::DivisionByZero);
        assert_eq!(queue.range(0..3).map(func!(|i: usize| table[i])).sum()?, 18);
    }
    Ok(queue.wait()?)
}

fn invalid_chains_change_nothing(queue: &Queue) -> Outcome {
    let mut v = queue.upload(&[1usize, 2, 3])?;
    assert_fails(v.iter().zip(queue.range(0..4)).rev().count(), ErrorKind::LengthMismatch);
    assert_fails(queue.range(0..4).collect_into(&mut v), ErrorKind::LengthMismatch);
    assert_fails(
        queue.range(0..3).filter(func!(|i: usize| i > 0)).collect_into(&mut v),
        ErrorKind::LengthMismatch,
    );
    assert_fails(queue.range(0..3).step_by(0).collect_into(&mut v), ErrorKind::InvalidInput);
    assert_fails(v.slice(2..4), ErrorKind::OutOfBounds);
    assert_fails(v.get(usize::MAX), ErrorKind::OutOfBounds);
    assert_holds(&v, &[1, 2, 3]);
    Ok(())
}

fn nothing_reaches_the_driver_empty(queue: &Queue) -> Outcome {
    let mut none = queue.upload(&[1u32, 3])?.iter().filter(func!(|x: u32| x % 2 == 0)).collect()?;
    none.sort()?;
    none.fill(1)?;
    assert_holds(&none.iter().inclusive_scan(func!(|a: u32, b: u32| a + b))?, &[]);
    assert_holds(&none.argsort()?, &[]);
    assert_eq!((none.iter().argmin()?, none.iter().sum()?), (None, 0));
    Ok(())
}
