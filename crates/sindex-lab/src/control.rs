//! Watching and cancelling work from another thread.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// Progress, in estimated seconds of one core, and a way to cancel.
#[derive(Debug, Default)]
pub struct Control {
    cancelled: AtomicBool,
    planned_micros: AtomicU64,
    done_micros: AtomicU64,
}

impl Control {
    /// Nothing planned, nothing done.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks the work to end at its next step, with [`LabError::Cancelled`](crate::LabError::Cancelled).
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Whether [`Control::cancel`] was called.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// The share of the planned work that is done.
    pub fn fraction(&self) -> f64 {
        (self.done_micros.load(Relaxed) as f64 / self.planned_micros.load(Relaxed).max(1) as f64).min(1.0)
    }

    /// Announces that at least this much work is still to come.
    pub fn expect(&self, seconds: f64) {
        self.planned_micros.fetch_max(self.done_micros.load(Relaxed).saturating_add((seconds * 1e6) as u64), Relaxed);
    }

    /// Counts work as done.
    pub fn advance(&self, seconds: f64) {
        self.done_micros.fetch_add((seconds * 1e6) as u64, Relaxed);
    }
}
