//! Runs work on a thread pool without the GIL, so that other Python threads keep running and Ctrl-C is
//! handled.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::mpsc;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use raykiln::Progress;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The interval at which the waiting thread checks for Ctrl-C.
const SIGNAL_CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// The state that the work shares with the thread that waits for it.
#[derive(Default)]
pub struct Job {
    /// Set on Ctrl-C.
    pub stop: AtomicBool,
    /// The bits of the `f32` fraction that is done. They have the same order as the fractions.
    done: AtomicU32,
}

impl Job {
    pub fn record(&self, Progress { done, total }: Progress) -> ControlFlow<()> {
        self.done.fetch_max((done as f32 / total as f32).to_bits(), Relaxed);
        ControlFlow::Continue(())
    }
}

/// Returns the pool with this many threads. Pools are keyed by process ID, because a forked child inherits
/// its parent's pools but not their threads. The lock is taken only under the GIL, so a fork never finds it
/// held.
fn pool(_: Python, threads: usize) -> PyResult<Arc<ThreadPool>> {
    static POOLS: Mutex<BTreeMap<(u32, usize), Arc<ThreadPool>>> = Mutex::new(BTreeMap::new());
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (std::process::id(), threads);
    if let Some(pool) = pools.get(&key) {
        return Ok(Arc::clone(pool));
    }
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .map_err(|error| PyOSError::new_err(error.to_string()))?;
    Ok(Arc::clone(pools.entry(key).or_insert(Arc::new(pool))))
}

/// Runs `work` on a pool of `threads` threads, or one per core if `threads` is 0. On Ctrl-C, sets
/// [`Job::stop`] and returns without waiting.
pub fn run<T: Send + 'static>(
    py: Python,
    threads: usize,
    work: impl FnOnce(&Job) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    run_with_progress(py, threads, None, Duration::ZERO, work)
}

/// Like [`run`], but regularly calls `report` with the fraction that is done, and after Ctrl-C waits up to
/// `cleanup_time` for `work` to return.
pub fn run_with_progress<T: Send + 'static>(
    py: Python,
    threads: usize,
    report: Option<&Bound<PyAny>>,
    cleanup_time: Duration,
    work: impl FnOnce(&Job) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let pool = pool(py, threads)?;
    let job = Arc::new(Job::default());
    let shared_job = Arc::clone(&job);
    let (sender, mut receiver) = mpsc::channel();
    pool.spawn(move || _ = sender.send(catch_unwind(AssertUnwindSafe(|| work(&shared_job)))));
    loop {
        let waiting = &mut receiver;
        if let Ok(outcome) = py.detach(move || waiting.recv_timeout(SIGNAL_CHECK_INTERVAL)) {
            return outcome.unwrap_or_else(|panic| resume_unwind(panic));
        }
        let done = f32::from_bits(job.done.load(Relaxed));
        let report = |()| report.map(|report| report.call1((done,))).transpose();
        if let Err(interrupt) = py.check_signals().and_then(report) {
            job.stop.store(true, Relaxed);
            _ = py.detach(move || receiver.recv_timeout(cleanup_time));
            return Err(interrupt);
        }
    }
}
