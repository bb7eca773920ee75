//! Runs the engine that `sort_plan` has chosen.

use std::alloc;

use super::offsets::Offsets;
use super::shared::{KeyOrder, Pairs, Rows, are_choices_watched, host_radix};
use super::sort_keys::KeyRounds;
use super::sort_pairs::Passes;
use super::sort_plan::Engine;
use super::sort_segments::{Rounds, Short, Sort, Teams};
use super::tuning::ROUNDS_FROM;
use crate::runtime::{Bindings, Dispatch, Generator, Region, rehearsal};
use crate::{DeviceVec, ErrorKind, Result};

/// Sorts the rows in place, or each segment `within` them, on the queue of the keys. Equal keys keep their order.
/// Bad offsets are a fault. Then, or if it cannot get its memory, nothing has moved.
///
/// # Safety
///
/// The keys have the order's width, which is that of `K`. The values are as many `V`s, and the offsets are for as
/// many. Nothing else uses the rows, and the engine was planned for all this.
pub(crate) unsafe fn radix_sort<K, V: Copy + Send + Sync>(
    rows: Rows<'_>,
    within: Option<Offsets<'_>>,
    engine: Engine,
    order: KeyOrder,
) -> Result<()> {
    let (queue, mut inputs) = (rows.keys.queue(), Bindings::new());
    inputs.region(rows.values).region(within.map_or(rows.keys, |offsets| offsets.region));
    let pairs = Pairs::new(order, Some(alloc::Layout::new::<V>()));
    let dispatch = || Some(queue.dispatch()?.within_call_over(rows.keys.len));
    queue.with_inputs(&inputs, || match (dispatch(), within) {
        (_, None) if rows.keys.len < 2 => Ok(()),
        (Some(dispatch), Some(offsets)) => match engine {
            Engine::Lanes { most } => Short { pairs, most }.launch(dispatch, rows, offsets),
            Engine::Teams { room } => {
                Teams { order: pairs.order, room }.launch(dispatch, rows.keys, offsets)
            }
            _ => Rounds::new(pairs).launch_segments(dispatch, rows, offsets),
        },
        (Some(mut dispatch), None) => sort_all(&mut dispatch, pairs, engine, rows),
        // SAFETY: the caller's promise. All memory is on the host, and `on_host` checks the offsets.
        (None, _) => unsafe {
            let rows = rows.within_bound();
            let all = [0, rows.keys.len];
            let offsets = within.map_or(Ok(&all[..]), |offsets| offsets.on_host(queue))?;
            host_radix::sort_segments::<K, V>(rows, offsets, order)
        },
    })
}

/// The indices of the keys in their order.
///
/// # Safety
///
/// The keys have the order's width, and the engine was planned for their argsort.
pub(crate) unsafe fn argsort(
    keys: Region<'_>,
    engine: Engine,
    order: KeyOrder,
) -> Result<DeviceVec<usize>> {
    let dispatch = keys.queue().dispatch().expect("only a device's engines make indices");
    let (mut dispatch, pairs) = (dispatch.within_call_over(keys.len), Pairs::new(order, None));
    let sort = |indices: Region<'_>| match keys.len {
        0 => Ok(()),
        _ => sort_all(&mut dispatch, pairs, engine, Rows::new(keys, indices)),
    };
    // SAFETY: the sort writes an index for each key.
    unsafe { DeviceVec::build(keys.queue(), keys.len, sort) }
}

fn sort_all(
    dispatch: &mut Dispatch<'_>,
    pairs: Pairs,
    engine: Engine,
    rows: Rows<'_>,
) -> Result<()> {
    let sort = if pairs.is_bare() { sort_keys } else { sort_pairs };
    sort(dispatch, pairs, engine, rows)
}

