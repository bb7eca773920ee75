//! Traits that other crates cannot implement.

use std::cmp::Ordering;

use warpline::prelude::*;

#[derive(Clone, Copy)]
struct Unsound;

impl Element for Unsound {
    fn layout() -> warpline::__private::Layout {
        u64::layout()
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Element)]
struct Mine(u32);

impl Func<(u32,)> for Mine {
    type Output = u32;
}

impl Action<(u32,)> for Mine {}

impl DeviceIterator for Mine {
    type Item = u32;
}

impl Ordered for Mine {
    fn total_cmp(&self, _: &Self) -> Ordering {
        Ordering::Less
    }
}

impl warpline::AtomicElement for Mine {}

fn main() {}
