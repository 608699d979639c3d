//! Progress and cancellation.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use sindex_fit::ProgressObserver;

use crate::error::PhaseError;

/// A fit counts as half done after this many steps. An exact one takes about twice as many.
const DECAY_STEPS: f64 = 300.0;

/// Counts steps and finished fits, on any thread, and tells the observer.
pub(crate) struct Progress<'a> {
    observer: Option<ProgressObserver<'a>>,
    fits: usize,
    finished_fits: AtomicU64,
    steps: AtomicU64,
}

impl<'a> Progress<'a> {
    pub(crate) fn new(observer: Option<ProgressObserver<'a>>, fits: usize) -> Self {
        Self {
            observer,
            fits,
            finished_fits: AtomicU64::new(0),
            steps: AtomicU64::new(0),
        }
    }

    /// Counts a step, and fails if the observer cancels. Every long loop calls this.
    pub(crate) fn step(&self) -> Result<(), PhaseError> {
        self.steps.fetch_add(1, Relaxed);
        match self.observer {
            Some(observer) if observer(self.share_done()).is_break() => Err(PhaseError::Cancelled),
            _ => Ok(()),
        }
    }

    pub(crate) fn finish_fit(&self) {
        self.finished_fits.fetch_add(1, Relaxed);
    }

    /// How many steps a fit needs is not known until it ends, so its share only approaches 1.
    fn share_done(&self) -> f64 {
        let steps = self.steps.load(Relaxed) as f64;
        let of_one_fit = steps / (steps + DECAY_STEPS);
        let fits_done = self.finished_fits.load(Relaxed) as f64 + of_one_fit;
        (fits_done / self.fits as f64).min(1.0)
    }
}
