//! Memory on the device and pinned on the host, and copies between them.

mod buffer;
mod copy;
mod managed;
mod pinned;
mod pointer;
pub(crate) mod rect;
mod slice;
mod word;

pub use buffer::Buffer;
pub(crate) use copy::fill_pattern;
pub use managed::{Advice, Attachment, Location, ManagedBuffer};
pub use pinned::PinnedBuffer;
pub use pointer::{MemoryKind, PointerInfo};
pub use rect::{Rect, Window};
pub use slice::{Slice, SliceMut};
pub use word::{Condition, Word};

use crate::{Error, ErrorKind, Result};

/// The size of `len` elements, unless no allocation could have it.
pub(crate) fn byte_size<T>(len: usize) -> Result<usize> {
    std::alloc::Layout::array::<T>(len).map(|layout| layout.size()).map_err(|_| {
        let message = format!("{len} elements of {} bytes overflow a size", size_of::<T>());
        Error::new(ErrorKind::OutOfMemory, message)
    })
}

pub(crate) fn same_length(destination: usize, source: usize) -> Result<()> {
    if destination == source {
        return Ok(());
    }
    let message = format!("the destination has {destination} elements, and the source {source}");
    Err(Error::new(ErrorKind::LengthMismatch, message))
}

/// The driver aligns its allocations to this many bytes.
const ALIGNMENT: usize = 256;

/// The size of an allocation that the host will see as a slice.
pub(crate) fn host_byte_size<T>(len: usize) -> Result<usize> {
    if align_of::<T>() > ALIGNMENT {
        return Err(Error::invalid(format!(
            "elements may be aligned to {ALIGNMENT} bytes at most"
        )));
    }
    byte_size::<T>(len)
}
