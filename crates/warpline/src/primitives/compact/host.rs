//! Packs each chunk's items at the chunk's own start, and then closes the gaps.

use std::mem::MaybeUninit;

use crate::iter::Producer;
use crate::primitives::shared::host::each_chunk;
use crate::runtime::Shared;
use crate::{Func, Result};

/// Returns the number of items in each output.
///
/// # Safety
///
/// All memory of `input` and `way_of` is on the host, `len` is the span, and each output can be written
/// for `len` items.
pub(super) unsafe fn compact<I: Producer, const WAYS: usize>(
    input: &I,
    len: usize,
    way_of: &impl Func<(I::Yield,), Output = u32>,
    outputs: [Shared<MaybeUninit<I::Yield>>; WAYS],
) -> Result<[usize; WAYS]> {
    let packed = each_chunk(len, &|_, positions| {
        let (start, mut ends) = (positions.start, [positions.start; WAYS]);
        for at in positions {
            // SAFETY: no end passes `at`, so each stays in this chunk. The store is made whether or
            // not there is an item, since a branch on a filter is hard to predict.
            unsafe {
                let item = input.produce(at);
                let way = item.map_or(0, |item| way_of.call((item,)) as usize);
                let slot = outputs[way].at(ends[way]);
                slot.write(item.map_or(MaybeUninit::uninit(), MaybeUninit::new));
                ends[way] += usize::from(item.is_some());
            }
        }
        ends.map(|end| start..end)
    })?;
    let mut counts = [0; WAYS];
    for chunk in packed {
        for ((out, count), items) in outputs.iter().zip(&mut counts).zip(chunk) {
            // SAFETY: both ranges lie in `out`, and the items move towards its start.
            unsafe { out.at(*count).copy_from(out.at(items.start), items.len()) };
            *count += items.len();
        }
    }
    Ok(counts)
}
