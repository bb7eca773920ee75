//! Stores an iterator's items.

use crate::iter::Producer;
use crate::{DeviceSlice, DeviceVec, Result, primitives};

/// A filter's result is copied if it fills less than this share of its room.
const SPARSE_SHARE: usize = 8;

pub(super) fn collect<I: Producer>(input: &I) -> Result<DeviceVec<I::Yield>> {
    if !input.filters() {
        // SAFETY: `map` writes the whole of the new region.
        return unsafe {
            DeviceVec::build(input.home(), input.span()?, |out| primitives::map(input, out))
        };
    }
    let kept = primitives::compact(input)?;
    let wasted = (kept.capacity() - kept.len()) * size_of::<I::Yield>();
    if kept.len() < kept.capacity() / SPARSE_SHARE && wasted > 1 << 16 {
        kept.try_clone()
    } else {
        Ok(kept)
    }
}

pub(super) fn collect_into<I: Producer>(
    input: &I,
    destination: &mut DeviceSlice<I::Yield>,
) -> Result<()> {
    if input.filters() {
        return destination.copy_from(&*primitives::compact(input)?);
    }
    // SAFETY: the destination is borrowed exclusively, so the iterator does not read it.
    unsafe { primitives::map(input, destination.region()) }
}
