//! Merges and sorts stably under a comparison. Whatever that returns, the result is a permutation.

mod host;
mod program;

use std::cmp::Ordering;

use self::program::{Job, MERGE, SORT, SPLIT};
use super::shared::run_on_host;
use crate::runtime::{Bindings, Buffer, Program, Region, Session};
use crate::{Element, Func, Result};

/// Larger rows do not fit a lane's registers, and are ordered by their indices.
pub(crate) const MAX_MERGED_BYTES: usize = 80;

/// Keys, and as many values. Where the values' type is `()`, their region is never used.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub(crate) keys: Region<'a>,
    pub(crate) values: Region<'a>,
}

impl<'a> Rows<'a> {
    /// Keys whose values are `()`.
    pub(crate) fn keys(keys: Region<'a>) -> Self {
        Self { keys, values: keys }
    }

    fn bind(self, job: &Job<'_>, args: &mut Bindings<'a>) {
        args.region(self.keys);
        if job.value.size() > 0 {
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
    let (job, queue) = (Job::new::<K, V, F, false>(cmp, &declare), out.keys.queue());
    queue.with_inputs(&inputs(&job, &[a, b, out]), || match queue.session() {
        _ if out.keys.len == 0 => Ok(()),
        Some(session) => launch_merge(session, &job, [a, b, out]),
        // SAFETY: the caller's promise, and all memory is on the host.
        None => run_on_host(queue, job.id, &|unit| _ = declare(unit), &|| unsafe {
            host::merge::<K, V, F>([a, b, out], cmp)
        }),
    })
}

/// Sorts each of the runs that `rows` divides into, on the queue of the keys, and returns their
/// length. That is at least `least_run` unless one run holds all rows, and does not otherwise depend
/// on the number of rows. If it cannot get its memory, nothing has moved.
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
    let (job, queue) = (Job::new::<K, V, F, true>(cmp, &declare), rows.keys.queue());
    let least_run = least_run.min(rows.keys.len);
    queue.with_inputs(&inputs(&job, &[rows]), || match queue.session() {
        _ if rows.keys.len < 2 => Ok(1),
        Some(session) => launch_sort(session, &job, rows, least_run),
        None => {
            let spare = Spare::new(&job, rows)?;
            // SAFETY: the caller's promise. All memory is on the host, and the spare rows are new.
            run_on_host(queue, job.id, &|unit| _ = declare(unit), &|| unsafe {
                host::sort::<K, V, F>([rows, spare.rows()], cmp, least_run)
            })
        }
    })
}

/// The doublings that make `run` at least `least_run`.
fn passes(run: usize, least_run: usize) -> u32 {
    least_run.div_ceil(run).next_power_of_two().ilog2()
}

/// Room for a second copy of some rows.
struct Spare {
    keys: Buffer,
    values: Option<Buffer>,
    len: usize,
}

impl Spare {
    fn new(job: &Job<'_>, rows: Rows<'_>) -> Result<Self> {
        let room = |size| Buffer::new(rows.keys.queue(), rows.keys.len, size);
        let values = (job.value.size() > 0).then(|| room(job.value.size())).transpose()?;
        Ok(Self { keys: room(job.key_bytes)?, values, len: rows.keys.len })
    }

    fn rows(&self) -> Rows<'_> {
        let values = self.values.as_ref().unwrap_or(&self.keys);
        Rows { keys: self.keys.region(self.len), values: values.region(self.len) }
    }
}

/// A cleared flag, then a word for each tile and one that the last tile reads ahead.
fn new_splits(session: &Session<'_>, tiles: usize) -> Result<Buffer> {
    let splits = session.scratch(tiles + 2, 8)?;
    // SAFETY: the buffer is new, and holds only integers.
    unsafe { splits.region(1).fill_bytes(0, 8) }?;
    Ok(splits)
}

/// One level of merges.
struct Pass {
    /// The length of the runs that are merged in pairs, or 0 for two arrays.
    run: usize,
    pair_tiles: usize,
    tiles: usize,
}

impl Pass {
    fn new(program: &Program, len: usize, run: usize) -> Self {
        let (tile, pair) = (program.entries()[MERGE].tile, if run == 0 { len } else { 2 * run });
        let pair_tiles = pair.div_ceil(tile);
        Self { run, pair_tiles, tiles: len / pair * pair_tiles + (len % pair).div_ceil(tile) }
    }

    fn launch(
        &self,
        session: &mut Session<'_>,
        (program, job): (&Program, &Job<'_>),
        [a, b, out]: [Rows<'_>; 3],
        splits: &Buffer,
        backwards: bool,
    ) -> Result<()> {
        let mut args = Bindings::new();
        a.bind(job, &mut args);
        b.bind(job, &mut args);
        args.buffer(splits).size(self.run).size(self.pair_tiles).size(self.tiles);
        let groups = self.tiles.div_ceil(program.entries()[SPLIT].tile);
        // SAFETY: `splits` has a word for each tile. A split lies within both of its runs, and a tile
        // whose two splits do not fit it ignores them. So each tile reads rows of its own runs, and
        // writes all of its own part of `out`.
        unsafe {
            session.launch(program, SPLIT, groups, &args, &job.captured)?;
            out.bind(job, &mut args);
            session.launch(program, MERGE, self.tiles, args.word(backwards.into()), &job.captured)
        }
    }
}

fn launch_merge(mut session: Session<'_>, job: &Job<'_>, rows: [Rows<'_>; 3]) -> Result<()> {
    let program = session.program(job.id, &|profile| job.draw(profile))?;
    let pass = Pass::new(&program, rows[2].keys.len, 0);
    let splits = new_splits(&session, pass.tiles)?;
    pass.launch(&mut session, (&program, job), rows, &splits, false)?;
    session.finish()
}

fn launch_sort(
    mut session: Session<'_>,
    job: &Job<'_>,
    rows: Rows<'_>,
    least_run: usize,
) -> Result<usize> {
    let program = session.program(job.id, &|profile| job.draw(profile))?;
    let (len, tile) = (rows.keys.len, program.entries()[SORT].tile);
    let passes = passes(tile, least_run);
    let pass = |number| Pass::new(&program, len, tile << number);
    let scratch = match (0..passes).map(|number| pass(number).tiles).max() {
        Some(tiles) => Some((Spare::new(job, rows)?, new_splits(&session, tiles)?)),
        None => None,
    };
    // The tiles go to that side from which the last pass ends in `rows`.
    let sides = [rows, scratch.as_ref().map_or(rows, |(spare, _)| spare.rows())];
    let side = |number: u32| sides[(passes - number) as usize % 2];

    let mut args = Bindings::new();
    rows.bind(job, &mut args);
    side(0).bind(job, &mut args);
    // SAFETY: each group reads one tile of `rows`, and writes the same tile of rows that are as long.
    unsafe { session.launch(&program, SORT, len.div_ceil(tile), &args, &job.captured) }?;
    if let Some((_, splits)) = &scratch {
        for number in 0..passes {
            let rows = [side(number), side(number), side(number + 1)];
            pass(number).launch(&mut session, (&program, job), rows, splits, number % 2 == 0)?;
        }
    }
    session.finish().map(|()| tile << passes)
}
