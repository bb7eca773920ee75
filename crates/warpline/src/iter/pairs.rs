//! The adaptor that pairs each item with the next.

use super::{Dense, Full, Position, Producer, Reader, Stage};
use crate::runtime::Bindings;
use crate::{Element, Queue, Result};

/// See [`DeviceIterator::adjacent_pairs`](crate::DeviceIterator::adjacent_pairs).
#[derive(Clone, Copy, Debug)]
#[must_use = "iterators are lazy"]
pub struct AdjacentPairs<I>(pub(crate) I);

impl<I: Dense> Stage for AdjacentPairs<I> {
    fn filters(&self) -> bool {
        false
    }

    fn home(&self) -> &Queue {
        self.0.home()
    }

    fn span(&self) -> Result<usize> {
        Ok(self.0.span()?.saturating_sub(1))
    }

    fn bind<'a>(&'a self, bindings: &mut Bindings<'a>) {
        self.0.bind(bindings);
    }

    fn declare(&self, reader: &mut Reader<'_>, at: &Position) -> String {
        let inner = reader.function(&I::Yield::layout(), |reader, at| self.0.declare(reader, at));
        let [item, next] = [0, 1].map(|step| format!("{inner}(c, {} + {step})", at.index()));
        reader.tuple(&<(I::Yield, I::Yield)>::layout(), [&item, &next])
    }
}

impl<I: Dense> Producer for AdjacentPairs<I> {
    type Yield = (I::Yield, I::Yield);
    type Spacing = Full;

    // Always inlined, a debug build would double its code with each of these in a chain.
    #[inline]
    unsafe fn produce(&self, position: usize) -> Option<Self::Yield> {
        // SAFETY: the span is one less than the inner span.
        unsafe { Some((self.0.produce(position)?, self.0.produce(position + 1)?)) }
    }
}

impl<I: Dense> Dense for AdjacentPairs<I> {}
