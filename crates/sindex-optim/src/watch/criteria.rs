//! What the caller wants watched.

use std::ops::ControlFlow;

use sindex_network::Overlaps;

use super::outcome::Point;
use super::recording::Recording;
use super::stop::StopRule;

/// SGD's steps are too cheap to find a network's overlaps, or to make a [`StopTest`], at each. That is done this often, at
/// least, whenever the number of steps doubles.
const LOOKS_PER_DOUBLING: u64 = 256;

/// Sees each step of each trial, with θ where the engine holds it, and may cancel the trial.
pub type Observer<'a> = &'a (dyn Fn(usize, &Point, Option<&[f64]>) -> ControlFlow<()> + Sync);

/// Says whether a trial has arrived, from its state and a network's overlaps.
pub type StopTest<'a> = &'a (dyn Fn(&Point, Option<&Overlaps>) -> bool + Sync);

/// Where a trial has arrived.
#[derive(Clone, Copy)]
pub(crate) enum Target<'a> {
    /// At this overlap² or above.
    OverlapSq(f64),
    /// At this cosine with θ* or above.
    Overlap(f64),
    Test(StopTest<'a>),
}

/// When to stop, and what to record and show.
#[derive(Clone, Copy)]
pub(crate) struct Criteria<'a> {
    pub(crate) steps: u64,
    pub(crate) rule: StopRule,
    pub(crate) target: Option<Target<'a>>,
    pub(crate) recording: Recording,
    pub(crate) up_to_sign: bool,
    pub(crate) observer: Option<Observer<'a>>,
    /// Whether engines that hold only coordinates form θ for the observer at recorded steps.
    pub(crate) shows_recorded_theta: bool,
    /// Other steps at which they do.
    pub(crate) shown_steps: &'a [u64],
}

impl Criteria<'_> {
    /// Whether a network's overlaps are needed at this step of full-batch descent.
    pub(crate) fn wants_overlaps(&self, step: u64) -> bool {
        self.target.is_some() || self.rule == StopRule::Settled || self.recording.records(step)
    }

    /// The same for a step of SGD.
    pub(crate) fn wants_overlaps_of_sgd(&self, step: u64) -> bool {
        let seeks_target = self.target.is_some() && self.is_look_of_sgd(step);
        seeks_target || self.rule == StopRule::Settled || self.recording.records(step)
    }

    /// Whether SGD makes a [`StopTest`] at this step.
    pub(crate) fn tests_sgd(&self, step: u64) -> bool {
        matches!(self.target, Some(Target::Test(_))) && self.is_look_of_sgd(step)
    }

    fn is_look_of_sgd(&self, step: u64) -> bool {
        let spacing = (step / (2 * LOOKS_PER_DOUBLING) + 1).next_power_of_two();
        step.is_multiple_of(spacing) || step == self.steps
    }

    /// The overlap² below which one neuron has not arrived, if the target is an overlap.
    pub(crate) fn least_overlap_sq(&self) -> Option<f64> {
        match self.target? {
            Target::OverlapSq(least) => Some(least),
            Target::Overlap(least) => Some(least.max(0.0).powi(2)),
            Target::Test(_) => None,
        }
    }

    pub(crate) fn wants_theta(&self, step: u64) -> bool {
        (self.shows_recorded_theta && self.recording.records(step)) || self.shown_steps.contains(&step)
    }
}

impl std::fmt::Debug for Criteria<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Criteria")
            .field("steps", &self.steps)
            .field("rule", &self.rule)
            .field("least_overlap_sq", &self.least_overlap_sq())
            .field("recording", &self.recording)
            .finish_non_exhaustive()
    }
}
