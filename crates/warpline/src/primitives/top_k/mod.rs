//! Finds the few greatest keys of each segment, without sorting it.

use rayon::prelude::*;

use super::offsets::{self, Marks, Offsets};
use super::shared::{KeyOrder, new_unit};
use super::sort_segments::MAX_SEGMENTED_ROWS;
use super::tuning::{TOP_LANES, TOP_LOADS, TOP_RANGE, TOP_RESIDENT};
use crate::runtime::{Bindings, Blueprint, Entry, Profile, Region, Session, Shared};
use crate::{DeviceSlice, Ordered, Result};

/// A warp holds a list of so many keys.
const MOST: usize = 128;

const TOP: usize = 0;
const JOIN: usize = 1;

struct Top;

/// Writes the positions of each segment's `k` greatest keys to `best`, from the segment's start in
/// `starts`. Returns false, and does nothing, if `k` or the keys do not suit the device's kernel.
/// Bad offsets are a fault, and then all positions are zero.
///
/// # Safety
///
/// The offsets are for the keys. If they are good, `starts` has the running sums of
/// the segments' lengths up to `k`. `best` has room for that many `usize`s, and nothing else uses it.
/// `starts` and `best` are on the keys' queue.
pub(crate) unsafe fn top_of_segments<K: Ordered>(
    keys: &DeviceSlice<K>,
    offsets: Offsets<'_>,
    k: usize,
    [starts, best]: [Region<'_>; 2],
) -> Result<bool> {
    let (queue, keys) = (keys.queue(), keys.region());
    queue.with_inputs(Bindings::new().region(offsets.region), || match queue.session() {
        Some(session) => match K::AS_SCALAR {
            Some(scalar) if (1..=MOST).contains(&k) && keys.len <= MAX_SEGMENTED_ROWS => {
                let regions = [keys, offsets.region, starts, best];
                launch(session, KeyOrder::new(scalar, false), offsets, regions, k).map(|()| true)
            }
            _ => Ok(false),
        },
        // SAFETY: the caller's promise, all memory is on the host, and the offsets have been checked.
        // Each segment writes its own part of `best`.
        None => unsafe {
            let keys = std::slice::from_raw_parts(keys.host_ptr::<K>(), keys.len);
            let (starts, best) =
                (Shared(starts.host_ptr::<usize>()), Shared(best.host_ptr::<usize>()));
            let segments = offsets.on_host(queue)?.par_windows(2).enumerate();
            segments.for_each_init(Vec::new, |list, (segment, ends)| {
                best_on_host(keys, ends[0]..ends[1], k, list);
                best.at(starts.at(segment).read()).copy_from(list.as_ptr(), list.len());
            });
            Ok(true)
        },
    })
}

/// Gathers the keys that beat the last of the best so far, and drops the worse half now and then.
fn best_on_host<K: Ordered>(
    keys: &[K],
    segment: std::ops::Range<usize>,
    k: usize,
    list: &mut Vec<usize>,
) {
    let best_first = |&i: &usize, &j: &usize| keys[j].total_cmp(&keys[i]).then(i.cmp(&j));
    let mut least = None;
    list.clear();
    for (position, key) in segment.clone().zip(&keys[segment]) {
        if least.is_none_or(|least| key.total_cmp(least).is_gt()) {
            list.push(position);
            if k > 0 && list.len() / 2 == k {
                least = Some(&keys[*list.select_nth_unstable_by(k - 1, best_first).1]);
                list.truncate(k);
            }
        }
    }
    list.sort_unstable_by(best_first);
    list.truncate(k);
}

fn draw(profile: &Profile, order: KeyOrder) -> Result<Blueprint> {
    let (mut unit, lanes) = (new_unit(profile), TOP_LANES.lanes(profile));
    unit.may_overlap = true;
    order.declare(&mut unit);
    unit.define("LANES", lanes);
    unit.define("RESIDENT", TOP_RESIDENT.get(profile));
    unit.define("MOST", MOST);
    unit.define("LOADS", TOP_LOADS.get(profile));
    unit.append(offsets::SEARCH);
    unit.append(include_str!("top_k.cl"));
    let entry = |name| Entry { name, lanes, tile: 0, local_bytes: 0 };
    unit.into_blueprint(profile, vec![entry("top_of_ranges"), entry("join_ranges")])
}

fn launch(
    mut session: Session<'_>,
    order: KeyOrder,
    offsets: Offsets<'_>,
    regions: [Region<'_>; 4],
    k: usize,
) -> Result<()> {
    let program = &session.program(order.variant::<Top>(), &|profile| draw(profile, order))?;
    let entry_bytes = 2 * order.bytes.max(4);
    let (profile, check) = (session.profile(), Offsets::program(&session)?);
    let warps = program.entries()[TOP].lanes / profile.warp();
    let most_ranges = profile.units * TOP_RESIDENT.get(profile) * warps;
    let range_len =
        offsets.len.div_ceil(most_ranges).max(TOP_RANGE.get(profile) * k).next_multiple_of(256);
    let ranges = offsets.len.div_ceil(range_len);
    let (lists, owners) =
        (session.scratch(2 * ranges * k, entry_bytes)?, session.scratch(ranges, 8)?);
    let verdict = offsets.launch_check(&mut session, &check, Marks::None)?;

    let mut args = Bindings::new();
    regions.into_iter().for_each(|region| _ = args.region(region));
    args.buffer(&verdict).buffer(&lists).buffer(&owners).size(k).size(range_len).size(ranges);
    order.bind(&mut args);
    for entry in [TOP, JOIN] {
        // SAFETY: the kernels trust the offsets only after their verdict. Then each range has two lists
        // and an owner, and each segment its part of `best`.
        unsafe {
            session.launch(program, entry, ranges.div_ceil(warps), &args, &Bindings::default())
        }?;
    }
    session.finish()
}
