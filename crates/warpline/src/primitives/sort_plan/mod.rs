//! Chooses how every sort is done. [`plan`] is a pure function, and launches nothing.
//!
//! A *radix sort* orders numbers by their bytes, or *digits*. So the first question is how a key becomes a number.
//! The first row that applies answers it. After `Words`, `Gather` and `Pack` the planner is asked again, for the
//! numbers that those make.
//!
//! | the call has | [`Plan`] | what happens |
//! |---|---|---|
//! | a comparison, or a key that is an enum with fields, is packed or has over 64 bytes | `Merge` | A merge sort compares the keys |
//! | segments, and 2^32 rows | `Merge` | |
//! | a key whose scalars take over 8 bytes | `Words`, but `Merge` below 5 million rows | A word of 64 bits is sorted, and then each run of ties by the next |
//! | values of over 16 bytes | `Gather` | Indices move with the keys, and the values are fetched at the end |
//! | a number, or on a device an aligned pair of 4-byte numbers | `Radix` | It is sorted as it is |
//! | any other tuple, array or struct | `Pack` | A copy of it is packed into one word |
//!
//! The second question is which engine sorts the numbers. A *pass* moves all rows by one digit, from the lowest
//! digit up, and takes the same time for any keys. A *round* splits them by one digit from the top down, until a
//! bucket is a *job*, which one group sorts in local memory. Rounds are faster unless the keys are skewed, but cost
//! more launches. The lengths here are for NVIDIA's GPUs, and `tuning.rs` has the others.
//!
//! | the rows are | how many | [`Engine`] |
//! |---|---|---|
//! | on the host | any | `Host` |
//! | in segments | at most 32 in each, if that is known and most are not far shorter | `Lanes` |
//! | | the same up to 1,024, for keys alone of up to 4 bytes | `Teams` |
//! | | any | `SegmentRounds` |
//! | keys alone | up to 1,024 | `FewKeys` |
//! | | up to 8,704 | `KeyJob` |
//! | | up to 14 million, of 4 bytes | `Passes` |
//! | | more integers of 4 bytes, with no bound | `KeyRoundsOrPasses` |
//! | | any | `KeyRounds` |
//! | keys with values, or an argsort | up to 8,704, with no bound | `PairJob` |
//! | | from 30 million with keys of 4 bytes and 64 KiB of local memory, or 16 million with keys of 8 | `PairRoundsOrPasses` |
//! | | any | `Passes` |
//!
//! The host never waits to see the keys. So where the choice depends on them, the engine's name has an `Or`: both
//! ways are launched, a sample on the device gives one of them all rows, and the other finds nothing to do.
//!
//! A bounded vector is planned for its capacity. `top_k` asks for the sort of what it has kept, and `sort_host` for
//! that of each piece. If `Words`, `Gather` or `Pack` finds too little memory, a merge sort takes over.
//!
//! On CUDA the passes may once take the place of an engine that is still being compiled (`radix_sort.rs`).
//!
//! Each plan is a `tracing` event of the target `warpline::plan`.

#[cfg(test)]
mod tests;

use std::alloc;

use super::shared::{KeyLayout, KeyOrder, Pairs};
use super::sort_keys::{self, KeyRounds};
use super::sort_pairs::Passes;
use super::sort_segments::{MAX_SEGMENTED_ROWS, Rounds, Teams};
use super::tuning::*;
use crate::Queue;
use crate::runtime::{Lengths, Profile, is_rehearsal};

/// Larger values are better left in place, and gathered once by their sorted indices.
pub(crate) const MAX_CARRIED_BYTES: usize = 16;

/// As `WIDE_KEYS_FROM`.
const WIDE_KEYS_ON_HOST: usize = 20_000;

/// A tile of `Lanes` has room for segments of the greatest length. Those of under this share of it would leave it
/// too empty.
const LEAST_SHARE: usize = 4;

/// The same for `Teams`, whose room is a power of two and costs as much whether it is used or not.
const LEAST_TEAM_SHARE: usize = 2;

/// All that a choice depends on, apart from the device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub key: KeyLayout,
    /// What moves with each key, which may have no size. `None` for an argsort, whose values the sort makes.
    pub value: Option<alloc::Layout>,
    pub len: usize,
    pub extent: Extent,
}

/// Which of the rows are sorted together.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Extent {
    All,
    /// A number of them from the start, which only the device knows.
    Bounded,
    /// Each segment's. Their lengths may be known.
    Segments(Option<Lengths>),
}

/// See the module's first table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Plan {
    Merge,
    Words,
    Gather,
    Pack,
    Radix(Engine, KeyOrder),
}

/// See the module's second table.
///
/// With `long`, the passes have the tiles that suit a full device. With `counts_ahead`, the first round counts the
/// second digit too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Engine {
    Host,
    /// A lane sorts each segment, of at `most` so many rows.
    Lanes {
        most: usize,
    },
    /// Some lanes of a warp sort each segment, and have `room` for so many keys.
    Teams {
        room: usize,
    },
    SegmentRounds,
    FewKeys,
    KeyJob,
    KeyRounds {
        counts_ahead: bool,
    },
    /// The passes win if the sample finds long buckets after so many `digits`.
    KeyRoundsOrPasses {
        counts_ahead: bool,
        long: bool,
        digits: usize,
    },
    PairJob,
    PairRoundsOrPasses {
        long: bool,
    },
    Passes {
        long: bool,
    },
}

