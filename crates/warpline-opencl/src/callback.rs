//! Runs users' callbacks on a thread of this crate's own.
//!
//! A driver calls back while it holds locks, so even dropping a handle there can deadlock. It is
//! therefore given only a number, which it sends to this thread. The thread also looks for failed
//! events now and then, since PoCL makes no call for them.

use std::collections::HashMap;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::event::outcome;
use crate::{Error, ErrorKind, Event, Result};

const SWEEP_INTERVAL: Duration = Duration::from_millis(50);

/// Runs a user's code where a panic must go no further. The panic hook has reported it.
pub(crate) fn shield(code: impl FnOnce()) {
    // Dropping the payload could panic again.
    std::mem::forget(catch_unwind(AssertUnwindSafe(code)));
}

/// Locks state that is whole between any two statements, so poison means nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

type Callback = Box<dyn FnOnce(Result<()>) + Send>;

enum Message {
    Add(usize, Option<Event>, Callback),
    Cancel(usize),
    Fire(usize, i32),
}

static INBOX: LazyLock<Result<Sender<Message>>> = LazyLock::new(|| {
    let (sender, receiver) = channel();
    let thread = std::thread::Builder::new().name("warpline-opencl".into());
    thread.spawn(move || serve(&receiver)).map(|_| sender).map_err(|error| {
        Error::new(
            ErrorKind::OutOfMemory,
            format!("cannot start the thread for callbacks: {error}"),
        )
    })
});

fn send(message: Message) -> Result<()> {
    // The thread never ends, so the message arrives.
    let _ = INBOX.as_ref().map_err(Error::clone)?.send(message);
    Ok(())
}

/// Gives `register` a key for the driver to pass to [`fire`]. `callback` then runs once, with the
/// failure of `event` if it has one. If `register` fails, it is dropped.
pub(crate) fn register(
    event: Option<Event>,
    callback: Callback,
    register: impl FnOnce(*mut c_void) -> Result<()>,
) -> Result<()> {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    let key = NEXT.fetch_add(1, Ordering::Relaxed);
    send(Message::Add(key, event, callback))?;
    register(std::ptr::without_provenance_mut(key))
        .inspect_err(|_| drop(send(Message::Cancel(key))))
}

pub(crate) fn fire(key: *mut c_void, code: i32) {
    let _ = send(Message::Fire(key.addr(), code));
}

fn serve(inbox: &Receiver<Message>) {
    let mut waiting = HashMap::<usize, (Option<Event>, Callback)>::new();
    let run = |(event, callback): (Option<Event>, Callback), code| {
        let known = event.map_or(Ok(()), |event| event.stage().map(drop));
        shield(move || callback(known.and(outcome(code))));
    };
    let mut swept = Instant::now();
    loop {
        let watching = waiting.values().any(|entry| entry.0.is_some());
        match inbox.recv_timeout(if watching { SWEEP_INTERVAL } else { Duration::MAX }) {
            Ok(Message::Add(key, event, callback)) => drop(waiting.insert(key, (event, callback))),
            Ok(Message::Cancel(key)) => shield(|| drop(waiting.remove(&key))),
            Ok(Message::Fire(key, code)) => {
                waiting.remove(&key).into_iter().for_each(|entry| run(entry, code))
            }
            Err(_) => {}
        }
        if swept.elapsed() >= SWEEP_INTERVAL {
            let ended =
                waiting.extract_if(|_, entry| entry.0.as_ref().is_some_and(Event::has_ended));
            ended.for_each(|(_, entry)| run(entry, 0));
            swept = Instant::now();
        }
    }
}
