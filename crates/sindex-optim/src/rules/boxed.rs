//! A rule whose type is chosen at run time.

use sindex_losses::Geometry;

use super::step::{Step, StepClass, StepContext};

/// Any [`Step`] behind one type.
pub struct BoxedStep(Box<dyn ErasedStep>);

impl BoxedStep {
    /// Boxes `rule`.
    pub fn new(rule: impl Step + Send + Sync + 'static) -> Self {
        Self(Box::new(rule))
    }
}

/// [`Step`] less `Clone`, which a trait object cannot have.
trait ErasedStep: Send + Sync {
    fn boxed_clone(&self) -> BoxedStep;
    fn erased_advance(&mut self, theta: &mut [f64], gradient: &[f64]);
    fn erased_eta(&self) -> f64;
    fn erased_geometry(&self) -> Geometry;
    fn erased_class(&self) -> StepClass;
    fn erased_eta_at(&self, step: u64) -> f64;
    fn erased_weight_decay(&self) -> f64;
    fn erased_decoupled_decay(&self) -> f64;
    fn erased_prepare(&mut self, context: &StepContext);
    fn erased_adds_noise(&self) -> bool;
    fn erased_fingerprint(&self) -> Option<String>;
}

impl<S: Step + Send + Sync + 'static> ErasedStep for S {
    fn boxed_clone(&self) -> BoxedStep {
        BoxedStep::new(self.clone())
    }

    fn erased_advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        self.advance(theta, gradient);
    }

    fn erased_eta(&self) -> f64 {
        self.eta()
    }

    fn erased_geometry(&self) -> Geometry {
        self.geometry()
    }

    fn erased_class(&self) -> StepClass {
        self.class()
    }

    fn erased_eta_at(&self, step: u64) -> f64 {
        self.eta_at(step)
    }

    fn erased_weight_decay(&self) -> f64 {
        self.weight_decay()
    }

    fn erased_decoupled_decay(&self) -> f64 {
        self.decoupled_decay()
    }

    fn erased_prepare(&mut self, context: &StepContext) {
        self.prepare(context);
    }

    fn erased_adds_noise(&self) -> bool {
        self.adds_noise()
    }

    fn erased_fingerprint(&self) -> Option<String> {
        self.fingerprint()
    }
}

impl Clone for BoxedStep {
    fn clone(&self) -> Self {
        self.0.boxed_clone()
    }
}

impl std::fmt::Debug for BoxedStep {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("BoxedStep")
            .field("eta", &self.eta())
            .field("geometry", &self.geometry())
            .field("class", &self.class())
            .finish_non_exhaustive()
    }
}

impl Step for BoxedStep {
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]) {
        self.0.erased_advance(theta, gradient);
    }

    fn eta(&self) -> f64 {
        self.0.erased_eta()
    }

    fn geometry(&self) -> Geometry {
        self.0.erased_geometry()
    }

    fn class(&self) -> StepClass {
        self.0.erased_class()
    }

    fn eta_at(&self, step: u64) -> f64 {
        self.0.erased_eta_at(step)
    }

    fn weight_decay(&self) -> f64 {
        self.0.erased_weight_decay()
    }

    fn decoupled_decay(&self) -> f64 {
        self.0.erased_decoupled_decay()
    }

    fn prepare(&mut self, context: &StepContext) {
        self.0.erased_prepare(context);
    }

    fn adds_noise(&self) -> bool {
        self.0.erased_adds_noise()
    }

    fn fingerprint(&self) -> Option<String> {
        self.0.erased_fingerprint()
    }
}
