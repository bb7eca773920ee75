//! Lengths, writes and atomics.

use super::primitives;
use crate::lang::Writer;
use crate::lang::atomics::Update;
use crate::lang::indexing::Length;
use crate::{AtomicElement, Atomics, Element, Integer, device_fn};

primitives! {
    fn len[B: Length](base: B) -> usize { base.length() } => |t| t.length(base);

    fn read[T: Element](from: Writer<'_, T>, index: usize) -> T { from.read_on_host(index) }
        => |t, element| t.bind(element, format_args!("{from}[{index}]"));
    fn write[T: Element](to: Writer<'_, T>, index: usize, x: T) -> () { to.write_on_host(index, x) }
        => |t| t.statement(format_args!("{to}[{index}] = {x};"));

    fn load[T: AtomicElement](cells: Atomics<'_, T>, index: usize) -> T {
        cells.update_on_host(index, Update::Load, T::ZERO)
    } => |t| t.atomic_load(cells, index);

    fn compare_and_swap[T: AtomicElement + Integer](cells: Atomics<'_, T>, index: usize, current: T, new: T) -> T {
        cells.update_on_host(index, Update::SwapIfEqualTo(current), new)
    } => |t| t.atomic(["CAS", "cmpxchg"], cells, index, &[current, new]);
}

macro_rules! updates {
    ($($name:ident: $update:ident $(+ $bound:ident)?, $names:expr;)*) => {
        primitives! {$(
            fn $name[T: AtomicElement $(+ $bound)?](cells: Atomics<'_, T>, index: usize, x: T) -> T {
                cells.update_on_host(index, Update::$update, x)
            } => |t| t.atomic($names, cells, index, &[x]);
        )*}
    };
}

updates! {
    swap: Swap, ["Exch", "xchg"];
    fetch_add: Add, ["Add", "add"];
    fetch_min: Min + Integer, ["Min", "min"];
    fetch_max: Max + Integer, ["Max", "max"];
    fetch_and: And + Integer, ["And", "and"];
    fetch_or: Or + Integer, ["Or", "or"];
    fetch_xor: Xor + Integer, ["Xor", "xor"];
}

#[device_fn]
pub fn fetch_sub<T: AtomicElement>(cells: Atomics<'_, T>, index: usize, x: T) -> T {
    cells.fetch_add(index, -x)
}

#[device_fn]
pub fn store<T: AtomicElement>(cells: Atomics<'_, T>, index: usize, x: T) {
    cells.swap(index, x);
}

#[device_fn]
pub fn is_empty<B: Length>(base: B) -> bool {
    base.len() == 0
}

/// Moves a `for` loop's counter.
#[device_fn]
#[inline(always)]
pub fn forward<T: Integer>(counter: T, step: usize) -> T {
    counter + step as T
}

#[device_fn]
#[inline(always)]
pub fn back<T: Integer>(counter: T, step: usize) -> T {
    counter - step as T
}