impl Engine {
    /// Whether its passes are the `long` ones, if it has any.
    pub(super) fn has_long_passes(self) -> Option<bool> {
        match self {
            Self::Passes { long }
            | Self::KeyRoundsOrPasses { long, .. }
            | Self::PairRoundsOrPasses { long } => Some(long),
            _ => None,
        }
    }
}

impl Request {
    pub(crate) fn plan_for(self, queue: &Queue) -> Plan {
        let plan = plan(self, queue.dispatch().map(|dispatch| dispatch.profile()));
        if !is_rehearsal() {
            tracing::debug!(target: "warpline::plan", len = self.len, ?plan, "sort");
        }
        plan
    }
}

/// The host has no profile.
fn plan(request: Request, profile: Option<&Profile>) -> Plan {
    let Request { key, value, len, extent } = request;
    let least_wide = profile.map_or(WIDE_KEYS_ON_HOST, |profile| WIDE_KEYS_FROM.get(profile));
    let has_narrow_indices = len <= MAX_SEGMENTED_ROWS;
    let makes_indices = profile.is_some() && has_narrow_indices && matches!(extent, Extent::All);
    let gathers = value.map_or(!makes_indices, |value| value.size() > MAX_CARRIED_BYTES);
    match (key, profile) {
        (KeyLayout::Opaque, _) => Plan::Merge,
        _ if matches!(extent, Extent::Segments(_)) && !has_narrow_indices => Plan::Merge,
        (KeyLayout::Words, _) if len >= least_wide && has_narrow_indices => Plan::Words,
        (KeyLayout::Words, _) => Plan::Merge,
        _ if gathers => Plan::Gather,
        (KeyLayout::Number(order), None) => Plan::Radix(Engine::Host, order),
        (KeyLayout::Number(order) | KeyLayout::Halves(order), Some(profile)) => {
            let pairs = Pairs::new(order, value);
            let engine = match extent {
                Extent::Segments(lengths) => for_segments(profile, pairs, lengths),
                _ if pairs.is_bare() => for_keys(profile, pairs, len, extent),
                _ => for_pairs(profile, pairs, len, extent),
            };
            Plan::Radix(engine, order)
        }
        (KeyLayout::Halves(_) | KeyLayout::Word, _) => Plan::Pack,
    }
}

fn for_segments(profile: &Profile, pairs: Pairs, lengths: Option<Lengths>) -> Engine {
    let Some(Lengths { count, total, longest, .. }) = lengths else { return Engine::SegmentRounds };
    let (room, most) = (longest.next_power_of_two(), TEAMS_UP_TO.get(profile));
    let suits_teams =
        pairs.is_bare() && pairs.order.bytes <= 4 && profile.warp() >= Teams::LEAST_TEAM;
    if longest <= 32 && count * longest <= LEAST_SHARE * total {
        Engine::Lanes { most: room.max(8) }
    } else if suits_teams
        && (64..=most.min(Teams::MOST_EACH * profile.warp())).contains(&room)
        && count * room <= LEAST_TEAM_SHARE * total
    {
        Engine::Teams { room }
    } else {
        Engine::SegmentRounds
    }
}

fn for_keys(profile: &Profile, pairs: Pairs, len: usize, extent: Extent) -> Engine {
    if len <= sort_keys::few_keys(profile) {
        return Engine::FewKeys;
    }
    let rounds = KeyRounds::new(profile, pairs.order, len);
    let [capacity, counters] = rounds.capacity_and_counters(profile);
    if len <= capacity {
        return Engine::KeyJob;
    }
    // Evenly spread keys must leave a job in each of the finer counters.
    let counts_ahead = (KEYS_AHEAD_FROM.get(profile)..counters * capacity).contains(&len);
    let long = rounds.has_passes(profile) && has_long_tiles(profile, pairs, len);
    let digits = if len < KEYS_THIRD_ROUND.get(profile) { 2 } else { 3 };
    // Short tiles are no faster than four rounds.
    let may_win = (digits == 2 || long) && len <= MAX_SEGMENTED_ROWS;
    if rounds.has_passes(profile) && len < KEYS_BY_PASSES.get(profile) {
        Engine::Passes { long }
    } else if rounds.has_sample(profile) && may_win && matches!(extent, Extent::All) {
        Engine::KeyRoundsOrPasses { counts_ahead, long, digits }
    } else {
        Engine::KeyRounds { counts_ahead }
    }
}

fn for_pairs(profile: &Profile, pairs: Pairs, len: usize, extent: Extent) -> Engine {
    let capacity = Rounds::new(pairs).planned_capacity(profile);
    if capacity.is_some_and(|most| len <= most) && matches!(extent, Extent::All) {
        return Engine::PairJob;
    }
    let rounds_from = match pairs.order.bytes {
        4 if profile.large_local_bytes >= ROUNDS_NARROW_ROOM.get(profile) => {
            ROUNDS_FROM_NARROW.get(profile)
        }
        8 => ROUNDS_FROM.get(profile),
        _ => usize::MAX,
    };
    let long = has_long_tiles(profile, pairs, len);
    if capacity.is_some_and(|most| len > most) && (rounds_from..=MAX_SEGMENTED_ROWS).contains(&len)
    {
        Engine::PairRoundsOrPasses { long }
    } else {
        Engine::Passes { long }
    }
}

/// Their longer writes are faster, given enough tiles for each multiprocessor.
fn has_long_tiles(profile: &Profile, pairs: Pairs, len: usize) -> bool {
    let least = PAIRS_LONG_FROM.get(profile) * profile.units;
    let mover = Passes::long(profile, pairs).and_then(|passes| passes.mover(profile).ok());
    mover.is_some_and(|mover| len / mover.tile >= least)
}
