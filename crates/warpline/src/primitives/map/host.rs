//! The host's map: by runs of positions, or along the rows of a grid.

use std::ops::Range;

use super::bricks::crossing;
use super::inside::{ALL, Assurance, Inside, NONE, with_wide_vectors};
use crate::iter::{Cell, Grid, Producer};
use crate::lang::host_fault::{at_position, watch};
use crate::lang::{BoundCounts, Bounds};
use crate::primitives::shared::host::{run_chunks, run_uneven_chunks};
use crate::runtime::{MAX_DIMENSIONS, Shared};
use crate::{Action, Result};

const LAST: usize = MAX_DIMENSIONS - 1;

/// The side of the squares in which a transposed view is walked, so that its cache lines are used up.
const SIDE: usize = 32;

/// Positions that follow each other.
trait Run: Sized {
    /// Calls `body` in a function of its own. As its arguments, `a` and `b` are known not to change, which lets a loop
    /// use vector instructions.
    #[inline(never)]
    fn enter<A, B>(self, a: &A, b: &B, body: impl FnOnce(Self, &A, &B)) {
        body(self, a, b);
    }

    /// Calls `visit` with each, until that returns false.
    fn walk(self, work: &impl Bounded, visit: impl FnMut(usize, Option<&Cell>) -> bool);
}

impl Run for Range<usize> {
    #[inline(always)]
    fn walk(self, _: &impl Bounded, mut visit: impl FnMut(usize, Option<&Cell>) -> bool) {
        for position in self {
            if !visit(position, None) {
                return;
            }
        }
    }
}

/// The cells of one row, from this one up to this column.
struct Row<const IS_DENSE: bool>(Cell, usize);

impl<const IS_DENSE: bool> Run for Row<IS_DENSE> {
    #[inline(always)]
    fn walk(self, _: &impl Bounded, mut visit: impl FnMut(usize, Option<&Cell>) -> bool) {
        let Self(first, end) = self;
        for column in first.index[LAST]..end {
            let mut cell = Cell { has_dense_rows: IS_DENSE, ..first };
            cell.index[LAST] = column;
            if !visit(first.row + column, Some(&cell)) {
                return;
            }
        }
    }
}

/// A dense row without some columns in its middle. One loop takes both ends, since starting one costs more than a few cells do.
struct Ends(Row<true>, Range<usize>);

impl Run for Ends {
    #[inline(always)]
    fn walk(self, _: &impl Bounded, mut visit: impl FnMut(usize, Option<&Cell>) -> bool) {
        let Self(Row(first, end), gap) = self;
        for number in first.index[LAST]..end - gap.len() {
            let mut cell = Cell { has_dense_rows: true, ..first };
            cell.index[LAST] = if number < gap.start { number } else { number + gap.len() };
            if !visit(first.row + cell.index[LAST], Some(&cell)) {
                return;
            }
        }
    }
}

/// Cells that are inside, by an [`Inside`] that was shown the work's bounds and has made this choice.
struct InnerRow<const CHOICE: usize>(Row<true>);

impl<const CHOICE: usize> Run for InnerRow<CHOICE> {
    #[inline(always)]
    fn enter<A, B>(self, a: &A, b: &B, body: impl FnOnce(Self, &A, &B)) {
        // SAFETY: without those instructions no cell is inside.
        unsafe { with_wide_vectors(self, a, b, body) }
    }

    #[inline(always)]
    fn walk(self, work: &impl Bounded, mut visit: impl FnMut(usize, Option<&Cell>) -> bool) {
        self.0.walk(
            work,
            #[inline(always)]
            |at, cell| {
                if let Some(cell) = cell {
                    // SAFETY: that is what the type stands for.
                    work.show_bounds(&mut unsafe {
                        Assurance::new(cell, work.dimensions(), CHOICE)
                    });
                }
                visit(at, cell)
            },
        );
    }
}

/// A chain, and perhaps a closure for its items.
trait Bounded {
    const DIMENSIONS: usize;
    const BOUNDS: BoundCounts;

    fn show_bounds(&self, bounds: &mut impl Bounds);

    #[inline(always)]
    fn dimensions(&self) -> usize {
        Self::DIMENSIONS
    }
}

/// What is done with the items of a run.
trait Work: Bounded + Sync {
    /// # Safety
    ///
    /// All memory is on the host, and no other thread has these positions, which are below the span.
    unsafe fn run(&self, run: impl Run);
}

