//! Hooks for this repository's tests and tuning sweeps. They are not part of the API.

mod drafting;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock, RwLock};

pub use self::drafting::Drafting;
use crate::runtime::arrays::vec::DeviceVec;
use crate::runtime::backend::profile::{Profile, Traits};
use crate::runtime::backend::{
    Adapter, Arg, Binary, Driver, Entry, Kernel, Mark, Memory, OfflineCompiler, Pinned, Place,
    Stream,
};
pub use crate::runtime::compiler::saved_sources::parse_tuning;
use crate::runtime::device::Device;
use crate::runtime::device::imitation::{NO_UNROLLING, imitating_warps};
use crate::runtime::queue::Queue;
use crate::runtime::queue::buffer::Buffer;
use crate::{Error, ErrorKind, Result};

/// How a [`disguise`]d device differs from the real one.
#[derive(Clone, Debug, Default)]
pub struct Disguise {
    /// Gets the kernels of an unknown GPU, and this limit on a group's size.
    pub max_lanes: Option<usize>,
    /// Gets NVIDIA's kernels, whose warps are played by sub-groups. For Intel's OpenCL on a CPU.
    pub imitates_warps: bool,
    /// Gets the kernels of a GPU that has sub-groups of this width. For Intel's OpenCL on a CPU.
    pub sub_group: Option<usize>,
    /// Has no `f64`.
    pub lacks_f64: bool,
    /// Replace entries of the tuning table, by name.
    pub tuning: Vec<(String, usize)>,
    /// Counts down with each call to the driver. The call that takes it from 1 to 0 fails.
    pub calls_until_failure: Arc<AtomicUsize>,
    /// Makes that failure `OutOfMemory`, and not `Driver`.
    pub lacks_memory: bool,
    /// No kernel takes more lanes than this, whatever the device says.
    pub kernel_lanes: Option<usize>,
    /// Makes the injected failure `DeviceLost`, and every later call fail too. A download fails halfway.
    pub gets_lost: bool,
    /// How many programs stay loaded whose C text was made at run time.
    pub max_texts: Option<usize>,
    /// Goes before the text of each program.
    pub prelude: &'static str,
    /// A launch whose arguments take more bytes than this fails.
    pub parameter_bytes: Option<usize>,
    /// Counts what the driver is asked to do.
    pub counts: Arc<Counts>,
    /// A build takes this lock for reading.
    pub builds: Arc<RwLock<()>>,
    /// What it does with drafts.
    pub drafting: Drafting,
}

/// What a [`disguise`]d device has been asked to do.
#[derive(Debug, Default)]
pub struct Counts {
    /// Kernels that were launched.
    pub launches: AtomicUsize,
    /// Those that were drafts.
    pub draft_launches: AtomicUsize,
    /// Waits and downloads that had queued work before them.
    pub waits: AtomicUsize,
    /// Builds that have begun.
    pub builds: AtomicUsize,
    /// Drafts that an [imitated](Drafting::Imitated) compiler has made.
    pub drafts: AtomicUsize,
    /// The size of the last launch's groups.
    pub lanes: AtomicUsize,
    /// Kernels that are loaded.
    pub kernels: AtomicUsize,
    /// Set when the device [gets lost](Disguise::gets_lost). Clearing it brings the device back.
    pub is_lost: AtomicBool,
    is_busy: AtomicBool,
    identity: OnceLock<String>,
}

/// A device of its own that works through `device`. The host is returned as it is.
pub fn disguise(device: &Device, disguise: Disguise) -> Device {
    let mut description = device.description().clone();
    let Some(adapter) = description.adapter.take() else { return device.clone() };
    description.adapter = Some(Arc::new(Disguised(adapter, disguise)));
    Device::new(device.id().into(), description)
}

/// Whether the queue's device computes with `f64`.
pub fn has_f64(queue: &Queue) -> bool {
    queue.dispatch().is_none_or(|dispatch| dispatch.profile().has_f64)
}

/// The message of a call that needs an `f64` where there is none.
pub const NO_F64: &str = Profile::NO_F64;

/// The same for atomics of 64 bits.
pub const NO_WIDE_ATOMICS: &str = Profile::NO_WIDE_ATOMICS;

