//! Keeps the first release's closures compiling.
//!
//! That release ignored `&` and `*`, and its `for` loops gave values where Rust's give references, so
//! it took code that Rust does not. A body that uses only its grammar is rewritten here to Rust that
//! means the same. Any other body has Rust's references.

use proc_macro2::Ident;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, ExprMethodCall, Pat, Stmt, Type, UnOp, parse_quote_spanned};

use crate::{generated, names};

/// Whether a signature's types and a body are all in the first grammar.
pub fn is_first_grammar<'a>(types: impl IntoIterator<Item = &'a Type>, body: &Expr) -> bool {
    let mut grammar = Grammar { is_first: true };
    types.into_iter().for_each(|ty| grammar.visit_type(ty));
    grammar.visit_expr(body);
    grammar.is_first
}

struct Grammar {
    is_first: bool,
}

impl<'a> Visit<'a> for Grammar {
    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::ForLoop(repeat) => {
                let (source, _, step) = loop_source(&repeat.expr);
                self.is_first &= !matches!(source, Expr::MethodCall(_));
                let parts = match source {
                    Expr::Range(range) => [range.start.as_deref(), range.end.as_deref(), step],
                    _ => [Some(source), None, step],
                };
                parts.into_iter().flatten().for_each(|part| self.visit_expr(part));
                self.visit_pat(&repeat.pat);
                return self.visit_block(&repeat.body);
            }
            Expr::MethodCall(call) if call.method == "then_with" => {
                self.visit_expr(&call.receiver);
                return call.args.iter().for_each(|next| visit::visit_expr(self, next));
            }
            Expr::MethodCall(call) => self.is_first &= names::is_of_first_release(&call.method),
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_)) => {
                self.is_first &= ![&binary.left, &binary.right]
                    .iter()
                    .any(|side| matches!(***side, Expr::Let(_)));
            }
            Expr::Range(range) => self.is_first &= range.start.is_none() && range.end.is_none(),
            Expr::Index(index) => self.is_first &= !matches!(*index.index, Expr::Range(_)),
            Expr::Reference(reference) => self.is_first &= reference.mutability.is_none(),
            Expr::Lit(literal) => self.is_first &= !matches!(literal.lit, syn::Lit::ByteStr(_)),
            Expr::Closure(_) | Expr::Try(_) => self.is_first = false,
            Expr::Const(_) => return,
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_ident(&mut self, name: &'a Ident) {
        self.is_first &= !names::is_among(name, "Some None Ok Err Option Iterator");
    }

    fn visit_type_reference(&mut self, reference: &'a syn::TypeReference) {
        self.is_first &=
            reference.mutability.is_none() && matches!(*reference.elem, Type::Slice(_));
    }

    fn visit_local_init(&mut self, initial: &'a syn::LocalInit) {
        self.is_first &= initial.diverge.is_none();
        self.visit_expr(&initial.expr);
    }

    fn visit_pat_ident(&mut self, binding: &'a syn::PatIdent) {
        self.is_first &= binding.by_ref.is_none()
            && !matches!(binding.subpat.as_ref(), Some((_, rest)) if matches!(**rest, Pat::Rest(_)));
        visit::visit_pat_ident(self, binding);
    }

    fn visit_item(&mut self, _: &'a syn::Item) {}
}

/// `expr` without parentheses, `&` and `*`.
fn bare(expr: &Expr) -> &Expr {
    match crate::body::ungrouped(expr) {
        Expr::Reference(inner) => bare(&inner.expr),
        Expr::Unary(inner) if matches!(inner.op, UnOp::Deref(_)) => bare(&inner.expr),
        expr => expr,
    }
}

/// What a `for` loop goes over, whether it is reversed, and its step.
fn loop_source(mut source: &Expr) -> (&Expr, bool, Option<&Expr>) {
    let mut peel = |name: &str| match bare(source) {
        Expr::MethodCall(call) if call.method == name => {
            source = &call.receiver;
            Some(call)
        }
        _ => None,
    };
    let (step, is_reversed) =
        (peel("step_by").and_then(|call| call.args.first()), peel("rev").is_some());
    for name in ["copied", "iter", "into_iter"] {
        peel(name);
    }
    (bare(source), is_reversed, step)
}

/// Rewrites a body of the first grammar, with its parameters' patterns.
#[derive(Default)]
pub struct Erase {
    /// The variables whose type nothing has said yet.
    open: Vec<Ident>,
}

