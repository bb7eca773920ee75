//! The macros of Warpline's device language. Use them through the `warpline` crate.

mod body;
mod c_func;
mod closure;
mod device_fn;
mod element;

use proc_macro::TokenStream;
use proc_macro2::Span;
use quote::quote_spanned;
use syn::parse_macro_input;

/// Makes a closure that runs on every back end.
#[proc_macro]
pub fn func(input: TokenStream) -> TokenStream {
    finish(closure::expand(&parse_macro_input!(input)))
}

/// Makes a function callable from device code, as well as from the host.
#[proc_macro_attribute]
pub fn device_fn(arguments: TokenStream, item: TokenStream) -> TokenStream {
    parse_macro_input!(arguments as syn::parse::Nothing);
    finish(device_fn::expand(parse_macro_input!(item)))
}

/// Lets a struct of elements live in device memory.
#[proc_macro_derive(Element)]
pub fn derive_element(item: TokenStream) -> TokenStream {
    finish(element::expand(parse_macro_input!(item)))
}

/// Wraps C text as a function, with a Rust closure that does the same on the host.
#[proc_macro]
pub fn c_func(input: TokenStream) -> TokenStream {
    finish(c_func::expand(&parse_macro_input!(input)))
}

fn finish(output: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    output.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// A span for generated tokens: errors point at `user`, but lints and names see a macro's.
fn generated(user: Span) -> Span {
    Span::mixed_site().located_at(user)
}

/// The path of the library's support module.
fn private(span: Span) -> proc_macro2::TokenStream {
    quote_spanned!(span=> ::warpline::__private)
}

fn refuse<T>(tokens: impl quote::ToTokens, message: impl std::fmt::Display) -> syn::Result<T> {
    Err(syn::Error::new_spanned(tokens, message))
}
