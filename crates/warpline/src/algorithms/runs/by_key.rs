//! Works on the values that belong to each run of equal keys.

use crate::algorithms::overwrite::collect::trimmed;
use crate::algorithms::runs;
use crate::iter::Dense;
use crate::{
    DeviceIterator, DeviceSlice, DeviceVec, Element, Error, Func, IndexedIterator, Ordered, Result,
    func,
};

impl<K: Ordered> DeviceSlice<K> {
    /// For each run of neighbouring keys that are equal by `==`, its first key, and the combination of
    /// its `values` under the associative `op`. Order is kept. No keys give two empty vectors.
    ///
    /// Unequal lengths are a `LengthMismatch`. Needs room for all keys and values while it runs, and
    /// waits.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (keys, values) = (queue.upload(b"aaba")?, queue.upload(&[1, 2, 4, 8])?);
    /// let (keys, sums) = keys.reduce_by_key(values.iter(), func!(|a: i32, b: i32| a + b))?;
    /// assert_eq!((keys.to_vec()?, sums.to_vec()?), (b"aba".to_vec(), vec![3, 4, 8]));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn reduce_by_key<V: Element>(
        &self,
        values: impl IndexedIterator<Item = V>,
        op: impl Func<(V, V), Output = V>,
    ) -> Result<(DeviceVec<K>, DeviceVec<V>)> {
        // SAFETY: the keys alone decide the runs, and the first key starts one.
        let (firsts, totals) = unsafe { runs::reduce(self.runs_of(values)?, op, self.len()) }?;
        Ok((trimmed(firsts)?, trimmed(totals)?))
    }

    /// An [`inclusive_scan`](DeviceIterator::inclusive_scan) of `values` that starts again at each run
    /// of keys that are equal by `==`. No keys give an empty vector.
    ///
    /// Unequal lengths are a `LengthMismatch`. Needs under 1% extra memory, and does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (keys, values) = (queue.upload(b"aaba")?, queue.upload(&[1, 2, 4, 8])?);
    /// let sums = keys.inclusive_scan_by_key(values.iter(), func!(|a: i32, b: i32| a + b))?;
    /// assert_eq!(sums.to_vec()?, [1, 3, 4, 8]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn inclusive_scan_by_key<V: Element>(
        &self,
        values: impl IndexedIterator<Item = V>,
        op: impl Func<(V, V), Output = V>,
    ) -> Result<DeviceVec<V>> {
        runs::inclusive_scan(self.marked(values)?, op)
    }

    /// An [`exclusive_scan`](DeviceIterator::exclusive_scan) of `values` that starts again from `init`
    /// at each run of keys that are equal by `==`. No keys give an empty vector.
    ///
    /// Unequal lengths are a `LengthMismatch`. Needs under 1% extra memory, and does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (keys, values) = (queue.upload(b"aaba")?, queue.upload(&[1, 2, 4, 8])?);
    /// let sums = keys.exclusive_scan_by_key(values.iter(), 10, func!(|a: i32, b: i32| a + b))?;
    /// assert_eq!(sums.to_vec()?, [10, 11, 10, 10]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn exclusive_scan_by_key<V: Element>(
        &self,
        values: impl IndexedIterator<Item = V>,
        init: V,
        op: impl Func<(V, V), Output = V>,
    ) -> Result<DeviceVec<V>> {
        runs::exclusive_scan(self.marked(values)?, init, op)
    }

    /// Whether each key starts a run, the key, and its value.
    fn runs_of<V: Element>(
        &self,
        values: impl Dense<Yield = V>,
    ) -> Result<impl Dense<Yield = (bool, K, V)>> {
        Error::check_lengths("keys and values", self.len(), values.span()?)?;
        let mark = func!(|((i, (previous, key)), value): ((usize, (K, K)), V)| {
            ((i == 0) | (previous != key), key, value)
        });
        Ok(self.iter().with_previous().enumerate().zip(values).map(mark))
    }

    /// As [`runs_of`](Self::runs_of), without the keys.
    fn marked<V: Element>(
        &self,
        values: impl Dense<Yield = V>,
    ) -> Result<impl Dense<Yield = (bool, V)>> {
        Ok(self.runs_of(values)?.map(func!(|(starts, _, value): (bool, K, V)| (starts, value))))
    }
}
