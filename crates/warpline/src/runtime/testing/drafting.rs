//! Gives any device drafts and rehearsals, or has CUDA run nothing but drafts.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::Counts;
use crate::Result;
use crate::runtime::backend::profile::Profile;
use crate::runtime::backend::{
    Adapter, Binary, Driver, Entry, Kernel, Level, OfflineCompiler, Stream,
};

const DRAFT: &str = "a draft";

/// What a disguised device does with drafts.
#[derive(Clone, Copy, Debug, Default)]
pub enum Drafting {
    /// It has none, and rehearses nothing.
    #[default]
    Never,
    /// It has a compiler apart from its driver, whose binaries say only which build they are. On CUDA the drafts
    /// that it then loads are real.
    Imitated,
    /// The real compiler builds every program as a draft.
    Always,
}

impl Drafting {
    pub(super) fn offline_compiler(self, counts: &Arc<Counts>) -> Option<Arc<dyn OfflineCompiler>> {
        matches!(self, Self::Imitated).then(|| Arc::new(Labeller(counts.clone())) as _)
    }

    pub(super) fn driver(
        self,
        adapter: &dyn Adapter,
        counts: &Arc<Counts>,
    ) -> Result<Box<dyn Driver>> {
        let (real, drafts_all) = (adapter.open()?, matches!(self, Self::Always));
        if matches!(self, Self::Never) {
            return Ok(real);
        }
        let drafter = adapter.offline_compiler()?.filter(|real| drafts_all || real.has_drafts());
        Ok(Box::new(Uncached { real, drafter, drafts_all, counts: counts.clone() }))
    }
}

pub(super) fn is_draft(binary: &Binary) -> bool {
    binary.log == DRAFT
}

/// Each disguise has its own, so that none finds another's builds. No disk has any, since their binaries have no code.
fn identity(counts: &Counts) -> &str {
    static DISGUISES: AtomicUsize = AtomicUsize::new(0);
    counts.identity.get_or_init(|| format!("disguise {}", DISGUISES.fetch_add(1, SeqCst)))
}

struct Labeller(Arc<Counts>);

impl OfflineCompiler for Labeller {
    fn identity(&self) -> &str {
        identity(&self.0)
    }

    fn load(&self) -> Result<()> {
        Ok(())
    }

    fn has_drafts(&self) -> bool {
        true
    }

    /// A final build takes a while, as a real one does.
    fn compile(&self, _: &str, _: &[Entry], level: Level) -> Result<Binary> {
        match level {
            Level::Draft => _ = self.0.drafts.fetch_add(1, SeqCst),
            Level::Final => std::thread::sleep(std::time::Duration::from_millis(200)),
        }
        Ok(Binary { code: Vec::new(), log: if level == Level::Draft { DRAFT } else { "" }.into() })
    }
}

/// Builds a program's source whenever it is to be loaded.
struct Uncached {
    real: Box<dyn Driver>,
    drafter: Option<Arc<dyn OfflineCompiler>>,
    drafts_all: bool,
    counts: Arc<Counts>,
}

impl Uncached {
    fn build_as(
        &self,
        is_draft: bool,
        source: &str,
        entries: &[Entry],
    ) -> Result<(Vec<Kernel>, Binary)> {
        let (kernels, Binary { log, .. }) = match self.drafter.as_ref().filter(|_| is_draft) {
            Some(drafter) => {
                let binary = drafter.compile(source, entries, Level::Draft)?;
                // SAFETY: the binary is fresh from the driver's own compiler.
                (unsafe { self.real.load(source, &binary, entries) }?, binary)
            }
            None if is_draft => {
                self.real.build(&format!("#define DRAFT 1\n{source}"), entries, false)?
            }
            None => self.real.build(source, entries, false)?,
        };
        Ok((kernels, Binary { code: Vec::new(), log }))
    }
}

impl Driver for Uncached {
    fn profile(&self) -> Profile {
        self.real.profile()
    }

    fn compiler_identity(&self) -> &str {
        identity(&self.counts)
    }

    fn new_stream(&self) -> Result<Arc<dyn Stream>> {
        self.real.new_stream()
    }

    fn build(&self, source: &str, entries: &[Entry], _: bool) -> Result<(Vec<Kernel>, Binary)> {
        self.build_as(self.drafts_all, source, entries)
    }

    unsafe fn load(&self, source: &str, binary: &Binary, entries: &[Entry]) -> Result<Vec<Kernel>> {
        self.build_as(self.drafts_all || is_draft(binary), source, entries).map(|built| built.0)
    }

    fn max_lanes(&self, kernel: &Kernel) -> Result<usize> {
        self.real.max_lanes(kernel)
    }

    fn release_reserve(&self) {
        self.real.release_reserve();
    }
}
