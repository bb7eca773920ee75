//! Sorts numbers that carry no values, from the top digit down.
//!
//! A pass for each byte moves 4-byte keys four times, and 8-byte keys eight. But equal keys cannot be told apart, so
//! no step has to be stable. A *round* therefore splits the keys into buckets by their top digit, in any order within
//! a bucket, and a bucket that fits local memory is a *job*, which one group finishes there. Two rounds of 256 buckets
//! cut 2^28 even keys into jobs of about 4,096, so the keys move three times, whatever their width.
//!
//! Each round is planned on the device from its counts (`count.cl`), so skewed keys cost the host no wait, and no
//! group waits for another. Where local memory allows, the first round also counts the second digit. Floats crowd into a
//! few exponents, so their first round may cut the full bins finer. Very few keys take `few.cl` instead.

use super::shared::{KeyOrder, Rows, Spare, declare_windows, fit_lanes, new_unit, report_choice};
use super::sort_pairs::Passes;
use super::sort_plan::Engine;
use super::tuning::*;
use crate::Result;
use crate::runtime::{Bindings, Blueprint, Dispatch, Entry, Profile, Program, ProgramKey, Region};

const COUNT: usize = 0;
const SPLIT: usize = 1;
const FINISH: usize = 2;
const FEW: usize = 3;
/// Only where the device has no fence between groups.
const PLAN: usize = 4;
/// Only where it has one, and much local memory.
const COUNT_AHEAD: usize = 4;
const CLEAR: usize = 5;

/// The sizes of the structs in `segments.h`. `TALLY_BYTES` has room for `MAX_ROUNDS`.
const TALLY_BYTES: usize = 4608;
const SEGMENT_BYTES: usize = 72;
const JOB_BYTES: usize = 32;
const MAX_ROUNDS: usize = 33;
/// No digit has more values.
const MAX_BINS: usize = 512;

/// The most keys that `few.cl` takes.
pub(super) fn few_keys(profile: &Profile) -> usize {
    FEW_KEYS.get(profile).min(profile.large_local_bytes / 16)
}

/// The bits that a round settles at least. Bins are kept under 6% of the keys' memory. Keys of 2 bytes take up to 24%, which saves a round.
/// The second number is the digit of long segments, which have room for more bins.
fn digit_bits(profile: &Profile, key_bytes: usize, capacity: usize) -> (usize, usize) {
    let most = if key_bytes > 4 { KEYS_WIDE_BITS.get(profile) } else { 8 };
    let short = ((capacity * key_bytes / 136).max(4).ilog2() as usize).min(most);
    match key_bytes {
        1 | 2 => (8, 8),
        _ => (short, (short + KEYS_LONG_BITS.get(profile)).min(8)),
    }
}

/// The variant of a program.
#[derive(Clone, Copy, Hash)]
pub(super) struct KeyRounds {
    order: KeyOrder,
    index_bytes: usize,
    /// Whether the keys are floats that may get a map.
    maps: bool,
}

impl KeyRounds {
    pub(super) fn new(profile: &Profile, order: KeyOrder, len: usize) -> Self {
        let index_bytes = if u32::try_from(len).is_ok() { INDEX_BYTES.get(profile) } else { 8 };
        Self { order, index_bytes, maps: order.is_float() && order.bytes >= 4 }
    }

    pub(super) fn key(self) -> ProgramKey {
        ProgramKey::new::<(), _>(&self)
    }

    /// Whether such keys take the passes at some lengths.
    pub(super) fn has_passes(self, profile: &Profile) -> bool {
        self.order.bytes == 4 && KEYS_BY_PASSES.get(profile) > 0
    }

    /// Whether the program ends with a kernel that chooses between the rounds and the passes.
    pub(super) fn has_sample(self, profile: &Profile) -> bool {
        self.has_passes(profile) && !self.maps && profile.looks_back()
    }

    /// The keys of a job, and the counters of `count_ahead`. Each is 0 if the device has no room for it.
    pub(super) fn capacity_and_counters(self, profile: &Profile) -> [usize; 2] {
        let capacity = self.finisher(profile).map_or(0, |(entry, _)| entry.tile);
        let counters = 1 << (2 * digit_bits(profile, self.order.bytes, capacity).1 - 1);
        // The counters must leave room for the kernel's other local memory.
        let has_room = 4 * counters + (32 << 10) <= profile.large_local_bytes;
        let suits = profile.traits.has_device_fence && self.order.bytes >= 4 && !self.maps;
        [capacity, if has_room && suits { counters } else { 0 }]
    }

