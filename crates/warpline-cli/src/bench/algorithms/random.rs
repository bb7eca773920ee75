//! Each engine's words, and each distribution of Philox's. A case's input is the words that it takes.

use warpline::prelude::*;
use warpline::random::{Bernoulli, Discrete, Distribution, Normal, UniformInt, UniformReal, Words};
use warpline::random::{Engine, Lcg, Mt19937, Philox, Threefry};

use super::Kind::{Linear, Serial};
use super::{Row, Timer, check};
use crate::Outcome;

/// The bytes of the engine's words that make one item.
const fn input<D: Distribution>() -> usize {
    D::WORDS * size_of::<u32>()
}

pub const ROWS: &[Row] = &[
    ("philox", Linear, input::<Words>(), |t| words(t, Philox::new(1))),
    ("threefry", Linear, input::<Words>(), |t| words(t, Threefry::new(1))),
    ("lcg", Linear, input::<Words>(), |t| words(t, Lcg::new(1))),
    ("mt19937", Serial, input::<Words>(), |t| words(t, Mt19937::new(1))),
    ("uniform_int", Linear, input::<UniformInt<u32>>(), |t| {
        draw(t, UniformInt::new(1u32..=6)?, 3.5, 35.0 / 12.0)
    }),
    ("uniform_real", Linear, input::<UniformReal<f32>>(), |t| {
        draw(t, UniformReal::new(0f32..1.0)?, 0.5, 1.0 / 12.0)
    }),
    ("normal", Linear, input::<Normal<f32>>(), |t| draw(t, Normal::new(1f32, 2.0)?, 1.0, 4.0)),
    ("discrete", Linear, input::<&Discrete>(), |t| {
        draw(t, &Discrete::new(&t.queue.upload(&[1f32, 2.0, 1.0])?)?, 1.0, 0.5)
    }),
    ("bernoulli", Linear, input::<Bernoulli>(), |t| {
        let coin = Bernoulli::new(0.25)?;
        let tosses = t.measure(|| Philox::new(1).sample(&t.queue, coin, t.n)?.collect())?;
        check_moments(&tosses.iter().map(func!(|x: bool| x as u32)).collect()?, 0.25, 0.1875)
    }),
];

fn words(timer: &Timer, mut engine: impl Engine) -> Outcome<()> {
    let words = timer.measure(|| engine.sample(&timer.queue, Words, timer.n)?.collect())?;
    check_moments(&words, 2f32.powi(31), 2f32.powi(64) / 12.0)
}

fn draw(
    timer: &Timer,
    from: impl Distribution<Item: Number>,
    mean: f32,
    variance: f32,
) -> Outcome<()> {
    let items = timer.measure(|| Philox::new(1).sample(&timer.queue, from, timer.n)?.collect())?;
    check_moments(&items, mean, variance)
}

/// Requires the mean and the variance, to within six standard errors or so.
fn check_moments<T: Number>(v: &DeviceVec<T>, mean: f32, variance: f32) -> Outcome<()> {
    /// The sums are in fixed point, so that their length costs no precision.
    const ONE: f32 = 1_048_576.0;
    let moments = func!(|x: T| {
        let z = (x as f32 - mean) / variance.sqrt();
        [(z * ONE) as i64, ((z * z - 1.0) * ONE) as i64]
    });
    let [first, second] = v.iter().map(moments).sum()?.map(|sum| sum.abs() as f32 / ONE);
    let error = (v.len() as f32).sqrt();
    check(first < 6.0 * error && second < 9.0 * error)
}
