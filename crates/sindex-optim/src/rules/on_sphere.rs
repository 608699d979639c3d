//! Any Euclidean rule, kept on the unit sphere.

use sindex_losses::Geometry;
use sindex_model::vector::{normalize, project_out};

use super::step::{Step, StepClass};

/// Gives a rule the tangent part of the gradient, and scales θ back to unit length after its step.
#[derive(Debug, Clone)]
pub struct OnSphere<S> {
    rule: S,
    tangent: Vec<f64>,
}

impl<S: Step> OnSphere<S> {
    /// `rule` on the sphere.
    pub fn new(rule: S) -> Self {
        Self {
            rule,
            tangent: Vec::new(),
        }
    }
}

impl<S: Step> Step for OnSphere<S> {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        gradient.clone_into(&mut self.tangent);
        project_out(theta, &mut self.tangent);
        self.rule.advance(theta, &self.tangent);
        normalize(theta);
    }

    fn eta(&self) -> f64 {
        self.rule.eta()
    }

    fn geometry(&self) -> Geometry {
        Geometry::Sphere
    }

    fn class(&self) -> StepClass {
        self.rule.class()
    }

    fn eta_at(&self, step: u64) -> f64 {
        self.rule.eta_at(step)
    }

    fn weight_decay(&self) -> f64 {
        self.rule.weight_decay()
    }
}
