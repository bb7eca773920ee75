//! A value for each key of a flat set.

use super::FlatSet;
use super::flat_set::{look_up, select};
use crate::lang::Unchecked;
use crate::{
    DeviceIterator, DeviceSlice, DeviceVec, Element, IndexedIterator, Ordered, Queue, Result, func,
};

/// Distinct keys on a device, in ascending order, and a value for each.
///
/// Keys compare, and insertions and removals cost and fail, as in a [`FlatSet`].
///
/// ```
/// # use warpline::prelude::*;
/// use warpline::containers::FlatMap;
///
/// let queue = Queue::global()?;
/// let mut prices = FlatMap::from_entries(queue.upload(&[(7, 1.5f32), (2, 4.0)])?.iter())?;
/// assert_eq!(prices.insert(queue.upload(&[(7, 9.9), (3, 0.5)])?.iter())?, 1);
/// assert_eq!((prices.get(7)?, prices.get(8)?), (Some(1.5), None));
/// assert_eq!(prices.get_or(queue.range(1..4), 0.0)?.to_vec()?, [0.0, 4.0, 0.5]);
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Debug)]
pub struct FlatMap<K: Ordered, V: Element> {
    set: FlatSet<K>,
    /// One for each key.
    values: DeviceVec<V>,
}

impl<K: Ordered, V: Element> FlatMap<K, V> {
    /// A map with no entries. Does not wait.
    pub fn new(queue: &Queue) -> Result<Self> {
        Ok(Self { set: FlatSet::new(queue)?, values: DeviceVec::with_capacity(queue, 0)? })
    }

    /// The map of `entries`, which may come in any order. Of those with one key, the first is kept.
    pub fn from_entries(entries: impl DeviceIterator<Item = (K, V)>) -> Result<Self> {
        let mut map = Self::new(entries.home())?;
        map.insert(entries)?;
        Ok(map)
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.set.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.set.is_empty()
    }

    /// The keys in ascending order.
    pub fn keys(&self) -> &DeviceSlice<K> {
        self.set.keys()
    }

    /// The values, in the order of their keys.
    pub fn values(&self) -> &DeviceSlice<V> {
        &self.values
    }

    /// The values, to change in place.
    pub fn values_mut(&mut self) -> &mut DeviceSlice<V> {
        &mut self.values
    }

    /// Whether each of `keys` has an entry. Needs 8 bytes of extra memory for each, and does not wait.
    pub fn contains(&self, keys: impl IndexedIterator<Item = K>) -> Result<DeviceVec<bool>> {
        self.set.contains(keys)
    }

    /// Downloads the value of one key. `None` if it has no entry. Waits.
    pub fn get(&self, key: K) -> Result<Option<V>> {
        self.keys().binary_search(key)?.ok().map(|index| self.values.get(index)).transpose()
    }

    /// The value of each of `keys`, or `missing` for one that has no entry. Needs 8 bytes of extra
    /// memory for each, and does not wait.
    pub fn get_or(&self, keys: impl IndexedIterator<Item = K>, missing: V) -> Result<DeviceVec<V>> {
        // SAFETY: the values are borrowed, and as many as the keys, among which an index was found.
        let values = unsafe { Unchecked::<V>::new(self.values.region()) };
        let value = func!(|found: bool, index: usize| if found { values[index] } else { missing });
        look_up(self.keys(), keys, value)
    }

    /// Adds the `entries` whose keys are new, and returns their number. An existing entry is kept,
    /// and so is the first of several with one new key. To replace entries, remove them first.
    pub fn insert(&mut self, entries: impl DeviceIterator<Item = (K, V)>) -> Result<usize> {
        let (keys, values) = {
            let mut entries = entries.collect()?;
            entries.sort_by_key(func!(|(key, _): (K, V)| key))?;
            entries.iter().unzip()?
        };
        let is_new = self.set.newcomers(&keys)?;
        let (keys, values) = (select(&keys, &is_new)?, select(&values, &is_new)?);
        let order = func!(|a: K, b: K| a.total_cmp(&b));
        (self.set.keys, self.values) =
            self.keys().merge_pairs_by(&self.values, &keys, &values, order)?;
        Ok(keys.len())
    }

    /// Removes the entries of `keys`, and ignores keys that have none. Returns how many were removed.
    pub fn remove(&mut self, keys: impl DeviceIterator<Item = K>) -> Result<usize> {
        let (len, stays) = (self.len(), self.set.survivors(keys)?);
        (self.set.keys, self.values) =
            (select(self.keys(), &stays)?, select(&self.values, &stays)?);
        Ok(len - self.len())
    }

    /// Removes all entries. Does not wait.
    pub fn clear(&mut self) {
        self.set.clear();
        self.values.clear();
    }

    /// Copies the entries into a new map on the same queue. Does not wait.
    pub fn try_clone(&self) -> Result<Self> {
        Ok(Self { set: self.set.try_clone()?, values: self.values.try_clone()? })
    }
}
