//! The device language.

#[macro_use]
mod compare;

mod atomics;
mod c_text;
#[cfg(feature = "num-complex")]
mod complex;
mod control;
mod expressions;
mod faults;
mod floats;
mod functions;
#[cfg(feature = "half")]
mod halves;
mod hand_written;
mod inputs;
mod integers;
mod structs;

pub const MODULES: &[&[crate::harness::Case]] = &[
    atomics::CASES,
    c_text::CASES,
    #[cfg(feature = "num-complex")]
    complex::CASES,
    control::CASES,
    expressions::CASES,
    faults::CASES,
    floats::CASES,
    functions::CASES,
    #[cfg(feature = "half")]
    halves::CASES,
    hand_written::CASES,
    integers::CASES,
    structs::CASES,
];
