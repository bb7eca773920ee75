//! Calls take no more memory than they need, and the limit counts the cache.

use warpline::prelude::*;

use crate::data::*;
use crate::harness::Outcome;

crate::cases![the_limit_counts_the_cache, small_results_need_little, runs_that_the_sample_misses];

const MIB: usize = 1 << 20;

fn the_limit_counts_the_cache(queue: &Queue) -> Outcome {
    let v = queue.zeros::<u8>(8 * MIB)?;
    queue.set_memory_limit(Some(MIB));
    drop(v);
    assert!(queue.memory_usage().cached <= MIB, "{:?}", queue.memory_usage());
    Ok(())
}

fn add() -> impl Func<(u32, u32), Output = u32> {
    func!(|a: u32, b: u32| a + b)
}

fn small_results_need_little(queue: &Queue) -> Outcome {
    let x = Vec::from_iter((0..MIB as u32).map(|i| i >> 18));
    let mut v = queue.upload(&x)?;
    queue.set_memory_limit(Some(4 * MIB + MIB / 16));
    v.shrink_to_fit()?;
    let (keys, sums) = v.reduce_by_key(v.iter(), add())?;
    assert_holds(&keys, &[0, 1, 2, 3]);
    assert_holds(&sums, &[0, 1 << 18, 2 << 18, 3 << 18]);
    v.dedup()?;
    assert_holds(&v, &[0, 1, 2, 3]);
    Ok(())
}

/// Runs start only where the sample does not look, so that the first attempt has too little room.
fn runs_that_the_sample_misses(queue: &Queue) -> Outcome {
    queue.set_memory_limit(Some(64 * MIB));
    let len = 100_003;
    let mut starts = vec![true; len];
    for k in 0..1u64 << 15 {
        let at = (u128::from(k.wrapping_mul(0x9e37_79b9_7f4a_7c15)) * (len as u128 - 1)) >> 64;
        starts[at as usize + 1] = false;
    }
    let x = Vec::from_iter(starts.iter().scan(0, |key, &starts| {
        *key += u32::from(starts);
        Some(*key)
    }));
    let v = queue.upload(&x)?;
    let (keys, sums) = v.reduce_by_key(v.iter(), add())?;
    assert_holds(&keys, &Vec::from_iter(x.chunk_by(u32::eq).map(|run| run[0])));
    assert_holds(&sums, &Vec::from_iter(x.chunk_by(u32::eq).map(|run| run.iter().sum())));
    Ok(())
}
