//! Copies of 2D and 3D boxes. `size` is the box's width, height and depth, in elements.

use crate::{Buffer, Event, HostMemory, Layout, Pending, Pod, Queue, Result, sys};

impl Queue {
    /// Reads a box of `size` elements, which has its own layout on each side. Waits.
    pub fn read_rect<T: Pod>(
        &self,
        source: (&Buffer<T>, Layout),
        target: (&mut [T], Layout),
        size: [usize; 3],
    ) -> Result<()> {
        // SAFETY: the read blocks, so it ends within the borrow.
        unsafe { self.start_read_rect(source, target, size, true) }?.wait()
    }

    /// Writes a box of `size` elements, which has its own layout on each side. Waits.
    pub fn write_rect<T: Pod>(
        &self,
        target: (&mut Buffer<T>, Layout),
        source: (&[T], Layout),
        size: [usize; 3],
    ) -> Result<()> {
        // SAFETY: the write blocks, so it has read the host's side within the borrow.
        unsafe { self.start_write_rect(target, source, size, true) }?.wait()
    }

    /// Starts a [`read_rect`](Self::read_rect). Does not wait.
    pub fn read_rect_async<T: Pod, H: HostMemory<T>>(
        &self,
        source: (&Buffer<T>, Layout),
        (mut host, to): (H, Layout),
        size: [usize; 3],
    ) -> Result<Pending<H>> {
        // SAFETY: the elements stay put, and `Pending` keeps them until the event has ended.
        let event = unsafe { self.start_read_rect(source, (&mut host, to), size, false) }?;
        Ok(Pending::owned(event, host))
    }

    /// Starts a [`write_rect`](Self::write_rect). Does not wait.
    pub fn write_rect_async<T: Pod, H: HostMemory<T>>(
        &self,
        target: (&mut Buffer<T>, Layout),
        (host, from): (H, Layout),
        size: [usize; 3],
    ) -> Result<Pending<H>> {
        // SAFETY: the elements stay put, and `Pending` keeps them until the event has ended.
        let event = unsafe { self.start_write_rect(target, (&host, from), size, false) }?;
        Ok(Pending::owned(event, host))
    }

    /// # Safety
    /// Unless `blocking`, `host` must stay alive and unused until the event has ended.
    unsafe fn start_read_rect<T: Pod>(
        &self,
        (buffer, from): (&Buffer<T>, Layout),
        (host, to): (&mut [T], Layout),
        size: [usize; 3],
        blocking: bool,
    ) -> Result<Event> {
        let (a, b) = (from.place::<T>(size, buffer.len())?, to.place::<T>(size, host.len())?);
        // SAFETY: the box lies within both sides, and the caller keeps `host` alive.
        #[rustfmt::skip]
        let command = |l: super::Links| unsafe {
            sys::clEnqueueReadBufferRect(
                self.as_raw(), buffer.as_raw(), blocking.into(), a.origin.as_ptr(),
                b.origin.as_ptr(), a.size.as_ptr(), a.row, a.slice, b.row, b.slice,
                host.as_mut_ptr().cast(), l.count, l.list, l.event,
            )
        };
        self.submit(&[&buffer.memory().usage], command)
    }

    /// # Safety
    /// Unless `blocking`, `host` must stay alive and unchanged until the event has ended.
    unsafe fn start_write_rect<T: Pod>(
        &self,
        (buffer, to): (&mut Buffer<T>, Layout),
        (host, from): (&[T], Layout),
        size: [usize; 3],
        blocking: bool,
    ) -> Result<Event> {
        let (a, b) = (to.place::<T>(size, buffer.len())?, from.place::<T>(size, host.len())?);
        // SAFETY: the box lies within both sides, and the caller keeps `host` alive.
        #[rustfmt::skip]
        let command = |l: super::Links| unsafe {
            sys::clEnqueueWriteBufferRect(
                self.as_raw(), buffer.as_raw(), blocking.into(), a.origin.as_ptr(),
                b.origin.as_ptr(), a.size.as_ptr(), a.row, a.slice, b.row, b.slice,
                host.as_ptr().cast(), l.count, l.list, l.event,
            )
        };
        self.submit(&[&buffer.memory().usage], command)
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
