//! Checks the offsets of segments on their device, so that a segmented call needs no wait to be safe.

use std::any::TypeId;
use std::sync::Arc;

use rayon::prelude::*;

use super::shared::new_unit;
use super::tuning::{COUNT_THREADS, MAP_LANES};
use crate::runtime::{Bindings, Buffer, Entry, Fault, Program, Region, Session};
use crate::{DeviceSlice, DeviceVec, Error, ErrorKind, Queue, Result};

pub(super) const SEARCH: &str = include_str!("search.h");

/// Zeros, among which the check sets one for each position that starts a segment.
#[derive(Clone, Copy)]
pub(super) enum Marks<'a> {
    None,
    Bits(Region<'a>),
    Bytes(Region<'a>),
}

/// One or more offsets, which should rise from 0 to `len`.
#[derive(Clone, Copy)]
pub(crate) struct Offsets<'a> {
    pub(super) region: Region<'a>,
    pub(super) len: usize,
}

impl<'a> Offsets<'a> {
    /// The offsets of `len` elements on `queue`.
    pub(crate) fn new(offsets: &'a DeviceSlice<usize>, queue: &Queue, len: usize) -> Result<Self> {
        queue.check_device(offsets.queue())?;
        if offsets.is_empty() {
            let message =
                format!("offsets must rise from 0 to the length, {len}, but there are none");
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        Ok(Self { region: offsets.region(), len })
    }

    pub(crate) fn segments(self) -> usize {
        self.region.len - 1
    }

    /// For each position, whether a segment starts there. Bad offsets are a fault, and mark any.
    pub(crate) fn starts(self, queue: &Queue) -> Result<DeviceVec<bool>> {
        let starts = queue.zeros::<bool>(self.len)?;
        queue.with_inputs(Bindings::new().region(self.region), || match queue.session() {
            Some(mut session) => {
                let program = Self::program(&session)?;
                self.launch_check(&mut session, &program, Marks::Bytes(starts.region()))?;
                session.finish()
            }
            // SAFETY: all memory is on the host, and the vector is new and has each position.
            None => unsafe {
                for &offset in self.on_host(queue)?.iter().filter(|&&offset| offset < self.len) {
                    starts.region().host_ptr::<bool>().add(offset).write(true);
                }
                Ok(())
            },
        })?;
        Ok(starts)
    }

    /// The offsets, if they are good. If not, that also fails the batch of `queue`.
    ///
    /// # Safety
    ///
    /// They are on the host.
    pub(super) unsafe fn on_host(self, queue: &Queue) -> Result<&'a [usize]> {
        // SAFETY: the caller's promise, and the region is that of a borrowed slice.
        let offsets: &[usize] =
            unsafe { std::slice::from_raw_parts(self.region.host_ptr(), self.region.len) };
        let falls = || offsets.par_windows(2).with_min_len(1 << 14).position_first(|w| w[1] < w[0]);
        let wrong = match offsets[0] {
            0 => falls().map(|before| before + 1),
            _ => Some(0),
        };
        let Some(index) =
            wrong.or((offsets[self.segments()] != self.len).then_some(self.segments()))
        else {
            return Ok(offsets);
        };
        let error = Fault::Offsets { index: index as u64, offset: offsets[index] as u64 }.into();
        queue.fail_batch(&error);
        Err(error)
    }

    pub(super) fn program(session: &Session<'_>) -> Result<Arc<Program>> {
        session.program(TypeId::of::<Offsets<'static>>(), &|profile| {
            let (mut unit, lanes) = (new_unit(profile), MAP_LANES.lanes(profile));
            (unit.can_fault, unit.may_overlap) = (true, true);
            unit.define("LANES", lanes);
            unit.append(include_str!("offsets.cl"));
            let entry = Entry { name: "check_offsets", lanes, tile: lanes, local_bytes: 0 };
            unit.into_blueprint(profile, vec![entry])
        })
    }

    /// Queues the check. Returns its verdict: a `u32` that is zero if the offsets are good.
    pub(super) fn launch_check(
        self,
        session: &mut Session<'_>,
        program: &Program,
        marks: Marks<'_>,
    ) -> Result<Buffer> {
        let verdict = session.scratch(1, 4)?;
        // SAFETY: the buffer is new, and holds only an integer.
        unsafe { verdict.region(1).fill_bytes(0, 4) }?;
        self.launch_check_into(session, program, marks, &verdict).map(|()| verdict)
    }

    /// The same, for a verdict that is the first word of a buffer, and zero so far.
    pub(super) fn launch_check_into(
        self,
        session: &mut Session<'_>,
        program: &Program,
        marks: Marks<'_>,
        verdict: &Buffer,
    ) -> Result<()> {
        let (kind, marks) = match marks {
            Marks::None => (0, self.region),
            Marks::Bits(marks) => (1, marks),
            Marks::Bytes(marks) => (2, marks),
        };
        let (profile, lanes) = (session.profile(), program.entries()[0].lanes);
        let most_groups = 8 * profile.units * COUNT_THREADS.groups(profile, lanes);
        let groups = self.region.len.div_ceil(lanes).min(most_groups);
        let mut args = Bindings::new();
        args.region(self.region).region(marks).buffer(verdict).size(self.len).word(kind);
        // SAFETY: the kernel reads only the offsets, and marks only positions below `len`.
        unsafe { session.launch(program, 0, groups, &args, &Bindings::default()) }
    }
}
