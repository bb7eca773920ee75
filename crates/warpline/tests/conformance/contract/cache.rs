//! Kernels are compiled once, and the disk cache changes nothing but the time.

use std::ffi::OsStr;
use std::fmt::{Debug, Write};
use std::fs;
use std::path::Path;

use tracing::{Event, Level, Metadata, Subscriber, field::Field, span};
use warpline::prelude::*;
use warpline::{ErrorKind, c_func};

use super::child::{Child, play};
use super::{keys, plus, serial_plus, sorted};
use crate::data::*;
use crate::harness::Outcome;

crate::cases![
    values_and_lengths_compile_once: Kernels,
    processes_fill_an_empty_cache: Kernels,
    one_sort_leaves_its_final_build: Cuda,
    damaged_entries_are_rebuilt: Kernels,
    the_cache_is_not_required: Kernels,
    logs_do_not_depend_on_the_cache: Kernels,
];

super::child::scenarios![one_call, one_sort, many_calls, faulty_text];

const CACHE: &str = "WARPLINE_CACHE_DIR";

/// Prints the library's events. It is a process's only subscriber, so that it sees every thread's.
struct Printer;

impl Subscriber for Printer {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        *metadata.level() <= Level::DEBUG
    }

    fn event(&self, event: &Event<'_>) {
        let mut line = String::new();
        event.record(&mut |field: &Field, value: &dyn Debug| {
            write!(line, "{field}={value:?} ").unwrap();
        });
        println!("{line}");
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

/// Requires so many compilations and cache hits, and no entry that the driver refused.
#[track_caller]
fn assert_loads(said: &str, compiled: usize, hits: usize) {
    let count = |message| said.matches(&format!("message={message}")).count();
    assert_eq!(["compiled", "cache hit", "the driver"].map(count), [compiled, hits, 0], "{said}");
}

fn add_and_check(queue: &Queue, k: u32) -> Outcome {
    let x = keys(k.into(), 1 + 7 * k as usize);
    assert_holds(&plus(&queue.upload(&x)?, k)?, &serial_plus(&x, k));
    Ok(())
}

fn one_call(queue: &Queue) -> Outcome {
    tracing::subscriber::set_global_default(Printer)?;
    add_and_check(queue, 1000)
}

fn one_sort(queue: &Queue) -> Outcome {
    tracing::subscriber::set_global_default(Printer)?;
    let x = keys(1, 50_000);
    let mut v = queue.upload(&x)?;
    v.sort()?;
    assert_holds(&v, &sorted(&x));
    Ok(())
}

/// Four threads, each with a queue of its own, race for the first call.
fn many_calls(queue: &Queue) -> Outcome {
    tracing::subscriber::set_global_default(Printer)?;
    std::thread::scope(|scope| {
        for first in 0..4 {
            let own = Queue::new(queue.device()).unwrap();
            scope.spawn(move || {
                (first..1000).step_by(4).for_each(|k| add_and_check(&own, k).unwrap())
            });
        }
    });
    Ok(())
}

fn values_and_lengths_compile_once(queue: &Queue) -> Outcome {
    assert_loads(&play(queue, "many_calls", &[(CACHE, Some("".as_ref()))])?, 1, 0);
    Ok(())
}

fn only_entry(folder: &Path) -> std::path::PathBuf {
    let mut entries: Vec<_> = fs::read_dir(folder).unwrap().map(|e| e.unwrap().path()).collect();
    assert_eq!(entries.len(), 1, "{entries:?}");
    entries.remove(0)
}

fn processes_fill_an_empty_cache(queue: &Queue) -> Outcome {
    let parent = tempfile::tempdir()?;
    let folder = parent.path().join("a b/é");
    let variables = [(CACHE, Some(folder.as_os_str()))];
    // PoCL has a cache of its own, which is not the one under test.
    let start = |number: u32| {
        let own = parent.path().join(number.to_string());
        Child::start(queue, "one_call", &[variables[0], ("POCL_CACHE_DIR", Some(own.as_os_str()))])
    };
    let children: Vec<_> = (0..16).map(start).collect();
    for child in children {
        let said = child?.finish()?;
        let compiled = said.contains("message=compiled");
        assert_loads(&said, compiled.into(), (!compiled).into());
    }
    only_entry(&folder);
    assert_loads(&play(queue, "one_call", &variables)?, 0, 1);
    Ok(())
}

/// The process has its answer from a substitute, and so ends while NVRTC is still at work.
fn one_sort_leaves_its_final_build(queue: &Queue) -> Outcome {
    let folder = tempfile::tempdir()?;
    let run = || play(queue, "one_sort", &[(CACHE, Some(folder.path().as_os_str()))]);
    run()?;
    let said = run()?;
    assert_loads(&said, 0, 1);
    assert!(!said.contains("message=drafted"), "{said}");
    Ok(())
}

fn damaged_entries_are_rebuilt(queue: &Queue) -> Outcome {
    let folder = tempfile::tempdir()?;
    let run = || play(queue, "one_call", &[(CACHE, Some(folder.path().as_os_str()))]);
    assert_loads(&run()?, 1, 0);
    let path = only_entry(folder.path());
    let mut entry = fs::read(&path)?;
    let middle = entry.len() / 2;
    entry[middle] ^= 1;
    for damaged in [&entry[..middle], &entry] {
        fs::write(&path, damaged)?;
        assert_loads(&run()?, 1, 0);
    }
    assert_loads(&run()?, 0, 1);

    // An entry that cannot be stored, as on a full disk, costs a warning and leaves no litter.
    fs::remove_file(&path)?;
    fs::create_dir(&path)?;
    let said = run()?;
    assert!(said.contains("could not store a kernel"), "{said}");
    assert_eq!(only_entry(folder.path()), path);
    Ok(())
}

fn the_cache_is_not_required(queue: &Queue) -> Outcome {
    // Not even root can make a folder inside a file.
    let (file, folder) = (tempfile::NamedTempFile::new()?, tempfile::tempdir()?);
    // PoCL does require a cache of its own.
    let pocl = std::env::var_os("POCL_CACHE_DIR").unwrap_or(folder.path().into());
    for home in [None, Some(file.path().as_os_str())] {
        let variables = [
            (CACHE, None),
            ("XDG_CACHE_HOME", None),
            ("HOME", home),
            ("POCL_CACHE_DIR", Some(&*pocl)),
        ];
        play(queue, "one_call", &variables)?;
    }
    Ok(())
}

fn faulty_text(queue: &Queue) -> Outcome {
    tracing::subscriber::set_global_default(Printer)?;
    let x = queue.upload(&[1u32, 2])?;
    // SAFETY: the text does not compile.
    #[rustfmt::skip]
    let (broken, line) = (unsafe { c_func!(|x: u32| -> u32 { x }, "
        u32 y = x;
        return no_such_name;") }, line!());
    let error = x.iter().map(broken).collect().unwrap_err();
    let log = error.build_log().unwrap_or_default();
    assert_eq!(error.kind(), ErrorKind::Build, "{error}");
    let names_it = |text: &str| text.contains("no_such_name") && text.contains(&line.to_string());
    assert!(log.lines().any(names_it), "line {line} is not blamed in: {log}");
    assert!(error.build_source().unwrap().contains("return no_such_name;"));

    // SAFETY: the text is the closure's.
    let dubious = unsafe { c_func!(|x: u32| -> u32 { x }, "#warning mind the gap\nreturn x;") };
    assert_holds(&x.iter().map(dubious).collect()?, &[1, 2]);
    Ok(())
}

fn logs_do_not_depend_on_the_cache(queue: &Queue) -> Outcome {
    let folder = tempfile::tempdir()?;
    let on = folder.path().as_os_str();
    for (cache, compiled) in [("".as_ref(), 1), (on, 1), (on, 0)] {
        // NVIDIA's OpenCL has a cache of its own, which keeps no warnings.
        let variables = [(CACHE, Some(cache)), ("CUDA_CACHE_DISABLE", Some(OsStr::new("1")))];
        let said = play(queue, "faulty_text", &variables)?;
        assert_loads(&said, compiled, 1 - compiled);
        let warns = |line: &str| line.contains("has warnings") && line.contains("mind the gap");
        assert!(said.lines().any(warns), "{said}");
    }
    Ok(())
}
