//! Turns an iterator into the C functions that `tile.h` reads its input with.
//!
//! A lane handles a pack of `PACK` neighbouring positions. Slices that are read in step with the
//! position are loaded first, a whole pack in one instruction, and the closures run afterwards.

use std::fmt::Write;

use super::leaves::{self, Leaf, Order, Walk};
use crate::element::Layout;
use crate::lang::{RegionNames, Unit};

/// Which element of a source a kernel's position `i` stands for.
#[derive(Clone, Debug)]
pub enum Position {
    /// `origin + i`, or `origin - i`. The origin is an expression that is the same for all lanes.
    Run {
        /// The element at position 0.
        origin: String,
        /// Whether elements fall as positions rise.
        backwards: bool,
    },
    /// Any expression.
    Any(String),
}

impl Position {
    pub(crate) fn identity() -> Self {
        Self::Run { origin: "(u64)0".into(), backwards: false }
    }

    pub(super) fn index(&self) -> String {
        match self {
            Self::Run { origin, backwards } => {
                format!("({origin} {} i)", if *backwards { '-' } else { '+' })
            }
            Self::Any(index) => index.clone(),
        }
    }

    /// `offset + self`, or `offset - self` if `mirror` is set.
    pub(super) fn moved(&self, offset: &str, mirror: bool) -> Self {
        let moved = |index: &str| format!("({offset} {} {index})", if mirror { '-' } else { '+' });
        match self {
            Self::Run { origin, backwards } => {
                Self::Run { origin: moved(origin), backwards: *backwards != mirror }
            }
            Self::Any(index) => Self::Any(moved(index)),
        }
    }
}

/// Collects an iterator's loads, and the statements that make an item of them.
#[derive(Debug)]
pub struct Reader<'u> {
    pub(crate) unit: &'u mut Unit,
    pub(crate) walk: Option<Walk>,
    leaves: Vec<Leaf>,
    body: String,
    /// The statements that undo what a closure has written, if it fails.
    undoing: String,
    /// The sizes of the sources' elements that are not loaded in packs.
    unpacked: Vec<usize>,
    /// The same for those that would be, if they were not read inside a [`function`](Self::function).
    shared: Vec<usize>,
    /// How many calls of [`function`](Self::function) are open.
    depth: usize,
    /// An expression for the position from which there are no items, if the device knows one.
    extent: Option<String>,
    /// Whether the statements say which position a failed check is at.
    has_positions: bool,
}

impl<'u> Reader<'u> {
    pub(crate) fn new(unit: &'u mut Unit) -> Self {
        let (leaves, body, unpacked, shared) = Default::default();
        Self {
            unit,
            walk: None,
            leaves,
            body,
            undoing: String::new(),
            unpacked,
            shared,
            depth: 0,
            extent: None,
            has_positions: false,
        }
    }

    /// Writes what `declare` does as a function of the position, and returns its name. Its parameters
    /// are declared once, however often it is called.
    pub(super) fn function(
        &mut self,
        layout: &Layout,
        declare: impl FnOnce(&mut Self, &Position) -> String,
    ) -> String {
        let (outer, first) = (std::mem::take(&mut self.body), self.unpacked.len());
        self.depth += 1;
        let item = declare(self, &Position::Any("i".into()));
        self.depth -= 1;
        self.shared.extend(self.unpacked.drain(first..));
        let body = std::mem::replace(&mut self.body, outer);
        let (c_type, name) = (self.unit.type_name(layout), self.unit.fresh("at"));
        // Each level that is inlined doubles the code.
        let linkage = if self.depth % 7 == 6 { "OUTLINE" } else { "INLINE" };
        self.unit.is_heavy |= self.depth > 2;
        self.unit.append(&format!(
            "{linkage} {c_type} {name}(Ctx* c, u64 i) {{\n{body}  return {item};\n}}"
        ));
        name
    }

    /// Drops the positions whose element `at` is not below `len`.
    pub(super) fn end_at(&mut self, len: &str, at: &Position) {
        self.statement(&format!("if ({} >= {len}) return false;", at.index()));
        self.limit_to(len, at);
    }

