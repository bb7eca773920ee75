//! Gather and scatter.

use warpline::ErrorKind;
use warpline::prelude::*;

use crate::data::*;
use crate::harness::Outcome;

crate::cases![
    gather,
    gather_large_elements,
    the_last_pair_wins,
    filtered_pairs,
    many_pairs_in_no_order: HugeGpu,
    bad_indices_change_nothing
];

/// Wide enough that two writers would tear it.
type Row = [u32; 3];

fn rows(seed: u64, len: usize) -> Vec<Row> {
    random(seed, len, |bits| [bits as u32, !bits as u32, (bits >> 32) as u32])
}

fn indices(seed: u64, len: usize, bound: usize) -> Vec<i32> {
    random(seed, len, |bits| (bits % bound as u64) as i32)
}

fn gather(queue: &Queue) -> Outcome {
    for len in lengths(queue) {
        let (x, at) = (rows(1, len / 2 + 1), indices(2, len, len / 2 + 1));
        let gathered = queue.upload(&x)?.gather(queue.upload(&at)?.iter())?;
        assert_holds(&gathered, &at.iter().map(|&i| x[i as usize]).collect::<Vec<_>>());
    }
    Ok(())
}

fn gather_large_elements(queue: &Queue) -> Outcome {
    let x = random(1, 501, |bits| std::array::from_fn::<u64, 5, _>(|lane| bits >> lane));
    let v = queue.upload(&x)?;
    for len in [0, 1, 4099] {
        let at = indices(2, len, 500);
        let expected: Vec<_> = at.iter().map(|&i| x[i as usize + 1]).collect();
        assert_holds(&v.slice(1..)?.gather(queue.upload(&at)?.iter())?, &expected);
    }
    for bad in [501, -1] {
        assert_fails(v.gather(queue.upload(&[0, bad])?.iter()), ErrorKind::OutOfBounds);
    }
    Ok(())
}

fn the_last_pair_wins(queue: &Queue) -> Outcome {
    let large = large(queue);
    // The numbers of pairs, of elements, and of indices in use. The last three have few pairs.
    let even = lengths(queue).into_iter().map(|len| (len, len, len));
    let uneven = [(large, 3, 3), (0, large, 1), (1, large, large), (large / 70, large, 50)];
    for (count, len, bound) in even.chain(uneven) {
        let (mut x, at, values) = (rows(3, len), indices(4, count, bound), rows(5, count));
        let mut v = queue.upload(&x)?;
        v.scatter(queue.upload(&at)?.iter().zip(queue.upload(&values)?.iter()))?;
        at.iter().zip(values).for_each(|(&i, value)| x[i as usize] = value);
        assert_holds(&v, &x);
    }
    Ok(())
}

fn filtered_pairs(queue: &Queue) -> Outcome {
    let pairs =
        queue.upload(&[(2, [1; 3]), (-1, [2; 3]), (0, [3; 3]), (2, [4; 3]), (-9, [5; 3])])?;
    for len in [4, 1000] {
        let mut v = queue.zeros::<Row>(len)?;
        v.scatter(pairs.iter().filter(func!(|(i, _): (i32, Row)| i >= 0)))?;
        assert_holds(&v.slice(..4)?, &[[3; 3], [0; 3], [4; 3], [0; 3]]);
    }
    Ok(())
}

fn bad_indices_change_nothing(queue: &Queue) -> Outcome {
    let values = queue.upload(&rows(6, 3))?;
    for (len, bad) in [(0, 0), (5, 5), (5, -1), (1000, 1000), (1000, -1)] {
        let (x, at) = (rows(7, len), queue.upload(&[1, bad, 0])?);
        let mut v = queue.upload(&x)?;
        assert_fails(v.gather(at.iter()), ErrorKind::OutOfBounds);
        assert_fails(v.scatter(at.iter().zip(values.iter())), ErrorKind::OutOfBounds);
        assert_holds(&v, &x);
    }
    Ok(())
}

/// So many are sorted, unless there is no room for that.
fn many_pairs_in_no_order(queue: &Queue) -> Outcome {
    let len = (1 << 24) + 7;
    let mut at = random(9, len, |bits| bits % len as u64);
    let mut expected = vec![0; len];
    at.iter().zip(0u32..).for_each(|(&i, value)| expected[i as usize] = value);
    let scatter = |at: &DeviceSlice<u64>, v: &mut DeviceSlice<u32>| {
        v.scatter(at.iter().enumerate().map(func!(|(value, i): (usize, u64)| (i, value as u32))))
    };
    let (mut v, good) = (queue.zeros(len)?, queue.upload(&at)?);
    scatter(&good, &mut v)?;
    assert_holds(&v, &expected);

    at[5] = 1 << 32;
    let error = scatter(&queue.upload(&at)?, &mut v).unwrap_err();
    assert!(error.to_string().contains("4294967296"), "{error}");
    assert_holds(&v, &expected);

    v.fill(0)?;
    queue.trim_memory();
    queue.set_memory_limit(Some(18 * len));
    scatter(&good, &mut v)?;
    assert_holds(&v, &expected);
    Ok(())
}
