//! What would panic in plain Rust is an error that names its line.

use warpline::ErrorKind::{DivisionByZero, InvalidInput, OutOfBounds};
use warpline::prelude::*;

use super::compare::run;
use crate::harness::Outcome;

crate::cases![each_failure_names_its_line, the_host_panics_as_rust_does: Host];

#[device_fn]
fn positive(x: u32) -> u32 {
    assert!(x > 0, "{x} is not \"positive\""); // positive
    x
}

fn each_failure_names_its_line(queue: &Queue) -> Outcome {
    let prices = queue.upload(&[5u32, 6])?;
    let check = func!(|(which, x): (u8, u32)| match which {
        0 => x.checked_sub(1).unwrap(),               // unwrap
        1 => x.checked_sub(1).expect("none is left"), // expect
        2 => positive(x),
        3 if x == 0 => panic!("at zero"),            // panic
        4 if x == 0 => unreachable!(),               // unreachable
        5 => prices[2 - x as usize],                 // index
        6 => prices[1..3 - x as usize].len() as u32, // range
        7 => 8 / x,                                  // division
        8 => x.ilog2(),                              // method
        _ => {
            assert_eq!(x, 1); // equal
            debug_assert!(which < 10); // debug
            x
        }
    });
    let failures = [
        (0, "unwrap", InvalidInput, "`None`"),
        (1, "expect", InvalidInput, "none is left"),
        (2, "positive", InvalidInput, "is not \"positive\""),
        (3, "panic", InvalidInput, "at zero"),
        (4, "unreachable", InvalidInput, "unreachable"),
        (5, "index", OutOfBounds, "`prices`"),
        (6, "range", OutOfBounds, "`prices`"),
        (7, "division", DivisionByZero, "zero"),
        (8, "method", InvalidInput, "ilog2"),
        (9, "equal", InvalidInput, "assert_eq!(x, 1)"),
    ];
    let place = |mark: &str| {
        let mut lines = include_str!("panics.rs").lines();
        let line = lines.position(|line| line.ends_with(&format!("// {mark}"))).unwrap() + 1;
        format!("{}:{line}", file!())
    };
    for (which, mark, kind, words) in failures {
        assert!(run(queue, &[(which, 1)], check).is_ok());
        let error = run(queue, &[(0, 1), (which, 0)], check).unwrap_err();
        let text = error.to_string();
        assert!(
            error.kind() == kind && text.contains(words) && text.contains(&place(mark)),
            "{text}"
        );
    }
    let debug = run(queue, &[(10, 1)], check).map_err(|error| error.to_string());
    assert_eq!(debug.is_err_and(|text| text.contains(&place("debug"))), cfg!(debug_assertions));
    Ok(())
}

fn the_host_panics_as_rust_does(_: &Queue) -> Outcome {
    let panic = std::panic::catch_unwind(|| positive(0)).unwrap_err();
    assert_eq!(panic.downcast_ref::<String>().unwrap(), "0 is not \"positive\"");
    Ok(())
}
