//! `func!`: a closure's captures, beside its two translations.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ExprClosure, Pat, PatType, Result};

use crate::body::{Capture, Translator, twin_lints};
use crate::{generated, private, refuse};

pub fn expand(closure: &ExprClosure) -> Result<TokenStream> {
    let p = private(Span::mixed_site());
    let parameters = parameters(closure)?;
    let types: Vec<_> = parameters.iter().map(|parameter| &parameter.ty).collect();
    let mut translator = Translator::for_closure();
    let function = translator.function(&parameters, &closure.output, &closure.body)?;
    let (patterns, names, host, twin) =
        (&function.patterns, &function.twin_parameters, &function.host, &function.twin);
    let declarations = names.iter().zip(&types).map(|(name, ty)| {
        quote_spanned!(generated(ty.span())=> let #name = #p::twin::parameter::<#ty>();)
    });

    // The captures form a list, `(a, (b, ()))`, so that there can be any number of them.
    let (mut values, mut captured) = (quote!(()), quote!(()));
    for capture in translator.captures.iter().rev() {
        let (name, value) = (&capture.name, capture_value(capture));
        (values, captured) = (quote!((#value, #values)), quote!((#name, #captured)));
    }
    let mode = if closure.capture.is_some() { quote!(by_move) } else { quote!(by_reference) };
    if !translator.captures.is_empty() {
        values = quote!({ #[allow(unused_imports)] use #p::#mode::*; #values });
    }
    let (output, twin_lints) = (&closure.output, twin_lints());
    Ok(quote! {
        #p::closure(
            #values,
            #[inline(always)] |#captured, (#(#patterns,)*): (#(#types,)*)| #output { #host },
            #twin_lints |#captured| { #(#declarations)* #twin },
        )
    })
}

/// The parameters of a plain closure, all of which must have types.
pub fn parameters(closure: &ExprClosure) -> Result<Vec<&PatType>> {
    if let Some(token) = &closure.asyncness {
        return refuse(token, "device code cannot be `async`");
    }
    let typed = closure.inputs.iter().map(|input| match input {
        Pat::Type(typed) if matches!(*typed.ty, syn::Type::Reference(_)) => {
            refuse(&typed.ty, "elements are passed by value: remove the `&`")
        }
        Pat::Type(typed) => Ok(typed),
        _ => refuse(input, "this parameter needs a type, as in `|x: f32|`"),
    });
    typed.collect()
}

fn capture_value(capture: &Capture) -> TokenStream {
    let (place, span) = (&capture.place, generated(capture.place.span()));
    let p = private(span);
    let value = quote_spanned!(span=> #p::checked_capture(#place.capture_for_device()));
    let Some(called) = &capture.called_as else { return value };

    // `name(x)` calls either a variable or a `#[device_fn]`, and only the name resolver knows which.
    // Each `use` below imports what exists of a name in any namespace, so the last one hides the
    // function behind its module's `DEVICE_FN` if there is one, and leaves a variable alone.
    let mut name: Ident = called.clone();
    name.set_span(span);
    quote_spanned! {span=> {
        #[allow(unused_imports)]
        use #p::{nothing as __module, nothing::placeholder as #name};
        {
            #[allow(unused_imports)]
            use #name as __module;
            {
                #[allow(unused_imports)]
                use {__module::*, #p::nothing::DEVICE_FN, DEVICE_FN as #name};
                #value
            }
        }
    }}
}
