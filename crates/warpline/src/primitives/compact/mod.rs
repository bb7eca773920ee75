//! Gathers the items of a filtered iterator.

mod host;

use super::shared::{Chain, Input, Shape};
use super::tuning::{COMPACT_BYTES, COMPACT_LANES, COMPACT_RESIDENT};
use crate::iter::Producer;
use crate::runtime::{Bindings, Blueprint, Buffer, Entry, Family, Profile, Session};
use crate::{DeviceVec, Result};

const COUNTS: Chain = Chain { total_bytes: 8 };

/// Larger items fill sectors by themselves, and skip local memory.
const MAX_STAGED_BYTES: usize = 32;

struct Compact;

/// The items, in order, in a vector with room for one at every position. Waits.
pub(crate) fn compact<I: Producer>(input: &I) -> Result<DeviceVec<I::Yield>> {
    let job = Input::new::<Compact, I>(input)?;
    let out = Buffer::new(input.home(), job.len, size_of::<I::Yield>())?;
    let count = input.home().with_inputs(&job.captured, || match input.home().session() {
        _ if job.len == 0 => Ok(0),
        Some(session) => launch(session, &job, &out),
        // SAFETY: all memory is on the host, and `out` is new and as long as the span.
        None => unsafe { host::compact(input, job.len, out.region(job.len).host_ptr()) },
    })?;
    // SAFETY: both versions write as many items as they count.
    Ok(unsafe { DeviceVec::from_buffer(out, count) })
}

fn draw(profile: &Profile, input: &Input<'_>) -> Result<Blueprint> {
    let item_bytes = (input.item)().size();
    let shape =
        Shape { pack_bytes: 16, lane_bytes: COMPACT_BYTES.get(profile), max_pack: 4, output: None };
    let mut tiling = input.declare(profile, &shape, &[]);
    let lanes = COMPACT_LANES.lanes(profile);
    let room = profile.large_local_bytes.saturating_sub(COUNTS.local_bytes(profile, lanes));
    let rows_that_fit = room / (lanes * tiling.pack * item_bytes);
    let stages =
        profile.family == Family::Nvidia && item_bytes <= MAX_STAGED_BYTES && rows_that_fit > 0;
    if stages {
        tiling.rows = tiling.rows.min(rows_that_fit);
    }
    let tile = tiling.close(lanes);
    let entry = Entry {
        name: "compact",
        lanes,
        tile,
        local_bytes: if stages { tile * item_bytes } else { 0 },
    };
    let mut unit = tiling.unit;
    unit.define("STAGES", u8::from(stages));
    unit.define("RESIDENT", COMPACT_RESIDENT.get(profile));
    let entries = COUNTS.declare(&mut unit, profile, None, entry);
    unit.append(include_str!("compact.cl"));
    unit.into_blueprint(profile, entries)
}

fn launch(mut session: Session<'_>, input: &Input<'_>, out: &Buffer) -> Result<usize> {
    let program = session.program(input.key, &|profile| draw(profile, input))?;
    // SAFETY: the kernel reads positions below `len`, writes at most one item for each to `out`, and
    // leaves their number in the mailbox, which always has room for a word.
    unsafe {
        COUNTS.launch(
            &mut session,
            &program,
            input.len,
            Bindings::new().buffer(out).size(input.len),
            &input.captured,
        )?;
        Ok(session.receive::<u64>()? as usize)
    }
}
