//! An ordered line of work on one device.

pub(super) mod allocator;
pub(super) mod batch;
pub(super) mod bindings;
pub(super) mod buffer;
pub(super) mod completion;
pub(super) mod dispatch;
mod first_calls;
pub(super) mod pool;
pub(super) mod tasks;
pub(super) mod workspace;

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use self::allocator::Allocator;
use self::dispatch::Dispatch;
use self::pool::{MemoryUsage, Pool};
use self::workspace::Workspace;
use crate::runtime::backend::Stream;
use crate::runtime::backend::host_rows::Backup;
use crate::runtime::common::fork::{self, ParentsOwn};
use crate::runtime::common::lock;
use crate::runtime::common::reclaim::{Cache, reclaiming};
use crate::runtime::compiler::Compiler;
use crate::runtime::device::Device;
use crate::{Error, ErrorKind, Result};

/// Runs work on one device, in the order of the calls, and owns the memory for it.
///
/// Clones are the same queue, and any thread may use one. On a GPU most calls only queue their work.
/// A call waits when it returns a value to the host, and also when its closure can fail by indexing
/// or dividing, so that the error goes to the caller who caused it. A [`batch`](Self::batch) makes one
/// wait of those. The host back end does each call's work before it returns.
///
/// A call may read vectors of another queue on the same device, and the two then wait for each other
/// there, while the host goes on. Vectors of another device are a `WrongDevice` error.
#[derive(Clone)]
pub struct Queue(Arc<ParentsOwn<Inner>>);

struct Inner {
    device: Device,
    /// `None` on the host.
    accelerator: Option<Accelerator>,
    pool: Arc<Pool>,
}

pub(super) struct Accelerator {
    pub(super) compiler: Arc<Compiler>,
    pub(super) stream: Arc<dyn Stream>,
    /// Whether the queue made it, and so sees the waits for it.
    has_own_stream: bool,
    workspace: Mutex<Workspace>,
    pub(super) times_kernels: AtomicBool,
    pub(super) backup: Backup,
}

impl Accelerator {
    fn new(compiler: Arc<Compiler>, stream: Arc<dyn Stream>, has_own_stream: bool) -> Result<Self> {
        let workspace = Mutex::new(reclaiming(|| Workspace::new(&stream))?);
        let (times_kernels, backup) = Default::default();
        Ok(Self { compiler, stream, has_own_stream, workspace, times_kernels, backup })
    }
}

impl Queue {
    /// A new queue on `device`, with a memory pool of its own.
    pub fn new(device: &Device) -> Result<Self> {
        let Some(compiler) = device.open()? else { return Ok(Self::assemble(device, None, None)) };
        let stream = reclaiming(|| compiler.driver().new_stream())?;
        Ok(Self::assemble(device, Some(Accelerator::new(compiler, stream, true)?), None))
    }

    /// A queue on another library's stream.
    #[cfg(any(feature = "cuda", feature = "opencl"))]
    pub(super) fn on_stream(
        device: &Device,
        compiler: Arc<Compiler>,
        stream: Arc<dyn Stream>,
    ) -> Result<Self> {
        Ok(Self::assemble(device, Some(Accelerator::new(compiler, stream, false)?), None))
    }

