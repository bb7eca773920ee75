//! Merges the ranks' best elements up a tree, and sends the result back down.

use warpline::prelude::*;

use crate::cluster::{EXCHANGE, LOCAL};
use crate::link::{Link, Rows};
use crate::{Cluster, Result};

type Best<T> = (DeviceVec<T>, DeviceVec<usize>);

impl Cluster {
    /// The `k` greatest elements of all ranks in descending order, and their indices in the whole vector.
    /// All, if there are fewer. Of equal elements the first are chosen, and come first. Every rank gets them.
    pub fn top_k<T: Ordered>(
        &self,
        piece: &DeviceSlice<T>,
        k: usize,
    ) -> Result<(DeviceVec<T>, DeviceVec<usize>)> {
        let (call, rank, size) = (self.call::<T>("top_k", k), self.rank(), self.size());
        let (mut best, lens) = call.step_with_len(LOCAL, piece.top_k(k), |_| piece.len())?;
        let start: usize = lens[..rank].iter().sum();
        // The length of the best of `count` ranks.
        let held =
            |first: usize, count: usize| lens[first..].iter().take(count).sum::<usize>().min(k);
        let prepared = (&*best.0, &*best.1).reserve(self, held(0, size));
        call.step(
            LOCAL,
            prepared.and_then(|()| best.1.map_in_place(func!(|at: usize| start + at))),
        )?;

        let link = |best: &Best<T>, peer, sent, received| {
            let sent = 0..sent;
            let mut link =
                Link { cluster: self, to: peer, sent, from: peer, received, meanwhile: None };
            // SAFETY: at each level the two ends of a branch make these calls, with the same length.
            unsafe { (&*best.0, &*best.1).swap(&mut link) }
        };
        let spans = || (0..size.next_power_of_two().ilog2()).map(|level| 1 << level);
        let is_parent = |span: usize| rank % (2 * span) == 0 && rank + span < size;
        let is_child = |span: usize| rank % (2 * span) == span;
        for span in spans() {
            let outcome = if is_parent(span) {
                let later = link(&best, rank + span, 0, held(rank + span, span));
                later.and_then(|later| better(&best, &later, k)).map(|better| best = better)
            } else if is_child(span) {
                link(&best, rank - span, held(rank, span), 0).map(drop)
            } else {
                Ok(())
            };
            call.step(EXCHANGE, outcome)?;
        }
        for span in spans().rev() {
            let outcome = if is_parent(span) {
                link(&best, rank + span, held(0, size), 0).map(drop)
            } else if is_child(span) {
                link(&best, rank - span, 0, held(0, size)).map(|all| best = all)
            } else {
                Ok(())
            };
            call.step(EXCHANGE, outcome)?;
        }
        Ok(best)
    }
}

fn better<T: Ordered>(earlier: &Best<T>, later: &Best<T>, k: usize) -> warpline::Result<Best<T>> {
    let descending = func!(|a: T, b: T| b.total_cmp(&a));
    let mut both = earlier.0.merge_pairs_by(&earlier.1, &later.0, &later.1, descending)?;
    both.0.truncate(k);
    both.1.truncate(k);
    Ok(both)
}