/// Readies the programs of all the engines that a length chooses among, so that a new length does not stall. If this
/// engine's would have to be compiled first, it may sort by a draft of the passes instead, and then returns `true`.
/// The passes take any rows, and that draft is ready in about a fifth of the time.
fn prepare_or_sort(
    dispatch: &mut Dispatch<'_>,
    programs: &[(Generator<'_>, bool)],
    pairs: Pairs,
    engine: Engine,
    rows: Rows<'_>,
) -> Result<bool> {
    // Long tiles take the least memory.
    let is_long = engine.has_long_passes().unwrap_or(matches!(engine, Engine::KeyRounds { .. }));
    let passes = Passes::both(dispatch.profile(), pairs)[usize::from(is_long)];
    if !are_choices_watched()
        && let Some(draft) = dispatch.substitute(programs, rows.keys.len, &|on| passes.generate(on))
    {
        // The next sort must find the engine's memory in the pool.
        let scope = rehearsal();
        sort_all(dispatch, pairs, engine, rows)?;
        drop(scope);
        match passes.sort(dispatch, &draft, rows) {
            // The engine needs less.
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {}
            sorted => return sorted.map(|()| true),
        }
    }
    dispatch.prepare(programs).map(|()| false)
}

// A driver may give a kernel fewer lanes than the plan expected. So these two decide what is safe to launch by the
// capacity of the program as it was built.

fn sort_keys(
    dispatch: &mut Dispatch<'_>,
    pairs: Pairs,
    engine: Engine,
    rows: Rows<'_>,
) -> Result<()> {
    let profile = dispatch.profile();
    let rounds = KeyRounds::new(profile, pairs.order, rows.keys.len);
    let [short, long] = Passes::both(profile, pairs);
    let by_rounds: Generator<'_> = (rounds.key(), &|profile| rounds.generate(profile));
    let by_short: Generator<'_> = (short.key(), &|profile| short.generate(profile));
    let by_long: Generator<'_> = (long.key(), &|profile| long.generate(profile));
    let (is_long, takes_rounds) =
        (engine.has_long_passes(), !matches!(engine, Engine::Passes { .. }));
    let programs = [
        (by_rounds, takes_rounds),
        (by_short, is_long == Some(false)),
        (by_long, is_long == Some(true)),
    ];
    let programs = &programs[..if rounds.has_passes(profile) { 3 } else { 1 }];
    if prepare_or_sort(dispatch, programs, pairs, engine, rows)? {
        return Ok(());
    }
    let passes = is_long.map(|is_long| if is_long { (long, by_long) } else { (short, by_short) });
    let passes = passes.map(|(passes, by)| dispatch.program(by.0, by.1).map(|by| (passes, by)));
    let passes = passes.transpose()?;
    match passes.as_ref().map(|(passes, program)| (*passes, &**program)) {
        Some((passes, program)) if !takes_rounds => passes.sort(dispatch, program, rows),
        passes => {
            let program = dispatch.program(by_rounds.0, by_rounds.1)?;
            rounds.launch(dispatch, &program, engine, rows, passes)
        }
    }
}

fn sort_pairs(
    dispatch: &mut Dispatch<'_>,
    pairs: Pairs,
    engine: Engine,
    rows: Rows<'_>,
) -> Result<()> {
    let (profile, rounds) = (dispatch.profile(), Rounds::new(pairs));
    let ([short, long], scaled) = (Passes::both(profile, pairs), rounds.scaled());
    let has_rounds = ROUNDS_FROM.get(profile) > 0;
    let has_scaled = has_rounds && pairs.order.is_float() && pairs.order.bytes >= 4;
    let by_short: Generator<'_> = (short.key(), &|profile| short.generate(profile));
    let by_long: Generator<'_> = (long.key(), &|profile| long.generate(profile));
    let by_rounds: Generator<'_> = (rounds.key(), &|profile| rounds.generate(profile));
    let by_scaled: Generator<'_> = (scaled.key(), &|profile| scaled.generate(profile));
    let is_job = matches!(engine, Engine::PairJob);
    let is_either = matches!(engine, Engine::PairRoundsOrPasses { .. });
    let is_long = engine.has_long_passes() == Some(true);
    let programs = [
        (by_short, !is_job && !is_long),
        (by_long, is_long),
        (by_rounds, is_job || is_either),
        (by_scaled, is_either),
    ];
    let programs = &programs[..2 + usize::from(has_rounds) + usize::from(has_scaled)];
    if prepare_or_sort(dispatch, programs, pairs, engine, rows)? {
        return Ok(());
    }
    let (passes, by_passes) = if is_long { (long, by_long) } else { (short, by_short) };
    if has_rounds && (is_job || is_either) {
        let by_rounds = dispatch.program(by_rounds.0, by_rounds.1)?;
        let is_one_job = rows.keys.len <= Rounds::capacity(&by_rounds);
        if is_job && is_one_job {
            return Sort::new(rounds, dispatch, &by_rounds, rows, None)?.finish(dispatch);
        } else if is_either && !is_one_job {
            let by_passes = dispatch.program(by_passes.0, by_passes.1)?;
            let by_scaled =
                has_scaled.then(|| dispatch.program(by_scaled.0, by_scaled.1)).transpose()?;
            let sort = Sort::new(rounds, dispatch, &by_rounds, rows, None)?;
            return sort.or_passes(dispatch, by_scaled.as_deref(), (passes, &by_passes));
        }
    }
    let by_passes = dispatch.program(by_passes.0, by_passes.1)?;
    passes.sort(dispatch, &by_passes, rows)
}
