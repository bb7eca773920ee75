//! Sorts numbers stably, each with a small value.

use std::any::TypeId;

use super::shared::{KeyOrder, fit_lanes, host_radix, new_unit};
use super::tuning::{
    COUNT_LANES, COUNT_RESIDENT, PAIRS_BYTES, PAIRS_DIGIT_BITS, PAIRS_LANES, PAIRS_LOOK,
    PAIRS_RESIDENT,
};
use crate::element::{Layout, Scalar};
use crate::runtime::{Bindings, Blueprint, Entry, Family, Profile, Region, Session};
use crate::{Element, Error, Result};

/// Larger values are better left in place, and gathered once by their sorted indices.
pub(crate) const MAX_CARRIED_BYTES: usize = 16;

const COUNT: usize = 0;
const MOVE: usize = 1;

/// Identifies the program for keys of `BYTES` and values of `V`.
struct Variant<const BYTES: usize, V>(V);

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
    let key = match order.bytes {
        1 => TypeId::of::<Variant<1, V>>(),
        2 => TypeId::of::<Variant<2, V>>(),
        4 => TypeId::of::<Variant<4, V>>(),
        _ => TypeId::of::<Variant<8, V>>(),
    };
    keys.queue().with_inputs(Bindings::new().region(values), || match keys.queue().session() {
        _ if keys.len < 2 => Ok(()),
        Some(session) => {
            launch(session, key, [keys, values], order, (size_of::<V>(), align_of::<V>()))
        }
        // SAFETY: the caller's promise, and both regions are on the host and equally long.
        None => unsafe { host_radix::sort_pairs::<V>(keys, values, order) },
    })
}

fn draw(
    profile: &Profile,
    order: KeyOrder,
    (value_bytes, value_align): (usize, usize),
) -> Result<Blueprint> {
    let (digit_bits, warp) = (PAIRS_DIGIT_BITS.get(profile), profile.warp());
    let pair_bytes = order.bytes + value_bytes;
    let local_bytes = |lanes: usize, items: usize| {
        lanes * items * pair_bytes + (lanes / warp + 2) * ((4 << digit_bits) + 4) + 64
    };
    let most_items = (PAIRS_BYTES.get(profile) / (order.bytes.max(4) + value_bytes.max(4))).max(1);
    let lanes =
        fit_lanes(profile, PAIRS_LANES.lanes(profile), profile.large_local_bytes, |lanes| {
            local_bytes(lanes, most_items.div_ceil(2))
        })?;
    let items = (1..=most_items)
        .rfind(|&items| local_bytes(lanes, items) <= profile.large_local_bytes)
        .unwrap_or(1);
    let looks_back = profile.family == Family::Nvidia;

    // Values are only moved, so all types of one size and alignment share a program.
    let word = value_align.min(8);
    let mut unit = new_unit(profile);
    let value = unit.type_name(&Layout::Array(
        Box::new(Layout::Scalar(Scalar::Unsigned(word))),
        value_bytes / word,
    ));
    unit.append(&format!("typedef {value} Value;"));
    order.declare(&mut unit);
    for (name, value) in [
        ("DIGIT_BITS", digit_bits),
        ("LANES", lanes),
        ("ITEMS", items),
        ("RESIDENT", PAIRS_RESIDENT.get(profile)),
        ("LOOKS_BACK", looks_back.into()),
        ("LOOK", PAIRS_LOOK.get(profile)),
        ("COUNT_LANES", COUNT_LANES.lanes(profile)),
        ("COUNT_RESIDENT", COUNT_RESIDENT.get(profile)),
    ] {
        unit.define(name, value);
    }
    unit.append(include_str!("sort_pairs.cl"));
    let local_bytes = local_bytes(lanes, items);
    unit.append(&format!(
        "typedef char sizes_agree[sizeof(PairsLocal) <= {local_bytes} ? 1 : -1];"
    ));
    let (name, count_lanes) =
        if looks_back { ("count_all", COUNT_LANES.lanes(profile)) } else { ("count_runs", lanes) };
    let entries = vec![
        Entry { name, lanes: count_lanes, tile: 0, local_bytes: 0 },
        Entry { name: "move_pairs", lanes, tile: lanes * items, local_bytes },
    ];
    unit.into_blueprint(profile, entries)
}

fn launch(
    mut session: Session<'_>,
    key: TypeId,
    [keys, values]: [Region<'_>; 2],
    order: KeyOrder,
    value: (usize, usize),
) -> Result<()> {
    let profile = session.profile();
    let program = session.program(key, &|profile| draw(profile, order, value))?;
    let digit_bits = PAIRS_DIGIT_BITS.get(profile);
    let (radix, passes) = (1 << digit_bits, 8 * order.bytes / digit_bits);
    let tiles = keys.len.div_ceil(program.entries()[MOVE].tile);
    let looks_back = profile.family == Family::Nvidia;
    let resident = if looks_back { COUNT_RESIDENT } else { PAIRS_RESIDENT };
    // A group counts in 32 bits.
    let runs = tiles.min(profile.units * resident.get(profile)).max(keys.len.div_ceil(1 << 31));

    let spare_keys = session.scratch(keys.len, order.bytes)?;
    let spare_values = session.scratch(keys.len, value.0)?;
    let count_words = if looks_back { passes * radix + 1 } else { runs * radix };
    let counts = session.scratch(count_words, 8)?;
    if looks_back {
        session.reserve_board(tiles * radix * 8)?;
    }

    let mut run = |entry: usize, groups: usize, pass: usize| {
        let mut args = Bindings::new();
        order.bind(
            args.region(keys)
                .region(values)
                .buffer(&spare_keys)
                .buffer(&spare_values)
                .buffer(&counts),
        );
        // SAFETY: the four arrays are equally long, and every place that is written comes from counts
        // of the same keys. The board has a word for each digit of each tile.
        unsafe { session.launch(&program, entry, groups, args.size(pass), &Bindings::default()) }
    };
    if looks_back {
        // SAFETY: the buffer is new, and holds only integers.
        unsafe { counts.region(count_words).fill_bytes(0, 8) }?;
    }
    for pass in 0..passes {
        if pass == 0 || !looks_back {
            run(COUNT, runs, pass)?;
        }
        run(MOVE, if looks_back { tiles } else { runs }, pass)?;
    }
    if passes % 2 == 1 {
        // SAFETY: the last pass filled the spare arrays, which are as long as the caller's.
        unsafe {
            keys.copy_on(keys.queue(), spare_keys.region(keys.len), order.bytes)?;
            values.copy_on(keys.queue(), spare_values.region(keys.len), value.0)?;
        }
    }
    Ok(())
}
