//! `FlatSet` and `FlatMap`, against the B-trees of `std`.

use std::collections::{BTreeMap, BTreeSet};

use warpline::ErrorKind;
use warpline::containers::{FlatMap, FlatSet};
use warpline::prelude::*;

use crate::data::*;
use crate::harness::Outcome;

crate::cases![sets, maps, keys_compare_by_total_order, failures_change_nothing];

/// Keys of which many repeat, and many are shared between seeds.
fn keys(seed: u64, len: usize) -> Vec<u32> {
    random(seed, len, |bits| ((bits % (len as u64 + 3)) as u32).wrapping_mul(0x9e37_79b9))
}

fn sets(queue: &Queue) -> Outcome {
    for len in lengths(queue) {
        let [first, added, removed, asked] = [1, 2, 3, 4].map(|seed| keys(seed, len + 1));
        let mut set = FlatSet::from_keys(queue.upload(&first)?.slice(1..)?.iter())?;
        let mut model: BTreeSet<_> = first[1..].iter().copied().collect();
        let count = added.iter().filter(|&&key| model.insert(key)).count();
        assert_eq!(set.insert(queue.upload(&added)?.iter())?, count);
        let count = removed[1..].iter().filter(|key| model.remove(key)).count();
        assert_eq!(set.remove(queue.upload(&removed[1..])?.iter())?, count);
        assert_holds(set.keys(), &model.iter().copied().collect::<Vec<_>>());

        let (copy, uploaded) = (set.try_clone()?, queue.upload(&asked)?);
        set.clear();
        assert!(set.is_empty() && copy.len() == model.len());
        assert_holds(&set.contains(uploaded.iter()).collect()?, &vec![false; len + 1]);
        let expected: Vec<_> = asked.iter().map(|key| model.contains(key)).collect();
        assert_holds(&copy.contains(uploaded.iter()).collect()?, &expected);
    }
    Ok(())
}

fn maps(queue: &Queue) -> Outcome {
    for len in lengths(queue) {
        let (mut map, mut model) = (FlatMap::new(queue)?, BTreeMap::new());
        for seed in [5, 6] {
            let entries: Vec<(u32, u32)> =
                keys(seed, len).into_iter().zip((seed as u32) << 28..).collect();
            let before = model.len();
            model.extend(entries.iter().copied());
            assert_eq!(map.insert(queue.upload(&entries)?.iter())?, model.len() - before);
        }
        let (removed, asked) = (keys(7, len), keys(8, len + 1));
        let count = removed.iter().filter_map(|key| model.remove(key)).count();
        assert_eq!(map.remove(queue.upload(&removed)?.iter())?, count);
        assert_holds(map.keys(), &model.keys().copied().collect::<Vec<_>>());
        assert_holds(map.values(), &model.values().copied().collect::<Vec<_>>());

        let (uploaded, copy) = (queue.upload(&asked)?, map.try_clone()?);
        map.values_mut().copy_from_host(&vec![3; model.len()])?;
        let found: Vec<_> = asked.iter().map(|key| model.get(key).copied()).collect();
        let values: Vec<_> = found.iter().map(|value| value.unwrap_or(9)).collect();
        assert_holds(&copy.get_or(uploaded.iter(), 9).collect()?, &values);
        let present: Vec<_> = found.iter().map(Option::is_some).collect();
        assert_holds(&map.contains_key(uploaded.iter()).collect()?, &present);
        for (&key, value) in asked.iter().zip(found).take(4) {
            assert_eq!((copy.get(key)?, map.get(key)?), (value, value.and(Some(3))));
        }
        map.clear();
        assert!(map.is_empty() && map.values().is_empty());
    }
    Ok(())
}

fn keys_compare_by_total_order(queue: &Queue) -> Outcome {
    let nan = f32::from_bits(0x7fc0_0000);
    let keys = queue.upload(&[(1u8, nan), (1, 0.0), (0, 5.0), (1, -0.0), (1, nan), (1, 0.0)])?;
    let set = FlatSet::from_keys(keys.iter())?;
    assert_eq!(format!("{:?}", set.keys().to_vec()?), "[(0, 5.0), (1, -0.0), (1, 0.0), (1, NaN)]");
    let asked = queue.upload(&[(1, nan), (0, nan), (1, -0.0), (2, 0.0)])?;
    assert_holds(&set.contains(asked.iter()).collect()?, &[true, false, true, false]);
    Ok(())
}

fn failures_change_nothing(queue: &Queue) -> Outcome {
    let entries = |range: std::ops::Range<u32>| range.map(|key| (key, !key)).collect::<Vec<_>>();
    let mut map = FlatMap::from_entries(queue.upload(&entries(0..2000))?.iter())?;
    let check = |map: &FlatMap<u32, u32>, range| {
        let (keys, values): (Vec<_>, Vec<_>) = entries(range).into_iter().unzip();
        assert_holds(map.keys(), &keys);
        assert_holds(map.values(), &values);
    };
    let host = Queue::new(&Device::find("host")?)?;
    if host.device() != queue.device() {
        assert_fails(map.insert(host.upload(&entries(0..1))?.iter()), ErrorKind::WrongDevice);
        assert_fails(map.remove(host.upload(&[0])?.iter()), ErrorKind::WrongDevice);
    }

    // A limit that rises in steps stops each call at one allocation after another.
    let (added, removed) = (queue.upload(&entries(1900..2100))?, queue.upload(&[1, 0])?);
    for (inserts, before, after) in [(true, 0..2000, 0..2100), (false, 0..2100, 2..2100)] {
        for spare in (0..).step_by(2048) {
            queue.trim_memory();
            queue.set_memory_limit(Some(queue.memory_usage().in_use + spare));
            let done = if inserts { map.insert(added.iter()) } else { map.remove(removed.iter()) };
            if done.is_ok() && spare > 0 {
                break;
            }
            assert_fails(done, ErrorKind::OutOfMemory);
            check(&map, before.clone());
        }
        check(&map, after);
    }
    Ok(())
}
