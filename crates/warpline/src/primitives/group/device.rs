//! The steps on a device. Those that launch are `unsafe` as their namesakes in `Steps` are.

use std::sync::Arc;

use super::steps::{Digit, Job, Jobs, Limits, REGISTERS, Split};
use super::words::Words;
use super::{Columns, NoValue, Rows, method};
use crate::element::Layout;
use crate::iter::Producer;
use crate::lang::{Callable, Unit, fields_of_operator, summed_fields};
use crate::primitives::shared::{Declare, Input, Shape, cascade, fit_lanes};
use crate::primitives::tuning::*;
use crate::runtime::{Bindings, Blueprint, Dispatch, Entry, Profile, Program, Region};
use crate::{Element, Func, Ordered, Result, func};

const COUNT: usize = 0;
const FILL: usize = 1;

/// What alignment and a kernel's single words add to its arrays in local memory.
const SPARE_BYTES: usize = 1024;

/// More counts would take longer to download than a pass takes to count them again.
const MAX_COUNTED_BITS: u32 = 13;

type Operator<'a> = Box<dyn Fn(&mut Unit) -> String + Sync + 'a>;

#[derive(Clone, Copy, Hash)]
enum Variant {
    /// Groups rows in local memory, by one of the [`method`]s.
    Table { method: u8 },
    /// Partitions rows, with [wide](Room::new) groups or not.
    Buckets { is_wide: bool },
}

/// One program over some rows, without their types.
pub(super) struct Kernel<'a> {
    input: Input<'a>,
    /// Defines `hash` and `same`.
    declare_key: fn(&mut Unit),
    has_values: bool,
    variant: Variant,
    /// Only a table has one.
    op: Option<Operator<'a>>,
}

fn declare_key<K: Ordered>(unit: &mut Unit) {
    let hash = func!(|key: K, seed: u64| key.__hashed(seed)).declare(unit);
    let same = func!(|a: K, b: K| a.total_cmp(&b).is_eq()).declare(unit);
    unit.define("hash", hash);
    unit.define("same", same);
}

impl<I, F, K, V, const METHOD: u8> Rows<I, &F, K, V, METHOD>
where
    I: Producer<Yield = (K, V)>,
    F: Func<(V, V), Output = V>,
    K: Ordered,
    V: Element,
{
    pub(super) fn table_kernel(&self) -> Result<Kernel<'_>> {
        let variant = Variant::Table { method: METHOD };
        let mut input = Input::new::<F, I>(&self.input, &variant)?;
        self.op.bind(&mut input.captured);
        let op = self.op;
        Ok(Kernel {
            op: Some(Box::new(|unit| op.declare(unit))),
            ..Kernel::new::<K, V>(input, variant)
        })
    }

    /// The wide ones have longer tiles, so that many buckets each get a run that fills sectors.
    pub(super) fn bucket_kernels(&self, is_wide: bool) -> Result<Kernel<'_>> {
        let variant = Variant::Buckets { is_wide };
        Ok(Kernel::new::<K, V>(Input::new::<(), I>(&self.input, &variant)?, variant))
    }
}

fn counted_bits(profile: &Profile) -> u32 {
    let room = BUCKET_LOCAL_BYTES.get(profile).min(profile.large_local_bytes) / 4 - REGISTERS;
    room.ilog2().min(MAX_COUNTED_BITS).max(BUCKET_BITS.get(profile) as u32)
}

/// The least prime that is at least twice the capacity.
fn slots(capacity: usize) -> usize {
    let is_prime = |&n: &usize| (2..=n.isqrt()).all(|factor| n % factor != 0);
    (2 * capacity.max(9)..).find(is_prime).expect("there is always one more")
}

/// The limits but for a table's capacity, for which a job's least length stands.
pub(super) fn bucket_limits(profile: &Profile) -> Limits {
    Limits {
        capacity: 1024,
        workers: profile.units * GROUP_RESIDENT.get(profile),
        movers: profile.units * BUCKET_RESIDENT.get(profile),
        digit_bits: BUCKET_BITS.get(profile) as u32,
        counted_bits: counted_bits(profile),
        cache_bytes: CACHE_KIB.get(profile) << 10,
    }
}

/// What one group has of a multiprocessor.
struct Room {
    lanes: usize,
    bytes: usize,
    resident: usize,
}

