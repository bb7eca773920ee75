//! What `flat_map` and `take` have to find out before their iterators can be read.

use crate::algorithms::kept;
use crate::algorithms::search::in_sections;
use crate::iter::{Enumerate, FlatMap, HasFailed, Producer, Runs, Section, Stage};
use crate::lang::Unchecked;
use crate::runtime::one_call;
use crate::{BoundedVec, DeviceIterator, DeviceVec, Element, Func, Result, func, primitives};

/// An item is searched for among about so many.
const ITEMS_FOR_A_MARK: usize = 8;

/// In a batch the items may be far fewer than their room, and all marks are still written.
const MAX_MARKS_IN_A_BATCH: usize = 1 << 16;

/// The positions that `take` looks at first, and the most at once.
const SECTIONS: [usize; 2] = [1 << 16, 1 << 26];

pub(super) fn flat_map<T: Element, B: Element, F: Func<(T, usize), Output = (usize, B)>>(
    input: impl Producer<Yield = T>,
    nth: F,
) -> Result<FlatMap<T, F>> {
    let queue = input.home().clone();
    let with_items = input.filter_map(func!(|item: T| {
        let len = nth(item, usize::MAX).0 as u64;
        (len > 0).then_some((item, len))
    }));
    let _call = one_call();
    let runs = queue.rehearsed(|| {
        runs(if queue.is_batching() {
            // SAFETY: nothing reads this vector past its length.
            let room = unsafe { DeviceVec::build(&queue, with_items.span()?, |_| Ok(())) }?;
            let mut items = BoundedVec::within(room, 0)?;
            primitives::compact_bounded(&with_items, &mut items)?;
            items
        } else {
            BoundedVec::within(kept(&with_items)?, usize::MAX)?
        })
    })?;
    drop(with_items);
    // SAFETY: that is what `runs` makes.
    unsafe { FlatMap::new(runs, nth) }
}

fn runs<T: Element>(items: BoundedVec<(T, u64)>) -> Result<Runs<T>> {
    let (queue, lens) = (items.queue(), items.iter().map(func!(|(_, len): (T, u64)| len)));
    let add = func!(|a: u64, b: u64| a.saturating_add(b));
    let after = func!(|_: usize, _: u64, after: u64| after);
    // SAFETY: the iterator has an item at each position within its extent, and the scan writes the end
    // for each of those. No other is read.
    let ends = unsafe {
        DeviceVec::build(queue, lens.span()?, |out| {
            primitives::scan(&lens, &add, None, &after, out)
        })
    }?;
    let most = if queue.is_batching() { MAX_MARKS_IN_A_BATCH } else { usize::MAX };
    let spaces = (ends.len() / ITEMS_FOR_A_MARK).clamp(1, most) as u64;

    // SAFETY: the length is one number, and the ends are read only below it.
    let (len, end) = unsafe {
        (Unchecked::<u64>::new(items.regions()[1]), Unchecked::<u64>::new(ends.region()))
    };
    let total = func!(|_: usize| if len[0] > 0 { end[len[0] as usize - 1] } else { 0 });
    let summarise = func!(|total: u64| {
        let shift = spaces.leading_zeros().saturating_sub(total.leading_zeros()).min(63) as u64;
        [total, (shift + (total >> shift >= spaces) as u64).min(63)]
    });
    let mut summary = queue.scalar([0; 2])?;
    if queue.is_batching() {
        // Consumers loop up to the sum before the host sees it, and after any failure it is nonsense.
        let checked = func!(|has_failed: bool| {
            let total = if has_failed { 0 } else { total(0) };
            assert!(total <= isize::MAX as u64, "flat_map's ranges hold over isize::MAX items");
            total
        });
        HasFailed(queue).map(checked).map(summarise).sum_into(&mut summary)?;
    } else {
        queue.range(0..1).map(total).map(summarise).sum_into(&mut summary)?;
    }
    let find = func!(|mark: usize| {
        let [total, shift] = summary.get();
        let position = if mark as u64 > total >> shift { total } else { (mark as u64) << shift };
        let (mut low, mut high) = (0, len[0].saturating_sub(1));
        while low < high {
            let middle = (low + high) >> 1;
            if end[middle as usize] > position { high = middle } else { low = middle + 1 }
        }
        low
    });
    // One more serves a total whose shift would be 64.
    let marks = queue.range(0..spaces as usize + 2).map(find).collect()?;
    Ok(Runs { items, ends, summary, marks })
}

/// The number of positions that hold the first `count` items, or the span if there are fewer.
pub(super) fn span_of_first<I: Producer>(input: &I, count: usize) -> Result<usize> {
    let (span, mut missing) = (input.span()?, count);
    if count == 0 {
        return Ok(0);
    }
    let positions = Enumerate(input).map(func!(|(i, _): (usize, I::Yield)| i));
    let length = |skip: usize| skip.max(count).saturating_mul(3).clamp(SECTIONS[0], SECTIONS[1]);
    let last = in_sections(input.home(), span, &length, &mut |skip, take| {
        let found = kept(&Section { inner: &positions, skip, take })?;
        if missing <= found.len() {
            return found.get(missing - 1).map(Some);
        }
        missing -= found.len();
        Ok(None)
    })?;
    Ok(last.map_or(span, |last| last + 1))
}
