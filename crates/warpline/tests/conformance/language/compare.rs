//! Runs device code beside plain Rust.

use std::collections::BTreeMap;
use std::fmt::Debug;

use warpline::prelude::*;

/// `f` of each input.
pub fn run<T: Element, F: Func<(T,)>>(
    queue: &Queue,
    inputs: &[T],
    f: F,
) -> warpline::Result<Vec<F::Output>> {
    queue.upload(inputs)?.iter().map(f).collect()?.to_vec()
}

/// Requires that a closure's text means the same in `func!` as it does in plain Rust.
macro_rules! same {
    ($queue:expr, $inputs:expr, $($closure:tt)*) => {{
        let inputs = $inputs;
        let expected: Vec<_> = inputs.iter().copied().map($($closure)*).collect();
        let actual = crate::language::compare::run($queue, &inputs, func!($($closure)*))?;
        crate::data::assert_same(&actual, &expected);
    }};
}

/// Requires that each `device => plain` pair agrees to within so many units in the last place. An
/// expression by itself serves as both. All of them make one program, which returns them as `$out`.
macro_rules! agree {
    (@plain $both:expr) => { $both };
    (@plain $device:expr => $plain:expr) => { $plain };
    (
        $queue:expr, $inputs:expr, |$pattern:tt: $type:ty| -> $out:ty, within $ulps:expr,
        $($device:expr $(=> $plain:expr)?,)*
    ) => {{
        use crate::language::compare::{Rank, assert_close, run};
        let inputs: &[$type] = &$inputs;
        let actual = run($queue, inputs, func!(|$pattern: $type| [$($device as $out),*]))?;
        let plain = |$pattern: $type| vec![$(Rank::rank(agree!(@plain $device $(=> $plain)?))),*];
        assert_close(
            &[$(stringify!($device)),*],
            &mut inputs.iter().zip(actual).map(|(input, actual)| {
                (input as &dyn std::fmt::Debug, actual.map(Rank::rank).to_vec(), plain(*input))
            }),
            $ulps,
        );
    }};
}

/// Numbers the values of a type so that neighbours differ by one. All NaNs are one, far from the rest.
pub trait Rank {
    fn rank(self) -> u64;
}

macro_rules! ranks {
    (integers $($type:ty),*) => {$(
        impl Rank for $type {
            fn rank(self) -> u64 {
                self as u64
            }
        }
    )*};
    (floats $($type:ty),*) => {$(
        impl Rank for $type {
            fn rank(self) -> u64 {
                let (bits, sign) = (self.to_bits() as u64, 1 << (8 * size_of::<Self>() - 1));
                match bits & sign {
                    _ if self.is_nan() => 0,
                    0 => sign + bits,
                    _ => sign - 1 - (bits - sign),
                }
            }
        }
    )*};
}

ranks!(integers bool, std::cmp::Ordering, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
ranks!(floats f32, f64);
#[cfg(feature = "half")]
ranks!(floats half::f16, half::bf16);

/// An input, with the ranks of the device's results and of plain Rust's.
type Row<'a> = (&'a dyn Debug, Vec<u64>, Vec<u64>);

/// Reports the first input at which each expression differs.
#[track_caller]
pub fn assert_close(texts: &[&str], rows: &mut dyn Iterator<Item = Row<'_>>, ulps: u64) {
    let (mut differences, mut count) = (BTreeMap::new(), 0);
    for (input, actual, expected) in rows {
        count += 1;
        for ((text, actual), expected) in texts.iter().zip(actual).zip(expected) {
            if actual.abs_diff(expected) > ulps {
                differences.entry(text).or_insert_with(|| {
                    format!("\n{text} at {input:?}: rank {actual:#x}, expected {expected:#x}")
                });
            }
        }
    }
    assert!(count > 0, "nothing was compared");
    assert!(differences.is_empty(), "{}", differences.into_values().collect::<String>());
}
