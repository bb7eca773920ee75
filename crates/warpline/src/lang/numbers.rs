//! The kinds of element that generic device code can compute with, and their arithmetic on the host.

use std::cmp::Ordering;
use std::fmt::Debug;
use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use super::host_fault::raise;
use crate::element::Scalar;
use crate::runtime::Fault;
use crate::{Element, Func, func};

/// An element whose `==` compares its scalars. It cannot be named outside, which seals the rest.
#[diagnostic::on_unimplemented(
    message = "device code cannot compare `{Self}` with `==`",
    note = "compare a struct's fields one by one, or as tuples; bound a generic type by `Ordered`"
)]
pub trait Equatable: Element + PartialEq {}

/// An element with a total order: a number, `bool`, `Ordering`, or a tuple or an array of those.
///
/// In device code it has the comparison operators, `cmp`, `total_cmp`, `min`, `max` and `clamp`.
/// `cmp` and `total_cmp` are the same, and put floats in the order of [`f32::total_cmp`]. The others
/// treat floats as Rust does: NaN is unequal to itself, and `min` and `max` ignore it.
#[diagnostic::on_unimplemented(
    message = "device code cannot order `{Self}`",
    note = "compare a struct's fields, as in `(a.x, a.y).cmp(&(b.x, b.y))`; bound a generic type by `Ordered`"
)]
pub trait Ordered: Equatable + PartialOrd {
    /// The scalar that it is, so that its bits can be sorted.
    #[doc(hidden)]
    const AS_SCALAR: Option<Scalar> = None;

    /// The order that sorts use. Tuples and arrays compare lexicographically.
    fn total_cmp(&self, other: &Self) -> Ordering;
}

/// An element with `+`, `-`, `*`, `/` and `==` in device code: a [`Number`], a complex number, or an
/// array of those, which works lane by lane.
#[diagnostic::on_unimplemented(
    message = "device code has no arithmetic for `{Self}`",
    note = "compute on a struct's or a tuple's fields; bound a generic type by `Arithmetic` or `Number`"
)]
pub trait Arithmetic: Equatable {
    /// Zero.
    const ZERO: Self;

    /// What adding leaves every value as it is: `-0.0` for floats, since `0.0 + -0.0` is `0.0`.
    #[doc(hidden)]
    const SUM_IDENTITY: Self;

    /// What `sum` adds in. It is no larger than `Self` unless that would round too much.
    #[doc(hidden)]
    type Accumulator: Arithmetic;

    #[doc(hidden)]
    fn to_accumulator() -> impl Func<(Self,), Output = Self::Accumulator> + Copy;

    #[doc(hidden)]
    fn from_accumulator() -> impl Func<(Self::Accumulator,), Output = Self> + Copy;

    #[doc(hidden)]
    fn operate(operator: Operator, a: Self, b: Self) -> Self;
}

/// An integer or a float. Device code can convert between any two with `as`.
#[diagnostic::on_unimplemented(
    message = "device code needs a number here, not `{Self}`",
    note = "bound a generic type by `Number`, `Integer` or `Float`"
)]
pub trait Number: Arithmetic + Ordered + Castable + Debug + Default {
    /// One.
    const ONE: Self;
    /// The least finite value.
    const MIN: Self;
    /// The greatest finite value.
    const MAX: Self;

    #[doc(hidden)]
    const SCALAR: Scalar;

    #[doc(hidden)]
    fn from_wide(wide: Wide) -> Self;
}

/// An integer of up to 64 bits.
#[diagnostic::on_unimplemented(message = "device code needs an integer here, not `{Self}`")]
pub trait Integer:
    Number + Bitwise + Ord + Shl<u32, Output = Self> + Shr<u32, Output = Self>
{
    /// The width in bits.
    const BITS: u32;

    /// The unsigned integer of the same width.
    type Unsigned: Integer;
}

/// `f32`, `f64`, or `half::f16`, which is computed with as an `f32` and then rounded.
#[diagnostic::on_unimplemented(
    message = "device code needs a float here, not `{Self}`",
    note = "convert with `as f32`"
)]
pub trait Float: Number {
    /// Positive infinity.
    const INFINITY: Self;
    /// Negative infinity.
    const NEG_INFINITY: Self;
    /// Not a number.
    const NAN: Self;
    /// The distance from one to the next greater value.
    const EPSILON: Self;
    /// The least positive value that is not subnormal.
    const MIN_POSITIVE: Self;

    /// The unsigned integer of the same width, as `to_bits` returns.
    type Bits: Integer;

    #[doc(hidden)]
    fn bits_of(x: Self) -> Self::Bits;

    #[doc(hidden)]
    fn with_bits(bits: Self::Bits) -> Self;
}

#[diagnostic::on_unimplemented(
    message = "device code needs an integer or a `bool` here, not `{Self}`"
)]
pub trait Bitwise:
    Element + Not<Output = Self> + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
}

