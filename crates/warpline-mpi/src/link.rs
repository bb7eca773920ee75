//! Moves rows from this rank's device to another rank's, in chunks through pinned memory.
//!
//! While MPI carries one chunk, the next ones are downloaded, the last ones uploaded, and kernels run. A rank
//! whose device fails still sends and receives each message, and says so at the next step.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use warpline::PinnedVec;
use warpline::prelude::*;

use crate::Cluster;

/// The most bytes in a message.
const CHUNK_BYTES: usize = 4 << 20;

/// The chunks that can be under way in each direction.
const SLOTS: usize = 4;

/// Pinned memory for each type of element, since it is slow to allocate.
#[derive(Default)]
pub(crate) struct Staging(RefCell<HashMap<TypeId, Box<dyn Any>>>);

/// The slots for chunks that leave, and for those that arrive.
struct Slots<T> {
    outward: PinnedVec<T>,
    inward: PinnedVec<T>,
    /// Takes a message that a failed transfer has left no slot for.
    blank: T,
}

impl Staging {
    /// Makes sure of slots for transfers of up to `len` elements.
    fn reserve<T: Element>(&self, queue: &Queue, len: usize) -> warpline::Result<()> {
        let len = len.next_power_of_two().min(SLOTS * chunk_len::<T>());
        let mut all = self.0.borrow_mut();
        let held = all.get(&TypeId::of::<T>()).and_then(|slots| slots.downcast_ref::<Slots<T>>());
        // A failed transfer spoils its range for good.
        let serves = |pinned: &PinnedVec<T>| pinned.len() >= len && pinned.slice(..).is_ok();
        if !held.is_some_and(|slots| serves(&slots.outward) && serves(&slots.inward)) {
            let blank = queue.zeros::<T>(1)?.get(0)?;
            let (outward, inward) = (queue.pinned(blank, len)?, queue.pinned(blank, len)?);
            all.insert(TypeId::of::<T>(), Box::new(Slots { outward, inward, blank }));
        }
        Ok(())
    }
}

fn chunk_len<T>() -> usize {
    (CHUNK_BYTES / size_of::<T>()).max(1)
}

/// One transfer to a rank and one from a rank, either of which can be empty.
pub(crate) struct Link<'a> {
    pub(crate) cluster: &'a Cluster,
    pub(crate) to: usize,
    pub(crate) sent: Range<usize>,
    pub(crate) from: usize,
    pub(crate) received: usize,
    /// Queues kernels, once the first downloads are ahead of them.
    pub(crate) meanwhile: Option<&'a mut dyn FnMut()>,
}

/// Borrowed columns of equal length on a device.
pub(crate) trait Rows: Copy {
    type Owned;

    fn count(self) -> usize;

    fn copy_of(self, range: Range<usize>) -> warpline::Result<Self::Owned>;

    /// Prepares for links of up to `len` rows.
    fn reserve(self, cluster: &Cluster, len: usize) -> warpline::Result<()>;

    /// Sends some rows, and returns those that arrive. If their sender has failed, they are unspecified.
    ///
    /// # Safety
    ///
    /// The two other ranks make the matching calls with this type, and all have reserved enough.
    unsafe fn swap(self, link: &mut Link<'_>) -> warpline::Result<Self::Owned>;
}

impl<T: Element> Rows for &DeviceSlice<T> {
    type Owned = DeviceVec<T>;

    fn count(self) -> usize {
        self.len()
    }

    fn copy_of(self, range: Range<usize>) -> warpline::Result<Self::Owned> {
        self.slice(range)?.try_clone()
    }

    fn reserve(self, cluster: &Cluster, len: usize) -> warpline::Result<()> {
        cluster.staging.reserve::<T>(cluster.queue(), len)
    }

    unsafe fn swap(self, link: &mut Link<'_>) -> warpline::Result<Self::Owned> {
        let mut staging = link.cluster.staging.0.borrow_mut();
        let slots = staging.get_mut(&TypeId::of::<T>()).and_then(|slots| slots.downcast_mut());
        let Slots::<T> { outward, inward, blank } = slots.expect("slots have been reserved");
        // A chunk's elements, and its slot.
        let chunk = |index: usize, len: usize| {
            let (start, slot) = (index * chunk_len::<T>(), index % SLOTS * chunk_len::<T>());
            let len = len.saturating_sub(start).min(chunk_len::<T>());
            (len > 0).then_some((start..start + len, slot..slot + len))
        };
        let download = |index, outward: &mut PinnedVec<T>| match chunk(index, link.sent.len()) {
            Some((part, slot)) => {
                self.slice(link.sent.clone())?.slice(part)?.copy_to_pinned(outward, slot.start)
            }
            None => Ok(()),
        };

        let mut outcome = (0..SLOTS).try_for_each(|index| download(index, outward));
        let mut arrived = link.cluster.queue().zeros::<T>(link.received);
        link.meanwhile.take().into_iter().for_each(|meanwhile| meanwhile());
        for index in 0..link.sent.len().max(link.received).div_ceil(chunk_len::<T>()) {
            let (leaving, coming) = (chunk(index, link.sent.len()), chunk(index, link.received));
            let mut note = |error| outcome = outcome.clone().and(Err(error));
            let sent =
                leaving.map(|(_, slot)| outward.slice(slot).map_err(&mut note).unwrap_or(&[]));
            let mut spare = Vec::new();
            let room = coming.clone().map(|(part, slot)| {
                inward.slice_mut(slot).map_err(&mut note).unwrap_or_else(|()| {
                    spare.resize(part.len(), *blank);
                    &mut spare
                })
            });
            // SAFETY: the caller's promise.
            unsafe { link.cluster.wire.pass(Some(link.to).zip(sent), Some(link.from).zip(room)) };
            outcome = outcome.and_then(|()| {
                if let (Some((part, slot)), Ok(arrived)) = (coming, &mut arrived) {
                    arrived.slice_mut(part)?.copy_from_pinned(inward, slot.start)?;
                }
                download(index + SLOTS, outward)
            });
        }
        outcome.and(arrived)
    }
}

impl<A: Rows, B: Rows> Rows for (A, B) {
    type Owned = (A::Owned, B::Owned);

    fn count(self) -> usize {
        self.0.count()
    }

    fn copy_of(self, range: Range<usize>) -> warpline::Result<Self::Owned> {
        Ok((self.0.copy_of(range.clone())?, self.1.copy_of(range)?))
    }

    fn reserve(self, cluster: &Cluster, len: usize) -> warpline::Result<()> {
        self.0.reserve(cluster, len).and(self.1.reserve(cluster, len))
    }

    unsafe fn swap(self, link: &mut Link<'_>) -> warpline::Result<Self::Owned> {
        // SAFETY: the caller's promise. The second column travels whatever befalls the first.
        let (first, second) = unsafe { (self.0.swap(link), self.1.swap(link)) };
        Ok((first?, second?))
    }
}
