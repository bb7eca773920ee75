//! Running results.

use crate::iter::{Iter, Producer};
use crate::{DeviceVec, Element, Func, Result, func, primitives};

fn scan<T: Element>(
    input: impl Producer<Yield = T>,
    op: impl Func<(T, T), Output = T>,
    seed: Option<T>,
    emit: impl Func<(usize, T, T), Output = T>,
) -> Result<DeviceVec<T>> {
    if !input.filters() {
        // SAFETY: the scan writes the whole of the new region.
        return unsafe {
            DeviceVec::build(input.home(), input.span()?, |out| {
                primitives::scan(&input, &op, seed, &emit, out)
            })
        };
    }
    let items = super::collect::collect(&input)?;
    // SAFETY: the vector is this function's own, and each position reads only its own element.
    unsafe {
        primitives::scan(&Iter::<T>::over(items.region()), &op, seed, &emit, items.region())
    }?;
    Ok(items)
}

pub(super) fn inclusive<T: Element>(
    input: impl Producer<Yield = T>,
    op: impl Func<(T, T), Output = T>,
) -> Result<DeviceVec<T>> {
    scan(input, op, None, func!(|_: usize, _: T, after: T| after))
}

pub(super) fn exclusive<T: Element>(
    input: impl Producer<Yield = T>,
    init: T,
    op: impl Func<(T, T), Output = T>,
) -> Result<DeviceVec<T>> {
    scan(input, op, Some(init), func!(|_: usize, before: T, _: T| before))
}
