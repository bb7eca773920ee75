//! Reduces each chunk, combines the chunks' totals in order, and then scans each chunk from there.

use crate::iter::Producer;
use crate::lang::host_fault;
use crate::primitives::shared::host::each_chunk;
use crate::{Element, Func, Result};

/// Returns the last result, if there are items.
///
/// # Safety
///
/// All memory of `input` and `op` is on the host, and `len` is the span of `input`.
pub(super) unsafe fn scan<T: Element>(
    input: &impl Producer<Yield = T>,
    len: usize,
    op: &impl Func<(T, T), Output = T>,
    seed: Option<T>,
    emit: impl Fn(usize, T, T) + Sync,
) -> Result<Option<T>> {
    // SAFETY: the caller's promise, and chunks hold only positions below `len`.
    let (item, combine) = unsafe { (|at| input.produce(at), |a, b| op.call((a, b))) };
    let mut starts = each_chunk(len, &|_, positions| {
        (positions.end < len).then(|| positions.filter_map(item).reduce(combine)).flatten()
    })?;
    host_fault::catch(|| {
        let mut running = seed;
        for start in &mut starts {
            let total = std::mem::replace(start, running);
            running = running.into_iter().chain(total).reduce(combine);
        }
    })?;
    let ends = each_chunk(len, &|chunk, mut positions| {
        let mut running = match starts[chunk] {
            Some(start) => start,
            None => {
                let at = positions.next()?;
                item(at).inspect(|&first| emit(at, first, first))?
            }
        };
        for at in positions {
            let after = combine(running, item(at)?);
            emit(at, running, after);
            running = after;
        }
        Some(running)
    })?;
    Ok(ends.last().copied().flatten())
}
