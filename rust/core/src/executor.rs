//! SIMD dispatch, parallelism and cancellation.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::error::{Error, Result};

/// The execution settings of a call. Its result is the same for every SIMD level and thread count.
#[derive(Clone, Copy)]
pub struct Executor<'a> {
    pub simd_level: Level,
    /// Another thread sets this flag to cancel the call.
    pub cancelled: &'a AtomicBool,
    /// The number of threads of the current rayon pool. If it is 1, rayon is never called: outside
    /// a pool it would start its global pool, which deadlocks in a forked child process.
    pub thread_count: usize,
}

/// Returns the name and level of each instruction set that this processor supports, fastest first.
pub fn detect_simd_levels() -> Vec<(&'static str, Level)> {
    let highest_level = Level::new();
    #[cfg(target_arch = "x86_64")]
    let levels = [
        ("avx512", highest_level.as_avx512().map(fearless_simd::Simd::level)),
        ("avx2", highest_level.as_avx2().map(fearless_simd::Simd::level)),
        ("sse4.2", highest_level.as_sse4_2().map(fearless_simd::Simd::level)),
        ("sse2", highest_level.as_sse2().map(fearless_simd::Simd::level)),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let levels = [("native", Some(highest_level))];
    levels.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}

impl Executor<'_> {
    /// Returns `Error::Cancelled` if `cancelled` is set.
    pub fn check_cancelled(self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Applies `process_model` to each of `models`.
    ///
    /// With at least four models for each thread, the models run in parallel and each is
    /// single-threaded. Otherwise they run in sequence and each uses all threads.
    pub fn map_models<M: Sync, T: Send>(
        self,
        models: &[M],
        process_model: impl Fn(Self, &M) -> Result<T> + Sync,
    ) -> Vec<Result<T>> {
        if self.thread_count > 1 && models.len() >= 4 * self.thread_count {
            let single_threaded = Self { thread_count: 1, ..self };
            models.par_iter().map(|model| process_model(single_threaded, model)).collect()
        } else {
            models.iter().map(|model| process_model(self, model)).collect()
        }
    }

    /// Applies `run_job` to each of `jobs`, in parallel if `thread_count` > 1, and returns the
    /// results in order. Cancellation is checked before each job.
    pub fn map_jobs<J: Send, T: Send>(
        self,
        jobs: impl Iterator<Item = J>,
        run_job: impl Fn(J) -> Result<T> + Sync + Send,
    ) -> Result<Vec<T>> {
        self.map_jobs_with_scratch(jobs, || (), |(), job| run_job(job))
    }

    /// Like `map_jobs`, with a job for each `job_size` consecutive elements of `range`.
    pub fn map_ranges<T: Send>(
        self,
        range: Range<usize>,
        job_size: usize,
        run_job: impl Fn(Range<usize>) -> Result<T> + Sync + Send,
    ) -> Result<Vec<T>> {
        let end = range.end;
        self.map_jobs(
            range.step_by(job_size).map(|start| start..end.min(start + job_size)),
            run_job,
        )
    }

    /// A stable sort, which is parallel if `thread_count` > 1.
    pub fn sort_by_key<T: Send>(self, values: &mut [T], get_key: impl Fn(&T) -> u32 + Sync) {
        match self.thread_count > 1 {
            true => values.par_sort_by_key(get_key),
            false => values.sort_by_key(get_key),
        }
    }

    /// Like `map_jobs`, but also passes a scratch buffer that consecutive jobs on a thread reuse.
    pub fn map_jobs_with_scratch<J: Send, S, T: Send>(
        self,
        jobs: impl Iterator<Item = J>,
        create_scratch: impl Fn() -> S + Sync + Send,
        run_job: impl Fn(&mut S, J) -> Result<T> + Sync + Send,
    ) -> Result<Vec<T>> {
        let run_job =
            |scratch: &mut S, job| self.check_cancelled().and_then(|()| run_job(scratch, job));
        if self.thread_count > 1 {
            // rayon's default batches are so long that one slow job leaves the other threads idle.
            let jobs = Vec::from_iter(jobs);
            let batch_size = jobs.len().div_ceil(16 * self.thread_count).max(1);
            jobs.into_par_iter()
                .with_max_len(batch_size)
                .map_init(create_scratch, run_job)
                .collect()
        } else {
            let mut scratch = create_scratch();
            jobs.map(|job| run_job(&mut scratch, job)).collect()
        }
    }

    /// Applies `function` elementwise to `inputs`, in a vectorised loop on the calling thread.
    pub(crate) fn map_elements<const N: usize>(
        self,
        inputs: [&[f64]; N],
        function: impl Fn([f64; N]) -> f64 + Copy,
    ) -> Vec<f64> {
        // `output` is a parameter so that the compiler knows that it aliases neither `inputs` nor
        // the captures of `function`.
        #[inline(always)]
        fn fill_output<const N: usize>(
            output: &mut [MaybeUninit<f64>],
            mut inputs: [&[f64]; N],
            function: impl Fn([f64; N]) -> f64,
        ) {
            for input in &mut inputs {
                *input = &input[..output.len()];
            }
            for (index, element) in output.iter_mut().enumerate() {
                let mut arguments = [0.0; N];
                for (argument, input) in arguments.iter_mut().zip(inputs) {
                    *argument = input[index];
                }
                element.write(function(arguments));
            }
        }
        let length = inputs[0].len();
        let mut output = Vec::with_capacity(length);
        dispatch!(self.simd_level, _ => {
            fill_output(&mut output.spare_capacity_mut()[..length], inputs, function)
        });
        // SAFETY: `fill_output` has initialised the first `length` elements.
        unsafe { output.set_len(length) };
        output
    }
}
