//! Contexts, and the gate through which every call on one passes.

mod settings;

use std::ffi::c_void;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, Weak};

pub use settings::{CachePreference, Limit, PrimaryState, Scheduling};

use crate::driver::api;
use crate::future::lock;
use crate::sys::{self, Api, answer};
use crate::{Device, Error, ErrorKind, Result, callback};

/// A process's share of one GPU: it owns memory, modules, streams and events.
///
/// No call depends on the thread's current context. Each makes its own current, and puts back
/// the one that another library had there. Clones are cheap, and each object keeps its context
/// alive.
#[derive(Clone)]
pub struct Context(Arc<Inner>);

struct Inner {
    api: &'static Api,
    raw: usize,
    device: Device,
    origin: Origin,
    fault: OnceLock<Error>,
}

/// Handles to one primary context share their state, so that all of them learn of a fault.
static PRIMARIES: Mutex<Vec<(Device, Weak<Inner>)>> = Mutex::new(Vec::new());

#[derive(Clone, Copy, Debug, PartialEq)]
enum Origin {
    Primary,
    Created,
    Borrowed,
}

/// The device's memory, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryInfo {
    /// What no process has taken.
    pub free: usize,
    /// All of it.
    pub total: usize,
}

impl Context {
    /// The device's primary context, which the runtime API and its libraries also use.
    pub fn primary(device: &Device) -> Result<Self> {
        let api = api()?;
        let mut live = lock(&PRIMARIES);
        live.retain(|(_, inner)| inner.strong_count() > 0);
        let mut known = live.iter().filter(|(owner, _)| owner == device);
        if let Some(inner) = known.find_map(|(_, inner)| inner.upgrade()) {
            return Ok(Self(inner));
        }
        // SAFETY: the call writes one handle, which `Inner` releases once.
        let raw = answer(|out| unsafe { api.cuDevicePrimaryCtxRetain(out, device.as_raw()) })?;
        let context = Self::wrap(api, raw, *device, Origin::Primary);
        live.push((*device, Arc::downgrade(&context.0)));
        Ok(context)
    }

    /// Takes over a `CUcontext` from `cuCtxCreate`, and destroys it after its last use.
    ///
    /// # Safety
    /// `raw` is a live context of `device`, not a primary one, and nothing else destroys it.
    pub unsafe fn from_raw(device: &Device, raw: *mut c_void) -> Result<Self> {
        Ok(Self::wrap(api()?, raw, *device, Origin::Created))
    }

    /// Uses another library's `CUcontext`, and never destroys it.
    ///
    /// # Safety
    /// `raw` is a context of `device` that outlives the result and all that is made from it.
    pub unsafe fn borrow_raw(device: &Device, raw: *mut c_void) -> Result<Self> {
        Ok(Self::wrap(api()?, raw, *device, Origin::Borrowed))
    }

    /// Borrows the context that is current on this thread, if one is.
    ///
    /// # Safety
    /// That context outlives the result and all that is made from it.
    pub unsafe fn borrow_current() -> Result<Option<Self>> {
        let api = api()?;
        // SAFETY: the call writes one handle.
        let raw = answer(|out| unsafe { api.cuCtxGetCurrent(out) })?;
        if raw.is_null() {
            return Ok(None);
        }
        // SAFETY: the call writes one handle.
        let device = answer(|out| unsafe { api.cuCtxGetDevice(out) })?;
        Ok(Some(Self::wrap(api, raw, Device::from_raw(device), Origin::Borrowed)))
    }

    fn wrap(api: &'static Api, raw: sys::CUcontext, device: Device, origin: Origin) -> Self {
        Self(Arc::new(Inner { api, raw: raw as usize, device, origin, fault: OnceLock::new() }))
    }

    /// The `CUcontext`, valid while this handle lives.
    #[inline]
    pub fn as_raw(&self) -> *mut c_void {
        self.0.raw as sys::CUcontext
    }

    /// The GPU that this context is on.
    pub fn device(&self) -> Device {
        self.0.device
    }

