//! Whole programs, as in `bench/work_bench.cu`.

use warpline::prelude::*;

use super::Case;
use super::inputs::mix;
use super::timer::{Timer, check};
use crate::Outcome;

pub const CASES: &[Case] = &[("cg_100_steps", conjugate_gradient)];

const STEPS: usize = 100;

/// The columns and the entries of row `i` of the five-point Laplacian, on `n` points in rows of `side`.
fn stencil(i: usize, side: usize, n: usize) -> impl Iterator<Item = (usize, f64)> {
    let left = (!i.is_multiple_of(side)).then(|| i - 1);
    let right = (!(i + 1).is_multiple_of(side)).then_some(i + 1);
    let columns = [i.checked_sub(side), left, Some(i), right, Some(i + side)].into_iter().flatten();
    columns.filter(move |&j| j < n).map(move |j| (j, if j == i { 4.0 } else { -1.0 }))
}

/// A hundred steps from `x = 0`, on a matrix in compressed rows whose indices are all checked.
fn conjugate_gradient(timer: &Timer) -> Outcome<()> {
    let (queue, n, side) = (&timer.queue, timer.n, timer.n.isqrt());
    if n < 1 << 10 {
        return Err("under 1,024 unknowns can be solved before the steps end".into());
    }
    let (mut rows, mut columns, mut entries) = (vec![0], vec![], vec![]);
    for i in 0..n {
        for (column, entry) in stencil(i, side, n) {
            columns.push(u32::try_from(column)?);
            entries.push(entry);
        }
        rows.push(u32::try_from(columns.len())?);
    }
    let (rows, columns, entries) =
        (queue.upload(&rows)?, queue.upload(&columns)?, queue.upload(&entries)?);
    let b = timer.tabulate(func!(|i: u64| (mix(i) % 100) as f64))?;

    let (x, r) = timer.measure(|| {
        let (mut x, mut r, mut p, mut q) =
            (queue.zeros::<f64>(n)?, b.try_clone()?, b.try_clone()?, queue.zeros::<f64>(n)?);
        let (mut rr, mut pq, mut next) =
            (queue.scalar(0.0)?, queue.scalar(0.0)?, queue.scalar(0.0)?);
        queue.batch(|| {
            (r.iter() * r.iter()).sum_into(&mut rr)?;
            for _ in 0..STEPS {
                let multiply = func!(|(i, q): (usize, &mut f64)| {
                    *q = 0.0;
                    for k in rows[i] as usize..rows[i + 1] as usize {
                        *q += entries[k] * p[columns[k] as usize];
                    }
                    p[i] * *q
                });
                q.iter_mut().enumerate().map(multiply).sum_into(&mut pq)?;

                let descend = func!(|((x, r), (p, q)): ((&mut f64, &mut f64), (f64, f64))| {
                    let alpha = rr.get() / pq.get();
                    *x += alpha * p;
                    *r -= alpha * q;
                    *r * *r
                });
                let all = x.iter_mut().zip(r.iter_mut()).zip(p.iter().zip(q.iter()));
                all.map(descend).sum_into(&mut next)?;

                p.zip_in_place(r.iter(), func!(|p: f64, r: f64| r + next.get() / rr.get() * p))?;
                std::mem::swap(&mut rr, &mut next);
            }
            Ok(())
        })?;
        Ok((x, r))
    })?;

    // The residual is `b - A x`, and the method keeps it at right angles to `x`.
    let (x, r, b) = (x.to_vec()?, r.to_vec()?, b.to_vec()?);
    let product = |i| stencil(i, side, n).map(|(j, entry)| entry * x[j]).sum::<f64>();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    check((0..n).all(|i| (b[i] - product(i) - r[i]).abs() < 1e-6))?;
    check(dot(&x, &r).abs() < 1e-6 * dot(&x, &b))
}
