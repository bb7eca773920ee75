//! Rewrites the larger constructs as smaller ones, before either translation.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{
    Expr, ExprForLoop, ExprIf, ExprLet, ExprMethodCall, ExprRange, ExprWhile, Macro, Pat,
    RangeLimits, Result, Token, parse_quote_spanned,
};

use super::bare;
use crate::{generated, refuse};

pub(super) fn while_loop(repeat: &ExprWhile) -> Expr {
    let ExprWhile { label, cond, body, .. } = repeat;
    parse_quote_spanned!(generated(cond.span())=> #label loop { if #cond #body else { break } })
}

pub(super) fn if_let(branch: &ExprIf, ExprLet { pat, expr, .. }: &ExprLet) -> Expr {
    let then = &branch.then_branch;
    let otherwise = branch.else_branch.as_ref().map(|(_, block)| block);
    parse_quote_spanned!(generated(expr.span())=> match #expr { #pat => #then, _ => { #otherwise } })
}

pub(super) fn for_loop(repeat: &ExprForLoop) -> Result<Expr> {
    let ExprForLoop { label, pat, body, .. } = repeat;
    let (mut source, span) = (bare(&repeat.expr), generated(repeat.expr.span()));
    let step = peel(&mut source, "step_by").and_then(|call| call.args.first());
    let is_reversed = peel(&mut source, "rev").is_some();
    if let Expr::Range(range) = source {
        let body = quote_spanned!(span=> let #pat = __current; #body);
        return range_loop(range, is_reversed, step, &quote!(#label), &body);
    }
    for name in ["copied", "iter", "into_iter"] {
        peel(&mut source, name);
    }
    if let Expr::MethodCall(call) = source {
        let message = "`for` takes a range, an array or a slice, then `.rev()`, then `.step_by(n)`: \
                       loop over the indices for anything else";
        return refuse(&call.method, message);
    }
    let range = parse_quote_spanned!(span=> 0..__items.len());
    let body = quote_spanned!(span=> let #pat = __items[__current]; #body);
    let repeat = range_loop(&range, is_reversed, step, &quote!(#label), &body)?;
    Ok(parse_quote_spanned!(span=> { let __items = #source; #repeat }))
}

/// If `expr` is a call of the method `name`, replaces it by its receiver.
fn peel<'a>(expr: &mut &'a Expr, name: &str) -> Option<&'a ExprMethodCall> {
    let Expr::MethodCall(call) = *expr else { return None };
    (call.method == name).then(|| {
        *expr = bare(&call.receiver);
        call
    })
}

/// Runs `body` with `__current` set to each number. The counter moves first, so `continue` works.
fn range_loop(
    range: &ExprRange,
    is_reversed: bool,
    step: Option<&Expr>,
    label: &TokenStream,
    body: &TokenStream,
) -> Result<Expr> {
    let (Some(start), Some(end)) = (&range.start, &range.end) else {
        return refuse(range, "this range needs both ends: or count in a `loop`");
    };
    let span = generated(range.span());
    let is_closed = matches!(range.limits, RangeLimits::Closed(_));
    if !is_closed && !is_reversed && step.is_none() {
        return Ok(parse_quote_spanned! {span=> {
            let mut __next = #start;
            let __end = #end;
            #label loop {
                let __current = __next;
                if __current < __end {
                    __next = __next.__forward(1);
                    #body
                } else {
                    break;
                }
            }
        }});
    }
    let step = step.map_or(quote!(1), |step| quote!(#step));
    // The test of `__current` is what spares `slice[__current]` its bounds check.
    let (any, last, in_range) = if is_closed {
        (quote!(<=), quote_spanned!(span=> __end), quote!())
    } else {
        (
            quote!(<),
            quote_spanned!(span=> __end.__back(1)),
            quote_spanned!(span=> & (__current < __end)),
        )
    };
    let [from, to, advance] = if is_reversed {
        ["__last", "__start", "__back"]
    } else {
        ["__start", "__last", "__forward"]
    }
    .map(|name| Ident::new(name, span));
    Ok(parse_quote_spanned! {span=> {
        let __start = #start;
        let __end = #end;
        let __step: usize = #step;
        (__step > 0).__require();
        let __last = #last;
        let mut __next = #from;
        let mut __more = __start #any __end;
        #label loop {
            let __current = __next;
            if __more #in_range {
                __more = __next.abs_diff(#to) as u64 >= __step as u64;
                __next = __next.#advance(__step);
                #body
            } else {
                break;
            }
        }
    }})
}

/// `(a, b) = right`.
pub(super) fn destructuring_assignment(left: &Expr, right: &Expr) -> Expr {
    fn pattern(left: &Expr, assignments: &mut Vec<TokenStream>) -> TokenStream {
        match bare(left) {
            Expr::Tuple(tuple) => {
                let parts = tuple.elems.iter().map(|part| pattern(part, assignments));
                quote!((#(#parts,)*))
            }
            Expr::Array(array) => {
                let parts = array.elems.iter().map(|part| pattern(part, assignments));
                quote!([#(#parts),*])
            }
            Expr::Infer(_) | Expr::Range(_) => quote!(#left),
            _ => {
                let name = Ident::new(&format!("__part{}", assignments.len()), Span::mixed_site());
                assignments.push(quote!(#left = #name;));
                quote!(#name)
            }
        }
    }
    let mut assignments = vec![];
    let pattern = pattern(left, &mut assignments);
    parse_quote_spanned!(generated(left.span())=> { let #pattern = #right; #(#assignments)* })
}

/// `order.then_with(|| next)`.
pub(super) fn then_with(call: &ExprMethodCall) -> Result<Expr> {
    let (order, span) = (&call.receiver, generated(call.method.span()));
    match call.args.first() {
        Some(Expr::Closure(next)) if next.inputs.is_empty() && call.args.len() == 1 => {
            let next = &next.body;
            Ok(parse_quote_spanned! {span=> {
                let __order = #order;
                if __order.is_eq() { (#next) } else { __order }
            }})
        }
        _ => refuse(&call.args, "write the closure in place: `then_with(|| a.cmp(&b))`"),
    }
}

pub(super) fn macro_call(call: &Macro) -> Result<Expr> {
    if call.path.segments.last().is_none_or(|last| last.ident != "matches") {
        let message = "the only macro in device code is `matches!`: write a `#[device_fn]`, \
                       and print or assert on the host";
        return refuse(&call.path, message);
    }
    call.parse_body_with(|input: ParseStream| {
        let subject: Expr = input.parse()?;
        input.parse::<Token![,]>()?;
        let pattern = Pat::parse_multi_with_leading_vert(input)?;
        let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<Expr>());
        let guard = guard.transpose()?.map(|guard| quote!(if #guard));
        input.parse::<Option<Token![,]>>()?;
        let span = generated(call.span());
        Ok(parse_quote_spanned!(span=> match (#subject) { #pattern #guard => true, _ => false }))
    })
}