    /// A new queue on the same device and CUDA stream, which has no pool. It takes each vector and all scratch from
    /// `allocator`, and gives them back when they are dropped, without a wait. So it holds no memory beside another
    /// library's. Through OpenCL the error is `Unsupported`.
    ///
    /// ```
    /// use warpline::{Allocator, Loan, prelude::*};
    ///
    /// struct Heap;
    ///
    /// // SAFETY: each loan owns a new allocation of the host, which is as large.
    /// unsafe impl Allocator for Heap {
    ///     fn allocate(&self, bytes: usize) -> Result<Loan, Box<dyn std::error::Error + Send + Sync>> {
    ///         let mut memory = Vec::<u8>::new();
    ///         memory.try_reserve_exact(bytes)?;
    ///         Ok(Loan::new(memory.as_mut_ptr().expose_provenance() as u64, memory))
    ///     }
    /// }
    ///
    /// let queue = Queue::new(&Device::find("host")?)?.with_allocator(Heap)?;
    /// assert_eq!(queue.range(0..1000).collect()?.len(), 1000);
    /// assert_eq!(queue.memory_usage().cached, 0);
    /// # Ok::<(), warpline::Error>(())
    /// ```
    pub fn with_allocator(&self, allocator: impl Allocator) -> Result<Self> {
        fork::check()?;
        let device = self.device();
        if self.stream().is_some_and(|stream| !stream.has_addresses()) {
            let message = format!("{device} has no addresses that an allocator could lend");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let twin =
            |own: &Accelerator| Accelerator::new(own.compiler.clone(), own.stream.clone(), false);
        let accelerator = self.accelerator().map(twin).transpose()?;
        Ok(Self::assemble(device, accelerator, Some(Box::new(allocator))))
    }

    fn assemble(
        device: &Device,
        accelerator: Option<Accelerator>,
        allocator: Option<Box<dyn Allocator>>,
    ) -> Self {
        let pool = Pool::new(device, accelerator.as_ref().map(|a| a.stream.clone()), allocator);
        Self(Arc::new(ParentsOwn::new(Inner { device: device.clone(), accelerator, pool })))
    }

    /// The process's shared queue, on [`Device::best`].
    pub fn global() -> Result<Self> {
        static GLOBAL: Mutex<Option<Queue>> = Mutex::new(None);
        fork::check()?;
        fork::WATCH.start();
        let mut global = lock(&GLOBAL);
        match &*global {
            Some(queue) => Ok(queue.clone()),
            None => Ok(global.insert(Self::new(&Device::best()?)?).clone()),
        }
    }

    /// The device that does the work.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// Waits until all queued work has ended.
    pub fn wait(&self) -> Result<()> {
        self.answer_by_wait();
        self.wait_because("a call of wait")
    }

    pub(super) fn wait_because(&self, cause: &'static str) -> Result<()> {
        fork::check()?;
        self.answer();
        let settled = self.settle(cause);
        settled.and(self.stream().map_or(Ok(()), Stream::wait))
    }

    /// What `warpline doctor` reports of the driver and of the kernels' assumptions. Not part of the API.
    #[doc(hidden)]
    pub fn description(&self) -> Vec<(&'static str, String)> {
        let Some(Accelerator { compiler, .. }) = self.accelerator() else { return Vec::new() };
        let driver = compiler.driver().compiler_identity().into();
        vec![("driver", driver), ("profile", compiler.profile().to_string())]
    }

    /// Has each later kernel report its time, as a `tracing` event of the target `warpline::kernel`,
    /// or stops that. Each launch then waits. The host back end has no kernels.
    pub fn time_kernels(&self, enabled: bool) {
        if let Some(accelerator) = self.accelerator() {
            accelerator.times_kernels.store(enabled, Ordering::Relaxed);
        }
    }

    /// How much memory the queue's pool holds.
    pub fn memory_usage(&self) -> MemoryUsage {
        self.own_pool().map(Pool::usage).unwrap_or_default()
    }

    /// Limits the pool's memory, in use and cached together, to `bytes`. `None` lifts the limit.
    /// A call that would pass it returns `OutOfMemory`. Waits if it has to free cached memory, as does
    /// dropping a vector while more than the limit is in use.
    pub fn set_memory_limit(&self, bytes: Option<usize>) {
        self.own_pool().inspect(|pool| pool.set_limit(bytes));
    }

    pub(crate) fn has_memory_limit(&self) -> bool {
        self.own_pool().is_some_and(Pool::has_limit)
    }

    /// The bytes that a call can hope for. Other queues and processes may have taken them.
    pub(crate) fn room(&self) -> usize {
        let device = self.device().description();
        // A device with no memory of its own must leave the host a copy of its data.
        let thirds = if device.is_discrete { 3 } else { 2 };
        self.own_pool().map_or(0, Pool::headroom).min(device.max_allocation / 3 * thirds)
    }

    /// Returns the pool's cached memory to the driver or the system. Waits if there is any.
    ///
    /// The device also unloads the kernels of C text that was made at run time, and CUDA frees what it has
    /// reserved for large stacks. Either waits for all of the device's queues.
    pub fn trim_memory(&self) {
        if fork::is_child() {
            return;
        }
        if let Some(accelerator) = &self.0.accelerator {
            lock(&accelerator.workspace).release_board(&self.0.pool);
            accelerator.backup.release();
            accelerator.compiler.release();
        }
        self.0.pool.trim();
    }

    pub(super) fn pool(&self) -> &Pool {
        &self.0.pool
    }

    /// `None` in a forked child, where the pool may be locked for good.
    fn own_pool(&self) -> Option<&Pool> {
        (!fork::is_child()).then(|| self.pool())
    }

    pub(super) fn accelerator(&self) -> Option<&Accelerator> {
        self.0.accelerator.as_ref()
    }

    pub(super) fn stream(&self) -> Option<&dyn Stream> {
        self.0.accelerator.as_ref().map(|accelerator| &*accelerator.stream)
    }

    /// Starts one primitive's launches. `None` means that this is the host.
    pub(crate) fn dispatch(&self) -> Option<Dispatch<'_>> {
        self.0.accelerator.as_ref().map(|accelerator| Dispatch::new(self, accelerator))
    }

    pub(crate) fn check_device(&self, other: &Self) -> Result<()> {
        let (here, there) = (self.device(), other.device());
        if here == there {
            return Ok(());
        }
        let there = match here.id() == there.id() {
            true => "another context of that device".into(),
            false => there.to_string(),
        };
        let message = format!("a call on {here} was given data on {there}: use `copy_to` first");
        Err(Error::new(ErrorKind::WrongDevice, message))
    }
}

/// Queues are equal when one is a clone of the other.
impl PartialEq for Queue {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Queue {}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Queue").field(self.device()).finish()
    }
}
