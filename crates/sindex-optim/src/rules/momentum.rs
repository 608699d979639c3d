//! Momentum: Polyak's heavy ball, and Nesterov's.

use sindex_model::vector::{axpy, scale};

use super::step::{Resizable, Step, StepClass};

/// v ← β·v + g, and θ ← θ − η·v, or with [Nesterov's look ahead](Momentum::nesterov) θ ← θ − η·(g + β·v).
#[derive(Debug, Clone)]
pub struct Momentum {
    eta: f64,
    beta: f64,
    looks_ahead: bool,
    velocity: Vec<f64>,
}

impl Momentum {
    /// The heavy ball, at rest.
    pub fn new(eta: f64, beta: f64) -> Self {
        Self {
            eta,
            beta,
            looks_ahead: false,
            velocity: Vec::new(),
        }
    }

    /// Nesterov's momentum at rest, in the form of Sutskever et al. that takes the gradient at θ itself.
    pub fn nesterov(eta: f64, beta: f64) -> Self {
        Self {
            looks_ahead: true,
            ..Self::new(eta, beta)
        }
    }
}

impl Step for Momentum {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        self.velocity.resize(gradient.len(), 0.0);
        scale(self.beta, &mut self.velocity);
        axpy(1.0, gradient, &mut self.velocity);

        if self.looks_ahead {
            axpy(-self.eta, gradient, theta);
            axpy(-self.eta * self.beta, &self.velocity, theta);
        } else {
            axpy(-self.eta, &self.velocity, theta);
        }
    }

    fn eta(&self) -> f64 {
        self.eta
    }

    fn class(&self) -> StepClass {
        StepClass::Isotropic
    }
}

impl Resizable for Momentum {
    fn set_eta(&mut self, eta: f64) {
        self.eta = eta;
    }
}
