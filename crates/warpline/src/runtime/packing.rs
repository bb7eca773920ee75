//! Fits any number of captures into a kernel's parameters, of which OpenCL promises only 1 KiB.
//!
//! What does not fit travels in the parcel: one buffer that is uploaded for each launch.

use std::alloc::Layout;

use super::Buffer;
use super::backend::Arg;
use super::bindings::Binding;
use crate::{Error, ErrorKind, Result};

/// The 8-byte words that captures may take. The rest is for a primitive's own parameters.
const WORDS: usize = 90;

/// Where a program's captures travel.
#[derive(Debug, Default)]
pub(crate) struct Packing {
    /// For each capture, its offset in the parcel if it is there.
    pub(crate) offsets: Vec<Option<usize>>,
    /// If not 0, all captures are in the parcel, and a buffer is there as the `u32` number of one of
    /// so many parameters.
    pub(crate) buffers: usize,
    pub(crate) parcel_bytes: usize,
}

impl Packing {
    /// A larger value is always in the parcel.
    pub(crate) const MAX_VALUE_BYTES: usize = 64;

    /// `captures` has each value's layout, and `None` for a buffer.
    pub(crate) fn new(captures: &[Option<Layout>]) -> Self {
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
        Self { offsets, buffers: buffers.min(WORDS), parcel_bytes }
    }

    /// Appends the parameters for `captured`, but for the parcel. Returns the parcel's bytes, among
    /// which may be the padding of values.
    pub(super) fn pack<'a>(
        &self,
        captured: &'a [Binding<'_>],
        args: &mut Vec<Arg<'a>>,
    ) -> Result<Vec<u8>> {
        assert_eq!(captured.len(), self.offsets.len(), "a kernel declared other captures");
        let (mut parcel, mut buffers) = (vec![0u8; self.parcel_bytes], Vec::<&Buffer>::new());
        for (binding, offset) in captured.iter().zip(&self.offsets) {
            let (start, size, number);
            match (binding, binding.arg(), offset) {
                (_, arg, None) => {
                    args.push(arg);
                    continue;
                }
                (&Binding::Buffer(buffer), ..) => {
                    let known = buffers.iter().position(|&other| std::ptr::eq(other, buffer));
                    number = known.unwrap_or(buffers.len()) as u32;
                    buffers.extend(known.is_none().then_some(buffer));
                    (start, size) = ((&raw const number).cast(), 4);
                }
                (_, Arg::Value { start: from, size: bytes }, _) => (start, size) = (from, bytes),
                (_, Arg::Memory(_), _) => unreachable!("only a buffer is memory"),
            }
            let place = parcel[offset.unwrap_or(0)..][..size].as_mut_ptr();
            // SAFETY: the binding borrows `size` bytes at `start`, and the place has as many.
            unsafe { place.copy_from_nonoverlapping(start, size) };
        }
        if buffers.len() > self.buffers {
            let message = format!(
                "a chain uses {} vectors, and a kernel takes at most {WORDS}: `collect` part of it \
                 first, or use slices of fewer vectors",
                buffers.len()
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let padded = buffers.iter().cycle().take(self.buffers);
        args.extend(padded.map(|buffer| Arg::Memory(buffer.memory())));
        Ok(parcel)
    }
}
