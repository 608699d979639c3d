//! Nesterov's momentum, in the form of Sutskever et al. that takes the gradient at θ itself.

use sindex_model::vector::{axpy, scale};

use super::step::{Resizable, Step, StepClass};

/// v ← β·v + g, and θ ← θ − η·(g + β·v).
#[derive(Debug, Clone)]
pub struct Nesterov {
    eta: f64,
    beta: f64,
    velocity: Vec<f64>,
}

impl Nesterov {
    /// At rest.
    pub fn new(eta: f64, beta: f64) -> Self {
        let velocity = Vec::new();
        Self { eta, beta, velocity }
    }
}

impl Step for Nesterov {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        self.velocity.resize(gradient.len(), 0.0);
        scale(self.beta, &mut self.velocity);
        axpy(1.0, gradient, &mut self.velocity);

        axpy(-self.eta, gradient, theta);
        axpy(-self.eta * self.beta, &self.velocity, theta);
    }

    fn eta(&self) -> f64 {
        self.eta
    }

    fn class(&self) -> StepClass {
        StepClass::Isotropic
    }
}

impl Resizable for Nesterov {
    fn set_eta(&mut self, eta: f64) {
        self.eta = eta;
    }
}
