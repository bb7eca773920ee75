//! Collects the generated part of a program: types, kernel parameters and functions.

pub(super) mod bounds;
pub(super) mod c_types;
pub(super) mod fieldwise;
pub(super) mod func;
mod group;
mod known;
mod quiet;
mod relays;

use std::alloc;
use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::ops::Range;

use crate::element::{Layout, Scalar};
use crate::runtime::{Blueprint, Entry, Packing, Profile, has_users_text};
use crate::{Element, Error, ErrorKind, Result};

/// The most that a lane may hold, as [`Unit::hold`] counts it. NVIDIA gives a lane 512 KiB.
const MAX_HELD_ON_GPU: usize = 768 << 10;
const MAX_HELD_ON_CPU: usize = 2 << 20;

/// From this much in a lane, functions are not inlined. They then take turns with its stack, and
/// compile in a second and not in minutes.
const OUTLINED_BYTES: usize = 16 << 10;

/// A kernel's parameter, or its share of the parcel.
#[derive(Debug)]
struct Capture {
    name: String,
    c_type: String,
    /// `None` for a buffer.
    layout: Option<alloc::Layout>,
}

/// The C expressions for a region's first element and for its length.
#[derive(Clone, Debug)]
pub(crate) struct RegionNames {
    pub(crate) start: String,
    pub(crate) len: String,
}

/// Generated C, in the dialect of `dialect.h`. Every function takes `Ctx* c`, a private struct that
/// holds the kernel's captured parameters.
#[derive(Debug, Default)]
pub struct Unit {
    types: String,
    type_names: HashMap<Layout, String>,
    captures: Vec<Capture>,
    known: known::Known,
    /// The text of `Ctx`'s members, and of their initial values.
    members: String,
    initial: String,
    functions: String,
    /// The places of those that the tracer has written.
    traced: Vec<Range<usize>>,
    helpers: HashSet<String>,
    names: usize,
    /// How many of the captured buffers hold one value.
    scalars: usize,
    has_f64: bool,
    /// The text that [`code_bytes`](Self::code_bytes) leaves out.
    brief_bytes: usize,
    /// The bytes in large variables.
    large_bytes: usize,
    /// Whether one is too large for registers.
    has_large_variables: bool,
    /// What a lane is known to hold outside its registers.
    held_bytes: usize,
    /// The size of the largest type, of which a function's argument may be a copy.
    largest_type: usize,
    /// Whether some code calls `fault`, so that the launcher must wait and look.
    pub(crate) can_fault: bool,
    /// Whether some code calls `fence_device`, which not every device has.
    pub(super) has_fence: bool,
    /// Whether some closure writes memory by itself, or reads it with no check. It must then run once, and with its checks.
    pub(crate) has_effects: bool,
    /// If closures may run quietly, the C condition for that.
    pub(super) quiet_if: Option<String>,
    /// Whether a chain's indices of slices have no branch in a quiet run, as those of views never do.
    pub(super) gathers_quietly: bool,
    /// How many checks have been written that a quiet run passes with no branch.
    pub(crate) soft_checks: usize,
    /// If closures get the cells of a grid: its dimensions, and the most steps that a lane takes along the first.
    pub(super) cells: Option<[usize; 2]>,
    /// What must hold of a lane's first cell for those closures to run prechecked.
    pub(crate) prechecks: Vec<String>,
    /// What each lane of a user's group keeps in registers: its own arrays, and a call's item.
    pub(crate) kept_bytes: usize,
    /// Whether it is for a user's group.
    is_group: bool,
    /// How many atomic updates have been traced.
    pub(super) atomic_updates: usize,
    /// For a group's body: the lanes that can shuffle, and the bytes of its arrays in local memory and in all.
    pub(super) warp: usize,
    pub(crate) local_bytes: usize,
    pub(crate) array_bytes: usize,
    /// Whether some code loops or is otherwise too costly to repeat many times in a kernel's text.
    pub(crate) is_heavy: bool,
    /// Whether a closure of the user's loops, so that the input's length does not bound the kernel's time.
    pub(crate) has_users_loop: bool,
    /// Whether a draft might run for long, or have other bits. Those of an approximate function can depend on what the
    /// compiler works out by itself.
    pub(crate) has_no_draft: bool,
    /// Whether the kernel moves [large](Layout::is_large) items.
    pub(crate) has_large_items: bool,
    /// Whether every kernel starts with `KERNEL_CONTEXT`, which can wait for the kernel ahead of it.
    pub(crate) may_overlap: bool,
    /// Why the program cannot be built, if tracing found a reason.
    pub(crate) error: Option<Error>,
}

