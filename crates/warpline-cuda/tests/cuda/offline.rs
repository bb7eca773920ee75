//! What needs no library at all.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};
use warpline_cuda::occupancy::{Limiter, Multiprocessor, Usage};
use warpline_cuda::*;

use crate::{Outcome, refused};

cases! {
    Nothing: statuses_are_found_by_name_and_code, errors_say_what_failed, handles_cross_threads,
        logs_give_back_their_diagnostics, any_log_parses, assembler_and_linker_logs_parse,
        capabilities_parse, occupancy_of_extremes, best_block_sizes, a_bad_nvrtc_path_is_named;
}

fn holds<S: Strategy<Value: 'static>>(
    inputs: S,
    test: impl Fn(S::Value) -> TestCaseResult,
) -> Outcome {
    let config =
        Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    Ok(TestRunner::new(config).run(&inputs, test)?)
}

fn statuses_are_found_by_name_and_code() -> Outcome {
    macro_rules! check {
        ($($type:ident),*) => {$(
            let unknown = $type::from_code(12345);
            assert_eq!((unknown.code(), unknown.name()), (12345, None));
            for &status in $type::ALL {
                assert_eq!($type::from_name(&status.name().unwrap().to_lowercase()), Some(status));
                assert_ne!(status.description(), unknown.description(), "{status}");
            }
        )*};
    }
    check!(Status, RuntimeStatus, NvrtcStatus);
    assert_eq!(Status::from_name("Illegal_Address"), Some(Status::from_code(700)));
    assert_eq!(Status::from_name(""), None);
    assert_eq!(RuntimeStatus::from_code(9).name(), Some("cudaErrorInvalidConfiguration"));
    assert_eq!(Status::from_code(9).name(), None);
    Ok(())
}

fn errors_say_what_failed() -> Outcome {
    Status::SUCCESS.check("call")?;
    let words = "mine failed with CUDA_ERROR_OUT_OF_MEMORY (2)";
    assert!(
        refused(Status::from_code(2).check("mine"), ErrorKind::OutOfMemory, words)
            .context_survives()
    );
    let error =
        refused(RuntimeStatus::ASSERT.check("mine"), ErrorKind::ContextLost, "cudaErrorAssert");
    assert_eq!((error.status(), error.runtime_status()), (None, Some(RuntimeStatus::ASSERT)));
    let error = Error::custom("my words");
    assert_eq!((error.to_string().as_str(), error.call()), ("my words", None));
    assert_eq!(size_of::<Result<()>>(), size_of::<usize>());
    Ok(())
}

fn handles_cross_threads() -> Outcome {
    fn shared<T: Clone + Send + Sync>() {}
    fn owned<T: Send + Sync>() {}
    fn sent<T: Send>() {}
    shared::<(Context, Stream, Event, Module, Function, Nvrtc, Error)>();
    owned::<(Buffer<u8>, PinnedBuffer<u8>, ManagedBuffer<u8>, Texture, EventFuture, GraphExec)>();
    sent::<Graph>();
    Ok(())
}

fn logs_give_back_their_diagnostics() -> Outcome {
    let labels = vec![
        ("error", Severity::Error),
        ("catastrophic error", Severity::Error),
        ("warning #177-D", Severity::Warning),
        ("note #3326-D", Severity::Note),
    ];
    let file = r"(C:\\)?[a-zé(][a-zé (0-9)/]{0,12}\.cu";
    // The quoted source may itself look like a message.
    let quoted = ("[a-z漢é\t ]{0,9}", r"x(\(3\): error: no)?");
    let one = (file, 1..99_999u32, prop::sample::select(labels), "[a-z\"][ -~]{0,30}[a-z]", quoted);
    holds((prop::collection::vec(one, 0..5), any::<bool>()), |(messages, crlf)| {
        let (mut log, mut expected) = (String::new(), Vec::new());
        for (file, line, (label, severity), message, (before, after)) in messages {
            let indent = " ".repeat(before.len());
            log +=
                &format!("{file}({line}): {label}: {message}\n  {before}{after}\n  {indent}^\n\n");
            let column = before.len() + 1;
            expected.push(format!("{file}:{line}:{column}: {severity}: {message}"));
        }
        log += "Remark: it can be suppressed\n\n2 errors detected in the compilation of \"a\".\n";
        let log = if crlf { log.replace('\n', "\r\n") } else { log };
        prop_assert_eq!(parsed(&log), expected);
        Ok(())
    })
}

