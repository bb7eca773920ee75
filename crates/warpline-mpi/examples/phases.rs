//! Sorts, groups and joins random rows on all ranks, checks the answers, and prints what each phase cost.
//!
//! `mpirun -n 4 phases [LOG2_OF_ROWS_FOR_EACH_RANK]`

use std::error::Error;

use warpline::prelude::*;
use warpline_mpi::{Cluster, mpi};

#[device_fn]
fn mix(index: u64) -> u64 {
    let z = (index ^ index >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (universe, _) =
        mpi::initialize_with_threading(mpi::Threading::Funneled).ok_or("MPI is already in use")?;
    let cluster = Cluster::new(&universe.world())?;
    let bits = std::env::args().nth(1).map_or(Some(22), |bits| bits.parse().ok());
    let len = 1usize
        << bits.filter(|&bits: &u32| bits <= 32).ok_or("the argument is a number up to 32")?;
    let (own, total) = (cluster.rank() * len..(cluster.rank() + 1) * len, cluster.size() * len);

    // The first round compiles the kernels and fills the pools.
    for is_warm in [false, true] {
        let report = |call: &str| {
            for phase in cluster.phases().iter().filter(|_| is_warm && cluster.rank() == 0) {
                let (ms, name, bytes) =
                    (phase.took.as_secs_f64() * 1e3, phase.name, phase.bytes_sent);
                println!(
                    "measured: {cluster:?}: {call:9} {name:8} {ms:8.2} ms {bytes:10} bytes sent"
                );
            }
        };
        let random = func!(|at: usize| mix(at as u64));
        let mut keys = cluster.together(|queue| queue.range(own.clone()).map(random).collect())?;

        let (_, counts) =
            cluster.group_sum(keys.iter().map(func!(|key: u64| (key >> 44, 1u64))))?;
        report("group_sum");
        assert_eq!(cluster.sum(counts.iter())?, total as u64);

        let rows = || keys.iter().map(func!(|key: u64| (key, key)));
        let joined = cluster.join(rows(), rows())?;
        report("join");
        let matches = joined.iter().map(func!(|(a, b): (u64, u64)| (a == b) as u64));
        assert_eq!(cluster.sum(matches)?, total as u64);
        drop(joined);

        let before = cluster.sum(keys.iter())?;
        report("sum");
        cluster.sort(&mut keys)?;
        report("sort");
        assert!(cluster.together(|_| keys.is_sorted())? && cluster.sum(keys.iter())? == before);
    }
    Ok(())
}
