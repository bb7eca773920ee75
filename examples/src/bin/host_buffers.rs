//! `Vec`, ndarray and Arrow data go in and out as plain slices, with no copy on the host.

use anyhow::{Context, Result, ensure};
use arrow_array::Float32Array;
use ndarray::Array2;
use warpline::prelude::*;

const ROWS: usize = 300;
const COLUMNS: usize = 200;

fn main() -> Result<()> {
    let queue = Queue::global()?;

    // One call sorts a host slice on the device.
    let mut keys = Vec::from_iter((0..1000u32).map(|i| i * 7 % 1000));
    queue.sort_host(&mut keys)?;
    ensure!(keys.into_iter().eq(0..1000), "the keys are not sorted");

    // An array lends its memory in both directions. `as_standard_layout` copies only one that is
    // strided or in column order.
    let mut matrix =
        Array2::from_shape_fn((ROWS, COLUMNS), |(row, column)| (row * 3 + column) as f32);
    let (doubled, rows) = (&matrix * 2.0, matrix.as_standard_layout());
    let mut cells = queue.upload(rows.as_slice().context("not in row order")?)?;
    cells.map_in_place(func!(|x: f32| 2.0 * x))?;
    cells.copy_to_host(matrix.as_slice_mut().context("not in row order")?)?;
    ensure!(matrix == doubled, "the doubled matrix differs from ndarray's");

    // A new array takes over the vector that a download fills.
    let flipped =
        queue.range(0..cells.len()).map(func!(|i: usize| cells[i % ROWS * COLUMNS + i / ROWS]));
    let transposed = Array2::from_shape_vec((COLUMNS, ROWS), flipped.collect()?.to_vec()?)?;
    ensure!(transposed == matrix.t(), "the transpose differs from ndarray's");

    // So does an Arrow array, which shares its nulls with the input.
    let areas = Float32Array::from_iter((0..1000).map(|i| (i % 7 > 0).then_some(i as f32)));
    let roots =
        queue.upload(areas.values())?.iter().map(func!(|x: f32| x.sqrt())).collect()?.to_vec()?;
    let address = roots.as_ptr();
    let sides = Float32Array::new(roots.into(), arrow_array::Array::nulls(&areas).cloned());
    ensure!(sides.values().as_ptr() == address, "Arrow copied the vector");
    ensure!(sides == areas.unary(f32::sqrt), "the roots differ from Arrow's");

    println!("a Vec, an ndarray matrix and an Arrow column went to {} and back", queue.device());
    Ok(())
}
