//! `#[device_fn]`, captures, closures that call closures, and short vectors.

use warpline::math::{self, cross, dot};
use warpline::prelude::*;

use super::compare::run;
use super::inputs::moderate_float;
use crate::data::{assert_same, mix, random};
use crate::harness::Outcome;

crate::cases![
    device_functions_run_on_both_sides,
    host_code_panics_where_a_device_fails,
    captures_of_every_kind,
    closures_call_closures,
    short_vectors,
    porting_recipes,
    source_shows_the_c,
];

mod shapes {
    use warpline::prelude::*;

    #[device_fn]
    pub fn square<T: Arithmetic>(x: T) -> T {
        x * x
    }

    #[device_fn]
    pub(super) fn horner<T: Number, const N: usize>(coefficients: [T; N], x: T) -> T {
        let mut sum = T::ZERO;
        for coefficient in coefficients {
            sum = sum * x + coefficient;
        }
        sum
    }
}

use shapes::square as renamed;

#[device_fn]
fn gcd(mut a: u32, mut b: u32) -> u32 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

#[device_fn]
fn half_square<T>(x: T) -> T
where
    T: Float,
{
    if x < T::ZERO {
        return T::ZERO;
    }
    shapes::square(x) * 0.5 as T
}

#[device_fn]
fn twice<T: Element>(f: impl Fn(T) -> T, x: T) -> T {
    f(f(x))
}

#[device_fn]
fn entry(table: &[u32], i: usize) -> u32 {
    table[i]
}

fn device_functions_run_on_both_sides(queue: &Queue) -> Outcome {
    let all = func!(|x: u32| {
        let narrow = shapes::square::<u8>(x as u8);
        (
            gcd(x, 60),
            x,
            narrow,
            renamed(x),
            half_square(x as f32 - 4.0),
            shapes::horner([2, 0, -1], x as i64),
        )
    });
    let plain = |x: u32| {
        let divisor = (1..=60).rfind(|d| x.is_multiple_of(*d) && 60u32.is_multiple_of(*d)).unwrap();
        let half = (x as f32 - 4.0).max(0.0).powi(2) / 2.0;
        (divisor, x, (x * x) as u8, x * x, half, 2 * i64::from(x * x) - 1)
    };
    let inputs: Vec<_> = (0..500).collect();
    assert_same(&run(queue, &inputs, all)?, &inputs.iter().copied().map(plain).collect::<Vec<_>>());

    assert_eq!((gcd(84, 60), renamed(200u8), half_square(3.0f64)), (12, 64, 4.5));
    assert_eq!((twice(|x| x + 3, 1), twice(renamed, 3), entry(&[4, 5], 1)), (7, 81, 5));
    Ok(())
}

fn host_code_panics_where_a_device_fails(_: &Queue) -> Outcome {
    let panic = std::panic::catch_unwind(|| entry(&[4, 5], 2)).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().contains("index 2 is out of bounds"));
    Ok(())
}

struct Settings {
    gain: f32,
    table: DeviceVec<u32>,
}

impl Settings {
    fn lookup(&self) -> impl Func<(usize,), Output = f32> {
        func!(|i: usize| self.table[i] as f32 * self.gain)
    }
}

/// Kernel parameters of every width, in an order that needs padding between them.
fn captures_of_every_kind(queue: &Queue) -> Outcome {
    let vector = queue.upload(&[10u32, 20, 30, 40])?;
    let (view, borrowed) = (vector.slice(1..)?, &vector);
    for k in [1u8, 200] {
        let (flag, wide, short, real) =
            (k > 1, -i64::from(k) << 40, k as i8 as i16, f64::from(k) / 3.0);
        let (odd, pair, floats) = ([k, 2, 3], (k, f64::from(k)), [0.5, f32::from(k), 1.5]);
        let (order, large, untyped) = (k.cmp(&9), [u32::from(k); 100], 2.5);
        let all = func!(|i: usize| {
            let scalars = (k, wide, flag, real, short, order, untyped * i as f32);
            (scalars, odd, pair, floats, large[99 - i], view[i] + entry(borrowed, i), view.len())
        });
        let plain = |i: usize| {
            let scalars = (k, wide, flag, real, short, order, 2.5 * i as f32);
            (scalars, odd, pair, floats, u32::from(k), 30 + 20 * i as u32, 3)
        };
        assert_same(&run(queue, &[0, 2], all)?, &[0, 2].map(plain));
    }
    let settings = Settings { gain: 0.5, table: queue.upload(&[2, 6])? };
    assert_eq!(run(queue, &[1, 0], settings.lookup())?, [3.0, 1.0]);
    Ok(())
}

