//! The value that `func!` makes.

use std::fmt;
use std::marker::PhantomData;

use super::capture::{Capture, ReadOnly};
use super::tracer::Tracer;
use super::tuples::Parameters;
use super::twin::Val;
use super::{Action, Callable, Func, Unit};
use crate::Element;
use crate::element::Layout;
use crate::runtime::Bindings;

/// What an expression can yield: an element, or nothing.
///
/// # Safety
///
/// All zeros is a valid value.
#[diagnostic::on_unimplemented(
    message = "device code cannot compute or store a `{Self}`",
    note = "values are integers up to 64 bits, floats, `bool`, tuples, arrays and `#[derive(Element)]` structs"
)]
pub unsafe trait Value: Copy {
    fn shape() -> Option<Layout>;
}

// SAFETY: `Element` promises the same.
#[diagnostic::do_not_recommend]
unsafe impl<T: Element> Value for T {
    fn shape() -> Option<Layout> {
        Some(T::layout())
    }
}

// SAFETY: it has no bytes.
#[diagnostic::do_not_recommend]
unsafe impl Value for () {
    fn shape() -> Option<Layout> {
        None
    }
}

/// What a loop or a function yields when a failed check ends it.
#[inline(always)]
pub fn zero<T: Value>() -> T {
    // SAFETY: `Value` promises that zeros are valid.
    unsafe { std::mem::zeroed() }
}

/// Captures, and two closures that capture nothing themselves: the host's, and its twin.
#[derive(Clone, Copy)]
#[must_use = "a closure does nothing until an algorithm runs it"]
pub struct Closure<Captures, Args, Return, Host, Twin> {
    captures: Captures,
    host: Host,
    twin: Twin,
    signature: PhantomData<fn(Args) -> Return>,
}

#[inline(always)]
pub fn closure<C, A, R, H, T>(captures: C, host: H, twin: T) -> Closure<C, A, R, H, T>
where
    C: Capture,
    A: Parameters,
    R: Value,
    H: Fn(C::Host<'_>, A) -> R,
    T: Fn(C::Twin) -> Val<R>,
{
    Closure { captures, host, twin, signature: PhantomData }
}

impl<C, A, R, H, T> Callable<A> for Closure<C, A, R, H, T>
where
    C: Capture,
    A: Parameters,
    H: Fn(C::Host<'_>, A) -> R + Send + Sync,
    T: Fn(C::Twin) -> Val<R> + Send + Sync,
{
    type Return = R;

    #[inline(always)]
    unsafe fn call(&self, args: A) -> R {
        // SAFETY: the captures' buffers are this closure's. The host closure accepts views of any
        // lifetime, so it cannot keep them past the call.
        (self.host)(unsafe { self.captures.host() }, args)
    }

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        self.captures.bind(bindings);
    }

    fn declare(&self, unit: &mut Unit) -> String {
        let mut tracer = Tracer::new(std::mem::take(unit));
        let captures = self.captures.declare(&mut tracer);
        tracer.install();
        Tracer::finish((self.twin)(captures).id, &A::type_ids(), unit)
    }
}

impl<C: ReadOnly, A, R: Element, H, T> Func<A> for Closure<C, A, R, H, T>
where
    Self: Callable<A, Return = R>,
{
    type Output = R;
}

impl<C, A, H, T> Action<A> for Closure<C, A, (), H, T> where Self: Callable<A, Return = ()> {}

impl<C, A, R, H, T> fmt::Debug for Closure<C, A, R, H, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "func!({} -> {})", std::any::type_name::<A>(), std::any::type_name::<R>())
    }
}
