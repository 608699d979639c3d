//! Progress and cancellation.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::FitError;

/// The share of the work that is left when the first start begins. The rest went into factoring X.
const SHARE_OF_STARTS: f64 = 0.9;
/// The share that is left falls by a factor e in this many starts. A noisy fit and its folds take about thirty.
const DECAY_STARTS: f64 = 20.0;

/// Sees the share of the work that is done, and may cancel it.
pub type ProgressObserver<'a> = &'a (dyn Fn(f64) -> ControlFlow<()> + Sync);

/// Counts finished starts, on any thread, and tells the observer.
pub(crate) struct Progress<'a> {
    observer: Option<ProgressObserver<'a>>,
    finished_starts: AtomicU64,
}

impl<'a> Progress<'a> {
    pub(crate) fn new(observer: Option<ProgressObserver<'a>>) -> Self {
        Self {
            observer,
            finished_starts: AtomicU64::new(0),
        }
    }

    pub(crate) fn observer(&self) -> Option<ProgressObserver<'a>> {
        self.observer
    }

    /// Reports to the observer, and fails if it cancels. Every long loop calls this.
    pub(crate) fn check(&self) -> Result<(), FitError> {
        match self.observer.map(|observer| observer(self.share_done())) {
            Some(ControlFlow::Break(())) => Err(FitError::Cancelled),
            Some(ControlFlow::Continue(())) | None => Ok(()),
        }
    }

    pub(crate) fn finish_start(&self) {
        self.finished_starts.fetch_add(1, Ordering::Relaxed);
    }

    /// How many starts a fit needs is not known until it ends, so the share only approaches 1.
    fn share_done(&self) -> f64 {
        let starts = self.finished_starts.load(Ordering::Relaxed) as f64;
        1.0 - SHARE_OF_STARTS * (-starts / DECAY_STARTS).exp()
    }
}
