//! Rows that a plan has stored, as keys beside values.

use std::any::TypeId;

use crate::iter::{Full, Iter, Position, Producer, Reader, Stage, Zip};
use crate::runtime::{Bindings, Buffer, Region};
use crate::{DeviceVec, Element, Queue, Result};

/// The value of a row that is only a key. It takes no memory.
#[derive(Clone, Copy, Element)]
pub(crate) struct NoValue(pub(crate) u8);

impl NoValue {
    #[inline(always)]
    pub(crate) fn size_of<V: 'static>() -> usize {
        if TypeId::of::<V>() == TypeId::of::<Self>() { 0 } else { size_of::<V>() }
    }
}

pub(super) struct Columns {
    pub buffers: [Buffer; 2],
    sizes: [usize; 2],
    /// The rows that there is room for, or after [`truncate`](Self::truncate) those that are valid.
    pub len: usize,
}

impl Columns {
    pub fn new(queue: &Queue, sizes: [usize; 2], len: usize) -> Result<Self> {
        let buffers = [Buffer::new(queue, len, sizes[0])?, Buffer::new(queue, len, sizes[1])?];
        Ok(Self { buffers, sizes, len })
    }

    pub fn truncate(self, len: usize) -> Self {
        Self { len: len.min(self.len), ..self }
    }

    /// These rows and then the other's, in this room if that has enough.
    pub fn followed_by(mut self, other: &Self) -> Result<Self> {
        let (first, len) = (self.len, self.len + other.len);
        if !self.buffers.iter().zip(self.sizes).all(|(to, size)| len * size <= to.capacity()) {
            let larger = Self::new(self.buffers[0].queue(), self.sizes, len)?;
            self = larger.truncate(0).followed_by(&self)?;
        }
        for ((buffer, from), size) in self.buffers.iter().zip(&other.buffers).zip(self.sizes) {
            let to = Region { buffer, offset: first * size, len: other.len };
            // SAFETY: the rows fit, and the buffers differ.
            unsafe { to.copy_from(from.region(other.len), size) }?;
        }
        Ok(Self { len, ..self })
    }

    /// # Safety
    ///
    /// The rows are valid, and of these types.
    pub unsafe fn into_vectors<K: Element, V: Element>(self) -> (DeviceVec<K>, DeviceVec<V>) {
        let Self { buffers: [keys, values], sizes, len } = self;
        let values_len = if sizes[1] == 0 { 0 } else { len };
        // SAFETY: the caller's promise.
        unsafe { (DeviceVec::from_buffer(keys, len), DeviceVec::from_buffer(values, values_len)) }
    }

    /// # Safety
    ///
    /// The columns are on the host and of these types, and nothing else uses this row of their room.
    #[inline(always)]
    pub unsafe fn writer<K: Element, V: Element>(&self) -> impl Fn(usize, (K, V)) + use<K, V> {
        let [keys, values] = self.buffers.each_ref().map(|buffer| buffer.region(0));
        let (keys, values) = (keys.host_ptr::<K>(), values.host_ptr::<V>());
        // SAFETY: the caller's promise.
        move |row, (key, value)| unsafe {
            keys.add(row).write(key);
            if NoValue::size_of::<V>() > 0 {
                values.add(row).write(value);
            }
        }
    }
}

/// The rows of some columns.
pub(super) struct Stored<'a, K, V>(Zip<Iter<'a, K>, Iter<'a, V>>);

impl<'a, K: Element, V: Element> Stored<'a, K, V> {
    /// # Safety
    ///
    /// The rows are valid, and of these types.
    pub unsafe fn new(columns: &'a Columns) -> Self {
        let [keys, values] = columns.buffers.each_ref().map(|buffer| buffer.region(columns.len));
        // SAFETY: the caller's promise. Values that take no memory are never read.
        unsafe { Self(Zip(Iter::over(keys), Iter::over(values))) }
    }
}

impl<K: Element, V: Element> Stage for Stored<'_, K, V> {
    fn filters(&self) -> bool {
        false
    }

    fn home(&self) -> &Queue {
        self.0.home()
    }

    fn span(&self) -> Result<usize> {
        self.0.0.span()
    }

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        if NoValue::size_of::<V>() > 0 { self.0.bind(bindings) } else { self.0.0.bind(bindings) }
    }

    fn declare(&self, reader: &mut Reader<'_>, at: &Position) -> String {
        if NoValue::size_of::<V>() > 0 {
            return self.0.declare(reader, at);
        }
        let (key, nothing) =
            (self.0.0.declare(reader, at), reader.variable(&V::layout(), Some("{0}")));
        reader.tuple(&<(K, V)>::layout(), [&key, &nothing])
    }
}

impl<K: Element, V: Element> Producer for Stored<'_, K, V> {
    type Yield = (K, V);
    type Spacing = Full;

    #[inline(always)]
    unsafe fn produce(&self, position: usize) -> Option<(K, V)> {
        // SAFETY: the caller's promise.
        unsafe {
            match NoValue::size_of::<V>() {
                0 => Some((self.0.0.produce(position)?, V::__ZERO)),
                _ => self.0.produce(position),
            }
        }
    }
}
