//! Sends each rank its part of every other's rows.

use crate::Result;
use crate::cluster::{Call, EXCHANGE, SPLIT};
use crate::link::{Link, Rows};

impl Call<'_> {
    /// Rank `r` is to get the rows from `cuts[r]` to `cuts[r + 1]`. Returns how many each has for this one.
    /// A step must come just before.
    pub(crate) fn announce(&self, cuts: &[usize]) -> Vec<usize> {
        self.cluster.wire.transpose(&Vec::from_iter(cuts.windows(2).map(|cut| cut[1] - cut[0])))
    }

    /// Hands `take` each rank's part, with that rank: this one's first, then the others' downwards and round.
    /// What it queues runs while the next part travels.
    pub(crate) fn exchange<R: Rows>(
        &self,
        rows: R,
        cuts: &[usize],
        incoming: &[usize],
        mut take: impl FnMut(usize, R::Owned) -> warpline::Result<()>,
    ) -> Result<()> {
        let (cluster, rank, size) = (self.cluster, self.cluster.rank(), self.cluster.size());
        let longest = incoming.iter().fold(rows.count(), |longest, &len| longest.max(len));
        self.step(SPLIT, rows.reserve(cluster, longest))?;

        let mut last = Some((rank, rows.copy_of(cuts[rank]..cuts[rank + 1])));
        let mut outcome = Ok(());
        let mut settle = |last: &mut Option<(usize, warpline::Result<R::Owned>)>| {
            if let Some((from, part)) = last.take().filter(|_| outcome.is_ok()) {
                outcome = part.and_then(|part| take(from, part));
            }
        };
        // In each round every rank sends to one and receives from one, so that none is crowded.
        for distance in 1..size {
            let (to, from) = ((rank + distance) % size, (rank + size - distance) % size);
            let (sent, received) = (cuts[to]..cuts[to + 1], incoming[from]);
            let meanwhile: Option<&mut dyn FnMut()> = Some(&mut || settle(&mut last));
            // SAFETY: all ranks are in this round, with the lengths that they have announced.
            let part =
                unsafe { rows.swap(&mut Link { cluster, to, sent, from, received, meanwhile }) };
            last = Some((from, part));
        }
        settle(&mut last);
        self.step(EXCHANGE, outcome)
    }
}
