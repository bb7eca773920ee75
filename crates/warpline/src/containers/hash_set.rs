//! Distinct keys in a hash table.

use crate::algorithms::{HashTable, distinct, kept};
use crate::iter::{Map, Spacing};
use crate::lang::{Lookup, new_seed};
use crate::primitives::Aim;
use crate::runtime::one_call;
use crate::{DeviceIterator, Func, Ordered, Queue, Result, func};

/// Distinct keys on a device, in no order. A closure that captures it can call `contains(key)`.
///
/// Every value is allowed as a key. The two zeros of a float are one key, which is stored as 0.0, and
/// all NaNs are stored as one positive NaN. Each set has a random hash of its own, so no keys are slow.
///
/// It takes two to four times its keys' size. An insertion or a removal costs as
/// [`distinct`](DeviceIterator::distinct) of its own keys does, and at times a copy as the set grows.
/// It waits, and leaves the set as it was if a closure fails or memory is short.
///
/// ```
/// # use warpline::prelude::*;
/// use warpline::containers::HashSet;
///
/// let queue = Queue::global()?;
/// let mut seen = HashSet::from_keys(queue.upload(&[5, 1, 5, 3])?.iter())?;
/// assert_eq!(seen.insert(queue.range(0..2))?, 1);
/// assert_eq!(seen.remove(queue.range(3..5))?, 1);
/// let unseen = queue.range(0..6).filter(func!(|i: usize| !seen.contains(i)));
/// assert_eq!(unseen.collect()?.to_vec()?, [2, 3, 4]);
/// assert_eq!((seen.len(), seen.iter().sum()?), (3, 6));
/// # Ok::<(), warpline::Error>(())
/// ```
#[derive(Debug)]
pub struct HashSet<K: Ordered>(HashTable<(K,)>);

impl<K: Ordered> HashSet<K> {
    /// A set with no keys. Does not wait.
    pub fn new(queue: &Queue) -> Result<Self> {
        HashTable::with_room(queue, 0, new_seed()).map(Self)
    }

    /// The set of `keys`, which may repeat.
    pub fn from_keys(keys: impl DeviceIterator<Item = K>) -> Result<Self> {
        keys.home().rehearsed(|| {
            let mut set = Self::new(keys.home())?;
            set.insert(&keys)?;
            Ok(set)
        })
    }

    /// The number of keys.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A lazy iterator over the keys, with the methods of one after a filter. Their order stays until
    /// the set is changed.
    pub fn iter(&self) -> impl DeviceIterator<Item = K> + Clone {
        self.0.iter().map(func!(|(key,): (K,)| key))
    }

    fn tester(&self) -> impl Func<(K,), Output = bool> + Copy {
        let find = self.0.finder();
        func!(move |key: K| find(key).0)
    }

    /// A lazy iterator over whether each of `keys` is in the set.
    pub fn contains<I: DeviceIterator<Item = K>>(
        &self,
        keys: I,
    ) -> Map<I, impl Func<(K,), Output = bool> + Copy> {
        keys.map(self.tester())
    }

    /// Adds `keys`, which may repeat. Returns how many were new.
    pub fn insert<I: DeviceIterator<Item = K>>(&mut self, keys: I) -> Result<usize> {
        let _call = one_call();
        // The keys are read twice, so a filter runs first.
        let aim = Aim::table(self.0.next_seed());
        let keys = if const { I::Spacing::HAS_GAPS } {
            distinct(kept(&keys)?.iter(), aim)
        } else {
            distinct(keys, aim)
        }?;
        self.0.insert_distinct(keys.iter().map(func!(|key: K| (key,))), aim.seed)
    }

    /// Removes `keys`, and ignores those that are missing. Returns how many were removed.
    pub fn remove(&mut self, keys: impl DeviceIterator<Item = K>) -> Result<usize> {
        self.0.remove(keys)
    }

    /// Removes all keys, and keeps the memory. Does not wait.
    pub fn clear(&mut self) -> Result<()> {
        self.0.clear()
    }

    /// Copies the keys into a new set on the same queue, of the size that they need.
    pub fn try_clone(&self) -> Result<Self> {
        self.0.try_clone().map(Self)
    }

    #[cfg(feature = "_testing")]
    #[doc(hidden)]
    pub fn mean_probes(&self) -> Result<f64> {
        self.0.mean_probes()
    }

    #[doc(hidden)]
    pub fn capture_for_device(&self) -> Lookup<impl Func<(K,), Output = bool> + Copy, K, bool> {
        Lookup::new(self.tester())
    }
}
