//! Queues, and the order of their commands.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

use crate::handle::{self, Handle};
use crate::info::list_ptr;
use crate::memory::Usage;
use crate::{Context, Device, Event, Result, sys};

mod bytes;
mod exit;
mod launch;
mod on_device;
mod rect;
mod transfer;

pub(crate) use exit::guard_main_thread;
pub use launch::Grid;
pub use on_device::DeviceQueue;
pub(crate) use transfer::{host_zeros, pattern};

flags! {
    /// The modes of a queue.
    QueueProperties {
        /// Commands are ordered only by [`Queue::after`] and [`Queue::barrier`].
        OUT_OF_ORDER = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
        /// Events have a [`profile`](Event::profile).
        PROFILING = CL_QUEUE_PROFILING_ENABLE,
    }
}

/// A line of commands for one device. Clones refer to the same queue.
///
/// A call that returns an [`Event`] does not wait. Offsets and lengths count elements, but for the
/// `_bytes` calls. Commands on different queues are not ordered unless [`after`](Self::after) says
/// so; if two such commands conflict, the elements get unspecified values.
#[derive(Clone, Debug)]
pub struct Queue {
    shared: Arc<Shared>,
    after: Vec<Event>,
}

#[derive(Debug)]
struct Shared {
    handle: Handle<handle::Queue>,
    context: Context,
    device: Device,
}

impl Drop for Shared {
    fn drop(&mut self) {
        if self.context.is_pocl() {
            exit::mark_tail(self);
        }
    }
}

identity!(Queue);

/// The last three arguments of every command: what it waits for, and where its event goes.
#[derive(Clone, Copy)]
pub(crate) struct Links {
    pub count: u32,
    pub list: *const *mut c_void,
    pub event: *mut *mut c_void,
}

impl Queue {
    /// A queue that runs its commands in order.
    pub fn new(context: &Context, device: &Device) -> Result<Self> {
        Self::with_properties(context, device, QueueProperties::NONE)
    }

    /// A queue with these modes.
    pub fn with_properties(
        context: &Context,
        device: &Device,
        properties: QueueProperties,
    ) -> Result<Self> {
        context.has_device(device)?;
        // SAFETY: the device is in the context, and the new queue comes with one reference.
        let handle = unsafe {
            Handle::new(sys::clCreateCommandQueue(context.as_raw(), device.as_raw(), properties.0)?)
        }?;
        Ok(Self::wrap(handle, context.clone(), device.clone()))
    }

    fn wrap(handle: Handle<handle::Queue>, context: Context, device: Device) -> Self {
        let shared = Arc::new(Shared { handle, context, device });
        if shared.context.is_pocl() {
            exit::watch(&shared);
        }
        Self { shared, after: Vec::new() }
    }

    /// A handle to the same queue, whose commands also wait for `events`.
    ///
    /// ```
    /// # use warpline_opencl::{Buffer, Queue, Result};
    /// # fn f(first: &Queue, second: &Queue, mut buffer: Buffer<u32>) -> Result<()> {
    /// let filled = first.fill(&mut buffer, .., 7)?;
    /// let sevens = second.after([&filled]).to_vec(&buffer)?;
    /// # Ok(()) }
    /// ```
    #[must_use]
    pub fn after<'a>(&self, events: impl IntoIterator<Item = &'a Event>) -> Self {
        let mut queue = self.clone();
        queue.after.extend(events.into_iter().cloned());
        queue
    }

    /// The same queue with no wait list.
    pub(crate) fn plain(&self) -> Self {
        Self { shared: self.shared.clone(), after: Vec::new() }
    }

    /// Sends the queued commands to the device. Does not wait.
    pub fn flush(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { sys::clFlush(self.as_raw()) }
    }

    /// Waits for all queued commands.
    pub fn finish(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { sys::clFinish(self.as_raw()) }
    }

    /// An event that completes with the events given to [`after`](Self::after), or with all earlier
    /// commands if there are none.
    pub fn marker(&self) -> Result<Event> {
        self.submit(&[], |links| self.mark(links))
    }

    /// A [`marker`](Self::marker) that also holds back all later commands.
    pub fn barrier(&self) -> Result<Event> {
        // SAFETY: the queue and the links are live.
        self.submit(&[], |l| unsafe {
            sys::clEnqueueBarrierWithWaitList(self.as_raw(), l.count, l.list, l.event)
        })
    }

    /// Stands in for a command with nothing to do, which OpenCL would refuse.
    pub(crate) fn mark(&self, l: Links) -> Result<()> {
        if l.event.is_null() && l.count == 0 {
            return Ok(());
        }
        // SAFETY: the queue and the links are live.
        unsafe { sys::clEnqueueMarkerWithWaitList(self.as_raw(), l.count, l.list, l.event) }
    }

    /// Queues a command, with its event stored at `event` unless that is null.
    fn link(
        &self,
        event: *mut *mut c_void,
        command: impl FnOnce(Links) -> Result<()>,
    ) -> Result<()> {
        guard_main_thread();
        let mut list = Vec::new();
        for earlier in &self.after {
            self.context().owns(earlier.context().as_raw(), "event")?;
            // PoCL would wait for ever on an event that has already failed.
            earlier.stage()?;
            list.push(earlier.as_raw());
        }
        command(Links { count: list.len() as u32, list: list_ptr(&list), event })
    }

    /// Queues a command that uses `memories`, and flushes.
    pub(crate) fn submit(
        &self,
        memories: &[&Usage],
        command: impl FnOnce(Links) -> Result<()>,
    ) -> Result<Event> {
        let mut claims = Vec::new();
        for usage in memories {
            self.context().owns(usage.context.as_raw(), "memory")?;
            claims.push(usage.claim()?);
        }
        let mut raw = null_mut();
        self.link(&mut raw, command)?;
        // SAFETY: the command stored a new event, with one reference.
        let handle = unsafe { Handle::new(raw) }?;
        let event = Event::wrap(handle, self.context().clone(), Some(self.plain()));
        claims.iter().for_each(|claim| claim.0.record(&event));
        // The command is queued, so the caller must get its event. A broken queue shows there.
        let _ = self.flush();
        Ok(event)
    }

    /// The queue's context.
    pub fn context(&self) -> &Context {
        &self.shared.context
    }

    /// The queue's device.
    pub fn device(&self) -> &Device {
        &self.shared.device
    }

    queries! { clGetCommandQueueInfo;
        /// The queue's modes.
        properties: QueueProperties = CL_QUEUE_PROPERTIES;
    }

    raw_query!(clGetCommandQueueInfo);

    /// The `cl_command_queue`.
    pub fn as_raw(&self) -> *mut c_void {
        self.shared.handle.raw()
    }

    /// Wraps a `cl_command_queue` and retains it, so the caller keeps its own reference.
    ///
    /// # Safety
    /// `raw` must be a live host queue of OpenCL 1.2 or later.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        let owner = |name| query!(clGetCommandQueueInfo(raw, name));
        // SAFETY: the caller vouches for the queue, which keeps its context and device alive.
        unsafe {
            let handle = Handle::retain(raw)?;
            let context = Context::from_raw(owner(sys::CL_QUEUE_CONTEXT)?)?;
            Ok(Self::wrap(handle, context, Device::from_raw(owner(sys::CL_QUEUE_DEVICE)?)?))
        }
    }
}
