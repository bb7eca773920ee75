//! Turns a key of several scalars into unsigned words that sort as the key does.

use std::fmt::Write;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use super::KeyOrder;
use crate::element::{Layout, Scalar};
use crate::lang::{Callable, Unit};
use crate::layout::Kind;
use crate::runtime::{Bindings, Region};
use crate::{DeviceSlice, Element, Func, Ordered};

/// One scalar of a key, or half of one with 128 bits. Its rank lies `shift` bits up in the word `word`.
#[derive(Clone, Copy)]
struct Column {
    offset: usize,
    order: KeyOrder,
    word: usize,
    shift: usize,
}

/// The scalars of `K` from the most significant. One shares the word of the one before if they fit, and
/// both have at most `shared_bytes`.
fn columns_of<K: Ordered>(descending: bool, shared_bytes: usize) -> Option<Vec<Column>> {
    let mut columns = Vec::new();
    add_columns(&K::layout(), 0, descending, &mut columns)?;
    for at in 1..columns.len() {
        let (word, bytes) = (columns[at - 1].word, columns[at].order.bytes);
        let mut earlier =
            Vec::from_iter(columns[..at].iter_mut().filter(|column| column.word == word));
        let shares = earlier.iter().map(|column| column.order.bytes).sum::<usize>() + bytes <= 8
            && earlier[0].order.bytes.max(bytes) <= shared_bytes;
        if shares {
            earlier.iter_mut().for_each(|column| column.shift += 8 * bytes);
        }
        columns[at].word = word + usize::from(!shares);
    }
    Some(columns)
}

/// Adds the scalars from the most significant. `None` if one cannot be read as an aligned word, or if
/// which of them count depends on the value.
fn add_columns(
    layout: &Layout,
    offset: usize,
    descending: bool,
    columns: &mut Vec<Column>,
) -> Option<()> {
    let mut add = |scalar: Scalar, offset: usize| {
        let order = KeyOrder::new(scalar, descending);
        offset
            .is_multiple_of(order.bytes)
            .then(|| columns.push(Column { offset, order, word: 0, shift: 0 }))
    };
    match layout {
        Layout::Scalar(scalar) if layout.size() == 16 => {
            let high = if matches!(scalar, Scalar::Signed(_)) {
                Scalar::Signed(8)
            } else {
                Scalar::Unsigned(8)
            };
            let low = if cfg!(target_endian = "big") { 8 } else { 0 };
            add(high, offset + 8 - low).and(add(Scalar::Unsigned(8), offset + low))
        }
        Layout::Scalar(scalar) => add(*scalar, offset),
        Layout::Enum { tag, variants, .. }
            if variants.iter().all(|(_, fields)| fields.is_empty()) =>
        {
            add_columns(&Layout::Scalar(*tag), offset, descending, columns)
        }
        Layout::Array(lane, len) => (0..*len)
            .try_for_each(|k| add_columns(lane, offset + k * lane.size(), descending, columns)),
        Layout::Struct { fields, kind, .. } => fields.iter().try_for_each(|(within, field)| {
            add_columns(field, offset + within, descending ^ (*kind == Kind::Reversed), columns)
        }),
        _ => None,
    }
}

/// The order in which the kernels sort `keys` as they are, if those are two aligned numbers of 4 bytes.
pub(crate) fn order_of_halves<K: Ordered>(
    keys: &DeviceSlice<K>,
    descending: bool,
) -> Option<KeyOrder> {
    // Only a block of the pool is known to be aligned.
    let Region { buffer, offset, .. } = keys.region();
    let is_aligned = buffer.capacity() > 0 && offset.is_multiple_of(8);
    if size_of::<K>() != 8 || !is_aligned || keys.on_host().is_some() || cfg!(target_endian = "big")
    {
        return None;
    }
    let [first, second] = columns_of::<K>(descending, 8)?[..] else { return None };
    (first.offset == 0 && first.order.bytes == 4 && second.order.bytes == 4)
        .then(|| KeyOrder::of_halves(first.order, second.order))
}

/// A closure from a key to its words, or with `BACK` from those to the key. `W` is a `u32`, a `u64` or an
/// array of `u64`.
pub(crate) struct Columns<K, W, const BACK: bool = false> {
    columns: Vec<Column>,
    types: PhantomData<fn(K, W)>,
}

