//! Operators, casts, and the methods that integers and floats share.

use std::cmp::Ordering::Less;

use super::{as_float, primitives};
use crate::element::{Layout, Scalar};
use crate::lang::numbers::{Bitwise, Castable, Operator};
use crate::{Arithmetic, Integer, Number, device_fn};

const fn is_float<T: Number>() -> bool {
    matches!(T::SCALAR, Scalar::Float(_))
}

primitives! {
    fn add[T: Arithmetic](a: T, b: T) -> T { T::operate(Operator::Add, a, b) }
        => |t| t.arithmetic(Operator::Add, a, b);
    fn sub[T: Arithmetic](a: T, b: T) -> T { T::operate(Operator::Sub, a, b) }
        => |t| t.arithmetic(Operator::Sub, a, b);
    fn mul[T: Arithmetic](a: T, b: T) -> T { T::operate(Operator::Mul, a, b) }
        => |t| t.arithmetic(Operator::Mul, a, b);
    fn div[T: Arithmetic](a: T, b: T) -> T { T::operate(Operator::Div, a, b) }
        => |t| t.arithmetic(Operator::Div, a, b);
    fn rem[T: Number](a: T, b: T) -> T { T::operate(Operator::Rem, a, b) }
        => |t| t.arithmetic(Operator::Rem, a, b);
    fn neg[T: Arithmetic](a: T) -> T { T::operate(Operator::Neg, a, a) }
        => |t| t.arithmetic(Operator::Neg, a, a);

    // A `for` loop would mark the closure as heavy.
    fn sum_lanes[T: Arithmetic, const N: usize](a: [T; N]) -> T { a.into_iter().fold(T::SUM_IDENTITY, add) }
        => |t| t.sum_lanes(a);

    fn bitand[T: Bitwise](a: T, b: T) -> T { a & b } => |t| t.bitwise('&', a, b);
    fn bitor[T: Bitwise](a: T, b: T) -> T { a | b } => |t| t.bitwise('|', a, b);
    fn bitxor[T: Bitwise](a: T, b: T) -> T { a ^ b } => |t| t.bitwise('^', a, b);
    fn not[T: Bitwise](a: T) -> T { !a } => |t| t.not(a);
    fn shl[T: Integer, U: Integer](a: T, count: U) -> T { a << (cast::<U, u32>(count) % T::BITS) }
        => |t| t.shift(true, a, count);
    fn shr[T: Integer, U: Integer](a: T, count: U) -> T { a >> (cast::<U, u32>(count) % T::BITS) }
        => |t| t.shift(false, a, count);

    fn cast[T: Castable, U: Number](a: T) -> U { U::from_wide(T::to_wide(a)) }
        => |t, to| match to {
            Layout::Scalar(to) => t.cast(a, *to),
            _ => unreachable!("a number is a scalar"),
        };

    fn abs[T: Number](a: T) -> T {
        match T::SCALAR {
            Scalar::Float(4 | 8) => as_float!(T, a => a.abs()),
            // Widening an `f16` could change a NaN. Only the total order sees every sign.
            _ => if a.total_cmp(&T::ZERO).is_lt() { neg(a) } else { a },
        }
    } => |t| match a.scalar() {
        Scalar::Float(_) => t.with_sign(a, None),
        Scalar::Signed(_) => {
            let (zero, negated) = (t.integer(a.scalar(), 0), t.arithmetic(Operator::Neg, a, a));
            let is_negative = t.relation("<", &[Less], a, &zero);
            t.select(&is_negative, &negated, a)
        }
        _ => a.clone(),
    };

    fn trunc[T: Number](a: T) -> T { if is_float::<T>() { as_float!(T, a => a.trunc()) } else { a } }
        => |t| if a.layout.has_float() { t.float_call("trunc", &[a]) } else { a.clone() };
}

#[device_fn]
pub fn into<T: Castable + Into<U>, U: Number>(a: T) -> U {
    a as U
}

#[device_fn]
pub fn signum<T: Number>(a: T) -> T {
    if const { is_float::<T>() } && a == T::ZERO {
        // The sign of a zero counts, and only the total order sees it.
        if a.total_cmp(&T::ZERO).is_lt() { -T::ONE } else { T::ONE }
    } else if a < T::ZERO {
        -T::ONE
    } else if a > T::ZERO {
        T::ONE
    } else {
        a
    }
}

#[device_fn]
pub fn rem_euclid<T: Number>(a: T, b: T) -> T {
    let rest = a % b;
    if rest < T::ZERO { rest + b.abs() } else { rest }
}

#[device_fn]
pub fn div_euclid<T: Number>(a: T, b: T) -> T {
    let whole = (a / b).trunc();
    if a % b < T::ZERO { whole - b.signum() } else { whole }
}
