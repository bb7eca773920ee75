//! A query over Arrow columns that have nulls:
//!
//! ```sql
//! SELECT store, sum(cents) FROM sales WHERE items >= 3 AND cents IS NOT NULL
//! GROUP BY store ORDER BY sum(cents) DESC, store NULLS FIRST LIMIT 5
//! ```

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use arrow_array::{Array, Int32Array};
use warpline::prelude::*;
use warpline_examples::noise;

const ROWS: usize = 200_000;

/// The key of the rows with no store, which SQL puts in one group. No `i32` has it.
const NO_STORE: i64 = i64::MIN;

type Cell = (bool, i32);
type Row = ((Cell, Cell), Cell);

/// An Arrow array on the device, in Arrow's own layout.
struct Column {
    values: DeviceVec<i32>,
    /// A bit for each row from `first_bit` on, or nothing if no row is null.
    validity: DeviceVec<u8>,
    first_bit: usize,
}

impl Column {
    fn upload(queue: &Queue, array: &Int32Array) -> Result<Self> {
        let (validity, first_bit) =
            array.nulls().map_or((&[][..], 0), |n| (n.validity(), n.offset()));
        Ok(Self {
            values: queue.upload(array.values())?,
            validity: queue.upload(validity)?,
            first_bit,
        })
    }

    /// For each row, whether it has a value, and the value.
    fn rows(&self) -> impl IndexedIterator<Item = Cell> {
        let (validity, first_bit) = (&self.validity, self.first_bit);
        self.values.iter().enumerate().map(func!(|(row, value): (usize, i32)| {
            let bit = first_bit + row;
            let is_null = bit / 8 < validity.len() && (validity[bit / 8] >> (bit % 8)) & 1 == 0;
            (!is_null, value)
        }))
    }
}

fn main() -> Result<()> {
    let (store, items, cents) = (made_up(0, 1000), made_up(1, 10), made_up(2, 50_000));
    let queue = Queue::global()?;
    let upload = |array| Column::upload(&queue, array);
    let (stores, counts, prices) = (upload(&store)?, upload(&items)?, upload(&cents)?);

    let rows = stores.rows().zip(counts.rows()).zip(prices.rows());
    let (mut keys, mut amounts) = rows
        .filter(func!(|((_, (has_items, items)), (has_cents, _)): Row| has_items
            && items >= 3
            && has_cents))
        .map(func!(|(((has_store, store), _), (_, cents)): Row| {
            (if has_store { store as i64 } else { NO_STORE }, cents as i64)
        }))
        .unzip()?;
    keys.sort_pairs(&mut amounts)?;
    let (groups, totals) = keys.reduce_by_key(amounts.iter(), func!(|a: i64, b: i64| a + b))?;
    let (top_totals, top) = totals.top_k(5)?;

    let top_stores =
        groups.gather(top.iter())?.to_vec()?.into_iter().map(|key| key.try_into().ok());
    let answer: Vec<(Option<i32>, i64)> = top_stores.zip(top_totals.to_vec()?).collect();
    println!("{} of {ROWS} rows in {} groups, on {}", keys.len(), groups.len(), queue.device());
    for (store, cents) in &answer {
        println!("{:>6} {cents:12}", store.map_or("NULL".into(), |store| store.to_string()));
    }

    let mut sums = BTreeMap::<_, i64>::new();
    for ((store, items), cents) in store.iter().zip(&items).zip(&cents) {
        if let (Some(3..), Some(cents)) = (items, cents) {
            *sums.entry(store).or_default() += i64::from(cents);
        }
    }
    let mut sums = Vec::from_iter(sums);
    sums.sort_by_key(|&(_, total)| Reverse(total));
    ensure!(answer == sums[..5], "the answer differs from plain Rust's");
    Ok(())
}

/// A column with one null in 20. It is a slice of a longer array, so its bits start inside a byte.
fn made_up(column: usize, limit: usize) -> Int32Array {
    let seeds = (0..ROWS + 3).map(|row| 6 * row + 2 * column);
    let (values, valid): (Vec<_>, Vec<_>) =
        seeds.map(|seed| (noise(seed, limit) as i32, noise(seed + 1, 20) > 0)).unzip();
    Int32Array::new(values.into(), Some(valid.into())).slice(3, ROWS)
}
