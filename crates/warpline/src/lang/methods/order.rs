//! Comparisons, and the methods of `Ordering`.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::primitives;
use crate::lang::host_fault::raise;
use crate::lang::numbers::Equatable;
use crate::runtime::Fault;
use crate::{Ordered, device_fn};

primitives! {
    fn eq[T: Equatable](a: T, b: T) -> bool { a == b } => |t| t.relation("==", &[Equal], a, b);
    fn lt[T: Ordered](a: T, b: T) -> bool { a < b } => |t| t.relation("<", &[Less], a, b);
    fn le[T: Ordered](a: T, b: T) -> bool { a <= b } => |t| t.relation("<=", &[Less, Equal], a, b);
    fn gt[T: Ordered](a: T, b: T) -> bool { a > b } => |t| t.relation(">", &[Greater], a, b);
    fn ge[T: Ordered](a: T, b: T) -> bool { a >= b } => |t| t.relation(">=", &[Greater, Equal], a, b);
    fn total_cmp[T: Ordered](a: T, b: T) -> Ordering { a.total_cmp(&b) } => |t| t.compare(true, a, b);
    fn min[T: Ordered](a: T, b: T) -> T { if b < a || !eq(a, a) { b } else { a } }
        => |t| t.extreme(Less, a, b);
    fn max[T: Ordered](a: T, b: T) -> T { if b > a || !eq(a, a) { b } else { a } }
        => |t| t.extreme(Greater, a, b);

    fn then[](a: Ordering, b: Ordering) -> Ordering { a.then(b) }
        => |t, order| t.bind(order, format_args!("{a} != 0 ? {a} : {b}"));
    fn reverse[](a: Ordering) -> Ordering { a.reverse() } => |t, order| t.bind(order, format_args!("-{a}"));

    fn require[](condition: bool) -> () { if !condition { raise(Fault::Domain) } }
        => |t| t.require(condition);
}

pub use total_cmp as cmp;

#[device_fn]
#[inline(always)]
pub fn ne<T: Equatable>(a: T, b: T) -> bool {
    !(a == b)
}

#[device_fn]
pub fn clamp<T: Ordered>(a: T, low: T, high: T) -> T {
    (low <= high).__require();
    let raised = if a < low { low } else { a };
    if raised > high { high } else { raised }
}

macro_rules! tests {
    ($($name:ident $relation:tt),*) => {
        primitives! {$(
            fn $name[](order: Ordering) -> bool { order.$name() }
                => |t, truth| t.bind(truth, format_args!("{order} {} 0", stringify!($relation)));
        )*}
    };
}

tests!(is_eq ==, is_ne !=, is_lt <, is_le <=, is_gt >, is_ge >=);
