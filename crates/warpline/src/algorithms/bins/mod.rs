//! Counts samples in bins.

mod even;

use std::cmp::Ordering;
use std::ops::RangeBounds;

use crate::algorithms::bisect::{UPPER, bisect};
use crate::lang::Unchecked;
use crate::{
    DeviceIterator, DeviceSlice, DeviceVec, Error, ErrorKind, Func, Integer, Number, Result,
    device_fn, func, primitives,
};
use even::Span;

impl<T: Integer> DeviceSlice<T> {
    /// How often each of `0..bins` occurs. Elements outside that range are ignored.
    ///
    /// An empty slice gives zeros. It needs no extra memory, and does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(&[2, 0, 2, -1, 7])?;
    /// assert_eq!(v.bin_counts(3)?.to_vec()?, [1, 0, 2]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn bin_counts(&self, bins: usize) -> Result<DeviceVec<usize>> {
        primitives::histogram(&self.iter(), bins)
    }
}

impl<T: Number> DeviceSlice<T> {
    /// Counts the elements in each of `bins` equally wide parts of `range`. A bin excludes its upper
    /// edge, but for the last one of a `..=` range. Elements outside, and NaN, are ignored.
    ///
    /// The edges are exact fractions of the range, with no rounding or overflow. An open end stands for
    /// the type's `MIN` or `MAX`. A range that is infinite or has no width is `InvalidInput`, and an
    /// empty slice gives zeros. It needs an element for each bin in extra memory, and does not wait.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let v = Queue::global()?.upload(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10])?;
    /// assert_eq!(v.histogram(0..10, 3)?.to_vec()?, [4, 3, 3]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn histogram(&self, range: impl RangeBounds<T>, bins: usize) -> Result<DeviceVec<usize>> {
        let span = Span::new(range)?;
        // The result's room is tried first, so that too many bins are an error and not an abort.
        let zeros = self.queue().zeros(bins)?;
        if bins == 0 || self.is_empty() {
            return Ok(zeros);
        }
        drop(zeros);
        match const { size_of::<T>() } {
            1 => self.count_even::<u8>(span, bins),
            2 => self.count_even::<u16>(span, bins),
            4 => self.count_even::<u32>(span, bins),
            _ => self.count_even::<u64>(span, bins),
        }
    }

    /// `U` is as large as `T`.
    fn count_even<U: Integer>(&self, span: Span<T>, bins: usize) -> Result<DeviceVec<usize>> {
        let starts = span.starts::<U>(self.queue(), bins)?;
        let (Span { low, high, closed }, cmp) = (span, by_value::<T>());
        let scale = (bins as f64 / span.width()) as f32;
        // SAFETY: the first bin starts at `low`, so `last` is an index, and no other is greater. Any
        // bits are a number.
        let (last, starts) = (starts.len() - 1, unsafe { Unchecked::<T>::new(starts.region()) });
        // A rounded guess is nearly always right, and spares the search.
        let bin = func!(|x: T| {
            if !(low <= x && (x < high || (closed && x == high))) {
                return usize::MAX;
            }
            let guess = ((distance(low, x) * scale) as u32 as usize).min(last);
            if starts[guess] <= x && (guess == last || x < starts[guess + 1]) {
                return guess;
            }
            bisect(starts, (1, last + 1), x, UPPER, cmp) - 1
        });
        primitives::histogram(&self.iter().map(bin), bins)
    }

    /// Counts the elements from each of `edges` up to the next, which is excluded. There is one bin
    /// fewer than there are edges. Elements outside, and NaN, are ignored.
    ///
    /// Edges that descend or are NaN, or no edges at all, are `InvalidInput`. An empty slice gives
    /// zeros. It needs a few kilobytes, and waits for the check of the edges.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// let (v, edges) = (queue.upload(&[0.5, 1.0, 7.0, 10.0])?, queue.upload(&[0.0, 1.0, 10.0])?);
    /// assert_eq!(v.histogram_with_edges(&edges)?.to_vec()?, [1, 2]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn histogram_with_edges(&self, edges: &Self) -> Result<DeviceVec<usize>> {
        let invalid = |why| Err(Error::new(ErrorKind::InvalidInput, why));
        let Some(bins) = edges.len().checked_sub(1) else {
            return invalid("a histogram needs one more edge than bins, but has none".into());
        };
        let falls = func!(|(before, edge): (T, T)| !(before <= edge));
        if let Some(index) = edges.iter().with_previous().position(falls)? {
            return invalid(format!("a histogram's edge {index} is NaN or below the one before"));
        }
        let search = edges.searcher(UPPER, by_value::<T>());
        primitives::histogram(&self.iter().map(func!(|x: T| search(x) - 1)), bins)
    }
}

/// Compares an edge with a sample. Unlike in `total_cmp`, the two zeros are equal.
fn by_value<T: Number>() -> impl Func<(T, T), Output = Ordering> + Copy {
    func!(|edge: T, x: T| if edge <= x { Ordering::Less } else { Ordering::Greater })
}

/// Roughly `x - low`, which `T` may be too narrow for.
#[device_fn]
fn distance<T: Number>(low: T, x: T) -> f32 {
    let difference = x - low;
    if difference < T::ZERO { x as f32 - low as f32 } else { difference as f32 }
}
