//! The results of a sweep that can be plotted.

use sindex_lab::stats::{self, Estimate};
use sindex_lab::{CellResults, TrialResult};

use crate::reduce::paths::PathField;
use crate::reduce::words::symbol;

/// A result that each trial has.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Measure {
    OverlapSq,
    Norm,
    ErrorSq,
    Loss,
    Steps,
    /// 1 if the overlap² ended at or above the setting `success`, else 0.
    Success,
}

impl Measure {
    pub(super) const ALL: [Self; 6] = [
        Self::OverlapSq,
        Self::Norm,
        Self::ErrorSq,
        Self::Loss,
        Self::Steps,
        Self::Success,
    ];

    /// The name in a request.
    pub(super) fn key(self) -> &'static str {
        match self {
            Self::OverlapSq => "overlap_sq",
            Self::Norm => "norm",
            Self::ErrorSq => "error_sq",
            Self::Loss => "loss",
            Self::Steps => "steps",
            Self::Success => "success",
        }
    }

    pub(super) fn from_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|measure| measure.key() == key)
    }

    pub(super) fn symbol(self) -> &'static str {
        symbol(self.key())
    }

    /// Whether it falls as a run does better.
    pub(super) fn falls(self) -> bool {
        matches!(self, Self::ErrorSq | Self::Loss)
    }

    /// Its value along a path, if paths record it.
    pub(super) fn along_path(self) -> Option<PathField> {
        match self {
            Self::OverlapSq => Some(|point| point.overlap_sq),
            Self::Norm => Some(|point| point.norm),
            Self::ErrorSq => Some(|point| point.error_sq),
            Self::Loss => Some(|point| point.loss),
            Self::Steps | Self::Success => None,
        }
    }

    /// Its value in each of a cell's trials. One that diverged is a failure, and has no other value.
    pub(super) fn values(self, cell: &CellResults) -> Vec<f64> {
        match self {
            Self::OverlapSq => cell.values(|trial| trial.overlap_sq),
            Self::Norm => cell.values(|trial| trial.norm),
            Self::ErrorSq => cell.values(|trial| trial.error_sq),
            Self::Loss => cell.values(|trial| trial.loss),
            Self::Steps => cell.values(|trial| Some(trial.steps as f64)),
            Self::Success => {
                let score = |trial| f64::from(succeeded(trial, cell.settings.success));
                cell.trials.iter().map(score).collect()
            }
        }
    }

    /// Its typical value in a cell.
    pub(super) fn estimate(self, cell: &CellResults) -> Option<Estimate> {
        match self {
            Self::Success => cell.success_fraction(),
            // Errors spread over decades, where a mean shows only the worst trial.
            Self::ErrorSq => stats::median(&self.values(cell)),
            _ => stats::mean(&self.values(cell)),
        }
    }
}

fn succeeded(trial: &TrialResult, least_overlap_sq: f64) -> bool {
    !trial.diverged()
        && trial
            .overlap_sq
            .is_some_and(|overlap_sq| overlap_sq >= least_overlap_sq)
}
