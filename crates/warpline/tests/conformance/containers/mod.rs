//! Containers and random numbers.

mod bit_sets;
mod distributions;
mod engines;
mod flat;
mod operators;
mod vectors;

pub const MODULES: &[&[crate::harness::Case]] = &[
    bit_sets::CASES,
    distributions::CASES,
    engines::CASES,
    flat::CASES,
    operators::CASES,
    vectors::CASES,
];
