//! Statements, branches and loops. Each closure's text also runs as plain Rust.

#![allow(clippy::mut_range_bound, clippy::match_overlapping_arm, clippy::blocks_in_conditions)]

use std::cmp::Ordering::{self, Equal, Greater, Less};

use warpline::prelude::*;

use super::compare::run;
use crate::data::{assert_same, random};
use crate::harness::Outcome;

crate::cases![
    variables_and_assignment,
    namesakes_from_macros,
    loops_and_jumps,
    ranges,
    patterns,
    evaluation_order,
    short_circuits_skip_their_checks,
];

fn numbers() -> Vec<u32> {
    (0..300).chain(random(1, 300, |bits| bits as u32 % 100_000)).collect()
}

fn variables_and_assignment(queue: &Queue) -> Outcome {
    const STEP: u32 = 3;
    const PRIMES: [u32; 4] = [2, 3, 5, 7];
    let (outer, pair) = (11, (5u8, [1u32, 2]));
    same!(queue, numbers(), |mut x: u32| {
        const LOCAL: u32 = STEP * 2;
        let before = x;
        x += LOCAL;
        let outer = outer + x;
        let inner = {
            let outer = outer as u8;
            outer / 2
        };
        let late;
        let other;
        if x % 4 == 1 {
            (late, other) = (1, 2);
        } else {
            late = PRIMES[x as usize % 4];
            other = pair.1[1] + pair.0 as u32;
        }
        let (mut a, mut b) = (before, outer);
        (a, b) = (b, a + b);
        let mut grid = [[0u32; 3]; 2];
        grid[x as usize % 2][before as usize % 3] = a;
        let copy = grid;
        grid[1] = [b, late, other];
        [grid[0][0], grid[0][2]] = [grid[0][2], grid[0][0]];
        let mut nested = (1u8, (x, [2u16; 2]));
        nested.1.1[1] += inner as u16;
        (before, x, inner, copy, grid, nested, PRIMES.len())
    });
    Ok(())
}

/// A macro's `scale`, `pair` and `total` are not its caller's.
fn namesakes_from_macros(queue: &Queue) -> Outcome {
    macro_rules! beside {
        ($scale:ident, $field:expr, $total:ident) => {
            let (scale, pair) = (3u32, (5u32, 0u8));
            same!(queue, numbers(), |x: u32| {
                let mut total = x * scale + pair.0;
                let $total = x * $scale + $field;
                let before = total;
                total += $total;
                (before, total, $total)
            });
        };
    }
    let (scale, pair) = (1000u32, (70u32, 0u8));
    beside!(scale, pair.0, total);
    Ok(())
}

fn loops_and_jumps(queue: &Queue) -> Outcome {
    same!(queue, numbers(), |x: u32| {
        let (mut n, mut steps) = (x as u64 + 1, 0);
        while n != 1 {
            n = if n & 1 == 0 { n / 2 } else { 3 * n + 1 };
            steps += 1;
        }
        let mut root = 0;
        let square = loop {
            if root * root >= x {
                break root * root;
            }
            root += 1;
        };
        let mut visited = 0;
        'rows: for i in 0..x % 9 {
            let mut j = 0;
            'columns: while j < 8 {
                j += 1;
                for k in 0..j {
                    match (i + j * k + x) % 23 {
                        0 => break 'rows,
                        1 | 2 => continue 'rows,
                        3 => continue 'columns,
                        4 => break 'columns,
                        5..=9 => continue,
                        10 => break,
                        _ => {}
                    }
                    visited += i + k;
                }
            }
            visited += 1000;
        }
        let size = 'size: {
            if x < 10 {
                break 'size 1;
            }
            let rest = if x < 100 { break 'size 2 } else { x / 100 };
            rest + 2
        };
        if x % 7 == 3 {
            return [steps, 0, 0, 0, 0];
        }
        let mut divisor = 2;
        loop {
            if (x + 2) % divisor < 1 {
                return [steps, square, visited, size, divisor];
            }
            divisor += 1;
        }
    });
    Ok(())
}

