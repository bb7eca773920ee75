//! The adaptor that turns each input into any number of outputs.
//!
//! If a lane wrote all of an input's outputs, one long input would hold up the rest. So the inputs are stored and
//! their outputs counted, and a scan turns the counts into ends: 3, 0 and 2 give 3, 3 and 5. Each output then finds
//! its input by a binary search of the ends, as output 3 finds input 2. To keep that search short, the inputs of
//! evenly spaced outputs, the *marks*, are stored beforehand. The result has positions like any vector, which all cost the same.
//!
//! In a batch only the device knows the number of outputs. A kernel checks it, and makes it 0 after any failure.
//! Kernels that loop read it there, and the others wait for it.

use std::fmt;
use std::sync::OnceLock;

use super::{Dense, Full, Position, Producer, Reader, Stage};
use crate::element::Layout;
use crate::lang::host_fault::at_position;
use crate::runtime::{Bindings, GUESSED_ROWS, Shared, is_rehearsal};
use crate::{BoundedVec, DeviceScalar, DeviceVec, Element, Error, ErrorKind, Func, Queue, Result};

/// Where the runs lie.
pub(crate) struct Runs<T> {
    /// The items whose runs are not empty, each with its run's length.
    pub(crate) items: BoundedVec<(T, u64)>,
    /// For each of those, the sum of the lengths through it, which saturates.
    pub(crate) ends: DeviceVec<u64>,
    /// The sum of all lengths, and a shift that leaves each position below the last of `marks`. The sum
    /// is 0 if a check of the batch has failed.
    pub(crate) summary: DeviceScalar<[u64; 2]>,
    /// For each `m`, the item that has the position `m << shift`, or else the last.
    pub(crate) marks: DeviceVec<u64>,
}

/// See [`DeviceIterator::flat_map`](crate::DeviceIterator::flat_map).
#[must_use = "iterators are lazy"]
pub struct FlatMap<T, F> {
    runs: Runs<T>,
    nth: F,
    /// The summary's sum, once the host has read it.
    total: OnceLock<u64>,
    on_host: Starts<T>,
}

/// The starts of the items, the ends, the summary and the marks, which are null but on the host.
type Starts<T> = (Shared<(T, u64)>, Shared<u64>, Shared<[u64; 2]>, Shared<u64>);

impl<T: Element, F> FlatMap<T, F> {
    /// Waits, but not in a batch.
    ///
    /// # Safety
    ///
    /// The runs are as their fields say. In a batch, their sum is at most `isize::MAX`.
    pub(crate) unsafe fn new(runs: Runs<T>, nth: F) -> Result<Self> {
        let on_host = (
            Shared(runs.items.regions()[0].host_ptr()),
            Shared(runs.ends.region().host_ptr()),
            Shared(runs.summary.as_slice().region().host_ptr()),
            Shared(runs.marks.region().host_ptr()),
        );
        let this = Self { runs, nth, total: OnceLock::new(), on_host };
        if is_rehearsal() {
            this.total.get_or_init(|| GUESSED_ROWS as u64);
        }
        // A sum that no kernel has checked must not be left open to a later batch.
        if !this.runs.ends.queue().is_batching() {
            this.total()?;
        }
        Ok(this)
    }

    fn total(&self) -> Result<u64> {
        if let Some(total) = self.total.get() {
            return Ok(*total);
        }
        let [total, _] = self.runs.summary.read()?;
        Ok(*self.total.get_or_init(|| total))
    }
}

fn offsets_in<Pair: Element>() -> [usize; 2] {
    let Layout::Struct { fields, .. } = Pair::layout() else { unreachable!("a tuple is a struct") };
    [fields[0].0, fields[1].0]
}

impl<T: Element, B: Element, F: Func<(T, usize), Output = (usize, B)>> Stage for FlatMap<T, F> {
    fn filters(&self) -> bool {
        false
    }

    fn home(&self) -> &Queue {
        self.runs.ends.queue()
    }

    fn span(&self) -> Result<usize> {
        let span = isize::try_from(self.total()?).map_err(|_| {
            Error::new(ErrorKind::InvalidInput, "flat_map's ranges hold over isize::MAX items")
        })?;
        Ok(span as usize)
    }

    fn is_open(&self) -> bool {
        self.total.get().is_none() && self.on_host.2.0.is_null() && self.home().is_batching()
    }

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        let Runs { items, ends, summary, marks } = &self.runs;
        bindings.region(items.regions()[0]).region(ends.region()).region(marks.region());
        self.nth.bind(bindings.region(summary.as_slice().region()));
    }

    fn declare(&self, reader: &mut Reader<'_>, at: &Position) -> String {
        let [items, ends, marks] = [<(T, u64)>::layout(), u64::layout(), u64::layout()]
            .map(|layout| reader.unit.region(&layout).start);
        let summary = reader.unit.scalar(&<[u64; 2]>::layout());
        let nth = reader.closure(at, |unit| self.nth.declare(unit));
        reader.unit.is_heavy = true;
        reader.limit_to(&format!("{summary}.e[0]"), at);

        let mut word = |value: &str| reader.variable(&u64::layout(), Some(value));
        let i = word(&at.index());
        let [low, high] = [0, 1].map(|k| word(&format!("{marks}[({i} >> {summary}.e[1]) + {k}]")));
        reader.statement(&format!(
            "while ({low} < {high}) {{ u64 middle = ({low} + {high}) / 2; \
             if ({ends}[middle] > {i}) {high} = middle; else {low} = middle + 1; }}"
        ));
        let ([item, len], [_, output]) = (offsets_in::<(T, u64)>(), offsets_in::<(usize, B)>());
        let place = format!("{i} - ({ends}[{low}] - {items}[{low}].f{len})");
        let call = format!("{nth}(c, {items}[{low}].f{item}, {place}).f{output}");
        reader.variable(&B::layout(), Some(&call))
    }
}

impl<T: Element, B: Element, F: Func<(T, usize), Output = (usize, B)>> Producer for FlatMap<T, F> {
    type Yield = B;
    type Spacing = Full;

    #[inline(always)]
    unsafe fn produce(&self, position: usize) -> Option<B> {
        let ((items, ends, summary, marks), i) = (&self.on_host, position as u64);
        // SAFETY: all memory is on the host. The position has a mark on either side, each of which
        // is an item's index.
        unsafe {
            let mark = position >> summary.at(0).read()[1];
            let [low, high] = [mark, mark + 1].map(|mark| marks.at(mark).read() as usize);
            let between = std::slice::from_raw_parts(ends.at(low), high - low);
            let index = low + between.partition_point(|&end| end <= i);
            let (item, len) = items.at(index).read();
            let place = (i - (ends.at(index).read() - len)) as usize;
            Some(
                at_position(
                    position,
                    #[inline(always)]
                    || self.nth.call((item, place)),
                )
                .1,
            )
        }
    }
}

impl<T: Element, B: Element, F: Func<(T, usize), Output = (usize, B)>> Dense for FlatMap<T, F> {}

impl<T: Element, F> fmt::Debug for FlatMap<T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FlatMap").field("items", &self.runs.items).finish_non_exhaustive()
    }
}
