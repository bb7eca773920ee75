//! Reductions, scans, sorts and top k along an axis of a view.

use std::fmt::Debug;

use half::f16;
use warpline::prelude::*;
use warpline::testing::poison_pool;
use warpline::{ErrorKind, View};

use crate::data::*;
use crate::harness::{Outcome, is_small};
use crate::iterators::{Affine, affine_maps, compose, compose_func, running};
use crate::shapes::{limited, tuned};

crate::cases![
    short_and_long_rows,
    few_rows: Kernels,
    many_shapes,
    many_shapes_on_an_unknown_gpu: Kernels,
    any_strides,
    any_dimensions: Host,
    empty_and_missing_axes,
    floats_are_accurate_and_repeat,
    narrow_floats_are_widened,
    large_elements,
    operators_see_only_items,
    sorts_and_top_k,
    top_k_by_key,
    failed_sorts_keep_their_elements,
    memory_is_bounded,
    no_position_has_32_bits: HugeGpu,
];

/// No identity, so that applying it twice or on the wrong side shows.
const INIT: Affine = (3, 5);

/// The row-major array that has `each(line)` in place of each line of `x`.
fn along<T: Copy, R: Copy>(
    x: &[T],
    shape: &[usize],
    axis: usize,
    each: impl Fn(Vec<T>) -> Vec<R>,
) -> Vec<R> {
    let (rows, columns) = (shape[axis], shape[axis + 1..].iter().product::<usize>());
    let mut results = Vec::new();
    for slab in x.chunks(rows * columns) {
        let line = |column| each(Vec::from_iter((0..rows).map(|row| slab[row * columns + column])));
        let lines = Vec::from_iter((0..columns).map(line));
        (0..lines[0].len()).for_each(|row| results.extend(lines.iter().map(|line| line[row])));
    }
    results
}

#[track_caller]
fn assert_result<T: Element + PartialEq + Debug>(
    what: &str,
    actual: &DeviceSlice<T>,
    wanted: &[T],
) {
    let actual = actual.to_vec().unwrap();
    let wrong = actual.iter().zip(wanted).position(|(a, b)| a != b);
    assert!(wrong.is_none() && actual.len() == wanted.len(), "{what} is wrong from {wrong:?} on");
}

fn check<const N: usize>(view: View<'_, Affine, N>, axis: usize) -> Outcome {
    let (x, shape, op) = (view.to_vec()?, view.shape(), compose_func());
    let what = |call| format!("{call} along axis {axis} of {view:?}");
    let totals = along(&x, &shape, axis, |line| vec![line.into_iter().fold(INIT, compose)]);
    assert_result(&what("a reduction"), &view.reduce_axis(axis, INIT, op)?, &totals);
    let through = along(&x, &shape, axis, |line| running(&line, compose));
    assert_result(&what("an inclusive scan"), &view.inclusive_scan_axis(axis, op)?, &through);
    let before = |line: Vec<_>| running(&[&[INIT], &line[..line.len() - 1]].concat(), compose);
    let before = along(&x, &shape, axis, before);
    assert_result(&what("an exclusive scan"), &view.exclusive_scan_axis(axis, INIT, op)?, &before);
    Ok(())
}

/// Checks the middle axis. An odd `skip` leaves the elements unaligned.
fn check_shape(queue: &Queue, shape: [usize; 3], skip: usize) -> Outcome {
    let v = queue.upload(&affine_maps(1, skip + shape.iter().product::<usize>()))?;
    check(v.slice(skip..)?.view(shape)?, 1)
}

/// Both ways, with whole lines and with chunks.
fn short_and_long_rows(queue: &Queue) -> Outcome {
    let shapes = [[120, 19, 1], [1, 1100, 2], [2, 70, 34], [1, 41, 35]];
    shapes.into_iter().try_for_each(|shape| check_shape(queue, shape, 0))
}

/// As many lines as fill the device have a kernel of their own.
fn few_rows(queue: &Queue) -> Outcome {
    let queue = tuned(queue, "AXIS_THREADS=1")?;
    let shapes = [[1, 3, 4000], [7, 4, 601], [50, 1, 90]];
    shapes.into_iter().try_for_each(|shape| check_shape(&queue, shape, 0))
}

