//! The CUDA back end, on each device's primary context.

mod compiler;
mod sources;
mod stacks;
mod staging;

use std::any::Any;
use std::ffi::c_void;
use std::sync::Arc;
use std::time::Duration;

use warpline_cuda::{self as cuda, Attribute, LaunchConfig};

use super::description::{Backend, Description};
use super::profile::Profile;
use super::{
    Adapter, Arg, Arrival, Binary, Driver, Entry, Kernel, Level, MAX_ARGS, Mark, Memory,
    OfflineCompiler, Pinned, Place, SMALL_UPLOAD_BYTES, Stream,
};
use crate::runtime::common::reclaim::reclaiming;
use crate::{Error, ErrorKind, Result};
pub(in crate::runtime) use compiler::CudaCompiler;
use sources::Sources;
use stacks::{LastRound, Stacks};
use staging::Staging;

impl From<cuda::Error> for Error {
    fn from(error: cuda::Error) -> Self {
        let kind = match error.kind() {
            cuda::ErrorKind::NoLibrary | cuda::ErrorKind::NoDevice => ErrorKind::NoDevice,
            cuda::ErrorKind::Unsupported => ErrorKind::Unsupported,
            cuda::ErrorKind::OutOfMemory => ErrorKind::OutOfMemory,
            cuda::ErrorKind::Build => ErrorKind::Build,
            cuda::ErrorKind::ContextLost => ErrorKind::DeviceLost,
            _ => ErrorKind::Driver,
        };
        let mut converted = Self::new(kind, error.to_string());
        if let Some(build) = error.build_failure() {
            converted = converted.with_build(build.log(), build.source().unwrap_or_default());
        }
        converted.caused_by(error)
    }
}

pub(in crate::runtime) fn discover() -> Result<Vec<Description>> {
    let describe = |device: cuda::Device| {
        Result::<_>::Ok(Description {
            backend: Backend::Cuda,
            name: device.name()?,
            makers: vec!["NVIDIA".into()],
            kind: "gpu",
            is_gpu: true,
            is_discrete: device.attribute(Attribute::INTEGRATED)? == 0,
            power: device.attribute(Attribute::MULTIPROCESSOR_COUNT)? as u64
                * device.attribute(Attribute::CLOCK_RATE)? as u64,
            max_allocation: device.total_memory()?,
            adapter: Some(Arc::new(device)),
        })
    };
    let broken = |error| Description::broken(Backend::Cuda, error);
    Ok(cuda::Device::all()?.into_iter().map(|gpu| describe(gpu).unwrap_or_else(broken)).collect())
}

impl Adapter for cuda::Device {
    fn open(&self) -> Result<Box<dyn Driver>> {
        let card = self.capability()?;
        let profile = Profile::cuda(
            card.major * 10 + card.minor,
            self.attribute(Attribute::MULTIPROCESSOR_COUNT)? as usize,
            self.attribute(Attribute::MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)? as usize,
        );
        let (context, compiler) = (cuda::Context::primary(self)?, CudaCompiler::new(card));
        let staging = Arc::new(Staging::new(&context));
        let stacks = Arc::new(Stacks::new(&context));
        Ok(Box::new(CudaDriver { context, compiler, profile, staging, stacks }))
    }

    fn offline_compiler(&self) -> Result<Option<Arc<dyn OfflineCompiler>>> {
        Ok(Some(Arc::new(CudaCompiler::new(self.capability()?))))
    }
}

pub(in crate::runtime) struct CudaDriver {
    pub context: cuda::Context,
    compiler: CudaCompiler,
    profile: Profile,
    staging: Arc<Staging>,
    stacks: Arc<Stacks>,
}

/// Its module is unloaded with the last of its functions, after a wait for the context.
struct CudaKernel {
    function: cuda::Function,
    last_round: LastRound,
}

impl CudaKernel {
    fn of(kernel: &Kernel) -> &Self {
        kernel.downcast_ref().expect("CUDA is given only its own kernels")
    }
}

impl CudaDriver {
    pub fn adopt(&self, stream: cuda::Stream) -> Arc<dyn Stream> {
        let (staging, stacks) = (self.staging.clone(), self.stacks.clone());
        Arc::new(CudaStream { stream, sources: Sources::default(), staging, stacks })
    }
}

