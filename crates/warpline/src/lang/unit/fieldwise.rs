//! Recognises an operator that adds each integer of a value to its like, or takes the less or the greater of the two.
//!
//! Atomics can do that, and are faster than calling the operator. The tracer writes such a closure as a few assignments with no
//! branch, and this module follows what each of them makes of the two parameters. Any other statement ends the attempt.

use std::collections::HashMap;

use super::Unit;
use crate::element::{Layout, Scalar};

/// How two integers are combined.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Rule {
    Add,
    Min,
    Max,
}

/// An integer within a value.
#[derive(Debug)]
pub(crate) struct Field {
    /// The C that leads to it, such as `.f8.e[1]`.
    pub(crate) path: String,
    pub(crate) scalar: Scalar,
    pub(crate) rule: Rule,
}

/// All integers of a value that has nothing else, each of which is added.
pub(crate) fn summed_fields(layout: &Layout) -> Option<Vec<Field>> {
    let parts = match layout {
        &Layout::Scalar(scalar @ (Scalar::Signed(_) | Scalar::Unsigned(_))) => {
            return Some(vec![Field { path: String::new(), scalar, rule: Rule::Add }]);
        }
        Layout::Array(lane, len) => {
            Vec::from_iter((0..*len).map(|k| (format!(".e[{k}]"), &**lane)))
        }
        Layout::Struct { fields, .. } => {
            Vec::from_iter(fields.iter().map(|(offset, part)| (format!(".f{offset}"), part)))
        }
        _ => return None,
    };
    parts.into_iter().try_fold(Vec::new(), |mut all, (step, part)| {
        let within = |field: Field| Field { path: format!("{step}{}", field.path), ..field };
        all.extend(summed_fields(part)?.into_iter().map(within));
        Some(all)
    })
}

/// The integers of a value of this layout, if the operator that `declare` writes has a rule for each.
pub(crate) fn fields_of_operator(
    declare: &dyn Fn(&mut Unit) -> String,
    layout: &Layout,
) -> Option<Vec<Field>> {
    let (mut fields, mut unit) = (summed_fields(layout)?, Unit::default());
    let name = declare(&mut unit);
    let mut lines = unit.functions[unit.traced.last()?.clone()].lines().map(str::trim);
    let (_, parameters) =
        lines.next()?.strip_suffix(") {")?.split_once(&format!(" {name}(Ctx* c, "))?;
    let mut facts = Facts::default();
    for (side, parameter) in parameters.split(", ").enumerate() {
        let (_, name) = parameter.split_once(' ')?;
        let places = fields.iter().map(|field| format!("{name}{}", field.path));
        facts
            .0
            .extend(places.enumerate().map(|(field, place)| (place, (field, Fact::Given(side)))));
    }
    let result = loop {
        match lines.next()? {
            line if line.starts_with("return ") => break line[7..].strip_suffix(';')?,
            line => facts.follow(line)?,
        }
    };
    for (number, field) in fields.iter_mut().enumerate() {
        field.rule = match facts.0.get(&format!("{result}{}", field.path))? {
            &(source, Fact::Combined(rule)) if source == number => rule,
            _ => return None,
        };
    }
    Some(fields)
}

/// What a place holds, of one field of the two parameters.
#[derive(Clone, Copy)]
enum Fact {
    /// This parameter's.
    Given(usize),
    /// Whether this parameter's is the less.
    IsLess(usize),
    Combined(Rule),
}

/// By the place's C, with the field's number.
#[derive(Default)]
struct Facts(HashMap<String, (usize, Fact)>);

impl Facts {
    /// `None` for a statement of any other form.
    fn follow(&mut self, line: &str) -> Option<()> {
        let (target, value) = match *Vec::from_iter(line.trim_end_matches(';').split(' ')) {
            ["{"] => return Some(()),
            [c_type, name] if is_name(c_type) && is_name(name) && c_type != "goto" => {
                return Some(());
            }
            ["{", _, "first", "=", "ZEROS;", target, "=", "first;", "}"] => (target, Vec::new()),
            [target, "=", ref value @ ..] => (target, self.value_of(value)?),
            _ => return None,
        };
        self.0.retain(|place, _| within(place, target).is_none());
        self.0.extend(value.into_iter().map(|(path, fact)| (format!("{target}{path}"), fact)));
        is_place(target).then_some(())
    }

