//! The results of a sweep that can be plotted.

use sindex_lab::stats::{Arrival, Estimate, Quantity, Steps};
use sindex_lab::{CellResults, Results, TrialResult};

use crate::reduce::words::symbol;

/// A result that each trial has.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Measure<'a> {
    OverlapSq,
    /// With its sign.
    Overlap,
    Norm,
    ErrorSq,
    Loss,
    Risk,
    Steps,
    /// 1 if the goal ended at the setting `success` or better, else 0.
    Success,
    /// A result of the setting `observe`.
    Observed(&'a str),
}

/// What a cell, or one trial, says of a measure.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Value(Estimate),
    /// A value, although some trials diverged, were censored or have not run.
    Incomplete(Estimate),
    AtLeast(f64),
    /// Every finished trial diverged.
    Diverged,
    /// No trial has finished, or none has this measure.
    Missing,
}

impl Reading {
    pub(super) fn estimate(self) -> Option<Estimate> {
        match self {
            Self::Value(estimate) | Self::Incomplete(estimate) => Some(estimate),
            Self::AtLeast(_) | Self::Diverged | Self::Missing => None,
        }
    }
}

impl<'a> Measure<'a> {
    const BUILT_IN: [Self; 8] = [
        Self::OverlapSq,
        Self::Overlap,
        Self::Norm,
        Self::ErrorSq,
        Self::Loss,
        Self::Risk,
        Self::Steps,
        Self::Success,
    ];

    /// The name in a request.
    pub(super) fn key(self) -> &'a str {
        match self {
            Self::OverlapSq => "overlap_sq",
            Self::Overlap => "overlap",
            Self::Norm => "norm",
            Self::ErrorSq => "error_sq",
            Self::Loss => "loss",
            Self::Risk => "risk",
            Self::Steps => "steps",
            Self::Success => "success",
            Self::Observed(name) => name,
        }
    }

    fn all(results: &'a Results) -> impl Iterator<Item = Self> {
        let observed = results.observed_names().into_iter().map(Self::Observed);
        Self::BUILT_IN.into_iter().chain(observed)
    }

    pub(super) fn from_key(key: &str, results: &'a Results) -> Option<Self> {
        Self::all(results).find(|measure| measure.key() == key)
    }

    /// The keys of all that `results` have, for a message.
    pub(super) fn listed(results: &'a Results) -> String {
        Vec::from_iter(Self::all(results).map(Self::key)).join(", ")
    }

    pub(super) fn symbol(self) -> &'a str {
        symbol(self.key())
    }

    /// The name of its typical value in a cell.
    pub(super) fn typical_name(self) -> String {
        if self.falls() {
            return format!("median {}", self.symbol());
        }
        self.symbol().into()
    }

    pub(super) fn quantity(self) -> Quantity {
        Quantity::named(self.key())
    }

    /// Whether it falls as a run does better. The mean of these shows only the worst trial, so medians are drawn.
    pub(super) fn falls(self) -> bool {
        matches!(self, Self::ErrorSq | Self::Loss | Self::Risk | Self::Steps)
    }

    /// Whether paths record it.
    pub(super) fn is_along_path(self) -> bool {
        !matches!(self, Self::Overlap | Self::Steps | Self::Success)
    }

    /// Its value at the end of a trial of `cell`. One that diverged is a failure, and has no other value.
    pub(super) fn of_trial(self, trial: &TrialResult, cell: &CellResults) -> Reading {
        let value = match self {
            Self::Success if trial.diverged() => Some(0.0),
            _ if trial.diverged() => return Reading::Diverged,
            Self::Steps if !has_arrived(trial, cell) => return Reading::AtLeast(trial.steps as f64),
            _ => self.last_value(trial, cell),
        };
        match value.map(|value| Estimate::around(value, 0.0)) {
            Some(value) if trial.was_cut_short() => Reading::Incomplete(value),
            Some(value) => Reading::Value(value),
            None => Reading::Missing,
        }
    }

    /// Its typical value in a cell.
    pub(super) fn of_cell(self, cell: &CellResults) -> Reading {
        let trials = cell.statistics();
        if trials.diverged() > 0 && trials.diverged() == cell.trials.len() && self != Self::Success {
            return Reading::Diverged;
        }

        let sample = || trials.sample(self.quantity(), |trial| self.last_value(trial, cell));
        let estimate = match self {
            Self::Success => cell.success_fraction(),
            Self::OverlapSq | Self::Overlap | Self::Norm | Self::Observed(_) => sample().mean(),
            Self::ErrorSq | Self::Loss | Self::Risk => sample().median(),
            Self::Steps => match trials.median_steps() {
                Some(Steps::AtLeast(bound)) => return Reading::AtLeast(bound.value),
                median => median.and_then(Steps::measured),
            },
        };
        match estimate {
            Some(estimate) if self.is_whole(cell) => Reading::Value(estimate),
            Some(estimate) => Reading::Incomplete(estimate),
            None => Reading::Missing,
        }
    }

    /// Whether every planned trial gave this measure. Where θ is when the steps run out is a result like any other.
    pub(super) fn is_whole(self, cell: &CellResults) -> bool {
        let is_plain = |trial| matches!(self.of_trial(trial, cell), Reading::Value(_));
        cell.trials.len() == cell.settings.trials && cell.trials.iter().all(is_plain)
    }

    fn last_value(self, trial: &TrialResult, cell: &CellResults) -> Option<f64> {
        match self {
            Self::Success => trial.has_succeeded(&cell.settings).map(f64::from),
            _ => trial.value(self.key()),
        }
    }
}

fn has_arrived(trial: &TrialResult, cell: &CellResults) -> bool {
    Arrival::of(trial, &cell.settings) == Arrival::Arrived
}
