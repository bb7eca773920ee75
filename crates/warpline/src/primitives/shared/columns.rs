//! Packs a key of several short scalars into one word that sorts as the key does.

use std::fmt::Write;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use super::KeyOrder;
use crate::element::{Layout, Scalar};
use crate::lang::{Callable, Unit};
use crate::layout::Kind;
use crate::runtime::Bindings;
use crate::{Func, Integer, Ordered};

/// One scalar of a key. Its rank lies `shift` bits up in the word.
#[derive(Clone, Copy)]
struct Column {
    offset: usize,
    order: KeyOrder,
    shift: usize,
}

/// Adds the scalars from the most significant. `None` if one cannot be read as an aligned word, or if
/// which of them count depends on the value.
fn add_columns(
    layout: &Layout,
    offset: usize,
    descending: bool,
    columns: &mut Vec<Column>,
) -> Option<()> {
    let mut add = |scalar: Scalar, size: usize| {
        let order = (size <= 8 && offset.is_multiple_of(size))
            .then(|| KeyOrder::new(scalar, descending))?;
        columns.iter_mut().for_each(|column| column.shift += 8 * size);
        columns.push(Column { offset, order, shift: 0 });
        Some(())
    };
    match layout {
        Layout::Scalar(scalar) => add(*scalar, layout.size()),
        Layout::Enum { tag, variants, .. }
            if variants.iter().all(|(_, fields)| fields.is_empty()) =>
        {
            add(*tag, Layout::Scalar(*tag).size())
        }
        Layout::Array(lane, len) => (0..*len)
            .try_for_each(|k| add_columns(lane, offset + k * lane.size(), descending, columns)),
        Layout::Struct { fields, kind, .. } => fields.iter().try_for_each(|(within, field)| {
            add_columns(field, offset + within, descending ^ (*kind == Kind::Reversed), columns)
        }),
        _ => None,
    }
}

/// A closure from a key to its word, or with `BACK` from the word to the key. `W` is `u32` or `u64`.
pub(crate) struct Columns<K, W, const BACK: bool = false> {
    columns: Vec<Column>,
    types: PhantomData<fn(K, W)>,
}

impl<K: Ordered, W: Integer> Columns<K, W> {
    /// `None` if the key's scalars do not fit the word.
    pub(crate) fn new() -> Option<Self> {
        let mut columns = Vec::new();
        add_columns(&K::layout(), 0, false, &mut columns)?;
        let bytes: usize = columns.iter().map(|column| column.order.bytes).sum();
        (bytes <= size_of::<W>()).then_some(Self { columns, types: PhantomData })
    }

    /// # Safety
    ///
    /// The result is given only words that this closure made.
    pub(crate) unsafe fn back(&self) -> Columns<K, W, true> {
        Columns { columns: self.columns.clone(), types: PhantomData }
    }
}

impl<K: Ordered, W: Integer, const BACK: bool> Columns<K, W, BACK> {
    fn write(&self, unit: &mut Unit) -> String {
        let (key, word, name) = (unit.type_of::<K>(), unit.type_of::<W>(), unit.fresh("columns"));
        let mut text = match BACK {
            false => format!("INLINE {word} {name}(Ctx* c, {key} key) {{\n  u64 word = 0, bits;\n"),
            true => format!("INLINE {key} {name}(Ctx* c, {word} word) {{\n  u64 bits;\n"),
        };
        let views = [1, 2, 4, 8]
            .map(|size| format!("u{} by{size}[{}]; ", 8 * size, size_of::<K>().div_ceil(size)));
        let _ = writeln!(text, "  union {{ {}{key} key; }} view = {{{{0}}}};", views.concat());
        text += if BACK { "" } else { "  view.key = key;\n" };
        for &Column { offset, order, shift } in &self.columns {
            let (size, flip) = (order.bytes, order.flip);
            let scalar = format!("view.by{size}[{}]", offset / size);
            let flipped = format!(
                "bits ^ (-(bits >> {} & 1) & (u64){:#x})",
                8 * size - 1,
                order.flip_negative
            );
            let _ = match BACK {
                false => writeln!(
                    text,
                    "  bits = {scalar}, word |= ({flipped} ^ (u64){flip:#x}) << {shift};"
                ),
                true => writeln!(
                    text,
                    "  bits = word >> {shift} ^ (u64){flip:#x}, {scalar} = {flipped};"
                ),
            };
        }
        unit.append(&format!("{text}  return {};\n}}", if BACK { "view.key" } else { "word" }));
        name
    }
}

/// # Safety
///
/// `from` points to an integer of `bytes`.
#[inline(always)]
unsafe fn read(from: *const u8, bytes: usize) -> u64 {
    // SAFETY: the caller's promise.
    unsafe {
        match bytes {
            1 => from.read().into(),
            2 => from.cast::<u16>().read_unaligned().into(),
            4 => from.cast::<u32>().read_unaligned().into(),
            _ => from.cast::<u64>().read_unaligned(),
        }
    }
}

/// Stores the low `bytes` of `bits`.
///
/// # Safety
///
/// `to` has room for them.
#[inline(always)]
unsafe fn write(to: *mut u8, bytes: usize, bits: u64) {
    // SAFETY: the caller's promise.
    unsafe {
        match bytes {
            1 => to.write(bits as u8),
            2 => to.cast::<u16>().write_unaligned(bits as u16),
            4 => to.cast::<u32>().write_unaligned(bits as u32),
            _ => to.cast::<u64>().write_unaligned(bits),
        }
    }
}

impl<K: Ordered, W: Integer> Callable<(K,)> for Columns<K, W> {
    type Return = W;

    #[inline(always)]
    unsafe fn call(&self, (key,): (K,)) -> W {
        let (start, mut word) = ((&raw const key).cast::<u8>(), MaybeUninit::<W>::uninit());
        // SAFETY: each column is a scalar of the key, and any bits are an integer.
        unsafe {
            let ranks = self.columns.iter().map(|&Column { offset, order, shift }| {
                order.encode(read(start.add(offset), order.bytes), 8 * order.bytes as u32) << shift
            });
            write(word.as_mut_ptr().cast(), size_of::<W>(), ranks.sum());
            word.assume_init()
        }
    }

    fn bind<'a>(&'a self, _: &mut Bindings<'a>) {}

    fn declare(&self, unit: &mut Unit) -> String {
        self.write(unit)
    }
}

impl<K: Ordered, W: Integer> Func<(K,)> for Columns<K, W> {
    type Output = W;
}

impl<K: Ordered, W: Integer> Callable<(W,)> for Columns<K, W, true> {
    type Return = K;

    #[inline(always)]
    unsafe fn call(&self, (word,): (W,)) -> K {
        let mut key = MaybeUninit::<K>::uninit();
        // SAFETY: the columns are all scalars of the key, and get the bits that they had in a key.
        unsafe {
            let word = read((&raw const word).cast(), size_of::<W>());
            for &Column { offset, order, shift } in &self.columns {
                let bits = word >> shift ^ order.flip;
                let negative = (bits >> (8 * order.bytes - 1) & 1).wrapping_neg();
                write(
                    key.as_mut_ptr().cast::<u8>().add(offset),
                    order.bytes,
                    bits ^ (negative & order.flip_negative),
                );
            }
            key.assume_init()
        }
    }

    fn bind<'a>(&'a self, _: &mut Bindings<'a>) {}

    fn declare(&self, unit: &mut Unit) -> String {
        self.write(unit)
    }
}

impl<K: Ordered, W: Integer> Func<(W,)> for Columns<K, W, true> {
    type Output = K;
}
