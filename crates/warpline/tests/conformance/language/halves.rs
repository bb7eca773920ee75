//! `half::f16`, on every value that it has.

use half::f16;
use warpline::prelude::*;

use super::inputs::{any_integer, float_edges, moderate_float};
use crate::data::mix;
use crate::harness::{Outcome, is_small};

crate::cases![arithmetic_is_exact, conversions_are_exact];

fn all_bits() -> impl Iterator<Item = u16> {
    (0..=u16::MAX).step_by(if is_small() { 251 } else { 1 })
}

fn arithmetic_is_exact(queue: &Queue) -> Outcome {
    let edges = float_edges();
    let input = |bits: u16| {
        let (a, random) = (f16::from_bits(bits), mix(bits.into()));
        let single = match bits % 3 {
            0 => edges[random as usize % edges.len()] as f32,
            1 => moderate_float(random) as f32,
            // Halfway to the next value.
            _ => (a.to_f32() + f16::from_bits(bits + 1).to_f32()) / 2.0,
        };
        (a, f16::from_bits(random as u16), single, any_integer(random) as i32)
    };
    let inputs: Vec<_> = all_bits().map(input).collect();
    let by_single = |f: fn(f32) -> f32, a: f16| f16::from_f32(f(a.to_f32()));
    agree! {
        queue, inputs, |(a, b, x, n): (f16, f16, f32, i32)| -> f16, within 0,
        a + b, a - b, a * b, a / b, a % b, -a, a * b + a, a * f16::PI, a.copysign(b), a.signum(),
        a.min(b) + f16::ZERO => f16::from_f32(a.to_f32().min(b.to_f32()) + 0.0),
        a.sqrt() => by_single(f32::sqrt, a),
        a.abs() => by_single(f32::abs, a),
        a.round() => by_single(f32::round, a),
        f16::from_f32(x), f16::from_bits(n as u16),
        x as f16 => f16::from_f32(x),
        n as f16 => f16::from_f32(n as f32),
        f16::from_f64(x as f64) => f16::from_f32(x),
    }
    Ok(())
}

fn conversions_are_exact(queue: &Queue) -> Outcome {
    let pair = |bits: u16| [bits, mix(bits.into()) as u16].map(f16::from_bits);
    let inputs: Vec<_> = all_bits().map(pair).collect();
    agree! {
        queue, inputs, |[a, b]: [f16; 2]| -> u64, within 0,
        a == b, a == -a, a < b, a >= b, a.total_cmp(&b), a.to_bits(),
        (-a).to_bits(), a.copysign(b).to_bits(), a.signum().is_sign_negative(),
        a.abs().to_bits() => a.to_bits() & 0x7fff,
        a.is_nan(), a.is_infinite(), a.is_finite(), a.is_normal(), a.is_sign_negative(),
        if a.is_nan() { 0 } else { a.to_f32().to_bits() },
        if a.is_nan() { 0 } else { f64::from(a).to_bits() },
        a as u8 => a.to_f32() as u8,
        a as i16 => a.to_f32() as i16,
        a as u64 => a.to_f32() as u64,
    }
    Ok(())
}
