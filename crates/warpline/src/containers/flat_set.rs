//! Distinct keys in a sorted array.

use crate::lang::Unchecked;
use crate::{
    DeviceIterator, DeviceSlice, DeviceVec, Element, Func, IndexedIterator, Ordered, Queue, Result,
    func,
};

/// Distinct keys on a device, in ascending order.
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
/// assert_eq!(set.contains(queue.range(4..6))?.to_vec()?, [false, true]);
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

    /// Whether each of `keys` is in the set. Needs 8 bytes of extra memory for each, and does not wait.
    pub fn contains(&self, keys: impl IndexedIterator<Item = K>) -> Result<DeviceVec<bool>> {
        look_up(&self.keys, keys, func!(|found: bool, _: usize| found))
    }

    /// Adds `keys`, which may repeat and come in any order. Returns how many were new.
    pub fn insert(&mut self, keys: impl DeviceIterator<Item = K>) -> Result<usize> {
        let keys = sorted(keys)?;
        let new = select(&keys, &self.newcomers(&keys)?)?;
        self.keys = self.keys.merge(&new)?;
        Ok(new.len())
    }

    /// Removes `keys`, and ignores those that are missing. Returns how many were removed.
    pub fn remove(&mut self, keys: impl DeviceIterator<Item = K>) -> Result<usize> {
        let len = self.len();
        self.keys = select(&self.keys, &self.survivors(keys)?)?;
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

    /// Whether each of the ascending `keys` is the first of its run, and not yet in the set.
    pub(super) fn newcomers(&self, keys: &DeviceSlice<K>) -> Result<DeviceVec<bool>> {
        let is_new = func!(|(at, ((previous, key), found)): (usize, ((K, K), bool))| {
            !found && (at == 0 || previous.total_cmp(&key).is_ne())
        });
        let found = self.contains(keys.iter())?;
        keys.iter().with_previous().zip(found.iter()).enumerate().map(is_new).collect()
    }

    /// Whether each key of the set is absent from `removed`.
    pub(super) fn survivors(
        &self,
        removed: impl DeviceIterator<Item = K>,
    ) -> Result<DeviceVec<bool>> {
        look_up(&sorted(removed)?, self.keys.iter(), func!(|found: bool, _: usize| !found))
    }
}

fn sorted<K: Ordered>(keys: impl DeviceIterator<Item = K>) -> Result<DeviceVec<K>> {
    let mut keys = keys.collect()?;
    keys.sort_by_key(func!(|key: K| key))?;
    Ok(keys)
}

/// `answer(found, index)` for each query. If `found` is true, `index` is below the length of `sorted`.
pub(super) fn look_up<K: Ordered, R: Element>(
    sorted: &DeviceSlice<K>,
    queries: impl IndexedIterator<Item = K>,
    answer: impl Func<(bool, usize), Output = R>,
) -> Result<DeviceVec<R>> {
    let indices = sorted.lower_bounds(&queries)?;
    // SAFETY: the slice is borrowed, and each index is compared with its length.
    let keys = unsafe { Unchecked::<K>::new(sorted.region()) };
    let compare = func!(|(query, index): (K, usize)| {
        answer(index < keys.len() && keys[index].total_cmp(&query).is_eq(), index)
    });
    queries.zip(indices.iter()).map(compare).collect()
}

/// The items whose flag is set, on their own queue.
pub(super) fn select<T: Element>(
    items: &DeviceSlice<T>,
    flags: &DeviceSlice<bool>,
) -> Result<DeviceVec<T>> {
    let kept = items.iter().zip(flags.iter()).filter(func!(|(_, flag): (T, bool)| flag));
    kept.map(func!(|(item, _): (T, bool)| item)).collect()
}
