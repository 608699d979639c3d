//! Langevin dynamics.

use sindex_model::Stream;

use super::step::{Resizable, Step, StepClass, StepContext};

/// θ ← θ − η·g + √(2ηT)·ξ for a standard normal ξ. With small steps it samples from exp(−L̂/T).
#[derive(Debug, Clone)]
pub struct Langevin {
    eta: f64,
    temperature: f64,
    noise: Stream,
}

impl Langevin {
    /// At the temperature T, which is in the units of the mean loss.
    pub fn new(eta: f64, temperature: f64) -> Self {
        let noise = Stream::new("langevin", &[]);
        Self {
            eta,
            temperature,
            noise,
        }
    }
}

impl Step for Langevin {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        let deviation = (2.0 * self.eta * self.temperature).sqrt();
        for (entry, slope) in theta.iter_mut().zip(gradient) {
            *entry += deviation * self.noise.normal() - self.eta * slope;
        }
    }

    fn prepare(&mut self, context: &StepContext) {
        self.noise = context.noise.clone();
    }

    fn adds_noise(&self) -> bool {
        self.temperature > 0.0
    }

    fn eta(&self) -> f64 {
        self.eta
    }

    fn class(&self) -> StepClass {
        StepClass::Isotropic
    }
}

impl Resizable for Langevin {
    fn set_eta(&mut self, eta: f64) {
        self.eta = eta;
    }
}
