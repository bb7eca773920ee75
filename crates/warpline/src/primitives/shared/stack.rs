//! Gives a primitive on the host a stack that is large enough for its items and its closures' arrays.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::thread;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::lang::Unit;
use crate::runtime::{ProgramKey, check_not_forked, is_thread_ending, outside_batches};
use crate::{Error, ErrorKind, Queue, Result};

/// A build that is not optimised takes up to so many times the stack that a kernel's lane would.
const DEBUG_COPIES: usize = 32;

/// Any thread can spare this much.
const SPARE_BYTES: usize = 512 << 10;

/// The most that a position may hold, as [`Unit::hold`] counts it.
const MAX_HELD_BYTES: usize = 64 << 20;

/// Runs a primitive's host version. `declare` writes its chain and its closures, which `key`
/// identifies. A failed check is also that of the thread's batch.
pub(in crate::primitives) fn run_on_host<R: Send>(
    queue: &Queue,
    key: ProgramKey,
    declare: &(dyn Fn(&mut Unit) + Sync),
    work: &(dyn Fn() -> Result<R> + Sync),
) -> Result<R> {
    let mut result = None;
    run_with_stacks(queue, key, declare, &mut || work().map(|value| result = Some(value)))?;
    Ok(result.expect("the work has succeeded"))
}

fn run_with_stacks(
    queue: &Queue,
    key: ProgramKey,
    declare: &(dyn Fn(&mut Unit) + Sync),
    work: &mut (dyn FnMut() -> Result<()> + Send),
) -> Result<()> {
    let result = match traced(key, declare)?.stack_bytes {
        ..=SPARE_BYTES => work(),
        bytes => outside_batches(|| pool_with_stacks(bytes)?.install(work)),
    };
    result.inspect_err(|error| queue.fail_batch(error))
}

fn no_thread(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::new(ErrorKind::OutOfMemory, "the system has no room for a thread").caused_by(cause)
}

/// What a run of some closures' twins tells of them.
#[derive(Clone, Copy)]
pub(super) struct Traced {
    stack_bytes: usize,
    pub(super) can_fail: bool,
    /// See [`Unit::is_light`].
    pub(super) is_light: bool,
}

pub(super) fn traced(key: ProgramKey, declare: &(dyn Fn(&mut Unit) + Sync)) -> Result<Traced> {
    static KNOWN: RwLock<BTreeMap<ProgramKey, Traced>> = RwLock::new(BTreeMap::new());
    check_not_forked()?;
    if let Some(&traced) = KNOWN.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
        return Ok(traced);
    }
    let measure = || {
        let mut unit = Unit::default();
        declare(&mut unit);
        unit.error.clone().map_or(Ok((unit.private_bytes(), unit.can_fault, unit.is_light())), Err)
    };
    // A twin's frame holds its closure's constants, which the caller's stack may have no room for.
    let ((held, estimate), can_fail, is_light) = thread::scope(|scope| {
        if is_thread_ending() {
            return measure();
        }
        let tracer = thread::Builder::new().stack_size(MAX_HELD_BYTES).spawn_scoped(scope, measure);
        let joined = tracer.map_err(no_thread)?.join();
        joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    if held > MAX_HELD_BYTES {
        return Err(Unit::too_much_held(held, MAX_HELD_BYTES));
    }
    let traced =
        Traced { stack_bytes: DEBUG_COPIES * estimate.min(MAX_HELD_BYTES), can_fail, is_light };
    KNOWN.write().unwrap_or_else(PoisonError::into_inner).insert(key, traced);
    Ok(traced)
}

/// As many threads as rayon's. Only the pages of a stack that are used take memory.
fn pool_with_stacks(bytes: usize) -> Result<Arc<ThreadPool>> {
    static LARGEST: Mutex<Option<(usize, Arc<ThreadPool>)>> = Mutex::new(None);
    if is_thread_ending() {
        let message = "items or arrays this large need threads with large stacks, which Windows cannot run \
                       from a thread-local's destructor: make the call before the thread ends";
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    let mut largest = LARGEST.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, pool)) = largest.as_ref().filter(|(size, _)| *size >= bytes) {
        return Ok(pool.clone());
    }
    let size = bytes.next_power_of_two().max(16 << 20);
    let builder = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
    let pool = builder.stack_size(size + (2 << 20)).build().map_err(no_thread)?;
    Ok(largest.insert((size, Arc::new(pool))).1.clone())
}
