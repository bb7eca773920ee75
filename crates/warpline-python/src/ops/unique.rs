//! The distinct elements, in order. Each NaN is one, and the zeros are the same.

use warpline::prelude::*;

use super::layout::{pick, take};
use super::order::{Order, restore};
use super::sorts::{Parts, order_of_all, sorted_ranks};
use crate::array::{Array, Word, fitted};
use crate::dtype::{Dtype, by_word};
use crate::errors::Result;

/// Whether an element of a sorted array differs from the one before.
#[device_fn]
fn starts_run<W: Integer>(sorted: &[W], at: usize, order: Order<W>) -> bool {
    at == 0
        || order.is_nan(sorted[at])
        || order.canonical(sorted[at - 1]) != order.canonical(sorted[at])
}

fn sorted(x: &Array) -> Result<Array> {
    by_word!(x.dtype, W => {
        let order = Order::<W>::new(x.dtype, false);
        let mut sorted = sorted_ranks(&x.words()?, order, &Parts::Rows([1, x.len()]))?;
        restore(&mut sorted, order)?;
        Ok(Array::flat(x.dtype, sorted))
    })
}

fn run_starts(sorted: &Array) -> Result<DeviceVec<usize>> {
    by_word!(sorted.dtype, W => {
        let (words, order) = (sorted.words::<W>()?, Order::<W>::new(sorted.dtype, false));
        let all = words.queue().range(0..words.len());
        Ok(all.filter(func!(|at: usize| starts_run(&words, at, order))).collect()?)
    })
}

fn run_lengths(starts: &DeviceSlice<usize>, total: usize) -> Result<Array> {
    let length =
        func!(|(run, start): (usize, usize)| starts.get(run + 1).copied().unwrap_or(total) - start);
    Ok(Array::indices(&[starts.len()], starts.iter().enumerate().map(length).collect()?))
}

pub fn values(x: &Array) -> Result<Array> {
    by_word!(x.dtype, W => Ok(Array::flat(x.dtype, distinct::<W>(&x.words()?, Order::new(x.dtype, false))?)))
}

fn distinct<W: Word>(x: &DeviceSlice<W>, order: Order<W>) -> Result<DeviceVec<W>> {
    let ranks = sorted_ranks(x, order, &Parts::Rows([1, x.len()]))?;
    let is_same = func!(|a: W, b: W| {
        let (a, b) = (order.at_rank(a), order.at_rank(b));
        !order.is_nan(a) && order.canonical(a) == order.canonical(b)
    });
    fitted(ranks.iter().dedup_by(&is_same).map(func!(|rank: W| order.at_rank(rank))).collect()?)
}

pub fn counts(x: &Array) -> Result<[Array; 2]> {
    let sorted = sorted(x)?;
    let starts = run_starts(&sorted)?;
    Ok([take(&sorted, &starts)?, run_lengths(&starts, x.len())?])
}

/// The values, the index of each one's first element, each element's index among the values, and the counts.
pub fn all(x: &Array) -> Result<[Array; 4]> {
    let order = order_of_all(x, false)?;
    let sorted = take(x, &order)?;
    let (starts, queue) = (run_starts(&sorted)?, x.queue()?);
    let mut runs = queue.zeros::<usize>(x.len())?;
    runs.scatter(
        starts.iter().enumerate().map(func!(|(run, start): (usize, usize)| (start, run))),
    )?;
    runs.inclusive_scan_in_place(func!(|a: usize, b: usize| a.max(b)))?;
    let mut inverse = queue.zeros(x.len())?;
    inverse.scatter(order.iter().zip(runs.iter()))?;
    let firsts = Array::flat(Dtype::I64, pick(&order.cast::<u64>()?, &starts)?);
    Ok([
        take(&sorted, &starts)?,
        firsts,
        Array::indices(&x.shape, inverse),
        run_lengths(&starts, x.len())?,
    ])
}
