//! Lets PoCL's work end before the process does.
//!
//! PoCL compiles each kernel at its first launch, on a thread of its own. If the process exits
//! meanwhile, the compiler's statics are destroyed under that thread, which crashes.

use std::ffi::c_int;
use std::ptr::{null, null_mut};
use std::sync::{Arc, LazyLock, Mutex, Weak};
use std::time::{Duration, Instant};

use super::Shared;
use crate::callback::lock;
use crate::handle::{self, Handle};
use crate::{Result, sys};

/// Work behind a user event may never end.
const PATIENCE: Duration = Duration::from_secs(5);

static QUEUES: Mutex<Vec<Weak<Shared>>> = Mutex::new(Vec::new());
/// The ends of queues that were dropped with work in them.
static TAILS: Mutex<Vec<Handle<handle::Event>>> = Mutex::new(Vec::new());

unsafe extern "C" {
    safe fn atexit(handler: extern "C" fn()) -> c_int;
}

/// The compiler makes some of its statics late, and those go before our `atexit` handler runs.
/// The main thread's own destructors come before them all, so use those if it ever calls us.
pub(crate) fn guard_main_thread() {
    struct Guard(bool);

    impl Drop for Guard {
        fn drop(&mut self) {
            if self.0 {
                drain();
            }
        }
    }

    thread_local!(static GUARD: Guard = Guard(std::thread::current().name() == Some("main")));
    let _ = GUARD.try_with(|_| ());
}

pub(super) fn watch(queue: &Arc<Shared>) {
    guard_main_thread();
    let mut queues = lock(&QUEUES);
    if queues.capacity() == 0 {
        // Handlers run last to first, and the compiler's came with the library.
        atexit(drain);
    }
    queues.retain(|queue| queue.strong_count() > 0);
    queues.push(Arc::downgrade(queue));
}

/// Notes where the queue's work ends now.
pub(super) fn mark_tail(queue: &Shared) {
    let (queue, mut event) = (queue.handle.raw(), null_mut());
    // SAFETY: the queue is live, and the marker's event comes with one reference.
    let tail = unsafe {
        let marked = sys::clEnqueueMarkerWithWaitList(queue, 0, null(), &mut event);
        marked.and(sys::clFlush(queue)).and(Handle::new(event))
    };
    let mut tails = lock(&TAILS);
    tails.extend(tail);
    tails.retain(is_pending);
}

fn is_pending(event: &Handle<handle::Event>) -> bool {
    let code: Result<i32> =
        query!(clGetEventInfo(event.raw(), sys::CL_EVENT_COMMAND_EXECUTION_STATUS));
    code.is_ok_and(|code| code > 0)
}

extern "C" fn drain() {
    let queues: Vec<_> = lock(&QUEUES).iter().filter_map(Weak::upgrade).collect();
    queues.iter().for_each(|queue| mark_tail(queue));
    // Both calls at exit share one deadline.
    static DEADLINE: LazyLock<Instant> = LazyLock::new(|| Instant::now() + PATIENCE);
    while lock(&TAILS).iter().any(is_pending) && Instant::now() < *DEADLINE {
        std::thread::sleep(Duration::from_millis(1));
    }
}
