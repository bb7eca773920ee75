//! Kernels whose lanes cooperate, written as a user would.

use std::array::from_fn;
use std::f32::consts::FRAC_PI_8;

use warpline::math::fast;
use warpline::num_complex::Complex;
use warpline::prelude::*;
use warpline::{Group, TileMut};

use super::{noise, noisy, samples};
use crate::Outcome;
use crate::bench::timer::{Timer, check};

/// The length of a row that is normalized, and of one that is transformed.
pub const ROW: usize = 4096;
pub const POINTS: usize = 1024;

fn wide(index: usize, seed: u32) -> f64 {
    noise(index, seed).into()
}

fn is_near(found: f32, expected: f64, tolerance: f64) -> Outcome<()> {
    check((f64::from(found) - expected).abs() <= tolerance)
}

pub fn softmax(timer: &Timer) -> Outcome<()> {
    let (shape, input) = ([timer.n / ROW, ROW], noisy(timer, timer.n, 4)?);
    let (x, mut y) = (input.view(shape)?, timer.queue.zeros(timer.n)?);
    let kernel = func!(|mut group: Group<256>, out: TileMut<f32, 1>| {
        let number = group.index();
        let mut row = group.local([ROW], |[i]| x[[number, i]]);
        let top = group.max(ROW, |i| row[[i]]).unwrap_or(0.0);
        group.update(&mut row, |_, x| *x = (*x - top).exp());
        let scale = 1.0 / group.sum(ROW, |i| row[[i]]);
        group.update((&mut row, out), |_, (x, out)| *out = *x * scale);
    });
    timer.measure(|| y.view_mut(shape)?.rows_mut().for_each_group(kernel))?;
    samples(timer.n).try_for_each(|i| {
        let expected =
            wide(i, 4).exp() / (0..ROW).map(|k| wide(i / ROW * ROW + k, 4).exp()).sum::<f64>();
        is_near(y.get(i)?, expected, expected * 1e-4)
    })
}

pub fn layer_norm(timer: &Timer) -> Outcome<()> {
    let (shape, input) = ([timer.n / ROW, ROW], noisy(timer, timer.n, 4)?);
    let (gain, bias) = (noisy(timer, ROW, 5)?, noisy(timer, ROW, 6)?);
    let (x, mut y) = (input.view(shape)?, timer.queue.zeros(timer.n)?);
    let kernel = func!(|mut group: Group<256>, out: TileMut<f32, 1>| {
        let number = group.index();
        let mut row = group.local([ROW], |[i]| x[[number, i]]);
        let mean = group.sum(ROW, |i| row[[i]]) / ROW as f32;
        let variance = group.sum(ROW, |i| (row[[i]] - mean) * (row[[i]] - mean)) / ROW as f32;
        let scale = fast::rsqrt(variance + 1e-5);
        group.update((&mut row, out), |[i], (x, out)| {
            *out = (*x - mean) * scale * gain[i] + bias[i]
        });
    });
    timer.measure(|| y.view_mut(shape)?.rows_mut().for_each_group(kernel))?;
    samples(timer.n).try_for_each(|i| {
        let row = || (0..ROW).map(|k| wide(i / ROW * ROW + k, 4));
        let mean = row().sum::<f64>() / ROW as f64;
        let variance = row().map(|x| (x - mean).powi(2)).sum::<f64>() / ROW as f64;
        let expected =
            (wide(i, 4) - mean) / (variance + 1e-5).sqrt() * wide(i % ROW, 5) + wide(i % ROW, 6);
        is_near(y.get(i)?, expected, 1e-4)
    })
}

/// `K` neighbouring results of the filter, which share most of their samples. A tap serves both sides.
#[device_fn]
fn filtered<const K: usize>(taps: [f32; 9], sample: impl Fn(usize) -> f32) -> [f32; K] {
    from_fn(|k| {
        (0..17usize).fold(0.0, |sum, tap| taps[tap.abs_diff(8)].mul_add(sample(k + tap), sum))
    })
}

pub fn blur(timer: &Timer) -> Outcome<()> {
    let (n, input) = (timer.n.isqrt(), noisy(timer, timer.n, 3)?);
    let weights: [f32; 9] = from_fn(|k| (-(k as f32).powi(2) / 18.0).exp());
    let taps = weights.map(|weight| weight / (2.0 * weights.iter().sum::<f32>() - weights[0]));
    let (image, mut out) = (input.view([n, n])?, timer.queue.zeros(timer.n)?);
    let kernel = func!(|mut group: Group<320>, tile: TileMut<f32, 2>| {
        let [top, left] = tile.origin();
        // With rows of an odd length, lanes that go down a column meet in no bank.
        let mut rows = group.local([32, 145], |_| 0.0);
        group.fill(rows.bundles::<16>(0, 1), |[y, x]| {
            let samples: [f32; 32] =
                from_fn(|k| image.clamped([top + 16 * y, left + x], [k as isize - 8, -8]));
            filtered(taps, |k| samples[k])
        });
        // The masks spare these indices their checks.
        let mut columns = group.local([128, 33], |_| 0.0);
        group.fill(columns.bundles::<16>(0, 1), |[x, y]| {
            filtered(taps, |k| rows[[y & 31, 16 * x + k]])
        });
        group.fill(tile.bundles::<16>(0, 1), |[y, x]| {
            from_fn(|k| columns[[x & 127, 16 * (y & 1) + k]])
        });
    });
    timer.measure(|| out.view_mut([n, n])?.tiles_mut([32, 128])?.for_each_group(kernel))?;
    samples(timer.n).try_for_each(|i| {
        let near = |place: usize, tap: usize| (place + tap).saturating_sub(8).min(n - 1);
        let term = |k: usize| {
            f64::from(taps[(k / 17).abs_diff(8)] * taps[(k % 17).abs_diff(8)])
                * wide(near(i / n, k / 17) * n + near(i % n, k % 17), 3)
        };
        is_near(out.get(i)?, (0..289).map(term).sum(), 1e-5)
    })
}

