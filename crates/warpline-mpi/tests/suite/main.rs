//! Compares the ranks' answers with serial Rust. Run it under `mpirun`, with any number of ranks.
//!
//! Every rank makes the whole input, and keeps its piece. Arguments choose the cases whose names contain
//! them. `huge` runs only if it is named, and needs about 8 GiB of device memory for each rank.

mod answers;
mod costs;
mod failures;

use std::fmt::Debug;

use warpline::prelude::*;
use warpline_mpi::Cluster;
use warpline_mpi::mpi::traits::*;
use warpline_mpi::mpi::{self, topology::SimpleCommunicator};

type Outcome = Result<(), Box<dyn std::error::Error>>;
type Case = (&'static str, fn(&Cluster) -> Outcome);

macro_rules! cases {
    ($($case:ident),* $(,)?) => {
        pub const CASES: &[crate::Case] = &[$((stringify!($case), $case)),*];
    };
}
use cases;

fn main() {
    let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).unwrap();
    let filters = Vec::from_iter(std::env::args().skip(1));
    let is_chosen = |(name, _): &Case| match filters.is_empty() {
        true => !name.starts_with("huge"),
        false => filters.iter().any(|filter| name.contains(filter)),
    };
    let (cases, others): (Vec<_>, Vec<_>) =
        [answers::CASES, costs::CASES, failures::CASES].concat().into_iter().partition(is_chosen);
    for (name, case) in &cases {
        let cluster = Cluster::new(&universe.world()).unwrap();
        // An exit without `MPI_Finalize` has `mpirun` end the other ranks.
        let passed =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| case(&cluster).unwrap()));
        if passed.is_err() {
            eprintln!("---- {name} failed on {cluster:?}");
            std::process::exit(1);
        }
        universe.world().barrier();
        if cluster.rank() == 0 {
            println!("test {name} ... ok, as {cluster:?}");
        }
    }
    if universe.world().rank() == 0 {
        println!("test result: ok. {} passed; 0 failed; {} ignored", cases.len(), others.len());
    }
}

/// SplitMix64.
#[device_fn]
fn mix(index: u64) -> u64 {
    let z = index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb) ^ (z >> 31)
}

/// A whole vector of keys, and the range of it that is this rank's.
struct Input {
    keys: Vec<u32>,
    own: std::ops::Range<usize>,
}

impl Input {
    fn piece<T: Element>(&self, cluster: &Cluster, whole: &[T]) -> DeviceVec<T> {
        cluster.together(|queue| queue.upload(&whole[self.own.clone()])).unwrap()
    }

    /// Each key with its position.
    fn rows(&self) -> Vec<(u32, u32)> {
        self.keys.iter().copied().zip(0..).collect()
    }
}

/// No items, fewer than ranks, and many. Keys that are random, equal, few, skewed, sorted and reversed.
/// Pieces that are even, random, all on the last rank, and empty on every other rank.
fn inputs(cluster: &Cluster) -> Vec<Input> {
    let (rank, size) = (cluster.rank(), cluster.size());
    let shapes: [fn(u64) -> u32; 6] = [
        |at| mix(at) as u32,
        |_| 7,
        |at| mix(at) as u32 % 3,
        |at| mix(at) as u32 >> (mix(at) >> 59),
        |at| at as u32 / 3,
        |at| !at as u32,
    ];
    let lens = [0, 1, 2, 4, 9, 700, 5003, 5003, 4000, 9001, 3000, 6007, 2048];
    let input = |(case, len): (usize, usize)| {
        let mut random =
            Vec::from_iter((0..size).map(|at| mix((case * 99 + at) as u64) as usize % (len + 1)));
        random.sort();
        let start = |rank: usize| match case % 4 {
            _ if rank == 0 => 0,
            _ if rank == size => len,
            0 => len * rank / size,
            1 => random[rank],
            2 => 0,
            _ => len * (rank & !1) / size,
        };
        Input {
            keys: (0..len as u64).map(shapes[case % 6]).collect(),
            own: start(rank)..start(rank + 1),
        }
    };
    lens.into_iter().enumerate().map(input).collect()
}

/// Every rank's numbers, by MPI alone.
fn pieces(own: &[u32]) -> Vec<Vec<u32>> {
    let world = SimpleCommunicator::world();
    let from = |rank| {
        let (mut len, mut piece) = (own.len(), own.to_vec());
        world.process_at_rank(rank).broadcast_into(&mut len);
        piece.resize(len, 0);
        world.process_at_rank(rank).broadcast_into(&mut piece[..]);
        piece
    };
    (0..world.size()).map(from).collect()
}

/// Every rank's pairs.
fn pieces_of_pairs(own: impl IntoIterator<Item = (u32, u32)>) -> Vec<Vec<(u32, u32)>> {
    let all = pieces(&Vec::from_iter(own.into_iter().flat_map(<[u32; 2]>::from)));
    all.iter().map(|piece| piece.chunks(2).map(|pair| (pair[0], pair[1])).collect()).collect()
}

#[track_caller]
fn assert_same<T: PartialEq + Debug>(actual: &[T], expected: &[T]) {
    if let Some(at) = actual.iter().zip(expected).position(|(a, b)| a != b) {
        panic!("at {at} of {}: got {:?}, expected {:?}", expected.len(), actual[at], expected[at]);
    }
    assert_eq!(actual.len(), expected.len(), "the lengths differ");
}

/// Random keys, made on the device. A rank's piece has `len`.
fn random_keys(cluster: &Cluster, len: usize) -> warpline_mpi::Result<DeviceVec<u32>> {
    let own = cluster.rank() * len..(cluster.rank() + 1) * len;
    cluster
        .together(|queue| queue.range(own).map(func!(|at: usize| mix(at as u64) as u32)).collect())
}