impl Room {
    /// A wide group has the room of two, on a device that allows it. It then overlaps with none.
    fn new(profile: &Profile, [lanes, bytes, resident]: [Knob; 3], is_wide: bool) -> Self {
        let (bytes, resident) = (bytes.get(profile), resident.get(profile));
        let fits = resident == 2 && 2 * bytes <= profile.large_local_bytes;
        let share = if is_wide && fits { 2 } else { 1 };
        Self {
            lanes: (share * lanes.get(profile)).min(profile.max_lanes),
            bytes: (share * bytes).min(profile.large_local_bytes),
            resident: resident / share,
        }
    }
}

/// A program's start, which has the iterator and the key's closures.
struct Start {
    unit: Unit,
    /// For each lane.
    items: usize,
    value: Layout,
    key_bytes: usize,
    value_bytes: usize,
}

impl Start {
    fn close(&mut self, lanes: usize, resident: usize) {
        for (name, value) in [("LANES", lanes), ("ITEMS", self.items), ("RESIDENT", resident)] {
            self.unit.define(name, value);
        }
        self.unit.append(include_str!("rows.h"));
    }
}

impl<'a> Kernel<'a> {
    fn new<K: Ordered, V: Element>(input: Input<'a>, variant: Variant) -> Self {
        let has_values = NoValue::size_of::<V>() > 0;
        Self { input, declare_key: declare_key::<K>, has_values, variant, op: None }
    }

