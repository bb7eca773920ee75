//! What a program pays around the kernels.

use std::time::Instant;

use super::Case;
use super::inputs::check_sorted;
use super::timer::{Timer, check};
use crate::Outcome;

pub const CASES: &[Case] = &[
    ("first_sort_u32", first_sort),
    ("upload_u32", |t| {
        let host = Vec::from_iter((0..t.n).map(|i| i as u32));
        check(t.measure(|| t.queue.upload(&host))?.to_vec()? == host)
    }),
    ("download_u32", |t| {
        let (v, mut host) = (t.indices()?, vec![1; t.n]);
        t.measure(|| v.copy_to_host(&mut host))?;
        check(counts_up(&host))
    }),
    ("download_new_vec_u32", |t| {
        let v = t.indices()?;
        check(counts_up(&t.measure(|| v.to_vec())?))
    }),
];

fn counts_up(values: &[u32]) -> bool {
    values.iter().enumerate().all(|(i, &value)| value == i as u32)
}

/// One run, which compiles the kernels or loads them from the disk cache, and fills the pool.
fn first_sort(timer: &Timer) -> Outcome<()> {
    let input = timer.uniform_u32()?;
    let mut keys = input.try_clone()?;
    timer.queue.wait()?;
    let began = Instant::now();
    keys.sort()?;
    timer.queue.wait()?;
    timer.record(began.elapsed());
    check_sorted(&keys, &input)
}
