//! Says where each segment's keys and results lie.

use super::Picked;
use crate::DeviceSlice;
use crate::primitives::offsets::Offsets;
use crate::runtime::{Bindings, Lengths};

/// The segments whose keys compete, and where the results of each start.
#[derive(Clone, Copy)]
pub(crate) enum Cuts<'a> {
    /// So many rows of one length, which is at least k. An index counts from the start of its row.
    Rows([usize; 2]),
    /// Good offsets of known lengths. `starts`, on the keys' queue, has the running sums of the lengths up to k, and
    /// the last of those is `total`.
    Offsets { offsets: Offsets<'a>, starts: &'a DeviceSlice<usize>, total: usize },
}

impl<'a> Cuts<'a> {
    pub(crate) fn lengths(self) -> Lengths {
        match self {
            Self::Rows([count, len]) => Lengths::even(count, len),
            Self::Offsets { offsets, .. } => offsets.lengths.expect("the lengths are known"),
        }
    }

    pub(super) fn results(self, k: usize) -> usize {
        match self {
            Self::Rows([count, _]) => count * k,
            Self::Offsets { total, .. } => total,
        }
    }

    /// Binds the `CUT_PARAMS` of `cuts.h`.
    pub(super) fn bind(self, args: &mut Bindings<'a>, k: usize, picked: &'a Picked) {
        let [offsets, starts] = match self {
            Self::Rows(_) => [picked.indices.region(0); 2],
            Self::Offsets { offsets, starts, .. } => [offsets.region, starts.region()],
        };
        let Lengths { count, longest, .. } = self.lengths();
        args.region(offsets).region(starts).size(count).size(longest).size(k);
    }
}