fn ranges(queue: &Queue) -> Outcome {
    let ends = [-128, -127, -3, 0, 1, 5, 126, 127];
    let cases = ends.iter().flat_map(|&a| {
        ends.iter().flat_map(move |&b| [1, 2, 7, 255, 300].map(|step| (a, b, step)))
    });
    same!(queue, cases.collect::<Vec<_>>(), |(a, b, step): (i8, i8, usize)| {
        let mut sums = [0i64; 10];
        for i in a..b {
            sums[0] = sums[0] * 3 % 1009 + i as i64;
        }
        for i in a..=b {
            sums[1] = sums[1] * 3 % 1009 + i as i64;
        }
        for i in (a..b).rev() {
            sums[2] = sums[2] * 3 % 1009 + i as i64;
        }
        for i in (a..b).step_by(step) {
            sums[3] = sums[3] * 3 % 1009 + i as i64;
        }
        for i in (a..=b).rev().step_by(step) {
            sums[4] = sums[4] * 3 % 1009 + i as i64;
        }
        for i in u64::MAX - 2..=u64::MAX {
            sums[5] += (i % 10) as i64;
        }
        // The ends are read once, and the counter is a copy.
        let mut end = 5;
        for mut i in 0..end {
            end -= 1;
            i *= 2;
            sums[6] += i + end;
        }
        for (weight, x) in [(1, a), (1000, b)] {
            sums[7] += weight * x as i64;
        }
        for x in [a, b].iter().rev() {
            sums[8] = sums[8] * 256 + *x as i64;
        }
        for _ in (0..=3).rev() {
            sums[9] += 1;
        }
        sums
    });
    Ok(())
}

#[derive(Clone, Copy, Element)]
struct Span {
    start: i32,
    end: i32,
}

fn patterns(queue: &Queue) -> Outcome {
    const ANSWER: i32 = 42;
    same!(queue, (-60..60).chain([i32::MIN, i32::MAX]).collect::<Vec<_>>(), |x: i32| {
        let kind = match x {
            i32::MIN => 0,
            ..-50 => 1,
            -1 | 1 | 4..7 => 2,
            ANSWER => 3,
            n @ 10..=20 if n % 3 == 1 => n,
            mut n @ 10..=30 => {
                n += 100;
                n
            }
            50.. => 4,
            _ => 5,
        };
        let order: Ordering = match (x.cmp(&0), x & 1 == 0) {
            (Less, true) => Greater,
            (Less | Greater, false) => Equal,
            (order, _) => order.reverse(),
        };
        let lanes = match [x & 3, x & 4, x & 8] {
            [0, .., last] => last,
            [first, 4, _] => first,
            [..] => -1,
        };
        let span = Span { start: x % 3, end: x };
        let field = if let Span { start: 0, end } = span { end } else { span.start };
        let mut left = x & 15;
        while let 3.. = left {
            left -= 3;
        }
        let is_two = x > 0
            && match x {
                2 => 1,
                _ => 0,
            } == 1;
        (kind, order, lanes, field, left, is_two, matches!(x as u8, b'0'..=b'9' | b' ' if x != 50))
    });
    Ok(())
}

#[allow(unused_assignments)]
fn evaluation_order(queue: &Queue) -> Outcome {
    same!(queue, numbers(), |x: u32| {
        let mut n = x;
        let sum = n + {
            n += 1;
            n
        } * {
            n *= 2;
            n % 10
        };
        let tuple = (
            n,
            {
                n += 5;
                n
            },
            [n, {
                n += 7;
                n
            }],
        );
        let span = Span {
            end: {
                n += 1;
                n as i32
            },
            start: {
                n *= 3;
                n as i32
            },
        };
        let least = n.min({
            n = 50;
            n + 1
        });
        n += {
            n = 9;
            1
        };
        let (mut cells, mut i) = ([0; 3], 0);
        cells[{
            i += 1;
            i
        }] = {
            i += 1;
            i * 10
        };
        cells[{
            i -= 1;
            i
        }] += 5;
        let mut calls = 0;
        let both = {
            calls += 1;
            x & 1 == 0
        } && {
            calls += 10;
            x & 2 == 0
        } || {
            calls += 100;
            x & 4 == 0
        };
        let arm = match {
            calls += 1000;
            x % 3
        } {
            0 if {
                calls *= 2;
                x > 100
            } =>
            {
                0
            }
            1 => 1,
            _ => 2,
        };
        (sum, tuple, [span.start, span.end], least, n, cells, [calls, arm], both)
    });
    Ok(())
}

fn short_circuits_skip_their_checks(queue: &Queue) -> Outcome {
    let host = [4usize, 0, 9];
    let table = queue.upload(&host)?;
    let guarded = func!(|i: usize| {
        let first = i <= 2 && table[i] > 3;
        let second = i == 0 || 12 / i == 4;
        (
            first,
            second,
            if i >= table.len() { 7 } else { table[i] },
            i.cmp(&0).reverse().then_with(|| table[i].cmp(&4)),
        )
    });
    let plain = |i: usize| {
        let entry = host.get(i).copied();
        (entry.is_some_and(|x| x > 3), i == 0 || i == 3, entry.unwrap_or(7), 0.cmp(&i))
    };
    let inputs = [0, 1, 2, 3, 4, usize::MAX];
    assert_same(&run(queue, &inputs, guarded)?, &inputs.map(plain));
    Ok(())
}
