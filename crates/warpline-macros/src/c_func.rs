//! `c_func!`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Expr, ExprClosure, Pat, Result, ReturnType, Token};

use crate::{closure, refuse};

pub struct Input {
    host: ExprClosure,
    text: Expr,
}

impl Parse for Input {
    fn parse(input: ParseStream) -> Result<Self> {
        let host = input.parse()?;
        input.parse::<Token![,]>()?;
        let text = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        Ok(Self { host, text })
    }
}

pub fn expand(Input { host, text }: &Input) -> Result<TokenStream> {
    let parameters = closure::parameters(host)?;
    let ReturnType::Type(_, output) = &host.output else {
        return refuse(host.or2_token, "C needs the result's type: write `-> f32 { ... }`");
    };
    let names = parameters.iter().map(|parameter| match &*parameter.pat {
        Pat::Ident(binding) => Ok(binding.ident.unraw().to_string()),
        pattern => refuse(pattern, "C needs a plain name for this parameter"),
    });
    let names = names.collect::<Result<Vec<_>>>()?;
    let patterns = parameters.iter().map(|parameter| &parameter.pat);
    let types: Vec<_> = parameters.iter().map(|parameter| &parameter.ty).collect();
    let (body, text) = (&host.body, crate::body::ungrouped(text));
    let place = text.span().unwrap();
    let ((file, line), text) = match text {
        Expr::Lit(_) => ((place.file(), place.line()), quote!(#text)),
        _ => (
            (format!("the text of {}:{}", place.file(), place.line()), 1),
            quote!(::warpline::__private::MadeText::new(#text)),
        ),
    };
    Ok(quote! {
        ::warpline::__private::c_function(
            |(#(#patterns,)*): (#(#types,)*)| -> #output #body,
            || ::warpline::__private::CText {
                parameters: ::std::vec![#((#names, <#types as ::warpline::Element>::layout())),*],
                file: #file,
                line: #line,
            },
            #text,
        )
    })
}