    /// Runs a step in the form that suits the queue.
    pub(super) fn run(
        &self,
        on_device: &dyn Fn(&Self) -> Result<()>,
        on_host: &(dyn Fn() -> Result<()> + Sync),
    ) -> Result<()> {
        let queue = self.input.stage.home();
        let op = self.op.as_ref().map(|op| &**op as Declare<'_>);
        queue.with_inputs(&self.input.captured, || match queue.dispatch() {
            Some(_) => on_device(self),
            None => self.input.run_on_host(queue, op.as_slice(), on_host),
        })
    }

    fn start(&self, profile: &Profile, lane_bytes: usize) -> Start {
        let shape = Shape { pack_bytes: 1, lane_bytes, max_pack: 1, output: None };
        let op = self.op.as_ref().map(|op| ("combine", &**op as Declare<'_>));
        let tiling = self.input.declare(profile, &shape, op.as_slice());
        let (mut unit, row) = (tiling.unit, (self.input.item)());
        // A closure that loops still gets a few items, or a tile's barriers would outweigh its work.
        let few =
            (lane_bytes / row.register_bytes()).min(if unit.code_bytes() > 40_000 { 1 } else { 4 });
        let items = tiling.rows.max(few).min(GROUP_ITEMS.get(profile));

        let Layout::Struct { fields, .. } = row else { unreachable!("a row is a pair") };
        for (name, (offset, layout)) in ["Key", "Value"].into_iter().zip(&fields) {
            let c_type = unit.type_name(layout);
            unit.append(&format!("typedef {c_type} {name};"));
            unit.define(&name.to_uppercase(), format_args!("f{offset}"));
        }
        unit.define("HAS_VALUES", u8::from(self.has_values));
        (self.declare_key)(&mut unit);
        let (key_bytes, value) = (fields[0].1.size(), fields[1].1.clone());
        let value_bytes = if self.has_values { value.size() } else { 0 };
        Start { unit, items, value, key_bytes, value_bytes }
    }

    /// The words of a value, if atomics can do what the operator does.
    fn words(&self, method: u8) -> Option<Words> {
        let Layout::Struct { fields, .. } = (self.input.item)() else {
            unreachable!("a row is a pair")
        };
        let (op, value) = (self.op.as_deref()?, &fields[1].1);
        let fields = match method {
            method::ADDS => summed_fields(value),
            method::COMBINES => fields_of_operator(op, value),
            _ => None,
        };
        Words::new(fields?, value)
    }

    /// The entry's `tile` is the table's capacity.
    fn generate_table(&self, profile: &Profile, method: u8) -> Result<Blueprint> {
        let words = self.words(method);
        let is_staged = method == method::COMBINES && words.is_none();
        let lane_bytes = if is_staged { GROUP_STAGED_BYTES } else { GROUP_BYTES };
        let mut start = self.start(profile, lane_bytes.get(profile));
        // The kernel has atomics for a value that has words, and else calls the operator.
        let method = match &words {
            Some(words) => {
                start.value_bytes = 4 * words.len();
                method::ADDS
            }
            None if method == method::ADDS => method::COMBINES,
            None => method,
        };
        // Atomics have few barriers, and gain more from a large table than from overlap.
        let is_wide = method == method::ADDS && !self.input.stage.filters();
        let Room { lanes, bytes: room, resident } =
            Room::new(profile, [GROUP_LANES, GROUP_LOCAL_BYTES, GROUP_RESIDENT], is_wide);
        let hot = (room / 4 / (32 * start.value_bytes.max(1))).clamp(1, 16);
        if method == method::COMBINES {
            // An odd number of neighbours in each lane keeps the lanes in different banks.
            let staged = room * 2 / 3 / (lanes * (start.value_bytes + 2));
            // With three in place of four, a tile's barriers would take a seventh of the time.
            let wanted =
                if start.items == 4 { GROUP_ITEMS.get(profile).min(5) } else { start.items };
            start.items = (wanted.min(staged).max(1) - 1) | 1;
        }
        let is_inexact = method == method::COMBINES && start.value.has_float();
        let (key_bytes, lane_bytes, fixed_bytes) = match method {
            method::COMBINES => {
                (12 + usize::from(is_inexact), start.items * (start.value_bytes + 2), SPARE_BYTES)
            }
            method::ADDS => (8, 0, SPARE_BYTES + hot * 32 * start.value_bytes),
            _ => (8, 0, SPARE_BYTES),
        };
        let key_bytes = key_bytes + start.key_bytes + start.value_bytes;
        let bytes = |lanes, capacity| fixed_bytes + lanes * lane_bytes + capacity * key_bytes;
        let lanes = fit_lanes(profile, lanes, room, |lanes| bytes(lanes, lanes.min(256)))?;
        let capacity = ((room - bytes(lanes, 0)) / key_bytes).min(30_000);

        start.close(lanes, resident);
        let mut unit = start.unit;
        words.inspect(|words| words.declare(&mut unit));
        for (name, value) in [
            ("COMBINES", method::COMBINES.into()),
            ("BY_ATOMICS", method::ADDS.into()),
            ("KEEPS_ANY", method::KEEPS_ANY.into()),
            ("METHOD", method.into()),
            ("CAPACITY", capacity),
            ("SLOTS", slots(capacity)),
            ("HOT", hot),
            ("AHEAD", GROUP_AHEAD.get(profile)),
        ] {
            unit.define(name, value);
        }
        cascade::declare(&mut unit, profile, is_inexact.then_some(&start.value));
        for text in
            [include_str!("table.h"), include_str!("totals.h"), include_str!("aggregate.cl")]
        {
            unit.append(text);
        }
        let local_bytes = bytes(lanes, capacity);
        unit.into_blueprint(
            profile,
            vec![Entry { name: "aggregate", lanes, tile: capacity, local_bytes }],
        )
    }

    fn generate_buckets(&self, profile: &Profile, is_wide: bool) -> Result<Blueprint> {
        let mut start = self.start(profile, BUCKET_BYTES.get(profile));
        let (radix, row_bytes) =
            (1 << BUCKET_BITS.get(profile), start.key_bytes + start.value_bytes + 2);
        let Room { lanes, bytes: room, resident } =
            Room::new(profile, [BUCKET_LANES, BUCKET_LOCAL_BYTES, BUCKET_RESIDENT], is_wide);
        let bytes =
            |lanes: usize, items| SPARE_BYTES + 12 * radix + lanes * (4 + items * row_bytes);
        let lanes = fit_lanes(profile, lanes, room, |lanes| bytes(lanes, 1))?;
        start.items = start.items.min((room - bytes(lanes, 0)) / (lanes * row_bytes));
        start.close(lanes, resident);
        let (mut unit, tile) = (start.unit, lanes * start.items);
        unit.define("RADIX", radix);
        let counted = 1 << counted_bits(profile);
        unit.define("COUNTED", counted);
        unit.define("REGISTERS", REGISTERS);
        unit.append(include_str!("partition.cl"));
        let count =
            Entry { name: "count_buckets", lanes, tile, local_bytes: 4 * (counted + REGISTERS) };
        let fill = Entry { name: "fill_buckets", local_bytes: bytes(lanes, start.items), ..count };
        unit.into_blueprint(profile, vec![count, fill])
    }

    fn generate(&self, profile: &Profile) -> Result<Blueprint> {
        match self.variant {
            Variant::Table { method } => self.generate_table(profile, method),
            Variant::Buckets { is_wide } => self.generate_buckets(profile, is_wide),
        }
    }

    pub(super) fn program(&self, dispatch: &Dispatch<'_>) -> Result<Arc<Program>> {
        dispatch
            .program_with(self.input.key, &self.input.captured, &|profile| self.generate(profile))
    }

    pub(super) fn dispatch(&self) -> Dispatch<'a> {
        self.input.stage.home().dispatch().expect("this is the device's form").over(self.input.len)
    }

    pub(super) fn is_new(&self, dispatch: &Dispatch<'_>) -> bool {
        dispatch.is_new(self.input.key, &self.input.captured)
    }

    pub(super) fn foresee(&self, dispatch: &Dispatch<'_>) {
        dispatch.foresee(self.input.key, &self.input.captured, &|profile| self.generate(profile));
    }

    pub(super) fn limits(&self, dispatch: &Dispatch<'_>) -> Result<Limits> {
        let Entry { tile: capacity, lanes, .. } = self.program(dispatch)?.entries()[0];
        let profile = dispatch.profile();
        let limits = bucket_limits(profile);
        Ok(Limits {
            capacity,
            workers: limits.workers / lanes.div_ceil(GROUP_LANES.get(profile)),
            ..limits
        })
    }

    /// Runs a group for each job.
    ///
    /// # Safety
    ///
    /// `own` matches the parameters after `JOB_PARAMS`, and the kernel stays within its memory.
    unsafe fn launch(&self, entry: usize, jobs: &Jobs, own: &Bindings<'_>) -> Result<()> {
        let mut dispatch = self.dispatch();
        let program = self.program(&dispatch)?;
        let (listed, Job { first, end, tag }) = match &jobs.split {
            Split::Equal(job, _) => (&[][..], *job),
            Split::Listed(listed) => (&listed[..], Job { first: 0, end: 0, tag: 0 }),
        };
        let list = dispatch.scratch(listed.len(), size_of::<Job>())?;
        let mut args = Bindings::new();
        args.buffer(&list).size(listed.len()).word(first).word(end).word(tag).word(jobs.seed);
        // SAFETY: the list is new, and as long. The rest is the caller's promise.
        unsafe {
            list.region(listed.len()).upload(listed.as_ptr().cast(), size_of::<Job>())?;
            dispatch.launch(&program, entry, jobs.len(), args.extend(own), &self.input.captured)?;
        }
        dispatch.finish()
    }

    pub(super) unsafe fn aggregate(
        &self,
        jobs: &Jobs,
        out: [&Columns; 2],
        status: Region<'_>,
    ) -> Result<()> {
        let mut args = Bindings::new();
        args.word(jobs.used.into()).buffer(status.buffer);
        out.into_iter().for_each(|out| bind(&mut args, out));
        // SAFETY: the caller's promise, and the kernel compares each place with its output's room.
        unsafe { self.launch(0, jobs, &args) }
    }

    pub(super) unsafe fn count(&self, jobs: &Jobs, digit: Digit, counts: Region<'_>) -> Result<()> {
        let mut args = bind_digit(digit, counts);
        // SAFETY: the caller's promise.
        unsafe { self.launch(COUNT, jobs, args.word(digit.is_first().into())) }
    }

    pub(super) unsafe fn fill(
        &self,
        jobs: &Jobs,
        digit: Digit,
        cursors: Region<'_>,
        out: &Columns,
    ) -> Result<()> {
        let mut args = bind_digit(digit, cursors);
        bind(&mut args, out);
        // SAFETY: the caller's promise, and the kernel compares each place with the room.
        unsafe { self.launch(FILL, jobs, &args) }
    }
}

fn bind<'a>(args: &mut Bindings<'a>, columns: &'a Columns) {
    args.buffer(&columns.buffers[0]).buffer(&columns.buffers[1]).size(columns.len);
}

fn bind_digit(digit: Digit, words: Region<'_>) -> Bindings<'_> {
    let mut args = Bindings::new();
    args.word(digit.shift().into()).word(digit.bits.into()).buffer(words.buffer);
    args
}
