//! The names that mean something to the macros.

use proc_macro2::Ident;
use quote::format_ident;

/// The methods of the first release.
const FIRST: &str = "
    eq ne lt le gt ge cmp total_cmp min max clamp then then_with reverse is_eq is_ne is_lt is_le is_gt is_ge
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
    fetch_xor from from_bits from_f32 from_f64
";

/// Other methods that would panic on the host, or overflow.
const PANICKING: &str = "unwrap expect sum product step_by split_at copy_from_slice";

/// Those that take their second operand by reference.
const COMPARING: &str = "eq ne lt le gt ge cmp total_cmp";

/// The functions of `std` that device code has, with an instance of each to tell it by.
const STANDARD: [(&str, &str); 6] = [
    ("min", "::core::cmp::min::<u8>"),
    ("max", "::core::cmp::max::<u8>"),
    ("swap", "::core::mem::swap::<u8>"),
    ("replace", "::core::mem::replace::<u8>"),
    ("take", "::core::mem::take::<u8>"),
    ("from_fn", "::core::array::from_fn::<u8, 1, fn(usize) -> u8>"),
];

pub fn is_among(name: &impl ToString, list: &str) -> bool {
    let name = name.to_string();
    list.split_whitespace().any(|known| known == name)
}

pub fn is_of_first_release(method: &Ident) -> bool {
    is_among(method, FIRST) || method.to_string().starts_with("__")
}

pub fn is_comparison(method: &Ident) -> bool {
    is_among(method, COMPARING)
}

/// Whether the host's translation calls it under another name, which no inherent method of `std`'s
/// hides. The list decides nothing else: a user's method of such a name gets the other one too.
pub fn is_renamed(method: &Ident) -> bool {
    is_of_first_release(method)
        || is_among(method, PANICKING)
        || method.to_string().starts_with("checked_")
}

/// Whether it takes a message that is written out, which stays text in the twin.
pub fn takes_message(method: &Ident) -> bool {
    is_among(method, "expect __require")
}

/// Whether it may compare with `==`. See the library's `Unproven`.
pub fn may_equate(method: &Ident) -> bool {
    is_among(method, "eq ne contains starts_with ends_with")
}

/// How many parameters the closure has that the library's method takes at `position`.
pub fn closure_arity(method: &Ident, position: usize) -> Option<usize> {
    const ONE: &str = "map filter filter_map and_then any all take_while skip_while for_each find_map \
        is_some_and is_none_or min_by_key max_by_key partition_point binary_search_by from_fn";
    match position {
        0 if is_among(method, ONE) => Some(1),
        0 if is_among(method, "reduce min_by max_by") => Some(2),
        1 if is_among(method, "map_or map_or_else") => Some(1),
        1 if method == "fold" => Some(2),
        _ => None,
    }
}

pub fn standard_function(name: &Ident) -> Option<syn::Expr> {
    let (_, instance) = STANDARD.iter().find(|(known, _)| name == known)?;
    syn::parse_str(instance).ok()
}

pub fn is_primitive(ty: &impl ToString) -> bool {
    is_among(ty, "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool")
}

/// Whether `name` is spelled as constants and types are.
pub fn is_capitalized(name: &Ident) -> bool {
    name.to_string().trim_start_matches('_').starts_with(char::is_uppercase)
}

pub fn is_in_capitals(name: &Ident) -> bool {
    is_capitalized(name) && !name.to_string().contains(char::is_lowercase)
}

pub fn is_type(name: &Ident) -> bool {
    is_capitalized(name) || is_primitive(name) || is_among(name, "f16 bf16")
}

/// What the host's translation calls a renamed method.
pub fn host(method: &Ident) -> Ident {
    format_ident!("__host_{method}", span = method.span())
}

/// The same for a call by path.
pub fn host_by_path(method: &Ident) -> Ident {
    format_ident!("__path_{method}", span = method.span())
}

/// The method that a twin calls on a sample. rustc's message for a missing one shows the name.
pub fn twin_method(method: &Ident) -> Ident {
    format_ident!("__device_fn_{method}", span = method.span())
}

/// A method's twin, as an associated function.
pub fn twin(method: &Ident) -> Ident {
    format_ident!("__twin_{method}", span = method.span())
}
