//! Floats. An `f16` or a `bf16` is held as its bits, and computed with as an `f32`.

use crate::element::{Layout, Scalar};
use crate::lang::tracer::Tracer;
use crate::lang::tracer::node::{Constant, Node};

const HALF_CONVERSIONS: &str = r#"#ifdef __CUDACC__
INLINE f32 rs_widen_f16(f16 x) { f32 r; asm("cvt.f32.f16 %0, %1;" : "=f"(r) : "h"(x)); return r; }
INLINE f16 rs_narrow_f16(f32 x) { f16 r; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(r) : "f"(x)); return r; }
#else
INLINE f32 rs_widen_f16(f16 x) { return vload_half(0, (const half*)&x); }
// Mesa drops a rounding whose result is widened again. Making a NaN quiet stops that.
INLINE f16 rs_narrow_f16(f32 x) { f16 r; vstore_half_rte(x, 0, (half*)&r); return r | (!NVIDIA && x != x) << 9; }
#endif"#;

/// Rounds to nearest and even, and keeps a NaN from becoming infinite.
const BRAIN_CONVERSIONS: &str = "INLINE f32 rs_widen_bf16(bf16 x) { return rs_f32((u32)x << 16); }
INLINE bf16 rs_narrow_bf16(f32 x) {
  u32 bits = rs_f32_bits(x);
  return (bf16)(x != x ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}";

fn is_half(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::Float(2) | Scalar::Brain)
}

/// The bits of an `f64` that `half` rounds, or `None` if it rounds to an `f32` first. That depends on the
/// type and on the host's instructions, so it is tried on two numbers that lie just beside a tie.
#[cfg(feature = "half")]
fn bits_that_decide(half: Scalar) -> Option<u64> {
    let (unit, narrowed): (f64, fn(f64) -> f64) = match half {
        Scalar::Brain => (half::bf16::EPSILON.into(), |x| half::bf16::from_f64(x).into()),
        _ => (half::f16::EPSILON.into(), |x| half::f16::from_f64(x).into()),
    };
    let is_nearest = |x: f64| narrowed(x) == 1.0 + unit;
    match (is_nearest(1.0 + 1.5 * unit - 1e-12), is_nearest(1.0 + 0.5 * unit + 1e-12)) {
        (false, _) => None,
        (true, false) => Some(u64::MAX << 32),
        (true, true) => Some(u64::MAX),
    }
}

#[cfg(not(feature = "half"))]
fn bits_that_decide(_: Scalar) -> Option<u64> {
    None
}

/// The `kept` bits of `x`, cut to an `f32` whose last bit says whether any were lost. Rounding that once more
/// gives what a single rounding does.
fn rounded_to_odd(x: f64, kept: u64) -> f32 {
    let cut = if x.is_nan() { x } else { f64::from_bits(x.to_bits() & kept) };
    let (near, back) = (cut as f32, f64::from(cut as f32));
    f32::from_bits((near.to_bits() - u32::from(back.abs() > cut.abs())) | u32::from(back != cut))
}

impl Tracer {
    /// A cast from or to a float of 16 bits, by way of `f32`.
    pub(super) fn cast_half(&mut self, a: &Node, to: Scalar) -> Node {
        let half = if is_half(to) { to } else { a.scalar() };
        let name = self.unit.type_name(&Layout::Scalar(half));
        if half == Scalar::Brain {
            let (single, word) =
                (self.float(Scalar::Float(4), 0.0), self.integer(Scalar::Unsigned(4), 0));
            let _defined = (self.bits_of_float(&single), self.float_with_bits(&word));
        }
        self.unit.helper(
            &name,
            if half == Scalar::Brain { BRAIN_CONVERSIONS } else { HALF_CONVERSIONS },
        );
        if is_half(to) {
            let single = self.on_the_way_to(to, a);
            return self.bind_scalar(to, format_args!("rs_narrow_{name}({single})"));
        }
        let single = self.bind_scalar(Scalar::Float(4), format_args!("rs_widen_{name}({a})"));
        self.cast(&single, to)
    }

    /// An `f32` that rounds to the same `half` as `a` does on the host.
    fn on_the_way_to(&mut self, half: Scalar, a: &Node) -> Node {
        let kept = bits_that_decide(half).filter(|_| a.scalar() == Scalar::Float(8));
        let Some(kept) = kept else { return self.cast(a, Scalar::Float(4)) };
        if let Some(Constant::Float(value)) = a.constant {
            return self.float(Scalar::Float(4), rounded_to_odd(value, kept).into());
        }
        // This is `rounded_to_odd`.
        let (word, bits) = (Scalar::Unsigned(8), self.bits_of_float(a));
        let kept = self.integer(word, kept.into());
        let cut = self.bind_bits(a, format!("{a} != {a} ? {bits} : {bits} & {kept}"));
        let near = self.cast(&cut, Scalar::Float(4));
        let bits = self.bits_of_float(&near);
        self.bind_bits(
            &near,
            format!("({bits} - (fabs((f64){near}) > fabs({cut}))) | ((f64){near} != {cut})"),
        )
    }