    /// Notes that no position has an item whose element `at` is not below `len`.
    pub(super) fn limit_to(&mut self, len: &str, at: &Position) {
        if let Position::Run { origin, backwards: false } = at {
            self.extent = Some(format!("({len} - LESSER({len}, {origin}))"));
        }
    }

    pub(super) fn statement(&mut self, statement: &str) {
        let _ = writeln!(self.body, "  {statement}");
    }

    /// Declares a closure that is about to be given the item at `at`, which a failed check then names.
    pub(super) fn closure(
        &mut self,
        at: &Position,
        declare: impl Fn(&mut Unit) -> String,
    ) -> String {
        self.any_closure(at, &declare)
    }

    fn any_closure(&mut self, at: &Position, declare: &dyn Fn(&mut Unit) -> String) -> String {
        let (name, can_fault) = self.unit.watching(declare);
        if can_fault {
            self.statement(&format!("at_position(c, {});", at.index()));
            self.has_positions = true;
        }
        name
    }

    /// Declares a variable, and returns its name.
    pub(crate) fn variable(&mut self, layout: &Layout, value: Option<&str>) -> String {
        let (c_type, name) = (self.unit.type_name(layout), self.unit.fresh("x"));
        self.unit.hold(layout.size(), 1);
        self.statement(&match value {
            Some(value) => format!("{c_type} {name} = {value};"),
            None => format!("{c_type} {name};"),
        });
        name
    }

    /// Declares a variable of the tuple type `layout`, and returns its name.
    pub(crate) fn tuple(&mut self, layout: &Layout, values: [&str; 2]) -> String {
        let name = self.variable(layout, None);
        let Layout::Struct { fields, .. } = layout else { unreachable!("a tuple is a struct") };
        for ((offset, _), value) in fields.iter().zip(values) {
            self.statement(&format!("{name}.f{offset} = {value};"));
        }
        name
    }

    /// Declares the parameter that `Bindings::size` binds.
    pub(super) fn size(&mut self) -> String {
        self.unit.value(&<u64 as crate::Element>::layout())
    }

    /// Declares a region. Returns its element at `at`, and the one before (at 0, the same again).
    pub(super) fn load(
        &mut self,
        layout: Layout,
        at: &Position,
        with_previous: bool,
    ) -> [String; 2] {
        let (RegionNames { start, .. }, index) = (self.unit.region(&layout), at.index());
        self.unit.hold(layout.size(), 1 + usize::from(with_previous));
        let leaf = self.leaves.len();
        let (order, item) = match at {
            Position::Run { backwards: false, .. } => {
                let order = if with_previous { Order::WithPrevious } else { Order::Forwards };
                (order, format!("raw->l{leaf}.e[k]"))
            }
            Position::Run { .. } if !with_previous => {
                (Order::Backwards, format!("raw->l{leaf}.e[PACK - 1 - k]"))
            }
            _ => {
                self.unpacked.push(layout.size());
                return [format!("{start}[{index}]"), format!("{start}[{index} - ({index} > 0)]")];
            }
        };
        self.leaves.push(Leaf { layout, start, index, order, is_written: false });
        [item, format!("(k == 0 ? raw->p{leaf} : raw->l{leaf}.e[k - (k > 0)])")]
    }

    /// As [`load`](Self::load), for an element that is at `offset` if that is given, and that
    /// [`write`](Self::write) may store.
    pub(super) fn element(
        &mut self,
        layout: Layout,
        at: &Position,
        offset: Option<String>,
        is_written: bool,
    ) -> String {
        let is_run = matches!(at, Position::Run { .. });
        let (index, order) = match (offset.map_or_else(|| at.clone(), Position::Any), is_written) {
            (at @ Position::Run { backwards: false, .. }, true) => (at.index(), Order::Forwards),
            // Any other position may stand under a condition, where it cannot be loaded ahead.
            (Position::Any(index), _) if is_run || is_written => (index, self.next_order()),
            (at, _) => {
                assert!(!is_written, "no chain that writes runs backwards");
                let [item, _] = self.load(layout, &at, false);
                return item;
            }
        };
        let start = self.unit.region(&layout).start;
        self.unit.hold(layout.size(), 1);
        self.leaves.push(Leaf { layout, start, index, order, is_written });
        format!("raw->l{}.e[k]", self.leaves.len() - 1)
    }

