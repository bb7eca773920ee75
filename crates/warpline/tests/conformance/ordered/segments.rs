//! Segmented sorts.

use warpline::prelude::*;
use warpline::{ErrorKind, Segments};

use super::*;
use crate::data::*;
use crate::harness::{Outcome, is_small};
use crate::sorts::{DISTRIBUTIONS, is_nvidia, on_device, taking};

crate::cases![
    segments_of_every_kind,
    keys_and_pairs,
    bad_offsets_move_nothing,
    numbers_in_every_layout,
    crowded_floats,
    greatest_of_each,
    short_segments,
    segments_for_teams,
    checked_once,
    by_key,
];

/// Offsets for segments of these lengths.
fn offsets(lengths: &[usize]) -> Vec<usize> {
    let mut offsets = vec![0];
    lengths.iter().for_each(|length| offsets.push(offsets[offsets.len() - 1] + length));
    offsets
}

fn up_to(seed: u64, count: usize, longest: usize) -> Vec<usize> {
    random(seed, count, |bits| bits as usize % (longest + 1))
}

fn segments_of_every_kind(queue: &Queue) -> Outcome {
    let len = large(queue) / 2;
    let mut layouts = vec![
        vec![],
        vec![0, 1, 0],
        vec![len / 2, 0, 2, len / 3],
        up_to(1, len / 8, 16),
        up_to(2, len / 20, 40),
        up_to(3, 12, len / 6),
    ];
    if !is_small() {
        layouts.push(vec![2; 70_000]);
        layouts.push([up_to(4, 9, 3), vec![1 << 19], up_to(5, 9, 30)].concat());
    }
    for offsets in layouts.iter().map(|lengths| offsets(lengths)) {
        let mut x = numbers(6, offsets[offsets.len() - 1] + 5);
        let mut v = queue.upload(&x)?;
        v.slice_mut(3..x.len() - 2)?.segmented_sort_by(&queue.upload(&offsets)?, by_rank())?;
        offsets.windows(2).for_each(|ends| x[3..][ends[0]..ends[1]].sort_by_key(rank));
        assert_holds(&v, &x);
    }
    Ok(())
}

fn keys_and_pairs(queue: &Queue) -> Outcome {
    for offsets in [offsets(&[700, 300]), offsets(&up_to(7, 500, 3))] {
        let mut x = numbers(8, offsets[offsets.len() - 1]);
        let mut order = Vec::from_iter(0..x.len() as u32);
        let (mut alone, mut keys) = (queue.upload(&x)?, queue.upload(&x)?);
        let (mut values, ends) = (queue.upload(&order)?, queue.upload(&offsets)?);
        let short = keys.segmented_sort_pairs_by(&mut values.slice_mut(1..)?, &ends, by_rank());
        assert_fails(short, ErrorKind::LengthMismatch);
        keys.segmented_sort_pairs_by(&mut values, &ends, by_rank())?;
        alone.segmented_sort(&ends)?;
        for ends in offsets.windows(2) {
            order[ends[0]..ends[1]].sort_by_key(|&i| rank(&x[i as usize]));
        }
        assert_holds(&values, &order);
        assert_holds(&keys, &Vec::from_iter(order.iter().map(|&i| x[i as usize])));
        offsets.windows(2).for_each(|ends| x[ends[0]..ends[1]].sort_unstable());
        assert_holds(&alone, &x);
    }
    Ok(())
}

fn bad_offsets_move_nothing(queue: &Queue) -> Outcome {
    let x = numbers(9, 10);
    let mut v = queue.upload(&x)?;
    for offsets in [&[][..], &[0, 6, 5, 10], &[0, 5, 11], &[1, 10], &[0, 9]] {
        assert_fails(v.segmented_sort(&queue.upload(offsets)?), ErrorKind::InvalidInput);
        assert_fails(
            v.segmented_sort_by(&queue.upload(offsets)?, by_rank()),
            ErrorKind::InvalidInput,
        );
        assert_fails(v.segmented_top_k(2, &queue.upload(offsets)?), ErrorKind::InvalidInput);
        assert_holds(&v, &x);
    }
    Ok(())
}