impl Unit {
    /// A line that ends the effect of a `#line`, so that a log's numbers fit the whole text again.
    pub(super) const RESUME_LINE_NUMBERS: &str = "#line resumed";

    /// Starts each `f64` constant. Most are folded into another type, so one needs the device's `f64` only if
    /// it gets into a function's text.
    pub(super) const F64_CONSTANT: &str = "(f64)";

    /// Closures with more text than this are costly to repeat in a kernel.
    pub(crate) const MAX_LIGHT_BYTES: usize = 6000;

    /// A name that nothing else has.
    pub(crate) fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// The number in the latest of those.
    pub(super) fn last_name(&self) -> usize {
        self.names
    }

    /// The C name of `T`.
    pub(crate) fn type_of<T: Element>(&mut self) -> String {
        self.type_name(&T::layout())
    }

    /// The C name of a layout, declared on first use.
    pub(crate) fn type_name(&mut self, layout: &Layout) -> String {
        if let Some(name) = self.type_names.get(layout) {
            return name.clone();
        }
        if let Some(target) = layout.copied_target() {
            return self.type_name(target);
        }
        if let Layout::Scalar(scalar) = layout {
            return self.scalar_name(*scalar);
        }
        self.largest_type = self.largest_type.max(layout.size());
        let name = self.fresh("t");
        let body = self.type_body(&name, layout);
        let _ = writeln!(self.types, "typedef {body} {name};");
        self.type_names.insert(layout.clone(), name.clone());
        name
    }

    fn scalar_name(&mut self, scalar: Scalar) -> String {
        self.has_f64 |= scalar == Scalar::Float(8);
        let layout = Layout::Scalar(scalar);
        if layout.size() == 16 && self.helpers.insert("u128".into()) {
            let limbs = if cfg!(target_endian = "big") { "high, low" } else { "low, high" };
            let _ = writeln!(
                self.types,
                "typedef struct ALIGNED({}) {{ u64 {limbs}; }} u128, i128;",
                layout.align()
            );
        }
        match scalar {
            Scalar::Bool => "b8".into(),
            Scalar::Brain => "bf16".into(),
            Scalar::Unsigned(bytes) => format!("u{}", 8 * bytes),
            Scalar::Signed(bytes) => format!("i{}", 8 * bytes),
            Scalar::Float(bytes) => format!("f{}", 8 * bytes),
        }
    }

    fn member(&mut self, c_type: &str, name: &str, initial: &str) {
        let _ = write!(self.members, " {c_type} {name};");
        let _ = write!(self.initial, " c->{name} = {initial};");
    }

    /// A member of this type that holds a captured number below 2^32. NVIDIA's compiler is kept from seeing where that comes
    /// from, or it would widen the arithmetic again, and mask each result.
    pub(super) fn narrowed(&mut self, number: &str, scalar: Scalar) -> String {
        let (c_type, name) = (self.type_name(&Layout::Scalar(scalar)), self.fresh("n"));
        self.member(&c_type, &name, &format!("UNNARROWED((u32){number})"));
        format!("c->{name}")
    }

    /// A member that holds a value, and its C expression. An array lies apart, since one that is indexed by
    /// a variable would take all of `Ctx` out of the registers.
    fn value_member(&mut self, layout: &Layout, name: &str, initial: &str) -> String {
        let c_type = self.type_name(layout);
        if !layout.contains(&|part| matches!(part, Layout::Array(..))) {
            self.member(&c_type, name, initial);
            return format!("c->{name}");
        }
        if initial != name {
            let _ = write!(self.initial, " {c_type} {name} = {initial};");
        }
        self.member(&format!("{c_type}*"), name, &format!("&{name}"));
        format!("(*c->{name})")
    }

