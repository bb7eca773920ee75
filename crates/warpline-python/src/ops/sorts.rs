//! Sorts along an axis and by segment, and top k.

use warpline::Segments;
use warpline::prelude::*;

use super::convert::convert;
use super::layout::{Lines, take};
use super::order::{Order, Placed, keys, ranks, restore};
use crate::array::{Array, Word};
use crate::dtype::{Dtype, Kind, by_word};
use crate::errors::{Result, wrong_value};

/// The parts of a flat array that are each sorted.
pub enum Parts {
    /// So many, of one length.
    Rows([usize; 2]),
    Ragged(Segments),
}

/// Whether there is more than one row to sort, and so a need for segments.
fn has_several_rows([count, len]: [usize; 2]) -> bool {
    count > 1 && len > 0
}

impl Parts {
    /// `None` if all is one part.
    fn with_segments<R>(
        &self,
        queue: &Queue,
        work: impl FnOnce(Option<&Segments>) -> warpline::Result<R>,
    ) -> Result<R> {
        Ok(match *self {
            Self::Rows([count, len]) if has_several_rows([count, len]) => {
                work(Some(&Segments::even(queue, count, len)?))
            }
            Self::Rows(_) => work(None),
            Self::Ragged(ref segments) => work(Some(segments)),
        }?)
    }
}

fn ragged_parts(x: &Array, offsets: &Array) -> Result<Parts> {
    x.require_vector("x")?;
    offsets.require_vector("offsets")?;
    offsets.require_integers("offsets")?;
    let offsets = convert(offsets, Dtype::I64)?;
    let segments = Segments::from_offsets(&offsets.words::<u64>()?.cast::<i64>()?)?;
    let (range, len) = (segments.range(), x.len());
    if range != (0..len) {
        let (first, last) = (range.start, range.end);
        return Err(wrong_value(format!(
            "offsets must go from 0 to x's length, {len}, but go from {first} to {last}"
        )));
    }
    Ok(Parts::Ragged(segments))
}

fn sort_pairs<W: Word, V: Element>(
    mut keys: DeviceVec<W>,
    mut values: DeviceVec<V>,
    parts: &Parts,
) -> Result<DeviceVec<V>> {
    parts.with_segments(&keys.queue().clone(), |segments| match segments {
        Some(segments) => keys.segmented_sort_pairs(&mut values, segments),
        None => keys.sort_pairs(&mut values),
    })?;
    Ok(values)
}

pub fn sorted_ranks<W: Word>(
    x: &DeviceSlice<W>,
    order: Order<W>,
    parts: &Parts,
) -> Result<DeviceVec<W>> {
    sort_words(ranks(x, order)?, parts)
}

fn sort_words<W: Word>(mut words: DeviceVec<W>, parts: &Parts) -> Result<DeviceVec<W>> {
    parts.with_segments(&words.queue().clone(), |segments| match segments {
        Some(segments) => words.segmented_sort(segments),
        None => words.sort(),
    })?;
    Ok(words)
}

/// Floats in a stable order.
fn sort_floats<W: Word>(
    x: &DeviceSlice<W>,
    order: Order<W>,
    parts: &Parts,
) -> Result<DeviceVec<W>> {
    let len = if let Parts::Rows([_, len]) = *parts { len } else { x.len() };
    let Some(placed) = Placed::new(order, len) else {
        let (keys, values) = x.iter().map(func!(|x: W| (order.key(x), x))).unzip()?;
        return sort_pairs(keys, values, parts);
    };
    // A plain `%` could fail, and so would wait.
    let place_of = func!(|at: usize| at.checked_rem(len).unwrap_or(0));
    let code = func!(
        |(at, x): (usize, W)| placed.code(x, if order.may_tie(x) { place_of(at) } else { 0 })
    );
    let mut sorted = sort_words(x.iter().enumerate().map(code).collect()?, parts)?;
    sorted.iter_mut().enumerate().for_each(func!(|(at, code): (usize, &mut W)| {
        *code = match placed.place(*code) {
            Some(place) => x.get(at - place_of(at) + place).copied().unwrap_or(W::ZERO),
            None => placed.number(*code),
        }
    }))?;
    Ok(sorted)
}

fn sort_parts(x: &Array, parts: &Parts, descending: bool, stable: bool) -> Result<Array> {
    by_word!(x.dtype, W => {
        let (words, order) = (x.words::<W>()?, Order::new(x.dtype, descending));
        // Only floats have elements that tie and yet differ.
        if const { W::BITS > 8 } && stable && x.dtype.is_float() {
            return Ok(Array::flat(x.dtype, sort_floats(&words, order, parts)?));
        }
        let mut sorted = sorted_ranks(&words, order, parts)?;
        restore(&mut sorted, order)?;
        Ok(Array::flat(x.dtype, sorted))
    })
}

pub fn sort(x: &Array, axis: Option<isize>, descending: bool, stable: bool) -> Result<Array> {
    let lines = Lines::new(x, axis)?;
    let sorted = sort_parts(&lines.gather(x)?, &Parts::Rows(lines.matrix()), descending, stable)?;
    lines.scatter(&sorted, lines.matrix()[1])
}

pub fn segmented_sort(x: &Array, offsets: &Array, descending: bool) -> Result<Array> {
    sort_parts(x, &ragged_parts(x, offsets)?, descending, true)
}

