//! Consumers that answer with one value.

use warpline::ErrorKind;
use warpline::prelude::*;

use crate::data::*;
use crate::harness::{Outcome, is_small};

crate::cases![
    searches,
    searches_after_a_filter,
    runs_of_passing_items,
    ties_go_to_the_first,
    folds_keep_their_order,
    floats_compare_as_in_std,
    two_devices_are_an_error: Kernels,
];

fn searches(queue: &Queue) -> Outcome {
    for len in lengths(queue) {
        let x = random(1, len, |bits| bits as u32 | 1);
        let v = queue.upload(&x)?;
        let (least, most) = (x.iter().min().unwrap_or(&0), x.iter().max().unwrap_or(&0));
        for limit in
            [0, least - u32::from(len > 0), *least, 0xfff0_0000, most.saturating_sub(1), *most]
        {
            let above = func!(|x: u32| x > limit);
            assert_eq!(v.iter().any(above)?, x.iter().any(|&x| x > limit));
            assert_eq!(v.iter().all(above)?, x.iter().all(|&x| x > limit));
            assert_eq!(v.iter().find(above)?, x.iter().copied().find(|&x| x > limit));
            assert_eq!(v.iter().rposition(above)?, x.iter().rposition(|&x| x > limit));
        }
    }
    Ok(())
}

fn searches_after_a_filter(queue: &Queue) -> Outcome {
    let v = queue.upload(&[9u32, 2, 11, 8, 13, 10])?;
    let even = v.iter().filter(func!(|x: u32| x % 2 == 0));
    assert_eq!(even.find(func!(|x: u32| x > 5))?, Some(8));
    assert_eq!(even.fold(1, func!(|n: u32, x: u32| n * 100 + x))?, 1_020_810);
    Ok(())
}

fn runs_of_passing_items(queue: &Queue) -> Outcome {
    for len in lengths(queue) {
        // Misses are dense, rare, only at the ends, and absent.
        let mut ends = vec![0; len];
        ends.iter_mut().step_by(len.max(2) - 1).for_each(|x| *x = 1);
        let spaced = |gap: u64| random(2, len, move |bits| u8::from(bits.is_multiple_of(gap)));
        for x in [spaced(2), spaced(3000), ends, vec![0; len]] {
            let v = queue.upload(&x)?;
            let longest = x.split(|&x| x != 0).map(<[u8]>::len).max().unwrap_or(0);
            for count in [0, 1, longest / 2, longest, longest + 1, usize::MAX] {
                let gaps = x.split(|&x| x != 0).scan(0, |at, gap| {
                    Some((std::mem::replace(at, *at + gap.len() + 1), gap.len()))
                });
                let expected = { gaps }.find(|gap| gap.1 >= count).map(|gap| gap.0);
                let zero = 0;
                assert_eq!(v.iter().position_of_run(count, func!(|x: u8| x == zero))?, expected);
            }
        }
    }
    Ok(())
}

fn ties_go_to_the_first(queue: &Queue) -> Outcome {
    let by_top = func!(|a: u32, b: u32| (a >> 24).cmp(&(b >> 24)));
    for len in lengths(queue) {
        let x = random(3, len, |bits| bits as u32);
        let v = queue.upload(&x)?;
        let least = (0..len).min_by_key(|&i| x[i] >> 24);
        let greatest = (0..len).min_by_key(|&i| !x[i] >> 24);
        assert_eq!(v.iter().argmin_by(by_top)?, least);
        assert_eq!(v.iter().argmax_by(by_top)?, greatest);
        assert_eq!(v.iter().min_by(by_top)?, least.map(|i| x[i]));
        assert_eq!(v.iter().max_by(by_top)?, greatest.map(|i| x[i]));
    }
    Ok(())
}

fn folds_keep_their_order(queue: &Queue) -> Outcome {
    let long = if is_small() { [7, 300, 301] } else { [65_535, 65_536, 131_073] };
    for len in [0, 1, 2].into_iter().chain(long) {
        let x = random(4, len, |bits| bits as i32 as f32 / 3.0);
        let step = func!(|(sum, count): (f32, u32), x: f32| (sum - x, count + 1));
        let expected = (x.iter().fold(0.5, |sum, x| sum - x), len as u32);
        assert_eq!(queue.upload(&x)?.iter().fold((0.5, 0), step)?, expected);
    }
    Ok(())
}

fn floats_compare_as_in_std(queue: &Queue) -> Outcome {
    let (a, b) = (queue.upload(&[-0.0, f32::NAN])?, queue.upload(&[0.0, f32::NAN])?);
    assert_eq!(a.iter().mismatch(b.iter())?, Some(1));
    assert!(a.iter().cmp(b.iter())?.is_lt() && a.iter().cmp(a.iter())?.is_eq());
    Ok(())
}

fn two_devices_are_an_error(queue: &Queue) -> Outcome {
    let host = Queue::new(&Device::find("host")?)?;
    let (mut here, mut there) = (queue.upload(&[0u8, 1])?, host.upload(&[1u8, 0])?);
    let (add, offsets) = (func!(|a: u8, b: u8| a + b), host.upload(&[0, 2])?);
    assert_fails(here.iter().eq(there.iter().take(1)), ErrorKind::WrongDevice);
    assert_fails(here.find_slice(&there), ErrorKind::WrongDevice);
    assert_fails(here.gather(there.iter()), ErrorKind::WrongDevice);
    assert_fails(here.scatter(there.iter().zip(there.iter().rev())), ErrorKind::WrongDevice);
    assert_fails(here.swap_with_slice(&mut there), ErrorKind::WrongDevice);
    assert_fails(there.swap_with_slice(&mut here), ErrorKind::WrongDevice);
    assert_fails(here.reduce_by_key(there.iter(), add), ErrorKind::WrongDevice);
    assert_fails(here.iter().segmented_inclusive_scan(&offsets, add), ErrorKind::WrongDevice);
    assert_holds(&here, &[0, 1]);
    assert_holds(&there, &[1, 0]);
    Ok(())
}
