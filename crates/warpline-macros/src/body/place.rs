//! Variables, captures, fields and indices: reading them, and assigning to them.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Result};

use super::{Capture, Code, Translator, bare, desugar, origin, variable};
use crate::{generated, private, refuse};

impl Translator {
    pub(super) fn read(&mut self, expr: &Expr) -> Result<Code> {
        let (Code { host, twin, .. }, can_change) = self.place(expr)?;
        Ok(Code::new(host, if can_change { quote!(#twin.load()) } else { twin }))
    }

    /// Names a place without copying it, and says whether it is part of a variable.
    fn place(&mut self, expr: &Expr) -> Result<(Code, bool)> {
        let (expr, span) = (bare(expr), generated(expr.span()));
        if let Some(place) = self.outside_place(expr) {
            return Ok((self.capture(place, None)?, false));
        }
        if let Some(name) = variable(expr) {
            let is_variable = self.local(name).is_some_and(|local| local.is_variable);
            return Ok((Code::new(quote!(#name), quote!(#name)), is_variable));
        }
        match expr {
            Expr::Path(path) => Ok((Code::constant(quote_spanned!(span=> const { #path })), false)),
            Expr::Field(field) => {
                let (base, can_change) = self.place(&field.base)?;
                Ok((project(base, &field.member), can_change))
            }
            Expr::Index(index) => {
                if matches!(bare(&index.index), Expr::Range(_)) {
                    return refuse(
                        &index.index,
                        "device code cannot slice: add an offset to each index",
                    );
                }
                let (Code { host, twin, .. }, can_change) = self.place(&index.expr)?;
                let (Code { host: host_at, twin: twin_at, .. }, p) =
                    (self.expr(&index.index)?, private(span));
                let host = quote_spanned!(span=> (*#p::Indexed::at(&#host, #host_at)));
                let twin = quote_spanned!(span=> #p::twin::at(#twin, #twin_at));
                Ok((Code::new(host, twin), can_change))
            }
            _ => Ok((self.expr(expr)?, false)),
        }
    }

    /// `expr`, if it is a variable from outside the body, or a path of fields on one.
    pub(super) fn outside_place(&self, expr: &Expr) -> Option<TokenStream> {
        if let Expr::Field(field) = bare(expr) {
            let (base, dot, member) =
                (self.outside_place(&field.base)?, field.dot_token, &field.member);
            return Some(quote!(#base #dot #member));
        }
        variable(expr).filter(|name| self.local(name).is_none()).map(Ident::to_token_stream)
    }

    pub(super) fn capture(
        &mut self,
        place: TokenStream,
        called_as: Option<&Ident>,
    ) -> Result<Code> {
        if self.function_name.is_some() {
            let message =
                "no such variable here: pass it as an argument, or name a constant in capitals";
            return refuse(place, message);
        }
        let identity = |place: &TokenStream| (place.to_string(), origin(place));
        let (span, wanted) = (generated(place.span()), identity(&place));
        let known = self.captures.iter().position(|capture| identity(&capture.place) == wanted);
        let index = known.unwrap_or_else(|| {
            let name = self.temporary();
            self.captures.push(Capture { place, name, called_as: None });
            self.captures.len() - 1
        });
        let capture = &mut self.captures[index];
        capture.called_as = capture.called_as.take().or(called_as.cloned());
        let mut name = capture.name.clone();
        name.set_span(span);
        Ok(Code::new(quote!(#name), quote!(#name)))
    }

    /// `left = right`, or `left op= right`.
    pub(super) fn assign(
        &mut self,
        left: &Expr,
        operator: Option<(&str, Span)>,
        right: &Expr,
    ) -> Result<Code> {
        if let (Expr::Tuple(_) | Expr::Array(_) | Expr::Infer(_), None) = (bare(left), operator) {
            return self.expr(&desugar::destructuring_assignment(bare(left), right));
        }
        // As in Rust, the value is evaluated first, and then each index, once.
        let mut setup = Code::new(quote!(), quote!());
        let mut value = self.evaluate_first(right, &mut setup)?;
        let Code { host: host_place, twin: twin_place, .. } = self.target(left, &mut setup)?;
        let place = self.temporary();
        if let Some((name, span)) = operator {
            let old = Code::new(host_place.clone(), quote!(#place));
            value = Code::builtin(name, span, vec![old, value]);
        }
        let (Code { host: host_setup, twin: twin_setup, .. }, Code { host, twin, .. }) =
            (setup, value);
        let span = generated(right.span());
        Ok(Code::new(
            quote_spanned!(span=> { #host_setup #host_place = #host; }),
            quote_spanned!(span=> { #twin_setup let #place = #twin_place; #place.set(#twin) }),
        ))
    }

    /// Adds the evaluation of `expr` to `setup`, and returns the variable that holds the result.
    fn evaluate_first(&mut self, expr: &Expr, setup: &mut Code) -> Result<Code> {
        let (Code { host, twin, .. }, mut name) = (self.expr(expr)?, self.temporary());
        name.set_span(generated(expr.span()));
        setup.host.extend(quote!(let #name = #host;));
        setup.twin.extend(quote!(let #name = #twin;));
        Ok(Code::new(quote!(#name), quote!(#name)))
    }

    fn target(&mut self, expr: &Expr, setup: &mut Code) -> Result<Code> {
        let (expr, span) = (bare(expr), generated(expr.span()));
        match expr {
            Expr::Field(field) => Ok(project(self.target(&field.base, setup)?, &field.member)),
            Expr::Index(index) => {
                let Code { host, twin, .. } = self.target(&index.expr, setup)?;
                let (at, p) = (self.evaluate_first(&index.index, setup)?.host, private(span));
                Ok(Code::new(
                    quote_spanned!(span=> (*#p::at_mut(&mut #host, #at))),
                    quote_spanned!(span=> #p::twin::at(#twin, #at)),
                ))
            }
            _ => match variable(expr) {
                Some(name) if self.local(name).is_some() => {
                    Ok(Code::new(quote!(#name), quote!(#name)))
                }
                Some(name) => refuse(
                    name,
                    "a capture is read-only: return the new value, or write through `atomics()`",
                ),
                None => {
                    refuse(expr, "only a `let mut` variable, or a part of one, can be assigned")
                }
            },
        }
    }
}

fn project(Code { host, twin, .. }: Code, member: &syn::Member) -> Code {
    let span = generated(member.span());
    Code::new(
        quote_spanned!(span=> (#host).#member),
        quote_spanned!(span=> (#twin).field(|whole| &whole.#member)),
    )
}
