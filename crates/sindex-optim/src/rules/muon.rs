//! Muon (Jordan et al. 2024), with the exact polar factor in the place of its Newton–Schulz estimate.

use sindex_model::vector::{axpy, normalize};
use sindex_network::Dense;
use sindex_spectral::Symmetric;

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

/// (A·Aᵀ)^(−½)·A on the span of A's rows; NaN if A has overflowed.
fn polar_of(wide: &Dense) -> Dense {
    let (order, gram) = (wide.rows(), wide.gram());
    let Ok(mut pairs) = Symmetric::from_fn(order, |row, column| gram[(row, column)]).eigenpairs() else {
        return Dense::from_fn(order, wide.columns(), |_, _| f64::NAN);
    };
    pairs.retain(|pair| pair.value >= NEGLIGIBLE);

    let axes = Dense::from_fn(pairs.len(), order, |axis, row| pairs[axis].vector[row]);
    let mut scaled = axes.transposed();
    scaled.scale_columns(&Vec::from_iter(pairs.iter().map(|pair| pair.value.sqrt().recip())));
    scaled.times(&axes.times(wide))
}

impl Step for Muon {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        let mut step = Dense::zeros(self.rows, row_length(theta, self.rows));
        self.momentum.advance(step.entries_mut(), gradient);
        normalize(step.entries_mut());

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
