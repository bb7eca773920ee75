//! Methods, operators and traits of the user's own.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Deref, Index, IndexMut, Mul, Neg, Sub};

use warpline::prelude::*;

use super::compare::run;
use crate::data::{assert_same, random};
use crate::harness::Outcome;

crate::cases![
    methods_and_operators,
    traits_and_generics,
    indexing_and_dereferencing,
    functions_are_handed_over,
    fields_of_self_are_captured,
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
struct Vec2 {
    x: f32,
    y: f32,
}

#[device_fn]
impl Vec2 {
    const UP: Self = Self { x: 0.0, y: 1.0 };

    fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    // These three are named as methods of numbers and slices are.
    fn len(&self) -> f32 {
        self.dot(*self).sqrt()
    }

    fn min(self, other: Self) -> Self {
        Self::new(self.x.min(other.x), self.y.min(other.y))
    }

    fn scale(&mut self, by: &f32) -> &mut Self {
        *self = *self * *by;
        self
    }

    fn larger(&mut self) -> &mut f32 {
        if self.x > self.y { &mut self.x } else { &mut self.y }
    }
}

macro_rules! operator {
    ($name:ident $method:ident $symbol:tt) => {
        #[device_fn]
        impl $name for Vec2 {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self::new(self.x $symbol other.x, self.y $symbol other.y)
            }
        }
    };
}

operator!(Add add +);
operator!(Sub sub -);
operator!(Mul mul *);

#[device_fn]
impl Mul<f32> for Vec2 {
    type Output = Self;

    fn mul(self, by: f32) -> Self {
        self * Self::new(by, by)
    }
}

#[device_fn]
impl Mul<Vec2> for f32 {
    type Output = Vec2;

    fn mul(self, v: Vec2) -> Vec2 {
        v * self
    }
}

#[device_fn]
impl<'a> Sub<&'a Vec2> for &'a Vec2 {
    type Output = f32;

    fn sub(self, other: &Vec2) -> f32 {
        self.x - other.y
    }
}

#[device_fn]
impl Neg for Vec2 {
    type Output = Self;

    fn neg(self) -> Self {
        Vec2::default() - self
    }
}

#[device_fn]
impl AddAssign for Vec2 {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[device_fn]
impl From<[f32; 2]> for Vec2 {
    fn from([x, y]: [f32; 2]) -> Self {
        Self { x, y }
    }
}

#[device_fn]
impl Sum for Vec2 {
    fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
        items.fold(Self::default(), |sum, item| sum + item)
    }
}

fn points() -> Vec<Vec2> {
    random(1, 60, |bits| Vec2::new((bits % 7) as f32 - 3.0, (bits >> 8 & 3) as f32))
}

#[allow(clippy::op_ref)]
fn methods_and_operators(queue: &Queue) -> Outcome {
    let wind = Vec2::new(1.5, -2.0);
    same!(queue, points(), |p: Vec2| {
        let mut q = 0.5 * (p + wind) * 2.0 - -Vec2::UP * p;
        q += Vec2::from([1.0, p.len()]).min(p);
        *q.scale(&3.0).larger() -= Vec2::dot(p, [p.y, 2.0].into());
        let total: Vec2 = (0..3).map(|i| p * i as f32).sum();
        (q, total, p == Vec2::UP, (p, 1) != (wind, 1), wind.len())
    });
    same!(queue, points(), |p: Vec2| &p - &wind);
    Ok(())
}

#[device_fn]
trait Shape: Copy {
    const SIDES: u32;

    fn area(&self) -> f32;

    fn grown(self, by: f32) -> Self;

    fn cost(&self, rate: f32) -> f32 {
        self.area() * rate + Self::SIDES as f32
    }
}

#[derive(Clone, Copy, Element)]
struct Square<T>(T);

#[device_fn]
impl Shape for Square<f32> {
    const SIDES: u32 = 4;

    fn area(&self) -> f32 {
        self.0 * self.0
    }

    fn grown(self, by: f32) -> Self {
        Self(self.0 + by)
    }
}

#[device_fn]
impl Shape for f32 {
    const SIDES: u32 = 0;

    fn area(&self) -> f32 {
        3.0 * self * self
    }

