//! Sign descent.

use super::step::{Resizable, Step};

/// θ ← θ − η·sign(g), entry by entry. The sign of 0 is 0.
#[derive(Debug, Clone, Copy)]
pub struct SignDescent {
    eta: f64,
}

impl SignDescent {
    /// The step of size `eta`.
    pub fn new(eta: f64) -> Self {
        Self { eta }
    }
}

impl Step for SignDescent {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        for (entry, slope) in theta.iter_mut().zip(gradient).filter(|(_, slope)| **slope != 0.0) {
            *entry -= self.eta * slope.signum();
        }
    }

    fn eta(&self) -> f64 {
        self.eta
    }
}

impl Resizable for SignDescent {
    fn set_eta(&mut self, eta: f64) {
        self.eta = eta;
    }
}