/// Segments around each length at which the method changes, for about `len` elements.
fn layouts(len: usize) -> [Vec<usize>; 6] {
    let mixed =
        random(11, len / 12, |bits| (len as u64 / 2 / (1 + bits % (len as u64 / 2))) as usize);
    [
        vec![],
        [vec![0; 700], vec![1, 0, len / 2], vec![0; 700], vec![2, len / 3, 0]].concat(),
        up_to(12, len / 32, 66),
        up_to(13, 5, len / 3),
        mixed,
        [1983, 1984, 1985, 7679, 7680, 7681].into_iter().filter(|&one| one < len / 4).collect(),
    ]
    .map(|lengths| offsets(&lengths))
}

/// Sorts segments of keys alone and with their indices, in a slice that is not aligned.
pub fn check_numbers<K: Ordered + Ord + std::fmt::Debug>(
    queue: &Queue,
    len: usize,
    narrow: fn(u64) -> K,
) -> Outcome {
    for (turn, (name, key)) in
        DISTRIBUTIONS.iter().enumerate().take(if is_small() { 2 } else { usize::MAX })
    {
        for offsets in layouts(len).iter().skip(turn % 2).step_by(2) {
            let (n, bits) = (offsets[offsets.len() - 1] as u64 + 1, 8 * size_of::<K>() as u32);
            let x = Vec::from_iter((0..n).map(|i| narrow(key(i, n + 500, bits))));
            let mut order = Vec::from_iter(0..n as u32);
            let (mut alone, mut keys) = (queue.upload(&x)?, queue.upload(&x)?);
            let (mut values, ends) = (queue.upload(&order)?, queue.upload(offsets)?);
            alone.slice_mut(1..)?.segmented_sort(&ends)?;
            keys.slice_mut(1..)?.segmented_sort_pairs(&mut values.slice_mut(1..)?, &ends)?;
            offsets
                .windows(2)
                .for_each(|ends| order[1..][ends[0]..ends[1]].sort_by_key(|&i| x[i as usize]));
            let sorted = Vec::from_iter(order.iter().map(|&i| x[i as usize]));
            assert!(values.to_vec()? == order, "{name} in {} segments", offsets.len() - 1);
            assert_holds(&keys, &sorted);
            assert_holds(&alone, &sorted);
        }
    }
    Ok(())
}

/// Most have one of a few exponents. Some are equal, and some lie far out.
fn crowded_floats(queue: &Queue) -> Outcome {
    fn check<F: Float>(queue: &Queue, offsets: &[usize], x: Vec<F>) -> Outcome {
        let mut order = Vec::from_iter(0..x.len() as u32);
        let (mut keys, mut values) = (queue.upload(&x)?, queue.upload(&order)?);
        keys.segmented_sort_pairs(&mut values, &queue.upload(offsets)?)?;
        for ends in offsets.windows(2) {
            order[ends[0]..ends[1]].sort_by(|&a, &b| x[a as usize].total_cmp(&x[b as usize]));
        }
        assert_holds(&values, &order);
        Ok(())
    }
    let bell = |bits: u64| match bits % 97 {
        0 => [0.0, -0.0, 1e30, f64::NAN, 0.5][(bits >> 8) as usize % 5],
        _ => [0, 16, 32, 48].map(|at| (bits >> at & 0xffff) as f64 / 65_535.0 - 0.5).iter().sum(),
    };
    for offsets in
        [offsets(&[1024; 9]), offsets(&[7000, 3, 0, 20_011]), offsets(&up_to(14, 99, 200))]
    {
        let x = random(15, offsets[offsets.len() - 1], bell);
        check(queue, &offsets, x.iter().map(|&x| x as f32).collect())?;
        check(queue, &offsets, x)?;
    }
    Ok(())
}

fn numbers_in_every_layout(queue: &Queue) -> Outcome {
    check_numbers(queue, large(queue) / if is_small() { 1 } else { 4 }, |bits| bits as u32)
}