impl<K: Ordered, W: Element> Columns<K, W> {
    /// `None` if the key's scalars do not fit. In an array, only those of 1 or 2 bytes share a word.
    pub(crate) fn new() -> Option<Self> {
        let columns = columns_of::<K>(false, if size_of::<W>() > 8 { 2 } else { 8 })?;
        let fits = |column: &Column| {
            8 * column.word + column.shift / 8 + column.order.bytes <= size_of::<W>()
        };
        columns.iter().all(fits).then_some(Self { columns, types: PhantomData })
    }

    /// The bytes in the key's scalars.
    pub(crate) fn bytes(&self) -> usize {
        self.columns.iter().map(|column| column.order.bytes).sum()
    }

    /// # Safety
    ///
    /// The result is given only words that this closure made.
    pub(crate) unsafe fn back(&self) -> Columns<K, W, true> {
        Columns { columns: self.columns.clone(), types: PhantomData }
    }
}

impl<K: Ordered, W: Element, const BACK: bool> Columns<K, W, BACK> {
    fn write(&self, unit: &mut Unit) -> String {
        let (key, word, name) = (unit.type_of::<K>(), unit.type_of::<W>(), unit.fresh("columns"));
        let mut text = match BACK {
            false => format!(
                "INLINE {word} {name}(Ctx* c, {key} key) {{\n  u64 bits;\n  {word} word = {{0}};\n"
            ),
            true => format!("INLINE {key} {name}(Ctx* c, {word} word) {{\n  u64 bits;\n"),
        };
        let views = [1, 2, 4, 8]
            .map(|size| format!("u{} by{size}[{}]; ", 8 * size, size_of::<K>().div_ceil(size)));
        let _ = writeln!(text, "  union {{ {}{key} key; }} view = {{{{0}}}};", views.concat());
        text += if BACK { "" } else { "  view.key = key;\n" };
        for &Column { offset, order, word, shift } in &self.columns {
            let word = if size_of::<W>() > 8 { format!("word.e[{word}]") } else { "word".into() };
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
                    "  bits = {scalar}, {word} |= ({flipped} ^ (u64){flip:#x}) << {shift};"
                ),
                true => writeln!(
                    text,
                    "  bits = (u64){word} >> {shift} ^ (u64){flip:#x}, {scalar} = {flipped};"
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

impl<K: Ordered, W: Element> Callable<(K,)> for Columns<K, W> {
    type Return = W;

    #[inline(always)]
    unsafe fn call(&self, (key,): (K,)) -> W {
        let (start, mut words) = ((&raw const key).cast::<u8>(), MaybeUninit::<W>::zeroed());
        // SAFETY: each column is a scalar of the key and has a word, and any bits are such words.
        unsafe {
            for &Column { offset, order, word, shift } in &self.columns {
                let rank =
                    order.encode(read(start.add(offset), order.bytes), 8 * order.bytes as u32);
                let (to, bytes) =
                    (words.as_mut_ptr().cast::<u8>().add(8 * word), size_of::<W>().min(8));
                write(to, bytes, read(to, bytes) | rank << shift);
            }
            words.assume_init()
        }
    }

    fn bind<'a>(&'a self, _: &mut Bindings<'a>) {}

    fn declare(&self, unit: &mut Unit) -> String {
        self.write(unit)
    }
}

impl<K: Ordered, W: Element> Func<(K,)> for Columns<K, W> {
    type Output = W;
}

impl<K: Ordered, W: Element> Callable<(W,)> for Columns<K, W, true> {
    type Return = K;

    #[inline(always)]
    unsafe fn call(&self, (word,): (W,)) -> K {
        let mut key = MaybeUninit::<K>::uninit();
        // SAFETY: the columns are all scalars of the key, and get the bits that they had in a key.
        unsafe {
            for &Column { offset, order, word: at, shift } in &self.columns {
                let bits = read((&raw const word).cast::<u8>().add(8 * at), size_of::<W>().min(8))
                    >> shift
                    ^ order.flip;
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

impl<K: Ordered, W: Element> Func<(W,)> for Columns<K, W, true> {
    type Output = K;
}
