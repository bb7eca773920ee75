//! Turns strings into numbers, for groups and joins.
//!
//! `encode` first gives each row a *leader*: a row with the same string, which leads itself. A small table is made of a
//! sample of the rows, and all rows look their strings up in it. That takes no atomics, and finds every frequent string.
//! The rows that it lacks go into a second table. Then the leaders are sorted.
//!
//! The sort finds equal rows too, so a row may lead itself although another has its string. A long row does. So do those that
//! the first table lacks, if nearly all of them are distinct, since the second would then cost more than it saves. All rows of a
//! sample of those strings tell whether that is so.

use super::DeviceStrings;
use super::sort::{Sorted, has_long};
use super::table::{FEW_ROWS, NO_ROW, RowTable};
use super::text::PIECE_BYTES;
use crate::algorithms::reduce::add;
use crate::lang::{Unchecked, Writer};
use crate::{DeviceIterator, DeviceVec, Nullable, Result, func};

impl DeviceStrings {
    /// Each row's *code*, and the *dictionary*: the distinct strings in ascending order. A code is an index into it.
    ///
    /// So codes compare as their strings do, and serve as keys in groups, joins and sorts. The dictionary shares this
    /// column's text. Needs up to 16 bytes for each row, and what [`argsort`](Self::argsort) does for each distinct
    /// one, or for all if most are. Waits.
    ///
    /// ```
    /// # use warpline::prelude::*;
    /// let (codes, dictionary) = Queue::global()?.upload_strings(["to", "be", "to"])?.encode()?;
    /// assert_eq!(codes.to_vec()?, [1, 0, 1]);
    /// assert_eq!(dictionary.to_vec()?, [b"be", b"to"]);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[inline]
    pub fn encode(&self) -> Result<(DeviceVec<u32>, Self)> {
        self.queue().rehearsed(|| self.encoded())
    }

    #[inline]
    fn encoded(&self) -> Result<(DeviceVec<u32>, Self)> {
        let (mut leaders, distinct) = self.leaders()?;
        // SAFETY: they are positions of the leaders, and so rows.
        let Sorted { rows, is_new } = unsafe { self.sorted(distinct) }?;
        let ranks = is_new.iter().map(func!(|is_new: bool| is_new as u32)).inclusive_scan(add())?;

        // SAFETY: the sort has waited, so no check has failed, and each leader is among its rows once. So the first
        // call writes the code of each leader, and the second reads no others.
        let span_of = unsafe {
            let codes = DeviceVec::<u32>::build(self.queue(), self.len(), |codes| {
                let codes = Writer::<u32>::new(codes);
                let note = func!(|(row, rank): (u32, u32)| codes.write(row as usize, rank - 1));
                rows.iter().zip(ranks.iter()).for_each(note)
            })?;
            let codes = Unchecked::<u32>::new(codes.region());
            leaders.iter_mut().enumerate().for_each(func!(|(row, leader): (
                usize,
                &mut u32
            )| {
                *leader = codes[if *leader < NO_ROW { *leader as usize } else { row }];
            }))?;
            self.spans.reader()
        };
        let if_new = func!(|(row, is_new): (u32, bool)| is_new.then(|| span_of(row as usize)));
        Ok((leaders, self.with_spans(rows.iter().zip(is_new.iter()).filter_map(if_new))?))
    }

    /// Each row's leader, or at least [`NO_ROW`] for itself, and the rows that lead.
    #[inline]
    fn leaders(&self) -> Result<(DeviceVec<u32>, DeviceVec<u32>)> {
        let first = RowTable::of_every(self, self.len().div_ceil(FEW_ROWS).max(1))?;
        let mut leaders = first.find_each(self).collect()?;
        let leads = func!(|(row, leader): (usize, u32)| (leader as usize == row
            || leader >= NO_ROW)
            .then_some(row as u32));
        let mut rows = leaders.iter().enumerate().filter_map(leads).collect()?;
        if rows.len() <= FEW_ROWS {
            return Ok((leaders, rows));
        }
        // SAFETY: the rows are distinct, and positions of the leaders.
        unsafe {
            let [sampled, followers] = self.lead_those_with(NO_ROW, &rows, &mut leaders)?;
            if 16 * followers >= sampled {
                self.lead_those_with(NO_ROW + 1, &rows, &mut leaders)?;
            }
        }
        rows = leaders.iter().enumerate().filter_map(leads).collect()?;
        Ok((leaders, rows))
    }

