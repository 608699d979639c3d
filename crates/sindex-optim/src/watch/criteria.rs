//! What the caller wants watched.

use std::ops::ControlFlow;

use super::outcome::Point;
use super::recording::Recording;
use super::stop::StopRule;

/// SGD's steps are too cheap to find a network's overlaps at each. They are looked at this often, at least, whenever the
/// number of steps doubles.
const LOOKS_PER_DOUBLING: u64 = 256;

/// Sees each step of each trial, with θ where the engine holds it, and may cancel the trial.
pub type Observer<'a> = &'a (dyn Fn(usize, &Point, Option<&[f64]>) -> ControlFlow<()> + Sync);

/// When to stop, and what to record and show.
#[derive(Clone, Copy)]
pub(crate) struct Criteria<'a> {
    pub(crate) steps: u64,
    pub(crate) rule: StopRule,
    /// The overlap² at which a trial has arrived.
    pub(crate) target: Option<f64>,
    pub(crate) recording: Recording,
    pub(crate) up_to_sign: bool,
    pub(crate) observer: Option<Observer<'a>>,
    /// Whether engines that hold only coordinates form θ for the observer at recorded steps.
    pub(crate) shows_recorded_theta: bool,
}

impl Criteria<'_> {
    /// Whether a network's overlaps are needed at this step of full-batch descent.
    pub(crate) fn wants_overlaps(&self, step: u64) -> bool {
        self.target.is_some() || self.rule == StopRule::Settled || self.recording.records(step)
    }

    /// The same for a step of SGD.
    pub(crate) fn wants_overlaps_of_sgd(&self, step: u64) -> bool {
        let spacing = (step / (2 * LOOKS_PER_DOUBLING) + 1).next_power_of_two();
        let seeks_target = self.target.is_some() && (step.is_multiple_of(spacing) || step == self.steps);
        seeks_target || self.rule == StopRule::Settled || self.recording.records(step)
    }

    pub(crate) fn wants_theta(&self, step: u64) -> bool {
        self.shows_recorded_theta && self.recording.records(step)
    }
}

impl std::fmt::Debug for Criteria<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Criteria")
            .field("steps", &self.steps)
            .field("rule", &self.rule)
            .field("target", &self.target)
            .field("recording", &self.recording)
            .finish_non_exhaustive()
    }
}
