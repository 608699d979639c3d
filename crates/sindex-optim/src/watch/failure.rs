//! Whether a trial that ended quietly has failed: on a plateau, worse than it began, or on flat ground.

use sindex_losses::{Geometry, Objective};

use super::evidence::Evidence;
use super::plateau::{has_plateau, is_saturated, pulls_off_plateau};
use super::stop::Stop;
use super::units::{loss_at_zero, loss_of_labels, mean_loss};
use crate::error::{OptimError, within_budget};

/// Descent has failed if it ends at this many times the loss of its start and of θ = 0.
const WORSE: f64 = 2.0;
/// Where the gradient is negligible, a loss whose rows respond by less than this share of it is flat.
const FLAT: f64 = 1e-6;
/// Rows differentiated at a time, which bounds the memory.
const CHUNK: usize = 1 << 16;

/// What the engine saw of the last gradient.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum LastGradient {
    /// It ended the trial before the first step.
    NegligibleFromStart,
    /// It is exactly zero, or the engine has none.
    ZeroOrUnseen,
    /// It has moved θ to where it is.
    Effective,
}

/// The mean losses of θ = 0, the start and the end, on the same rows.
#[derive(Debug, Clone, Copy)]
pub(super) struct Losses {
    pub(super) at_zero: f64,
    pub(super) first: f64,
    pub(super) last: f64,
}

impl Losses {
    /// Losses count from 0, or from that of predicting the labels if it is less, as the correlation loss's is.
    pub(super) fn ended_worse(self, objective: Objective, labels: &[f64]) -> bool {
        let benchmark = self.at_zero.max(self.first);
        let is_worse_from = |floor: f64| benchmark > floor && self.last - floor > WORSE * (benchmark - floor);
        self.last > benchmark && is_worse_from(loss_of_labels(objective, labels).min(0.0))
    }
}

/// Xθ at the end, and the labels.
#[derive(Clone, Copy)]
struct Rows<'a> {
    z: &'a [f64],
    labels: &'a [f64],
}

/// A trial that took its steps, converged or settled.
pub(super) struct QuietEnd<'a> {
    pub(super) objective: Objective<'a>,
    pub(super) geometry: Geometry,
    pub(super) gradient: LastGradient,
    /// Whether the rule adds noise, which raises the loss by design.
    pub(super) is_noisy: bool,
}

impl QuietEnd<'_> {
    /// The failure behind this end, if there is one. `seen` are the losses on the trial's data, if it has any.
    pub(super) fn failure(&self, theta: &[f64], seen: Losses, evidence: Evidence) -> Result<Option<Stop>, OptimError> {
        match evidence {
            Evidence::Data { design, labels } => {
                // Xθ costs a product, which most trials can do without.
                let needs_rows = self.may_saturate() || self.gradient != LastGradient::Effective;
                let mut z = vec![0.0; if needs_rows { labels.len() } else { 0 }];
                let has_rows = needs_rows && within_budget(design.mul(theta, &mut z))?;
                Ok(self.failure_on(has_rows.then_some(&z), labels, seen))
            }
            Evidence::Fresh(fresh) => {
                let (z, labels) = (&fresh.last_z, &fresh.labels);
                let losses = Losses {
                    at_zero: loss_at_zero(self.objective, labels),
                    first: mean_loss(self.objective, fresh.first_z, labels),
                    last: mean_loss(self.objective, z.clone(), labels),
                };
                Ok(self.failure_on(Some(z), labels, losses))
            }
        }
    }

    fn failure_on(&self, z: Option<&[f64]>, labels: &[f64], losses: Losses) -> Option<Stop> {
        let rows = z.map(|z| Rows { z, labels });
        let link = self.objective.link();
        if self.may_saturate() && rows.is_some_and(|rows| is_saturated(link, rows.z, rows.labels)) {
            return Some(Stop::Saturated);
        }

        if self.has_diverged(losses, labels) {
            return Some(Stop::Diverged);
        }

        let least_share = self.least_response()?;
        let rows = rows?;
        let is_flat = self.response(rows) <= least_share * losses.last.abs();
        (is_flat && !(losses.last == 0.0 && self.is_perfect_fit(rows))).then_some(Stop::Flat)
    }

    pub(super) fn has_diverged(&self, losses: Losses, labels: &[f64]) -> bool {
        let should_descend = self.geometry != Geometry::Sphere && !self.is_noisy;
        !losses.last.is_finite() || (should_descend && losses.ended_worse(self.objective, labels))
    }

    /// The response of the rows, as a share of the loss, up to which it is flat. `None` if it cannot be.
    pub(super) fn least_response(&self) -> Option<f64> {
        match self.gradient {
            LastGradient::NegligibleFromStart => Some(FLAT),
            // A small θ responds little and still grows, so here only no response at all is flat.
            LastGradient::ZeroOrUnseen => Some(0.0),
            LastGradient::Effective => None,
        }
    }

    /// Whether no row's loss would fall with another prediction.
    fn is_perfect_fit(&self, rows: Rows) -> bool {
        let links = self.objective.link().at_each(rows.z);
        let predictions: Vec<f64> = links.iter().map(|&[value, ..]| value).collect();
        let losses = self.objective.loss().at_each(&predictions, rows.labels);
        losses.iter().all(|&[_, first, _]| first == 0.0)
    }

    pub(super) fn may_saturate(&self) -> bool {
        self.geometry != Geometry::Sphere && has_plateau(self.objective.link()) && !pulls_off_plateau(self.objective)
    }

    /// How much the rows' losses f respond to a stretch of θ: the mean of |f′(z)·z| + |f″(z)·z²|.
    ///
    /// At a minimum the rows pull against each other, or would if θ moved. On flat ground none does.
    fn response(&self, rows: Rows) -> f64 {
        let mut total = 0.0;
        for (z, labels) in rows.z.chunks(CHUNK).zip(rows.labels.chunks(CHUNK)) {
            for (z, [_, first, second]) in z.iter().zip(self.objective.at_each(z, labels)) {
                total += (first * z).abs() + (second * z * z).abs();
            }
        }
        total / rows.labels.len() as f64
    }
}
