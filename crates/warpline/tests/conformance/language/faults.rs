//! A failed check is an error, ends every loop, and leaves the queue usable.

use warpline::ErrorKind::{DivisionByZero, InvalidInput, OutOfBounds, Unsupported};
use warpline::prelude::*;

use super::compare::run;
use crate::data::{assert_fails, large};
use crate::harness::{Outcome, is_simulated};

crate::cases![
    each_check_has_its_error,
    a_fault_ends_endless_loops,
    a_fault_ends_every_iterator,
    a_guard_excuses_only_its_own_index,
    gathers_name_a_bad_index,
    arrays_cannot_overflow_a_stack: Kernels,
];

fn each_check_has_its_error(queue: &Queue) -> Outcome {
    let (table, empty) = (queue.upload(&[5usize, 6, 7])?, queue.zeros::<[u64; 200]>(0)?);
    let check = func!(|(which, n): (u8, usize)| {
        let mut array = [1, 2];
        match which {
            0 => table[n],
            1 => array[n],
            2 => {
                array[n] += 7;
                array[1]
            }
            3 => 10 / n,
            4 => (10 % n as i8) as usize,
            5 => n.ilog2() as usize,
            6 => (n as isize - 1).isqrt() as usize,
            7 => 5.clamp(1, n),
            8 => {
                for i in (0..2).step_by(n) {
                    array[0] += i;
                }
                array[0]
            }
            _ => empty[n][199] as usize,
        }
    });
    let valid: Vec<_> = (0..9).map(|which| (which, 1)).collect();
    let bad = [
        (0, 3, OutOfBounds),
        (0, usize::MAX, OutOfBounds),
        (1, 2, OutOfBounds),
        (2, 1 << 31, OutOfBounds),
        (3, 0, DivisionByZero),
        (4, 256, DivisionByZero),
        (5, 0, InvalidInput),
        (6, 0, InvalidInput),
        (7, 0, InvalidInput),
        (8, 0, InvalidInput),
        (9, 0, OutOfBounds),
    ];
    for (which, n, kind) in bad {
        let mut inputs = valid.repeat(300);
        inputs[1234] = (which, n);
        assert_fails(run(queue, &inputs, check), kind);
        assert_eq!(run(queue, &valid, check)?, [6, 2, 9, 10, 0, 0, 0, 1, 2]);
    }
    let message = run(queue, &[(0, 77)], check).unwrap_err().to_string();
    assert!(message.contains("index 77") && message.contains("length of 3"), "{message}");
    Ok(())
}

#[device_fn]
fn find(table: &[u32], wanted: u32) -> usize {
    let mut i = 0;
    loop {
        if table[i] == wanted {
            return i;
        }
        i += 1;
    }
}

/// The zero that a failed check yields would keep each of these loops going.
fn a_fault_ends_endless_loops(queue: &Queue) -> Outcome {
    let table = queue.upload(&[3u32, 1, 2])?;
    let share = func!(|n: u32| 12 / n);
    let search = func!(|(wanted, n): (u32, u32)| {
        let mut total = 0;
        while total < 12 {
            for _ in 0..2 {
                total += share(n) * find(table, wanted) as u32;
            }
        }
        total
    });
    assert_fails(run(queue, &[(1, 4), (9, 4)], search), OutOfBounds);
    assert_fails(run(queue, &[(1, 0), (1, 4)], search), DivisionByZero);
    assert_eq!(run(queue, &[(1, 4), (2, 3)], search)?, [12, 16]);
    Ok(())
}

#[device_fn]
fn first_with(mut indices: impl Iterator<Item = usize>, table: &[u64], wanted: u64) -> usize {
    indices.find(|&i| table[i] == wanted).unwrap_or(0)
}

/// The range is in a variable, and so is `std`'s own on the host.
fn a_fault_ends_every_iterator(queue: &Queue) -> Outcome {
    let lens = queue.upload(&[4u64, 1])?;
    let consume = func!(|(which, at): (u8, usize)| {
        let mut r = 0..lens[at] - 1;
        match which {
            0 => r.fold(0, |sum, i| (sum * 3) ^ i),
            1 => r.map(|i| (i * i) % 7).sum(),
            2 => r.map(|i| i | 1).product(),
            3 => r.filter(|i| i * i == 2).count() as u64,
            4 => r.any(|i| i * i == 2).into(),
            5 => r.rev().skip_while(|i| i * i != 2).next().unwrap_or(9),
            6 => r.step_by(2).map(|i| i ^ 5).max().unwrap_or(0),
            7 => r.filter_map(|i| (i * i == 2).then_some(i)).nth(1).unwrap_or(9),
            8 => r.map(|i| i ^ 5).last().unwrap_or(0),
            _ => first_with(0.., &lens, 1 + at as u64) as u64,
        }
    });
    for which in 0..10 {
        assert_fails(run(queue, &[(which, 2)], consume), OutOfBounds);
    }
    let valid = Vec::from_iter((0..10).map(|which| (which, 0)));
    assert_eq!(run(queue, &valid, consume)?, [1, 5, 3, 0, 0, 9, 7, 9, 7, 1]);
    Ok(())
}