/// Leaves blocks of many sizes in the queue's pool, full of bytes that are no valid index.
pub fn poison_pool(queue: &Queue, largest: usize) -> Result<()> {
    let sizes = std::iter::successors(Some(256), |&bytes| Some(bytes + (bytes / 64).max(256)));
    let blocks =
        sizes.take_while(|&bytes| bytes <= largest).flat_map(|bytes| [bytes; 2]).map(|bytes| {
            let block = Buffer::new(queue, bytes, 1)?;
            // SAFETY: the block is new, and has no type.
            unsafe { block.region(block.capacity()).fill_bytes(0xEE, 1) }.map(|()| block)
        });
    blocks.collect::<Result<Vec<_>>>().map(drop)
}

/// A vector that holds whatever its memory held.
///
/// # Safety
///
/// The host does not read the elements.
pub unsafe fn unwritten(queue: &Queue, len: usize) -> Result<DeviceVec<u32>> {
    // SAFETY: the caller's promise.
    Ok(unsafe { DeviceVec::from_buffer(Buffer::new(queue, len, 4)?, len) })
}

struct Disguised<T>(T, Disguise);

impl<T> Disguised<T> {
    /// The real object, unless this call is the one to fail.
    fn real(&self, call: &str) -> Result<&T> {
        let counts = &self.1.counts;
        let counter = match call {
            "launch" => Some(&counts.launches),
            "build" => Some(&counts.builds),
            "wait" | "download" => counts.is_busy.swap(false, SeqCst).then_some(&counts.waits),
            _ => None,
        };
        counter.map(|counter| counter.fetch_add(1, SeqCst));
        counts.is_busy.fetch_or(matches!(call, "launch" | "copy" | "fill"), SeqCst);
        let Disguise { calls_until_failure, lacks_memory, gets_lost, .. } = &self.1;
        let count_down = |left: usize| left.checked_sub(1);
        if calls_until_failure.fetch_update(SeqCst, SeqCst, count_down) != Ok(1)
            && !counts.is_lost.load(SeqCst)
        {
            return Ok(&self.0);
        }
        counts.is_lost.store(*gets_lost, SeqCst);
        let kind = match (gets_lost, lacks_memory) {
            (true, _) => ErrorKind::DeviceLost,
            (_, true) => ErrorKind::OutOfMemory,
            _ => ErrorKind::Driver,
        };
        Err(Error::new(kind, format!("injected failure of {call}")))
    }

    fn counted(&self, kernels: Vec<Kernel>, is_draft: bool) -> Vec<Kernel> {
        self.1.counts.kernels.fetch_add(kernels.len(), SeqCst);
        let count = |kernel| Box::new(Counted(kernel, self.1.counts.clone(), is_draft)) as Kernel;
        kernels.into_iter().map(count).collect()
    }
}

/// A kernel that is in [`Counts::kernels`], and whether it is a draft.
struct Counted(Kernel, Arc<Counts>, bool);

impl Counted {
    fn of(kernel: &Kernel) -> &Self {
        kernel.downcast_ref().expect("a disguised driver has loaded it")
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.1.kernels.fetch_sub(1, SeqCst);
    }
}

impl Adapter for Disguised<Arc<dyn Adapter>> {
    fn open(&self) -> Result<Box<dyn Driver>> {
        let driver = self.1.drafting.driver(&**self.real("open")?, &self.1.counts)?;
        Ok(Box::new(Disguised(driver, self.1.clone())))
    }

    fn offline_compiler(&self) -> Result<Option<Arc<dyn OfflineCompiler>>> {
        Ok(self.1.drafting.offline_compiler(&self.1.counts))
    }
}

impl Driver for Disguised<Box<dyn Driver>> {
    fn profile(&self) -> Profile {
        let mut real = Profile { overrides: self.1.tuning.clone(), ..self.0.profile() };
        real.has_f64 &= !self.1.lacks_f64;
        match (self.1.max_lanes, self.1.sub_group) {
            (Some(lanes), _) => Profile { max_lanes: lanes.min(real.max_lanes), ..real }.portable(),
            (_, Some(warp)) => {
                Profile { traits: Traits { warp, ..Traits::GPU }, ..real.portable() }
            }
            _ if self.1.imitates_warps => {
                Profile { traits: Traits::NVIDIA, max_lanes: 1024, ..real }
            }
            _ => real,
        }
    }

    fn compiler_identity(&self) -> &str {
        self.0.compiler_identity()
    }

    fn new_stream(&self) -> Result<Arc<dyn Stream>> {
        Ok(Arc::new(Disguised(self.real("new_stream")?.new_stream()?, self.1.clone())))
    }