impl Driver for CudaDriver {
    fn profile(&self) -> Profile {
        self.profile.clone()
    }

    fn compiler_identity(&self) -> &str {
        self.compiler.identity()
    }

    fn new_stream(&self) -> Result<Arc<dyn Stream>> {
        Ok(self.adopt(cuda::Stream::new(&self.context)?))
    }

    fn build(&self, source: &str, entries: &[Entry], _: bool) -> Result<(Vec<Kernel>, Binary)> {
        let binary = self.compiler.compile(source, entries, Level::Final)?;
        // SAFETY: the binary is fresh from the compiler.
        Ok((unsafe { self.load(source, &binary, entries) }?, binary))
    }

    unsafe fn load(&self, _: &str, binary: &Binary, entries: &[Entry]) -> Result<Vec<Kernel>> {
        // SAFETY: the caller's promise.
        let load = |image: Vec<u8>| unsafe { cuda::Module::load(&self.context, &image) };
        let modules = compiler::images(&binary.code).map(load).collect::<Result<Vec<_>, _>>()?;
        let kernel = |(entry, module): (&Entry, &cuda::Module)| {
            let function = module.function(entry.name)?;
            if entry.local_bytes > 0 {
                function.set_max_dynamic_shared_memory(entry.local_bytes)?;
            }
            Ok(Box::new(CudaKernel { function, last_round: LastRound::default() }) as Kernel)
        };
        entries.iter().zip(modules.iter().cycle()).map(kernel).collect()
    }

    fn has_small_stack(&self, kernel: &Kernel) -> bool {
        let attributes = CudaKernel::of(kernel).function.attributes();
        attributes.is_ok_and(|attributes| attributes.local_memory <= stacks::FIRST_LIMIT)
    }

    fn release_reserve(&self) {
        if let Err(error) = self.stacks.release() {
            tracing::debug!(%error, "the reserve for stacks stays");
        }
    }
}

pub(in crate::runtime) enum Allocation {
    Owned(cuda::Buffer<u8>),
    /// Host memory that kernels write directly.
    Mailbox(cuda::PinnedBuffer<u8>),
    /// Another library's.
    External(u64),
}

pub(in crate::runtime) fn address(memory: &Memory) -> Option<u64> {
    memory.downcast().map(|allocation| match allocation {
        Allocation::Owned(buffer) => buffer.address(),
        Allocation::Mailbox(buffer) => buffer.address(),
        Allocation::External(address) => *address,
    })
}

fn at(place: Place<'_>) -> u64 {
    address(place.memory).expect("a CUDA stream is given only CUDA memory") + place.offset as u64
}

impl Pinned for cuda::PinnedBuffer<u8> {
    fn start(&self) -> *mut u8 {
        self.as_ptr()
    }
}

impl Mark for cuda::Event {
    fn is_reached(&self) -> Result<bool> {
        Ok(self.is_complete()?)
    }

    fn arrival(&self) -> Arrival {
        let event = self.clone();
        Box::pin(async { Ok(event.await?) })
    }
}

fn event(mark: &dyn Mark) -> &cuda::Event {
    (mark as &dyn Any).downcast_ref().expect("a CUDA stream is given only CUDA marks")
}

pub(in crate::runtime) struct CudaStream {
    pub stream: cuda::Stream,
    sources: Sources,
    staging: Arc<Staging>,
    stacks: Arc<Stacks>,
}

impl Stream for CudaStream {
    fn allocate(&self, bytes: usize) -> Result<Memory> {
        // SAFETY: the runtime writes memory before it reads it.
        let buffer = unsafe { cuda::Buffer::uninit(self.stream.context(), bytes) }?;
        Ok(Memory::Device(Box::new(Allocation::Owned(buffer))))
    }

    fn has_addresses(&self) -> bool {
        true
    }

    fn allocate_mailbox(&self, bytes: usize) -> Result<Memory> {
        let buffer = cuda::PinnedBuffer::zeros(self.stream.context(), bytes)?;
        Ok(Memory::Device(Box::new(Allocation::Mailbox(buffer))))
    }

