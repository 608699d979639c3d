//! Muon (Jordan et al. 2024), with the exact polar factor in the place of its Newton–Schulz estimate.

use sindex_model::vector::{axpy, normalize};
use sindex_network::{Dense, Eigensystem};

use super::momentum::Momentum;
use super::step::{Resizable, Step, StepClass, StepContext, row_length};

/// The squared singular values of a matrix of norm 1 that count as 0.
const NEGLIGIBLE: f64 = 1e-13;

/// W ← W − η·U·Vᵀ, where U·Σ·Vᵀ is the step of [`Momentum::nesterov`]. One neuron takes steps of length η.
#[derive(Debug, Clone)]
pub struct Muon {
    eta: f64,
    momentum: Momentum,
    rows: usize,
}

impl Muon {
    /// With β = 0 it is spectral descent.
    pub fn new(eta: f64, beta: f64) -> Self {
        Self {
            eta,
            momentum: Momentum::nesterov(1.0, beta),
            rows: 1,
        }
    }
}

impl Step for Muon {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        let mut step = Dense::zeros(self.rows, row_length(theta, self.rows));
        self.momentum.advance(step.entries_mut(), gradient);
        normalize(step.entries_mut());

        let inverse_root = |value: f64| if value < NEGLIGIBLE { 0.0 } else { value.sqrt().recip() };
        let polar_of = |wide: &Dense| Eigensystem::of(&wide.gram()).map(inverse_root).times(wide);
        // The smaller of the two Gram matrices gives the same factor.
        let polar = match step.rows() <= step.columns() {
            true => polar_of(&step),
            false => polar_of(&step.transposed()).transposed(),
        };
        axpy(self.eta, polar.entries(), theta);
    }

    fn prepare(&mut self, context: &StepContext) {
        self.rows = context.rows;
    }

    fn eta(&self) -> f64 {
        self.eta
    }

    fn class(&self) -> StepClass {
        StepClass::Isotropic
    }
}

impl Resizable for Muon {
    fn set_eta(&mut self, eta: f64) {
        self.eta = eta;
    }
}
