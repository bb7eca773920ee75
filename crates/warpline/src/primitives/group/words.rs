//! Lays a value of integers out as the 32-bit words that atomics update in local memory.

use std::fmt::Write;

use crate::element::{Layout, Scalar};
use crate::lang::{Field, Rule, Unit};

/// The masks in `totals.h` have a bit for each.
const MAX_WORDS: usize = 32;

/// A narrow integer takes a whole word. With more words than this beyond its size, a value is not worth it.
const MAX_ADDED_WORDS: usize = 4;

pub(super) struct Words(Vec<Field>);

fn words_of(field: &Field) -> usize {
    Layout::Scalar(field.scalar).size().div_ceil(4)
}

impl Words {
    /// Only a sum can be carried from one word into the next.
    pub(super) fn new(fields: Vec<Field>, value: &Layout) -> Option<Self> {
        let have_atomics =
            fields.iter().all(|field| field.rule == Rule::Add || words_of(field) == 1);
        let most = MAX_WORDS.min(value.size() / 4 + MAX_ADDED_WORDS);
        Some(Self(fields)).filter(|words| have_atomics && (1..=most).contains(&words.len()))
    }

    pub(super) fn len(&self) -> usize {
        self.0.iter().map(words_of).sum()
    }

    /// Defines `WORDS`, `CONTINUE`, `GREATEST`, `TO_WORDS(value, words)` and `FROM_WORDS(words, value)`.
    pub(super) fn declare(&self, unit: &mut Unit) {
        let (mut to, mut from) = (String::new(), String::new());
        let (mut at, mut continued, mut greatest) = (0, 0u32, 0u32);
        for field @ Field { path, scalar, rule } in &self.0 {
            let limbs = match words_of(field) {
                1 => vec![],
                2 => vec![""],
                _ => vec![".low", ".high"],
            };
            if limbs.is_empty() {
                // These bits are turned over, so that the wanted word is the greatest, and zero changes nothing.
                let sign = u32::from(matches!(scalar, Scalar::Signed(_))) << 31;
                let turned = match rule {
                    Rule::Add => 0,
                    Rule::Max => sign,
                    Rule::Min => !sign,
                };
                let c_type = unit.type_name(&Layout::Scalar(*scalar));
                let _ = write!(to, " words[{at}] = (u32)(value){path} ^ {turned}u;");
                let _ = write!(from, " (value){path} = ({c_type})(words[{at}] ^ {turned}u);");
                greatest |= u32::from(*rule != Rule::Add) << at;
            }
            for (limb, low) in limbs.into_iter().zip((at..).step_by(2)) {
                let (limb, high) = (format!("(value){path}{limb}"), low + 1);
                let _ = write!(
                    to,
                    " words[{low}] = (u32){limb}; words[{high}] = (u32)((u64){limb} >> 32);"
                );
                let _ = write!(from, " {limb} = (u64)words[{high}] << 32 | words[{low}];");
            }
            continued |= ((1 << words_of(field)) - 2) << at;
            at += words_of(field);
        }
        unit.define("WORDS", at);
        unit.define("CONTINUE", format_args!("{continued}u"));
        unit.define("GREATEST", format_args!("{greatest}u"));
        unit.define("TO_WORDS(value, words)", to);
        unit.define("FROM_WORDS(words, value)", from);
    }
}
