//! A lazy design grows with every step, so a trial that is longer than expected may outgrow what was checked.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use super::checked::Run;
use crate::engines::likely_steps;
use crate::error::LabError;
use crate::settings::DesignKind;
use sindex_data::FreeMemory;

/// A design and an engine's basis each grow by an eighth at a time, and together by at least this many bytes.
const GROWTH_SHARE: f64 = 0.125;
const LEAST_GROWTH_BYTES: f64 = 80e6;
/// They also grow by at least this many products at a time.
const LEAST_GROWTH_PRODUCTS: f64 = 12.0;
/// What a design and a basis hold together, for each byte of the design.
const WITH_BASIS: f64 = 1.6;
/// The growth between two looks at the free memory.
const BYTES_BETWEEN_LOOKS: f64 = 8e6;

impl Run {
    /// The room that a lazy design needs beyond its estimate, since it grows in leaps.
    pub(super) fn leap_bytes(&self) -> f64 {
        self.growth().map_or(0.0, |growth| growth.leap_at(growth.likely_steps))
    }

    /// `None` unless the design is lazy.
    pub(super) fn growth(&self) -> Option<Growth> {
        if self.settings().design != DesignKind::Lazy {
            return None;
        }

        let (n, d) = self.plan.shape();
        let likely_steps = likely_steps(&self.plan);
        // Each product, with X and with Xᵀ, keeps a vector and its image.
        let bytes_per_product = WITH_BASIS * 2.0 * (n + d) * self.plan.entry_bytes();
        Some(Growth {
            likely_steps,
            bytes_per_product,
            bytes_per_step: bytes_per_product * self.cost(1).products / likely_steps,
            most_bytes: WITH_BASIS * self.plan.lazy_budget(),
            refusal: OnceLock::new(),
        })
    }
}

/// Watches one job on a lazy design, and ends it with an error before the system would kill it.
pub(super) struct Growth {
    likely_steps: f64,
    bytes_per_product: f64,
    bytes_per_step: f64,
    most_bytes: f64,
    refusal: OnceLock<LabError>,
}

impl Growth {
    /// Breaks if the next leap would not fit.
    pub(super) fn watch(&self, step: u64) -> ControlFlow<()> {
        let steps_between_looks = (BYTES_BETWEEN_LOOKS / self.bytes_per_step).ceil() as u64;
        if (step as f64) <= self.likely_steps || !step.is_multiple_of(steps_between_looks) {
            return ControlFlow::Continue(());
        }

        let remedy = || {
            format!(
                "that is for the lazy design to grow after step {step}, in a trial longer than expected; take fewer \
                 steps, or set `memory` to {:.3} to end trials there",
                self.held_at(self.likely_steps) / WITH_BASIS / 1e9
            )
        };
        match FreeMemory::now().check(self.leap_at(step as f64), remedy) {
            Ok(()) => ControlFlow::Continue(()),
            Err(refusal) => {
                self.refusal.get_or_init(|| refusal.into());
                ControlFlow::Break(())
            }
        }
    }

    /// The error for which [`Growth::watch`] broke, if it did.
    pub(super) fn finish(self) -> Result<(), LabError> {
        self.refusal.into_inner().map_or(Ok(()), Err)
    }

    fn held_at(&self, step: f64) -> f64 {
        (step * self.bytes_per_step).min(self.most_bytes)
    }

    /// The most that is reserved at once after this step.
    fn leap_at(&self, step: f64) -> f64 {
        let held = self.held_at(step);
        let least = LEAST_GROWTH_BYTES.max(LEAST_GROWTH_PRODUCTS * self.bytes_per_product);
        (GROWTH_SHARE * held).max(least).min(self.most_bytes - held)
    }
}
