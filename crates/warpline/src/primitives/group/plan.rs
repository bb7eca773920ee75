//! Decides how rows are grouped.
//!
//! Each job first tries its share in one table, which is all that few keys need. If one overflows, the
//! keys are counted by a sketch of all rows, and the rows are shared out among buckets that each fit a
//! table. Where several jobs may have seen one key, their results are grouped again. Each attempt has a
//! new random hash, so bad luck does not repeat, and no input is bad.

use std::ops::Range;

use super::steps::{Digit, Job, Jobs, Limits, REGISTERS, STATUS_WORDS, Split, Steps};
use super::{Aim, Columns};
use crate::lang::new_seed;
use crate::runtime::{Dispatch, GUESSED_ROWS, is_rehearsal};
use crate::{Error, ErrorKind, Result};

/// Buckets are counted in 32 bits.
const MAX_BUCKETED_ROWS: usize = u32::MAX as usize;

/// So few rows are not halved again to save memory.
const LEAST_PIECE: usize = 1 << 12;

/// A job has at least so many rows for each key that its table holds, so that each round has fewer.
const ROWS_FOR_A_KEY: usize = 4;

/// Of a job that counts or moves rows.
const LEAST_MOVED_ROWS: usize = 1 << 12;

/// So many rows may well need wide buckets, or leave results that need buckets again.
const MANY_ROWS: usize = 1 << 19;

/// Distinct keys with their totals, and whether any had several rows.
type Grouped = (Columns, bool);

/// Without memory for all the rows' buckets, it takes them in halves.
pub(super) fn group(rows: &dyn Steps, positions: Range<usize>, aim: Aim) -> Result<Grouped> {
    let Range { start, end } = positions;
    match at_once(rows, positions, aim) {
        Err(error) if error.kind() == ErrorKind::OutOfMemory && end - start > LEAST_PIECE => {
            let middle = start.midpoint(end);
            let (first, repeats_first) = group(rows, start..middle, aim)?;
            let (second, repeats_later) = group(rows, middle..end, aim)?;
            let both = first.followed_by(&second)?;
            drop(second);
            again(rows, (both, repeats_first || repeats_later), aim.seed)
        }
        result => result,
    }
}

/// Names the programs that more rows or keys would need, with the likeliest first.
pub(super) fn foresee(rows: &dyn Steps, dispatch: &Dispatch<'_>) -> Result<()> {
    let none = Columns::new(rows.queue(), rows.sizes(), 0)?;
    let stored = rows.over(&none);
    stored.foresee(dispatch, true)?;
    rows.foresee(dispatch, false)?;
    stored.foresee(dispatch, false)
}

fn again(rows: &dyn Steps, (partial, had_repeats): Grouped, seed: u64) -> Result<Grouped> {
    let (columns, has_repeats) =
        at_once(&*rows.over(&partial), 0..partial.len, Aim { seed, expects_many: false })?;
    Ok((columns, had_repeats || has_repeats))
}

fn at_once(rows: &dyn Steps, positions: Range<usize>, aim: Aim) -> Result<Grouped> {
    if positions.is_empty() {
        return Ok((Columns::new(rows.queue(), rows.sizes(), 0)?, false));
    }
    let (limits, Aim { mut seed, expects_many }) = (rows.limits()?, aim);
    if is_rehearsal() {
        return rehearse(rows, positions.len());
    }
    let counts_first =
        expects_many && (limits.capacity..=MAX_BUCKETED_ROWS).contains(&positions.len());
    if !counts_first && let Some(grouped) = in_one_table(rows, limits, &positions, seed)? {
        return Ok(grouped);
    }
    if positions.len() > MAX_BUCKETED_ROWS {
        let message = "at most 2^32 - 1 rows can be left after each part of an input is grouped";
        return Err(Error::new(ErrorKind::OutOfMemory, message));
    }
    for attempt in 0..20 {
        let census = Census::take(rows, limits, &positions, seed)?;
        if counts_first
            && census.keys <= limits.capacity / 2
            && let Some(grouped) = in_one_table(rows, limits, &positions, seed)?
        {
            return Ok(grouped);
        }
        if let Some(grouped) = in_buckets(rows, &census, 1 << attempt)? {
            return Ok(grouped);
        }
        seed = new_seed();
    }
    Err(unsteady())
}

