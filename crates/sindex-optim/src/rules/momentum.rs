//! Polyak's heavy ball.

use sindex_model::vector::{axpy, scale};

use super::step::{Resizable, Step, StepClass};

/// v ← β·v + g, and θ ← θ − η·v.
#[derive(Debug, Clone)]
pub struct Momentum {
    eta: f64,
    beta: f64,
    velocity: Vec<f64>,
}

impl Momentum {
    /// At rest.
    pub fn new(eta: f64, beta: f64) -> Self {
        let velocity = Vec::new();
        Self { eta, beta, velocity }
    }
}

impl Step for Momentum {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        self.velocity.resize(gradient.len(), 0.0);
        scale(self.beta, &mut self.velocity);
        axpy(1.0, gradient, &mut self.velocity);
        axpy(-self.eta, &self.velocity, theta);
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
