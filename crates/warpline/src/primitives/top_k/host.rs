//! Finds the best keys of each segment in one pass over it.

use std::cmp::Ordering;
use std::ops::Range;

use super::{Cuts, Picked};
use crate::iter::Dense;
use crate::lang::host_fault;
use crate::primitives::shared::host::{chunk_len, each_task};
use crate::runtime::{Lengths, Shared};
use crate::{Ordered, Queue, Result};

/// So many keys are tested at once, with no branch, since most such blocks have none of interest.
const BLOCK: usize = 32;

/// Where the keys and the results of each segment are.
pub(super) struct Places<'a, K> {
    /// The offsets and the results' starts, unless the segments are rows.
    lists: Option<[&'a [usize]; 2]>,
    lengths: Lengths,
    k: usize,
    values: Shared<K>,
    indices: Shared<usize>,
}

impl<'a, K> Places<'a, K> {
    /// # Safety
    ///
    /// All memory is on the host.
    pub(super) unsafe fn new(
        queue: &Queue,
        cuts: Cuts<'a>,
        k: usize,
        picked: &Picked,
    ) -> Result<Self> {
        let lists = match cuts {
            Cuts::Rows(_) => None,
            Cuts::Offsets { offsets, starts, .. } => {
                // SAFETY: the caller's promise.
                Some([
                    unsafe { offsets.on_host(queue) }?,
                    starts.on_host().expect("they are on the host"),
                ])
            }
        };
        let (values, indices) =
            (picked.values.region(picked.len), picked.indices.region(picked.len));
        let (values, indices) = (Shared(values.host_ptr()), Shared(indices.host_ptr()));
        Ok(Self { lists, lengths: cuts.lengths(), k, values, indices })
    }

    /// A segment's positions, the place of its first result, and the position that has the index 0.
    fn of(&self, segment: usize) -> (Range<usize>, usize, usize) {
        let len = self.lengths.longest;
        match self.lists {
            Some([offsets, starts]) => (offsets[segment]..offsets[segment + 1], starts[segment], 0),
            None => (segment * len..(segment + 1) * len, segment * self.k, segment * len),
        }
    }
}

/// Evaluates each position once.
///
/// # Safety
///
/// All memory is on the host, and the places are good for the keys. Nothing else uses the results.
pub(super) unsafe fn top<K: Ordered>(
    keys: &impl Dense<Yield = K>,
    places: &Places<'_, K>,
    least: bool,
) -> Result<()> {
    // SAFETY: the caller's promise.
    let key = |position| unsafe { keys.produce(position) }.unwrap_or(K::__ZERO);
    let (Lengths { count, total, .. }, k) = (places.lengths, places.k);
    let each = (chunk_len(total) / total.div_ceil(count).max(1)).max(1);
    let write_best = |segment: usize, list: &mut Vec<(K, usize)>| {
        let (positions, start, origin) = places.of(segment);
        match least {
            false => best_of(key, positions, k, K::total_cmp, list),
            true => best_of(key, positions, k, |a, b| b.total_cmp(a), list),
        }
        for (place, &(key, position)) in (start..).zip(&*list) {
            // SAFETY: each segment writes its own part of the results.
            unsafe {
                places.values.at(place).write(key);
                places.indices.at(place).write(position - origin);
            }
        }
    };
    each_task(count.div_ceil(each), &|task| {
        let mut list = Vec::new();
        host_fault::catch(|| {
            (task * each..count.min((task + 1) * each)).for_each(|at| write_best(at, &mut list))
        })
    })
}

/// Gathers the keys that beat the last of the best so far, and drops the worse half now and then.
fn best_of<K: Ordered>(
    key: impl Fn(usize) -> K,
    positions: Range<usize>,
    k: usize,
    cmp: impl Fn(&K, &K) -> Ordering,
    list: &mut Vec<(K, usize)>,
) {
    let best_first = |a: &(K, usize), b: &(K, usize)| cmp(&b.0, &a.0).then(a.1.cmp(&b.1));
    let (mut least, mut block) = (None, [K::__ZERO; BLOCK]);
    list.clear();
    for first in positions.clone().step_by(BLOCK) {
        let block = &mut block[..BLOCK.min(positions.end - first)];
        (first..).zip(&mut *block).for_each(|(position, slot)| *slot = key(position));
        let has_better =
            |least| block.iter().fold(false, |found, key| found | cmp(key, &least).is_gt());
        if !least.is_none_or(has_better) {
            continue;
        }
        for (position, key) in (first..).zip(&*block) {
            if least.is_none_or(|least| cmp(key, &least).is_gt()) {
                list.push((*key, position));
                if list.len() / 2 == k {
                    least = Some(list.select_nth_unstable_by(k - 1, best_first).1.0);
                    list.truncate(k);
                }
            }
        }
    }
    list.sort_unstable_by(best_first);
    list.truncate(k);
}
