//! Single words that a stream writes or waits on.

use bytemuck::Pod;

use super::{Slice, SliceMut, same_length};
use crate::{Result, Stream, sys};

mod sealed {
    pub trait Word: Into<u64> {}
    impl Word for u32 {}
    impl Word for u64 {}
}

/// `u32` or `u64`.
pub trait Word: Pod + sealed::Word {}

impl<T: Pod + sealed::Word> Word for T {}

/// What [`Stream::wait_word`] waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum Condition {
    /// `word - value`, as a signed number, is not negative.
    AtLeast = sys::CU_STREAM_WAIT_VALUE_GEQ,
    /// `word == value`
    Equal = sys::CU_STREAM_WAIT_VALUE_EQ,
    /// `word & value != 0`
    And = sys::CU_STREAM_WAIT_VALUE_AND,
    /// `!(word | value) != 0`
    Nor = sys::CU_STREAM_WAIT_VALUE_NOR,
}

impl Stream {
    /// Stores `value` in a slice of one element, in stream order. The host does not wait.
    pub fn write_word<'a, W: Word>(&self, to: impl Into<SliceMut<'a, W>>, value: W) -> Result<()> {
        let (address, value) = (self.word(to.into().0)?, value.into());
        // SAFETY: the address is that of one word of this width.
        self.context().call(|api| unsafe {
            match size_of::<W>() {
                4 => api.cuStreamWriteValue32_v2(self.as_raw(), address, value as u32, 0),
                _ => api.cuStreamWriteValue64_v2(self.as_raw(), address, value, 0),
            }
        })
    }

    /// Holds back later work until a slice of one element meets `condition`. The host does not
    /// wait, but until then any call that waits for the context will, and that includes drops.
    pub fn wait_word<'a, W: Word>(
        &self,
        word: impl Into<Slice<'a, W>>,
        condition: Condition,
        value: W,
    ) -> Result<()> {
        let (address, value, flags) = (self.word(word.into())?, value.into(), condition as u32);
        // SAFETY: the address is that of one word of this width.
        self.context().call(|api| unsafe {
            match size_of::<W>() {
                4 => api.cuStreamWaitValue32_v2(self.as_raw(), address, value as u32, flags),
                _ => api.cuStreamWaitValue64_v2(self.as_raw(), address, value, flags),
            }
        })
    }

    fn word<W: Word>(&self, slice: Slice<'_, W>) -> Result<u64> {
        same_length(slice.len(), 1)?;
        self.context().must_own("the word", slice.context()).map(|()| slice.address)
    }
}