    fn capture(&mut self, name: &str, c_type: &str, layout: Option<&Layout>) {
        let layout = layout.map(|layout| {
            alloc::Layout::from_size_align(layout.size(), layout.align()).expect("a type has it")
        });
        self.captures.push(Capture { name: name.into(), c_type: c_type.into(), layout });
    }

    /// Declares the parameter that `Bindings::value` binds, and returns its C expression.
    pub(crate) fn value(&mut self, layout: &Layout) -> String {
        let expression = self.value_parameter(layout);
        self.know_capture(&expression, layout);
        expression
    }

    fn value_parameter(&mut self, layout: &Layout) -> String {
        let (c_type, name) = (self.type_name(layout), self.fresh("a"));
        if layout.size() > Packing::MAX_VALUE_BYTES {
            self.capture(&name, &c_type, Some(layout));
            self.member(&format!("GLOBAL const {c_type}*"), &name, &name);
            return format!("(*c->{name})");
        }
        // PoCL 3.1 misplaces the parameters after one that is aligned more strictly than its stack.
        if layout.align() > 8 {
            let words = self.type_name(&Layout::Array(Box::new(u64::layout()), layout.size() / 8));
            self.capture(&name, &words, Some(layout));
            let _ = write!(self.members, " union {{ {c_type} value; {words} words; }} {name};");
            let _ = write!(self.initial, " c->{name}.words = {name};");
            return format!("c->{name}.value");
        }
        self.capture(&name, &c_type, Some(layout));
        self.value_member(layout, &name, &name)
    }

    /// Declares the parameters that `Bindings::region` binds.
    pub(crate) fn region(&mut self, element: &Layout) -> RegionNames {
        let (c_type, name) = (self.type_name(element), self.fresh("a"));
        self.capture(&format!("{name}_buffer"), "GLOBAL u8*", None);
        self.capture(&format!("{name}_offset"), "u64", Some(&u64::layout()));
        self.capture(&format!("{name}_len"), "u64", Some(&u64::layout()));
        self.know_capture(&format!("c->{name}_len"), &u64::layout());
        self.member(
            &format!("GLOBAL {c_type}*"),
            &name,
            &format!("REGION_START({c_type}, {name})"),
        );
        self.member("u64", &format!("{name}_len"), &format!("{name}_len"));
        RegionNames { start: format!("c->{name}"), len: format!("c->{name}_len") }
    }

    /// As [`region`](Self::region), for one element that the kernel does not write. Returns its C
    /// expression. A lane loads a small one once, when it starts.
    pub(crate) fn scalar(&mut self, layout: &Layout) -> String {
        self.scalars += 1;
        let element = format!("(*{})", self.region(layout).start);
        if layout.size() > Packing::MAX_VALUE_BYTES {
            return element;
        }
        let name = self.fresh("a");
        self.value_member(layout, &name, &element)
    }

    /// How many slices have been declared.
    pub(crate) fn regions(&self) -> usize {
        self.captures.iter().filter(|capture| capture.layout.is_none()).count() - self.scalars
    }

    /// Counts a closure's variable.
    pub(super) fn reserve_private(&mut self, bytes: usize) {
        self.hold(bytes, 1);
        self.has_large_variables |= bytes > 1 << 10;
        if bytes > 16 << 10 {
            self.large_bytes = self.large_bytes.saturating_add(bytes);
        }
    }

    /// Counts so many copies of a value that a lane holds.
    pub(crate) fn hold(&mut self, bytes: usize, copies: usize) {
        if bytes > Packing::MAX_VALUE_BYTES {
            self.held_bytes = self.held_bytes.saturating_add(bytes.saturating_mul(copies));
        }
    }

    /// What a lane is known to hold, and an estimate that includes the arguments of functions.
    pub(crate) fn private_bytes(&self) -> (usize, usize) {
        (self.held_bytes, self.held_bytes.saturating_add(self.largest_type.saturating_mul(4)))
    }

    /// Appends text that may use `Ctx` and all that was appended before.
    pub(crate) fn append(&mut self, text: &str) {
        self.functions.push_str(text);
        self.functions.push('\n');
    }

    /// Appends a function that the tracer has written.
    pub(super) fn append_traced(&mut self, text: &str) {
        self.has_f64 |= text.contains(Self::F64_CONSTANT);
        self.traced.push(self.functions.len()..self.functions.len() + text.len());
        self.append(text);
    }

