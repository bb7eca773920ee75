//! The queries in plain Rust, on all cores.

use std::cmp::Reverse;

use foldhash::{HashMap, HashMapExt, HashSet};
use rayon::prelude::*;

use super::*;

/// The rows of a table in pieces, each of which is one task.
fn pieces(rows: usize) -> impl ParallelIterator<Item = std::ops::Range<usize>> {
    let len = rows.div_ceil(4 * rayon::current_num_threads()).max(1);
    (0..rows.div_ceil(len))
        .into_par_iter()
        .map(move |piece| piece * len..rows.min((piece + 1) * len))
}

/// Makes a map of each piece with `add`, and then merges the maps.
fn group<K: std::hash::Hash + Eq + Send, V: Copy + Default + Send>(
    rows: usize,
    row: impl Fn(usize) -> Option<(K, V)> + Sync + Copy,
    add: impl Fn(V, V) -> V + Sync,
) -> HashMap<K, V> {
    let add_row = |mut groups: HashMap<K, V>, (key, value)| {
        let total = groups.entry(key).or_default();
        *total = add(*total, value);
        groups
    };
    pieces(rows)
        .map(|piece| piece.filter_map(row).fold(HashMap::new(), add_row))
        .reduce(HashMap::new, |a, b| b.into_iter().fold(a, add_row))
}

pub fn query_1(l: &Lines) -> Vec<Summary> {
    let row = |i: usize| {
        (l.shipped[i] <= SEPTEMBER_2_1998).then(|| {
            let net = l.price[i] * (100 - l.discount[i]);
            let charge = i128::from(net * (100 + l.tax[i]));
            (
                (l.return_flag[i], l.status[i]),
                (l.quantity[i].into(), l.price[i], net, charge, l.discount[i], 1),
            )
        })
    };
    let add = |a: Sums, b: Sums| (a.0 + b.0, a.1 + b.1, a.2 + b.2, a.3 + b.3, a.4 + b.4, a.5 + b.5);
    let mut groups = Vec::from_iter(group(l.order.len(), row, add));
    groups.sort_unstable();
    groups
}

pub fn query_3(l: &Lines, o: &Orders, c: &Customers) -> Vec<Unshipped> {
    let builders = c.key.par_iter().zip(&c.segment).filter(|(_, segment)| **segment == BUILDING);
    let builders = HashSet::from_par_iter(builders.map(|(key, _)| *key));
    let is_open = |&i: &usize| o.date[i] < MARCH_15_1995 && builders.contains(&o.customer[i]);
    let open = (0..o.key.len()).into_par_iter().filter(is_open);
    let open = HashMap::from_par_iter(open.map(|i| (o.key[i], (o.date[i], o.priority[i]))));
    let row = |i: usize| {
        let &(date, priority) = (l.shipped[i] > MARCH_15_1995).then(|| open.get(&l.order[i]))??;
        Some(((l.order[i], date, priority), l.price[i] * (100 - l.discount[i])))
    };
    let groups = group(l.order.len(), row, |a, b| a + b).into_iter();
    let mut rows =
        Vec::from_iter(groups.map(|((order, date, priority), sum)| (order, sum, date, priority)));
    rows.par_sort_unstable_by_key(|&(order, revenue, date, _)| (Reverse(revenue), date, order));
    rows.truncate(10);
    rows
}

pub fn query_6(l: &Lines) -> i64 {
    let revenue = |piece: std::ops::Range<usize>| {
        let lines = l.shipped[piece.clone()].iter().zip(&l.discount[piece.clone()]);
        let lines = lines.zip(&l.quantity[piece.clone()]).zip(&l.price[piece]);
        lines.fold(0, |sum, (((shipped, discount), &quantity), price)| {
            let counts = YEAR_1994.contains(shipped) & (5..=7).contains(discount) & (quantity < 24);
            sum + i64::from(counts) * price * discount
        })
    };
    pieces(l.order.len()).map(revenue).sum()
}

pub fn query_18(l: &Lines, o: &Orders, c: &Customers) -> Vec<LargeOrder> {
    // With so many groups, a sort is faster than merging maps.
    let mut lines =
        Vec::from_par_iter(l.order.par_iter().copied().zip(l.quantity.par_iter().copied()));
    lines.par_sort_unstable_by_key(|line| line.0);
    let totals = lines
        .par_chunk_by(|a, b| a.0 == b.0)
        .map(|run| (run[0].0, run.iter().map(|line| line.1).sum()));
    let large = HashMap::<Key, i32>::from_par_iter(totals.filter(|&(_, quantity)| quantity > 300));
    let row =
        |i: usize| Some((o.customer[i], o.key[i], o.date[i], o.price[i], *large.get(&o.key[i])?));
    let mut rows = Vec::from_par_iter((0..o.key.len()).into_par_iter().filter_map(row));
    let wanted = HashSet::from_iter(rows.iter().map(|row| row.0));
    let known =
        HashSet::from_par_iter(c.key.par_iter().copied().filter(|key| wanted.contains(key)));
    rows.retain(|row| known.contains(&row.0));
    rows.sort_unstable_by_key(|&(_, order, date, price, _)| (Reverse(price), date, order));
    rows.truncate(100);
    rows
}
