//! The chains that the porting guides give in place of a method.

use warpline::prelude::*;

use crate::data::*;
use crate::harness::Outcome;

crate::cases![
    differences,
    unique_by_key,
    flagged_selection,
    conditional_gather,
    extremes_with_indices
];

fn differences(queue: &Queue) -> Outcome {
    for len in lengths(queue) {
        let x = random(1, len, |bits| bits as u32);
        let v = queue.upload(&x)?;
        let steps = v.iter().adjacent_pairs().map(func!(|(a, b): (u32, u32)| b - a));
        let expected = x.windows(2).map(|pair| pair[1].wrapping_sub(pair[0]));
        let expected: Vec<_> = x.first().copied().into_iter().chain(expected).collect();
        assert_holds(&v.iter().take(1).chain(steps).collect()?, &expected);
    }
    Ok(())
}

fn unique_by_key(queue: &Queue) -> Outcome {
    let (keys, values) = (queue.upload(b"aabbba")?, queue.upload(b"uvwxyz")?);
    let (keys, values) = keys.reduce_by_key(values.iter(), func!(|a: u8, _: u8| a))?;
    assert_holds(&keys, b"aba");
    assert_holds(&values, b"uwz");
    Ok(())
}

fn flagged_selection(queue: &Queue) -> Outcome {
    for len in lengths(queue) {
        let (x, flags) = (random(2, len, |bits| bits as u32), random(3, len, |bits| bits % 3 == 0));
        let pairs: Vec<_> = x.iter().copied().zip(flags.iter().copied()).collect();
        let (v, stencil) = queue.upload(&pairs)?.iter().unzip()?;
        assert_holds(&v, &x);
        assert_holds(&stencil, &flags);
        let kept = v.iter().zip(stencil.iter()).filter(func!(|(_, flag): (u32, bool)| flag));
        let expected: Vec<_> = pairs.iter().filter(|pair| pair.1).map(|pair| pair.0).collect();
        assert_holds(&kept.map(func!(|(x, _): (u32, bool)| x)).collect()?, &expected);
    }
    Ok(())
}

fn conditional_gather(queue: &Queue) -> Outcome {
    let (source, mut v) = (queue.upload(b"abc")?, queue.upload(b"...")?);
    let (indices, flags) = (queue.upload(&[2, 99, 0])?, queue.upload(&[true, false, true])?);
    let pick = func!(|old: u8, (i, flag): (usize, bool)| if flag { source[i] } else { old });
    v.zip_in_place(indices.iter().zip(flags.iter()), pick)?;
    assert_holds(&v, b"c.a");
    Ok(())
}

fn extremes_with_indices(queue: &Queue) -> Outcome {
    let v = queue.upload(&[5u32, 1, 9, 1, 9, 2])?;
    assert_eq!(v.iter().zip(queue.range(0..6)).minmax()?, Some(((1, 1), (9, 4))));
    Ok(())
}
