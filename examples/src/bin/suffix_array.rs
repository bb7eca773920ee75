//! The suffix array of a text file's UTF-8 bytes, by prefix doubling: `suffix_array [FILE]`.

use anyhow::{Result, ensure};
use warpline::prelude::*;

fn main() -> Result<()> {
    let text = warpline_examples::text_argument()?.into_bytes();
    ensure!(u32::try_from(text.len()).is_ok(), "the text must be shorter than 4 GiB");
    let queue = Queue::global()?;
    let suffixes = suffix_array(&queue.upload(&text)?)?.to_vec()?;

    println!("{} suffixes on {}, among them:", suffixes.len(), queue.device());
    for &start in suffixes.iter().step_by(suffixes.len() / 8 + 1) {
        let opening = &text[start..text.len().min(start + 40)];
        println!("{start:10} {:?}", String::from_utf8_lossy(opening));
    }
    ensure!(is_suffix_array(&suffixes, &text), "the suffixes are not in order");
    Ok(())
}

fn suffix_array(text: &DeviceSlice<u8>) -> Result<DeviceVec<usize>> {
    let (queue, len) = (text.queue(), text.len());
    // Each suffix's rank by its first `known` bytes. Ranks start at 1, and 0 is past the end.
    let mut ranks = text.iter().map(func!(|byte: u8| byte as u32 + 1)).collect()?;
    let mut known = 1;
    loop {
        let rank = func!(|i: usize| if i < ranks.len() { ranks[i] as u64 } else { 0 });
        let key = func!(|i: usize| (rank(i) << 32) | rank(i + known));
        let mut keys = queue.range(0..len).map(key).collect()?;
        let mut suffixes = queue.range(0..len).collect()?;
        keys.sort_pairs(&mut suffixes)?;

        let is_new = func!(|i: usize| (i == 0 || keys[i - 1] != keys[i]) as u32);
        let sorted =
            queue.range(0..len).map(is_new).inclusive_scan(func!(|a: u32, b: u32| a + b))?;
        if sorted.last()?.unwrap_or(0) as usize == len {
            return Ok(suffixes);
        }
        ranks.scatter(suffixes.iter().zip(sorted.iter()))?;
        known *= 2;
    }
}

/// Neighbours are in order if their first bytes are, or else the suffixes after those bytes.
fn is_suffix_array(suffixes: &[usize], text: &[u8]) -> bool {
    let mut places = vec![None; text.len() + 1];
    for (place, &start) in suffixes.iter().enumerate() {
        places[start] = Some(place);
    }
    let key = |start: usize| (text[start], places[start + 1]);
    suffixes.len() == text.len() && suffixes.windows(2).all(|pair| key(pair[0]) < key(pair[1]))
}
