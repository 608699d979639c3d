//! Any rule, with weight decay that passes it by (Loshchilov and Hutter).

use sindex_losses::Geometry;
use sindex_model::vector::scale;

use super::step::{Clock, Step, StepClass, StepContext};

/// θ ← (1 − ηₜλ)·θ, and then the rule's step on the loss's own gradient. Around [`Adam`](super::Adam) it is AdamW.
#[derive(Debug, Clone)]
pub struct DecoupledDecay<S> {
    rule: S,
    decay: f64,
    clock: Clock,
}

impl<S: Step> DecoupledDecay<S> {
    /// `rule` with λ = `decay`.
    pub fn new(rule: S, decay: f64) -> Self {
        let clock = Clock::default();
        Self { rule, decay, clock }
    }
}

impl<S: Step> Step for DecoupledDecay<S> {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        let eta = self.rule.eta_at(self.clock.tick());
        scale(1.0 - eta * self.decay, theta);
        self.rule.advance(theta, gradient);
    }

    fn decoupled_decay(&self) -> f64 {
        self.decay + self.rule.decoupled_decay()
    }

    fn class(&self) -> StepClass {
        self.rule.class().min(StepClass::Isotropic)
    }

    fn prepare(&mut self, context: &StepContext) {
        self.clock.prepare(context);
        self.rule.prepare(context);
    }

    fn eta(&self) -> f64 {
        self.rule.eta()
    }

    fn eta_at(&self, step: u64) -> f64 {
        self.rule.eta_at(step)
    }

    fn weight_decay(&self) -> f64 {
        self.rule.weight_decay()
    }

    fn geometry(&self) -> Geometry {
        self.rule.geometry()
    }

    fn adds_noise(&self) -> bool {
        self.rule.adds_noise()
    }
}