    /// The group that sorts a job, and the bins of each of its lanes.
    fn finisher(self, profile: &Profile) -> Result<(Entry, usize)> {
        let (bytes, room) = (self.order.bytes, profile.large_local_bytes);
        let window = if bytes > 4 { FINISH_WINDOW_WIDE } else { FINISH_WINDOW }.get(profile);
        let fixed = KEYS_BATCH.get(profile) * JOB_BYTES + 64;
        let local_bytes = |lanes: usize, bins: usize| {
            (lanes + 1) * window * bytes + lanes * bins * 4 + lanes / profile.warp() * 4 + fixed
        };
        let lanes =
            fit_lanes(profile, FINISH_LANES.lanes(profile), room, |lanes| local_bytes(lanes, 4))?;
        // A lane's bins are an odd number of 16-byte words, so that lanes use different banks.
        let fits = |&bins: &usize| local_bytes(lanes, bins) <= room;
        let bins = (4..=FINISH_BINS.get(profile)).step_by(8).filter(fits).last().unwrap_or(4);
        let local_bytes = local_bytes(lanes, bins);
        Ok((Entry { name: "finish_jobs", lanes, tile: lanes * window, local_bytes }, bins))
    }

    pub(super) fn generate(self, profile: &Profile) -> Result<Blueprint> {
        let (Self { order, index_bytes, maps }, warp) = (self, profile.warp());
        // A tile's description is as long as a job's.
        let (batch, by_bucket) = (KEYS_BATCH.get(profile), SPLIT_BY_BUCKET.get(profile));
        let ((finish, bins_each), [_, counters]) =
            (self.finisher(profile)?, self.capacity_and_counters(profile));
        let (short_bits, digit_bits) = digit_bits(profile, order.bytes, finish.tile);
        // The longest bucket that one more round can cut into jobs.
        let reach = finish.tile << (digit_bits + 1);
        let [count_lanes, ahead_lanes, few_lanes] =
            [COUNT_LANES, KEYS_AHEAD_LANES, FEW_KEYS].map(|knob| knob.lanes(profile));

        // A tile that is too large for the device gives way to more groups of fewer lanes.
        let split_lanes =
            fit_lanes(profile, SPLIT_LANES.lanes(profile), profile.large_local_bytes, |lanes| {
                lanes * SPLIT_BYTES.get(profile) / 2
            })?;
        let split_bytes = |items: usize| {
            split_lanes * items * order.bytes
                + (2 << digit_bits)
                    * (4 + 4 * usize::from(by_bucket > 0) + 4 * usize::from(maps) + index_bytes)
                + batch * JOB_BYTES
                + split_lanes / warp * 4
                + 64
        };
        let most_items = SPLIT_BYTES.get(profile) / order.bytes.max(4);
        let split_items = (1..=most_items)
            .rfind(|&items| split_bytes(items) <= profile.large_local_bytes)
            .unwrap_or(1);
        let team = SPLIT_TEAM.get(profile).min(1 << split_lanes.trailing_zeros()).max(warp);

        let mut unit = new_unit(profile);
        unit.may_overlap = true;
        order.declare(&mut unit);
        unit.append(&format!("typedef u{} Index;", 8 * index_bytes));
        for (name, value) in [
            ("INDEX_BITS", 8 * index_bytes),
            ("DIGIT_BITS", digit_bits),
            ("SHORT_BITS", short_bits),
            ("TEAM", team),
            ("MAX_BINS", 2 << digit_bits),
            ("MIN_BITS", SPLIT_MIN_BITS.get(profile).min(digit_bits)),
            ("MAX_ROUNDS", MAX_ROUNDS),
            ("TALLY_BYTES", TALLY_BYTES),
            ("COUNT_LANES", count_lanes),
            ("COUNT_RESIDENT", COUNT_THREADS.groups(profile, count_lanes)),
            ("SPLIT_LANES", split_lanes),
            ("SPLIT_ITEMS", split_items),
            ("SPLIT_RESIDENT", SPLIT_THREADS.groups(profile, split_lanes)),
            ("MAPS", maps.into()),
            ("AHEAD_LANES", ahead_lanes),
            ("AHEAD_BITS", counters.max(1).ilog2() as usize),
            ("FEW_LANES", few_lanes),
            ("FEW_KEYS", few_keys(profile).max(1)),
            ("MAP_FROM", reach * KEYS_MAP_PERCENT.get(profile) / 100),
            ("MAP_UP_TO", reach << (digit_bits - 1)),
            ("BY_BUCKET", usize::from(team > 1 && split_lanes * split_items <= by_bucket)),
            ("OVERLAP", KEYS_OVERLAP.get(profile)),
            ("BATCH", batch),
            ("SPLIT_AHEAD", if order.bytes > 4 { 0 } else { SPLIT_AHEAD.get(profile) }),
            ("STAGGER", SPLIT_STAGGER.get(profile)),
            ("CROWD", SPLIT_CROWD.get(profile)),
            ("FINISH_RESIDENT", FINISH_THREADS.groups(profile, finish.lanes)),
        ] {
            unit.define(name, value);
        }
        let windows = [finish.lanes, finish.tile / finish.lanes, bins_each];
        declare_windows(&mut unit, profile, ["Key", "Rank"], windows);
        for file in [
            include_str!("../shared/buckets.h"),
            include_str!("../shared/stagger.h"),
            include_str!("segments.h"),
            include_str!("count.cl"),
            include_str!("split.cl"),
            include_str!("finish.cl"),
            include_str!("few.cl"),
        ] {
            unit.append(file);
        }
        if self.has_sample(profile) {
            unit.append(include_str!("sample.cl"));
        }
        let (split_bytes, finish_bytes) = (split_bytes(split_items), finish.local_bytes);
        unit.append(&format!(
            "typedef char sizes_agree[sizeof(Tally) <= TALLY_BYTES && sizeof(Segment) == {SEGMENT_BYTES} && \
             sizeof(Job) == {JOB_BYTES} && sizeof(SplitLocal) <= {split_bytes} && sizeof(FinishLocal) <= {finish_bytes} ? 1 : -1];"
        ));
        let entry = |name, lanes, tile, local_bytes| Entry { name, lanes, tile, local_bytes };
        let mut entries = vec![
            entry("count_digits", count_lanes, 0, 0),
            entry("split", split_lanes, split_lanes * split_items, split_bytes),
            finish,
            entry("sort_few", few_lanes, 0, 2 * few_keys(profile) * order.bytes),
        ];
        if !profile.traits.has_device_fence {
            entries.push(Entry { name: "plan_segments", ..entries[COUNT] });
        } else if counters > 0 {
            entries.push(entry("count_ahead", ahead_lanes, counters, 4 * counters));
            entries.push(Entry { name: "clear_counts", ..entries[COUNT] });
        }
        if self.has_sample(profile) {
            entries.push(Entry { name: "share_keys", ..entries[COUNT] });
        }
        unit.into_blueprint(profile, entries)
    }

