//! Fits the tile of `rank.h` to a device.

use std::alloc;

use super::{KeyOrder, declare_values, fit_lanes};
use crate::Result;
use crate::lang::Unit;
use crate::primitives::tuning::{Knob, PAIRS_DIGIT_BITS, PAIRS_TEAM};
use crate::runtime::{Entry, Profile};

/// What a stable radix sort moves, without its types.
#[derive(Clone, Copy)]
pub(in crate::primitives) struct Pairs {
    pub order: KeyOrder,
    pub value: alloc::Layout,
}

impl Pairs {
    pub fn new<V>(order: KeyOrder) -> Self {
        Self { order, value: alloc::Layout::new::<V>() }
    }

    /// Declares the keys, the values and `rank.h`, for a kernel whose `LARGE_LOCAL` block has a
    /// `RankLocal` and `more_bytes`.
    pub fn declare_tile(
        self,
        unit: &mut Unit,
        profile: &Profile,
        name: &'static str,
        [lanes, lane_bytes]: [Knob; 2],
        more_bytes: usize,
    ) -> Result<Entry> {
        let (key_bytes, value_bytes) = (self.order.bytes, self.value.size());
        let (digit_bits, warp) = (PAIRS_DIGIT_BITS.get(profile), profile.warp());
        // A bin has room for 16 marks.
        let marks = PAIRS_TEAM.get(profile).min(16);
        let team =
            |lanes: usize| if marks > 0 { marks.min(1 << lanes.trailing_zeros()) } else { warp };
        let local_bytes = |lanes: usize, items: usize| {
            let tile = lanes * items * (key_bytes + value_bytes);
            let bins = lanes / team(lanes) * (4 << digit_bits);
            let both = if marks > 0 { tile.max(bins) } else { tile + bins };
            both + (8 << digit_bits) + 4 * lanes / warp + more_bytes + 72
        };
        let room = profile.large_local_bytes;
        let most_items = (lane_bytes.get(profile) / (key_bytes.max(4) + value_bytes.max(4))).max(1);
        // Where memory is short, fewer lanes need fewer bins, and so hold a longer tile.
        let wanted = lanes.lanes(profile);
        let fits = |lanes: usize| {
            let most = most_items * if marks > 0 { 1 } else { (wanted / lanes).min(3) };
            (1..=most).rfind(|&items| local_bytes(lanes, items) <= room).unwrap_or(0)
        };
        let lanes = fit_lanes(profile, wanted, room, |lanes| local_bytes(lanes, 1))?;
        let fewer =
            [lanes / 4, lanes / 2].into_iter().filter(|&fewer| fewer > 0 && fewer % warp == 0);
        let lanes = fewer
            .chain([lanes])
            .max_by_key(|&lanes| (lanes * fits(lanes)).min(wanted * most_items))
            .unwrap_or(lanes);
        let items = fits(lanes);
        let local_bytes = local_bytes(lanes, items);

        declare_values(unit, self.value);
        self.order.declare(unit);
        unit.define("DIGIT_BITS", digit_bits);
        unit.define("LANES", lanes);
        unit.define("TEAM", team(lanes));
        unit.define("BY_MARKS", u8::from(marks > 0));
        unit.define("ITEMS", items);
        unit.append(include_str!("rank.h"));
        unit.append(&format!(
            "typedef char ranks_fit[sizeof(RankLocal) + {more_bytes} <= {local_bytes} ? 1 : -1];"
        ));
        Ok(Entry { name, lanes, tile: lanes * items, local_bytes })
    }
}
