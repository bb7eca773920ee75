//! Launches the kernel in which a lane takes each short segment.

use super::{Cuts, Picked, declare_order};
use crate::Result;
use crate::element::{Layout, Scalar};
use crate::iter::Reader;
use crate::primitives::shared::{KeyOrder, fit_lanes, new_unit};
use crate::primitives::tuning::{TOP_LANE_STEPS, TOP_SHORT_LANES};
use crate::runtime::{Bindings, Blueprint, Dispatch, Entry, Profile, ProgramKey, Region};

/// A lane holds at most so many keys.
const MAX_SLOTS: usize = 32;

/// Values of k that round up to the same multiple of this share a program.
const SLOTS_STEP: usize = 4;

/// The keys that a lane holds in order to find `k`.
pub(super) fn slots(k: usize) -> usize {
    k.next_multiple_of(SLOTS_STEP)
}

/// The longest segment in which a lane should find `k` keys, if it can. That is at least `k`, which is not 0.
pub(super) fn longest(profile: &Profile, k: usize) -> Option<usize> {
    (k <= MAX_SLOTS).then(|| TOP_LANE_STEPS.get(profile) / slots(k)).filter(|&longest| longest >= k)
}

#[derive(Clone, Copy, Hash)]
struct Variant {
    key_bytes: usize,
    slots: usize,
}

impl Variant {
    fn generate(self, profile: &Profile) -> Result<Blueprint> {
        let (Self { key_bytes, slots }, mut unit) = (self, new_unit(profile));
        unit.may_overlap = true;
        declare_order(&mut unit, key_bytes);
        let local_bytes = |lanes: usize| (lanes * slots * 33 / 32) * (key_bytes.max(4) + 4) + 16;
        let lanes =
            fit_lanes(profile, TOP_SHORT_LANES.lanes(profile), profile.local_bytes, local_bytes)?;
        let pack = (32 / key_bytes).min(8);
        Reader::declare_pack(&mut unit, "Pack", &Layout::Scalar(Scalar::Unsigned(key_bytes)), pack);
        for (name, value) in [("LANES", lanes), ("SLOTS", slots), ("PACK", pack)] {
            unit.define(name, value);
        }
        unit.append(include_str!("cuts.h"));
        unit.append(include_str!("lanes.cl"));
        let entry = Entry { name: "pick_by_lanes", lanes, tile: lanes, local_bytes: 0 };
        unit.into_blueprint(profile, vec![entry])
    }
}

/// Fills each segment's part of `picked`, from its first `most` keys.
///
/// # Safety
///
/// The keys are numbers of the order's width, and `picked` has room for the segments' results. `most` is what
/// [`longest`] gives for their `k`.
pub(super) unsafe fn launch(
    dispatch: &mut Dispatch<'_>,
    (keys, order): (Region<'_>, KeyOrder),
    cuts: Cuts<'_>,
    [k, most]: [usize; 2],
    picked: &Picked,
) -> Result<()> {
    let variant = Variant { key_bytes: order.bytes, slots: slots(k) };
    let program = dispatch
        .program(ProgramKey::new::<(), _>(&variant), &|profile| variant.generate(profile))?;
    let mut args = Bindings::new();
    cuts.bind(args.region(keys), k, picked);
    order.bind(args.buffer(&picked.values).buffer(&picked.indices).size(most));
    let groups = cuts.lengths().count.div_ceil(program.entries()[0].tile);
    // SAFETY: the offsets are good, and no segment has more results than a lane has slots, or than it reads keys.
    unsafe { dispatch.launch(&program, 0, groups, &args, &Bindings::default()) }
}
