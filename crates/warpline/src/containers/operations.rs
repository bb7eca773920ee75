//! The closures behind the elementwise operators, as types that a signature can name.

use crate::lang::{Callable, Unit};
use crate::runtime::Bindings;
use crate::{Arithmetic, Func, Integer, Number, Ordered, func};

/// Each entry is a unit struct, and for each kind of item the closure that it stands for. The
/// closures capture nothing.
macro_rules! operations {
    ($($name:ident $([$($generics:tt)*]($argument:ty) -> $result:ty = $closure:expr),*;)*) => {$(
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        $(impl<$($generics)*> Callable<($argument,)> for $name {
            type Return = $result;

            #[inline(always)]
            unsafe fn call(&self, args: ($argument,)) -> $result {
                // SAFETY: the closure binds no buffer.
                unsafe { $closure.call(args) }
            }

            fn bind<'a>(&'a self, _: &mut Bindings<'a>) {}

            fn declare(&self, unit: &mut Unit) -> String {
                $closure.declare(unit)
            }
        }

        impl<$($generics)*> Func<($argument,)> for $name {
            type Output = $result;
        })*
    )*};
}

operations! {
    Neg [T: Arithmetic](T) -> T = func!(|a: T| -a);
    Not [T: Integer](T) -> T = func!(|a: T| !a), [](bool) -> bool = func!(|a: bool| !a);

    Add [T: Arithmetic]((T, T)) -> T = func!(|(a, b): (T, T)| a + b);
    Sub [T: Arithmetic]((T, T)) -> T = func!(|(a, b): (T, T)| a - b);
    Mul [T: Arithmetic]((T, T)) -> T = func!(|(a, b): (T, T)| a * b);
    Div [T: Arithmetic]((T, T)) -> T = func!(|(a, b): (T, T)| a / b);
    Rem [T: Number]((T, T)) -> T = func!(|(a, b): (T, T)| a % b);
    Shl [T: Integer]((T, T)) -> T = func!(|(a, b): (T, T)| a << b);
    Shr [T: Integer]((T, T)) -> T = func!(|(a, b): (T, T)| a >> b);

    BitAnd [T: Integer]((T, T)) -> T = func!(|(a, b): (T, T)| a & b),
        []((bool, bool)) -> bool = func!(|(a, b): (bool, bool)| a & b);
    BitOr [T: Integer]((T, T)) -> T = func!(|(a, b): (T, T)| a | b),
        []((bool, bool)) -> bool = func!(|(a, b): (bool, bool)| a | b);
    BitXor [T: Integer]((T, T)) -> T = func!(|(a, b): (T, T)| a ^ b),
        []((bool, bool)) -> bool = func!(|(a, b): (bool, bool)| a ^ b);

    Eq [T: Ordered]((T, T)) -> bool = func!(|(a, b): (T, T)| a == b);
    Ne [T: Ordered]((T, T)) -> bool = func!(|(a, b): (T, T)| a != b);
    Lt [T: Ordered]((T, T)) -> bool = func!(|(a, b): (T, T)| a < b);
    Le [T: Ordered]((T, T)) -> bool = func!(|(a, b): (T, T)| a <= b);
    Gt [T: Ordered]((T, T)) -> bool = func!(|(a, b): (T, T)| a > b);
    Ge [T: Ordered]((T, T)) -> bool = func!(|(a, b): (T, T)| a >= b);
}
