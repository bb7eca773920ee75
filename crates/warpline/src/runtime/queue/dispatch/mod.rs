//! Launches one primitive's kernels on a queue, and reads their result.

mod programs;

use std::rc::Rc;
use std::sync::MutexGuard;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) use self::programs::Generator;
use super::batch::Batch;
use super::bindings::{Binding, Bindings};
use super::buffer::Buffer;
use super::pool::Block;
use super::workspace::{Signals, Workspace, start};
use super::{Accelerator, Queue};
use crate::runtime::backend::profile::Profile;
use crate::runtime::backend::{Arg, MAX_ARGS};
use crate::runtime::common::calls::is_rehearsal;
use crate::runtime::common::{lock, report_wait};
use crate::runtime::compiler::Program;
use crate::{Error, ErrorKind, Result};

/// CUDA's limit. Kernels number their groups in 32 bits on OpenCL too.
const MAX_GROUPS: usize = i32::MAX as usize;

/// Where a primitive's small result goes. Its kernels write it to their `mailbox`.
#[derive(Clone, Copy)]
pub(crate) enum Destination<'a> {
    /// To this address, after a wait.
    Host(*mut u8),
    /// To the start of this buffer.
    Device(&'a Buffer),
}

/// One primitive's use of a queue. A thread must not open two at once.
///
/// From its first launch or reservation it has the queue's workspace to itself. Get the programs
/// before that, so that other threads go on while they compile.
pub(crate) struct Dispatch<'q> {
    queue: &'q Queue,
    accelerator: &'q Accelerator,
    workspace: Option<MutexGuard<'q, Workspace>>,
    batch: Option<Rc<Batch>>,
    /// With its size in bytes.
    result: Option<(Destination<'q>, usize)>,
    /// Whether the workspace's signals may hold a fault of this dispatch.
    is_unchecked: bool,
    /// The rows that its kernels work on, if they may be drafts.
    drafted_rows: Option<usize>,
}

impl<'q> Dispatch<'q> {
    pub(in crate::runtime) fn new(queue: &'q Queue, accelerator: &'q Accelerator) -> Self {
        let batch = Batch::deferring(queue);
        Self {
            queue,
            accelerator,
            workspace: None,
            batch,
            result: None,
            is_unchecked: false,
            drafted_rows: None,
        }
    }

    fn workspace(&mut self) -> &mut Workspace {
        self.workspace.get_or_insert_with(|| lock(&self.accelerator.workspace))
    }

