//! Gathers the items of an iterator in one vector, or shares them out among a few.

mod host;

use super::shared::{Chain, Declare, Input, Shape};
use super::tuning::{COMPACT_BYTES, COMPACT_LANES, COMPACT_RESIDENT, SHARE_OUT_RESIDENT};
use crate::iter::Producer;
use crate::runtime::{Bindings, Blueprint, Buffer, Entry, Profile, Session, Shared};
use crate::{DeviceVec, Element, Func, Result, func};

/// Larger items fill sectors by themselves, and skip local memory.
const MAX_STAGED_BYTES: usize = 32;

/// What the fields of `share_out.cl` can count: so many ways, and so many items for each warp.
const MAX_WAYS: usize = 3;
const MAX_SHARED_RUN: usize = 1023;

struct Compact<const WAYS: usize>;

/// The items, in order, in a vector with room for one at every position. Waits.
pub(crate) fn compact<I: Producer>(input: &I) -> Result<DeviceVec<I::Yield>> {
    // SAFETY: zero is below one.
    unsafe { share_out(input, &only_way()) }.map(|[items]| items)
}

fn only_way<T: Element>() -> impl Func<(T,), Output = u32> {
    func!(|_: T| 0u32)
}

/// As [`compact`], but each item goes to the one vector that `way_of` names.
///
/// # Safety
///
/// `way_of` gives less than `WAYS`, whatever a user's closure in it answers.
pub(crate) unsafe fn share_out<I, F, const WAYS: usize>(
    input: &I,
    way_of: &F,
) -> Result<[DeviceVec<I::Yield>; WAYS]>
where
    I: Producer,
    F: Func<(I::Yield,), Output = u32>,
{
    const { assert!(WAYS <= MAX_WAYS) };
    let mut job = Input::new::<(Compact<WAYS>, F), I>(input)?;
    way_of.bind(&mut job.captured);
    let room = |_| Buffer::new(input.home(), job.len, size_of::<I::Yield>());
    let outputs = (0..WAYS).map(room).collect::<Result<Vec<_>>>()?;
    let counts = input.home().with_inputs(&job.captured, || match input.home().session() {
        _ if job.len == 0 => Ok([0; WAYS]),
        Some(mut session) => {
            launch(&mut session, &job, &|unit| way_of.declare(unit), &outputs)?;
            // SAFETY: the kernel leaves a count for each way in the mailbox.
            Ok(unsafe { session.receive::<[u64; WAYS]>() }?.map(|count| count as usize))
        }
        None => {
            let starts = std::array::from_fn(|way| Shared(outputs[way].region(0).host_ptr()));
            // SAFETY: all memory is on the host, and the outputs are new and as long as the span.
            unsafe { host::compact(input, job.len, way_of, starts) }
        }
    })?;
    let mut outputs = outputs.into_iter();
    // SAFETY: both versions write as many items to an output as they count for it.
    Ok(counts.map(|count| unsafe {
        DeviceVec::from_buffer(outputs.next().expect("there is one for each way"), count)
    }))
}

fn counts(ways: usize) -> Chain {
    Chain { total_bytes: 8 * ways }
}

fn draw(
    profile: &Profile,
    input: &Input<'_>,
    way_of: Declare<'_>,
    ways: usize,
) -> Result<Blueprint> {
    let item_bytes = (input.item)().size();
    let shape =
        Shape { pack_bytes: 16, lane_bytes: COMPACT_BYTES.get(profile), max_pack: 4, output: None };
    let mut tiling = input.declare(profile, &shape, &[("way_of", way_of)]);
    let lanes = COMPACT_LANES.lanes(profile);
    let room = profile.large_local_bytes.saturating_sub(counts(ways).local_bytes(profile, lanes));
    let rows_that_fit = room / (lanes * tiling.pack * item_bytes);
    let stages = profile.traits.stages && item_bytes <= MAX_STAGED_BYTES && rows_that_fit > 0;
    if stages {
        tiling.rows = tiling.rows.min(rows_that_fit);
    }
    let (name, kernel, resident) = if ways == 1 {
        ("compact", include_str!("compact.cl"), COMPACT_RESIDENT)
    } else {
        tiling.rows = tiling.rows.min(MAX_SHARED_RUN / (profile.warp() * tiling.pack));
        ("share_out", include_str!("share_out.cl"), SHARE_OUT_RESIDENT)
    };
    let tile = tiling.close(lanes);
    let entry =
        Entry { name, lanes, tile, local_bytes: if stages { tile * item_bytes } else { 0 } };
    let mut unit = tiling.unit;
    let list = |prefix: &str| String::from_iter((0..ways).map(|way| format!("{prefix}{way}, ")));
    unit.define("ENTRY_NAME", name);
    unit.define("WAYS", ways);
    unit.define("WAYS_PARAMS", list("GLOBAL Item* out"));
    unit.define("WAYS_OUTPUTS", list("out"));
    unit.define("STAGES", u8::from(stages));
    unit.define("RESIDENT", resident.get(profile));
    let entries = counts(ways).declare(&mut unit, profile, None, entry);
    unit.append(include_str!("entry.h"));
    unit.append(kernel);
    unit.into_blueprint(profile, entries)
}

fn launch(
    session: &mut Session<'_>,
    input: &Input<'_>,
    way_of: Declare<'_>,
    outputs: &[Buffer],
) -> Result<()> {
    let (ways, mut args) = (outputs.len(), Bindings::new());
    let program = session.program(input.key, &|profile| draw(profile, input, way_of, ways))?;
    session.reserve_mailbox(counts(ways).total_bytes)?;
    for out in outputs {
        args.buffer(out);
    }
    // SAFETY: the kernel reads positions below `len`, writes at most one item for each to any output,
    // and leaves the counts in the mailbox.
    unsafe {
        counts(ways).launch(session, &program, input.len, args.size(input.len), &input.captured)
    }
}
