//! The module's two tables, row by row.

use std::alloc::Layout;
use std::cmp::Reverse;

use super::Engine::*;
use super::{Engine, Extent, KeyLayout, Plan, Request, plan};
use crate::runtime::{Lengths, Profile, Traits};
use crate::{Device, Ordered, Queue};

const MILLION: usize = 1_000_000;

fn rows<K: Ordered, V>(len: usize) -> Request {
    let (key, value) = (KeyLayout::of::<K>(None, false), Some(Layout::new::<V>()));
    Request { key, value, len, extent: Extent::All }
}

fn indices<K: Ordered>(len: usize) -> Request {
    Request { value: None, ..rows::<K, ()>(len) }
}

fn bounded(request: Request) -> Request {
    Request { extent: Extent::Bounded, ..request }
}

/// In `count` segments.
fn cut(request: Request, count: usize, longest: usize) -> Request {
    let lengths = Lengths { count, total: request.len, shortest: 0, longest };
    Request { extent: Extent::Segments(Some(lengths)), ..request }
}

fn engine_on(profile: Option<&Profile>, request: Request) -> Engine {
    match plan(request, profile) {
        Plan::Radix(engine, _) => engine,
        other => panic!("{other:?} for {request:?}"),
    }
}

#[track_caller]
fn assert_engines<const N: usize>(profile: Profile, cases: [(Request, Engine); N]) {
    for (request, engine) in cases {
        assert_eq!(engine_on(Some(&profile), request), engine, "{request:?}");
    }
}

#[test]
fn keys_become_numbers_in_the_same_way_for_every_extent() {
    type Wide = (u64, Reverse<f32>);
    for (request, expected) in [
        (rows::<[u64; 9], ()>(9 * MILLION), Plan::Merge),
        (rows::<Wide, ()>(5 * MILLION - 1), Plan::Merge),
        (rows::<Wide, ()>(5 * MILLION), Plan::Words),
        (rows::<i128, [u8; 99]>(5 * MILLION), Plan::Words),
        (rows::<Wide, ()>(1 << 32), Plan::Merge),
        (rows::<u32, [u8; 17]>(99), Plan::Gather),
        (rows::<(u8, i16), [u8; 17]>(99), Plan::Gather),
        (rows::<(u8, i16), [u8; 16]>(99), Plan::Pack),
        (rows::<(u32, f32), u32>(99), Plan::Pack),
    ] {
        for request in [request, bounded(request), cut(request, 2, request.len)] {
            assert_eq!(plan(request, Some(&Profile::h100())), expected, "{request:?}");
        }
    }
    assert_eq!(plan(cut(rows::<u8, ()>(1 << 32), 2, 1 << 31), Some(&Profile::h100())), Plan::Merge);
    assert_eq!(plan(indices::<u8>(1 << 32), Some(&Profile::h100())), Plan::Gather);
}

#[test]
fn only_a_device_loads_two_aligned_halves_as_one() -> crate::Result<()> {
    let words = Queue::new(&Device::find("host")?)?.zeros::<u32>(9)?;
    let at = |start: usize| -> crate::Result<Request> {
        let key = KeyLayout::of::<[f32; 2]>(Some(words.slice(start..)?.region()), false);
        Ok(Request { key, ..rows::<u8, u32>(4) })
    };
    assert_eq!(engine_on(Some(&Profile::h100()), at(2)?), PairJob);
    assert_eq!([plan(at(1)?, Some(&Profile::h100())), plan(at(2)?, None)], [Plan::Pack; 2]);
    Ok(())
}

#[test]
fn the_host_has_one_engine() {
    for request in [rows::<u8, ()>(1), rows::<f64, u64>(1 << 33), cut(rows::<u32, ()>(8), 4, 2)] {
        assert_eq!(engine_on(None, request), Host);
    }
    assert_eq!(plan(indices::<u32>(99), None), Plan::Gather);
    assert_eq!(
        [19_999, 20_000].map(|len| plan(rows::<u128, ()>(len), None)),
        [Plan::Merge, Plan::Words]
    );
}

