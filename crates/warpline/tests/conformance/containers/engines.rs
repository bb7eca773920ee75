//! The engines' streams, against published values and serial Rust.

use warpline::ErrorKind;
use warpline::prelude::*;
use warpline::random::*;

use crate::data::*;
use crate::harness::{Outcome, is_small};

crate::cases![
    block_functions_match_random123,
    philox_stream,
    threefry_stream,
    lcg_stream,
    twister_stream,
    twister_spans_launches,
    twister_survives_errors: Kernels,
    wide_items_straddle_blocks,
    samples_need_no_memory,
];

pub fn draw<D: Distribution>(
    engine: &mut impl Engine,
    queue: &Queue,
    distribution: D,
    len: usize,
) -> warpline::Result<Vec<D::Item>> {
    engine.sample(queue, distribution, len)?.collect()?.to_vec()
}

fn words_after(mut engine: impl Engine, queue: &Queue, skipped: u64, len: usize) -> Vec<u32> {
    engine.discard(skipped);
    draw(&mut engine, queue, Words, len).unwrap()
}

/// The stream is the same however it is split into samples, discards and clones.
fn check_stream(queue: &Queue, mut engine: impl Engine, serial: impl Fn(usize) -> Vec<u32>) {
    let lengths = lengths(queue);
    let (expected, mut at) = (serial(lengths.iter().map(|len| len + len % 701).sum()), 0);
    for len in lengths {
        assert_same(&words_after(engine.clone(), queue, 0, len / 2), &expected[at..at + len / 2]);
        assert_same(&draw(&mut engine, queue, Words, len).unwrap(), &expected[at..at + len]);
        engine.discard(len as u64 % 701);
        at += len + len % 701;
    }
}

/// The known answers of Random123's `kat_vectors`.
fn block_functions_match_random123(queue: &Queue) -> Outcome {
    const PI: [u32; 6] = [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0];
    let both = func!(|x: [u32; 6]| {
        (philox([x[0], x[1], x[2], x[3]], [x[4], x[5]]), threefry([x[0], x[1]], [x[2], x[3]]))
    });
    let expected = [
        ([0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8], [0x6b200159, 0x99ba4efe]),
        ([0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd], [0x1cb996fc, 0xbb002be7]),
        ([0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1], [0xc4923a9c, 0x483df7a0]),
    ];
    assert_holds(&queue.upload(&[[0; 6], [!0; 6], PI])?.iter().map(both).collect()?, &expected);
    Ok(())
}

const SEED: u64 = 0x0123_4567_89ab_cdef;
const KEY: [u32; 2] = [0x89ab_cdef, 0x0123_4567];

fn philox_stream(queue: &Queue) -> Outcome {
    // The C++ standard requires this of the 10,000th word.
    assert_eq!(words_after(Philox::default(), queue, 9999, 1), [1955073260]);
    let serial = |len| (0..).flat_map(|block| philox([block, 0, 0, 0], KEY)).take(len).collect();
    check_stream(queue, Philox::new(SEED), serial);

    let carried = [philox([!0, 0, 0, 0], KEY), philox([0, 1, 0, 0], KEY)].concat();
    assert_eq!(words_after(Philox::new(SEED), queue, (1 << 34) - 4, 8), carried);
    assert_eq!(words_after(Philox::new(SEED), queue, u64::MAX, 5)[1..], serial(4));
    Ok(())
}

fn threefry_stream(queue: &Queue) -> Outcome {
    // From Boost.Compute's test of its engine.
    let published = [0x6b200159, 0x99ba4efe, 0x508efb2c, 0xc0de3f32, 0x64a626ec, 0xfc15e573];
    assert_eq!(words_after(Threefry::default(), queue, 0, 6), published);
    let serial = |len| (0..).flat_map(|block| threefry([block, 0], KEY)).take(len).collect();
    check_stream(queue, Threefry::new(SEED), serial);
    assert_eq!(words_after(Threefry::new(SEED), queue, 1 << 33, 2), threefry([0, 1], KEY));
    Ok(())
}

