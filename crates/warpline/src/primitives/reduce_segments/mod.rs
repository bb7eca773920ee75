//! Reduces each segment of an iterator's items.

mod host;

use super::offsets::{self, Marks, Offsets};
use super::shared::{Declare, Input, Shape, cascade, fit_lanes};
use super::tuning::*;
use crate::element::Layout;
use crate::iter::Dense;
use crate::runtime::{Bindings, Blueprint, Dispatch, Entry, Profile, Region};
use crate::{DeviceVec, Element, Func, Result};

const REDUCE: usize = 0;
const JOIN: usize = 1;

#[derive(Hash)]
struct BySegment;

/// For each segment, the combination of `init` and its items, in order. Bad offsets are a fault.
///
/// # Safety
///
/// The offsets are for the span of `input`.
pub(crate) unsafe fn reduce_segments<
    T: Element,
    I: Dense<Yield = T>,
    F: Func<(T, T), Output = T>,
>(
    input: &I,
    offsets: Offsets<'_>,
    init: &T,
    op: &F,
) -> Result<DeviceVec<T>> {
    let (mut job, queue) = (Input::new::<F, I>(input, &BySegment)?, input.home());
    job.spares_cache = true;
    op.bind(&mut job.captured);
    job.captured.value(init);
    let closures: [(&str, Declare<'_>); 2] =
        [("combine", &|unit| op.declare(unit)), ("INIT", &|unit| unit.value(&T::layout()))];
    let mut inputs = Bindings::new();
    inputs.extend(&job.captured).region(offsets.region);
    let reduce = |totals: Region<'_>| {
        queue.with_inputs(&inputs, || match queue.dispatch() {
            Some(dispatch) => launch(dispatch, &job, &closures, offsets, totals, size_of::<T>()),
            // SAFETY: all memory is on the host, the offsets have been checked, and the totals are new.
            None => unsafe {
                let offsets = offsets.on_host(queue)?;
                job.run_on_host(queue, &[closures[0].1], &|| {
                    host::reduce(input, offsets, *init, op, totals)
                })
            },
        })
    };
    // SAFETY: each segment gets a total, and each gets `init` if the offsets are bad.
    unsafe { DeviceVec::build(queue, offsets.segments(), reduce) }
}

fn generate(
    profile: &Profile,
    input: &Input<'_>,
    closures: &[(&str, Declare<'_>)],
) -> Result<Blueprint> {
    let (profile, item_bytes) = (&input.combining(profile), (input.item)().size());
    let shape = Shape {
        pack_bytes: 16,
        lane_bytes: SEGMENTS_BYTES.get(profile),
        max_pack: 16,
        output: None,
    };
    let mut tiling = input.declare(profile, &shape, closures);
    let run = profile.warp() * tiling.rows * tiling.pack;
    let local_bytes = |lanes: usize| lanes / profile.warp() * (run + run / 32) * item_bytes;
    let room = profile.large_local_bytes - 256;
    let lanes = fit_lanes(profile, SEGMENTS_LANES.lanes(profile), room, local_bytes)?;
    let tile = tiling.close(lanes);
    let mut unit = tiling.unit;
    unit.hold(item_bytes, Input::combining_copies(profile));
    unit.may_overlap = true;
    unit.define("RESIDENT", SEGMENTS_RESIDENT.get(profile));
    unit.define("SHORT", SEGMENTS_SHORT.get(profile));
    cascade::declare(&mut unit, profile, Some((input.item)()).filter(Layout::has_float).as_ref());
    unit.append(offsets::CHECK);
    unit.append(offsets::SEARCH);
    unit.append(include_str!("reduce_segments.cl"));
    let reduce = Entry { name: "reduce_ranges", lanes, tile, local_bytes: local_bytes(lanes) };
    // The second entry's tile is a warp's run.
    unit.into_blueprint(
        profile,
        vec![reduce.clone(), Entry { name: "join_ranges", tile: run, ..reduce }],
    )
}

fn launch(
    mut dispatch: Dispatch<'_>,
    input: &Input<'_>,
    closures: &[(&str, Declare<'_>)],
    offsets: Offsets<'_>,
    totals: Region<'_>,
    item_bytes: usize,
) -> Result<()> {
    let program = dispatch
        .program_with(input.key, &input.captured, &|profile| generate(profile, input, closures))?;
    let Entry { tile, lanes, .. } = program.entries()[REDUCE];
    let (run, profile) = (program.entries()[JOIN].tile, dispatch.profile());
    let (warps, most_groups) = (tile / run, profile.units * SEGMENTS_RESIDENT.get(profile));
    // Multiprocessors differ in speed. With several waves of groups, the faster ones take more.
    let waves = (input.len / (most_groups * tile * SEGMENTS_WAVE_RUNS.get(profile)))
        .clamp(1, SEGMENTS_WAVES.get(profile));
    let range_len = input.len.div_ceil(waves * most_groups * warps).max(1).next_multiple_of(run);
    let ranges = input.len.div_ceil(range_len);
    let (partials, owners) =
        (dispatch.scratch(2 * ranges, item_bytes)?, dispatch.scratch(2 * ranges, 8)?);
    // Few offsets are checked on the way, unless a closure's fault could then come before theirs.
    let groups = ranges.div_ceil(warps);
    let are_few =
        (2..=ranges * profile.warp() * SEGMENTS_CHECKED.get(profile)).contains(&offsets.region.len);
    let checks = offsets.lengths.is_none() && are_few && !program.can_fault();
    if offsets.lengths.is_none() && !checks {
        let check = Offsets::program(&dispatch)?;
        offsets.launch_check(&mut dispatch, &check, Marks::None)?;
    }

    let mut args = Bindings::new();
    args.region(totals).region(offsets.region).buffer(&partials).buffer(&owners);
    args.size(input.len).size(range_len).size(ranges).word(checks.into());
    // The second kernel gives the empty segments their totals, and all of them if the offsets are bad.
    let may_be_empty = offsets.lengths.is_none_or(|lengths| lengths.shortest == 0);
    let searchers = if may_be_empty { totals.len.div_ceil(lanes).min(8 * most_groups) } else { 0 };
    let joiners = ranges.div_ceil(lanes).max(searchers);
    args.word(may_be_empty.into());
    // SAFETY: each range has two partial results and two words on its owner, and each segment one total. The first
    // kernel stays within those whatever the offsets are, if there is a segment. The second reads their verdict first.
    unsafe {
        dispatch.launch(&program, REDUCE, groups, &args, &input.captured)?;
        if checks {
            dispatch.expect_fault();
        }
        dispatch.launch(&program, JOIN, joiners, &args, &input.captured)?;
    }
    // SAFETY: the join posts the offsets' verdict, and nothing else can fault.
    if program.can_fault() { dispatch.finish() } else { unsafe { dispatch.finish_by_verdict() } }
}
