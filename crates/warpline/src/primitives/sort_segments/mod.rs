//! Sorts segments of numbers stably, alone or with small values, from the top digit down.
//!
//! Segments may be of any lengths, and no lane should wait for a long one. So a long segment is split by its top
//! digit, in a *round* that all groups share, and each bucket is a segment again. Short segments are packed into
//! *jobs*, each of which one group sorts in local memory (`local_sort.h`). With jobs of up to 8,704 rows, segments of
//! 3,000, 4,000 and a million rows become one job and 256 buckets of about 4,000, which pair up into 128 more.
//!
//! A sort of pairs is the case of one segment. Skewed or repeated keys can make that slower than a pass for each
//! digit, so `sample.cl` chooses. Floats may start with a digit of their value and not of their exponent
//! (`scaled.h`). Groups with long tiles start one after another (`stagger.h`), so that some load while others rank.

mod program;
mod short;
mod teams;

use self::program::*;
pub(super) use self::short::Short;
pub(super) use self::teams::Teams;
use super::offsets::{Marks, Offsets};
use super::shared::{DIGIT_BITS, Pairs, Rows, Spare, report_choice};
use super::sort_pairs::Passes;
use super::tuning::*;
use crate::Result;
use crate::runtime::{Bindings, Buffer, Dispatch, Profile, Program, ProgramKey, Region};

/// Rows are numbered in 32 bits, with room for a job past the last.
pub(crate) const MAX_SEGMENTED_ROWS: usize = u32::MAX as usize - (1 << 16);

/// A warp gathers the segments of this many jobs' rows. The last of those jobs is half empty.
const STRETCH_JOBS: usize = 8;

/// The variant of a program.
#[derive(Clone, Copy, Hash)]
pub(super) struct Rounds {
    pairs: Pairs,
    /// Whether the program is that of the scaled round.
    is_scaled: bool,
    /// Whether jobs look for crowded keys. Those that the rounds of a whole sort leave are rarely so.
    evens_out: bool,
}

impl Rounds {
    pub(super) fn new(pairs: Pairs) -> Self {
        Self { pairs, is_scaled: false, evens_out: false }
    }

    pub(super) fn key(self) -> ProgramKey {
        ProgramKey::new::<(), _>(&self)
    }

    /// The round that may come first, if the keys are floats.
    pub(super) fn scaled(self) -> Self {
        Self { is_scaled: true, ..self }
    }

    /// The most rows that one launch of the program sorts.
    pub(super) fn capacity(program: &Program) -> usize {
        program.entries()[FINISH].tile
    }

    pub(super) fn launch_segments(
        self,
        mut dispatch: Dispatch<'_>,
        rows: Rows<'_>,
        offsets: Offsets<'_>,
    ) -> Result<()> {
        let kind = Self { evens_out: true, ..self };
        let program = dispatch.program(kind.key(), &|profile| kind.generate(profile))?;
        let check = Offsets::program(&dispatch)?;
        let mut sort = Sort::new(kind, &dispatch, &program, rows, Some(offsets.longest()))?;
        let edges = Region { buffer: &sort.tally, offset: TALLY_BYTES, len: 0 };
        offsets.launch_check(&mut dispatch, &check, Marks::Bits(edges))?;

        let stretch = STRETCH_JOBS * Self::capacity(&program);
        let warps = program.entries()[START_SEGMENTS].lanes / dispatch.profile().warp();
        let groups = rows.keys.len.div_ceil(stretch * warps);
        let mut args = Bindings::new();
        offsets.bind(&mut args);
        sort.launch(&mut dispatch, START_SEGMENTS, groups, args.size(stretch))?;
        sort.finish(&mut dispatch)?;
        dispatch.finish()
    }
}

/// One sort's memory, which has room for any keys.
pub(super) struct Sort<'a> {
    kind: Rounds,
    program: &'a Program,
    rows: Rows<'a>,
    spare: Spare,
    tally: Buffer,
    lists: Buffer,
    /// The most in one round.
    segments: usize,
    tiles: usize,
    jobs: usize,
    /// The groups that count, or 0 if the rows are one job.
    counters: usize,
    rounds: usize,
    round: usize,
}

