//! Any rule, with a step size that follows the step.

use std::sync::Arc;

use sindex_losses::Geometry;

use super::step::{Clock, Resizable, Step, StepClass, StepContext};

/// Sets a rule's η before each step.
#[derive(Clone)]
pub struct Scheduled<S> {
    rule: S,
    nominal: f64,
    schedule: Arc<dyn Fn(u64) -> f64 + Send + Sync>,
    clock: Clock,
}

impl<S: Resizable> Scheduled<S> {
    /// Step t, counted from 0, has the size `schedule(t)`. The rule's own η stands for them all, as in [`Step::eta`].
    pub fn new(rule: S, schedule: impl Fn(u64) -> f64 + Send + Sync + 'static) -> Self {
        Self {
            nominal: rule.eta(),
            rule,
            schedule: Arc::new(schedule),
            clock: Clock::default(),
        }
    }
}

impl<S: Resizable> Step for Scheduled<S> {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        let step = self.clock.tick();
        self.rule.set_eta(self.eta_at(step));
        self.rule.advance(theta, gradient);
    }

    fn eta(&self) -> f64 {
        self.nominal
    }

    fn eta_at(&self, step: u64) -> f64 {
        (self.schedule)(step)
    }

    fn prepare(&mut self, context: &StepContext) {
        self.clock.prepare(context);
        self.rule.prepare(context);
    }

    fn geometry(&self) -> Geometry {
        self.rule.geometry()
    }

    fn class(&self) -> StepClass {
        self.rule.class()
    }

    fn weight_decay(&self) -> f64 {
        self.rule.weight_decay()
    }

    fn decoupled_decay(&self) -> f64 {
        self.rule.decoupled_decay()
    }

    fn adds_noise(&self) -> bool {
        self.rule.adds_noise()
    }
}

impl<S: std::fmt::Debug> std::fmt::Debug for Scheduled<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Scheduled")
            .field("rule", &self.rule)
            .finish_non_exhaustive()
    }
}
