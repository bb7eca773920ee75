//! Where a queue's calls meet their [rehearsals](crate::runtime::common::calls) and drafts.

use super::Queue;
use crate::Result;
use crate::runtime::common::calls::{is_in_call, is_rehearsal, one_call, rehearsal};
use crate::runtime::common::fork;

impl Queue {
    /// Runs `call`, which takes several programs. If those may have to be compiled, it is first rehearsed. So it must change
    /// nothing that it has not made.
    pub(crate) fn rehearsed<R, F: Fn() -> Result<R>>(&self, call: F) -> Result<R> {
        let _call = one_call();
        if self.begins_rehearsal(typeid::of::<F>()) {
            let _rehearsal = rehearsal();
            drop(call());
        }
        call()
    }

    /// A rehearsal's failure would be that of a batch. One within another is only noted.
    fn begins_rehearsal(&self, call: std::any::TypeId) -> bool {
        let compiler = self.accelerator().map(|accelerator| &accelerator.compiler);
        compiler.is_some_and(|compiler| !fork::is_child() && compiler.begins_rehearsal(call))
            && !self.has_batch()
            && !is_rehearsal()
    }

    /// Comes with each result, download and end of a batch, which the user may take for the end of the first run.
    pub(in crate::runtime) fn answer(&self) {
        self.replace_drafts(false);
    }

    /// The same for a wait that the user has asked for, after which a clock may also start.
    pub(in crate::runtime) fn answer_by_wait(&self) {
        self.replace_drafts(true);
    }

    fn replace_drafts(&self, is_wait: bool) {
        if let Some(accelerator) = self.accelerator().filter(|_| !is_in_call() && !fork::is_child())
        {
            accelerator.compiler.replace_drafts(is_wait);
        }
    }
}
