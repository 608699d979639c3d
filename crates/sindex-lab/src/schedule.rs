//! Spreading jobs over threads and shards.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::{Control, LabError, available_memory};

/// Trials of one cell that run together.
#[derive(Debug, Clone)]
pub(crate) struct Job {
    pub(crate) cell: usize,
    pub(crate) trials: Vec<usize>,
    pub(crate) seconds: f64,
    pub(crate) memory: f64,
}

/// Jobs above this size run one at a time: their products keep every thread busy anyway.
const LARGE_JOB: f64 = 1.5e9;

/// Does the longest jobs first. Each thread takes jobs from one queue; when that is empty it helps with the products
/// of the jobs still running.
pub(crate) fn run_jobs(
    mut jobs: Vec<Job>,
    control: &Control,
    work: impl Fn(&Job) -> Result<(), LabError> + Sync,
) -> Result<(), LabError> {
    control.expect(jobs.iter().map(|job| job.seconds).sum());
    jobs.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
    let threads = rayon::current_num_threads();
    let share = LARGE_JOB.min(0.8 * available_memory() as f64 / threads as f64);
    let (large, small): (Vec<Job>, Vec<Job>) = jobs.into_iter().partition(|job| job.memory > share);
    for (jobs, workers) in [(small, threads), (large, 1)] {
        let (next, failure) = (AtomicUsize::new(0), Mutex::new(Ok(())));
        let worker = || {
            while let Some(job) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
                if let Err(error) = control.check().and_then(|()| work(job)) {
                    next.store(jobs.len(), Ordering::Relaxed);
                    *failure.lock().unwrap_or_else(PoisonError::into_inner) = Err(error);
                }
            }
        };
        rayon::scope(|scope| (0..workers.min(jobs.len())).for_each(|_| scope.spawn(|_| worker())));
        failure.into_inner().unwrap_or_else(PoisonError::into_inner)?;
    }
    Ok(())
}

/// Deals bundles of jobs, longest first, each to the shard with the least work so far.
pub(crate) fn deal(mut bundles: Vec<Vec<Job>>, shards: usize) -> Vec<Vec<Job>> {
    use std::cmp::Reverse;
    let cost = |bundle: &[Job]| (bundle.iter().map(|job| job.seconds).sum::<f64>() * 1e6) as u64;
    bundles.sort_by_cached_key(|bundle| Reverse(cost(bundle)));
    let mut hands = vec![Vec::new(); shards];
    let mut loads: std::collections::BinaryHeap<_> = (0..shards).map(|shard| Reverse((0u64, shard))).collect();
    for bundle in bundles {
        if let Some(mut lightest) = loads.peek_mut() {
            let Reverse((micros, shard)) = &mut *lightest;
            *micros = micros.saturating_add(cost(&bundle));
            hands[*shard].extend(bundle);
        }
    }
    hands
}
