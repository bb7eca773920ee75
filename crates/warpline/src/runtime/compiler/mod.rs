//! Finds a kernel in memory or on disk, or compiles it.

mod ahead;
mod background;
pub(super) mod disk_cache;
pub(super) mod divisors;
mod drafts;
pub(super) mod key;
pub(super) mod loaded;
pub(super) mod packing;
#[cfg(feature = "_testing")]
pub(super) mod saved_sources;
pub(super) mod sub_groups;
mod substitutes;

use std::any::TypeId;
use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::time::Instant;

use self::disk_cache::Caches;
use self::drafts::Drafts;
use self::loaded::{Key, Loaded};
use self::packing::Packing;
use self::sub_groups::checked_profile;
use crate::runtime::backend::profile::Profile;
use crate::runtime::backend::{
    Adapter, Driver, Entry, Kernel, Level, OfflineCompiler, has_users_text,
};
use crate::runtime::common::calls::CallId;
use crate::runtime::common::reclaim::{Cache, reclaimable, reclaiming};
use crate::runtime::common::{lock, report_wait};
use crate::{Error, ErrorKind, Result};

/// OpenCL on a CPU keeps what all lanes of a group hold on one stack, whose end nothing guards. This
/// leaves room for the copies that inlining makes.
const GROUP_STACK_BYTES: usize = 256 << 10;

/// What `warpline prepare` has asked this process to fill a cache for: an architecture, or `present` for the
/// machine's own GPUs.
pub(super) fn preparing_for() -> Option<String> {
    std::env::var("WARPLINE_PREPARE").ok().filter(|target| !target.is_empty())
}

/// A program's text, and what its launcher has to know of it.
#[derive(Debug)]
pub(crate) struct Blueprint {
    pub(crate) source: String,
    pub(crate) entries: Vec<Entry>,
    pub(crate) can_fault: bool,
    /// Whether its kernels may be started before the one ahead of them has ended.
    pub(crate) overlaps: bool,
    pub(crate) packing: Packing,
    /// An estimate of the memory that a lane holds outside its registers.
    pub(crate) private_bytes: usize,
    /// Whether a [draft](drafts) of it has the same bits, and is unlikely to run for long.
    pub(crate) may_be_drafted: bool,
}

/// Writes a program for a device.
pub(crate) type Generate<'a> = &'a dyn Fn(&Profile) -> Result<Blueprint>;

/// What will do for a call whose program is not loaded.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Final,
    Draft(CallId),
    /// It launches nothing, and the real call may or may not take drafts.
    Rehearsal {
        drafts: bool,
    },
}

/// A loaded program.
pub(crate) struct Program {
    entries: Vec<Entry>,
    kernels: Vec<Kernel>,
    can_fault: bool,
    overlaps: bool,
    packing: Packing,
    /// Set if a kernel takes fewer lanes than it was generated for, to the most that it takes.
    lane_limit: Option<usize>,
}

impl Program {
    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn can_fault(&self) -> bool {
        self.can_fault
    }

    pub(super) fn overlaps(&self) -> bool {
        self.overlaps
    }

    pub(super) fn packing(&self) -> &Packing {
        &self.packing
    }

    pub(super) fn kernel(&self, entry: usize) -> (&Kernel, &Entry) {
        (&self.kernels[entry], &self.entries[entry])
    }
}

/// Locked while its program is built, so that threads which need one text compile it once.
type Slot = Arc<Mutex<Weak<Program>>>;

/// An opened device and its programs, which all of its queues share.
pub(super) struct Compiler {
    driver: Box<dyn Driver>,
    offline: Option<Arc<dyn OfflineCompiler>>,
    /// Whether a program has been missing from the caches, so that more are likely to be.
    has_compiled: AtomicBool,
    is_preparing: bool,
    foreseen: Mutex<HashSet<Key>>,
    /// The types of the calls that are rehearsed, once each has been made.
    called: Mutex<HashSet<TypeId>>,
    drafts: Drafts,
    profile: Profile,
    loaded: Loaded<Program>,
    by_text: Mutex<HashMap<u128, Slot>>,
}

impl Compiler {
    /// A device opens only if it can get kernels, so that the default passes over it otherwise.
    pub(super) fn open(adapter: &dyn Adapter) -> Result<Arc<Self>> {
        let offline = adapter.offline_compiler()?;
        if let Some(offline) = &offline
            && !Caches::open().were_provided(offline.identity())
        {
            offline.load()?;
        }
        let driver = adapter.open()?;
        Ok(reclaimable(Self {
            profile: checked_profile(&*driver),
            loaded: Loaded::new(driver.max_texts()),
            driver,
            offline,
            has_compiled: AtomicBool::new(false),
            is_preparing: preparing_for().is_some(),
            foreseen: Mutex::default(),
            called: Mutex::default(),
            drafts: Drafts::default(),
            by_text: Mutex::default(),
        }))
    }

    pub(super) fn driver(&self) -> &dyn Driver {
        &*self.driver
    }

    pub(super) fn profile(&self) -> &Profile {
        &self.profile
    }

    pub(super) fn has(&self, key: Key) -> bool {
        self.loaded.get(key).is_some()
    }

    pub(super) fn program(
        &self,
        key: Key,
        generate: Generate<'_>,
        purpose: impl FnOnce() -> Purpose,
    ) -> Result<Arc<Program>> {
        if let Some(program) = self.loaded.get(key) {
            return Ok(program);
        }
        let draft = match purpose() {
            Purpose::Final => None,
            Purpose::Draft(call) => self.draft(key, generate, call),
            Purpose::Rehearsal { drafts } => return self.rehearse(key, generate, drafts),
        };
        draft.map_or_else(|| self.final_build(key, generate), Ok)
    }

