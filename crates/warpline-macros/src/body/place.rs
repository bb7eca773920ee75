//! Variables, captures, fields and indices: naming them, borrowing them, and assigning to them.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Expr, ExprIndex, Result, UnOp};

use super::closure::Mentions;
use super::{Code, Translator, desugar, name_of, ungrouped};
use crate::{generated, private, refuse};

/// How a place is used. The host's indices that have to be worked out first go to `setup`.
#[derive(Default)]
struct Use {
    is_written: bool,
    /// Rust's own indexing lets an index read what it indexes, and `IndexMut` does not.
    hoists: bool,
    setup: TokenStream,
}

pub(super) fn is_place(expr: &Expr) -> bool {
    match ungrouped(expr) {
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => true,
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => false,
    }
}

/// The variable that a place is part of, and the indices on the way.
fn root<'a>(place: &'a Expr, indices: &mut Vec<&'a Expr>) -> &'a Expr {
    match ungrouped(place) {
        Expr::Field(field) => root(&field.base, indices),
        Expr::Unary(unary) if is_place(place) => root(&unary.expr, indices),
        Expr::Index(index) => {
            indices.push(&index.index);
            root(&index.expr, indices)
        }
        root => root,
    }
}

/// Whether one of a place's indices mentions the place's own variable.
fn reads_itself(place: &Expr) -> bool {
    let (mut indices, mut mentions) = (vec![], Mentions::default());
    let name = name_of(root(place, &mut indices));
    indices.iter().for_each(|index| mentions.visit_expr(index));
    name.is_some_and(|name| mentions.0.contains(name))
}

/// What an error calls the thing that is indexed.
fn description(base: &Expr) -> String {
    let text =
        ungrouped(base).to_token_stream().to_string().replace(' ', "").replace(".__read()", "");
    if text.len() > 40 { "an array".into() } else { format!("`{text}`") }
}

