//! The rows of the Boost.Compute table whose obvious counterpart would give another answer.

use warpline::prelude::*;
use warpline::random::{Engine, Threefry, Words, threefry};
use warpline::{Backend, c_func};

use crate::data::*;
use crate::harness::Outcome;

crate::cases![
    extremes_are_the_first_of_their_ties,
    ranges_of_any_integer,
    built_in_functions,
    lengths_that_do_not_overflow,
    prefixes_and_neighbours,
    threefry_counts_in_pairs,
    centred_averages,
];

fn extremes_are_the_first_of_their_ties(queue: &Queue) -> Outcome {
    let by_value = func!(|a: (usize, i8), b: (usize, i8)| a.1.cmp(&b.1));
    let extremes = |x: &[i8]| queue.upload(x)?.iter().enumerate().minmax_by(by_value);
    assert_eq!(extremes(&[1, 9, 9, 1])?, Some(((0, 1), (1, 9))));
    for len in lengths(queue) {
        let x = random(1, len, |bits| bits as i8);
        let first =
            |value: Option<&i8>| x.iter().copied().enumerate().find(|it| Some(&it.1) == value);
        assert_eq!(extremes(&x)?, first(x.iter().min()).zip(first(x.iter().max())));
    }
    Ok(())
}

fn ranges_of_any_integer(queue: &Queue) -> Outcome {
    for (start, end) in [(-128i8, 127), (-3, -1), (5, 5), (5, -5)] {
        assert_holds(&queue.range_of(start..end).collect()?, &Vec::from_iter(start..end));
    }
    let all = queue.range_of(i64::MIN..i64::MAX);
    assert_holds(&all.rev().step_by(1 << 63).collect()?, &[i64::MAX - 1, -2]);
    Ok(())
}

/// The table's recipes, against OpenCL's own functions where it runs, and else their definitions.
fn built_in_functions(queue: &Queue) -> Outcome {
    let recipe = func!(|(which, [a, b, c]): (u32, [i32; 3])| {
        let (x, y, t) = (a as f32 / 4.0, b as f32 / 4.0, (c & 3) as f32 / 4.0);
        match which {
            0 => ((x + (y - x) * t) * 16.0) as i64,
            1 => (if c != 0 { b } else { a }) as i64,
            2 => (a & !c | b & c) as i64,
            3 => a.leading_zeros() as i64,
            4 => ((a as i64 * b as i64) >> 32) as i32 as i64,
            5 => (a * b + c) as i64,
            6 => (a as i64) << 32 | b as u32 as i64,
            7 => (x - x.floor()).min(1.0 - f32::EPSILON / 2.0).to_bits() as i64,
            _ => (if x == 0.0 { x } else { x.signum() }) as i64,
        }
    });
    // SAFETY: the text only computes.
    let built_in = unsafe {
        c_func!(
            |which: u32, a: i32, b: i32, c: i32| -> i64 { defined(which, [a, b, c]) },
            "#ifdef __CUDACC__
            return 0;
            #else
            float x = a / 4.0f, y = b / 4.0f, whole;
            switch (which) {
                case 0: return mix(x, y, (c & 3) / 4.0f) * 16.0f;
                case 1: return select(a, b, c);
                case 2: return bitselect(a, b, c);
                case 3: return clz(a);
                case 4: return mul_hi(a, b);
                case 5: return mad24(a, b, c);
                case 6: return upsample(a, (uint)b);
                case 7: return as_uint(fract(x, &whole));
                default: return sign(x);
            }
            #endif"
        )
    };
    let mut inputs = Vec::new();
    for which in 0..9 {
        // `mad24` takes 24 bits, and `mix` is exact for as few.
        let shift = if matches!(which, 0 | 5 | 7) { 14 } else { 0 };
        let wide =
            random(which.into(), 200, |bits| [0, 1, 2].map(|i| mix(bits + i) as i32 >> shift));
        let edges = [[0, 0, 0], [-5, 7, 0], [-1, -1, -1], [1, -8, 2]];
        inputs.extend(edges.into_iter().chain(wide).map(|arguments| (which, arguments)));
    }
    let expected = Vec::from_iter(inputs.iter().map(|&(which, all)| defined(which, all)));
    let inputs = queue.upload(&inputs)?;
    assert_holds(&inputs.iter().map(recipe).collect()?, &expected);
    if queue.device().backend() == Backend::OpenCl {
        let call = func!(|(which, [a, b, c]): (u32, [i32; 3])| built_in(which, a, b, c));
        assert_holds(&inputs.iter().map(call).collect()?, &expected);
    }
    Ok(())
}

