//! How a closure holds what it uses from outside.

use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};

use super::callee::Callee;
use super::node::{Form, Node};
use super::tracer::Tracer;
use super::twin::Val;
use super::{Action, Callable, Func, Unit};
use crate::runtime::{Bindings, Region};
use crate::value::{Placeholder, Value};
use crate::{DeviceScalar, DeviceSlice, Element, SliceRef};

/// Something captured, and the form that it takes in each translation.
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

pub(super) fn keep<T>(tracer: &mut Tracer, node: Node) -> Val<T> {
    Val::new(tracer.keep(node))
}

/// Puts the error for a capture that is refused at its own token. Its result then has no type, and
/// so causes no second error.
#[inline(always)]
pub fn checked_capture<C: Checked>(capture: C) -> C::Same {
    capture.same()
}

#[diagnostic::on_unimplemented(
    message = "device code cannot use this, which exists only on the host",
    note = "upload a `Vec` or a slice with `queue.upload(..)`, and capture the result",
    note = "mark a function `#[device_fn]` and call it by name, or make the closure with `func!`"
)]
pub trait Checked {
    type Same;

    fn same(self) -> Self::Same;
}

#[diagnostic::do_not_recommend]
impl<C: Capture> Checked for C {
    type Same = C;

    #[inline(always)]
    fn same(self) -> C {
        self
    }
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
        let value = tracer.captured(T::layout(), Unit::value);
        keep(tracer, value)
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
    type Twin = Val<&'static [T]>;

    #[inline(always)]
    unsafe fn host<'call>(&self) -> Self::Host<'call> {
        self.on_host
    }

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        bindings.region(self.region);
    }

    fn declare(&self, tracer: &mut Tracer) -> Self::Twin {
        let slice = tracer.captured_region(T::layout());
        let reference = tracer.borrow(&slice, false);
        keep(tracer, reference)
    }
}

impl<T> ReadOnly for Table<'_, T> {}

/// An element that was captured through a reference, and is one in the body too.
#[derive(Clone, Copy, Debug)]
pub struct Lent<T>(Copied<T>);

impl<T: Element> Capture for Lent<T> {
    type Host<'call> = &'call T;
    type Twin = Val<&'static T>;

    #[inline(always)]
    unsafe fn host<'call>(&self) -> &'call T {
        // SAFETY: the caller promises that `self` outlives the result.
        unsafe { &*std::ptr::from_ref(&self.0.0) }
    }

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        self.0.bind(bindings);
    }

    fn declare(&self, tracer: &mut Tracer) -> Self::Twin {
        let value = tracer.captured(T::layout(), Unit::value);
        let reference = tracer.borrow(&value, false);
        keep(tracer, reference)
    }
}

impl<T> ReadOnly for Lent<T> {}

/// The type of a variable, and its capture.
#[derive(Debug)]
pub struct Original<V: ?Sized, C>(pub PhantomData<fn(&V)>, pub C);

#[inline(always)]
pub fn type_of<V: ?Sized>(_variable: &V) -> PhantomData<fn(&V)> {
    PhantomData
}

impl<V: ?Sized + Reference, T> Original<V, Copied<T>> {
    #[inline(always)]
    pub fn __kept(self) -> Lent<T> {
        Lent(self.1)
    }
}

pub trait Reference {}

impl<T: ?Sized> Reference for &T {}
impl<T: ?Sized> Reference for &mut T {}

pub trait Kept<C> {
    fn __kept(self) -> C;
}

impl<V: ?Sized, C> Kept<C> for Original<V, C> {
    #[inline(always)]
    fn __kept(self) -> C {
        self.1
    }
}

/// A value that has no layout in memory, as an element that has.
#[derive(Debug)]
pub struct Packed<V: Pack>(V::Stored);

impl<V: Pack> Clone for Packed<V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V: Pack> Copy for Packed<V> {}

pub trait Pack: Value + 'static {
    type Stored: Element;

    fn pack(&self) -> Self::Stored;
    fn unpack(stored: Self::Stored) -> Self;

    fn declare(_: &mut Tracer, fields: Vec<Node>) -> Node {
        Node::of(Self::__shape(), Form::Parts(fields))
    }
}

impl<T: Element> Pack for Option<T> {
    type Stored = (bool, T);

