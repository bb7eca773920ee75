//! Pieces of slices, numbers as bytes, and searches and parsers for text.

use warpline::prelude::*;
use warpline::text::{find, parse_decimal, parse_float, parse_integer, rfind};
use warpline::{ErrorKind, device_fn};

use super::compare::run;
use crate::data::{assert_fails, assert_same, mix, random};
use crate::harness::Outcome;

crate::cases![pieces, sizes_of_zero_fail, byte_strings, numbers_as_bytes, integers, floats];

/// Eight bytes of few kinds, a length and a size.
fn rows() -> Vec<([u8; 8], usize, usize)> {
    random(1, 400, |bits| {
        let bytes = bits.to_le_bytes().map(|byte| b"aab A\t,\xe9"[byte as usize % 8]);
        (bytes, mix(bits) as usize % 9, [1, 2, 3, 8, 9, usize::MAX][mix(!bits) as usize % 6])
    })
}

/// Tells sequences of pieces apart.
#[device_fn]
fn digest<'a>(pieces: impl Iterator<Item = &'a [u8]>) -> u64 {
    let mut digest = 1u64;
    for piece in pieces {
        digest =
            piece.iter().fold(digest + 1, |digest, byte| (digest * 31 + *byte as u64) % 1_000_003);
    }
    digest
}

fn pieces(queue: &Queue) -> Outcome {
    same!(queue, rows(), |(bytes, len, size): ([u8; 8], usize, usize)| {
        let (s, mut asked) = (&bytes[..len], 0);
        let mut fields = s.split(|byte| {
            asked += 1;
            *byte == b'a'
        });
        let ends =
            (fields.next().map(|field| field.len()), fields.next_back().map(|field| field.len()));
        let (middle, mut both) = (digest(fields), s.iter().take(size).chain(&bytes[6..]).copied());
        [
            digest(s.windows(size)),
            digest(s.chunks(size).rev()),
            digest(s.chunks_exact(size).skip(1)),
            digest(s.rsplit(|byte| byte.is_ascii_whitespace())),
            digest(s.splitn(size % 4, |byte| *byte < b'a').chain(s.chunks(3))),
            middle + asked + 100 * ends.0.unwrap_or(9) as u64 + 1000 * ends.1.unwrap_or(9) as u64,
            (s.windows(size).len() + 10 * s.chunks(size).len()) as u64,
            s.windows(2).position(|pair| pair == b"ab").unwrap_or(9) as u64,
            s.iter().rposition(|byte| *byte == b'a').unwrap_or(9) as u64,
            both.next_back().unwrap_or(0) as u64 + both.nth(2).unwrap_or(0) as u64 * 256,
            both.rev().fold(0, |digest, byte| digest * 7 + byte as u64),
            (0..len).chain(size % 9..4).fold(0, |digest, i| digest * 9 + i as u64),
        ]
    });
    Ok(())
}

fn sizes_of_zero_fail(queue: &Queue) -> Outcome {
    let count =
        func!(|(a, b): (usize, usize)| b"abc".windows(a).count() + b"abc".chunks(b).count());
    assert_eq!(run(queue, &[(2, 2)], &count)?, [4]);
    assert_fails(run(queue, &[(0, 1)], &count), ErrorKind::InvalidInput);
    let error = run(queue, &[(1, 1), (1, 0)], &count).unwrap_err().to_string();
    assert!(error.contains("`chunks`") && error.contains(file!()), "{error}");
    Ok(())
}

fn byte_strings(queue: &Queue) -> Outcome {
    same!(queue, rows(), |(bytes, len, size): ([u8; 8], usize, usize)| {
        let (s, part) = (&bytes[..len], &bytes[6..6 + size % 3]);
        let kept = [s.trim_ascii(), s.trim_ascii_start(), s.trim_ascii_end()];
        let stripped = [s.strip_prefix(part), s.strip_suffix(part), s.strip_prefix(b"a")];
        (
            digest(kept.into_iter()),
            digest(stripped.into_iter().map(|rest| rest.unwrap_or(&b"none"[..]))),
            (s.is_ascii(), s[..len.min(2)].eq_ignore_ascii_case(part), s == part, s.cmp(part)),
        )
    });
    let search = func!(|(bytes, len, size): ([u8; 8], usize, usize)| {
        let (s, part) = (&bytes[..len], &bytes[5..5 + size % 4]);
        [find(s, part).unwrap_or(9), rfind(s, part).unwrap_or(9)]
    });
    let expected = rows().into_iter().map(|(bytes, len, size)| {
        let text = String::from_utf8(bytes.map(|byte| byte & 127).into()).unwrap();
        let (s, part) = (&text[..len], &text[5..5 + size % 4]);
        [s.find(part).unwrap_or(9), s.rfind(part).unwrap_or(9)]
    });
    assert_same(&run(queue, &rows(), search)?, &Vec::from_iter(expected));
    Ok(())
}

fn numbers_as_bytes(queue: &Queue) -> Outcome {
    same!(queue, random(2, 100, |bits| bits), |x: u64| {
        let (bytes, wide) = (x.to_le_bytes(), (x as i128 * -3).to_be_bytes());
        let chunk = bytes[x as usize % 7..].first_chunk();
        (
            (wide, i128::from_le_bytes(wide), u64::from_be_bytes(bytes)),
            (i16::from_be_bytes([bytes[0], bytes[5]]), i8::from_ne_bytes([bytes[1]]).to_ne_bytes()),
            (chunk.map_or(0, |four| u32::from_le_bytes(*four)), (x as f32).to_be_bytes()),
            f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3] & 63]),
        )
    });
    // The same from a device's memory, and through a reference that may be to either kind.
    let stored = queue.upload(b"\x01\x02\x03")?;
    let pairs = func!(|at: usize| {
        let either = if at == 1 { &b"ab"[..] } else { &stored[at..] };
        [stored[at..].first_chunk(), either.first_chunk()]
            .map(|pair| pair.map_or(0, |pair| u16::from_be_bytes(*pair)))
    });
    assert_eq!(run(queue, &[0, 1, 2], pairs)?, [[0x102, 0x102], [0x203, 0x6162], [0, 0]]);
    Ok(())
}

