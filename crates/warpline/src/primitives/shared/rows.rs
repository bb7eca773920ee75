//! Keys with their values, as the sorts and the merge take them.

use std::alloc;

use crate::Result;
use crate::element::{Layout, Scalar};
use crate::lang::Unit;
use crate::runtime::{Bindings, Buffer, Region};

/// Keys, and as many values. Where the values' type is `()`, their region is never used.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub(crate) keys: Region<'a>,
    pub(crate) values: Region<'a>,
    /// A `u64` on the keys' queue. If there is one, a sort takes only so many rows from the start.
    pub(crate) bound: Option<Region<'a>>,
}

impl<'a> Rows<'a> {
    pub(crate) fn new(keys: Region<'a>, values: Region<'a>) -> Self {
        Self { keys, values, bound: None }
    }

    /// Keys whose values are `()`.
    pub(crate) fn keys(keys: Region<'a>) -> Self {
        Self::new(keys, keys)
    }

    pub(crate) fn bounded(self, bound: Option<Region<'a>>) -> Self {
        Self { bound, ..self }
    }

    /// Binds the `REGION(bound)` that `BOUNDED` reads.
    pub(in crate::primitives) fn bind_bound(self, args: &mut Bindings<'a>) {
        args.region(self.bound.unwrap_or(Region { len: 0, ..self.keys }));
    }

    /// The rows within the bound.
    ///
    /// # Safety
    ///
    /// The bound is on the host.
    pub(in crate::primitives) unsafe fn within_bound(self) -> Self {
        // SAFETY: the caller's promise, and a bound holds a `u64`.
        let most = self.bound.map(|bound| unsafe { bound.host_ptr::<u64>().read() } as usize);
        let len = self.keys.len.min(most.unwrap_or(usize::MAX));
        Self::new(Region { len, ..self.keys }, Region { len, ..self.values })
    }
}

/// Room for a second copy of some rows.
pub(in crate::primitives) struct Spare {
    pub keys: Buffer,
    values: Option<Buffer>,
    len: usize,
}

impl Spare {
    pub fn new(like: Region<'_>, key_bytes: usize, value_bytes: usize) -> Result<Self> {
        let room = |size| Buffer::new(like.queue(), like.len, size);
        let values = (value_bytes > 0).then(|| room(value_bytes)).transpose()?;
        Ok(Self { keys: room(key_bytes)?, values, len: like.len })
    }

    pub fn values(&self) -> &Buffer {
        self.values.as_ref().unwrap_or(&self.keys)
    }

    pub fn rows(&self) -> Rows<'_> {
        Rows::new(self.keys.region(self.len), self.values().region(self.len))
    }
}

/// Whether a test listens to the target `warpline::choice`.
pub(in crate::primitives) fn are_choices_watched() -> bool {
    cfg!(feature = "_testing")
        && tracing::enabled!(target: "warpline::choice", tracing::Level::TRACE)
}

/// Tells such a test whether the device has taken this `way`. That waits.
///
/// # Safety
///
/// The buffer has a `u32` at `offset` that has been written, and is zero if the way was not taken.
pub(in crate::primitives) unsafe fn report_choice(
    way: &str,
    buffer: &Buffer,
    offset: usize,
) -> Result<()> {
    if are_choices_watched() {
        let mut word = 0u32;
        // SAFETY: the caller's promise.
        unsafe { Region { buffer, offset, len: 1 }.download((&raw mut word).cast(), 4) }?;
        tracing::trace!(target: "warpline::choice", way, taken = word > 0);
    }
    Ok(())
}

/// Declares `HAS_VALUES`, and `Value` as an array of words. Values are only moved, so all types of one
/// size and alignment share a program.
pub(in crate::primitives) fn declare_values(unit: &mut Unit, value: alloc::Layout) {
    let word = value.align().min(8);
    let words = (value.size() / word).max(1);
    let name =
        unit.type_name(&Layout::Array(Box::new(Layout::Scalar(Scalar::Unsigned(word))), words));
    unit.append(&format!("typedef {name} Value;"));
    unit.define("HAS_VALUES", u8::from(value.size() > 0));
}