    /// With `passes`, a sample chooses. The launches of the way that is not taken find no keys.
    pub(super) fn launch(
        self,
        dispatch: &mut Dispatch<'_>,
        program: &Program,
        engine: Engine,
        rows: Rows<'_>,
        passes: Option<(Passes, &Program)>,
    ) -> Result<()> {
        let (Self { order, index_bytes, .. }, nothing) = (self, &Bindings::default());
        let (keys, profile) = (rows.keys, dispatch.profile());
        let (counts_ahead, digits) = match engine {
            Engine::FewKeys => {
                let mut args = Bindings::new();
                rows.bind_bound(args.region(keys));
                order.bind(&mut args);
                // SAFETY: the plan has found that the keys fit the kernel's local memory.
                return unsafe { dispatch.launch(program, FEW, 1, &args, nothing) };
            }
            Engine::KeyRounds { counts_ahead } => (counts_ahead, 0),
            Engine::KeyRoundsOrPasses { counts_ahead, digits, .. } => (counts_ahead, digits),
            _ => (false, 0),
        };
        let [tile, capacity] = [SPLIT, FINISH].map(|entry| program.entries()[entry].tile);
        let mut most = Bounds::new(profile, keys.len, order.bytes, tile, capacity);
        // The entry's tile is its number of counters.
        let counters = program.entries().get(COUNT_AHEAD).map_or(0, |entry| entry.tile);
        let (counts_ahead, passes) =
            (counts_ahead && counters > 0, passes.filter(|_| most.rounds > 0));
        if counts_ahead {
            most.bins = most.bins.max(2 * counters);
        }

        let moved = Region { len: if most.rounds > 0 { keys.len } else { 0 }, ..keys };
        let spare = Spare::new(moved, order.bytes, 0)?;
        // Only one way does work, so the passes take the memory of the rounds' counts and cursors.
        let (pass_words, pass_zeros) = passes.map_or((0, 0), |(passes, program)| {
            (passes.words(profile, program, keys.len), passes.all_counts())
        });
        let after_tally = (2 * most.bins * index_bytes).max(8 * pass_words);
        let tally = dispatch.scratch(TALLY_BYTES + after_tally, 1)?;
        let segments = dispatch.scratch(2 * most.segments, SEGMENT_BYTES)?;
        let owners = dispatch.scratch(2 * most.tiles, 4)?;
        let jobs = dispatch.scratch(most.jobs, JOB_BYTES)?;

        if most.rounds > 0 {
            let first_bins =
                if counts_ahead { most.bins.min(MAX_BINS + counters) } else { most.bins };
            let zeros = (first_bins * index_bytes).max(8 * pass_zeros);
            // SAFETY: the buffer is new, and holds only integers.
            unsafe { tally.region(TALLY_BYTES + zeros).fill_bytes(0, 1) }?;
        }

        let shares = passes.map(|_| dispatch.scratch(2, 8)).transpose()?;
        if let Some(shares) = &shares {
            let (mut args, last) = (Bindings::new(), program.entries().len() - 1);
            order.bind(args.region(keys).buffer(shares).size(digits));
            // SAFETY: the keys are more than a job, and the kernel writes two lengths, neither above theirs.
            unsafe {
                dispatch.launch(program, last, 1, &args, nothing)?;
                report_choice("passes", shares, 8)?;
            }
        }
        let share = |at: usize| match &shares {
            Some(buffer) => rows.bounded(Some(Region { buffer, offset: 8 * at, len: 1 })),
            None => rows,
        };

        let run = |dispatch: &mut Dispatch<'_>, entry: usize, work: usize, round: usize| {
            let mut args = Bindings::new();
            share(0).bind_bound(args.region(keys));
            args.buffer(&spare.keys).buffer(&tally).buffer(&segments).buffer(&owners);
            order.bind(args.buffer(&jobs).size(most.segments).size(most.tiles).size(most.bins));
            let threads = match entry {
                SPLIT => SPLIT_THREADS,
                FINISH => FINISH_THREADS,
                COUNT_AHEAD if counts_ahead => KEYS_AHEAD_LANES,
                _ => COUNT_THREADS,
            };
            let resident = profile.units * threads.groups(profile, program.entries()[entry].lanes);
            // SAFETY: the lists have room for any input. Every place that is written comes from counts of
            // the same keys, which nothing changes in between.
            unsafe {
                dispatch.launch(program, entry, work.min(resident), args.size(round), nothing)
            }
        };
        for round in 0..most.rounds {
            let tiles = if round == 0 { keys.len.div_ceil(tile) } else { most.tiles };
            if round == 0 && counts_ahead {
                run(dispatch, COUNT_AHEAD, tiles, round)?;
                run(dispatch, CLEAR, tiles, round)?;
            } else {
                run(dispatch, COUNT, tiles, round)?;
            }
            if !profile.traits.has_device_fence {
                run(dispatch, PLAN, if round == 0 { 1 } else { most.segments }, round)?;
            }
            // Here the device has work while the host launches the rest, whichever way is taken.
            if let Some((passes, by_passes)) = passes.filter(|_| round == 0) {
                let scratch = Region { buffer: &tally, offset: TALLY_BYTES, len: pass_words };
                // SAFETY: it starts with zeros. If the passes have keys the rounds have none, and leave it alone.
                unsafe { passes.launch_in(dispatch, by_passes, share(1), &spare, scratch) }?;
            }
            run(dispatch, SPLIT, tiles, round)?;
        }
        if most.rounds > 0 {
            // SAFETY: the tally starts as zeros, and with these two words.
            unsafe {
                report_choice("counted ahead", &tally, 0)?;
                report_choice("map", &tally, 4)?;
            }
        }
        run(dispatch, FINISH, most.jobs, most.rounds)
    }
}