    fn pack(&self) -> (bool, T) {
        (self.is_some(), self.unwrap_or(T::__ZERO))
    }

    #[inline(always)]
    fn unpack((is_some, value): (bool, T)) -> Self {
        is_some.then_some(value)
    }

    fn declare(tracer: &mut Tracer, fields: Vec<Node>) -> Node {
        let option = Node { constant: None, ..tracer.compose(&fields[1..], &Self::__shape(), 1) };
        tracer.assign(&option.tag(), &fields[0]);
        option
    }
}

impl<T: Element> Pack for Range<T> {
    type Stored = (T, T);

    fn pack(&self) -> (T, T) {
        (self.start, self.end)
    }

    #[inline(always)]
    fn unpack((start, end): (T, T)) -> Self {
        start..end
    }
}

impl<T: Element> Pack for RangeInclusive<T> {
    type Stored = (T, T);

    fn pack(&self) -> (T, T) {
        (*self.start(), *self.end())
    }

    #[inline(always)]
    fn unpack((start, end): (T, T)) -> Self {
        start..=end
    }
}

impl<V: Pack> Capture for Packed<V> {
    type Host<'call> = V;
    type Twin = Val<V>;

    #[inline(always)]
    unsafe fn host<'call>(&self) -> Self::Host<'call> {
        V::unpack(self.0)
    }

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        bindings.value(&self.0);
    }

    fn declare(&self, tracer: &mut Tracer) -> Val<V> {
        let fields = tracer.captured(V::Stored::layout(), Unit::value).fields(0);
        let value = V::declare(tracer, fields);
        keep(tracer, value)
    }
}

impl<V: Pack> ReadOnly for Packed<V> {}

/// A borrowed [`DeviceScalar`]. Device code holds it as a [`Current`].
#[derive(Clone, Copy, Debug)]
pub struct OneValue<'a, T>(Table<'a, T>);

impl<T: Element> Capture for OneValue<'_, T> {
    type Host<'call> = Current<T>;
    type Twin = Val<Current<T>>;

    #[inline(always)]
    unsafe fn host<'call>(&self) -> Self::Host<'call> {
        Current(self.0.on_host[0])
    }

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        self.0.bind(bindings);
    }

    fn declare(&self, tracer: &mut Tracer) -> Self::Twin {
        let value = tracer.captured(T::layout(), Unit::scalar);
        keep(tracer, value)
    }
}

impl<T> ReadOnly for OneValue<'_, T> {}

/// What a [`DeviceScalar`] holds when a closure runs.
#[derive(Clone, Copy, Debug)]
pub struct Current<T>(T);

impl<T: Copy> Current<T> {
    #[inline(always)]
    pub fn get(&self) -> T {
        self.0
    }
}

impl<T: Element> Placeholder for Current<T> {
    fn __placeholder() -> Self {
        Self(T::__ZERO)
    }
}

/// Another closure. `PURE` says whether it is a `Func`.
#[derive(Clone, Copy, Debug)]
pub struct Nested<F, Args, const PURE: bool>(F, PhantomData<fn(Args)>);

impl<F: Callable<A>, A, const PURE: bool> Capture for Nested<F, A, PURE> {
    type Host<'call> = Callee<'call, F, A>;
    type Twin = Val<fn(A) -> F::Return>;

    #[inline(always)]
    unsafe fn host<'call>(&self) -> Self::Host<'call> {
        // SAFETY: the caller promises that the closure outlives the result, and is on the host.
        unsafe { Callee::new(&self.0) }
    }

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        self.0.bind(bindings);
    }

    fn declare(&self, tracer: &mut Tracer) -> Self::Twin {
        let name = self.0.declare(&mut tracer.unit);
        keep(tracer, Node { text: name, ..Node::unit() })
    }
}

impl<F, A> ReadOnly for Nested<F, A, true> {}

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
#[derive(Debug)]
pub struct HostOnly<T: ?Sized>(PhantomData<T>);

impl<F> HostOnly<F> {
    /// A function of `std`'s that device code has its own form of. Any other is a mismatch of types.
    #[inline(always)]
    pub fn __or_standard<T>(self, _standard: F, own: T) -> Item<T> {
        Item(own)
    }
}

pub trait NotStandard: Sized {
    #[inline(always)]
    fn __or_standard<F, T>(self, _: F, _: T) -> Self {
        self
    }
}