    /// Appends the definition of the helper `name`, unless an earlier call did.
    pub(crate) fn helper(&mut self, name: &str, text: &str) {
        if self.helpers.insert(name.to_owned()) {
            self.append(text);
        }
    }

    /// The types and functions that `declare` writes, for a person to read.
    pub(super) fn listing(declare: impl FnOnce(&mut Self) -> String) -> String {
        let mut unit = Self::default();
        declare(&mut unit);
        let Self { types, members, functions, .. } = unit;
        resume_line_numbers(format!(
            "{types}typedef struct {{ /* captures */{members} }} Ctx;\n{functions}"
        ))
    }

    /// Appends a macro.
    pub(crate) fn define(&mut self, name: &str, value: impl std::fmt::Display) {
        self.append(&format!("#define {name} {value}"));
    }

    /// The size of the functions so far, as a measure of what repeating them would cost.
    pub(crate) fn code_bytes(&self) -> usize {
        self.functions.len() - self.brief_bytes
    }

    /// Whether the functions so far are short, and neither loop, fail nor write. They may then be run again at will.
    pub(crate) fn is_light(&self) -> bool {
        !(self.is_heavy || self.can_fault || self.has_effects)
            && self.code_bytes() <= Self::MAX_LIGHT_BYTES
    }

    /// Runs `declare`, and also returns whether what it writes can fault.
    pub(crate) fn watching<R>(&mut self, declare: impl FnOnce(&mut Self) -> R) -> (R, bool) {
        let could_fault = std::mem::take(&mut self.can_fault);
        let (result, can_fault) = (declare(self), self.can_fault);
        self.can_fault |= could_fault;
        (result, can_fault)
    }

    /// An expression for whether a check had failed when the kernel began, as one of its batch may have.
    pub(crate) fn earlier_failure(&mut self) -> &'static str {
        if !self.reads_earlier_failure() {
            // A user's group ends before its first loop instead.
            self.member(
                "bool",
                "had_failed",
                if self.is_group { "false" } else { "signals->fault != 0" },
            );
        }
        "c->had_failed"
    }

    pub(crate) fn reads_earlier_failure(&self) -> bool {
        self.members.contains(" had_failed;")
    }

    /// Runs `declare`, whose loops are short and most of whose text is gone once it is compiled.
    pub(super) fn briefly(&mut self, declare: &dyn Fn(&mut Self) -> String) -> String {
        let (was_heavy, bytes) = (self.is_heavy, self.code_bytes());
        let name = declare(self);
        self.is_heavy = was_heavy;
        self.brief_bytes += (self.code_bytes() - bytes) * 3 / 4;
        name
    }

    /// The whole program: the dialect, then what was generated.
    pub(crate) fn into_blueprint(
        mut self,
        profile: &Profile,
        entries: Vec<Entry>,
    ) -> Result<Blueprint> {
        self.check(profile)?;
        let (_, private_bytes) = self.private_bytes();
        let divisors = self.capture_divisors();
        let layouts = Vec::from_iter(self.captures.iter().map(|c| c.layout));
        let packing = Packing::new(&layouts, divisors);
        let (params, unpacked) = parameters(&self.captures, &packing);
        let is_bulky = match profile.is_cpu() {
            true => private_bytes > OUTLINED_BYTES,
            false => self.has_large_variables && self.held_bytes > OUTLINED_BYTES,
        };
        let inline = match is_bulky {
            // For a GPU, only CUDA's compiler is known to gain.
            true if !profile.is_cpu() => {
                "#ifdef __CUDACC__\n#undef INLINE\n#define INLINE OUTLINE\n#endif\n"
            }
            true => "#undef INLINE\n#define INLINE OUTLINE\n",
            false => "",
        };
        let overlaps = self.may_overlap && profile.capability >= 90;
        let follow = if overlaps { "follow_previous_kernel(); " } else { "" };
        let is_plain = !(self.has_no_draft || self.has_large_items);
        let Self { types, members, initial, mut functions, traced, can_fault, .. } = self;
        // NVIDIA's compilers take any jumps as they are.
        if profile.capability == 0 {
            for place in traced.into_iter().rev() {
                functions.replace_range(place.clone(), &relays::with_relays(&functions[place]));
            }
        }
        let source = resume_line_numbers(format!(
            "#define NVIDIA {}\n#define LARGE_ITEMS {}\n#define LARGE_COPIES {}\n{}\n{inline}{types}\
             typedef struct {{ GLOBAL Signals* signals; u64 position; u32 caller, units; bool failed;{members} }} Ctx;\n\
             #define KERNEL_PARAMS {params}WORKSPACE_PARAMS\n\
             #define KERNEL_CONTEXT {follow}Ctx context; Ctx* c = &context; c->signals = signals; c->caller = CALLER; c->units = DEVICE_UNITS; c->failed = false; at_no_position(c);{unpacked}{initial}\n\
             {functions}",
            profile.capability,
            u8::from(self.has_large_items),
            u8::from(self.has_large_items || is_bulky),
            include_str!("dialect.h"),
        ));
        let may_be_drafted = is_plain && !has_users_text(&source);
        Ok(Blueprint {
            source,
            entries,
            can_fault,
            overlaps,
            packing,
            private_bytes,
            may_be_drafted,
        })
    }

    pub(crate) fn too_much_held(bytes: usize, limit: usize) -> Error {
        let message = format!(
            "the items, the closures' arrays and their copies take {} KiB at each position, and may \
             take {}: work on indices or on smaller pieces, and capture the vector",
            bytes >> 10,
            limit >> 10
        );
        Error::new(ErrorKind::Unsupported, message)
    }

    fn check(&self, profile: &Profile) -> Result<()> {
        let most_held = if profile.is_cpu() { MAX_HELD_ON_CPU } else { MAX_HELD_ON_GPU };
        let message = if let Some(error) = &self.error {
            return Err(error.clone());
        } else if self.has_f64 && !profile.has_f64 {
            Profile::NO_F64
        } else if self.has_fence && !profile.traits.has_device_fence {
            "this device has no `fence`, since OpenCL orders memory only within a group: use \
             NVIDIA's GPU or the host, or make one call for each step that needs the last one's results"
        } else if self.large_bytes > 256 << 10 {
            "a closure's large arrays and their copies take over 256 KiB in each lane: keep the data \
             in a `DeviceVec`, and capture that"
        } else if self.held_bytes > most_held {
            return Err(Self::too_much_held(self.held_bytes, most_held));
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Unsupported, message))
    }
}

