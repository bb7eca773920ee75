//! Writes one C function while a closure's twin runs. Nothing here is generic over user types.

use std::cell::RefCell;
use std::fmt::{self, Display, Write};

use super::Unit;
use crate::element::{Layout, Scalar};

thread_local! {
    static CURRENT: RefCell<Option<Tracer>> = const { RefCell::new(None) };
}

/// Runs `work` on the tracer of the twin that this thread is running.
pub(super) fn trace<R>(work: impl FnOnce(&mut Tracer) -> R) -> R {
    CURRENT.with_borrow_mut(|tracer| work(tracer.as_mut().expect("twins run only in `declare`")))
}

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
    /// What a loop's counter stays below.
    pub(super) limit: Option<Box<Node>>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Constant {
    Integer(i128),
    Float(f64),
}

impl Node {
    pub(super) fn new(layout: Layout, text: String) -> Self {
        Self { text, layout, constant: None, len: None, limit: None }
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
        let field =
            |(offset, field): &(_, Layout)| Self::new(field.clone(), format!("{self}.f{offset}"));
        fields.iter().map(field).collect()
    }

    /// An array's element.
    pub(super) fn lane(&self, index: impl Display) -> Self {
        match &self.layout {
            Layout::Array(lane, _) => Self::new((**lane).clone(), format!("{self}.e[{index}]")),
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

#[derive(Debug)]
pub struct Tracer {
    pub(super) unit: Unit,
    /// What each `Val` stands for.
    nodes: Vec<Node>,
    parameters: String,
    body: String,
    depth: usize,
    /// For each label, whether something jumps to it. Compilers warn of the others.
    labels: Vec<bool>,
}

impl Tracer {
    pub(super) fn new(unit: Unit) -> Self {
        let (parameters, body) = ("Ctx* c".into(), String::new());
        Self { unit, nodes: vec![], parameters, body, depth: 1, labels: vec![] }
    }

    pub(super) fn install(self) {
        CURRENT.set(Some(self));
    }

    /// Ends the function, gives the unit back, and returns the function's name.
    pub(super) fn finish(result: usize, unit: &mut Unit) -> String {
        let mut this = CURRENT.take().expect("`install` came first");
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

    pub(super) fn keep(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub(super) fn node(&self, id: usize) -> Node {
        self.nodes[id].clone()
    }

    pub(super) fn type_of(&mut self, node: &Node) -> String {
        self.unit.type_name(&node.layout)
    }

    pub(super) fn parameter(&mut self, layout: Layout) -> Node {
        let (c_type, name) = (self.unit.type_name(&layout), self.unit.fresh("p"));
        let _ = write!(self.parameters, ", {c_type} {name}");
        Node::new(layout, name)
    }

    pub(super) fn captured_value(&mut self, layout: Layout) -> usize {
        let text = self.unit.value(&layout);
        self.keep(Node::new(layout, text))
    }

    pub(super) fn captured_region(&mut self, element: Layout) -> usize {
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
        let (c_type, name) = (self.unit.type_name(layout), self.unit.fresh("v"));
        self.line(format_args!("{c_type} {name} = {value};"));
        Node::new(layout.clone(), name)
    }

    pub(super) fn bind_scalar(&mut self, scalar: Scalar, value: impl Display) -> Node {
        self.bind(&Layout::Scalar(scalar), value)
    }

    /// A new variable that holds zero.
    pub(super) fn slot(&mut self, layout: &Layout) -> Node {
        self.bind(layout, if matches!(layout, Layout::Scalar(_)) { "0" } else { "{0}" })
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

    pub(super) fn new_label(&mut self) -> usize {
        self.labels.push(false);
        self.labels.len() - 1
    }

    /// The statement that jumps to `label`, which is always forward and out of a block.
    pub(super) fn jump(&mut self, label: usize) -> String {
        self.labels[label] = true;
        format!("goto end{label};")
    }

    pub(super) fn place_label(&mut self, label: usize) {
        if self.labels[label] {
            self.line(format_args!("end{label}:;"));
        }
    }

    /// The statement that reports a failed check.
    pub(super) fn fault(&mut self, code: &str, index: impl Display, len: impl Display) -> String {
        self.unit.can_fault = true;
        format!("fault(c, FAULT_{code}, {index}, {len});")
    }
}
