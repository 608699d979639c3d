//! Reductions of recorded paths.

use sindex_lab::stats::{Estimate, Quantity, Trials};
use sindex_lab::{CellResults, PathPoint, TrialResult};

/// Reads one number from a point of a path.
pub(crate) type PathField = fn(&PathPoint) -> Option<f64>;

/// A mean over trials, at one step.
#[derive(Debug, Clone, Copy)]
pub(crate) struct MeanAtStep {
    pub(crate) step: f64,
    pub(crate) mean: Estimate,
}

/// The mean of `value`, which reads a point of a trial by its index, over the `trials` of `cell` that did not diverge, at each step that all of them recorded.
pub(crate) fn mean_path(
    cell: &CellResults,
    trials: Trials,
    quantity: Quantity,
    value: impl Fn(&TrialResult, usize) -> Option<f64>,
) -> Vec<MeanAtStep> {
    let kept: Vec<&TrialResult> = cell.trials.iter().filter(|trial| !trial.diverged()).collect();
    let Some(first) = kept.first() else {
        return Vec::new();
    };

    let mut means = Vec::new();
    for (index, point) in first.path.iter().enumerate() {
        let value_in = |trial: &TrialResult| {
            trial.path.get(index).filter(|other| other.step == point.step)?;
            value(trial, index)
        };
        if kept.iter().all(|trial| value_in(trial).is_some())
            && let Some(mean) = trials.at_position(point.position()).sample(quantity, value_in).mean()
        {
            let step = point.step as f64;
            means.push(MeanAtStep { step, mean });
        }
    }
    means
}

/// The [`mean_path`] of a result, by name.
pub(crate) fn mean_path_of(cell: &CellResults, result: &str) -> Vec<MeanAtStep> {
    mean_path(cell, cell.statistics(), Quantity::named(result), |trial, index| {
        trial.value_along(index, result)
    })
}

/// The step, interpolated, at which `field` first reaches `level`.
pub(crate) fn first_passage(path: &[PathPoint], level: f64, field: PathField) -> Option<f64> {
    let has_reached = |point: &PathPoint| field(point).is_some_and(|value| value >= level);
    let index = path.iter().position(has_reached)?;
    let after = &path[index];
    let Some(before) = path[..index].last() else {
        return Some(after.step as f64);
    };

    let share = (level - field(before)?) / (field(after)? - field(before)?);
    Some(before.step as f64 + share * (after.step - before.step) as f64)
}
