//! Calls that change a slice or a vector where it is.

use warpline::ErrorKind;
use warpline::prelude::*;

use super::{keys_in_runs, run_shapes};
use crate::data::*;
use crate::harness::Outcome;

crate::cases![
    maps,
    retain_keeps_pairs_whole,
    retain_keeps_2_to_the_26_pairs_whole: HugeGpu,
    dedup,
    reverse_and_swap,
    errors_leave_the_data,
];

fn maps(queue: &Queue) -> Outcome {
    for len in lengths(queue) {
        let (mut x, y) =
            (random(1, len, |bits| bits as u32 % 5), random(2, len, |bits| bits as u8));
        let mut v = queue.upload(&x)?;
        v.map_in_place(func!(|x: u32| if x == 3 { 70 } else { x }))?;
        x.iter_mut().filter(|x| **x == 3).for_each(|x| *x = 70);
        assert_holds(&v, &x);
        let stencil = queue.upload(&y)?;
        v.zip_in_place(
            stencil.iter(),
            func!(|x: u32, y: u8| if y > 99 { x + y as u32 } else { x }),
        )?;
        x.iter_mut().zip(&y).filter(|(_, y)| **y > 99).for_each(|(x, &y)| *x += u32::from(y));
        assert_holds(&v, &x);
    }
    Ok(())
}

fn retain_pairs(queue: &Queue, len: usize) -> Outcome {
    let pairs: Vec<_> = (0..len as u32).map(|i| (i, !i)).collect();
    for limit in [0, 1 << 26, 3 << 30, u32::MAX] {
        let (mut v, mut expected) = (queue.upload(&pairs)?, pairs.clone());
        v.retain(func!(|(i, _): (u32, u32)| i * 0x9e37_79b9 < limit))?;
        expected.retain(|(i, _)| i.wrapping_mul(0x9e37_79b9) < limit);
        assert_holds(&v, &expected);
    }
    Ok(())
}

fn retain_keeps_pairs_whole(queue: &Queue) -> Outcome {
    lengths(queue).into_iter().try_for_each(|len| retain_pairs(queue, len))
}

fn retain_keeps_2_to_the_26_pairs_whole(queue: &Queue) -> Outcome {
    retain_pairs(queue, 1 << 26)
}

fn dedup(queue: &Queue) -> Outcome {
    for (len, mean) in run_shapes(queue) {
        let mut x = keys_in_runs(3, len, mean);
        let mut v = queue.upload(&x)?;
        x.dedup();
        assert_eq!(v.iter().dedup().count()?, x.len());
        v.dedup()?;
        assert_holds(&v, &x);
    }
    let mut floats = queue.upload(&[-0.0, 0.0, f32::NAN, f32::NAN])?;
    floats.dedup()?;
    let bits: Vec<_> = floats.to_vec()?.into_iter().map(f32::to_bits).collect();
    assert_eq!(bits, [-0.0, f32::NAN, f32::NAN].map(f32::to_bits));

    let mut v = queue.upload(&[1u32, 2, 3, 7, 6, 7])?;
    v.dedup_by(func!(|x: u32, previous: u32| x == previous + 1))?;
    assert_holds(&v, &[1, 7, 6]);
    Ok(())
}

fn reverse_and_swap(queue: &Queue) -> Outcome {
    for len in lengths(queue) {
        let (mut x, y) = (random(4, len, |bits| bits as u32), random(5, len, |bits| bits as u32));
        let (mut a, mut b) = (queue.upload(&x)?, queue.upload(&y)?);
        a.reverse()?;
        x.reverse();
        a.swap_with_slice(&mut b)?;
        assert_holds(&a, &y);
        assert_holds(&b, &x);
    }
    Ok(())
}

fn errors_leave_the_data(queue: &Queue) -> Outcome {
    let (x, mut short) = ([4u32, 2, 0, 1], queue.upload(&[9u32])?);
    let mut v = queue.upload(&x)?;
    assert_fails(v.retain(func!(|x: u32| 4 / x > 1)), ErrorKind::DivisionByZero);
    assert_fails(v.swap_with_slice(&mut short), ErrorKind::LengthMismatch);
    let sum = func!(|a: u32, b: u32| a + b);
    assert_fails(v.zip_in_place(short.iter(), sum), ErrorKind::LengthMismatch);
    assert_holds(&v, &x);
    assert_holds(&short, &[9]);
    assert_fails(v.map_in_place(func!(|x: u32| 4 / x)), ErrorKind::DivisionByZero);
    Ok(())
}
