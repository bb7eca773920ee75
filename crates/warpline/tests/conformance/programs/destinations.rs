//! Reductions into a scalar, and scans and gathers into the caller's slice.

use warpline::ErrorKind::{LengthMismatch, OutOfBounds, WrongDevice};
use warpline::half::f16;
use warpline::num_complex::Complex;
use warpline::prelude::*;

use super::{add, below};
use crate::data::*;
use crate::harness::Outcome;
use crate::iterators::{affine_maps, compose, compose_func, running};

crate::cases![
    reductions_stay_on_the_device,
    a_sparse_product_feeds_the_next_call,
    halves_are_added_as_singles,
    scans_fill_a_slice,
    gathers_fill_a_slice,
    scalars_cross_queues_and_not_devices: Kernels,
];

fn reductions_stay_on_the_device(queue: &Queue) -> Outcome {
    let (mut total, mut count) = (queue.scalar(7u32)?, queue.scalar(7usize)?);
    let mut composed = queue.scalar((7u32, 7u32))?;
    for len in lengths(queue) {
        let (x, maps) = (random(1, len + 1, |bits| bits as u32), affine_maps(2, len));
        let v = queue.upload(&x)?;
        v.slice(1..)?.iter().sum_into(&mut total)?;
        v.slice(1..)?.iter().filter(below(1 << 30)).count_into(&mut count)?;
        queue.upload(&maps)?.iter().reduce_into((3, 5), compose_func(), &mut composed)?;
        assert_eq!(total.read()?, x[1..].iter().fold(0, |a: u32, &b| a.wrapping_add(b)));
        assert_eq!(count.read()?, x[1..].iter().filter(|&&x| x < 1 << 30).count());
        assert_eq!(composed.read()?, maps.into_iter().fold((3, 5), compose));
    }
    total.write(9)?;
    assert_eq!(total.read()?, 9);
    Ok(())
}

/// A loop over tables gives each of a GPU's lanes one item, and so has a path of its own.
fn a_sparse_product_feeds_the_next_call(queue: &Queue) -> Outcome {
    let len = large(queue).min(70_001);
    let x = random(6, len + 3, |bits| bits as u32);
    let rows = Vec::from_iter((0..len).map(|i| x[i..i + i % 4].iter().fold(0, |a: u32, &b| a ^ b)));
    let sum = rows.iter().fold(0, |a: u32, &b| a.wrapping_add(b));
    for queue in [queue.clone(), crate::shapes::limited(queue, 64)?] {
        let (table, mut v) = (queue.upload(&x)?, queue.upload(&vec![7u32; len + 1])?);
        let (mut out, mut total) = (v.slice_mut(..len)?, queue.scalar(0u32)?);
        let row = func!(|(i, out): (usize, &mut u32)| {
            *out = 0;
            for k in i..i + i % 4 {
                *out ^= table[k];
            }
            *out
        });
        queue.batch(|| {
            out.iter_mut().enumerate().map(row).sum_into(&mut total)?;
            out.map_in_place(func!(|x: u32| x + total.get()))
        })?;
        assert_holds(&v, &Vec::from_iter(rows.iter().map(|x| x.wrapping_add(sum)).chain([7])));
    }
    Ok(())
}

fn halves_are_added_as_singles(queue: &Queue) -> Outcome {
    let mut total = queue.scalar(f16::ONE)?;
    let long = if crate::harness::is_small() { (0.01, 4000, 40.0) } else { (0.01, 4_000_000, 4e4) };
    for (value, len, expected) in [(77.0, 72, 5544.0), long, (1.0, 0, 0.0)] {
        let items = queue.repeat(f16::from_f32(value), len);
        (&items).sum_into(&mut total)?;
        assert_eq!([items.sum()?, total.read()?].map(f16::to_f32), [expected; 2]);
    }
    let pair = |a, b| [Complex::new(f16::from_f32(a), f16::from_f32(b)); 2];
    assert_eq!(queue.repeat(pair(77.0, 1.0), 72).sum()?, pair(5544.0, 72.0));
    Ok(())
}

fn scans_fill_a_slice(queue: &Queue) -> Outcome {
    for len in [0, 1, 2049, large(queue)] {
        let x = random(3, len, |bits| bits as u32);
        let (v, mut out) = (queue.upload(&x)?, queue.zeros::<u32>(len + 1)?);
        let sums = running(&x, u32::wrapping_add);
        assert_fails(v.iter().inclusive_scan_into(add(), &mut out), LengthMismatch);
        v.iter().inclusive_scan_into(add(), &mut out.slice_mut(1..)?)?;
        assert_holds(&out, &[&[0], &sums[..]].concat());
        v.iter().exclusive_scan_into(0, add(), &mut out.slice_mut(1..)?)?;
        assert_holds(&out, &[&[0, 0], &sums[..]].concat()[..len + 1]);

        let kept = Vec::from_iter(x.into_iter().filter(|&x| x < 1 << 31));
        let few = v.iter().filter(below(1 << 31));
        assert_fails(few.inclusive_scan_into(add(), &mut out), LengthMismatch);
        few.inclusive_scan_into(add(), &mut out.slice_mut(..kept.len())?)?;
        assert_holds(&out.slice(..kept.len())?, &running(&kept, u32::wrapping_add));
    }
    Ok(())
}

fn gathers_fill_a_slice(queue: &Queue) -> Outcome {
    fn check<T: Element + PartialEq + std::fmt::Debug>(queue: &Queue, x: &[T]) -> Outcome {
        let (v, at) = (queue.upload(x)?, random(4, 3001, |bits| (bits % x.len() as u64) as u32));
        let (indices, mut out) = (queue.upload(&at)?, queue.zeros(at.len())?);
        v.gather_into(indices.iter(), &mut out)?;
        assert_fails(v.gather_into(indices.slice(1..)?.iter(), &mut out), LengthMismatch);
        assert_holds(&out, &Vec::from_iter(at.iter().map(|&i| x[i as usize])));
        for short in [0, 9] {
            let gather = || v.slice(..short)?.gather_into(indices.iter(), &mut out);
            assert_fails(queue.batch(gather), OutOfBounds);
        }
        Ok(())
    }
    check(queue, &random(5, 100, |bits| bits as u32))?;
    check(queue, &random(5, 100, |bits| [bits; 5]))
}

fn scalars_cross_queues_and_not_devices(queue: &Queue) -> Outcome {
    let (v, mut total) = (queue.upload(&[1u32, 2])?, Queue::new(queue.device())?.scalar(0)?);
    v.iter().sum_into(&mut total)?;
    assert_eq!(total.read()?, 3);
    let host = Queue::new(&Device::find("host")?)?;
    assert_fails(v.iter().sum_into(&mut host.scalar(0)?), WrongDevice);
    assert_fails(v.iter().collect_bounded(&mut host.bounded(2)?), WrongDevice);
    Ok(())
}