/// The text of a kernel's parameters, and of the variables for those captures that are in the parcel.
fn parameters(captures: &[Capture], packing: &Packing) -> (String, String) {
    let (mut params, mut unpacked) = (String::new(), String::new());
    if packing.buffers > 0 {
        let list = String::from_iter((0..packing.buffers).map(|n| format!("buffer{n}, ")));
        let _ = write!(unpacked, " GLOBAL u8* const buffers[] = {{{list}}};");
        params.extend((0..packing.buffers).map(|n| format!("GLOBAL u8* buffer{n}, ")));
    }
    for (Capture { name, c_type, layout }, offset) in captures.iter().zip(&packing.offsets) {
        let _ = match (layout, offset) {
            (_, None) => write!(params, "{c_type} {name}, "),
            (None, Some(at)) => {
                write!(unpacked, " {c_type} {name} = buffers[*(GLOBAL u32*)(parcel + {at})];")
            }
            (Some(layout), Some(at)) if layout.size() > Packing::MAX_VALUE_BYTES => {
                write!(unpacked, " GLOBAL {c_type}* {name} = (GLOBAL {c_type}*)(parcel + {at});")
            }
            (_, Some(at)) => {
                write!(unpacked, " {c_type} {name} = *(GLOBAL {c_type}*)(parcel + {at});")
            }
        };
    }
    if packing.parcel_bytes > 0 {
        params += "GLOBAL u8* parcel, ";
    }
    (params, unpacked)
}

fn resume_line_numbers(source: String) -> String {
    if !source.contains(Unit::RESUME_LINE_NUMBERS) {
        return source;
    }
    let lines = source.lines().zip(2..).map(|(line, next)| match line {
        Unit::RESUME_LINE_NUMBERS => format!("#line {next} \"generated\"\n"),
        _ => format!("{line}\n"),
    });
    lines.collect()
}
