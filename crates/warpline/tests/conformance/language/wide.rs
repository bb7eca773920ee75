//! Integers of 128 bits, checked arithmetic, and arithmetic lane by lane.

use warpline::math;
use warpline::prelude::*;

use super::compare::run;
use crate::data::{assert_holds, assert_same, large, mix, random};
use crate::harness::Outcome;

crate::cases![unsigned, signed, casts, decimals_sum_and_sort, checked, lanes];

/// Of every length, and near the ends of both limbs.
fn wide(bits: u64) -> u128 {
    let any = u128::from(mix(bits)) << 64 | u128::from(mix(!bits));
    let power = 1u128 << (bits >> 8 & 127);
    [any, any >> (bits >> 8 & 127), power, power - 1, !0, 0, 1 << 127, 1 << 64][bits as usize % 8]
}

fn pairs<T>(cast: fn(u128) -> T) -> Vec<(T, T)> {
    random(1, 600, |bits| (cast(wide(bits)), cast(wide(mix(bits)))))
}

macro_rules! arithmetic {
    ($name:ident, $type:ty) => {
        fn $name(queue: &Queue) -> Outcome {
            same!(queue, pairs(|bits| bits as $type), |(a, b): ($type, $type)| {
                let count = b as u32;
                let values = [
                    a.wrapping_add(b),
                    a.wrapping_sub(b),
                    a.wrapping_mul(b),
                    a.wrapping_div(b | 1),
                    a.wrapping_rem(b | 1),
                    a.wrapping_shl(count),
                    a.wrapping_shr(count),
                    (!a & b) ^ (a | 0x1_0000_0000_0000_0001),
                    a.wrapping_neg().min(b),
                    a.checked_mul(b).unwrap_or(7),
                    a.saturating_add(b),
                    a.rotate_left(count).swap_bytes(),
                ];
                let bits = [a.leading_zeros(), a.trailing_zeros(), a.count_ones()];
                (
                    values,
                    bits,
                    a < b,
                    a == b,
                    a.cmp(&b),
                    matches!(a, 0 | 5..=0xffff_ffff_ffff_ffff_f),
                )
            });
            Ok(())
        }
    };
}

arithmetic!(unsigned, u128);
arithmetic!(signed, i128);

fn casts(queue: &Queue) -> Outcome {
    same!(queue, pairs(|bits| bits), |(a, b): (u128, u128)| {
        let (single, double) = (f32::from_bits(b as u32), (b as i128) as f64 * 1.5);
        let floats = (a as f32, a as f64, a as i128 as f32, double);
        let wides = [single as i128, double as i128, a as i8 as i128, i128::from(a as u64)];
        (floats, wides, [single as u128, double as u128, a as i64 as u128], a as i16)
    });
    Ok(())
}

fn decimals_sum_and_sort(queue: &Queue) -> Outcome {
    let mut host = random(2, large(queue).min(30_000), |bits| wide(bits) as i128 >> 16);
    let mut v = queue.upload(&host)?;
    let totals = v.iter().map(func!(|x: i128| (x, 1u32, f64::from(x as u8)))).sum()?;
    let bytes = host.iter().map(|&x| f64::from(x as u8)).sum();
    assert_eq!(totals, (host.iter().sum(), host.len() as u32, bytes));
    v.sort()?;
    host.sort();
    assert_holds(&v, &host);
    Ok(())
}

macro_rules! checked {
    ($queue:ident, $type:ty, $($extra:ident)?) => {
        let edges = [<$type>::MIN, <$type>::MIN + 1, !0, 0, 1, 2, 3, 11, <$type>::MAX / 2, <$type>::MAX];
        same!($queue, edges.map(|a| edges.map(|b| (a, b))).concat(), |(a, b): ($type, $type)| {
            let results = [
                a.checked_add(b),
                a.checked_sub(b),
                a.checked_mul(b),
                a.checked_div(b),
                a.checked_rem(b),
                a.checked_div_euclid(b),
                a.checked_rem_euclid(b),
                a.checked_neg(),
                a.checked_shl(b as u32),
                a.checked_shr(b as u32),
                a.checked_pow(b as u32 % 70),
                a.checked_ilog2().map(|log| log as $type),
                a.checked_ilog10().map(|log| log as $type),
                $(a.$extra(),)?
            ];
            results.map(|result| (result.is_some(), result.unwrap_or(0)))
        });
    };
}

fn checked(queue: &Queue) -> Outcome {
    checked!(queue, i8, checked_abs);
    checked!(queue, u64, checked_next_power_of_two);
    Ok(())
}

fn lanes(queue: &Queue) -> Outcome {
    let mixed = func!(|mut a: [f32; 2]| {
        let b = [2.0, 3.0];
        let bounds = [math::min(a, b), math::max(a, b), math::clamp(a, [0.0; 2], b)];
        a *= 4.0;
        let others = [math::sqrt(math::abs(a)), 0.5 * a - 1.0, math::zip_with(a, b, |a, b| a % b)];
        [bounds, others]
    });
    let expected = [[[-1.0, 3.0], [2.0, 9.0], [0.0, 3.0]], [[2.0, 6.0], [-3.0, 17.0], [0.0, 0.0]]];
    assert_same(&run(queue, &[[-1.0, 9.0]], mixed)?, &[expected]);
    Ok(())
}
