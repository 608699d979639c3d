//! Adam, with the constants of Kingma and Ba.

use super::step::{Resizable, Step};

const BETA_1: f64 = 0.9;
const BETA_2: f64 = 0.999;
const EPSILON: f64 = 1e-8;

/// θ ← θ − η·m/(√v + ε), entry by entry, for running means m of g and v of g².
#[derive(Debug, Clone)]
pub struct Adam {
    eta: f64,
    updates: i32,
    /// m and v of each entry, before the correction for their start at 0.
    moments: Vec<[f64; 2]>,
}

impl Adam {
    /// The step of size `eta`.
    pub fn new(eta: f64) -> Self {
        Self {
            eta,
            updates: 0,
            moments: Vec::new(),
        }
    }
}

impl Step for Adam {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        self.moments.resize(gradient.len(), [0.0; 2]);
        self.updates = self.updates.saturating_add(1);
        let [first_weight, second_weight] = [BETA_1, BETA_2].map(|beta| 1.0 - beta.powi(self.updates));

        for ((entry, slope), [first, second]) in theta.iter_mut().zip(gradient).zip(&mut self.moments) {
            *first = BETA_1 * *first + (1.0 - BETA_1) * slope;
            *second = BETA_2 * *second + (1.0 - BETA_2) * slope * slope;
            *entry -= self.eta * (*first / first_weight) / ((*second / second_weight).sqrt() + EPSILON);
        }
    }

    fn eta(&self) -> f64 {
        self.eta
    }
}

impl Resizable for Adam {
    fn set_eta(&mut self, eta: f64) {
        self.eta = eta;
    }
}
