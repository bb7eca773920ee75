//! Runs each case on each back end, as the test `BACKEND::module::case`.
//!
//! | variable | effect |
//! |---|---|
//! | `WARPLINE_REQUIRE` | Back ends whose absence is a failure, as `cuda,opencl`. `huge` among them also runs the cases that need a GPU's time or memory. |
//! | `WARPLINE_TEST_SCALE` | `small` shortens the inputs, for simulators and checkers. |
//!
//! OpenCL's best device is used, so a GPU if there is one.

use std::process::ExitCode;
use std::sync::LazyLock;

use libtest_mimic::{Arguments, Failed, Trial};
use warpline::prelude::*;

/// What a case returns. It may also panic, as `assert!` does.
pub type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Where a case applies.
#[derive(Clone, Copy, PartialEq)]
pub enum Needs {
    /// Every back end.
    Nothing,
    /// A back end that compiles kernels.
    Kernels,
    /// A GPU, and `huge` in `WARPLINE_REQUIRE`.
    HugeGpu,
}

pub struct Case {
    pub name: &'static str,
    pub needs: Needs,
    /// Gets a new queue.
    pub run: fn(&Queue) -> Outcome,
}

/// Declares `CASES` from functions of this module: `cases![first, second: Kernels]`.
#[macro_export]
macro_rules! cases {
    (@needs) => { $crate::harness::Needs::Nothing };
    (@needs $needs:ident) => { $crate::harness::Needs::$needs };
    ($($case:ident $(: $needs:ident)?),* $(,)?) => {
        pub const CASES: &[$crate::harness::Case] = &[$($crate::harness::Case {
            name: concat!(module_path!(), "::", stringify!($case)),
            needs: $crate::cases!(@needs $($needs)?),
            run: $case,
        }),*];
    };
}

/// Whether inputs should be short.
pub fn is_small() -> bool {
    static SMALL: LazyLock<bool> =
        LazyLock::new(|| std::env::var("WARPLINE_TEST_SCALE").is_ok_and(|scale| scale == "small"));
    *SMALL
}

fn is_required(name: &str) -> bool {
    std::env::var("WARPLINE_REQUIRE")
        .is_ok_and(|list| list.split(',').any(|entry| entry.trim().eq_ignore_ascii_case(name)))
}

pub fn run(modules: &[&'static [Case]]) -> ExitCode {
    let mut trials = Vec::new();
    for backend in ["host", "opencl", "cuda"] {
        let device = Device::find(backend).and_then(|device| Queue::new(&device).map(|_| device));
        match &device {
            Ok(device) => eprintln!("{backend}: {device}"),
            Err(error) => {
                eprintln!("{backend} is absent: {}", error.to_string().replace('\n', "\n    "))
            }
        }
        for case in modules.iter().copied().flatten() {
            if backend == "host" && case.needs != Needs::Nothing {
                continue;
            }
            let absent = device.is_err() && !is_required(backend);
            let unwanted = case.needs == Needs::HugeGpu && !is_required("huge");
            let (name, device) = (case.name.trim_start_matches("conformance::"), device.clone());
            let trial = Trial::test(format!("{backend}::{name}"), move || {
                (case.run)(&Queue::new(&device?)?).map_err(Failed::from)
            });
            trials.push(trial.with_ignored_flag(absent || unwanted));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