/// Strings of up to six of these bytes.
fn jumbles(alphabet: &[u8]) -> Vec<String> {
    random(3, 3000, |bits| {
        let bytes = bits.to_le_bytes().map(|byte| alphabet[byte as usize % alphabet.len()] as char);
        String::from_iter(&bytes[..(bits >> 56) as usize % 7])
    })
}

/// The same by `std`'s parser, once the point has been moved.
fn hundredths(text: &str) -> Option<i16> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let has_digit =
        text.contains(|c: char| c.is_ascii_digit()) && !fraction.starts_with(['+', '-']);
    let fraction = fraction.trim_end_matches('0');
    format!("{whole}{fraction:0<2}").parse().ok().filter(|_| has_digit && fraction.len() <= 2)
}

fn integers(queue: &Queue) -> Outcome {
    let mut texts = jumbles(b"000112235789-+. :/");
    let edges =
        [127, 128, 255, 256, i64::MAX as i128, 1 << 63, u64::MAX as i128, 1 << 64, i128::MAX];
    texts.extend(edges.iter().flat_map(|x| [x.to_string(), format!("-{x}"), format!("+000{x}")]));
    texts.extend((4_294_967_290..4_294_967_310u64).flat_map(|x| {
        [format!("{x}"), format!("{}", x as u128 + u64::MAX as u128 - u32::MAX as u128)]
    }));
    texts.extend([i128::MIN.to_string(), format!("{}0", i128::MIN / 9)]);
    texts.extend(["327.67", "327.68", "-327.680", "-327.69", ".", "-.", "-0"].map(String::from));
    let parsed = func!(|text: &[u8]| {
        [
            parse_integer::<i8>(text).map(|x| x as i128),
            parse_integer::<u64>(text).map(|x| x as i128),
            parse_integer::<i128>(text),
            parse_decimal::<i16>(text, 2).map(|x| x as i128),
        ]
        .map(|x| (x.is_some(), x.unwrap_or(0)))
    });
    let actual = queue.upload_strings(&texts)?.iter().map(parsed).collect()?.to_vec()?;
    for (text, actual) in texts.iter().zip(actual) {
        let (narrow, unsigned) = (text.parse::<i8>().ok(), text.parse::<u64>().ok());
        let expected = [
            narrow.map(i128::from),
            unsigned.map(i128::from),
            text.parse().ok(),
            hundredths(text).map(i128::from),
        ];
        assert_eq!(actual.map(|(is_some, x)| is_some.then_some(x)), expected, "{text:?}");
    }
    Ok(())
}

/// The exact digits of the number halfway between `x`, which is below 1, and the next `f64`.
fn halfway(x: f64) -> String {
    let [a, b] = [x, x.next_up()].map(|x| format!("{x:.1080}").into_bytes());
    let mut digits =
        Vec::from_iter(a[2..].iter().zip(&b[2..]).map(|(a, b)| 5 * (a + b - 2 * b'0')));
    digits.insert(0, 0);
    for at in (1..digits.len()).rev() {
        digits[at - 1] += digits[at] / 10;
        digits[at] %= 10;
    }
    format!("0.{}", String::from_iter(digits.iter().map(|digit| (b'0' + digit) as char)))
}

fn floats(queue: &Queue) -> Outcome {
    let mut texts = jumbles(b"00112359..eE-+ ");
    let edges = "inf -Infinity +NaN infinit 1e400 -1e-400 0e999999999999999999999 1e-99999999999999999999 \
        1.7976931348623158e308 1.7976931348623159e308 2.4703282292062327e-324 2.4703282292062328e-324 \
        3.4028235e38 3.4028236e38 7.0064923e-46 7.0064924e-46 9007199254740993 16777217 1e22 1e23 \
        18446744073709551616 2.2250738585072011e-308";
    texts.extend(edges.split(' ').map(String::from));
    for bits in random(4, 300, |bits| bits) {
        let (double, single) = (f64::from_bits(bits), f32::from_bits(bits as u32));
        let between = (f64::from(single) + f64::from(single.next_up())) / 2.0;
        texts.extend([format!("{double:e}"), format!("{single}"), format!("{between:.160}")]);
        texts.push(format!("{}e{}", bits >> (bits % 64), (bits % 61) as i32 - 30));
    }
    for bits in random(5, 12, |bits| bits >> [3, 12, 60][bits as usize % 3]) {
        let tie = halfway(f64::from_bits(bits));
        texts.extend([format!("{tie}1"), format!("{tie}e600"), tie]);
    }
    let parsed = func!(|text: &[u8]| {
        let double = parse_float::<f64>(text).map_or(u64::MAX, |x| x.to_bits());
        (double, parse_float::<f32>(text).map_or(u32::MAX, |x| x.to_bits()))
    });
    let actual = queue.upload_strings(&texts)?.iter().map(parsed).collect()?.to_vec()?;
    for (text, actual) in texts.iter().zip(actual) {
        let expected = (
            text.parse().map_or(u64::MAX, f64::to_bits),
            text.parse().map_or(u32::MAX, f32::to_bits),
        );
        assert_eq!(actual, expected, "{text:?}");
    }
    Ok(())
}
