//! Writes one C function while a closure's twin runs. Nothing here is generic over user types.
//!
//! Safe code can write a twin by hand, so the tracer trusts none: it panics at a value from another
//! function, at an assignment to what is no variable, and at blocks that do not nest.

pub(super) mod emit;
pub(super) mod group;
pub(super) mod node;
mod prechecks;
pub(super) mod source;

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::{Display, Write};
use std::mem::ManuallyDrop;
use std::panic::Location;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use self::group::{Flow, Group};
use self::node::{Form, Node, Space};
use self::prechecks::Stretch;
use crate::element::{Layout, Scalar};
use crate::lang::unit::Unit;
use crate::layout::Kind;
use crate::runtime::{Check, LocatedCheck, Packing};
use crate::{Error, ErrorKind};

thread_local! {
    /// It has no destructor, so that other thread-locals' destructors can still trace.
    static CURRENT: ManuallyDrop<RefCell<Option<Tracer>>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

/// Runs `work` on the tracer of the twin that this thread is running.
pub(super) fn trace<R>(work: impl FnOnce(&mut Tracer) -> R) -> R {
    CURRENT.with(|tracer| work(tracer.borrow_mut().as_mut().expect("twins run only in `declare`")))
}

/// Names a node or a block. No two in a process are equal.
pub type Id = u64;

/// A pair of braces that the twin has opened.
#[derive(Debug, Default)]
struct Scope {
    /// If it can be left early, the block and the label after it.
    exit: Option<(Id, String)>,
    /// Compilers warn of a label that nothing jumps to.
    is_left: bool,
    /// How many loops start in it, and go on to its end.
    loops: usize,
    /// If it is a loop's body: the block round that loop, and the loop's first line.
    head: Option<(Id, usize)>,
    /// The pairs `(a, b)` for which `a < b` from here to its end.
    facts: Vec<(Node, Node)>,
}

/// A line that declares a variable.
#[derive(Debug)]
struct Declaration {
    c_type: String,
    name: String,
    value: String,
}

#[derive(Debug)]
pub struct Tracer {
    pub(super) unit: Unit,
    /// The user's code that is being traced.
    pub(super) location: &'static Location<'static>,
    /// How many methods are being inlined.
    pub(super) calls: usize,
    /// Whether the function must go on after a loop that an earlier failure ends.
    pub(super) must_finish: bool,
    /// Whether a closure is being borrowed mutably, and not copied. See `twin/closures.rs`.
    pub(super) is_lending: bool,
    /// Whether the function has a mutable reference into global memory.
    pub(super) lends_global: bool,
    /// The captured closures that update atomics.
    pub(super) updaters: Vec<String>,
    /// It is there if the function is a group's body.
    group: Option<Group>,
    /// It is there while code is traced that may run prechecked.
    stretch: Option<Stretch>,
    /// A line before the body, which is kept free for what turns out to be needed there.
    first_line: usize,
    /// What each `Val` stands for.
    nodes: HashMap<Id, Node>,
    parameters: String,
    parameter_types: Vec<TypeId>,
    /// What lives as long as the function: constants, small variables, and those whose addresses are held.
    lasting: String,
    constants: HashMap<(String, String), String>,
    /// The members of each captured array of slices or views, by the text of its start.
    lists: HashMap<String, Vec<Node>>,
    lines: Vec<String>,
    /// By line.
    declarations: HashMap<usize, Declaration>,
    depth: usize,
    scopes: Vec<Scope>,
    gives_up: bool,
    /// How many lines have been written that can end a lane's work, or that call a closure which may.
    exits: usize,
    has_loop: bool,
    /// Whether some operation stands outside the library.
    is_users: bool,
}

impl Tracer {
    pub(super) fn new(unit: Unit) -> Self {
        Self {
            unit,
            location: Location::caller(),
            calls: 0,
            must_finish: false,
            is_lending: false,
            lends_global: false,
            updaters: vec![],
            group: None,
            stretch: None,
            first_line: 0,
            nodes: HashMap::new(),
            parameters: "Ctx* c".into(),
            parameter_types: vec![],
            lasting: String::new(),
            constants: HashMap::new(),
            lists: HashMap::new(),
            lines: vec![],
            declarations: HashMap::new(),
            depth: 2,
            scopes: vec![Scope::default()],
            gives_up: false,
            exits: 0,
            has_loop: false,
            is_users: false,
        }
    }

    pub(super) fn install(self) {
        CURRENT.with(|tracer| tracer.replace(Some(self)));
    }

    /// Ends the function, gives the unit back, and returns the function's name.
    pub(super) fn finish(result: Id, parameter_types: &[TypeId], unit: &mut Unit) -> String {
        let mut this = CURRENT.with(|tracer| tracer.take()).expect("`install` came first");
        assert!(this.scopes.len() == 1, "a twin left a block open");
        assert!(this.parameter_types == parameter_types, "a twin declared other parameters");
        let (result, name) = (this.node(result), this.unit.fresh("fn"));
        if result.layout.contains(&|part| matches!(part, Layout::Reference { .. })) {
            this.refuse("a closure cannot return a reference: write a `#[device_fn]`");
        }
        let (mut c_type, mut failed) = ("void".to_owned(), "failed:;\n".to_owned());
        if !result.layout.is_unit() && this.unit.error.is_none() {
            let result = this.operand(&result);
            let zero = this.zero(&result.layout);
            c_type = this.type_of(&result);
            failed = format!("failed: {{ {c_type} zero = {zero}; return zero; }}\n");
            this.line(format_args!("return {result};"));
        }
        this.finish_stretch();
        // An earlier call of a batch may have left nonsense for a user's loop. The library's end on any input.
        if this.group.is_some() {
            this.finish_group();
        } else if this.has_loop && this.is_users {
            this.unit.has_users_loop = true;
            let earlier = this.unit.earlier_failure();
            let _ = writeln!(this.lasting, "  if ({earlier}) c->failed = true;");
            // Past this line the compiler knows the flag, and so drops each loop's own test of it.
            if !this.must_finish {
                let jump = this.give_up();
                let _ = writeln!(this.lasting, "  if (c->failed) {jump}");
            }
        }
        let Self { parameters, lasting, lines, .. } = this;
        let (body, failed) = (lines.concat(), if this.gives_up { &failed[..] } else { "" });
        *unit = this.unit;
        unit.append_traced(&format!(
            "INLINE {c_type} {name}({parameters}) {{\n{lasting}  {{\n{body}  }}\n{failed}}}"
        ));
        name
    }

    /// Makes the program `Unsupported`. Operations do nothing from here on.
    pub(super) fn refuse(&mut self, why: &str) {
        let message = format!("{why} ({}:{})", self.location.file(), self.location.line());
        self.unit.error.get_or_insert(Error::new(ErrorKind::Unsupported, message));
    }

    pub(super) fn keep(&mut self, node: Node) -> Id {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let id = NEXT.fetch_add(1, Relaxed);
        self.is_users |= !self.location.file().starts_with(crate::source_folder());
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
        if let Layout::Struct { kind: Kind::Group { lanes }, .. } = layout {
            self.group = Some(Group::new(lanes));
        }
        let _ = write!(self.parameters, ", {c_type} {name}");
        self.parameter_types.push(type_id);
        self.first_line = self.lines.len();
        self.lines.push(String::new());
        if self.unit.cells.is_some() {
            self.begin_stretch();
        }
        self.keep(Node::new(layout, name))
    }

    /// The value that `declare`, a method of the unit, makes a kernel's argument of.
    pub(super) fn captured(
        &mut self,
        layout: Layout,
        declare: fn(&mut Unit, &Layout) -> String,
    ) -> Node {
        let (text, is_far) =
            (declare(&mut self.unit, &layout), layout.size() > Packing::MAX_VALUE_BYTES);
        Node {
            space: if is_far { Space::Global } else { Space::Private },
            ..Node::new(layout, text)
        }
    }

    pub(super) fn captured_region(&mut self, element: Layout) -> Node {
        let names = self.unit.region(&element);
        let form = Form::Slice(Box::new(Node::new(Layout::Scalar(Scalar::USIZE), names.len)));
        // An element counts as a variable, so that a read of it is made once.
        Node { form, space: Space::Global, is_variable: true, ..Node::new(element, names.start) }
    }

    pub(super) fn line(&mut self, text: impl Display) {
        self.note_line();
        self.lines.push(format!("{:1$}{text}\n", "", 2 * self.depth));
    }

    /// Writes a line that ends in `{`.
    pub(super) fn open(&mut self, text: impl Display) {
        self.line(text);
        self.depth += 1;
    }

    pub(super) fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    /// A new variable that holds `value`, and that nothing will assign to.
    pub(super) fn bind(&mut self, layout: &Layout, value: impl Display) -> Node {
        self.unit.reserve_private(layout.size());
        let (c_type, name) = (self.unit.type_name(layout), self.unit.fresh("v"));
        let (value, line) = (value.to_string(), self.lines.len());
        self.line(format_args!("{c_type} {name} = {value};"));
        self.declarations.insert(line, Declaration { c_type, name: name.clone(), value });
        let variable = Node { root: Some(line), ..Node::new(layout.clone(), name) };
        // Clang routes a jump out of a variable's scope through a switch. NVIDIA's OpenCL cannot
        // undo that, and then unrolls no loop and keeps arrays in memory.
        if layout.size() <= Packing::MAX_VALUE_BYTES {
            self.pin(&variable);
        }
        variable
    }

    pub(super) fn bind_scalar(&mut self, scalar: Scalar, value: impl Display) -> Node {
        self.bind(&Layout::Scalar(scalar), value)
    }

    /// A constant that has this initializer.
    pub(super) fn bind_constant(&mut self, layout: &Layout, initializer: String) -> Node {
        let key = (self.unit.type_name(layout), initializer);
        if !self.constants.contains_key(&key) {
            self.unit.reserve_private(layout.size());
            let name = self.unit.fresh("k");
            let _ = writeln!(self.lasting, "  const {} {name} = {};", key.0, key.1);
            self.constants.insert(key.clone(), name);
        }
        Node::new(layout.clone(), self.constants[&key].clone())
    }

    /// Makes the variable that `place` is part of outlive its C block, as a Rust temporary may.
    pub(super) fn pin(&mut self, place: &Node) {
        let found = place.root.and_then(|line| self.declarations.remove_entry(&line));
        let Some((line, Declaration { c_type, name, value })) = found else { return };
        let _ = writeln!(self.lasting, "  {c_type} {name};");
        let indent = self.lines[line].len() - self.lines[line].trim_start().len();
        let assignment = if value == "ZEROS" || value.starts_with('{') {
            format!("{{ {c_type} first = {value}; {name} = first; }}")
        } else {
            format!("{name} = {value};")
        };
        self.lines[line] = format!("{:indent$}{assignment}\n", "");
    }

    /// Writes `body` in a loop over `0..len`, and passes it the counter.
    pub(super) fn for_each_lane(&mut self, len: impl Display, body: impl FnOnce(&mut Self, &str)) {
        let i = self.unit.fresh("k");
        self.open(format_args!("for (u32 {i} = 0; {i} < {len}; {i}++) {{"));
        body(self, &i);
        self.close();
    }

    /// Begins an endless loop, which ends once a check has failed, since it may then be given nonsense.
    pub(super) fn begin_loop(&mut self, exit: Id) {
        for (_, line) in self.scopes.iter_mut().filter_map(|scope| scope.head.take()) {
            self.lines[line] = self.lines[line].replace("UNROLL ", "");
        }
        self.look_back();
        let head = Some((exit, self.lines.len()));
        self.open("for (;;) {");
        self.scopes.push(Scope { head, ..Scope::default() });
        self.stop_if_failed(exit);
    }

    /// Says that the loop in this block has only a few turns. In a group's call it is unrolled, unless it has a loop inside.
    /// A compiler would not do so for the long body of a matrix product.
    pub(super) fn has_few_turns(&mut self, exit: Id) {
        let head = self.scopes.iter().find_map(|scope| scope.head.filter(|head| head.0 == exit));
        if let Some((_, line)) = head.filter(|_| self.is_in_call()) {
            self.lines[line] = self.lines[line].replace("  for (;;)", "  UNROLL for (;;)");
        }
    }

    /// A label for a loop that goes back to it with `goto`, and so keeps its variables in scope.
    pub(super) fn begin_retries(&mut self, exit: Id) -> String {
        self.look_back();
        let label = self.unit.fresh("again");
        self.line(format_args!("{label}:;"));
        self.stop_if_failed(exit);
        format!("goto {label};")
    }

    /// Notes that what follows may run again, up to the end of the innermost scope.
    pub(super) fn repeats(&mut self) {
        self.scopes.last_mut().expect("the function's own is never closed").loops += 1;
        self.note(Flow::Repeat);
    }

    fn stop_if_failed(&mut self, exit: Id) {
        self.repeats();
        (self.unit.is_heavy, self.has_loop) = (true, true);
        let jump = if self.must_finish { self.jump(exit) } else { self.give_up() };
        self.line(format_args!("if (c->failed) {jump}"));
    }

    pub(super) fn begin_block(&mut self, id: Id) {
        self.open("{");
        let exit = Some((id, self.unit.fresh("end")));
        self.scopes.push(Scope { exit, ..Scope::default() });
    }

    /// Ends the innermost scope.
    pub(super) fn end_scope(&mut self) {
        assert!(self.scopes.len() > 1, "a twin's blocks do not nest");
        self.close();
        let Scope { exit, is_left, loops, .. } = self.scopes.pop().expect("it was counted");
        (0..loops).for_each(|_| self.note(Flow::End));
        if let Some((block, label)) = exit.filter(|_| is_left) {
            self.line(format_args!("{label}:;"));
            self.note(Flow::Landing(block));
        }
    }

    /// The statement that leaves an open block, and so skips no declaration that stays in scope.
    pub(super) fn jump(&mut self, block: Id) -> String {
        self.note(Flow::Jump(block));
        let jump = self.scopes.iter_mut().find_map(|Scope { exit, is_left, .. }| {
            let (_, label) = exit.as_ref().filter(|(id, _)| *id == block)?;
            *is_left = true;
            Some(format!("goto {label};"))
        });
        jump.expect("a twin left a block that had ended")
    }

    /// Runs `statement`, which leaves the innermost scope or starts it again, unless `condition` holds.
    pub(super) fn unless(&mut self, condition: &Node, statement: impl FnOnce(&mut Self) -> String) {
        if condition.integer() != Some(1) {
            let statement = statement(self);
            self.line(format_args!("if (!{condition}) {statement}"));
            condition.implies.iter().for_each(|(a, b)| self.assume(a, b));
        }
    }

    /// Notes that `lesser < greater` for the rest of the scope.
    pub(super) fn assume(&mut self, lesser: &Node, greater: &Node) {
        let scope = self.scopes.last_mut().expect("the function's own is never closed");
        scope.facts.push((lesser.clone(), greater.clone()));
    }

    /// What is known to be greater than `value`.
    pub(super) fn limits(&self, value: &Node) -> impl Iterator<Item = &Node> {
        let known = self.scopes.iter().flat_map(|scope| &scope.facts);
        known.filter(|(lesser, _)| lesser.text == value.text).map(|(_, greater)| greater)
    }

    /// The statement that returns zero from the function, or inside a call on a group ends the lane's share.
    fn give_up(&mut self) -> String {
        let escape = self.group.as_ref().and_then(Group::escape);
        self.gives_up |= escape.is_none();
        self.exits += 1;
        format!("goto {};", escape.unwrap_or("failed"))
    }

    /// The statement that reports a failed check of the user's code, and gives up.
    pub(super) fn fault(&mut self, check: Check, index: impl Display, len: impl Display) -> String {
        self.report(check, vec![], &[index.to_string(), len.to_string()])
    }

    /// The same, with the kinds of a message's arguments, and the words to record.
    pub(super) fn report(
        &mut self,
        check: Check,
        arguments: Vec<Option<Scalar>>,
        words: &[String],
    ) -> String {
        self.unit.can_fault = true;
        self.note_failure();
        let code = LocatedCheck { check, location: self.location, arguments }.code();
        let word = |at: usize| words.get(at).map_or("0", String::as_str);
        let more = words.iter().enumerate().skip(2);
        let more = String::from_iter(
            more.map(|(at, word)| format!(" c->signals->fault_numbers[{at}] = {word};")),
        );
        let record = format!("fault(c, {code}u, {}, {})", word(0), word(1));
        let record =
            if more.is_empty() { record + ";" } else { format!("if ({record}) {{{more} }}") };
        format!("{{ {record} {} }}", self.give_up())
    }

    /// Gives up if a check has failed, so that nothing is written that follows from it.
    pub(super) fn stop_before_writing(&mut self) {
        if !self.must_finish {
            let jump = self.give_up();
            self.line(format_args!("if (c->failed) {jump}"));
        }
    }

    /// Fails unless `condition` holds.
    pub(super) fn require(&mut self, condition: &Node, check: Check) -> Node {
        self.unless(condition, |t| t.fault(check, 0, 0));
        Node::unit()
    }
}
