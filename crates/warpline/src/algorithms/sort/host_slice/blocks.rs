//! Lets a merge write its result over its input.
//!
//! The runs are cut into blocks, and a table says which slot holds each. The result grows from the first
//! slot on. Blocks that are in its way move to slots whose own blocks have been merged, or to a spare one:
//! each run has at most one block that is partly merged, so a spare slot for each is enough.

use std::collections::BinaryHeap;
use std::ops::Range;

use crate::Result;
use crate::runtime::{HostRows, Move, SpareRows};

/// What a piece takes from a run is about so many blocks. With longer ones, more rows would be in the way.
const BLOCKS_PER_FRAGMENT: usize = 4;

/// Rows are numbered as if each run were in one piece, wherever its blocks are. The table only plans moves,
/// and takes for granted that they are made.
pub(super) struct Blocks {
    rows: HostRows,
    len: usize,
    /// The rows of a run and of a block. The last of each can be shorter.
    run: usize,
    block: usize,
    /// The slots after those of `rows`.
    spare: SpareRows,
    slot_of: Vec<usize>,
    /// For each slot, its block, until all of that has been appended.
    block_in: Vec<Option<usize>>,
    /// Slots that a whole block can move to. The result reaches the last of them last.
    free: BinaryHeap<usize>,
    appended: usize,
}

impl Blocks {
    /// `piece` is a power of two that divides `run`.
    pub(super) fn new(rows: HostRows, len: usize, run: usize, piece: usize) -> Result<Self> {
        let runs = len.div_ceil(run);
        let block = 1 << (piece / runs / BLOCKS_PER_FRAGMENT).max(1).ilog2();
        let (count, spares) = (len.div_ceil(block), runs + 1);
        Ok(Self {
            rows,
            len,
            run,
            block,
            spare: SpareRows::like(rows, spares * block)?,
            slot_of: (0..count).collect(),
            block_in: (0..count + spares).map(|slot| (slot < count).then_some(slot)).collect(),
            free: (count..count + spares).collect(),
            appended: 0,
        })
    }

    /// Deals the slots out to the runs in turn, which moves nothing, but changes the order of the rows.
    /// Each run is then a sample of all, so that a sorted one has its rows near where the merge puts them.
    pub(super) fn interleave(&mut self) {
        let (runs, blocks) = (self.len / self.run, self.run / self.block);
        for block in 0..runs * blocks {
            let slot = block % blocks * runs + block / blocks;
            (self.slot_of[block], self.block_in[slot]) = (slot, Some(block));
        }
    }

    fn slot(&self, slot: usize) -> HostRows {
        match slot.checked_sub(self.slot_of.len()) {
            Some(spare) => self.spare.rows().skip(spare * self.block),
            None => self.rows.skip(slot * self.block),
        }
    }

    fn row(&self, row: usize) -> HostRows {
        self.slot(self.slot_of[row >> self.block.ilog2()]).skip(row & (self.block - 1))
    }

    pub(super) fn key(&self, row: usize) -> *const u8 {
        self.row(row).key()
    }

    /// The number of rows in the result so far.
    pub(super) fn appended(&self) -> usize {
        self.appended
    }

    /// The moves that put the rows of `piece` one after another in `buffer`. None has been appended.
    pub(super) fn gather(&self, piece: &[Range<usize>], buffer: HostRows) -> Vec<Move> {
        let (mut moves, mut to) = (Vec::new(), buffer);
        for &Range { mut start, end } in piece {
            while start < end {
                let len = end.min((start + 1).next_multiple_of(self.block)) - start;
                moves.push(Move { from: self.row(start), to, len });
                (start, to) = (start + len, to.skip(len));
            }
        }
        moves
    }

    /// The moves that overwrite the rows of `piece` with those of `buffer`, as [`append`](Self::append) has them.
    pub(super) fn put_back(&mut self, piece: &[Range<usize>], buffer: HostRows) -> [Vec<Move>; 2] {
        let back = |Move { from, to, len }| Move { from: to, to: from, len };
        [Vec::new(), self.gather(piece, buffer).into_iter().map(back).collect()]
    }

    /// Gives up the rows of `piece`, and adds those of `buffer` to the result: first the moves that clear
    /// the way, each to a whole slot of its own, and then the one that fills it.
    ///
    /// The piece has the next rows of each run. Unless it is the last, they are as many as [`new`](Self::new)
    /// was told.
    pub(super) fn append(&mut self, piece: &[Range<usize>], buffer: HostRows) -> [Vec<Move>; 2] {
        let (start, len) = (self.appended, piece.iter().map(Range::len).sum());
        self.appended += len;
        let mut moves = Vec::new();
        // The last piece finds nothing in its way, so a short last block never moves or frees its slot.
        if self.appended < self.len {
            let slots = start / self.block..self.appended / self.block;
            for block in
                piece.iter().flat_map(|rows| rows.start / self.block..rows.end / self.block)
            {
                let slot = self.slot_of[block];
                self.block_in[slot] = None;
                self.free.extend((slot >= slots.end).then_some(slot));
            }
            for slot in slots.clone() {
                let Some(block) = self.block_in[slot].take() else { continue };
                let free = self.free.pop().filter(|&free| free >= slots.end);
                let free = free.expect("there is a spare slot for each run");
                (self.slot_of[block], self.block_in[free]) = (free, Some(block));
                moves.push(Move { from: self.slot(slot), to: self.slot(free), len: self.block });
            }
        }
        [moves, vec![Move { from: buffer, to: self.rows.skip(start), len }]]
    }
}
