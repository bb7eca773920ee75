//! The value that `c_func!` makes.

use std::fmt::{self, Write};
use std::marker::PhantomData;

use super::{Callable, Func, Unit};
use crate::Element;
use crate::element::Layout;
use crate::runtime::Bindings;

/// The body of a C function, and where the user wrote it.
#[derive(Debug)]
pub struct CText {
    pub parameters: Vec<(&'static str, Layout)>,
    pub body: &'static str,
    pub file: &'static str,
    pub line: usize,
}

#[derive(Clone, Copy)]
pub struct CFunction<Args, Return, Host> {
    host: Host,
    text: fn() -> CText,
    signature: PhantomData<fn(Args) -> Return>,
}

/// # Safety
///
/// The text has no undefined behaviour or side effects, and returns a valid `R`. No other text is
/// ever paired with the type `H`.
pub unsafe fn c_function<A, R, H: Fn(A) -> R>(host: H, text: fn() -> CText) -> CFunction<A, R, H> {
    const { assert!(size_of::<H>() == 0, "C text cannot capture: pass the value as an argument") };
    CFunction { host, text, signature: PhantomData }
}

impl<A, R: Element, H: Fn(A) -> R + Send + Sync> Callable<A> for CFunction<A, R, H> {
    type Return = R;

    #[inline(always)]
    unsafe fn call(&self, args: A) -> R {
        (self.host)(args)
    }

    fn bind<'a>(&'a self, _: &mut Bindings<'a>) {}

    fn declare(&self, unit: &mut Unit) -> String {
        (self.text)().declare(&R::layout(), unit)
    }
}

impl<A, R: Element, H: Fn(A) -> R + Send + Sync> Func<A> for CFunction<A, R, H> {
    type Output = R;
}

impl<A, R, H> fmt::Debug for CFunction<A, R, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "c_func!({:?})", (self.text)().body)
    }
}

impl CText {
    fn declare(&self, result: &Layout, unit: &mut Unit) -> String {
        let (name, result) = (unit.fresh("fn"), unit.type_name(result));
        let mut text = format!("INLINE {result} {name}(Ctx* warpline_context");
        for (parameter, layout) in &self.parameters {
            let _ = write!(text, ", {} {parameter}", unit.type_name(layout));
        }
        let file = self.file.replace('\\', "/").replace(|c: char| c == '"' || c.is_control(), "_");
        // The empty line ends a last line that is continued with a backslash.
        let _ = write!(
            text,
            ") {{\ntypedef {result} Output;\n#line {} \"{file}\"\n{}\n\n}}",
            self.line, self.body
        );
        unit.append(&text);
        unit.append(Unit::RESUME_LINE_NUMBERS);
        unit.is_heavy = true;
        name
    }
}
