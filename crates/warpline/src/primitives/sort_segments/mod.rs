//! Sorts segments of numbers stably, alone or with small values. `lists.h` explains the method.

mod program;
mod short;

use std::any::TypeId;

use self::program::*;
use self::short::Short;
use super::offsets::{Marks, Offsets};
use super::shared::{KeyOrder, Pairs, Rows, Spare, host_radix};
use super::tuning::*;
use crate::runtime::{Bindings, Buffer, Profile, Program, Region, Session};
use crate::{Queue, Result};

/// Rows are numbered in 32 bits, with room for a job past the last.
pub(crate) const MAX_SEGMENTED_ROWS: usize = u32::MAX as usize - (1 << 16);

/// As `WIDE_KEYS_FROM`.
const WIDE_KEYS_ON_HOST: usize = 20_000;

/// A warp gathers the segments of this many jobs' rows. The last of those jobs is half empty.
const STRETCH_JOBS: usize = 8;

/// Sorts each segment, on the queue of the keys. Bad offsets are a fault. Then, or if it cannot get
/// its memory, nothing has moved.
///
/// # Safety
///
/// The rows are numbers of the order's width and `V`s, which nothing else uses. They are as many as
/// the offsets are for, and at most [`MAX_SEGMENTED_ROWS`].
pub(crate) unsafe fn sort_segments<K, V: Copy + Send + Sync + 'static>(
    rows: Rows<'_>,
    offsets: Offsets<'_>,
    order: KeyOrder,
) -> Result<()> {
    let (rounds, queue) = (Rounds::new(Pairs::new::<V>(order)), rows.keys.queue());
    let mut inputs = Bindings::new();
    inputs.region(rows.values).region(offsets.region);
    queue.with_inputs(&inputs, || match queue.session() {
        Some(session) => match Short::new::<V>(order, offsets, session.profile()) {
            Some(short) => short.launch(session, rows, offsets),
            None => rounds.launch_segments(session, rounds.key::<V>(), rows, offsets),
        },
        // SAFETY: the caller's promise, all memory is on the host, and the offsets have been checked.
        None => unsafe { host_radix::sort_segments::<K, V>(rows, offsets.on_host(queue)?, order) },
    })
}

/// Whether so many keys of over 8 bytes are sorted faster a word at a time than by comparison.
pub(crate) fn suits_wide_keys(queue: &Queue, len: usize) -> bool {
    let least =
        queue.session().map_or(WIDE_KEYS_ON_HOST, |session| WIDE_KEYS_FROM.get(session.profile()));
    (least..=MAX_SEGMENTED_ROWS).contains(&len)
}

/// A sort without its types.
#[derive(Clone, Copy)]
pub(super) struct Rounds {
    pub(super) pairs: Pairs,
    /// Whether the values are the rows' numbers, and the only result.
    pub(super) numbers: bool,
    /// Whether the program is that of the scaled round.
    is_scaled: bool,
}

impl Rounds {
    pub(super) fn new(pairs: Pairs) -> Self {
        Self { pairs, numbers: false, is_scaled: false }
    }

    /// A sort that only reads its keys, and whose values are their `usize` indices in order.
    pub(super) fn numbering(order: KeyOrder) -> Self {
        Self { pairs: Pairs::new::<u32>(order), numbers: true, is_scaled: false }
    }

