//! Safe code can call what the macros call. A twin that would break memory safety is refused.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use warpline::__private::by_reference::*;
use warpline::__private::{Val, closure, methods, twin};
use warpline::prelude::*;

use crate::harness::Outcome;

crate::cases![unsound_twins_are_refused, a_variable_index_is_always_checked];

type Twin = for<'a> fn(Val<&'a [u8]>) -> Val<bool>;

/// The C of a closure from `usize` to `bool` that captures `table`.
fn source(table: &DeviceSlice<u8>, twin: Twin) -> String {
    Func::source(&closure(table.capture_for_device(), |_, (_,): (usize,)| true, twin))
}

fn unsound_twins_are_refused(queue: &Queue) -> Outcome {
    thread_local!(static KEPT: Cell<Option<Val<bool>>> = const { Cell::new(None) });
    let table = queue.upload(&[2])?;
    source(&table, |_| {
        twin::parameter::<usize>();
        KEPT.set(Some(twin::constant(true)));
        twin::constant(true)
    });
    let twins: [(Twin, &str); 5] = [
        (|_| twin::parameter::<bool>(), "other parameters"),
        (|_| (twin::parameter::<usize>(), KEPT.get().unwrap()).1, "another function's value"),
        (
            |table| {
                methods::len::DEVICE_FN.twin((table,)).set(twin::parameter());
                twin::constant(true)
            },
            "no variable",
        ),
        (
            |_| {
                let block = twin::block();
                let result = block.end();
                block.leave(result);
                result
            },
            "had ended",
        ),
        (
            |_| {
                twin::begin_if(twin::constant(true));
                twin::constant(true)
            },
            "left a block open",
        ),
    ];
    for (twin, reason) in twins {
        let panic = catch_unwind(AssertUnwindSafe(|| source(&table, twin))).unwrap_err();
        let literal = panic.downcast_ref::<&str>().copied();
        let message = literal.or(panic.downcast_ref::<String>().map(String::as_str)).unwrap();
        assert!(message.contains(reason), "{message}");
    }
    Ok(())
}

fn a_variable_index_is_always_checked(queue: &Queue) -> Outcome {
    fn guarded(table: Val<&[u8]>, i: Val<usize>) -> Val<bool> {
        let len = methods::len::DEVICE_FN.twin((table,));
        twin::begin_if(methods::lt::DEVICE_FN.twin((i, len)));
        twin::at(table, i);
        twin::close();
        twin::constant(true)
    }
    let table = queue.upload(&[2])?;
    assert!(!source(&table, |table| guarded(table, twin::parameter())).contains("fault"));
    assert!(source(&table, |table| guarded(table, twin::parameter().variable())).contains("fault"));
    Ok(())
}
