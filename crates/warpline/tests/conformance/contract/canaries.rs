//! Faulty kernels, which Oclgrind and compute-sanitizer must report before their silence counts.

use warpline::prelude::*;

use super::by_hand::{LANES, launch};
use crate::harness::Outcome;

super::child::scenarios![memcheck_canary, racecheck_canary, initcheck_canary, synccheck_canary];

fn run(mut x: DeviceVec<u32>, body: &str) -> Outcome {
    // SAFETY: nothing reads what the kernel writes, and the process ends here.
    unsafe { launch(&mut x, body) }?;
    Ok(x.queue().wait()?)
}

/// The stray write lands in the slack of a pooled block, unless allocations are exact.
fn memcheck_canary(queue: &Queue) -> Outcome {
    run(queue.zeros(LANES - 1)?, "x[i] = i;")
}

fn racecheck_canary(queue: &Queue) -> Outcome {
    run(queue.zeros(LANES)?, "tile[i] = i; x[i] = tile[i ^ 32];")
}

/// A recycled block would count as written.
fn initcheck_canary(queue: &Queue) -> Outcome {
    drop(queue.zeros::<u32>(LANES)?);
    // SAFETY: only the kernel reads the elements.
    run(unsafe { warpline::testing::unwritten(queue, LANES) }?, "x[i] += 1;")
}

/// Lane 16 joins a barrier whose mask leaves it out. For CUDA only.
fn synccheck_canary(queue: &Queue) -> Outcome {
    let body = "unsigned mask = __ballot_sync(~0u, i < 16);
        if (i <= 16) { tile[i] = i; __syncwarp(mask); x[i] = tile[16 - i]; }";
    run(queue.zeros(LANES)?, body)
}