#[diagnostic::on_unimplemented(
    message = "`as` converts numbers, `bool` and `Ordering`, not `{Self}`"
)]
pub trait Castable: Element {
    fn to_wide(x: Self) -> Wide;
}

/// Any number, exactly. It is the middle of every cast, and is gone after inlining.
#[derive(Clone, Copy, Debug)]
pub enum Wide {
    Unsigned(u64),
    Signed(i64),
    Single(f32),
    Double(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    /// For numbers only.
    Rem,
    /// Ignores its second operand.
    Neg,
}

macro_rules! scalars {
    ($compare:ident, $kind:ident, $wide:ident: $($type:ty),*) => {$(
        impl Equatable for $type {}

        impl Ordered for $type {
            const AS_SCALAR: Option<Scalar> = Some(Scalar::$kind(size_of::<Self>()));

            #[inline(always)]
            fn total_cmp(&self, other: &Self) -> Ordering {
                Self::$compare(self, other)
            }
        }

        impl Castable for $type {
            #[inline(always)]
            fn to_wide(x: Self) -> Wide {
                Wide::$wide(x as _)
            }
        }
    )*};
}

scalars!(cmp, Unsigned, Unsigned: bool, u8, u16, u32, u64, usize);
scalars!(cmp, Signed, Signed: Ordering, i8, i16, i32, i64, isize);
scalars!(total_cmp, Float, Single: f32);
scalars!(total_cmp, Float, Double: f64);

impl Bitwise for bool {}

macro_rules! number {
    ($kind:ident, $type:ty) => {
        impl Number for $type {
            const ONE: Self = 1 as Self;
            const MIN: Self = Self::MIN;
            const MAX: Self = Self::MAX;
            const SCALAR: Scalar = Scalar::$kind(size_of::<Self>());

            #[inline(always)]
            fn from_wide(wide: Wide) -> Self {
                match wide {
                    Wide::Unsigned(x) => x as Self,
                    Wide::Signed(x) => x as Self,
                    Wide::Single(x) => x as Self,
                    Wide::Double(x) => x as Self,
                }
            }
        }
    };
}

/// The items of [`Arithmetic`] for a number whose sums are kept in `$accumulator`.
macro_rules! accumulates_in {
    ($type:ty => $accumulator:ty) => {
        type Accumulator = $accumulator;

        fn to_accumulator() -> impl Func<(Self,), Output = $accumulator> + Copy {
            func!(|x: $type| x as $accumulator)
        }

        fn from_accumulator() -> impl Func<($accumulator,), Output = Self> + Copy {
            func!(|x: $accumulator| x as $type)
        }
    };
}

macro_rules! integers {
    ($kind:ident: $($type:ty => $unsigned:ty),*) => {$(
        impl Arithmetic for $type {
            const ZERO: Self = 0;
            const SUM_IDENTITY: Self = 0;
            accumulates_in!($type => $type);

            #[inline(always)]
            fn operate(operator: Operator, a: Self, b: Self) -> Self {
                match operator {
                    Operator::Add => a.wrapping_add(b),
                    Operator::Sub => a.wrapping_sub(b),
                    Operator::Mul => a.wrapping_mul(b),
                    Operator::Div | Operator::Rem if b == 0 => {
                        raise(Fault::DivisionByZero);
                        0
                    }
                    Operator::Div => a.wrapping_div(b),
                    Operator::Rem => a.wrapping_rem(b),
                    Operator::Neg => a.wrapping_neg(),
                }
            }
        }

        number!($kind, $type);

        impl Bitwise for $type {}

        impl Integer for $type {
            const BITS: u32 = Self::BITS;
            type Unsigned = $unsigned;
        }
    )*};
}

integers!(Unsigned: u8 => u8, u16 => u16, u32 => u32, u64 => u64, usize => usize);
integers!(Signed: i8 => u8, i16 => u16, i32 => u32, i64 => u64, isize => usize);

macro_rules! float {
    ($type:ty: $bits:ty, $accumulator:ty, $zero:expr, $negative_zero:expr) => {
        impl Arithmetic for $type {
            const ZERO: Self = $zero;
            const SUM_IDENTITY: Self = $negative_zero;
            accumulates_in!($type => $accumulator);

            #[inline(always)]
            fn operate(operator: Operator, a: Self, b: Self) -> Self {
                match operator {
                    Operator::Add => a + b,
                    Operator::Sub => a - b,
                    Operator::Mul => a * b,
                    Operator::Div => a / b,
                    Operator::Rem => a % b,
                    Operator::Neg => -a,
                }
            }
        }

        impl Float for $type {
            const INFINITY: Self = Self::INFINITY;
            const NEG_INFINITY: Self = Self::NEG_INFINITY;
            const NAN: Self = Self::NAN;
            const EPSILON: Self = Self::EPSILON;
            const MIN_POSITIVE: Self = Self::MIN_POSITIVE;
            type Bits = $bits;

            #[inline(always)]
            fn bits_of(x: Self) -> $bits {
                x.to_bits()
            }

            #[inline(always)]
            fn with_bits(bits: $bits) -> Self {
                Self::from_bits(bits)
            }
        }
    };
}

float!(f32: u32, f32, 0.0, -0.0);
float!(f64: u64, f64, 0.0, -0.0);
number!(Float, f32);
number!(Float, f64);

#[cfg(feature = "half")]
mod half_precision {
    use half::f16;

