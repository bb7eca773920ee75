//! Gathers the items of an iterator in one vector, or shares them out among a few.

mod host;
mod open;

use super::shared::{Chain, Declare, Input, Shape};
use super::tuning::{
    COMPACT_AHEAD, COMPACT_BYTES, COMPACT_LANES, COMPACT_RESIDENT, SHARE_OUT_RESIDENT,
};
use crate::iter::{Producer, Stage};
use crate::runtime::{
    Bindings, Blueprint, Buffer, Destination, Dispatch, Entry, Fault, GUESSED_ROWS, Profile,
    Region, Shared, is_rehearsal, one_call,
};
use crate::{BoundedVec, DeviceVec, Element, Error, Func, Queue, Result, func};

/// Larger items fill sectors by themselves, and skip local memory.
const MAX_STAGED_BYTES: usize = 32;

/// What the fields of `share_out.cl` can count: so many ways, and so many items for each warp.
const MAX_WAYS: usize = 3;
const MAX_SHARED_RUN: usize = 1023;
/// The same for `interleaved.cl`.
const MAX_INTERLEAVED_TILE: usize = 65_535;

/// The positions for each multiprocessor that are read to their end although they may not fit. More are
/// left to the slower kernel that can stop.
const MAX_UNSTOPPED: usize = 1 << 25;

#[derive(Hash)]
struct Variant {
    ways: usize,
}

/// The items, in order, in a vector with room for so many. More are `OutOfBounds`. Waits.
pub(crate) fn compact<I: Producer>(input: &I, room: usize) -> Result<DeviceVec<I::Yield>> {
    // SAFETY: zero is below one.
    unsafe { into_vectors(input, &only_way(), room) }.map(|[items]| items)
}

/// Replaces the content of `out` by the items, on its queue. More than fit are `OutOfBounds`. Waits
/// only for checks, of which that is one if the positions are more than fit. A long input is not read
/// to its end once it has overflowed.
pub(crate) fn compact_bounded<I: Producer>(
    input: &I,
    out: &mut BoundedVec<I::Yield>,
) -> Result<()> {
    let [items, len] = out.regions();
    out.queue().check_device(input.home())?;
    if input.is_open() || must_stop_early(input, items)? {
        // SAFETY: neither holds on the host, and the vector is borrowed exclusively. Only one that has
        // room for a known span may have room that is not valid.
        return unsafe { open::compact(input, [items, len]) };
    }
    let outputs = Outputs { buffers: [items.buffer], room: items.len };
    // SAFETY: the vector is borrowed exclusively, and its length becomes at most its room.
    unsafe { run(input, &only_way(), outputs, Destination::Device(len.buffer), len.host_ptr()) }
}

/// Whether a device has to look for an overflow as it goes. One that is certain is the error.
fn must_stop_early(input: &dyn Stage, room: Region<'_>) -> Result<bool> {
    let (queue, span) = (room.queue(), input.span()?);
    if span <= room.len {
        return Ok(false);
    }
    if !input.filters() {
        // An earlier failure of the batch comes first.
        queue.wait()?;
        let error = Error::from(Fault::Overflow { items: span as u64, capacity: room.len as u64 });
        queue.fail_batch(&error);
        return Err(error);
    }
    Ok(queue.dispatch().is_some_and(|dispatch| span / MAX_UNSTOPPED >= dispatch.profile().units))
}

fn only_way<T: Element>() -> impl Func<(T,), Output = u32> {
    func!(|_: T| 0u32)
}

/// As [`compact`], but each item goes to the one vector that `way_of` names. Each has room for all.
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
    // SAFETY: the caller's promise, and there is room for every position.
    unsafe { into_vectors(input, way_of, input.span()?) }
}

/// Where the items go: buffers of one queue, each with room for so many.
#[derive(Clone, Copy)]
struct Outputs<'a, const WAYS: usize> {
    buffers: [&'a Buffer; WAYS],
    room: usize,
}

