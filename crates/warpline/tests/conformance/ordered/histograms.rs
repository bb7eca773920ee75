//! Histograms.

use warpline::prelude::*;

use crate::data::*;
use crate::harness::{Outcome, is_small};
use crate::shapes::limited;

crate::cases![bytes_at_every_length_and_offset, few_and_many_bins, small_groups: Kernels];

/// Counts the bins that are given and below `bins`.
fn tally(bins: usize, samples: impl IntoIterator<Item = Option<usize>>) -> Vec<usize> {
    let mut counts = vec![0; bins];
    samples.into_iter().flatten().filter(|&bin| bin < bins).for_each(|bin| counts[bin] += 1);
    counts
}

fn bytes_at_every_length_and_offset(queue: &Queue) -> Outcome {
    let x = random(1, large(queue) + 17, |bits| bits as u8);
    let v = queue.upload(&x)?;
    let offsets =
        (1..=17).step_by(if is_small() { 16 } else { 1 }).map(|start| start..start + 9000);
    for part in lengths(queue).into_iter().map(|len| 0..len).chain(offsets) {
        let expected = tally(256, x[part.clone()].iter().map(|&x| Some(x.into())));
        assert_holds(&v.slice(part)?.bin_counts(256)?, &expected);
    }
    Ok(())
}

fn few_and_many_bins(queue: &Queue) -> Outcome {
    for bins in [0, 1, 127, 128, 351, 352, 4095, 4096, 11_263, 11_264, 100_000] {
        // Half are one value, and some lie on either side.
        let x = random(2, large(queue) / 4, |bits| match bits % 2 {
            0 => bins as i32 / 2,
            _ => (bits / 2 % (bins as u64 + 20)) as i32 - 10,
        });
        let expected = tally(bins, x.iter().map(|&x| x.try_into().ok()));
        assert_holds(&queue.upload(&x)?.bin_counts(bins)?, &expected);
    }
    Ok(())
}

fn small_groups(queue: &Queue) -> Outcome {
    let x = random(3, 5001, |bits| (bits % 7) << (bits >> 60 << 2));
    for lanes in [1, 12, 64] {
        let v = limited(queue, lanes)?.upload(&x)?;
        for bins in [5, 30_000] {
            assert_holds(&v.bin_counts(bins)?, &tally(bins, x.iter().map(|&x| Some(x as usize))));
        }
    }
    Ok(())
}