/// Names the programs that so many rows are likely to take, after their own table's.
fn rehearse(rows: &dyn Steps, len: usize) -> Result<Grouped> {
    let guess = Columns::new(rows.queue(), rows.sizes(), len.min(GUESSED_ROWS))?;
    let stored = rows.over(&guess);
    rows.name_buckets(false)?;
    stored.limits()?;
    if len >= MANY_ROWS {
        rows.name_buckets(true)?;
        stored.name_buckets(false)?;
    }
    drop(stored);
    Ok((guess, false))
}

fn unsteady() -> Error {
    Error::new(ErrorKind::InvalidInput, "a closure gave different keys for one item")
}

/// Up to `most` jobs, of at least `least_rows` each.
fn equal_jobs(positions: &Range<usize>, least_rows: usize, most: usize, seed: u64) -> Jobs {
    let count = positions.len().div_ceil(least_rows).min(most);
    let job = Job { first: positions.start as u64, end: positions.end as u64, tag: 0 };
    Jobs { split: Split::Equal(job, count), seed, used: 0 }
}

/// What an aggregation found.
struct Status {
    lens: [usize; 2],
    is_full: bool,
    has_repeats: bool,
}

/// Runs jobs whose tags are 0 or 1, with room for so many rows in each output.
fn aggregate(rows: &dyn Steps, jobs: &Jobs, rooms: [usize; 2]) -> Result<([Columns; 2], Status)> {
    let new = |room| Columns::new(rows.queue(), rows.sizes(), room);
    let (out, status) =
        ([new(rooms[0])?, new(rooms[1])?], rows.queue().zeros::<u32>(STATUS_WORDS)?);
    // SAFETY: the status and the outputs are new, and every job here lies within its rows.
    unsafe { rows.aggregate(jobs, out.each_ref(), status.region()) }?;
    let words = status.to_vec()?;
    let lens = [words[0] as usize, words[1] as usize];
    Ok((out, Status { lens, is_full: words[2] > 0, has_repeats: words[3] > 0 }))
}

/// `None` if a job has too many keys, or seems to.
fn in_one_table(
    rows: &dyn Steps,
    limits: Limits,
    positions: &Range<usize>,
    seed: u64,
) -> Result<Option<Grouped>> {
    let jobs = equal_jobs(positions, ROWS_FOR_A_KEY * limits.capacity, limits.workers, seed);
    let most = positions.len().min(jobs.len() * limits.capacity);
    // Little room is taken on trust, and less under a limit. If it is short, the need is then known.
    let trusted = match rows.queue().has_memory_limit() {
        true => jobs.len() * 16,
        false => (positions.len() / 32).max(1 << 13),
    };
    let mut room = most.min(trusted);
    loop {
        let ([out, _], Status { lens: [len, _], is_full, has_repeats }) =
            aggregate(rows, &jobs, [room, 0])?;
        match (is_full, len <= room, jobs.len()) {
            (true, ..) => return Ok(None),
            (_, false, _) => room = len,
            (.., 1) => return Ok(Some((out.truncate(len), has_repeats))),
            _ => return again(rows, (out.truncate(len), has_repeats), seed).map(Some),
        }
    }
}

fn count(rows: &dyn Steps, jobs: &Jobs, digit: Digit) -> Result<Vec<u32>> {
    let counts = rows.queue().zeros::<u32>(digit.words())?;
    // SAFETY: the counts are new, and every job here lies within its rows and names its bucket.
    unsafe { rows.count(jobs, digit, counts.region()) }?;
    counts.to_vec()
}

