//! A value for each key of a flat set.

use super::FlatSet;
use super::flat_set::{finder, sorted};
use crate::iter::Map;
use crate::lang::{Lookup, Pure, Unchecked};
use crate::{DeviceIterator, DeviceSlice, DeviceVec, Element, Func, Ordered, Queue, Result, func};

/// Distinct keys on a device, in ascending order, and a value for each. A closure that captures it can
/// call `get(key)`, which gives an `Option` of the value, and `contains_key(key)`.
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
/// assert_eq!((prices.get(7)?, prices.get(8)?), (Some(9.9), None));
/// assert_eq!(prices.get_or(queue.range(1..4), 0.0).collect()?.to_vec()?, [0.0, 4.0, 0.5]);
/// assert_eq!(prices.remove(queue.range(0..3))?, 1);
/// assert_eq!(prices.contains_key(queue.range(2..4)).collect()?.to_vec()?, [false, true]);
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

    /// The map of `entries`, which may come in any order. Of those with one key, the last is kept.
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

    /// A lazy iterator over whether each of `keys` has an entry. Each item is a binary search.
    pub fn contains_key<I: DeviceIterator<Item = K>>(
        &self,
        keys: I,
    ) -> Map<I, impl Func<(K,), Output = bool> + Copy> {
        self.set.contains(keys)
    }

    /// Downloads the value of one key. `None` if it has no entry. Waits.
    pub fn get(&self, key: K) -> Result<Option<V>> {
        self.keys().binary_search(key)?.ok().map(|index| self.values.get(index)).transpose()
    }

    /// A lazy iterator over the value of each of `keys`, or `missing` for one that has no entry. Each
    /// item is a binary search.
    pub fn get_or<I: DeviceIterator<Item = K>>(
        &self,
        keys: I,
        missing: V,
    ) -> Map<I, impl Func<(K,), Output = V> + Copy> {
        let map = self;
        keys.map(func!(move |key: K| map.get(key).unwrap_or(missing)))
    }

    #[doc(hidden)]
    pub fn capture_for_device(
        &self,
    ) -> Lookup<impl Pure<(K,), Return = Option<V>> + Copy, K, Option<V>> {
        let find = finder(self.keys());
        // SAFETY: the values are borrowed, and as many as the keys, among which an index was found.
        let values = unsafe { Unchecked::<V>::new(self.values.region()) };
        Lookup::new(func!(move |key: K| {
            let (found, index) = find(key);
            if found { Some(values[index]) } else { None }
        }))
    }

    /// Adds `entries`, and returns how many keys were new. An entry replaces any earlier one with its
    /// key, as in the maps of `std`.
    pub fn insert(&mut self, entries: impl DeviceIterator<Item = (K, V)>) -> Result<usize> {
        let (keys, values) = {
            let mut latest_first = entries.rev().collect()?;
            latest_first.sort_by_key(func!(|(key, _): (K, V)| key))?;
            let same_key = func!(|a: (K, V), b: (K, V)| a.0.total_cmp(&b.0).is_eq());
            latest_first.iter().dedup_by(same_key).unzip()?
        };
        let (len, (old_keys, old_values)) = (self.len(), self.entries_without(&keys)?);
        (self.set.keys, self.values) = old_keys.merge_pairs(&old_values, &keys, &values)?;
        Ok(self.len() - len)
    }

    /// Removes the entries of `keys`, and ignores keys that have none. Returns how many were removed.
    pub fn remove(&mut self, keys: impl DeviceIterator<Item = K>) -> Result<usize> {
        let len = self.len();
        (self.set.keys, self.values) = self.entries_without(&sorted(keys)?)?;
        Ok(len - self.len())
    }

    fn entries_without(&self, sorted: &DeviceSlice<K>) -> Result<(DeviceVec<K>, DeviceVec<V>)> {
        let find = finder(sorted);
        let entries = self.keys().iter().zip(self.values.iter());
        entries.filter(func!(|(key, _): (K, V)| !find(key).0)).unzip()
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
