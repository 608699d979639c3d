//! What the judge follows of a network, and how it finds that one has failed.

use sindex_losses::{NetworkObjective, Workspace};
use sindex_network::Overlaps;

use super::decay::Decay;
use super::evidence::Evidence;
use super::failure::{Losses, QuietEnd};
use super::plateau::count_off_plateau;
use super::recording::{Path, Recording};
use super::stop::Stop;
use crate::error::{OptimError, within_budget};

/// A share of the loss that the few rows off a plateau can explain by chance.
const LITTLE_GAIN: f64 = 0.25;

pub(super) struct NetworkWatch<'a> {
    pub(super) objective: NetworkObjective<'a>,
    first_readout: &'a [f64],
    pub(super) path: Path<Overlaps>,
    pub(super) last: Option<Overlaps>,
    pub(super) readout_decay: Decay,
    /// Whether the overlaps of the coming point have passed a test of arrival.
    pub(super) has_passed: bool,
}

/// Means over some rows.
struct Response {
    loss: f64,
    /// How much the loss responds to a stretch of each trained parameter, by absolute value.
    stretch: f64,
}

impl<'a> NetworkWatch<'a> {
    pub(super) fn new(
        objective: NetworkObjective<'a>,
        first_readout: &'a [f64],
        readout_decay: Decay,
        recording: Recording,
    ) -> Self {
        Self {
            objective,
            first_readout,
            path: Path::new(recording),
            last: None,
            readout_decay,
            has_passed: false,
        }
    }

    /// The mean loss of W = 0.
    pub(super) fn loss_at_zero(&self, labels: &[f64]) -> f64 {
        // All neurons are then one.
        let (merged, readout) = (
            NetworkObjective::new(self.objective.neuron(), 1),
            self.first_readout.iter().sum(),
        );
        let mut fields = vec![0.0; labels.len()];
        merged.weigh(&mut fields, labels, &[readout], &mut [], &mut Workspace::default()) / labels.len() as f64
    }

    /// The failure behind a quiet end, if there is one. `seen` are the losses on the trial's data, if it has any.
    pub(super) fn failure(
        &self,
        end: &QuietEnd,
        theta: &[f64],
        seen: Losses,
        evidence: Evidence,
    ) -> Result<Option<Stop>, OptimError> {
        let (weights, readout) = self.objective.layers(theta);
        match evidence {
            Evidence::Data { design, labels } => {
                // The fields cost a product, which most trials can do without.
                let needs_fields = may_have_saturated(end, seen) || end.least_response().is_some();
                let mut fields = vec![0.0; if needs_fields { readout.len() * labels.len() } else { 0 }];
                let has_fields = needs_fields && within_budget(design.mul(weights, &mut fields))?;
                Ok(self.failure_on(end, has_fields.then_some(&fields), labels, readout, seen))
            }
            Evidence::Fresh(fresh) => {
                let losses = Losses {
                    at_zero: self.loss_at_zero(&fresh.labels),
                    first: self.response(&fresh.first_z, &fresh.labels, self.first_readout).loss,
                    last: self.response(&fresh.last_z, &fresh.labels, readout).loss,
                };
                Ok(self.failure_on(end, Some(&fresh.last_z), &fresh.labels, readout, losses))
            }
        }
    }

    fn failure_on(
        &self,
        end: &QuietEnd,
        fields: Option<&[f64]>,
        labels: &[f64],
        readout: &[f64],
        losses: Losses,
    ) -> Option<Stop> {
        let lies_on_plateau = |fields: &[f64]| 2 * count_off_plateau(end.objective.link(), fields) < fields.len();
        if may_have_saturated(end, losses) && fields.is_some_and(lies_on_plateau) {
            return Some(Stop::Saturated);
        }
        if end.has_diverged(losses, labels) {
            return Some(Stop::Diverged);
        }

        let least_share = end.least_response()?;
        let stretch = self.response(fields?, labels, readout).stretch;
        (losses.last != 0.0 && stretch <= least_share * losses.last.abs()).then_some(Stop::Flat)
    }

    fn response(&self, fields: &[f64], labels: &[f64], readout: &[f64]) -> Response {
        let (mut weights, mut readout_gradient) = (fields.to_vec(), vec![0.0; readout.len()]);
        let workspace = &mut Workspace::default();
        let loss = self
            .objective
            .weigh(&mut weights, labels, readout, &mut readout_gradient, workspace);

        let pairs = weights.iter().zip(fields).chain(readout_gradient.iter().zip(readout));
        let stretch: f64 = pairs.map(|(slope, value)| (slope * value).abs()).sum();
        let rows = labels.len() as f64;
        Response {
            loss: loss / rows,
            stretch: stretch / rows,
        }
    }
}

/// Neurons on their plateaus may be just what fits, as for labels of ±1. So the loss must be little better than that of 0.
fn may_have_saturated(end: &QuietEnd, losses: Losses) -> bool {
    losses.last >= losses.at_zero - LITTLE_GAIN * losses.at_zero.abs() && end.may_saturate()
}
