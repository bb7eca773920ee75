//! Closures inside device code. The twin's is a closure over handles, and so is inlined at each call.

use proc_macro2::Ident;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Expr, ExprClosure, Pat, Result, ReturnType};

use super::{Code, Function, Translator, name_of, twin_name, twin_type};
use crate::{generated, private, refuse};

/// The names that an expression mentions, each time that it does.
#[derive(Default)]
pub(super) struct Mentions(pub Vec<Ident>);

impl Visit<'_> for Mentions {
    fn visit_expr(&mut self, expr: &Expr) {
        self.0.extend(name_of(expr).cloned());
        syn::visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        super::desugar::macro_call(call).iter().for_each(|expanded| self.visit_expr(expanded));
    }
}

impl Translator {
    pub(super) fn closure(&mut self, closure: &ExprClosure) -> Result<Code> {
        if let Some(token) = &closure.asyncness {
            return refuse(token, "device code cannot be `async`");
        }
        let split = |input: &Pat| match input {
            Pat::Type(typed) => ((*typed.pat).clone(), Some((*typed.ty).clone())),
            pattern => (pattern.clone(), None),
        };
        let (patterns, types): (Vec<_>, Vec<_>) = closure.inputs.iter().map(split).unzip();
        let result = match &closure.output {
            ReturnType::Type(_, ty) => Some(&**ty),
            ReturnType::Default => None,
        };
        let mut mentions = Mentions::default();
        closure.capture.iter().for_each(|_| mentions.visit_expr(&closure.body));
        let moved: Vec<_> =
            mentions.0.iter().filter(|name| self.is_local(name)).map(twin_name).collect();

        let Function { host, twin_parameters, twin, .. } =
            self.frame(patterns, result, &closure.body)?;
        let (ExprClosure { capture, inputs, output, .. }, span) =
            (closure, generated(closure.span()));
        let (p, types) =
            (private(span), types.iter().map(|ty| ty.as_ref().map_or(quote!(_), twin_type)));
        let result = result.map_or(quote!(_), twin_type);
        let mut twin = quote_spanned!(span=> move |#(#twin_parameters: #p::Val<#types>),*| -> #p::Val<#result> { #twin });
        if !moved.is_empty() {
            twin = quote_spanned!(span=> { #(let #moved = #moved.moved_copy();)* #twin });
        }
        Ok(Code::new(quote_spanned!(span=> #capture |#inputs| #output { #host }), twin))
    }
}
