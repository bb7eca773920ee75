//! How a closure holds what it uses from outside.

use std::marker::PhantomData;

use super::closure::Value;
use super::tracer::{Node, Tracer};
use super::twin::Val;
use super::{Action, Callable, Func};
use crate::runtime::{Bindings, Region};
use crate::{DeviceSlice, Element, SliceRef};

/// Something captured, and the form that it takes in each translation.
#[diagnostic::on_unimplemented(
    message = "device code cannot use this, which exists only on the host",
    note = "upload a `Vec` or a slice with `queue.upload(..)`, and capture the result",
    note = "mark a function `#[device_fn]` and call it by name, or make the closure with `func!`"
)]
pub trait Capture: Send + Sync {
    type Host<'call>;
    type Twin;

    /// # Safety
    ///
    /// Every buffer that `bind` names is on the host back end, and `self` outlives the result.
    unsafe fn host<'call>(&self) -> Self::Host<'call>;

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>);

    fn declare(&self, tracer: &mut Tracer) -> Self::Twin;
}

/// A capture through which nothing changes.
#[diagnostic::on_unimplemented(
    message = "this closure has side effects, so it is not a `Func`",
    label = "it captures atomics, or another closure that returns nothing",
    note = "algorithms may call a `Func` many times and in any order: pass this closure to `for_each`"
)]
pub trait ReadOnly {}

/// Puts the error for a capture that is refused at its own token.
#[inline(always)]
pub fn checked_capture<C: Capture>(capture: C) -> C {
    capture
}

#[diagnostic::do_not_recommend]
impl Capture for () {
    type Host<'call> = ();
    type Twin = ();

    #[inline(always)]
    unsafe fn host<'call>(&self) -> Self::Host<'call> {}

    fn bind<'a>(&'a self, _: &mut Bindings<'a>) {}

    fn declare(&self, _: &mut Tracer) {}
}

impl<First: Capture, Rest: Capture> Capture for (First, Rest) {
    type Host<'call> = (First::Host<'call>, Rest::Host<'call>);
    type Twin = (First::Twin, Rest::Twin);

    #[inline(always)]
    unsafe fn host<'call>(&self) -> Self::Host<'call> {
        // SAFETY: the caller's promise covers both parts.
        unsafe { (self.0.host(), self.1.host()) }
    }

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        self.0.bind(bindings);
        self.1.bind(bindings);
    }

    fn declare(&self, tracer: &mut Tracer) -> Self::Twin {
        (self.0.declare(tracer), self.1.declare(tracer))
    }
}

impl ReadOnly for () {}
impl<First: ReadOnly, Rest: ReadOnly> ReadOnly for (First, Rest) {}

/// A copy of an element, which travels as a kernel argument.
#[derive(Clone, Copy, Debug)]
pub struct Copied<T>(T);

impl<T: Element> Capture for Copied<T> {
    type Host<'call> = T;
    type Twin = Val<T>;

    #[inline(always)]
    unsafe fn host<'call>(&self) -> Self::Host<'call> {
        self.0
    }

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        bindings.value(&self.0);
    }

    fn declare(&self, tracer: &mut Tracer) -> Val<T> {
        Val::new(tracer.captured_value(T::layout()))
    }
}

impl<T> ReadOnly for Copied<T> {}

/// A borrowed device slice.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a, T> {
    region: Region<'a>,
    /// Empty on other back ends.
    on_host: &'a [T],
}

impl<'a, T: Element> Table<'a, T> {
    fn new(slice: &'a DeviceSlice<T>) -> Self {
        Self { region: slice.region(), on_host: slice.on_host().unwrap_or_default() }
    }

    fn from_view(view: SliceRef<'a, T>) -> Self {
        let on_host = std::ptr::from_ref(view.on_host().unwrap_or_default());
        // SAFETY: the elements are not in the view, but in the vector that it borrows for `'a`.
        Self { region: view.into_region(), on_host: unsafe { &*on_host } }
    }
}

impl<'t, T: Element> Capture for Table<'t, T> {
    type Host<'call> = &'t [T];
    type Twin = Val<&'t [T]>;

    #[inline(always)]
    unsafe fn host<'call>(&self) -> Self::Host<'call> {
        self.on_host
    }

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        bindings.region(self.region);
    }

    fn declare(&self, tracer: &mut Tracer) -> Self::Twin {
        Val::new(tracer.captured_region(T::layout()))
    }
}

impl<T> ReadOnly for Table<'_, T> {}

/// Another closure. `PURE` says whether it is a `Func`.
#[derive(Clone, Copy, Debug)]
pub struct Nested<F, Args, const PURE: bool>(F, PhantomData<fn(Args)>);

impl<F: Callable<A, Return: Value>, A, const PURE: bool> Capture for Nested<F, A, PURE> {
    type Host<'call> = Callee<'call, F, A>;
    type Twin = Val<Callee<'static, F, A>>;

    #[inline(always)]
    unsafe fn host<'call>(&self) -> Self::Host<'call> {
        Callee(&raw const self.0, PhantomData)
    }

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        self.0.bind(bindings);
    }

    fn declare(&self, tracer: &mut Tracer) -> Self::Twin {
        let name = self.0.declare(&mut tracer.unit);
        Val::new(tracer.keep(Node { text: name, ..Node::unit() }))
    }
}

impl<F, A> ReadOnly for Nested<F, A, true> {}

/// A captured closure, during a call on the host.
#[derive(Debug)]
pub struct Callee<'call, F, Args>(*const F, PhantomData<fn(Args) -> &'call ()>);

impl<F, A> Clone for Callee<'_, F, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F, A> Copy for Callee<'_, F, A> {}

