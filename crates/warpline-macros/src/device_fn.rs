//! `#[device_fn]`: the function for the host, and a module of the same name that leads to its twin.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Expr, ExprBlock, FnArg, ItemFn, PatType, PathArguments, Result, ReturnType, Signature,
    TraitBound, Type, parse_quote,
};

use crate::body::{Translator, twin_lints};
use crate::{private, refuse};

pub fn expand(mut item: ItemFn) -> Result<TokenStream> {
    let p = private(Span::mixed_site());
    FnBounds.visit_signature_mut(&mut item.sig);
    let ItemFn { attrs, vis, sig, block } = &item;
    let parameters = parameters(sig)?;
    let types: Vec<_> = parameters.iter().map(|parameter| &parameter.ty).collect();
    let body = Expr::Block(ExprBlock { attrs: vec![], label: None, block: (**block).clone() });
    let result: Type = match &sig.output {
        ReturnType::Type(_, ty) => (**ty).clone(),
        ReturnType::Default => parse_quote!(()),
    };
    let mut translator = Translator::for_function(&sig.ident);
    let function = translator.function(&parameters, &parse_quote!(-> #result), &body)?;
    let (patterns, names, host, twin) =
        (&function.patterns, &function.twin_parameters, &function.host, &function.twin);

    let Signature { fn_token, ident: name, generics, output, .. } = sig;
    let (bounds, callees, twin_lints) = (&generics.where_clause, &translator.callees, twin_lints());
    let inline =
        attrs.iter().all(|attr| !attr.path().is_ident("inline")).then(|| quote!(#[inline]));
    let arguments = generics.params.iter().filter_map(|parameter| match parameter {
        syn::GenericParam::Type(parameter) => Some(&parameter.ident),
        syn::GenericParam::Const(parameter) => Some(&parameter.ident),
        syn::GenericParam::Lifetime(_) => None,
    });
    Ok(quote! {
        #(#attrs)*
        #inline
        #vis #fn_token #name #generics(#(#patterns: #types),*) #output #bounds { #host }

        #[doc(hidden)]
        #[allow(unreachable_pub, dead_code)]
        #vis mod #name {
            #[derive(Clone, Copy, Debug)]
            pub struct Twin;
            pub const DEVICE_FN: Twin = Twin;
        }

        #[doc(hidden)]
        #twin_lints
        impl #name::Twin {
            // Recursion makes this constant depend on itself, which the compiler refuses.
            #vis const MUST_NOT_RECURSE: () = { #(#callees::Twin::MUST_NOT_RECURSE;)* };

            #vis fn capture_for_device(self) -> #p::Item<Self> {
                #p::Item(self)
            }

            #[inline(always)]
            #vis fn host #generics(self, (#(#names,)*): (#(#types,)*)) #output #bounds {
                #name::<#(#arguments),*>(#(#names),*)
            }

            #vis fn twin #generics(self, (#(#names,)*): (#(#p::Val<#types>,)*)) -> #p::Val<#result>
            #bounds {
                #twin
            }
        }

        const _: () = #name::Twin::MUST_NOT_RECURSE;
    })
}

fn parameters(sig: &Signature) -> Result<Vec<&PatType>> {
    if sig.constness.is_some() || sig.asyncness.is_some() || sig.unsafety.is_some() {
        let Signature { constness, asyncness, unsafety, .. } = sig;
        let qualifiers = quote!(#constness #asyncness #unsafety);
        return refuse(qualifiers, "a device function is a plain `fn`: remove this");
    }
    if let Some(abi) = &sig.abi {
        return refuse(abi, "a device function is a plain `fn`: remove this");
    }
    let typed = sig.inputs.iter().map(|input| match input {
        FnArg::Receiver(receiver) => {
            refuse(receiver, "a method cannot be a device function: write a free function")
        }
        FnArg::Typed(typed) => match &*typed.ty {
            Type::Reference(to) if to.mutability.is_some() => {
                refuse(to, "device code cannot take `&mut`: take the value, and return the new one")
            }
            Type::Reference(to) if !matches!(*to.elem, Type::Slice(_)) => {
                refuse(to, "only a slice, `&[T]`, is passed by reference: remove the `&`")
            }
            _ => Ok(typed),
        },
    });
    typed.collect()
}

/// Widens `Fn(A, B) -> R` to a bound that a captured `func!` closure also meets.
struct FnBounds;

impl VisitMut for FnBounds {
    fn visit_trait_bound_mut(&mut self, bound: &mut TraitBound) {
        visit_mut::visit_trait_bound_mut(self, bound);
        let Some(last) = bound.path.segments.last().filter(|last| last.ident == "Fn") else {
            return;
        };
        if let PathArguments::Parenthesized(signature) = &last.arguments {
            let inputs = signature.inputs.iter();
            let output = match &signature.output {
                ReturnType::Type(_, ty) => quote!(#ty),
                ReturnType::Default => quote!(()),
            };
            bound.path =
                parse_quote!(::warpline::__private::Call<(#(#inputs,)*), Return = #output>);
        }
    }
}
