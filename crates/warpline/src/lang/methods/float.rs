//! The methods of floats.

use super::{as_float, cast, primitives};
use crate::{Float, Integer, Number, device_fn};

/// Methods that are a function in C. `$call` says whether that is cheap.
macro_rules! functions {
    ($call:ident: $($name:ident($a:ident $(, $rest:ident)*) = $c_name:literal,)*) => {
        primitives! {$(
            fn $name[T: Float]($a: T $(, $rest: T)*) -> T { as_float!(T, $a $(, $rest)* => $a.$name($($rest),*)) }
                => |t| t.$call($c_name, &[$a $(, $rest)*]);
        )*}
    };
}

functions! { float_call:
    floor(a) = "floor", ceil(a) = "ceil", round(a) = "round", round_ties_even(a) = "rint",
    mul_add(a, b, c) = "fma",
}

functions! { slow_float_call:
    exp(a) = "exp", exp2(a) = "exp2", exp_m1(a) = "expm1", powf(a, b) = "pow",
    ln(a) = "log", log2(a) = "log2", log10(a) = "log10", ln_1p(a) = "log1p",
    cbrt(a) = "cbrt", hypot(a, b) = "hypot",
    sin(a) = "sin", cos(a) = "cos", tan(a) = "tan",
    asin(a) = "asin", acos(a) = "acos", atan(a) = "atan", atan2(a, b) = "atan2",
    sinh(a) = "sinh", cosh(a) = "cosh", tanh(a) = "tanh",
}

/// From the C library that `std` links: functions that it has only as unstable methods, and the
/// inverse hyperbolic ones, whose formulas in `std` overflow or lose digits where a device does not.
mod libm {
    // SAFETY: these are C99's signatures, and each function accepts any argument.
    unsafe extern "C" {
        pub(super) safe fn asinh(x: f64) -> f64;
        pub(super) safe fn acosh(x: f64) -> f64;
        pub(super) safe fn atanh(x: f64) -> f64;
        pub(super) safe fn erf(x: f64) -> f64;
        pub(super) safe fn erfc(x: f64) -> f64;
        pub(super) safe fn tgamma(x: f64) -> f64;
        #[cfg(not(unix))]
        pub(super) safe fn lgamma(x: f64) -> f64;
    }

    /// Unix's own `lgamma` also writes a global, and so races.
    #[cfg(unix)]
    pub(super) fn lgamma(x: f64) -> f64 {
        // SAFETY: this is its signature, and it writes only the sign.
        unsafe extern "C" {
            safe fn lgamma_r(x: f64, sign: &mut std::ffi::c_int) -> f64;
        }
        lgamma_r(x, &mut 0)
    }
}

primitives! {
    fn sqrt[T: Float](a: T) -> T { as_float!(T, a => a.sqrt()) } => |t| t.rounded("sqrt", "sqrt(a)", &[a]);

    fn copysign[T: Float](a: T, sign: T) -> T {
        let mask = T::Bits::ONE << (T::Bits::BITS - 1);
        T::with_bits(T::bits_of(a) & !mask | T::bits_of(sign) & mask)
    } => |t| t.with_sign(a, Some(sign));

    fn asinh[T: Float](a: T) -> T { cast(libm::asinh(cast(a))) } => |t| t.slow_float_call("asinh", &[a]);
    fn acosh[T: Float](a: T) -> T { cast(libm::acosh(cast(a))) } => |t| t.slow_float_call("acosh", &[a]);
    fn atanh[T: Float](a: T) -> T { cast(libm::atanh(cast(a))) } => |t| t.slow_float_call("atanh", &[a]);
    fn erf[T: Float](a: T) -> T { cast(libm::erf(cast(a))) } => |t| t.slow_float_call("erf", &[a]);
    fn erfc[T: Float](a: T) -> T { cast(libm::erfc(cast(a))) } => |t| t.slow_float_call("erfc", &[a]);
    fn gamma[T: Float](a: T) -> T { cast(libm::tgamma(cast(a))) } => |t| t.slow_float_call("tgamma", &[a]);
    fn ln_gamma[T: Float](a: T) -> T { cast(libm::lgamma(cast(a))) } => |t| t.slow_float_call("lgamma", &[a]);

    fn to_bits[T: Float](a: T) -> T::Bits { T::bits_of(a) } => |t, word| {
        let bits = t.bits_of_float(a);
        t.bind(word, bits)
    };
    fn from_bits[T: Float](bits: T::Bits) -> T { T::with_bits(bits) } => |t, float| {
        let value = t.float_with_bits(bits);
        t.bind(float, value)
    };
}

#[device_fn]
pub fn recip<T: Float>(a: T) -> T {
    T::ONE / a
}

#[device_fn]
pub fn fract<T: Float>(a: T) -> T {
    a - a.trunc()
}

#[device_fn]
pub fn powi<T: Float>(base: T, exponent: i32) -> T {
    let power = super::power(base, exponent.unsigned_abs());
    if exponent < 0 { power.recip() } else { power }
}

#[device_fn]
pub fn log<T: Float>(a: T, base: T) -> T {
    a.ln() / base.ln()
}

#[device_fn]
pub fn sin_cos<T: Float>(a: T) -> (T, T) {
    (a.sin(), a.cos())
}

/// Multiplies by an `f64` that is rounded here, so that the device needs no `f64`.
macro_rules! scaling {
    ($name:ident = $value:expr) => {
        primitives! {
            fn $name[T: Float](a: T) -> T { super::mul(a, cast::<f64, T>($value)) } => |t| {
                let factor = t.float(a.scalar(), $value);
                t.arithmetic(crate::lang::numbers::Operator::Mul, a, &factor)
            };
        }
    };
}

scaling!(to_degrees = 180.0 / std::f64::consts::PI);
scaling!(to_radians = std::f64::consts::PI / 180.0);

#[device_fn]
pub fn is_nan<T: Float>(a: T) -> bool {
    a != a
}

#[device_fn]
pub fn is_infinite<T: Float>(a: T) -> bool {
    a.abs() == T::INFINITY
}

#[device_fn]
pub fn is_finite<T: Float>(a: T) -> bool {
    a.abs() < T::INFINITY
}

#[device_fn]
pub fn is_normal<T: Float>(a: T) -> bool {
    a.is_finite() & (a.abs() >= T::MIN_POSITIVE)
}

#[device_fn]
pub fn is_subnormal<T: Float>(a: T) -> bool {
    (a != T::ZERO) & (a.abs() < T::MIN_POSITIVE)
}

#[device_fn]
pub fn is_sign_negative<T: Float>(a: T) -> bool {
    a.to_bits() >> (T::Bits::BITS - 1) == T::Bits::ONE
}

#[device_fn]
pub fn is_sign_positive<T: Float>(a: T) -> bool {
    !a.is_sign_negative()
}

#[device_fn]
pub fn to_f32<T: Float>(a: T) -> f32 {
    a as f32
}

#[device_fn]
pub fn to_f64<T: Float>(a: T) -> f64 {
    a as f64
}

#[device_fn]
pub fn from_f32<T: Float>(a: f32) -> T {
    a as T
}

#[device_fn]
pub fn from_f64<T: Float>(a: f64) -> T {
    a as T
}