fn parsed(log: &str) -> Vec<String> {
    Diagnostic::parse_log(log).iter().map(Diagnostic::to_string).collect()
}

fn any_log_parses() -> Outcome {
    let pieces = vec![
        "\n",
        "\r",
        "  ",
        "^",
        "é",
        "(",
        "): ",
        "7",
        "99999999999",
        ":",
        "error",
        "ptxas ",
        ", line ",
        ";",
        "#",
        "a(1): error: ",
        "\n  ^\n",
        "\0",
    ];
    holds(prop::collection::vec(prop::sample::select(pieces), 0..60), |pieces| {
        let log = pieces.concat();
        let found = Diagnostic::parse_log(&log);
        prop_assert!(found.len() <= log.matches("error").count());
        prop_assert!(
            found.iter().all(|d| d.file.is_some() == d.line.is_some() && d.column != Some(0))
        );
        Ok(())
    })
}

fn assembler_and_linker_logs_parse() -> Outcome {
    let log = "ptxas application ptx input, line 21; error   : No such instruction: 'foo'\n\
               ptxas info    : Used 4 registers\n\
               ptxas fatal   : Aborted\n\
               error   : Undefined reference to 'f' in 'main'\n\
               At end of source: error: expected a \"}\"\n";
    let expected = [
        "application ptx input:21: error: No such instruction: 'foo'",
        "error: Aborted",
        "error: Undefined reference to 'f' in 'main'",
        "error: expected a \"}\"",
    ];
    assert_eq!(parsed(log), expected);
    Ok(())
}

fn capabilities_parse() -> Outcome {
    for bad in ["", "9", "12", "9.", "8.10", "sm_", "-9.0", "9,0", "99999999999"] {
        refused(bad.parse::<Capability>(), ErrorKind::InvalidInput, "write 9.0 or sm_90");
    }
    holds((2..200u32, 0..10u32), |(a, b)| {
        for text in [format!("{a}.{b}"), format!(" SM_{a}{b}"), format!("compute_{a}{b}")] {
            prop_assert_eq!(text.parse().ok(), Some(Capability::new(a, b)));
        }
        Ok(())
    })
}

fn occupancy_of_extremes() -> Outcome {
    let hopper = Multiprocessor::of(Capability::new(9, 0))?;
    for (threads, registers, shared, limiter) in [
        (0, 0, 0, Limiter::Warps),
        (u32::MAX, 0, 0, Limiter::Warps),
        (32, u32::MAX, 0, Limiter::Registers),
        (1024, 65, 0, Limiter::Registers),
        (32, 0, usize::MAX, Limiter::SharedMemory),
    ] {
        let found = hopper.occupancy(threads, Usage::new(registers, shared));
        assert_eq!((found.threads, found.percent, found.limited_by), (0, 0.0, vec![limiter]));
    }
    refused(Multiprocessor::of(Capability::new(99, 0)), ErrorKind::Unsupported, "99.0");
    Ok(())
}

fn best_block_sizes() -> Outcome {
    let hopper = Multiprocessor::of(Capability::new(9, 0))?;
    let light = |_| Usage::new(32, 0);
    assert_eq!(hopper.best_block_size(light).unwrap().block_size, 64);
    assert_eq!(hopper.best_block_size_of([32, 128, 256, 96], light).unwrap().block_size, 256);
    assert_eq!(hopper.best_block_size(|_| Usage::new(32, 1 << 20)), None);
    Ok(())
}

fn a_bad_nvrtc_path_is_named() -> Outcome {
    let path = tempfile::tempdir()?.path().join("libnvrtc.so");
    // SAFETY: no library is there.
    refused(unsafe { Nvrtc::load_from(&path) }, ErrorKind::NoLibrary, &path.to_string_lossy());
    Ok(())
}
