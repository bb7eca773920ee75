//! Joins by a hash table of one side, in which the other side looks its keys up.
//!
//! The table is of the smaller side, so that it may stay in the cache. If it outgrows that, the other side is
//! partitioned by its hashes first, and neighbouring lookups then meet the same part of the table.

use super::{any_of_each, group};
use crate::algorithms::hash_table::HashTable;
use crate::algorithms::kept;
use crate::algorithms::reduce::add;
use crate::iter::{Producer, Spacing, StepBy};
use crate::lang::{Writer, new_seed};
use crate::primitives::{self, Aim, MAX_GROUPED_BYTES, method::ADDS};
use crate::{
    DeviceIterator, DeviceVec, Element, Error, ErrorKind, Func, Nullable, Ordered, Result, func,
};

/// The positions from which the number of a filter's items is estimated.
const SAMPLES: usize = 1 << 14;

/// A side with fewer positions is made the table without an estimate.
const SHORT_SIDE: usize = 1 << 20;

pub(in crate::algorithms) fn join<K: Ordered, A: Element, B: Element>(
    left: impl Producer<Yield = (K, A)>,
    right: impl Producer<Yield = (K, B)>,
) -> Result<DeviceVec<(A, B)>> {
    left.home().check_device(right.home())?;
    left.home().rehearsed(|| {
        let mut sizes = [left.span()?, right.span()?];
        if sizes.iter().all(|&span| span > SHORT_SIDE) {
            sizes = [likely_len(&left)?, likely_len(&right)?];
        }
        if sizes[0] < sizes[1] {
            Side::new(&left)?.matches::<false, _, _>(&right, func!(|b: B, _: bool, a: A| (a, b)))
        } else {
            Side::new(&right)?.matches::<false, _, _>(&left, func!(|a: A, _: bool, b: B| (a, b)))
        }
    })
}

pub(in crate::algorithms) fn left_join<K: Ordered, A: Element, B: Element>(
    left: impl Producer<Yield = (K, A)>,
    right: impl Producer<Yield = (K, B)>,
) -> Result<DeviceVec<(A, Nullable<B>)>> {
    left.home().check_device(right.home())?;
    let row = func!(|a: A, is_match: bool, b: B| (a, Nullable::from(is_match.then_some(b))));
    left.home().rehearsed(|| Side::new(&right)?.matches::<true, _, _>(&left, &row))
}

/// A wrong answer costs only time.
fn likely_len<I: Producer>(rows: &I) -> Result<usize> {
    let (span, step) = (rows.span()?, (rows.span()? / SAMPLES) | 1);
    if const { !I::Spacing::HAS_GAPS } {
        return Ok(span);
    }
    Ok(StepBy { inner: rows, step }.count()? * step)
}

/// The side of a join that is looked up.
enum Side<K: Ordered, B: Element> {
    /// No key repeats.
    Unique(HashTable<(K, B)>),
    /// For each key, where its values start and end.
    Repeated(HashTable<(K, [u32; 2])>, DeviceVec<B>),
}

impl<K: Ordered, B: Element> Side<K, B> {
    fn new<I: Producer<Yield = (K, B)>>(rows: &I) -> Result<Self> {
        // The rows are read several times, so a filter runs first.
        if const { I::Spacing::HAS_GAPS } {
            Self::of_dense(&kept(rows)?.iter())
        } else {
            Self::of_dense(rows)
        }
    }

    fn of_dense(rows: &impl Producer<Yield = (K, B)>) -> Result<Self> {
        let seed = new_seed();
        let groups = any_of_each(rows, Aim::table(seed))?;
        if !groups.has_repeats {
            return HashTable::of_distinct(groups.keys.iter().zip(groups.values.iter()), seed)
                .map(Self::Unique);
        }
        drop(groups);
        rows.home().rehearsed(|| {
            let (keys, values) = rows.unzip()?;
            Self::repeated(&keys, &values, seed)
        })
    }

    /// A counting sort of the values, by their keys' slots in the table.
    fn repeated(keys: &DeviceVec<K>, values: &DeviceVec<B>, seed: u64) -> Result<Self> {
        if u32::try_from(keys.len()).is_err() {
            let message = "the smaller side of a join has at most 2^32 - 1 rows if its keys repeat";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let ones = keys.iter().map(func!(|key: K| (key, 1u32)));
        let counts = group::<ADDS, _, _>(&ones, &add(), Aim::table(seed))?;
        let ends = counts.values.iter().inclusive_scan(add())?;
        let ranges =
            counts
                .values
                .iter()
                .zip(ends.iter())
                .map(func!(|(count, end): (u32, u32)| [end - count, end]));
        let table = HashTable::of_distinct(counts.keys.iter().zip(ranges), seed)?;
        drop((counts, ends));

        let mut taken = keys.queue().zeros::<u32>(table.slots())?;
        let (find, taken) = (table.finder(), taken.atomics());
        // SAFETY: each key was counted, so its rows fill its range, and the ranges fill the region.
        let sorted = unsafe {
            DeviceVec::build(keys.queue(), keys.len(), |out| {
                let out = Writer::<B>::new(out);
                keys.iter().zip(values.iter()).for_each(func!(|(key, value): (K, B)| {
                    let (_, slot, (_, [start, _])) = find(key);
                    out.write((start + taken.fetch_add(slot, 1)) as usize, value);
                }))
            })
        }?;
        Ok(Self::Repeated(table, sorted))
    }

    /// What `row` makes of each value of `probes`, of whether it has a match, and of each match. With
    /// `KEEPS_ALL`, one that has none gives a row too.
    fn matches<const KEEPS_ALL: bool, A: Element, R: Element>(
        &self,
        probes: impl Producer<Yield = (K, A)>,
        row: impl Func<(A, bool, B), Output = R>,
    ) -> Result<DeviceVec<R>> {
        if const { size_of::<(K, A)>() <= MAX_GROUPED_BYTES } {
            let (seed, bytes) = match self {
                Self::Unique(table) => (table.seed(), table.bytes()),
                Self::Repeated(table, _) => (table.seed(), table.bytes()),
            };
            if let Some((keys, values)) = primitives::cluster(&probes, seed, bytes)? {
                return self.look_up(keys.iter().zip(values.iter()), KEEPS_ALL, row);
            }
        }
        self.look_up(probes, KEEPS_ALL, row)
    }

    fn look_up<A: Element, R: Element>(
        &self,
        probes: impl Producer<Yield = (K, A)>,
        keeps_all: bool,
        row: impl Func<(A, bool, B), Output = R>,
    ) -> Result<DeviceVec<R>> {
        match self {
            Self::Unique(table) => {
                let find = table.finder();
                probes
                    .filter_map(func!(|(key, a): (K, A)| {
                        let (is_match, _, (_, b)) = find(key);
                        (is_match || keeps_all).then_some(row(a, is_match, b))
                    }))
                    .collect()
            }
            Self::Repeated(table, values) => probes.home().rehearsed(|| {
                let find = table.finder();
                let ranges = (&probes).map(func!(|(key, a): (K, A)| (a, find(key).2.1)));
                let rows = ranges.flat_map(func!(|(a, [start, end]): (A, [u32; 2])| {
                    let is_match = start < end;
                    (start..end + (keeps_all && !is_match) as u32)
                        .map(|at| row(a, is_match, values[at as usize]))
                }))?;
                rows.collect()
            }),
        }
    }
}
