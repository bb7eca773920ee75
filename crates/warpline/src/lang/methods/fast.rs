//! What the functions of `math::fast` are on each back end.

use warpline_macros::builtin;

use crate::lang::tracer::Tracer;
use crate::lang::tracer::node::Node;

super::exports!(FastMethods);

/// The `ptx` from `%1` to `%0` on NVIDIA's devices, and the C `ordinary` on others.
///
/// Without `.ftz`, the assembler adds instructions that scale subnormal numbers. PTX writes a float as
/// `0f` and its bits, and never fuses a `mul.rn`.
fn approximate(t: &mut Tracer, name: &str, ptx: &str, ordinary: &str, x: &Node) -> Node {
    let name = format!("rs_fast_{name}");
    let text = format!(
        "#if NVIDIA\n\
         INLINE f32 {name}(f32 x) {{ f32 r; asm(\"{ptx}\" : \"=f\"(r) : \"f\"(x)); return r; }}\n\
         #else\n#define {name}(x) {ordinary}\n#endif"
    );
    t.unit.helper(&name, &text);
    t.unit.has_no_draft = true;
    t.float_call(&name, &[x])
}

/// 2 to the power of `x` times log2(e).
const EXP: &str = "mul.rn.f32 %0, %1, 0f3FB8AA3B; ex2.approx.ftz.f32 %0, %0;";

/// log2(x) times ln(2).
const LN: &str = "lg2.approx.ftz.f32 %0, %1; mul.rn.f32 %0, %0, 0f3F317218;";

#[builtin(first)]
impl FastMethods for f32 {
    #[emit(|t| approximate(t, "rsqrt", "rsqrt.approx.ftz.f32 %0, %1;", "rsqrt(x)", this))]
    fn __fast_rsqrt(self) -> f32 {
        1.0 / self.sqrt()
    }

    #[emit(|t| approximate(t, "recip", "rcp.approx.ftz.f32 %0, %1;", "(1.0f / (x))", this))]
    fn __fast_recip(self) -> f32 {
        1.0 / self
    }

    #[emit(|t| approximate(t, "exp", EXP, "exp(x)", this))]
    fn __fast_exp(self) -> f32 {
        self.exp()
    }

    #[emit(|t| approximate(t, "ln", LN, "log(x)", this))]
    fn __fast_ln(self) -> f32 {
        self.ln()
    }

    #[emit(|t| approximate(t, "sin", "sin.approx.ftz.f32 %0, %1;", "sin(x)", this))]
    fn __fast_sin(self) -> f32 {
        self.sin()
    }

    #[emit(|t| approximate(t, "cos", "cos.approx.ftz.f32 %0, %1;", "cos(x)", this))]
    fn __fast_cos(self) -> f32 {
        self.cos()
    }
}
