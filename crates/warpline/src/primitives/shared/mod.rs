//! What the primitives have in common, on the device and on the host.

pub(super) mod cascade;
mod chain;
mod columns;
pub(super) mod host;
pub(super) mod host_radix;
mod key_order;
mod network;
mod rank;
mod rows;
mod stack;
mod tiled;

pub(super) use chain::Chain;
pub(crate) use columns::{Columns, KeyLayout, MAX_KEY_BYTES};
pub(crate) use key_order::KeyOrder;
pub(super) use network::{declare_network, declare_windows};
pub(super) use rank::{DIGIT_BITS, Pairs};
pub(crate) use rows::Rows;
pub(super) use rows::{Spare, are_choices_watched, declare_values, report_choice};
pub(super) use stack::run_on_host;
pub(super) use tiled::{Declare, Input, Shape, Tiling};
pub(crate) use tiled::{can_fail, is_light};

use crate::lang::Unit;
use crate::runtime::Profile;
use crate::{Error, ErrorKind, Result};

/// Starts a program's text with the warp and group operations.
pub(super) fn new_unit(profile: &Profile) -> Unit {
    let mut unit = Unit::default();
    unit.error = super::tuning::unknown_override(profile);
    unit.define("WARP", profile.warp());
    unit.define("ON_CPU", u8::from(profile.is_cpu()));
    unit.define("HAS_DEVICE_FENCE", u8::from(profile.traits.has_device_fence));
    unit.append(&format!("typedef u{} Size;", usize::BITS));
    unit.append(include_str!("group.h"));
    unit
}

/// The most lanes, from `lanes` down by halves, whose group needs no more local memory than `room`.
pub(super) fn fit_lanes(
    profile: &Profile,
    lanes: usize,
    room: usize,
    bytes: impl Fn(usize) -> usize,
) -> Result<usize> {
    let halves = std::iter::successors(Some(lanes), |lanes| Some(lanes / 2));
    let mut candidates =
        halves.map(|lanes| lanes / profile.warp() * profile.warp()).take_while(|&lanes| lanes > 0);
    candidates.find(|&lanes| bytes(lanes) <= room).ok_or_else(|| {
        let message = format!(
            "the elements are too large for this operation: a group needs {} bytes of local memory, \
             and the device has {}",
            bytes(profile.warp()),
            room
        );
        Error::new(ErrorKind::Unsupported, message)
    })
}
