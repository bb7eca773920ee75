//! Reduces the segments within each chunk on a core, and then joins those that span chunks.

use crate::iter::Dense;
use crate::lang::host_fault;
use crate::primitives::shared::host::each_chunk;
use crate::runtime::{Region, Shared};
use crate::{Element, Func, Result};

/// # Safety
///
/// All memory is on the host, and the offsets rise from 0 to the span of `input`. `totals` has a `T`
/// for each segment, and nothing else uses it.
pub(super) unsafe fn reduce<T: Element>(
    input: &impl Dense<Yield = T>,
    offsets: &[usize],
    init: T,
    op: &impl Func<(T, T), Output = T>,
    totals: Region<'_>,
) -> Result<()> {
    // SAFETY: the caller's promise, and chunks hold only positions below the span.
    let (item, combine) = unsafe { (|at| input.produce(at), |a, b| op.call((a, b))) };
    let (len, segments, totals) = (offsets[totals.len], totals.len, Shared(totals.host_ptr::<T>()));
    // SAFETY: a segment's total is written by the chunk in which it starts, and updated after all chunks.
    let set = |segment: usize, total: T| unsafe { totals.at(segment).write(total) };

    // Each chunk returns what it has of a segment that started earlier.
    let heads = each_chunk(len, &|_, positions| {
        let first = offsets.partition_point(|&offset| offset < positions.start);
        let piece = |segment: usize| offsets[segment]..offsets[segment + 1].min(positions.end);
        for segment in (first..segments).take_while(|&segment| offsets[segment] < positions.end) {
            set(segment, piece(segment).filter_map(item).fold(init, combine));
        }
        let head = positions.start..offsets[first].min(positions.end);
        head.filter_map(item).reduce(combine).map(|head| (first - 1, head))
    })?;
    (offsets.partition_point(|&offset| offset < len)..segments).for_each(|empty| set(empty, init));
    host_fault::catch(|| {
        for (segment, head) in heads.into_iter().flatten() {
            // SAFETY: the chunk in which the segment starts has written its total.
            set(segment, combine(unsafe { totals.at(segment).read() }, head));
        }
    })
}