    fn final_build(&self, key: Key, generate: Generate<'_>) -> Result<Arc<Program>> {
        let mut profile = self.profile.clone();
        let program = loop {
            let blueprint = generate(&profile)?;
            let lanes = blueprint.entries.iter().map(|entry| entry.lanes).max().unwrap_or(1);
            let mut limit = match profile.is_cpu() {
                true => (GROUP_STACK_BYTES / blueprint.private_bytes.max(1)).max(1),
                false => lanes,
            };
            if lanes <= limit {
                let program = self.build_once(&blueprint)?;
                let Some(kernels_limit) = program.lane_limit else { break program };
                limit = kernels_limit;
            }
            if limit < profile.warp() || limit >= profile.max_lanes {
                let message =
                    format!("the device gives this kernel {limit} lanes, and not {lanes}");
                return Err(Error::new(ErrorKind::Unsupported, message));
            }
            profile.max_lanes = 1 << limit.ilog2();
        };
        #[cfg(feature = "_testing")]
        saved_sources::save_for_cuda(generate);
        unload(self.loaded.insert(key, &program));
        self.drafts.forget(key);
        Ok(program)
    }

    fn build_once(&self, blueprint: &Blueprint) -> Result<Arc<Program>> {
        let digest = disk_cache::digest(self.driver.compiler_identity(), &blueprint.source);
        let slot = self.slot(digest);
        let mut slot = lock(&slot);
        if let Some(program) = slot.upgrade() {
            return Ok(program);
        }
        let program = Arc::new(self.assemble(blueprint, self.load_or_build(digest, blueprint)?)?);
        *slot = Arc::downgrade(&program);
        Ok(program)
    }

    fn assemble(&self, blueprint: &Blueprint, kernels: Vec<Kernel>) -> Result<Program> {
        let &Blueprint { ref entries, can_fault, overlaps, ref packing, .. } = blueprint;
        let mut lane_limit = None;
        for (kernel, entry) in kernels.iter().zip(entries) {
            let most = self.driver.max_lanes(kernel)?;
            if most < entry.lanes.min(lane_limit.unwrap_or(usize::MAX)) {
                lane_limit = Some(most);
            }
        }
        let (entries, packing) = (entries.clone(), packing.clone());
        Ok(Program { entries, kernels, can_fault, overlaps, packing, lane_limit })
    }

    /// Also forgets the texts that are no longer loaded, or did not build.
    fn slot(&self, digest: u128) -> Slot {
        let mut slots = lock(&self.by_text);
        // No one has locked a slot that only the map holds.
        slots.retain(|_, slot| Arc::strong_count(slot) > 1 || lock(slot).strong_count() > 0);
        slots.entry(digest).or_default().clone()
    }

    fn load_or_build(&self, digest: u128, blueprint: &Blueprint) -> Result<Vec<Kernel>> {
        let Blueprint { source, entries, .. } = blueprint;
        let (kernel, began) = (entries[0].name, Instant::now());
        let caches = disk_cache::is_self_contained(source).then(Caches::open);
        let report = |how: &str, log: &str| {
            tracing::debug!(kernel, took = ?began.elapsed(), log, "{how}");
            if has_users_text(source) && log.contains("warning") {
                tracing::warn!(kernel, log, "hand-written C has warnings");
            }
        };
        let stored = caches.iter().flat_map(|caches| caches.read(digest));
        for binary in background::claim((digest, Level::Final)).into_iter().chain(stored) {
            // SAFETY: the binary is fresh, or a checksum shows that it is whole. That covers the digest of this
            // source and this compiler.
            match reclaiming(|| unsafe { self.driver.load(source, &binary, entries) }) {
                Ok(kernels) => {
                    report("cache hit", &binary.log);
                    return Ok(kernels);
                }
                // Compiling it again would not help, and may be impossible.
                Err(error)
                    if self.offline.is_some()
                        && matches!(
                            error.kind(),
                            ErrorKind::OutOfMemory | ErrorKind::DeviceLost
                        ) =>
                {
                    return Err(error);
                }
                Err(error) => tracing::warn!(kernel, %error, "the driver refused a cached kernel"),
            }
        }
        if let Some(Err(error)) = self.offline.as_ref().map(|offline| offline.load()) {
            let why = caches.map_or("it has an `#include`".into(), |caches| caches.why_not(digest));
            let message = format!(
                "the kernel `{kernel}` was not shipped: {why}. Run the program on such input with \
                 `warpline prepare`, or let it compile here. {error}"
            );
            return Err(Error::new(ErrorKind::Build, message).caused_by(error));
        }
        tracing::trace!(kernel, source, "source");
        let caches = caches.filter(Caches::can_store);
        let (kernels, binary) =
            reclaiming(|| self.driver.build(source, entries, caches.is_some()))?;
        self.has_compiled.store(true, Relaxed);
        report("compiled", &binary.log);
        caches.inspect(|caches| _ = caches.store(digest, &binary));
        Ok(kernels)
    }
}

impl Cache for Compiler {
    fn release(&self) {
        unload(self.loaded.take_texts());
        self.driver.release_reserve();
    }
}

fn unload(programs: impl IntoIterator<Item = Arc<Program>>) {
    programs.into_iter().for_each(|_| report_wait("a kernel to unload"));
}
