//! The library's algorithms, each written once over the primitives. None asks which back end it is on.

mod adaptors;
mod by_key;
mod collect;
mod compare;
mod fold;
mod host_slice;
mod in_place;
mod indexed;
mod iterator;
mod ordered;
mod partition;
mod patterns;
mod permute;
mod pick;
mod reductions;
mod retain;
mod runs;
mod scans;
mod scatter;
mod search;
mod segments;
mod shuffle;
mod sort;

pub use indexed::IndexedIterator;
pub use iterator::DeviceIterator;
pub(crate) use ordered::{LOWER, UPPER, natural};
