//! Breadth-first search over a graph whose degrees follow a power law: `breadth_first [VERTICES]`.

use std::collections::VecDeque;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use warpline::prelude::*;
use warpline_examples::noise;

const UNSEEN: u32 = u32::MAX;
const EDGES_FOR_A_VERTEX: usize = 8;

/// Each vertex's distance from vertex 0. The edges of `v` lead to `targets[starts[v]..starts[v + 1]]`.
fn search(
    starts: &DeviceSlice<usize>,
    targets: &DeviceSlice<u32>,
) -> warpline::Result<DeviceVec<u32>> {
    let queue = starts.queue();
    let mut depths = queue.repeat(UNSEEN, starts.len() - 1).collect()?;
    let (mut frontier, mut depth) = (queue.upload(&[0u32])?, 0);
    while !frontier.is_empty() {
        depths.scatter(frontier.iter().map(func!(|v: u32| (v, depth))))?;
        // A hub's edges are spread over the whole device, as those of many small vertices are.
        frontier = frontier
            .iter()
            .flat_map(func!(|v: u32| targets[starts[v as usize]..starts[v as usize + 1]]
                .iter()
                .copied()))?
            .filter(func!(|v: u32| depths[v as usize] == UNSEEN))
            .distinct()?;
        depth += 1;
    }
    Ok(depths)
}

fn search_by_std(starts: &[usize], targets: &[u32]) -> Vec<u32> {
    let (mut depths, mut waiting) = (vec![UNSEEN; starts.len() - 1], VecDeque::from([0]));
    depths[0] = 0;
    while let Some(v) = waiting.pop_front() {
        for next in targets[starts[v]..starts[v + 1]].iter().map(|&next| next as usize) {
            if depths[next] == UNSEEN {
                depths[next] = depths[v] + 1;
                waiting.push_back(next);
            }
        }
    }
    depths
}

/// An edge's start is a uniform number to the fourth power, so the first vertices have most.
fn made_up(vertices: usize) -> (Vec<usize>, Vec<u32>) {
    let edges = EDGES_FOR_A_VERTEX * vertices;
    let start = |v: usize| ((v as f64 / vertices as f64).powf(0.25) * edges as f64) as usize;
    let targets = (0..edges).map(|edge| noise(edge, vertices) as u32);
    ((0..=vertices).map(start).collect(), targets.collect())
}

fn main() -> Result<()> {
    let vertices = std::env::args().nth(1).map_or(Ok(50_000), |text| text.parse::<usize>()).ok();
    let vertices = vertices.filter(|count| (1..=1 << 28).contains(count));
    let (starts, targets) = made_up(vertices.context("the vertices are a number from 1 to 2^28")?);
    let queue = Queue::global()?;
    let graph = (queue.upload(&starts)?, queue.upload(&targets)?);

    let depths = search(&graph.0, &graph.1)?;
    let began = Instant::now();
    search(&graph.0, &graph.1)?;
    let (took, expected) = (began.elapsed(), search_by_std(&starts, &targets));
    println!(
        "{} edges, of which {} leave vertex 0, on {}",
        targets.len(),
        starts[1],
        queue.device()
    );
    println!("{took:.2?}, and {:.2?} in a serial loop", began.elapsed() - took);

    let reached =
        depths.iter().filter_map(func!(|depth: u32| (depth != UNSEEN).then_some((depth, 1u32))));
    let (mut levels, mut sizes) = reached.group_sum()?;
    levels.sort_pairs(&mut sizes)?;
    println!("vertices at each distance: {:?}", sizes.to_vec()?);
    ensure!(depths.to_vec()? == expected, "the answer differs from plain Rust's");
    Ok(())
}
