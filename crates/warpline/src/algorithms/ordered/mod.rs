//! Algorithms that put elements in order, or rely on their being in order.

mod bounds;
mod checks;
mod even_bins;
mod histogram;
mod merge;
mod pivots;
mod rank;
mod segments;
mod select;
mod sets;
mod sort_by;
mod top_k;
mod unpaired;

use std::cmp::Ordering;

pub(crate) use bounds::{LOWER, UPPER};

use crate::{Func, Ordered, func};

/// The order of the methods that take no comparison.
pub(crate) fn natural<T: Ordered>() -> impl Func<(T, T), Output = Ordering> + Copy {
    func!(|a: T, b: T| a.total_cmp(&b))
}
