//! The distributions, against their formulas and by statistical tests. A fair stream fails each
//! bound about once in 10,000 seeds, and the seeds are fixed.

use std::f64::consts::TAU;

use warpline::ErrorKind;
use warpline::prelude::*;
use warpline::random::*;

use super::engines::draw;
use crate::data::*;
use crate::harness::Outcome;

crate::cases![
    uniform_integers,
    wide_ranges_have_no_bias,
    uniform_reals,
    uniform_reals_exclude_their_end,
    normals,
    bernoulli,
    discrete,
    bad_parameters_are_errors,
];

fn sample<D: Distribution>(queue: &Queue, seed: u64, distribution: D) -> Vec<D::Item> {
    draw(&mut Philox::new(seed), queue, distribution, large(queue)).unwrap()
}

/// The 64-bit fractions that items of two words are made of.
fn fractions(seed: u32, len: usize) -> Vec<u64> {
    let words = (0..).map(|block| philox([block, 0, 0, 0], [seed, 0]).map(u64::from));
    words.flat_map(|[a, b, c, d]| [a << 32 | b, c << 32 | d]).take(len).collect()
}

/// Pearson's test, with the bound of Wilson and Hilferty.
#[track_caller]
fn assert_chi_square(bins: impl IntoIterator<Item = usize>, weights: &[f64]) {
    let mut counts = vec![0.0; weights.len()];
    bins.into_iter().for_each(|bin| counts[bin] += 1.0);
    let scale = counts.iter().sum::<f64>() / weights.iter().sum::<f64>();
    let (mut statistic, mut freedom) = (0.0, -1.0f64);
    for (count, weight) in counts.into_iter().zip(weights) {
        if *weight == 0.0 {
            assert_eq!(count, 0.0, "a bin with no weight was drawn");
        } else {
            statistic += (count - weight * scale).powi(2) / (weight * scale);
            freedom += 1.0;
        }
    }
    let variance = 2.0 / (9.0 * freedom);
    let bound = freedom * (1.0 - variance + 3.72 * variance.sqrt()).powi(3);
    assert!(statistic < bound, "chi-square is {statistic}, over {bound}");
}

/// The Kolmogorov-Smirnov test, on the values that the distribution function gives the items.
#[track_caller]
fn assert_even(quantiles: impl Iterator<Item = f64>) {
    let mut sorted: Vec<_> = quantiles.collect();
    sorted.sort_by(f64::total_cmp);
    let len = sorted.len() as f64;
    let gaps = sorted.iter().enumerate().map(|(i, x)| (x - (i as f64 + 0.5) / len).abs());
    let statistic = gaps.max_by(f64::total_cmp).unwrap() * len.sqrt();
    assert!(statistic < 2.23, "the scaled distance is {statistic}");
}

fn uniform_integers(queue: &Queue) -> Outcome {
    for (first, last) in [(-2, 3), (i8::MIN, i8::MAX), (-100, 100), (126, 127)] {
        let items = sample(queue, 1, UniformInt::new(first..=last)?);
        let count = usize::from(last.abs_diff(first)) + 1;
        let exact = fractions(1, items.len())
            .into_iter()
            .map(|x| first.wrapping_add(((u128::from(x) * count as u128) >> 64) as i8));
        assert_same(&items, &exact.collect::<Vec<_>>());
        assert_chi_square(items.iter().map(|x| x.abs_diff(first).into()), &vec![1.0; count]);
    }
    assert!(sample(queue, 1, UniformInt::new(-7i8..=-7)?).iter().all(|&x| x == -7));

    // The congruential engine's low bits alternate, which must not show in a die.
    let dice = draw(&mut Lcg::default(), queue, UniformInt::new(0i8..=3)?, large(queue))?;
    assert_chi_square(dice.chunks_exact(2).map(|two| (4 * two[0] + two[1]) as usize), &[1.0; 16]);
    Ok(())
}

