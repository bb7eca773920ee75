//! What the runtime asks of a driver. A new back end implements these three traits.

#[cfg(feature = "cuda")]
pub(super) mod cuda;
pub(super) mod description;
mod host;
pub(super) mod host_rows;
#[cfg(feature = "opencl")]
pub(super) mod opencl;
pub(super) mod profile;

use std::any::Any;
use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(super) use host::{HostBlock, host_capacity};

use self::profile::Profile;
use crate::runtime::common::Shared;
use crate::{Error, Result};

/// The most arguments that a kernel may take.
pub(super) const MAX_ARGS: usize = 120;

/// An upload of up to this much is set aside, so that it never waits for the stream.
pub(super) const SMALL_UPLOAD_BYTES: usize = 64 << 10;

/// Whether a program holds hand-written C, which is marked with its place. Only then are the
/// compiler's warnings of use to anyone.
pub(crate) fn has_users_text(source: &str) -> bool {
    source.contains("\n#line ")
}

/// One kernel of a program, and the shape of its groups.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) name: &'static str,
    pub(crate) lanes: usize,
    /// The positions that a group handles at a time.
    pub(crate) tile: usize,
    /// The size of its `LARGE_LOCAL` block, or 0.
    pub(crate) local_bytes: usize,
}

/// One allocation.
pub(super) enum Memory {
    Host(HostBlock),
    /// The host's memory, which someone else owns.
    Borrowed(Shared<u8>),
    /// Of a type that the allocating [`Stream`] knows.
    #[cfg_attr(not(any(feature = "cuda", feature = "opencl")), expect(dead_code))]
    Device(Box<dyn Any + Send + Sync>),
}

impl Memory {
    pub(super) fn host_ptr(&self) -> Option<*mut u8> {
        match self {
            Self::Host(block) => Some(block.as_ptr()),
            Self::Borrowed(start) => Some(start.0),
            Self::Device(_) => None,
        }
    }

    /// The back end's own handle.
    #[cfg(any(feature = "cuda", feature = "opencl"))]
    pub(super) fn downcast<T: 'static>(&self) -> Option<&T> {
        match self {
            Self::Host(_) | Self::Borrowed(_) => None,
            Self::Device(handle) => handle.downcast_ref(),
        }
    }
}

/// A byte of an allocation.
#[derive(Clone, Copy)]
#[cfg_attr(not(any(feature = "cuda", feature = "opencl")), expect(dead_code))]
pub(super) struct Place<'a> {
    pub(super) memory: &'a Memory,
    pub(super) offset: usize,
}

/// One argument of a launch.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "opencl"), allow(dead_code))]
pub(super) enum Arg<'a> {
    Value { start: *const u8, size: usize },
    Memory(&'a Memory),
}

/// A compiled program, as the disk cache keeps it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Binary {
    pub(super) code: Vec<u8>,
    /// The compiler's warnings.
    pub(super) log: String,
}

/// A loaded kernel, of a type that the back end's [`Stream`] knows. It may be dropped while its
/// launches are queued.
pub(super) type Kernel = Box<dyn Any + Send + Sync>;

/// Host memory that a device can copy to and from by itself.
pub(super) trait Pinned: Send + Sync {
    fn start(&self) -> *mut u8;
}

pub(super) type Arrival = Pin<Box<dyn Future<Output = Result<()>> + Send + Sync>>;

/// A point in a [`Stream`], which is reached when all earlier work has ended well.
pub(super) trait Mark: Any + Send + Sync {
    /// Does not wait.
    fn is_reached(&self) -> Result<bool>;

    fn arrival(&self) -> Arrival;
}

/// A device that was found, and may not work.
pub(super) trait Adapter: Send + Sync {
    fn open(&self) -> Result<Box<dyn Driver>>;

    /// The compiler, if it is no part of the driver.
    fn offline_compiler(&self) -> Result<Option<Arc<dyn OfflineCompiler>>> {
        Ok(None)
    }
}

/// Makes a device's binaries without calling its driver. It may be absent.
pub(super) trait OfflineCompiler: Send + Sync {
    /// As [`Driver::compiler_identity`]. It is known without loading the compiler.
    fn identity(&self) -> &str;

    /// Loads the compiler, and requires that it suits the device and its driver.
    fn load(&self) -> Result<()>;

    /// Whether it knows [`Level::Draft`]. It may load the compiler.
    fn has_drafts(&self) -> bool;

    fn compile(&self, source: &str, entries: &[Entry], level: Level) -> Result<Binary>;
}

/// How well a program is optimized.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Level {
    Draft,
    Final,
}

