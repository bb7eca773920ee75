//! Sets up a kernel that reads an iterator through `tile.h`.

use std::hash::Hash;

use crate::element::Layout;
use crate::iter::{Position, Producer, Reader, Stage, Walk};
use crate::lang::Unit;
use crate::primitives::tuning::GRID_STENCIL_STEPS;
use crate::runtime::{Bindings, Profile, ProgramKey, Traits};
use crate::{Element, Queue, Result};

/// A chain whose text is longer is not repeated in its kernel at all.
const MAX_REPEATED_BYTES: usize = 20_000;

/// Writes a closure into a unit, and returns its name.
pub(in crate::primitives) type Declare<'a> = &'a (dyn Fn(&mut Unit) -> String + Sync);

/// An iterator without its type, so that each launcher is compiled once.
pub(in crate::primitives) struct Input<'a> {
    pub stage: &'a dyn Stage,
    pub item: fn() -> Layout,
    pub len: usize,
    pub key: ProgramKey,
    /// The iterator's arguments. The primitive adds those of its closures.
    pub captured: Bindings<'a>,
    /// Whether the primitive gains if a lane's items are neighbours, beyond wider loads and stores.
    pub needs_neighbours: bool,
    /// Whether the cache should drop the sources first, and so keep the primitive's lists and the closures' tables.
    pub spares_cache: bool,
    /// Whether a lane can hold the loads of all its items' closures at once. A filter's could not, and took twice as long.
    pub has_spare_registers: bool,
}

/// What a primitive wants of its tiles.
pub(in crate::primitives) struct Shape {
    /// The data that a lane should hold at once.
    pub lane_bytes: usize,
    /// What the widest of the loads and the store moves for a pack, of at most `max_pack` items.
    pub pack_bytes: usize,
    pub max_pack: usize,
    /// The element that is written at each position, if one is.
    pub output: Option<Layout>,
}

/// A unit that holds an iterator's functions, and the tile that suits them.
pub(in crate::primitives) struct Tiling {
    pub unit: Unit,
    pub pack: usize,
    pub rows: usize,
    /// See [`Reader::crossed_bytes`].
    pub crossed_bytes: usize,
    /// What a lane holds for one position.
    pub held_bytes: usize,
    interleaves: bool,
}

impl<'a> Input<'a> {
    /// The copies of an item that every kernel makes.
    const COPIES: usize = 4;

    /// The copies that a kernel adds which combines items. PoCL, which does not optimise, keeps over 70.
    pub fn combining_copies(profile: &Profile) -> usize {
        if profile.is_cpu() { 36 } else { 12 }
    }

    /// The primitive's `Closures` and its `variant` make the [`ProgramKey`], with the iterator's type.
    pub fn new<Closures, I: Producer>(iterator: &'a I, variant: &impl Hash) -> Result<Self> {
        let key = ProgramKey::new::<(Closures, I), _>(variant);
        Ok(Self::of_len(iterator, key, iterator.span()?))
    }

    /// The same for a kernel that loops up to `EXTENT`, and so need not wait for an open span.
    pub fn open<Closures, I: Producer>(iterator: &'a I, variant: &impl Hash) -> Result<Self> {
        let len = if iterator.is_open() { isize::MAX as usize } else { iterator.span()? };
        Ok(Self::of_len(iterator, ProgramKey::new::<(Closures, I), _>(variant), len))
    }

    fn of_len<I: Producer>(iterator: &'a I, key: ProgramKey, len: usize) -> Self {
        debug_assert!(iterator.filters() == I::FILTERS);
        Self::of_stage(iterator, I::Yield::layout, key, len)
    }

    fn of_stage(stage: &'a dyn Stage, item: fn() -> Layout, key: ProgramKey, len: usize) -> Self {
        let mut captured = Bindings::new();
        stage.bind(&mut captured);
        Self {
            stage,
            item,
            len,
            key,
            captured,
            needs_neighbours: true,
            spares_cache: false,
            has_spare_registers: false,
        }
    }

