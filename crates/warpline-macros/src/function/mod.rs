//! `#[device_fn]`: each function for the host, beside its twin.

mod builtin;
mod free;
mod impls;
mod methods;
mod signature;

use proc_macro2::TokenStream;
use syn::{Item, Result};

pub use builtin::expand as expand_builtin;
pub use signature::check_type;

use crate::refuse;

pub fn expand(item: Item) -> Result<TokenStream> {
    match item {
        Item::Fn(item) => free::expand(item),
        Item::Impl(item) => impls::expand_impl(item),
        Item::Trait(item) => impls::expand_trait(item),
        Item::Struct(_) | Item::Enum(_) => {
            refuse(item, "a type takes `#[derive(Element)]`, and its `impl` takes `#[device_fn]`")
        }
        _ => refuse(item, "`#[device_fn]` goes on a function, an `impl` or a trait"),
    }
}
