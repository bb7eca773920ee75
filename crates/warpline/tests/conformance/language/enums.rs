//! Enums, `Option`, and the orders that sort them.

use std::cmp::Reverse;

use warpline::Nullable;
use warpline::prelude::*;

use crate::data::{assert_holds, large, random};
use crate::harness::Outcome;

crate::cases![matching, options, captures, zeros_are_first_variants, derived_orders, nulls];

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Element, Ordered)]
#[repr(u8)]
enum Shape {
    Dot,
    Circle(f32),
    Bar { wide: u64, filled: bool },
    Signal(Light, [i16; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Element, Ordered)]
#[repr(i16)]
enum Light {
    Red = 7,
    Amber = -2,
    Green,
}

fn shape(bits: u64) -> Shape {
    let small = (bits >> 8) % 5;
    match bits % 4 {
        0 => Shape::Dot,
        1 => Shape::Circle(small as f32 - 1.5),
        2 => Shape::Bar { wide: small << 40, filled: bits & 4 == 0 },
        _ => Shape::Signal(light(bits >> 16), [small as i16, -1]),
    }
}

fn light(bits: u64) -> Light {
    [Light::Red, Light::Amber, Light::Green][(bits % 3) as usize]
}

#[device_fn]
impl Shape {
    fn radius(&self) -> Option<f32> {
        let Self::Circle(radius) = self else { return None };
        (*radius > 0.0).then(|| radius * 2.0)
    }

    fn grow(&mut self) {
        match self {
            Self::Circle(radius) => *radius += 1.0,
            Self::Bar { wide, filled: true } => *wide += 1,
            Self::Signal(light @ Light::Red, _) => *light = Light::Green,
            _ => *self = Self::Bar { wide: 3, filled: false },
        }
    }
}

fn matching(queue: &Queue) -> Outcome {
    same!(queue, random(1, 200, shape), |mut shape: Shape| {
        use Shape::*;
        let number = match shape {
            Dot => 0,
            Circle(radius) if radius < 0.0 => 1,
            Bar { wide: 0, .. } | Signal(Light::Amber, [0..=2, _]) => 2,
            Signal(light, [first, ..]) => light as i32 * i32::from(first),
            Circle(_) | Bar { .. } => 3,
        };
        let chained = if let Bar { wide, filled } = shape
            && filled
            && wide > 0
        {
            wide
        } else {
            9
        };
        let before = shape;
        shape.grow();
        (number, chained, shape, before == Dot, before < shape, matches!(shape, Circle(..)))
    });
    Ok(())
}

#[device_fn]
fn halve(x: u32) -> Option<u32> {
    x.is_multiple_of(2).then_some(x / 2)
}

#[device_fn]
fn quarter(x: u32) -> Option<u32> {
    halve(halve(x)?)
}

fn options(queue: &Queue) -> Outcome {
    same!(queue, Vec::from_iter(0..40), |x: u32| {
        let (a, b) = (halve(x), x.checked_sub(9));
        let mut last = None;
        let mut next = Some(x);
        while let Some(value) = next.filter(|value| *value > 0) {
            next = halve(value);
            last.replace(value);
        }
        let values = [
            quarter(x),
            a.and_then(halve).or(b),
            a.map(|a| a + 1).xor(b),
            a.zip(b).map(|(a, b)| a * b).or_else(|| halve(x + 1)),
            a.as_ref().copied().and(b),
            a.max(b),
            Some(b).flatten(),
            last.take(),
        ];
        let tests = [a.is_some(), b.is_none_or(|b| b > 3), a == b, a < b, last.is_none()];
        let radius = Shape::Circle(x as f32 - 5.0).radius().unwrap_or_default();
        (values.map(|value| value.unwrap_or(99)), tests, a.map_or(0, |a| a * 3), radius)
    });
    Ok(())
}

fn captures(queue: &Queue) -> Outcome {
    for bits in 0..4 {
        let (shape, limit, window) = (shape(bits + 256), halve(bits as u32), 1..bits as u32);
        same!(queue, [0, 1, 2], |x: u32| {
            let own = match shape {
                Shape::Circle(radius) => radius as i32,
                Shape::Signal(light, _) => light as i32,
                _ => 5,
            };
            (own, limit.is_some_and(|limit| x < limit), window.contains(&x))
        });
    }
    Ok(())
}

fn zeros_are_first_variants(queue: &Queue) -> Outcome {
    for len in [0, 1, 2, 1000] {
        assert_holds(&queue.zeros(len)?, &vec![(0u8, [Light::Red; 2]); len]);
        assert_holds(&queue.zeros(len)?, &vec![Shape::Dot; len]);
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Element, Ordered)]
struct Rank {
    light: Light,
    points: Reverse<u8>,
    seconds: f32,
}

fn sorts<T: Ordered + std::fmt::Debug>(queue: &Queue, make: fn(u64) -> T) -> Outcome {
    let mut host = random(2, large(queue).min(20_000), make);
    let mut v = queue.upload(&host)?;
    let greatest = v.iter().max()?;
    v.sort()?;
    host.sort_by(|a, b| a.partial_cmp(b).unwrap());
    assert_holds(&v, &host);
    assert_eq!(greatest, host.last().copied());
    Ok(())
}

fn derived_orders(queue: &Queue) -> Outcome {
    sorts(queue, light)?;
    sorts(queue, shape)?;
    sorts(queue, |bits| Reverse(bits as i32))?;
    sorts(queue, |bits| Rank {
        light: light(bits),
        points: Reverse((bits >> 8) as u8 % 4),
        seconds: (bits >> 50) as f32,
    })?;

    let mut host = random(3, 500, |bits| (bits as u8, bits >> 8));
    let mut v = queue.upload(&host)?;
    v.sort_by_key(func!(|row: (u8, u64)| Reverse(row.0 % 9)))?;
    host.sort_by_key(|row| Reverse(row.0 % 9));
    assert_holds(&v, &host);
    Ok(())
}

fn nulls(queue: &Queue) -> Outcome {
    let mut host = random(4, 500, |bits| (bits % 3 > 0).then_some((bits >> 8) as i8));
    let stored = |host: &[Option<i8>]| Vec::from_iter(host.iter().copied().map(Nullable::from));
    same!(queue, stored(&host), |x: Nullable<i8>| {
        let sum: Option<i8> = Option::from(x).and_then(|x: i8| x.checked_add(100));
        (Nullable::from(sum), x == Nullable::NULL)
    });
    let mut v = queue.upload(&stored(&host))?;
    v.sort()?;
    host.sort();
    assert_holds(&v, &stored(&host));
    assert_eq!(queue.zeros::<Nullable<i8>>(1)?.get(0)?.get(), None);
    Ok(())
}
