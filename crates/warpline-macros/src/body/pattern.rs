//! Patterns. The host keeps them; the twin gets a test, and a `let` for each name.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Pat, RangeLimits, Result, parse_quote};

use super::{Code, Local, Translator, is_capitalized};
use crate::{generated, refuse};

pub(super) struct Pattern {
    pub host: Pat,
    /// The twin's `Val<bool>` for whether the value matches.
    pub test: TokenStream,
    pub bindings: TokenStream,
}

impl Translator {
    /// Matches `pattern` against the twin's variable `value`, and declares its names.
    pub(super) fn pattern(&mut self, pattern: &Pat, value: &Ident) -> Result<Pattern> {
        let mut host = pattern.clone();
        DropReferences.visit_pat_mut(&mut host);
        let mut bindings = quote!();
        let test = self.destructure(&host, &quote!(#value), &mut bindings)?;
        Ok(Pattern { host, test: all(test).twin, bindings })
    }

    /// Returns the conditions for a match.
    fn destructure(
        &mut self,
        pattern: &Pat,
        value: &TokenStream,
        bindings: &mut TokenStream,
    ) -> Result<Vec<Code>> {
        let compare = |relation, bound: &dyn ToTokens| {
            let operands = vec![Code::new(quote!(), value.clone()), Code::constant(bound)];
            Code::builtin(relation, pattern.span(), operands)
        };
        match pattern {
            Pat::Wild(_) | Pat::Rest(_) => Ok(vec![]),
            Pat::Paren(inner) => self.destructure(&inner.pat, value, bindings),
            Pat::Lit(_) | Pat::Path(_) => Ok(vec![compare("eq", pattern)]),
            Pat::Ident(name) if is_capitalized(&name.ident) => Ok(vec![compare("eq", pattern)]),
            Pat::Ident(binding) => {
                if let Some(by_ref) = binding.by_ref {
                    return refuse(by_ref, "device code copies values: remove `ref`");
                }
                let (name, is_variable) = (binding.ident.clone(), binding.mutability.is_some());
                let copy =
                    is_variable.then(|| quote_spanned!(generated(name.span())=> .variable()));
                bindings.extend(quote!(let #name = #value #copy;));
                self.locals.push(Local { name, is_variable });
                match binding.subpat.as_ref().map(|(_, inner)| &**inner) {
                    Some(Pat::Rest(_)) => {
                        refuse(pattern, "device code cannot name the rest: write `..`")
                    }
                    Some(inner) => self.destructure(inner, value, bindings),
                    None => Ok(vec![]),
                }
            }
            Pat::Range(range) => {
                let below =
                    if matches!(range.limits, RangeLimits::Closed(_)) { "le" } else { "lt" };
                let start = range.start.iter().map(|start| compare("ge", start));
                Ok(start.chain(range.end.iter().map(|end| compare(below, end))).collect())
            }
            Pat::Or(cases) => {
                let mut any = Code::constant(false);
                for case in &cases.cases {
                    let mut names = quote!();
                    let test = all(self.destructure(case, value, &mut names)?);
                    if !names.is_empty() {
                        return refuse(
                            case,
                            "a pattern with `|` cannot bind names: write two arms",
                        );
                    }
                    any = Code::builtin("bitor", case.span(), vec![any, test]);
                }
                Ok(vec![any])
            }
            Pat::Tuple(_) | Pat::TupleStruct(_) | Pat::Struct(_) | Pat::Slice(_) => {
                let (mut tests, span) = (vec![], generated(pattern.span()));
                for (index, inner) in parts(&mut pattern.clone()).into_iter().enumerate() {
                    let shape = only_part(pattern, index, &Ident::new("part", span));
                    let part =
                        quote_spanned!(span=> #value.field(|whole| { let #shape = whole; part }));
                    tests.extend(self.destructure(inner, &part, bindings)?);
                }
                Ok(tests)
            }
            _ => refuse(pattern, "device code cannot match this: use names, literals and tuples"),
        }
    }
}

fn all(tests: Vec<Code>) -> Code {
    let both = |a, b| Code::builtin("bitand", Span::call_site(), vec![a, b]);
    tests.into_iter().reduce(both).unwrap_or_else(|| Code::constant(true))
}

fn parts(pattern: &mut Pat) -> Vec<&mut Pat> {
    match pattern {
        Pat::Tuple(tuple) => tuple.elems.iter_mut().collect(),
        Pat::TupleStruct(tuple) => tuple.elems.iter_mut().collect(),
        Pat::Slice(array) => array.elems.iter_mut().collect(),
        Pat::Struct(fields) => {
            let spelled_out = fields.fields.iter_mut().map(|field| {
                field.colon_token.get_or_insert_default();
                &mut *field.pat
            });
            spelled_out.collect()
        }
        _ => vec![],
    }
}

/// `pattern` with `name` for one of its parts, and `_` for the others.
fn only_part(pattern: &Pat, wanted: usize, name: &Ident) -> Pat {
    let mut shape = pattern.clone();
    for (index, part) in parts(&mut shape).into_iter().enumerate() {
        if !matches!(part, Pat::Rest(_)) {
            *part = if index == wanted { parse_quote!(#name) } else { parse_quote!(_) };
        }
    }
    shape
}

struct DropReferences;

impl VisitMut for DropReferences {
    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        visit_mut::visit_pat_mut(self, pattern);
        if let Pat::Reference(reference) = pattern {
            *pattern = (*reference.pat).clone();
        }
    }
}
