//! Merges and sorts stably under a comparison. Whatever that returns, the result is a permutation.

mod host;
mod program;

use std::cmp::Ordering;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use self::program::{Job, MERGE, SORT, SPLIT, Variant};
use super::offsets::Offsets;
use super::shared::{Rows, Spare, run_on_host};
use super::tuning::{MERGE_SORT_CUTS, MERGE_SPLIT_THREADS};
use crate::runtime::{Bindings, Buffer, Dispatch, Profile, Program};
use crate::{DeviceSlice, Element, Func, Result};

/// Larger rows do not fit a lane's registers, and are ordered by their indices.
pub(crate) const MAX_MERGED_BYTES: usize = 80;

impl<'a> Rows<'a> {
    fn bind(self, job: &Job<'_>, args: &mut Bindings<'a>) {
        args.region(self.keys);
        if job.variant.value.size() > 0 {
            args.region(self.values);
        }
    }
}

/// All memory that a call touches, for [`Queue::with_inputs`](crate::Queue::with_inputs).
fn inputs<'a>(job: &Job<'a>, rows: &[Rows<'a>]) -> Bindings<'a> {
    let mut all = Bindings::new();
    rows.iter().for_each(|rows| rows.bind(job, &mut all));
    all.extend(&job.captured);
    all
}

/// Merges `a` and `b` into `out`, on the queue of its keys. Ties take `a` first.
///
/// # Safety
///
/// The rows are `K`s and `V`s. `out` is as long as the others together, and nothing else uses it.
pub(crate) unsafe fn merge<K, V, F>([a, b, out]: [Rows<'_>; 3], cmp: &F) -> Result<()>
where
    K: Element,
    V: Copy + Send + Sync + 'static,
    F: Func<(K, K), Output = Ordering>,
{
    let declare = |unit: &mut _| cmp.declare(unit);
    let (job, queue) = (Job::new::<K, F>(Variant::merge::<V>(), cmp, &declare), out.keys.queue());
    queue.with_inputs(&inputs(&job, &[a, b, out]), || match queue.dispatch() {
        _ if out.keys.len == 0 => Ok(()),
        Some(dispatch) => launch_merge(dispatch.over(out.keys.len), &job, [a, b, out]),
        // SAFETY: the caller's promise, and all memory is on the host.
        None => run_on_host(queue, job.id, &|unit| _ = declare(unit), &|| unsafe {
            host::merge::<K, V, F>([a, b, out], cmp)
        }),
    })
}

/// Sorts each of the runs that `rows` divides into, on the queue of the keys, and returns their
/// length. That is at least `least_run` unless one run holds all rows. Unless `least_run` is `usize::MAX`, it does
/// not otherwise depend on the number of rows. If it cannot get its memory, nothing has moved.
///
/// # Safety
///
/// The rows are `K`s and `V`s, which nothing else uses.
pub(crate) unsafe fn merge_sort<K, V, F>(rows: Rows<'_>, cmp: &F, least_run: usize) -> Result<usize>
where
    K: Element,
    V: Copy + Send + Sync + 'static,
    F: Func<(K, K), Output = Ordering>,
{
    let declare = |unit: &mut _| cmp.declare(unit);
    let (job, queue) = (Job::new::<K, F>(Variant::sort::<V>(), cmp, &declare), rows.keys.queue());
    queue.with_inputs(&inputs(&job, &[rows]), || match queue.dispatch() {
        _ if rows.keys.len < 2 => Ok(1),
        Some(dispatch) => launch_sort(dispatch.over(rows.keys.len), &job, rows, least_run),
        None => {
            // SAFETY: all memory is on the host.
            let rows = unsafe { rows.within_bound() };
            let least_run = least_run.min(rows.keys.len);
            let spare = Spare::new(rows.keys, job.key_bytes, job.variant.value.size())?;
            // SAFETY: the caller's promise. All memory is on the host, and the spare rows are new.
            run_on_host(queue, job.id, &|unit| _ = declare(unit), &|| unsafe {
                host::sort::<K, V, F>([rows, spare.rows()], cmp, least_run)
            })
        }
    })
}

/// Sorts each segment. If the offsets are bad, or it cannot get its memory, nothing has moved.
///
/// The host tells segments apart at no cost. A device's merges cannot, and no merge takes over [`MAX_MERGED_BYTES`].
/// In those cases it calls `by_whole_sorts`, which must do the same.
///
/// # Safety
///
/// The offsets are for the slice.
pub(crate) unsafe fn merge_sort_segments<K, F>(
    slice: &mut DeviceSlice<K>,
    offsets: Offsets<'_>,
    cmp: &F,
    by_whole_sorts: impl FnOnce(&mut DeviceSlice<K>) -> Result<()>,
) -> Result<()>
where
    K: Element,
    F: Func<(K, K), Output = Ordering>,
{
    if const { size_of::<K>() > MAX_MERGED_BYTES } || slice.queue().dispatch().is_some() {
        return by_whole_sorts(slice);
    }
    let (queue, keys) = (slice.queue(), slice.region());
    let declare = |unit: &mut _| cmp.declare(unit);
    let job = Job::new::<K, F>(Variant::sort::<()>(), cmp, &declare);
    queue.with_inputs(&job.captured, || {
        // SAFETY: the caller's promise. All memory is on the host, and the spare keys are new.
        unsafe {
            let (offsets, spare) = (offsets.on_host(queue)?, Spare::new(keys, size_of::<K>(), 0)?);
            let sort = || host::sort_segments([keys, spare.rows().keys], offsets, cmp);
            run_on_host(queue, job.id, &|unit| _ = declare(unit), &sort)
        }
    })
}

/// The doublings that make `run` at least `least_run`.
fn passes(run: usize, least_run: usize) -> u32 {
    least_run.div_ceil(run).next_power_of_two().ilog2()
}

/// The rows that a group sorts by itself, of `len` in all. Fewer than the `longest` cost a pass, but that is sooner
/// done if much of the device would be idle.
fn first_run(profile: &Profile, longest: usize, len: usize) -> usize {
    let cuts = (1..=MERGE_SORT_CUTS.get(profile)).map(|cuts| longest.div_ceil(1 << cuts));
    cuts.take_while(|&run| len.div_ceil(run) <= profile.units).last().unwrap_or(longest)
}

/// Where each tile of a pass starts in its first run.
struct Splits {
    words: Buffer,
    /// No other call has this number. It marks the splits as tangled, and so that mark needs no clearing.
    stamp: u64,
}

impl Splits {
    fn new(dispatch: &Dispatch<'_>, tiles: usize) -> Result<Self> {
        static STAMPS: AtomicU64 = AtomicU64::new(1);
        Ok(Self { words: dispatch.scratch(tiles, 8)?, stamp: STAMPS.fetch_add(1, Relaxed) })
    }
}

/// One level of merges.
struct Pass {
    /// The length of the runs that are merged in pairs, or 0 for two arrays.
    run: usize,
    pair_tiles: usize,
    tiles: usize,
    /// The pass is left out if the rows have a bound, and that is no greater.
    idle_up_to: usize,
}

impl Pass {
    fn new(program: &Program, len: usize, run: usize) -> Self {
        let (tile, pair) = (program.entries()[MERGE].tile, if run == 0 { len } else { 2 * run });
        let pair_tiles = pair.div_ceil(tile);
        Self {
            run,
            pair_tiles,
            tiles: len / pair * pair_tiles + (len % pair).div_ceil(tile),
            idle_up_to: 0,
        }
    }

    /// The lanes that search for one split together, and the groups of `lanes` that find all. More lanes need
    /// fewer steps, but load more in all.
    fn searchers(&self, profile: &Profile, lanes: usize) -> (usize, usize) {
        let spare = profile.units * MERGE_SPLIT_THREADS.get(profile) / self.tiles;
        let team = 1 << spare.min(profile.warp()).min(lanes / 4).max(1).ilog2();
        (team, self.tiles.div_ceil((lanes / team - 1).max(1)))
    }

    fn launch(
        &self,
        dispatch: &mut Dispatch<'_>,
        (program, job): (&Program, &Job<'_>),
        [a, b, out]: [Rows<'_>; 3],
        splits: &Splits,
        backwards: bool,
    ) -> Result<()> {
        let mut args = Bindings::new();
        a.bind(job, &mut args);
        b.bind(job, &mut args);
        let (team, groups) = self.searchers(dispatch.profile(), program.entries()[SPLIT].lanes);
        args.buffer(&splits.words).word(splits.stamp).word(team.ilog2().into());
        args.size(self.run).size(self.pair_tiles).size(self.tiles);
        if self.run > 0 {
            args.size(self.idle_up_to);
            a.bind_bound(&mut args);
        }
        // SAFETY: `splits` has a word for each tile. A split lies within both of its runs, and a tile
        // whose two splits do not fit it ignores them. So each tile reads rows of its own runs, and
        // writes all of its own part of `out`.
        unsafe {
            dispatch.launch(program, SPLIT, groups, &args, &job.captured)?;
            out.bind(job, &mut args);
            dispatch.launch(program, MERGE, self.tiles, args.word(backwards.into()), &job.captured)
        }
    }
}

fn launch_merge(mut dispatch: Dispatch<'_>, job: &Job<'_>, rows: [Rows<'_>; 3]) -> Result<()> {
    let program = dispatch.program_with(job.id, &job.captured, &|profile| job.generate(profile))?;
    let pass = Pass::new(&program, rows[2].keys.len, 0);
    let splits = Splits::new(&dispatch, pass.tiles)?;
    pass.launch(&mut dispatch, (&program, job), rows, &splits, false)?;
    dispatch.finish()
}

fn launch_sort(
    mut dispatch: Dispatch<'_>,
    job: &Job<'_>,
    rows: Rows<'_>,
    least_run: usize,
) -> Result<usize> {
    let program = dispatch.program_with(job.id, &job.captured, &|profile| job.generate(profile))?;
    let (len, longest) = (rows.keys.len, program.entries()[SORT].tile);
    let tile =
        if least_run == usize::MAX { first_run(dispatch.profile(), longest, len) } else { longest };
    let passes = passes(tile, least_run.min(len));
    // A bound may need fewer passes. If those end in the spare rows, one more copies them back.
    let pass = |number: u32| {
        let (run, leads_back) = (tile << number, (passes - number) % 2 == 1);
        let idle_up_to = if !leads_back {
            run
        } else if number > 0 {
            run / 2
        } else {
            0
        };
        Pass { idle_up_to, ..Pass::new(&program, len, run) }
    };
    let scratch = match (0..passes).map(|number| pass(number).tiles).max() {
        Some(tiles) => Some((
            Spare::new(rows.keys, job.key_bytes, job.variant.value.size())?,
            Splits::new(&dispatch, tiles)?,
        )),
        None => None,
    };
    // The tiles go to that side from which the last pass ends in `rows`.
    let sides = [rows, scratch.as_ref().map_or(rows, |(spare, _)| spare.rows())];
    let side = |number: u32| sides[(passes - number) as usize % 2].bounded(rows.bound);

    let mut args = Bindings::new();
    rows.bind(job, &mut args);
    side(0).bind(job, &mut args);
    rows.bind_bound(&mut args);
    args.size(tile);
    // SAFETY: each group reads one tile of `rows`, and writes the same tile of rows that are as long.
    unsafe { dispatch.launch(&program, SORT, len.div_ceil(tile), &args, &job.captured) }?;
    if let Some((_, splits)) = &scratch {
        for number in 0..passes {
            let rows = [side(number), side(number), side(number + 1)];
            pass(number).launch(&mut dispatch, (&program, job), rows, splits, number % 2 == 0)?;
        }
    }
    dispatch.finish().map(|()| tile << passes)
}
