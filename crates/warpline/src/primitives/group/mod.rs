//! Combines the values of equal keys, in hash tables that fit local memory or a core's cache.
//!
//! One table in global memory would cost a cache miss and an atomic operation for each row. So the rows are first
//! partitioned by their hashes, if need be, until the keys of a bucket fit a small table. Four keys take one pass
//! and no partition. A million are counted with HyperLogLog, which a sample could not do, and get as many buckets as that needs.
//!
//! Lanes meet only at barriers, since a lock needs a promise of progress. Sums and extremes of integers use atomics, and any
//! other operator a counting sort of each tile.
//!
//! `plan` decides what to do, for every back end. `device` and `host` each have its three steps.

mod columns;
mod device;
mod host;
mod plan;
mod set_aside;
mod steps;
mod words;

use std::marker::PhantomData;
use std::ops::Range;

pub(crate) use columns::NoValue;
use columns::{Columns, Stored};
use steps::{Digit, Jobs, Limits, Steps};

use super::shared::cascade::block_len;
use crate::iter::Producer;
use crate::runtime::{Dispatch, Region};
use crate::{DeviceVec, Element, Func, Ordered, Queue, Result};

/// Larger rows leave a table in local memory too few keys.
pub(crate) const MAX_GROUPED_BYTES: usize = 128;

/// From this many bits, a digit has too many buckets for the usual tiles.
const WIDE_DIGIT_BITS: u32 = 8;

/// What may be assumed of the operator, beyond that it is associative and commutes.
pub(crate) mod method {
    /// Nothing.
    pub(crate) const COMBINES: u8 = 0;
    /// It adds each scalar of the values to its like.
    pub(crate) const ADDS: u8 = 1;
    /// It returns either value.
    pub(crate) const KEEPS_ANY: u8 = 2;
}

/// Rows in two columns.
pub(crate) struct Groups<K, V> {
    pub(crate) keys: DeviceVec<K>,
    /// Empty for [`NoValue`].
    pub(crate) values: DeviceVec<V>,
    /// With `KEEPS_ANY`, whether some key had several rows.
    pub(crate) has_repeats: bool,
}

/// What the result is for.
#[derive(Clone, Copy)]
pub(crate) struct Aim {
    /// With `KEEPS_ANY`, the keys come in runs that are roughly in the order of their hashes under this.
    pub(crate) seed: u64,
    /// Whether the keys are counted before one table is tried.
    pub(crate) expects_many: bool,
}

impl Aim {
    pub(crate) fn any() -> Self {
        Self { seed: crate::lang::new_seed(), expects_many: false }
    }

    /// The entries of a hash table that has this seed.
    pub(crate) fn table(seed: u64) -> Self {
        Self { seed, expects_many: true }
    }
}

/// Each distinct key and its values' combination. Waits.
pub(crate) fn group<const METHOD: u8, K: Ordered, V: Element>(
    input: &impl Producer<Yield = (K, V)>,
    op: &impl Func<(V, V), Output = V>,
    aim: Aim,
) -> Result<Groups<K, V>> {
    let rows = Rows::<_, _, _, _, METHOD> { input, op, row: PhantomData };
    let span = input.span()?;
    let (columns, has_repeats) = input.home().rehearsed(|| plan::group(&rows, 0..span, aim))?;
    // SAFETY: the steps wrote rows of these types, or else a rehearsal reads none.
    let (keys, values) = unsafe { columns.into_vectors() };
    Ok(Groups { keys, values, has_repeats })
}

/// The rows, roughly in the order of their keys' hashes under `seed`, if that pays before they are
/// looked up in a table of so many bytes. Waits.
pub(crate) fn cluster<K: Ordered, V: Element>(
    input: &impl Producer<Yield = (K, V)>,
    seed: u64,
    table_bytes: usize,
) -> Result<Option<(DeviceVec<K>, DeviceVec<V>)>> {
    let op = crate::func!(|a: V, _: V| a);
    let rows = Rows::<_, _, _, _, { method::KEEPS_ANY }> { input, op: &op, row: PhantomData };
    let columns = plan::cluster(&rows, input.span()?, seed, table_bytes)?;
    // SAFETY: the steps wrote rows of these types.
    Ok(columns.map(|columns| unsafe { columns.into_vectors() }))
}