/// # Safety
///
/// All memory is on the host. `len` is the span of the work's chain, and `grid` its grid.
unsafe fn share_out<W: Work>(work: &W, len: usize, grid: Option<&Grid>) -> Result<()> {
    // SAFETY: each position is in one chunk or row.
    unsafe {
        if const { W::DIMENSIONS > 0 } {
            match grid {
                Some(grid) if grid.has_dense_rows => return each_dense_row(work, grid),
                Some(grid) => {
                    return each_row(grid, &|first, end| work.run(Row::<false>(first, end)));
                }
                None => {}
            }
        }
        run_chunks(len, &|_, positions| work.run(positions))
    }
}

/// # Safety
///
/// As for [`share_out`], and the grid's rows are dense.
unsafe fn each_dense_row<W: Work>(work: &W, grid: &Grid) -> Result<()> {
    // SAFETY: each position is in one part of a row. `inside` has the work's dimensions and bounds.
    unsafe {
        if const { W::BOUNDS.views > 0 } && grid.shape.len() == W::DIMENSIONS {
            let mut inside = Inside::of(&grid.shape);
            work.show_bounds(&mut inside);
            return each_row(grid, &|first, end| {
                let part = |from: usize, to: usize| {
                    let mut cell = first;
                    cell.index[LAST] = from;
                    Row::<true>(cell, to)
                };
                let Some([from, to]) = inside.columns(&first, end) else {
                    return work.run(part(first.index[LAST], end));
                };
                let inner = part(from, to);
                match inside.choice() {
                    0 if const { W::BOUNDS.numbers > 0 } => work.run(InnerRow::<0>(inner)),
                    1 if const { W::BOUNDS.numbers > 1 } => work.run(InnerRow::<1>(inner)),
                    2 if const { W::BOUNDS.numbers > 2 } => work.run(InnerRow::<2>(inner)),
                    3 if const { W::BOUNDS.numbers > 3 } => work.run(InnerRow::<3>(inner)),
                    ALL if const { W::BOUNDS.numbers > 1 } => work.run(InnerRow::<ALL>(inner)),
                    _ => work.run(InnerRow::<NONE>(inner)),
                }
                // By now the cache has their neighbours.
                work.run(Ends(part(first.index[LAST], end), from..to));
            });
        }
        each_row(grid, &|first, end| work.run(Row::<true>(first, end)))
    }
}

/// Calls `work` with pieces of rows that cover the grid, each as its first cell and the column at its end.
fn each_row(grid: &Grid, work: &(dyn Fn(Cell, usize) + Sync)) -> Result<()> {
    let (mut shape, unused) = ([1; MAX_DIMENSIONS], MAX_DIMENSIONS - grid.shape.len());
    shape[unused..].copy_from_slice(&grid.shape);
    let cell = |index: [usize; MAX_DIMENSIONS]| {
        let rows = (0..LAST).fold(0, |rows, axis| rows * shape[axis] + index[axis]);
        Cell { index, row: rows * shape[LAST], has_dense_rows: false }
    };
    let Some(across) = crossing(grid).map(|axis| unused + axis) else {
        // A stencil's rows at the edge are several times slower than those inside.
        return run_uneven_chunks(shape.iter().product(), &|_, Range { mut start, end }| {
            let mut index = index_of(start, shape);
            while start < end {
                let taken = (shape[LAST] - index[LAST]).min(end - start);
                work(
                    Cell { index, row: start - index[LAST], has_dense_rows: false },
                    index[LAST] + taken,
                );
                start += taken;
                // On to the next row, as an odometer goes.
                for axis in (0..LAST).rev() {
                    (index[axis + 1], index[axis]) = (0, index[axis] + 1);
                    if index[axis] < shape[axis] {
                        break;
                    }
                }
            }
        });
    };
    let mut squares = shape;
    (squares[across], squares[LAST]) = (shape[across].div_ceil(SIDE), shape[LAST].div_ceil(SIDE));
    run_chunks(
        squares.iter().fold(SIDE * SIDE, |area, &len| area.saturating_mul(len)),
        &|_, cells| {
            for square in cells.start.div_ceil(SIDE * SIDE)..cells.end.div_ceil(SIDE * SIDE) {
                let mut index = index_of(square, squares);
                let [top, left] = [across, LAST].map(|axis| index[axis] * SIDE);
                for row in top..shape[across].min(top + SIDE) {
                    (index[across], index[LAST]) = (row, left);
                    work(cell(index), shape[LAST].min(left + SIDE));
                }
            }
        },
    )
}

