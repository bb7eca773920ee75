//! `#[derive(Element)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Meta, Result, Token, parse_quote};

use crate::{generated, refuse};

pub fn expand(mut item: DeriveInput) -> Result<TokenStream> {
    let name = &item.ident;
    let Data::Struct(data) = &item.data else {
        return refuse(name, "only a struct can be an element: store a tag as an integer field");
    };
    if data.fields.is_empty() {
        return refuse(name, "an element needs at least one field");
    }
    for repr in item.attrs.iter().filter(|attr| attr.path().is_ident("repr")) {
        let hints = repr.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)?;
        if let Some(packed) = hints.iter().find(|hint| hint.path().is_ident("packed")) {
            return refuse(packed, "a device cannot read unaligned fields: remove `packed`");
        }
    }
    let fields = data.fields.members().zip(&data.fields).map(|(member, field)| {
        let ty = &field.ty;
        quote_spanned! {generated(ty.span())=>
            (
                ::core::mem::offset_of!(Self, #member),
                ::warpline::__private::Layout::of_field::<Self, #ty>(|whole| &raw const whole.#member),
            )
        }
    });
    let members = data.fields.members();
    for parameter in item.generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(::warpline::Element));
    }
    let (parameters, arguments, bounds) = item.generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        unsafe impl #parameters ::warpline::Element for #name #arguments #bounds {
            fn layout() -> ::warpline::__private::Layout {
                // An attribute macro could add a field after the derive has seen the struct.
                let _ = |Self { #(#members: _),* }: Self| ();
                ::warpline::__private::Layout::of_struct::<Self>(::std::vec![#(#fields),*])
            }
        }
    })
}
