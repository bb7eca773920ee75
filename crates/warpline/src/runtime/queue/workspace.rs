//! The small buffers that a queue's kernels share.

use std::panic::Location;
use std::sync::Arc;

use super::pool::{Block, Pool};
use crate::Result;
use crate::runtime::backend::{Memory, Pinned, Place, Stream};
use crate::runtime::checks::fault::Record;

/// Epochs fit the tag of a status word on the board (see `chain.h`).
const EPOCHS: u64 = 1 << 23;

pub(in crate::runtime) fn start(memory: &Memory) -> Place<'_> {
    Place { memory, offset: 0 }
}

/// The `Signals` of `dialect.h`: a fault's record, then counters that kernels leave at zero.
pub(super) struct Signals {
    pub(in crate::runtime) memory: Memory,
    /// Whether the memory may hold something other than zeros, which no one is to learn of.
    pub(super) is_dirty: bool,
    /// A fault sets this word of the host's too, so that a call with none need not download the record. The
    /// signals end with its address.
    alarm: Option<(Box<dyn Pinned>, u64)>,
}

impl Signals {
    const BYTES: usize = 136;

    pub(in crate::runtime) fn new(stream: &dyn Stream) -> Result<Self> {
        Ok(Self {
            memory: stream.allocate(Self::BYTES)?,
            is_dirty: true,
            alarm: stream.allocate_alarm()?,
        })
    }

    pub(super) fn has_alarm(&self) -> bool {
        self.alarm.is_some()
    }

    pub(super) fn clean(&mut self, stream: &dyn Stream) -> Result<()> {
        if self.is_dirty {
            // SAFETY: the fill covers exactly an allocation of this stream.
            unsafe { stream.fill(start(&self.memory), 0, Self::BYTES) }?;
            if let Some((_, address)) = &self.alarm {
                let last = Place { memory: &self.memory, offset: Self::BYTES - 8 };
                // SAFETY: both have these bytes.
                unsafe { stream.upload(std::ptr::from_ref(address).cast(), last, 8) }?;
            }
            self.is_dirty = false;
        }
        Ok(())
    }

    /// Waits, and returns the first fault since they were last cleaned as an error. `callers` are the
    /// calls that launches have numbered, from 1.
    pub(in crate::runtime) fn check(
        &self,
        stream: &dyn Stream,
        callers: &[&Location<'_>],
    ) -> Result<()> {
        let alarm = self.alarm.as_ref().map(|(word, _)| word.start().cast::<u32>());
        if let Some(alarm) = alarm {
            stream.wait()?;
            // SAFETY: the word is allocated and aligned, and the kernels that have these signals have ended.
            if unsafe { alarm.read_volatile() } == 0 {
                return Ok(());
            }
        }
        let mut record = Record::default();
        // SAFETY: the signals start with a record, any bytes of which are valid.
        unsafe {
            stream.download(start(&self.memory), (&raw mut record).cast(), size_of::<Record>())
        }?;
        let Some(error) = record.error() else {
            // SAFETY: as above. It was set by a fault from before the signals were last cleaned.
            alarm.into_iter().for_each(|alarm| unsafe { alarm.write_volatile(0) });
            return Ok(());
        };
        let caller = record.caller.checked_sub(1).and_then(|at| callers.get(at as usize));
        Err(caller.into_iter().fold(error, |error, caller| error.in_call(caller)))
    }
}

/// A queue's own device memory, which every kernel is given.
pub(super) struct Workspace {
    pub(in crate::runtime) stream: Arc<dyn Stream>,
    /// For calls outside a batch.
    pub(super) signals: Signals,
    /// For later batches, each of which has its own.
    pub(super) spare_signals: Vec<Signals>,
    /// Where a kernel leaves a result for the host.
    pub(in crate::runtime) mailbox: Block,
    /// Where groups publish to other groups. Words of an earlier epoch count as unwritten, so it
    /// needs no clearing between launches.
    pub(super) board: Option<Block>,
    pub(super) epoch: u64,
    /// That of the last launch which took its tiles from the end.
    pub(super) backwards_epoch: u64,
}

impl Workspace {
    pub(in crate::runtime) fn new(stream: &Arc<dyn Stream>) -> Result<Self> {
        Ok(Self {
            stream: stream.clone(),
            signals: Signals::new(&**stream)?,
            spare_signals: Vec::new(),
            mailbox: Block::new(stream.allocate_mailbox(256)?, 256),
            board: None,
            epoch: 0,
            backwards_epoch: 0,
        })
    }

    pub(super) fn reserve_board(&mut self, pool: &Pool, bytes: usize) -> Result<()> {
        if self.board.as_ref().is_none_or(|board| board.bytes < bytes) {
            self.release_board(pool);
            self.board = Some(pool.take(bytes, 1)?);
            self.epoch = EPOCHS;
        }
        Ok(())
    }

    pub(super) fn release_board(&mut self, pool: &Pool) {
        if let Some(board) = self.board.take() {
            pool.give_back(board);
        }
    }

    /// Gives the coming launch an epoch that no word on the board has.
    pub(super) fn next_epoch(&mut self) -> Result<()> {
        if self.epoch + 1 >= EPOCHS {
            if let Some(board) = &self.board {
                // SAFETY: the fill covers exactly an allocation of this stream.
                unsafe { self.stream.fill(start(&board.memory), 0, board.bytes) }?;
            }
            self.epoch = 0;
        }
        self.epoch += 1;
        Ok(())
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        // Queued kernels still use this memory. A failure means that their context is gone.
        let _ = self.stream.wait();
    }
}
