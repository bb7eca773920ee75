//! Calls of methods, associated functions, device functions and captured closures.

use proc_macro2::Ident;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprMethodCall, Path, PathArguments, Result};

use super::{Code, Translator, bare, desugar, is_capitalized, names, unzip, variable};
use crate::{generated, private, refuse};

impl Translator {
    pub(super) fn method_call(&mut self, call: &ExprMethodCall) -> Result<Code> {
        if call.method == "then_with" {
            return self.expr(&desugar::then_with(call)?);
        }
        let name = names::method(&call.method)?;
        if let Some(turbofish) = &call.turbofish {
            return refuse(turbofish, "this method takes no generic arguments: remove them");
        }
        let arguments = self.exprs([&*call.receiver].into_iter().chain(&call.args))?;
        Ok(Code::builtin(&name, call.method.span(), arguments))
    }

    pub(super) fn call(&mut self, call: &ExprCall) -> Result<Code> {
        let (callee, span) = (bare(&call.func), generated(call.func.span()));
        let name = variable(callee);
        let is_local = name.is_some_and(|name| self.local(name).is_some());
        let is_captured = self.function_name.is_none() && self.outside_place(callee).is_some();
        if let (Expr::Path(path), false) = (callee, is_local || is_captured) {
            if let Some(qself) = &path.qself {
                return refuse(
                    &qself.ty,
                    "write this call as `Type::function(..)`, or as a method",
                );
            }
            return self.path_call(&path.path, call);
        }
        let Code { host, twin, .. } = match self.outside_place(callee) {
            Some(place) => self.capture(place, name)?,
            None => self.expr(callee)?,
        };
        let ((hosts, twins), p) = (unzip(self.exprs(&call.args)?), private(span));
        let host = if is_captured {
            quote_spanned!(span=> #host.host((#(#hosts,)*)))
        } else {
            quote_spanned!(span=> #p::Call::call_with(#host, (#(#hosts,)*)))
        };
        Ok(Code::new(host, quote_spanned!(span=> #twin.twin((#(#twins,)*)))))
    }

    fn path_call(&mut self, path: &Path, call: &ExprCall) -> Result<Code> {
        let mut owner = path.clone();
        let last = owner.segments.pop().expect("a path has a segment").into_value();
        owner.segments.pop_punct();
        let (name, span) = (&last.ident, generated(path.span()));
        if is_capitalized(name) {
            if ["Some", "Ok", "Err"].iter().any(|variant| name == variant) {
                return refuse(name, "device code has no `Option` or `Result`: use `(bool, T)`");
            }
            let fields = call.args.iter().enumerate().map(|(index, value)| (index.into(), value));
            return self.construct(path, fields.collect(), None);
        }
        if (name == "size_of" || name == "align_of") && call.args.is_empty() {
            return Ok(Code::constant(quote_spanned!(span=> const { #call })));
        }
        let arguments = self.exprs(&call.args)?;
        match owner.segments.last().map(|segment| &segment.ident) {
            Some(ty)
                if is_capitalized(ty) || ty == "f16" || names::is_primitive(&ty.to_string()) =>
            {
                associated_call(&owner, name, arguments)
            }
            Some(module) if module == "cmp" && (name == "min" || name == "max") => {
                Ok(Code::builtin(&name.to_string(), name.span(), arguments))
            }
            _ if owner.segments.is_empty() && self.function_name.as_ref() == Some(name) => {
                refuse(name, "a device function cannot call itself: write a loop")
            }
            _ => {
                let (mut module, (hosts, twins)) = (path.clone(), unzip(arguments));
                module.segments.last_mut().expect("as above").arguments = PathArguments::None;
                let generics = &last.arguments;
                let twin = quote_spanned!(span=> #module::DEVICE_FN.twin #generics((#(#twins,)*)));
                self.callees.push(module);
                Ok(Code::new(quote_spanned!(span=> #path(#(#hosts),*)), twin))
            }
        }
    }
}

/// `ty::name(arguments)`.
fn associated_call(ty: &Path, name: &Ident, mut arguments: Vec<Code>) -> Result<Code> {
    let last = ty.segments.last().expect("a path has a segment");
    // A bare `Complex` is no type, so its parts' type is left to inference.
    let ty = match (last.ident.to_string().as_str(), &last.arguments) {
        ("Complex", PathArguments::None) => quote!(#ty<_>),
        _ => quote!(#ty),
    };
    if let Some(constructor) = names::constructor(&last.ident, name) {
        return Ok(Code::builtin(constructor, name.span(), arguments).with_type(ty));
    }
    let method = names::method(name)?;
    if let Some(receiver) = arguments.first_mut() {
        *receiver = receiver.clone().with_type(ty);
    }
    Ok(Code::builtin(&method, name.span(), arguments))
}
