//! TPC-H's queries 1, 3, 6, 9, 13, 16, 18 and 21, timed beside rayon: `tpch [SCALE [shuffled]]`.
//!
//! The data is `tpchgen`'s, and scale 1 has six million lines. There the answers are also compared with the published ones.
//! The times are not TPC-H results.

use std::cmp::Reverse;
use std::fmt::Debug;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use warpline::Result;
use warpline::containers::{HashMap, HashSet};
use warpline::prelude::*;
use warpline_examples::tpch::*;

/// The totals for each return flag and line status.
fn query_1(l: &DeviceLines) -> Result<Vec<Summary>> {
    type Line = ((((((Date, u8), u8), i32), i64), i64), i64);
    let lines = l.shipped.iter().zip(l.return_flag.iter()).zip(l.status.iter());
    let lines =
        lines.zip(l.quantity.iter()).zip(l.price.iter()).zip(l.discount.iter()).zip(l.tax.iter());
    let (keys, sums) = lines
        .filter_map(func!(
            |((((((shipped, flag), status), quantity), price), discount), tax): Line| {
                let net = price * (100 - discount);
                let sums =
                    (quantity as i64, price, net, (net * (100 + tax)) as i128, discount, 1i64);
                (shipped <= SEPTEMBER_2_1998).then_some(((flag, status), sums))
            }
        ))
        .group_sum()?;
    let mut rows = keys.iter().zip(sums.iter()).collect()?.to_vec()?;
    rows.sort_unstable();
    Ok(rows)
}

/// The ten most valuable orders of one market segment that had not been shipped on some day.
fn query_3(l: &DeviceLines, o: &DeviceOrders, c: &DeviceCustomers) -> Result<Vec<Unshipped>> {
    let builder = func!(|(key, segment): (Key, u8)| (segment == BUILDING).then_some(key));
    let builders = HashSet::from_keys(c.key.iter().zip(c.segment.iter()).filter_map(builder))?;

    let is_open = func!(|(i, (customer, date)): (usize, (Key, Date))| {
        if date < MARCH_15_1995 && builders.contains(customer) {
            Some((o.key[i], (date, o.priority[i])))
        } else {
            None
        }
    });
    let open = HashMap::from_entries(
        o.customer.iter().zip(o.date.iter()).enumerate().filter_map(is_open),
    )?;

    // Few lines are left, so the columns that only those need are read by index.
    let revenue = func!(|(i, (order, shipped)): (usize, (Key, Date))| {
        let (date, priority) =
            if shipped > MARCH_15_1995 { open.get(order)? } else { return None };
        Some(((order, date, priority), l.price[i] * (100 - l.discount[i])))
    });
    let (keys, revenues) =
        l.order.iter().zip(l.shipped.iter()).enumerate().filter_map(revenue).group_sum()?;

    let row = func!(|((order, date, priority), sum): ((Key, Date, i32), i64)| (
        order, sum, date, priority
    ));
    let rank = func!(|(order, revenue, date, _): Unshipped| (Reverse(revenue), date, order));
    keys.iter().zip(revenues.iter()).map(row).collect()?.bottom_k_by_key(10, rank)?.0.to_vec()
}

/// What a year's small orders would have brought without their discounts.
fn query_6(l: &DeviceLines) -> Result<i64> {
    type Line = (((Date, i64), i32), i64);
    let lines = l.shipped.iter().zip(l.discount.iter()).zip(l.quantity.iter()).zip(l.price.iter());
    lines
        .filter(func!(|(((shipped, discount), quantity), _): Line| {
            YEAR_1994.contains(&shipped) && (5..=7).contains(&discount) && quantity < 24
        }))
        .map(func!(|(((_, discount), _), price): Line| price * discount))
        .sum()
}

