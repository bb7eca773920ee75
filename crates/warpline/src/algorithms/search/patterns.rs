//! Finds stretches of several elements.

use crate::iter::{Dense, Enumerate};
use crate::lang::Unchecked;
use crate::{DeviceIterator, DeviceSlice, Element, Func, IndexedIterator, Ordered, Result, func};

/// Of the items that fail a test in some stretch: the first's index, the last's, and the start of the
/// first gap between two that is long enough, or 0.
type Misses = (usize, usize, usize);

/// The start of the first `count` neighbouring items that all pass `test`.
pub(in crate::algorithms) fn position_of_run<T: Element>(
    input: impl Dense<Yield = T>,
    count: usize,
    test: impl Func<(T,), Output = bool>,
) -> Result<Option<usize>> {
    let len = input.span()?;
    let join = func!(|a: Misses, b: Misses| {
        let later = if b.0 - a.1 > count { a.1 + 1 } else { b.2 };
        (a.0, b.1, if a.2 != 0 { a.2 } else { later })
    });
    let misses = Enumerate(input)
        .filter(func!(|(_, x): (usize, T)| !test(x)))
        .map(func!(|(i, _): (usize, T)| (i, i, 0usize)));
    Ok(match misses.reduce(join)? {
        None => (len >= count).then_some(0),
        Some((first, _, _)) if first >= count => Some(0),
        Some((_, last, 0)) => (len - last > count).then_some(last + 1),
        Some((_, _, start)) => Some(start),
    })
}

impl<T: Ordered> DeviceSlice<T> {
    /// The index at which `pattern` first occurs, by `==`. An empty pattern occurs at 0.
    ///
    /// The time is linear unless long beginnings of the pattern recur densely, and at worst the product
    /// of the lengths. Needs a few kilobytes, and waits.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// assert_eq!(queue.upload(b"banana")?.find_slice(&queue.upload(b"an")?)?, Some(1));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn find_slice(&self, pattern: &Self) -> Result<Option<usize>> {
        self.occurrence(pattern, false)
    }

    /// As [`find_slice`](Self::find_slice), for the last occurrence. An empty pattern occurs at the
    /// slice's length.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let queue = Queue::global()?;
    /// assert_eq!(queue.upload(b"banana")?.rfind_slice(&queue.upload(b"an")?)?, Some(3));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn rfind_slice(&self, pattern: &Self) -> Result<Option<usize>> {
        self.occurrence(pattern, true)
    }

    fn occurrence(&self, pattern: &Self, from_end: bool) -> Result<Option<usize>> {
        self.queue().check_device(pattern.queue())?;
        let Some(last_start) = self.len().checked_sub(pattern.len()) else { return Ok(None) };
        if pattern.is_empty() {
            return Ok(Some(if from_end { last_start } else { 0 }));
        }
        // Testing two unequal elements first keeps long runs of one value from matching for long.
        let first = pattern.get(0)?;
        let Some(turn) = pattern.iter().position(func!(|x: T| x != first))? else {
            let is_first = func!(|x: T| x == first);
            return match from_end {
                false => self.iter().position_of_run(pattern.len(), is_first),
                true => {
                    let after = self.iter().rev().position_of_run(pattern.len(), is_first)?;
                    Ok(after.map(|after| last_start - after))
                }
            };
        };
        // SAFETY: no start is past `last_start`, so the whole pattern fits. `turn` is an index of it.
        let (text, pattern) =
            unsafe { (Unchecked::<T>::new(self.region()), Unchecked::<T>::new(pattern.region())) };
        let matches = func!(|(start, x): (usize, T)| {
            if x != first || text[start + turn] != pattern[turn] {
                return false;
            }
            for i in 1..pattern.len() {
                if text[start + i] != pattern[i] {
                    return false;
                }
            }
            true
        });
        let starts = self.iter().take(last_start + 1).enumerate();
        if from_end { starts.rposition(matches) } else { starts.position(matches) }
    }
}
