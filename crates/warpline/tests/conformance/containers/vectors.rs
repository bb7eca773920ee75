//! A vector's changes of length, against `Vec`.

use std::sync::atomic::Ordering::SeqCst;

use warpline::ErrorKind;
use warpline::prelude::*;
use warpline::testing::{Disguise, disguise};

use crate::data::*;
use crate::harness::{Outcome, is_small};

crate::cases![
    edits_match_vec,
    splices_at_every_length,
    growth_is_amortised,
    failures_change_nothing,
    driver_failures_change_nothing: Kernels,
];

/// Of an odd size, so that no boundary between parts is aligned.
type Item = [u8; 3];

fn items(seed: u64, len: usize) -> Vec<Item> {
    random(seed, len, |bits| [bits as u8, (bits >> 8) as u8, (bits >> 16) as u8])
}

fn edits_match_vec(queue: &Queue) -> Outcome {
    let (mut v, mut model) = (DeviceVec::<Item>::with_capacity(queue, 0)?, Vec::new());
    let is_odd = func!(|x: Item| x[0] & 1 == 1);
    for step in 0..if is_small() { 100 } else { 800 } {
        let [choice, a, b, count] = random(step, 4, |bits| bits as usize >> 8)[..] else {
            panic!()
        };
        let start = a % (model.len() + 1);
        let end = start + b % (model.len() - start + 1);
        let (new, one) = (items(step, count % 150), items(!step, 1)[0]);
        let uploaded = queue.upload(&new)?;
        match choice % 14 {
            0 => v.push(one).map(|()| model.push(one))?,
            1 => assert_eq!(v.pop()?, model.pop()),
            2 => v.insert(start, one).map(|()| model.insert(start, one))?,
            3 if start < model.len() => assert_eq!(v.remove(start)?, model.remove(start)),
            4 => v.extend_from_host(&new).map(|()| model.extend(new))?,
            5 => v.extend(uploaded.iter()).map(|()| model.extend(new))?,
            6 => v.resize(count % 400, one).map(|()| model.resize(count % 400, one))?,
            7 => assert_holds(&v.split_off(end)?, &model.split_off(end)),
            8 => {
                v.splice(start..end, uploaded.iter()).map(|()| _ = model.splice(start..end, new))?
            }
            9 => {
                v.splice(start..end, uploaded.iter().filter(is_odd))?;
                model.splice(start..end, new.into_iter().filter(|x| x[0] & 1 == 1));
            }
            10 => {
                v.splice(start..end, queue.repeat(one, 0)).map(|()| _ = model.drain(start..end))?
            }
            11 => {
                v.reserve(count % 1000)?;
                assert!(v.capacity() >= model.len() + count % 1000);
            }
            12 => {
                v.shrink_to_fit()?;
                assert!(v.capacity() <= model.len() + 256);
            }
            _ if count % 3 == 0 => {
                v.clear();
                model.clear();
            }
            _ => {}
        }
        assert_holds(&v, &model);
        assert_eq!((v.first()?, v.last()?), (model.first().copied(), model.last().copied()));
    }
    Ok(())
}

fn splices_at_every_length(queue: &Queue) -> Outcome {
    let other = Queue::new(queue.device())?;
    for len in lengths(queue) {
        let (mut model, new) = (items(1, len), items(2, len + 1));
        let (mut v, uploaded) = (queue.upload(&model)?, other.upload(&new)?);
        for range in [len / 3..len / 2, 0..0, len..2 * len] {
            v.splice(range.clone(), uploaded.slice(1..)?.iter())?;
            model.splice(range, new[1..].iter().copied());
            assert_holds(&v, &model);
        }
        assert_eq!(v.queue(), queue);
    }
    Ok(())
}

fn growth_is_amortised(queue: &Queue) -> Outcome {
    let (mut v, mut moves) = (DeviceVec::with_capacity(queue, 0)?, 0);
    for value in 0..2048u64 {
        let capacity = v.capacity();
        v.push(value)?;
        moves += usize::from(v.capacity() != capacity);
    }
    assert_holds(&v, &(0..2048).collect::<Vec<_>>());
    assert!(moves <= 6, "{moves} moves");

    // There is memory for one more element, but not for twice as many.
    queue.trim_memory();
    queue.set_memory_limit(Some(queue.memory_usage().in_use + v.capacity() * 10));
    let more = vec![7; v.capacity() + 1 - v.len()];
    v.extend_from_host(&more)?;
    assert_holds(&v, &(0..2048).chain(more).collect::<Vec<_>>());
    Ok(())
}

fn failures_change_nothing(queue: &Queue) -> Outcome {
    let (model, one) = (items(3, 1000), [0; 3]);
    let (mut v, table) = (queue.upload(&model)?, queue.upload(&items(4, 5))?);
    assert_fails(v.insert(1001, one), ErrorKind::OutOfBounds);
    assert_fails(v.remove(1000), ErrorKind::OutOfBounds);
    assert_fails(v.remove(usize::MAX), ErrorKind::OutOfBounds);
    assert_fails(v.split_off(1001), ErrorKind::OutOfBounds);
    assert_fails(v.splice(999..1001, table.iter()), ErrorKind::OutOfBounds);
    assert_fails(v.reserve(usize::MAX), ErrorKind::OutOfMemory);
    assert_fails(v.resize(usize::MAX, one), ErrorKind::OutOfMemory);
    assert_fails(v.extend(queue.repeat(one, usize::MAX)), ErrorKind::OutOfMemory);

    let faulty = queue.range(0..6).map(func!(|i: usize| table[i]));
    for range in [1000..1000, 994..1000, 3..9] {
        assert_fails(v.splice(range, &faulty), ErrorKind::OutOfBounds);
    }
    let host = Queue::new(&Device::find("host")?)?;
    if host.device() != queue.device() {
        assert_fails(v.extend(host.repeat(one, 1)), ErrorKind::WrongDevice);
    }
    queue.trim_memory();
    queue.set_memory_limit(Some(queue.memory_usage().in_use));
    assert_fails(v.insert(0, one), ErrorKind::OutOfMemory);
    assert_fails(v.remove(0), ErrorKind::OutOfMemory);
    assert_fails(v.split_off(1), ErrorKind::OutOfMemory);
    assert_holds(&v, &model);
    Ok(())
}

fn driver_failures_change_nothing(queue: &Queue) -> Outcome {
    let faults = Disguise::default();
    let queue = Queue::new(&disguise(queue.device(), faults.clone()))?;
    let mut model = items(5, 500);
    let mut v = queue.upload(&model)?;
    for call in 1.. {
        faults.calls_until_failure.store(call, SeqCst);
        let inserted = v.insert(200, [1; 3]);
        faults.calls_until_failure.store(0, SeqCst);
        if inserted.is_ok() {
            assert!(call > 3, "two copies and an upload can fail");
            break;
        }
        assert_holds(&v, &model);
    }
    model.insert(200, [1; 3]);
    assert_holds(&v, &model);
    Ok(())
}
