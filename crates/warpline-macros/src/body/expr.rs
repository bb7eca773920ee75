//! Expressions that compute a value.

use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    BinOp, Expr, ExprBinary, ExprCast, ExprStruct, Lit, Member, Path, Result, UnOp,
    parse_quote_spanned,
};

use super::{Code, Translator, bare, desugar, names, unzip};
use crate::{generated, private, refuse};

impl Translator {
    pub(super) fn expr(&mut self, expr: &Expr) -> Result<Code> {
        let expr = bare(expr);
        match expr {
            Expr::Lit(literal) => match &literal.lit {
                Lit::Int(_) | Lit::Float(_) | Lit::Bool(_) | Lit::Byte(_) => {
                    Ok(Code::constant(expr))
                }
                _ => refuse(expr, "device code has no text: use bytes, such as `b'a'`"),
            },
            Expr::Unary(_) if is_number(expr) => Ok(Code::constant(expr)),
            Expr::Const(_) => Ok(Code::constant(expr)),
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => self.read(expr),
            Expr::Unary(unary) => {
                let name = if matches!(unary.op, UnOp::Neg(_)) { "neg" } else { "not" };
                Ok(Code::builtin(name, unary.op.span(), self.exprs([&*unary.expr])?))
            }
            Expr::Binary(binary) => self.binary(binary),
            Expr::Assign(assign) => self.assign(&assign.left, None, &assign.right),
            Expr::Cast(cast) => self.cast(cast),
            Expr::Tuple(tuple) if tuple.elems.is_empty() => Ok(Code::unit()),
            Expr::Tuple(tuple) => {
                let ((hosts, twins), span) =
                    (unzip(self.exprs(&tuple.elems)?), generated(expr.span()));
                let p = private(span);
                let twin = quote_spanned!(span=> #p::twin::tuple((#(#twins,)*)));
                Ok(Code::new(quote_spanned!(span=> (#(#hosts,)*)), twin))
            }
            Expr::Array(array) => {
                let ((hosts, twins), span) =
                    (unzip(self.exprs(&array.elems)?), generated(expr.span()));
                let p = private(span);
                let twin = quote_spanned!(span=> #p::twin::array([#(#twins),*]));
                Ok(Code::new(quote_spanned!(span=> [#(#hosts),*]), twin))
            }
            Expr::Repeat(repeat) => {
                let (Code { host, twin, .. }, len) = (self.expr(&repeat.expr)?, &repeat.len);
                let twin = quote!(::warpline::__private::twin::repeat(#twin, [(); #len]));
                Ok(Code::new(quote!([#host; #len]), twin))
            }
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Macro(call) => self.expr(&desugar::macro_call(&call.mac)?),
            Expr::Block(block) => self.labeled_block(block),
            Expr::If(branch) => self.branch(branch),
            Expr::Match(choice) => self.choice(choice),
            Expr::Loop(repeat) => self.repeat(repeat.label.as_ref(), &repeat.body),
            Expr::While(repeat) => self.expr(&desugar::while_loop(repeat)),
            Expr::ForLoop(repeat) => self.expr(&desugar::for_loop(repeat)?),
            Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) => self.jump(expr),
            _ => refuse(expr, refusal(expr)),
        }
    }

    fn binary(&mut self, binary: &ExprBinary) -> Result<Code> {
        let ExprBinary { left, op, right, .. } = binary;
        let span = generated(op.span());
        if let Some(binding) =
            [left, right].into_iter().find(|side| matches!(***side, Expr::Let(_)))
        {
            return refuse(binding, refusal(binding));
        }
        let (name, assigns) = match op {
            BinOp::And(_) => {
                return self
                    .expr(&parse_quote_spanned!(span=> if (#left) { (#right) } else { false }));
            }
            BinOp::Or(_) => {
                return self
                    .expr(&parse_quote_spanned!(span=> if (#left) { true } else { (#right) }));
            }
            _ => names::operator(op)?,
        };
        if assigns {
            return self.assign(left, Some((name, op.span())), right);
        }
        Ok(Code::builtin(name, op.span(), self.exprs([&**left, &**right])?))
    }

    fn cast(&mut self, cast: &ExprCast) -> Result<Code> {
        let ExprCast { expr, ty, .. } = cast;
        let name = quote!(#ty).to_string();
        if name == "bool" {
            return refuse(ty, "`as` makes no `bool`: compare, as in `x != 0`");
        }
        if name == "u128" || name == "i128" {
            return refuse(ty, "device code has no 128-bit integers: keep two `u64` halves");
        }
        // A literal takes its type from the cast, as in `3_000_000_000 as u64`.
        if is_number(expr) && names::is_primitive(&name) {
            return Ok(Code::constant(cast));
        }
        Ok(Code::builtin("cast", cast.as_token.span, self.exprs([&**expr])?).with_type(ty))
    }

    fn struct_literal(&mut self, literal: &ExprStruct) -> Result<Code> {
        let fields = literal.fields.iter().map(|field| (field.member.clone(), &field.expr));
        self.construct(&literal.path, fields.collect(), literal.rest.as_deref())
    }

    /// `path { member: value, ..rest }`.
    pub(super) fn construct(
        &mut self,
        path: &Path,
        fields: Vec<(Member, &Expr)>,
        rest: Option<&Expr>,
    ) -> Result<Code> {
        let (members, values): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
        let (hosts, twins) = unzip(self.exprs(values)?);
        let (host_rest, twin_rest) = unzip(self.exprs(rest)?);
        let names: Vec<_> = members.iter().map(|_| self.temporary()).collect();
        let rest: Vec<_> = twin_rest.iter().map(|_| self.temporary()).collect();
        let span = generated(path.span());
        let p = private(span);
        let host = quote_spanned!(span=> (#path { #(#members: #hosts,)* #(..#host_rest)* }));
        let twin = quote_spanned! {span=> {
            #(let #names = #twins;)*
            #(let #rest = #twin_rest;)*
            let whole =
                #p::twin::slot_like(|| #path { #(#members: #names.never(),)* #(..#rest.never())* });
            #(whole.set(#rest);)*
            #(whole.field(|whole| &whole.#members).set(#names);)*
            whole
        }};
        Ok(Code::new(host, twin))
    }
}

/// Whether `expr` is a literal number, with or without a minus sign.
fn is_number(expr: &Expr) -> bool {
    match expr {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Int(_) | Lit::Float(_)),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Neg(_)) && is_number(&unary.expr),
        Expr::Paren(inner) => is_number(&inner.expr),
        Expr::Group(inner) => is_number(&inner.expr),
        _ => false,
    }
}

fn refusal(expr: &Expr) -> &'static str {
    match expr {
        Expr::Closure(_) => {
            "device code cannot define a closure: make it with `func!` outside, and call it here"
        }
        Expr::Reference(_) | Expr::RawAddr(_) => {
            "device code has no `&mut` or pointers: pass the value, and assign the result"
        }
        Expr::Range(_) => "a range can only drive a `for` loop: keep its two ends as numbers",
        Expr::Try(_) => "device code has no `Option` or `Result`: test with `if`, and `return`",
        Expr::Unsafe(_) => "device code has no `unsafe`: wrap hand-written C with `c_func!`",
        Expr::Let(_) => "device code has no `let` chains: nest an `if let`, or use `match`",
        _ => "device code cannot do this: compute it outside, and capture the result",
    }
}
