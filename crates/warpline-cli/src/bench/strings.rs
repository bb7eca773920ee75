//! Jobs on text, and the same in plain rayon.

use std::collections::HashMap;
use std::io::Write;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;
use warpline::prelude::*;
use warpline::text::parse_decimal;
use warpline::{DeviceStrings, Result};

use super::Case;
use super::inputs::{STREAM, mix};
use super::timer::{Timer, check};
use crate::Outcome;

pub const CASES: &[Case] =
    &[("argsort_urls", argsort), ("encode_urls", encode), ("stations", stations)];

pub const BY_RAYON: &[Case] = &[
    ("argsort_urls", |t| {
        let text = urls(t.n);
        let urls = lines(&text);
        check_order(&urls, &t.measure(|| Ok(argsort_by_rayon(&urls)))?)
    }),
    ("encode_urls", |t| {
        let text = urls(t.n);
        let urls = lines(&text);
        let (codes, dictionary) = t.measure(|| Ok(encode_by_rayon(&urls)))?;
        check_codes(&urls, &codes, &dictionary)
    }),
    ("stations", |t| {
        let text = readings(t.n);
        let rows = t.measure(|| Ok(stations_by_rayon(&text)))?;
        check(rows.iter().map(|(_, (_, _, count, _))| *count as usize).sum::<usize>() == t.n)
    }),
];

/// A size of 2^24 stands for 10 million addresses, or 50 million lines.
pub fn length(case: &str, log2: u32) -> usize {
    let rows: u128 = if case == "stations" { 50_000_000 } else { 10_000_000 };
    (rows << log2 >> 24) as usize
}

/// `len` letters that depend on `seed`.
fn letters(seed: u64, len: u64) -> impl Iterator<Item = u8> {
    (0..len).map(move |at| b'a' + (mix(mix(seed).wrapping_add(at)) % 26) as u8)
}

/// A text of `n` lines, each of which `write` appends without its end.
fn text_of(n: usize, write: impl Fn(&mut Vec<u8>, u64) + Sync) -> Vec<u8> {
    let add_line = |mut text: Vec<u8>, row: u64| {
        write(&mut text, row);
        text.push(b'\n');
        text
    };
    Vec::from_par_iter((0..n as u64).into_par_iter().fold(Vec::new, add_line)).concat()
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.par_split(|byte| *byte == b'\n').filter(|line| !line.is_empty()).collect()
}

/// Of 30 to 90 bytes, on 1,000 sites. Half are distinct, and the others repeat with Zipf's frequencies.
fn urls(n: usize) -> Vec<u8> {
    text_of(n, |text, row| {
        let repeated = (mix(row) >> 44) >> (mix(row + STREAM) % 20);
        let page = if row.is_multiple_of(2) { 2 * STREAM + row } else { repeated };
        let (site, start) = (mix(page + 3 * STREAM) % 1000, text.len());
        text.extend(b"https://www.");
        text.extend(letters(site + STREAM, 5 + site % 6).chain(*b".org/"));
        text.extend(letters(page, 30 + mix(page) % 61 - (text.len() - start) as u64));
    })
}

fn argsort_by_rayon(urls: &[&[u8]]) -> Vec<usize> {
    let mut order = Vec::from_par_iter(0..urls.len());
    order.par_sort_by_key(|&row| urls[row]);
    order
}

fn check_order(urls: &[&[u8]], order: &[usize]) -> Outcome<()> {
    let rises = |pair: &[usize]| (urls[pair[0]], pair[0]) < (urls[pair[1]], pair[1]);
    check(order.len() == urls.len() && order.par_windows(2).all(rises))
}

fn argsort(timer: &Timer) -> Outcome<()> {
    let text = urls(timer.n);
    let column = DeviceStrings::lines(timer.queue.upload(&text)?)?;
    check_order(&lines(&text), &timer.measure(|| column.argsort())?.to_vec()?)
}

/// One sort, and a pass over its runs.
fn encode_by_rayon<'a>(urls: &[&'a [u8]]) -> (Vec<u32>, Vec<&'a [u8]>) {
    let mut rows = Vec::from_par_iter(urls.par_iter().copied().enumerate());
    rows.par_sort_unstable_by_key(|&(_, url)| url);
    let runs = Vec::from_par_iter(rows.par_chunk_by(|a, b| a.1 == b.1));
    let codes = Vec::from_par_iter(urls.par_iter().map(|_| AtomicU32::new(0)));
    runs.par_iter().enumerate().for_each(|(code, run)| {
        run.iter().for_each(|&(row, _)| codes[row].store(code as u32, Relaxed));
    });
    (
        codes.into_iter().map(AtomicU32::into_inner).collect(),
        runs.par_iter().map(|run| run[0].1).collect(),
    )
}

