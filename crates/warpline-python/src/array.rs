//! A row-major array of any dtype, on one of Warpline's queues.

use std::ops::Deref;
use std::sync::Arc;

use warpline::SliceRef;
use warpline::prelude::*;

use crate::dtype::Dtype;
use crate::errors::{Result, wrong_axis, wrong_type, wrong_value};

/// The unsigned integer that holds an element's bits.
pub trait Word: Integer {
    type Signed: Integer;

    fn of(data: &dyn Data) -> warpline::Result<SliceRef<'_, Self>>;

    /// The low bits.
    fn from_bits(bits: u64) -> Self;

    fn to_bits(self) -> u64;
}

macro_rules! words {
    ($($word:ident, $signed:ident, $view:ident;)*) => {
        /// Numbers, of a type that is forgotten.
        pub trait Data: Send + Sync {
            $(fn $view(&self) -> warpline::Result<SliceRef<'_, $word>>;)*
        }

        impl<T: Number, S: Deref<Target = DeviceSlice<T>> + Send + Sync> Data for S {
            $(fn $view(&self) -> warpline::Result<SliceRef<'_, $word>> {
                self.cast()
            })*
        }

        $(impl Word for $word {
            type Signed = $signed;

            fn of(data: &dyn Data) -> warpline::Result<SliceRef<'_, Self>> {
                data.$view()
            }

            fn from_bits(bits: u64) -> Self {
                bits as Self
            }

            fn to_bits(self) -> u64 {
                self.into()
            }
        })*
    };
}

words! {
    u8, i8, as_u8;
    u16, i16, as_u16;
    u32, i32, as_u32;
    u64, i64, as_u64;
}

/// A filter's result has room for all of its input, which the caller would hold for as long as the result.
pub fn fitted<T: Element>(kept: DeviceVec<T>) -> Result<DeviceVec<T>> {
    let is_loose = kept.capacity() > (2 * kept.len()).max(1 << 10);
    Ok(if is_loose { kept.try_clone()? } else { kept })
}

/// Clones share their elements, which are never written.
#[derive(Clone)]
pub struct Array {
    pub dtype: Dtype,
    pub shape: Vec<usize>,
    data: Arc<dyn Data>,
}

impl Array {
    /// The numbers of `data` are as wide as the dtype, and as many as the shape has.
    pub fn new(dtype: Dtype, shape: &[usize], data: impl Data + 'static) -> Self {
        Self { dtype, shape: shape.into(), data: Arc::new(data) }
    }

    pub fn flat<T: Number>(dtype: Dtype, data: DeviceVec<T>) -> Self {
        Self::new(dtype, &[data.len()], data)
    }

    pub fn indices(shape: &[usize], indices: DeviceVec<usize>) -> Self {
        const { assert!(usize::BITS == 64, "indices are returned as int64") };
        Self::new(Dtype::I64, shape, indices)
    }

    pub fn words<W: Word>(&self) -> Result<SliceRef<'_, W>> {
        Ok(W::of(&*self.data)?)
    }

    pub fn queue(&self) -> Result<Queue> {
        Ok(self.words::<u8>()?.queue().clone())
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// The same elements in a shape that has as many.
    pub fn reshaped(&self, shape: &[usize]) -> Self {
        Self { shape: shape.into(), ..self.clone() }
    }

    pub fn flattened(&self) -> Self {
        self.reshaped(&[self.len()])
    }

    /// The same bits as another dtype of their width.
    pub fn retyped(self, dtype: Dtype) -> Self {
        Self { dtype, ..self }
    }

    /// Counts a negative axis from the end.
    pub fn axis(&self, axis: isize) -> Result<usize> {
        let ndim = self.shape.len();
        let counted = if axis < 0 { ndim.checked_add_signed(axis) } else { Some(axis as usize) };
        counted.filter(|&counted| counted < ndim).ok_or_else(|| wrong_axis(axis, ndim))
    }

    /// The lengths of the axes before this one together, of this one, and of those after it.
    pub fn around(&self, axis: usize) -> [usize; 3] {
        let [before, after] = [&self.shape[..axis], &self.shape[axis + 1..]];
        [before.iter().product(), self.shape[axis], after.iter().product()]
    }

    /// `name` is the parameter's.
    pub fn require_vector(&self, name: &str) -> Result<()> {
        match self.shape.len() {
            1 => Ok(()),
            _ => Err(wrong_value(format!(
                "{name} must have one dimension, but has the shape {:?}",
                self.shape
            ))),
        }
    }

    pub fn require_integers(&self, name: &str) -> Result<()> {
        match self.dtype.is_float() {
            false => Ok(()),
            true => Err(wrong_type(format!("{name} must hold integers, and not {}", self.dtype))),
        }
    }

    pub fn require_shape_of(&self, other: &Self, names: &str) -> Result<()> {
        let (own, other) = (&self.shape, &other.shape);
        match own == other {
            true => Ok(()),
            false => Err(wrong_value(format!(
                "{names} must have one shape, but have {own:?} and {other:?}"
            ))),
        }
    }
}
