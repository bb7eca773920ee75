//! A context's scheduling, limits, peers and profiling.

use std::ops::RangeInclusive;

use super::{Context, PRIMARIES};
use crate::driver::api;
use crate::future::lock;
use crate::sys::{self, answer};
use crate::{Device, Error, Result};

/// What a host thread does while it waits for the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum Scheduling {
    /// Spins, unless there are more contexts than cores.
    #[default]
    Auto = sys::CU_CTX_SCHED_AUTO,
    /// Spins, for the least delay.
    Spin = sys::CU_CTX_SCHED_SPIN,
    /// Spins, but lets other threads run.
    Yield = sys::CU_CTX_SCHED_YIELD,
    /// Sleeps.
    Sleep = sys::CU_CTX_SCHED_BLOCKING_SYNC,
}

impl Scheduling {
    fn from_flags(flags: u32) -> Self {
        let known = [Self::Spin, Self::Yield, Self::Sleep];
        known.into_iter().find(|&s| s as u32 == flags & sys::CU_CTX_SCHED_MASK).unwrap_or_default()
    }
}

/// A resource of a context that can be resized.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum Limit {
    /// Bytes of stack for each thread.
    Stack = sys::CU_LIMIT_STACK_SIZE,
    /// Bytes of `printf` output between waits. Set it before a kernel that prints has run.
    PrintfBuffer = sys::CU_LIMIT_PRINTF_FIFO_SIZE,
    /// Bytes for `malloc` in kernels. Set it before a kernel that allocates has run.
    Heap = sys::CU_LIMIT_MALLOC_HEAP_SIZE,
    /// Launches from kernels that may be pending.
    PendingLaunches = sys::CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT,
    /// Bytes that the L2 cache fetches at once, as a hint.
    L2FetchGranularity = sys::CU_LIMIT_MAX_L2_FETCH_GRANULARITY,
    /// Bytes of L2 cache for lines that persist.
    PersistingL2 = sys::CU_LIMIT_PERSISTING_L2_CACHE_SIZE,
}

/// A hint on how to divide on-chip memory between shared memory and the L1 cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum CachePreference {
    /// The driver chooses.
    #[default]
    None = sys::CU_FUNC_CACHE_PREFER_NONE,
    /// More shared memory.
    Shared = sys::CU_FUNC_CACHE_PREFER_SHARED,
    /// More cache.
    L1 = sys::CU_FUNC_CACHE_PREFER_L1,
    /// Half each.
    Equal = sys::CU_FUNC_CACHE_PREFER_EQUAL,
}

/// The state of a device's primary context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PrimaryState {
    /// Whether any library in the process holds it.
    pub active: bool,
    /// How threads wait for it.
    pub scheduling: Scheduling,
}

impl Device {
    /// The state of the primary context. Asking does not start it.
    pub fn primary_state(&self) -> Result<PrimaryState> {
        let (mut flags, mut active) = (0, 0);
        // SAFETY: the call writes two integers.
        unsafe { api()?.cuDevicePrimaryCtxGetState(self.as_raw(), &mut flags, &mut active) }?;
        Ok(PrimaryState { active: active != 0, scheduling: Scheduling::from_flags(flags) })
    }

    /// Sets how threads wait for the primary context.
    pub fn set_primary_scheduling(&self, scheduling: Scheduling) -> Result<()> {
        // SAFETY: the call takes no pointer.
        unsafe { api()?.cuDevicePrimaryCtxSetFlags_v2(self.as_raw(), scheduling as u32) }
    }

    /// Destroys all that is in the primary context. It is refused while this crate holds a part.
    ///
    /// # Safety
    /// No other library, and no borrowed handle, goes on using what it had there.
    pub unsafe fn reset_primary(&self) -> Result<()> {
        let live = lock(&PRIMARIES);
        if live.iter().any(|(device, inner)| device == self && inner.strong_count() > 0) {
            return Err(Error::invalid("drop the context and all made from it before a reset"));
        }
        // SAFETY: the lock keeps new handles out, and the caller vouches for other libraries.
        unsafe { api()?.cuDevicePrimaryCtxReset_v2(self.as_raw()) }
    }
}

