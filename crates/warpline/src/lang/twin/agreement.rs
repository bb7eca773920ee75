//! Finds out whether a user's `impl` means what the derived one would.
//!
//! Device code compares an `Ordered` type by its fields, and no type tells whether its `PartialOrd` was
//! derived or written by hand. So the host tries it on sample values, once for each type.

use std::any::{TypeId, type_name};
use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::collections::BTreeMap;
use std::iter::repeat_n;
use std::marker::PhantomData;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{PoisonError, RwLock};

use xxhash_rust::xxh3::xxh3_64;

use super::{Val, on_places};
use crate::element::{Layout, Scalar};
use crate::lang::tracer::Tracer;
use crate::lang::tracer::emit::{copy_scalars, integer_at};
use crate::lang::tracer::node::Node;
use crate::lang::types::order::Comparable;
use crate::layout::Kind;
use crate::{Element, Error, ErrorKind, Ordered, Result};

/// About how many bytes of samples are tried in a pass.
const SAMPLE_BYTES: usize = 1 << 13;

/// Writes values of any layout. Two that have one seed differ only in a few scalars, so that each gets to decide.
struct Sampler {
    seed: u64,
    /// The scalars at these offsets are drawn from `own` instead, and so is one other in `rarity`.
    focus: Range<usize>,
    rarity: u64,
    own: u64,
    has_odd_floats: bool,
}

impl Sampler {
    fn draw(&self, offset: usize) -> u64 {
        let mix = |seed: u64| xxh3_64([seed, offset as u64].map(u64::to_le_bytes).as_flattened());
        let is_own = self.focus.contains(&offset) || mix(!self.own).is_multiple_of(self.rarity);
        mix(if is_own { self.own } else { self.seed })
    }

    fn write(&self, layout: &Layout, at: usize, bytes: &mut [u8]) {
        let mut put = |len: usize, bits: u128| {
            let first = if cfg!(target_endian = "big") { 16 - len } else { 0 };
            bytes[at..at + len].copy_from_slice(&bits.to_ne_bytes()[first..first + len]);
        };
        let fields = match layout {
            Layout::Scalar(scalar) => {
                return put(layout.size(), self.scalar(*scalar, self.draw(at)));
            }
            Layout::Array(lane, len) => {
                return (0..*len)
                    .for_each(|index| self.write(lane, at + index * lane.size(), bytes));
            }
            Layout::Struct { fields, .. } => fields,
            Layout::Enum { tag, variants, .. } => {
                let (number, fields) = &variants[self.draw(at) as usize % variants.len()];
                put(Layout::Scalar(*tag).size(), *number as u128);
                fields
            }
            Layout::Reference { .. } => unreachable!("an element has none"),
        };
        fields.iter().for_each(|(offset, field)| self.write(field, at + offset, bytes));
    }

    /// Numbers stay small, so that arithmetic on them does not overflow.
    fn scalar(&self, scalar: Scalar, draw: u64) -> u128 {
        let limit = [2, 10, 128, 2000][draw as usize % 4]
            .min(1 << (8 * Layout::Scalar(scalar).size().min(2) - 1));
        let (magnitude, is_negative) = (u128::from((draw >> 8) % limit), draw & 4 == 0);
        let float = |one: u128, infinity: u128, sign: u128| match magnitude {
            1 if self.has_odd_floats => infinity | infinity >> 1,
            0 => u128::from(is_negative && self.has_odd_floats) * sign,
            // Steps of a 256th of the lowest bit of the exponent, from one half.
            _ => {
                (u128::from(is_negative) * sign)
                    | (one - (sign - infinity) + magnitude * ((sign - infinity) >> 8).max(1))
            }
        };
        match scalar {
            Scalar::Bool => magnitude & 1,
            // It may be an `Ordering`.
            Scalar::Signed(1) => (magnitude % 3).wrapping_sub(1),
            Scalar::Signed(_) if is_negative => magnitude.wrapping_neg(),
            Scalar::Signed(_) | Scalar::Unsigned(_) => magnitude,
            Scalar::Brain => float(0x3f80, 0x7f80, 1 << 15),
            Scalar::Float(2) => float(0x3c00, 0x7c00, 1 << 15),
            Scalar::Float(4) => {
                float(1f32.to_bits().into(), f32::INFINITY.to_bits().into(), 1 << 31)
            }
            Scalar::Float(_) => {
                float(1f64.to_bits().into(), f64::INFINITY.to_bits().into(), 1 << 63)
            }
        }
    }
}