    /// `a` in a type that C can compute with.
    pub(super) fn computable(&mut self, a: &Node) -> Node {
        if is_half(a.scalar()) { self.cast(a, Scalar::Float(4)) } else { a.clone() }
    }

    /// Calls a function of floats that has one name in both dialects.
    pub(in crate::lang) fn float_call(&mut self, name: &str, operands: &[&Node]) -> Node {
        let wide: Vec<_> = operands.iter().map(|operand| self.computable(operand)).collect();
        let texts: Vec<_> = wide.iter().map(|operand| &*operand.text).collect();
        let result = self.bind(&wide[0].layout, format_args!("{name}({})", texts.join(", ")));
        self.cast(&result, operands[0].scalar())
    }

    /// As `float_call`, for a function that expands to many instructions.
    pub(in crate::lang) fn slow_float_call(&mut self, name: &str, operands: &[&Node]) -> Node {
        (self.unit.is_heavy, self.unit.has_no_draft) = (true, true);
        self.float_call(name, operands)
    }

    /// An operation that is rounded once, by itself. `plain` is its C, over `a` and `b`. NVIDIA's
    /// OpenCL may fuse that whatever the pragma says, but never fuses a PTX `instruction.rn`.
    pub(in crate::lang) fn rounded(
        &mut self,
        instruction: &str,
        plain: &str,
        operands: &[&Node],
    ) -> Node {
        let (ty, register) = if operands[0].bits() == 64 { ("f64", 'd') } else { ("f32", 'f') };
        let name = format!("rs_{instruction}_{ty}");
        let list = |item: &dyn Fn(usize, char) -> String| {
            let items = (1..=operands.len()).zip('a'..).map(|(number, name)| item(number, name));
            items.collect::<Vec<_>>().join(", ")
        };
        let text = format!(
            "#if NVIDIA && !defined(__CUDACC__)\n\
             INLINE {ty} {name}({}) {{ {ty} r; asm(\"{instruction}.rn.{ty} %0, {};\" : \"={register}\"(r) : {}); return r; }}\n\
             #else\n#define {name}({}) ({plain})\n#endif",
            list(&|_, name| format!("{ty} {name}")),
            list(&|number, _| format!("%{number}")),
            list(&|_, name| format!("\"{register}\"({name})")),
            list(&|_, name| name.to_string()),
        );
        self.unit.helper(&name, &text);
        self.float_call(&name, operands)
    }

    /// `a` with the sign of `sign`, or with none. C's own functions may replace a NaN by another.
    pub(in crate::lang) fn with_sign(&mut self, a: &Node, sign: Option<&Node>) -> Node {
        let (word, mask) = (Scalar::Unsigned(a.layout.size()), 1 << (a.bits() - 1));
        let (magnitude, mask) = (self.integer(word, mask - 1), self.integer(word, mask));
        let mut bits = format!("({} & {magnitude})", self.bits_of_float(a));
        if let Some(sign) = sign {
            bits = format!("{bits} | ({} & {mask})", self.bits_of_float(sign));
        }
        self.bind_bits(a, bits)
    }

    /// `-a`, which keeps the other bits of a NaN too.
    pub(super) fn flip_sign(&mut self, a: &Node) -> Node {
        let mask = self.integer(Scalar::Unsigned(a.layout.size()), 1 << (a.bits() - 1));
        let bits = format!("{} ^ {mask}", self.bits_of_float(a));
        self.bind_bits(a, bits)
    }

    /// The float of the type of `like` whose bits are the C expression `bits`.
    fn bind_bits(&mut self, like: &Node, bits: String) -> Node {
        let bits = self.bind_scalar(Scalar::Unsigned(like.layout.size()), bits);
        let value = self.float_with_bits(&bits);
        self.bind(&like.layout, value)
    }

    /// The C expression for a float's bits.
    pub(in crate::lang) fn bits_of_float(&mut self, a: &Node) -> String {
        let (name, cuda, opencl) = match a.bits() {
            16 => return a.text.clone(),
            32 => ("rs_f32_bits", "__float_as_uint(x)", "as_uint(x)"),
            _ => ("rs_f64_bits", "((u64)__double_as_longlong(x))", "as_ulong(x)"),
        };
        self.define(name, "x", cuda, opencl);
        format!("{name}({a})")
    }

    /// The C expression for the float that has these bits.
    pub(in crate::lang) fn float_with_bits(&mut self, bits: &Node) -> String {
        let (name, cuda, opencl) = match bits.bits() {
            16 => return bits.text.clone(),
            32 => ("rs_f32", "__uint_as_float(x)", "as_float(x)"),
            _ => ("rs_f64", "__longlong_as_double((i64)(x))", "as_double(x)"),
        };
        self.define(name, "x", cuda, opencl);
        format!("{name}({bits})")
    }
}
