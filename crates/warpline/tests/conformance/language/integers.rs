//! Every operator, cast and method of every integer type.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use warpline::prelude::*;

use super::inputs::{any_integer, integer_edges, triples};
use crate::harness::Outcome;

crate::cases![
    of_u8,
    of_u16,
    of_u32,
    of_u64,
    of_usize,
    of_i8,
    of_i16,
    of_i32,
    of_i64,
    of_isize,
    bools_orders_and_tuples,
];

/// `d` is never zero, `p` is positive, and `n` is any `u32`.
macro_rules! integer {
    ($name:ident: $type:ident, [$a:ident, $b:ident, $d:ident] $($own:tt)*) => {
        #[allow(clippy::unnecessary_cast, clippy::unnecessary_min_or_max)]
        fn $name(queue: &Queue) -> Outcome {
            let inputs = triples(&integer_edges(), any_integer).into_iter().map(|[a, b, n]| {
                let (a, b) = (a as $type, b as $type);
                (a, b, if b == 0 { 1 } else { b }, (a & $type::MAX).max(1), n as u32)
            });
            let inputs: Vec<_> = inputs.collect();
            agree! {
                queue, inputs, |($a, $b, $d, p, n): ($type, $type, $type, $type, u32)| -> u64, within 0,
                $a + $b => $a.wrapping_add($b),
                $a - $b => $a.wrapping_sub($b),
                $a * $b => $a.wrapping_mul($b),
                $a / $d => $a.wrapping_div($d),
                $a % $d => $a.wrapping_rem($d),
                $a / 7, $a % 7, $a / $type::MAX,
                $a / !0 => $a.wrapping_div(!0),
                $a % !0 => $a.wrapping_rem(!0),
                $a << n => $a.wrapping_shl(n),
                $a >> n => $a.wrapping_shr(n),
                $a << $b => $a.wrapping_shl($b as u32),
                $a >> $b => $a.wrapping_shr($b as u32),
                $a << 67 => $a.wrapping_shl(67),
                ($a + $b) / 2 => $a.wrapping_add($b) / 2,
                $a + 1 > $a => $a.wrapping_add(1) > $a,
                {
                    let mut x = $a;
                    x += $b; x *= $d; x -= p; x <<= n; x ^= $a; x /= $d; x |= p; x >>= 1; x &= !$b; x %= p;
                    x
                } => {
                    let x = $a.wrapping_add($b).wrapping_mul($d).wrapping_sub(p).wrapping_shl(n);
                    ((((x ^ $a).wrapping_div($d) | p) >> 1) & !$b) % p
                },
                $a & $b, $a | $b, $a ^ $b, !$a,
                $a == $b, $a != $b, $a < $b, $a <= $b, $a > $b, $a >= $b,
                $a.cmp(&$b), $a.min($b), $a.max($b), $a.clamp($b.min(p), $b.max(p)),
                std::cmp::min($a, $b), $type::max($a, $b),
                $a.wrapping_add($b), $a.wrapping_sub($b), $a.wrapping_mul($b), $a.wrapping_neg(),
                $a.wrapping_div($d), $a.wrapping_rem($d), $a.wrapping_shl(n), $a.wrapping_shr(n),
                $a.wrapping_pow(n),
                $a.pow(n % 5) => $a.wrapping_pow(n % 5),
                $a.overflowing_add($b).0, $a.overflowing_sub($b).0, $a.overflowing_mul($b).0,
                $a.overflowing_add($b).1, $a.overflowing_sub($b).1, $a.overflowing_mul($b).1,
                $a.saturating_add($b), $a.saturating_sub($b), $a.saturating_mul($b),
                $a.div_euclid($d) => $a.wrapping_div_euclid($d),
                $a.rem_euclid($d) => $a.wrapping_rem_euclid($d),
                $a.abs_diff($b), $a.midpoint($b), p.isqrt(), p.ilog2(), p.ilog10(),
                $a.count_ones(), $a.count_zeros(), $a.leading_zeros(), $a.trailing_zeros(),
                $a.leading_ones(), $a.trailing_ones(), $a.rotate_left(n), $a.rotate_right(n),
                $a.swap_bytes(), $a.reverse_bits(),
                $a as u8, $a as u16, $a as u32, $a as u64, $a as usize,
                $a as i8, $a as i16, $a as i32, $a as i64, $a as isize,
                ($a as f32).to_bits(), ($a as f64).to_bits(), $type::from($a < $b),
                $($own)*
            }
            Ok(())
        }
    };
}

macro_rules! unsigned {
    ($($name:ident: $type:ident),*) => {$(
        integer! {
            $name: $type, [a, b, d]
            a.div_ceil(d), a.is_multiple_of(b), a.is_power_of_two(), a.isqrt(),
            a.next_power_of_two() => a.checked_next_power_of_two().unwrap_or(0),
            a.next_multiple_of(d) => (a as u128).next_multiple_of(d as u128) as $type,
        }
    )*};
}

macro_rules! signed {
    ($($name:ident: $type:ident),*) => {$(
        integer! {
            $name: $type, [a, b, d]
            -a => a.wrapping_neg(),
            -(a as i32) as i16 => (a as i32).wrapping_neg() as i16,
            a.abs() => a.wrapping_abs(),
            a.abs() < 0 => a == $type::MIN,
            a.wrapping_abs(), a.unsigned_abs(), a.signum(), a.is_positive(), a.is_negative(),
            a / -3, a % -3, a / $type::MIN,
            $type::MIN / d => $type::MIN.wrapping_div(d),
        }
    )*};
}

unsigned!(of_u8: u8, of_u16: u16, of_u32: u32, of_u64: u64, of_usize: usize);
signed!(of_i8: i8, of_i16: i16, of_i32: i32, of_i64: i64, of_isize: isize);

#[allow(clippy::bool_comparison)]
fn bools_orders_and_tuples(queue: &Queue) -> Outcome {
    let order = |i: usize| [Less, Equal, Greater][i % 3];
    let float = |i: usize| [-0.0, 0.0, 1.0, f32::NAN][i % 4];
    let input = |i: usize| {
        (i & 1 == 0, i & 2 == 0, order(i / 4), order(i / 12), float(i / 36), float(i / 144))
    };
    let inputs: Vec<_> = (0..576).map(input).collect();
    agree! {
        queue, inputs, |(a, b, p, q, x, y): (bool, bool, Ordering, Ordering, f32, f32)| -> u64, within 0,
        !a, a & b, a | b, a ^ b, a && b, a || b, a == b, a < b, a.cmp(&b), a.max(b), a as i8,
        p.then(q), p.then_with(|| a.cmp(&b)), p.reverse(), p as i8, p == q, p < q, p.cmp(&q), p.min(q),
        p.is_eq(), p.is_ne(), p.is_lt(), p.is_le(), p.is_gt(), p.is_ge(), p == Less,
        (a, p).cmp(&(b, q)), (a, p) <= (b, q), [p, q] > [q, p], [a, b] != [b, a], (p, a).max((q, b)).1,
        (x, a) == (y, b), (x, a) != (y, b), (x, a) < (y, b), (a, x) >= (b, y), [x, y] <= [y, x],
        (x, a).total_cmp(&(y, b)) => x.total_cmp(&y).then(a.cmp(&b)),
    }
    Ok(())
}
