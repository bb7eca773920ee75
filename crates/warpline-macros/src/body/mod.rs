//! Translates a body twice: to Rust that runs on the host, and to a twin that writes it as C.
//!
//! Wherever the host's code has a `T`, the twin has a `Val<T>`, and both call functions of the same
//! signatures, so the compiler infers the same types in both.

mod call;
mod control;
mod desugar;
mod expr;
mod names;
mod pattern;
mod place;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Attribute, Expr, Pat, PatType, Path, Result, ReturnType};

use crate::{generated, private, refuse};

/// The two translations of an expression.
#[derive(Clone)]
struct Code {
    host: TokenStream,
    twin: TokenStream,
    /// Whether control never gets past it. The twin runs straight on, and is then a `Val<()>`.
    diverges: bool,
}

impl Code {
    fn new(host: TokenStream, twin: TokenStream) -> Self {
        Self { host, twin, diverges: false }
    }

    fn unit() -> Self {
        Self::new(quote!(()), quote!(::warpline::__private::twin::unit()))
    }

    /// A value that is known when the program is compiled.
    fn constant(value: impl ToTokens) -> Self {
        let span = generated(value.span());
        let p = private(span);
        Self::new(value.to_token_stream(), quote_spanned!(span=> #p::twin::constant(#value)))
    }

    /// Calls one of the library's operators or methods.
    fn builtin(name: &str, at: Span, arguments: Vec<Self>) -> Self {
        let span = generated(at);
        let (p, name, (hosts, twins)) = (private(span), Ident::new(name, span), unzip(arguments));
        Self::new(
            quote_spanned!(span=> #p::methods::#name(#(#hosts),*)),
            quote_spanned!(span=> #p::methods::#name::DEVICE_FN.twin((#(#twins,)*))),
        )
    }

    fn with_type(self, ty: impl ToTokens) -> Self {
        let (span, Self { host, twin, .. }) = (generated(ty.span()), self);
        let p = private(span);
        Self::new(
            quote_spanned!(span=> ::core::convert::identity::<#ty>(#host)),
            quote_spanned!(span=> ::core::convert::identity::<#p::Val<#ty>>(#twin)),
        )
    }

    /// The twin's statement that evaluates this and, if it has a value, passes it to `target.method`.
    fn twin_into(&self, target: &Ident, method: &str) -> TokenStream {
        let (twin, method) = (&self.twin, Ident::new(method, Span::mixed_site()));
        if self.diverges { quote!(#twin;) } else { quote!(#target.#method(#twin);) }
    }
}

fn unzip(codes: Vec<Code>) -> (Vec<TokenStream>, Vec<TokenStream>) {
    codes.into_iter().map(|code| (code.host, code.twin)).unzip()
}

/// Whatever deserves a warning gets it once, from the host's translation.
pub fn twin_lints() -> TokenStream {
    quote!(#[allow(unused, non_snake_case, path_statements, clippy::all, clippy::pedantic)])
}

/// A variable, or a field of one, from outside the closure.
pub struct Capture {
    pub place: TokenStream,
    /// What both translations call it.
    pub name: Ident,
    /// Its name, if that stands as `name(..)` and so may be a `#[device_fn]`.
    pub called_as: Option<Ident>,
}

/// A translated body with its parameters.
pub struct Function {
    /// The host's parameters.
    pub patterns: Vec<Pat>,
    pub host: TokenStream,
    /// The variables in which `twin` expects its arguments.
    pub twin_parameters: Vec<Ident>,
    pub twin: TokenStream,
}

struct Local {
    name: Ident,
    /// Whether it can change, so that the twin must copy it on reading.
    is_variable: bool,
}

#[derive(Default)]
pub struct Translator {
    /// The `#[device_fn]` being translated. Only a closure has captures.
    function_name: Option<Ident>,
    pub captures: Vec<Capture>,
    /// The paths of the device functions that are called.
    pub callees: Vec<Path>,
    locals: Vec<Local>,
    targets: Vec<control::Target>,
    has_return: bool,
    temporaries: usize,
}

impl Translator {
    pub fn for_closure() -> Self {
        Self::default()
    }

    pub fn for_function(name: &Ident) -> Self {
        Self { function_name: Some(name.clone()), ..Self::default() }
    }

    pub fn function(
        &mut self,
        parameters: &[&PatType],
        output: &ReturnType,
        body: &Expr,
    ) -> Result<Function> {
        let mut conditions = Conditions(vec![]);
        conditions.visit_expr(body);
        if let Some(condition) = conditions.0.first() {
            return refuse(
                condition,
                "device code has no `#[cfg]`: test `const { cfg!(..) }` with `if`",
            );
        }
        let (mut patterns, mut twin_parameters, mut bindings) = (vec![], vec![], quote!());
        for parameter in parameters {
            let name = self.temporary();
            let pattern = self.pattern(&parameter.pat, &name)?;
            bindings.extend(pattern.bindings);
            patterns.push(pattern.host);
            twin_parameters.push(name);
        }
        let body = self.expr(body)?;
        let twin = if self.has_return {
            let result = match output {
                ReturnType::Type(_, ty) => quote!(#ty),
                ReturnType::Default => quote!(_),
            };
            let exit = control::function_exit();
            let body = body.twin_into(&exit, "set");
            quote!(let #exit = ::warpline::__private::twin::block::<#result>(); #body #exit.end())
        } else {
            body.twin
        };
        Ok(Function { patterns, host: body.host, twin_parameters, twin: quote!(#bindings #twin) })
    }

    fn temporary(&mut self) -> Ident {
        self.temporaries += 1;
        Ident::new(&format!("__value{}", self.temporaries), Span::mixed_site())
    }

    /// The innermost local of this name and origin. Failing that, any origin will do, since the names
    /// that procedural macros write reach across origins.
    fn local(&self, name: &Ident) -> Option<&Local> {
        let mut namesakes = self.locals.iter().rev().filter(|local| local.name == *name);
        let exact = namesakes.clone().find(|local| origin(&local.name) == origin(name));
        exact.or_else(|| namesakes.next())
    }

    /// Runs `translate`, and then forgets the locals that it declared.
    fn scoped<T>(&mut self, translate: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.locals.len();
        let result = translate(self);
        self.locals.truncate(outer);
        result
    }

    fn exprs<'a>(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> Result<Vec<Code>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }
}

/// Finds each `#[cfg]`. The translations drop attributes, and so would keep the code under it.
struct Conditions<'a>(Vec<&'a Attribute>);

impl<'a> Visit<'a> for Conditions<'a> {
    fn visit_attribute(&mut self, attribute: &'a Attribute) {
        self.0.extend(attribute.path().is_ident("cfg").then_some(attribute));
    }
}

/// `expr` without parentheses, `&` and `*`: device code copies, so references change nothing.
fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => bare(&inner.expr),
        Expr::Group(inner) => bare(&inner.expr),
        Expr::Reference(inner) if inner.mutability.is_none() => bare(&inner.expr),
        Expr::Unary(inner) if matches!(inner.op, syn::UnOp::Deref(_)) => bare(&inner.expr),
        _ => expr,
    }
}

/// Names the macro expansion that wrote the first token. `macro_rules!` can bring together two variables
/// that are spelled alike and differ only in this. Stable Rust shows it only through `Debug`.
fn origin(tokens: impl ToTokens) -> Option<String> {
    let first = tokens.into_token_stream().into_iter().next()?;
    Some(format!("{:?}", first.span().located_at(Span::call_site())))
}

/// Whether `name` is spelled as constants and types are.
fn is_capitalized(name: &Ident) -> bool {
    name.to_string().trim_start_matches('_').starts_with(char::is_uppercase)
}

/// The name of the variable that `expr` is, if it is one.
fn variable(expr: &Expr) -> Option<&Ident> {
    match bare(expr) {
        Expr::Path(path) if path.qself.is_none() => {
            path.path.get_ident().filter(|name| !is_capitalized(name))
        }
        _ => None,
    }
}