impl Translator {
    pub(super) fn read(&mut self, expr: &Expr) -> Result<Code> {
        let (Code { host, twin, .. }, span) = (self.place(expr)?, generated(expr.span()));
        Ok(match self.is_captured(expr) {
            true => Code::same(quote_spanned!(span=> #host.__opened())),
            false => Code::new(host, quote_spanned!(span=> #twin.read_value())),
        })
    }

    /// Names a place without copying it. Any other expression gives its value.
    pub(super) fn place(&mut self, expr: &Expr) -> Result<Code> {
        self.path_to(expr, &mut Use::default())
    }

    /// A place that may be borrowed mutably, and the host's statements that must come before it.
    pub(super) fn lendable(
        &mut self,
        expr: &Expr,
        is_written: bool,
    ) -> Result<(Code, TokenStream)> {
        let mut usage = Use { is_written, hoists: reads_itself(expr), ..Use::default() };
        Ok((self.path_to(expr, &mut usage)?, usage.setup))
    }

    fn path_to(&mut self, expr: &Expr, usage: &mut Use) -> Result<Code> {
        let (expr, span) = (ungrouped(expr), generated(expr.span()));
        if let Some(name) = name_of(expr).filter(|name| self.is_local(name)) {
            return Ok(self.local(name));
        }
        if let Some(capture) = self.captured(expr, false)? {
            return Ok(capture);
        }
        match expr {
            Expr::Path(path) => Ok(name_of(expr)
                .and_then(|name| self.maybe_constant(name))
                .unwrap_or_else(|| Code::constant(quote_spanned!(span=> (const { #path }))))),
            Expr::Field(field) => {
                let (Code { host, twin, .. }, member) =
                    (self.path_to(&field.base, usage)?, &field.member);
                let span = generated(member.span());
                Ok(Code::new(
                    quote_spanned!(span=> (#host).#member),
                    quote_spanned!(span=> (#twin).fields().#member),
                ))
            }
            Expr::Unary(unary) if is_place(expr) => {
                let Code { host, twin, .. } = self.path_to(&unary.expr, usage)?;
                Ok(Code::new(
                    quote_spanned!(span=> (*#host)),
                    quote_spanned!(span=> (#twin).target()),
                ))
            }
            Expr::Index(index) => self.element(index, usage),
            _ => self.expr(expr).map(|code| {
                let Code { host, twin, .. } = code;
                Code::new(quote_spanned!(span=> (#host)), quote_spanned!(span=> (#twin)))
            }),
        }
    }

    fn element(&mut self, index: &ExprIndex, usage: &mut Use) -> Result<Code> {
        let (Code { host, twin, .. }, indexed) =
            (self.path_to(&index.expr, usage)?, description(&index.expr));
        let (Code { host: host_at, twin: twin_at, .. }, span) =
            (self.expr(&index.index)?, generated(index.index.span()));
        let (p, is_written) = (private(span), usage.is_written);
        let mut host_at = quote_spanned!(span=> #p::Checked(#host_at, #indexed).__position());
        if usage.hoists {
            let name = self.temporary();
            usage.setup.extend(quote!(let #name = #host_at;));
            host_at = quote!(#name);
        }
        // The user's own span gives a failed check the user's line.
        let own = index.bracket_token.span.join();
        let twin_at = quote_spanned!(span=> (#twin_at).position());
        Ok(Code::new(
            quote_spanned!(own=> (#host)[#host_at]),
            quote_spanned!(own=> #twin.at::<#is_written, _, _>(#twin_at, #indexed)),
        ))
    }

    /// `&place` or `&mut place`.
    pub(super) fn borrow(&mut self, reference: &syn::ExprReference) -> Result<Code> {
        let (mutability, span) = (&reference.mutability, generated(reference.span()));
        let (Code { host, twin, .. }, setup) = match mutability {
            Some(_) => self.lendable(self.writable(&reference.expr)?, true)?,
            None => (self.place(&reference.expr)?, quote!()),
        };
        let (lent, host) = (
            Ident::new(if mutability.is_some() { "lent_mut" } else { "lent" }, span),
            quote_spanned!(span=> &#mutability #host),
        );
        Ok(Code::new(after(&setup, &host, span), quote_spanned!(span=> #twin.#lent())))
    }

    fn writable<'a>(&self, place: &'a Expr) -> Result<&'a Expr> {
        let root = root(place, &mut vec![]);
        if self.is_captured(root) {
            return refuse(
                root,
                "a capture is read-only: return the new value, or write through `iter_mut()` or `atomics()`",
            );
        }
        Ok(place)
    }

    /// `left = right`, or `left op= right`.
    pub(super) fn assign(
        &mut self,
        left: &Expr,
        operator: Option<(&str, Span)>,
        right: &Expr,
    ) -> Result<Code> {
        if let (Expr::Tuple(_) | Expr::Array(_) | Expr::Infer(_), None) =
            (ungrouped(left), operator)
        {
            return self.expr(&desugar::destructuring_assignment(ungrouped(left), right));
        }
        if matches!(root(left, &mut vec![]), Expr::Path(path) if path.path.get_ident().is_none_or(|name| crate::names::is_capitalized(name) && !self.is_local(name)))
        {
            return refuse(left, "only a `let mut` variable, or a part of one, can be assigned");
        }
        // As in Rust, the value is evaluated first, and then each index, once.
        let (Code { host: host_value, twin: twin_value, .. }, span) =
            (self.expr(right)?, generated(right.span()));
        let (Code { host, twin, .. }, setup) = self.lendable(self.writable(left)?, true)?;
        let (mut value, p) = (self.temporary(), private(span));
        value.set_span(span);
        let (host, twin) = match operator {
            // With nothing to come between, the value is coerced as in Rust.
            None if setup.is_empty() => {
                let twin = quote_spanned!(span=> { let #value = #twin_value; #twin.set(#value) });
                return Ok(Code::new(quote_spanned!(span=> #host = #host_value), twin));
            }
            None => {
                (quote_spanned!(span=> #host = #value), quote_spanned!(span=> #twin.set(#value)))
            }
            Some((name, own)) => {
                let (name, call) = (Ident::new(name, span), quote_spanned!(own=> .__assign()));
                (
                    quote_spanned!(generated(left.span())=> #p::Operands(#p::op::#name, &mut #host, #value) #call),
                    quote_spanned!(span=> #p::Twins(#p::op::#name, #twin.lent_mut(), #value) #call),
                )
            }
        };
        Ok(Code::new(
            quote_spanned!(span=> match (#host_value) { #value => { #setup #host; } }),
            quote_spanned!(span=> { let #value = #twin_value; #twin }),
        ))
    }
}

/// `value`, after the statements `setup`.
pub(super) fn after(setup: &TokenStream, value: &TokenStream, span: Span) -> TokenStream {
    if setup.is_empty() { value.clone() } else { quote_spanned!(span=> ({ #setup #value })) }
}
