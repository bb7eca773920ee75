//! Launches kernels on a queue, with the small buffers that all launches share.

use std::any::TypeId;
use std::mem::MaybeUninit;
use std::sync::{Arc, MutexGuard};
use std::thread;

use super::backend::{Arg, MAX_ARGS, Memory, Place, Stream};
use super::bindings::Binding;
use super::pool::{Block, Pool, lock};
use super::queue::Accelerator;
use super::{Bindings, Blueprint, Buffer, Fault, Profile, Program, Queue};
use crate::{Error, ErrorKind, Result};

/// The `Signals` of `dialect.h`: a fault's three words, then counters that kernels leave at zero.
const SIGNAL_BYTES: usize = 64;

/// Epochs fit the tag of a status word on the board (see `chain.h`).
const EPOCHS: u64 = 1 << 23;

/// CUDA's limit. Kernels number their groups in 32 bits on OpenCL too.
const MAX_GROUPS: usize = i32::MAX as usize;

/// The arguments of [`Session::program`].
type Drawing<'a> = (TypeId, &'a (dyn Fn(&Profile) -> Result<Blueprint> + Sync));

/// A queue's own device memory, which every kernel is given.
pub(super) struct Workspace {
    stream: Arc<dyn Stream>,
    signals: Memory,
    /// Where a kernel leaves a result for the host.
    mailbox: Block,
    /// Where groups publish to later groups. Words of an earlier epoch count as unwritten, so it
    /// needs no clearing between launches.
    board: Option<Block>,
    epoch: u64,
    /// Whether `signals` may hold something other than zeros.
    dirty: bool,
}

impl Workspace {
    pub(super) fn new(stream: &Arc<dyn Stream>) -> Result<Self> {
        let signals = stream.allocate(SIGNAL_BYTES)?;
        let mailbox = Block { memory: stream.allocate_mailbox(256)?, bytes: 256 };
        Ok(Self { stream: stream.clone(), signals, mailbox, board: None, epoch: 0, dirty: true })
    }

    pub(super) fn release_board(&mut self, pool: &Pool) {
        if let Some(board) = self.board.take() {
            pool.give_back(board);
        }
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        // Queued kernels still use this memory. A failure means that their context is gone.
        let _ = self.stream.wait();
    }
}

fn start(memory: &Memory) -> Place<'_> {
    Place { memory, offset: 0 }
}

/// Exclusive use of a queue's workspace. A thread must not open two at once.
pub(crate) struct Session<'q> {
    queue: &'q Queue,
    accelerator: &'q Accelerator,
    workspace: MutexGuard<'q, Workspace>,
    /// Whether a kernel that can fault has been launched since the last check.
    unchecked: bool,
}

impl<'q> Session<'q> {
    pub(super) fn new(queue: &'q Queue, accelerator: &'q Accelerator) -> Self {
        Self { queue, accelerator, workspace: lock(&accelerator.workspace), unchecked: false }
    }

