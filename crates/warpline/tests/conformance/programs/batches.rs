//! Where a batch's failed check goes, and where it does not.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use rayon::prelude::*;
use warpline::ErrorKind::{LengthMismatch, OutOfBounds};
use warpline::prelude::*;

use super::{Counted, below, follow};
use crate::data::*;
use crate::harness::Outcome;

crate::cases![
    many_checks_make_one_wait: Kernels,
    the_first_failure_is_the_error,
    the_error_names_the_call,
    nothing_is_read_after_a_failure: Kernels,
    other_threads_and_queues_have_their_own,
    rayon_tasks_have_their_own,
    batches_nest,
    a_panic_leaves_the_queue_usable,
];

/// Looks `index` up in a table of three.
fn look_up(queue: &Queue, index: u32) -> warpline::Result<DeviceVec<u32>> {
    let mut at = queue.upload(&[index])?;
    follow(&queue.upload(&[1, 2, 0])?, &mut at).map(|()| at)
}

#[track_caller]
fn assert_index<T: std::fmt::Debug>(result: warpline::Result<T>, index: u32) {
    let error = result.unwrap_err();
    let names_it = error.to_string().contains(&format!("index {index} "));
    assert!(error.kind() == OutOfBounds && names_it, "{error}");
}

fn many_checks_make_one_wait(queue: &Queue) -> Outcome {
    let counted = Counted::new(queue)?;
    let queue = &counted.queue;
    let (table, mut at) = (queue.upload(&[1, 2, 0])?, queue.upload(&[0, 1])?);
    let mut steps = || (0..10).try_for_each(|_| follow(&table, &mut at));
    assert_eq!(counted.count(&mut steps)?, [10, 10]);
    assert_eq!(counted.count(|| queue.batch(&mut steps))?, [10, 1]);
    let read = || queue.batch(|| table.gather(at.iter())?.to_vec());
    assert_eq!((counted.count(read)?, read()?), ([1, 1], vec![0, 1]));
    Ok(())
}

fn the_first_failure_is_the_error(queue: &Queue) -> Outcome {
    let both = || [0, 7, 1, 8].map(|index| drop(look_up(queue, index)));
    assert_index(queue.batch(|| Ok(both())), 7);
    let mismatch = || queue.zeros::<u8>(1)?.copy_from_host(&[]);
    assert_index(queue.batch(|| look_up(queue, 9).and_then(|_| mismatch())), 9);
    assert_fails(queue.batch(|| look_up(queue, 2).and_then(|_| mismatch())), LengthMismatch);
    assert_eq!(queue.batch(|| look_up(queue, 1)?.get(0))?, 2);
    Ok(())
}

fn the_error_names_the_call(queue: &Queue) -> Outcome {
    let (v, mut few) = (queue.upload(&[1u32, 2, 0])?, queue.bounded(2)?);
    for (len, limit, call) in [(2, 2, 1), (3, 3, 2)] {
        let first = line!() + 2;
        let error = queue.batch(|| {
            v.gather(v.iter())?;
            v.slice(..len)?.gather(v.iter())?;
            v.iter().filter(below(limit)).collect_bounded(&mut few)?;
            v.slice(..1)?.gather(v.iter())
        });
        let message = error.unwrap_err().to_string();
        assert!(message.ends_with(&format!("batches.rs:{}", first + call)), "{message}");
    }
    Ok(())
}

fn nothing_is_read_after_a_failure(queue: &Queue) -> Outcome {
    let result = queue.batch(|| {
        let mut v = look_up(queue, 7).expect("the check waits for nothing");
        v.sort()?;
        assert_index(v.iter().filter(below(5)).collect(), 7);
        assert_index(v.to_vec(), 7);
        assert_index(v.iter().sum(), 7);
        assert_index(queue.wait(), 7);
        Ok(())
    });
    assert_index(result, 7);
    assert_holds(&look_up(queue, 0)?, &[1]);
    Ok(())
}

fn other_threads_and_queues_have_their_own(queue: &Queue) -> Outcome {
    let other = Queue::new(queue.device())?;
    let others = || {
        assert_index(look_up(&other, 5), 5);
        let on_another_thread = || {
            assert_index(look_up(queue, 6), 6);
            assert_eq!(queue.batch(|| look_up(queue, 1)?.get(0)).unwrap(), 2);
            assert_holds(&look_up(queue, 0).unwrap(), &[1]);
        };
        thread::scope(|scope| scope.spawn(on_another_thread).join().unwrap());
    };
    assert_holds(&queue.batch(|| look_up(queue, 2).inspect(|_| others()))?, &[0]);
    let failing = || {
        let failed = look_up(queue, 7);
        others();
        failed
    };
    assert_index(queue.batch(failing), 7);
    Ok(())
}

/// With one thread, a task that waits runs the others in the middle of its batch.
fn rayon_tasks_have_their_own(queue: &Queue) -> Outcome {
    let task = |number: u32| match number % 2 {
        0 => drop(queue.batch(|| look_up(queue, 1).inspect(|_| _ = rayon::yield_now())).unwrap()),
        _ => assert_index(look_up(queue, 10 + number), 10 + number),
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    pool.install(|| (0..8).into_par_iter().with_max_len(1).for_each(task));
    Ok(())
}

fn batches_nest(queue: &Queue) -> Outcome {
    let outer = queue.batch(|| {
        let before = look_up(queue, 0)?;
        assert_index(queue.batch(|| look_up(queue, 7)), 7);
        Ok([before.get(0)?, queue.batch(|| look_up(queue, 1))?.get(0)?])
    });
    assert_eq!(outer?, [1, 2]);
    let earlier = || {
        let _ = look_up(queue, 8);
        assert_index(queue.batch(|| look_up(queue, 9)), 8);
        Ok(())
    };
    assert_index(queue.batch(earlier), 8);
    Ok(())
}

fn a_panic_leaves_the_queue_usable(queue: &Queue) -> Outcome {
    let work = || -> warpline::Result<()> {
        let _ = look_up(queue, 7);
        std::panic::resume_unwind(Box::new(()))
    };
    assert!(catch_unwind(AssertUnwindSafe(|| queue.batch(work))).is_err());
    assert_index(look_up(queue, 8), 8);
    assert_holds(&queue.batch(|| look_up(queue, 0))?, &[1]);
    Ok(())
}