impl<F: Callable<A>, A> Callee<'_, F, A> {
    #[inline(always)]
    pub fn host(self, args: A) -> F::Return {
        // SAFETY: only `Capture::host` makes a `Callee`, and its caller promises that the closure
        // is still alive, and has its buffers on the host.
        unsafe { (*self.0).call(args) }
    }
}

/// What `Fn` means in a `#[device_fn]`: a captured closure, or an ordinary one from host code.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be called with `{Args}`")]
pub trait Call<Args>: Copy {
    type Return;

    fn call_with(self, args: Args) -> Self::Return;
}

impl<F: Callable<A>, A> Call<A> for Callee<'_, F, A> {
    type Return = F::Return;

    #[inline(always)]
    fn call_with(self, args: A) -> F::Return {
        self.host(args)
    }
}

/// An ordinary function or closure, of any signature.
pub trait HostFn<Args> {}

macro_rules! host_functions {
    ($(($($type:ident $index:tt),*))*) => {$(
        impl<F: Fn($($type),*) -> R + Copy, R, $($type),*> Call<($($type,)*)> for F {
            type Return = R;

            #[inline(always)]
            fn call_with(self, _args: ($($type,)*)) -> R {
                self($(_args.$index),*)
            }
        }

        impl<F: Fn($($type),*) -> R, R, $($type),*> HostFn<($($type,)*)> for F {}
    )*};
}

host_functions!(() (A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));

/// A `#[device_fn]` that is called by its bare name. `T` has the methods `host` and `twin`.
#[derive(Clone, Copy, Debug)]
pub struct Item<T>(pub T);

impl<T: Copy + Send + Sync> Capture for Item<T> {
    type Host<'call> = T;
    type Twin = T;

    #[inline(always)]
    unsafe fn host<'call>(&self) -> Self::Host<'call> {
        self.0
    }

    fn bind<'a>(&'a self, _: &mut Bindings<'a>) {}

    fn declare(&self, _: &mut Tracer) -> T {
        self.0
    }
}

impl<T> ReadOnly for Item<T> {}

/// Not a `Capture`: it is what the usual mistakes become, so that they get its message.
#[derive(Clone, Copy, Debug)]
pub struct HostOnly;

/// Gives each kind of capture the method `capture_for_device`. Method calls dereference until a
/// type has it, which finds the slice in a `&DeviceVec`. Each kind needs a trait of its own, since
/// nothing tells the compiler that no type is of two kinds.
macro_rules! kinds {
    ($(
        $name:ident $(<$args:ident>)?: [$($generics:tt)*] $type:ty
            => |$($borrow:lifetime)? $this:ident| -> $capture:ty $make:block
    )*) => {$(
        pub trait $name<$($borrow,)? $($args)?> {
            type Capture;
            fn capture_for_device($(&$borrow)? self) -> Self::Capture;
        }

        impl<$($borrow,)? $($generics)*> $name<$($borrow,)? $($args)?> for $type {
            type Capture = $capture;

            #[inline(always)]
            fn capture_for_device($(&$borrow)? self) -> $capture {
                let $this = self;
                $make
            }
        }
    )*};
}

/// Captures for a closure without `move`.
pub mod by_reference {
    use super::*;

    kinds! {
        __Element: [T: Element] T => |'a x| -> Copied<T> { Copied(*x) }
        __Slice: [T: Element] DeviceSlice<T> => |'a slice| -> Table<'a, T> { Table::new(slice) }
        __Func<A>: [F: Func<A> + 'a, A] F => |'a f| -> Nested<&'a F, A, true> { Nested(f, PhantomData) }
        __Action<A>: [F: Action<A> + 'a, A] F
            => |'a f| -> Nested<&'a F, A, false> { Nested(f, PhantomData) }
        __Handle: [C: Handle] C => |'a handle| -> C { *handle }
        __HostSlice: [T] [T] => |'a _slice| -> HostOnly { HostOnly }
        __HostFn<A>: [F: HostFn<A>, A] F => |'a _f| -> HostOnly { HostOnly }
    }
}

/// Captures for a closure with `move`, which takes other closures and views of slices with it.
pub mod by_move {
    pub use super::by_reference::{__Element, __Handle, __HostSlice, __Slice};
    use super::*;

    kinds! {
        __View: ['a, T: Element] SliceRef<'a, T> => |view| -> Table<'a, T> { Table::from_view(view) }
        __Func<A>: [F: Func<A>, A] F => |f| -> Nested<F, A, true> { Nested(f, PhantomData) }
        __Action<A>: [F: Action<A>, A] F => |f| -> Nested<F, A, false> { Nested(f, PhantomData) }
        __HostFn<A>: [F: HostFn<A>, A] F => |_f| -> HostOnly { HostOnly }
    }
}

/// A view of memory that is captured as it is.
pub trait Handle: Copy {}

/// Makes `$type<'_, T>`, whose field `region` is its memory, a [`Handle`].
macro_rules! handle {
    ($type:ident) => {
        impl<T: Element> super::capture::Handle for $type<'_, T> {}

        impl<T: Element> super::capture::Capture for $type<'_, T> {
            type Host<'call> = Self;
            type Twin = super::twin::Val<Self>;

            #[inline(always)]
            unsafe fn host<'call>(&self) -> Self::Host<'call> {
                *self
            }

            fn bind<'a>(&'a self, bindings: &mut crate::runtime::Bindings<'a>) {
                bindings.region(self.region);
            }

            fn declare(&self, tracer: &mut super::tracer::Tracer) -> Self::Twin {
                super::twin::Val::new(tracer.captured_region(T::layout()))
            }
        }

        impl<T: Element> super::indexing::Length for $type<'_, T> {
            #[inline(always)]
            fn length(&self) -> usize {
                self.region.len
            }
        }
    };
}
pub(super) use handle;
