//! The traits that the public types keep. Most of this is checked by compiling it.

use std::fmt::{Debug, Display};
use std::hash::Hash;

use warpline::containers::{BitSet, FlatMap, FlatSet};
use warpline::prelude::*;
use warpline::random::*;
use warpline::{Atomics, Error, ErrorKind, MemoryUsage, SliceMut, SliceRef, iter};

/// Requires the bounds of each type, and also `Debug`, `Send` and `Sync`.
macro_rules! require {
    ($([$($bounds:tt)*] $($type:ty),*;)*) => {$(const _: () = {
        const fn holds<T: ?Sized + Debug + Send + Sync + $($bounds)*>() {}
        $(holds::<$type>();)*
    };)*};
}

require! {
    [Clone + Eq + Hash + Display] Device, Backend;
    [Copy + Eq + Hash] Backend, ErrorKind;
    [Clone + Eq + Unpin] Queue, MemoryUsage;
    [Clone + std::error::Error + Unpin + 'static] Error;
    [AsRef<DeviceSlice<u32>>] DeviceVec<u32>, DeviceSlice<u32>, SliceRef<u32>, SliceMut<u32>;
    [AsMut<DeviceSlice<u32>>] DeviceVec<u32>, DeviceSlice<u32>, SliceMut<u32>;
    [Unpin + 'static] DeviceVec<u32>, BitSet, FlatSet<u32>, FlatMap<u32, f32>, Discrete;
    [Copy] SliceRef<u32>, Atomics<u32>, iter::Iter<u32>;
    [Clone + 'static] iter::Range, iter::Repeat<u32>;
    [Clone + Default + Eq] Philox, Threefry, Lcg;
    [Clone + Default] Mt19937;
    [Copy + PartialEq] Words, Bernoulli, UniformInt<u8>, UniformReal<f32>, Normal<f64>;
}

#[cfg(feature = "cuda")]
mod cuda {
    use warpline::cuda::*;

    use super::{Debug, DeviceSlice};

    require! {
        [AsRef<DeviceSlice<u32>> + AsMut<DeviceSlice<u32>>] warpline::ExternalSlice<u32>;
        [std::error::Error + 'static] Error;
        [Clone] Device, Context, Stream;
        ['static] Buffer<u32>, Event, Module, Function;
    }
}

#[cfg(feature = "opencl")]
mod opencl {
    use warpline::opencl::*;

    use super::Debug;

    require! {
        [std::error::Error + 'static] Error;
        [Clone] Platform, Device, Context, Queue, Event;
        ['static] Buffer<u32>, Program;
    }
}

/// It has the bounds that `anyhow::Error` asks of what it wraps.
type AnyError = Box<dyn std::error::Error + Send + Sync + 'static>;

#[test]
fn lazy_results_keep_their_operators_and_clones() -> Result<(), AnyError> {
    fn twice<T: Clone + Send + Sync>(x: T) -> (T, T) {
        (x.clone(), x)
    }
    fn cancels(queue: &Queue, mut engine: impl Engine) -> warpline::Result<bool> {
        let (a, b) = twice(engine.sample(queue, Words, 100)?);
        Ok(a.clone().max()? > Some(0) && (a ^ b).max()? == Some(0))
    }
    let queue = Queue::new(&Device::find("host")?)?;
    assert!(cancels(&queue, Philox::new(1))? && cancels(&queue, Mt19937::new(1))?);

    let map = FlatMap::from_entries(queue.upload(&[(1usize, 5u32)])?.iter())?;
    let (a, b) = twice(map.get_or(queue.range(0..2), 1));
    assert_eq!((a * b).sum()?, 26);
    let (a, b) = twice(map.contains_key(queue.range(0..2)));
    assert_eq!((a | !b).min()?, Some(true));

    let v = queue.upload(&[2, 2, 3])?;
    let (a, b) = twice(v.iter().dedup());
    assert_eq!((a.sum()?, b.count()?), (5, 2));
    Ok(())
}
