//! Compiles programs that no call is waiting for yet, on other threads.
//!
//! These threads only run an offline compiler, and never call a driver. So they cannot disturb a stream.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ffi::c_int;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{process, thread};

use super::disk_cache::Caches;
use crate::runtime::backend::{Binary, Entry, Level, OfflineCompiler};
use crate::runtime::common::lock;

/// How long an exit waits for the workers.
const PATIENCE: Duration = Duration::from_secs(30);

/// NVRTC reads one source at a time, so a job that no call waits for first lets the others begin.
const HEAD_START: Duration = Duration::from_millis(10);

/// A program's digest, and which of its builds is meant.
pub(super) type JobId = (u128, Level);

#[derive(Clone)]
pub(super) struct Job {
    pub(super) digest: u128,
    pub(super) level: Level,
    pub(super) source: Arc<str>,
    pub(super) entries: Vec<Entry>,
    pub(super) compiler: Arc<dyn OfflineCompiler>,
    pub(super) caches: Arc<Caches>,
}

impl Job {
    pub(super) fn id(&self) -> JobId {
        (self.digest, self.level)
    }

    /// The job for the same program's draft, if its compiler makes those.
    pub(super) fn draft(&self) -> Option<Self> {
        self.compiler.has_drafts().then(|| Self { level: Level::Draft, ..self.clone() })
    }

    /// Returns the binary unless it is on disk now, which a draft never is. A failure is left for the call that
    /// needs the program.
    pub(super) fn compile(&self) -> Option<Binary> {
        let began = Instant::now();
        let binary = self.compiler.compile(&self.source, &self.entries, self.level).ok()?;
        if self.level == Level::Draft {
            return Some(binary);
        }
        tracing::debug!(kernel = self.entries[0].name, took = ?began.elapsed(), "foreseen");
        (!self.caches.store(self.digest, &binary)).then_some(binary)
    }
}

/// Why a job is wanted. The greatest goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    /// Another input would take it.
    Foreseen,
    /// It replaces a draft or a substitute that has run.
    Owed,
    /// The call that was rehearsed is about to wait for it.
    Next,
}

impl Need {
    /// Such jobs have workers of their own, which yield to the program's threads and wait for the other workers.
    fn is_idle(self) -> bool {
        self == Self::Foreseen
    }
}

#[derive(Default)]
struct State {
    waiting: Vec<(Need, Job)>,
    running: Vec<JobId>,
    /// Those that no cache took.
    done: HashMap<JobId, Binary>,
    /// The others, and the idle ones.
    workers: [usize; 2],
    is_exiting: bool,
}

impl State {
    /// The earliest of the most needed jobs for such a worker.
    fn take(&mut self, is_idle: bool) -> Option<(Need, Job)> {
        let jobs =
            self.waiting.iter().enumerate().filter(|(_, (need, _))| need.is_idle() == is_idle);
        let (at, _) = jobs.min_by_key(|(_, (need, _))| Reverse(*need))?;
        Some(self.waiting.remove(at))
    }
}

static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);
static ENDED: Condvar = Condvar::new();
/// The process that has the workers, or 0. A forked child lacks them.
static OWNER: AtomicU32 = AtomicU32::new(0);

pub(super) fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// Has the process's exit wait for the workers. `exit` runs its handlers last to first, and NVRTC has added all of its
/// own by the end of its first compilation. Those destroy what the workers use, so this must be called after that.
pub(super) fn guard_exit() {
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> c_int;
    }
    atexit(drain);
}

/// Queues a job, or raises the need for one that is waiting. If the compiler has not ended a compilation in this
/// process, call [`guard_exit`] once it has.
pub(super) fn start(job: Job, mut need: Need) {
    if OWNER.swap(process::id(), SeqCst) == 0 {
        guard_exit();
    }
    let (mut state, id) = (lock(&STATE), job.id());
    if state.running.contains(&id) || state.done.contains_key(&id) || state.is_exiting {
        return;
    }
    match state.waiting.iter_mut().find(|(_, other)| other.id() == id) {
        Some((known, _)) => (*known, need) = (need.max(*known), need.max(*known)),
        None => state.waiting.push((need, job)),
    }
    // A job may start a thread for each of its kernels.
    let is_idle = need.is_idle();
    let most = if is_idle { cores() / 2 } else { cores() - 1 }.max(1);
    if state.workers[usize::from(is_idle)] < most {
        let worker = thread::Builder::new().name("warpline-compiler".into());
        state.workers[usize::from(is_idle)] +=
            usize::from(worker.spawn(move || work(is_idle)).is_ok());
    }
}