/// HyperLogLog's estimate, or that from the empty registers where those are many.
fn estimate_keys(registers: &[u32]) -> f64 {
    let count = REGISTERS as f64;
    let sum: f64 = registers.iter().map(|&rank| 1.0 / (1u64 << rank) as f64).sum();
    let estimate = 0.7206 * count * count / sum;
    match registers.iter().filter(|&&rank| rank == 0).count() {
        empty @ 1.. if estimate <= 2.5 * count => count * (count / empty as f64).ln(),
        _ => estimate,
    }
}

/// What one pass over the rows tells.
struct Census {
    jobs: Jobs,
    /// The rows for each value of the hashes' top bits.
    counts: Vec<u32>,
    /// A bound on the distinct keys that nearly always holds.
    keys: usize,
}

impl Census {
    fn take(rows: &dyn Steps, limits: Limits, positions: &Range<usize>, seed: u64) -> Result<Self> {
        let jobs = equal_jobs(positions, LEAST_MOVED_ROWS, limits.movers, seed);
        let enough = (2 * positions.len() / limits.capacity).next_power_of_two().ilog2();
        let bits = enough.clamp(limits.digit_bits, limits.counted_bits);
        let mut counts = count(rows, &jobs, Digit { used: 0, bits })?;
        let keys = (1.12 * estimate_keys(&counts.split_off(1 << bits))) as usize + 16;
        Ok(Self { jobs, counts, keys })
    }

    /// The counts of the buckets that a digit makes, if it has no more bits than were counted.
    fn counts(&self, Digit { used, bits }: Digit) -> Option<Vec<u32>> {
        let merged = self.counts.len() >> (used + bits);
        (merged > 0).then(|| self.counts.chunks(merged).map(|fine| fine.iter().sum()).collect())
    }
}

/// Rows, and where each bucket of them lies.
struct Buckets {
    columns: Columns,
    ranges: Vec<Range<u32>>,
}

impl Buckets {
    /// Moves the rows, of which each bucket has as many as `counts` says.
    fn fill(
        rows: &dyn Steps,
        jobs: &Jobs,
        digit: Digit,
        counts: impl Iterator<Item = u32>,
    ) -> Result<Self> {
        let mut len = 0;
        let ranges = Vec::from_iter(counts.map(|count| {
            len += count;
            len - count..len
        }));
        let columns = Columns::new(rows.queue(), rows.sizes(), len as usize)?;
        let cursors =
            rows.queue().upload(&Vec::from_iter(ranges.iter().map(|range| range.start)))?;
        // SAFETY: the columns are new and hold all buckets, and the jobs are as for `count`.
        unsafe { rows.fill(jobs, digit, (cursors.region(), &ranges), &columns) }?;
        // Only the first pass runs the user's closures. If they have not repeated, there are gaps.
        if digit.is_first()
            && !cursors.to_vec()?.into_iter().eq(ranges.iter().map(|range| range.end))
        {
            return Err(unsteady());
        }
        Ok(Self { columns, ranges })
    }

    /// Jobs of at most `longest` rows. `tag` is given a bucket's number, and whether it was cut.
    fn jobs(&self, longest: usize, seed: u64, tag: fn(usize, bool) -> usize) -> Jobs {
        let mut jobs = Vec::with_capacity(self.ranges.len());
        for (bucket, range) in self.ranges.iter().enumerate() {
            let (pieces, len) = (range.len().div_ceil(longest) as u64, range.len() as u64);
            let edge = |piece| u64::from(range.start) + len * piece / pieces;
            let tag = tag(bucket, pieces > 1) as u64;
            jobs.extend((0..pieces).map(|piece| Job {
                first: edge(piece),
                end: edge(piece + 1),
                tag,
            }));
        }
        Jobs { split: Split::Listed(jobs), seed, used: self.ranges.len().ilog2() }
    }
}

