//! Evaluates an iterator once at each position.
//!
//! A flat chain is cut into tiles. One whose views need indices is walked as a grid: see `bricks.rs`, and for
//! transposed views `squares.cl`.

mod bricks;
mod grid;
mod host;
mod inside;

use super::shared::{Declare, Input, Shape, Tiling};
use super::tuning::{MAP_BYTES, MAP_FILTER_GROUPS, MAP_LANES, MAP_TURNS_ROUND};
use crate::iter::{Grid, Producer, Survey, Walk};
use crate::runtime::{Bindings, Blueprint, Dispatch, Entry, Profile, Region, Shared};
use crate::{Action, Error, Result, func};

/// Groups loop if there are more tiles than this, which every driver can launch.
const MAX_GROUPS: usize = 1 << 22;

const MAX_PACK: usize = 16;

/// What becomes of the items.
#[derive(Clone, Copy, Hash)]
enum Variant {
    Store { keeps_old: bool },
    Act { max_pack: usize },
}

/// Writes the items to `out`, on `out`'s queue.
///
/// # Safety
///
/// `out` is for elements of the items' type, and nothing else uses it but for `input`, at the
/// position that is being written. `input` does not filter.
pub(crate) unsafe fn map<I: Producer>(input: &I, out: Region<'_>) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { write::<false, I>(input, out) }
}

/// As [`map`], but after a failed check each element is its old value or its right new one.
///
/// # Safety
///
/// As for [`map`], and `out` holds valid elements.
pub(crate) unsafe fn overwrite<I: Producer>(input: &I, out: Region<'_>) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { write::<true, I>(input, out) }
}

/// # Safety
///
/// As for [`overwrite`] if it `KEEPS_OLD`, and otherwise as for [`map`].
unsafe fn write<const KEEPS_OLD: bool, I: Producer>(input: &I, out: Region<'_>) -> Result<()> {
    let variant = Variant::Store { keeps_old: KEEPS_OLD };
    let job = Input {
        needs_neighbours: false,
        has_spare_registers: true,
        ..Input::new::<(), I>(input, &variant)?
    };
    Error::check_lengths("an iterator and its destination", job.len, out.len)?;
    out.queue().check_device(input.home())?;
    let grid = grid_of(input);
    out.queue().with_inputs(&job.captured, || match out.queue().dispatch() {
        Some(dispatch) => launch(dispatch, &job, grid.as_ref(), variant, Sink::Store(out)),
        None => {
            let (extent, start) = ((job.len, grid.as_ref()), Shared(out.host_ptr::<I::Yield>()));
            // SAFETY: all memory is on the host, and both lengths are the span.
            let work = || unsafe { host::store::<KEEPS_OLD, I>(input, extent, start) };
            job.run_on_host(out.queue(), &[], &work)
        }
    })
}

fn grid_of<I: Producer>(input: &I) -> Option<Grid> {
    if I::DIMENSIONS > 0 { Survey::of(input) } else { None }
}

/// Calls `action` with each item, in no order.
pub(crate) fn for_each<I: Producer, F: Action<(I::Yield,)>>(input: &I, action: &F) -> Result<()> {
    // An action's own loads and stores are coalesced only if neighbouring lanes have neighbouring items.
    act(input, action, 1)
}

/// Evaluates each position once, for what that writes.
pub(crate) fn evaluate<I: Producer>(input: &I) -> Result<()> {
    act(input, &func!(|_: I::Yield| {}), MAX_PACK)
}

fn act<I: Producer, F: Action<(I::Yield,)>>(input: &I, action: &F, max_pack: usize) -> Result<()> {
    let variant = Variant::Act { max_pack };
    let mut job = Input::open::<F, I>(input, &variant)?;
    job.has_spare_registers = true;
    action.bind(&mut job.captured);
    let (grid, declare) = (grid_of(input), |unit: &mut _| action.declare(unit));
    input.home().with_inputs(&job.captured, || match input.home().dispatch() {
        Some(dispatch) => launch(dispatch, &job, grid.as_ref(), variant, Sink::Act(&declare)),
        None => {
            let extent = (job.len, grid.as_ref());
            // SAFETY: all memory is on the host, and the length is the span.
            job.run_on_host(input.home(), &[&declare], &|| unsafe {
                host::act(input, extent, action)
            })
        }
    })
}