/// With three quarters of a type, a remainder would favour the first third, and scaling one word
/// would favour every third value.
fn wide_ranges_have_no_bias(queue: &Queue) -> Outcome {
    let narrow = sample(queue, 2, UniformInt::new(0..=(3u32 << 30) - 1)?);
    assert_chi_square(narrow.iter().map(|x| ((x >> 30) * 3 + x % 3) as usize), &[1.0; 9]);
    let wide = sample(queue, 3, UniformInt::new(0..=(3u64 << 62) - 1)?);
    assert_chi_square(wide.iter().map(|x| ((x >> 62) * 3 + x % 3) as usize), &[1.0; 9]);

    let narrow = sample(queue, 4, UniformInt::new(0..=u32::MAX)?);
    assert_chi_square(narrow.iter().map(|x| (x.rotate_left(3) % 64) as usize), &[1.0; 64]);
    let wide = sample(queue, 5, UniformInt::new(0..=u64::MAX)?);
    assert_chi_square(wide.iter().map(|x| (x.rotate_left(3) % 64) as usize), &[1.0; 64]);
    Ok(())
}

fn uniform_reals(queue: &Queue) -> Outcome {
    let singles = sample(queue, 6, UniformReal::new(-1.5f32..3.2)?);
    let exact = sample(queue, 6, Words).into_iter().map(|word| (word >> 8) as f32 / 16_777_216.0);
    assert_same(&singles, &exact.map(|x| -1.5 + x * (3.2 + 1.5)).collect::<Vec<_>>());
    assert_even(singles.iter().map(|&x| (f64::from(x) + 1.5) / 4.7));

    let doubles = sample(queue, 7, UniformReal::new(10.0f64..10.3)?);
    let exact = fractions(7, doubles.len()).into_iter().map(|x| (x >> 11) as f64 / 2f64.powi(53));
    assert_same(&doubles, &exact.map(|x| 10.0 + x * (10.3 - 10.0)).collect::<Vec<_>>());
    assert_even(doubles.iter().map(|x| (x - 10.0) / 0.3));

    let widest = sample(queue, 8, UniformReal::new(f32::MIN..f32::MAX)?);
    assert_even(widest.iter().map(|&x| f64::from(x / f32::MAX) / 2.0 + 0.5));
    Ok(())
}

fn uniform_reals_exclude_their_end(queue: &Queue) -> Outcome {
    for start in [1.0, -1.0, 1e30, f32::MAX.next_down()] {
        let items = sample(queue, 9, UniformReal::new(start..start.next_up())?);
        assert_same(&items, &vec![start; items.len()]);
    }
    let items = sample(queue, 9, UniformReal::new(1e15..1e15 + 1.0f64)?);
    assert_eq!(items.into_iter().reduce(f64::max), Some(1e15 + 0.875));
    Ok(())
}

#[device_fn]
fn normal_quantile(x: f64) -> f64 {
    0.5 * (-x * std::f64::consts::FRAC_1_SQRT_2).erfc()
}

fn assert_standard_normal(items: &[f64]) {
    assert_even(items.iter().map(|&x| normal_quantile(x)));
    // Each power's mean and variance.
    for (power, mean, variance) in [(1, 0.0, 1.0), (2, 1.0, 2.0), (3, 0.0, 15.0), (4, 3.0, 96.0)] {
        let len = items.len() as f64;
        let moment = items.iter().map(|x| x.powi(power)).sum::<f64>() / len;
        assert!((moment - mean).abs() < 4.0 * (variance / len).sqrt(), "{power}: {moment}");
    }
    let signs = |two: &[f64]| usize::from(two[0] < 0.0) * 2 + usize::from(two[1] < 0.0);
    assert_chi_square(items.chunks_exact(2).map(signs), &[1.0; 4]);
}