fn index_of(mut position: usize, shape: [usize; MAX_DIMENSIONS]) -> [usize; MAX_DIMENSIONS] {
    let mut index = shape;
    for place in index.iter_mut().rev() {
        (position, *place) = (position / *place, position % *place);
    }
    index
}

struct Store<'a, I: Producer, const KEEPS_OLD: bool>(&'a I, Shared<I::Yield>);

impl<I: Producer, const KEEPS_OLD: bool> Bounded for Store<'_, I, KEEPS_OLD> {
    const DIMENSIONS: usize = I::DIMENSIONS;
    const BOUNDS: BoundCounts = I::BOUNDS;

    #[inline(always)]
    fn show_bounds(&self, bounds: &mut impl Bounds) {
        self.0.show_bounds(bounds);
    }
}

impl<I: Producer, const KEEPS_OLD: bool> Work for Store<'_, I, KEEPS_OLD> {
    unsafe fn run(&self, run: impl Run) {
        let out = self.1.at(0);
        run.enter(
            self.0,
            &(),
            // SAFETY: the caller's promise, and that of `store`.
            #[inline(always)]
            move |run, input, ()| unsafe { store_run::<KEEPS_OLD, I>(input, run, out) },
        );
    }
}

/// # Safety
///
/// As for [`Work::run`], and the positions in `out` can be written.
#[inline(always)]
unsafe fn store_run<const KEEPS_OLD: bool, I: Producer>(
    input: &I,
    run: impl Run,
    out: *mut I::Yield,
) {
    run.walk(
        &Store::<I, KEEPS_OLD>(input, Shared(out)),
        #[inline(always)]
        |at, cell| {
            // SAFETY: the caller's promise.
            let (item, has_failed) = watch(
                #[inline(always)]
                || unsafe { input.produce_at(at, cell) },
            );
            let stops = KEEPS_OLD && has_failed;
            if let Some(item) = item.filter(|_| !stops) {
                // SAFETY: the caller's promise.
                unsafe { out.add(at).write(item) };
            }
            !stops
        },
    );
}

/// Writes each item to its position in `out`. If it `KEEPS_OLD`, it writes none whose check has failed.
///
/// # Safety
///
/// All memory is on the host. `len` is the span of `input` and the length of `out`, and `grid` is its grid.
pub(super) unsafe fn store<const KEEPS_OLD: bool, I: Producer>(
    input: &I,
    (len, grid): (usize, Option<&Grid>),
    out: Shared<I::Yield>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { share_out(&Store::<I, KEEPS_OLD>(input, out), len, grid) }
}

struct Act<'a, I, F>(&'a I, &'a F);

impl<I: Producer, F: Action<(I::Yield,)>> Bounded for Act<'_, I, F> {
    const DIMENSIONS: usize = I::DIMENSIONS;
    const BOUNDS: BoundCounts = I::BOUNDS.and(F::BOUNDS);

    #[inline(always)]
    fn show_bounds(&self, bounds: &mut impl Bounds) {
        self.0.show_bounds(bounds);
        self.1.show_bounds(bounds);
    }
}

impl<I: Producer, F: Action<(I::Yield,)>> Work for Act<'_, I, F> {
    unsafe fn run(&self, run: impl Run) {
        run.enter(
            self.0,
            self.1,
            // SAFETY: the caller's promise.
            #[inline(always)]
            |run, input, action| unsafe { act_on_run(input, run, action) },
        );
    }
}

/// # Safety
///
/// As for [`Work::run`].
#[inline(always)]
unsafe fn act_on_run<I: Producer, F: Action<(I::Yield,)>>(input: &I, run: impl Run, action: &F) {
    run.walk(
        &Act(input, action),
        #[inline(always)]
        |at, cell| {
            // SAFETY: the caller's promise covers the chain and the action.
            unsafe {
                if let Some(item) = input.produce_at(at, cell) {
                    at_position(
                        at,
                        #[inline(always)]
                        || action.call((item,)),
                    );
                }
            }
            true
        },
    );
}

/// Calls `action` with each item.
///
/// # Safety
///
/// All memory is on the host. `len` is the span of `input`, and `grid` is its grid.
pub(super) unsafe fn act<I: Producer, F: Action<(I::Yield,)>>(
    input: &I,
    (len, grid): (usize, Option<&Grid>),
    action: &F,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { share_out(&Act(input, action), len, grid) }
}
