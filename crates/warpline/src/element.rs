//! The types that device memory can hold, and how they are laid out.

use std::cmp::Ordering;
use std::mem::offset_of;

/// A plain value that means the same on the host and on every device.
///
/// Integers up to 64 bits, floats, `bool`, [`Ordering`], and tuples and arrays of elements are
/// elements. For a struct, write `#[derive(Element)]`. `i128`, `u128` and `char` are not elements.
///
/// # Safety
///
/// Implement it only through the derive macro. The layout must describe the type exactly, and every
/// combination of valid field values, all zeros included, must be a valid value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot live on a device",
    note = "elements are integers up to 64 bits, floats, `bool`, tuples, arrays and `#[derive(Element)]` structs"
)]
pub unsafe trait Element: Copy + Send + Sync + 'static {
    #[doc(hidden)]
    fn layout() -> Layout;
}

/// The shape of an element. Two types of one shape are one type in device code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// A number or a `bool`.
    Scalar(Scalar),
    /// Some elements in a row.
    Array(Box<Layout>, usize),
    /// A tuple or a struct.
    Struct {
        /// Its `size_of`.
        size: usize,
        /// Its `align_of`.
        align: usize,
        /// Each field's offset and layout, in the order of declaration.
        fields: Vec<(usize, Layout)>,
    },
}

/// A kind of scalar. A number's width is in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// One byte, 0 or 1.
    Bool,
    /// An unsigned integer.
    Unsigned(usize),
    /// A two's-complement integer.
    Signed(usize),
    /// An IEEE 754 binary float.
    Float(usize),
}

impl Scalar {
    pub(crate) const USIZE: Self = Self::Unsigned(size_of::<usize>());
}

impl Layout {
    /// The layout of the struct `T`, given each field's offset and layout.
    pub fn of_struct<T>(fields: Vec<(usize, Layout)>) -> Self {
        const { assert!(size_of::<T>() > 0, "an element cannot have a size of zero") };
        const { assert!(align_of::<T>() <= 128, "an element cannot be aligned to over 128 bytes") };
        Self::Struct { size: size_of::<T>(), align: align_of::<T>(), fields }
    }

    /// The layout of a field, whose type the compiler confirms.
    pub fn of_field<T, Field: Element>(_field: fn(&T) -> *const Field) -> Self {
        Field::layout()
    }

    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Scalar(Scalar::Bool) => 1,
            Self::Scalar(Scalar::Unsigned(size) | Scalar::Signed(size) | Scalar::Float(size))
            | Self::Struct { size, .. } => *size,
            Self::Array(element, len) => element.size() * len,
        }
    }

    pub(crate) fn align(&self) -> usize {
        match self {
            Self::Scalar(_) => self.size(),
            Self::Array(element, _) => element.align(),
            Self::Struct { align, .. } => *align,
        }
    }

    /// Whether it is too large to keep in registers.
    pub(crate) fn is_large(&self) -> bool {
        self.size() > 256
    }

    /// The bytes of registers that it takes, at 4 or more for each scalar.
    pub(crate) fn register_bytes(&self) -> usize {
        match self {
            Self::Scalar(_) => self.size().max(4),
            Self::Array(element, len) => element.register_bytes() * len,
            Self::Struct { fields, .. } => {
                fields.iter().map(|(_, field)| field.register_bytes()).sum()
            }
        }
    }

    /// Whether a float is among the scalars, so that regrouping can change a result.
    pub(crate) fn has_float(&self) -> bool {
        match self {
            Self::Scalar(scalar) => matches!(scalar, Scalar::Float(_)),
            Self::Array(element, _) => element.has_float(),
            Self::Struct { fields, .. } => fields.iter().any(|(_, field)| field.has_float()),
        }
    }
}

macro_rules! scalars {
    ($kind:ident: $($type:ty),*) => {$(
        // SAFETY: a number of this kind and width, for which zero bits are a value.
        unsafe impl Element for $type {
            fn layout() -> Layout {
                Layout::Scalar(Scalar::$kind(size_of::<Self>()))
            }
        }
    )*};
}

scalars!(Unsigned: u8, u16, u32, u64, usize);
// `Ordering` is `repr(i8)`, and device code makes only -1, 0 and 1 of it.
scalars!(Signed: i8, i16, i32, i64, isize, Ordering);
scalars!(Float: f32, f64);
#[cfg(feature = "half")]
scalars!(Float: half::f16);

// SAFETY: one byte, and device code makes only 0 and 1 of it.
unsafe impl Element for bool {
    fn layout() -> Layout {
        Layout::Scalar(Scalar::Bool)
    }
}

// SAFETY: an array is its elements in a row, with no padding.
unsafe impl<T: Element, const N: usize> Element for [T; N] {
    fn layout() -> Layout {
        const { assert!(N > 0, "an element cannot have a size of zero") };
        Layout::Array(Box::new(T::layout()), N)
    }
}

// SAFETY: two public fields, at the offsets that the compiler reports.
#[cfg(feature = "num-complex")]
unsafe impl<T: Element> Element for num_complex::Complex<T> {
    fn layout() -> Layout {
        let offsets = [offset_of!(Self, re), offset_of!(Self, im)];
        Layout::of_struct::<Self>(offsets.map(|offset| (offset, T::layout())).into())
    }
}

macro_rules! tuples {
    ($(($($field:ident $index:tt),*))*) => {$(
        // SAFETY: a tuple is its fields, at the offsets that the compiler reports.
        unsafe impl<$($field: Element),*> Element for ($($field,)*) {
            fn layout() -> Layout {
                Layout::of_struct::<Self>(vec![$((offset_of!(Self, $index), $field::layout())),*])
            }
        }
    )*};
}

/// Calls `$each` with the fields of every tuple that is an element.
macro_rules! for_tuples {
    ($each:ident) => {
        $each! {
            (A 0)
            (A 0, B 1)
            (A 0, B 1, C 2)
            (A 0, B 1, C 2, D 3)
            (A 0, B 1, C 2, D 3, E 4)
            (A 0, B 1, C 2, D 3, E 4, F 5)
            (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
            (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
        }
    };
}
pub(crate) use for_tuples;

for_tuples!(tuples);