fn defined(which: u32, arguments: [i32; 3]) -> i64 {
    let [a, b, c] = arguments.map(i64::from);
    match which {
        0 => a * (4 - (c & 3)) + b * (c & 3),
        1 => [a, b][usize::from(c != 0)],
        2 => a ^ ((a ^ b) & c),
        3 => (0..32).take_while(|bit| a >> (31 - bit) & 1 == 0).count() as i64,
        4 => (a * b).div_euclid(1 << 32),
        5 => (a * b + c) as i32 as i64,
        6 => a * (1 << 32) + b.rem_euclid(1 << 32),
        7 => (a.rem_euclid(4) as f32 / 4.0).to_bits().into(),
        _ => a.signum(),
    }
}

fn lengths_that_do_not_overflow(queue: &Queue) -> Outcome {
    let normalize = func!(|a: [f32; 2]| {
        let l = a[0].hypot(a[1]);
        (l, if l == 0.0 { a } else { a / [l; 2] })
    });
    let found =
        queue.upload(&[[0.0; 2], [3e20, 4e20]])?.iter().map(normalize).collect()?.to_vec()?;
    assert_eq!(found[0], (0.0, [0.0; 2]));
    let (length, [x, y]) = found[1];
    assert!([length / 5e20, x / 0.6, y / 0.8].iter().all(|q| (q - 1.0).abs() < 1e-5), "{found:?}");
    Ok(())
}

fn prefixes_and_neighbours(queue: &Queue) -> Outcome {
    let (a, b) = (queue.upload(&[1, 2])?, queue.upload(&[1, 2, 3, 0])?);
    assert!(a.iter().eq(b.iter().take(a.len()))?);
    let test = func!(|a: i32, b: i32| a < b);
    let same = func!(|x: i32, previous: i32| test(previous, x));
    assert_holds(&b.iter().dedup_by(same).collect()?, &[1, 0]);
    Ok(())
}

/// Boost.Compute moves its counter by the words skipped or made, though each gives two.
fn threefry_counts_in_pairs(queue: &Queue) -> Outcome {
    let mut engine = Threefry::new(7);
    engine.discard(2 * 2);
    for counter in [2, 5] {
        let blocks = [counter, counter + 1].map(|counter| threefry([counter, 0], [7, 0]));
        assert_holds(&engine.sample(queue, Words, 3)?.collect()?, &blocks.as_flattened()[..3]);
        engine.discard(3);
    }
    Ok(())
}

fn centred_averages(queue: &Queue) -> Outcome {
    let (v, n, w) = (queue.upload(&[1.0f32, 3.0, 5.0, 13.0])?, 4usize, 3usize);
    let sums =
        queue.repeat(0.0, 1).chain(v.iter()).inclusive_scan(func!(|a: f32, b: f32| a + b))?;
    let mean = func!(|i: usize| {
        let (a, b) = (i.saturating_sub(w / 2), n.min(i + w / 2 + 1));
        (sums[b] - sums[a]) / (b - a) as f32
    });
    assert_holds(&queue.range(0..n).map(mean).collect()?, &[2.0, 3.0, 7.0, 9.0]);
    Ok(())
}