/// The most that any input of a length can need.
struct Bounds {
    rounds: usize,
    /// These three are for one round.
    segments: usize,
    tiles: usize,
    bins: usize,
    jobs: usize,
}

impl Bounds {
    fn new(profile: &Profile, len: usize, key_bytes: usize, tile: usize, capacity: usize) -> Self {
        if len <= capacity {
            return Self { rounds: 0, segments: 0, tiles: 0, bins: 0, jobs: 1 };
        }
        let (key_bits, (digit_bits, long_bits)) =
            (8 * key_bytes, digit_bits(profile, key_bytes, capacity));
        // Each round settles a digit, but for one that only finds which bits vary.
        let rounds = key_bits.div_ceil(digit_bits) + usize::from(key_bits > digit_bits);
        // Segments are longer than `capacity`, and a single round has only the first. Short keys are split once at most.
        let long_runs = if rounds > 1 { len / capacity } else { 1 };
        let segments = if key_bytes <= 2 { long_runs.min(2 << digit_bits) } else { long_runs };
        let bins = (long_runs.min(2 * segments) << digit_bits).max(2 << long_bits);
        // Two neighbouring jobs exceed `capacity` together, unless a segment's edge parts them.
        let jobs = 2 * long_runs + 2 * rounds * segments + 1;
        Self { rounds, segments, tiles: len / tile + segments, bins, jobs }
    }
}
