//! Finds a kernel in memory or on disk, or compiles it.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::Instant;

use super::backend::{Driver, Kernel, has_users_text};
use super::disk_cache::{self, DiskCache};
use super::pool::{lock, reclaiming};
use super::{Packing, Profile};
use crate::{Error, ErrorKind, Result};

/// The type of a program's closures, and their bindings' variant.
type Key = (TypeId, u128);

/// OpenCL on a CPU keeps what all lanes of a group hold on one stack, whose end nothing guards. This
/// leaves room for the copies that inlining makes.
const GROUP_STACK_BYTES: usize = 256 << 10;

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
}

/// A loaded program.
pub(crate) struct Program {
    entries: Vec<Entry>,
    kernels: Vec<Kernel>,
    can_fault: bool,
    overlaps: bool,
    packing: Packing,
    /// Set if a kernel takes fewer lanes than it was drawn for, to the most that it takes.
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
type Slot = Arc<Mutex<Option<Arc<Program>>>>;

/// An opened device and its programs, which all of its queues share.
pub(super) struct Compiler {
    driver: Box<dyn Driver>,
    profile: Profile,
    by_type: RwLock<HashMap<Key, Arc<Program>>>,
    by_text: Mutex<HashMap<u128, Slot>>,
}

impl Compiler {
    pub(super) fn new(driver: Box<dyn Driver>) -> Self {
        Self {
            profile: driver.profile(),
            driver,
            by_type: RwLock::default(),
            by_text: Mutex::default(),
        }
    }

    pub(super) fn driver(&self) -> &dyn Driver {
        &*self.driver
    }

    pub(super) fn profile(&self) -> &Profile {
        &self.profile
    }

    pub(super) fn has(&self, key: Key) -> bool {
        self.by_type.read().unwrap_or_else(PoisonError::into_inner).contains_key(&key)
    }

    pub(super) fn program(
        &self,
        key: Key,
        draw: &dyn Fn(&Profile) -> Result<Blueprint>,
    ) -> Result<Arc<Program>> {
        if let Some(program) = self.by_type.read().unwrap_or_else(PoisonError::into_inner).get(&key)
        {
            return Ok(program.clone());
        }
        let mut profile = self.profile.clone();
        let program = loop {
            let blueprint = draw(&profile)?;
            let lanes = blueprint.entries.iter().map(|entry| entry.lanes).max().unwrap_or(1);
            let mut limit = match profile.is_cpu() {
                true => (GROUP_STACK_BYTES / blueprint.private_bytes.max(1)).max(1),
                false => lanes,
            };
            if lanes <= limit {
                let program = self.build_once(blueprint)?;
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
        super::testing::save_for_cuda(draw);
        self.by_type.write().unwrap_or_else(PoisonError::into_inner).insert(key, program.clone());
        Ok(program)
    }

    fn build_once(&self, blueprint: Blueprint) -> Result<Arc<Program>> {
        let digest = disk_cache::digest(self.driver.compiler_identity(), &blueprint.source);
        let slot = lock(&self.by_text).entry(digest).or_default().clone();
        let mut slot = lock(&slot);
        if let Some(program) = &*slot {
            return Ok(program.clone());
        }
        let kernels = self.load_or_build(digest, &blueprint)?;
        let Blueprint { entries, can_fault, overlaps, packing, .. } = blueprint;
        let mut lane_limit = None;
        for (kernel, entry) in kernels.iter().zip(&entries) {
            let most = self.driver.max_lanes(kernel)?;
            if most < entry.lanes.min(lane_limit.unwrap_or(usize::MAX)) {
                lane_limit = Some(most);
            }
        }
        let program = Program { entries, kernels, can_fault, overlaps, packing, lane_limit };
        Ok(slot.insert(Arc::new(program)).clone())
    }

    fn load_or_build(&self, digest: u128, blueprint: &Blueprint) -> Result<Vec<Kernel>> {
        let Blueprint { source, entries, .. } = blueprint;
        let (kernel, began) = (entries[0].name, Instant::now());
        let cache = disk_cache::is_self_contained(source).then(DiskCache::open).flatten();
        let report = |how: &str, log: &str| {
            tracing::debug!(kernel, took = ?began.elapsed(), log, "{how}");
            if has_users_text(source) && log.contains("warning") {
                tracing::warn!(kernel, log, "hand-written C has warnings");
            }
        };
        if let Some(binary) = cache.as_ref().and_then(|cache| cache.read(digest)) {
            // SAFETY: the checksum shows that the entry is whole, and covers the digest of this
            // source and this compiler.
            match unsafe { self.driver.load(&binary, entries) } {
                Ok(kernels) => {
                    report("cache hit", &binary.log);
                    return Ok(kernels);
                }
                Err(error) => tracing::warn!(kernel, %error, "the driver refused a cached kernel"),
            }
        }
        tracing::trace!(kernel, source, "source");
        let (kernels, binary) = reclaiming(|| self.driver.build(source, entries, cache.is_some()))?;
        report("compiled", &binary.log);
        let cache = cache.filter(|_| !binary.code.is_empty());
        if let Some(Err(error)) = cache.map(|cache| cache.write(digest, &binary)) {
            tracing::warn!(kernel, %error, "could not store a kernel in the cache");
        }
        Ok(kernels)
    }
}
