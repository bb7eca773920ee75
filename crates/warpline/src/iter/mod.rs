//! Lazy sequences: the types that sources and adaptors return.
//!
//! A program rarely names them. Their methods are those of [`DeviceIterator`](crate::DeviceIterator).

mod adaptors;
mod bounded;
mod pairs;
mod producer;
mod reader;
mod reindex;
mod sources;

pub use adaptors::{Enumerate, Filter, Map, Zip};
pub use bounded::Bounded;
pub(crate) use bounded::SameLength;
pub use pairs::AdjacentPairs;
pub(crate) use producer::{Dense, Producer, Stage};
pub(crate) use reader::{Position, Reader};
pub use reindex::{Chain, Rev, Section, StepBy};
pub use sources::{Iter, Range, Repeat};