fn many_shapes(queue: &Queue) -> Outcome {
    let most = large(queue) / 4;
    let rows = [1, 2, 3, 8, 9, 15, 16, 17, 31, 32, 33, 65, 255, 256, 257, 513, 1025, 2048, 2049];
    for (k, rows) in rows.into_iter().enumerate() {
        for columns in [1, 2, 3, 8, 9, 32, 33, 130].into_iter().filter(|c| c * rows <= most) {
            let slabs =
                1 + mix((rows * columns) as u64) as usize % (most / 16).div_ceil(rows * columns);
            check_shape(queue, [slabs, rows, columns], k % 3 / 2)?;
        }
    }
    let long = large(queue) / 3;
    let extremes = [[1, long, 3], [1, 3, long], [3, long, 1], [long, 3, 1], [1, long / 20, 66]];
    extremes.into_iter().try_for_each(|shape| check_shape(queue, shape, 0))
}

fn many_shapes_on_an_unknown_gpu(queue: &Queue) -> Outcome {
    many_shapes(&limited(queue, 256)?)?;
    short_and_long_rows(&limited(queue, 12)?)
}

fn any_strides(queue: &Queue) -> Outcome {
    let v = queue.upload(&affine_maps(2, 5 * 70 * 41))?;
    let whole = v.view([5, 70, 41])?;
    let views = [
        whole.t(),
        whole.permuted_axes([1, 2, 0])?,
        whole.slice([1..5, 3..70, 1..39])?,
        whole.step_by([2, 1, 3])?.permuted_axes([0, 2, 1])?,
        whole.slice([0..5, 0..70, 7..8])?,
        whole.slice([0..5, 9..10, 0..41])?.broadcast([5, 37, 41])?,
        v.slice(..300)?.view([300, 1])?.broadcast([2, 300, 3])?,
    ];
    views.into_iter().try_for_each(|view| (0..3).try_for_each(|axis| check(view, axis)))
}

fn any_dimensions(queue: &Queue) -> Outcome {
    let v = queue.upload(&affine_maps(3, 2 * 3 * 4 * 5 * 6 * 7))?;
    check(v.view([v.len()])?.step_by([3])?, 0)?;
    let view = v.view([2, 3, 4, 5, 6, 7])?.step_by([1, 2, 1, 1, 4, 1])?;
    (0..6).try_for_each(|axis| check(view.permuted_axes([4, 0, 5, 2, 1, 3])?, axis))
}

fn empty_and_missing_axes(queue: &Queue) -> Outcome {
    let (mut none, add) = (queue.zeros::<u32>(0)?, func!(|a: u32, b: u32| a + b));
    let mut view = none.view_mut([2, 0, 3])?;
    assert_holds(&view.reduce_axis(1, 7, add)?, &[7; 6]);
    assert_holds(&view.sum_axis(1)?, &[0; 6]);
    assert_fails(view.min_axis(1), ErrorKind::InvalidInput);
    assert!(view.sum_axis(0)?.is_empty() && view.max_axis(2)?.is_empty());
    for axis in 0..3 {
        view.sort_axis(axis)?;
        assert!(view.inclusive_scan_axis(axis, add)?.is_empty());
        assert!(view.exclusive_scan_axis(axis, 7, add)?.is_empty());
        assert!(view.argsort_axis(axis)?.is_empty() && view.top_k_axis(axis, 2)?.0.is_empty());
    }
    let errors = [
        view.sum_axis(3).unwrap_err(),
        view.inclusive_scan_axis(3, add).unwrap_err(),
        view.sort_axis(3).unwrap_err(),
        view.argsort_axis(3).unwrap_err(),
        view.bottom_k_axis(3, 1).unwrap_err(),
    ];
    for error in errors {
        assert_eq!(error.kind(), ErrorKind::OutOfBounds);
        assert!(error.to_string().ends_with("shape [2, 0, 3] has no axis 3"), "{error}");
    }
    Ok(())
}

