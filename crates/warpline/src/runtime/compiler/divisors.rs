//! The divisors of a program that depend only on its captures, and so are the same in every lane.
//!
//! Before each launch the host works them out as the kernel will, and passes their [`Reciprocal`]s as
//! further captures.

use crate::element::Scalar;
use crate::runtime::common::reciprocal::Reciprocal;

/// An integer of up to 64 bits that the host can work out before a launch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Term {
    Constant(i128),
    /// The number at this offset in the capture at this index.
    Captured {
        index: usize,
        offset: usize,
        scalar: Scalar,
    },
    /// The result of the step at this index.
    Step(usize),
}

/// An operation on two terms, whose result wraps to fit `scalar`.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(crate) operate: fn(i128, i128) -> i128,
    pub(crate) operands: [Term; 2],
    pub(crate) scalar: Scalar,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Divisors {
    /// Each uses only those before it.
    pub(crate) steps: Vec<Step>,
    /// Each divisor, with its width in bits.
    pub(crate) wanted: Vec<(Term, u32)>,
}

fn wrapped(value: i128, scalar: Scalar) -> i128 {
    match scalar {
        Scalar::Signed(bytes) => value << (128 - 8 * bytes) >> (128 - 8 * bytes),
        Scalar::Unsigned(bytes) => value & ((1 << (8 * bytes)) - 1),
        _ => unreachable!("a term is an integer"),
    }
}

impl Divisors {
    /// Two words for each divisor: its multiplier, and its two shifts with the first in the low half.
    /// `read` gives the bits of a capture, from its index, an offset and a count of bytes.
    pub(crate) fn words(&self, read: &dyn Fn(usize, usize, usize) -> u64) -> Vec<u64> {
        let value = |term: Term, results: &[i128]| match term {
            Term::Constant(value) => value,
            Term::Captured { index, offset, scalar } => {
                let bytes = crate::element::Layout::Scalar(scalar).size();
                wrapped(read(index, offset, bytes).into(), scalar)
            }
            Term::Step(index) => results[index],
        };
        let mut results = Vec::with_capacity(self.steps.len());
        for Step { operate, operands: [a, b], scalar } in &self.steps {
            results.push(wrapped(operate(value(*a, &results), value(*b, &results)), *scalar));
        }
        let words = self.wanted.iter().flat_map(|&(term, bits)| {
            let reciprocal = Reciprocal::of(value(term, &results).unsigned_abs() as u64);
            let [first, second] = reciprocal.shifts.map(u64::from);
            [reciprocal.multiplier(bits), first | second << 32]
        });
        words.collect()
    }
}
