//! Lets the drivers' work end before the process does.
//!
//! `exit` destroys a driver's statics under the threads that still use them. Those may be the driver's
//! own, as when PoCL compiles a kernel at its first launch, or the program's, in the middle of a build.
//! So a handler waits for calls and for queued commands, and holds new calls back.
//!
//! Handlers run last to first, and a compiler adds its own as it goes. But the thread that exits destroys
//! its thread-locals before any of them, so a handler that is added then comes first. A thread that
//! has never called a driver lacks that thread-local, and gets the handler of the latest build.

use std::cell::Cell;
use std::ffi::c_int;
use std::ptr::{null, null_mut};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex, Weak};
use std::time::{Duration, Instant};
use std::{process, thread};

use crate::callback::lock;
use crate::handle::{self, Handle};
use crate::{Result, sys};

/// A kernel may never end.
const PATIENCE: Duration = Duration::from_secs(30);
/// Work behind a user event is likely not to.
const PATIENCE_WITH_USER_EVENTS: Duration = Duration::from_secs(5);

/// How many user events have not been ended.
pub(crate) static USER_EVENTS: AtomicUsize = AtomicUsize::new(0);

/// The process that has called a driver, or 0. A forked child lacks the driver's threads.
static CALLER: AtomicU32 = AtomicU32::new(0);
static CALLS: AtomicUsize = AtomicUsize::new(0);
static IS_EXITING: AtomicBool = AtomicBool::new(false);
static QUEUES: Mutex<Vec<Weak<Handle<handle::Queue>>>> = Mutex::new(Vec::new());
/// The ends of queues that were dropped with work in them.
static TAILS: Mutex<Vec<Handle<handle::Event>>> = Mutex::new(Vec::new());

thread_local! {
    /// Whether this thread is counted in `CALLS`, or is the one that exits.
    static IS_ADMITTED: Cell<bool> = const { Cell::new(false) };
    static LAST_WORD: LastWord = const { LastWord };
}

struct LastWord;

impl Drop for LastWord {
    fn drop(&mut self) {
        if CALLER.load(SeqCst) != 0 {
            add_handler();
        }
    }
}

/// Gives the main thread its `LastWord`, though it may never call this crate.
#[cfg(target_os = "linux")]
#[used]
// SAFETY: the section holds functions that run before `main`, and this one needs nothing of Rust's start-up.
#[unsafe(link_section = ".init_array")]
static AT_START: extern "C" fn() = watch_thread;

extern "C" fn watch_thread() {
    let _ = LAST_WORD.try_with(|_| ());
}

/// Puts the handler ahead of all that there are so far.
pub(crate) fn add_handler() {
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> c_int;
    }
    // Windows ends the other threads first, so there is nothing to wait for.
    if cfg!(unix) {
        atexit(drain);
    }
}

/// A call to the driver, which an exit waits for.
pub(crate) struct Call(());

impl Call {
    /// `None` inside another call. During an exit this sleeps, most likely for good.
    pub(crate) fn begin() -> Option<Self> {
        if IS_ADMITTED.replace(true) {
            return None;
        }
        watch_thread();
        if CALLER.load(SeqCst) == 0 {
            CALLER.store(process::id(), SeqCst);
        }
        CALLS.fetch_add(1, SeqCst);
        if IS_EXITING.load(SeqCst) {
            CALLS.fetch_sub(1, SeqCst);
            // A later handler might join this thread, so the sleep has an end.
            static END: LazyLock<Instant> =
                LazyLock::new(|| Instant::now() + PATIENCE + Duration::from_secs(1));
            thread::sleep(END.saturating_duration_since(Instant::now()));
            CALLS.fetch_add(1, SeqCst);
        }
        Some(Self(()))
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        CALLS.fetch_sub(1, SeqCst);
        IS_ADMITTED.set(false);
    }
}

pub(crate) fn watch(queue: &Arc<Handle<handle::Queue>>) {
    let mut queues = lock(&QUEUES);
    if queues.capacity() == 0 {
        add_handler();
    }
    queues.retain(|queue| queue.strong_count() > 0);
    queues.push(Arc::downgrade(queue));
}

/// Notes where the queue's work ends now, and keeps the events of its `open` commands until they end.
pub(crate) fn mark_tail(queue: &Handle<handle::Queue>, open: Vec<Handle<handle::Event>>) {
    let _call = Call::begin();
    let (queue, mut event) = (queue.raw(), null_mut());
    // SAFETY: the queue is live, and the marker's event comes with one reference.
    let tail = unsafe {
        let marked = sys::clEnqueueMarkerWithWaitList(queue, 0, null(), &mut event);
        marked.and(sys::clFlush(queue)).and(Handle::new(event))
    };
    let mut tails = lock(&TAILS);
    tails.extend(open.into_iter().chain(tail));
    tails.retain(is_pending);
}

fn is_pending(event: &Handle<handle::Event>) -> bool {
    let code: Result<i32> =
        query!(clGetEventInfo(event.raw(), sys::CL_EVENT_COMMAND_EXECUTION_STATUS));
    if code.as_ref().is_ok_and(|&code| code < 0) {
        // PoCL may still point to it.
        event.leak();
    }
    code.is_ok_and(|code| code > 0)
}

extern "C" fn drain() {
    if CALLER.load(SeqCst) != process::id() || IS_EXITING.swap(true, SeqCst) {
        return;
    }
    let own_calls = usize::from(IS_ADMITTED.replace(true));
    let patience = if USER_EVENTS.load(SeqCst) > 0 { PATIENCE_WITH_USER_EVENTS } else { PATIENCE };
    let deadline = Instant::now() + patience;
    let wait_while = |is_busy: &dyn Fn() -> bool| {
        while is_busy() && Instant::now() < deadline {
            thread::sleep(Duration::from_micros(200));
        }
    };
    wait_while(&|| CALLS.load(SeqCst) > own_calls);
    let queues: Vec<_> = lock(&QUEUES).iter().filter_map(Weak::upgrade).collect();
    queues.iter().for_each(|queue| mark_tail(queue, Vec::new()));
    wait_while(&|| lock(&TAILS).iter().any(is_pending));
}
