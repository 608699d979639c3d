//! Any Euclidean rule, kept on the unit sphere.

use sindex_losses::Geometry;
use sindex_model::vector::{normalize, project_out};

use super::step::{Step, StepClass, StepContext, row_length};

/// Gives a rule the tangent part of the gradient, and scales each neuron back to unit length after its step.
#[derive(Debug, Clone)]
pub struct OnSphere<S> {
    rule: S,
    rows: usize,
    tangent: Vec<f64>,
}

impl<S: Step> OnSphere<S> {
    /// `rule` on the sphere.
    pub fn new(rule: S) -> Self {
        Self {
            rule,
            rows: 1,
            tangent: Vec::new(),
        }
    }
}

impl<S: Step> Step for OnSphere<S> {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        let length = row_length(theta, self.rows);
        gradient.clone_into(&mut self.tangent);
        for (neuron, tangent) in theta.chunks(length).zip(self.tangent.chunks_mut(length)) {
            project_out(neuron, tangent);
        }

        self.rule.advance(theta, &self.tangent);
        theta.chunks_mut(length).for_each(|neuron| _ = normalize(neuron));
    }

    fn prepare(&mut self, context: &StepContext) {
        self.rows = context.rows;
        self.rule.prepare(context);
    }

    fn decoupled_decay(&self) -> f64 {
        self.rule.decoupled_decay()
    }

    fn adds_noise(&self) -> bool {
        self.rule.adds_noise()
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
