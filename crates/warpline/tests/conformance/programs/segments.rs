//! Segmented calls in a batch, which learns of bad offsets only after the calls have run.

use warpline::ErrorKind;
use warpline::prelude::*;
use warpline::testing::poison_pool;

use super::{Counted, add};
use crate::data::*;
use crate::harness::Outcome;

crate::cases![a_batch_waits_once: Kernels, bad_offsets_fail_the_batch];

/// Sorts the segments in two ways, and returns their sums and running sums.
fn every_call(
    [v, w]: [&mut DeviceSlice<u32>; 2],
    offsets: &DeviceSlice<usize>,
) -> [warpline::Result<DeviceVec<u32>>; 2] {
    // Errors are passed over, so that each call meets the bad offsets.
    _ = v.segmented_sort(offsets);
    _ = w.segmented_sort_by(offsets, func!(|a: u32, b: u32| a.cmp(&b)));
    [
        v.iter().segmented_reduce(offsets, 0, add()),
        w.iter().segmented_inclusive_scan(offsets, add()),
    ]
}

fn a_batch_waits_once(queue: &Queue) -> Outcome {
    let (counted, mut x) = (Counted::new(queue)?, random(1, 20_011, |bits| bits as u32 % 1000));
    let (queue, ends) = (&counted.queue, [0, 3, 3, 700, x.len()]);
    let (mut v, mut w, offsets) = (queue.upload(&x)?, queue.upload(&x)?, queue.upload(&ends)?);
    let mut results = None;
    let batch = || queue.batch(|| Ok(every_call([&mut v, &mut w], &offsets)));
    assert_eq!(counted.count(|| { batch }().map(|made| results = Some(made)))?[1], 1);

    ends.windows(2).for_each(|ends| x[ends[0]..ends[1]].sort());
    let [sums, running] = results.unwrap();
    let expected = Vec::from_iter(ends.windows(2).map(|ends| x[ends[0]..ends[1]].iter().sum()));
    assert_holds(&v, &x);
    assert_holds(&w, &x);
    assert_holds(&sums?, &expected);
    assert_eq!(running?.get(x.len() - 1)?, expected[3]);
    Ok(())
}

fn bad_offsets_fail_the_batch(queue: &Queue) -> Outcome {
    let (x, len) = (random(2, 20_011, |bits| bits as u32), 20_011);
    let mut sorted = x.clone();
    sorted.sort();
    for ends in
        [&[0, 15_000, 9, len][..], &[0, usize::MAX, 1 << 40, len], &[7, len], &[0, 5], &[len]]
    {
        poison_pool(queue, 8 * len)?;
        let (mut v, mut w, offsets) = (queue.upload(&x)?, queue.upload(&x)?, queue.upload(ends)?);
        let outcome = queue.batch(|| {
            _ = every_call([&mut v, &mut w], &offsets);
            _ = v.segmented_top_k(3, &offsets);
            Ok(())
        });
        assert_fails(outcome, ErrorKind::InvalidInput);
        assert_holds(&v, &x);
        w.sort()?;
        assert_holds(&w, &sorted);
    }
    Ok(())
}
