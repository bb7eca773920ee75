//! Names, control and literals mean what they do in plain Rust.

use std::cmp::Ordering::Less;

use warpline::prelude::*;

use super::compare::run;
use crate::harness::Outcome;

crate::cases![
    an_inner_return_ends_the_inner_closure,
    names_are_resolved_by_rust,
    macros_are_hygienic,
    a_guard_runs_for_each_alternative,
    literals_have_rusts_types,
    a_long_chain_does_not_nest,
    references_that_rust_would_refuse,
];

fn an_inner_return_ends_the_inner_closure(queue: &Queue) -> Outcome {
    same!(queue, [-1, 0, 1], |x: i32| {
        let inner = x.cmp(&0).then_with(|| {
            if x == 0 {
                return Less;
            }
            x.cmp(&5)
        });
        inner.reverse()
    });
    Ok(())
}

#[device_fn]
fn scale(x: u32) -> u32 {
    x * 2
}

mod fast {
    #[warpline::device_fn]
    pub fn scale(x: u32) -> u32 {
        x * 3
    }

    pub const STEP: u32 = 100;
}

mod cmp {
    #[warpline::device_fn]
    pub fn max(a: u32, b: u32) -> u32 {
        a * 10 + b
    }
}

const STEP: u32 = 7;

#[device_fn]
fn imports(x: u32) -> [u32; 4] {
    let outer = scale(x) + STEP;
    let inner = {
        use fast::{STEP, scale};
        scale(x) + STEP
    };
    [outer, inner, cmp::max(x, 2), std::cmp::max(x, 2)]
}

fn names_are_resolved_by_rust(queue: &Queue) -> Outcome {
    assert_eq!(run(queue, &[1], func!(imports))?, [[9, 103, 12, 2]]);
    #[allow(non_snake_case)]
    for N in [5, 6] {
        let values = func!(|x: u32| {
            let outer = scale(x);
            let inner = {
                use fast::scale;
                scale(x)
            };
            let scale = |x: u32| x * N;
            let larger = {
                use std::cmp::max;
                max(x, 2)
            };
            [outer, inner, scale(x), cmp::max(x, 2), larger]
        });
        assert_eq!(run(queue, &[1], values)?, [[2, 3, N, 12, 2]]);
    }
    Ok(())
}

fn macros_are_hygienic(queue: &Queue) -> Outcome {
    let (x, y) = (100, 1000);
    macro_rules! around {
        ($inner:expr) => {{
            let y = 10;
            func!(|x: u32| {
                let mut sum = y;
                'outer: for _ in 0..2 {
                    sum += x + $inner;
                    if sum == 0 {
                        break 'outer;
                    }
                }
                sum
            })
        }};
    }
    let sum = 10_000;
    assert_eq!(run(queue, &[1], around!(x + y + sum))?, [10 + 2 * (1 + 11_100)]);
    Ok(())
}

fn a_guard_runs_for_each_alternative(queue: &Queue) -> Outcome {
    same!(queue, [(1, 1), (1, 0), (0, 0)], |pair: (u8, u8)| {
        let mut n = 0;
        let arm = match pair {
            (1, other) | (other, 1)
                if {
                    n += 1 + other;
                    n > 2
                } =>
            {
                1
            }
            _ => 0,
        };
        (arm, n)
    });
    Ok(())
}

#[allow(unused_braces, clippy::excessive_precision, clippy::unnecessary_cast)]
fn literals_have_rusts_types(queue: &Queue) -> Outcome {
    same!(queue, [0], |_: u8| {
        ({ 16777217.000000001 } as f32, -(16777217.000000001) as f32, !0 as u64, (1 << 4) as f64)
    });
    Ok(())
}

macro_rules! chain {
    ($x:ident [] $($n:expr,)*) => {
        func!(|$x: u32| $(if $x == $n { $n + 1 } else)* { 0 })
    };
    ($x:ident [$step:literal $($rest:literal)*] $($n:expr,)*) => {
        chain!($x [$($rest)*] $($n,)* $(($n + $step),)*)
    };
}

fn a_long_chain_does_not_nest(queue: &Queue) -> Outcome {
    let chain = chain!(x [9 18 36 72 144] 0, 1, 2, 3, 4, 5, 6, 7, 8,);
    assert_eq!(run(queue, &[0, 287, 288], chain)?, [1, 288, 0]);
    Ok(())
}

#[device_fn]
fn by_value(x: u32, table: &[u32]) -> u32 {
    x + table[0]
}

/// A body with no `&mut`, closure or `Option` may leave out or add `&` and `*`.
fn references_that_rust_would_refuse(queue: &Queue) -> Outcome {
    let table = queue.upload(&[3u32, 4])?;
    let lax = func!(|x: u32| {
        let mut greatest = *x;
        for entry in table.iter() {
            if entry > greatest {
                greatest = entry;
            }
        }
        for &entry in &table {
            greatest += by_value(&entry, table);
        }
        (greatest, x.cmp(2), x.min(&1) + &(&x - 1))
    });
    assert_eq!(run(queue, &[1], lax)?, [(17, Less, 1)]);
    Ok(())
}