impl<C> NotStandard for C {}

/// An ordinary function or closure, of any signature.
pub trait HostFn<Args> {}

macro_rules! host_functions {
    ($(($($type:ident),*))*) => {$(
        impl<F: Fn($($type),*) -> R, R, $($type),*> HostFn<($($type,)*)> for F {}
    )*};
}

host_functions!(()(A)(A, B)(A, B, C)(A, B, C, D));

/// Stands for a name that the closure turns out to have already.
#[derive(Clone, Copy, Debug)]
pub struct Absent;

impl Absent {
    #[inline(always)]
    pub fn capture_for_device(self) {}
}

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
    pub use super::{Kept as _, NotStandard as _};
    pub use crate::lang::constants::Other as _;

    kinds! {
        __Element: [T: Element] T => |'a x| -> Copied<T> { Copied(*x) }
        __Slice: [T: Element] DeviceSlice<T> => |'a slice| -> Table<'a, T> { Table::new(slice) }
        __Func<A>: [F: Func<A> + 'a, A] F => |'a f| -> Nested<&'a F, A, true> { Nested(f, PhantomData) }
        __Action<A>: [F: Action<A> + 'a, A] F
            => |'a f| -> Nested<&'a F, A, false> { Nested(f, PhantomData) }
        __Packed: [V: Pack] V => |'a value| -> Packed<V> { Packed(value.pack()) }
        __Scalar: [T: Element] DeviceScalar<T> => |'a one| -> OneValue<'a, T> { OneValue(Table::new(one.as_slice())) }
        __Handle: [C: Handle] C => |'a handle| -> C { *handle }
        __HostSlice: [T] [T] => |'a _slice| -> HostOnly<[T]> { HostOnly(PhantomData) }
        __HostFn<A>: [F: HostFn<A>, A] F => |'a _f| -> HostOnly<F> { HostOnly(PhantomData) }
    }
}

/// Captures for a closure with `move`, which takes other closures and views of slices with it.
pub mod by_move {
    pub use super::by_reference::{__Element, __Handle, __HostSlice, __Packed, __Scalar, __Slice};
    use super::*;
    pub use super::{Kept as _, NotStandard as _};
    pub use crate::lang::constants::Other as _;

    kinds! {
        __View: ['a, T: Element] SliceRef<'a, T> => |view| -> Table<'a, T> { Table::from_view(view) }
        __Func<A>: [F: Func<A>, A] F => |f| -> Nested<F, A, true> { Nested(f, PhantomData) }
        __Action<A>: [F: Action<A>, A] F => |f| -> Nested<F, A, false> { Nested(f, PhantomData) }
        __HostFn<A>: [F: HostFn<A>, A] F => |_f| -> HostOnly<F> { HostOnly(PhantomData) }
    }
}

/// A view of memory that is captured as it is.
pub trait Handle: Copy {}

/// Makes `$type<'_, T>`, whose field `view` is its memory, a [`Handle`]. A closure that holds one
/// `$must_finish` if it has writes to make whatever has failed.
macro_rules! handle {
    ($type:ident { $($rest:tt)* }, $must_finish:literal) => {
        impl<T> crate::value::Placeholder for $type<'_, T> {
            fn __placeholder() -> Self {
                Self { view: super::raw::View::EMPTY, $($rest)* }
            }
        }

        impl<T: Element> super::capture::Handle for $type<'_, T> {}

        impl<T: Element> super::capture::Capture for $type<'_, T> {
            type Host<'call> = Self;
            type Twin = super::twin::Val<$type<'static, T>>;

            #[inline(always)]
            unsafe fn host<'call>(&self) -> Self::Host<'call> {
                *self
            }

            fn bind<'a>(&'a self, bindings: &mut crate::runtime::Bindings<'a>) {
                bindings.region(self.view.region.expect("only a twin has a placeholder"));
            }

            fn declare(&self, tracer: &mut super::tracer::Tracer) -> Self::Twin {
                tracer.must_finish |= $must_finish;
                let slice = tracer.captured_region(T::layout());
                super::capture::keep(tracer, slice)
            }
        }

        impl<T: Element> super::indexing::Length for $type<'_, T> {
            #[inline(always)]
            fn length(&self) -> usize {
                self.view.len
            }
        }
    };
}
pub(super) use handle;
