//! Many searches in a long slice, through an index that stays in the cache.
//!
//! A binary search takes a line of memory for each of its steps. Here a node holds the last elements of eight
//! neighbouring spans, and settles three steps with one line. Only the leaves are the slice's own.

use std::ops::Range;

use super::LOWER;
use crate::algorithms::if_room;
use crate::lang::Unchecked;
use crate::runtime::Region;
use crate::{DeviceIterator, DeviceSlice, DeviceVec, Element, Func, IndexedIterator, Result, func};

const WAYS: usize = 8;
const WAY_BITS: u32 = WAYS.ilog2();

/// A leaf has `2^LEAF_BITS` elements.
const LEAF_BITS: u32 = 5;

/// The nodes of larger elements would not fit a line.
const MAX_ELEMENT_BYTES: usize = 16;

/// A shorter slice fits the cache, and a longer one has too many leaves for a `u32`.
const INDEXED: Range<u64> = 1 << 17..1 << 36;

/// The index pays for itself from one query for so many elements.
const ELEMENTS_EACH: usize = 16;

/// Its alignment lets it load in wide words.
#[derive(Clone, Copy, Element)]
#[repr(C, align(16))]
struct Node<T>([T; WAYS]);

/// The nodes of each level from the root down, whose spans have `2^top` elements, to those over the leaves.
fn index<T: Element>(sorted: &DeviceSlice<T>, top: u32) -> Result<DeviceVec<Node<T>>> {
    let last = sorted.len() - 1;
    let count = (LEAF_BITS..=top)
        .step_by(WAY_BITS as usize)
        .map(|bits| (last >> bits >> WAY_BITS) + 1)
        .sum();
    // SAFETY: no index is past the last, and the slice is borrowed.
    let all = unsafe { Unchecked::<T>::new(sorted.region()) };
    let node = func!(|mut at: usize| {
        let mut bits = top;
        while at > last >> bits >> WAY_BITS {
            at -= (last >> bits >> WAY_BITS) + 1;
            bits -= WAY_BITS;
        }
        let mut ends = [all[0]; WAYS];
        for way in 0..WAYS {
            ends[way] = all[last.min(((at * WAYS + way + 1) << bits) - 1)];
        }
        Node(ends)
    });
    sorted.queue().range(0..count).map(node).collect()
}

/// For each query, the number of elements that it `passes`, which must be the first of the slice.
pub(super) fn search<T: Element, Q: Element>(
    sorted: &DeviceSlice<T>,
    queries: impl IndexedIterator<Item = Q>,
    passes: impl Func<(T, Q), Output = bool>,
) -> Result<DeviceVec<usize>> {
    if const { size_of::<T>() > MAX_ELEMENT_BYTES } {
        let cmp = func!(|element: T, x: Q| false.cmp(&passes(element, x)));
        return queries.map(sorted.searcher(LOWER, &cmp)).collect();
    }
    let len = sorted.len();
    // With no levels, the whole slice is one leaf.
    let descend = |nodes: Region<'_>, levels: u32| {
        let leaves = if levels > 0 { ((len - 1) >> LEAF_BITS) as u32 } else { 0 };
        let leaf_len = if levels > 0 { 1 << LEAF_BITS } else { len };
        // SAFETY: `at` never passes the last span of a level, whose node is the last of the next. A leaf is
        // cut off at the length.
        let (all, nodes) =
            unsafe { (Unchecked::<T>::new(sorted.region()), Unchecked::<Node<T>>::new(nodes)) };
        let place = func!(|x: Q| {
            let (mut at, mut level_start, mut last) = (0u32, 0u32, 0u32);
            for level in 0..levels {
                let ends = nodes[(level_start + at) as usize].0;
                at <<= WAY_BITS;
                for way in 0..WAYS - 1 {
                    at += passes(ends[way], x) as u32;
                }
                level_start += last + 1;
                last = leaves >> ((levels - 1 - level) * WAY_BITS);
                at = at.min(last);
            }
            let mut low = (at as usize) << LEAF_BITS;
            let mut left = leaf_len.min(len - low);
            while left > 0 {
                let half = left >> 1;
                low = passes(all[low + half], x).__select(low + (left - half), low);
                left = half;
            }
            low
        });
        (&queries).map(place).collect()
    };
    if INDEXED.contains(&(len as u64)) && queries.span()? >= len / ELEMENTS_EACH {
        let levels = ((len - 1) >> LEAF_BITS).ilog2() / WAY_BITS + 1;
        let nodes = index(sorted, LEAF_BITS + (levels - 1) * WAY_BITS);
        if let Some(places) = if_room(nodes.and_then(|nodes| descend(nodes.region(), levels)))? {
            return Ok(places);
        }
    }
    descend(Region { len: 0, ..sorted.region() }, 0)
}
