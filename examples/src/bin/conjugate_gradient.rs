//! Solves Poisson's equation on a square grid by conjugate gradient, with a wait every 25 steps.

use anyhow::{Result, ensure};
use warpline::prelude::*;
use warpline_examples::{count_waits, noise};

const SIDE: usize = 48;
const STEPS_PER_LOOK: usize = 25;
const MOST_LOOKS: usize = 40;

/// A square matrix in compressed rows.
struct Matrix {
    rows: DeviceVec<u32>,
    columns: DeviceVec<u32>,
    entries: DeviceVec<f64>,
}

/// The columns and the entries of one row of the five-point Laplacian.
fn stencil(i: usize) -> impl Iterator<Item = (usize, f64)> {
    let (row, column) = (i / SIDE, i % SIDE);
    let neighbours = [
        (row > 0, -(SIDE as isize)),
        (column > 0, -1),
        (column + 1 < SIDE, 1),
        (row + 1 < SIDE, SIDE as isize),
    ];
    let inside = neighbours.into_iter().filter(|(is_inside, _)| *is_inside);
    inside.map(move |(_, step)| (i.wrapping_add_signed(step), -1.0)).chain([(i, 4.0)])
}

fn laplacian(queue: &Queue) -> warpline::Result<Matrix> {
    let (mut rows, mut columns, mut entries) = (vec![0], vec![], vec![]);
    for i in 0..SIDE * SIDE {
        for (column, entry) in stencil(i) {
            columns.push(column as u32);
            entries.push(entry);
        }
        rows.push(columns.len() as u32);
    }
    let (rows, columns) = (queue.upload(&rows)?, queue.upload(&columns)?);
    Ok(Matrix { rows, columns, entries: queue.upload(&entries)? })
}

/// The `x` for which `a x` is `b` to within `tolerance`, and the steps that it took.
fn solve(a: &Matrix, b: &DeviceSlice<f64>, tolerance: f64) -> Result<(DeviceVec<f64>, usize)> {
    let (Matrix { rows, columns, entries }, queue, n) = (a, b.queue(), b.len());
    let (mut x, mut r, mut p, mut q) =
        (queue.zeros::<f64>(n)?, b.try_clone()?, b.try_clone()?, queue.zeros::<f64>(n)?);
    // The dot products stay on the device, where the next kernel reads them.
    let (mut rr, mut pq, mut next) = (queue.scalar(0.0)?, queue.scalar(0.0)?, queue.scalar(0.0)?);
    (r.iter() * r.iter()).sum_into(&mut rr)?;
    for look in 1..=MOST_LOOKS {
        let squared_residual = queue.batch(|| {
            for _ in 0..STEPS_PER_LOOK {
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
            rr.read()
        })?;
        if squared_residual.sqrt() < tolerance {
            return Ok((x, look * STEPS_PER_LOOK));
        }
    }
    anyhow::bail!("the residual is still over {tolerance}")
}

fn main() -> Result<()> {
    let b = Vec::from_iter((0..SIDE * SIDE).map(|i| noise(i, 100) as f64));
    let queue = Queue::global()?;
    let (matrix, on_device) = (laplacian(&queue)?, queue.upload(&b)?);
    let (solved, waits) = count_waits(|| solve(&matrix, &on_device, 1e-6));
    let (x, steps) = solved?;
    ensure!(waits <= steps / STEPS_PER_LOOK, "{steps} steps waited {waits} times");

    let x = x.to_vec()?;
    let error = |i: usize| (stencil(i).map(|(j, entry)| entry * x[j]).sum::<f64>() - b[i]).abs();
    ensure!((0..b.len()).all(|i| error(i) < 1e-5), "the solution does not satisfy the equations");
    println!("{} unknowns on {}: {steps} steps and {waits} waits", b.len(), queue.device());
    Ok(())
}
