//! Counts each part of the items by itself if that is cheaper than an atomic addition for each item.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::iter::Producer;
use crate::lang::{cast, host_fault};
use crate::primitives::shared::host::each_task;
use crate::runtime::Region;
use crate::{Integer, Result};

/// # Safety
///
/// All memory is on the host, `len` is the span, and `counts` holds `usize`s that nothing else uses.
pub(super) unsafe fn histogram<I>(input: &I, len: usize, counts: Region<'_>) -> Result<()>
where
    I: Producer<Yield: Integer>,
{
    // SAFETY: the caller's promise, and the two types have the same layout.
    let counts =
        unsafe { std::slice::from_raw_parts(counts.host_ptr::<AtomicUsize>(), counts.len) };
    // A part is long beside its bins, if that leaves one for each thread.
    let part = (64 * counts.len()).min(len.div_ceil(rayon::current_num_threads())).max(1 << 14);
    let count = |positions: Range<usize>| {
        let is_dense = counts.len() <= positions.len();
        // SAFETY: each position is below the span.
        let items = positions.filter_map(|at| unsafe { input.produce(at) }).map(cast::<_, u64>);
        let bins = items.filter(|&bin| bin < counts.len() as u64).map(|bin| bin as usize);
        if !is_dense {
            return bins.for_each(|bin| _ = counts[bin].fetch_add(1, Relaxed));
        }
        let mut own = vec![0; counts.len()];
        bins.for_each(|bin| own[bin] += 1);
        for (count, own) in counts.iter().zip(own).filter(|(_, own)| *own > 0) {
            count.fetch_add(own, Relaxed);
        }
    };
    each_task(len.div_ceil(part), &|at| {
        host_fault::catch(|| count(at * part..len.min((at + 1) * part)))
    })
}
