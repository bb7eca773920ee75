//! Blocks, branches and loops. The twin takes every path in turn, and writes C's braces around it.

use proc_macro2::{Ident, Span};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, ExprBlock, ExprIf, ExprMatch, Item, Label, Lifetime, Pat, Result, Stmt};

use super::{Code, Local, Translator, bare, desugar};
use crate::{generated, private, refuse};

/// A loop or a labeled block, which `break` can leave.
pub(super) struct Target {
    label: Option<Lifetime>,
    exit: Ident,
    /// The end of a loop's body.
    next: Option<Ident>,
    is_left: bool,
}

/// The twin's variable for the block that `return` leaves.
pub(super) fn function_exit() -> Ident {
    Ident::new("function", Span::mixed_site())
}

impl Translator {
    fn block(&mut self, block: &Block) -> Result<Code> {
        self.scoped(|this| {
            let (mut hosts, mut twins, mut diverges) = (vec![], vec![], false);
            let (statements, tail) = match block.stmts.split_last() {
                Some((Stmt::Expr(tail, None), statements)) => (statements, Some(tail)),
                _ => (&block.stmts[..], None),
            };
            for statement in statements {
                let code = this.statement(statement)?;
                diverges |= code.diverges;
                hosts.push(code.host);
                twins.push(code.twin);
            }
            let tail = tail.map(|tail| this.expr(tail)).transpose()?;
            let host_tail = tail.as_ref().map(|tail| tail.host.clone());
            let diverges = tail.as_ref().map_or(diverges, |tail| tail.diverges);
            let (twin_tail, span) = (tail.unwrap_or_else(Code::unit).twin, generated(block.span()));
            let host = quote_spanned!(span=> { #(#hosts)* #host_tail });
            Ok(Code { host, twin: quote_spanned!(span=> { #(#twins)* #twin_tail }), diverges })
        })
    }

    fn statement(&mut self, statement: &Stmt) -> Result<Code> {
        let code = match statement {
            Stmt::Local(local) => return self.declaration(local),
            Stmt::Item(item @ (Item::Const(_) | Item::Use(_))) => {
                return Ok(Code::new(quote!(#item), quote!(#item)));
            }
            Stmt::Item(item) => return refuse(item, "move this item out of the device code"),
            Stmt::Expr(expr, _) => self.expr(expr)?,
            Stmt::Macro(call) => self.expr(&desugar::macro_call(&call.mac)?)?,
        };
        let Code { host, twin, diverges } = code;
        Ok(Code { host: quote!(#host;), twin: quote!(#twin;), diverges })
    }

    fn declaration(&mut self, local: &syn::Local) -> Result<Code> {
        let (pattern, ty) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(&typed.ty)),
            pattern => (pattern, None),
        };
        let span = generated(pattern.span());
        let (p, attributes) = (private(span), &local.attrs);
        let (host_type, twin_type) = ty.map(|ty| (quote!(: #ty), quote!(: #p::Val<#ty>))).unzip();
        let Some(initial) = &local.init else {
            let Pat::Ident(binding) = pattern else {
                return refuse(
                    pattern,
                    "give this pattern a value, or declare each name by itself",
                );
            };
            let name = &binding.ident;
            self.locals.push(Local { name: name.clone(), is_variable: true });
            let twin = quote_spanned!(span=> let #name #twin_type = #p::twin::slot(););
            return Ok(Code::new(quote!(#(#attributes)* let #pattern #host_type;), twin));
        };
        if let Some((token, _)) = &initial.diverge {
            return refuse(token, "device code has no `let`-`else`: use `if` or `match`");
        }
        let (Code { host, twin, .. }, value) = (self.expr(&initial.expr)?, self.temporary());
        let pattern = self.pattern(pattern, &value)?;
        let (host_pattern, bindings) = (pattern.host, pattern.bindings);
        Ok(Code::new(
            quote!(#(#attributes)* let #host_pattern #host_type = #host;),
            quote!(let #value #twin_type = #twin; #bindings),
        ))
    }

    /// Translates `block` as the body of a target, and says whether a `break` leaves it.
    fn target_body(&mut self, target: Target, block: &Block) -> Result<(Code, bool)> {
        self.targets.push(target);
        let body = self.block(block)?;
        Ok((body, self.targets.pop().is_some_and(|target| target.is_left)))
    }

    pub(super) fn labeled_block(&mut self, block: &ExprBlock) -> Result<Code> {
        let Some(label) = &block.label else { return self.block(&block.block) };
        let (exit, name) = (self.temporary(), Some(label.name.clone()));
        let target = Target { label: name, exit: exit.clone(), next: None, is_left: false };
        let (body, is_left) = self.target_body(target, &block.block)?;
        let (host, twin, diverges) =
            (&body.host, body.twin_into(&exit, "set"), body.diverges && !is_left);
        let (p, ty) = (private(Span::mixed_site()), result_type(diverges));
        let twin = quote!({ let #exit = #p::twin::block::<#ty>(); #twin #exit.end() });
        Ok(Code { host: quote!((#label #host)), twin, diverges })
    }

    pub(super) fn repeat(&mut self, label: Option<&Label>, body: &Block) -> Result<Code> {
        let (exit, next, p) = (self.temporary(), self.temporary(), private(Span::mixed_site()));
        let name = label.map(|label| label.name.clone());
        let target =
            Target { label: name, exit: exit.clone(), next: Some(next.clone()), is_left: false };
        let (Code { host, twin, .. }, is_left) = self.target_body(target, body)?;
        // A failed check ends every loop. One that has no `break` has no value, so its function ends.
        self.has_return |= !is_left;
        let (escape, on_fault) =
            if is_left { (quote!(break), exit.clone()) } else { (quote!(return), function_exit()) };
        let ty = result_type(!is_left);
        let host = quote!(#label loop { if #p::has_failed() { #escape #p::zero(); } #host });
        let twin = quote!({
            let #exit = #p::twin::block::<#ty>();
            #on_fault.begin_loop();
            let #next = #p::twin::block::<()>();
            #twin;
            #next.end();
            #p::twin::close();
            #exit.end()
        });
        Ok(Code { host, twin, diverges: !is_left })
    }

    pub(super) fn jump(&mut self, jump: &Expr) -> Result<Code> {
        let (keyword, label, value) = match jump {
            Expr::Break(jump) => (quote!(break), jump.label.as_ref(), jump.expr.as_deref()),
            Expr::Continue(jump) => (quote!(continue), jump.label.as_ref(), None),
            Expr::Return(jump) => (quote!(return), None, jump.expr.as_deref()),
            _ => unreachable!("only jumps come here"),
        };
        let value = value.map(|value| self.expr(value)).transpose()?;
        let exit = if let Expr::Return(_) = jump {
            self.has_return = true;
            Some(function_exit())
        } else {
            let target = self.targets.iter_mut().rfind(|target| match label {
                Some(_) => target.label.as_ref().map(|own| &own.ident) == label.map(|l| &l.ident),
                None => target.next.is_some(),
            });
            target.and_then(|target| match jump {
                Expr::Break(_) => {
                    target.is_left = true;
                    Some(target.exit.clone())
                }
                _ => target.next.clone(),
            })
        };
        let Some(exit) = exit else {
            return refuse(jump, "this has no loop to leave within the device code: use `return`");
        };
        let host = value.as_ref().map(|value| value.host.clone());
        let twin = value.unwrap_or_else(Code::unit).twin;
        let twin = quote_spanned!(generated(jump.span())=> #exit.leave(#twin));
        Ok(Code { host: quote!(#keyword #label #host), twin, diverges: true })
    }

    pub(super) fn branch(&mut self, branch: &ExprIf) -> Result<Code> {
        if let Expr::Let(condition) = &*branch.cond {
            return self.expr(&desugar::if_let(branch, condition));
        }
        let Code { host: host_condition, twin: twin_condition, .. } = self.expr(&branch.cond)?;
        let then = self.block(&branch.then_branch)?;
        let otherwise =
            branch.else_branch.as_ref().map(|(_, block)| self.expr(block)).transpose()?;
        let diverges = then.diverges && otherwise.as_ref().is_some_and(|code| code.diverges);
        let (result, span) = (self.temporary(), generated(branch.if_token.span));
        let (p, ty) = (private(span), result_type(diverges));
        let (host_then, twin_then) = (&then.host, then.twin_into(&result, "set"));
        let (host_else, twin_else) = match &otherwise {
            Some(code @ Code { host, .. }) => {
                let twin = code.twin_into(&result, "set");
                (quote!(else { #host }), quote!(#p::twin::otherwise(); #twin))
            }
            None => (quote!(), Code::unit().twin_into(&result, "set")),
        };
        let twin = quote_spanned! {span=> {
            let #result = #p::twin::slot::<#ty>();
            #p::twin::begin_if(#twin_condition);
            #twin_then
            #twin_else
            #p::twin::close();
            #result
        }};
        let host = quote_spanned!(span=> if (#host_condition) #host_then #host_else);
        Ok(Code { host, twin, diverges })
    }

    pub(super) fn choice(&mut self, choice: &ExprMatch) -> Result<Code> {
        let Code { host: host_subject, twin: twin_subject, .. } = self.expr(bare(&choice.expr))?;
        let (subject, exit, span) =
            (self.temporary(), self.temporary(), generated(choice.expr.span()));
        let (p, mut hosts, mut twins, mut diverges) = (private(span), vec![], vec![], true);
        for arm in &choice.arms {
            self.scoped(|this| {
                let pattern = this.pattern(&arm.pat, &subject)?;
                let guard = this.exprs(arm.guard.as_ref().map(|(_, guard)| &**guard))?;
                let (host_guard, twin_guard) = super::unzip(guard);
                let close_guard = arm.guard.as_ref().map(|_| quote!(#p::twin::close();));
                let body = this.expr(&arm.body)?;
                let (host_pattern, test, bindings) = (pattern.host, pattern.test, pattern.bindings);
                let (host, twin) = (&body.host, body.twin_into(&exit, "leave"));
                diverges &= body.diverges;
                hosts.push(quote!(#host_pattern #(if #host_guard)* => #host,));
                twins.push(quote!({
                    #p::twin::begin_if(#test);
                    #bindings
                    #(#p::twin::begin_if(#twin_guard);)*
                    #twin
                    #close_guard
                    #p::twin::close();
                }));
                Ok(())
            })?;
        }
        let ty = result_type(diverges);
        let twin = quote!({
            let #subject = #twin_subject;
            let #exit = #p::twin::block::<#ty>();
            #(#twins)*
            #exit.end()
        });
        Ok(Code {
            host: quote_spanned!(span=> match (#host_subject) { #(#hosts)* }),
            twin,
            diverges,
        })
    }
}

/// Nothing infers the type of a result that no path sets.
fn result_type(diverges: bool) -> proc_macro2::TokenStream {
    if diverges { quote!(()) } else { quote!(_) }
}