pub fn matrix_product(timer: &Timer) -> Outcome<()> {
    let n = timer.n;
    let (left, right) = (noisy(timer, n * n, 7)?, noisy(timer, n * n, 8)?);
    let (a, b, mut c) = (left.view([n, n])?, right.view([n, n])?, timer.queue.zeros(n * n)?);
    let kernel = func!(|mut group: Group<256>, tile: TileMut<f32, 2>| {
        let [top, left] = tile.origin();
        // A lane's share of the tile: two by two blocks of four by four, 64 apart.
        let mut sums = group.local([16, 16], |_| [[[[0f32; 4]; 4]; 2]; 2]);
        // Each turn loads what the next one multiplies.
        let mut next_a = group.local([128, 16], |_| 0.0);
        let mut next_b = group.local([16, 128], |_| 0.0);
        let mut rows = group.local([16, 132], |_| 0.0);
        let mut columns = group.local([16, 128], |_| 0.0);
        for first in (0..n + 16).step_by(16) {
            group.update((&mut next_a, rows.t()), |_, (next, own)| *own = *next);
            group.update((&mut next_b, &mut columns), |_, (next, own)| *own = *next);
            group.fill(&mut next_a, |[y, k]| *a.get([top + y, first + k]).unwrap_or(&0.0));
            group.fill(&mut next_b, |[k, x]| *b.get([first + k, left + x]).unwrap_or(&0.0));
            group.update(&mut sums, |[y, x], sums| {
                for k in 0..16 {
                    let down: [[f32; 4]; 2] =
                        from_fn(|i| from_fn(|r| rows[[k, 64 * i + 4 * y + r]]));
                    let across: [[f32; 4]; 2] =
                        from_fn(|j| from_fn(|s| columns[[k, 64 * j + 4 * x + s]]));
                    let step = |i: usize, j: usize, r: usize, s: usize| {
                        down[i][r].mul_add(across[j][s], sums[i][j][r][s])
                    };
                    *sums = from_fn(|i| from_fn(|j| from_fn(|r| from_fn(|s| step(i, j, r, s)))));
                }
            });
        }
        let blocks =
            tile.bundles::<4>(1, 1).bundles::<4>(0, 1).bundles::<2>(1, 16).bundles::<2>(0, 16);
        group.update((&mut sums, blocks), |_, (sums, out)| *out = *sums);
    });
    timer.measure(|| c.view_mut([n, n])?.tiles_mut([128, 128])?.for_each_group(kernel))?;
    samples(n * n).try_for_each(|i| {
        let expected = (0..n).map(|k| wide(i / n * n + k, 7) * wide(k * n + i % n, 8)).sum();
        is_near(c.get(i)?, expected, n as f64 * 1e-5)
    })
}

type Point = Complex<f32>;

#[device_fn]
fn butterfly([a, b, c, d]: [Point; 4]) -> [Point; 4] {
    let side = Complex::new((b - d).im, (d - b).re);
    [a + c + (b + d), a - c + side, a + c - (b + d), a - c - side]
}

pub fn fourier(timer: &Timer) -> Outcome<()> {
    let (queue, shape) = (&timer.queue, [timer.n / POINTS, POINTS]);
    let point = func!(|i: usize| Complex::new(noise(2 * i, 10), noise(2 * i + 1, 10)));
    let (input, mut y) = (queue.range(0..timer.n).map(point).collect()?, queue.zeros(timer.n)?);
    let x = input.view(shape)?;
    let kernel = func!(|mut group: Group<256>, out: TileMut<Point, 1>| {
        let number = group.index();
        let mut own = group.local([256], |[j]| butterfly(from_fn(|r| x[[number, j + 256 * r]])));
        // A lane's four results go to a column. The rows are so long that the lanes which fetch them meet in no bank.
        let mut exchange = group.local([4 * 260], |_| Complex::new(0.0, 0.0));
        // Each of Stockham's passes joins transforms of length `4 * span` in fours.
        let mut pass = |span: usize| {
            group.update((&mut own, exchange.bundles::<4>(0, 260)), |_, (own, out)| *out = *own);
            group.fill(&mut own, |[j]| {
                let first = j / span % 4 * 260 + j / (4 * span) * span + j % span;
                let [a, b, c, d]: [Point; 4] = from_fn(|r| exchange[[first + 64 * r]]);
                let angle = (j % (4 * span)) as u32 as f32 * (-FRAC_PI_8 / span as f32);
                let turn = Complex::new(fast::cos(angle), fast::sin(angle));
                butterfly([a, b * turn, c * (turn * turn), d * (turn * turn * turn)])
            });
        };
        pass(1);
        pass(4);
        pass(16);
        pass(64);
        group.update((&mut own, out.bundles::<4>(0, 256)), |_, (own, out)| *out = *own);
    });
    timer.measure(|| y.view_mut(shape)?.rows_mut().for_each_group(kernel))?;
    samples(timer.n).try_for_each(|i| {
        let term = |t: usize| {
            let (at, angle) = (
                i / POINTS * POINTS + t,
                -std::f64::consts::TAU * (t * i % POINTS) as f64 / POINTS as f64,
            );
            Complex::new(wide(2 * at, 10), wide(2 * at + 1, 10))
                * Complex::new(angle.cos(), angle.sin())
        };
        let (found, expected) = (y.get(i)?, (0..POINTS).map(term).sum::<Complex<f64>>());
        is_near(found.re, expected.re, 2e-3).and(is_near(found.im, expected.im, 2e-3))
    })
}