    fn grown(self, by: f32) -> f32 {
        self * by
    }

    fn cost(&self, _: f32) -> f32 {
        -self.area()
    }
}

#[device_fn]
impl<T: Number> Square<T> {
    fn map<U: Number>(self, f: impl Fn(T) -> U) -> Square<U> {
        Square(f(self.0))
    }
}

#[device_fn]
fn priced<S: Shape>(shape: S, other: &impl Shape) -> f32 {
    shape.grown(2.0).cost(0.5) + other.cost(2.0) + S::area(&shape)
}

#[device_fn]
fn lerp<T>(from: T, to: T, t: f32) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
{
    from + (to - from) * t
}

fn traits_and_generics(queue: &Queue) -> Outcome {
    same!(queue, points(), |p: Vec2| {
        let square = Square(p.x as i32).map(|side| side as f32 + p.y);
        (priced(square, &p.y), priced(p.x, &square), lerp(p, Vec2::UP, 0.25), lerp(p.x, p.y, 0.5))
    });
    Ok(())
}

/// Its `Deref` chooses by its value.
#[derive(Clone, Copy, Element)]
struct Either {
    is_left: bool,
    sides: [Vec2; 2],
}

#[device_fn]
impl Deref for Either {
    type Target = Vec2;

    fn deref(&self) -> &Vec2 {
        if self.is_left { &self.sides[0] } else { &self.sides[1] }
    }
}

#[device_fn]
impl Index<usize> for Vec2 {
    type Output = f32;

    fn index(&self, axis: usize) -> &f32 {
        if axis == 0 { &self.x } else { &self.y }
    }
}

#[device_fn]
impl IndexMut<usize> for Vec2 {
    fn index_mut(&mut self, axis: usize) -> &mut f32 {
        if axis == 0 { &mut self.x } else { &mut self.y }
    }
}

/// Equal if the last digits are.
#[derive(Clone, Copy, Element)]
struct Digit(u32);

#[device_fn]
impl PartialEq for Digit {
    fn eq(&self, other: &Self) -> bool {
        self.0 % 10 == other.0 % 10
    }
}

fn indexing_and_dereferencing(queue: &Queue) -> Outcome {
    same!(queue, points(), |mut p: Vec2| {
        let either = Either { is_left: p.x < 0.0, sides: [p, Vec2::UP] };
        let axis = p.y as usize % 2;
        p[axis] += p[1 - axis];
        (either.x, either.len(), *either, p, Digit(p.y as u32 + 10) == Digit(1))
    });
    Ok(())
}

#[device_fn]
fn longer(a: Vec2, b: Vec2) -> Vec2 {
    if b.len() > a.len() { b } else { a }
}

#[device_fn]
fn doubled<T: Number>(x: T) -> T {
    x + x
}

fn functions_are_handed_over(queue: &Queue) -> Outcome {
    let v = queue.upload(&points())?;
    assert_eq!(v.iter().reduce(func!(longer))?, points().into_iter().reduce(longer));
    assert_eq!(v.iter().reduce(func!(Vec2::min))?, points().into_iter().reduce(Vec2::min));
    assert_same(&run(queue, &[3u8, 200], func!(doubled))?, &[6, 144]);
    assert_same(&run(queue, &[4.0f32], func!(f32::sqrt))?, &[2.0]);
    same!(queue, [1i32, 7], |x: i32| [x, 2].map(doubled).into_iter().fold(5, i32::max));
    Ok(())
}

struct Model {
    weights: DeviceVec<f32>,
    bias: Vec2,
    /// No closure could capture this.
    _name: String,
}

impl Model {
    fn apply(&self, inputs: &[usize]) -> warpline::Result<Vec<f32>> {
        run(self.weights.queue(), inputs, func!(|i: usize| self.weights[i] + self.bias.len()))
    }
}

fn fields_of_self_are_captured(queue: &Queue) -> Outcome {
    let weights = queue.upload(&[1.0, 2.0])?;
    let model = Model { weights, bias: Vec2::new(3.0, 4.0), _name: "model".into() };
    assert_eq!(model.apply(&[1, 0])?, [7.0, 6.0]);
    Ok(())
}