/// Stands for a device that could not be described.
impl Adapter for Error {
    fn open(&self) -> Result<Box<dyn Driver>> {
        Err(self.clone())
    }
}

/// An opened device, with its compiler.
pub(super) trait Driver: Any + Send + Sync {
    fn profile(&self) -> Profile;

    /// Everything but the source that decides what the compiler makes.
    fn compiler_identity(&self) -> &str;

    fn new_stream(&self) -> Result<Arc<dyn Stream>>;

    /// Compiles `source` and loads its `entries`. If `keep` is set, returns the binary too,
    /// whose code is empty if the driver gives none.
    fn build(&self, source: &str, entries: &[Entry], keep: bool) -> Result<(Vec<Kernel>, Binary)>;

    /// # Safety
    ///
    /// `binary` was made of `source`, under the same compiler identity, and is whole.
    unsafe fn load(&self, source: &str, binary: &Binary, entries: &[Entry]) -> Result<Vec<Kernel>>;

    /// The most lanes in a group of this kernel, which can be fewer than the device's.
    fn max_lanes(&self, _kernel: &Kernel) -> Result<usize> {
        Ok(usize::MAX)
    }

    /// Whether a launch of this kernel finds room for its stacks in what the driver always sets aside.
    fn has_small_stack(&self, _kernel: &Kernel) -> bool {
        true
    }

    /// How many programs stay loaded whose C text was made at run time.
    fn max_texts(&self) -> usize {
        256
    }

    /// Frees what the driver has set aside for the kernels that have run. It may wait for all streams.
    fn release_reserve(&self) {}
}

/// An in-order queue of the driver.
///
/// The `unsafe` calls require that every range lies inside its allocation and is not empty, that
/// allocations are of this device, and that they stay allocated until the work has ended.
pub(super) trait Stream: Any + Send + Sync {
    fn allocate(&self, bytes: usize) -> Result<Memory>;

    /// Whether its memory is known by CUDA's addresses, so that another library can lend some.
    fn has_addresses(&self) -> bool {
        false
    }

    /// Memory for small results, which is cheap to download.
    fn allocate_mailbox(&self, bytes: usize) -> Result<Memory>;

    /// A word of the host's memory that kernels can write, and the address by which they do.
    fn allocate_alarm(&self) -> Result<Option<(Box<dyn Pinned>, u64)>> {
        Ok(None)
    }

    fn wait(&self) -> Result<()>;

    /// Waits, and returns how long the work took that `enqueue` queues.
    fn time(&self, enqueue: &dyn Fn() -> Result<()>) -> Result<Duration> {
        self.wait()?;
        let began = Instant::now();
        enqueue().and(self.wait()).map(|()| began.elapsed())
    }

    /// Has read all of `from` when it returns, even with an error. Up to 64 KiB, it does not wait.
    unsafe fn upload(&self, from: *const u8, to: Place<'_>, bytes: usize) -> Result<()>;

    /// Waits, and never writes to `to` after it returns.
    unsafe fn download(&self, from: Place<'_>, to: *mut u8, bytes: usize) -> Result<()>;

    fn allocate_pinned(&self, bytes: usize) -> Result<Box<dyn Pinned>>;

    /// Does not wait, so the host's memory too must stay until the work has ended.
    unsafe fn start_upload(&self, from: *const u8, to: Place<'_>, bytes: usize) -> Result<()>;

    /// As `start_upload`. The bytes mean something only once a later mark is reached.
    unsafe fn start_download(&self, from: Place<'_>, to: *mut u8, bytes: usize) -> Result<()>;

    /// The present end of the stream.
    fn mark(&self) -> Result<Arc<dyn Mark>>;

    /// Waits for one of this stream's marks. Even with an error, the work before it is over.
    fn wait_until(&self, mark: &dyn Mark) -> Result<()>;

    /// Holds later work back until a mark of any of this device's streams. Does not wait.
    fn follow(&self, mark: &dyn Mark) -> Result<()>;

    unsafe fn copy(&self, from: Place<'_>, to: Place<'_>, bytes: usize) -> Result<()>;

    unsafe fn fill(&self, to: Place<'_>, byte: u8, bytes: usize) -> Result<()>;

    /// Also requires that `args` match the kernel's parameters, and that it stays within them.
    /// A kernel that `overlaps` begins with `follow_previous_kernel`, and so may be started early.
    unsafe fn launch(
        &self,
        kernel: &Kernel,
        entry: &Entry,
        groups: usize,
        args: &[Arg<'_>],
        overlaps: bool,
    ) -> Result<()>;
}