/// The order of the values in `a` and `b` by their fields, with floats as `partial_cmp` has them.
fn by_fields(layout: &Layout, a: &[u8], b: &[u8]) -> Option<Ordering> {
    let bits = |scalar: &Scalar| {
        let len = Layout::Scalar(*scalar).size();
        // SAFETY: the slices have that many bytes.
        ([a, b].map(|side| unsafe { integer_at(side[..len].as_ptr(), len) }), 128 - 8 * len)
    };
    let first = |parts: &mut dyn Iterator<Item = (usize, &Layout)>| {
        let mut orders = parts.map(|(at, part)| by_fields(part, &a[at..], &b[at..]));
        orders.find(|order| *order != Some(Equal)).unwrap_or(Some(Equal))
    };
    match layout {
        Layout::Scalar(scalar) => {
            let ([a, b], spare) = bits(scalar);
            let (a, b) = (a << spare, b << spare);
            let infinity: u128 = match scalar {
                Scalar::Bool | Scalar::Unsigned(_) => return Some(a.cmp(&b)),
                Scalar::Signed(_) => return Some(a.cast_signed().cmp(&b.cast_signed())),
                Scalar::Float(2) => 0x7c00 << 112,
                Scalar::Float(8) => 0x7ff0 << 112,
                Scalar::Float(_) | Scalar::Brain => 0x7f80 << 112,
            };
            let [a, b] = [a, b].map(|x| {
                let magnitude = x << 1 >> 1;
                (magnitude <= infinity)
                    .then_some(magnitude.cast_signed() * if x == magnitude { 1 } else { -1 })
            });
            Some(a?.cmp(&b?))
        }
        Layout::Array(lane, len) => {
            first(&mut (0..*len).map(|index| (index * lane.size(), &**lane)))
        }
        Layout::Struct { fields, kind, .. } => {
            let order = first(&mut fields.iter().map(|(at, field)| (*at, field)));
            if *kind == Kind::Reversed { order.map(Ordering::reverse) } else { order }
        }
        Layout::Enum { tag, variants, .. } => {
            let ([own, _], spare) = bits(tag);
            let (_, fields) =
                variants.iter().find(|(number, _)| (*number as u128) << spare == own << spare)?;
            let tag = Layout::Scalar(*tag);
            first(&mut [(0, &tag)].into_iter().chain(fields.iter().map(|(at, field)| (*at, field))))
        }
        Layout::Reference { .. } => unreachable!("an element has none"),
    }
}

/// Whether `fails` holds for some three samples, or panics. The last two are in order.
fn search_bytes(layout: &Layout, has_odd_floats: bool, fails: &dyn Fn([&[u8]; 3]) -> bool) -> bool {
    let size = layout.size();
    let _aside = crate::runtime::aside();
    let count = (SAMPLE_BYTES / size).clamp(4, 300);
    let scattered = (0..count).map(|index| (0..0, [1, 2, 1 + size as u64 / 4][index % 3]));
    // Each part of the value also gets a few turns at being the only one that differs.
    let step = size.div_ceil(count);
    let focused = (0..size).step_by(step).flat_map(|at| repeat_n((at..at + step, u64::MAX), 4));
    scattered.chain(focused).zip(0u64..).any(|((focus, rarity), seed)| {
        let [a, mut b, mut c] = [0, 1, 2].map(|side| {
            let (mut bytes, own) = (vec![0; size], (seed + 1) << 32 | side);
            Sampler { seed, focus: focus.clone(), rarity, own, has_odd_floats }
                .write(layout, 0, &mut bytes);
            bytes
        });
        if by_fields(layout, &b, &c) == Some(Greater) {
            (b, c) = (c, b);
        }
        catch_unwind(AssertUnwindSafe(|| fails([&a, &b, &c]))).unwrap_or(true)
    })
}

/// # Safety
///
/// A [`Sampler`] wrote `bytes`, for `T`'s layout.
unsafe fn value_in<T: Element>(bytes: &[u8]) -> T {
    // SAFETY: it writes valid scalars and tags, and `Element` promises that any such fields make a value.
    unsafe { bytes.as_ptr().cast::<T>().read_unaligned() }
}

