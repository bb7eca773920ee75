//! Gives back the memory that the driver reserves for the stacks of the library's kernels.
//!
//! A launch raises the context's limit on stacks to what its kernel needs, for every lane that the device can
//! run, and nothing lowers it again. Other users of the context may have set it for their recursion, so only
//! what these kernels have added is taken off.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use warpline_cuda::{Context, Limit};

use crate::Result;
use crate::runtime::common::{lock, report_wait};

/// The bytes of a lane's stack in a new context.
pub(super) const FIRST_LIMIT: usize = 1024;

pub(super) struct Stacks {
    context: Context,
    growth: Mutex<Growth>,
    /// Counts the times that the limit was lowered, from 1.
    round: AtomicU64,
}

/// The limit before the library's launches last raised it, and after.
#[derive(Default)]
struct Growth {
    from: usize,
    to: usize,
}

/// The last round in which a kernel was launched. Within it, no later launch raises the limit.
#[derive(Default)]
pub(super) struct LastRound(AtomicU64);

impl Stacks {
    pub(super) fn new(context: &Context) -> Self {
        Self { context: context.clone(), growth: Mutex::default(), round: AtomicU64::new(1) }
    }

    /// Runs `launch`, and notes what it does to the limit.
    pub(super) fn watch(
        &self,
        last: &LastRound,
        launch: impl FnOnce() -> warpline_cuda::Result<()>,
    ) -> Result<()> {
        if last.0.load(Relaxed) == self.round.load(Relaxed) {
            return Ok(launch()?);
        }
        let mut growth = lock(&self.growth);
        let before = self.context.limit(Limit::Stack);
        launch()?;
        if let (Ok(before), Ok(after)) = (before, self.context.limit(Limit::Stack))
            && after > before
        {
            let from = if before == growth.to { growth.from } else { before };
            *growth = Growth { from, to: after };
        }
        last.0.store(self.round.load(Relaxed), Relaxed);
        Ok(())
    }

    /// Waits for the whole context, if there is anything to give back.
    pub(super) fn release(&self) -> Result<()> {
        let mut growth = lock(&self.growth);
        if growth.to == 0 || self.context.limit(Limit::Stack)? != growth.to {
            return Ok(());
        }
        report_wait("memory to free");
        self.round.fetch_add(1, Relaxed);
        self.context.synchronize()?;
        self.context.set_limit(Limit::Stack, growth.from)?;
        *growth = Growth::default();
        Ok(())
    }
}
