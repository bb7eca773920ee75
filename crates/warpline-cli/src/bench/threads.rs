//! The same work in plain rayon, as the host's peer.

use rayon::prelude::*;

use super::Case;
use super::timer::{Timer, check};
use crate::Outcome;

pub const CASES: &[Case] = &[
    ("saxpy_f32", |t| {
        let (x, y, mut out) = (t.unit_f32()?.to_vec()?, t.unit_f32()?.to_vec()?, Vec::new());
        t.measure(|| {
            x.par_iter().zip(&y).map(|(x, y)| 2.5 * x + y).collect_into_vec(&mut out);
            Ok(())
        })?;
        check(x.iter().zip(&y).map(|(x, y)| 2.5 * x + y).eq(out))
    }),
    ("sum_f32", |t| {
        let x = t.unit_f32()?.to_vec()?;
        let sum: f32 = t.measure(|| Ok(x.par_iter().sum()))?;
        let exact: f64 = x.iter().copied().map(f64::from).sum();
        check((f64::from(sum) - exact).abs() < 0.01 * (t.n as f64).sqrt())
    }),
    ("filter_u32", |t| {
        let (x, is_even) = (t.uniform_u32()?.to_vec()?, |x: &u32| x.is_multiple_of(2));
        let kept: Vec<u32> = t.measure(|| Ok(x.par_iter().copied().filter(is_even).collect()))?;
        check(x.into_iter().filter(is_even).eq(kept))
    }),
    ("sort_u32", |t| sort(t, &t.uniform_u32()?.to_vec()?)),
    ("sort_u64", |t| sort(t, &t.uniform_u64()?.to_vec()?)),
];

fn sort<T: Ord + Copy + Send>(timer: &Timer, input: &[T]) -> Outcome<()> {
    let run = |keys: &mut Vec<T>| {
        keys.par_sort_unstable();
        Ok(())
    };
    check(timer.measure_on(|| Ok(input.to_vec()), run)?.0.is_sorted())
}