    fn allocate_alarm(&self) -> Result<Option<(Box<dyn Pinned>, u64)>> {
        let word = cuda::PinnedBuffer::<u8>::zeros(self.stream.context(), 4)?;
        let address = word.address();
        Ok(Some((Box::new(word), address)))
    }

    fn wait(&self) -> Result<()> {
        self.stream.synchronize()?;
        self.sources.sweep();
        Ok(())
    }

    fn time(&self, enqueue: &dyn Fn() -> Result<()>) -> Result<Duration> {
        let context = self.stream.context();
        let (began, ended) = (cuda::Event::timed(context)?, cuda::Event::timed(context)?);
        began.record(&self.stream)?;
        enqueue()?;
        ended.record(&self.stream)?;
        Ok(ended.elapsed_since(&began)?)
    }

    unsafe fn upload(&self, from: *const u8, to: Place<'_>, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match bytes {
                ..=SMALL_UPLOAD_BYTES => self.sources.upload(&self.stream, from, at(to), bytes),
                _ => self.staging.upload(&self.stream, from, at(to), bytes),
            }
        }
    }

    unsafe fn download(&self, from: Place<'_>, to: *mut u8, bytes: usize) -> Result<()> {
        let Some(Allocation::Mailbox(mailbox)) = from.memory.downcast() else {
            // SAFETY: the caller's promise.
            return unsafe { self.staging.download(&self.stream, at(from), to, bytes) };
        };
        self.wait()?;
        // SAFETY: the caller's promise, and the kernels that wrote the mailbox have ended.
        unsafe { to.copy_from_nonoverlapping(mailbox.as_ptr().add(from.offset), bytes) };
        Ok(())
    }

    fn allocate_pinned(&self, bytes: usize) -> Result<Box<dyn Pinned>> {
        // SAFETY: only the pointer is used, and never a slice.
        Ok(Box::new(unsafe { cuda::PinnedBuffer::<u8>::uninit(self.stream.context(), bytes) }?))
    }

    unsafe fn start_upload(&self, from: *const u8, to: Place<'_>, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        Ok(unsafe { self.stream.write_raw(at(to), from.cast(), bytes) }?)
    }

    unsafe fn start_download(&self, from: Place<'_>, to: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        Ok(unsafe { self.stream.read_raw(to.cast(), at(from), bytes) }?)
    }

    fn mark(&self) -> Result<Arc<dyn Mark>> {
        Ok(Arc::new(self.stream.record()?))
    }

    fn wait_until(&self, mark: &dyn Mark) -> Result<()> {
        Ok(event(mark).wait()?)
    }

    fn follow(&self, mark: &dyn Mark) -> Result<()> {
        Ok(self.stream.wait_for(event(mark))?)
    }

    unsafe fn copy(&self, from: Place<'_>, to: Place<'_>, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        Ok(unsafe { self.stream.copy_raw(at(to), at(from), bytes) }?)
    }

    unsafe fn fill(&self, to: Place<'_>, byte: u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        Ok(unsafe { self.stream.fill_raw(at(to), byte, bytes) }?)
    }

    unsafe fn launch(
        &self,
        kernel: &Kernel,
        entry: &Entry,
        groups: usize,
        args: &[Arg<'_>],
        overlaps: bool,
    ) -> Result<()> {
        let CudaKernel { function, last_round } = CudaKernel::of(kernel);
        let (mut addresses, mut pointers) =
            ([0u64; MAX_ARGS], [std::ptr::null_mut::<c_void>(); MAX_ARGS]);
        for ((arg, address), pointer) in args.iter().zip(&mut addresses).zip(&mut pointers) {
            *pointer = match *arg {
                Arg::Value { start, .. } => start.cast_mut().cast(),
                Arg::Memory(memory) => {
                    *address = at(Place { memory, offset: 0 });
                    std::ptr::from_mut(address).cast()
                }
            };
        }
        let config = LaunchConfig::new(groups as u32, entry.lanes as u32)
            .shared_memory(entry.local_bytes as u32);
        let config = if overlaps { config.overlapping() } else { config };
        // SAFETY: the caller's promise, and each pointer is to its argument's value.
        let launch =
            || unsafe { self.stream.launch_raw(function, config, &pointers[..args.len()]) };
        // A kernel that finds no memory for its stacks has not started.
        reclaiming(|| self.stacks.watch(last_round, launch))
    }
}
