//! A free function, and a module of the same name that leads to its twin.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{ItemFn, Result, Signature, Type};

use super::methods::{self, Translated, hidden, inline, with_source};
use super::signature::{self, DeviceBounds, Twin, argument_names, turbofish};
use crate::{private, refuse};

struct Indexes(bool);

impl Visit<'_> for Indexes {
    fn visit_expr_index(&mut self, _: &syn::ExprIndex) {
        self.0 = true;
    }
}

pub fn expand(ItemFn { attrs, vis, mut sig, block }: ItemFn) -> Result<TokenStream> {
    signature::check(&sig)?;
    if let Some(receiver) = sig.receiver() {
        return refuse(receiver, "put `#[device_fn]` on the whole `impl`");
    }
    // The first release's functions could be given any type that they only passed on.
    let (original, mut indexes) = (sig.clone(), Indexes(false));
    indexes.visit_block(&block);
    let only_passes = !indexes.0 && with_source(&sig, &block, |source| source.is_first_grammar());
    DeviceBounds.visit_signature_mut(&mut sig);
    signature::require_values(&mut sig.generics, |name, bounds| {
        signature::holds(&original, name) && !(only_passes && signature::is_bare(bounds))
    });

    let translated = methods::translate(&sig, &block, Some(sig.ident.clone().into()), true)?;
    let Translated { sig: host_sig, host, callees, .. } = &translated;
    let (Signature { ident: name, generics, output, .. }, twin) =
        (&sig, Twin::of(&sig, &[], false));
    let (p, inline, hidden, bounds) =
        (private(Span::mixed_site()), inline(&attrs), hidden(), &generics.where_clause);
    let (names, types, arguments) =
        (argument_names(&sig), Vec::from_iter(signature::types(&sig)), turbofish(generics));
    let function = translated.twin(&Ident::new("function", name.span()), &twin, true);
    let twin_head = twin.head(&Ident::new("twin", name.span()), &quote!(self,), &names, 0);
    let modes = types.iter().map(|ty| {
        if matches!(ty, Type::Reference(_)) {
            quote!(#p::compat::ByReference)
        } else {
            quote!(#p::compat::ByValue)
        }
    });
    let modes = quote!((#(#modes,)*));
    Ok(quote! {
        #(#attrs)*
        #inline
        #[allow(unused_parens)]
        #vis #host_sig { #host }

        #[doc(hidden)]
        #[allow(unreachable_pub, dead_code)]
        #vis mod #name {
            #[derive(Clone, Copy, Debug)]
            pub struct Twin;
            pub const DEVICE_FN: Twin = Twin;
        }

        #hidden
        impl #name::Twin {
            // Recursion makes this constant depend on itself, which the compiler refuses.
            #vis const MUST_NOT_RECURSE: () = { #(#callees::Twin::MUST_NOT_RECURSE;)* };

            #[inline(always)]
            #vis fn capture_for_device(self) -> #p::Item<Self> {
                #p::Item(self)
            }

            #[inline(always)]
            #vis fn modes(self) -> #modes {
                #modes
            }

            #[inline(always)]
            #[track_caller]
            #vis fn host #generics(self, #(#names: #types),*) #output #bounds {
                #name #arguments(#(#names),*)
            }

            #vis #twin_head {
                Self::function #arguments(#(#names),*)
            }

            #[inline(never)]
            #vis #function
        }

        const _: () = #name::Twin::MUST_NOT_RECURSE;
    })
}
