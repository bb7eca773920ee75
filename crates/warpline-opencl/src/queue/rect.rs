//! Copies of 2D and 3D boxes. `size` is the box's width, height and depth, in elements.

use crate::{Buffer, Event, Layout, Pod, Queue, Result, sys};

impl Queue {
    /// Reads a box of `size` elements, which has its own layout on each side. Waits.
    pub fn read_rect<T: Pod>(
        &self,
        (buffer, from): (&Buffer<T>, Layout),
        (host, to): (&mut [T], Layout),
        size: [usize; 3],
    ) -> Result<()> {
        let (a, b) = (from.place::<T>(size, buffer.len())?, to.place::<T>(size, host.len())?);
        // SAFETY: the box lies within both sides, and the read blocks.
        #[rustfmt::skip]
        let event = self.submit(&[&buffer.memory().usage], |l| unsafe {
            sys::clEnqueueReadBufferRect(
                self.as_raw(), buffer.as_raw(), sys::CL_TRUE, a.origin.as_ptr(), b.origin.as_ptr(),
                a.size.as_ptr(), a.row, a.slice, b.row, b.slice, host.as_mut_ptr().cast(),
                l.count, l.list, l.event,
            )
        });
        event?.wait()
    }

    /// Writes a box of `size` elements, which has its own layout on each side. Waits.
    pub fn write_rect<T: Pod>(
        &self,
        (buffer, to): (&mut Buffer<T>, Layout),
        (host, from): (&[T], Layout),
        size: [usize; 3],
    ) -> Result<()> {
        let (a, b) = (to.place::<T>(size, buffer.len())?, from.place::<T>(size, host.len())?);
        // SAFETY: the box lies within both sides, and the write blocks.
        #[rustfmt::skip]
        let event = self.submit(&[&buffer.memory().usage], |l| unsafe {
            sys::clEnqueueWriteBufferRect(
                self.as_raw(), buffer.as_raw(), sys::CL_TRUE, a.origin.as_ptr(), b.origin.as_ptr(),
                a.size.as_ptr(), a.row, a.slice, b.row, b.slice, host.as_ptr().cast(),
                l.count, l.list, l.event,
            )
        });
        event?.wait()
    }

    /// Copies a box of `size` elements, which has its own layout on each side.
    pub fn copy_rect<T: Pod>(
        &self,
        (source, from): (&Buffer<T>, Layout),
        (target, to): (&mut Buffer<T>, Layout),
        size: [usize; 3],
    ) -> Result<Event> {
        let (a, b) = (from.place::<T>(size, source.len())?, to.place::<T>(size, target.len())?);
        // SAFETY: the box lies within both buffers.
        #[rustfmt::skip]
        let command = |l: super::Links| unsafe {
            sys::clEnqueueCopyBufferRect(
                self.as_raw(), source.as_raw(), target.as_raw(), a.origin.as_ptr(),
                b.origin.as_ptr(), a.size.as_ptr(), a.row, a.slice, b.row, b.slice,
                l.count, l.list, l.event,
            )
        };
        self.submit(&[&source.memory().usage, &target.memory().usage], command)
    }
}
