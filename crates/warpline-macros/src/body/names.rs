//! The operators and methods that `warpline::__private::methods` has.

use proc_macro2::Ident;
use syn::{BinOp, Result};

use crate::refuse;

const METHODS: &str = "
    eq ne lt le gt ge cmp total_cmp min max clamp then reverse is_eq is_ne is_lt is_le is_gt is_ge
    into abs signum rem_euclid div_euclid midpoint
    wrapping_add wrapping_sub wrapping_mul wrapping_div wrapping_rem wrapping_neg wrapping_abs
    wrapping_shl wrapping_shr wrapping_pow overflowing_add overflowing_sub overflowing_mul
    saturating_add saturating_sub saturating_mul abs_diff unsigned_abs pow isqrt ilog2 ilog10
    div_ceil next_multiple_of
    count_ones count_zeros leading_zeros trailing_zeros leading_ones trailing_ones rotate_left
    rotate_right swap_bytes reverse_bits is_power_of_two next_power_of_two is_multiple_of
    is_positive is_negative
    sqrt mul_add recip floor ceil round round_ties_even trunc fract copysign to_degrees to_radians
    is_nan is_infinite is_finite is_normal is_subnormal
    is_sign_negative is_sign_positive to_bits to_f32 to_f64
    exp exp2 exp_m1 ln log log2 log10 ln_1p powf powi cbrt hypot sin cos tan sin_cos asin acos atan
    atan2 sinh cosh tanh asinh acosh atanh erf erfc gamma ln_gamma
    conj norm norm_sqr arg scale unscale
    len is_empty read write
    load store swap compare_and_swap fetch_add fetch_sub fetch_min fetch_max fetch_and fetch_or
    fetch_xor
";

/// The library's name for a method. Those that start with `__` serve rewritten loops and the library.
pub(super) fn method(method: &Ident) -> Result<String> {
    let name = method.to_string();
    if let Some(internal) = name.strip_prefix("__") {
        return Ok(internal.to_owned());
    }
    if METHODS.split_whitespace().any(|known| known == name) {
        return Ok(name);
    }
    let advice = match name.as_str() {
        "partial_cmp" => "use `total_cmp`",
        "clone" | "copied" | "cloned" => "elements are `Copy`, so leave it out",
        "iter" | "map" | "sum" | "fold" | "any" | "all" => "write a `for` loop",
        "contains" => "compare with both ends, or write a `for` loop",
        "get" | "first" | "last" => "index with `[i]`, after comparing with `len()`",
        "unwrap" | "expect" | "unwrap_or" | "try_into" => {
            "there is no `Option`, so use `if` and `as`"
        }
        "dot" | "cross" | "length" => "call the function of that name in `warpline::math`",
        _ if name.starts_with("checked_") => "use `overflowing_*`, or test the operands with `if`",
        _ => "write it as a free `#[device_fn]` function, or compute it outside and capture it",
    };
    refuse(method, format!("device code has no method `{name}`: {advice}"))
}

/// The library's name for `ty::name`, if that makes a `ty`.
pub(super) fn constructor(ty: &Ident, name: &Ident) -> Option<&'static str> {
    match name.to_string().as_str() {
        "from" => Some("into"),
        "from_bits" => Some("from_bits"),
        "from_f32" => Some("from_f32"),
        "from_f64" => Some("from_f64"),
        "new" if ty.to_string().starts_with("Complex") => Some("complex"),
        _ => None,
    }
}

/// The library's name for an operator, and whether it also assigns.
pub(super) fn operator(operator: &BinOp) -> Result<(&'static str, bool)> {
    const NAMES: [(&str, &str); 16] = [
        ("+", "add"),
        ("-", "sub"),
        ("*", "mul"),
        ("/", "div"),
        ("%", "rem"),
        ("&", "bitand"),
        ("|", "bitor"),
        ("^", "bitxor"),
        ("<<", "shl"),
        (">>", "shr"),
        ("==", "eq"),
        ("!=", "ne"),
        ("<", "lt"),
        ("<=", "le"),
        (">", "gt"),
        (">=", "ge"),
    ];
    let text = quote::quote!(#operator).to_string();
    let find =
        |symbol: &str| NAMES.iter().find(|(known, _)| *known == symbol).map(|(_, name)| *name);
    match (find(&text), text.strip_suffix('=').and_then(find)) {
        (Some(name), _) => Ok((name, false)),
        (None, Some(name)) => Ok((name, true)),
        (None, None) => refuse(operator, "device code does not have this operator"),
    }
}

pub(super) fn is_primitive(ty: &str) -> bool {
    "u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64 bool".split(' ').any(|known| known == ty)
}
