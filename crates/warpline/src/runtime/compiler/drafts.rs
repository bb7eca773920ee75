//! Lets a call start before its program has been optimized.
//!
//! A *draft* is a quick build of the same source, which gives the same bits and runs more slowly. The *final* build starts
//! beside it on another thread. A draft serves one call, and any other waits for the final build. So does the thread's next
//! *answer*, which is a download, a result or a wait of the user's. A program that has given its answer thus runs at full speed.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use super::background::{self, Job, Need};
use super::loaded::Key;
use super::{Blueprint, Compiler, Generate, Program};
use crate::runtime::common::calls::{CallId, this_thread};
use crate::runtime::common::lock;

/// The one call that may run a key's draft, and that draft once it has proved fit.
type Grant = (CallId, Option<Arc<Program>>);

/// When a thread waits for a final build, unless a call has needed that before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Due {
    AtAnswer,
    /// At the first wait that follows an answer.
    AfterAnswer,
    AtWait,
}

/// A final build that is not loaded yet.
struct Debt {
    thread: usize,
    due: Due,
    key: Key,
    blueprint: Blueprint,
}

#[derive(Default)]
pub(super) struct Drafts {
    granted: Mutex<HashMap<Key, Grant>>,
    /// Every draft stays loaded, since unloading waits for the whole device.
    by_text: Mutex<HashMap<u128, Arc<Program>>>,
    owed: Mutex<Vec<Debt>>,
    is_any_owed: AtomicBool,
}

impl Drafts {
    pub(super) fn owe(&self, key: Key, blueprint: Blueprint, due: Due) {
        let mut owed = lock(&self.owed);
        owed.push(Debt { thread: this_thread(), due, key, blueprint });
        self.is_any_owed.store(true, Relaxed);
    }

    fn debts(&self) -> Option<MutexGuard<'_, Vec<Debt>>> {
        self.is_any_owed.load(Relaxed).then(|| lock(&self.owed))
    }

    /// Takes the latest that `is_due` picks, since the other threads begin with the earliest.
    fn take_owed(&self, is_due: impl Fn(&Debt) -> bool) -> Option<Debt> {
        let mut owed = self.debts()?;
        let at = owed.iter().rposition(is_due)?;
        self.is_any_owed.store(owed.len() > 1, Relaxed);
        Some(owed.remove(at))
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
        self.take_owed(|debt| debt.key == key);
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
        self.drafts.owe(key, blueprint, Due::AtAnswer);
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

    /// Waits for the final builds that are due at this answer, and loads them. A failure is left for the call that needs one.
    pub(in crate::runtime) fn replace_drafts(&self, is_wait: bool) {
        let is_own = |debt: &Debt| debt.thread == this_thread();
        let is_due =
            |debt: &Debt| debt.due == Due::AtAnswer || (is_wait && debt.due == Due::AtWait);
        while let Some(debt) = self.drafts.take_owed(|debt| is_own(debt) && is_due(debt)) {
            let program = self.build_once(&debt.blueprint).ok();
            if let Some(program) = program.filter(|program| program.lane_limit.is_none()) {
                self.loaded.insert(debt.key, &program);
            }
        }
        if let Some(mut debts) = self.drafts.debts() {
            debts.iter_mut().filter(|debt| is_own(debt)).for_each(|debt| debt.due = Due::AtWait);
        }
    }
}
