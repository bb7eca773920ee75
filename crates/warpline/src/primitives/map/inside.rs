//! The inside of a grid on the host, where a stencil needs no checks.
//!
//! A cell is inside if the places from one before it to two after it, on each axis, lie within every view that the closures have
//! captured. The compiler is told so for each cell, and drops the checks of `u[[y, x - 1]]`, `u[[y + 2, x + 1]]` and their like.
//! A test such as `x < width - 1` goes the same way, if it is told which captured number is the width. So the loop is compiled
//! once for each number that may be, and once for all of them, since a square's height looks just like its width.
//!
//! On x86-64 those loops use AVX2, which gives the same bits. A processor without it runs all cells as it does the edges.

use std::hint::assert_unchecked;

use crate::iter::Cell;
use crate::lang::Bounds;
use crate::runtime::MAX_DIMENSIONS;

const LAST: usize = MAX_DIMENSIONS - 1;

/// A *choice* says which captured numbers bound the columns: the one in that place among the first four, or none, or all.
pub(super) const NONE: usize = 4;
pub(super) const ALL: usize = 5;

/// Shorter rows have too little inside.
const MIN_WIDTH: usize = 16;

fn has_wide_vectors() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    #[cfg(not(target_arch = "x86_64"))]
    true
}

/// Calls `body`, which is compiled with those vectors if it is inlined.
///
/// # Safety
///
/// An [`Inside`] has found some columns.
#[inline(never)]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma"))]
pub(super) unsafe fn with_wide_vectors<R, A, B>(
    run: R,
    a: &A,
    b: &B,
    body: impl FnOnce(R, &A, &B),
) {
    body(run, a, b);
}

#[derive(Debug)]
pub(super) struct Inside {
    dimensions: usize,
    width: usize,
    /// On each axis, one less than any view's length, and on the last no more than a number that is about the width.
    lens: [usize; MAX_DIMENSIONS],
    /// The choice of the first such number.
    first: usize,
    numbers: usize,
    has_lesser_number: bool,
}

impl Inside {
    /// All of a grid, until it has been shown the bounds.
    pub(super) fn of(shape: &[usize]) -> Self {
        let (dimensions, width) = (shape.len(), shape[shape.len() - 1]);
        let lens =
            [if width >= MIN_WIDTH && has_wide_vectors() { usize::MAX } else { 0 }; MAX_DIMENSIONS];
        Self { dimensions, width, lens, first: NONE, numbers: 0, has_lesser_number: false }
    }

    /// No number of this choice is less than the end of the inside.
    pub(super) fn choice(&self) -> usize {
        if self.numbers > 1 && !self.has_lesser_number { ALL } else { self.first }
    }

    /// The columns that are inside, of those from `first` up to `end`.
    #[inline]
    pub(super) fn columns(&self, first: &Cell, end: usize) -> Option<[usize; 2]> {
        let is_inside =
            |axis: usize| first.index[axis] >= 1 && first.index[axis] + 1 < self.lens[axis];
        let [from, to] = [first.index[LAST].max(1), end.min(self.lens[LAST].saturating_sub(1))];
        (from < to && (MAX_DIMENSIONS - self.dimensions..LAST).all(is_inside)).then_some([from, to])
    }
}

/// A view's lengths on the axes of a grid. One with fewer axes is a table, and has none.
#[inline(always)]
fn on_axes(shape: &[usize], dimensions: usize) -> Option<&[usize]> {
    shape.get(shape.len().checked_sub(dimensions)?..)
}

impl Bounds for Inside {
    fn view(&mut self, shape: &[usize], is_plain: bool) {
        let lens = self.lens[MAX_DIMENSIONS - self.dimensions..].iter_mut();
        for (least, &len) in lens.zip(on_axes(shape, self.dimensions).unwrap_or_default()) {
            *least = if is_plain { len.saturating_sub(1).min(*least) } else { 0 };
        }
    }

    fn number(&mut self, number: Option<usize>) {
        match number {
            Some(number) if number.abs_diff(self.width) <= 1 => {
                (self.first, self.lens[LAST]) =
                    (self.first.min(self.numbers), self.lens[LAST].min(number));
            }
            Some(number) => self.has_lesser_number |= number < self.width,
            None => {}
        }
        self.numbers += 1;
    }
}

/// Tells the compiler that a cell is inside.
pub(super) struct Assurance<'a> {
    cell: &'a Cell,
    dimensions: usize,
    choice: usize,
    numbers: usize,
}

impl<'a> Assurance<'a> {
    /// # Safety
    ///
    /// The cell is inside, by an [`Inside`] of these dimensions that has made this choice. This is shown the same bounds.
    #[inline(always)]
    pub(super) unsafe fn new(cell: &'a Cell, dimensions: usize, choice: usize) -> Self {
        Self { cell, dimensions, choice, numbers: 0 }
    }
}

/// Each fact is stated in the form in which a closure tests it.
///
/// # Safety
///
/// `place` and its two neighbours are below `len`.
#[inline(always)]
unsafe fn assure(place: usize, len: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        assert_unchecked(place >= 1);
        assert_unchecked(place < len);
        assert_unchecked(place.wrapping_sub(1) < len);
        assert_unchecked(place.wrapping_add(1) < len);
        assert_unchecked(place < len.wrapping_sub(1));
    }
}

impl Bounds for Assurance<'_> {
    #[inline(always)]
    fn view(&mut self, shape: &[usize], is_plain: bool) {
        let Some(lens) = on_axes(shape, self.dimensions) else { return };
        // SAFETY: the promise of `new`.
        unsafe {
            assert_unchecked(is_plain);
            for (axis, &len) in lens.iter().enumerate() {
                let place = self.cell.index[MAX_DIMENSIONS - self.dimensions + axis];
                assure(place, len);
                assert_unchecked(place.wrapping_add(2) < len);
            }
        }
    }

    #[inline(always)]
    fn number(&mut self, number: Option<usize>) {
        let is_chosen = self.choice == ALL || (self.choice < NONE && self.choice == self.numbers);
        if let (true, Some(width)) = (is_chosen, number) {
            // SAFETY: the promise of `new`.
            unsafe { assure(self.cell.index[LAST], width) };
        }
        self.numbers += 1;
    }
}
