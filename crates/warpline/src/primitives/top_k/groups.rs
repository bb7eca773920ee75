//! Launches the kernels in which a group takes each segment.

use std::sync::Arc;

use super::{Cuts, Picked, declare_order, entry_bytes};
use crate::Result;
use crate::primitives::offsets;
use crate::primitives::shared::{Input, KeyOrder, Shape, fit_lanes};
use crate::primitives::tuning::*;
use crate::runtime::{
    Bindings, Blueprint, Buffer, Dispatch, Entry, Lengths, Profile, Program, Region,
};

const MAXIMA: usize = 0;
const PICK: usize = 1;

/// The entries that a group holds for each lane. It can find half as many.
const PARTS: usize = 4;

/// The keys in a block, which also has four for each lane of a warp.
const LEAST_BLOCK: usize = 128;
const LARGEST_BLOCK: usize = 2048;
const BLOCKS_EACH: usize = 4;

/// The lanes of the groups that take short segments.
const SMALL_GROUPS: [usize; 2] = [32, 128];

/// The variant of a program.
#[derive(Clone, Copy, Hash)]
pub(super) struct Picker {
    key_bytes: usize,
    lanes: usize,
}

impl Picker {
    fn new(profile: &Profile, key_bytes: usize, lanes: usize) -> Result<Self> {
        let wanted = lanes.max(profile.warp()).min(TOP_LANES.lanes(profile));
        let bytes = |lanes| Self { key_bytes, lanes }.local_bytes();
        Ok(Self { key_bytes, lanes: fit_lanes(profile, wanted, profile.large_local_bytes, bytes)? })
    }

    /// The largest group, if that finds `k` keys.
    pub(super) fn large(profile: &Profile, key_bytes: usize, k: usize) -> Option<Self> {
        Self::new(profile, key_bytes, usize::MAX).ok().filter(|large| large.finds(k))
    }

    fn local_bytes(self) -> usize {
        PARTS * self.lanes * (entry_bytes(self.key_bytes) + 4) + 32
    }

    fn finds(self, k: usize) -> bool {
        k <= PARTS * self.lanes / 2
    }

    fn generate(self, profile: &Profile, keys: &Input<'_>) -> Result<Blueprint> {
        // The profile has fewer lanes now if the driver has refused the kernel so many.
        let fitted = Self::new(profile, self.key_bytes, self.lanes)?;
        let (lanes, local_bytes) = (fitted.lanes, fitted.local_bytes());
        let one = Shape { pack_bytes: 1, lane_bytes: 1, max_pack: 1, output: None };
        let mut unit = keys.declare(profile, &one, &[]).unit;
        unit.may_overlap = true;
        declare_order(&mut unit, self.key_bytes);
        let maxima_lanes = MAP_LANES.lanes(profile);
        for (name, value) in [
            ("LANES", lanes),
            ("RESIDENT", TOP_THREADS.groups(profile, lanes)),
            ("MAXIMA_LANES", maxima_lanes),
            ("BLOCKS_EACH", BLOCKS_EACH),
            ("PARTS", PARTS),
            ("LOADS", TOP_LOADS.get(profile).next_power_of_two().clamp(PARTS, 32)),
        ] {
            unit.define(name, value);
        }
        unit.append(offsets::SEARCH);
        unit.append(include_str!("entries.h"));
        unit.append(include_str!("cuts.h"));
        unit.append(include_str!("groups.cl"));
        unit.append(&format!(
            "typedef char entries_fit[sizeof(TopLocal) <= {local_bytes} ? 1 : -1];"
        ));
        let tile = maxima_lanes / profile.warp() * BLOCKS_EACH;
        let maxima = Entry { name: "find_maxima", lanes: maxima_lanes, tile, local_bytes: 0 };
        unit.into_blueprint(
            profile,
            vec![maxima, Entry { name: "pick_best", lanes, tile: 0, local_bytes }],
        )
    }

    /// The program, unless the driver gives it too few lanes to find `k` keys.
    fn program(
        self,
        dispatch: &Dispatch<'_>,
        keys: &Input<'_>,
        k: usize,
    ) -> Result<Option<Arc<Program>>> {
        let generate = |profile: &Profile| self.generate(profile, keys);
        let program = dispatch.program_with(keys.key.with(&self), &keys.captured, &generate)?;
        Ok(Self { lanes: program.entries()[PICK].lanes, ..self }.finds(k).then_some(program))
    }
}

/// The segments that one launch takes, by their lengths.
struct Share {
    program: Arc<Program>,
    /// Those up to this length are left to another.
    above: usize,
    most: usize,
}

