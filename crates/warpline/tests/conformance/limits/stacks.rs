//! Large elements and arrays get a result or a refusal, and never the end of a stack.

use std::fmt::Debug;

use warpline::ErrorKind::Unsupported;
use warpline::prelude::*;

use crate::data::*;
use crate::harness::Outcome;

// A GPU keeps room for a large lane in each of its thousands, which would starve the other cases.
crate::cases![
    rows_of_16_kib: Cpu,
    rows_at_the_limits: Cpu,
    rows_of_a_mebibyte,
    many_local_arrays: Cpu,
    rows_of_16_kib_on_a_gpu: HugeCuda,
];

/// Three rows, whose first words are 3, 1 and 2. They never lie on the stack.
fn rows<const N: usize>() -> Vec<[u32; N]> {
    let mut words = random(1, 3 * N, |bits| bits as u32);
    [words[0], words[N], words[2 * N]] = [3, 1, 2];
    words.as_chunks().0.to_vec()
}

#[track_caller]
fn assert_rows<const N: usize>(v: &DeviceSlice<[u32; N]>, order: &[usize]) {
    let (found, x) = (v.to_vec().unwrap(), rows::<N>());
    assert!(found.iter().eq(order.iter().map(|&k| &x[k])));
}

/// Runs `check` on a result, which the host must have. A device may refuse.
fn unless_refused<T: Debug>(queue: &Queue, result: warpline::Result<T>, check: impl FnOnce(T)) {
    match result {
        Err(error) if error.kind() == Unsupported && queue.device().backend() != Backend::Host => {}
        result => check(result.unwrap()),
    }
}

fn first<const N: usize>() -> impl Func<([u32; N], [u32; N]), Output = [u32; N]> {
    func!(|a: [u32; N], _: [u32; N]| a)
}

fn rows_of_16_kib(queue: &Queue) -> Outcome {
    let mut v = queue.upload(&rows::<4096>())?;
    assert_rows(&v.iter().filter(func!(|row: [u32; 4096]| row[0] > 1)).collect()?, &[0, 2]);
    unless_refused(queue, v.iter().inclusive_scan(first()), |v| assert_rows(&v, &[0; 3]));
    unless_refused(queue, v.iter().min(), |least| assert_eq!(least.unwrap()[0], 1));
    v.sort()?;
    assert_rows(&v, &[1, 2, 0]);
    Ok(())
}

fn rows_of_16_kib_on_a_gpu(queue: &Queue) -> Outcome {
    rows_of_16_kib(queue)
}

fn rows_at_the_limits(queue: &Queue) -> Outcome {
    assert_rows(&queue.upload(&rows::<{ 64 << 10 }>())?.iter().rev().collect()?, &[2, 1, 0]);
    let v = queue.upload(&rows::<{ 12 << 10 }>())?;
    unless_refused(queue, v.iter().inclusive_scan(first()), |v| assert_rows(&v, &[0; 3]));
    let v = queue.upload(&rows::<{ 28 << 10 }>())?;
    unless_refused(queue, v.iter().inclusive_scan(first()), |v| assert_rows(&v, &[0; 3]));
    let mut total = v.iter().take(1).collect()?;
    unless_refused(queue, total.zip_in_place(v.iter().skip(2), first()), |()| {
        assert_rows(&total, &[0])
    });
    Ok(())
}

fn rows_of_a_mebibyte(queue: &Queue) -> Outcome {
    const N: usize = 1 << 18;
    let calls = || -> warpline::Result<()> {
        let mut v = queue.upload(&rows::<N>())?;
        unless_refused(queue, v.iter().collect(), |v| assert_rows(&v, &[0, 1, 2]));
        let kept = v.iter().filter(func!(|row: [u32; N]| row[0] > 1)).collect();
        unless_refused(queue, kept, |v| assert_rows(&v, &[0, 2]));
        unless_refused(queue, v.iter().inclusive_scan(first()), |v| assert_rows(&v, &[0; 3]));
        unless_refused(queue, v.iter().argmin(), |at| assert_eq!(at, Some(1)));
        assert_rows(&v.gather(queue.upload(&[2u32, 2])?.iter())?, &[2, 2]);
        let firsts = queue.range(0..3).map(func!(|i: usize| v[i][0])).sum();
        unless_refused(queue, firsts, |total| assert_eq!(total, 6));
        unless_refused(queue, v.sort(), |()| assert_rows(&v, &[1, 2, 0]));
        Ok(())
    };
    // As much as a main thread has.
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    std::thread::scope(|scope| Ok(thread.spawn_scoped(scope, calls)?.join().unwrap()?))
}

/// No array is large, but a group's lanes hold megabytes of them together.
fn many_local_arrays(queue: &Queue) -> Outcome {
    fn stir() -> impl Func<(u32,), Output = u32> + Copy {
        func!(|x: u32| {
            let mut words = [x; 4000];
            words[x as usize % 4000] += 1;
            words[x as usize % 4000] + words[7] - x
        })
    }
    fn twice(f: impl Func<(u32,), Output = u32> + Copy) -> impl Func<(u32,), Output = u32> + Copy {
        func!(move |x: u32| f(f(x)))
    }
    let (key, mut v) = (twice(twice(twice(stir()))), queue.upload(&[30u32, 10, 20])?);
    assert_eq!(v.iter().map(key).sum()?, 60 + 3 * 8);
    v.sort_by(func!(|a: u32, b: u32| key(a).cmp(&key(b))))?;
    assert_holds(&v, &[10, 20, 30]);
    Ok(())
}
