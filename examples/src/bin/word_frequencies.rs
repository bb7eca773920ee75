//! The ten most frequent words of a text file: `word_frequencies [FILE]`.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use unicode_segmentation::UnicodeSegmentation;
use warpline::prelude::*;

const SPACE: u32 = ' ' as u32;

/// Where a word starts and ends.
type Word = (usize, usize);

fn main() -> Result<()> {
    let text = words_and_spaces(&warpline_examples::text_argument()?);
    let queue = Queue::global()?;
    let letters = queue.upload(&Vec::from_iter(text.chars().map(u32::from)))?;
    let len = letters.len();

    let is_letter = func!(|i: usize| i < len && letters[i] != SPACE);
    let follows_letter = func!(|i: usize| i > 0 && is_letter(i - 1));
    let places = queue.range(0..len + 1);
    let starts =
        places.clone().filter(func!(|i: usize| is_letter(i) && !follows_letter(i))).collect()?;
    let ends = places.filter(func!(|i: usize| !is_letter(i) && follows_letter(i))).collect()?;
    let mut words = starts.iter().zip(ends.iter()).collect()?;

    let by_spelling = func!(|(a, a_end): Word, (b, b_end): Word| -> Ordering {
        for i in 0..(a_end - a).min(b_end - b) {
            if letters[a + i] != letters[b + i] {
                return letters[a + i].cmp(&letters[b + i]);
            }
        }
        (a_end - a).cmp(&(b_end - b))
    });
    words.sort_by(by_spelling)?;
    let runs = words.run_offsets_by(func!(|a: Word, b: Word| by_spelling(a, b).is_eq()))?;
    let counts =
        runs.iter().adjacent_pairs().map(func!(|(a, b): (usize, usize)| b - a)).collect()?;
    let (top_counts, top_runs) = counts.top_k(10)?;
    let top_words = top_runs.iter().map(func!(|run: usize| words[runs[run]])).collect()?;

    println!("{} words, {} distinct, on {}", words.len(), counts.len(), queue.device());
    let mut top = Vec::new();
    for ((start, end), count) in top_words.to_vec()?.into_iter().zip(top_counts.to_vec()?) {
        let word: String = text.chars().skip(start).take(end - start).collect();
        println!("{count:8} {word}");
        top.push((word, count));
    }
    ensure!(top == top_by_std(&text), "the answer differs from plain Rust's");
    Ok(())
}

/// The text's words in lower case, with a space between them. Unicode's tables are on the host.
fn words_and_spaces(text: &str) -> String {
    Vec::from_iter(text.to_lowercase().replace('’', "'").unicode_words()).join(" ")
}

fn top_by_std(text: &str) -> Vec<(String, usize)> {
    let mut counts = BTreeMap::new();
    for word in text.split_whitespace() {
        *counts.entry(word.to_owned()).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts.truncate(10);
    counts
}
