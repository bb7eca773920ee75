//! Picks the greatest or the least elements of each row of a matrix. Indices count from the start of their row.

use super::top_k::End;
use crate::algorithms::pick::{joined, pick};
use crate::algorithms::segments::Gives;
use crate::primitives::is_light;
use crate::primitives::top_k::{self, Best, Cuts, Keys, Way};
use crate::{DeviceIterator, DeviceSlice, Element, Func, Ordered, Queue, Result, Segments, func};

/// So many rows of one length, and how many of each are wanted from which end. That is from 1 to the length.
#[derive(Clone, Copy)]
pub(in crate::algorithms) struct Wanted {
    pub matrix: [usize; 2],
    pub k: usize,
    pub end: End,
}

impl Wanted {
    fn way<K: Ordered>(self, queue: &Queue) -> (Cuts<'static>, Way) {
        let cuts = Cuts::Rows(self.matrix);
        (cuts, top_k::way(queue, Keys::Segments(cuts.lengths()), self.k, K::AS_SCALAR))
    }

    pub(in crate::algorithms) fn of<T: Ordered>(self, rows: &DeviceSlice<T>) -> Result<Best<T>> {
        let (Self { matrix: [count, len], k, end }, (cuts, way)) =
            (self, self.way::<T>(rows.queue()));
        assert_eq!(count * len, rows.len());
        if way != Way::Sort {
            let (keys, wanted) = ((&rows.iter(), Some(rows.region())), (k, end.is_bottom()));
            // SAFETY: that is the way, and the matrix has as many elements.
            if let Some(best) = unsafe { top_k::of_segments(keys, (cuts, way), wanted) }? {
                return Ok(best);
            }
        }
        let [segments, starts] = [len, k].map(|len| Segments::even(rows.queue(), count, len));
        let mut indices =
            rows.best_by_sorting(segments?.__given(), starts?.offsets(), count * k, end)?;
        // SAFETY: each index is one of the slice's.
        let values = unsafe { pick(rows, &indices) }?;
        let within_row = func!(|([row, _], index): ([usize; 2], &mut usize)| *index -= row * len);
        indices.view_mut([count, k])?.indexed_iter_mut().for_each(within_row)?;
        Ok((values, indices))
    }

    /// The keys are stored first, unless the way can read them from their chain.
    pub(in crate::algorithms) fn by_key<T: Element, K: Ordered>(
        self,
        rows: &DeviceSlice<T>,
        key: impl Func<(T,), Output = K>,
    ) -> Result<Best<T>> {
        let (Self { matrix: [count, len], k, end }, (cuts, way)) =
            (self, self.way::<K>(rows.queue()));
        assert_eq!(count * len, rows.len());
        let (keys, wanted) = (rows.iter().map(key), (k, end.is_bottom()));
        let found = match way == Way::Threads || (way == Way::Groups && is_light(&keys)?) {
            // SAFETY: that is the way, and the matrix has as many elements.
            true => unsafe { top_k::of_segments((&keys, None), (cuts, way), wanted) }?,
            false => None,
        };
        let (_, indices) = found.map_or_else(|| self.of(&keys.collect()?), Ok)?;
        // SAFETY: each index is below the length of a row.
        let element = unsafe { joined::<T>([rows.region(); 2]) };
        let fetch = func!(|([row, _], index): ([usize; 2], usize)| element(row * len + index));
        Ok((indices.view([count, k])?.indexed_iter().map(fetch).collect()?, indices))
    }
}
