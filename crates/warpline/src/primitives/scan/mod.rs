//! Combines each item with all before it.
//!
//! A closure `emit(position, before, after)` receives the running result on both sides of each item.
//! With a `seed`, that comes before the first item. Without one, `before` is unspecified, which
//! spares the work of finding it.

mod host;

use std::sync::Arc;

use super::shared::{Chain, Declare, Input, Shape, fit_lanes};
use super::tuning::*;
use crate::element::Layout;
use crate::iter::{Dense, Producer};
use crate::lang::{Callable, host_fault};
use crate::runtime::{
    Bindings, Blueprint, Destination, Dispatch, Entry, Profile, Program, Region, Shared,
};
use crate::{Action, Element, Error, Func, Result};

/// A scan without its types.
struct Scan<'a> {
    input: Input<'a>,
    op: Declare<'a>,
    emit: Declare<'a>,
    finish: Option<Declare<'a>>,
    variant: Variant,
    chain: Chain,
}

#[derive(Clone, Copy, Hash)]
struct Variant {
    has_seed: bool,
    /// Whether a result that may rest on a failed check leaves the output as it is.
    keeps_old: bool,
    /// Whether the input is so short that a lane's time counts, and not the device's.
    is_short: bool,
}

/// Binds the arguments in the order in which `generate` declares them.
fn bind<'a, Finish, T: Element, I, F, E>(
    input: &'a I,
    op: &'a F,
    seed: Option<&'a T>,
    emit: &'a E,
    variant: Variant,
) -> Result<Input<'a>>
where
    I: Producer<Yield = T>,
    F: Callable<(T, T)>,
    E: Callable<(usize, T, T)>,
{
    let mut job = Input::new::<(F, E, Finish), I>(input, &variant)?;
    op.bind(&mut job.captured);
    emit.bind(&mut job.captured);
    if let Some(seed) = seed {
        job.captured.value(seed);
    }
    Ok(job)
}

/// Writes what `emit` returns to each position of `out`, on `out`'s queue.
///
/// # Safety
///
/// `out` is for elements of `emit`'s result, and nothing else uses it. `input` drops no position within
/// its extent, and those past it are not written.
pub(crate) unsafe fn scan<T: Element, I, F, E>(
    input: &I,
    op: &F,
    seed: Option<&T>,
    emit: &E,
    out: Region<'_>,
) -> Result<()>
where
    I: Producer<Yield = T>,
    F: Func<(T, T), Output = T>,
    E: Func<(usize, T, T)>,
{
    // SAFETY: the caller's promise.
    unsafe { scan_to::<false, _, _, _, _>(input, op, seed, emit, out) }
}

/// As [`scan`], but after a failed check each element of `out` is as it was or else right.
///
/// # Safety
///
/// As for [`scan`], but `input` may read `out` at the position that is being written.
pub(crate) unsafe fn scan_over<T: Element>(
    input: &impl Producer<Yield = T>,
    op: &impl Func<(T, T), Output = T>,
    seed: Option<&T>,
    emit: &impl Func<(usize, T, T), Output = T>,
    out: Region<'_>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { scan_to::<true, _, _, _, _>(input, op, seed, emit, out) }
}

/// # Safety
///
/// As for [`scan_over`].
unsafe fn scan_to<const KEEPS_OLD: bool, T: Element, I, F, E>(
    input: &I,
    op: &F,
    seed: Option<&T>,
    emit: &E,
    out: Region<'_>,
) -> Result<()>
where
    I: Producer<Yield = T>,
    F: Func<(T, T), Output = T>,
    E: Func<(usize, T, T)>,
{
    let variant = Variant { has_seed: seed.is_some(), keeps_old: KEEPS_OLD, is_short: false };
    let scan = Scan {
        input: bind::<(), _, _, _, _>(input, op, seed, emit, variant)?,
        op: &|unit| op.declare(unit),
        emit: &|unit| emit.declare(unit),
        finish: None,
        variant,
        chain: Chain { total_bytes: size_of::<T>() },
    };
    Error::check_lengths("an iterator and its destination", scan.input.len, out.len)?;
    out.queue().check_device(input.home())?;
    out.queue().with_inputs(&scan.input.captured, || match out.queue().dispatch() {
        _ if out.len == 0 => Ok(()),
        Some(dispatch) => {
            let dispatch = dispatch.over(out.len);
            let program = scan.program(&dispatch, Some(E::Output::layout))?;
            scan.launch(dispatch, &program, Some(out))
        }
        None => {
            let (len, start) = (out.len, Shared(out.host_ptr::<E::Output>()));
            // SAFETY: all memory is on the host, and each position of `out` is emitted once.
            scan.input.run_on_host(out.queue(), &[scan.op, scan.emit], &|| unsafe {
                let write = |at, before, after| {
                    let result = emit.call((at, before, after));
                    if !KEEPS_OLD || !host_fault::has_failed() {
                        start.at(at).write(result);
                    }
                };
                host::scan(input, len, op, seed.copied(), write).map(drop)
            })
        }
    })
}