fn lcg_stream(queue: &Queue) -> Outcome {
    // From Boost.Compute's test of its engine.
    let published = [1099087573, 2291457337, 4026424941, 420705969, 2250972997, 153107049];
    assert_eq!(words_after(Lcg::default(), queue, 0, 6), published);
    assert_eq!(words_after(Lcg::new(0), queue, 5 << 30, 6), published);
    let step = |x: &u32| Some(x.wrapping_mul(1099087573));
    let serial = |len| std::iter::successors(Some(12346), step).skip(1).take(len).collect();
    check_stream(queue, Lcg::new(12346), serial);
    Ok(())
}

/// MT19937 in its usual form, with a ring of 624 words.
fn serial_twister(seed: u32) -> impl Iterator<Item = u32> {
    let mut ring = vec![seed];
    for i in 1..624 {
        let last: u32 = ring[i - 1];
        ring.push((last ^ (last >> 30)).wrapping_mul(1812433253).wrapping_add(i as u32));
    }
    (0..624).cycle().map(move |i| {
        let y = (ring[i] & 1 << 31) | (ring[(i + 1) % 624] & !(1 << 31));
        ring[i] = ring[(i + 397) % 624] ^ (y >> 1) ^ [0, 0x9908b0df][y as usize % 2];
        let y = ring[i] ^ (ring[i] >> 11);
        let y = y ^ ((y << 7) & 0x9d2c5680);
        let y = y ^ ((y << 15) & 0xefc60000);
        y ^ (y >> 18)
    })
}

fn twister_stream(queue: &Queue) -> Outcome {
    // From Boost.Compute's test, and the C++ standard's 10,000th word.
    assert_eq!(words_after(Mt19937::default(), queue, 0, 3), [3499211612, 581869302, 3890346734]);
    assert_eq!(words_after(Mt19937::default(), queue, 9999, 1), [4123659995]);
    check_stream(queue, Mt19937::new(77), |len| serial_twister(77).take(len).collect());
    Ok(())
}

fn twister_spans_launches(queue: &Queue) -> Outcome {
    let len = if is_small() { 700 } else { (1 << 20) + 700 };
    let expected: Vec<_> = serial_twister(0).skip(len).take(len).collect();
    assert_same(&words_after(Mt19937::new(0), queue, len as u64, len), &expected);
    Ok(())
}

fn twister_survives_errors(queue: &Queue) -> Outcome {
    let (host, mut engine) = (Queue::new(&Device::find("host")?)?, Mt19937::new(3));
    draw(&mut engine, queue, Words, 5)?;
    engine.discard(2);
    assert_fails(draw(&mut engine, &host, Words, 5), ErrorKind::WrongDevice);
    assert_fails(draw(&mut engine, queue, Words, usize::MAX), ErrorKind::OutOfMemory);
    let next = draw(&mut engine, &Queue::new(queue.device())?, Words, 3)?;
    assert_eq!(next, serial_twister(3).skip(7).take(3).collect::<Vec<_>>());
    Ok(())
}

fn wide_items_straddle_blocks(queue: &Queue) -> Outcome {
    fn check(queue: &Queue, start: impl Engine) -> Outcome {
        // The count is odd and nearly 2^64, so that all four words decide the item.
        let (count, len) = (u64::MAX - 2, 300);
        for skipped in 0..5 {
            let words = words_after(start.clone(), queue, skipped, 4 * len + 1);
            let scaled = words.chunks_exact(4).map(|four| {
                let part =
                    |carry: u128, &word| (carry >> 32) + u128::from(word) * u128::from(count);
                (four.iter().rfold(0, part) >> 32) as u64
            });
            let mut engine = start.clone();
            engine.discard(skipped);
            let items = draw(&mut engine, queue, UniformInt::new(0..=count - 1)?, len)?;
            assert_same(&items, &scaled.collect::<Vec<_>>());
            assert_eq!(words_after(engine, queue, 0, 1), words[4 * len..]);
        }
        Ok(())
    }
    check(queue, Philox::new(1))?;
    check(queue, Threefry::new(1))?;
    check(queue, Mt19937::new(1))
}

fn samples_need_no_memory(queue: &Queue) -> Outcome {
    let len = large(queue);
    let expected =
        words_after(Philox::new(9), queue, 0, len).into_iter().fold(0, u32::wrapping_add);
    // The iterator is far larger than any memory, and only its start is computed.
    let endless = Philox::new(9).sample(queue, Words, usize::MAX / 2)?;
    assert_eq!(endless.take(len).sum()?, expected);
    Ok(())
}