fn adder(amount: u32) -> impl Func<(u32,), Output = u32> {
    func!(move |x: u32| x + amount)
}

fn closures_call_closures(queue: &Queue) -> Outcome {
    let (one, ten) = (adder(1), adder(10));
    let mixed = func!(|a: u32, b: u32| ten(a) * one(b));
    let all = func!(|x: u32| [one(x), twice(ten, x), mixed(x, ten(0))]);
    assert_eq!(run(queue, &[0, 5], all)?, [[1, 20, 110], [6, 25, 165]]);
    Ok(())
}

fn short_vectors(queue: &Queue) -> Outcome {
    let lane = |bits: u64, i: u64| moderate_float(mix(bits ^ i)) as f32;
    let inputs =
        random(2, 500, |bits| [[0, 1, 2], [3, 4, 5]].map(|lanes| lanes.map(|i| lane(bits, i))));
    let all = func!(|[a, b]: [[f32; 3]; 2]| {
        (-(a + b) * a / b - [2.0; 3], dot(a, b), cross(a, b), math::length(a), dot([a[0]], [b[0]]))
    });
    let plain = |&[a, b]: &[[f32; 3]; 2]| {
        let lanes = [0, 1, 2].map(|i| -(a[i] + b[i]) * a[i] / b[i] - 2.0);
        let normal = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]);
        let length = (a[0] * a[0] + a[1] * a[1] + a[2] * a[2]).sqrt();
        (lanes, a[0] * b[0] + a[1] * b[1] + a[2] * b[2], normal, length, a[0] * b[0])
    };
    assert_same(&run(queue, &inputs, all)?, &inputs.iter().map(plain).collect::<Vec<_>>());
    Ok(())
}

/// What the porting table gives for the helpers that `std` lacks.
fn porting_recipes(queue: &Queue) -> Outcome {
    let recipes = func!(|(a, b, x): (i8, i8, f32)| {
        let averages = [(a & b) + ((a ^ b) >> 1), (a | b) - ((a ^ b) >> 1)];
        let (t, v, mask) = (((x - 1.0) / 4.0).clamp(0.0, 1.0), [3.0 * x, 4.0 * x], [a < 0, b < 0]);
        let shaded = [(x >= 3.0) as u8 as f32, t * t * (3.0 - 2.0 * t)];
        let h = (x.to_bits() ^ x.to_bits() >> 16) * 0x9e37_79b1;
        (
            averages,
            shaded,
            v / [math::length(v); 2],
            [mask != [false; 2], mask == [true; 2]],
            h ^ h >> 15,
        )
    });
    let hash = |bits: u32| {
        let h = (bits ^ (bits >> 16)).wrapping_mul(0x9e37_79b1);
        h ^ (h >> 15)
    };
    let expected = [
        ([126, 127], [0.0, 0.156_25], [0.6, 0.8], [false, false], hash(0x4000_0000)),
        ([-1, 0], [1.0, 1.0], [0.6, 0.8], [true, false], hash(0x4100_0000)),
    ];
    assert_eq!(run(queue, &[(127, 126, 2.0), (-128, 127, 8.0)], recipes)?, expected);
    Ok(())
}

fn source_shows_the_c(_: &Queue) -> Outcome {
    let captured = 987_654u32;
    let source = func!(|x: u32| x * 123_456 + captured).source();
    assert!(source.contains("123456") && source.contains("return"), "{source}");
    assert!(!source.contains("987654"), "a captured value is an argument: {source}");
    let source = func!(|x: f32| half_square(x)).source();
    assert!(!source.contains("f64") && source.contains("0x1.p-1f"), "{source}");
    Ok(())
}
