//! What a plan asks of a back end.

use std::ops::Range;

use super::Columns;
use crate::runtime::{Dispatch, Region};
use crate::{Queue, Result};

/// The registers of the sketch that counts keys. Its error is about 3%.
pub(super) const REGISTERS: usize = 1024;

/// The words of an aggregation's status: the rows for each output, whether a table overflowed, and
/// whether a key had several rows.
pub(super) const STATUS_WORDS: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// The keys that a job's table holds.
    pub capacity: usize,
    /// The jobs that keep the device busy.
    pub workers: usize,
    /// The same for jobs that count or move rows.
    pub movers: usize,
    /// The most bits in a digit by which rows are moved.
    pub digit_bits: u32,
    /// The same for one by which they are counted, which is no less.
    pub counted_bits: u32,
    /// Random accesses to less memory than this are fast.
    pub cache_bytes: usize,
}

/// Positions that one group or thread works on.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Job {
    pub first: u64,
    pub end: u64,
    /// The output, or the bucket that the rows are in.
    pub tag: u64,
}

pub(super) struct Jobs {
    pub split: Split,
    pub seed: u64,
    /// How many of the top bits of the hashes are the same within each job.
    pub used: u32,
}

pub(super) enum Split {
    /// So many equal shares of this job.
    Equal(Job, usize),
    Listed(Vec<Job>),
}

impl Jobs {
    pub fn len(&self) -> usize {
        match &self.split {
            Split::Equal(_, count) => *count,
            Split::Listed(jobs) => jobs.len(),
        }
    }

    /// A job's positions and its tag.
    pub fn get(&self, index: usize) -> (Range<usize>, usize) {
        let Job { first, end, tag } = match &self.split {
            Split::Listed(jobs) => jobs[index],
            &Split::Equal(Job { first, end, tag }, count) => {
                let edge = |index| end.min(first + (end - first).div_ceil(count as u64) * index);
                Job { first: edge(index as u64), end: edge(index as u64 + 1), tag }
            }
        };
        (first as usize..end as usize, tag as usize)
    }
}

/// The bits of a hash that name a bucket, after those that earlier passes used.
#[derive(Clone, Copy)]
pub(super) struct Digit {
    pub used: u32,
    pub bits: u32,
}

impl Digit {
    #[inline(always)]
    pub fn shift(self) -> u32 {
        64 - self.used - self.bits
    }

    #[inline(always)]
    pub fn of(self, hash: u64) -> usize {
        (hash >> self.shift()) as usize & ((1 << self.bits) - 1)
    }

    /// The first pass reads the user's rows, and its counts are followed by a sketch.
    pub fn is_first(self) -> bool {
        self.used == 0
    }

    /// The length of the counts.
    pub fn words(self) -> usize {
        (1 << (self.used + self.bits)) + if self.is_first() { REGISTERS } else { 0 }
    }
}

/// Rows without their type. In each step the jobs' positions are below the span, regions are `u32`s at
/// the start of a buffer, and nothing else uses what is written.
pub(super) trait Steps {
    fn queue(&self) -> &Queue;

    /// Of a key and of a value.
    fn sizes(&self) -> [usize; 2];

    /// The same steps on rows that these have written.
    fn over<'a>(&'a self, columns: &'a Columns) -> Box<dyn Steps + 'a>;

    fn limits(&self) -> Result<Limits>;

    /// Says that a later input may need the table, or else the buckets.
    fn foresee(&self, dispatch: &Dispatch<'_>, is_table: bool) -> Result<()>;

    /// Looks up the program of `count` and `fill`, as a rehearsal does in place of those.
    fn name_buckets(&self, is_wide: bool) -> Result<()>;

    /// The same as `limits` for `count` and `fill` alone, which spares compiling a table.
    fn bucket_limits(&self) -> Limits;

    /// Appends each job's distinct keys and their totals to the output that it names, as far as that
    /// has room.
    ///
    /// # Safety
    ///
    /// The status is zero, and tags are 0 or 1.
    unsafe fn aggregate(&self, jobs: &Jobs, out: [&Columns; 2], status: Region<'_>) -> Result<()>;

    /// # Safety
    ///
    /// The counts are the digit's words, and zero. Tags have only the bits that were used.
    unsafe fn count(&self, jobs: &Jobs, digit: Digit, counts: Region<'_>) -> Result<()>;

    /// Writes each row that `count` counted at its bucket's cursor. The rows are valid only if each cursor then is at its
    /// bucket's end.
    ///
    /// # Safety
    ///
    /// Tags are as for `count`. The buckets lie apart within `out`, with a cursor at each one's start.
    unsafe fn fill(
        &self,
        jobs: &Jobs,
        digit: Digit,
        cursors_and_buckets: (Region<'_>, &[Range<u32>]),
        out: &Columns,
    ) -> Result<()>;
}
