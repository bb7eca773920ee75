//! Comparisons.

use std::cmp::Ordering;

use crate::element::{Layout, Scalar};
use crate::lang::tracer::{Node, Tracer};

/// An `Ordering`, or 2 for floats that have none.
const ORDER: Scalar = Scalar::Signed(1);

impl Tracer {
    /// `a symbol b`, which holds when their order is among `orders`.
    pub(in crate::lang) fn relation(
        &mut self,
        symbol: &str,
        orders: &[Ordering],
        a: &Node,
        b: &Node,
    ) -> Node {
        if let Some((a, b)) = a.constant.zip(b.constant) {
            let holds = a.partial_cmp(&b).is_some_and(|order| orders.contains(&order));
            return self.integer(Scalar::Bool, holds.into());
        }
        if let Layout::Scalar(_) = a.layout {
            let (a, b) = (self.computable(a), self.computable(b));
            let holds = self.bind_scalar(Scalar::Bool, format_args!("{a} {symbol} {b}"));
            let implies = match orders {
                _ if a.is_variable || b.is_variable => vec![],
                [Ordering::Less] => vec![(a, b)],
                [Ordering::Greater] => vec![(b, a)],
                _ => vec![],
            };
            return Node { implies, ..holds };
        }
        let order = self.compare(false, a, b);
        let tests: Vec<_> =
            orders.iter().map(|wanted| format!("{order} == {}", *wanted as i8)).collect();
        self.bind_scalar(Scalar::Bool, tests.join(" || "))
    }

    /// The lexicographic order, with floats as in `total_cmp` or as in `partial_cmp`.
    pub(in crate::lang) fn compare(&mut self, is_total: bool, a: &Node, b: &Node) -> Node {
        let scalar = match a.layout {
            Layout::Scalar(scalar) => scalar,
            _ => return self.compare_parts(is_total, a, b),
        };
        let (a, b) = match scalar {
            Scalar::Float(_) if is_total => (self.order_key(a), self.order_key(b)),
            Scalar::Float(_) => {
                let (a, b) = (self.computable(a), self.computable(b));
                let order = format_args!("{a} < {b} ? -1 : {a} > {b} ? 1 : {a} == {b} ? 0 : 2");
                return self.bind_scalar(ORDER, order);
            }
            _ => (a.clone(), b.clone()),
        };
        self.bind_scalar(ORDER, format_args!("{a} < {b} ? -1 : {a} != {b}"))
    }

    fn compare_parts(&mut self, is_total: bool, a: &Node, b: &Node) -> Node {
        let result = self.bind_scalar(ORDER, 0);
        let then = |t: &mut Self, a: &Node, b: &Node| {
            let order = t.compare(is_total, a, b);
            t.line(format_args!("if ({result} == 0) {result} = {order};"));
        };
        match a.layout {
            Layout::Array(_, len) => {
                self.for_each_lane(len, |t, i| then(t, &a.lane(i), &b.lane(i)))
            }
            _ => a.fields().iter().zip(&b.fields()).for_each(|(a, b)| then(self, a, b)),
        }
        result
    }

    /// A signed integer that is ordered as `total_cmp` orders the float.
    fn order_key(&mut self, a: &Node) -> Node {
        let (scalar, width, bits) =
            (Scalar::Signed(a.layout.size()), a.bits(), self.bits_of_float(a));
        let signed = self.bind_scalar(scalar, format_args!("(i{width}){bits}"));
        let magnitude = self.integer(scalar, (1 << (width - 1)) - 1);
        self.bind_scalar(scalar, format_args!("{signed} < 0 ? {signed} ^ {magnitude} : {signed}"))
    }

    /// `b` if it is `beyond` `a` or if `a` is NaN, and otherwise `a`.
    pub(in crate::lang) fn extreme(&mut self, beyond: Ordering, a: &Node, b: &Node) -> Node {
        let mut takes_b = self.relation(if beyond.is_lt() { "<" } else { ">" }, &[beyond], b, a);
        if a.layout.has_float() {
            let is_number = self.relation("==", &[Ordering::Equal], a, a);
            takes_b = self.bind_scalar(Scalar::Bool, format_args!("{takes_b} || !{is_number}"));
        }
        self.select(&takes_b, b, a)
    }

    pub(in crate::lang) fn select(
        &mut self,
        condition: &Node,
        then: &Node,
        otherwise: &Node,
    ) -> Node {
        match condition.integer() {
            Some(0) => otherwise.clone(),
            Some(_) => then.clone(),
            None => self.bind(&then.layout, format_args!("{condition} ? {then} : {otherwise}")),
        }
    }

    /// Faults unless `condition` holds.
    pub(in crate::lang) fn require(&mut self, condition: &Node) -> Node {
        if condition.integer() == Some(1) {
            return Node::unit();
        }
        let fault = self.fault("DOMAIN", 0, 0);
        self.statement(format_args!("if (!{condition}) {fault}"))
    }
}
