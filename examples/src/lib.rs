//! The input that several of the programs share.

use anyhow::{Context, Result, ensure};

/// The text file that the first argument names, or else the Apache licence. A byte-order mark
/// chooses UTF-8 or UTF-16 and is dropped, and CRLF becomes LF.
pub fn text_argument() -> Result<String> {
    let text = match std::env::args_os().nth(1) {
        None => include_str!("../../LICENSE-APACHE").into(),
        Some(path) => {
            let name = path.display();
            let bytes = std::fs::read(&path).with_context(|| format!("cannot read {name}"))?;
            decode(&bytes).with_context(|| format!("{name} is not text in UTF-8 or UTF-16"))?
        }
    };
    Ok(text.replace("\r\n", "\n"))
}

fn decode(bytes: &[u8]) -> Result<String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, rest) = bytes.as_chunks();
        ensure!(rest.is_empty(), "it ends in half a character");
        Ok(String::from_utf16(&Vec::from_iter(pairs.iter().copied().map(unit)))?)
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => str::from_utf8(rest)?.into(),
    };
    ensure!(!text.contains('\0'), "it has zero bytes");
    Ok(text)
}

/// A number below `limit` that looks random, and is the same for the same `seed`.
pub fn noise(seed: usize, limit: usize) -> usize {
    warpline::random::philox([seed as u32, 0, 0, 0], [0, 0])[0] as usize % limit
}
