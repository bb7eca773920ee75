//! Plays a scenario in a process of its own, on the device that `WARPLINE_DEVICE` names.

use std::env;

use warpline::prelude::*;

use crate::harness::Outcome;

const SCENARIO: &str = "WARPLINE_TEST_SCENARIO";

pub type Scenario = (&'static str, fn(&Queue) -> Outcome);

/// Declares `SCENARIOS` from functions of this module.
macro_rules! scenarios {
    ($($name:ident),* $(,)?) => {
        pub const SCENARIOS: &[super::child::Scenario] = &[$((stringify!($name), $name)),*];
    };
}
pub(super) use scenarios;

/// If this process was started for a scenario, plays it and exits.
pub fn serve_as_child() {
    let Ok(wanted) = env::var(SCENARIO) else { return };
    let found = super::SCENARIOS.iter().copied().flatten().find(|(name, _)| *name == wanted);
    let (_, play) = found.unwrap_or_else(|| panic!("there is no scenario {wanted}"));
    play(&Queue::new(&Device::best().unwrap()).unwrap()).unwrap();
    std::process::exit(0);
}
