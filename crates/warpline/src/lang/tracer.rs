//! Writes one C function while a closure's twin runs. Nothing here is generic over user types.
//!
//! Safe code can write a twin by hand, so the tracer trusts none: it panics at a value from another
//! function, at an assignment to what is no variable, and at blocks that do not nest.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::{self, Display, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Unit;
use crate::element::{Layout, Scalar};

thread_local! {
    static CURRENT: RefCell<Option<Tracer>> = const { RefCell::new(None) };
}

/// Runs `work` on the tracer of the twin that this thread is running.
pub(super) fn trace<R>(work: impl FnOnce(&mut Tracer) -> R) -> R {
    CURRENT.with_borrow_mut(|tracer| work(tracer.as_mut().expect("twins run only in `declare`")))
}

/// Names a node. No two in a process are equal.
pub(super) type Id = u64;

/// What the tracer knows of a value, a variable, a captured slice or a captured closure.
#[derive(Clone, Debug)]
pub(super) struct Node {
    /// A C operand without side effects: for a slice its start, and empty for `()`.
    pub(super) text: String,
    /// For a slice, its element's.
    pub(super) layout: Layout,
    pub(super) constant: Option<Constant>,
    /// A slice's length.
    pub(super) len: Option<Box<Node>>,
    /// Whether it can be assigned to. Anything else keeps its value while it is in scope.
    pub(super) is_variable: bool,
    /// For a condition, the pairs `(a, b)` for which it implies `a < b`. None is a variable.
    pub(super) implies: Vec<(Node, Node)>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Constant {
    Integer(i128),
    Float(f64),
}

impl Node {
    pub(super) fn new(layout: Layout, text: String) -> Self {
        Self { text, layout, constant: None, len: None, is_variable: false, implies: vec![] }
    }

    fn member(&self, layout: &Layout, text: String) -> Self {
        Self { is_variable: self.is_variable, ..Self::new(layout.clone(), text) }
    }

    pub(super) fn unit() -> Self {
        Self::new(Layout::Scalar(Scalar::Bool), String::new())
    }

    pub(super) fn is_unit(&self) -> bool {
        self.text.is_empty()
    }

    pub(super) fn scalar(&self) -> Scalar {
        match self.layout {
            Layout::Scalar(scalar) => scalar,
            _ => unreachable!("the operation's bounds admit only scalars"),
        }
    }

    pub(super) fn bits(&self) -> usize {
        8 * self.layout.size()
    }

    pub(super) fn integer(&self) -> Option<i128> {
        match self.constant {
            Some(Constant::Integer(value)) => Some(value),
            _ => None,
        }
    }

    /// A struct's fields, in the order of declaration.
    pub(super) fn fields(&self) -> Vec<Self> {
        let Layout::Struct { fields, .. } = &self.layout else { return vec![] };
        let field = |(offset, field): &(_, Layout)| self.member(field, format!("{self}.f{offset}"));
        fields.iter().map(field).collect()
    }

    /// An array's element.
    pub(super) fn lane(&self, index: impl Display) -> Self {
        match &self.layout {
            Layout::Array(lane, _) => self.member(lane, format!("{self}.e[{index}]")),
            _ => unreachable!("the operation's bounds admit only arrays"),
        }
    }

    /// The part that is `wanted` and starts at `offset`, however deep.
    pub(super) fn part(self, offset: usize, wanted: &Layout) -> Option<Self> {
        let (start, part) = match &self.layout {
            layout if offset == 0 && layout == wanted => return Some(self),
            Layout::Scalar(_) => return None,
            Layout::Array(lane, len) => {
                let index = Some(offset / lane.size()).filter(|index| index < len)?;
                (index * lane.size(), self.lane(index))
            }
            Layout::Struct { fields, .. } => {
                let mut parts = fields.iter().map(|(start, _)| *start).zip(self.fields());
                parts
                    .find(|(start, part)| (*start..start + part.layout.size()).contains(&offset))?
            }
        };
        part.part(offset - start, wanted)
    }
}

impl Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A pair of braces that the twin has opened.
#[derive(Debug)]
enum Scope {
    /// With what its condition implies.
    Then(Vec<(Node, Node)>),
    /// An `else` or a loop.
    Plain,
    /// One that can be left early. Compilers warn of a label that nothing jumps to.
    Block { id: Id, label: String, is_left: bool },
}

#[derive(Debug)]
pub struct Tracer {
    pub(super) unit: Unit,
    /// What each `Val` stands for.
    nodes: HashMap<Id, Node>,
    parameters: String,
    parameter_types: Vec<TypeId>,
    body: String,
    depth: usize,
    scopes: Vec<Scope>,
}

impl Tracer {
    pub(super) fn new(unit: Unit) -> Self {
        let (parameters, body) = ("Ctx* c".into(), String::new());
        let nodes = HashMap::new();
        Self { unit, nodes, parameters, parameter_types: vec![], body, depth: 1, scopes: vec![] }
    }

    pub(super) fn install(self) {
        CURRENT.set(Some(self));
    }

    /// Ends the function, gives the unit back, and returns the function's name.
    pub(super) fn finish(result: Id, parameter_types: &[TypeId], unit: &mut Unit) -> String {
        let mut this = CURRENT.take().expect("`install` came first");
        assert!(this.scopes.is_empty(), "a twin left a block open");
        assert!(this.parameter_types == parameter_types, "a twin declared other parameters");
        let (result, name) = (this.node(result), this.unit.fresh("fn"));
        let mut c_type = "void".to_owned();
        if !result.is_unit() {
            c_type = this.type_of(&result);
            this.line(format_args!("return {result};"));
        }
        *unit = this.unit;
        unit.append(&format!("INLINE {c_type} {name}({}) {{\n{}}}", this.parameters, this.body));
        name
    }

