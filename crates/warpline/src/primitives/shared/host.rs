//! Runs a primitive's work on the host's cores.

use std::ops::Range;

use rayon::prelude::*;

use crate::Result;
use crate::lang::host_fault;

/// The positions that one task handles. It depends on the length alone, so floats are grouped in the
/// same way whatever the number of threads.
pub(in crate::primitives) fn chunk_len(len: usize) -> usize {
    let shared_out = (len / 256).next_power_of_two().clamp(1 << 10, 1 << 16);
    shared_out.max(len >> 20)
}

/// Calls `work` with each chunk's number and positions, and returns the results in order, or the
/// first chunk's fault.
pub(in crate::primitives) fn each_chunk<R: Send>(
    len: usize,
    work: &(dyn Fn(usize, Range<usize>) -> R + Sync),
) -> Result<Vec<R>> {
    let size = chunk_len(len);
    let run = |chunk: usize| {
        host_fault::catch(|| {
            work(chunk, chunk * size..len.min((chunk * size).saturating_add(size)))
        })
    };
    let results: Vec<Result<R>> = (0..len.div_ceil(size)).into_par_iter().map(run).collect();
    results.into_iter().collect()
}
