//! Closures over rows, and the calls that pick, shorten and make them.

use warpline::prelude::*;
use warpline::{DeviceStrings, ErrorKind, Nullable};

use super::{assert_rows, words};
use crate::data::{assert_fails, assert_holds, random};
use crate::harness::Outcome;

crate::cases![
    closures_read_rows,
    rows_are_picked_and_joined,
    bad_rows_and_ranges_fail,
    columns_meet_across_queues
];

fn closures_read_rows(queue: &Queue) -> Outcome {
    for len in [0, 1, 3001] {
        let rows = words(1, len, 12, b"ab\0\xff");
        let (strings, wanted) = (queue.upload_strings(&rows)?, b'b');
        let against_last = func!(|i: usize| {
            (strings[i].cmp(&strings[strings.len() - 1]), &strings[i] == b"a", strings.is_empty())
        });
        let expected = rows.iter().map(|row| (row.cmp(&rows[len - 1]), row == b"a", false));
        assert_holds(&queue.range(0..len).map(against_last).collect()?, &Vec::from_iter(expected));

        let places =
            strings.iter().filter_map(func!(|row: &[u8]| row.iter().position(|x| *x == wanted)));
        let expected = rows.iter().filter_map(|row| row.iter().position(|x| *x == wanted));
        assert_holds(&places.collect()?, &Vec::from_iter(expected));

        let mirrored = func!(|i: usize| {
            let row = &strings[i];
            (0..2 * row.len()).map(|at| row[at.min(2 * row.len() - 1 - at)])
        });
        let odd = queue.range(0..len).filter(func!(|i: usize| i % 2 == 1));
        let expected = rows.iter().skip(1).step_by(2);
        let expected =
            expected.map(|row| Vec::from_iter(row.iter().chain(row.iter().rev()).copied()));
        assert_rows(&DeviceStrings::from_fn(odd, mirrored)?, expected);
    }
    Ok(())
}

fn rows_are_picked_and_joined(queue: &Queue) -> Outcome {
    for len in [0, 1, 3001] {
        let (rows, others) = (words(2, len, 40, b"abc\0"), words(3, len / 2, 5, b"xy"));
        let strings = queue.upload_strings(&rows)?;
        let middles = strings.substrings(func!(|row: &[u8]| row.len() / 3..row.len() / 2))?;
        let expected = Vec::from_iter(rows.iter().map(|row| &row[row.len() / 3..row.len() / 2]));
        assert_rows(&middles, &expected);
        let (same, firsts) = strings.substrings_with(func!(|row: &[u8]| {
            (row.len() / 3..row.len() / 2, row.first().copied().unwrap_or(9))
        }))?;
        assert_rows(&same, &expected);
        assert_holds(&firsts, &Vec::from_iter(rows.iter().map(|row| *row.first().unwrap_or(&9))));
        assert_rows(
            &strings.concat(&middles)?,
            rows.iter().map(|row| &row[..]).chain(expected.clone()),
        );
        let both = middles.concat(&queue.upload_strings(&others)?)?;
        assert_rows(&both, expected.iter().copied().chain(others.iter().map(|row| &row[..])));

        let (offsets, bytes) = middles.try_clone()?.to_offsets()?;
        assert_holds(&bytes, &expected.concat());
        assert_eq!((offsets.len(), offsets.last()?), (len + 1, Some(bytes.len())));

        let kept = strings.filter(func!(|row: &[u8]| row.starts_with(b"a")))?;
        assert_rows(&kept, rows.iter().filter(|row| row.starts_with(b"a")));
        let indices = random(4, 2 * len, |bits| (bits % len as u64) as i32);
        let picked = strings.gather(queue.upload(&indices)?.iter())?;
        drop(strings);
        assert_rows(&picked, indices.iter().map(|&i| &rows[i as usize]));
        assert_fails(picked.get(2 * len), ErrorKind::OutOfBounds);
        assert!(len == 0 || picked.get(1)? == rows[indices[1] as usize]);
    }
    Ok(())
}

fn bad_rows_and_ranges_fail(queue: &Queue) -> Outcome {
    let strings = queue.upload_strings(["abc", "d", "efg"])?;
    let cut = |start: usize, end: usize| strings.substrings(func!(|_row: &[u8]| start..end));
    let pick = |index: i32| strings.gather(queue.upload(&[0, index])?.iter());
    let cut_with = |end: usize| {
        strings.substrings_with(func!(|row: &[u8]| (0..end, row[2 - end]))).map(|(rows, _)| rows)
    };
    for error in [cut(0, 2), cut_with(2), cut_with(0), pick(3), pick(-1)].map(Result::unwrap_err) {
        assert_eq!((error.kind(), error.position()), (ErrorKind::OutOfBounds, Some(1)), "{error}");
    }
    assert_fails(cut(1, 0), ErrorKind::OutOfBounds);

    // A batch goes on with what a failed call has left, and that column can outlive it.
    let mut left = Vec::new();
    let outcome = queue.batch(|| {
        left.push(cut(usize::MAX - 1, 1 << 40)?);
        left.push(pick(i32::MAX)?);
        left.push(cut_with(usize::MAX)?);
        left[0].positions_in(&left[1])?;
        left[0].encode()
    });
    assert_fails(outcome, ErrorKind::OutOfBounds);
    for column in left {
        assert!(column.to_vec()?.iter().all(|row| row.len() <= 7));
    }
    let (codes, _) = queue.batch(|| cut(0, 1)?.concat(&pick(1)?)?.encode())?;
    assert_holds(&codes, &[0, 2, 3, 1, 2]);
    Ok(())
}

fn columns_meet_across_queues(queue: &Queue) -> Outcome {
    let (own, beside) = (queue.upload_strings(["b", "a"])?, Queue::new(queue.device())?);
    let other = beside.upload_strings(["a"])?;
    assert_rows(&own.concat(&other)?, ["b", "a", "a"]);
    let long = queue.upload_strings(["a long row", "c"])?;
    assert_rows(&long.gather(queue.range(1..2))?.copy_to(&beside)?, ["c"]);
    assert_rows(&own.gather(beside.upload(&[1i32])?.iter())?, ["a"]);
    assert_holds(&own.positions_in(&other)?, &[None, Some(0)].map(Nullable::from));
    if queue.device().backend() != Backend::Host {
        let host = Queue::new(&Device::find("host")?)?;
        let far = host.upload_strings(["a"])?;
        assert_fails(own.concat(&far), ErrorKind::WrongDevice);
        assert_rows(&own.concat(&far.copy_to(queue)?)?, ["b", "a", "a"]);
        assert_fails(own.positions_in(&far), ErrorKind::WrongDevice);
        assert_fails(own.gather(host.upload(&[1i32])?.iter()), ErrorKind::WrongDevice);
    }
    Ok(())
}
