//! A sparse matrix in compressed rows times a vector, by segmented reduction.

use anyhow::{Result, ensure};
use warpline::prelude::*;
use warpline_examples::noise;

const SIZE: usize = 50_000;

fn main() -> Result<()> {
    // Most rows are short and some are empty. A few long ones cost no more than their entries.
    let mut offsets = vec![0];
    for row in 0..SIZE {
        offsets.push(offsets[row] + if row % 10_000 == 7 { SIZE / 2 } else { noise(row, 8) });
    }
    let entries = offsets[SIZE];
    let columns = Vec::from_iter((0..entries).map(|i| noise(i, SIZE) as u32));
    // Quarters, whose sums are exact in any order.
    let values = Vec::from_iter((0..entries).map(|i| noise(entries + i, 9) as f32 / 4.0 - 1.0));
    let x = Vec::from_iter((0..SIZE).map(|i| (i % 5) as f32));

    let queue = Queue::global()?;
    let (device_x, device_offsets) = (queue.upload(&x)?, queue.upload(&offsets)?);
    let y = (queue.upload(&values)?.iter().zip(queue.upload(&columns)?.iter()))
        .map(func!(|(value, column): (f32, u32)| value * device_x[column as usize]))
        .segmented_reduce(&device_offsets, 0.0, func!(|a: f32, b: f32| a + b))?
        .to_vec()?;

    let term = |entry: usize| values[entry] * x[columns[entry] as usize];
    let by_std = offsets.windows(2).map(|row| (row[0]..row[1]).map(term).sum::<f32>());
    ensure!(by_std.eq(y.iter().copied()), "the product differs from plain Rust's");
    println!("{SIZE} rows and {entries} entries on {}: y starts {:?}", queue.device(), &y[..8]);
    Ok(())
}
