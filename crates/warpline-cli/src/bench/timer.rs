//! Times a call from its start to the end of a wait.

use std::cell::Cell;
use std::time::{Duration, Instant};

use warpline::Result;
use warpline::prelude::*;

use crate::Outcome;

const WARM_UPS: usize = 3;

/// What a case works with, and where it leaves its figure.
pub struct Timer {
    pub queue: Queue,
    /// The number of elements.
    pub n: usize,
    runs: usize,
    median: Cell<Duration>,
}

impl Timer {
    pub fn new(queue: &Queue, n: usize, runs: usize) -> Self {
        Self { queue: queue.clone(), n, runs, median: Cell::default() }
    }

    pub fn micros(&self) -> f64 {
        self.median.get().as_secs_f64() * 1e6
    }

    /// Sets the figure of a case that can run only once.
    pub fn record(&self, took: Duration) {
        self.median.set(took);
    }

    /// Times `run` on what `prepare` makes, which is not timed. Returns both from the last run.
    pub fn measure_on<S, R>(
        &self,
        mut prepare: impl FnMut() -> Result<S>,
        mut run: impl FnMut(&mut S) -> Result<R>,
    ) -> Result<(S, R)> {
        let mut times = Vec::new();
        loop {
            let mut state = prepare()?;
            self.queue.wait()?;
            let began = Instant::now();
            let result = run(&mut state)?;
            self.queue.wait()?;
            times.push(began.elapsed());
            if times.len() == WARM_UPS + self.runs {
                self.record(*times[WARM_UPS..].select_nth_unstable(self.runs / 2).1);
                return Ok((state, result));
            }
        }
    }

    /// Times `run`, and returns its last result.
    pub fn measure<R>(&self, mut run: impl FnMut() -> Result<R>) -> Result<R> {
        Ok(self.measure_on(|| Ok(()), |()| run())?.1)
    }

    /// Times `run` on a fresh copy of `input`, and returns the last copy.
    pub fn in_place<T: Element, R>(
        &self,
        input: &DeviceSlice<T>,
        run: impl FnMut(&mut DeviceVec<T>) -> Result<R>,
    ) -> Result<DeviceVec<T>> {
        Ok(self.measure_on(|| input.try_clone(), run)?.0)
    }
}

/// Fails the case, so that it gets no figure, unless its result `is_right`.
pub fn check(is_right: bool) -> Outcome<()> {
    if is_right { Ok(()) } else { Err("the result is wrong".into()) }
}
