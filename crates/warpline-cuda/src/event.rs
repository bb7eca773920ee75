//! Marks in a stream.

use std::ffi::c_void;
use std::sync::Arc;
use std::time::Duration;

use crate::resource::Resource;
use crate::stream::is_ready;
use crate::{Context, Error, Result, Stream, sys};

/// A point in a stream that can be polled, waited for, timed or `.await`ed. Clones share it.
///
/// An event that was never recorded counts as complete.
#[derive(Clone, Debug)]
pub struct Event(Arc<Resource>);

/// How [`Event::with_options`] makes an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EventOptions {
    timing: bool,
    flags: u32,
}

impl EventOptions {
    /// The event notes the time, for [`Event::elapsed_since`].
    #[must_use]
    pub fn timing(self) -> Self {
        Self { timing: true, ..self }
    }

    /// A thread that waits for the event sleeps, where it would otherwise spin.
    #[must_use]
    pub fn sleeping(self) -> Self {
        Self { flags: self.flags | sys::CU_EVENT_BLOCKING_SYNC, ..self }
    }

    /// The event can be exported to another process. It cannot have timing as well.
    #[must_use]
    pub fn interprocess(self) -> Self {
        Self { flags: self.flags | sys::CU_EVENT_INTERPROCESS, ..self }
    }
}

impl Event {
    /// An event without timing, which is the cheapest kind.
    pub fn new(context: &Context) -> Result<Self> {
        Self::with_options(context, EventOptions::default())
    }

    /// An event with timing.
    pub fn timed(context: &Context) -> Result<Self> {
        Self::with_options(context, EventOptions::default().timing())
    }

    /// An event of any kind.
    pub fn with_options(context: &Context, options: EventOptions) -> Result<Self> {
        if options.timing && options.flags & sys::CU_EVENT_INTERPROCESS != 0 {
            return Err(Error::invalid("an interprocess event cannot have timing"));
        }
        let flags = options.flags | if options.timing { 0 } else { sys::CU_EVENT_DISABLE_TIMING };
        // SAFETY: the call writes a new event, which nothing else owns.
        unsafe { Ok(Self::from_raw(context, context.ask(|api, e| api.cuEventCreate(e, flags))?)) }
    }

    /// Takes over a `CUevent` or `cudaEvent_t`, and destroys it after its last use.
    ///
    /// # Safety
    /// `raw` is a live event of `context`, and nothing else destroys it.
    pub unsafe fn from_raw(context: &Context, raw: *mut c_void) -> Self {
        // SAFETY: the caller gives up the event, which the driver frees once it completes.
        Self(Arc::new(unsafe {
            Resource::owned(context, raw as u64, |api, raw| api.cuEventDestroy_v2(raw as _))
        }))
    }

    /// Uses another library's event, and never destroys it.
    ///
    /// # Safety
    /// `raw` is an event of `context` that outlives the result, its clones and its futures.
    pub unsafe fn borrow_raw(context: &Context, raw: *mut c_void) -> Self {
        Self(Arc::new(Resource::borrowed(context, raw as u64)))
    }

    /// The `CUevent`, valid while this handle lives.
    #[inline]
    pub fn as_raw(&self) -> *mut c_void {
        self.0.handle()
    }

    /// The context that owns the event.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// Moves the event to the present end of `stream`. It does not wait.
    pub fn record(&self, stream: &Stream) -> Result<()> {
        stream.context().must_own("the event", self.context())?;
        // SAFETY: both handles are live.
        self.context().call(|api| unsafe { api.cuEventRecord(self.as_raw(), stream.as_raw()) })
    }

    /// Waits until the work before the event has finished.
    pub fn wait(&self) -> Result<()> {
        // SAFETY: the event is live.
        self.context().call(|api| unsafe { api.cuEventSynchronize(self.as_raw()) })
    }

    /// Whether the work before the event has finished. It does not wait.
    pub fn is_complete(&self) -> Result<bool> {
        // SAFETY: the event is live.
        is_ready(self.context().call(|api| unsafe { api.cuEventQuery(self.as_raw()) }))
    }

    /// Waits for both events, which need timing, and gives the time from `start` to this one.
    /// It is zero if `start` came later.
    pub fn elapsed_since(&self, start: &Event) -> Result<Duration> {
        start.wait()?;
        self.wait()?;
        let milliseconds = self
            .context()
            // SAFETY: both events are live, and the call writes one float.
            .ask(|api, out| unsafe { api.cuEventElapsedTime(out, start.as_raw(), self.as_raw()) })
            .map_err(|error| error.about("timing two events, which must be timed and recorded"))?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }
}
