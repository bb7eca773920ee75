//! A command that OpenCL terminates is an error that sticks, and nothing is read from it.

use std::thread;
use std::time::Duration;

use warpline::ErrorKind::Driver;
use warpline::opencl::UserEvent;
use warpline::prelude::*;

use super::child::play;
use super::odd_ones;
use super::transfers::block_on;
use crate::data::*;
use crate::harness::Outcome;

crate::cases![a_terminated_command_ends_its_queue: OpenCl];

super::child::scenarios![terminate_commands];

/// A driver may end the whole context, so this has a process of its own.
fn a_terminated_command_ends_its_queue(queue: &Queue) -> Outcome {
    play(queue, "terminate_commands", &[]).map(drop)
}

/// Holds the queue back. Dropping the event terminates the commands behind it.
fn doom(queue: &Queue) -> Result<UserEvent, Box<dyn std::error::Error>> {
    let queue = queue.opencl_queue().ok_or("the queue is not OpenCL's")?;
    let event = UserEvent::new(queue.context())?;
    queue.after([event.event()]).barrier()?;
    Ok(event)
}

fn terminate_commands(healthy: &Queue) -> Outcome {
    let fresh = || Queue::new(healthy.device());
    let mut warm = healthy.upload(&[3u32, 1, 2])?;
    warm.sort()?;
    assert_holds(&odd_ones(&warm)?, &[1, 3]);

    // The failure comes before the wait, and reaches a queue that has used the data.
    let (queue, reader) = (fresh()?, fresh()?);
    let (mut v, mut host) = (queue.upload(&[3u32, 1, 2])?, queue.pinned(0, 3)?);
    let event = doom(&queue)?;
    v.sort()?;
    v.copy_to_pinned(&mut host, 0)?;
    let (end, copy) = (queue.completion()?, v.copy_to(&reader)?);
    drop(event);
    for _ in 0..2 {
        assert_fails(queue.wait(), Driver);
        assert_fails(v.to_vec(), Driver);
        assert_fails(v.sort(), Driver);
        assert_fails(odd_ones(&v), Driver);
        assert_fails(v.copy_to(healthy), Driver);
        assert_fails(host.slice(..), Driver);
        assert_fails(end.wait(), Driver);
        assert_fails(block_on(end.clone()), Driver);
        // Intel's runtime goes on after a failed barrier.
        assert!(
            copy.to_vec().map_or_else(|error| error.kind() == Driver, |copy| copy == [1, 2, 3])
        );
    }

    // No stale byte reaches the host, in a short download or a long one.
    for len in [100, 1 << 20] {
        let queue = fresh()?;
        drop(queue.upload(&vec![0xEEu8; len])?);
        let event = doom(&queue)?;
        let (flags, mut seen) = (queue.zeros::<bool>(len)?, vec![true; len]);
        drop(event);
        assert_fails(flags.copy_to_host(&mut seen), Driver);
        assert!(seen.iter().all(|&flag| flag));
    }

    // The failure comes during the wait for a length.
    let queue = fresh()?;
    let (v, event) = (queue.upload(&[1u32, 2, 3])?, doom(&queue)?);
    thread::spawn(move || (thread::sleep(Duration::from_millis(100)), event));
    assert_fails(odd_ones(&v), Driver);

    assert_holds(&odd_ones(&warm)?, &[1, 3]);
    Ok(())
}
