//! Events: waiting for commands, timing them and gating them.

use std::ffi::c_void;
use std::pin::Pin;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::task::{self, Poll, Waker};
use std::time::Duration;

use crate::callback::{self, lock};
use crate::exit::USER_EVENTS;
use crate::handle::{self, Handle};
use crate::{Context, Error, Queue, Result, Status, sys};

/// How far a command has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// It is in its queue.
    Queued,
    /// It has gone to the device.
    Submitted,
    /// The device is running it.
    Running,
    /// It is done.
    Complete,
}

const STAGES: [(Stage, u32); 4] = [
    (Stage::Queued, sys::CL_QUEUED),
    (Stage::Submitted, sys::CL_SUBMITTED),
    (Stage::Running, sys::CL_RUNNING),
    (Stage::Complete, sys::CL_COMPLETE),
];

codes! {
    /// The kind of command behind an event.
    CommandKind {
        NDRANGE_KERNEL = CL_COMMAND_NDRANGE_KERNEL,
        NATIVE_KERNEL = CL_COMMAND_NATIVE_KERNEL,
        READ_BUFFER = CL_COMMAND_READ_BUFFER,
        WRITE_BUFFER = CL_COMMAND_WRITE_BUFFER,
        COPY_BUFFER = CL_COMMAND_COPY_BUFFER,
        COPY_BUFFER_RECT = CL_COMMAND_COPY_BUFFER_RECT,
        FILL_BUFFER = CL_COMMAND_FILL_BUFFER,
        COPY_IMAGE = CL_COMMAND_COPY_IMAGE,
        COPY_IMAGE_TO_BUFFER = CL_COMMAND_COPY_IMAGE_TO_BUFFER,
        COPY_BUFFER_TO_IMAGE = CL_COMMAND_COPY_BUFFER_TO_IMAGE,
        FILL_IMAGE = CL_COMMAND_FILL_IMAGE,
        MAP_BUFFER = CL_COMMAND_MAP_BUFFER,
        UNMAP_MEM_OBJECT = CL_COMMAND_UNMAP_MEM_OBJECT,
        MIGRATE_MEM_OBJECTS = CL_COMMAND_MIGRATE_MEM_OBJECTS,
        MARKER = CL_COMMAND_MARKER,
        BARRIER = CL_COMMAND_BARRIER,
        USER = CL_COMMAND_USER,
        SVM_MEMCPY = CL_COMMAND_SVM_MEMCPY,
        SVM_MEMFILL = CL_COMMAND_SVM_MEMFILL,
    }
}

/// When a command reached each stage, in nanoseconds on the device's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// It entered the queue.
    pub queued: u64,
    /// It went to the device.
    pub submitted: u64,
    /// It began to run.
    pub started: u64,
    /// It ended.
    pub ended: u64,
}

impl Profile {
    /// How long the command ran.
    pub fn duration(&self) -> Duration {
        Duration::from_nanos(self.ended.saturating_sub(self.started))
    }
}

/// The progress of one command. Wait for it, or `.await` it on any executor.
///
/// A call that returns an event has flushed its queue, so the event ends without further calls.
#[derive(Clone, Debug)]
pub struct Event(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    handle: Handle<handle::Event>,
    context: Context,
    queue: Option<Queue>,
}

identity!(Event);

pub(crate) fn outcome(code: i32) -> Result<()> {
    // PoCL gives -1 to a command whose wait list failed. It does not mean a missing device.
    let status = match code {
        -1 => Status::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
        _ => Status::from_code(code.min(0)),
    };
    status.check("a queued command")
}

impl Event {
    /// Blocks until the command ends. If it failed, the error has the command's own status.
    pub fn wait(&self) -> Result<()> {
        let waited = self.block();
        outcome(self.code()?).and(waited)
    }

    fn block(&self) -> Result<()> {
        // SAFETY: the list is one live event.
        unsafe { sys::clWaitForEvents(1, &self.as_raw()) }
    }

