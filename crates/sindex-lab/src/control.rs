//! Watching and cancelling work from another thread.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use sindex_model::{Design, GroupMap, ModelError, Precision, RowMap};

use crate::error::LabError;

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

    /// Asks the work to end at its next step, with [`LabError::Cancelled`].
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Whether [`Control::cancel`] was called.
    fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// The share of the planned work that is done.
    pub fn fraction(&self) -> f64 {
        (self.done_micros.load(Relaxed) as f64 / self.planned_micros.load(Relaxed).max(1) as f64).min(1.0)
    }

    /// Announces that at least this much work is still to come.
    pub fn expect(&self, seconds: f64) {
        self.planned_micros.fetch_max(
            self.done_micros.load(Relaxed).saturating_add((seconds * 1e6) as u64),
            Relaxed,
        );
    }

    /// Counts work as done.
    pub fn advance(&self, seconds: f64) {
        self.done_micros.fetch_add((seconds * 1e6) as u64, Relaxed);
    }

    /// [`LabError::Cancelled`] once the work is cancelled.
    pub fn check(&self) -> Result<(), LabError> {
        if self.is_cancelled() {
            Err(LabError::Cancelled)
        } else {
            Ok(())
        }
    }

    /// What an optimizer's observer should answer.
    pub fn flow(&self) -> std::ops::ControlFlow<()> {
        if self.is_cancelled() {
            std::ops::ControlFlow::Break(())
        } else {
            std::ops::ControlFlow::Continue(())
        }
    }

    /// Does `work`, which reports the share that it has done to an observer. Work that is cancelled is reported as that,
    /// whatever it made of the observer's answer.
    pub fn following<T>(
        &self,
        work: impl FnOnce(&(dyn Fn(f64) -> std::ops::ControlFlow<()> + Sync)) -> T,
    ) -> Result<T, LabError> {
        self.expect(1.0);
        let done = work(&|share_done| {
            self.advance(share_done - self.fraction());
            self.flow()
        });
        self.check().map(|()| done)
    }

    /// Makes a design refuse products once the work is cancelled, for solvers that take no observer.
    pub(crate) fn guard<'a>(&'a self, design: &'a mut dyn Design) -> impl Design + 'a {
        Guarded { design, control: self }
    }
}

struct Guarded<'a> {
    design: &'a mut dyn Design,
    control: &'a Control,
}

impl Guarded<'_> {
    fn live(&mut self) -> Result<&mut dyn Design, ModelError> {
        if self.control.is_cancelled() {
            Err(ModelError::Exhausted { capacity: 0 })
        } else {
            Ok(self.design)
        }
    }
}

impl Design for Guarded<'_> {
    fn n(&self) -> usize {
        self.design.n()
    }

    fn d(&self) -> usize {
        self.design.d()
    }

    fn precision(&self) -> Precision {
        self.design.precision()
    }

    fn mul(&mut self, v: &[f64], z: &mut [f64]) -> Result<(), ModelError> {
        self.live()?.mul(v, z)
    }

    fn mul_t(&mut self, w: &[f64], g: &mut [f64]) -> Result<(), ModelError> {
        self.live()?.mul_t(w, g)
    }

    fn pass(&mut self, v: &[f64], f: &dyn RowMap, g: &mut [f64], sums: &mut [f64]) -> Result<(), ModelError> {
        self.live()?.pass(v, f, g, sums)
    }

    fn pass_groups(&mut self, v: &[f64], f: &dyn GroupMap, g: &mut [f64], sums: &mut [f64]) -> Result<(), ModelError> {
        self.live()?.pass_groups(v, f, g, sums)
    }

    fn scan_groups(&mut self, v: &[f64], f: &dyn GroupMap, sums: &mut [f64]) -> Result<(), ModelError> {
        self.live()?.scan_groups(v, f, sums)
    }
}