/// The most neighbours that the host combines as it moves them. Later passes rely on the first one's counts,
/// and `KEEPS_ANY` must see each repeat.
fn most_merged<const METHOD: u8, V: Element>(digit: Digit) -> usize {
    if METHOD != method::KEEPS_ANY && digit.is_first() { block_len::<V>() } else { 1 }
}

/// An iterator of rows, and their operator.
struct Rows<I, F, K, V, const METHOD: u8> {
    input: I,
    op: F,
    row: PhantomData<fn() -> (K, V)>,
}

impl<I, F, K, V, const METHOD: u8> Steps for Rows<I, &F, K, V, METHOD>
where
    I: Producer<Yield = (K, V)>,
    F: Func<(V, V), Output = V>,
    K: Ordered,
    V: Element,
{
    fn queue(&self) -> &Queue {
        self.input.home()
    }

    fn sizes(&self) -> [usize; 2] {
        [size_of::<K>(), NoValue::size_of::<V>()]
    }

    fn over<'a>(&'a self, columns: &'a Columns) -> Box<dyn Steps + 'a> {
        // SAFETY: all columns of one plan hold rows of these types.
        let input = unsafe { Stored::<K, V>::new(columns) };
        Box::new(Rows::<_, _, K, V, METHOD> { input, op: self.op, row: PhantomData })
    }

    fn limits(&self) -> Result<Limits> {
        if self.queue().dispatch().is_none() {
            return Ok(host::limits::<K, V>());
        }
        let table = self.table_kernel()?;
        let dispatch = table.dispatch();
        if table.is_new(&dispatch) {
            // Once to compile them beside the table, and again in case that is the process's first miss.
            plan::foresee(self, &dispatch)?;
            table.limits(&dispatch)?;
            plan::foresee(self, &dispatch)?;
        }
        table.limits(&dispatch)
    }

    fn foresee(&self, dispatch: &Dispatch<'_>, is_table: bool) -> Result<()> {
        if is_table {
            return self.table_kernel().map(|table| table.foresee(dispatch));
        }
        self.bucket_kernels(false)?.foresee(dispatch);
        self.bucket_kernels(true).map(|wide| wide.foresee(dispatch))
    }

    fn name_buckets(&self, is_wide: bool) -> Result<()> {
        let kernel = self.bucket_kernels(is_wide)?;
        kernel.run(&|kernel| kernel.program(&kernel.dispatch()).map(drop), &|| Ok(()))
    }

    fn bucket_limits(&self) -> Limits {
        let on_device =
            self.queue().dispatch().map(|dispatch| device::bucket_limits(dispatch.profile()));
        on_device.unwrap_or_else(host::limits::<K, V>)
    }

    unsafe fn aggregate(&self, jobs: &Jobs, out: [&Columns; 2], status: Region<'_>) -> Result<()> {
        let kernel = self.table_kernel()?;
        // SAFETY: the caller's promise.
        kernel.run(&|kernel| unsafe { kernel.aggregate(jobs, out, status) }, &|| unsafe {
            let is_inexact = METHOD != method::KEEPS_ANY && V::layout().has_float();
            host::aggregate(&self.input, (self.op, is_inexact), jobs, out, status)
        })
    }

    unsafe fn count(&self, jobs: &Jobs, digit: Digit, counts: Region<'_>) -> Result<()> {
        let kernel = self.bucket_kernels(false)?;
        // SAFETY: the caller's promise.
        kernel.run(&|kernel| unsafe { kernel.count(jobs, digit, counts) }, &|| unsafe {
            host::count(&self.input, most_merged::<METHOD, V>(digit), jobs, digit, counts)
        })
    }

    unsafe fn fill(
        &self,
        jobs: &Jobs,
        digit: Digit,
        (cursors, buckets): (Region<'_>, &[Range<u32>]),
        out: &Columns,
    ) -> Result<()> {
        let kernel = self.bucket_kernels(digit.bits >= WIDE_DIGIT_BITS)?;
        // SAFETY: the caller's promise.
        kernel.run(&|kernel| unsafe { kernel.fill(jobs, digit, cursors, out) }, &|| unsafe {
            host::fill(
                &self.input,
                (self.op, most_merged::<METHOD, V>(digit)),
                jobs,
                digit,
                (cursors, buckets),
                out,
            )
        })
    }
}