impl<'a> Sort<'a> {
    /// `longest` bounds the segments, if there are offsets.
    pub(super) fn new(
        kind @ Rounds { pairs, .. }: Rounds,
        dispatch: &Dispatch<'_>,
        program: &'a Program,
        rows: Rows<'a>,
        longest: Option<usize>,
    ) -> Result<Self> {
        let (profile, len, capacity) =
            (dispatch.profile(), rows.keys.len, Rounds::capacity(program));
        let is_long = longest.unwrap_or(len) > capacity;
        // Each round settles a digit, but for one that only finds which bits vary.
        let digits = (8 * pairs.order.bytes).div_ceil(DIGIT_BITS);
        let rounds = if is_long { digits + usize::from(digits > 1) } else { 0 };
        // Segments are longer than `capacity`. Two neighbouring jobs exceed it together, unless the
        // edge of a stretch or of a segment parts them.
        let segments = len / capacity;
        let tiles = len / program.entries()[SPLIT].tile + segments;
        let jobs = (2 * rounds + 6) * (segments + 1);
        let has_lists = is_long || longest.is_some();
        let resident = ROUND_COUNT_THREADS.groups(profile, program.entries()[COUNT].lanes);
        let counters = if has_lists { (profile.units * resident).min(tiles).max(1) } else { 0 };

        let spare = pairs.spare(rows.keys, if is_long { len } else { 0 })?;
        let words = 2 * tiles + ((segments + tiles) << DIGIT_BITS);
        let lists =
            dispatch.scratch(2 * segments * SEGMENT_BYTES + jobs * JOB_BYTES + 4 * words, 1)?;
        let tally_bytes = TALLY_BYTES + 4 * (len / 32 + 2);
        let tally = dispatch.scratch(tally_bytes, 1)?;
        if has_lists {
            // SAFETY: the buffer is new, and holds only integers.
            unsafe { tally.region(tally_bytes).fill_bytes(0, 1) }?;
        }
        Ok(Self {
            kind,
            program,
            rows,
            spare,
            tally,
            lists,
            segments,
            tiles,
            jobs,
            counters,
            rounds,
            round: 0,
        })
    }

    fn launch(
        &self,
        dispatch: &mut Dispatch<'_>,
        entry: usize,
        groups: usize,
        more: &Bindings<'_>,
    ) -> Result<()> {
        let mut args = Bindings::new();
        args.region(self.rows.keys).region(self.rows.values);
        args.buffer(&self.spare.keys).buffer(self.spare.values());
        args.buffer(&self.tally).buffer(&self.lists);
        args.size(self.segments).size(self.jobs).size(self.tiles).size(self.counters);
        self.kind.pairs.order.bind(&mut args);
        args.size(self.round).extend(more);
        // SAFETY: the lists have room for any input, and stay empty if the offsets are bad. Every place
        // that is written comes from counts of the same keys, which nothing changes in between.
        unsafe { dispatch.launch(self.program, entry, groups, &args, &Bindings::default()) }
    }

    /// Sorts all rows, which are more than a job, as one segment or by the passes. The launches of the way that
    /// the sample does not take find nothing to do.
    pub(super) fn or_passes(
        mut self,
        dispatch: &mut Dispatch<'_>,
        scaled: Option<&'a Program>,
        (passes, by_passes): (Passes, &Program),
    ) -> Result<()> {
        let mut args = Bindings::new();
        self.rows.bind_bound(args.word(scaled.is_some().into()));
        self.launch(dispatch, START_WHOLE, 1, &args)?;
        // SAFETY: the tally starts as zeros, and these are two of its counts.
        unsafe {
            report_choice("passes", &self.tally, FOR_PASSES)?;
            report_choice("scaled", &self.tally, SCALED_SEGMENTS)?;
        }
        let for_passes = Region { buffer: &self.tally, offset: FOR_PASSES, len: 1 };
        passes.launch(dispatch, by_passes, self.rows.bounded(Some(for_passes)), &self.spare)?;
        if let Some(scaled) = scaled {
            let plain = std::mem::replace(&mut self.program, scaled);
            self.round = MAX_ROUNDS;
            self.launch_round(dispatch)?;
            (self.program, self.round) = (plain, 0);
        }
        self.finish(dispatch)
    }

    /// The groups of a kernel that fill the device.
    fn groups(&self, profile: &Profile, entry: usize, threads: Knob) -> usize {
        profile.units * resident(profile, &self.program.entries()[entry], threads)
    }

    fn launch_round(&self, dispatch: &mut Dispatch<'_>) -> Result<()> {
        let (profile, nothing) = (dispatch.profile(), &Bindings::default());
        self.launch(dispatch, COUNT, self.counters, nothing)?;
        let planners = self.segments.min(self.groups(profile, PLAN, ROUND_COUNT_THREADS));
        self.launch(dispatch, PLAN, planners, nothing)?;
        let splitters = self.tiles.min(self.groups(profile, SPLIT, ROUND_THREADS));
        self.launch(dispatch, SPLIT, splitters, nothing)
    }

    /// Queues the rounds and the jobs.
    pub(super) fn finish(&mut self, dispatch: &mut Dispatch<'_>) -> Result<()> {
        while self.round < self.rounds {
            self.launch_round(dispatch)?;
            self.round += 1;
        }
        let finishers = self.jobs.min(self.groups(dispatch.profile(), FINISH, JOB_THREADS));
        let finishers = if self.counters > 0 { finishers } else { 1 };
        self.launch(dispatch, FINISH, finishers, &Bindings::default())
    }
}