/// Calls `emit` once for each position, in no order, and `finish` with the last result if there are
/// items. Waits, and returns that result.
pub(crate) fn scan_each<T: Element, I, F, E, L>(
    input: &I,
    op: &F,
    seed: T,
    emit: &E,
    finish: &L,
) -> Result<T>
where
    I: Dense<Yield = T>,
    F: Func<(T, T), Output = T>,
    E: Action<(usize, T, T)>,
    L: Action<(T,)>,
{
    let profile = input.home().dispatch().map(|dispatch| dispatch.profile());
    let short = profile.map_or(0, |profile| profile.units * SCAN_SHORT_UP_TO.get(profile));
    let is_short = input.span()? < short;
    let declare: [Declare<'_>; 3] =
        [&|unit| op.declare(unit), &|unit| emit.declare(unit), &|unit| finish.declare(unit)];
    let scan_if = |is_short| -> Result<Scan<'_>> {
        let variant = Variant { has_seed: true, keeps_old: false, is_short };
        let mut job = bind::<L, _, _, _, _>(input, op, Some(&seed), emit, variant)?;
        finish.bind(&mut job.captured);
        let ([op, emit, finish], chain) = (declare, Chain { total_bytes: size_of::<T>() });
        Ok(Scan { input: job, op, emit, finish: Some(finish), variant, chain })
    };
    let scan = scan_if(is_short)?;
    let mut last = seed;
    let (len, to) = (scan.input.len, Shared(&raw mut last));
    input.home().with_inputs(&scan.input.captured, || match input.home().dispatch() {
        _ if len == 0 => Ok(()),
        Some(mut dispatch) => {
            let is_new = dispatch.is_new(scan.input.key, &scan.input.captured);
            let program = scan.program(&dispatch, None)?;
            if is_new {
                let other = scan_if(!is_short)?;
                let generate = |profile: &Profile| other.generate(profile, None);
                dispatch.foresee(other.input.key, &other.input.captured, &generate);
            }
            // SAFETY: with no output, the lane at the last position writes its result there.
            unsafe { dispatch.deliver(Destination::Host(to.0.cast()), size_of::<T>()) }?;
            scan.launch(dispatch, &program, None)
        }
        None => {
            // SAFETY: all memory is on the host, the length is the span, and `last` is this call's.
            scan.input.run_on_host(input.home(), &declare, &|| unsafe {
                let emit = |at, before, after| emit.call((at, before, after));
                let last = host::scan(input, len, op, Some(seed), emit)?.unwrap_or(seed);
                to.at(0).write(last);
                host_fault::catch(|| finish.call((last,)))
            })
        }
    })?;
    Ok(last)
}

impl Scan<'_> {
    fn generate(&self, profile: &Profile, output: Option<Layout>) -> Result<Blueprint> {
        let (item, profile) = ((self.input.item)(), &self.input.combining(profile));
        // With nothing to store, longer packs cost no bandwidth, and save shuffles.
        let pack_bytes = if output.is_some() { 16 } else { SCAN_PACK_BYTES.get(profile) };
        let ahead = if output.is_some() { SCAN_AHEAD_OUT } else { SCAN_AHEAD };
        let (lanes, lane_bytes) = match self.variant.is_short {
            true => (SCAN_SHORT_LANES, SCAN_SHORT_BYTES),
            false => (SCAN_LANES, SCAN_BYTES),
        };
        let shape = Shape { pack_bytes, lane_bytes: lane_bytes.get(profile), max_pack: 16, output };
        let mut tiling =
            self.input.declare(profile, &shape, &[("combine", self.op), ("emit", self.emit)]);
        let interleaves = tiling.interleave(profile);
        let local_bytes = |lanes: usize, rows: usize| match interleaves {
            true => {
                Chain::parts_bytes(lanes * rows, item.size()) + self.chain.local_bytes(profile, 0)
            }
            false => self.chain.local_bytes(profile, lanes),
        };
        let room = profile.local_bytes;
        let lanes = fit_lanes(profile, lanes.lanes(profile), room, |lanes| local_bytes(lanes, 1))?;
        tiling.rows =
            (1..=tiling.rows).rfind(|&rows| local_bytes(lanes, rows) <= room).unwrap_or(1);
        let entry = Entry { name: "scan", lanes, tile: tiling.close(lanes), local_bytes: 0 };
        let mut unit = tiling.unit;
        unit.hold(item.size(), Input::combining_copies(profile));
        let seed = self.variant.has_seed.then(|| unit.value(&item));
        let finish = self.finish.map(|finish| finish(&mut unit));
        unit.define("finish", finish.unwrap_or_default());
        unit.define("AHEAD", ahead.get(profile));
        unit.define("GUARDS_OUTPUT", u8::from(self.variant.keeps_old && unit.can_fault));
        unit.define("HAS_SEED", u8::from(self.variant.has_seed));
        unit.define("SEED", seed.unwrap_or_default());
        unit.define("RESIDENT", SCAN_RESIDENT.get(profile));
        let entries = self.chain.declare(&mut unit, profile, Some(&item), entry);
        unit.append(include_str!("scan.cl"));
        unit.may_overlap = true;
        unit.into_blueprint(profile, entries)
    }

    fn program(
        &self,
        dispatch: &Dispatch<'_>,
        output: Option<fn() -> Layout>,
    ) -> Result<Arc<Program>> {
        dispatch.program_with(self.input.key, &self.input.captured, &|profile| {
            self.generate(profile, output.map(|layout| layout()))
        })
    }

    fn launch(
        &self,
        mut dispatch: Dispatch<'_>,
        program: &Program,
        out: Option<Region<'_>>,
    ) -> Result<()> {
        let Input { len, captured, .. } = &self.input;
        let mut args = Bindings::new();
        if let Some(out) = out {
            args.region(out);
        }
        // SAFETY: the kernel reads positions below `len`, and writes only those of `out`, which is as
        // long, or else the mailbox.
        unsafe { self.chain.launch(&mut dispatch, program, *len, args.size(*len), captured) }?;
        dispatch.finish()
    }
}
