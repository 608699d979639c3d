//! Step rules.

use sindex_losses::Geometry;
use sindex_model::vector::{axpy, dot, normalize, scale};

/// One update of θ. Each trial gets its own clone, so a rule may keep state.
///
/// The fast engines call it on θ's coordinates in an orthonormal basis that grows between calls. There it must
/// commute with rotations and keep no vector.
pub trait Step: Clone {
    /// Moves θ, given the Euclidean gradient there.
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]);

    /// The step size η.
    fn eta(&self) -> f64;

    /// Where θ lives.
    fn geometry(&self) -> Geometry {
        Geometry::Euclidean
    }
}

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
}
