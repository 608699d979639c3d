//! What the caller wants watched.

use std::ops::ControlFlow;

use super::outcome::Point;
use super::recording::Recording;
use super::stop::StopRule;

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
