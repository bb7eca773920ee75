//! Each station's least, mean and greatest value, from lines such as `Hamburg;-12.3`: `stations [FILE [MEMORY_MIB]]`.
//!
//! The file goes to the device a piece at a time, so it may be of any size. Its first line shows whether a semicolon, a tab or
//! a comma follows a name. Fields may be in quotes, and blank lines are skipped. A value has at most one decimal.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use unicode_normalization::UnicodeNormalization;
use warpline::prelude::*;
use warpline::text::{parse_decimal, parse_integer};
use warpline::{DeviceStrings, ErrorKind, Nullable};
use warpline_examples::noise;

/// A piece has about so many bytes, until the device turns out to have too little room.
const PIECE_BYTES: usize = 256 << 20;

/// The least and the greatest of some values in tenths, their sum and their number.
type Summary = (i32, i32, i64, i64);

#[device_fn]
fn merged(a: Summary, b: Summary) -> Summary {
    (a.0.min(b.0), a.1.max(b.1), a.2 + b.2, a.3 + b.3)
}

/// The bytes that part a file's fields and lines.
#[derive(Clone, Copy)]
struct Dialect {
    separator: u8,
    line_end: u8,
}

impl Dialect {
    fn of(start: &[u8]) -> Self {
        let start = start.trim_ascii_start();
        let len = start.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(start.len());
        let (line, rest) = start.split_at(len);
        let has_bare_return = rest.starts_with(b"\r") && !start.contains(&b'\n');
        Self {
            separator: b";\t,".iter().copied().find(|byte| line.contains(byte)).unwrap_or(b';'),
            line_end: if has_bare_return { b'\r' } else { b'\n' },
        }
    }
}

/// A line without the empty fields at its end.
#[device_fn]
fn trimmed(line: &[u8], separator: u8) -> &[u8] {
    let last = line.iter().rposition(|byte| *byte != separator && !byte.is_ascii_whitespace());
    &line[..last.map_or(0, |last| last + 1)]
}

#[device_fn]
fn in_quotes(field: &[u8]) -> Option<&[u8]> {
    field.strip_prefix(b"\"")?.strip_suffix(b"\"")
}

/// An exponent moves the point, so `1.2e1` has two places to count.
#[device_fn]
fn tenths_of(field: &[u8]) -> Option<i32> {
    let mut parts = in_quotes(field).unwrap_or(field).splitn(2, |byte| *byte | 32 == b'e');
    let digits = parts.next()?;
    let exponent = parts.next().map_or(Some(0), |text| parse_integer::<i8>(text))?;
    parse_decimal::<i32>(digits, 1u32.checked_add_signed(exponent as i32)?)
}

/// The length of a line's name, and its value in tenths.
#[device_fn]
fn reading(line: &[u8], separator: u8) -> Option<(usize, i32)> {
    let line = trimmed(line, separator);
    let len = line.iter().rposition(|byte| *byte == separator)?;
    let (name, tenths) = (line[..len].trim_ascii(), tenths_of(line[len + 1..].trim_ascii())?);
    let is_one_field = in_quotes(name).is_some() || !name.contains(&separator);
    (is_one_field && !name.is_empty()).then_some((len, tenths))
}

/// What the device makes of some whole lines.
enum Found {
    Stations { lines: usize, rows: Vec<(Vec<u8>, Summary)> },
    BadLine { index: usize, text: Vec<u8> },
}

fn summarize(queue: &Queue, piece: &[u8], dialect: Dialect) -> warpline::Result<Found> {
    let Dialect { separator, line_end } = dialect;
    let bytes = queue.upload(piece.strip_suffix(&[line_end]).unwrap_or(piece))?;
    let lines = DeviceStrings::split(bytes, [line_end])?;
    let (names, values) = lines.substrings_with(func!(|line: &[u8]| {
        let (len, tenths) = reading(line, separator).map_or((0, None), |(len, x)| (len, Some(x)));
        (0..len, Nullable::from(tenths))
    }))?;
    let is_bad = func!(|(i, tenths): (usize, Nullable<i32>)| {
        tenths.get().is_none() && !trimmed(&lines[i], separator).is_empty()
    });
    if let Some(index) = values.iter().enumerate().position(is_bad)? {
        return Ok(Found::BadLine { index, text: lines.get(index)? });
    }
    let (codes, names) = names.encode()?;
    let row = func!(|(code, tenths): (u32, Nullable<i32>)| {
        tenths.get().map(|tenths| (code, (tenths, tenths, tenths as i64, 1i64)))
    });
    let (codes, summaries) =
        codes.iter().zip(values.iter()).filter_map(row).group_reduce(func!(merged))?;
    let rows = names.gather(codes.iter())?.to_vec()?.into_iter().zip(summaries.to_vec()?).collect();
    Ok(Found::Stations { lines: lines.len(), rows })
}

struct Totals {
    dialect: Dialect,
    stations: BTreeMap<String, Summary>,
    lines: usize,
    piece_bytes: usize,
}

