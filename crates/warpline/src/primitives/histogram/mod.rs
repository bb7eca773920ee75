//! Counts how often each small integer occurs among an iterator's items.

mod host;

use super::shared::{Input, Shape, is_light};
use super::tuning::*;
use crate::iter::Producer;
use crate::runtime::{Bindings, Blueprint, Dispatch, Entry, Profile, Region};
use crate::{DeviceVec, Integer, Result};

const FEW: usize = 0;
const MANY: usize = 1;

/// A CPU's driver may offer megabytes, which take too long to clear.
const MAX_LOCAL_BYTES: usize = 256 << 10;

#[derive(Hash)]
struct Histogram;

/// The number of items that equal each of `0..bins`. The others are ignored.
pub(crate) fn histogram<I>(input: &I, bins: usize) -> Result<DeviceVec<usize>>
where
    I: Producer<Yield: Integer>,
{
    let job = Input::new::<(), I>(input, &Histogram)?;
    let counts = input.home().zeros(bins)?;
    input.home().with_inputs(&job.captured, || match input.home().dispatch() {
        _ if job.len == 0 || bins == 0 => Ok(()),
        Some(dispatch) => {
            let parts = parts(dispatch.profile(), input, bins)?;
            launch(dispatch, &job, counts.region(), parts)
        }
        None => {
            let len = job.len;
            // SAFETY: all memory is on the host, `len` is the span, and the counts are this call's own.
            let count = || unsafe { host::histogram(input, len, counts.region()) };
            job.run_on_host(input.home(), &[], &count)
        }
    })?;
    Ok(counts)
}

/// The counters in a group's local memory.
fn slots(profile: &Profile, is_wide: bool) -> usize {
    let most = profile.large_local_bytes.min(MAX_LOCAL_BYTES) / 4 - 64;
    if is_wide { most } else { HISTOGRAM_SLOTS.get(profile).min(most) }
}

/// The wide groups that share the bins, if those should count them.
fn parts(profile: &Profile, input: &impl Producer, bins: usize) -> Result<Option<usize>> {
    let parts = bins.div_ceil(slots(profile, true) - 1);
    let suits = bins >= slots(profile, false) && parts <= HISTOGRAM_PARTS.get(profile);
    // Each part evaluates all positions.
    Ok((suits && (parts == 1 || is_light(input)?)).then_some(parts))
}

fn generate(profile: &Profile, input: &Input<'_>, is_wide: bool) -> Result<Blueprint> {
    let shape = Shape {
        pack_bytes: 16,
        lane_bytes: HISTOGRAM_BYTES.get(profile),
        max_pack: 16,
        output: None,
    };
    let mut tiling = input.declare(profile, &shape, &[]);
    tiling.interleave(profile);
    let lanes = if is_wide { HISTOGRAM_WIDE_LANES } else { HISTOGRAM_LANES }.lanes(profile);
    let slots = slots(profile, is_wide);
    let few = Entry { name: "count_few", lanes, tile: tiling.close(lanes), local_bytes: 4 * slots };
    let mut unit = tiling.unit;
    let count = unit.type_of::<usize>();
    let bin = if (input.item)().size() > 4 { "u64" } else { "u32" };
    unit.append(&format!("typedef {count} Count;\ntypedef {bin} Bin;"));
    unit.define("SLOTS", slots);
    unit.define("IS_WIDE", u8::from(is_wide));
    unit.define("RESIDENT", if is_wide { 1 } else { HISTOGRAM_RESIDENT.get(profile) });
    unit.append(include_str!("histogram.cl"));
    let many = (!is_wide).then_some(Entry { name: "count_many", ..few });
    unit.into_blueprint(profile, Vec::from_iter([few].into_iter().chain(many)))
}

fn launch(
    mut dispatch: Dispatch<'_>,
    input: &Input<'_>,
    counts: Region<'_>,
    parts: Option<usize>,
) -> Result<()> {
    let (profile, is_wide, parts) = (dispatch.profile(), parts.is_some(), parts.unwrap_or(1));
    let generate = |profile: &Profile| generate(profile, input, is_wide);
    let program = dispatch.program_with(input.key.with(&is_wide), &input.captured, &generate)?;
    let Entry { tile, lanes, local_bytes, .. } = program.entries()[FEW];
    let copies = (local_bytes / 4 / (counts.len.div_ceil(parts) + 1)).min(lanes).min(32);
    let resident = if is_wide { UNIT_BLOCKS } else { HISTOGRAM_RESIDENT }.get(profile);
    // A group counts in 32 bits.
    let readers = (input.len.div_ceil(tile).min(profile.units * resident / parts))
        .max(input.len.div_ceil(1 << 31));
    let mut args = Bindings::new();
    args.buffer(counts.buffer).size(counts.len).word(copies.max(1).ilog2().into());
    args.size(parts).size(input.len);
    let entry = if copies > 0 { FEW } else { MANY };
    // SAFETY: the kernels read positions below `len`, and compare each item with the number of bins. No part is empty.
    unsafe { dispatch.launch(&program, entry, readers * parts, &args, &input.captured) }?;
    dispatch.finish()
}
