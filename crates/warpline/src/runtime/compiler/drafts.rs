//! Lets a call start before its program has been optimized.
//!
//! A *draft* is a quick build of the same source, which gives the same bits and runs more slowly. The *final* build starts
//! beside it on another thread. A draft serves one call, and any other waits for the final build. So does the thread's next
//! *answer*, which is a download, a result or a wait of the user's. A program that has given its answer thus runs at full speed.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::background::{self, Job, Need};
use super::loaded::Key;
use super::{Blueprint, Compiler, Generate, Program};
use crate::runtime::common::calls::{CallId, this_thread};
use crate::runtime::common::lock;

/// The one call that may run a key's draft, and that draft once it has proved fit.
type Grant = (CallId, Option<Arc<Program>>);

#[derive(Default)]
pub(super) struct Drafts {
    granted: Mutex<HashMap<Key, Grant>>,
    /// Every draft stays loaded, since unloading waits for the whole device.
    by_text: Mutex<HashMap<u128, Arc<Program>>>,
    /// The final builds that are not loaded yet, and the thread whose answer waits for each.
    owed: Mutex<Vec<(usize, Key, Blueprint)>>,
    is_any_owed: AtomicBool,
}

impl Drafts {
    fn owe(&self, key: Key, blueprint: Blueprint) {
        let mut owed = lock(&self.owed);
        owed.push((this_thread(), key, blueprint));
        self.is_any_owed.store(true, Relaxed);
    }

    /// Takes the latest that `is_due` picks, since the other threads begin with the earliest.
    fn take_owed(&self, is_due: impl Fn(usize, Key) -> bool) -> Option<(Key, Blueprint)> {
        let mut owed = self.is_any_owed.load(Relaxed).then(|| lock(&self.owed))?;
        let at = owed.iter().rposition(|&(thread, key, _)| is_due(thread, key))?;
        let (_, key, blueprint) = owed.remove(at);
        self.is_any_owed.store(!owed.is_empty(), Relaxed);
        Some((key, blueprint))
    }

    /// Whether no call has gone without this key's final build. From now on one has.
    pub(super) fn is_first_use(&self, key: Key, call: CallId) -> bool {
        let mut granted = lock(&self.granted);
        !granted.contains_key(&key) && granted.insert(key, (call, None)).is_none()
    }

    pub(super) fn has_text(&self, digest: u128) -> bool {
        lock(&self.by_text).contains_key(&digest)
    }

    /// Says that this key's final build is loaded.
    pub(super) fn forget(&self, key: Key) {
        self.take_owed(|_, owed| owed == key);
    }
}

impl Compiler {
    /// The draft for `key`, unless this call is to take the final build. That one reports any failure.
    pub(super) fn draft(
        &self,
        key: Key,
        generate: Generate<'_>,
        call: CallId,
    ) -> Option<Arc<Program>> {
        if key.1 != 0 || !self.hides_compilation() {
            return None;
        }
        if !self.drafts.is_first_use(key, call) {
            let (owner, program) = lock(&self.drafts.granted)[&key].clone();
            return program.filter(|_| owner == call);
        }
        let blueprint = generate(&self.profile).ok()?;
        let last = self.job(&blueprint)?;
        let first = last.draft().filter(|_| blueprint.may_be_drafted)?;
        background::start(last, Need::Owed);
        let program = self.fit_draft(&first, &blueprint)?;
        lock(&self.drafts.granted).insert(key, (call, Some(program.clone())));
        self.drafts.owe(key, blueprint);
        Some(program)
    }

    /// The draft that `job` makes, if it launches as the final build would.
    pub(super) fn fit_draft(&self, job: &Job, blueprint: &Blueprint) -> Option<Arc<Program>> {
        let known = lock(&self.drafts.by_text).get(&job.digest).cloned();
        let program = known.or_else(|| self.load_draft(job, blueprint))?;
        let has_small_stacks = program.kernels.iter().all(|one| self.driver.has_small_stack(one));
        (has_small_stacks && program.lane_limit.is_none()).then_some(program)
    }

    fn load_draft(&self, job: &Job, blueprint: &Blueprint) -> Option<Arc<Program>> {
        let began = Instant::now();
        let binary = background::claim(job.id()).or_else(|| job.compile())?;
        // SAFETY: the binary is fresh from the compiler.
        let kernels = unsafe { self.driver.load(&job.source, &binary, &job.entries) }.ok()?;
        let program = Arc::new(self.assemble(blueprint, kernels).ok()?);
        tracing::debug!(kernel = job.entries[0].name, took = ?began.elapsed(), "drafted");
        lock(&self.drafts.by_text).entry(job.digest).or_insert_with(|| program.clone());
        Some(program)
    }

    /// Waits for the final builds of this thread's drafts, and loads them. A failure is left for the call that needs one.
    pub(in crate::runtime) fn replace_drafts(&self) {
        while let Some((key, blueprint)) =
            self.drafts.take_owed(|thread, _| thread == this_thread())
        {
            let program = self.build_once(&blueprint).ok();
            if let Some(program) = program.filter(|program| program.lane_limit.is_none()) {
                self.loaded.insert(key, &program);
            }
        }
    }
}
