//! Reporting how far a job has come.

use std::sync::atomic::{AtomicU64, Ordering};

use super::checked::Run;
use crate::control::Control;
use crate::engines::likely_steps;

/// Steps between reports of progress.
const REPORT_EVERY: u64 = 64;
/// The share of a job's time that is reported along the way, so that a long job never looks finished.
const REPORTED_EARLY: f64 = 0.95;

/// Pays out a job's estimated time as its steps go by.
pub(super) struct Progress<'a> {
    control: &'a Control,
    seconds: f64,
    seconds_per_report: f64,
    most_reports: u64,
    reports: AtomicU64,
}

impl<'a> Progress<'a> {
    pub(super) fn new(run: &Run, trials: usize, control: &'a Control) -> Self {
        let seconds = run.cost(trials).seconds;
        let most_reports = (trials as f64 * likely_steps(&run.plan) / REPORT_EVERY as f64) as u64;
        Self {
            control,
            seconds,
            seconds_per_report: REPORTED_EARLY * seconds / most_reports.max(1) as f64,
            most_reports,
            reports: AtomicU64::new(0),
        }
    }

    pub(super) fn count(&self, step: u64) {
        let is_due = step % REPORT_EVERY == REPORT_EVERY - 1;
        if is_due && self.reports.fetch_add(1, Ordering::Relaxed) < self.most_reports {
            self.control.advance(self.seconds_per_report);
        }
    }

    pub(super) fn finish(self) {
        let reports = self.reports.into_inner().min(self.most_reports);
        self.control
            .advance(self.seconds - self.seconds_per_report * reports as f64);
    }
}
