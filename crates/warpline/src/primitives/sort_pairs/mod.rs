//! Sorts numbers stably, each with a small value.

use std::any::TypeId;
use std::sync::Arc;

use super::shared::{KeyOrder, fit_lanes, host_radix, new_unit};
use super::tuning::*;
use crate::element::{Layout, Scalar};
use crate::runtime::{Bindings, Blueprint, Entry, Profile, Program, Region, Session};
use crate::{Element, Error, Result};

/// Larger values are better left in place, and gathered once by their sorted indices.
pub(crate) const MAX_CARRIED_BYTES: usize = 16;

const COUNT: usize = 0;
const MOVE: usize = 1;

/// Identifies the program for keys of `BYTES` and values of `V`, with long tiles or short ones.
struct Variant<const BYTES: usize, V, const LONG: bool>(V);

fn variant<V: 'static, const LONG: bool>(order: KeyOrder) -> TypeId {
    match order.bytes {
        1 => TypeId::of::<Variant<1, V, LONG>>(),
        2 => TypeId::of::<Variant<2, V, LONG>>(),
        4 => TypeId::of::<Variant<4, V, LONG>>(),
        _ => TypeId::of::<Variant<8, V, LONG>>(),
    }
}

/// A sort without its types.
#[derive(Clone, Copy)]
pub(super) struct Passes {
    order: KeyOrder,
    value_bytes: usize,
    value_align: usize,
    /// Whether one group fills a multiprocessor. Its longer writes are faster, given enough tiles.
    is_long: bool,
}

/// Sorts `keys` in place and moves `values` with them, on the queue of `keys`. Waits only if the
/// queues differ. If it cannot get its memory, nothing has moved.
///
/// # Safety
///
/// `keys` holds numbers of the order's width, `values` holds `V`s, and nothing else uses either.
pub(crate) unsafe fn sort_pairs<V: Element>(
    keys: Region<'_>,
    values: Region<'_>,
    order: KeyOrder,
) -> Result<()> {
    Error::check_lengths("keys and values", keys.len, values.len)?;
    let variants = [variant::<V, false>(order), variant::<V, true>(order)];
    keys.queue().with_inputs(Bindings::new().region(values), || match keys.queue().session() {
        _ if keys.len < 2 => Ok(()),
        Some(session) => {
            let (passes, program) = Passes::new::<V>(order).choose(&session, variants, keys.len)?;
            passes.launch(session, &program, keys, values)
        }
        // SAFETY: the caller's promise, and both regions are on the host and equally long.
        None => unsafe { host_radix::sort_pairs::<V>(keys, values, order) },
    })
}

impl Passes {
    fn new<V>(order: KeyOrder) -> Self {
        Self { order, value_bytes: size_of::<V>(), value_align: align_of::<V>(), is_long: false }
    }

    /// A sort of keys alone, and what identifies its program. Its launch ignores the values.
    pub(super) fn of_keys(order: KeyOrder) -> (Self, TypeId) {
        (Self::new::<()>(order), variant::<(), false>(order))
    }

    /// The shape for this length, and its program.
    fn choose(
        self,
        session: &Session<'_>,
        [short, long]: [TypeId; 2],
        len: usize,
    ) -> Result<(Self, Arc<Program>)> {
        let (profile, with_long) = (session.profile(), Self { is_long: true, ..self });
        let long_bytes = PAIRS_LONG_BYTES.get(profile) * PAIRS_LONG_LANES.lanes(profile);
        if !(1..profile.large_local_bytes).contains(&long_bytes) {
            return Ok((self, session.program(short, &|profile| self.draw(profile))?));
        }
        let [long, short] = session.programs(
            (long, &|profile| with_long.draw(profile)),
            (short, &|profile| self.draw(profile)),
        )?;
        let fills_the_device =
            len / long.entries()[MOVE].tile >= PAIRS_LONG_FROM.get(profile) * profile.units;
        Ok(if fills_the_device { (with_long, long) } else { (self, short) })
    }

