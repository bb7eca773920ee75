//! NumPy's order of each dtype, as that of unsigned words.

use warpline::prelude::*;

use crate::array::Word;
use crate::dtype::{Dtype, Kind};

/// Masks that turn an element's bits into a word which sorts as it should. NaNs go last in both directions.
#[derive(Clone, Copy, Element)]
pub struct Order<W> {
    /// Reverses the order: a float's sign, or all bits of an integer.
    flip: W,
    /// The sign bit, if there is one.
    sign: W,
    /// The bits that fall as a negative number rises: a float's others.
    falling: W,
    /// The bits that are all clear in a zero.
    magnitude: W,
    /// The greatest magnitude that is no NaN.
    largest: W,
}

impl<W: Word> Order<W> {
    pub fn new(dtype: Dtype, descending: bool) -> Self {
        let (all, top) = (u64::MAX, 1u64 << (dtype.bits - 1));
        let fraction_bits = match (dtype.kind, dtype.bits) {
            (Kind::BrainFloat, _) => 7,
            (_, 16) => 10,
            (_, 32) => 23,
            _ => 52,
        };
        let [flip, sign, falling, magnitude, largest] = match dtype.kind {
            Kind::Float | Kind::BrainFloat => {
                [top, top, top - 1, top - 1, top - (1 << fraction_bits)]
            }
            Kind::Signed => [all, top, 0, all, all],
            Kind::Unsigned | Kind::Bool => [all, 0, 0, all, all],
        }
        .map(W::from_bits);
        Self { flip: if descending { flip } else { W::ZERO }, sign, falling, magnitude, largest }
    }
}

#[device_fn]
impl<W: Integer> Order<W> {
    pub fn is_nan(self, x: W) -> bool {
        x & self.magnitude > self.largest
    }

    pub fn is_zero(self, x: W) -> bool {
        x & self.magnitude == W::ZERO
    }

    /// Whether other bits have the same place in this order.
    pub fn may_tie(self, x: W) -> bool {
        self.is_nan(x) || self.is_zero(x)
    }

    /// The same number, with one positive zero and one positive NaN.
    pub fn canonical(self, x: W) -> W {
        if self.is_nan(x) {
            self.magnitude
        } else if self.is_zero(x) {
            W::ZERO
        } else {
            x
        }
    }

    /// For floats: one whose `total_cmp` has this order.
    pub fn as_total(self, x: W) -> W {
        self.canonical(x ^ self.flip)
    }

    /// The place of these very bits among all. Negative NaNs would come first, and so wrap round to the end.
    pub fn rank(self, x: W) -> W {
        let x = x ^ self.flip;
        let falling = if x & self.sign != W::ZERO { self.falling } else { W::ZERO };
        (x ^ self.sign ^ falling) - (self.magnitude - self.largest)
    }

    pub fn at_rank(self, rank: W) -> W {
        let x = (rank + (self.magnitude - self.largest)) ^ self.sign;
        let falling = if x & self.sign != W::ZERO { self.falling } else { W::ZERO };
        x ^ falling ^ self.flip
    }

    /// A rank in which the zeros tie, and so do the NaNs.
    pub fn key(self, x: W) -> W {
        self.rank(self.canonical(x))
    }
}

/// Ranks in which the floats that tie, the zeros and the NaNs, have their places in their line instead. A sort of
/// those alone is stable. The room comes from the many ranks of NaNs.
#[derive(Clone, Copy, Element)]
pub struct Placed<W> {
    order: Order<W>,
    len: W,
}

impl<W: Word> Placed<W> {
    /// For lines of `len` floats, if there is room for so many.
    pub fn new(order: Order<W>, len: usize) -> Option<Self> {
        let (Order { magnitude, largest, .. }, len) = (order, len as u64);
        (len <= magnitude.to_bits() - largest.to_bits())
            .then(|| Self { order, len: W::from_bits(len) })
    }
}

#[device_fn]
impl<W: Integer> Placed<W> {
    /// The zeros start where the negative zero's rank is. The positive numbers follow, and then the NaNs.
    pub fn code(self, x: W, place: usize) -> W {
        let (order, zeros) = (self.order, self.order.largest);
        let rank = order.rank(x);
        if order.is_nan(x) {
            zeros + zeros + self.len + place as W
        } else if order.is_zero(x) {
            zeros + place as W
        } else if rank > zeros {
            rank + self.len - W::ONE - W::ONE
        } else {
            rank
        }
    }

    /// The place that a zero's or a NaN's code holds.
    pub fn place(self, code: W) -> Option<usize> {
        let zeros = self.order.largest;
        let first = if code >= zeros + zeros + self.len { zeros + zeros + self.len } else { zeros };
        (code - first < self.len).then_some((code - first) as usize)
    }

    /// The number that has any other code.
    pub fn number(self, code: W) -> W {
        self.order.at_rank(if code > self.order.largest {
            code + W::ONE + W::ONE - self.len
        } else {
            code
        })
    }
}

pub fn keys<W: Word>(x: &DeviceSlice<W>, order: Order<W>) -> warpline::Result<DeviceVec<W>> {
    x.iter().map(func!(|x: W| order.key(x))).collect()
}

pub fn ranks<W: Word>(x: &DeviceSlice<W>, order: Order<W>) -> warpline::Result<DeviceVec<W>> {
    x.iter().map(func!(|x: W| order.rank(x))).collect()
}

/// Turns ranks or keys back into elements.
pub fn restore<W: Word>(ranks: &mut DeviceSlice<W>, order: Order<W>) -> warpline::Result<()> {
    if order.flip == W::ZERO && order.sign == W::ZERO {
        return Ok(());
    }
    ranks.map_in_place(func!(|rank: W| order.at_rank(rank)))
}
