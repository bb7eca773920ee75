//! Sums, counts and extremes.

pub(super) mod fold;

use std::cmp::Ordering;

use crate::algorithms::overwrite::collect::collect;
use crate::iter::{Enumerate, Producer};
use crate::lang::Callable;
use crate::primitives::{Law, reduce};
use crate::{Arithmetic, DeviceIterator, Element, Func, Ordered, Result, func};

pub(super) fn sum<T: Arithmetic>(input: impl Producer<Yield = T>) -> Result<T> {
    if const { size_of::<T::Accumulator>() == size_of::<T>() } {
        return Ok(reduce(&input, &add(), Law::Commutes)?.unwrap_or(T::SUM_IDENTITY));
    }
    let total = reduce(&input.map(T::to_accumulator()), &add(), Law::Commutes)?;
    // SAFETY: the closure captures no memory.
    Ok(total.map_or(T::SUM_IDENTITY, |total| unsafe { T::from_accumulator().call((total,)) }))
}

fn add<T: Arithmetic>() -> impl Func<(T, T), Output = T> {
    func!(|a: T, b: T| a + b)
}

pub(super) fn count<T: Element>(input: impl Producer<Yield = T>) -> Result<usize> {
    sum(input.map(func!(|_: T| 1usize)))
}

pub(super) fn min<T: Ordered>(input: impl Producer<Yield = T>) -> Result<Option<T>> {
    reduce(&input, &func!(|a: T, b: T| if b.total_cmp(&a).is_lt() { b } else { a }), Law::Commutes)
}

pub(super) fn max<T: Ordered>(input: impl Producer<Yield = T>) -> Result<Option<T>> {
    reduce(&input, &func!(|a: T, b: T| if b.total_cmp(&a).is_gt() { b } else { a }), Law::Commutes)
}

pub(super) fn minmax<T: Ordered>(input: impl Producer<Yield = T>) -> Result<Option<(T, T)>> {
    let widen = func!(|a: (T, T), b: (T, T)| {
        let least = if b.0.total_cmp(&a.0).is_lt() { b.0 } else { a.0 };
        (least, if b.1.total_cmp(&a.1).is_gt() { b.1 } else { a.1 })
    });
    reduce(&input.map(func!(|x: T| (x, x))), &widen, Law::Commutes)
}

/// The first item that no other item is `better` than.
pub(super) fn extreme<T: Element>(
    input: impl Producer<Yield = T>,
    compare: impl Func<(T, T), Output = Ordering>,
    better: Ordering,
) -> Result<Option<T>> {
    input.reduce(func!(|a: T, b: T| if compare(b, a) == better { b } else { a }))
}

/// The index of the first item that no other item is `better` than.
pub(super) fn arg_extreme<T: Element>(
    input: impl Producer<Yield = T>,
    compare: impl Func<(T, T), Output = Ordering>,
    better: Ordering,
) -> Result<Option<usize>> {
    let pick = func!(|a: (usize, T), b: (usize, T)| {
        let order = compare(b.1, a.1);
        if order == better || (order.is_eq() && b.0 < a.0) { b } else { a }
    });
    let best = match input.filters() {
        true => reduce(&collect(&input)?.iter().enumerate(), &pick, Law::Commutes)?,
        false => reduce(&Enumerate(input), &pick, Law::Commutes)?,
    };
    Ok(best.map(|(index, _)| index))
}