/// Equal terms are the worst for a running sum, since all its roundings go one way.
fn floats_are_accurate_and_repeat(queue: &Queue) -> Outcome {
    let len = match queue.device().is_gpu() {
        _ if is_small() => 50_000,
        true => 80_000_000,
        false => 1_000_000,
    };
    let (v, add) = (queue.repeat(0.1f32, len).collect()?, func!(|a: f32, b: f32| a + b));
    let assert_sum = |sum: f32, terms: usize| {
        let error = (f64::from(sum) / (f64::from(0.1f32) * terms as f64) - 1.0).abs();
        assert!(error <= 2e-6, "{terms} terms give {sum}, which is off by {error:.1e}");
    };
    for columns in [1, 4, 100, len / 1000, len / 4] {
        let view = v.view([len / columns, columns])?;
        view.sum_axis(0)?.to_vec()?.into_iter().for_each(|sum| assert_sum(sum, len / columns));
        let sums = view.inclusive_scan_axis(0, add)?.to_vec()?;
        (0..len).step_by(101).for_each(|at| assert_sum(sums[at], at / columns + 1));
    }

    // Nor does the alignment decide how they round.
    let x = random(4, 24_000, |bits| bits as i32 as f32 / 7.0);
    let (v, shifted) = (queue.upload(&x)?, queue.upload(&[&[0.0], &x[..]].concat())?);
    for shape in [[8000, 3], [200, 120]] {
        let (view, again) = (v.view(shape)?, shifted.slice(1..)?.view(shape)?);
        assert_holds(&again.sum_axis(0)?, &view.sum_axis(0)?.to_vec()?);
        let sums = view.inclusive_scan_axis(0, add)?.to_vec()?;
        assert_holds(&again.inclusive_scan_axis(0, add)?, &sums);
    }
    Ok(())
}

/// An `f16` holds neither these sums on the way, nor 2,049.
fn narrow_floats_are_widened(queue: &Queue) -> Outcome {
    let row = |x: f32| [f16::from_f32(x); 72];
    let x = [
        row(60_000.0),
        row(60_000.0),
        row(1.0),
        row(-60_000.0),
        row(-60_000.0),
        row(2048.0),
        row(1.0),
    ];
    assert_holds(&queue.upload(x.as_flattened())?.view([7, 72])?.sum_axis(0)?, &row(2050.0));
    Ok(())
}

fn large_elements(queue: &Queue) -> Outcome {
    type Large = [u32; 70];
    let x =
        random(5, 150 * 3, |bits| -> Large { std::array::from_fn(|k| (bits >> (k % 32)) as u32) });
    let ends = func!(|a: Large, b: Large| {
        let mut both = b;
        both[0] = a[0];
        both
    });
    let plain = |a: Large, b: Large| std::array::from_fn(|k| if k == 0 { a[0] } else { b[k] });
    let scans = along(&x, &[150, 3], 0, |line| running(&line, plain));
    assert_holds(&queue.upload(&x)?.view([150, 3])?.inclusive_scan_axis(0, ends)?, &scans);
    Ok(())
}

/// The operator fails on zeros and on poison.
fn operators_see_only_items(queue: &Queue) -> Outcome {
    let table = queue.upload(&[1u32, 2])?;
    let greater = func!(|a: u32, b: u32| table[a as usize - 1].max(table[b as usize - 1]));
    for shape @ [rows, columns] in [[2, 3], [2999, 3], [139, 67]] {
        let len = rows * columns;
        poison_pool(queue, 8 * len)?;
        let mut v = queue.upload(&vec![1u32; len])?;
        assert_holds(&v.view(shape)?.reduce_axis(0, 2, greater)?, &vec![2; columns]);
        assert_holds(&v.view(shape)?.inclusive_scan_axis(0, greater)?, &vec![1; len]);
        v.set(len - 1, 3)?;
        let view = v.view(shape)?;
        assert_fails(view.reduce_axis(0, 1, greater), ErrorKind::OutOfBounds);
        assert_fails(view.inclusive_scan_axis(0, greater), ErrorKind::OutOfBounds);
        assert_fails(queue.batch(|| view.reduce_axis(0, 1, greater)), ErrorKind::OutOfBounds);
        let good = view.slice([0..rows - 1, 0..columns])?;
        assert_holds(&queue.batch(|| good.reduce_axis(0, 1, greater))?, &vec![1; columns]);
    }
    Ok(())
}

