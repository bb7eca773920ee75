//! References, sub-slices and byte strings.

use std::mem;

use warpline::prelude::*;

use super::compare::run;
use crate::data::{assert_same, random};
use crate::harness::Outcome;

crate::cases![variables, arrays, tables, text, ascii];

#[device_fn]
fn order(low: &mut u32, high: &mut u32) {
    if low > high {
        mem::swap(low, high);
    }
}

#[device_fn]
fn lesser<'a>(a: &'a u32, b: &'a u32) -> &'a u32 {
    if b < a { b } else { a }
}

fn variables(queue: &Queue) -> Outcome {
    let inputs = random(1, 80, |bits| (bits as u32 % 9, (bits >> 8) as u32 % 9));
    same!(queue, inputs.clone(), |(mut a, mut b): (u32, u32)| {
        let mut pair = (a, [b, 1]);
        order(&mut a, &mut b);
        let mut target = &mut pair.0;
        for round in 0..a {
            *target += round;
            if round == 2 {
                target = &mut pair.1[1];
            }
        }
        let old = mem::replace(target, *lesser(&a, &4));
        let (ref mut first, [_, last]) = pair;
        *first += last + mem::take(&mut b);
        let twice = &&old;
        (pair, **twice + *twice, b, twice.pow(2))
    });
    let sums = run(queue, &inputs, func!(|pair: &(u32, u32)| pair.0 + pair.1))?;
    assert_same(&sums, &Vec::from_iter(inputs.iter().map(|pair| pair.0 + pair.1)));
    Ok(())
}

#[device_fn]
fn insertion_sort(items: &mut [u8]) {
    for end in 1..items.len() {
        let mut at = end;
        while at > 0 && items[at - 1] > items[at] {
            items.swap(at - 1, at);
            at -= 1;
        }
    }
}

fn arrays(queue: &Queue) -> Outcome {
    same!(
        queue,
        random(2, 100, |bits| bits.to_le_bytes().map(|byte| byte % 6)),
        |mut a: [u8; 8]| {
            let (at, before) = (usize::from(a[0]), a);
            insertion_sort(&mut a[1..=at + 1]);
            a[at..].reverse();
            a[..2].copy_from_slice(&before[6..]);
            if let Some(last) = a.get_mut(at * 2) {
                *last += 1;
            }
            let (head, tail) = a.split_at(at);
            let ends = match head {
                [] => 0,
                [only] => *only,
                [first, middle @ .., last] => first + last + middle.len() as u8,
            };
            let found = [head.first(), head.last(), tail.get(5)].map(|x| x.copied().unwrap_or(9));
            let tests =
                [head == &tail[..head.len().min(3)], head.contains(&3), a.get(at..9).is_some()];
            (a, ends, found, tests, head.cmp(tail), a[..] < before[1..])
        }
    );
    Ok(())
}

#[device_fn]
fn search(sorted: &[u32], x: u32) -> (usize, usize, bool, u32) {
    let (found, own) = (sorted.binary_search(&x), [x, 1, 2]);
    // It is in device memory or in the lane's own, as the data decides.
    let part = if x.is_multiple_of(2) { &sorted[sorted.len() / 2..] } else { &own[..2] };
    let at = found.unwrap_or_else(|at| at);
    (at, sorted.partition_point(|y| *y <= x), found.is_ok(), part.iter().sum())
}

fn tables(queue: &Queue) -> Outcome {
    for len in [0, 1, 2, 37] {
        let (host, inputs) = (Vec::from_iter((0..len).map(|i| 3 * i + 1)), Vec::from_iter(0..120));
        let table = queue.upload(&host)?;
        let expected = Vec::from_iter(inputs.iter().map(|&x| search(&host, x)));
        assert_same(&run(queue, &inputs, func!(|x: u32| search(&table, x)))?, &expected);
        let plain = inputs.iter().map(|x| host.binary_search(x).unwrap_or_else(|at| at));
        assert!(plain.eq(expected.iter().map(|found| found.0)));
    }
    Ok(())
}

fn text(queue: &Queue) -> Outcome {
    let host = b"GET /a\"b\\ PUT /index.html GET";
    let spans =
        Vec::from_iter((0..host.len()).flat_map(|at| (at..=host.len()).map(move |to| (at, to))));
    macro_rules! describe {
        ($($wrap:ident)?, $text:ident) => {
            describe!(@ $($wrap)? |(from, to): (usize, usize)| {
                let word = &$text[from..to];
                let verb = match word {
                    b"GET" => 1,
                    [b'P', .., b'T'] => 2,
                    _ => 0,
                };
                let ends = (word.starts_with(b"/a\"b\\"), word.ends_with(b".html"));
                (verb, ends, word == b"PUT", word.cmp(&$text[..3]))
            })
        };
        (@ func $($closure:tt)*) => { func!($($closure)*) };
        (@ $closure:expr) => { $closure };
    }
    let table = queue.upload(host)?;
    let expected = Vec::from_iter(spans.iter().copied().map(describe!(, host)));
    assert_same(&run(queue, &spans, describe!(func, table))?, &expected);
    Ok(())
}

fn ascii(queue: &Queue) -> Outcome {
    same!(queue, Vec::from_iter(0..=255), |byte: u8| {
        let cases =
            [byte.is_ascii_lowercase(), byte.is_ascii_uppercase(), byte.is_ascii_alphabetic()];
        let others = [
            byte.is_ascii(),
            byte.is_ascii_digit(),
            byte.is_ascii_alphanumeric(),
            byte.is_ascii_whitespace(),
        ];
        (cases, others, byte.to_ascii_lowercase(), byte.to_ascii_uppercase())
    });
    Ok(())
}
