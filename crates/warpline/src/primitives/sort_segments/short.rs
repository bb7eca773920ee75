//! Sorts segments that are all known to be very short, in one launch and with no lists.

use std::any::TypeId;

use crate::Result;
use crate::primitives::offsets::Offsets;
use crate::primitives::shared::{KeyOrder, Pairs, Rows, declare_values, new_unit};
use crate::primitives::tuning::{SHORT_BYTES, SHORT_LANES, SHORT_THREADS, SHORT_UP_TO};
use crate::runtime::{Bindings, Blueprint, Entry, Profile, Session};

/// A tile has room for segments of the greatest length. Those of under this share of it would leave it
/// too empty.
const LEAST_SHARE: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Short {
    pairs: Pairs,
    /// The rows that a lane can hold.
    most: usize,
    key: TypeId,
}

impl Short {
    /// `None` unless the segments suit it.
    pub(super) fn new<V: 'static>(
        order: KeyOrder,
        offsets: Offsets<'_>,
        profile: &Profile,
    ) -> Option<Self> {
        let lengths = offsets.lengths.filter(|_| offsets.bound.is_none())?;
        if lengths.longest > SHORT_UP_TO.get(profile)
            || lengths.count * lengths.longest > LEAST_SHARE * lengths.total
        {
            return None;
        }
        let (most, key) = match lengths.longest {
            ..=8 => (8, order.variant::<([Self; 8], V)>()),
            9..=16 => (16, order.variant::<([Self; 16], V)>()),
            17..=32 => (32, order.variant::<([Self; 32], V)>()),
            _ => return None,
        };
        Some(Self { pairs: Pairs::new::<V>(order), most, key })
    }

    fn draw(self, profile: &Profile) -> Result<Blueprint> {
        let (Pairs { order, value }, lanes) = (self.pairs, SHORT_LANES.lanes(profile));
        let row_bytes = order.bytes + value.size() + if value.size() > 0 { 2 } else { 0 };
        let fitting = (profile.large_local_bytes - 256) * 15 / 16 / (lanes * row_bytes);
        let items = SHORT_BYTES.get(profile) / (order.bytes.max(4) + value.size());
        let items = items.min(fitting).max(self.most.div_ceil(lanes));
        let tile = lanes * items;
        let local_bytes = (tile + tile / 16) * row_bytes + 64;

        let mut unit = new_unit(profile);
        unit.may_overlap = true;
        declare_values(&mut unit, value);
        order.declare(&mut unit);
        unit.define("LANES", lanes);
        unit.define("ITEMS", items);
        unit.define("MOST", self.most);
        unit.define(
            "RESIDENT",
            SHORT_THREADS.groups(profile, lanes * (self.most * order.bytes).div_ceil(64)),
        );
        unit.append(include_str!("short.cl"));
        unit.append(&format!(
            "typedef char rows_fit[sizeof(ShortLocal) <= {local_bytes} ? 1 : -1];"
        ));
        unit.into_blueprint(profile, vec![Entry { name: "sort_short", lanes, tile, local_bytes }])
    }

    pub(super) fn launch(
        self,
        mut session: Session<'_>,
        rows: Rows<'_>,
        offsets: Offsets<'_>,
    ) -> Result<()> {
        if offsets.longest() < 2 {
            return Ok(());
        }
        let program = session.program(self.key, &|profile| self.draw(profile))?;
        let each = program.entries()[0].tile / offsets.longest();
        let mut args = Bindings::new();
        args.region(rows.keys).region(rows.values).region(offsets.region).size(each);
        self.pairs.order.bind(&mut args);
        let groups = offsets.segments().div_ceil(each);
        // SAFETY: the offsets are good, so a group's segments fit its tile and are its own.
        unsafe { session.launch(&program, 0, groups, &args, &Bindings::default()) }
    }
}
