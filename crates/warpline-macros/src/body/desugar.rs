//! Rewrites the larger constructs as smaller ones, before either translation.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{
    Expr, ExprTry, ExprWhile, Lit, LitStr, Macro, Pat, Result, Stmt, Token, Type,
    parse_quote_spanned,
};

use super::ungrouped;
use crate::{generated, refuse};

pub(super) fn while_loop(repeat: &ExprWhile) -> Expr {
    let ExprWhile { label, cond, body, .. } = repeat;
    parse_quote_spanned!(generated(cond.span())=> #label loop { if #cond #body else { break } })
}

/// `option?`.
pub(super) fn attempt(ExprTry { expr, question_token, .. }: &ExprTry) -> Expr {
    parse_quote_spanned! {generated(question_token.span)=> match (#expr) {
        ::core::option::Option::Some(__some) => __some,
        ::core::option::Option::None => return ::core::option::Option::None,
    }}
}

/// `value` where a `ty` is expected. If that is a slice, Rust makes one of each array that it ends in.
pub(super) fn coerced(value: &Expr, ty: Option<&Type>) -> Expr {
    fn tail(block: &mut syn::Block, name: &Ident) {
        if let Some(Stmt::Expr(value, None)) = block.stmts.last_mut() {
            each_end(value, name);
        }
    }
    fn each_end(value: &mut Expr, name: &Ident) {
        match value {
            Expr::Block(block) => tail(&mut block.block, name),
            Expr::Match(choice) => {
                choice.arms.iter_mut().for_each(|arm| each_end(&mut arm.body, name))
            }
            Expr::If(branch) => {
                tail(&mut branch.then_branch, name);
                branch.else_branch.iter_mut().for_each(|(_, otherwise)| each_end(otherwise, name));
            }
            _ => *value = parse_quote_spanned!(name.span()=> #name!(#value)),
        }
    }
    let mut value = value.clone();
    if let Some(Type::Reference(reference)) = ty
        && let Type::Slice(_) = *reference.elem
    {
        let name = if reference.mutability.is_some() { "__slice_mut" } else { "__slice" };
        each_end(&mut value, &Ident::new(name, Span::mixed_site()));
    }
    value
}

/// `(a, b) = right`.
pub(super) fn destructuring_assignment(left: &Expr, right: &Expr) -> Expr {
    fn pattern(left: &Expr, assignments: &mut Vec<TokenStream>) -> TokenStream {
        match ungrouped(left) {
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

/// The `match` that a call stands for, if it is of `matches!`.
pub fn matches_macro(call: &Macro) -> Result<Option<Expr>> {
    if call.path.segments.last().is_none_or(|last| last.ident != "matches") {
        return Ok(None);
    }
    call.parse_body_with(|input: ParseStream| {
        let subject: Expr = input.parse()?;
        input.parse::<Token![,]>()?;
        let pattern = Pat::parse_multi_with_leading_vert(input)?;
        let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<Expr>());
        let guard = guard.transpose()?.map(|guard| quote!(if #guard));
        input.parse::<Option<Token![,]>>()?;
        let span = generated(call.span());
        Ok(Some(
            parse_quote_spanned!(span=> match (#subject) { #pattern #guard => true, _ => false }),
        ))
    })
}

pub(super) fn macro_call(call: &Macro) -> Result<Expr> {
    if let Some(choice) = matches_macro(call)? {
        return Ok(choice);
    }
    let (name, span) =
        (&call.path.segments.last().expect("a path has a segment").ident, generated(call.span()));
    let text = name.to_string();
    let (is_debug, kind) =
        text.strip_prefix("debug_").map_or((false, &text[..]), |kind| (true, kind));
    let (operands, default) = match kind {
        "panic" => (0, "explicit panic"),
        "unreachable" => (0, "entered unreachable code"),
        "todo" | "unimplemented" => (0, "not implemented"),
        "assert" => (1, ""),
        "assert_eq" | "assert_ne" => (2, ""),
        "vec" | "format" => return refuse(&call.path, "device code cannot allocate: use an array"),
        "print" | "println" | "eprint" | "eprintln" | "dbg" | "write" | "writeln" => {
            return refuse(
                &call.path,
                "device code cannot print: return the value, and print it on the host",
            );
        }
        _ => {
            return refuse(
                &call.path,
                "device code cannot see into this macro: write a `#[device_fn]`",
            );
        }
    };
    let arguments =
        Vec::from_iter(call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)?);
    let Some((operands, format)) = arguments.split_at_checked(operands) else {
        return refuse(call, "this needs more arguments");
    };
    let condition = match operands {
        [holds] => Some(quote!(#holds)),
        [left, right] if kind == "assert_eq" => Some(quote_spanned!(span=> (#left) == (#right))),
        [left, right] => Some(quote_spanned!(span=> (#left) != (#right))),
        _ => None,
    };
    // A device formats nothing, so the message is the format string as it is written.
    let (message, original) = match format.first().map(ungrouped) {
        Some(Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. })) => {
            (text.value(), quote_spanned!(name.span()=> ::core::panic!(#(#format),*)))
        }
        _ if condition.is_some() => {
            (format!("`{text}!({})` does not hold", quote!(#(#operands),*)), quote!())
        }
        _ => (default.into(), quote!()),
    };
    let (message, unused) = (
        LitStr::new(&message, name.span()),
        format.iter().skip(1).filter(|argument| super::variable(argument).is_some()),
    );
    let fail = quote_spanned!(span=> { #(let _ = #unused;)* __fail!(#message #original) });
    let is_checked =
        is_debug.then(|| quote_spanned!(span=> const { ::core::cfg!(debug_assertions) } &&));
    syn::parse2(match condition {
        Some(condition) => quote_spanned!(span=> if #is_checked !(#condition) #fail),
        None => fail.into_token_stream(),
    })
}