impl Erase {
    /// Whether `expr` is a number whose type a later use decides, so that Rust finds no method on it.
    fn is_open(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::MethodCall(call) => call.method == "into",
            Expr::Cast(cast) => matches!(*cast.ty, Type::Infer(_)),
            Expr::Path(path) => self.open.iter().any(|name| path.path.is_ident(name)),
            _ => false,
        }
    }

    fn method_call(&mut self, call: &mut ExprMethodCall) -> Option<Expr> {
        let (is_open, span) = (
            [&*call.receiver].into_iter().chain(call.args.first()).map(|side| self.is_open(side)),
            generated(call.span()),
        );
        let is_open: Vec<_> = is_open.collect();
        self.visit_expr_mut(&mut call.receiver);
        call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        let ExprMethodCall { receiver, method, args, .. } = call;
        match (names::is_comparison(method), args.first_mut(), &is_open[..]) {
            (true, Some(other), [true, _] | [_, true]) => Some(parse_quote_spanned! {span=> {
                let __both = ::warpline::__private::compat::alike(#receiver, #other);
                <_>::#method(&__both.0, &__both.1)
            }}),
            (true, Some(other), _) => {
                *other = parse_quote_spanned!(generated(other.span())=> &(#other));
                None
            }
            (.., [true, ..]) => Some(parse_quote_spanned!(span=> <_>::#method(#receiver, #args))),
            _ => None,
        }
    }
}

impl VisitMut for Erase {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let span = generated(expr.span());
        match expr {
            Expr::Reference(reference) => {
                let target = &mut reference.expr;
                self.visit_expr_mut(target);
                *expr = parse_quote_spanned!(span=> (#target));
            }
            Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr: target, .. }) => {
                self.visit_expr_mut(target);
                *expr = parse_quote_spanned!(span=> (#target).__read());
            }
            Expr::Assign(syn::ExprAssign { left, .. }) => {
                **left = without_stars(left);
                visit_mut::visit_expr_mut(self, expr);
            }
            Expr::Binary(binary) if crate::body::assigns(&binary.op) => {
                *binary.left = without_stars(&binary.left);
                visit_mut::visit_expr_mut(self, expr);
            }
            // Numbers have these operators for references too, and a user's type may have only those.
            Expr::Binary(binary)
                if matches!(
                    binary.op,
                    BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_)
                ) =>
            {
                for side in [&mut binary.left, &mut binary.right] {
                    match &mut **side {
                        Expr::Reference(lent) => self.visit_expr_mut(&mut lent.expr),
                        side => self.visit_expr_mut(side),
                    }
                }
            }
            Expr::ForLoop(repeat) => {
                let (source, is_reversed, step) = loop_source(&repeat.expr);
                let (mut source, mut step) = (source.clone(), step.cloned());
                self.visit_expr_mut(&mut source);
                step.iter_mut().for_each(|step| self.visit_expr_mut(step));
                let values = (!matches!(source, Expr::Range(_)))
                    .then(|| quote::quote_spanned!(span=> .__values()));
                let (rev, step) =
                    (is_reversed.then(|| quote::quote_spanned!(span=> .rev())), step.iter());
                *repeat.expr =
                    parse_quote_spanned!(span=> (#source) #values #rev #(.step_by(#step))*);
                self.visit_pat_mut(&mut repeat.pat);
                self.visit_block_mut(&mut repeat.body);
            }
            Expr::MethodCall(call) => {
                if let Some(rewritten) = self.method_call(call) {
                    *expr = rewritten;
                }
            }
            Expr::Call(call) => {
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
                let is_comparison = matches!(&*call.func, Expr::Path(path)
                    if path.path.segments.len() > 1 && path.path.segments.last().is_some_and(|last| names::is_comparison(&last.ident)));
                if is_comparison && crate::body::is_associated(&call.func) {
                    call.args
                        .iter_mut()
                        .for_each(|side| *side = parse_quote_spanned!(span=> &(#side)));
                }
                *call.func = bare(&call.func).clone();
            }
            Expr::Macro(call) => {
                if let Ok(Some(expanded)) = crate::body::matches_macro(&call.mac) {
                    *expr = expanded;
                    self.visit_expr_mut(expr);
                }
            }
            Expr::Const(_) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        let declared = match statement {
            Stmt::Local(syn::Local { pat: Pat::Ident(binding), init: Some(initial), .. }) => {
                Some((binding.ident.clone(), self.is_open(&initial.expr)))
            }
            Stmt::Item(_) => return,
            _ => None,
        };
        visit_mut::visit_stmt_mut(self, statement);
        self.open.extend(declared.filter(|(_, is_open)| *is_open).map(|(name, _)| name));
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        visit_mut::visit_pat_mut(self, pattern);
        match pattern {
            Pat::Reference(reference) => *pattern = (*reference.pat).clone(),
            Pat::Ident(binding) => self.open.retain(|name| *name != binding.ident),
            _ => {}
        }
    }

    fn visit_type_mut(&mut self, _: &mut Type) {}
}

/// A place that is assigned to.
fn without_stars(place: &Expr) -> Expr {
    let mut place = bare(place).clone();
    match &mut place {
        Expr::Field(syn::ExprField { base, .. })
        | Expr::Index(syn::ExprIndex { expr: base, .. }) => **base = without_stars(base),
        Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
            elems.iter_mut().for_each(|part| *part = without_stars(part));
        }
        _ => {}
    }
    place
}