/// Where the items go.
#[derive(Clone, Copy)]
enum Sink<'a> {
    Store(Region<'a>),
    Act(Declare<'a>),
}

/// Declares the chain, and what its items go to. A lane holds `lane_bytes`, in packs of at most `max_pack`.
fn declare(
    profile: &Profile,
    input: &Input<'_>,
    variant: Variant,
    sink: Sink<'_>,
    (max_pack, lane_bytes): (usize, usize),
    walk: Option<&Walk>,
) -> Tiling {
    let action = if let Sink::Act(action) = sink { Some(("act", action)) } else { None };
    let shape =
        Shape { pack_bytes: 16, lane_bytes, max_pack, output: action.is_none().then(input.item) };
    let mut tiling = input.declare_for(walk, profile, &shape, action.as_slice());
    tiling
        .unit
        .define("KEEPS_OLD", u8::from(matches!(variant, Variant::Store { keeps_old: true })));
    tiling.unit.define("GROUP_IN_TURN", "(backwards ? GROUPS - 1 - GROUP : GROUP)");
    tiling.unit.may_overlap = true;
    tiling
}

fn generate(
    profile: &Profile,
    input: &Input<'_>,
    variant: Variant,
    sink: Sink<'_>,
) -> Result<Blueprint> {
    let max_pack = if let Variant::Act { max_pack } = variant { max_pack } else { MAX_PACK };
    let mut tiling =
        declare(profile, input, variant, sink, (max_pack, MAP_BYTES.get(profile)), None);
    tiling.interleave(profile);
    let lanes = MAP_LANES.lanes(profile);
    let entry = Entry { name: "map", lanes, tile: tiling.close(lanes), local_bytes: 0 };
    tiling.unit.append(include_str!("map.cl"));
    // Long computations are mostly maps and reductions.
    tiling.unit.has_no_draft |= tiling.unit.has_users_loop;
    tiling.unit.into_blueprint(profile, vec![entry])
}

fn launch(
    dispatch: Dispatch<'_>,
    input: &Input<'_>,
    grid: Option<&Grid>,
    variant: Variant,
    sink: Sink<'_>,
) -> Result<()> {
    if input.len == 0 {
        return Ok(());
    }
    if let Some(grid) = grid {
        return grid::launch(dispatch, (input, grid), variant, sink);
    }
    let mut dispatch = dispatch.over(input.len);
    let program = dispatch.program_with(input.key, &input.captured, &|profile| {
        generate(profile, input, variant, sink)
    })?;
    let mut args = Bindings::new();
    if let Sink::Store(out) = sink {
        args.region(out);
    }
    // Most of a bounded vector's tiles may be empty.
    let most = match input.stage.filters() || input.stage.is_open() {
        true => dispatch.profile().units * MAP_FILTER_GROUPS.get(dispatch.profile()),
        false => MAX_GROUPS,
    };
    let groups = input.len.div_ceil(program.entries()[0].tile).min(most);
    args.size(input.len).word((groups < most && runs_backwards(&mut dispatch)).into());
    // SAFETY: the kernel reads positions below `len`, and writes only those of `out`, which is as long.
    unsafe { dispatch.launch(&program, 0, groups, &args, &input.captured) }?;
    dispatch.finish()
}

/// Calls in a row mostly work on the same arrays, and the cache still has the part at which the last one ended. So a
/// map starts there.
fn runs_backwards(dispatch: &mut Dispatch<'_>) -> bool {
    MAP_TURNS_ROUND.get(dispatch.profile()) > 0 && dispatch.turn_round()
}