fn greatest_of_each(queue: &Queue) -> Outcome {
    let ks: &[usize] = if is_small() { &[33] } else { &[0, 1, 10, 33, 129, 2048, usize::MAX] };
    // Many short segments get small groups, and long ones are read by blocks.
    let among_many =
        offsets(&[up_to(15, large(queue) / 300, 40), vec![large(queue) / 4; 3], vec![9]].concat());
    for (turn, offsets) in layouts(large(queue) / 2).iter().chain([&among_many]).enumerate() {
        // Rising keys each beat the best so far, and the others have many ties.
        let len = offsets[offsets.len() - 1];
        let x = if turn == 3 {
            Vec::from_iter(0..len as u32)
        } else {
            random(14, len, |bits| bits as u32 % if turn == 1 { 3 } else { 99_999 })
        };
        let (v, ends) = (queue.upload(&x)?, queue.upload(offsets)?);
        let mut order = Vec::from_iter(0..len);
        offsets.windows(2).for_each(|ends| order[ends[0]..ends[1]].sort_by_key(|&i| !x[i]));
        for &k in ks {
            let best = Vec::from_iter(
                offsets.windows(2).map(|ends| &order[ends[0]..ends[1]][..k.min(ends[1] - ends[0])]),
            );
            let (values, indices, starts) = v.segmented_top_k(k, &ends)?;
            assert_holds(&indices, &best.concat());
            assert_holds(&values, &Vec::from_iter(best.concat().iter().map(|&i| x[i])));
            assert_holds(
                &starts,
                &self::offsets(&Vec::from_iter(best.iter().map(|row| row.len()))),
            );
        }
    }
    Ok(())
}

/// On NVIDIA, up to a warp shares a segment of keys alone. The greatest key also pads a team's room.
fn segments_for_teams(queue: &Queue) -> Outcome {
    let ragged =
        |seed, most: usize| Vec::from_iter(up_to(seed, 37, most / 2).iter().map(|x| most - x));
    for lengths in
        [vec![33; 150], [ragged(20, 256), vec![0, 1]].concat(), ragged(21, 500), vec![1024; 5]]
    {
        let offsets = offsets(&lengths);
        let (ends, len) = (queue.upload(&offsets)?, offsets[lengths.len()] + 1);
        let mut floats = random(22, len, |bits| {
            f32::from_bits([bits as u32, i32::MAX as u32][(bits >> 61 == 0) as usize])
        });
        let mut bytes = random(23, len, |bits| bits as i8);
        let (mut wide, mut narrow) = (queue.upload(&floats)?, queue.upload(&bytes)?);
        taking(if is_nvidia(queue) { &["Teams"] } else { &["!Teams"] }, || {
            wide.slice_mut(1..)?.segmented_sort(&ends)?;
            Ok(narrow.slice_mut(1..)?.segmented_sort(&ends)?)
        })?;
        for ends in offsets.windows(2) {
            floats[1..][ends[0]..ends[1]].sort_by(f32::total_cmp);
            bytes[1..][ends[0]..ends[1]].sort_unstable();
        }
        assert_holds(&*wide.cast::<u32>()?, &Vec::from_iter(floats.iter().map(|x| x.to_bits())));
        assert_holds(&narrow, &bytes);
    }
    Ok(())
}

/// A lane sorts each segment if none is longer than 8, 16 or 32.
fn short_segments(queue: &Queue) -> Outcome {
    for (lengths, most) in
        [(vec![16; 999], 16), (up_to(16, 999, 5), 8), (up_to(17, 999, 32), 32), (vec![1; 9], 8)]
    {
        let lanes = format!("Lanes {{ most: {most} }}");
        let offsets = offsets(&lengths);
        let x = random(18, offsets[lengths.len()] + 1, |bits| {
            [i32::MAX, bits as i32 >> 28][bits as usize >> 62 & 1]
        });
        let mut order = Vec::from_iter(0..x.len() as u32);
        let (mut keys, mut values, ends) =
            (queue.upload(&x)?, queue.upload(&order)?, queue.upload(&offsets)?);
        taking(on_device(queue, &[&lanes]), || {
            Ok(keys.slice_mut(1..)?.segmented_sort_pairs(&mut values.slice_mut(1..)?, &ends)?)
        })?;
        offsets
            .windows(2)
            .for_each(|ends| order[1..][ends[0]..ends[1]].sort_by_key(|&i| x[i as usize]));
        let sorted = Vec::from_iter(order.iter().map(|&i| x[i as usize]));
        assert_holds(&values, &order);
        assert_holds(&keys, &sorted);
        if lengths[0] == 16 {
            keys.copy_from_host(&x)?;
            keys.slice_mut(1..)?.segmented_sort(&ends)?;
            assert_holds(&keys, &sorted);
        }
    }
    Ok(())
}

