//! What makes a student a two-layer network.

use sindex_losses::{NetworkObjective, Objective};
use sindex_model::{Covariance, orthonormal_basis};
use sindex_network::{NetworkError, Overlaps};

use crate::rules::BoxedStep;

/// The student Σⱼ aⱼ·σ(⟨wⱼ, x⟩).
///
/// A trial's start is then the rows of W, one after another, and its teacher any number of orthonormal directions.
/// The θ that observers see and outcomes hold is W, followed by the readout.
#[derive(Debug, Clone, Copy)]
pub struct Network<'a> {
    pub(super) readout: &'a [f64],
    pub(super) readout_rule: Option<&'a BoxedStep>,
    covariance: Option<Covariance>,
    has_wide_teacher: bool,
}

impl<'a> Network<'a> {
    /// A neuron for each entry of this fixed `readout`.
    pub fn new(readout: &'a [f64]) -> Self {
        Self {
            readout,
            readout_rule: None,
            covariance: None,
            has_wide_teacher: false,
        }
    }

    /// Trains the readout from there, by a rule of its own.
    pub fn with_readout_rule(self, rule: &'a BoxedStep) -> Self {
        Self {
            readout_rule: Some(rule),
            ..self
        }
    }

    /// Says that x has this covariance, so that the overlaps give the risk under it. The teacher's directions then need not be
    /// orthonormal.
    pub fn with_covariance(self, covariance: Covariance) -> Self {
        Self {
            covariance: Some(covariance),
            ..self
        }
    }

    /// Says that the teacher is wide, so that overlaps go [by direction](Overlaps::by_direction).
    pub fn with_wide_teacher(self) -> Self {
        Self {
            has_wide_teacher: true,
            ..self
        }
    }

    /// The loss of the whole network, from that of a neuron.
    pub fn objective<'b>(&self, neuron: Objective<'b>) -> NetworkObjective<'b> {
        let fixed = NetworkObjective::new(neuron, self.readout.len());
        match self.readout_rule {
            Some(_) => fixed.with_trained_readout(),
            None => fixed,
        }
    }

    pub(super) fn overlaps(
        &self,
        weights: &[f64],
        readout: &[f64],
        directions: &[f64],
    ) -> Result<Overlaps, NetworkError> {
        let overlaps = match self.covariance {
            Some(covariance) => {
                let d = weights.len() / readout.len().max(1);
                let overlaps = Overlaps::of(weights, readout, &orthonormal_basis(directions, d))?;
                overlaps.under(&covariance.variances(d), weights, directions)
            }
            None => Overlaps::of(weights, readout, directions),
        };
        if self.has_wide_teacher {
            overlaps.map(Overlaps::by_direction)
        } else {
            overlaps
        }
    }
}
