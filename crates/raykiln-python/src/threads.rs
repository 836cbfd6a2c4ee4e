//! Runs work away from the interpreter, so that other threads go on and Ctrl-C is heard.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// How long Ctrl-C may go unheard.
const HEARTBEAT: Duration = Duration::from_millis(20);

/// A forked process inherits its parent's pools but not their threads, so each process has its own. The
/// lock is only taken under the GIL, which a fork also holds.
fn pool(_: Python, threads: usize) -> PyResult<Arc<ThreadPool>> {
    static POOLS: Mutex<BTreeMap<(u32, usize), Arc<ThreadPool>>> = Mutex::new(BTreeMap::new());
    let (mut pools, key) =
        (POOLS.lock().unwrap_or_else(PoisonError::into_inner), (std::process::id(), threads));
    if let Some(pool) = pools.get(&key) {
        return Ok(Arc::clone(pool));
    }
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .map_err(|error| PyOSError::new_err(error.to_string()))?;
    Ok(Arc::clone(pools.entry(key).or_insert(Arc::new(pool))))
}

/// Runs `work` on some threads, or for 0 on one a core. After Ctrl-C it is told to stop, and not waited for.
pub fn run<T: Send + 'static>(
    py: Python,
    threads: usize,
    work: impl FnOnce(&AtomicBool) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let (pool, stop) = (pool(py, threads)?, Arc::new(AtomicBool::new(false)));
    let ((sender, mut receiver), heard) = (mpsc::channel(), Arc::clone(&stop));
    pool.spawn(move || _ = sender.send(catch_unwind(AssertUnwindSafe(|| work(&heard)))));
    loop {
        let waiting = &mut receiver;
        if let Ok(outcome) = py.detach(move || waiting.recv_timeout(HEARTBEAT)) {
            return outcome.unwrap_or_else(|panic| resume_unwind(panic));
        }
        py.check_signals().inspect_err(|_| stop.store(true, Relaxed))?;
    }
}