fn checked_once(queue: &Queue) -> Outcome {
    let (mut x, add) = (random(19, 3000, |bits| bits as u32 >> 12), func!(|a: u32, b: u32| a + b));
    let (mut v, ends) = (queue.upload(&x)?, [7, 7, 100, 2500]);
    let lists = Segments::from_offsets(&queue.upload(&ends)?)?;
    assert_eq!((lists.range(), lists.offsets().to_vec()?), (7..2500, vec![0, 0, 93, 2493]));
    assert_fails(v.segmented_sort(&lists), ErrorKind::InvalidInput);
    v.slice_mut(lists.range())?.segmented_sort(&lists)?;
    ends.windows(2).for_each(|ends| x[ends[0] as usize..ends[1] as usize].sort());
    assert_holds(&v, &x);

    let rows = Segments::even(queue, 30, 100)?;
    let sums = Vec::from_iter(x.chunks(100).map(|row| row.iter().sum()));
    assert_holds(&v.iter().segmented_reduce(&rows, 0, add)?, &sums);
    let greatest = Vec::from_iter(x.chunks(100).filter_map(|row| row.iter().copied().max()));
    assert_holds(&v.segmented_top_k(1, &rows)?.0, &greatest);
    // A part of the offsets is checked anew.
    let offsets = rows.offsets();
    assert_holds(&v.iter().take(200).segmented_reduce(&offsets.slice(..3)?, 0, add)?, &sums[..2]);
    assert_fails(v.segmented_sort(&offsets.slice(1..)?), ErrorKind::InvalidInput);
    // So is anything that leads to a slice of them.
    let mut own = offsets.try_clone()?;
    assert_holds(&v.iter().segmented_reduce(offsets, 0, add)?, &sums);
    assert_holds(&v.iter().segmented_reduce(&own.slice_mut(..)?, 0, add)?, &sums);
    assert_holds(&v.iter().segmented_reduce(&Box::new(own), 0, add)?, &sums);
    assert_holds(&v.iter().segmented_reduce(&std::sync::Arc::new(rows), 0, add)?, &sums);

    for (count, len) in [(0, 5), (5, 0)] {
        let (none, rows) = (&mut queue.zeros::<u32>(0)?, Segments::even(queue, count, len)?);
        none.segmented_sort(&rows)?;
        assert_holds(&none.segmented_top_k(2, &rows)?.2, &vec![0; count + 1]);
        assert_holds(&none.iter().segmented_reduce(&rows, 1, add)?, &vec![1; count]);
    }
    for offsets in [&[][..], &[-1, 4], &[2, 6, 5]] {
        assert_fails(Segments::from_offsets(&queue.upload(offsets)?), ErrorKind::InvalidInput);
    }
    assert_fails(Segments::even(queue, 1 << 40, 1 << 40), ErrorKind::InvalidInput);
    Ok(())
}

fn by_key(queue: &Queue) -> Outcome {
    let offsets = offsets(&[up_to(20, 99, 60), vec![large(queue) / 3]].concat());
    let mut x = numbers(21, offsets[100]);
    let (mut v, ends) = (queue.upload(&x)?, queue.upload(&offsets)?);
    v.segmented_sort_by_key(&ends, func!(|x: u32| x >> 20))?;
    offsets.windows(2).for_each(|ends| x[ends[0]..ends[1]].sort_by_key(rank));
    assert_holds(&v, &x);
    Ok(())
}
