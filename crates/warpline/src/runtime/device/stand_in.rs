//! Plays an NVIDIA GPU on a CPU, so that a machine with no GPU can fill a cache for one.
//!
//! Which kernels a program needs depends on its data, so it has to run, with the right answers. The stand-in has the
//! GPU's profile, and so the launchers ask it for the GPU's very sources. NVRTC compiles each for the cache, and
//! Intel's OpenCL runs it, with sub-groups for warps.

use std::sync::Arc;

use warpline_cuda::Capability;
use warpline_cuda::occupancy::Multiprocessor;

use super::imitation::imitating_warps;
use crate::runtime::backend::cuda::CudaCompiler;
use crate::runtime::backend::description::{Backend, Description};
use crate::runtime::backend::profile::Profile;
use crate::runtime::backend::{
    Adapter, Binary, Driver, Entry, Kernel, Level, OfflineCompiler, Stream,
};
use crate::runtime::compiler::disk_cache::{DiskCache, digest, is_self_contained};
use crate::{Error, ErrorKind, Result};

/// Chooses among kernels at some lengths. No source depends on it.
const MULTIPROCESSORS: usize = 132;

/// The one device that there is for this architecture, such as `sm_90`.
pub(super) fn discover(architecture: &str) -> Result<Vec<Description>> {
    let card: Capability = architecture.parse()?;
    let is_intels = |found: &&Description| {
        found.kind == "cpu" && found.makers.iter().any(|maker| maker == "Intel(R) OpenCL")
    };
    let found = crate::runtime::backend::opencl::discover().unwrap_or_default();
    let Some(cpu) = found.iter().find(is_intels) else {
        let message = format!(
            "to stand in for {architecture}, a machine needs Intel's OpenCL runtime for CPUs, which also \
             runs on AMD's: install conda-forge's intel-opencl-rt, and activate its environment"
        );
        return Err(Error::new(ErrorKind::NoDevice, message));
    };
    let large_local_bytes = Multiprocessor::of(card)?.shared_memory_per_block;
    let stand_in = StandIn {
        real: cpu.adapter.clone().expect("only the host has none"),
        compiler: Arc::new(CudaCompiler::new(card)),
        profile: Profile::cuda(card.major * 10 + card.minor, MULTIPROCESSORS, large_local_bytes),
    };
    Ok(vec![Description {
        backend: Backend::Cuda,
        name: format!("a stand-in for capability {card}"),
        makers: vec!["NVIDIA".into()],
        kind: "gpu",
        is_gpu: true,
        adapter: Some(Arc::new(stand_in)),
        ..cpu.clone()
    }])
}

struct StandIn<T> {
    real: T,
    compiler: Arc<CudaCompiler>,
    profile: Profile,
}

impl Adapter for StandIn<Arc<dyn Adapter>> {
    fn open(&self) -> Result<Box<dyn Driver>> {
        let (real, profile) = (self.real.open()?, self.profile.clone());
        if real.profile().local_bytes < profile.large_local_bytes {
            let message =
                "the stand-in lacks local memory: start the program with `warpline prepare`";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        Ok(Box::new(StandIn { real, compiler: self.compiler.clone(), profile }))
    }

    fn offline_compiler(&self) -> Result<Option<Arc<dyn OfflineCompiler>>> {
        Ok(Some(self.compiler.clone()))
    }
}

impl Driver for StandIn<Box<dyn Driver>> {
    fn profile(&self) -> Profile {
        self.profile.clone()
    }

    fn compiler_identity(&self) -> &str {
        self.compiler.identity()
    }

    fn new_stream(&self) -> Result<Arc<dyn Stream>> {
        self.real.new_stream()
    }

    fn build(&self, source: &str, entries: &[Entry], _: bool) -> Result<(Vec<Kernel>, Binary)> {
        let binary = self.compiler.compile(source, entries, Level::Final)?;
        // SAFETY: the binary is fresh from the compiler.
        Ok((unsafe { self.load(source, &binary, entries) }?, binary))
    }

    /// The CPU's programs go to the user's own cache, and not among those that are to be shipped.
    unsafe fn load(&self, source: &str, _: &Binary, entries: &[Entry]) -> Result<Vec<Kernel>> {
        let define = format!("#define NVIDIA {}\n", self.profile.capability);
        let source = imitating_warps(&source.replacen(&define, "#define NVIDIA 0\n", 1));
        let digest = digest(self.real.compiler_identity(), &source);
        let cache = is_self_contained(&source).then(DiskCache::of_user).flatten();
        let load = |binary| {
            // SAFETY: the checksum shows that the entry is whole, and is what this compiler made.
            unsafe { self.real.load(&source, &binary, entries) }.ok()
        };
        if let Some(kernels) = cache.as_ref().and_then(|cache| cache.read(digest)).and_then(load) {
            return Ok(kernels);
        }
        let (kernels, binary) = self.real.build(&source, entries, cache.is_some())?;
        cache.inspect(|cache| _ = cache.store(digest, &binary));
        Ok(kernels)
    }
}
