//! Kernel arguments.

use std::ffi::c_void;

use bytemuck::{Pod, bytes_of};

use crate::{
    Buffer, Error, Function, ManagedBuffer, PinnedBuffer, Result, Slice, SliceMut, Texture,
};

pub(crate) mod sealed {
    use super::{Function, Result, c_void};

    pub trait Arg {
        /// The value that the kernel receives.
        fn bytes(&self) -> &[u8];
    }

    pub trait Args {
        /// Checks the arguments against `function`, and lends a pointer to each.
        fn with_pointers<R>(
            &self,
            function: &Function,
            then: impl FnOnce(&[*mut c_void]) -> Result<R>,
        ) -> Result<R>;
    }
}

/// What a kernel can take: a number, a [`ByValue`] struct, a texture, or memory, which arrives
/// as a pointer. Pass memory as `&buffer` to read it, and as `&mut buffer` to write it.
pub trait Arg: sealed::Arg {}

impl<T: sealed::Arg> Arg for T {}

/// A tuple of up to 16 [`Arg`]s.
pub trait Args: sealed::Args {}

impl<T: sealed::Args> Args for T {}

/// Passes a struct or an array to a kernel by value.
#[derive(Clone, Copy, Debug)]
pub struct ByValue<T: Pod>(pub T);

/// Implements [`Arg`] for types whose value for the kernel is at the given place.
macro_rules! arg {
    ($($(<$T:ident>)? for $type:ty, |$this:ident| $place:expr;)*) => {$(
        impl$(<$T: Pod>)? sealed::Arg for $type {
            #[inline]
            fn bytes(&self) -> &[u8] {
                let $this = self;
                bytes_of(&$place)
            }
        }
    )*};
}

macro_rules! numbers {
    ($($type:ty)*) => { arg! { $(for $type, |number| *number;)* } };
}

numbers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);

arg! {
    <T> for ByValue<T>, |value| value.0;
    <T> for &Buffer<T>, |buffer| buffer.memory.raw;
    <T> for &mut Buffer<T>, |buffer| buffer.memory.raw;
    <T> for &PinnedBuffer<T>, |buffer| buffer.address;
    <T> for &mut PinnedBuffer<T>, |buffer| buffer.address;
    <T> for &ManagedBuffer<T>, |buffer| buffer.0.memory.raw;
    <T> for &mut ManagedBuffer<T>, |buffer| buffer.0.memory.raw;
    for &Texture, |texture| texture.object.raw;
    <T> for Slice<'_, T>, |slice| slice.address;
    <T> for SliceMut<'_, T>, |slice| slice.0.address;
    <T> for &mut SliceMut<'_, T>, |slice| slice.0.address;
}

impl sealed::Arg for bool {
    fn bytes(&self) -> &[u8] {
        if *self { &[1] } else { &[0] }
    }
}

macro_rules! tuples {
    () => { tuples!(@one); };
    ($first:ident $($rest:ident)*) => { tuples!(@one $first $($rest)*); tuples!($($rest)*); };
    (@one $($T:ident)*) => {
        impl<$($T: Arg),*> sealed::Args for ($($T,)*) {
            #[inline]
            #[allow(non_snake_case)]
            fn with_pointers<R>(
                &self,
                function: &Function,
                then: impl FnOnce(&[*mut c_void]) -> Result<R>,
            ) -> Result<R> {
                let ($($T,)*) = self;
                check_sizes(function, &[$($T.bytes().len()),*])?;
                then(&[$($T.bytes().as_ptr().cast_mut().cast()),*])
            }
        }
    };
}

tuples!(A B C D E F G H I J K L M N O P);

#[inline]
fn check_sizes(function: &Function, given: &[usize]) -> Result<()> {
    match function.parameter_sizes() {
        Some(wanted) if wanted != given => Err(mismatch(function.name(), wanted, given)),
        _ => Ok(()),
    }
}

#[cold]
fn mismatch(kernel: &str, wanted: &[usize], given: &[usize]) -> Error {
    let differing = wanted.iter().zip(given).position(|(wanted, given)| wanted != given);
    Error::invalid(match differing.filter(|_| wanted.len() == given.len()) {
        Some(i) => {
            format!("argument {} of {kernel} takes {} bytes, not {}", i + 1, wanted[i], given[i])
        }
        None => format!("{kernel} takes {} arguments, not {}", wanted.len(), given.len()),
    })
}