/// The hundred dearest orders of over 300 pieces.
fn query_18(l: &DeviceLines, o: &DeviceOrders, c: &DeviceCustomers) -> Result<Vec<LargeOrder>> {
    let (keys, quantities) = l.order.iter().zip(l.quantity.iter()).group_sum()?;
    let large = keys
        .iter()
        .zip(quantities.iter())
        .filter(func!(|(_, quantity): (Key, i32)| quantity > 300));
    let large =
        large.collect()?.iter().join(o.key.iter().zip(o.key.queue().range(0..o.key.len())))?;
    let by_customer =
        large.iter().map(func!(|(quantity, i): (i32, usize)| (o.customer[i], (quantity, i))));
    let rows = by_customer.join(c.key.iter().zip(c.key.iter()))?;

    let row = func!(|((quantity, i), customer): ((i32, usize), Key)| {
        (customer, o.key[i], o.date[i], o.price[i], quantity)
    });
    let rank = func!(|(_, order, date, price, _): LargeOrder| (Reverse(price), date, order));
    rows.iter().map(row).collect()?.bottom_k_by_key(100, rank)?.0.to_vec()
}

/// The answer, the time of the first run, which may have to compile, and the median of five more.
fn timed<R>(query: impl Fn() -> Result<R>) -> Result<(R, [Duration; 2])> {
    let began = Instant::now();
    let (answer, first, mut times) = (query()?, began.elapsed(), Vec::new());
    for _ in 0..5 {
        let began = Instant::now();
        std::hint::black_box(query()?);
        times.push(began.elapsed());
    }
    times.sort_unstable();
    Ok((answer, [first, times[2]]))
}

fn compare<R: published::Row + PartialEq + Debug>(
    (number, scale): (u32, f64),
    ours: impl Fn() -> Result<Vec<R>>,
    plain: impl Fn() -> Vec<R>,
) -> anyhow::Result<()> {
    let ((answer, [cold, warm]), (expected, [_, plain])) = (timed(ours)?, timed(|| Ok(plain()))?);
    let first = answer.first().map_or(String::new(), |row| format!("{row:?}"));
    let [cold, warm, plain] = [cold, warm, plain].map(|took| took.as_secs_f64() * 1e3);
    println!("{number:5} {cold:14.1} {warm:10.3} {plain:10.3} {:5}  {first}", answer.len());
    ensure!(answer == expected, "query {number} differs from plain Rust's");
    if scale == 1.0 { published::check(number, &answer) } else { Ok(()) }
}

fn main() -> anyhow::Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let scale = arguments.first().map_or(Ok(0.01), |text| text.parse::<f64>()).ok();
    let scale = scale.filter(|scale| (0.001..=MAX_SCALE).contains(scale));
    let scale = scale.context("the scale factor is a number from 0.001 to 700")?;
    let rest = arguments.get(1..).unwrap_or_default();
    ensure!(rest.is_empty() || rest == ["shuffled"], "usage: tpch [SCALE [shuffled]]");

    let (queue, tables) = (Queue::global()?, Tables::generate(scale, !rest.is_empty()));
    let (Tables { lines, orders, customers, .. }, t) = (&tables, &tables.upload(&queue)?);
    let (l, o, c) = (&t.lines, &t.orders, &t.customers);
    println!("{} lines, on {}", lines.order.len(), queue.device());
    println!("query  first run, ms  later, ms  rayon, ms  rows  the first");
    compare((1, scale), || query_1(l), || by_rayon::query_1(lines))?;
    compare((3, scale), || query_3(l, o, c), || by_rayon::query_3(lines, orders, customers))?;
    compare((6, scale), || Ok(vec![query_6(l)?]), || vec![by_rayon::query_6(lines)])?;
    compare((9, scale), || on_strings::query_9(t), || by_rayon::query_9(&tables))?;
    compare((13, scale), || on_strings::query_13(t), || by_rayon::query_13(&tables))?;
    compare((16, scale), || on_strings::query_16(t), || by_rayon::query_16(&tables))?;
    compare((18, scale), || query_18(l, o, c), || by_rayon::query_18(lines, orders, customers))?;
    compare((21, scale), || on_strings::query_21(t), || by_rayon::query_21(&tables))
}
