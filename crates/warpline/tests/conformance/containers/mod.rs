//! Containers and random numbers.

mod bit_sets;
mod distributions;
mod engines;
mod operators;
mod vectors;

pub const MODULES: &[&[crate::harness::Case]] =
    &[bit_sets::CASES, distributions::CASES, engines::CASES, operators::CASES, vectors::CASES];
