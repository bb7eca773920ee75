//! Commands on images.

use crate::mapping::{READ_WRITE, unmap_object};
use crate::memory::fits;
use crate::queue::{Links, host_zeros};
use crate::{
    Buffer, Color, Error, Event, Image, Layout, Mapping, Pending, Pod, Queue, Region, Result, sys,
};

impl Queue {
    /// Reads a region into `host`, where it lies as `layout` says. Waits.
    pub fn read_image<P: Pod>(
        &self,
        (image, region): (&Image<P>, Region),
        (host, layout): (&mut [P], Layout),
    ) -> Result<()> {
        image.check(region)?;
        let at = layout.place::<P>(region.size, host.len())?;
        // SAFETY: the region lies within both sides, and the read blocks.
        #[rustfmt::skip]
        let command = |l: Links| unsafe {
            sys::clEnqueueReadImage(
                self.as_raw(), image.as_raw(), sys::CL_TRUE, region.origin.as_ptr(),
                region.size.as_ptr(), at.row, image.shape.slice_pitch(&at),
                host.as_mut_ptr().byte_add(at.start).cast(), l.count, l.list, l.event,
            )
        };
        self.submit(&[&image.memory.usage], command)?.wait()
    }

    /// All of the image's pixels, row after row. Waits.
    pub fn image_to_vec<P: Pod>(&self, image: &Image<P>) -> Result<Vec<P>> {
        let mut host = host_zeros(image.check(image.region())?)?;
        self.read_image((image, image.region()), (&mut host, Layout::PACKED)).map(|()| host)
    }

    /// Writes a region from `host`, where it lies as `layout` says. Waits.
    pub fn write_image<P: Pod>(
        &self,
        (image, region): (&mut Image<P>, Region),
        (host, layout): (&[P], Layout),
    ) -> Result<()> {
        image.check(region)?;
        let at = layout.place::<P>(region.size, host.len())?;
        // SAFETY: the region lies within both sides, and the write blocks.
        #[rustfmt::skip]
        let command = |l: Links| unsafe {
            sys::clEnqueueWriteImage(
                self.as_raw(), image.as_raw(), sys::CL_TRUE, region.origin.as_ptr(),
                region.size.as_ptr(), at.row, image.shape.slice_pitch(&at),
                host.as_ptr().byte_add(at.start).cast(), l.count, l.list, l.event,
            )
        };
        self.submit(&[&image.memory.usage], command)?.wait()
    }

    /// Copies a region to `origin` in an image of the same format.
    pub fn copy_image<P: Pod>(
        &self,
        (source, region): (&Image<P>, Region),
        (target, origin): (&mut Image<P>, [usize; 3]),
    ) -> Result<Event> {
        source.check(region)?;
        target.check(Region { origin, ..region })?;
        // SAFETY: the region lies within both images.
        #[rustfmt::skip]
        let command = |l: Links| unsafe {
            sys::clEnqueueCopyImage(
                self.as_raw(), source.as_raw(), target.as_raw(), region.origin.as_ptr(),
                origin.as_ptr(), region.size.as_ptr(), l.count, l.list, l.event,
            )
        };
        self.submit(&[&source.memory.usage, &target.memory.usage], command)
    }

    /// A new image with the same pixels. Waits.
    pub fn duplicate_image<P: Pod>(&self, image: &Image<P>) -> Result<Image<P>> {
        let flags = image.memory.flags()?.with_source(0);
        // SAFETY: the copy is returned only once all of it is written.
        let mut copy =
            unsafe { Image::create(self.context(), image.format, image.shape, flags, None) }?;
        self.copy_image((image, image.region()), (&mut copy, [0; 3]))?.wait().map(|()| copy)
    }

    /// Copies a region, row after row, to a buffer's elements from `offset` on.
    pub fn copy_image_to_buffer<P: Pod>(
        &self,
        (image, region): (&Image<P>, Region),
        (buffer, offset): (&mut Buffer<P>, usize),
    ) -> Result<Event> {
        fits(offset, image.check(region)?, buffer.len())?;
        // SAFETY: the region lies within both sides.
        #[rustfmt::skip]
        let command = |l: Links| unsafe {
            sys::clEnqueueCopyImageToBuffer(
                self.as_raw(), image.as_raw(), buffer.as_raw(), region.origin.as_ptr(),
                region.size.as_ptr(), offset * size_of::<P>(), l.count, l.list, l.event,
            )
        };
        self.submit(&[&image.memory.usage, &buffer.memory().usage], command)
    }

