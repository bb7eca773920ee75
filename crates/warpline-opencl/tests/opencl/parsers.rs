//! Statuses, versions and logs, none of which needs a driver.

use libtest_mimic::Trial;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use warpline_opencl::{Diagnostic, Error, ErrorKind, Severity, Status, Version};

pub fn trials() -> Vec<Trial> {
    let tests: [(&str, fn()); 6] = [
        ("statuses_have_names_and_descriptions", statuses_have_names_and_descriptions),
        ("an_unknown_status_is_kept", an_unknown_status_is_kept),
        ("versions_are_read_back", versions_are_read_back),
        ("each_compilers_form_is_read", each_compilers_form_is_read),
        ("diagnostics_are_read_back", diagnostics_are_read_back),
        ("any_text_gives_only_what_it_holds", any_text_gives_only_what_it_holds),
    ];
    let run = |test: fn()| {
        move || {
            test();
            Ok(())
        }
    };
    tests.map(|(name, test)| crate::trial(format!("parsers::{name}"), run(test))).into()
}

fn for_all<S: Strategy>(inputs: S, check: impl Fn(S::Value)) {
    let config = Config { failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&inputs, |input| {
        check(input);
        Ok(())
    });
    outcome.unwrap();
}

fn statuses_have_names_and_descriptions() {
    let mut texts = std::collections::HashSet::new();
    for &status in Status::ALL {
        let name = status.name().unwrap();
        for form in [name, &name.to_lowercase(), &name[3..]] {
            assert_eq!(Status::from_name(form), Some(status));
        }
        assert!(texts.insert(status.description()), "{status}");
        assert_eq!(status.check("call").is_ok(), status.code() == 0);
    }
    let error = Status::OUT_OF_RESOURCES.check("clFinish").unwrap_err();
    assert!(error.to_string().starts_with("clFinish failed with CL_OUT_OF_RESOURCES (-5): "));
    assert!(!error.context_survives());
    assert_eq!(Status::OUT_OF_HOST_MEMORY.check("x").unwrap_err().kind(), ErrorKind::OutOfMemory);
    let own = Error::custom("mine");
    assert_eq!(
        (own.kind(), own.status(), own.call(), &*own.to_string()),
        (ErrorKind::Custom, None, None, "mine")
    );
}

fn an_unknown_status_is_kept() {
    let error = Status::from_code(12345).check("clFuture").unwrap_err();
    let status = error.status().unwrap();
    assert_eq!((status.code(), status.name()), (12345, None));
    assert!(error.to_string().starts_with("clFuture failed with unknown status (12345): "));
    assert_eq!([Status::from_name(""), Status::from_name("é")], [None, None]);
}

fn versions_are_read_back() {
    for_all(
        ("(OpenCL (C )?)?", any::<u32>(), any::<u32>(), "([ .(]\\PC*)?"),
        |(head, major, minor, tail)| {
            let parsed: Version = format!("{head}{major}.{minor}{tail}").parse().unwrap();
            assert_eq!(parsed, Version::new(major, minor));
        },
    );
    for text in ["", "OpenCL", "OpenCL 3", "OpenCL 3.", "CUDA 13.0", "OpenCL 99999999999.0"] {
        assert_eq!(text.parse::<Version>().unwrap_err().kind(), ErrorKind::InvalidInput);
    }
    assert!(Version::new(2, 10) > Version::new(2, 9) && Version::new(3, 0) > Version::new(2, 10));
}

fn each_compilers_form_is_read() {
    let log = "\
<kernel>:3:10: error: use of undeclared identifier 'nope'
  x[0] = nope; // a.cl:1:1: error: only a comment
         ^
In file included from <kernel>:1:
C:\\my headers\\a.h:2:1: fatal error: 'b.h' file not found
error: k.cl:3:18 <Spelling=k.cl:1:17>: expected ')': here
warning: k.cl:1:2: twice
warning: k.cl:1:2: twice
k.cl:7: note: no column
ptxas info    : Used 8 registers
ptxas fatal   : Unresolved extern function 'absent'
ptxas application ptx input, line 21; error   : Unknown symbol 'x'
error: undefined reference
remark: <unknown>:0:0: 7 instructions in function
2 errors generated.";
    let found: Vec<_> = Diagnostic::parse_log(log).iter().map(Diagnostic::to_string).collect();
    let expected = [
        "<kernel>:3:10: error: use of undeclared identifier 'nope'",
        "C:\\my headers\\a.h:2:1: error: 'b.h' file not found",
        "k.cl:3:18: error: expected ')': here",
        "k.cl:1:2: warning: twice",
        "k.cl:7: note: no column",
        "error: Unresolved extern function 'absent'",
        "error: Unknown symbol 'x'",
        "error: undefined reference",
    ];
    assert_eq!(found, expected);
}

fn diagnostics_are_read_back() {
    let severity = prop::sample::select(&[Severity::Error, Severity::Warning, Severity::Note][..]);
    let place = ("(C:)?[a-zé/\\\\ <>.]{0,12}\\.cl", 1..=u32::MAX, prop::option::of(1..999u32));
    let message = "[a-z']([a-zé :^1]|: error: |a.cl:1:2: ){0,12}[a-z']";
    for_all(
        (place, severity, message, any::<bool>(), "\r?\n"),
        |((file, line, column), severity, message, pocl, end)| {
            let place =
                format!("{file}:{line}{}", column.map_or(String::new(), |c| format!(":{c}")));
            let head =
                if pocl { format!("{severity}: {place}") } else { format!("{place}: {severity}") };
            let log = format!("Compilation started{end}{head}: {message}{end}Done.{end}");
            let [found] = &Diagnostic::parse_log(&log)[..] else { panic!("{log}") };
            assert_eq!((&found.file, found.line, found.column), (&Some(file), Some(line), column));
            assert_eq!((found.severity, &found.message), (severity, &message));
        },
    );
}

fn any_text_gives_only_what_it_holds() {
    for_all(
        "(error: |note: |ptxas | : |: |:|[0-9]{1,11}|\\^|\n|\r| <Spelling=|OpenCL |\\.|\\PC){0,40}",
        |text| {
            let found = Diagnostic::parse_log(&text);
            assert!(found.len() <= text.lines().count());
            assert!(found.iter().all(|one| text.contains(one.file.as_deref().unwrap_or_default())
                && text.contains(&one.message)));
            assert!(text.parse::<Version>().is_err() || text.contains('.'));
        },
    );
}