    /// Identifies the program for values of `V`.
    pub(super) fn key<V: 'static>(self) -> TypeId {
        match (self.numbers, self.is_scaled) {
            (true, false) => self.pairs.order.variant::<Self>(),
            (true, true) => self.pairs.order.variant::<[Self; 1]>(),
            (false, false) => self.pairs.order.variant::<(Self, V)>(),
            (false, true) => self.pairs.order.variant::<([Self; 1], V)>(),
        }
    }

    /// The round that may come first, if the keys are floats.
    pub(super) fn scaled(self) -> Self {
        Self { is_scaled: true, ..self }
    }

    /// The most rows that one launch of the program sorts.
    pub(super) fn capacity(program: &Program) -> usize {
        program.entries()[FINISH].tile
    }

    fn launch_segments(
        self,
        mut session: Session<'_>,
        key: TypeId,
        rows: Rows<'_>,
        offsets: Offsets<'_>,
    ) -> Result<()> {
        let program = session.program(key, &|profile| self.draw(profile))?;
        let check = Offsets::program(&session)?;
        let mut sort = Sort::new(self, &session, &program, rows, Some(offsets.longest()))?;
        let edges = Region { buffer: &sort.tally, offset: TALLY_BYTES, len: 0 };
        offsets.launch_check(&mut session, &check, Marks::Bits(edges))?;

        let stretch = STRETCH_JOBS * Self::capacity(&program);
        let warps = program.entries()[START_SEGMENTS].lanes / session.profile().warp();
        let groups = rows.keys.len.div_ceil(stretch * warps);
        let mut args = Bindings::new();
        offsets.bind(&mut args);
        sort.launch(&mut session, START_SEGMENTS, groups, args.size(stretch))?;
        sort.finish(&mut session)?;
        session.finish()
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
        kind @ Rounds { pairs, numbers, .. }: Rounds,
        session: &Session<'_>,
        program: &'a Program,
        rows: Rows<'a>,
        longest: Option<usize>,
    ) -> Result<Self> {
        let (profile, len, capacity) =
            (session.profile(), rows.keys.len, Rounds::capacity(program));
        let (digit_bits, is_long) =
            (PAIRS_DIGIT_BITS.get(profile), longest.unwrap_or(len) > capacity);
        // Each round settles a digit, but for one that only finds which bits vary.
        let digits = (8 * pairs.order.bytes).div_ceil(digit_bits);
        let rounds = if is_long { digits + usize::from(digits > 1) } else { 0 };
        // Segments are longer than `capacity`. Two neighbouring jobs exceed it together, unless the
        // edge of a stretch or of a segment parts them.
        let segments = len / capacity;
        let tiles = len / program.entries()[SPLIT].tile + segments;
        let jobs = (2 * rounds + 6) * (segments + 1);
        let has_lists = is_long || longest.is_some();
        let resident = ROUND_COUNT_THREADS.groups(profile, program.entries()[COUNT].lanes);
        let counters = if has_lists { (profile.units * resident).min(tiles).max(1) } else { 0 };

        let copies = usize::from(is_long) * (1 + usize::from(numbers));
        let spare_rows = Region { len: copies * len, ..rows.keys };
        let spare = Spare::new(spare_rows, pairs.order.bytes, pairs.value.size())?;
        let words = 2 * tiles + ((segments + tiles) << digit_bits);
        let lists =
            session.scratch(2 * segments * SEGMENT_BYTES + jobs * JOB_BYTES + 4 * words, 1)?;
        let tally_bytes = TALLY_BYTES + 4 * (len / 32 + 2);
        let tally = session.scratch(tally_bytes, 1)?;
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
        session: &mut Session<'_>,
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
        unsafe { session.launch(self.program, entry, groups, &args, &Bindings::default()) }
    }

    /// Sorts all rows as one segment, if the rounds `may_suit` and a sample agrees. Otherwise `passes` do,
    /// given rows and room for a copy. The launches of the way that is not taken find nothing to do.
    pub(super) fn whole(
        mut self,
        session: &mut Session<'_>,
        may_suit: bool,
        scaled: Option<&'a Program>,
        passes: &dyn Fn(&mut Session<'_>, Rows<'_>, &Spare) -> Result<()>,
    ) -> Result<()> {
        if self.rounds == 0 {
            return self.finish(session);
        }
        let mut args = Bindings::new();
        self.rows.bind_bound(args.word(scaled.is_some().into()));
        self.launch(session, START_WHOLE, may_suit.into(), &args)?;
        let for_passes = Region { buffer: &self.tally, offset: FOR_PASSES, len: 1 };
        let rows = self.rows.bounded(may_suit.then_some(for_passes));
        if self.kind.numbers {
            let (len, Rows { keys, values, .. }) = (rows.keys.len, self.spare.rows());
            let half = |all, size| Region { offset: len * size, len, ..all };
            let copy = Rows::new(half(keys, self.kind.pairs.order.bytes), half(values, 4));
            let mut bound = Bindings::new();
            rows.bind_bound(&mut bound);
            self.launch(session, NUMBER_ROWS, self.counters, &bound)?;
            passes(session, copy.bounded(rows.bound), &self.spare)?;
            self.launch(session, STORE_NUMBERS, self.counters, &bound)?;
        } else {
            passes(session, rows, &self.spare)?;
        }
        if !may_suit {
            return Ok(());
        }
        if let Some(scaled) = scaled {
            let plain = std::mem::replace(&mut self.program, scaled);
            self.round = MAX_ROUNDS;
            self.launch_round(session)?;
            (self.program, self.round) = (plain, 0);
        }
        self.finish(session)
    }

    /// The groups of a kernel that fill the device.
    fn groups(&self, profile: &Profile, entry: usize, threads: Knob) -> usize {
        profile.units * resident(profile, &self.program.entries()[entry], threads)
    }

    fn launch_round(&self, session: &mut Session<'_>) -> Result<()> {
        let (profile, nothing) = (session.profile(), &Bindings::default());
        self.launch(session, COUNT, self.counters, nothing)?;
        self.launch(
            session,
            PLAN,
            self.segments.min(self.groups(profile, PLAN, ROUND_COUNT_THREADS)),
            nothing,
        )?;
        self.launch(
            session,
            SPLIT,
            self.tiles.min(self.groups(profile, SPLIT, ROUND_THREADS)),
            nothing,
        )
    }

    /// Queues the rounds and the jobs.
    fn finish(&mut self, session: &mut Session<'_>) -> Result<()> {
        while self.round < self.rounds {
            self.launch_round(session)?;
            self.round += 1;
        }
        let finishers = self.jobs.min(self.groups(session.profile(), FINISH, JOB_THREADS));
        self.launch(
            session,
            FINISH,
            if self.counters > 0 { finishers } else { 1 },
            &Bindings::default(),
        )
    }
}
