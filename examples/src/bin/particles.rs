//! Soft discs that fall in a box and push their neighbours, which a uniform grid finds.

use anyhow::{Result, ensure};
use warpline::prelude::*;
use warpline_examples::{count_waits, noise};

const DISCS: usize = 2000;
const STEPS: usize = 100;
/// The box is so many cells wide and high. A disc is as wide as a cell.
const SIDE: usize = 48;
const SECONDS: f32 = 0.01;
const STIFFNESS: f32 = 200.0;
const GRAVITY: f32 = 10.0;

#[derive(Clone, Copy, Debug, Element, PartialEq)]
struct Disc {
    x: f32,
    y: f32,
    speed_x: f32,
    speed_y: f32,
}

#[device_fn]
fn cell_of(disc: Disc) -> usize {
    (disc.y as usize).min(SIDE - 1) * SIDE + (disc.x as usize).min(SIDE - 1)
}

/// The disc after a push from `other`, if the two overlap.
#[device_fn]
fn pushed(mut disc: Disc, other: Disc) -> Disc {
    let (dx, dy) = (disc.x - other.x, disc.y - other.y);
    let overlap = 1.0 - (dx * dx + dy * dy);
    if overlap > 0.0 {
        disc.speed_x += SECONDS * STIFFNESS * overlap * dx;
        disc.speed_y += SECONDS * STIFFNESS * overlap * dy;
    }
    disc
}

/// A place and a speed on one axis, a step later. The walls reflect.
#[device_fn]
fn moved(place: f32, speed: f32) -> (f32, f32) {
    let next = place + SECONDS * speed;
    if next < 0.0 || next >= SIDE as f32 { (place, -0.5 * speed) } else { (next, speed) }
}

#[device_fn]
fn advanced(disc: Disc) -> Disc {
    let (x, speed_x) = moved(disc.x, disc.speed_x);
    let (y, speed_y) = moved(disc.y, disc.speed_y - SECONDS * GRAVITY);
    Disc { x, y, speed_x, speed_y }
}

/// Every index here is checked. In a batch, that costs no wait.
fn step(discs: &mut DeviceVec<Disc>) -> warpline::Result<()> {
    let mut cells = discs.iter().map(func!(|disc: Disc| cell_of(disc) as u32)).collect()?;
    cells.sort_pairs(discs)?;
    let all_cells = discs.queue().range(0..SIDE * SIDE + 1);
    let starts = cells.lower_bounds(all_cells.map(func!(|cell: usize| cell as u32)))?;
    let advance = func!(|mut disc: Disc| {
        let (row, column) = (cell_of(disc) / SIDE, cell_of(disc) % SIDE);
        let (left, right) = (column.saturating_sub(1), (column + 2).min(SIDE));
        for near in row.saturating_sub(1)..(row + 2).min(SIDE) {
            for other in starts[near * SIDE + left]..starts[near * SIDE + right] {
                disc = pushed(disc, discs[other]);
            }
        }
        advanced(disc)
    });
    *discs = discs.iter().map(advance).collect()?;
    Ok(())
}

/// The same step in plain Rust, with no grid. A disc that is two rows away cannot overlap.
fn serial_step(discs: &mut Vec<Disc>) {
    discs.sort_by_key(|&disc| cell_of(disc));
    let advance = |&disc: &Disc| {
        let start = discs.partition_point(|&other| cell_of(other) + 2 * SIDE < cell_of(disc));
        let end = discs.partition_point(|&other| cell_of(other) < cell_of(disc) + 2 * SIDE);
        advanced(discs[start..end].iter().copied().fold(disc, pushed))
    };
    *discs = discs.iter().map(advance).collect();
}

fn main() -> Result<()> {
    let mut expected = Vec::from_iter((0..DISCS).map(|disc| {
        let [x, y] = [0, 1].map(|axis| noise(2 * disc + axis, 1000 * SIDE) as f32 / 1000.0);
        Disc { x, y, speed_x: 0.0, speed_y: 0.0 }
    }));
    let queue = Queue::global()?;
    let mut discs = queue.upload(&expected)?;
    let (outcome, waits) =
        count_waits(|| queue.batch(|| (0..STEPS).try_for_each(|_| step(&mut discs))));
    outcome?;
    ensure!(waits <= 1, "the steps waited {waits} times");

    (0..STEPS).for_each(|_| serial_step(&mut expected));
    ensure!(discs.to_vec()? == expected, "the discs are not where plain Rust puts them");
    let height = expected.iter().map(|disc| disc.y).sum::<f32>() / DISCS as f32;
    let device = queue.device();
    println!(
        "{DISCS} discs on {device}: mean height {height:.2} after {STEPS} steps and {waits} waits"
    );
    Ok(())
}
