//! Lazy sequences: the types that sources and adaptors return.
//!
//! A program rarely names them. Their methods are those of [`DeviceIterator`](crate::DeviceIterator),
//! but for [`IterMut`] and [`MapMut`], which have their own.

mod adaptors;
mod bounded;
mod pairs;
mod producer;
mod reader;
mod reindex;
mod sources;
mod writing;

pub use adaptors::{Enumerate, Filter, Map, Zip};
pub use bounded::Bounded;
pub(crate) use bounded::SameLength;
pub use pairs::AdjacentPairs;
pub(crate) use producer::{Dense, Producer, Stage};
pub(crate) use reader::{Position, Reader};
pub use reindex::{Chain, Rev, Section, StepBy};
pub use sources::{Iter, Range, Repeat};
pub use writing::{IterMut, MapMut};
pub(crate) use writing::{Lends, Zippable};