/// The line's indices, in the stable order of `key`.
fn order_of(line: &[u32], key: impl Fn(u32) -> u32) -> Vec<usize> {
    let mut order = Vec::from_iter(0..line.len());
    order.sort_by_key(|&at| key(line[at]));
    order
}

fn sorts_and_top_k(queue: &Queue) -> Outcome {
    let (shape, x) = ([3, 45, 20], random(6, 3 * 45 * 20, |bits| bits as u32 % 50));
    let v = queue.upload(&x)?;
    for (axes, axis) in [([0, 1, 2], 2), ([0, 1, 2], 1), ([2, 0, 1], 0), ([2, 0, 1], 1)] {
        let view = v.view(shape)?.permuted_axes(axes)?;
        let (x, own) = (view.to_vec()?, view.shape());
        let ascending = along(&x, &own, axis, |line| order_of(&line, |x| x));
        assert_holds(&view.argsort_axis(axis)?, &ascending);
        let flips = [(view.top_k_axis(axis, 4)?, u32::MAX), (view.bottom_k_axis(axis, 4)?, 0)];
        for ((values, indices), flip) in flips {
            let best =
                |line: &[u32]| Vec::from_iter(order_of(line, |x| x ^ flip).into_iter().take(4));
            assert_holds(&indices, &along(&x, &own, axis, |line| best(&line)));
            let picked = |line: Vec<u32>| Vec::from_iter(best(&line).iter().map(|&at| line[at]));
            assert_holds(&values, &along(&x, &own, axis, picked));
        }
        assert!(view.top_k_axis(axis, 0)?.1.is_empty());

        let mut sorted = v.try_clone()?;
        let mut view = sorted.view_mut(shape)?.permuted_axes(axes)?;
        view.sort_axis(axis)?;
        let in_order =
            |line: Vec<u32>| Vec::from_iter(order_of(&line, |x| x).iter().map(|&at| line[at]));
        assert_same(&view.to_vec()?, &along(&x, &own, axis, in_order));
    }
    let extreme = |pick: fn(u32, u32) -> u32| {
        along(&x, &shape, 0, |line| Vec::from_iter(line.into_iter().reduce(pick)))
    };
    assert_holds(&v.view(shape)?.min_axis(0)?, &extreme(u32::min));
    assert_holds(&v.view(shape)?.max_axis(0)?, &extreme(u32::max));

    // What lies in a view's gaps stays as it is.
    let mut v = queue.upload(&[9u32, 8, 7, 6, 5, 4, 3, 2, 1])?;
    v.view_mut([1, 3, 3])?.step_by([1, 1, 2])?.sort_axis(1)?;
    assert_holds(&v, &[3, 8, 1, 6, 5, 4, 9, 2, 7]);
    Ok(())
}

/// Rows for a lane, a small group, a large one, the blocks' maxima and a sort. A key with a check is stored first.
fn top_k_by_key(queue: &Queue) -> Outcome {
    let table = queue.upload(&Vec::from_iter((0..1000u32).map(|x| x % 97)))?;
    let (plain, checked) = (func!(|x: u32| x % 97), func!(|x: u32| table[x as usize]));
    for (shape, k) in
        [([3000, 9], 3), ([70, 300], 40), ([3, 20_011], 5), ([2, 2600], 2500), ([1, 7], 9)]
    {
        let x = random(8, shape[0] * shape[1] + 1, |bits| bits as u32 % 1000);
        let v = queue.upload(&x)?;
        let (after_first, x) = (v.slice(1..)?, &x[1..]);
        let view = after_first.view(shape)?;
        let found = [
            (view.top_k_axis_by_key(1, k, plain)?, u32::MAX),
            (view.bottom_k_axis_by_key(1, k, plain)?, 0),
            (view.top_k_axis_by_key(1, k, checked)?, u32::MAX),
        ];
        for ((values, indices), flip) in found {
            let best = |line: &[u32]| {
                Vec::from_iter(order_of(line, |x| (x % 97) ^ flip).into_iter().take(k))
            };
            assert_holds(&indices, &along(x, &shape, 1, |line| best(&line)));
            let picked = |line: Vec<u32>| Vec::from_iter(best(&line).iter().map(|&at| line[at]));
            assert_holds(&values, &along(x, &shape, 1, picked));
        }
    }
    let v = queue.upload(&[5u32, 1000, 7, 8])?;
    assert_fails(v.view([2, 2])?.top_k_axis_by_key(1, 1, checked), ErrorKind::OutOfBounds);
    Ok(())
}

