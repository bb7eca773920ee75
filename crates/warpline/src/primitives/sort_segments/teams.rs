//! Sorts segments of keys alone that are all known to fit a warp's registers, in one launch and with no lists.

use crate::Result;
use crate::primitives::offsets::Offsets;
use crate::primitives::shared::{KeyOrder, declare_network, fit_lanes, new_unit};
use crate::primitives::tuning::{TEAMS_LANES, TEAMS_THREADS};
use crate::runtime::{Bindings, Blueprint, Dispatch, Entry, Profile, ProgramKey, Region};

/// The variant of a program.
#[derive(Clone, Copy, Hash)]
pub(in crate::primitives) struct Teams {
    /// For keys of up to 4 bytes.
    pub order: KeyOrder,
    /// The keys that a team holds: a power of two from 64, up to `MOST_EACH` for each lane of a warp.
    pub room: usize,
}

impl Teams {
    /// The most keys that a lane holds.
    pub const MOST_EACH: usize = 32;

    /// Fewer lanes would use too little of each sector that they load and store.
    pub const LEAST_TEAM: usize = 4;

    fn generate(self, profile: &Profile) -> Result<Blueprint> {
        let each = (self.room / Self::LEAST_TEAM).min(Self::MOST_EACH);
        let team = self.room / each;
        let (mut unit, local_bytes) = (new_unit(profile), |lanes| lanes * (each + 1) * 4);
        let lanes =
            fit_lanes(profile, TEAMS_LANES.lanes(profile), profile.local_bytes, local_bytes)?;
        unit.may_overlap = true;
        self.order.declare(&mut unit);
        declare_network(&mut unit, each);
        unit.define("LANES", lanes);
        unit.define("RESIDENT", TEAMS_THREADS.groups(profile, lanes));
        unit.define("TEAM", team);
        unit.define("EACH", each);
        unit.define("LOG_EACH", each.ilog2());
        unit.append(include_str!("teams.cl"));
        let entry = Entry { name: "sort_by_teams", lanes, tile: lanes / team, local_bytes: 0 };
        unit.into_blueprint(profile, vec![entry])
    }

    pub fn launch(
        self,
        mut dispatch: Dispatch<'_>,
        keys: Region<'_>,
        offsets: Offsets<'_>,
    ) -> Result<()> {
        let program =
            dispatch.program(ProgramKey::new::<(), _>(&self), &|profile| self.generate(profile))?;
        let mut args = Bindings::new();
        self.order.bind(args.region(keys).region(offsets.region).word(1));
        let groups = offsets.segments().div_ceil(program.entries()[0].tile);
        // SAFETY: the offsets are good, and a team stays within its own segment.
        unsafe { dispatch.launch(&program, 0, groups, &args, &Bindings::default()) }
    }
}
