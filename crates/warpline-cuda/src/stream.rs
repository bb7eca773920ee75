//! Ordered queues of work.

use std::ffi::c_void;
use std::sync::Arc;

use crate::resource::Resource;
use crate::{Context, Event, Result, Status, sys};

/// A queue of work that runs in order. Clones share the queue.
///
/// Dropping the last clone does not wait: queued work still runs.
#[derive(Clone, Debug)]
pub struct Stream(Arc<Resource>);

/// How [`Stream::with_options`] makes a stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StreamOptions {
    /// Lower numbers run first. It is clamped to the context's range.
    pub priority: i32,
    /// Whether the stream and the legacy default stream wait for each other.
    pub blocking: bool,
}

impl StreamOptions {
    /// Sets the priority.
    #[must_use]
    pub fn priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// Ties the stream to the legacy default stream.
    #[must_use]
    pub fn blocking(self) -> Self {
        Self { blocking: true, ..self }
    }
}

impl Stream {
    /// A stream that is independent of the default stream.
    pub fn new(context: &Context) -> Result<Self> {
        let flags = sys::CU_STREAM_NON_BLOCKING;
        // SAFETY: the call writes a new stream, which nothing else owns.
        unsafe { Ok(Self::from_raw(context, context.ask(|api, s| api.cuStreamCreate(s, flags))?)) }
    }

    /// A stream with a priority, or one tied to the default stream.
    pub fn with_options(context: &Context, options: StreamOptions) -> Result<Self> {
        let flags = if options.blocking { 0 } else { sys::CU_STREAM_NON_BLOCKING };
        // SAFETY: the call writes a new stream, which nothing else owns.
        unsafe {
            let raw =
                context.ask(|api, s| api.cuStreamCreateWithPriority(s, flags, options.priority));
            Ok(Self::from_raw(context, raw?))
        }
    }

    /// The legacy default stream, which waits for every blocking stream, and they for it.
    pub fn legacy(context: &Context) -> Self {
        Self(Arc::new(Resource::borrowed(context, 1)))
    }

    /// The default stream of whichever thread makes each call.
    pub fn per_thread(context: &Context) -> Self {
        Self(Arc::new(Resource::borrowed(context, 2)))
    }

    /// Takes over a `CUstream` or `cudaStream_t`, and destroys it after its last use.
    ///
    /// # Safety
    /// `raw` is a live stream of `context`, and nothing else destroys it.
    pub unsafe fn from_raw(context: &Context, raw: *mut c_void) -> Self {
        // SAFETY: the caller gives up the stream, which the driver frees after its work.
        Self(Arc::new(unsafe {
            Resource::owned(context, raw as u64, |api, raw| api.cuStreamDestroy_v2(raw as _))
        }))
    }

    /// Uses another library's stream, and never destroys it.
    ///
    /// # Safety
    /// `raw` is a stream of `context` that outlives the result and its clones.
    pub unsafe fn borrow_raw(context: &Context, raw: *mut c_void) -> Self {
        Self(Arc::new(Resource::borrowed(context, raw as u64)))
    }

    /// The `CUstream`, which is also a `cudaStream_t`, valid while this handle lives.
    #[inline]
    pub fn as_raw(&self) -> *mut c_void {
        self.0.handle()
    }

    /// The context that owns the stream.
    #[inline]
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// The priority and blocking that the driver gave the stream.
    pub fn options(&self) -> Result<StreamOptions> {
        let (context, raw) = (self.context(), self.as_raw());
        // SAFETY: the stream is live, and the call writes one integer.
        let priority = context.ask(|api, out| unsafe { api.cuStreamGetPriority(raw, out) })?;
        // SAFETY: as above.
        let flags = context.ask(|api, out| unsafe { api.cuStreamGetFlags(raw, out) })?;
        Ok(StreamOptions { priority, blocking: flags & sys::CU_STREAM_NON_BLOCKING == 0 })
    }

    /// Waits for the work queued so far, and reports a failure of any of it.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is live.
        self.context().call(|api| unsafe { api.cuStreamSynchronize(self.as_raw()) })
    }

    /// Whether the work queued so far has finished. It does not wait.
    pub fn is_complete(&self) -> Result<bool> {
        // SAFETY: the stream is live.
        is_ready(self.context().call(|api| unsafe { api.cuStreamQuery(self.as_raw()) }))
    }

    /// A new event, without timing, that completes with the work queued so far.
    pub fn record(&self) -> Result<Event> {
        let event = Event::new(self.context())?;
        event.record(self)?;
        Ok(event)
    }

    /// Makes later work wait for `event`, which may be another context's. The host does not wait.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        // SAFETY: both handles are live.
        self.context()
            .call(|api| unsafe { api.cuStreamWaitEvent(self.as_raw(), event.as_raw(), 0) })
    }
}

/// Reads the outcome of a query, for which "not ready" is an answer.
pub(crate) fn is_ready(outcome: Result<()>) -> Result<bool> {
    match outcome {
        Err(error) if error.status() == Some(Status::NOT_READY) => Ok(false),
        outcome => outcome.map(|()| true),
    }
}