fn failed_sorts_keep_their_elements(queue: &Queue) -> Outcome {
    let ranks = queue.upload(&Vec::from_iter((0..50u32).map(|x| 9 - x / 5)))?;
    let by_rank = func!(|a: u32, b: u32| ranks[a as usize].cmp(&ranks[b as usize]));
    let (shape, mut x) = ([1, 13, 14], random(7, 13 * 14, |bits| bits as u32 % 50));
    for axis in [1, 2] {
        let mut v = queue.upload(&x)?;
        v.view_mut(shape)?.sort_axis_by(axis, by_rank)?;
        let sorted = |line: Vec<u32>| {
            Vec::from_iter(order_of(&line, |x| 9 - x / 5).iter().map(|&at| line[at]))
        };
        assert_holds(&v, &along(&x, &shape, axis, sorted));
    }
    x[100] = 50;
    for (axis, is_batched) in [(1, false), (2, false), (1, true), (2, true)] {
        let mut v = queue.upload(&x)?;
        let mut sort = || v.view_mut(shape)?.sort_axis_by(axis, by_rank);
        assert_fails(if is_batched { queue.batch(sort) } else { sort() }, ErrorKind::OutOfBounds);
        let mut both = [v.to_vec()?, x.clone()];
        both.iter_mut().for_each(|elements| elements.sort());
        assert_same(&both[0], &both[1]);
    }
    Ok(())
}

/// The calls keep to the extra memory that they state, and a sort that lacks its own moves nothing.
fn memory_is_bounded(queue: &Queue) -> Outcome {
    let len = if queue.device().is_gpu() && !is_small() { 1 << 24 } else { 1 << 18 };
    let x = affine_maps(8, len);
    let (v, op, bytes) = (queue.upload(&x)?, compose_func(), 8 * len);
    let limit = |extra| queue.set_memory_limit(Some(queue.memory_usage().in_use + extra));
    for shape @ [_, _, columns] in [[1, len / 4, 4], [1, len / 256, 256]] {
        limit(8 * columns + bytes / 25);
        assert_eq!(v.view(shape)?.reduce_axis(1, INIT, op)?.len(), columns);
        assert_fails(v.view(shape)?.inclusive_scan_axis(1, op), ErrorKind::OutOfMemory);
        limit(bytes + bytes * 7 / 100);
        assert_eq!(v.view(shape)?.inclusive_scan_axis(1, op)?.len(), len);
    }
    queue.set_memory_limit(None);
    let keys = random(9, 1 << 14, |bits| bits as u32);
    let mut v = queue.upload(&keys)?;
    limit(2 * keys.len());
    assert_fails(v.view_mut([1, 128, 128])?.sort_axis(1), ErrorKind::OutOfMemory);
    assert_holds(&v, &keys);
    Ok(())
}

/// Ones, but for a two past 2^32.
fn no_position_has_32_bits(queue: &Queue) -> Outcome {
    let add = func!(|a: u8, b: u8| a + b);
    for columns in [3, 1040] {
        let rows = (1usize << 32) / columns + 7;
        let len = rows * columns;
        let mut v = queue.repeat(1u8, len).collect()?;
        v.set(len - 1, 2)?;
        let (view, mut sums) = (v.view([rows, columns])?, vec![rows as u8; columns]);
        sums[columns - 1] = (rows + 1) as u8;
        assert_holds(&view.sum_axis(0)?, &sums);
        let scans = view.inclusive_scan_axis(0, add)?;
        assert_holds(&scans.slice(len - columns..)?, &sums);
        assert_eq!(scans.get(len - columns - 1)?, (rows - 1) as u8);
    }
    Ok(())
}
