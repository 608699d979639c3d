//! Any rule, with a penalty on the length of θ.

use sindex_losses::Geometry;
use sindex_model::vector::axpy;

use super::step::{Step, StepClass, StepContext};

/// Gives a rule g + λ·θ, the gradient of the loss plus λ‖θ‖²/2.
#[derive(Debug, Clone)]
pub struct WeightDecay<S> {
    rule: S,
    decay: f64,
    penalised: Vec<f64>,
}

impl<S: Step> WeightDecay<S> {
    /// `rule` with λ = `decay`.
    pub fn new(rule: S, decay: f64) -> Self {
        let penalised = Vec::new();
        Self { rule, decay, penalised }
    }
}

impl<S: Step> Step for WeightDecay<S> {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        gradient.clone_into(&mut self.penalised);
        axpy(self.decay, theta, &mut self.penalised);
        self.rule.advance(theta, &self.penalised);
    }

    fn weight_decay(&self) -> f64 {
        self.decay + self.rule.weight_decay()
    }

    fn eta(&self) -> f64 {
        self.rule.eta()
    }

    fn geometry(&self) -> Geometry {
        self.rule.geometry()
    }

    fn class(&self) -> StepClass {
        self.rule.class()
    }

    fn eta_at(&self, step: u64) -> f64 {
        self.rule.eta_at(step)
    }

    fn prepare(&mut self, context: &StepContext) {
        self.rule.prepare(context);
    }

    fn decoupled_decay(&self) -> f64 {
        self.rule.decoupled_decay()
    }

    fn adds_noise(&self) -> bool {
        self.rule.adds_noise()
    }
}
