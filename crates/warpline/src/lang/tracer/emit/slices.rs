//! Lengths, indices and ranges of slices and arrays.

use std::cmp::Ordering::{Equal, Less};

use crate::element::{Layout, Scalar};
use crate::lang::tracer::Tracer;
use crate::lang::tracer::node::{Form, Node, Space};
use crate::lang::types::numbers::Operator;
use crate::layout::Kind;
use crate::runtime::Check;

impl Node {
    /// A range's start, its end, and whether it includes that.
    pub(in crate::lang) fn ends(&self) -> Option<(Option<Self>, Option<Self>, bool)> {
        let Layout::Struct { kind: Kind::Range { has_start, is_closed }, .. } = self.layout else {
            return None;
        };
        let mut fields = self.fields(0).into_iter();
        Some((has_start.then(|| fields.next()).flatten(), fields.next(), is_closed))
    }
}

impl Tracer {
    pub(in crate::lang) fn size(&mut self, value: usize) -> Node {
        self.integer(Scalar::USIZE, value as i128)
    }

    /// The slice or the array behind `base`, as a slice, and its length.
    pub(in crate::lang) fn slice(&mut self, base: &Node) -> (Node, Node) {
        let base = self.peel(base);
        match (&base.form, &base.layout) {
            (Form::Slice(len), _) => (base.clone(), (**len).clone()),
            (_, Layout::Array(lane, len)) => {
                let len = self.size(*len);
                let form = Form::Slice(Box::new(len.clone()));
                (Node { form, ..base.project(lane, |array| format!("{array}.e")) }, len)
            }
            _ => unreachable!("the operation's bounds admit only slices and arrays"),
        }
    }

    /// Fails unless `index` is below `len`. Writes nothing if it is sure to be.
    pub(in crate::lang) fn check_index(&mut self, index: &Node, len: &Node, indexed: &'static str) {
        self.check_below(index, len, Check::Index(indexed));
    }

    /// The same, for any kind of index.
    pub(in crate::lang) fn check_below(&mut self, index: &Node, len: &Node, check: Check) {
        let is_at_most_len =
            |end: Option<i128>| end.zip(len.integer()).is_some_and(|(a, b)| a <= b);
        let is_limited = |limit: &Node| limit.text == len.text || is_at_most_len(limit.integer());
        if !self.limits(index).any(is_limited) && !self.is_surely_below(index, len) {
            let fits = self.is_below(index, len, false);
            self.unless(&fits, |t| t.fault(check, index, len));
        }
    }

    /// `index < len`, which the precheck is asked to make sure of. `is_far` says whether it guards global memory.
    pub(super) fn is_below(&mut self, index: &Node, len: &Node, is_far: bool) -> Node {
        if index.constant.is_some() && len.constant.is_some() {
            return self.relation("<", &[Less], index, len);
        }
        let is_prechecked = self.precheck_below(&[[index.clone(), len.clone()]], is_far);
        let spared = if is_prechecked { "c->is_prechecked || " } else { "" };
        let fits = self.bind_scalar(Scalar::Bool, format_args!("{spared}{index} < {len}"));
        let stays = !index.is_variable && !len.is_variable;
        Node { implies: Vec::from_iter(stays.then(|| (index.clone(), len.clone()))), ..fits }
    }

    pub(in crate::lang) fn has_element(&mut self, base: &Node, index: &Node) -> Node {
        let (slice, len) = self.slice(base);
        self.is_below(index, &len, slice.space == Space::Global && self.is_in_call())
    }

    /// The place of `base[index]`, where the index is a number or a range.
    pub(in crate::lang) fn index(
        &mut self,
        base: &Node,
        index: &Node,
        indexed: &'static str,
    ) -> Node {
        let ((slice, len), index) = (self.slice(base), self.load(index));
        if index.ends().is_none() {
            let is_far = slice.space == Space::Global && len.integer().is_none();
            if is_far && self.is_in_call() && self.unit.quiet_if.is_some() {
                self.leave_quiet_run_if_empty(&len);
                // In 32 bits, so that an index beyond those takes the plain way too.
                let last = format!("UNNARROWED((u32)LESSER({len} - 1, (u64)0xffffffffu))");
                let last = self.bind_scalar(Scalar::Unsigned(4), last);
                let fails = format!("({index} >> 32 != 0) | ((u32){index} > {last})");
                let is_unsure = self.is_unsure(&[[index.clone(), len.clone()]]);
                self.check_softly(is_unsure, &fails, |t| t.check_index(&index, &len, indexed));
                let inside = format_args!("{is_unsure} ? LESSER((u32){index}, {last}) : {index}");
                let place = slice.lane(self.bind(&index.layout, inside));
                return self.widely(place, &slice.text);
            }
            if is_far && self.unit.gathers_quietly && !self.lists.contains_key(&slice.text) {
                return self.gathered(&slice, [index, len], indexed);
            }
            self.check_index(&index, &len, indexed);
            return self.element_of(&slice, &index);
        }
        let (start, end) = self.span(&index, &len, |t, low, high| {
            let holds = t.relation("<=", &[Less, Equal], low, high);
            t.unless(&holds, |t| t.fault(Check::Range(indexed), low, high));
        });
        self.between(&slice, &start, &end)
    }

    /// The place of an element, or in a quiet run that of the first if there is no such.
    fn gathered(&mut self, slice: &Node, [index, len]: [Node; 2], indexed: &'static str) -> Node {
        // A capture's length is tested once, before the run.
        match self.unit.quiet_if.as_mut().filter(|_| len.text.starts_with("c->")) {
            Some(condition) => *condition += &format!(" && {len} > 0"),
            None => self.leave_quiet_run_if_empty(&len),
        }
        let fails = format!("{index} >= {len}");
        self.check_softly("c->is_quiet", &fails, |t| t.check_index(&index, &len, indexed));
        slice.lane(self.bind(&index.layout, format_args!("c->is_quiet && {fails} ? 0 : {index}")))
    }

    /// The start of a range of a slice, and the index after it. `at_most` gets each pair of numbers
    /// that must be in order.
    pub(in crate::lang) fn span(
        &mut self,
        range: &Node,
        len: &Node,
        mut at_most: impl FnMut(&mut Self, &Node, &Node),
    ) -> (Node, Node) {
        let (start, end, is_closed) = range.ends().expect("the bounds admit only ranges");
        let (zero, one) = (self.size(0), self.size(1));
        let end = end.map(|end| {
            let after =
                if is_closed { self.arithmetic(Operator::Add, &end, &one) } else { end.clone() };
            if is_closed {
                at_most(self, &end, len);
            }
            at_most(self, &after, len);
            after
        });
        let end = end.unwrap_or_else(|| len.clone());
        let start = start.inspect(|start| at_most(self, start, &end));
        (start.unwrap_or(zero), end)
    }

    pub(in crate::lang) fn between(&mut self, slice: &Node, start: &Node, end: &Node) -> Node {
        let len = match start.integer() {
            Some(0) => end.clone(),
            _ => self.arithmetic(Operator::Sub, end, start),
        };
        let moved = slice.project(&slice.layout, |first| format!("({first} + {start})"));
        Node { form: Form::Slice(Box::new(len)), ..moved }
    }
}