    /// Runs `work`, the host's version of a primitive over this iterator and `closures`.
    pub fn run_on_host<R: Send>(
        &self,
        queue: &Queue,
        closures: &[Declare<'_>],
        work: &(dyn Fn() -> Result<R> + Sync),
    ) -> Result<R> {
        let (stage, item) = (self.stage, self.item);
        let declare = |unit: &mut Unit| {
            stage.declare(&mut Reader::new(unit), &Position::identity());
            unit.hold(item().size(), Self::COPIES);
            closures.iter().for_each(|declare| _ = declare(unit));
        };
        super::run_on_host(queue, self.key, &declare, work)
    }

    /// The profile for a kernel that combines items. Large ones are not shuffled between lanes.
    pub fn combining(&self, profile: &Profile) -> Profile {
        let is_shuffled = profile.warp() > 1 && (self.item)().is_large();
        Profile {
            traits: if is_shuffled { Traits::GPU } else { profile.traits },
            ..profile.clone()
        }
    }

    /// Whether the chain has checked loads that a quiet run would let overlap. Only tracing it can tell.
    fn gathers(&self) -> bool {
        if self.stage.filters() {
            return false;
        }
        let mut unit = Unit::default();
        unit.prepare_for_gathers();
        let mut reader = Reader::new(&mut unit);
        self.stage.declare(&mut reader, &Position::identity());
        !reader.writes() && unit.end_gathers().is_some()
    }

    /// Declares the iterator, and then each closure under its given name.
    pub fn declare(
        &self,
        profile: &Profile,
        shape: &Shape,
        closures: &[(&str, Declare<'_>)],
    ) -> Tiling {
        self.declare_for(None, profile, shape, closures)
    }

    /// The same, for a kernel that may walk the iterator's grid.
    pub fn declare_for(
        &self,
        walk: Option<&Walk>,
        profile: &Profile,
        shape: &Shape,
        closures: &[(&str, Declare<'_>)],
    ) -> Tiling {
        let (mut unit, item) = (super::new_unit(profile), (self.item)());
        walk.inspect(|walk| {
            unit.prepare_for_cells(walk.dimensions, GRID_STENCIL_STEPS.get(profile))
        });
        if self.spares_cache {
            unit.append("#ifdef __CUDACC__\n#undef load_word\n#define load_word __ldcs\n#endif");
        }
        let gathers =
            self.has_spare_registers && walk.is_none() && !profile.is_cpu() && self.gathers();
        if gathers {
            unit.prepare_for_gathers();
        }
        let fixed_bytes = unit.code_bytes();
        let mut reader = Reader::new(&mut unit);
        reader.walk = walk.cloned();
        let expression = self.stage.declare(&mut reader, &Position::identity());

        let widest = reader.widest_leaf().max(shape.output.as_ref().map_or(1, Layout::size));
        let held = reader.leaf_bytes().max(item.register_bytes()).max(widest);
        // Loops over tables are coalesced only if neighbouring lanes have neighbouring items.
        let loops_over_tables = reader.unit.is_heavy && reader.has_tables();
        let is_thin = (loops_over_tables && !self.needs_neighbours)
            || reader.unit.code_bytes() - fixed_bytes > MAX_REPEATED_BYTES;
        let pack = match profile.is_cpu() || is_thin {
            true => 1,
            false => (1 << (shape.pack_bytes / widest).max(1).ilog2()).min(shape.max_pack),
        };
        // Narrow items take a register each, and wide ones need no pack to fill a load.
        let pack = pack.min(
            1 << (shape.lane_bytes / item.size().max(item.register_bytes() / 4)).max(1).ilog2(),
        );
        // With nothing to load or to store, a long pack would only repeat a costly closure's text.
        let is_computed = reader.leaf_bytes() == 0 && shape.output.is_none();
        let pack = if is_computed && reader.unit.is_heavy { pack.min(4) } else { pack };
        let is_costly =
            reader.unit.is_heavy || reader.unit.code_bytes() - fixed_bytes > Unit::MAX_LIGHT_BYTES;
        reader.unit.define("IS_COSTLY", u8::from(is_costly));
        let crossed_bytes = reader.crossed_bytes();
        reader.finish(&item, &expression, pack);
        if let Some(condition) = gathers.then(|| unit.end_gathers()).flatten() {
            unit.define("GATHERS_IF", format!("({condition})"));
        }
        unit.hold(item.size(), Self::COPIES);
        unit.has_large_items =
            item.is_large() || shape.output.as_ref().is_some_and(Layout::is_large);
        for (name, declare) in closures {
            let function = declare(&mut unit);
            unit.define(name, function);
        }

        let mut rows = shape.lane_bytes / (pack * held);
        // Unrolled rows repeat the closures' text, so that long or looping ones get few.
        if !profile.is_cpu() && (unit.is_heavy || is_thin) {
            rows = 1;
        } else if !profile.is_cpu() && unit.code_bytes() - fixed_bytes > Unit::MAX_LIGHT_BYTES {
            rows = rows.min(2);
        }

        unit.define("IS_THIN", u8::from(is_thin));
        unit.define("HAS_OUTPUT", u8::from(shape.output.is_some()));
        if let Some(output) = &shape.output {
            let name = unit.type_name(output);
            unit.hold(output.size(), 1);
            unit.append(&format!("typedef {name} Output;"));
            Reader::declare_pack(&mut unit, "OutputPack", output, pack);
        }
        Tiling {
            unit,
            pack,
            rows: rows.max(1),
            crossed_bytes,
            held_bytes: held,
            interleaves: false,
        }
    }
}

/// Whether a chain has a check.
pub(crate) fn can_fail<I: Producer>(chain: &I) -> Result<bool> {
    Ok(traced(chain)?.can_fail)
}

/// Whether a chain is so cheap and so sure that a kernel may read a position again, and need not store its item.
pub(crate) fn is_light<I: Producer>(chain: &I) -> Result<bool> {
    Ok(traced(chain)?.is_light)
}

fn traced<I: Producer>(chain: &I) -> Result<super::stack::Traced> {
    #[derive(Hash)]
    struct Alone;
    let declare =
        |unit: &mut Unit| _ = chain.declare(&mut Reader::new(unit), &Position::identity());
    super::stack::traced(ProgramKey::new::<I, _>(&Alone), &declare)
}

impl Tiling {
    /// Makes the group one team on a GPU that has no warps, and returns whether it did. Large items are
    /// coalesced anyway.
    pub fn interleave(&mut self, profile: &Profile) -> bool {
        self.interleaves = profile.warp() == 1 && !profile.is_cpu() && !self.unit.has_large_items;
        self.interleaves
    }

    /// Fixes the group's size and appends `tile.h`. Returns the positions in a tile.
    pub fn close(&mut self, lanes: usize) -> usize {
        self.unit.define("INTERLEAVES", u8::from(self.interleaves));
        self.unit.define("LANES", lanes);
        self.unit.define("ROWS", self.rows);
        self.unit.append(include_str!("tile.h"));
        lanes * self.rows * self.pack
    }
}
