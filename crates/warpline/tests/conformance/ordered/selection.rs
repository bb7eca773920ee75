//! Selection by rank.

use warpline::ErrorKind;
use warpline::prelude::*;

use super::*;
use crate::data::*;
use crate::harness::Outcome;

crate::cases![nth_of_numbers, nth_by_comparison, top_and_bottom];

/// Compares `select` with a stable partition around the element that a sort puts at each index.
fn check<T: Ordered>(
    queue: &Queue,
    x: &[T],
    cmp: impl Fn(&T, &T) -> Ordering,
    select: impl Fn(&mut DeviceSlice<T>, usize) -> warpline::Result<T>,
) -> Outcome {
    let mut sorted = x.to_vec();
    sorted.sort_by(&cmp);
    let indices = [0, x.len() / 3, x.len().saturating_sub(1)];
    for index in indices.into_iter().filter(|&index| index < x.len()) {
        let (mut v, mut expected) = (queue.upload(&[&x[..1], x].concat())?, x.to_vec());
        let chosen = select(&mut v.slice_mut(1..)?, index)?;
        assert!(chosen.total_cmp(&sorted[index]).is_eq(), "at {index} of {}", x.len());
        expected.sort_by_key(|x| cmp(x, &chosen));
        expected.insert(0, x[0]);
        let wrong = v.to_vec()?.iter().zip(&expected).position(|(a, b)| a.total_cmp(b).is_ne());
        assert_eq!(wrong, None, "around {index} of {}", x.len());
    }
    let error = select(&mut queue.upload(x)?, x.len()).err().map(|error| error.kind());
    assert_eq!(error, Some(ErrorKind::OutOfBounds));
    Ok(())
}

fn nth_of_numbers(queue: &Queue) -> Outcome {
    for len in [0, 1, 2049, large(queue) / 4] {
        let floats = random(1, len, |bits| f32::from_bits(bits as u32));
        check(queue, &floats, f32::total_cmp, DeviceSlice::select_nth)?;
        check(
            queue,
            &random(2, len, |bits| bits as i64 >> (bits % 64)),
            Ord::cmp,
            DeviceSlice::select_nth,
        )?;
    }
    check(queue, &random(3, 5000, |bits| bits as u8), Ord::cmp, DeviceSlice::select_nth)
}

fn nth_by_comparison(queue: &Queue) -> Outcome {
    let (cmp, len) = (|a: &u32, b: &u32| rank(a).cmp(&rank(b)), large(queue).max(17_000));
    let select = |v: &mut DeviceSlice<u32>, index| v.select_nth_by(index, by_rank());
    for x in
        [vec![], numbers(4, 1000), numbers(5, len), random(6, len / 8, |bits| bits as u32 >> 10)]
    {
        check(queue, &x, cmp, select)?;
    }
    let x = numbers(7, 17_000);
    for lie in 0..4 {
        let mut v = queue.upload(&x)?;
        v.select_nth_by(9000, liar(lie))?;
        assert_same(&ascending(v.to_vec()?), &ascending(x.clone()));
    }
    Ok(())
}

fn top_and_bottom(queue: &Queue) -> Outcome {
    for (len, values) in [(0, 1), (1, 1), (3000, 1), (3000, 1 << 20), (large(queue), 1001)] {
        let x = random(8, len, |bits| (bits % values) as f32 - 500.0);
        let v = queue.upload(&x)?;
        let (mut rising, mut falling) = (Vec::from_iter(0..len), Vec::from_iter(0..len));
        rising.sort_by(|&i, &j| x[i].total_cmp(&x[j]));
        falling.sort_by(|&i, &j| x[j].total_cmp(&x[i]));
        for k in [0, 1, 1000, 3001] {
            for ((values, indices), order) in [(v.top_k(k)?, &falling), (v.bottom_k(k)?, &rising)] {
                let order = &order[..k.min(len)];
                assert_holds(&indices, order);
                assert_holds(&values, &Vec::from_iter(order.iter().map(|&i| x[i])));
            }
        }
    }
    Ok(())
}
