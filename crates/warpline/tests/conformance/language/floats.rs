//! Every operator, cast and method of `f32` and `f64`.

#![allow(clippy::unnecessary_cast, clippy::cast_nan_to_int, clippy::excessive_precision)]

use warpline::prelude::*;

use super::compare::run;
use super::inputs::{float_edges, moderate_float, triples};
use crate::data::mix;
use crate::harness::Outcome;

crate::cases![
    f32_is_exact,
    f64_is_exact,
    f32_converts,
    f64_converts,
    f32_functions_are_close,
    f64_functions_are_close,
    constants_keep_their_bits,
    special_functions_have_their_known_values,
];

/// OpenCL's loosest bound is 16 units in the last place, and the reference has an error of its own.
const ULPS: u64 = 18;

// SAFETY: these are C99's signatures, and each function accepts any argument.
unsafe extern "C" {
    safe fn erf(x: f64) -> f64;
    safe fn erfc(x: f64) -> f64;
    safe fn tgamma(x: f64) -> f64;
    safe fn asinh(x: f64) -> f64;
    safe fn acosh(x: f64) -> f64;
    safe fn atanh(x: f64) -> f64;
}

macro_rules! float {
    ($type:ident, $inputs:ident, $exact:ident, $converts:ident, $close:ident) => {
        fn $inputs() -> Vec<[$type; 3]> {
            let edges: Vec<_> = float_edges().into_iter().map(|x| x as $type).collect();
            triples(&edges, |bits| match mix(bits) % 3 {
                0 => $type::from_bits(bits as _),
                _ => moderate_float(bits) as $type,
            })
        }

        fn $exact(queue: &Queue) -> Outcome {
            agree! {
                queue, $inputs(), |[a, b, c]: [$type; 3]| -> $type, within 0,
                a + b, a - b, a * b, a / b, a % b, -a, a.sqrt(), a.recip(), a.mul_add(b, c),
                // What a compiler is tempted to fuse, regroup or simplify.
                a * b + c, c - a * b, a * a - b * b, a + b + c, a / 3.0, 1.0 / a.sqrt(), a * b / b,
                a + 0.0, 0.0 - a, a * 0.0, a * 0.1 + 0.7,
                { let mut x = a; x *= b; x += c; x /= a; x -= b; x %= c; x },
                a.abs(), a.signum(), a.copysign(b), a.floor(), a.ceil(), a.round(), a.trunc(),
                a.round_ties_even(), a.fract(), a.to_degrees(), a.to_radians(),
                a.rem_euclid(b), a.div_euclid(b), a.clamp(-1.5, 2.0), $type::from_bits(a.to_bits()),
                // Rust leaves open which of two zeros is the lesser.
                a.min(b) + 0.0, a.max(b) + 0.0,
                a.powi(0) => 1.0 as $type,
                a.powi(5) => a * ((a * a) * (a * a)),
                a.powi(-2) => 1.0 / (a * a),
                a as f32 as $type, a as f64 as $type,
            }
            Ok(())
        }

        fn $converts(queue: &Queue) -> Outcome {
            agree! {
                queue, $inputs(), |[a, b, _]: [$type; 3]| -> u64, within 0,
                a as u8, a as u16, a as u32, a as u64, a as usize,
                a as i8, a as i16, a as i32, a as i64, a as isize,
                a == b, a != b, a < b, a <= b, a > b, a >= b, a.total_cmp(&b), a.to_bits(),
                a.is_nan(), a.is_infinite(), a.is_finite(), a.is_normal(), a.is_subnormal(),
                a.is_sign_negative(), a.is_sign_positive(),
                $type::NAN as i32, 1e30 as i64, -1.5 as u8, $type::NEG_INFINITY as i16,
            }
            Ok(())
        }

        fn $close(queue: &Queue) -> Outcome {
            let wide = |f: extern "C" fn(f64) -> f64, x: $type| f(x as f64) as $type;
            agree! {
                queue, $inputs(), |[a, b, _]: [$type; 3]| -> $type, within ULPS,
                a.exp(), a.exp2(), a.exp_m1(), a.ln(), a.log2(), a.log10(), a.ln_1p(), a.log(b),
                a.powf(b), a.cbrt(), a.hypot(b), a.sin(), a.cos(), a.tan(), a.sin_cos().0,
                a.sin_cos().1, a.asin(), a.acos(), a.atan(), a.atan2(b), a.sinh(), a.cosh(), a.tanh(),
                a.asinh() => wide(asinh, a),
                a.acosh() => wide(acosh, a),
                a.atanh() => wide(atanh, a),
                a.erf() => wide(erf, a),
                a.erfc() => wide(erfc, a),
                (a % 30.0).gamma() => wide(tgamma, a % 30.0),
            }
            Ok(())
        }
    };
}

float!(f32, singles, f32_is_exact, f32_converts, f32_functions_are_close);
float!(f64, doubles, f64_is_exact, f64_converts, f64_functions_are_close);

fn constants_keep_their_bits(queue: &Queue) -> Outcome {
    const TABLE: [(u8, f32); 2] = [(1, f32::from_bits(0x7fc0_1234)), (255, -f32::MIN_POSITIVE)];
    let inputs = [0usize, 1];
    agree! {
        queue, inputs, |i: usize| -> u64, within 0,
        1.000_000_1f32.to_bits() => 0x3f80_0001u32,
        1e-45f32.to_bits() => 1u32,
        (-0.0f32).to_bits(), f32::INFINITY.to_bits(), f32::NEG_INFINITY.to_bits(), f32::MAX.to_bits(),
        f32::NAN.to_bits(), std::f32::consts::PI.to_bits(), (0.1 as f32).to_bits(),
        5e-324f64.to_bits(), (-0.0f64).to_bits(), f64::INFINITY.to_bits(), f64::MIN.to_bits(),
        0.1f64.to_bits(), (std::f64::consts::E as f32).to_bits(), (f64::MAX as f32).to_bits(),
        (u64::MAX as f32).to_bits(), ((1u64 << 63 | 1 << 39 | 1) as f32).to_bits(),
        i64::MIN, -9_223_372_036_854_775_808i64, i32::MIN, i8::MIN, u64::MAX, 3_000_000_000 as u32,
        b'a', size_of::<(u8, u64)>(), TABLE[i].0, TABLE[i].1.to_bits(),
    }
    Ok(())
}

fn special_functions_have_their_known_values(queue: &Queue) -> Outcome {
    let all = func!(|x: f32| [x.erf(), x.erfc(), x.gamma(), x.ln_gamma()]);
    let root_pi = std::f32::consts::PI.sqrt();
    let expected = [
        [0.520_499_9, 0.479_500_12, root_pi, root_pi.ln()],
        [-0.520_499_9, 1.520_499_9, -2.0 * root_pi, (2.0 * root_pi).ln()],
        [1.0, 1.537_459_8e-12, 24.0, 24f32.ln()],
    ];
    let actual = run(queue, &[0.5, -0.5, 5.0], all)?;
    for (actual, expected) in actual.as_flattened().iter().zip(expected.as_flattened()) {
        assert!((actual / expected - 1.0).abs() < 3e-6, "{actual} is not {expected}");
    }
    Ok(())
}
