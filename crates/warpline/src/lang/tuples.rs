//! Tuples of values and of parameters. The traits cannot be named outside, and so cannot lie.

use std::any::TypeId;

use super::tracer::Id;
use super::twin::Val;

/// A tuple of [`Val`]s.
pub trait Vals {
    type Types;

    fn ids(self) -> Vec<Id>;
}

/// The tuple of a closure's parameters.
#[diagnostic::on_unimplemented(
    message = "a closure has at most eight parameters: group some in a tuple"
)]
pub trait Parameters: 'static {
    fn type_ids() -> Vec<TypeId>;
}

macro_rules! tuples {
    ($(($($field:ident $index:tt),*))*) => {$(
        impl<$($field),*> Vals for ($(Val<$field>,)*) {
            type Types = ($($field,)*);

            fn ids(self) -> Vec<Id> {
                vec![$(self.$index.id),*]
            }
        }

        impl<$($field: 'static),*> Parameters for ($($field,)*) {
            fn type_ids() -> Vec<TypeId> {
                vec![$(TypeId::of::<$field>()),*]
            }
        }
    )*};
}

tuples!(());
crate::element::for_tuples!(tuples);