    pub(super) fn keep(&mut self, node: Node) -> Id {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let id = NEXT.fetch_add(1, Relaxed);
        self.nodes.insert(id, node);
        id
    }

    pub(super) fn node(&self, id: Id) -> Node {
        self.nodes.get(&id).expect("a twin used another function's value").clone()
    }

    pub(super) fn type_of(&mut self, node: &Node) -> String {
        self.unit.type_name(&node.layout)
    }

    pub(super) fn parameter(&mut self, layout: Layout, type_id: TypeId) -> Id {
        let (c_type, name) = (self.unit.type_name(&layout), self.unit.fresh("p"));
        let _ = write!(self.parameters, ", {c_type} {name}");
        self.parameter_types.push(type_id);
        self.keep(Node::new(layout, name))
    }

    pub(super) fn captured_value(&mut self, layout: Layout) -> Id {
        let text = self.unit.value(&layout);
        self.keep(Node::new(layout, text))
    }

    pub(super) fn captured_region(&mut self, element: Layout) -> Id {
        let names = self.unit.region(&element);
        let len = Node::new(Layout::Scalar(Scalar::USIZE), names.len);
        self.keep(Node { len: Some(Box::new(len)), ..Node::new(element, names.start) })
    }

    pub(super) fn line(&mut self, text: impl Display) {
        let _ = writeln!(self.body, "{:1$}{text}", "", 2 * self.depth);
    }

    /// Writes a line that ends in `{`.
    pub(super) fn open(&mut self, text: impl Display) {
        self.line(text);
        self.depth += 1;
    }

    pub(super) fn otherwise(&mut self) {
        self.depth -= 1;
        self.open("} else {");
    }

    pub(super) fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    /// A new variable that holds `value`.
    pub(super) fn bind(&mut self, layout: &Layout, value: impl Display) -> Node {
        self.unit.reserve_private(layout.size());
        let (c_type, name) = (self.unit.type_name(layout), self.unit.fresh("v"));
        self.line(format_args!("{c_type} {name} = {value};"));
        Node::new(layout.clone(), name)
    }

    pub(super) fn bind_scalar(&mut self, scalar: Scalar, value: impl Display) -> Node {
        self.bind(&Layout::Scalar(scalar), value)
    }

    /// A new variable that holds zero.
    pub(super) fn slot(&mut self, layout: &Layout) -> Node {
        self.bind(layout, if matches!(layout, Layout::Scalar(_)) { "0" } else { "ZEROS" })
    }

    pub(super) fn assign(&mut self, place: &Node, value: &Node) {
        if !place.is_unit() {
            self.line(format_args!("{place} = {value};"));
        }
    }

    /// Writes `body` in a loop over `0..len`, and passes it the counter.
    pub(super) fn for_each_lane(&mut self, len: usize, body: impl FnOnce(&mut Self, &str)) {
        let i = self.unit.fresh("i");
        self.open(format_args!("for (u32 {i} = 0; {i} < {len}; {i}++) {{"));
        body(self, &i);
        self.close();
    }

    pub(super) fn begin_if(&mut self, condition: Id) {
        let condition = self.node(condition);
        self.open(format_args!("if ({condition}) {{"));
        self.scopes.push(Scope::Then(condition.implies));
    }

    pub(super) fn begin_else(&mut self) {
        assert!(matches!(self.scopes.pop(), Some(Scope::Then(_))), "a twin's blocks do not nest");
        self.otherwise();
        self.scopes.push(Scope::Plain);
    }

    /// Begins an endless loop, which leaves the block `on_fault` once a check has failed.
    pub(super) fn begin_loop(&mut self, on_fault: Id) {
        self.unit.is_heavy = true;
        self.open("for (;;) {");
        self.scopes.push(Scope::Plain);
        let jump = self.jump(on_fault);
        self.line(format_args!("if (c->failed) {jump}"));
    }

    pub(super) fn begin_block(&mut self, id: Id) {
        self.open("{");
        let label = self.unit.fresh("end");
        self.scopes.push(Scope::Block { id, label, is_left: false });
    }

    /// Ends the innermost scope.
    pub(super) fn end_scope(&mut self) {
        let scope = self.scopes.pop().expect("a twin's blocks do not nest");
        self.close();
        if let Scope::Block { label, is_left: true, .. } = scope {
            self.line(format_args!("{label}:;"));
        }
    }

    /// The statement that leaves an open block, and so skips no declaration that stays in scope.
    pub(super) fn jump(&mut self, block: Id) -> String {
        let jump = self.scopes.iter_mut().find_map(|scope| match scope {
            Scope::Block { id, label, is_left } if *id == block => {
                *is_left = true;
                Some(format!("goto {label};"))
            }
            _ => None,
        });
        jump.expect("a twin left a block that had ended")
    }

    /// What the enclosing conditions show to be greater than `value`.
    pub(super) fn limits(&self, value: &Node) -> impl Iterator<Item = &Node> {
        let known = self.scopes.iter().flat_map(|scope| match scope {
            Scope::Then(implied) => &implied[..],
            _ => &[],
        });
        known.filter(|(lesser, _)| lesser.text == value.text).map(|(_, greater)| greater)
    }

    /// The statement that reports a failed check.
    pub(super) fn fault(&mut self, code: &str, index: impl Display, len: impl Display) -> String {
        self.unit.can_fault = true;
        format!("fault(c, FAULT_{code}, {index}, {len});")
    }
}