#[test]
fn keys_alone() {
    let sampled = |digits| KeyRoundsOrPasses { counts_ahead: true, long: true, digits };
    assert_engines(
        Profile::h100(),
        [
            (rows::<u64, ()>(1024), FewKeys),
            (bounded(rows::<u8, ()>(1024)), FewKeys),
            (rows::<u32, ()>(1025), KeyJob),
            (rows::<u32, ()>(8704), KeyJob),
            (rows::<u32, ()>(8705), Passes { long: false }),
            (rows::<f32, ()>(14 * MILLION - 1), Passes { long: true }),
            (rows::<i32, ()>(14 * MILLION), sampled(2)),
            (rows::<i32, ()>(1 << 28), sampled(3)),
            (bounded(rows::<i32, ()>(1 << 28)), KeyRounds { counts_ahead: true }),
            (rows::<u32, ()>(1 << 32), KeyRounds { counts_ahead: false }),
            (rows::<f32, ()>(14 * MILLION), KeyRounds { counts_ahead: false }),
            (rows::<u64, ()>(8705), KeyRounds { counts_ahead: false }),
            (rows::<u64, ()>(14 * MILLION), KeyRounds { counts_ahead: true }),
        ],
    );
}

#[test]
fn pairs_and_indices() {
    assert_engines(
        Profile::h100(),
        [
            (rows::<u32, u32>(8704), PairJob),
            (indices::<f64>(8704), PairJob),
            (bounded(rows::<u32, u32>(8704)), Passes { long: false }),
            (indices::<u32>(8705), Passes { long: false }),
            (rows::<u32, u32>(30 * MILLION - 1), Passes { long: true }),
            (rows::<u32, u32>(30 * MILLION), PairRoundsOrPasses { long: true }),
            (indices::<u32>(30 * MILLION), PairRoundsOrPasses { long: true }),
            (bounded(rows::<u64, u32>(16 * MILLION)), PairRoundsOrPasses { long: true }),
            (rows::<u16, u32>(1 << 30), Passes { long: true }),
            (rows::<u64, u32>(1 << 32), Passes { long: true }),
        ],
    );
}

#[test]
fn segments() {
    let pairs = rows::<u32, u32>(1000);
    assert_engines(
        Profile::h100(),
        [
            (cut(pairs, 500, 2), Lanes { most: 8 }),
            (cut(pairs, 200, 9), Lanes { most: 16 }),
            (cut(pairs, 125, 32), Lanes { most: 32 }),
            (cut(pairs, 126, 32), SegmentRounds),
            (cut(pairs, 100, 33), SegmentRounds),
            (Request { extent: Extent::Segments(None), ..pairs }, SegmentRounds),
            (cut(rows::<u32, ()>(1000), 31, 33), Teams { room: 64 }),
            (cut(rows::<u32, ()>(1000), 32, 33), SegmentRounds),
            (cut(rows::<u32, ()>(2048), 2, 1024), Teams { room: 1024 }),
            (cut(rows::<u32, ()>(2048), 2, 1025), SegmentRounds),
            (cut(rows::<u64, ()>(2048), 2, 1024), SegmentRounds),
        ],
    );
}

#[test]
fn other_devices() {
    let small = Profile { max_lanes: 256, large_local_bytes: 32 << 10, ..Profile::h100() };
    assert_engines(
        Profile { traits: Traits::GPU, ..small },
        [
            (rows::<u32, ()>(MILLION), KeyRounds { counts_ahead: false }),
            (rows::<u32, u32>(1 << 28), Passes { long: false }),
            (rows::<u64, u32>(MILLION), PairRoundsOrPasses { long: false }),
        ],
    );
    assert_engines(
        Profile { traits: Traits::CPU, ..Profile::h100() },
        [
            (indices::<u64>(9), Passes { long: false }),
            (rows::<u64, u32>(1 << 28), Passes { long: false }),
        ],
    );
}

/// NVIDIA's OpenCL gives a group only 48 KiB.
#[test]
fn narrow_pairs_keep_to_passes_in_little_local_memory() {
    let (request, cramped) = (
        rows::<u32, u32>(100 * MILLION),
        Profile { large_local_bytes: 48 << 10, ..Profile::h100() },
    );
    assert!(matches!(
        plan(request, Some(&Profile::h100())),
        Plan::Radix(PairRoundsOrPasses { .. }, _)
    ));
    assert!(matches!(plan(request, Some(&cramped)), Plan::Radix(Passes { long: false }, _)));
}
