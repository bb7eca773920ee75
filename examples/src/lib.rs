//! The input that several of the programs share.

use anyhow::{Context, Result, ensure};
use unicode_normalization::UnicodeNormalization;

/// The text file that the first argument names, or else the Apache licence. A byte-order mark
/// chooses UTF-8 or UTF-16 and is dropped, CRLF becomes LF, and accents join their letters.
pub fn text_argument() -> Result<String> {
    let text = match std::env::args_os().nth(1) {
        None => include_str!("../../LICENSE-APACHE").into(),
        Some(path) => {
            let name = path.display();
            let bytes = std::fs::read(&path).with_context(|| format!("cannot read {name}"))?;
            let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
            ensure!(!is_damaged && !text.contains('\0'), "{name} is not text in UTF-8 or UTF-16");
            text.into_owned()
        }
    };
    Ok(text.replace("\r\n", "\n").nfc().collect())
}

/// A number below `limit` that looks random, and is the same for the same `seed`.
pub fn noise(seed: usize, limit: usize) -> usize {
    warpline::random::philox([seed as u32, 0, 0, 0], [0, 0])[0] as usize % limit
}
