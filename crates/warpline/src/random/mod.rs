//! Random numbers that a seed repeats on every back end.
//!
//! An [`Engine`] is a stream of 32-bit words, and a [`Distribution`] makes one item of a fixed
//! number of them. So the items do not depend on the device, nor on how they are split over calls.
//!
//! ```
//! use warpline::prelude::*;
//! use warpline::random::{Engine, Philox, UniformReal};
//!
//! let (queue, len) = (Queue::global()?, 100_000);
//! let (mut engine, unit) = (Philox::new(42), UniformReal::new(0.0f32..1.0)?);
//! let (x, y) = (engine.sample(&queue, unit, len)?, engine.sample(&queue, unit, len)?);
//!
//! // One kernel, and no array of points.
//! let inside = x.zip(y).filter(func!(|(x, y): (f32, f32)| x * x + y * y < 1.0)).count()?;
//! assert!((4.0 * inside as f64 / len as f64 - std::f64::consts::PI).abs() < 0.02);
//! # Ok::<(), warpline::Error>(())
//! ```
//!
//! | engine | runs | use it |
//! |---|---|---|
//! | [`Philox`] | in parallel, inside the consumer | by default |
//! | [`Threefry`] | in parallel, inside the consumer | where multiplication is slow |
//! | [`Lcg`] | in parallel, inside the consumer | to repeat Boost.Compute's stream |
//! | [`Mt19937`] | on one lane, into memory | to repeat the stream of C++'s `mt19937` |
//!
//! | distribution | item | words for an item | same bits everywhere |
//! |---|---|---|---|
//! | [`Words`] | `u32` | 1 | yes |
//! | [`UniformInt`] | an integer | 2, or 4 for a 64-bit type | yes |
//! | [`UniformReal`] | `f32`, `f64` | 1, 2 | yes |
//! | [`Bernoulli`] | `bool` | 2 | yes |
//! | [`Discrete`] | `usize` | 2 | yes |
//! | [`Normal`] | `f32`, `f64` | 2, 4 | no: devices round `ln` and `cos` differently |
//!
//! For a closure that draws as it goes, there are [`philox()`] and [`threefry()`]. Nothing here is
//! fit for cryptography.

mod counter;
mod discrete;
mod distribution;
mod engine;
mod real;
mod twister;

pub use counter::{Lcg, Philox, Threefry, philox, threefry};
pub use discrete::Discrete;
pub use distribution::{Bernoulli, Distribution, UniformInt, Words};
pub use engine::Engine;
pub use real::{Normal, Real, UniformReal};
pub use twister::Mt19937;
