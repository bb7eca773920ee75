//! The library's algorithms, each written once over the primitives. None asks which back end it is on.

mod by_key;
mod collect;
mod in_place;
mod indexed;
mod iterator;
mod ordered;
mod permute;
mod reductions;
mod retain;
mod runs;
mod scans;
mod scatter;
mod search;
mod sort;

pub use indexed::IndexedIterator;
pub use iterator::DeviceIterator;
pub use sort::SortKey;
