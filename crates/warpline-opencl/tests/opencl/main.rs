//! Runs each capability on every device present, and reports it as ignored where a device lacks it.
//!
//! `WARPLINE_REQUIRE` lists what must not be absent: `opencl` (a device), `cc` (a C compiler, named
//! by `CC`) and `headers` (the Khronos headers, on that compiler's include path).
// Every `unsafe` call here runs a kernel or a handle that the same test made, within its buffers.
#![allow(clippy::undocumented_unsafe_blocks)]

/// Lists a module's tests, each with what it needs of a device.
macro_rules! cases {
    ($($test:ident $(if $needs:expr)?,)*) => {
        pub(crate) const CASES: &[crate::Case] = &[$(crate::Case {
            name: concat!(module_path!(), "::", stringify!($test)),
            needs: &[$($needs)?],
            run: $test,
        }),*];
    };
}

mod buffers;
mod devices;
mod events;
mod gl;
mod headers;
mod images;
mod kernels;
mod parsers;
mod process;
mod programs;
mod svm;

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use libtest_mimic::{Arguments, Failed, Trial};
use warpline_opencl::{Context, Device, ErrorKind, Kernel, Program, Queue, Result};

struct Case {
    name: &'static str,
    needs: &'static [fn(&Device) -> Result<bool>],
    run: fn(&Queue) -> Result<()>,
}

/// A hang is a failure, and must not hold up the other tests.
const PATIENCE: Duration = Duration::from_secs(60);

fn trial(name: impl Into<String>, test: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::test(name, move || {
        let (sender, receiver) = channel();
        std::thread::spawn(move || sender.send(test()));
        match receiver.recv_timeout(PATIENCE) {
            Ok(outcome) => outcome.map_err(Failed::from),
            Err(RecvTimeoutError::Timeout) => Err("it did not end".into()),
            Err(RecvTimeoutError::Disconnected) => Err("it panicked".into()),
        }
    })
}

/// Whether a test that lacks `thing` is ignored, and not left to fail.
fn may_lack(thing: &str) -> bool {
    !std::env::var("WARPLINE_REQUIRE")
        .unwrap_or_default()
        .split(',')
        .any(|name| name.trim() == thing)
}

fn kernel(queue: &Queue, source: &str, options: &[&str]) -> Result<Kernel> {
    Program::from_source(queue.context(), source, options)?.kernel("k")
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(outcome: Result<T>, kind: ErrorKind, text: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(text), "{error:?}");
}

fn main() {
    if let Ok(scenario) = std::env::var(process::SCENARIO) {
        return process::child(&scenario).unwrap();
    }
    std::sync::LazyLock::force(&process::ENVIRONMENT);
    let mut trials: Vec<_> =
        [parsers::trials(), headers::trials(), process::trials()].into_iter().flatten().collect();
    let found = Device::all();
    let devices = found.clone().unwrap_or_default();
    if devices.is_empty() {
        let absent = Trial::test("devices", move || Err(format!("no device: {found:?}").into()));
        trials.push(absent.with_ignored_flag(may_lack("opencl")));
    }
    let modules = [
        devices::CASES,
        buffers::CASES,
        events::CASES,
        programs::CASES,
        kernels::CASES,
        images::CASES,
        svm::CASES,
        gl::CASES,
        process::CASES,
    ];
    for (index, device) in devices.iter().enumerate() {
        let platform = device.platform().and_then(|platform| platform.name()).unwrap();
        let label = platform.split(|c: char| !c.is_alphabetic()).next().unwrap().to_lowercase();
        let context = Arc::new(OnceLock::new());
        for case in modules.into_iter().flatten() {
            let name = case.name.replacen("opencl", &format!("{label}{index}"), 1);
            let lacks = case.needs.iter().any(|needs| !needs(device).unwrap());
            let (device, context) = (device.clone(), context.clone());
            let run = move || {
                let context = context.get_or_init(|| Context::new(&device)).clone()?;
                (case.run)(&Queue::new(&context, &device)?)
            };
            trials.push(trial(name, run).with_ignored_flag(lacks));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}
