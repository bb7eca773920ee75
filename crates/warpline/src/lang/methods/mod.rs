//! The operators and methods of device code, as free functions of the shape that `#[device_fn]`
//! gives: `name(..)` for the host, and `name::DEVICE_FN.twin((..))`.
//!
//! Primitives have a host body and an emitter. The others are written once, in device code.

#[cfg(feature = "num-complex")]
mod complex_numbers;
mod float;
mod integer;
mod memory;
mod operators;
mod order;

#[cfg(feature = "num-complex")]
pub use complex_numbers::*;
pub use float::*;
pub use integer::*;
pub use memory::*;
pub use operators::*;
pub use order::*;

/// Each entry is a function for the host, then `=> |tracer, result_layout| node`, in which the
/// parameters are `&Node`s.
macro_rules! primitives {
    ($(
        fn $name:ident [$($generics:tt)*] ($($parameter:ident: $type:ty),*) -> $result:ty $host:block
            => |$tracer:ident $(, $layout:ident)?| $emit:expr;
    )*) => {$(
        #[inline(always)]
        #[allow(clippy::unused_unit)]
        pub fn $name<$($generics)*>($($parameter: $type),*) -> $result $host

        pub mod $name {
            #[derive(Clone, Copy, Debug)]
            pub struct Twin;
            pub const DEVICE_FN: Twin = Twin;
        }

        impl $name::Twin {
            pub fn twin<$($generics)*>(
                self,
                ($($parameter,)*): ($($crate::lang::twin::Val<$type>,)*),
            ) -> $crate::lang::twin::Val<$result> {
                use $crate::lang::tracer::{Node, Tracer};
                fn emit($tracer: &mut Tracer, operands: &[Node], _layout: &$crate::element::Layout) -> Node {
                    let [$($parameter),*] = operands else { unreachable!("one for each parameter") };
                    $(let $layout = _layout;)?
                    $emit
                }
                $crate::lang::twin::operation(&[$($parameter.id),*], emit)
            }
        }
    )*};
}
use primitives;

/// Evaluates `$body` on the numbers named, as `f64`s if `$type` is that wide and otherwise as `f32`s.
macro_rules! as_float {
    ($type:ty, $($operand:ident),* => $body:expr) => {
        if const { size_of::<$type>() == 8 } {
            $(let $operand: f64 = $crate::lang::methods::cast($operand);)*
            $crate::lang::methods::cast::<f64, $type>($body)
        } else {
            $(let $operand: f32 = $crate::lang::methods::cast($operand);)*
            $crate::lang::methods::cast::<f32, $type>($body)
        }
    };
}
use as_float;
