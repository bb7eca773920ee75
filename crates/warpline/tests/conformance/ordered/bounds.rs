//! Binary searches.

use warpline::prelude::*;

use super::*;
use crate::data::*;
use crate::harness::Outcome;

crate::cases![many_queries, large_elements, one_value, lies_stay_in_bounds];

fn many_queries(queue: &Queue) -> Outcome {
    // The greatest length gets an index.
    let queries = [&[0, u32::MAX][..], &numbers(1, large(queue) / 12)].concat();
    let q = queue.upload(&queries)?;
    for len in [0, 1, 2, 7, 1024, large(queue)] {
        let x = ascending([&numbers(2, len)[..], &queries[..len.min(100)]].concat());
        let v = queue.upload(&[&[u32::MAX][..], &x].concat())?;
        let v = v.slice(1..)?;
        let expected = |test: fn(&u32, &u32) -> bool| {
            queries.iter().map(|q| x.partition_point(|x| test(x, q))).collect::<Vec<_>>()
        };
        assert_holds(&v.lower_bounds(q.iter())?, &expected(|x, q| x < q));
        assert_holds(&v.upper_bounds(q.iter())?, &expected(|x, q| x <= q));
        assert_holds(&v.lower_bounds_by(q.iter(), by_rank())?, &expected(|x, q| rank(x) < rank(q)));
        assert_holds(
            &v.upper_bounds_by(q.iter(), by_rank())?,
            &expected(|x, q| rank(x) <= rank(q)),
        );
        assert_holds(&v.lower_bounds(q.slice(..0)?.iter())?, &[]);
    }
    Ok(())
}

fn large_elements(queue: &Queue) -> Outcome {
    let v = queue.upload(&[[1u64; 3], [3; 3], [3; 3], [8; 3]])?;
    assert_holds(&v.lower_bounds(v.iter())?, &[0, 1, 1, 3]);
    Ok(())
}

fn one_value(queue: &Queue) -> Outcome {
    let values = [-f32::NAN, -1.0, -0.0, 0.0, 0.5, 2.0, f32::NAN];
    for len in [0, 1, 9, large(queue) / 8] {
        let x = ascending(random(3, len, |bits| values[[1, 2, 3, 5, 6][bits as usize % 5]]));
        let v = queue.upload(&x)?;
        for value in values {
            let start = x.partition_point(|x| x.total_cmp(&value).is_lt());
            let end = x.partition_point(|x| x.total_cmp(&value).is_le());
            assert_eq!(v.equal_range(value)?, start..end);
            assert_eq!((v.lower_bound(value)?, v.upper_bound(value)?), (start, end));
            assert_eq!(v.binary_search(value)?, if start < end { Ok(start) } else { Err(start) });
            assert_eq!(v.partition_point(func!(|x: f32| x.total_cmp(&value).is_le()))?, end);
        }
    }
    Ok(())
}

fn lies_stay_in_bounds(queue: &Queue) -> Outcome {
    let v = queue.upload(&numbers(4, 1000))?;
    assert_holds(&v.lower_bounds_by(v.iter(), liar(0))?, &[1000; 1000]);
    assert_holds(&v.upper_bounds_by(v.iter(), liar(1))?, &[0; 1000]);
    assert!(v.lower_bounds_by(v.iter(), liar(2))?.to_vec()?.iter().all(|&at| at <= 1000));
    Ok(())
}
