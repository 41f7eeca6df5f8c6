//! Runs a job on a thread pool with the GIL released, and cancels it on Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::thread::available_parallelism;
use std::time::Duration;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use topicterms_core::{Executor, Level, detect_simd_levels};

/// Below this number of elements, waking the worker threads takes more time than they save.
const MIN_PARALLEL_ELEMENTS: usize = 50_000;
const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(50);

static CPU_COUNT: LazyLock<usize> =
    LazyLock::new(|| available_parallelism().map_or(1, usize::from));

/// The id of the process that created a pool, and the thread count that was requested for it.
type PoolKey = (u32, usize);

/// Returns an idle pool with at most `thread_limit` threads.
///
/// `_gil` proves that the GIL is held, so no other Python thread can fork while `POOLS` is locked.
fn acquire_pool(_gil: Python, thread_limit: Option<usize>) -> PyResult<Arc<ThreadPool>> {
    // A forked child inherits the pools without their threads, so it must not use or drop them.
    static POOLS: Mutex<Vec<(PoolKey, Arc<ThreadPool>)>> = Mutex::new(Vec::new());
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    // A count of 0 selects rayon's default, which reads RAYON_NUM_THREADS.
    let thread_count = thread_limit.map_or(0, |limit| limit.min(*CPU_COUNT));
    let pool_key = (std::process::id(), thread_count);
    let cached_pool = pools.iter().find(|(key, _)| *key == pool_key).map(|(_, pool)| pool.clone());
    // An idle pool has two references: `POOLS` and `cached_pool`. If it is in use, the call gets a
    // temporary pool, because a queued job cannot be cancelled.
    if let Some(pool) = cached_pool.as_ref().filter(|pool| Arc::strong_count(pool) == 2) {
        return Ok(pool.clone());
    }
    let pool = ThreadPoolBuilder::new().num_threads(thread_count).build().map_err(|error| {
        PyRuntimeError::new_err(format!("cannot start threads ({error}): pass a lower threads="))
    })?;
    let pool = Arc::new(pool);
    if cached_pool.is_none() {
        pools.push((pool_key, pool.clone()));
    }
    Ok(pool)
}

/// Returns the number of CPUs, or `thread_limit` if that is lower.
pub fn get_max_thread_count(thread_limit: Option<usize>) -> usize {
    thread_limit.map_or(*CPU_COUNT, |limit| limit.min(*CPU_COUNT))
}

/// Returns the instruction set that TOPICTERMS_SIMD names, or by default the fastest supported one.
fn select_simd_level() -> PyResult<(&'static str, Level)> {
    let levels = detect_simd_levels();
    let requested_name = std::env::var("TOPICTERMS_SIMD").unwrap_or_default();
    let selected_level =
        levels.iter().find(|(name, _)| requested_name.is_empty() || *name == requested_name);
    selected_level.copied().ok_or_else(|| {
        let supported_names = Vec::from_iter(levels.iter().map(|(name, _)| *name)).join(", ");
        PyValueError::new_err(format!(
            "TOPICTERMS_SIMD={requested_name:?} is not an instruction set of this processor: \
             unset it, or use one of {supported_names}"
        ))
    })
}

#[pyfunction]
pub fn get_instruction_set() -> PyResult<&'static str> {
    let (name, _) = select_simd_level()?;
    Ok(name)
}

/// Runs `job` with the GIL released, on at most `thread_limit` threads.
///
/// `element_count` estimates the size of the job. A small job runs on the calling thread.
pub fn run_job<T: Send>(
    py: Python,
    thread_limit: Option<usize>,
    element_count: usize,
    job: impl FnOnce(Executor) -> T + Send,
) -> PyResult<T> {
    let cancelled = AtomicBool::new(false);
    let (_, simd_level) = select_simd_level()?;
    let executor = Executor { simd_level, cancelled: &cancelled, thread_count: 1 };
    if element_count < MIN_PARALLEL_ELEMENTS {
        return Ok(py.detach(|| job(executor)));
    }
    let pool = acquire_pool(py, thread_limit)?;
    let executor = Executor { thread_count: pool.current_num_threads(), ..executor };
    // The calling thread only waits. It may be the main thread, on which Python handles signals.
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = channel();
            scope.spawn(move |_| drop(sender.send(job(executor))));
            let result = wait_for_result(&receiver);
            cancelled.store(result.is_err(), Ordering::Relaxed);
            result
        })
    })
}

/// Blocks until `receiver` has a result, or until a Python signal handler raises an exception.
fn wait_for_result<T>(receiver: &Receiver<T>) -> PyResult<T> {
    loop {
        match receiver.recv_timeout(SIGNAL_POLL_INTERVAL) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Timeout) => {
                Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()))?
            }
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("a worker thread panicked"));
            }
        }
    }
}