/// `None` if there are more keys than `margin` times their estimate, in all or in some bucket.
fn in_buckets(rows: &dyn Steps, census: &Census, margin: usize) -> Result<Option<Grouped>> {
    let Limits { capacity, workers, movers, digit_bits, .. } =
        rows.over(&Columns::new(rows.queue(), rows.sizes(), 0)?).limits()?;
    let (len, seed) = (census.counts.iter().sum::<u32>() as usize, census.jobs.seed);
    let keys = len.min(margin * census.keys);

    // A bucket's keys vary by about their root. There are also enough buckets to keep all workers busy.
    let mean = capacity.saturating_sub(6 * capacity.isqrt()).max(capacity / 4) / margin;
    let busy = (2 * workers).min(2 * len / capacity).max(2).ilog2().min(digit_bits);
    let all_bits = keys.div_ceil(mean.max(1)).next_power_of_two().ilog2().max(busy);
    let next = |used: u32| {
        let passes = (all_bits - used).div_ceil(digit_bits);
        Digit { used, bits: (all_bits - used).div_ceil(passes) }
    };

    let mut digit = next(0);
    let counts = census.counts(digit).expect("a first digit is always counted");
    let mut buckets = Buckets::fill(rows, &census.jobs, digit, counts.into_iter())?;
    while digit.used + digit.bits < all_bits {
        digit = next(digit.used + digit.bits);
        let jobs =
            buckets.jobs((len / (8 * movers)).max(4 * LEAST_MOVED_ROWS), seed, |bucket, _| bucket);
        let stored = rows.over(&buckets.columns);
        let counts = census.counts(digit).map_or_else(|| count(&*stored, &jobs, digit), Ok)?;
        let finer = Buckets::fill(&*stored, &jobs, digit, counts.into_iter())?;
        drop(stored);
        buckets = finer;
    }

    // A bucket with a frequent key is cut into several jobs, whose results go to the second output.
    let jobs = buckets.jobs(
        (2 * ROWS_FOR_A_KEY * capacity).max(len / workers * 5 / 8),
        seed,
        |_, is_cut| is_cut.into(),
    );
    let cut = (0..jobs.len()).filter(|&job| jobs.get(job).1 == 1).count();
    let ([whole, partial], Status { lens, is_full, has_repeats }) =
        aggregate(&*rows.over(&buckets.columns), &jobs, [keys, cut * capacity])?;
    drop(buckets);
    if is_full || lens[0] > whole.len || lens[1] > partial.len {
        return Ok(None);
    }
    let (rest, has_repeats) = again(rows, (partial.truncate(lens[1]), has_repeats), new_seed())?;
    Ok(Some((whole.truncate(lens[0]).followed_by(&rest)?, has_repeats)))
}

/// The rows in buckets, unless they are too few for the table, or that fits the cache, or they do not
/// fit the memory.
pub(super) fn cluster(
    rows: &dyn Steps,
    span: usize,
    seed: u64,
    table_bytes: usize,
) -> Result<Option<Columns>> {
    let limits = rows.bucket_limits();
    if table_bytes <= limits.cache_bytes || !(table_bytes / 32..=MAX_BUCKETED_ROWS).contains(&span)
    {
        return Ok(None);
    }
    let pieces = (table_bytes / (limits.cache_bytes / 16).max(1)).next_power_of_two();
    let digit = Digit { used: 0, bits: pieces.ilog2().min(limits.digit_bits) };
    let jobs = equal_jobs(&(0..span), LEAST_MOVED_ROWS, limits.movers, seed);
    let counts = count(rows, &jobs, digit)?.into_iter().take(1 << digit.bits);
    match Buckets::fill(rows, &jobs, digit, counts) {
        Err(error) if error.kind() == ErrorKind::OutOfMemory => Ok(None),
        filled => Ok(Some(filled?.columns)),
    }
}
