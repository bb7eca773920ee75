//! Runs each case on each back end, as the test `BACKEND::module::case`.
//!
//! | variable | effect |
//! |---|---|
//! | `WARPLINE_TEST_ALL` | If set, every back end runs every case. Otherwise CUDA and OpenCL run those in `quick.rs`, or those that the command names. |
//! | `WARPLINE_REQUIRE` | Back ends whose absence is a failure, as `cuda,opencl`. `huge` among them also runs the cases that need a GPU's time or memory. |
//! | `WARPLINE_TEST_SCALE` | `small` shortens the inputs, for simulators and checkers. |
//! | `WARPLINE_TEST_EXACT_MEMORY` | If set, pools neither pad nor reuse blocks, for memory checkers. |
//! | `WARPLINE_TEST_WARPS` | If set, the OpenCL device, which must be Intel's CPU, runs the kernels of NVIDIA's. |
//! | `WARPLINE_TEST_PORTABLE` | If set, the OpenCL device runs the kernels of an unknown GPU. |
//! | `WARPLINE_TEST_DRAFTS` | If set, CUDA runs a draft of every program, and never its final build. |
//! | `WARPLINE_TEST_RUNNER` | An emulator that starts the cases' child processes. |
//! | `WARPLINE_TEST_SUB_GROUP` | A width. The OpenCL device, which must be Intel's, runs the kernels of a GPU with such sub-groups. |
//!
//! OpenCL's best device is used, so a GPU if there is one. If it has no `f64` or no 64-bit atomics,
//! a case that is refused for that is ignored.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::process::ExitCode;
use std::sync::{LazyLock, RwLock};

use libtest_mimic::{Arguments, Completion, Failed, Trial};
use warpline::prelude::*;
use warpline::testing::{Disguise, Drafting, NO_F64, NO_WIDE_ATOMICS, disguise, has_f64};

