//! Closures and iterators inside device code.

use warpline::prelude::*;

use crate::data::random;
use crate::harness::Outcome;

crate::cases![closures, adaptors, from_the_back, consumers, ranges];

fn rows() -> Vec<[u8; 8]> {
    random(1, 150, |bits| bits.to_le_bytes().map(|byte| byte % 10))
}

#[device_fn]
fn twice(x: u32, mut f: impl FnMut(u32) -> u32) -> u32 {
    let once = f(x);
    f(once)
}

fn closures(queue: &Queue) -> Outcome {
    same!(queue, Vec::from_iter(0..20), |mut x: u32| {
        let (mut calls, capped) = (0, move |y: u32| y.min(x));
        x += 3;
        let mut counted = |y: u32| {
            calls += 1;
            if y > 15 {
                return 0;
            }
            y + calls
        };
        let first = counted(x);
        let squares: [u32; 3] = std::array::from_fn(|i| counted(i as u32).pow(2));
        (first, twice(x, &mut counted), squares.map(capped), calls)
    });
    Ok(())
}

/// Tells sequences apart by their items and their order.
#[device_fn]
fn digest(items: impl Iterator<Item = u8>) -> u64 {
    items.fold(1, |digest, item| digest * 64 + u64::from(item))
}

fn adaptors(queue: &Queue) -> Outcome {
    same!(queue, rows(), |mut a: [u8; 8]| {
        let (n, m, mut seen) = (usize::from(a[0]), usize::from(a[1]), 0u8);
        for (i, (x, y)) in a[2..].iter_mut().zip(n..).enumerate() {
            *x += (i + y) as u8 % 3;
        }
        let counted = a.iter().map(|x| {
            seen += 1;
            x + seen
        });
        let digests = [
            digest(counted.skip(n % 3).take(m)),
            digest(a.iter().copied().filter(|x| x % 2 == 1).skip(1).step_by(m + 1)),
            digest(a.into_iter().take_while(|&x| x != 3).skip_while(|x| *x > 4)),
            digest(a.iter().filter_map(|x| x.checked_sub(4)).zip(&a[n / 2..]).map(|(x, y)| x + y)),
        ];
        (a, digests, seen)
    });
    Ok(())
}

fn from_the_back(queue: &Queue) -> Outcome {
    same!(queue, rows(), |a: [u8; 8]| {
        let (n, m) = (usize::from(a[0]), usize::from(a[1]));
        [
            digest(a.iter().copied().skip(n).rev().take(m)),
            digest(a.iter().copied().take(n).step_by(m + 1).rev()),
            digest(a.iter().enumerate().skip(m / 2).rev().map(|(i, x)| i as u8 + x)),
            digest(a.iter().zip(0..a[2]).rev().filter(|(x, _)| **x > 2).map(|(x, y)| x + y)),
            digest((a[2]..=a[3]).rev().skip(1).rev()),
        ]
    });
    Ok(())
}

fn consumers(queue: &Queue) -> Outcome {
    same!(queue, rows(), |a: [u8; 8]| {
        let part = &a[..usize::from(a[0]).min(8)];
        let mut rest = part.iter();
        let found = [
            rest.next(),
            rest.find(|x| **x > 5),
            rest.nth(1),
            part.iter().min(),
            part.iter().max(),
            part.iter().min_by_key(|x| *x % 3),
            part.iter().max_by_key(|x| *x % 3),
        ];
        let counts = [
            rest.len(),
            part.iter().filter(|x| **x > 4).count(),
            part.iter().position(|&x| x == 7).unwrap_or(99),
        ];
        let tests = (part.iter().any(|x| *x > 7), part.iter().all(|x| *x > 0));
        let halves: f32 = part.iter().map(|&x| f32::from(x) * 0.5).sum();
        let product = part.iter().map(|&x| u32::from(x)).product::<u32>();
        (
            found.map(|x| x.map_or(99, |x| *x)),
            counts,
            tests,
            halves,
            product,
            part.iter().sum::<u8>(),
        )
    });
    Ok(())
}

fn ranges(queue: &Queue) -> Outcome {
    let ends = [i8::MIN, -127, -1, 0, 5, 126, i8::MAX];
    same!(queue, ends.map(|a| ends.map(|b| (a, b))).concat(), |(a, b): (i8, i8)| {
        let total = |sum: i32, x: i8| sum.wrapping_mul(3).wrapping_add(x.into());
        let sums = [
            (a..=b).fold(0, total),
            (a..=b).rev().step_by(100).fold(0, total),
            (a..b).skip(200).fold(0, total),
        ];
        let holds =
            [(a..b).contains(&5), (a..=b).contains(&5), (..b).contains(&a), (a..b).is_empty()];
        (sums, holds, (a..=b).count(), (0.0..1.0).contains(&f32::from(a)))
    });
    Ok(())
}
