//! Has programs compiled before a call waits for them: those that another input would take, and those that a rehearsal names.

use std::any::TypeId;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::background::{self, Job, Need};
use super::disk_cache::{self, Caches};
use super::loaded::Key;
use super::{Blueprint, Compiler, Generate, Program};
use crate::Result;
use crate::runtime::backend::Level;
use crate::runtime::common::lock;

impl Compiler {
    /// Whether [`foresee`](Self::foresee) is of use with this driver.
    pub(in crate::runtime) fn has_offline_compiler(&self) -> bool {
        self.offline.is_some()
    }

    /// Whether drafts and rehearsals are of use. A process that finds all of its programs in the caches has
    /// none, and so never loads a compiler.
    pub(super) fn hides_compilation(&self) -> bool {
        self.has_compiled.load(Relaxed) && self.compiles_aside()
    }

    /// Whether a call may go on while its programs are compiled.
    pub(super) fn compiles_aside(&self) -> bool {
        self.offline.is_some() && !self.is_preparing && background::cores() > 1
    }

    /// Whether this is the first call of its type, and is worth a rehearsal.
    pub(in crate::runtime) fn begins_rehearsal(&self, call: TypeId) -> bool {
        self.offline.is_some() && lock(&self.called).insert(call) && self.hides_compilation()
    }

    /// The job for a program's final build, if another thread could make that.
    pub(super) fn any_job(&self, Blueprint { source, entries, .. }: &Blueprint) -> Option<Job> {
        let compiler = self.offline.clone().filter(|_| disk_cache::is_self_contained(source))?;
        Some(Job {
            digest: disk_cache::digest(compiler.identity(), source),
            level: Level::Final,
            source: source.as_str().into(),
            entries: entries.clone(),
            compiler,
            caches: Arc::new(Caches::open()),
        })
    }

    /// The same, unless that build is at hand.
    pub(super) fn job(&self, blueprint: &Blueprint) -> Option<Job> {
        let job = self.any_job(blueprint)?;
        let is_at_hand = lock(&self.by_text).contains_key(&job.digest)
            || background::is_done(job.id())
            || job.caches.has(job.digest);
        (!is_at_hand).then_some(job)
    }

    /// Has a program compiled on another thread, since a later call may need it.
    pub(in crate::runtime) fn foresee(&self, key: Key, generate: Generate<'_>) {
        let is_cold = self.is_preparing || self.has_compiled.load(Relaxed);
        // Texts that are made at run time are without number.
        if !is_cold
            || self.offline.is_none()
            || key.1 != 0
            || self.has(key)
            || !lock(&self.foreseen).insert(key)
        {
            return;
        }
        let Some(job) = generate(&self.profile).ok().and_then(|plan| self.job(&plan)) else {
            return;
        };
        if self.is_preparing { drop(job.compile()) } else { background::start(job, Need::Foreseen) }
    }

    /// Starts the build that the real call will wait for, and returns a program with no kernels.
    pub(super) fn rehearse(
        &self,
        key: Key,
        generate: Generate<'_>,
        drafts: bool,
    ) -> Result<Arc<Program>> {
        let blueprint = generate(&self.profile)?;
        if let Some(last) =
            self.job(&blueprint).filter(|job| key.1 == 0 && !self.drafts.has_text(job.digest))
        {
            let first = last.draft().filter(|_| drafts && blueprint.may_be_drafted);
            background::start(first.unwrap_or(last), Need::Next);
        }
        self.assemble(&blueprint, Vec::new()).map(Arc::new)
    }
}
