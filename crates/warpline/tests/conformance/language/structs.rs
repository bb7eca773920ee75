//! `#[derive(Element)]`.

use warpline::prelude::*;

use crate::data::random;
use crate::harness::Outcome;

crate::cases![
    fields_at_the_offsets_that_name_types,
    padded_and_nested,
    names_do_not_reach_the_compiler,
    representations_and_generics
];

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Inner {
    count: u16,
    bytes: [u8; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Outer {
    tag: u8,
    weight: f64,
    inner: Inner,
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct InOrder {
    tag: u8,
    weight: f64,
    inner: Inner,
}

fn outer(bits: u64) -> Outer {
    let [tag, a, b, c, ..] = bits.to_le_bytes();
    Outer {
        tag,
        weight: (bits >> 40) as f64,
        inner: Inner { count: (bits >> 32) as u16, bytes: [a, b, c] },
    }
}

fn padded_and_nested(queue: &Queue) -> Outcome {
    const FIXED: InOrder =
        InOrder { tag: 1, weight: -2.5, inner: Inner { count: 3, bytes: [4, 5, 6] } };
    let captured = outer(0x0123_4567_89ab_cdef);
    same!(queue, random(3, 1000, outer), |x: Outer| {
        let Outer { tag, inner: Inner { bytes: [first, ..], .. }, .. } = x;
        let mut changed = if tag & 1 == 0 { x } else { captured };
        changed.inner.bytes[tag as usize % 3] = first;
        changed.weight += 0.5;
        let inner = Inner { count: x.inner.count / 2, ..captured.inner };
        (changed, InOrder { inner, weight: x.weight, tag }, [InOrder { tag, ..FIXED }, FIXED])
    });
    Ok(())
}

mod first {
    #[derive(Clone, Copy, Debug, PartialEq, warpline::Element)]
    pub struct Point {
        pub global: u8,
        pub float: u32,
        pub r#struct: i16,
    }
}

mod second {
    #[derive(Clone, Copy, Debug, PartialEq, warpline::Element)]
    pub struct Point {
        pub global: f64,
        pub größe: bool,
    }
}

fn names_do_not_reach_the_compiler(queue: &Queue) -> Outcome {
    let point =
        |bits: u64| first::Point { global: bits as u8, float: (bits >> 40) as u32, r#struct: -7 };
    let (kernel, c) = (2, 3);
    same!(queue, random(5, 100, point), |local: first::Point| {
        let (int, half) = (local.float * kernel + c, local.r#struct / 2);
        (local, second::Point { global: int as f64 + half as f64, größe: local.global > 99 })
    });
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(align(32))]
struct Aligned(u8, u16);

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Tagged<T, const N: usize> {
    is_set: bool,
    values: [T; N],
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(transparent)]
struct Metres(f32);

fn representations_and_generics(queue: &Queue) -> Outcome {
    let (flag, captured) = (7u8, Aligned(1, 2));
    let input = |bits: u64| (bits as u8, Aligned((bits >> 8) as u8, (bits >> 16) as u16));
    same!(queue, random(6, 100, input), |(byte, aligned): (u8, Aligned)| {
        let Aligned(low, high) = aligned;
        let tagged =
            Tagged { is_set: byte > flag, values: [aligned, captured, Aligned(byte, high)] };
        (tagged, Tagged { is_set: true, values: [Metres(low as f32)] })
    });
    Ok(())
}

/// In C these fields are `f0`, `f16`, `f32` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Spaced([u32; 4], half::f16, half::f16, [u32; 3], f32, f32, [u32; 6], f64, f64);

fn fields_at_the_offsets_that_name_types(queue: &Queue) -> Outcome {
    let one = half::f16::ONE;
    let spaced = Spaced([1; 4], one, -one, [2; 3], 3.0, 4.0, [5; 6], 6.0, 7.0);
    same!(queue, [spaced], |s: Spaced| Spaced { 1: s.2, 4: s.5, 7: s.8, ..s });
    Ok(())
}
