//! `c_func!`.

use warpline::prelude::*;
use warpline::{ErrorKind, c_func};

use super::compare::run;
use crate::harness::Outcome;

crate::cases![c_text_is_a_function, text_made_at_run_time, a_mistake_in_it_is_reported_at_its_line: Kernels];

fn c_text_is_a_function(queue: &Queue) -> Outcome {
    // SAFETY: the text only computes, and sets both lanes.
    let sorted = unsafe {
        c_func!(
            |a: u32, b: u32| -> [u32; 2] { [a.min(b), a.max(b)] },
            "Output r; r.e[0] = min(a, b); r.e[1] = max(a, b); return r; // ends in a comment \\"
        )
    };
    // SAFETY: the text only computes.
    let halved = unsafe { c_func!(|x: f32| -> f32 { x / 2.0 }, "return ldexp(x, -1);") };
    let both = func!(|x: u32| (sorted(x, 5), halved(x as f32)));
    assert_eq!(run(queue, &[3, 8], both)?, [([3, 5], 1.5), ([5, 8], 4.0)]);
    assert_eq!(run(queue, &[3.0], halved)?, [1.5]);
    assert!(halved.source().contains("return ldexp(x, -1);"));

    // It has padding between its fields, and after them.
    #[derive(Clone, Copy, Debug, PartialEq, Element)]
    #[repr(C)]
    struct Padded(u32, u64, u32);
    // SAFETY: the text only computes, and sets each field.
    let by_position = unsafe {
        c_func!(|x: u32| -> Padded { Padded(x, 2, 3) }, "Output r = {x, 2, 3}; return r;")
    };
    assert_eq!(run(queue, &[1], by_position)?, [Padded(1, 2, 3)]);
    Ok(())
}

fn a_mistake_in_it_is_reported_at_its_line(queue: &Queue) -> Outcome {
    let broken = include!("undefined_name.rs");
    // The second attempt finds whatever the first left in the caches.
    for _ in 0..2 {
        let error = run(queue, &[1], broken).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Build, "{error}");
        let log = error.build_log().unwrap();
        let has_place = |line: &str| {
            ["undefined_name.rs:3:", "undefined_name.rs(3)"]
                .iter()
                .any(|place| line.contains(place))
        };
        assert!(log.lines().any(|line| line.contains("no_such_name") && has_place(line)), "{log}");
    }
    Ok(())
}

/// The closures are of one type, so only their texts tell their kernels apart.
fn text_made_at_run_time(queue: &Queue) -> Outcome {
    let v = queue.upload(&[3u32, 1, 2])?;
    let plus = |n: u32| {
        // SAFETY: the text only computes.
        unsafe { c_func!(|x: u32| -> u32 { x }, format!("return x + {n};")) }
    };
    // The host runs the Rust closure, which adds nothing.
    let scale = u32::from(queue.device().backend() != Backend::Host);
    for (n, m) in [(1, 2), (2, 1), (1, 1), (1, 2)] {
        let (first, second) = (plus(n), plus(m));
        let (n, m) = (n * scale, m * scale);
        let both = func!(|x: u32| first(x) * 10 + second(0));
        assert_eq!(v.iter().map(both).collect()?.to_vec()?, [3, 1, 2].map(|x| (x + n) * 10 + m));
        assert_eq!(v.iter().map(&first).sum()?, 6 + 3 * n);
        assert_eq!(v.iter().filter(func!(|x: u32| first(x) > 3)).collect()?.len(), n as usize);
        let sums = v.iter().map(&second).inclusive_scan(func!(|a: u32, b: u32| a + b))?;
        assert_eq!(sums.get(2)?, 6 + 3 * m);
        let mut sorted = v.try_clone()?;
        sorted.sort_by(func!(|a: u32, b: u32| (first(a) % 3).cmp(&(first(b) % 3))))?;
        assert_eq!(sorted.get(0)?, 3 - n);
    }
    Ok(())
}
