//! Lets a call whose programs are slow to compile, even as [drafts](super::drafts), run a smaller one once.
//!
//! That *substitute* is the draft of a program which reaches the same result in a slower way. The call's own programs are
//! compiled meanwhile. The first answer does not wait for them. The next call that needs them does, and so does a later
//! `wait`, with which a timing begins.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::background::{self, Need};
use super::drafts::Due;
use super::loaded::Key;
use super::{Compiler, Generate, Program};
use crate::runtime::common::calls::current_call;

impl Compiler {
    /// The substitute, unless this call is to take the final builds of `needed`. Those report any failure.
    pub(in crate::runtime) fn substitute(
        &self,
        needed: &[(Key, Generate<'_>)],
        generate: Generate<'_>,
    ) -> Option<Arc<Program>> {
        let is_first = |&(key, _): &(Key, _)| self.drafts.is_first_use(key, current_call());
        if !self.compiles_aside() || !needed.iter().all(is_first) {
            return None;
        }
        let planned =
            needed.iter().map(|&(key, generate)| Some((key, generate(&self.profile).ok()?)));
        let planned = planned.collect::<Option<Vec<_>>>()?;
        let jobs = Vec::from_iter(planned.iter().filter_map(|(_, blueprint)| self.job(blueprint)));
        // Asking for a draft loads the compiler.
        if jobs.is_empty() {
            return None;
        }
        let blueprint = generate(&self.profile).ok()?;
        let draft = self.any_job(&blueprint)?.draft()?;
        let is_first_compilation = !self.has_compiled.load(Relaxed);
        jobs.into_iter().for_each(|job| background::start(job, Need::Owed));
        let program = self.fit_draft(&draft, &blueprint);
        if is_first_compilation {
            background::guard_exit();
            self.has_compiled.store(true, Relaxed);
        }
        for (key, blueprint) in planned {
            self.drafts.owe(key, blueprint, Due::AfterAnswer);
        }
        program
    }
}