fn normals(queue: &Queue) -> Outcome {
    let singles = sample(queue, 10, Normal::new(5.0f32, 2.0)?);
    assert_standard_normal(&singles.iter().map(|&x| f64::from(x - 5.0) / 2.0).collect::<Vec<_>>());

    let doubles = sample(queue, 11, Normal::new(0.0f64, 1.0)?);
    assert_standard_normal(&doubles);
    for (item, two) in doubles.iter().zip(fractions(11, 2 * doubles.len()).chunks(2)) {
        let [far, around] = [two[0], two[1]].map(|x| x as f64 / 2f64.powi(64));
        assert!((item - (-2.0 * far.ln()).sqrt() * (TAU * around).cos()).abs() < 1e-12);
    }
    assert!(sample(queue, 12, Normal::new(3.0f32, 0.0)?).iter().all(|&x| x == 3.0));

    // These seeds make the first word 1 and `u32::MAX`, the two ends of the logarithm.
    let inverse = 1099087573u32.wrapping_pow(u32::MAX);
    let unit = Normal::new(0.0f32, 1.0)?;
    assert!(draw(&mut Lcg::new(inverse), queue, unit, 1)?[0].abs() < 6.8);
    assert!(draw(&mut Lcg::new(inverse.wrapping_neg()), queue, unit, 1)?[0].abs() < 1e-3);
    Ok(())
}

fn bernoulli(queue: &Queue) -> Outcome {
    for chance in [0.5, 0.25, 0.003, 0.999] {
        let items = sample(queue, 13, Bernoulli::new(chance)?);
        let exact = fractions(13, items.len()).into_iter().map(|x| x as f64 / 2f64.powi(64));
        assert_same(&items, &exact.map(|x| x < chance).collect::<Vec<_>>());
        assert_chi_square(items.into_iter().map(usize::from), &[1.0 - chance, chance]);
    }
    assert!(!sample(queue, 14, Bernoulli::new(0.0)?).contains(&true));
    assert!(!sample(queue, 14, Bernoulli::new(1.0)?).contains(&false));
    Ok(())
}

fn discrete(queue: &Queue) -> Outcome {
    let (host, many) = (Queue::new(&Device::find("host")?)?, random(1, 300, |x| (x % 7) as f32));
    let tables: [&[f32]; 4] =
        [&[0.0, 2.0, -0.0, 0.5, 7.0, 0.0], &[f32::MAX; 4], &[1e-30, 3e-30], &many];
    for weights in tables {
        let items = sample(queue, 15, &Discrete::new(&queue.upload(weights)?)?);
        let on_host = Discrete::new(&host.upload(weights)?)?;
        assert_same(&items, &draw(&mut Philox::new(15), &host, &on_host, items.len())?);
        assert_chi_square(items, &weights.iter().map(|&x| x.into()).collect::<Vec<_>>());
    }
    for len in lengths(queue).into_iter().skip(1) {
        let mut weights = queue.zeros::<f32>(len + 1)?;
        weights.set(len, 0.1)?;
        let last_only = Discrete::new(&weights.slice(1..)?)?;
        assert_eq!(draw(&mut Philox::new(16), queue, &last_only, 50)?, [len - 1; 50]);
    }
    Ok(())
}

fn bad_parameters_are_errors(queue: &Queue) -> Outcome {
    let (kind, nan, infinity) = (ErrorKind::InvalidInput, f32::NAN, f32::INFINITY);
    assert_fails(UniformInt::new(std::ops::RangeInclusive::new(2, 1)), kind);
    for range in [1.0..1.0, 2.0..1.0, -0.0..0.0, nan..1.0, 0.0..nan, 0.0..infinity, -infinity..0.0]
    {
        assert_fails(UniformReal::new(range), kind);
    }
    for (mean, std_dev) in [(nan, 1.0), (infinity, 1.0), (0.0, -1.0), (0.0, nan), (0.0, infinity)] {
        assert_fails(Normal::new(mean, std_dev), kind);
    }
    for chance in [-0.1, 1.1, f64::NAN] {
        assert_fails(Bernoulli::new(chance), kind);
    }
    let tables: [&[f32]; 6] =
        [&[], &[0.0, -0.0], &[1.0, -1.0], &[1.0, nan], &[-nan, 1.0], &[infinity]];
    for weights in tables {
        assert_fails(Discrete::new(&queue.upload(weights)?), kind);
    }
    Ok(())
}
