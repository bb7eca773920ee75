//! Histograms.

use warpline::ErrorKind;
use warpline::prelude::*;

use crate::data::*;
use crate::harness::{Outcome, is_small};
use crate::shapes::limited;

crate::cases![
    bytes_at_every_length_and_offset,
    few_and_many_bins,
    even_bins_of_integers,
    even_bins_of_floats,
    listed_edges,
    small_groups: Kernels,
];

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
    for bins in
        [0, 1, 127, 128, 351, 352, 4095, 4096, 11_263, 11_264, 58_047, 58_048, 100_000, 400_000]
    {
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

fn even_bins_of_integers(queue: &Queue) -> Outcome {
    let bytes = queue.upload(&[-128i8, -1, 0, 126])?;
    assert_holds(&bytes.histogram(-128..127, 4)?, &[1, 1, 1, 1]);
    assert_holds(&queue.upload(&Vec::from_iter(0..10i8))?.histogram(0..10, 3)?, &[4, 3, 3]);
    assert_holds(&bytes.histogram(0..=0, 2)?, &[1, 0]);
    assert_holds(&bytes.histogram(.., 0)?, &[]);
    assert_holds(&bytes.slice(..0)?.histogram(.., 2)?, &[0, 0]);
    assert_fails(bytes.histogram(5..5, 1), ErrorKind::InvalidInput);
    assert_fails(bytes.histogram(.., usize::MAX), ErrorKind::OutOfMemory);

    for (low, high) in [(i64::MIN, i64::MAX), (-7, 92), (1 << 60, (1 << 60) + 12_345)] {
        for bins in [1, 7, 1000] {
            let width = i128::from(high) - i128::from(low) + 1;
            // Samples lie beside the edges.
            let x = random(4, large(queue) / 16, |bits| {
                let edge = i128::from(low) + width * i128::from(bits % 1001) / bins as i128;
                (edge + i128::from(bits >> 62) - 1) as i64
            });
            let bin = |&x: &i64| {
                let offset = i128::from(x) - i128::from(low);
                (low..=high).contains(&x).then(|| (offset * bins as i128 / width) as usize)
            };
            let expected = tally(bins, x.iter().map(bin));
            assert_holds(&queue.upload(&x)?.histogram(low..=high, bins)?, &expected);
        }
    }
    Ok(())
}

fn even_bins_of_floats(queue: &Queue) -> Outcome {
    let odd = queue.upload(&[f32::NAN, f32::INFINITY, f32::MIN, -0.0, 1.0, f32::MAX])?;
    assert_holds(&odd.histogram(0.0..1.0, 2)?, &[1, 0]);
    assert_holds(&odd.histogram(0.0..=1.0, 2)?, &[1, 1]);
    assert_holds(&odd.histogram(.., 4)?, &[1, 0, 2, 1]);
    for bad in [0.0..f32::INFINITY, f32::NAN..1.0, 1.0..0.0] {
        assert_fails(odd.histogram(bad, 2), ErrorKind::InvalidInput);
    }
    let end = |bits: u64| (bits as i32 >> 8) as f32 * 0.5f32.powi(20 + (bits >> 60) as i32);
    let ranges =
        random(6, 8, |bits| (end(bits).min(end(mix(bits))), end(bits).max(end(mix(bits)))));
    for (bins, &(low, high)) in
        [3, 10, 999].into_iter().cycle().zip([(-1.0, 2.0); 3].iter().chain(&ranges))
    {
        // The products and their sum are exact in `f64`.
        let edge = |bin: usize| f64::from(low) * (bins - bin) as f64 + f64::from(high) * bin as f64;
        let edges = (0..=bins).map(|bin| (edge(bin) / bins as f64) as f32);
        let x: Vec<f32> = edges.flat_map(|x| [x.next_down(), x, x.next_up()]).collect();
        let bin = |&x: &f32| (0..=bins).rfind(|&bin| f64::from(x) * bins as f64 >= edge(bin));
        assert_holds(
            &queue.upload(&x)?.histogram(low..high, bins)?,
            &tally(bins, x.iter().map(bin)),
        );
    }
    // An end that is lost in the other's rounding still moves the edge.
    let halves = queue.upload(&[0.5f32.next_down(), 0.5, 0.5f32.next_up()])?;
    assert_holds(&halves.histogram(-1e-30..1.0, 2)?, &[1, 2]);
    assert_holds(&halves.histogram(1e-30..1.0, 2)?, &[2, 1]);
    // As an `f64`, 0.1 is above a tenth, and 0.3 is below three.
    let tenths = queue.upload(&[0.1f64.next_down(), 0.1, 0.3, 0.3f64.next_up()])?;
    assert_holds(&tenths.histogram(0.0..1.0, 10)?.slice(..4)?, &[1, 1, 1, 1]);
    Ok(())
}

fn listed_edges(queue: &Queue) -> Outcome {
    let edges = [f32::NEG_INFINITY, -3.0, 0.0, 0.0, 0.5, 7.0];
    let mut x = random(5, large(queue) / 8, |bits| (bits % 40) as f32 / 2.0 - 10.0);
    x.extend([-0.0, f32::NAN, f32::NEG_INFINITY]);
    let bin = |x| edges.windows(2).position(|ends| (ends[0]..ends[1]).contains(x));
    let v = queue.upload(&x)?;
    assert_holds(&v.histogram_with_edges(&queue.upload(&edges)?)?, &tally(5, x.iter().map(bin)));
    assert_holds(&v.histogram_with_edges(&queue.upload(&[1.0])?)?, &[]);
    for bad in [&[][..], &[1.0, 0.5], &[f32::NAN, 1.0]] {
        assert_fails(v.histogram_with_edges(&queue.upload(bad)?), ErrorKind::InvalidInput);
    }
    Ok(())
}
