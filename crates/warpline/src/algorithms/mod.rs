//! The library's algorithms, each written once over the primitives. None asks which back end it is on.

mod collect;
mod fill;
mod iterator;
mod ordered;
mod reductions;
mod scans;
mod search;
mod sort;

pub use iterator::{DeviceIterator, IndexedIterator};
pub use sort::SortKey;