    fn build(&self, source: &str, entries: &[Entry], keep: bool) -> Result<(Vec<Kernel>, Binary)> {
        let source = match self.1.sub_group {
            _ if self.1.imitates_warps => imitating_warps(source),
            Some(2..) if !source.contains("#define WARP 1\n") => [NO_UNROLLING, source].concat(),
            _ => source.into(),
        };
        let real = self.real("build")?;
        let _turn = self.1.builds.read();
        let hidden = if self.1.lacks_f64 { "#undef cl_khr_fp64\n" } else { "" };
        let source = format!("{hidden}{}{source}", self.1.prelude);
        real.build(&source, entries, keep)
            .map(|(kernels, binary)| (self.counted(kernels, false), binary))
    }

    unsafe fn load(&self, source: &str, binary: &Binary, entries: &[Entry]) -> Result<Vec<Kernel>> {
        // SAFETY: the caller's promise.
        unsafe { self.real("load")?.load(source, binary, entries) }
            .map(|kernels| self.counted(kernels, drafting::is_draft(binary)))
    }

    fn max_lanes(&self, kernel: &Kernel) -> Result<usize> {
        Ok(self.0.max_lanes(&Counted::of(kernel).0)?.min(self.1.kernel_lanes.unwrap_or(usize::MAX)))
    }

    fn max_texts(&self) -> usize {
        self.1.max_texts.unwrap_or(self.0.max_texts())
    }

    fn release_reserve(&self) {
        self.0.release_reserve();
    }
}

impl Stream for Disguised<Arc<dyn Stream>> {
    fn allocate(&self, bytes: usize) -> Result<Memory> {
        self.real("allocate")?.allocate(bytes)
    }

    fn allocate_mailbox(&self, bytes: usize) -> Result<Memory> {
        self.real("allocate_mailbox")?.allocate_mailbox(bytes)
    }

    /// A real wait fails only once the work is gone, so this one waits first.
    fn wait(&self) -> Result<()> {
        self.0.wait().and(self.real("wait").map(drop))
    }

    unsafe fn upload(&self, from: *const u8, to: Place<'_>, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.real("upload")?.upload(from, to, bytes) }
    }

    unsafe fn download(&self, from: Place<'_>, to: *mut u8, bytes: usize) -> Result<()> {
        let real = self.real("download");
        // SAFETY: the caller's promise, which covers a part too.
        unsafe {
            if real.is_err() && self.1.gets_lost {
                self.0.download(from, to, bytes.div_ceil(2))?;
            }
            real?.download(from, to, bytes)
        }
    }

    fn allocate_pinned(&self, bytes: usize) -> Result<Box<dyn Pinned>> {
        self.real("allocate_pinned")?.allocate_pinned(bytes)
    }

    unsafe fn start_upload(&self, from: *const u8, to: Place<'_>, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.real("start_upload")?.start_upload(from, to, bytes) }
    }

    unsafe fn start_download(&self, from: Place<'_>, to: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.real("start_download")?.start_download(from, to, bytes) }
    }

    fn mark(&self) -> Result<Arc<dyn Mark>> {
        self.real("mark")?.mark()
    }

    fn wait_until(&self, mark: &dyn Mark) -> Result<()> {
        self.0.wait_until(mark).and(self.real("wait").map(drop))
    }

    fn follow(&self, mark: &dyn Mark) -> Result<()> {
        self.real("follow")?.follow(mark)
    }

    unsafe fn copy(&self, from: Place<'_>, to: Place<'_>, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.real("copy")?.copy(from, to, bytes) }
    }

    unsafe fn fill(&self, to: Place<'_>, byte: u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.real("fill")?.fill(to, byte, bytes) }
    }

    unsafe fn launch(
        &self,
        kernel: &Kernel,
        entry: &Entry,
        groups: usize,
        args: &[Arg<'_>],
        overlaps: bool,
    ) -> Result<()> {
        self.1.counts.lanes.store(entry.lanes, SeqCst);
        let size = |arg: &Arg<'_>| if let Arg::Value { size, .. } = arg { *size } else { 8 };
        if self.1.kernel_lanes.is_some_and(|most| entry.lanes > most)
            || self
                .1
                .parameter_bytes
                .is_some_and(|most| args.iter().map(size).sum::<usize>() > most)
        {
            return Err(Error::new(ErrorKind::Driver, "a launch has too many lanes or arguments"));
        }
        let Counted(kernel, counts, is_draft) = Counted::of(kernel);
        counts.draft_launches.fetch_add(usize::from(*is_draft), SeqCst);
        // SAFETY: the caller's promise.
        unsafe { self.real("launch")?.launch(kernel, entry, groups, args, overlaps) }
    }
}