/// The launches that find the best of the segments over some length, with their programs and their memory.
pub(super) struct Launches<'a> {
    keys: &'a Input<'a>,
    order: KeyOrder,
    cuts: Cuts<'a>,
    k: usize,
    shares: Vec<Share>,
    block: usize,
    /// A segment of this length is read by its blocks' maxima.
    blocks_from: usize,
    blocks: usize,
    maxima: Buffer,
}

impl<'a> Launches<'a> {
    /// For the segments that are longer than `above`. `None` if no group finds `k` keys.
    pub(super) fn new(
        dispatch: &Dispatch<'_>,
        (keys, order): (&'a Input<'a>, KeyOrder),
        cuts: Cuts<'a>,
        [k, above]: [usize; 2],
    ) -> Result<Option<Self>> {
        let (profile, Lengths { count, shortest, longest, .. }) =
            (dispatch.profile(), cuts.lengths());
        let Some(large) = Picker::large(profile, order.bytes, k) else { return Ok(None) };
        // Small groups take the short segments, if those may be enough to fill the device.
        // The least that takes a segment of the mean length is best.
        let reach = |small: &Picker| small.lanes * TOP_BY_FEW.get(profile);
        let small = (SMALL_GROUPS.into_iter())
            .filter_map(|lanes| Picker::new(profile, order.bytes, lanes).ok())
            .filter(|small| {
                small.finds(k) && count * small.lanes >= profile.units * large.lanes / 4
            })
            .min_by_key(|small| reach(small) < keys.len / count);
        let short = small.as_ref().map_or(0, reach).max(above);
        let mut shares = Vec::new();
        for (picker, above, most) in [(Some(large), short, keys.len), (small, above, short)] {
            let has_work = above < longest.min(most) && shortest <= most;
            let Some(picker) = picker.filter(|_| has_work) else { continue };
            let Some(program) = picker.program(dispatch, keys, k)? else { return Ok(None) };
            shares.push(Share { program, above, most });
        }

        // A segment's maxima, and its k best blocks, should be about as many keys.
        let least = LEAST_BLOCK.max(4 * profile.warp());
        let block = ((longest / k).isqrt() * 3 / 4).next_power_of_two().clamp(least, LARGEST_BLOCK);
        let blocks_from = (2 * (k + 1) * block).max(TOP_BLOCKS_FROM.get(profile));
        let blocks = if longest >= blocks_from { keys.len / block } else { 0 };
        let maxima = dispatch.scratch(blocks, order.bytes)?;
        Ok(Some(Self { keys, order, cuts, k, shares, block, blocks_from, blocks, maxima }))
    }

    /// For one segment whose best are probably found already. So no pass finds the maxima of its blocks.
    pub(super) fn into_reserve(self) -> Self {
        Self { blocks: 0, blocks_from: usize::MAX, ..self }
    }

    /// Fills the segments' parts of `picked`. With a `verdict`, which is a `u32`, only if that is not 0.
    ///
    /// # Safety
    ///
    /// The keys are numbers of the order's width, and the same whenever they are read. `picked` has room for the
    /// segments' results, and the call runs inside `with_inputs` for the keys and the cuts.
    pub(super) unsafe fn run(
        &self,
        dispatch: &mut Dispatch<'_>,
        picked: &Picked,
        verdict: Option<Region<'_>>,
    ) -> Result<()> {
        let (Self { keys, order, cuts, .. }, count) = (self, self.cuts.lengths().count);
        let shift = u64::from(self.block.ilog2());
        if let Some(Share { program, .. }) = self.shares.first() {
            let mut args = Bindings::new();
            order.bind(args.size(keys.len).buffer(&self.maxima).word(shift));
            let groups = self.blocks.div_ceil(program.entries()[MAXIMA].tile);
            // SAFETY: each whole block has a maximum.
            unsafe { dispatch.launch(program, MAXIMA, groups, &args, &keys.captured) }?;
        }
        for &Share { ref program, above, most } in &self.shares {
            // Among many shorter segments, a long one is found by a position in it.
            let stride = if keys.len < above * count { above } else { 0 };
            let mut args = Bindings::new();
            cuts.bind(&mut args, self.k, picked);
            args.region(verdict.unwrap_or(picked.indices.region(0)));
            args.buffer(&self.maxima).buffer(&picked.values).buffer(&picked.indices);
            args.word(shift).size(self.blocks_from);
            order.bind(args.size(above + 1).size(most).size(stride));
            let groups = if stride > 0 { keys.len.div_ceil(stride) } else { count };
            // SAFETY: the offsets are good, and one group takes each segment and writes its part of the results.
            unsafe { dispatch.launch(program, PICK, groups, &args, &keys.captured) }?;
        }
        Ok(())
    }
}