    pub(crate) fn profile(&self) -> &'q Profile {
        self.accelerator.compiler.profile()
    }

    /// The program for `key`, which must decide all that `draw` returns. Only a miss calls `draw`.
    pub(crate) fn program(
        &self,
        key: TypeId,
        draw: &dyn Fn(&Profile) -> Result<Blueprint>,
    ) -> Result<Arc<Program>> {
        self.accelerator.compiler.program(key, draw)
    }

    /// Two programs between which a length decides. Both are built on first use, side by side, so that
    /// a new length compiles nothing.
    pub(crate) fn programs(
        &self,
        first: Drawing<'_>,
        second: Drawing<'_>,
    ) -> Result<[Arc<Program>; 2]> {
        let compiler = &self.accelerator.compiler;
        if !compiler.has(second.0) {
            let subscriber = tracing::dispatcher::get_default(Clone::clone);
            let build = || {
                tracing::dispatcher::with_default(&subscriber, || {
                    compiler.program(second.0, second.1)
                })
            };
            thread::scope(|scope| {
                // If the thread cannot start, the last line builds its program.
                let other = thread::Builder::new().spawn_scoped(scope, build).ok();
                let built = self.program(first.0, first.1);
                let joined = other.map(|other| {
                    other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                });
                built.and(joined.transpose())
            })?;
        }
        Ok([self.program(first.0, first.1)?, self.program(second.0, second.1)?])
    }

    /// Room for `len` items of `size` bytes, with unspecified content.
    pub(crate) fn scratch(&self, len: usize, size: usize) -> Result<Buffer> {
        Buffer::new(self.queue, len, size)
    }

    /// Makes the board at least `bytes` long. Call it before launches that use the board.
    pub(crate) fn reserve_board(&mut self, bytes: usize) -> Result<()> {
        let workspace = &mut *self.workspace;
        if workspace.board.as_ref().is_some_and(|board| board.bytes >= bytes) {
            return Ok(());
        }
        workspace.release_board(self.queue.pool());
        workspace.board = Some(self.queue.pool().take(bytes, 1)?);
        workspace.epoch = EPOCHS;
        Ok(())
    }

    /// Makes the mailbox at least `bytes` long. Call it before launches that write to it.
    pub(crate) fn reserve_mailbox(&mut self, bytes: usize) -> Result<()> {
        let workspace = &mut *self.workspace;
        if workspace.mailbox.bytes < bytes {
            workspace.stream.wait()?;
            workspace.mailbox = Block { memory: workspace.stream.allocate_mailbox(bytes)?, bytes };
        }
        Ok(())
    }

    /// Queues `groups` groups of the program's kernel number `entry`. Its parameters are `own`,
    /// then `KERNEL_PARAMS`: the workspace and `captured`.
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
        if groups == 0 {
            return Ok(());
        }
        if groups > MAX_GROUPS {
            let message = "the iterator is too long for one kernel: work in pieces";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        self.next_epoch()?;
        let large = self.upload_large_values(captured)?;
        let mut large = large.iter();
        let workspace = &*self.workspace;
        let board = workspace.board.as_ref().map_or(&workspace.signals, |board| &board.memory);
        let word = |word: &u64| Arg::Value { start: std::ptr::from_ref(word).cast(), size: 8 };

        let mut args = Vec::with_capacity(own.args.len() + captured.args.len() + 4);
        for binding in own.args.iter().chain(&captured.args) {
            args.push(match binding {
                Binding::Word(value) => word(value),
                Binding::Buffer(buffer) => Arg::Memory(buffer.memory()),
                &Binding::Value { start, size, .. } => {
                    match (size > Bindings::MAX_VALUE_BYTES).then(|| large.next()).flatten() {
                        Some(uploaded) => Arg::Memory(uploaded.memory()),
                        None => Arg::Value { start, size },
                    }
                }
            });
        }
        args.extend([&workspace.signals, &workspace.mailbox.memory, board].map(Arg::Memory));
        args.push(word(&workspace.epoch));
        if args.len() > MAX_ARGS {
            let message = "a chain captures too many values for one kernel: gather some in a tuple";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }

        let (kernel, entry) = program.kernel(entry);
        tracing::trace!(kernel = entry.name, groups, lanes = entry.lanes, "launch");
        // SAFETY: the caller's promise. The pool and the workspace free memory only after a wait.
        let launched = unsafe { workspace.stream.launch(kernel, entry, groups, &args) };
        // A kernel may run even though its launch reports a failure.
        self.unchecked |= program.can_fault() || launched.is_err();
        launched
    }

    /// Gives the coming launch an epoch that no word on the board has, and clean signals.
    fn next_epoch(&mut self) -> Result<()> {
        let workspace = &mut *self.workspace;
        // SAFETY: each fill covers exactly an allocation of this stream.
        unsafe {
            if workspace.dirty {
                workspace.stream.fill(start(&workspace.signals), 0, SIGNAL_BYTES)?;
                workspace.dirty = false;
            }
            if workspace.epoch + 1 >= EPOCHS {
                if let Some(board) = &workspace.board {
                    workspace.stream.fill(start(&board.memory), 0, board.bytes)?;
                }
                workspace.epoch = 0;
            }
        }
        workspace.epoch += 1;
        Ok(())
    }

    fn upload_large_values(&self, captured: &Bindings<'_>) -> Result<Vec<Buffer>> {
        let mut uploaded = Vec::new();
        for binding in &captured.args {
            if let &Binding::Value { start, size, .. } = binding
                && size > Bindings::MAX_VALUE_BYTES
            {
                let buffer = self.scratch(1, size)?;
                // SAFETY: the binding borrows `size` bytes at `start`, and the buffer is new.
                unsafe { buffer.region(1).upload(start, size) }?;
                uploaded.push(buffer);
            }
        }
        Ok(uploaded)
    }

    /// Ends the session. If a launched kernel can fault, waits to learn whether it did.
    pub(crate) fn finish(mut self) -> Result<()> {
        self.check_faults()
    }

    fn check_faults(&mut self) -> Result<()> {
        if !self.unchecked {
            return Ok(());
        }
        let mut record = [0u64; 3];
        let workspace = &mut *self.workspace;
        // SAFETY: the signals start with three words.
        unsafe {
            workspace.stream.download(start(&workspace.signals), record.as_mut_ptr().cast(), 24)
        }?;
        if let Some(fault) = Fault::decode(record) {
            return Err(fault.into());
        }
        self.unchecked = false;
        Ok(())
    }

    /// Waits, and returns the start of the mailbox, unless a kernel faulted.
    ///
    /// # Safety
    ///
    /// The mailbox was reserved for a `T`, and a kernel of this session writes a valid one.
    pub(crate) unsafe fn receive<T>(&mut self) -> Result<T> {
        self.check_faults()?;
        let mut value = MaybeUninit::<T>::uninit();
        let Workspace { stream, mailbox, .. } = &*self.workspace;
        // SAFETY: the caller's promise.
        unsafe {
            stream.download(start(&mailbox.memory), value.as_mut_ptr().cast(), size_of::<T>())?;
            Ok(value.assume_init())
        }
    }
}

impl Drop for Session<'_> {
    /// A fault of this session must not be reported to the next.
    fn drop(&mut self) {
        self.workspace.dirty |= self.unchecked;
    }
}
