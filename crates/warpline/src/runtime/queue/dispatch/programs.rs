//! Gets a dispatch its programs, and decides whether a quick build will do.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::{Accelerator, Bindings, Dispatch};
use crate::Result;
use crate::runtime::backend::profile::Profile;
use crate::runtime::common::calls::{current_call, is_in_call, is_rehearsal};
use crate::runtime::common::fork;
use crate::runtime::common::side_by_side::side_by_side;
use crate::runtime::compiler::key::ProgramKey;
use crate::runtime::compiler::{Blueprint, Generate, Program, Purpose};

/// For each multiprocessor. With more rows, a draft might lose more time in running than it saves in compiling.
const MAX_DRAFTED_ROWS: usize = 1 << 20;

/// The same for a substitute, which saves more.
const MAX_SUBSTITUTED_ROWS: usize = 1 << 24;

/// The arguments of [`Dispatch::program`].
pub(crate) type Generator<'a> = (ProgramKey, &'a (dyn Fn(&Profile) -> Result<Blueprint> + Sync));

impl Dispatch<'_> {
    /// Says that its kernels work on so many rows. If those are few, a program that is not loaded may be a draft.
    pub(crate) fn over(mut self, rows: usize) -> Self {
        self.drafted_rows = Some(rows);
        self
    }

    /// The same, for kernels that mostly give an answer at once unless they are part of a longer call. A draft would
    /// then only delay the final build.
    pub(crate) fn within_call_over(self, rows: usize) -> Self {
        if is_in_call() { self.over(rows) } else { self }
    }

    /// A call on another library's stream may be timed by that library, whose waits go unseen.
    fn allows_drafts(&self, rows: usize, most_each: usize) -> bool {
        let Accelerator { has_own_stream, times_kernels, .. } = self.accelerator;
        *has_own_stream && !times_kernels.load(Relaxed) && rows / most_each < self.profile().units
    }

    fn purpose(&self) -> Purpose {
        let drafts =
            self.drafted_rows.is_some_and(|rows| self.allows_drafts(rows, MAX_DRAFTED_ROWS));
        match is_rehearsal() {
            true => Purpose::Rehearsal { drafts },
            false if drafts => Purpose::Draft(current_call()),
            false => Purpose::Final,
        }
    }

    /// The program for `key`, which must decide all that `generate` returns. Only a miss calls `generate`.
    pub(crate) fn program(&self, key: ProgramKey, generate: Generate<'_>) -> Result<Arc<Program>> {
        fork::check()?;
        self.accelerator.compiler.program((key, 0), generate, || self.purpose())
    }

    /// As [`program`](Self::program), for one that has the closures which `captured` binds.
    pub(crate) fn program_with(
        &self,
        key: ProgramKey,
        captured: &Bindings<'_>,
        generate: Generate<'_>,
    ) -> Result<Arc<Program>> {
        fork::check()?;
        let key = (key.in_forms(captured.forms), captured.texts);
        self.accelerator.compiler.program(key, generate, || self.purpose())
    }

    /// Whether this program is still to be loaded, by a device that could [`foresee`](Self::foresee) others.
    pub(crate) fn is_new(&self, key: ProgramKey, captured: &Bindings<'_>) -> bool {
        let compiler = &self.accelerator.compiler;
        compiler.has_offline_compiler()
            && !fork::is_child()
            && !compiler.has((key.in_forms(captured.forms), captured.texts))
    }

    /// Says that the same call would take this program for another input. Where that costs the caller no
    /// time, it is compiled now.
    pub(crate) fn foresee(&self, key: ProgramKey, captured: &Bindings<'_>, generate: Generate<'_>) {
        self.accelerator.compiler.foresee((key.in_forms(captured.forms), captured.texts), generate);
    }

    /// Readies the programs among which a length decides, so that a new length does not stall. Those that
    /// are marked as needed are built side by side. So are the others, unless that can be left to other threads.
    pub(crate) fn prepare(&self, programs: &[(Generator<'_>, bool)]) -> Result<()> {
        fork::check()?;
        let compiler = &self.accelerator.compiler;
        let is_due = |((key, _), is_needed): &&(Generator<'_>, bool)| {
            (*is_needed || !compiler.has_offline_compiler()) && !compiler.has((*key, 0))
        };
        let due = Vec::from_iter(programs.iter().filter(is_due).map(|program| program.0));
        if due.is_empty() {
            return Ok(());
        }
        let purpose = self.purpose();
        let build =
            |index: usize| compiler.program((due[index].0, 0), due[index].1, || purpose).map(drop);
        side_by_side(due.len(), &build).into_iter().collect::<Result<()>>()?;
        programs.iter().for_each(|&((key, generate), _)| compiler.foresee((key, 0), generate));
        Ok(())
    }

    /// What to run on so many rows, if [`prepare`](Self::prepare) would compile and this is the first such call. It is
    /// a draft of `generate`, and the needed programs are then compiled on other threads. Within a longer call there is
    /// none, since that call's answer waits for final builds anyway.
    pub(crate) fn substitute(
        &self,
        programs: &[(Generator<'_>, bool)],
        rows: usize,
        generate: Generate<'_>,
    ) -> Option<Arc<Program>> {
        let is_due = |((key, _), is_needed): &&(Generator<'_>, bool)| {
            *is_needed && self.is_new(*key, &Bindings::default())
        };
        let due = programs.iter().filter(is_due).map(|&((key, by), _)| ((key, 0), by as Generate));
        let due = Vec::from_iter(due);
        (!due.is_empty() && !is_in_call() && self.allows_drafts(rows, MAX_SUBSTITUTED_ROWS))
            .then(|| self.accelerator.compiler.substitute(&due, generate))?
    }
}
