//! Drafts, substitutes and rehearsals shorten a first run, and change no result and no later call.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use warpline::ErrorKind;
use warpline::containers::{HashMap, HashSet};
use warpline::prelude::*;
use warpline::testing::{Counts, Disguise, Drafting, disguise};

use super::{keys, odd_ones, plus, running_sums, serial_plus, sorted};
use crate::data::*;
use crate::harness::Outcome;

crate::cases![
    a_draft_serves_one_call: Kernels,
    answers_load_the_final_builds: Kernels,
    some_programs_have_no_draft: Kernels,
    a_first_sort_waits_only_for_its_substitute: Kernels,
    a_later_wait_loads_the_engine: Kernels,
    substitutes_sort_as_the_engines_do: Kernels,
    a_substitute_gives_way_if_memory_is_short: Kernels,
    a_rehearsal_names_later_programs: Kernels,
    rehearsals_change_nothing: Kernels,
    drafts_keep_the_bits: Cuda,
];

/// A queue on which nothing has run.
fn unused(queue: &Queue, drafting: Drafting) -> warpline::Result<(Queue, Arc<Counts>)> {
    let plan = Disguise { drafting, ..Disguise::default() };
    let counts = plan.counts.clone();
    Ok((Queue::new(&disguise(queue.device(), plan))?, counts))
}

/// The same after one compilation, with which drafts begin.
fn cold(queue: &Queue, drafting: Drafting) -> warpline::Result<(Queue, Arc<Counts>)> {
    let (queue, counts) = unused(queue, drafting)?;
    queue.range(0..1).collect()?;
    Ok((queue, counts))
}

/// With one core, there are no drafts and no rehearsals.
fn has_two_cores() -> bool {
    std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1)
}

fn launches_drafts<R>(counts: &Counts, call: impl FnOnce() -> warpline::Result<R>) -> bool {
    let before = counts.draft_launches.load(SeqCst);
    call().unwrap();
    counts.draft_launches.load(SeqCst) > before
}

fn a_draft_serves_one_call(queue: &Queue) -> Outcome {
    let (queue, counts) = cold(queue, Drafting::Imitated)?;
    let v = queue.upload(&keys(1, 1000))?;
    let calls: [fn(&DeviceSlice<u32>) -> _; 3] = [|v| plus(v, 3), odd_ones, running_sums];
    for call in calls {
        assert_eq!(
            [(); 2].map(|()| launches_drafts(&counts, || call(&v))),
            [has_two_cores(), false]
        );
    }
    Ok(())
}

fn answers_load_the_final_builds(queue: &Queue) -> Outcome {
    type Answer = fn(&DeviceVec<u32>) -> warpline::Result<()>;
    let answers: [Answer; 4] = [
        |v| v.get(0).map(drop),
        |v| v.iter().sum().map(drop),
        |v| v.queue().wait(),
        |v| v.queue().completion()?.wait(),
    ];
    for answer in answers {
        let ((queue, counts), x) = (cold(queue, Drafting::Imitated)?, keys(2, 1000));
        let (v, call) = (queue.upload(&x)?, |v| odd_ones(v).and_then(|_| plus(v, 3)));
        answer(&call(&v)?)?;
        assert_eq!(counts.draft_launches.load(SeqCst) >= 2, has_two_cores());
        let loaded = counts.kernels.load(SeqCst);
        assert_holds(&call(&v)?, &serial_plus(&x, 3));
        assert_eq!(counts.kernels.load(SeqCst), loaded);
    }
    Ok(())
}

fn some_programs_have_no_draft(queue: &Queue) -> Outcome {
    let (queue, counts) = cold(queue, Drafting::Imitated)?;
    let v = queue.upload(&keys(3, 1000))?;
    let looping = v.iter().map(func!(|x: u32| (0..x % 9).sum::<u32>()));
    assert!(!launches_drafts(&counts, || looping.collect()));
    let approximate = v.iter().map(func!(|x: u32| (x as f32).ln()));
    assert!(!launches_drafts(&counts, || approximate.collect()));
    assert!(!launches_drafts(&counts, || v.iter().sum()));

    // In a batch the host does not know how many items there are.
    let mut total = queue.scalar(0)?;
    queue.batch(|| {
        let expanded = v.iter().flat_map(func!(|x: u32| (0..x % 3).map(|k| k + 1)))?;
        assert!(!launches_drafts(&counts, || expanded.sum_into(&mut total)));
        Ok(())
    })?;
    assert_eq!(launches_drafts(&counts, || v.iter().sum_into(&mut total)), has_two_cores());

    queue.time_kernels(true);
    assert!(!launches_drafts(&counts, || plus(&v, 1)));
    Ok(())
}

