//! Langevin dynamics.

use std::sync::Arc;

use sindex_model::Stream;

use super::step::{Clock, Resizable, Step, StepClass, StepContext};

/// θ ← θ − η·g + √(2ηT)·ξ for a standard normal ξ. With small steps it samples from exp(−L̂/T).
#[derive(Clone)]
pub struct Langevin {
    eta: f64,
    temperature: Arc<dyn Fn(u64) -> f64 + Send + Sync>,
    is_cold: bool,
    clock: Clock,
    noise: Stream,
}

impl Langevin {
    /// At the temperature T, which is in the units of the mean loss.
    pub fn new(eta: f64, temperature: f64) -> Self {
        Self {
            is_cold: temperature == 0.0,
            ..Self::annealed(eta, move |_| temperature)
        }
    }

    /// Step t, counted from 0, is taken at `temperature(t)`.
    pub fn annealed(eta: f64, temperature: impl Fn(u64) -> f64 + Send + Sync + 'static) -> Self {
        Self {
            eta,
            temperature: Arc::new(temperature),
            is_cold: false,
            clock: Clock::default(),
            noise: Stream::new("langevin", &[]),
        }
    }
}

impl Step for Langevin {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        let deviation = (2.0 * self.eta * (self.temperature)(self.clock.tick())).sqrt();
        for (entry, slope) in theta.iter_mut().zip(gradient) {
            *entry += deviation * self.noise.normal() - self.eta * slope;
        }
    }

    fn prepare(&mut self, context: &StepContext) {
        self.clock.prepare(context);
        self.noise = context.noise.clone();
    }

    fn adds_noise(&self) -> bool {
        !self.is_cold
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

impl std::fmt::Debug for Langevin {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Langevin")
            .field("eta", &self.eta)
            .finish_non_exhaustive()
    }
}