impl Totals {
    /// Adds whole lines. If the device has no room for them, it takes them in halves.
    fn add(&mut self, queue: &Queue, piece: &[u8]) -> Result<()> {
        let Dialect { separator, line_end } = self.dialect;
        match summarize(queue, piece, self.dialect) {
            Ok(Found::Stations { lines, rows }) => {
                for (name, more) in rows {
                    let Ok(text) = str::from_utf8(&name) else {
                        let has_name = |line: &[u8]| line.starts_with(&name);
                        let index = piece.split(|byte| *byte == line_end).position(has_name);
                        bail!("line {} is not text in UTF-8", self.lines + index.unwrap_or(0) + 1);
                    };
                    let quoted =
                        text.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
                    let text = quoted.map_or(text.into(), |inner| inner.replace("\"\"", "\""));
                    let entry = self.stations.entry(text.trim().nfc().collect());
                    entry.and_modify(|known| *known = merged(*known, more)).or_insert(more);
                }
                self.lines += lines;
                Ok(())
            }
            Ok(Found::BadLine { index, text }) => bail!(
                "line {} is {:?}, and not a name, {:?} and a number with at most one decimal after a point",
                self.lines + index + 1,
                String::from_utf8_lossy(&text[..text.len().min(80)]).trim_end(),
                separator as char
            ),
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                let (middle, is_end) = (piece.len() / 2, |&at: &usize| piece[at - 1] == line_end);
                let cut = (1..=middle).rev().chain(middle + 1..piece.len()).find(is_end);
                let cut = cut
                    .ok_or(error)
                    .with_context(|| format!("line {} does not fit", self.lines + 1))?;
                self.piece_bytes = self.piece_bytes.min(middle);
                self.add(queue, &piece[..cut])?;
                self.add(queue, &piece[cut..])
            }
            Err(error) => Err(error.into()),
        }
    }
}

/// A byte-order mark chooses UTF-8 or UTF-16, and is dropped.
fn stations(queue: &Queue, source: impl Read) -> Result<BTreeMap<String, Summary>> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
    let (mut text, mut piece) = (BufReader::new(decoded), Vec::new());
    text.by_ref().take(1 << 16).read_to_end(&mut piece)?;
    let dialect = Dialect::of(&piece);
    let mut totals =
        Totals { dialect, stations: BTreeMap::new(), lines: 0, piece_bytes: PIECE_BYTES };
    loop {
        text.by_ref().take(totals.piece_bytes as u64).read_to_end(&mut piece)?;
        text.read_until(dialect.line_end, &mut piece)?;
        if piece.is_empty() {
            break;
        }
        totals.add(queue, &piece)?;
        piece.clear();
    }
    Ok(totals.stations)
}

/// Names are kept as they are spelled, so a slip or a row of totals makes a station of its own.
fn warn_of_odd_names<'a>(names: impl Iterator<Item = &'a String>) {
    let mut by_letters = BTreeMap::new();
    for name in names {
        let letters = name.nfkc().flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric());
        if let Some(other) = by_letters.insert(String::from_iter(letters), name) {
            eprintln!("warning: {other:?} and {name:?} are counted as two stations");
        }
    }
    if let Some(name) = by_letters.get("total") {
        eprintln!("warning: {name:?} is counted as a station");
    }
}

/// Readings that do not fit a mebibyte at once, and their summaries by plain Rust.
fn made_up() -> (String, BTreeMap<String, Summary>) {
    let (mut text, mut expected) = (String::new(), BTreeMap::new());
    for line in 0..40_000 {
        let name =
            ["Abéché", "Hamburg", "St. John's", "Ürümqi", "Washington, D.C."][noise(2 * line, 5)];
        let tenths = noise(2 * line + 1, 800 + name.len()) as i32 - 300;
        text += &format!("{name};{:.1}\n", f64::from(tenths) / 10.0);
        let own = (tenths, tenths, tenths.into(), 1);
        expected.entry(name.into()).and_modify(|known| *known = merged(*known, own)).or_insert(own);
    }
    (text, expected)
}

fn main() -> Result<()> {
    let (queue, mut arguments) = (Queue::global()?, std::env::args_os().skip(1));
    let (path, limit) = (arguments.next(), arguments.next());
    ensure!(arguments.next().is_none(), "usage: stations [FILE [MEMORY_MIB]]");
    if let Some(limit) = limit {
        let bytes =
            limit.to_str().and_then(|limit| limit.parse::<usize>().ok()?.checked_mul(1 << 20));
        queue.set_memory_limit(Some(bytes.context("the memory limit is a whole number of MiB")?));
    }
    let found = if let Some(path) = path {
        let file = std::fs::File::open(&path).map_err(Into::into);
        file.and_then(|file| stations(&queue, file))
            .with_context(|| format!("cannot read {}", path.display()))?
    } else {
        let (text, expected) = made_up();
        queue.set_memory_limit(Some(1 << 20));
        let found = stations(&queue, text.as_bytes())?;
        ensure!(found == expected, "the answer differs from plain Rust's");
        found
    };
    warn_of_odd_names(found.keys());
    for (name, (least, greatest, sum, count)) in found {
        // A half is rounded up.
        let mean = (2 * sum + count).div_euclid(2 * count);
        let [least, mean, greatest] =
            [least.into(), mean, greatest.into()].map(|x| x as f64 / 10.0);
        println!("{name};{least:.1};{mean:.1};{greatest:.1}");
    }
    Ok(())
}