    /// Waits for all work in the context, and reports a failure of any of it.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the call has no arguments.
        self.call(|api| unsafe { api.cuCtxSynchronize() })
    }

    /// How much of the device's memory is free.
    pub fn memory_info(&self) -> Result<MemoryInfo> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: the call writes two sizes.
        self.call(|api| unsafe { api.cuMemGetInfo_v2(&mut free, &mut total) })?;
        Ok(MemoryInfo { free, total })
    }

    /// The error that ended this context, if a call has met one. This does not ask the driver.
    pub fn fault(&self) -> Option<&Error> {
        self.0.fault.get()
    }

    /// Runs `work` with this context current on the thread, for calls into other CUDA libraries.
    pub fn with_current<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        self.call(|_| Ok(work()))
    }

    /// Runs driver calls in this context, unless it is lost.
    #[inline]
    pub(crate) fn call<T>(&self, work: impl FnOnce(&'static Api) -> Result<T>) -> Result<T> {
        if let Some(fault) = self.fault() {
            return Err(fault.clone().about("an earlier fault ended this context"));
        }
        self.call_even_if_lost(work)
    }

    /// Runs a driver call that answers through a pointer.
    #[inline]
    pub(crate) fn ask<T: Default>(
        &self,
        work: impl FnOnce(&'static Api, *mut T) -> Result<()>,
    ) -> Result<T> {
        self.call(|api| answer(|out| work(api, out)))
    }

    #[inline]
    pub(crate) fn call_even_if_lost<T>(
        &self,
        work: impl FnOnce(&'static Api) -> Result<T>,
    ) -> Result<T> {
        self.enter().and_then(|_entered| work(self.0.api)).inspect_err(|error| self.note(error))
    }

    #[cold]
    fn note(&self, error: &Error) {
        if !error.context_survives() {
            self.0.fault.get_or_init(|| error.clone());
        }
    }

    /// The driver is asked each time, since any library may change the thread's context.
    #[inline]
    fn enter(&self) -> Result<Option<Pushed>> {
        callback::refuse_inside()?;
        let api = self.0.api;
        // SAFETY: the call writes one handle.
        let current = answer(|out| unsafe { api.cuCtxGetCurrent(out) })?;
        if current == self.as_raw() {
            Ok(None)
        } else if current.is_null() && self.is_default() {
            // SAFETY: the context is live. A primary context's handle is never freed, so it can
            // stay current, which makes the next call cheap.
            unsafe { api.cuCtxSetCurrent(self.as_raw()) }.map(|()| None)
        } else {
            // SAFETY: the context is live, and `Pushed` takes it off again.
            unsafe { api.cuCtxPushCurrent_v2(self.as_raw()) }.map(|()| Some(Pushed(api)))
        }
    }

    /// Whether CUDA's runtime takes this context on a thread that has none. Leaving any other one
    /// current would move the runtime's work to its GPU.
    fn is_default(&self) -> bool {
        self.0.origin == Origin::Primary && self.0.device.ordinal() == 0
    }

    /// Refuses `what` unless its context, `other`, is this one.
    #[inline]
    pub(crate) fn must_own(&self, what: &str, other: &Context) -> Result<()> {
        if self == other {
            return Ok(());
        }
        let message = format!("{what} belongs to {other:?}, but is used in {self:?}");
        Err(Error::new(ErrorKind::WrongContext, message))
    }
}

struct Pushed(&'static Api);

impl Drop for Pushed {
    fn drop(&mut self) {
        // SAFETY: this undoes the push that made `self`, on the same thread.
        let _ = answer(|out| unsafe { self.0.cuCtxPopCurrent_v2(out) });
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        let Self { api, raw, device, origin, .. } = *self;
        callback::outside(move || {
            // SAFETY: every object of the context holds a handle, so none is left. Once the
            // driver has shut down, these calls only return a status.
            let _ = unsafe {
                match origin {
                    Origin::Primary => api.cuDevicePrimaryCtxRelease_v2(device.as_raw()),
                    Origin::Created => api.cuCtxDestroy_v2(raw as sys::CUcontext),
                    Origin::Borrowed => Ok(()),
                }
            };
        });
    }
}

impl PartialEq for Context {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.raw == other.0.raw
    }
}

impl Eq for Context {}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Context({:#x} on device {})", self.0.raw, self.0.device.ordinal())
    }
}
