//! Shares queues and buffers with hand-written OpenCL.

use std::any::Any;

use super::backend::opencl::OpenClStream;
use super::{DeviceSlice, Queue};
use crate::{Element, opencl};

impl Queue {
    /// The in-order command queue that runs this queue's work, or `None` on another back end.
    ///
    /// It is [strict](opencl::Queue::make_strict): once a command on it has failed, yours or the
    /// library's, each call that needs this queue returns a `Driver` error. Make a new queue then.
    pub fn opencl_queue(&self) -> Option<&opencl::Queue> {
        (self.stream()? as &dyn Any).downcast_ref().map(|stream: &OpenClStream| &stream.queue)
    }
}

impl<T: Element> DeviceSlice<T> {
    /// The buffer that holds the slice and the index of the slice's first element in it, or `None` on
    /// another back end. The index of a whole vector is 0. Pass them to a kernel on
    /// [`Queue::opencl_queue`].
    ///
    /// # Safety
    ///
    /// Use only the slice's part of the buffer, and only on that queue. Queue reads while the slice is
    /// borrowed, and writes, of valid elements, while nothing else can use it.
    pub unsafe fn opencl_buffer(&self) -> Option<(&opencl::Buffer<u8>, usize)> {
        let region = self.region();
        Some((region.buffer.memory().downcast()?, region.offset / size_of::<T>()))
    }
}