fn a_first_sort_waits_only_for_its_substitute(queue: &Queue) -> Outcome {
    let ((queue, counts), x) = (unused(queue, Drafting::Imitated)?, random(6, 40_000, |bits| bits));
    let sorts_by_draft = || {
        launches_drafts(&counts, || {
            let mut v = queue.upload(&x)?;
            v.sort().map(|()| assert_holds(&v, &sorted(&x)))
        })
    };
    assert_eq!(sorts_by_draft(), has_two_cores());
    let (loaded, memory) = (counts.kernels.load(SeqCst), queue.memory_usage());
    assert!(!sorts_by_draft());
    assert_eq!(counts.kernels.load(SeqCst) > loaded, has_two_cores());
    assert_eq!(queue.memory_usage().allocations, memory.allocations);
    Ok(())
}

/// So the second sort of a loop that restores the input, waits and starts a clock has full speed.
fn a_later_wait_loads_the_engine(queue: &Queue) -> Outcome {
    let (queue, counts) = unused(queue, Drafting::Imitated)?;
    let (mut v, loaded) = (queue.upload(&keys(6, 3000))?, || counts.kernels.load(SeqCst));
    v.sort()?;
    let at_first = loaded();
    queue.wait()?;
    v.to_vec()?;
    assert_eq!(loaded(), at_first);
    queue.wait()?;
    let at_wait = loaded();
    assert_eq!(at_wait > at_first, has_two_cores());
    assert!(!launches_drafts(&counts, || v.sort()));
    assert_eq!(loaded(), at_wait);
    Ok(())
}

/// The first sort of keys alone, in a batch; of pairs, in a slice; of indices; and of a bounded vector.
fn first_sorts<K: Ordered>(queue: &Queue, x: &[K], cmp: fn(&K, &K) -> Ordering) -> Outcome {
    let mut order = Vec::from_iter(0..x.len());
    order.sort_by(|&i, &j| cmp(&x[i], &x[j]));
    let expected = Vec::from_iter(order.iter().map(|&i| x[i]));
    type Sort<'a> = &'a dyn Fn(&Queue) -> warpline::Result<()>;
    let check = |v: Vec<K>| {
        assert!(v.len() == x.len() && v.iter().zip(&expected).all(|(a, b)| cmp(a, b).is_eq()));
    };
    let sorts: [Sort<'_>; 4] = [
        &|queue| {
            let mut v = queue.upload(x)?;
            queue.batch(|| v.sort()).and_then(|()| v.to_vec()).map(check)
        },
        &|queue| {
            let mut v = queue.upload(&[&x[..1], x].concat())?;
            let mut indices = queue.upload(&Vec::from_iter(0..x.len()))?;
            v.slice_mut(1..)?.sort_pairs(&mut indices)?;
            assert_holds(&indices, &order);
            v.slice(1..)?.to_vec().map(check)
        },
        &|queue| queue.upload(x)?.argsort().map(|indices| assert_holds(&indices, &order)),
        &|queue| {
            let mut v = queue.bounded(x.len() + 99)?;
            queue.upload(x)?.iter().collect_bounded(&mut v)?;
            v.sort().and_then(|()| v.to_vec()).map(check)
        },
    ];
    for sort in sorts {
        let (queue, counts) = unused(queue, Drafting::Imitated)?;
        assert_eq!(launches_drafts(&counts, || sort(&queue)), has_two_cores());
    }
    Ok(())
}

fn substitutes_sort_as_the_engines_do(queue: &Queue) -> Outcome {
    first_sorts(queue, &[9u32, 4], Ord::cmp)?;
    first_sorts(queue, &random(7, 3000, |bits| bits as i16), Ord::cmp)?;
    first_sorts(queue, &random(8, 30_000, |bits| bits as u8), Ord::cmp)?;
    first_sorts(queue, &random(9, large(queue), f64::from_bits), f64::total_cmp)
}