    use super::*;

    float!(f16: u16, f32, f16::ZERO, f16::NEG_ZERO);

    impl Equatable for f16 {}

    impl Ordered for f16 {
        const AS_SCALAR: Option<Scalar> = Some(Self::SCALAR);

        #[inline(always)]
        fn total_cmp(&self, other: &Self) -> Ordering {
            Self::total_cmp(self, other)
        }
    }

    impl Castable for f16 {
        #[inline(always)]
        fn to_wide(x: Self) -> Wide {
            Wide::Single(x.to_f32())
        }
    }

    impl Number for f16 {
        const ONE: Self = Self::ONE;
        const MIN: Self = Self::MIN;
        const MAX: Self = Self::MAX;
        const SCALAR: Scalar = Scalar::Float(2);

        #[inline(always)]
        fn from_wide(wide: Wide) -> Self {
            Self::from_f32(f32::from_wide(wide))
        }
    }
}

#[cfg(feature = "num-complex")]
mod complex {
    use num_complex::Complex;

    use super::*;
    use crate::lang::methods::{add, div, mul, sub};

    impl<T: Equatable> Equatable for Complex<T> {}

    /// The formulas are `num_complex`'s, so the bits are too.
    impl<T: Float> Arithmetic for Complex<T> {
        const ZERO: Self = Self::new(T::ZERO, T::ZERO);
        const SUM_IDENTITY: Self = Self::new(T::SUM_IDENTITY, T::SUM_IDENTITY);
        type Accumulator = [T::Accumulator; 2];

        fn to_accumulator() -> impl Func<(Self,), Output = Self::Accumulator> + Copy {
            let part = T::to_accumulator();
            func!(move |z: Complex<T>| [part(z.re), part(z.im)])
        }

        fn from_accumulator() -> impl Func<(Self::Accumulator,), Output = Self> + Copy {
            let part = T::from_accumulator();
            func!(move |z: [T::Accumulator; 2]| Complex { re: part(z[0]), im: part(z[1]) })
        }

        #[inline(always)]
        fn operate(operator: Operator, a: Self, b: Self) -> Self {
            let (re_re, im_im) = (mul(a.re, b.re), mul(a.im, b.im));
            let (re_im, im_re) = (mul(a.re, b.im), mul(a.im, b.re));
            match operator {
                Operator::Mul => Self::new(sub(re_re, im_im), add(re_im, im_re)),
                Operator::Div => {
                    let norm = add(mul(b.re, b.re), mul(b.im, b.im));
                    Self::new(div(add(re_re, im_im), norm), div(sub(im_re, re_im), norm))
                }
                _ => Self::new(T::operate(operator, a.re, b.re), T::operate(operator, a.im, b.im)),
            }
        }
    }
}

impl<T: Equatable, const N: usize> Equatable for [T; N] {}

impl<T: Ordered, const N: usize> Ordered for [T; N] {
    #[inline(always)]
    fn total_cmp(&self, other: &Self) -> Ordering {
        let mut orders = self.iter().zip(other).map(|(a, b)| a.total_cmp(b));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}

fn each_lane<T: Element, U: Element, const N: usize>(
    f: impl Func<(T,), Output = U> + Copy,
) -> impl Func<([T; N],), Output = [U; N]> + Copy {
    func!(move |from: [T; N]| {
        let mut to = [f(from[0]); N];
        for lane in 1..N {
            to[lane] = f(from[lane]);
        }
        to
    })
}

impl<T: Arithmetic, const N: usize> Arithmetic for [T; N] {
    const ZERO: Self = [T::ZERO; N];
    const SUM_IDENTITY: Self = [T::SUM_IDENTITY; N];
    type Accumulator = [T::Accumulator; N];

    fn to_accumulator() -> impl Func<(Self,), Output = Self::Accumulator> + Copy {
        each_lane(T::to_accumulator())
    }

    fn from_accumulator() -> impl Func<(Self::Accumulator,), Output = Self> + Copy {
        each_lane(T::from_accumulator())
    }

    #[inline(always)]
    fn operate(operator: Operator, a: Self, b: Self) -> Self {
        std::array::from_fn(|lane| T::operate(operator, a[lane], b[lane]))
    }
}

macro_rules! tuples {
    ($(($($field:ident $index:tt),*))*) => {$(
        impl<$($field: Equatable),*> Equatable for ($($field,)*) {}

        impl<$($field: Ordered),*> Ordered for ($($field,)*) {
            #[inline(always)]
            fn total_cmp(&self, other: &Self) -> Ordering {
                Ordering::Equal$(.then(self.$index.total_cmp(&other.$index)))*
            }
        }
    )*};
}

crate::element::for_tuples!(tuples);
