//! Packs each chunk's items at the chunk's own start, and then closes the gaps.

use crate::Result;
use crate::iter::Producer;
use crate::primitives::shared::host::each_chunk;
use crate::runtime::Shared;

/// Returns the number of items.
///
/// # Safety
///
/// All memory of `input` is on the host, `len` is its span, and `out` can be written for `len` items.
pub(super) unsafe fn compact<I: Producer>(
    input: &I,
    len: usize,
    out: *mut I::Yield,
) -> Result<usize> {
    let out = Shared(out);
    let packed = each_chunk(len, &|_, positions| {
        let (start, mut end) = (positions.start, positions.start);
        for at in positions {
            // SAFETY: `end` never passes `at`, so it stays in this chunk. The store is made whether
            // or not there is an item, since a branch on a filter is hard to predict.
            unsafe {
                let item = input.produce(at);
                let slot = out.at(end).cast::<std::mem::MaybeUninit<I::Yield>>();
                slot.write(
                    item.map_or(std::mem::MaybeUninit::uninit(), std::mem::MaybeUninit::new),
                );
                end += usize::from(item.is_some());
            }
        }
        start..end
    })?;
    let mut count = 0;
    for items in packed {
        // SAFETY: both ranges lie in `out`, and the items move towards its start.
        unsafe { out.at(count).copy_from(out.at(items.start), items.len()) };
        count += items.len();
    }
    Ok(count)
}