fn work(is_idle: bool) {
    // Only Linux gives each thread, and those that it starts, a niceness.
    #[cfg(target_os = "linux")]
    let _ = is_idle.then(|| rustix::process::nice(10));
    let mut state = lock(&STATE);
    loop {
        let waited = ENDED.wait_while(state, |state| is_idle && state.workers[0] > 0);
        state = waited.unwrap_or_else(PoisonError::into_inner);
        let Some((need, job)) = state.take(is_idle) else { break };
        state.running.push(job.id());
        drop(state);
        if need != Need::Next {
            thread::sleep(HEAD_START);
        }
        let run = std::panic::AssertUnwindSafe(|| job.compile());
        let binary = std::panic::catch_unwind(run).ok().flatten();
        state = lock(&STATE);
        state.running.retain(|&id| id != job.id());
        if job.level == Level::Final {
            let draft = (job.digest, Level::Draft);
            state.waiting.retain(|(_, job)| job.id() != draft);
            state.done.remove(&draft);
        }
        state.done.extend(binary.map(|binary| (job.id(), binary)));
        ENDED.notify_all();
    }
    state.workers[usize::from(is_idle)] -= 1;
    ENDED.notify_all();
}

/// Whether this job has ended, and no cache took its binary.
pub(super) fn is_done(id: JobId) -> bool {
    own_state().is_some_and(|state| state.done.contains_key(&id))
}

/// Waits for this job if that has begun, and otherwise cancels it. Returns the binary unless a cache has it.
pub(super) fn claim(id: JobId) -> Option<Binary> {
    let mut state = own_state()?;
    state.waiting.retain(|(_, job)| job.id() != id);
    let waited = ENDED.wait_while(state, |state| state.running.contains(&id));
    waited.unwrap_or_else(PoisonError::into_inner).done.remove(&id)
}

fn own_state() -> Option<MutexGuard<'static, State>> {
    (OWNER.load(SeqCst) == process::id()).then(|| lock(&STATE))
}

/// What the process has run is still compiled, so that the next one finds it.
extern "C" fn drain() {
    let Some(mut state) = own_state() else { return };
    state.is_exiting = true;
    let is_kept = |job: &Job| job.level == Level::Final && job.caches.can_store();
    state.waiting.retain(|(need, job)| !need.is_idle() && is_kept(job));
    drop(ENDED.wait_timeout_while(state, PATIENCE, |state| state.workers != [0; 2]));
}

#[cfg(test)]
mod tests {
    use std::sync::RwLock;
    use std::sync::mpsc::{Sender, channel};

    use super::*;
    use crate::Result;

    /// Says when it begins, and ends once it can read the gate.
    struct Gated(Sender<()>, RwLock<()>);

    impl OfflineCompiler for Gated {
        fn identity(&self) -> &str {
            "gated"
        }

        fn load(&self) -> Result<()> {
            Ok(())
        }

        fn has_drafts(&self) -> bool {
            false
        }

        fn compile(&self, source: &str, _: &[Entry], _: Level) -> Result<Binary> {
            let _ = self.0.send(());
            drop(self.1.read());
            Ok(Binary { code: source.into(), log: String::new() })
        }
    }

    #[test]
    fn a_claim_joins_a_running_job_and_cancels_a_waiting_one() {
        let (sender, begun) = channel();
        let compiler = Arc::new(Gated(sender, RwLock::new(())));
        let gate = compiler.1.write().unwrap();
        let last = thread::available_parallelism().unwrap().get() as u128 + 1;
        for digest in 1..=last {
            let entries = vec![Entry { name: "k", lanes: 1, tile: 1, local_bytes: 0 }];
            let (source, compiler) = (digest.to_string().into(), compiler.clone());
            let (level, caches) = (Level::Final, Arc::default());
            start(Job { digest, level, source, entries, compiler, caches }, Need::Foreseen);
        }
        begun.recv().unwrap();
        let claim = |digest| claim((digest, Level::Final));
        assert_eq!(claim(last), None);
        thread::scope(|scope| {
            let first = scope.spawn(|| claim(1));
            thread::sleep(Duration::from_millis(20));
            assert!(!first.is_finished());
            drop(gate);
            assert_eq!(first.join().unwrap().unwrap().code, b"1");
        });
        assert_eq!([claim(1), claim(last)], [None, None]);
    }
}
