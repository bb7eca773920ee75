//! A rank's work depends on its piece, and hardly on how many other ranks have one like it.

use warpline::prelude::*;
use warpline_mpi::Cluster;

use crate::{Outcome, random_keys};

crate::cases![a_ranks_work_stays_flat];

fn sent(cluster: &Cluster, name: &str) -> usize {
    cluster.phases().iter().filter(|phase| phase.name == name).map(|phase| phase.bytes_sent).sum()
}

/// The bounds on rows and memory have no term for the number of ranks.
fn a_ranks_work_stays_flat(cluster: &Cluster) -> Outcome {
    let (queue, len, size) = (cluster.queue(), 1 << 16, cluster.size());
    let leaving = |bytes: usize| bytes * (size - 1) / size;
    let mut keys = random_keys(cluster, len)?;
    queue.trim_memory();
    keys.try_clone()?.sort()?;
    let alone = queue.memory_usage().peak;
    let rows = keys.iter().zip(keys.iter()).collect()?;

    cluster.repartition(rows.iter())?;
    assert!(sent(cluster, "exchange").abs_diff(leaving(8 * len)) < 8 * len / 50);
    drop(rows);
    queue.trim_memory();
    cluster.sort(&mut keys)?;
    assert!(sent(cluster, "exchange").abs_diff(leaving(4 * len)) < 4 * len / 50);
    assert!(sent(cluster, "split") < 2000 * size, "{:?}", cluster.phases());
    assert!(
        queue.memory_usage().peak < alone + 4 * len / 4,
        "{:?}, {alone} alone",
        queue.memory_usage()
    );

    cluster.sort(&mut keys)?;
    assert!(sent(cluster, "exchange") < 4 * len / 40, "sorted keys have moved");
    cluster.sum(keys.iter())?;
    assert!(sent(cluster, "local") < 100);
    Ok(())
}
