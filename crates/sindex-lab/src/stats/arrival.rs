//! Whether a trial got where it was going, and what that leaves known of the steps needed.

use sindex_optim::{Stop, StopRule};

use super::estimate::Estimate;
use crate::run::TrialResult;
use crate::settings::{Method, Resolved};

/// What the end of a trial says about the steps that it needs. All but the first are censored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arrival {
    /// It reached `stop_overlap`, or without one it converged or settled. Where nothing but the last step can end a
    /// run, it took that step.
    Arrived,
    /// It was stopped on its way, so it needs more steps than it took.
    NotYet,
    /// No more steps would help: it diverged, or came to rest elsewhere.
    Never,
}

impl Arrival {
    /// That of a trial with these settings.
    pub fn of(trial: &TrialResult, settings: &Resolved) -> Self {
        let has_target = settings.stop_overlap.is_some();
        match trial.stop_reason() {
            Some(Stop::Reached) => Self::Arrived,
            Some(Stop::Converged | Stop::Settled) if !has_target => Self::Arrived,
            Some(Stop::Steps) if has_fixed_length(settings) => Self::Arrived,
            Some(Stop::Steps | Stop::Settled) => Self::NotYet,
            _ if trial.was_cut_short() => Self::NotYet,
            _ => Self::Never,
        }
    }
}

/// SGD sees no whole gradient, so it is never found to have converged.
pub(super) fn has_fixed_length(settings: &Resolved) -> bool {
    let can_end_early = match settings.stop {
        StopRule::Never => false,
        StopRule::Converged => settings.method != Method::Sgd,
        _ => true,
    };
    !can_end_early && settings.stop_overlap.is_none()
}

impl TrialResult {
    /// Whether it was stopped from outside, before its steps or its stop rule ended it.
    pub fn was_cut_short(&self) -> bool {
        // Nothing is known of a reason that a later version stored.
        matches!(
            self.stop_reason(),
            Some(Stop::Memory | Stop::Cancelled | Stop::Stalled) | None
        )
    }
}

/// A mean or median of steps, some of which may be censored.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Steps {
    /// No censored trial bears on its value.
    Measured(Estimate),
    /// It would be more if the censored trials went on. The interval has no upper end.
    AtLeast(Estimate),
}

impl Steps {
    /// The estimate, unless it is only a bound.
    pub fn measured(self) -> Option<Estimate> {
        match self {
            Self::Measured(estimate) => Some(estimate),
            Self::AtLeast(_) => None,
        }
    }

    /// The value or the bound, with its interval.
    pub fn estimate(self) -> Estimate {
        match self {
            Self::Measured(estimate) | Self::AtLeast(estimate) => estimate,
        }
    }

    pub(super) fn at_least(bound: Estimate) -> Self {
        Self::AtLeast(Estimate::new(bound.value, bound.low, f64::INFINITY))
    }
}