/// As [`search_bytes`], for values.
pub(in crate::lang) fn search<T: Element>(
    has_odd_floats: bool,
    fails: &dyn Fn([T; 3]) -> bool,
) -> bool {
    search_bytes(&T::layout(), has_odd_floats, &|all| {
        // SAFETY: those are the sampler's bytes.
        fails(all.map(|bytes| unsafe { value_in(bytes) }))
    })
}

/// Whether the two have the same bits, but for their padding.
pub(super) fn is_same<T: Element>(a: &T, b: &T) -> bool {
    let [a, b] = [a, b].map(|side| {
        let mut bytes = vec![0; size_of::<T>()];
        // SAFETY: it is a `T`.
        unsafe { copy_scalars(Some(std::ptr::from_ref(side).cast()), &T::layout(), &mut bytes) };
        bytes
    });
    a == b
}

/// Finds a type's `Ord::cmp`, if it has one.
#[derive(Debug)]
pub struct Of<T>(PhantomData<T>);

impl<T> Of<T> {
    pub const NEW: Self = Self(PhantomData);
}

impl<T: Ord> Of<T> {
    pub fn __ord(self) -> Option<fn(&T, &T) -> Ordering> {
        Some(T::cmp)
    }
}

pub trait WithoutOrd<T>: Sized {
    fn __ord(self) -> Option<fn(&T, &T) -> Ordering> {
        None
    }
}

impl<T> WithoutOrd<T> for Of<T> {}

/// Why `T` cannot be compared by its fields, if so. The odd floats, `-0.0` and NaN, do not matter to a
/// sort, which has its own order for them.
pub fn of<T: Ordered>(
    tries_odd_floats: bool,
    ord: Option<fn(&T, &T) -> Ordering>,
) -> Option<String> {
    static KNOWN: RwLock<BTreeMap<(TypeId, bool), bool>> = RwLock::new(BTreeMap::new());
    let key = (TypeId::of::<T>(), tries_odd_floats);
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner).get(&key).copied();
    let differs = known.unwrap_or_else(|| {
        let layout = T::layout();
        let differs = search_bytes(&layout, tries_odd_floats, &|[a, b, _]| {
            // SAFETY: those are the sampler's bytes.
            let (order, [a, b]) =
                (by_fields(&layout, a, b), [a, b].map(|bytes| unsafe { value_in::<T>(bytes) }));
            let is = |wanted: Ordering| order == Some(wanted);
            (a.partial_cmp(&b), a == b, a < b, a > b) != (order, is(Equal), is(Less), is(Greater))
                || (a <= b, a >= b) != (is(Less) || is(Equal), is(Greater) || is(Equal))
                || ord.is_some_and(|cmp| !tries_odd_floats && Some(cmp(&a, &b)) != order)
        });
        KNOWN.write().unwrap_or_else(PoisonError::into_inner).insert(key, differs);
        differs
    });
    differs.then(|| {
        format!(
            "`{}` derives `Ordered`, which goes by its fields, but has a `PartialEq`, `PartialOrd` or `Ord` \
             that does not: derive those, or compare with a method of another name",
            type_name::<T>()
        )
    })
}

/// For a call that goes by the bits of its keys, and so traces no comparison.
#[inline(always)]
pub(crate) fn check_order<K: Ordered>() -> Result<()> {
    crate::runtime::check_not_forked()?;
    K::__disagreement(false).map_or(Ok(()), |why| Err(Error::new(ErrorKind::Unsupported, why)))
}

impl Tracer {
    /// Refuses the program unless `T` can be compared by its fields, with `is_partial` also its odd floats.
    pub(in crate::lang) fn agreeing<T: ?Sized + Comparable>(
        &mut self,
        is_partial: bool,
    ) -> &mut Self {
        if let Some(why) =
            T::__disagreement(false).or_else(|| is_partial.then(|| T::__disagreement(true))?)
        {
            self.refuse(&why);
        }
        self
    }
}

/// The same in a twin, for an operator.
#[track_caller]
#[inline(never)]
pub(in crate::lang) fn require<T: ?Sized + Comparable>() {
    let _: Val<()> = on_places(&[], &|t, _| {
        t.agreeing::<T>(true);
        Node::unit()
    });
}
