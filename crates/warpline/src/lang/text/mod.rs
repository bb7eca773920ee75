//! Searches and parsers for strings of bytes. Host code and device code can both call these.
//!
//! They do for a `&[u8]` what `std` does only for a `&str`. None has a check that can fail, so none makes a call wait.
//!
//! ```
//! # use warpline::prelude::*;
//! use warpline::text::{find, parse_integer};
//!
//! let lines = Queue::global()?.upload(&[*b"id=17", *b"x=-40", *b"blank"])?;
//! let values = lines.iter().filter_map(func!(|line: [u8; 5]| {
//!     parse_integer::<i32>(&line[find(&line, b"=")? + 1..])
//! }));
//! assert_eq!(values.collect()?.to_vec()?, [17, -40]);
//! # Ok::<(), warpline::Error>(())
//! ```

mod floats;

pub use floats::parse_float;

use crate::device_fn;
use crate::lang::types::numbers::Whole;

/// Where `needle` first starts in `text`, as [`str::find`] says. An empty one is found at 0.
///
/// It compares at each place in turn, so at worst it takes the product of the two lengths.
///
/// ```
/// assert_eq!(warpline::text::find(b"banana", b"an"), Some(1));
/// ```
#[device_fn]
pub fn find(text: &[u8], needle: &[u8]) -> Option<usize> {
    (0..places(text, needle)).find(|at| is_at(text, needle, *at))
}

/// As [`find`], for the last place. An empty `needle` is found at the end.
///
/// ```
/// assert_eq!(warpline::text::rfind(b"banana", b"an"), Some(3));
/// ```
#[device_fn]
pub fn rfind(text: &[u8], needle: &[u8]) -> Option<usize> {
    (0..places(text, needle)).rev().find(|at| is_at(text, needle, *at))
}

/// At how many places `needle` fits.
#[device_fn]
fn places(text: &[u8], needle: &[u8]) -> usize {
    (text.len() + 1).saturating_sub(needle.len())
}

#[device_fn]
fn is_at(text: &[u8], needle: &[u8], at: usize) -> bool {
    text.__part(at, text.len()).iter().zip(needle).all(|(a, b)| *a == *b)
}

/// Whether `text` starts with a minus, and what follows its sign, if it has one.
#[device_fn]
fn without_sign(text: &[u8]) -> (bool, &[u8]) {
    let first = text.first().copied().unwrap_or(0);
    (first == b'-', text.__part((first == b'-' || first == b'+') as usize, text.len()))
}

/// The integer that `text` spells in decimal digits, as [`str::parse`] reads it: with an optional sign, and no spaces.
/// `None` for any other text, and for a number that is no `T`.
///
/// ```
/// use warpline::text::parse_integer;
///
/// assert_eq!(parse_integer::<i8>(b"-128"), Some(-128));
/// assert_eq!(parse_integer::<i8>(b"128"), None);
/// ```
#[device_fn]
pub fn parse_integer<T: Whole>(text: &[u8]) -> Option<T> {
    scaled::<T>(text, 0, false)
}

/// The number that `text` spells with an optional sign and point, in units of its last of `places` decimal places.
///
/// It never rounds. `None` if a digit past those places is not 0, if the result is no `T`, or for any other text.
///
/// ```
/// use warpline::text::parse_decimal;
///
/// assert_eq!(parse_decimal::<i64>(b"-12.3", 2), Some(-1230));
/// assert_eq!(parse_decimal::<i64>(b"0.125", 2), None);
/// ```
#[device_fn]
pub fn parse_decimal<T: Whole>(text: &[u8], places: u32) -> Option<T> {
    scaled::<T>(text, places, true)
}

#[device_fn]
fn scaled<T: Whole>(text: &[u8], places: u32, allows_point: bool) -> Option<T> {
    let (is_negative, digits) = without_sign(text);
    // A GPU has no narrower registers, and would cut each step's result down.
    if const { T::__BITS < 32 } {
        with_sign::<T, u32>(magnitude::<u32>(digits, places, allows_point)?, is_negative)
    } else {
        let magnitude = magnitude::<T::__Unsigned>(digits, places, allows_point)?;
        with_sign::<T, T::__Unsigned>(magnitude, is_negative)
    }
}

/// `U` is unsigned, and at least as wide as `T`.
#[device_fn]
fn with_sign<T: Whole, U: Whole>(magnitude: U, is_negative: bool) -> Option<T> {
    let (most, value) = match is_negative {
        true => (U::ZERO - T::MIN as U, U::ZERO - magnitude),
        false => (T::MAX as U, magnitude),
    };
    (magnitude <= most && !(is_negative && T::MIN == T::ZERO)).then_some(value as T)
}

#[device_fn]
fn magnitude<U: Whole>(digits: &[u8], places: u32, allows_point: bool) -> Option<U> {
    let (mut bytes, mut value, mut has_point) = (digits.iter().copied(), U::ZERO, false);
    while let Some(byte) = bytes.next() {
        if byte == b'.' && allows_point {
            has_point = true;
            break;
        }
        value = with_digit(value, byte)?;
    }
    let mut missing = places;
    while let Some(byte) = bytes.next() {
        if missing > 0 {
            (value, missing) = (with_digit(value, byte)?, missing - 1);
        } else if byte != b'0' {
            return None;
        }
    }
    while missing > 0 && value != U::ZERO {
        (value, missing) = (with_digit(value, b'0')?, missing - 1);
    }
    (digits.len() > has_point as usize).then_some(value)
}

#[device_fn]
fn with_digit<U: Whole>(value: U, byte: u8) -> Option<U> {
    let digit = byte as U - b'0' as U;
    let next = value * 10 as U + digit;
    ((digit < 10 as U) & (value <= U::MAX / 10 as U) & (next >= digit)).then_some(next)
}