impl<const WAYS: usize> Outputs<'_, WAYS> {
    fn starts<T>(self) -> [Shared<T>; WAYS] {
        self.buffers.map(|buffer| Shared(buffer.region(0).host_ptr()))
    }
}

/// # Safety
///
/// As for [`share_out`]. With several ways, `room` is the span.
unsafe fn into_vectors<I: Producer, const WAYS: usize>(
    input: &I,
    way_of: &impl Func<(I::Yield,), Output = u32>,
    room: usize,
) -> Result<[DeviceVec<I::Yield>; WAYS]> {
    // SAFETY: the caller's promise. The buffers and the counts are this call's own.
    vectors(input.home(), room, &|outputs, to| unsafe {
        run(input, way_of, outputs, Destination::Host(to.cast()), to)
    })
}

/// Has `fill` write new buffers and their counts, and makes vectors of them.
fn vectors<T: Element, const WAYS: usize>(
    queue: &Queue,
    room: usize,
    fill: &dyn Fn(Outputs<'_, WAYS>, *mut u64) -> Result<()>,
) -> Result<[DeviceVec<T>; WAYS]> {
    let _call = one_call();
    let new = |_| Buffer::new(queue, room, size_of::<T>());
    let (buffers, mut counts) = ((0..WAYS).map(new).collect::<Result<Vec<_>>>()?, [0u64; WAYS]);
    fill(Outputs { buffers: std::array::from_fn(|way| &buffers[way]), room }, counts.as_mut_ptr())?;
    if is_rehearsal() {
        counts.fill(room.min(GUESSED_ROWS) as u64);
    }
    let mut buffers = buffers.into_iter();
    // SAFETY: the only `fill` gives each buffer as many items as it counts for it. A rehearsal reads none.
    Ok(counts.map(|count| unsafe {
        DeviceVec::from_buffer(buffers.next().expect("each way has one"), count as usize)
    }))
}

/// Writes the items, and then a count for each way: to `counts` on a device, and to `host_counts` on
/// the host. Counts that go to the host are zero to start with.
///
/// # Safety
///
/// As for [`into_vectors`], and nothing else uses the outputs or the counts.
unsafe fn run<I, F, const WAYS: usize>(
    input: &I,
    way_of: &F,
    outputs: Outputs<'_, WAYS>,
    counts: Destination<'_>,
    host_counts: *mut u64,
) -> Result<()>
where
    I: Producer,
    F: Func<(I::Yield,), Output = u32>,
{
    const { assert!(WAYS <= MAX_WAYS) };
    let mut job = Input::new::<F, I>(input, &Variant { ways: WAYS })?;
    way_of.bind(&mut job.captured);
    let (Outputs { buffers, room }, len) = (outputs, job.len);
    let (queue, declare) = (buffers[0].queue(), |unit: &mut _| way_of.declare(unit));
    // SAFETY: the caller's promise. The host's version has all its memory there.
    queue.with_inputs(&job.captured, || unsafe {
        if let Some(dispatch) = queue.dispatch() {
            return launch(dispatch.over(len), &job, &declare, (&buffers, room), counts);
        }
        // A failure leaves the outputs empty, since they may hold gaps.
        let host_counts = host_counts.cast::<[u64; WAYS]>();
        host_counts.write([0; WAYS]);
        let starts = outputs.starts();
        let found = job.run_on_host(queue, &[&declare], &|| match room >= len {
            true => host::compact(input, len, way_of, starts),
            false => host::compact_within(input, len, (starts[0], room)).map(|count| [count; WAYS]),
        })?;
        (0..WAYS).for_each(|way| (*host_counts)[way] = found[way] as u64);
        Ok(())
    })
}

fn counts(ways: usize) -> Chain {
    Chain { total_bytes: 8 * ways }
}

fn generate(
    profile: &Profile,
    input: &Input<'_>,
    way_of: Declare<'_>,
    ways: usize,
) -> Result<Blueprint> {
    let item_bytes = (input.item)().size();
    // A row's count fits a byte.
    let max_pack = (128 / profile.warp()).min(4);
    let shape =
        Shape { pack_bytes: 16, lane_bytes: COMPACT_BYTES.get(profile), max_pack, output: None };
    let mut tiling = input.declare(profile, &shape, &[("way_of", way_of)]);
    let (lanes, interleaves) = (COMPACT_LANES.lanes(profile), tiling.interleave(profile));
    let chained = counts(ways).local_bytes(profile, if interleaves { 0 } else { lanes });
    let room = profile.large_local_bytes.saturating_sub(chained);
    let staged_row = lanes * tiling.pack * item_bytes;
    let stages = profile.traits.stages && item_bytes <= MAX_STAGED_BYTES && staged_row <= room;
    let count_bytes = (2 * ways).next_power_of_two().max(4);
    let local_bytes = |rows: usize| {
        let counts = if interleaves { Chain::parts_bytes(lanes * rows, count_bytes) } else { 0 };
        counts.max(if stages { rows * staged_row } else { 0 })
    };
    let (name, resident) =
        if ways == 1 { ("compact", COMPACT_RESIDENT) } else { ("share_out", SHARE_OUT_RESIDENT) };
    let (kernel, most_rows) = match ways {
        _ if interleaves => {
            (include_str!("interleaved.cl"), MAX_INTERLEAVED_TILE / (lanes * tiling.pack))
        }
        1 => (include_str!("compact.cl"), usize::MAX),
        _ => (include_str!("share_out.cl"), MAX_SHARED_RUN / (profile.warp() * tiling.pack)),
    };
    let fits = |&rows: &usize| local_bytes(rows) <= room;
    tiling.rows = (1..=tiling.rows.min(most_rows)).rfind(fits).unwrap_or(1);
    let entry =
        Entry { name, lanes, tile: tiling.close(lanes), local_bytes: local_bytes(tiling.rows) };
    let mut unit = tiling.unit;
    let list = |prefix: &str| String::from_iter((0..ways).map(|way| format!("{prefix}{way}, ")));
    unit.define("ENTRY_NAME", name);
    unit.define("WAYS", ways);
    unit.define("WAYS_PARAMS", list("GLOBAL Item* out"));
    unit.define("WAYS_OUTPUTS", list("out"));
    unit.append(&format!("typedef u{} Counts;", 8 * count_bytes));
    unit.define("STAGES", u8::from(stages));
    unit.define("AHEAD", COMPACT_AHEAD.get(profile));
    unit.define("RESIDENT", resident.get(profile));
    let entries = counts(ways).declare(&mut unit, profile, None, entry);
    unit.append(include_str!("entry.h"));
    unit.append(kernel);
    unit.may_overlap = true;
    unit.into_blueprint(profile, entries)
}

/// # Safety
///
/// As for [`run`].
unsafe fn launch<'q>(
    mut dispatch: Dispatch<'q>,
    input: &Input<'_>,
    way_of: Declare<'_>,
    (outputs, room): (&[&Buffer], usize),
    to: Destination<'q>,
) -> Result<()> {
    let (ways, mut args) = (outputs.len(), Bindings::new());
    match to {
        Destination::Host(_) if input.len == 0 => return Ok(()),
        Destination::Device(counts) if input.len == 0 => {
            // SAFETY: the caller's promise.
            return unsafe { counts.region(ways).fill_bytes(0, 8) };
        }
        _ => {}
    }
    let program = dispatch.program_with(input.key, &input.captured, &|profile| {
        generate(profile, input, way_of, ways)
    })?;
    for out in outputs {
        args.buffer(out);
    }
    args.size(room).size(input.len);
    // SAFETY: the kernel reads positions below `len`, writes at most `room` items to any output, and
    // leaves the counts in the mailbox.
    unsafe {
        dispatch.deliver(to, counts(ways).total_bytes)?;
        counts(ways).launch(&mut dispatch, &program, input.len, &args, &input.captured)?;
    }
    if room < input.len {
        dispatch.expect_fault();
    }
    dispatch.finish()
}