fn a_guard_excuses_only_its_own_index(queue: &Queue) -> Outcome {
    let (short, long) = (queue.upload(&[1u32, 2])?, queue.upload(&[3u32; 9])?);
    let read = func!(|(which, i): (u8, usize)| {
        let (mut j, mut end) = (0, short.len());
        match which {
            0 if i < long.len() => short[i],
            1 if j < short.len() => {
                j = i;
                short[j]
            }
            2 => {
                if i < short.len() {
                    0
                } else {
                    short[i]
                }
            }
            3 if (i < short.len()) | (i < long.len()) => short[i],
            4 if i <= short.len() => short[i],
            5 if i < 3 => [7, 8][i],
            6 => {
                end += 1;
                if i < end { short[i] } else { 0 }
            }
            _ => 0,
        }
    });
    for which in 0..7 {
        assert_fails(run(queue, &[(which, 2)], read), OutOfBounds);
    }
    assert_eq!(run(queue, &[(0, 1), (1, 1), (5, 1)], read)?, [2, 2, 8]);
    Ok(())
}

fn arrays_cannot_overflow_a_stack(queue: &Queue) -> Outcome {
    fn scratch<const N: usize>() -> impl Func<(usize,), Output = u32> {
        func!(|i: usize| {
            let mut array = [1u32; N];
            array[i * 7] = 5;
            array[i * 7] + array[i + 1]
        })
    }
    let inputs: Vec<_> = (1..40).collect();
    // A GPU would set the space aside for every lane that it can hold, which is most of its memory.
    if !queue.device().is_gpu() {
        assert_eq!(run(queue, &inputs, scratch::<{ 1 << 15 }>())?, [6; 39]);
    }
    assert_fails(run(queue, &inputs, scratch::<{ 1 << 16 }>()), Unsupported);
    Ok(())
}

/// A GPU first runs a lane's items with no branch, and runs them again if an index is bad.
fn gathers_name_a_bad_index(queue: &Queue) -> Outcome {
    let len = if is_simulated(queue) { large(queue) } else { 50_003 };
    let x = Vec::from_iter((0..100u32).map(|x| x * x));
    let (table, empty) = (queue.upload(&x)?, queue.zeros::<u32>(0)?);
    let fetch = func!(|at: u32| table[at as usize] + table[1..][at as usize / 2]);
    let spared = func!(|at: u32| if at > 999 { empty[at as usize] } else { table[at as usize] });
    let (add, is_odd) = (func!(|a: u32, b: u32| a + b), func!(|x: u32| x % 2 == 1));
    let good = Vec::from_iter((0..len as u32).map(|at| at * 7 % 100));
    let items = Vec::from_iter(good.iter().map(|&at| x[at as usize] + x[at as usize / 2 + 1]));
    let mut v = queue.upload(&good)?;
    assert_eq!(v.iter().map(fetch).collect()?.to_vec()?, items);
    assert_eq!(v.iter().map(fetch).sum()?, items.iter().sum::<u32>());
    assert_eq!(v.iter().map(fetch).inclusive_scan(add)?.get(len - 1)?, items.iter().sum::<u32>());
    let odd = Vec::from_iter(good.iter().map(|&at| x[at as usize]).filter(|x| x % 2 == 1));
    assert_eq!(v.iter().map(spared).filter(is_odd).collect()?.to_vec()?, odd);

    for bad in [0, len * 2 / 5, len - 1] {
        v.set(bad, 100)?;
        let errors = [
            v.iter().map(fetch).collect().unwrap_err(),
            v.iter().map(fetch).sum().unwrap_err(),
            v.iter().map(fetch).inclusive_scan(add).unwrap_err(),
            v.iter().map(fetch).filter(is_odd).collect().unwrap_err(),
        ];
        for error in errors {
            let message = error.to_string();
            assert_eq!(error.kind(), OutOfBounds);
            assert!(
                message.contains("100") && message.contains(&format!("position {bad}")),
                "{message}"
            );
        }
        // A closure that writes must not run twice.
        let mut totals = queue.zeros::<u32>(2 * len)?;
        let add_to = func!(|(pair, at): (&mut [u32], u32)| pair[1] += 1 + table[at as usize]);
        assert_fails(totals.chunks_mut(2)?.zip(v.iter()).for_each(add_to), OutOfBounds);
        for (at, pair) in totals.to_vec()?.chunks(2).enumerate() {
            assert!(pair[1] == 0 || (at != bad && pair[1] == 1 + x[good[at] as usize]), "{at}");
        }
        v.set(bad, good[bad])?;
    }
    Ok(())
}