    /// Fills a region, row after row, with a buffer's elements from `offset` on.
    pub fn copy_buffer_to_image<P: Pod>(
        &self,
        (buffer, offset): (&Buffer<P>, usize),
        (image, region): (&mut Image<P>, Region),
    ) -> Result<Event> {
        fits(offset, image.check(region)?, buffer.len())?;
        // SAFETY: the region lies within both sides.
        #[rustfmt::skip]
        let command = |l: Links| unsafe {
            sys::clEnqueueCopyBufferToImage(
                self.as_raw(), buffer.as_raw(), image.as_raw(), offset * size_of::<P>(),
                region.origin.as_ptr(), region.size.as_ptr(), l.count, l.list, l.event,
            )
        };
        self.submit(&[&buffer.memory().usage, &image.memory.usage], command)
    }

    /// Paints a region one colour.
    pub fn fill_image<P: Pod>(
        &self,
        image: &mut Image<P>,
        region: Region,
        color: Color,
    ) -> Result<Event> {
        /// Drivers load the colour as one vector.
        #[repr(align(16))]
        struct Aligned([u32; 4]);

        image.check(region)?;
        let channel = image.format.channel;
        let mismatch =
            || Error::invalid(format!("{color:?} is not a colour for {channel:?} channels"));
        let color = Aligned(color.bits(channel).ok_or_else(mismatch)?);
        let (queue, raw, color) = (self.as_raw(), image.as_raw(), color.0.as_ptr().cast());
        let (origin, size) = (region.origin.as_ptr(), region.size.as_ptr());
        // SAFETY: the region lies within the image, and the driver copies the colour.
        self.submit(&[&image.memory.usage], |l| unsafe {
            sys::clEnqueueFillImage(queue, raw, color, origin, size, l.count, l.list, l.event)
        })
    }

    /// Maps a region for reading and writing. Waits, also for the image's commands on other queues.
    pub fn map_image<'a, P: Pod>(
        &self,
        image: &'a mut Image<P>,
        region: Region,
    ) -> Result<ImageMapping<'a, P>> {
        self.map_image_async(image, region)?.wait()
    }

    /// Starts a [`map_image`](Self::map_image). Does not wait, but dropping the result does.
    pub fn map_image_async<'a, P: Pod>(
        &self,
        image: &'a mut Image<P>,
        region: Region,
    ) -> Result<Pending<ImageMapping<'a, P>>> {
        image.check(region)?;
        let (raw, mut row, mut slice) = (image.as_raw(), 0, 0);
        // SAFETY: the region lies within the image.
        #[rustfmt::skip]
        let map = |l: Links| unsafe {
            sys::clEnqueueMapImage(
                self.as_raw(), raw, 0, READ_WRITE, region.origin.as_ptr(), region.size.as_ptr(),
                &mut row, &mut slice, l.count, l.list, l.event,
            )
            .map(|address| (address, region.size[0]))
        };
        // SAFETY: `map` maps at least the first row, and the image is borrowed for the lifetime.
        let (first_row, event) =
            unsafe { Mapping::start(self, &image.memory.usage, (raw, unmap_object), map) }?;
        if row % align_of::<P>() != 0 || slice % align_of::<P>() != 0 {
            return Err(Error::invalid("the mapped rows are not aligned for the pixels' type"));
        }
        Ok(Pending::borrowed(
            event,
            ImageMapping { first_row, size: region.size, pitches: [row, slice] },
        ))
    }
}

/// A region of an image that the host reads and writes by rows. See [`Mapping`].
#[derive(Debug)]
pub struct ImageMapping<'a, P: Pod> {
    first_row: Mapping<'a, P>,
    size: [usize; 3],
    pitches: [usize; 2],
}

impl<P: Pod> ImageMapping<'_, P> {
    /// Row `y` of slice `z` of the region, if it has one.
    pub fn row(&self, y: usize, z: usize) -> Option<&[P]> {
        // SAFETY: the row is mapped and aligned, and nothing else uses it while the mapping lasts.
        self.locate(y, z).map(|row| unsafe { &*row })
    }

    /// Row `y` of slice `z` of the region, if it has one.
    pub fn row_mut(&mut self, y: usize, z: usize) -> Option<&mut [P]> {
        // SAFETY: as in `row`, and the mapping is for writing too.
        self.locate(y, z).map(|row| unsafe { &mut *row })
    }

    /// How many bytes apart the rows and the slices start.
    pub fn pitches(&self) -> [usize; 2] {
        self.pitches
    }

    /// Gives the region back as dropping does, and reports a failure.
    pub fn unmap(self) -> Result<()> {
        self.first_row.unmap()
    }

    fn locate(&self, y: usize, z: usize) -> Option<*mut [P]> {
        (y < self.size[1] && z < self.size[2]).then(|| {
            let offset = y * self.pitches[0] + z * self.pitches[1];
            std::ptr::slice_from_raw_parts_mut(
                self.first_row.start_ptr().wrapping_byte_add(offset),
                self.size[0],
            )
        })
    }
}