impl Context {
    /// A context that is shared with nothing. Most programs want [`primary`](Self::primary).
    pub fn new(device: &Device, scheduling: Scheduling) -> Result<Self> {
        let api = api()?;
        // SAFETY: the first call writes a new context and pushes it, which the last undoes.
        unsafe {
            let raw = answer(|out| api.cuCtxCreate_v2(out, scheduling as u32, device.as_raw()))?;
            let context = Self::from_raw(device, raw)?;
            answer(|out| api.cuCtxPopCurrent_v2(out)).map(|_| context)
        }
    }

    /// How threads wait for this context.
    pub fn scheduling(&self) -> Result<Scheduling> {
        // SAFETY: the call writes one integer.
        self.ask(|api, out| unsafe { api.cuCtxGetFlags(out) }).map(Scheduling::from_flags)
    }

    /// The present value of a limit.
    pub fn limit(&self, limit: Limit) -> Result<usize> {
        // SAFETY: the call writes one size.
        self.ask(|api, out| unsafe { api.cuCtxGetLimit(out, limit as u32) })
    }

    /// Sets a limit. The driver may round the value.
    pub fn set_limit(&self, limit: Limit, value: usize) -> Result<()> {
        // SAFETY: the call takes no pointer.
        self.call(|api| unsafe { api.cuCtxSetLimit(limit as u32, value) })
            .map_err(|error| error.about(format_args!("setting the limit {limit:?} to {value}")))
    }

    /// The hint for kernels that have none of their own.
    pub fn cache_preference(&self) -> Result<CachePreference> {
        // SAFETY: the call writes one integer.
        let code = self.ask(|api, out| unsafe { api.cuCtxGetCacheConfig(out) })?;
        let known = [CachePreference::Shared, CachePreference::L1, CachePreference::Equal];
        Ok(known.into_iter().find(|&known| known as u32 == code).unwrap_or_default())
    }

    /// Sets the hint for kernels that have none of their own.
    pub fn set_cache_preference(&self, preference: CachePreference) -> Result<()> {
        // SAFETY: the call takes no pointer.
        self.call(|api| unsafe { api.cuCtxSetCacheConfig(preference as u32) })
    }

    /// The priorities that streams can have, from the most urgent to the least.
    pub fn stream_priorities(&self) -> Result<RangeInclusive<i32>> {
        let (mut least, mut greatest) = (0, 0);
        // SAFETY: the call writes two integers.
        self.call(|api| unsafe { api.cuCtxGetStreamPriorityRange(&mut least, &mut greatest) })?;
        Ok(greatest..=least)
    }

    /// Lets this context's kernels use `peer`'s memory, but not the reverse.
    pub fn enable_peer_access(&self, peer: &Context) -> Result<()> {
        // SAFETY: both contexts are live.
        self.call(|api| unsafe { api.cuCtxEnablePeerAccess(peer.as_raw(), 0) })
    }

    /// Waits for this context's work, and takes away its access to `peer`'s memory.
    pub fn disable_peer_access(&self, peer: &Context) -> Result<()> {
        self.synchronize()?;
        // SAFETY: both contexts are live.
        self.call(|api| unsafe { api.cuCtxDisablePeerAccess(peer.as_raw()) })
    }

    /// Tells an attached profiler to start collecting. With none, or twice, it does nothing.
    pub fn start_profiler(&self) -> Result<()> {
        // SAFETY: the call has no arguments.
        self.call(|api| unsafe { api.cuProfilerStart() })
    }

    /// Tells an attached profiler to stop collecting. With none, or twice, it does nothing.
    pub fn stop_profiler(&self) -> Result<()> {
        // SAFETY: the call has no arguments.
        self.call(|api| unsafe { api.cuProfilerStop() })
    }
}
