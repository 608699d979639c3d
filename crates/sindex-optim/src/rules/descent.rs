//! Gradient descent.

use sindex_losses::Geometry;
use sindex_model::vector::{axpy, dot, normalize, scale};

use super::step::{Step, StepClass};

/// θ ← θ − η·g. On the sphere g is the tangent part, and θ is then scaled back to unit length.
#[derive(Debug, Clone, Copy)]
pub struct GradientStep {
    eta: f64,
    geometry: Geometry,
}

impl GradientStep {
    /// The step of size `eta`.
    pub fn new(eta: f64, geometry: Geometry) -> Self {
        Self { eta, geometry }
    }
}

impl Step for GradientStep {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        if self.geometry == Geometry::Sphere {
            scale(1.0 + self.eta * dot(theta, gradient), theta);
            axpy(-self.eta, gradient, theta);
            normalize(theta);
        } else {
            axpy(-self.eta, gradient, theta);
        }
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
