//! Turns an iterator into the C functions that `tile.h` reads its input with.
//!
//! A lane handles a pack of `PACK` neighbouring positions. Slices that are read in step with the
//! position are loaded first, a whole pack in one instruction, and the closures run afterwards.

use std::fmt::Write;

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

/// A slice that is loaded a pack at a time.
#[derive(Debug)]
struct Leaf {
    layout: Layout,
    start: String,
    index: String,
    backwards: bool,
    with_previous: bool,
}

/// Collects an iterator's loads, and the statements that make an item of them.
#[derive(Debug)]
pub struct Reader<'u> {
    pub(crate) unit: &'u mut Unit,
    leaves: Vec<Leaf>,
    body: String,
}

impl<'u> Reader<'u> {
    pub(crate) fn new(unit: &'u mut Unit) -> Self {
        Self { unit, leaves: Vec::new(), body: String::new() }
    }

    pub(super) fn statement(&mut self, statement: &str) {
        let _ = writeln!(self.body, "  {statement}");
    }

    /// Declares a variable, and returns its name.
    pub(super) fn variable(&mut self, layout: &Layout, value: Option<&str>) -> String {
        let (c_type, name) = (self.unit.type_name(layout), self.unit.fresh("x"));
        self.statement(&match value {
            Some(value) => format!("{c_type} {name} = {value};"),
            None => format!("{c_type} {name};"),
        });
        name
    }

    /// Declares a variable of the tuple type `layout`, and returns its name.
    pub(super) fn tuple(&mut self, layout: &Layout, values: [&str; 2]) -> String {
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
        let leaf = self.leaves.len();
        let (backwards, item) = match at {
            Position::Run { backwards: false, .. } => (false, format!("raw->l{leaf}.e[k]")),
            Position::Run { .. } if !with_previous => {
                (true, format!("raw->l{leaf}.e[PACK - 1 - k]"))
            }
            _ => return [format!("{start}[{index}]"), format!("{start}[{index} - ({index} > 0)]")],
        };
        self.leaves.push(Leaf { layout, start, index, backwards, with_previous });
        [item, format!("(k == 0 ? raw->p{leaf} : raw->l{leaf}.e[k - (k > 0)])")]
    }

    /// The size of the largest element that is loaded in packs.
    pub(crate) fn widest_leaf(&self) -> usize {
        self.leaves.iter().map(|leaf| leaf.layout.size()).max().unwrap_or(1)
    }

    /// The bytes that are loaded in packs for one position.
    pub(crate) fn leaf_bytes(&self) -> usize {
        self.leaves.iter().map(|leaf| leaf.layout.size()).sum()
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

    /// Writes `Item`, `Raw`, `inputs_aligned`, `load_pack`, `prefetch_pack`, `load_one` and `produce`.
    pub(crate) fn finish(self, layout: &Layout, item: &str, pack: usize) {
        let Self { unit, leaves, body } = self;
        let [mut members, mut aligned, mut whole, mut ahead, mut single] =
            [const { String::new() }; 5];
        for (n, Leaf { layout, start, index, backwards, with_previous }) in
            leaves.iter().enumerate()
        {
            Self::declare_pack(unit, &format!("Pack{n}"), layout, pack);
            let (back, slot) = if *backwards { ("PACK - 1", "PACK - 1 - k") } else { ("0", "k") };
            let first = format!("({start} + ({index} - ({back})))");
            let _ = write!(members, "Pack{n} l{n}; ");
            let _ = write!(aligned, " && IS_ALIGNED({first}, Pack{n}Word)");
            let _ = writeln!(whole, "  LOAD_PACK(Pack{n}, raw->l{n}, {first});");
            let _ = writeln!(ahead, "  prefetch_line({first});");
            let _ = writeln!(single, "  raw->l{n}.e[{slot}] = {start}[{index}];");
            if *with_previous {
                let previous = format!("raw->p{n} = {start}[{index} - ({index} > 0)];");
                let _ = write!(members, "{} p{n}; ", unit.type_name(layout));
                let _ = writeln!(whole, "  {previous}");
                let _ = writeln!(single, "  if (k == 0) {previous}");
            }
        }
        let item_type = unit.type_name(layout);
        unit.append(&format!(
            "#define PACK {pack}\n\
             typedef {item_type} Item;\n\
             typedef struct {{ {members}u8 never_empty; }} Raw;\n\
             INLINE bool inputs_aligned(Ctx* c) {{ const u64 i = 0; return i == 0{aligned}; }}\n\
             INLINE void load_pack(Ctx* c, u64 i, Raw* raw) {{\n{whole}}}\n\
             INLINE void prefetch_pack(Ctx* c, u64 i) {{\n{ahead}}}\n\
             INLINE void load_one(Ctx* c, u64 i, u32 k, Raw* raw) {{\n{single}}}\n\
             INLINE bool produce(Ctx* c, const Raw* raw, u64 i, u32 k, Item* item) {{\n\
             {body}  *item = {item};\n  return true;\n}}"
        ));
    }
}