fn check_codes(urls: &[&[u8]], codes: &[u32], dictionary: &[&[u8]]) -> Outcome<()> {
    let decode = |code: &u32| dictionary.get(*code as usize);
    check(dictionary.par_windows(2).all(|pair| pair[0] < pair[1]))?;
    check(
        codes.len() == urls.len()
            && codes.par_iter().zip(urls).all(|(code, url)| decode(code) == Some(url)),
    )
}

fn encode(timer: &Timer) -> Outcome<()> {
    let text = urls(timer.n);
    let (column, urls) = (DeviceStrings::lines(timer.queue.upload(&text)?)?, lines(&text));
    let (codes, dictionary) = timer.measure(|| column.encode())?;
    // Downloading millions of strings takes longer than finding a row for each.
    let rows = dictionary.positions_in(&column)?.to_vec()?;
    let dictionary = Vec::from_iter(rows.iter().filter_map(|row| Some(urls[row.get()? as usize])));
    check(dictionary.len() == rows.len())?;
    check_codes(&urls, &codes.to_vec()?, &dictionary)
}

/// Lines such as `Hamburg;-12.3`, with 413 names of 4 to 12 letters.
fn readings(n: usize) -> Vec<u8> {
    let names = Vec::from_iter((0..413).map(|name| Vec::from_iter(letters(name, 4 + name % 9))));
    text_of(n, |text, row| {
        let tenths = (mix(row + STREAM) % 800) as i32 - 300;
        let sign = if tenths < 0 { "-" } else { "" };
        text.extend(&names[mix(row) as usize % names.len()]);
        write!(text, ";{sign}{}.{}", tenths.abs() / 10, tenths.abs() % 10)
            .expect("a vector takes all");
    })
}

/// The least and the greatest of some tenths, their number and their sum.
type Summary = (i16, i16, u32, i64);

#[device_fn]
fn merged(a: Summary, b: Summary) -> Summary {
    (a.0.min(b.0), a.1.max(b.1), a.2 + b.2, a.3 + b.3)
}

/// The length of a line's name, and its value in tenths.
#[device_fn]
fn reading(line: &[u8]) -> (usize, i16) {
    let len = line.iter().rposition(|byte| *byte == b';').expect("a line has no semicolon");
    (len, parse_decimal::<i16>(&line[len + 1..], 1).expect("a line has no value"))
}

#[device_fn]
fn summary_of(tenths: i16) -> Summary {
    (tenths, tenths, 1, tenths as i64)
}

fn stations_by_rayon(text: &[u8]) -> Vec<(Vec<u8>, Summary)> {
    fn add<'a>(
        mut all: HashMap<&'a [u8], Summary>,
        (name, more): (&'a [u8], Summary),
    ) -> HashMap<&'a [u8], Summary> {
        all.entry(name).and_modify(|known| *known = merged(*known, more)).or_insert(more);
        all
    }
    let lines = text.par_split(|byte| *byte == b'\n').filter(|line| !line.is_empty());
    let all = lines
        .map(|line| (line, reading(line)))
        .map(|(line, (len, tenths))| (&line[..len], summary_of(tenths)))
        .fold(HashMap::new, add)
        .reduce(HashMap::new, |a, b| b.into_iter().fold(a, add));
    let mut rows = Vec::from_iter(all.into_iter().map(|(name, summary)| (name.to_vec(), summary)));
    rows.sort_unstable();
    rows
}

fn summarize(bytes: DeviceVec<u8>) -> Result<(DeviceStrings, DeviceVec<Summary>)> {
    let lines = DeviceStrings::lines(bytes)?;
    let (names, tenths) = lines.substrings_with(func!(|line: &[u8]| {
        let (len, tenths) = reading(line);
        (0..len, tenths)
    }))?;
    let (codes, names) = names.encode()?;
    let rows = codes.iter().zip(tenths.iter().map(func!(summary_of)));
    let (mut codes, mut summaries) = rows.group_reduce(func!(merged))?;
    codes.sort_pairs(&mut summaries)?;
    Ok((names, summaries))
}

fn stations(timer: &Timer) -> Outcome<()> {
    let text = readings(timer.n);
    let bytes = timer.queue.upload(&text)?;
    let run = |copy: &mut Option<_>| summarize(copy.take().expect("each run has its own"));
    let (_, (names, summaries)) = timer.measure_on(|| bytes.try_clone().map(Some), run)?;
    check(names.to_vec()?.into_iter().zip(summaries.to_vec()?).eq(stations_by_rayon(&text)))
}