    /// The facts of an expression's parts, by their paths.
    fn value_of(&self, words: &[&str]) -> Option<Vec<(String, (usize, Fact))>> {
        let fact = match *words {
            [source] if is_place(source) => {
                let part =
                    |(place, fact): (&String, _)| Some((within(place, source)?.into(), fact));
                return Some(
                    self.0.iter().map(|(place, &fact)| (place, fact)).filter_map(part).collect(),
                );
            }
            [less, "<" | "<=", greater] | [greater, ">" | ">=", less] => {
                self.both(less, greater).map(|(field, side)| (field, Fact::IsLess(side)))?
            }
            [test, "?", taken, ":", other] => match (self.0.get(test)?, self.both(taken, other)?) {
                (&(tested, Fact::IsLess(less)), (field, side)) if tested == field => {
                    (field, Fact::Combined(if side == less { Rule::Min } else { Rule::Max }))
                }
                _ => return None,
            },
            // The two are widened to a word, and their sum is cut back, as in `(i8)((u32)a + (u32)b)`.
            [a, "+", b] => (self.both(uncast(a)?, uncast(b)?)?.0, Fact::Combined(Rule::Add)),
            _ => return None,
        };
        Some(vec![(String::new(), fact)])
    }

    /// If these hold one field of each parameter: that field, and the first one's parameter.
    fn both(&self, first: &str, second: &str) -> Option<(usize, usize)> {
        match (*self.0.get(first)?, *self.0.get(second)?) {
            ((field, Fact::Given(a)), (other, Fact::Given(b))) if field == other && a != b => {
                Some((field, a))
            }
            _ => None,
        }
    }
}

fn is_name(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// Whether it is a variable, or a field of one.
fn is_place(text: &str) -> bool {
    text.split('.').all(is_name)
}

/// The one operand among casts to integers and their parentheses.
fn uncast(text: &str) -> Option<&str> {
    const CASTS: [&str; 10] =
        ["", "UNNARROWED", "u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64"];
    let mut others = text.split(['(', ')']).filter(|word| !CASTS.contains(word));
    others.next().filter(|_| others.next().is_none())
}

/// The path from `whole` to `place`, if that is a part of it.
fn within<'a>(place: &'a str, whole: &str) -> Option<&'a str> {
    place.strip_prefix(whole).filter(|path| path.is_empty() || path.starts_with('.'))
}

#[cfg(test)]
mod tests {
    use super::Rule::{self, Add, Max, Min};
    use crate::lang::Callable;
    use crate::{Element, func};

    fn rules<T: Element>(op: impl Callable<(T, T), Return = T>) -> Option<Vec<Rule>> {
        let fields = super::fields_of_operator(&|unit| op.declare(unit), &T::layout())?;
        Some(fields.iter().map(|field| field.rule).collect())
    }

    type Four = (i16, u8, u16, i64);

    #[test]
    fn sums_and_extremes_are_recognised() {
        assert_eq!(rules(func!(|a: u32, b: u32| b + a)), Some(vec![Add]));
        assert_eq!(rules(func!(|a: i8, b: i8| std::cmp::max(a, b))), Some(vec![Max]));
        let all = func!(|a: Four, b: Four| (
            b.0.min(a.0),
            a.1.max(b.1),
            a.2 + b.2,
            a.3.wrapping_add(b.3)
        ));
        assert_eq!(rules(all), Some(vec![Min, Max, Add, Add]));
        let in_place = func!(|mut a: (u32, (i32, u64)), b: (u32, (i32, u64))| {
            a.0 += b.0;
            a.1 = (a.1.0.min(b.1.0), a.1.1 + b.1.1);
            a
        });
        assert_eq!(rules(in_place), Some(vec![Add, Min, Add]));
    }

    #[test]
    fn other_operators_are_not() {
        let limit = 9u32;
        let others = [
            rules(func!(|a: u32, b: u32| a + b + 1)),
            rules(func!(|a: u32, _: u32| a + a)),
            rules(func!(|a: u32, b: u32| a.saturating_add(b))),
            rules(func!(|a: u32, b: u32| (a + b).min(limit))),
            rules(func!(|a: u32, b: u32| (a as i32).max(b as i32) as u32)),
            rules(func!(|a: u32, b: u32| (a as u8 + b as u8) as u32)),
            rules(func!(|a: u32, b: u32| a.checked_add(b).expect("too much"))),
            rules(func!(|a: u32, b: u32| a.midpoint(b))),
            rules(func!(|a: u32, b: u32| {
                assert!(a != b);
                a + b
            })),
            rules(func!(|a: f32, b: f32| a + b)),
            rules(func!(|a: (u32, u32), b: (u32, u32)| (a.1 + b.1, a.0 + b.0))),
            rules(func!(|a: (u32, u32), b: (u32, u32)| (a.0 + b.1, a.1 + b.0))),
            rules(func!(|a: (u32, u32), b: (u32, u32)| (a.0 + b.0, a.1))),
            rules(func!(|a: (u32, u32), b: (u32, u32)| a.max(b))),
        ];
        assert_eq!(others.iter().position(Option::is_some), None);
    }
}
