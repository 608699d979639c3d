//! Spreading jobs over threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::control::Control;
use crate::error::LabError;

/// Jobs above this many bytes run one at a time: their products keep every thread busy anyway.
const LARGE_JOB: f64 = 1.5e9;
/// The share of their room that jobs side by side may take.
const MEMORY_SHARE: f64 = 0.8;

/// Trials of one cell that run together.
#[derive(Debug, Clone)]
pub(crate) struct Job {
    pub(crate) cell: usize,
    pub(crate) trials: Vec<usize>,
    pub(crate) seconds: f64,
    pub(crate) memory: f64,
}

/// Does the longest jobs first, and returns all that they made, in no set order. `room` is the bytes that
/// jobs may take together.
pub(crate) fn run_jobs<T: Send>(
    mut jobs: Vec<Job>,
    room: f64,
    control: &Control,
    work: impl Fn(&Job) -> Result<Vec<T>, LabError> + Sync,
) -> Result<Vec<T>, LabError> {
    control.expect(jobs.iter().map(|job| job.seconds).sum());
    jobs.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));

    let threads = rayon::current_num_threads();
    let most_bytes = LARGE_JOB.min(MEMORY_SHARE * room / threads as f64);
    let (large, small): (Vec<Job>, Vec<Job>) = jobs.into_iter().partition(|job| job.memory > most_bytes);

    let unless_cancelled = |job: &Job| control.check().and_then(|()| work(job));
    let mut made = run_queue(&small, threads, unless_cancelled)?;
    made.extend(run_queue(&large, 1, unless_cancelled)?);
    Ok(made)
}

/// Each worker takes jobs from one queue. When that is empty its thread helps with the products of those still running.
fn run_queue<T: Send>(
    jobs: &[Job],
    workers: usize,
    work: impl Fn(&Job) -> Result<Vec<T>, LabError> + Sync,
) -> Result<Vec<T>, LabError> {
    let next = AtomicUsize::new(0);
    let made = Mutex::new(Ok(Vec::new()));
    let worker = || {
        while let Some(job) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
            let outcome = work(job);
            let mut made = made.lock().unwrap_or_else(PoisonError::into_inner);
            match (&mut *made, outcome) {
                (Ok(all), Ok(more)) => all.extend(more),
                (Ok(_), Err(error)) => {
                    next.store(jobs.len(), Ordering::Relaxed);
                    *made = Err(error);
                }
                (Err(_), _) => {}
            }
        }
    };

    rayon::scope(|scope| {
        for _ in 0..workers.min(jobs.len()) {
            scope.spawn(|_| worker());
        }
    });
    made.into_inner().unwrap_or_else(PoisonError::into_inner)
}
