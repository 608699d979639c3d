//! The pictures of one run.

use sindex_lab::{MeanFieldPath, PathKind, Resolved, TrialResult};
use sindex_report::{Axis, Color, Datum, Plot, Series};

use crate::reduce::words::symbol;

/// More curves would hide each other.
const MOST_TRIALS: usize = 32;
/// About one point of a curve for each pixel of its width.
const MOST_POINTS: usize = 1000;

/// A limit's entry in a legend.
pub(crate) const MEAN_FIELD: &str = "mean field, d = ∞";
pub(crate) const SAAD_SOLLA: &str = "Saad–Solla, d = ∞";

/// Overlap² and norm, or the loss where θ* is unknown: the usual results of a [`trajectory_plot`].
pub fn usual_results(trials: &[TrialResult]) -> [&'static str; 2] {
    let has_teacher = trials.iter().any(|trial| trial.value_along(0, "overlap_sq").is_some());
    [if has_teacher { "overlap_sq" } else { "loss" }, "norm"]
}

/// Some `results` along the first trials' paths, with any `limit` on top.
pub fn trajectory_plot(
    title: &str,
    settings: &Resolved,
    results: &[&str],
    trials: &[TrialResult],
    limit: Option<&MeanFieldPath>,
) -> Plot {
    let is_in_log_time = settings.record_per_doubling.is_some();
    let is_shown = |point: &Datum| point.x > 0.0 || !is_in_log_time;
    let x_label = if settings.time.is_some() { "time" } else { "steps" };
    let x_axis = if is_in_log_time {
        Axis::log10(x_label)
    } else {
        Axis::linear(x_label)
    };
    let y_label = match results {
        [_, _, _, ..] => "observed".into(),
        _ => Vec::from_iter(results.iter().map(|result| label(result))).join(" and "),
    };
    let mut plot = Plot::new(title, x_axis, Axis::linear(y_label));

    for (category, result) in results.iter().enumerate() {
        for (index, trial) in trials.iter().take(MOST_TRIALS).enumerate() {
            let curve = Series::curve(along(trial, result).filter(is_shown)).colored(Color::Category(category));
            // The first trial stands for all in the legend.
            plot.add(if index == 0 {
                curve.labelled(label(result))
            } else {
                curve
            });
        }
    }
    if let Some(limit) = limit {
        for result in results {
            let line = Series::dashed(with_band(limit, result).filter(is_shown)).colored(Color::Ink);
            plot.add(line.named(format!("{}, {}", limit_name(limit), label(result))));
        }
        plot.add(Series::dashed([]).labelled(limit_name(limit)).colored(Color::Ink));
    }
    plot
}

fn label(result: &str) -> &str {
    if result == "norm" { "‖θ‖" } else { symbol(result) }
}

pub(crate) fn limit_name(limit: &MeanFieldPath) -> &'static str {
    match limit.kind {
        PathKind::Repeats => MEAN_FIELD,
        PathKind::SaadSolla => SAAD_SOLLA,
        PathKind::PopulationFlow => "population flow, η → 0",
    }
}

fn along(trial: &TrialResult, result: &str) -> impl Iterator<Item = Datum> {
    let point = move |index: usize| {
        Some(Datum::new(
            trial.path[index].position(),
            trial.value_along(index, result)?,
        ))
    };
    thinned(trial.path.len()).filter_map(point)
}

/// A limit's points of one `result`, each with its interval if it has one.
pub(crate) fn with_band(limit: &MeanFieldPath, result: &str) -> impl Iterator<Item = Datum> {
    thinned(limit.points.len()).filter_map(move |index| {
        let mean = limit.estimate(index, result)?;
        Some(Datum::new(limit.points[index].position(), mean.value).within(mean.low, mean.high))
    })
}

/// Evenly spaced indices into a path of this `length`, and the last.
fn thinned(length: usize) -> impl Iterator<Item = usize> {
    (0..length)
        .step_by(length / MOST_POINTS + 1)
        .chain(length.checked_sub(1))
}