    /// That of the next leaf whose elements are no neighbours.
    fn next_order(&self) -> Order {
        let earlier = self
            .leaves
            .iter()
            .filter(|leaf| matches!(leaf.order, Order::Scattered | Order::Crossed));
        let is_crossed = self.walk.as_ref().is_some_and(|walk| walk.crossed[earlier.count()]);
        if is_crossed { Order::Crossed } else { Order::Scattered }
    }

    /// Has [`write`](Self::write) run `statement` if a check has failed.
    pub(super) fn on_failure(&mut self, statement: &str) {
        let _ = writeln!(self.undoing, "  if (c->failed) {statement}");
    }

    /// Gives the elements of those regions their new values.
    pub(super) fn write(&mut self, values: &[String]) {
        self.body += &std::mem::take(&mut self.undoing);
        let written = self.leaves.iter().enumerate().filter(|(_, leaf)| leaf.is_written);
        for ((leaf, _), value) in written.zip(values) {
            let _ = writeln!(self.body, "  raw->l{leaf}.e[k] = {value};");
        }
    }

    /// Whether the chain writes its sources.
    pub(crate) fn writes(&self) -> bool {
        self.leaves.iter().any(|leaf| leaf.is_written)
    }

    /// Whether the closures so far capture slices.
    pub(crate) fn has_tables(&self) -> bool {
        self.unit.regions() > self.leaves.len() + self.unpacked.len() + self.shared.len()
    }

    fn sizes_in_step(&self) -> impl Iterator<Item = usize> {
        self.leaves.iter().map(|leaf| leaf.layout.size()).chain(self.shared.iter().copied())
    }

    /// The size of the largest element that is loaded in step with the position.
    pub(crate) fn widest_leaf(&self) -> usize {
        self.sizes_in_step().max().unwrap_or(1)
    }

    /// The bytes that are loaded in that way for one position.
    pub(crate) fn leaf_bytes(&self) -> usize {
        self.sizes_in_step().sum()
    }

    /// The bytes that a cell has of the crossed views, with their padding.
    pub(crate) fn crossed_bytes(&self) -> usize {
        leaves::crossed_bytes(&self.leaves)
    }

    /// Declares `name`, a union of `pack` elements `e` and of the widest words `w` that tile them.
    pub(crate) fn declare_pack(unit: &mut Unit, name: &str, layout: &Layout, pack: usize) {
        let bytes = layout.size() * pack;
        let (word, width) = [("u8x16", 16), ("u64", 8), ("u32", 4), ("u16", 2), ("u8", 1)]
            [4 - bytes.trailing_zeros().min(4) as usize];
        let element = unit.type_name(layout);
        unit.append(&format!(
            "typedef {word} {name}Word;\n\
             typedef union {{ {element} e[{pack}]; {word} w[{}]; }} {name};",
            bytes / width
        ));
    }

    /// Writes the functions that [move the leaves](leaves::declare), and `produce`.
    /// `EXTENT(n)` is how many of `n` positions can have items.
    pub(crate) fn finish(self, layout: &Layout, item: &str, pack: usize) {
        let writes = self.writes();
        let Self { unit, walk, leaves, body, extent, has_positions, .. } = self;
        unit.define("WRITES_INPUT", u8::from(writes));
        unit.define("MAY_DROP", u8::from(body.contains("return false;")));
        unit.define("IS_BOUNDED", u8::from(extent.is_some()));
        unit.define("EXTENT(n)", extent.map_or("(n)".into(), |end| format!("LESSER(n, {end})")));
        leaves::declare(unit, &leaves, walk.as_ref(), layout, pack);
        // What the kernel calls next is given no item of the chain.
        let body = match has_positions {
            true => {
                body.replace("return false;", "return at_no_position(c), false;")
                    + "  at_no_position(c);\n"
            }
            false => body,
        };
        unit.append(&format!(
            "INLINE bool produce(Ctx* c, Raw* raw, u64 i, u32 k, Item* item) {{\n\
             {body}  *item = {item};\n  return true;\n}}"
        ));
    }
}
