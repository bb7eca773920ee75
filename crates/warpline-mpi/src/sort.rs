//! Sorts each piece, cuts it into the ranks' shares, and merges those as they arrive.

use warpline::prelude::*;

use crate::cluster::{Call, EXCHANGE, LOCAL};
use crate::link::Rows;
use crate::splitters::cuts;
use crate::{Cluster, Result};

impl Cluster {
    /// Sorts the keys of all ranks, so that rank 0 has the least. Floats go as `total_cmp` has them.
    ///
    /// Whatever the keys and their old pieces were, each new piece is within 1% and one key of an equal
    /// share. Beside the old piece, a rank needs room for two shares, or for the sort of its piece. After an
    /// error each rank has its own keys, perhaps sorted, unless its driver has failed.
    pub fn sort<K: Ordered>(&self, keys: &mut DeviceVec<K>) -> Result<()> {
        let call = self.call::<K>("sort", 0);
        let (_, lens) = call.step_with_len(LOCAL, keys.sort(), |()| keys.len())?;
        if self.size() > 1 {
            let cuts = cuts(&call, keys, lens.iter().sum())?;
            *keys = merged(&call, &**keys, &cuts, |a, b| a.merge(b))?;
        }
        Ok(())
    }

    /// As [`sort`](Self::sort), and moves each of `values` with its key. Stable: equal keys stay in the
    /// order of their ranks and positions.
    pub fn sort_pairs<K: Ordered, V: Element>(
        &self,
        keys: &mut DeviceVec<K>,
        values: &mut DeviceVec<V>,
    ) -> Result<()> {
        let call = self.call::<(K, V)>("sort_pairs", 0);
        let (_, lens) = call.step_with_len(LOCAL, keys.sort_pairs(values), |()| keys.len())?;
        if self.size() > 1 {
            let cuts = cuts(&call, keys, lens.iter().sum())?;
            let merge = |a: &(DeviceVec<K>, DeviceVec<V>), b: &(DeviceVec<K>, DeviceVec<V>)| {
                a.0.merge_pairs(&a.1, &b.0, &b.1)
            };
            (*keys, *values) = merged(&call, (&**keys, &**values), &cuts, merge)?;
        }
        Ok(())
    }
}

/// The merge of what the ranks have for this one. `merge` puts the ties of its first argument first.
fn merged<R: Rows>(
    call: &Call<'_>,
    rows: R,
    cuts: &[usize],
    merge: impl Fn(&R::Owned, &R::Owned) -> warpline::Result<R::Owned>,
) -> Result<R::Owned> {
    // The parts of the ranks up to this one, and of those above it, each arrive from the highest down. Two
    // runs are merged once they are of as many parts, so a row takes part in few merges.
    let mut stacks: [Vec<(usize, R::Owned)>; 2] = Default::default();
    call.exchange(rows, cuts, &call.announce(cuts), |from, part| {
        let (stack, mut run) = (&mut stacks[usize::from(from > call.cluster.rank())], (1, part));
        while let Some((parts, higher)) = stack.pop_if(|higher| higher.0 == run.0) {
            run = (2 * parts, merge(&run.1, &higher)?);
        }
        stack.push(run);
        Ok(())
    })?;
    let mut runs = stacks.into_iter().flat_map(|stack| stack.into_iter().rev()).map(|(_, run)| run);
    let lowest = runs.next().expect("this rank's own part is there");
    call.step(EXCHANGE, runs.try_fold(lowest, |lower, higher| merge(&lower, &higher)))
}
