//! Prices a European call and put by Monte Carlo, against Black and Scholes's formula.

use anyhow::{Result, ensure};
use warpline::prelude::*;
use warpline::random::{Engine, Normal, Philox};

const PATHS: usize = 1 << 18;
const SPOT: f32 = 100.0;
const STRIKE: f32 = 105.0;
const RATE: f32 = 0.03;
const VOLATILITY: f32 = 0.25;
const YEARS: f32 = 1.0;

/// `std` has no stable `erfc`, but a device function has, on the host too.
#[device_fn]
fn normal_below(x: f32) -> f32 {
    0.5 * (-x / std::f32::consts::SQRT_2).erfc()
}

fn main() -> Result<()> {
    let (drift, spread) =
        ((RATE - VOLATILITY * VOLATILITY / 2.0) * YEARS, VOLATILITY * YEARS.sqrt());
    let discount = (-RATE * YEARS).exp();
    let d = ((SPOT / STRIKE).ln() + drift) / spread;
    let call = SPOT * normal_below(d + spread) - STRIKE * discount * normal_below(d);
    let put = call - SPOT + STRIKE * discount;

    let queue = Queue::global()?;
    println!("{PATHS} paths on {}", queue.device());
    let mut engine = Philox::new(1973);
    for (name, sign, formula) in [("call", 1.0, call), ("put", -1.0, put)] {
        // Drawing, pricing and summing are one kernel, and no path is ever stored.
        let [sum, squares] = engine
            .sample(&queue, Normal::new(drift, spread)?, PATHS)?
            .map(func!(|growth: f32| {
                let value = discount * (sign * (SPOT * growth.exp() - STRIKE)).max(0.0);
                [value, value * value]
            }))
            .sum()?;
        let price = sum / PATHS as f32;
        let error = ((squares / PATHS as f32 - price * price) / PATHS as f32).sqrt();
        println!("{name:5} {price:.3} ± {error:.3}, and by the formula {formula:.3}");
        ensure!((price - formula).abs() < 4.0 * error, "the {name} is four standard errors off");
    }
    Ok(())
}
