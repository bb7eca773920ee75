//! Finds a kernel in memory or on disk, or compiles it.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::Instant;

use super::Profile;
use super::backend::{Driver, Kernel, has_users_text};
use super::disk_cache::{self, DiskCache};
use super::pool::{lock, reclaiming};
use crate::Result;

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
}

/// A loaded program.
pub(crate) struct Program {
    entries: Vec<Entry>,
    kernels: Vec<Kernel>,
    can_fault: bool,
}

impl Program {
    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn can_fault(&self) -> bool {
        self.can_fault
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
    by_type: RwLock<HashMap<TypeId, Arc<Program>>>,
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

    pub(super) fn has(&self, key: TypeId) -> bool {
        self.by_type.read().unwrap_or_else(PoisonError::into_inner).contains_key(&key)
    }

    pub(super) fn program(
        &self,
        key: TypeId,
        draw: &dyn Fn(&Profile) -> Result<Blueprint>,
    ) -> Result<Arc<Program>> {
        if let Some(program) = self.by_type.read().unwrap_or_else(PoisonError::into_inner).get(&key)
        {
            return Ok(program.clone());
        }
        let blueprint = draw(&self.profile)?;
        let digest = disk_cache::digest(self.driver.compiler_identity(), &blueprint.source);
        let slot = lock(&self.by_text).entry(digest).or_default().clone();
        let mut slot = lock(&slot);
        let program = match &*slot {
            Some(program) => program.clone(),
            None => {
                let kernels = self.load_or_build(digest, &blueprint)?;
                let Blueprint { entries, can_fault, .. } = blueprint;
                slot.insert(Arc::new(Program { entries, kernels, can_fault })).clone()
            }
        };
        #[cfg(feature = "_testing")]
        super::testing::save_for_cuda(draw);
        self.by_type.write().unwrap_or_else(PoisonError::into_inner).insert(key, program.clone());
        Ok(program)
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
