//! Fits any number of captures into a kernel's parameters, of which OpenCL promises only 1 KiB.
//!
//! What does not fit travels in the parcel: one buffer that is uploaded for each launch.

use std::alloc::Layout;

use super::divisors::Divisors;

/// The 8-byte words that captures may take. The rest is for a primitive's own parameters.
pub(in crate::runtime) const WORDS: usize = 90;

/// Where a program's captures travel.
#[derive(Clone, Debug, Default)]
pub(crate) struct Packing {
    /// For each capture, its offset in the parcel if it is there.
    pub(crate) offsets: Vec<Option<usize>>,
    /// If not 0, all captures are in the parcel, and a buffer is there as the `u32` number of one of
    /// so many parameters.
    pub(crate) buffers: usize,
    pub(crate) parcel_bytes: usize,
    /// Makes the last captures of the others.
    pub(crate) divisors: Divisors,
}

impl Packing {
    /// A larger value is always in the parcel.
    pub(crate) const MAX_VALUE_BYTES: usize = 64;

    /// `captures` has each value's layout, and `None` for a buffer.
    pub(crate) fn new(captures: &[Option<Layout>], divisors: Divisors) -> Self {
        let is_large = |layout: &Layout| layout.size() > Self::MAX_VALUE_BYTES;
        let words = |capture: &Option<Layout>| match capture {
            Some(layout) if is_large(layout) => 0,
            Some(layout) => layout.size().div_ceil(8),
            None => 1,
        };
        let fits = captures.iter().map(words).sum::<usize>() <= WORDS;
        let mut parcel_bytes = 0usize;
        let place = |capture: &Option<Layout>| {
            let layout = capture.unwrap_or(Layout::new::<u32>());
            (!fits || is_large(&layout)).then(|| {
                parcel_bytes = parcel_bytes.next_multiple_of(layout.align()) + layout.size();
                parcel_bytes - layout.size()
            })
        };
        let offsets = captures.iter().map(place).collect();
        let buffers = if fits { 0 } else { captures.iter().filter(|c| c.is_none()).count() };
        Self { offsets, buffers: buffers.min(WORDS), parcel_bytes, divisors }
    }
}