    pub(crate) fn profile(&self) -> &'q Profile {
        self.accelerator.compiler.profile()
    }

    /// Room for `len` items of `size` bytes, with unspecified content.
    pub(crate) fn scratch(&self, len: usize, size: usize) -> Result<Buffer> {
        Buffer::new(self.queue, len, size)
    }

    /// Makes the board at least `bytes` long. Call it before launches that use the board.
    pub(crate) fn reserve_board(&mut self, bytes: usize) -> Result<()> {
        let pool = self.queue.pool();
        self.workspace().reserve_board(pool, bytes)
    }

    /// Whether the next launch, which may take its tiles in any order, should start at the end. So it is
    /// unless the queue's last one did.
    pub(crate) fn turn_round(&mut self) -> bool {
        let Workspace { epoch, backwards_epoch, .. } = self.workspace();
        let turns = backwards_epoch != epoch;
        if turns {
            *backwards_epoch = *epoch + 1;
        }
        turns
    }

    /// Has [`finish`](Self::finish) leave a result of `bytes` at `destination`. Call it before
    /// launches that write to the mailbox.
    ///
    /// # Safety
    ///
    /// The destination has room for the result and is this dispatch's alone, and a kernel of this
    /// dispatch writes the result. One on the host is valid before that too, since a rehearsal leaves it as it is.
    pub(crate) unsafe fn deliver(
        &mut self,
        destination: Destination<'q>,
        bytes: usize,
    ) -> Result<()> {
        let workspace = self.workspace();
        if matches!(destination, Destination::Host(_)) && workspace.mailbox.bytes < bytes {
            report_wait("room for a larger result");
            workspace.stream.wait()?;
            workspace.mailbox = Block::new(workspace.stream.allocate_mailbox(bytes)?, bytes);
        }
        self.result = Some((destination, bytes));
        Ok(())
    }

    /// Queues `groups` groups of the program's kernel number `entry`. Its parameters are `own`,
    /// then `KERNEL_PARAMS`: `captured` and the workspace.
    ///
    /// # Safety
    ///
    /// The arguments match the kernel's parameters, it stays within their memory, and the call runs
    /// inside [`Queue::with_inputs`] for any buffer of another queue.
    pub(crate) unsafe fn launch(
        &mut self,
        program: &Program,
        entry: usize,
        groups: usize,
        own: &Bindings<'_>,
        captured: &Bindings<'_>,
    ) -> Result<()> {
        if groups == 0 || is_rehearsal() {
            return Ok(());
        }
        if groups > MAX_GROUPS {
            let message = "the iterator is too long for one kernel: work in pieces";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let captured = program.packing().with_divisors(&captured.args);
        let mut args = Vec::with_capacity(own.args.len() + captured.len() + 5);
        args.extend(own.args.iter().map(Binding::arg));
        let parcel = self.upload_parcel(&program.packing().pack(&captured, &mut args)?)?;
        args.extend(parcel.as_ref().map(|parcel| Arg::Memory(parcel.memory())));
        assert!(args.len() + 4 <= MAX_ARGS, "a primitive has too many parameters of its own");

        let (result, is_timed) = (self.result, self.accelerator.times_kernels.load(Relaxed));
        let caller =
            self.batch.as_ref().and_then(|batch| u16::try_from(batch.caller()).ok()).unwrap_or(0);
        let units = u16::try_from(self.profile().units).unwrap_or(u16::MAX);
        let (kernel, entry) = program.kernel(entry);
        tracing::trace!(kernel = entry.name, groups, lanes = entry.lanes, "launch");
        let launch = |workspace: &Workspace, signals: &Signals| {
            let mailbox = match result {
                Some((Destination::Device(buffer), _)) => buffer.memory(),
                _ => &workspace.mailbox.memory,
            };
            let board = workspace.board.as_ref().map_or(&signals.memory, |board| &board.memory);
            let mut args = args;
            args.extend([&signals.memory, mailbox, board].map(Arg::Memory));
            let epoch = u64::from(units) << 48 | u64::from(caller) << 32 | workspace.epoch;
            args.push(Arg::Value { start: (&raw const epoch).cast(), size: 8 });
            let stream = &*workspace.stream;
            // SAFETY: the caller's promise. The pool and the workspace free memory only after a wait.
            let launch =
                || unsafe { stream.launch(kernel, entry, groups, &args, program.overlaps()) };
            if !is_timed {
                return launch();
            }
            report_wait("a kernel's time");
            let took = stream.time(&launch)?;
            tracing::info!(target: "warpline::kernel", kernel = entry.name, groups, ?took, "ran");
            Ok(())
        };

        let batch = self.batch.clone();
        let workspace = self.workspace();
        workspace.next_epoch()?;
        match batch {
            Some(batch) => batch.launch(workspace, launch)?,
            None => {
                workspace.signals.clean(&*workspace.stream)?;
                // A kernel may run even though its launch reports a failure.
                launch(workspace, &workspace.signals).inspect_err(|error| {
                    self.is_unchecked = true;
                    self.queue.fail_batch(error);
                })?;
            }
        }
        if program.can_fault() {
            self.expect_fault();
        }
        Ok(())
    }

    /// Says that a kernel which has been launched can fault, even if its closures cannot.
    pub(crate) fn expect_fault(&mut self) {
        match &self.batch {
            Some(batch) => batch.defer_check(),
            None => self.is_unchecked = true,
        }
    }

    fn upload_parcel(&self, bytes: &[u8]) -> Result<Option<Buffer>> {
        if bytes.is_empty() {
            return Ok(None);
        }
        let parcel = self.scratch(bytes.len(), 1)?;
        // SAFETY: the buffer is new, and as long.
        unsafe { parcel.region(bytes.len()).upload(bytes.as_ptr(), 1) }?;
        Ok(Some(parcel))
    }

    /// As [`finish`](Self::finish), but spares the download of the signals if all is well.
    ///
    /// # Safety
    ///
    /// There is no result. Unless the signals have an alarm, a kernel writes a `u32` to the mailbox that is zero
    /// only if none faults.
    pub(crate) unsafe fn finish_by_verdict(mut self) -> Result<()> {
        if self.is_unchecked && !is_rehearsal() && !self.workspace().signals.has_alarm() {
            self.queue.settle("a check")?;
            let (Workspace { stream, mailbox, .. }, mut verdict) = (self.workspace(), [0; 4]);
            // SAFETY: every mailbox is that long.
            unsafe { stream.download(start(&mailbox.memory), verdict.as_mut_ptr(), 4) }?;
            self.is_unchecked = verdict != [0; 4];
        }
        self.finish()
    }

    /// Ends the dispatch. Waits if a result goes to the host, and outside a batch also to learn
    /// whether a kernel faulted.
    pub(crate) fn finish(mut self) -> Result<()> {
        match self.result {
            _ if is_rehearsal() => return Ok(()),
            Some((Destination::Host(_), _)) => self.queue.settle("a result")?,
            _ if self.is_unchecked => self.queue.settle("a check")?,
            _ => return Ok(()),
        }
        if self.is_unchecked {
            let Workspace { stream, signals, .. } = self.workspace();
            signals.check(&**stream, &[]).inspect_err(|error| self.queue.fail_batch(error))?;
            self.is_unchecked = false;
        }
        if let Some((Destination::Host(to), bytes)) = self.result {
            let Workspace { stream, mailbox, .. } = self.workspace();
            // SAFETY: `deliver` made room in the mailbox, and its caller at `to`.
            unsafe { stream.download(start(&mailbox.memory), to, bytes) }?;
            self.workspace = None;
            self.queue.answer();
        }
        Ok(())
    }
}

impl Drop for Dispatch<'_> {
    /// A fault of this dispatch must not be reported to the next.
    fn drop(&mut self) {
        if let Some(workspace) = &mut self.workspace {
            workspace.signals.is_dirty |= self.is_unchecked;
        }
    }
}