/// The stable order of all elements.
pub fn order_of_all(x: &Array, descending: bool) -> Result<DeviceVec<usize>> {
    by_word!(x.dtype, W => {
        let (words, order) = (x.words::<W>()?, Order::<W>::new(x.dtype, descending));
        // The library sorts integers where they lie, and has a faster way for keys that it knows to be floats.
        let floats = || words.iter().map(func!(|x: W| order.as_total(x))).collect();
        Ok(match (x.dtype.kind, descending) {
            (Kind::Signed, false) => words.cast::<<W as Word>::Signed>()?.argsort()?,
            (Kind::Unsigned | Kind::Bool, false) => words.argsort()?,
            (Kind::Float, _) if const { W::BITS == 32 } => floats()?.cast::<f32>()?.argsort()?,
            (Kind::Float, _) if const { W::BITS == 64 } => floats()?.cast::<f64>()?.argsort()?,
            _ => keys(&words, order)?.argsort()?,
        })
    })
}

/// The places of a matrix's elements within their rows.
fn places(x: &Array, matrix: [usize; 2]) -> Result<DeviceVec<usize>> {
    Ok(x.queue()?.indices(matrix).map(func!(|[_, place]: [usize; 2]| place)).collect()?)
}

fn reorder(
    x: &Array,
    indices: DeviceVec<usize>,
    parts: &Parts,
    descending: bool,
) -> Result<DeviceVec<usize>> {
    by_word!(x.dtype, W => sort_pairs(keys(&x.words::<W>()?, Order::new(x.dtype, descending))?, indices, parts))
}

fn order_of_rows(rows: &Array, matrix: [usize; 2], descending: bool) -> Result<DeviceVec<usize>> {
    match has_several_rows(matrix) {
        true => reorder(rows, places(rows, matrix)?, &Parts::Rows(matrix), descending),
        false => order_of_all(rows, descending),
    }
}

pub fn argsort(x: &Array, axis: Option<isize>, descending: bool) -> Result<Array> {
    // NumPy gives the order of an array with no dimensions one.
    let x = if x.shape.is_empty() { &x.flattened() } else { x };
    let lines = Lines::new(x, axis)?;
    let order = order_of_rows(&lines.gather(x)?, lines.matrix(), descending)?;
    lines.scatter(&Array::indices(&[x.len()], order), lines.matrix()[1])
}

pub fn segmented_argsort(x: &Array, offsets: &Array, descending: bool) -> Result<Array> {
    let (parts, all) = (ragged_parts(x, offsets)?, x.queue()?.range(0..x.len()).collect()?);
    Ok(Array::indices(&x.shape, reorder(x, all, &parts, descending)?))
}

/// Of each row of `len` elements, those at its own row of `places`.
fn pick_in_rows(rows: &Array, len: usize, places: View<'_, usize, 2>) -> Result<Array> {
    by_word!(rows.dtype, W => {
        let words = rows.words::<W>()?;
        let element = func!(|([row, _], place): ([usize; 2], usize)| words.get(row * len + place).copied().unwrap_or(0));
        Ok(Array::flat(rows.dtype, places.indexed_iter().map(element).collect()?))
    })
}

pub fn top_k(x: &Array, k: usize, axis: Option<isize>, largest: bool) -> Result<[Array; 2]> {
    let lines = Lines::new(x, axis)?;
    let (rows, [count, len]) = (lines.gather(x)?, lines.matrix());
    if k > len {
        return Err(wrong_value(format!("k is {k}, but the axis has only {len} elements")));
    }
    let (values, places) = by_word!(x.dtype, W => {
        let (words, order) = (rows.words::<W>()?, Order::<W>::new(x.dtype, largest));
        if count == 1 {
            let places = keys(&words, order)?.bottom_k(k)?.1;
            (take(&rows, &places)?, places)
        } else {
            let key = func!(|x: W| order.key(x));
            let (values, places) = words.view([count, len])?.bottom_k_axis_by_key(1, k, key)?;
            (Array::flat(x.dtype, values), places)
        }
    });
    Ok([lines.scatter(&values, k)?, lines.scatter(&Array::indices(&[count * k], places), k)?])
}

/// The last key decides first. If they are stacked, the keys are the one array's parts along its first axis.
pub fn lexsort(columns: &[Array], axis: isize, is_stacked: bool) -> Result<Array> {
    let columns = if is_stacked { &unstack(&columns[0])? } else { columns };
    let Some((first, others)) = columns.split_first() else {
        return Err(wrong_value("lexsort needs at least one key"));
    };
    others.iter().try_for_each(|other| other.require_shape_of(first, "the keys"))?;
    let lines = Lines::new(first, (!first.shape.is_empty()).then_some(axis))?;
    let (matrix, parts) = (lines.matrix(), Parts::Rows(lines.matrix()));
    let mut order = order_of_rows(&lines.gather(first)?, matrix, false)?;
    for column in others {
        let so_far = pick_in_rows(&lines.gather(column)?, matrix[1], order.view(matrix)?)?;
        order = reorder(&so_far, order, &parts, false)?;
    }
    Ok(lines.scatter(&Array::indices(&[first.len()], order), matrix[1])?.reshaped(&first.shape))
}

fn unstack(x: &Array) -> Result<Vec<Array>> {
    let [_, count, len] = x.around(x.axis(0)?);
    let part = |at: usize| {
        by_word!(x.dtype, W => {
            Ok(Array::new(x.dtype, &x.shape[1..], x.words::<W>()?.slice(at * len..(at + 1) * len)?.try_clone()?))
        })
    };
    (0..count).map(part).collect()
}
