//! Gradient descent.

use sindex_losses::Geometry;
use sindex_model::vector::{axpy, dot, normalize, scale};

use super::step::{Resizable, Step, StepClass, StepContext, row_length};

/// θ ← θ − η·g. On the sphere g is the tangent part, and each neuron is then scaled back to unit length.
#[derive(Debug, Clone, Copy)]
pub struct GradientStep {
    eta: f64,
    geometry: Geometry,
    rows: usize,
}

impl GradientStep {
    /// The step of size `eta`.
    pub fn new(eta: f64, geometry: Geometry) -> Self {
        Self { eta, geometry, rows: 1 }
    }
}

impl Step for GradientStep {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        if self.geometry != Geometry::Sphere {
            return axpy(-self.eta, gradient, theta);
        }

        let length = row_length(theta, self.rows);
        for (neuron, gradient) in theta.chunks_mut(length).zip(gradient.chunks(length)) {
            scale(1.0 + self.eta * dot(neuron, gradient), neuron);
            axpy(-self.eta, gradient, neuron);
            normalize(neuron);
        }
    }

    fn prepare(&mut self, context: &StepContext) {
        self.rows = context.rows;
    }

    fn eta(&self) -> f64 {
        self.eta
    }

    fn geometry(&self) -> Geometry {
        self.geometry
    }

    fn class(&self) -> StepClass {
        StepClass::AlongGradient
    }
}

impl Resizable for GradientStep {
    fn set_eta(&mut self, eta: f64) {
        self.eta = eta;
    }
}
