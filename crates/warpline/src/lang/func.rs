//! What algorithms require of a closure.

use super::Unit;
use crate::Element;
use crate::runtime::Bindings;

/// The two forms of a closure. It cannot be named outside the crate, which seals the public traits.
///
/// The closure's type alone decides what `declare` writes, since kernels are cached by type.
pub trait Callable<Args>: Send + Sync {
    /// What the closure returns.
    type Return;

    /// Runs the closure on the host. A failed check goes to [`super::host_fault::raise`].
    ///
    /// # Safety
    ///
    /// Every buffer that `bind` names is on the host back end.
    unsafe fn call(&self, args: Args) -> Self::Return;

    /// Adds the captured values, in the order in which `declare` declares their parameters.
    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>);

    /// Writes the closure as `Return name(Ctx* c, A a, B b, ...)`, and returns the name.
    fn declare(&self, unit: &mut Unit) -> String;
}

/// A closure from `func!` that computes a value and changes nothing.
///
/// `Args` is the tuple of its parameters: `Func<(u32, u32), Output = bool>` compares two numbers.
/// Algorithms may call it more than once for an element, and in any order.
pub trait Func<Args>: Callable<Args, Return = <Self as Func<Args>>::Output> {
    /// What the closure returns.
    type Output: Element;
}

/// A closure from `func!` that returns nothing, and may update captured atomics.
pub trait Action<Args>: Callable<Args, Return = ()> {}
