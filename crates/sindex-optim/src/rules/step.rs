//! What a step rule provides.

use sindex_losses::Geometry;
use sindex_model::Stream;

/// What may be assumed of a step rule. Each class lies within the one before it, and allows more shortcuts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
#[non_exhaustive]
pub enum StepClass {
    /// Nothing, as of Adam or sign descent.
    #[default]
    Anything,
    /// It commutes with rotations, as momentum does.
    Isotropic,
    /// Step t is θ ← (1 − ηₜλ)·θ − ηₜ·g, with ηₜ from [`Step::eta_at`] and λ from [`Step::weight_decay`]. On the
    /// sphere g is the tangent part, and θ is then scaled back to unit length.
    AlongGradient,
}

/// One update of θ. Each trial gets its own clone, so a rule may keep state.
pub trait Step: Clone {
    /// Moves θ, given the Euclidean gradient there.
    ///
    /// A rule of the class [`StepClass::AlongGradient`] may be given coordinates in an orthonormal basis that grows
    /// between calls.
    fn advance(&mut self, theta: &mut [f64], gradient: &[f64]);

    /// The step size η.
    fn eta(&self) -> f64;

    /// Where θ lives.
    fn geometry(&self) -> Geometry {
        Geometry::Euclidean
    }

    /// What the engines may assume. [`check_class`](crate::check_class) tries it.
    fn class(&self) -> StepClass {
        StepClass::Anything
    }

    /// For a schedule, the size of step number `step`, counted from 0.
    fn eta_at(&self, _step: u64) -> f64 {
        self.eta()
    }

    /// The weight decay λ that it adds to the gradient, as λ·θ.
    fn weight_decay(&self) -> f64 {
        0.0
    }

    /// The weight decay λ that it applies beside its step, as θ ← (1 − ηλ)·θ. That is the gradient of no loss, so a
    /// vanishing gradient then does not mean that θ is at rest.
    fn decoupled_decay(&self) -> f64 {
        0.0
    }

    /// Called once for each trial before its first step, by the engines that hold θ itself.
    fn prepare(&mut self, _context: &StepContext) {}

    /// Whether it moves θ at random, so that neither a vanishing gradient nor a higher loss says anything.
    fn adds_noise(&self) -> bool {
        false
    }

    /// Text that changes with its definition, by which a sweep tells two rules of one name apart. Without it a sweep tries
    /// the rule on a short θ.
    fn fingerprint(&self) -> Option<String> {
        None
    }
}

/// A rule whose step size can change between steps.
pub trait Resizable: Step {
    /// Sets η.
    fn set_eta(&mut self, eta: f64);
}

/// What a rule is told of its trial.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct StepContext {
    /// θ is this many neurons, one after another.
    pub rows: usize,
    /// The updates that make one step: SGD may use each batch several times.
    pub repeat: u64,
    /// Random numbers of the trial's own.
    pub noise: Stream,
}

/// Counts a rule's updates, of which several may make one step.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Clock {
    updates: u64,
    repeat: u64,
}

impl Clock {
    pub(super) fn prepare(&mut self, context: &StepContext) {
        self.repeat = context.repeat;
    }

    /// The number of the step that the next update belongs to.
    pub(super) fn tick(&mut self) -> u64 {
        self.updates += 1;
        (self.updates - 1) / self.repeat.max(1)
    }
}

/// The length of each of the `rows` of θ, and at least 1.
pub(crate) fn row_length(theta: &[f64], rows: usize) -> usize {
    (theta.len() / rows.max(1)).max(1)
}