    /// Blocks until all of the events end, and then returns the first failure.
    pub fn wait_all<'a>(events: impl IntoIterator<Item = &'a Self>) -> Result<()> {
        let outcomes: Vec<_> = events.into_iter().map(Self::wait).collect();
        outcomes.into_iter().collect()
    }

    /// Whether the command is done, or its failure. Does not wait.
    pub fn is_complete(&self) -> Result<bool> {
        Ok(self.stage()? == Stage::Complete)
    }

    /// How far the command has come, or its failure. Does not wait.
    pub fn stage(&self) -> Result<Stage> {
        let code = self.code()?;
        outcome(code)?;
        if code == 0 {
            // Intel's runtime calls a failed command complete, and tells only those who wait.
            self.block()?;
        }
        Ok(STAGES.iter().find(|row| row.1 as i32 == code).map_or(Stage::Queued, |row| row.0))
    }

    fn code(&self) -> Result<i32> {
        query!(clGetEventInfo(self.as_raw(), sys::CL_EVENT_COMMAND_EXECUTION_STATUS))
    }

    /// Whether the command is known to have completed or failed.
    pub(crate) fn has_ended(&self) -> bool {
        self.code().is_ok_and(|code| code <= 0)
    }

    /// Calls `callback` once, when the command completes or fails.
    ///
    /// Callbacks take turns on one thread of this crate's, which also wakes futures. They may make
    /// any call, but a slow one holds the others up. A panic ends only that callback.
    pub fn on_complete(&self, callback: impl FnOnce(Result<()>) + Send + 'static) -> Result<()> {
        self.on_stage(Stage::Complete, callback)
    }

    /// As [`on_complete`](Self::on_complete), for when the command reaches or passes `stage`.
    pub fn on_stage(
        &self,
        stage: Stage,
        callback: impl FnOnce(Result<()>) + Send + 'static,
    ) -> Result<()> {
        extern "system" fn notify(_: *mut c_void, code: i32, key: *mut c_void) {
            callback::fire(key, code);
        }
        // OpenCL has no callback for a stage that every command has reached.
        let when = STAGES[stage as usize].1 as i32;
        callback::register(Some(self.clone()), Box::new(callback), |key| {
            if stage == Stage::Queued {
                callback::fire(key, 0);
                return Ok(());
            }
            // SAFETY: the event is live, and `notify` accepts any key.
            unsafe { sys::clSetEventCallback(self.as_raw(), when, Some(notify), key) }
        })
    }

    /// The times of a completed command of a queue with [`PROFILING`](crate::QueueProperties).
    pub fn profile(&self) -> Result<Profile> {
        let time = |name| query!(clGetEventProfilingInfo(self.as_raw(), name));
        Ok(Profile {
            queued: time(sys::CL_PROFILING_COMMAND_QUEUED)?,
            submitted: time(sys::CL_PROFILING_COMMAND_SUBMIT)?,
            started: time(sys::CL_PROFILING_COMMAND_START)?,
            ended: time(sys::CL_PROFILING_COMMAND_END)?,
        })
    }

    queries! { clGetEventInfo;
        /// The kind of command.
        command: CommandKind = CL_EVENT_COMMAND_TYPE;
    }

    /// The command's queue. A user event has none.
    pub fn queue(&self) -> Option<&Queue> {
        self.0.queue.as_ref()
    }

    /// The event's context.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    raw_query!(clGetEventInfo);

    /// The `cl_event`.
    pub fn as_raw(&self) -> *mut c_void {
        self.0.handle.raw()
    }

    /// Wraps a `cl_event` and retains it, so the caller keeps its own reference. Flushes its queue.
    ///
    /// # Safety
    /// `raw` must be a live event, and its queue must be live too.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the event and its queue, and it keeps its context alive.
        let (handle, context, queue) = unsafe {
            let handle = Handle::retain(raw)?;
            let context = Context::from_raw(query!(clGetEventInfo(raw, sys::CL_EVENT_CONTEXT))?)?;
            let queue: *mut c_void = query!(clGetEventInfo(raw, sys::CL_EVENT_COMMAND_QUEUE))?;
            (handle, context, (!queue.is_null()).then(|| Queue::from_raw(queue)).transpose()?)
        };
        queue.iter().try_for_each(Queue::flush)?;
        Ok(Self::wrap(handle, context, queue))
    }

    pub(crate) fn wrap(
        handle: Handle<handle::Event>,
        context: Context,
        queue: Option<Queue>,
    ) -> Self {
        Self(Arc::new(Shared { handle, context, queue }))
    }
}

impl IntoFuture for Event {
    type Output = Result<()>;
    type IntoFuture = EventFuture;

    fn into_future(self) -> EventFuture {
        EventFuture { event: self, signal: None }
    }
}

/// The future of an [`Event`]. Dropping it does not cancel the command.
#[derive(Debug)]
#[must_use = "futures do nothing unless polled"]
pub struct EventFuture {
    event: Event,
    signal: Option<Arc<Mutex<Signal>>>,
}

#[derive(Debug)]
enum Signal {
    Waiting(Waker),
    Ended(Result<()>),
}

impl Future for EventFuture {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Result<()>> {
        if self.event.is_complete()? {
            return Poll::Ready(Ok(()));
        }
        if let Some(signal) = &self.signal {
            match &mut *lock(signal) {
                Signal::Waiting(waker) => waker.clone_from(task.waker()),
                Signal::Ended(outcome) => return Poll::Ready(outcome.clone()),
            }
            return Poll::Pending;
        }
        let signal = Arc::new(Mutex::new(Signal::Waiting(task.waker().clone())));
        self.signal = Some(signal.clone());
        self.event.on_complete(move |outcome| {
            let before = std::mem::replace(&mut *lock(&signal), Signal::Ended(outcome));
            if let Signal::Waiting(waker) = before {
                waker.wake();
            }
        })?;
        Poll::Pending
    }
}

/// An event that the host ends, to hold commands back until then.
///
/// Dropping it unended fails it, so that nothing waits for ever.
#[derive(Debug)]
pub struct UserEvent(Event);

impl UserEvent {
    /// An event that has not ended.
    pub fn new(context: &Context) -> Result<Self> {
        // SAFETY: the context is live, and the new event comes with one reference.
        let handle = unsafe { Handle::new(sys::clCreateUserEvent(context.as_raw())?) }?;
        USER_EVENTS.fetch_add(1, SeqCst);
        Ok(Self(Event::wrap(handle, context.clone(), None)))
    }

    /// The event, for [`Queue::after`].
    pub fn event(&self) -> &Event {
        &self.0
    }

    /// Lets the commands that wait for it run.
    pub fn complete(self) -> Result<()> {
        self.end(Status::SUCCESS)
    }

    /// Fails it with a negative status, and with it the commands that wait for it.
    pub fn fail(self, status: Status) -> Result<()> {
        if status.code() >= 0 {
            return Err(Error::invalid(format!("{status:?} is not a failure")));
        }
        self.end(status)
    }

    fn end(&self, status: Status) -> Result<()> {
        // SAFETY: this is a live user event.
        let end = || unsafe { sys::clSetUserEventStatus(self.0.as_raw(), status.code()) };
        if status.code() < 0 { crate::queue::failing(end) } else { end() }
    }
}

impl Drop for UserEvent {
    fn drop(&mut self) {
        if !self.0.has_ended() {
            let _ = self.end(Status::INVALID_EVENT);
        }
        USER_EVENTS.fetch_sub(1, SeqCst);
    }
}
