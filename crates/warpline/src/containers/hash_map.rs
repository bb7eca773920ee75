//! A value for each key, in a hash table.

use crate::algorithms::{HashTable, any_of_each, group, kept};
use crate::iter::{Enumerate, Map, Spacing};
use crate::lang::{Lookup, Pure, new_seed};
use crate::primitives::{Aim, Groups, method::COMBINES};
use crate::runtime::one_call;
use crate::{DeviceIterator, Element, Func, Ordered, Queue, Result, func};

/// Distinct keys on a device, in no order, and a value for each. A closure that captures it can call
/// `get(key)`, which gives an `Option` of the value, and `contains_key(key)`.
///
/// Keys compare, and insertions and removals cost and fail, as in a [`HashSet`](super::HashSet).
///
/// ```
/// # use warpline::prelude::*;
/// use warpline::containers::HashMap;
///
/// let queue = Queue::global()?;
/// let mut prices = HashMap::from_entries(queue.upload(&[(7, 1.5f32), (2, 4.0)])?.iter())?;
/// assert_eq!(prices.insert(queue.upload(&[(7, 9.5), (3, 0.5)])?.iter())?, 1);
/// assert_eq!(prices.remove(queue.range(0..3))?, 1);
/// assert_eq!(queue.range(0..9).filter_map(func!(|item: usize| prices.get(item))).sum()?, 10.0);
/// assert_eq!((prices.get(7)?, prices.get(8)?), (Some(9.5), None));
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Debug)]
pub struct HashMap<K: Ordered, V: Element>(HashTable<(K, V)>);

impl<K: Ordered, V: Element> HashMap<K, V> {
    /// A map with no entries. Does not wait.
    pub fn new(queue: &Queue) -> Result<Self> {
        HashTable::with_room(queue, 0, new_seed()).map(Self)
    }

    /// The map of `entries`. Of those with one key, the last is kept.
    pub fn from_entries(entries: impl DeviceIterator<Item = (K, V)>) -> Result<Self> {
        entries.home().rehearsed(|| {
            let mut map = Self::new(entries.home())?;
            map.insert(&entries)?;
            Ok(map)
        })
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A lazy iterator over the entries, with the methods of one after a filter. Their order stays
    /// until the map is changed.
    pub fn iter(&self) -> impl DeviceIterator<Item = (K, V)> + Clone {
        self.0.iter()
    }

    /// As [`iter`](Self::iter), for the keys alone.
    pub fn keys(&self) -> impl DeviceIterator<Item = K> + Clone {
        self.iter().map(func!(|(key, _): (K, V)| key))
    }

    /// As [`iter`](Self::iter), for the values alone.
    pub fn values(&self) -> impl DeviceIterator<Item = V> + Clone {
        self.iter().map(func!(|(_, value): (K, V)| value))
    }

    /// A lazy iterator over whether each of `keys` has an entry.
    pub fn contains_key<I: DeviceIterator<Item = K>>(
        &self,
        keys: I,
    ) -> Map<I, impl Func<(K,), Output = bool> + Copy> {
        let map = self;
        keys.map(func!(move |key: K| map.contains_key(key)))
    }

    /// Downloads the value of one key. `None` if it has no entry. Waits.
    pub fn get(&self, key: K) -> Result<Option<V>> {
        let found = self.0.queue().repeat(key, 1).map(self.0.finder()).collect()?;
        let (is_there, _, (_, value)) = found.get(0)?;
        Ok(is_there.then_some(value))
    }

    /// A lazy iterator over the value of each of `keys`, or `missing` for one that has no entry.
    pub fn get_or<I: DeviceIterator<Item = K>>(
        &self,
        keys: I,
        missing: V,
    ) -> Map<I, impl Func<(K,), Output = V> + Copy> {
        let map = self;
        keys.map(func!(move |key: K| map.get(key).unwrap_or(missing)))
    }

    /// Adds `entries`, and returns how many keys were new. An entry replaces any earlier one with its
    /// key, as in the maps of `std`.
    pub fn insert<I: DeviceIterator<Item = (K, V)>>(&mut self, entries: I) -> Result<usize> {
        let _call = one_call();
        // The entries are read several times, so a filter runs first.
        if const { I::Spacing::HAS_GAPS } {
            self.insert_all(kept(&entries)?.iter())
        } else {
            self.insert_all(entries)
        }
    }

    fn insert_all(&mut self, entries: impl DeviceIterator<Item = (K, V)>) -> Result<usize> {
        let aim = Aim::table(self.0.next_seed());
        let mut rows = any_of_each(&entries, aim)?;
        // Only where keys repeat do the rows have to carry their positions.
        if rows.has_repeats {
            drop(rows);
            let numbered = Enumerate(entries)
                .map(func!(|(i, (key, value)): (usize, (K, V))| (key, (i, value))));
            let later = func!(|a: (usize, V), b: (usize, V)| if a.0 < b.0 { b } else { a });
            let last = group::<COMBINES, _, _>(&numbered, &later, aim)?;
            let values = last.values.iter().map(func!(|(_, value): (usize, V)| value)).collect()?;
            rows = Groups { keys: last.keys, values, has_repeats: true };
        }
        self.0.insert_distinct(rows.keys.iter().zip(rows.values.iter()), aim.seed)
    }

    /// Removes the entries of `keys`, and ignores keys that have none. Returns how many were removed.
    pub fn remove(&mut self, keys: impl DeviceIterator<Item = K>) -> Result<usize> {
        self.0.remove(keys)
    }

    /// Removes all entries, and keeps the memory. Does not wait.
    pub fn clear(&mut self) -> Result<()> {
        self.0.clear()
    }

    /// Copies the entries into a new map on the same queue, of the size that they need.
    pub fn try_clone(&self) -> Result<Self> {
        self.0.try_clone().map(Self)
    }

    #[cfg(feature = "_testing")]
    #[doc(hidden)]
    pub fn mean_probes(&self) -> Result<f64> {
        self.0.mean_probes()
    }

    #[doc(hidden)]
    pub fn capture_for_device(
        &self,
    ) -> Lookup<impl Pure<(K,), Return = Option<V>> + Copy, K, Option<V>> {
        let find = self.0.finder();
        Lookup::new(func!(move |key: K| {
            let (is_there, _, (_, value)) = find(key);
            is_there.then_some(value)
        }))
    }
}