    pub(super) fn draw(self, profile: &Profile) -> Result<Blueprint> {
        let Self { order, value_bytes, value_align, is_long } = self;
        let (digit_bits, warp) = (PAIRS_DIGIT_BITS.get(profile), profile.warp());
        let (lanes, lane_bytes) =
            if is_long { (PAIRS_LONG_LANES, PAIRS_LONG_BYTES) } else { (PAIRS_LANES, PAIRS_BYTES) };
        let local_bytes = |lanes: usize, items: usize| {
            lanes * items * (order.bytes + value_bytes)
                + (lanes / warp + 2) * ((4 << digit_bits) + 4)
                + 64
        };
        let (room, most_items) = (
            profile.large_local_bytes,
            (lane_bytes.get(profile) / (order.bytes.max(4) + value_bytes.max(4))).max(1),
        );
        // Where memory is short, fewer lanes need fewer bins, and so hold a longer tile.
        let wanted = lanes.lanes(profile);
        let fits = |lanes: usize| {
            let most = most_items * (wanted / lanes).min(3);
            (1..=most).rfind(|&items| local_bytes(lanes, items) <= room).unwrap_or(0)
        };
        let lanes = fit_lanes(profile, wanted, room, |lanes| local_bytes(lanes, 1))?;
        let fewer =
            [lanes / 4, lanes / 2].into_iter().filter(|&fewer| fewer > 0 && fewer % warp == 0);
        let lanes = fewer
            .chain([lanes])
            .max_by_key(|&lanes| (lanes * fits(lanes)).min(wanted * most_items))
            .unwrap_or(lanes);
        let items = fits(lanes);
        let (looks_back, count_lanes) = (profile.looks_back(), COUNT_LANES.lanes(profile));

        // Values are only moved, so all types of one size and alignment share a program.
        let word = value_align.min(8);
        let mut unit = new_unit(profile);
        let words = Layout::Array(
            Box::new(Layout::Scalar(Scalar::Unsigned(word))),
            (value_bytes / word).max(1),
        );
        let value = unit.type_name(&words);
        unit.append(&format!("typedef {value} Value;"));
        order.declare(&mut unit);
        for (name, value) in [
            ("HAS_VALUES", usize::from(value_bytes > 0)),
            ("DIGIT_BITS", digit_bits),
            ("LANES", lanes),
            ("ITEMS", items),
            ("RESIDENT", if is_long { 1 } else { PAIRS_THREADS.groups(profile, lanes) }),
            ("LOOKS_BACK", looks_back.into()),
            ("LOOPS", usize::from(is_long || !looks_back)),
            ("LOOK", PAIRS_LOOK.get(profile)),
            ("COUNT_LANES", count_lanes),
            ("COUNT_RESIDENT", COUNT_THREADS.groups(profile, count_lanes)),
        ] {
            unit.define(name, value);
        }
        unit.append(include_str!("sort_pairs.cl"));
        let local_bytes = local_bytes(lanes, items);
        unit.append(&format!(
            "typedef char sizes_agree[sizeof(PairsLocal) <= {local_bytes} ? 1 : -1];"
        ));
        let (name, count_lanes) =
            if looks_back { ("count_all", count_lanes) } else { ("count_runs", lanes) };
        let entries = vec![
            Entry { name, lanes: count_lanes, tile: 0, local_bytes: 0 },
            Entry { name: "move_pairs", lanes, tile: lanes * items, local_bytes },
        ];
        unit.into_blueprint(profile, entries)
    }

    pub(super) fn launch(
        self,
        mut session: Session<'_>,
        program: &Program,
        keys: Region<'_>,
        values: Region<'_>,
    ) -> Result<()> {
        let (Self { order, value_bytes, .. }, profile) = (self, session.profile());
        let digit_bits = PAIRS_DIGIT_BITS.get(profile);
        let (radix, passes) = (1 << digit_bits, 8 * order.bytes / digit_bits);
        let tiles = keys.len.div_ceil(program.entries()[MOVE].tile);
        let looks_back = profile.looks_back();
        let threads = if looks_back { COUNT_THREADS } else { PAIRS_THREADS };
        let resident = threads.groups(profile, program.entries()[COUNT].lanes);
        // A group counts in 32 bits.
        let runs = tiles.min(profile.units * resident).max(keys.len.div_ceil(1 << 31));
        let movers = match (looks_back, self.is_long) {
            (false, _) => runs,
            (true, false) => tiles,
            (true, true) => tiles.min(profile.units),
        };

        let spare_keys = session.scratch(keys.len, order.bytes)?;
        let spare_values = session.scratch(keys.len, value_bytes)?;
        let count_words = if looks_back { passes * radix + 1 } else { runs * radix };
        let counts = session.scratch(count_words, 8)?;
        if looks_back {
            session.reserve_board(tiles * radix * 8)?;
            // SAFETY: the buffer is new, and holds only integers.
            unsafe { counts.region(count_words).fill_bytes(0, 8) }?;
        }

        let mut run = |entry: usize, groups: usize, pass: usize| {
            let mut args = Bindings::new();
            args.region(keys).region(values).buffer(&spare_keys).buffer(&spare_values);
            order.bind(args.buffer(&counts));
            // SAFETY: the four arrays are equally long, and every place that is written comes from
            // counts of the same keys. The board has a word for each digit of each tile.
            unsafe { session.launch(program, entry, groups, args.size(pass), &Bindings::default()) }
        };
        for pass in 0..passes {
            if pass == 0 || !looks_back {
                run(COUNT, runs, pass)?;
            }
            run(MOVE, movers, pass)?;
        }
        if passes % 2 == 1 {
            // SAFETY: the last pass filled the spare arrays, which are as long as the caller's.
            unsafe {
                keys.copy_on(keys.queue(), spare_keys.region(keys.len), order.bytes)?;
                values.copy_on(keys.queue(), spare_values.region(keys.len), value_bytes)?;
            }
        }
        Ok(())
    }
}
