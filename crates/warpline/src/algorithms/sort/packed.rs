//! Gives the radix sorts the keys of several scalars that fit a word, by packing a copy of them.

use crate::algorithms::if_room;
use crate::primitives::Columns;
use crate::{DeviceIterator, DeviceSlice, DeviceVec, Element, Integer, Ordered, Result};

/// A sort that takes its keys as words, and changes nothing if it cannot get its memory.
pub(super) trait OnWords<K: Ordered> {
    type Output;

    fn run<W: Integer>(&mut self, columns: Columns<K, W>) -> Result<Self::Output>;
}

/// `None` if the keys do not fit a word, or their copy does not fit the memory. Then nothing has changed.
pub(super) fn try_packed<K: Ordered, S: OnWords<K>>(mut sort: S) -> Result<Option<S::Output>> {
    let outcome = if const { size_of::<K>() <= 4 } {
        Columns::<K, u32>::new().map(|columns| sort.run(columns))
    } else if const { size_of::<K>() <= 16 } {
        Columns::<K, u64>::new().map(|columns| sort.run(columns))
    } else {
        None
    };
    Ok(if_room(outcome.transpose())?.flatten())
}

/// Has `sort` order the words of `keys`, and then makes keys of them again.
fn in_place<K: Ordered, W: Integer>(
    keys: &mut DeviceSlice<K>,
    columns: Columns<K, W>,
    sort: impl FnOnce(&mut DeviceSlice<W>) -> Result<()>,
) -> Result<()> {
    let mut words = keys.iter().map(&columns).collect()?;
    // SAFETY: a sort leaves the words that it was given, or fails.
    let back = unsafe { columns.back() };
    // The first key comes back at once, so that no build can fail after values have moved.
    let first = ..keys.len().min(1);
    words.slice(first)?.iter().map(&back).collect_into(&mut keys.slice_mut(first)?)?;
    sort(&mut words)?;
    words.iter().map(&back).collect_into(keys)
}

pub(super) struct Keys<'a, K>(pub &'a mut DeviceSlice<K>, pub bool);

impl<K: Ordered> OnWords<K> for Keys<'_, K> {
    type Output = ();

    fn run<W: Integer>(&mut self, columns: Columns<K, W>) -> Result<()> {
        let Self(keys, descending) = self;
        in_place(keys, columns, |words| words.sort_in_order(None, *descending))
    }
}

pub(super) struct Pairs<'a, K, V>(pub &'a mut DeviceSlice<K>, pub &'a mut DeviceSlice<V>, pub bool);

impl<K: Ordered, V: Element> OnWords<K> for Pairs<'_, K, V> {
    type Output = ();

    fn run<W: Integer>(&mut self, columns: Columns<K, W>) -> Result<()> {
        let Self(keys, values, descending) = self;
        in_place(keys, columns, |words| words.sort_pairs_in_order(values, None, *descending))
    }
}

pub(super) struct Indices<'a, K>(pub &'a DeviceSlice<K>);

impl<K: Ordered> OnWords<K> for Indices<'_, K> {
    type Output = DeviceVec<usize>;

    fn run<W: Integer>(&mut self, columns: Columns<K, W>) -> Result<DeviceVec<usize>> {
        self.0.iter().map(&columns).collect()?.argsort()
    }
}
