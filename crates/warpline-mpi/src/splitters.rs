//! Finds where to cut the ranks' sorted pieces, so that each rank gets an equal share of the whole order.
//!
//! Rows are ordered by key, then by rank, then by position, so equal keys divide like any others. Each cut
//! lies in a window of that order. A round draws random rows from each window, counts the rows before them
//! on all ranks, and so narrows it about 16 times. No rank sends or gets more than a few numbers for each rank.

use std::cmp::Ordering;
use std::hash::{DefaultHasher, Hash, Hasher};

use warpline::prelude::*;

use crate::Result;
use crate::cluster::{Call, SPLIT};

/// The rows that a round draws from a window.
const DRAWS: usize = 32;

/// A cut may miss its place by one such part of a share.
const TOLERANCE: usize = 200;

/// The rows before some point of the order.
#[derive(Clone, Copy)]
struct Prefix {
    here: usize,
    everywhere: usize,
}

struct Window {
    target: usize,
    start: Prefix,
    end: Prefix,
}

impl Window {
    /// The cut on this rank, if an end is near enough.
    fn cut(&self, slack: usize) -> Option<usize> {
        let is_near = |end: &Prefix| end.everywhere.abs_diff(self.target) <= slack;
        [self.start, self.end].into_iter().find(is_near).map(|end| end.here)
    }

    fn narrow(&mut self, before: Prefix, is_here: bool) {
        if (self.start.everywhere..self.target).contains(&before.everywhere) {
            let here = before.here + usize::from(is_here);
            self.start = Prefix { here, everywhere: before.everywhere + 1 };
        } else if (self.target..self.end.everywhere).contains(&before.everywhere) {
            self.end = before;
        }
    }
}

/// The positions in `keys` at which the ranks' shares begin, and then the end. All have `total` keys together.
pub(crate) fn cuts<K: Ordered>(
    call: &Call<'_>,
    keys: &DeviceSlice<K>,
    total: usize,
) -> Result<Vec<usize>> {
    let (wire, rank, size) = (&call.cluster.wire, call.cluster.rank(), call.cluster.size());
    let slack = total / size / TOLERANCE;
    let whole = |share: usize| Window {
        target: total / size * share + (total % size).min(share),
        start: Prefix { here: 0, everywhere: 0 },
        end: Prefix { here: keys.len(), everywhere: total },
    };
    let mut windows = Vec::from_iter((0..=size).map(whole));
    for round in 0usize.. {
        let mut open =
            Vec::from_iter(windows.iter_mut().filter(|window| window.cut(slack).is_none()));
        if open.is_empty() {
            break;
        }
        // Each rank makes the same draws, and keeps those that fall in its own part of the window.
        let widths = Vec::from_iter(open.iter().map(|window| window.end.here - window.start.here));
        let mut own = Vec::new();
        for (index, (window, earlier)) in open.iter().zip(wire.sums_before(&widths)).enumerate() {
            let width = window.end.everywhere - window.start.everywhere;
            let draws = (0..DRAWS)
                .flat_map(|draw| (random([round, index, draw]) % width).checked_sub(earlier));
            own.extend(
                draws.filter(|&at| at < widths[index]).map(|at| (index, window.start.here + at)),
            );
        }
        let (drawn, lens) = call.gather(SPLIT, look_up(keys, &own))?;
        let owners =
            Vec::from_iter((0..size).flat_map(|owner| std::iter::repeat_n(owner, lens[owner])));
        let here = call.step(SPLIT, count_before(keys, &drawn, &owners, rank))?;
        for (draw, everywhere) in wire.sums(&here).into_iter().enumerate() {
            open[drawn[draw].1]
                .narrow(Prefix { here: here[draw], everywhere }, owners[draw] == rank);
        }
    }
    Ok(windows.iter().flat_map(|window| window.cut(slack)).collect())
}

fn random(seed: [usize; 3]) -> usize {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    hasher.finish() as usize
}

/// A row's key, its window, and its position on its own rank.
type Draw<K> = (K, usize, usize);

fn look_up<K: Ordered>(
    keys: &DeviceSlice<K>,
    rows: &[(usize, usize)],
) -> warpline::Result<Vec<Draw<K>>> {
    let with_key = func!(|(window, at): (usize, usize)| (keys[at], window, at));
    keys.queue().upload(rows)?.iter().map(with_key).collect()?.to_vec()
}

/// How many of this rank's rows come before each that was drawn.
fn count_before<K: Ordered>(
    keys: &DeviceSlice<K>,
    drawn: &[Draw<K>],
    owners: &[usize],
    rank: usize,
) -> warpline::Result<Vec<usize>> {
    // An equal key comes first if its rank does.
    let queries = drawn.iter().zip(owners).map(|(draw, owner)| (draw.0, rank.cmp(owner)));
    let queries = keys.queue().upload(&Vec::from_iter(queries))?;
    let order = func!(|key: K, (drawn, tie): (K, Ordering)| key.total_cmp(&drawn).then(tie));
    let bounds = keys.lower_bounds_by(queries.iter(), order)?.to_vec()?;
    let count = |draw: usize| if owners[draw] == rank { drawn[draw].2 } else { bounds[draw] };
    Ok((0..drawn.len()).map(count).collect())
}
