//! Tells one program from all others, without generating its source.

use std::any::TypeId;
use std::hash::{Hash, Hasher};

/// Everything that a program's source depends on, apart from the device.
///
/// A launcher puts its choices in one plain value, its *variant*, and generates the source from that same
/// value. A choice that changes the source then changes the key too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ProgramKey {
    /// The variant's type, which names the primitive, with the types that write themselves as C.
    types: TypeId,
    /// The variant's value.
    value: u128,
    forms: u128,
}

impl ProgramKey {
    /// `Code` is a tuple of the chains, closures and elements that the source has, or `()`.
    pub(crate) fn new<Code, V: Hash>(variant: &V) -> Self {
        let mut digest = Digest(0);
        variant.hash(&mut digest);
        Self { types: typeid::of::<(V, Code)>(), value: digest.0, forms: 0 }
    }

    /// The key of a program that also depends on `variant`.
    pub(crate) fn with(self, variant: &impl Hash) -> Self {
        let mut digest = Digest(self.value);
        variant.hash(&mut digest);
        Self { value: digest.0, ..self }
    }

    /// The same program, in the forms that its chains and captures have chosen.
    pub(in crate::runtime) fn in_forms(self, forms: u128) -> Self {
        Self { forms, ..self }
    }

    /// Appends a word to a digest.
    #[inline]
    pub(in crate::runtime) fn with_digit(digest: u128, word: u128) -> u128 {
        const BASE: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
        digest.wrapping_mul(BASE).wrapping_add(word + 1)
    }
}

/// Reads a value's words as the digits of a number in a large odd base. Unlike `std`'s hashers it keeps 128 bits.
struct Digest(u128);

impl Hasher for Digest {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for part in bytes.chunks(8) {
            let word = part.iter().rfold(0, |word, &byte| word << 8 | u128::from(byte));
            self.0 = ProgramKey::with_digit(self.0, word);
        }
    }

    fn finish(&self) -> u64 {
        self.0 as u64
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::ProgramKey;

    #[test]
    fn each_choice_has_its_own_key() {
        let mut keys = HashSet::new();
        for (a, b) in (0..40u8).flat_map(|a| (0..40usize).map(move |b| (a, b))) {
            for c in [None, Some(false), Some(true)] {
                assert!(keys.insert(ProgramKey::new::<u8, _>(&(a, b, c))));
                assert!(keys.insert(ProgramKey::new::<u16, _>(&(a, b, c))));
                assert!(keys.insert(ProgramKey::new::<u8, _>(&(b, a, c))));
                assert!(keys.contains(&ProgramKey::new::<u8, _>(&(a, b, c))));
            }
        }
    }
}
