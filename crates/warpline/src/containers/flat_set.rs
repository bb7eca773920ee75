//! Distinct keys in a sorted array.

use crate::algorithms::{LOWER, natural};
use crate::iter::Map;
use crate::lang::{Lookup, Unchecked};
use crate::{DeviceIterator, DeviceSlice, DeviceVec, Func, Ordered, Queue, Result, func};

/// Distinct keys on a device, in ascending order. A closure that captures it can call `contains(key)`.
///
/// Keys compare as `total_cmp` does, so a NaN can be found, and `-0.0` is not `0.0`. Each insertion
/// or removal sorts its keys and then copies the whole set, so pass many keys at once. It needs extra
/// memory for that copy and for the sort, waits, and leaves the set as it was if it fails.
///
/// ```
/// # use warpline::prelude::*;
/// use warpline::containers::FlatSet;
///
/// let queue = Queue::global()?;
/// let mut set = FlatSet::from_keys(queue.upload(&[5, 1, 5, 3])?.iter())?;
/// assert_eq!(set.insert(queue.range(0..3))?, 2);
/// assert_eq!(set.remove(queue.range(3..5))?, 1);
/// assert_eq!(set.keys().to_vec()?, [0, 1, 2, 5]);
/// assert_eq!(set.contains(queue.range(4..6)).collect()?.to_vec()?, [false, true]);
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Debug)]
pub struct FlatSet<K: Ordered> {
    pub(super) keys: DeviceVec<K>,
}

impl<K: Ordered> FlatSet<K> {
    /// A set with no keys. Does not wait.
    pub fn new(queue: &Queue) -> Result<Self> {
        Ok(Self { keys: DeviceVec::with_capacity(queue, 0)? })
    }

    /// The set of `keys`, which may repeat and come in any order.
    pub fn from_keys(keys: impl DeviceIterator<Item = K>) -> Result<Self> {
        let mut set = Self::new(keys.home())?;
        set.insert(keys)?;
        Ok(set)
    }

    /// The number of keys.
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// The keys in ascending order, for the searches and set operations of sorted slices.
    pub fn keys(&self) -> &DeviceSlice<K> {
        &self.keys
    }

    /// A lazy iterator over whether each of `keys` is in the set. Each item is a binary search.
    pub fn contains<I: DeviceIterator<Item = K>>(
        &self,
        keys: I,
    ) -> Map<I, impl Func<(K,), Output = bool> + Copy> {
        keys.map(self.tester())
    }

    fn tester(&self) -> impl Func<(K,), Output = bool> + Copy {
        let find = finder(&self.keys);
        func!(move |key: K| find(key).0)
    }

    #[doc(hidden)]
    pub fn capture_for_device(&self) -> Lookup<impl Func<(K,), Output = bool> + Copy, K, bool> {
        Lookup::new(self.tester())
    }

    /// Adds `keys`, which may repeat and come in any order. Returns how many were new.
    pub fn insert(&mut self, keys: impl DeviceIterator<Item = K>) -> Result<usize> {
        let (keys, find) = (sorted(keys)?, finder(&self.keys));
        let distinct = keys.iter().dedup_by(func!(|a: K, b: K| a.total_cmp(&b).is_eq()));
        let new = distinct.filter(func!(move |key: K| !find(key).0)).collect()?;
        self.keys = self.keys.merge(&new)?;
        Ok(new.len())
    }

    /// Removes `keys`, and ignores those that are missing. Returns how many were removed.
    pub fn remove(&mut self, keys: impl DeviceIterator<Item = K>) -> Result<usize> {
        let (len, removed) = (self.len(), sorted(keys)?);
        let find = finder(&removed);
        self.keys.retain(func!(|key: K| !find(key).0))?;
        Ok(len - self.len())
    }

    /// Removes all keys. Does not wait.
    pub fn clear(&mut self) {
        self.keys.clear();
    }

    /// Copies the keys into a new set on the same queue. Does not wait.
    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { keys: self.keys.try_clone()? })
    }
}

pub(super) fn sorted<K: Ordered>(keys: impl DeviceIterator<Item = K>) -> Result<DeviceVec<K>> {
    let mut keys = keys.collect()?;
    keys.sort()?;
    Ok(keys)
}

/// A closure that gives whether a key is in `sorted`, and if so its index, which is in bounds.
pub(super) fn finder<K: Ordered>(
    sorted: &DeviceSlice<K>,
) -> impl Func<(K,), Output = (bool, usize)> + Copy {
    let search = sorted.searcher(LOWER, natural::<K>());
    // SAFETY: the slice is borrowed, and each index is compared with its length.
    let keys = unsafe { Unchecked::<K>::new(sorted.region()) };
    func!(move |key: K| {
        let index = search(key);
        (index < keys.len() && keys[index].total_cmp(&key).is_eq(), index)
    })
}
