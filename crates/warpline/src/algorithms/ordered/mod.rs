//! Algorithms that put elements in order, or rely on their being in order.

mod bounds;
mod checks;
mod even_bins;
mod histogram;
mod merge;
mod rank;
mod segments;
mod select;
mod sets;
mod sort_by;

use std::cmp::Ordering;

pub(crate) use bounds::{LOWER, UPPER};

use crate::element::{Layout, Scalar};
use crate::{Func, Ordered, func};

/// The order of the methods that take no comparison.
pub(crate) fn natural<T: Ordered>() -> impl Func<(T, T), Output = Ordering> + Copy {
    func!(|a: T, b: T| a.total_cmp(&b))
}

/// The kind of number that `T` is, if the radix sorts can order it.
fn as_number<T: Ordered>() -> Option<Scalar> {
    match T::layout() {
        Layout::Scalar(scalar) => Some(scalar),
        _ => None,
    }
}
