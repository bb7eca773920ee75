//! The crate's tests. One whose driver, compiler or headers are absent is ignored, unless
//! `WARPLINE_REQUIRE` lists `cuda`, `nvrtc` or `headers`.
//!
//! A test that uses a driver, real or fake, has a process of its own, so that a fault, a capture
//! or a hang in one cannot reach another.

/// Lists a module's tests, with what each needs.
macro_rules! cases {
    ($($need:ident: $($test:ident),+;)*) => {
        pub(crate) const CASES: &[crate::Case] = &[$($(crate::Case {
            module: module_path!(),
            function: stringify!($test),
            need: crate::Need::$need,
            run: $test,
        },)+)*];
    };
}

mod compiler;
mod fake;
mod gpu;
mod headers;
mod offline;

use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};
use std::{env, thread};

use libtest_mimic::{Arguments, Trial};
use warpline_cuda::{Device, Error, ErrorKind, Nvrtc};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Names the one test that a child process runs.
const CHILD: &str = "WARPLINE_TEST_CHILD";
const TIME_LIMIT: Duration = Duration::from_secs(40);

#[derive(Clone, Copy)]
struct Case {
    module: &'static str,
    function: &'static str,
    need: Need,
    run: fn() -> Outcome,
}

#[derive(Clone, Copy, PartialEq)]
enum Need {
    Nothing,
    Nvrtc,
    Headers,
    Fake,
    Gpu,
    GpuAndNvcc,
    TwoGpus,
}

impl Case {
    fn name(&self) -> String {
        format!("{}::{}", self.module.trim_start_matches("cuda::"), self.function)
    }

    fn is_ignored(&self) -> bool {
        let required = env::var("WARPLINE_REQUIRE").unwrap_or_default();
        let requires = |name| required.split(',').any(|item| item.trim() == name);
        let gpus = || Device::count().unwrap_or(0);
        match self.need {
            Need::Nothing => false,
            Need::Nvrtc => !requires("nvrtc") && Nvrtc::load().is_err(),
            Need::Headers => !requires("headers") && headers::folder().is_err(),
            Need::Fake => !requires("headers") && !fake::can_be_built(),
            Need::Gpu => !requires("cuda") && (gpus() == 0 || Nvrtc::load().is_err()),
            Need::GpuAndNvcc => gpus() == 0 || Command::new("nvcc").arg("-V").output().is_err(),
            Need::TwoGpus => gpus() < 2,
        }
    }

    fn start(&self) -> Outcome {
        match self.need {
            Need::Fake => fake::run(&self.name()),
            Need::Gpu | Need::GpuAndNvcc | Need::TwoGpus => finish(&mut child(&self.name())?),
            _ => (self.run)(),
        }
    }
}

fn child(test: &str) -> Outcome<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.env(CHILD, test);
    Ok(command)
}

/// Runs a command to its end. If it fails or hangs, the error holds its output.
fn finish(command: &mut Command) -> Outcome {
    let log = tempfile::NamedTempFile::new()?;
    let mut process =
        command.stdout(log.as_file().try_clone()?).stderr(log.as_file().try_clone()?).spawn()?;
    let start = Instant::now();
    while process.try_wait()?.is_none() && start.elapsed() < TIME_LIMIT {
        thread::sleep(Duration::from_millis(5));
    }
    process.kill()?;
    match process.wait()? {
        status if status.success() => Ok(()),
        status => Err(format!("{status}\n{}", std::fs::read_to_string(log.path())?).into()),
    }
}

/// The error of a call that must fail with this kind, and say these words.
#[track_caller]
fn refused<T>(result: Result<T, Error>, kind: ErrorKind, words: &str) -> Error {
    let error = result.err().expect("the call should have failed");
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "{words:?} is not in: {error}");
    error
}

fn main() -> Outcome<ExitCode> {
    let local = [offline::CASES, compiler::CASES, headers::CASES, fake::CASES];
    let mut cases = local.iter().chain(gpu::CASES).flat_map(|cases| cases.iter().copied());
    if let Ok(name) = env::var(CHILD) {
        let case = cases.find(|case| case.name() == name).ok_or("no such test")?;
        return (case.run)().map(|()| ExitCode::SUCCESS);
    }
    let trials = cases.map(|case| {
        Trial::test(case.name(), move || Ok(case.start()?)).with_ignored_flag(case.is_ignored())
    });
    Ok(libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code())
}
