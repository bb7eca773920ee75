//! Finds the first item that passes a test.

pub(super) mod patterns;

use crate::iter::{Enumerate, Producer, Section};
use crate::{DeviceIterator, Element, Func, Result, func};

/// The positions that are searched first. Fewer would not take less time.
const FIRST_SECTION: usize = 1 << 22;

/// The first position whose item passes `test`. Searches ever longer sections, so that the work is
/// in proportion to the answer.
pub(super) fn first_position<T: Element>(
    input: &impl Producer<Yield = T>,
    test: impl Func<(T,), Output = bool>,
) -> Result<Option<usize>> {
    let hits = Enumerate(input)
        .filter(func!(|(_, x): (usize, T)| test(x)))
        .map(func!(|(i, _): (usize, T)| i));
    let (len, mut skip) = (input.span()?, 0);
    while skip < len {
        let take = skip.saturating_mul(7).max(FIRST_SECTION);
        if let Some(position) = (Section { inner: &hits, skip, take }).min()? {
            return Ok(Some(position));
        }
        skip = skip.saturating_add(take);
    }
    Ok(None)
}

pub(super) fn position<T: Element>(
    input: impl Producer<Yield = T>,
    test: impl Func<(T,), Output = bool>,
) -> Result<Option<usize>> {
    match first_position(&input, test)? {
        Some(position) if input.filters() => {
            Section { inner: input, skip: 0, take: position }.count().map(Some)
        }
        found => Ok(found),
    }
}

pub(super) fn find<T: Element>(
    input: impl Producer<Yield = T>,
    test: impl Func<(T,), Output = bool>,
) -> Result<Option<T>> {
    let Some(skip) = first_position(&input, test)? else { return Ok(None) };
    Section { inner: input, skip, take: 1 }.reduce(func!(|a: T, _: T| a))
}

pub(super) fn all<T: Element>(
    input: impl Producer<Yield = T>,
    test: impl Func<(T,), Output = bool>,
) -> Result<bool> {
    Ok(first_position(&input, func!(|x: T| !test(x)))?.is_none())
}
