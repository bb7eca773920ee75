//! Compiles a program into one image, or into one for each of its kernels.

use warpline_cuda::{self as cuda, Capability, Nvrtc, Target, Version};

use crate::runtime::backend::{Binary, Entry, Level, OfflineCompiler, has_users_text};
use crate::runtime::common::side_by_side::side_by_side;
use crate::{Error, ErrorKind, Result};

/// Rust never fuses a product and a sum by itself.
const OPTIONS: [&str; 1] = ["--fmad=false"];

/// These take under half of the time. `max` takes as long, and its kernels are slower.
const DRAFT_OPTIONS: [&str; 2] = ["--Ofast-compile=mid", "-DDRAFT=1"];

/// Leaves out declarations that only a user's C may need. NVRTC reads one source at a time, whatever the threads.
const MINIMAL: (&str, Version) = ("--minimal", Version::new(12, 4));

/// Generated code has unused names and needless comparisons, which would bury a user's warnings.
const FEWER_WARNINGS: &str = "--diag-suppress=177,186,550";

/// Programs with so many kernels are the sorts, which take NVRTC long on one thread.
const APART_FROM: usize = 3;

/// NVRTC, for one generation of GPU. It is loaded when it is first needed.
pub(in crate::runtime) struct CudaCompiler {
    card: Capability,
    /// Any version's binaries will do, so that a machine with no NVRTC can find them. The driver refuses those
    /// that are too new for it.
    identity: String,
}

impl CudaCompiler {
    pub(in crate::runtime) fn new(card: Capability) -> Self {
        Self { card, identity: format!("NVRTC for capability {card}, {OPTIONS:?}") }
    }

    /// A card that is newer than the compiler gets an older one's instructions. Those are all that the kernels
    /// use, since every NVRTC that is accepted knows capability 9.0.
    fn nvrtc(&self) -> Result<(Nvrtc, Target)> {
        let nvrtc = Nvrtc::load_for(self.card)?;
        let target = nvrtc.target_for(self.card)?;
        if let Ok(driver) = cuda::driver_version() {
            check_versions(nvrtc.version(), driver, target)?;
        }
        Ok((nvrtc, target))
    }
}

impl OfflineCompiler for CudaCompiler {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn load(&self) -> Result<()> {
        self.nvrtc().map(drop)
    }

    /// What the driver still has to assemble would gain little.
    fn has_drafts(&self) -> bool {
        matches!(self.nvrtc(), Ok((nvrtc, Target::Cubin(_))) if nvrtc.version().major >= 13)
    }

    fn compile(&self, source: &str, entries: &[Entry], level: Level) -> Result<Binary> {
        let (nvrtc, target) = self.nvrtc()?;
        compile(&nvrtc, source, entries, (target, level))
    }
}

/// Refuses a compiler whose output the driver cannot load.
fn check_versions(nvrtc: Version, driver: Version, target: Target) -> Result<()> {
    if target.is_loadable(nvrtc, driver) {
        return Ok(());
    }
    let suffix = if driver.major < 13 { "-cu12" } else { "" };
    let message = format!(
        "NVRTC {nvrtc} is too new for a driver for CUDA {driver}. Update the driver, or install the \
         Python package nvidia-cuda-nvrtc{suffix}=={driver}.* and set WARPLINE_NVRTC to its library"
    );
    Err(Error::new(ErrorKind::Unsupported, message))
}

/// The code is each image after its length.
fn compile(
    nvrtc: &Nvrtc,
    source: &str,
    entries: &[Entry],
    (target, level): (Target, Level),
) -> Result<Binary> {
    let has_users_text = has_users_text(source);
    let warnings = if has_users_text { FEWER_WARNINGS } else { "--disable-warnings" };
    let compile = |source: &str| {
        let source = cuda::Source::new("warpline.cu", source).options(OPTIONS).options([warnings]);
        let more = DRAFT_OPTIONS.into_iter().filter(|_| level == Level::Draft);
        let minimal = (nvrtc.version() >= MINIMAL.1 && !has_users_text).then_some(MINIMAL.0);
        nvrtc.compile(&source.options(more).options(minimal), target)
    };
    let images = match entries.len() >= APART_FROM && !has_users_text {
        true => side_by_side(entries.len(), &|index| compile(&only(source, entries[index].name))),
        false => vec![compile(source)],
    };
    let mut binary = Binary { code: Vec::new(), log: String::new() };
    for compiled in images {
        let compiled = compiled?;
        binary.code.extend((compiled.image().len() as u64).to_le_bytes());
        binary.code.extend(compiled.image());
        binary.log.push_str(compiled.log());
    }
    Ok(binary)
}

/// The images in the code that [`compile`] made.
pub(super) fn images(mut code: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    std::iter::from_fn(move || {
        let (len, rest) = code.split_first_chunk()?;
        let image;
        (image, code) = rest.split_at_checked(u64::from_le_bytes(*len).try_into().ok()?)?;
        // A copy is aligned.
        Some(image.to_vec())
    })
}

/// The source with all kernels but one as functions that nothing calls.
fn only(source: &str, name: &str) -> String {
    let own = format!(") {name}(");
    let prefix = |line: &str| {
        if line.starts_with("KERNEL(") && !line.contains(&own) { "OTHER_" } else { "" }
    };
    source.split_inclusive('\n').flat_map(|line| [prefix(line), line]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compiler_must_suit_the_driver() {
        let (gpu, driver) = (cuda::Capability::new(9, 0), Version::new(12, 2));
        let suits = |major, minor| {
            [Target::Cubin(gpu), Target::Ptx(gpu)]
                .map(|target| check_versions(Version::new(major, minor), driver, target).is_ok())
        };
        assert_eq!(
            [suits(12, 2), suits(12, 9), suits(13, 0)],
            [[true; 2], [true, false], [false; 2]]
        );
    }
}