/// The engine for so few keys needs no memory.
fn a_substitute_gives_way_if_memory_is_short(queue: &Queue) -> Outcome {
    let (queue, counts) = unused(queue, Drafting::Imitated)?;
    let mut v = queue.upload(&[3u32, 1, 2])?;
    queue.set_memory_limit(Some(queue.memory_usage().in_use));
    assert!(!launches_drafts(&counts, || v.sort()));
    assert_holds(&v, &[1, 2, 3]);
    Ok(())
}

fn a_rehearsal_names_later_programs(queue: &Queue) -> Outcome {
    let (queue, counts) = cold(queue, Drafting::Imitated)?;
    let table = queue.upload(&[7u32; 5])?;
    let entries = queue.range(0..9).filter_map(func!(|i: usize| Some((table[i], i))));
    assert_fails(HashMap::from_entries(entries), ErrorKind::OutOfBounds);
    // The call has ended with its filter. The grouping and the insertion would have followed.
    let (expected, began) = (if has_two_cores() { 3 } else { 0 }, Instant::now());
    while counts.drafts.load(SeqCst) < expected && began.elapsed() < Duration::from_secs(60) {
        std::thread::sleep(Duration::from_millis(5));
    }
    assert_eq!(counts.drafts.load(SeqCst).min(3), expected);
    Ok(())
}

/// The first of each call that is rehearsed. A `take` remembers where it ends, and must not remember a guess.
fn first_calls(queue: &Queue) -> Outcome {
    let x = random(4, 6000, |bits| (bits % 500) as u32);
    let (v, mut tally) = (queue.upload(&x)?, BTreeMap::new());
    let odd = || v.iter().filter(func!(|x: u32| x & 1 == 1)).take(2500);
    let taken = Vec::from_iter(x.iter().copied().filter(|x| x & 1 == 1).take(2500));
    taken.iter().for_each(|&key| *tally.entry(key).or_insert(0usize) += 1);
    assert_eq!(HashSet::from_keys(odd())?.len(), tally.len());
    assert_eq!(odd().group_ids()?.0.len(), taken.len());

    let rows = || odd().map(func!(|x: u32| (x, x)));
    let pairs = rows().join(rows())?.to_vec()?;
    assert_eq!(pairs.len(), tally.values().map(|count| count * count).sum());
    assert!(pairs.iter().all(|(a, b)| a == b));

    let (least, _) = v.bottom_k_by(3, func!(|a: u32, b: u32| a.cmp(&b)))?;
    assert_holds(&least, &sorted(&x)[..3]);

    let words = Vec::from_iter(x.iter().map(|x| format!("a shared start {x:03}").into_bytes()));
    let (codes, dictionary) = queue.upload_strings(&words)?.encode()?;
    let dictionary = dictionary.to_vec()?;
    assert!(dictionary.is_sorted_by(|a, b| a < b));
    assert!(codes.to_vec()?.iter().map(|&code| &dictionary[code as usize]).eq(&words));
    Ok(())
}

fn rehearsals_change_nothing(queue: &Queue) -> Outcome {
    let (queue, counts) = cold(queue, Drafting::Imitated)?;
    first_calls(&queue)?;
    assert_eq!(counts.draft_launches.swap(0, SeqCst) > 0, has_two_cores());
    first_calls(&queue)?;
    assert_eq!(counts.draft_launches.load(SeqCst), 0);
    Ok(())
}

fn drafts_keep_the_bits(queue: &Queue) -> Outcome {
    let x = random(5, large(queue), |bits| (bits as i32) as f32 / 977.0);
    let bits_on = |drafting| -> warpline::Result<_> {
        let v = cold(queue, drafting)?.0.upload(&x)?;
        let terms = || v.iter().map(func!(|x: f32| (x * x + 0.1).sqrt() / (x - 3.0) + x * 0.3));
        let mut all = terms().inclusive_scan(func!(|a: f32, b: f32| a + b))?.to_vec()?;
        all.extend([terms().sum()?, terms().map(func!(|x: f32| x as f64 / 3.0)).sum()? as f32]);
        Ok(Vec::from_iter(all.into_iter().map(f32::to_bits)))
    };
    assert_same(&bits_on(Drafting::Always)?, &bits_on(Drafting::Never)?);
    Ok(())
}