/// What a case returns. It may also panic, as `assert!` does.
pub type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Where a case applies.
#[derive(Clone, Copy, PartialEq)]
pub enum Needs {
    /// Every back end.
    Nothing,
    /// The host.
    Host,
    /// The host, and OpenCL on a CPU.
    Cpu,
    /// A back end that compiles kernels.
    Kernels,
    /// CUDA.
    Cuda,
    /// OpenCL.
    OpenCl,
    /// A GPU, and `huge` in `WARPLINE_REQUIRE`. No other case runs meanwhile.
    HugeGpu,
    /// The same, through CUDA.
    HugeCuda,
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

/// Whether inputs should be short, and the device is Oclgrind, which interprets every lane.
pub fn is_simulated(queue: &Queue) -> bool {
    is_small() && queue.device().name().contains("Oclgrind")
}

fn is_required(name: &str) -> bool {
    std::env::var("WARPLINE_REQUIRE")
        .is_ok_and(|list| list.split(',').any(|entry| entry.trim().eq_ignore_ascii_case(name)))
}

fn find(backend: &str) -> warpline::Result<Device> {
    let device = Device::find(backend)?;
    let asks = |name: &str| backend == "opencl" && std::env::var_os(name).is_some();
    let imitates_warps = asks("WARPLINE_TEST_WARPS");
    let max_lanes = asks("WARPLINE_TEST_PORTABLE").then_some(usize::MAX);
    let width = std::env::var("WARPLINE_TEST_SUB_GROUP").ok().filter(|_| backend == "opencl");
    let sub_group = width.map(|width| width.parse().expect("WARPLINE_TEST_SUB_GROUP is a number"));
    let drafts = backend == "cuda" && std::env::var_os("WARPLINE_TEST_DRAFTS").is_some();
    if !imitates_warps && max_lanes.is_none() && sub_group.is_none() && !drafts {
        return Ok(device);
    }
    let drafting = if drafts { Drafting::Always } else { Drafting::Never };
    let plan = Disguise { imitates_warps, max_lanes, sub_group, drafting, ..Disguise::default() };
    let device = disguise(&device, plan);
    if let Some(width) = sub_group {
        let description = format!("{:?}", Queue::new(&device)?.description());
        assert!(description.contains(&format!("warps of {width}\\n")), "{description}");
    }
    Ok(device)
}

pub fn run(modules: &[&'static [Case]], quick: &[&str]) -> ExitCode {
    let (arguments, filters) = parse_arguments();
    let runs_all = std::env::var_os("WARPLINE_TEST_ALL").is_some()
        || arguments.filter.is_some()
        || !filters.is_empty();
    let short_name = |case: &Case| case.name.trim_start_matches("conformance::");
    for start in quick {
        let is_known =
            modules.iter().copied().flatten().any(|case| short_name(case).starts_with(start));
        assert!(is_known, "no case starts with {start}");
    }
    let mut trials = Vec::new();
    for backend in ["host", "opencl", "cuda"] {
        let device = find(backend).and_then(|device| Queue::new(&device).map(|_| device));
        match &device {
            Ok(device) => eprintln!("{backend}: {device}"),
            Err(error) => {
                eprintln!("{backend} is absent: {}", error.to_string().replace('\n', "\n    "))
            }
        }
        for case in modules.iter().copied().flatten() {
            let applies = match case.needs {
                Needs::Nothing => true,
                Needs::Host => backend == "host",
                Needs::Cpu => device.as_ref().map_or(backend != "cuda", |device| !device.is_gpu()),
                Needs::Kernels | Needs::HugeGpu => backend != "host",
                Needs::OpenCl => backend == "opencl",
                Needs::Cuda | Needs::HugeCuda => backend == "cuda",
            };
            if !applies {
                continue;
            }
            let huge = matches!(case.needs, Needs::HugeGpu | Needs::HugeCuda);
            let absent = device.is_err() && !is_required(backend);
            let (name, device) = (short_name(case), device.clone());
            let is_quick = backend == "host" || quick.iter().any(|start| name.starts_with(start));
            let unwanted = if huge { !is_required("huge") } else { !runs_all && !is_quick };
            let trial = Trial::ignorable_test(format!("{backend}::{name}"), move || {
                static DEVICES: RwLock<()> = RwLock::new(());
                // A poisoned lock's error holds the guard too.
                let _turn = (huge.then(|| DEVICES.write()), (!huge).then(|| DEVICES.read()));
                run_case(case, &Queue::new(&device?)?)
            });
            trials.push(trial.with_ignored_flag(absent || unwanted));
        }
    }
    let selects = |filter: &String, name: &str| match arguments.exact {
        true => name == filter,
        false => name.contains(filter),
    };
    trials.retain(|trial| filters.is_empty() || filters.iter().any(|f| selects(f, trial.name())));
    libtest_mimic::run(&arguments, trials).exit_code()
}

/// What the device really lacks, if `failure` is a refusal for that.
fn excuse(queue: &Queue, failure: &str) -> Option<&'static str> {
    let device = queue.opencl_queue().map(|queue| queue.device());
    let lacks =
        |name| device.is_some_and(|device| device.has_extension(name).is_ok_and(|has| !has));
    if failure.contains(NO_F64) && !has_f64(queue) {
        Some("no f64")
    } else if failure.contains(NO_WIDE_ATOMICS) && lacks("cl_khr_int64_extended_atomics") {
        Some("no 64-bit atomics")
    } else {
        None
    }
}

fn run_case(case: &Case, queue: &Queue) -> Result<Completion, Failed> {
    let lack = match catch_unwind(AssertUnwindSafe(|| (case.run)(queue))) {
        Ok(Ok(())) => return Ok(Completion::Completed),
        Ok(Err(error)) => excuse(queue, &error.to_string()).ok_or(error)?,
        Err(panic) => {
            let lack = panic.downcast_ref::<String>().and_then(|text| excuse(queue, text));
            lack.unwrap_or_else(|| resume_unwind(panic))
        }
    };
    Ok(Completion::ignored_with(lack))
}

/// libtest-mimic takes one filter at most, so those with `::` in them are taken out and applied here.
fn parse_arguments() -> (Arguments, Vec<String>) {
    let (mut rest, mut filters) = (Vec::<String>::new(), Vec::new());
    for argument in std::env::args() {
        let is_free =
            rest.last().is_some_and(|last| last != "--skip") && !argument.starts_with('-');
        if is_free && argument.contains("::") { &mut filters } else { &mut rest }.push(argument);
    }
    (Arguments::from_iter(rest), filters)
}