    /// Gives leaders to those of `rows` that have this `mark` for one. Returns their number, and how many follow another.
    ///
    /// # Safety
    ///
    /// The rows are distinct, and there is a leader for each row of the column.
    #[inline]
    unsafe fn lead_those_with(
        &self,
        mark: u32,
        rows: &DeviceVec<u32>,
        leaders: &mut DeviceVec<u32>,
    ) -> Result<[usize; 2]> {
        // SAFETY: the caller's promise. Each row reads and writes only its own leader.
        unsafe {
            let (read, cells) =
                (Unchecked::<u32>::new(leaders.region()), Writer::<u32>::new(leaders.region()));
            let marked =
                rows.iter().filter(func!(|row: u32| read[row as usize] == mark)).collect()?;
            let note = func!(|row: usize, leader: u32| cells.write(row, leader));
            RowTable::new(
                self,
                (marked.iter().map(func!(|row: u32| row as usize)), marked.len()),
                false,
                note,
            )?;
            let read = Unchecked::<u32>::new(leaders.region());
            Ok([
                marked.len(),
                marked.iter().filter(func!(|row: u32| read[row as usize] != row)).count()?,
            ])
        }
    }

    /// For each row, the index of the first row of `dictionary` that equals it, if there is one.
    ///
    /// With the dictionary of another column's [`encode`](Self::encode), those are codes on which the two can be joined.
    /// But it may be any column. Needs 8 bytes for each of its rows, and waits. Rows of over 1 KiB are copied and sorted.
    ///
    /// ```
    /// # use warpline::{Nullable, prelude::*};
    /// let queue = Queue::global()?;
    /// let found = queue.upload_strings(["be", "or"])?.positions_in(&queue.upload_strings(["to", "be"])?)?;
    /// assert_eq!(found.to_vec()?, [Some(1), None].map(Nullable::from));
    /// # Ok::<(), warpline::Error>(())
    /// ```
    #[inline]
    pub fn positions_in(&self, dictionary: &Self) -> Result<DeviceVec<Nullable<u32>>> {
        self.queue().check_device(dictionary.queue())?;
        self.queue().rehearsed(|| {
            let table = RowTable::of_every(dictionary, 1)?;
            let found = table.find_each(self);
            let or_null = func!(|row: u32| Nullable::from((row < NO_ROW).then_some(row)));
            let mut positions = found.map(or_null).collect()?;
            drop(table);
            if has_long(dictionary.lens())? && has_long(self.lens())? {
                self.find_long_rows(dictionary, &mut positions)?;
            }
            Ok(positions)
        })
    }

    /// Sorts the long rows of both together. The sort is stable, so equal rows start with the dictionary's first.
    #[inline]
    fn find_long_rows(
        &self,
        dictionary: &Self,
        positions: &mut DeviceVec<Nullable<u32>>,
    ) -> Result<()> {
        let long_rows = |strings: &Self| {
            let if_long = func!(|(row, len): (usize, usize)| (len > PIECE_BYTES).then_some(row));
            strings.lens().enumerate().filter_map(if_long).collect()
        };
        let (theirs, ours) = (long_rows(dictionary)?, long_rows(self)?);
        let both = dictionary.gather(theirs.iter())?.concat(&self.gather(ours.iter())?)?;
        let Sorted { rows, is_new } = both.all_sorted()?;
        let own_start = func!(|(place, is_new): (usize, bool)| if is_new { place } else { 0 });
        let starts = is_new.iter().enumerate().map(own_start);
        let starts = starts.inclusive_scan(func!(|a: usize, b: usize| a.max(b)))?;
        // SAFETY: `ours` are distinct rows, and each is sorted once.
        let positions = unsafe { Writer::<Nullable<u32>>::new(positions.region()) };
        rows.iter().zip(starts.iter()).for_each(func!(|(row, start): (u32, usize)| {
            let own = ours.get((row as usize).wrapping_sub(theirs.len()));
            let first = rows.get(start).and_then(|first| theirs.get(*first as usize));
            if let (Some(own), Some(first)) = (own, first) {
                positions.write(*own, Nullable::from(Some(*first as u32)));
            }
        }))
    }
}
