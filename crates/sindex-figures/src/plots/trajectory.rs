//! The picture of one run.

use sindex_lab::{MeanFieldPath, PathPoint, TrialResult};
use sindex_report::{Axis, Color, Datum, Plot, Series};

use crate::reduce::paths::PathField;

/// More curves would hide each other.
const MOST_TRIALS: usize = 32;
/// About one point of a curve for each pixel of its width.
const MOST_POINTS: usize = 1000;

/// The limit's entry in a legend.
pub(crate) const MEAN_FIELD: &str = "mean field, d = ∞";

/// Something that is drawn for each trial.
struct Quantity {
    name: &'static str,
    field: PathField,
}

const OVERLAP: Quantity = Quantity {
    name: "overlap²",
    field: |point| point.overlap_sq,
};
const LOSS: Quantity = Quantity {
    name: "loss",
    field: |point| point.loss,
};
const NORM: Quantity = Quantity {
    name: "‖θ‖",
    field: |point| point.norm,
};

/// Overlap² and norm along the first trials' paths; the loss instead where θ* is unknown.
pub fn trajectory_plot(title: &str, trials: &[TrialResult]) -> Plot {
    let starts = || trials.iter().filter_map(|trial| trial.path.first());
    let has_teacher = starts().any(|start| start.overlap_sq.is_some());
    let is_flow = starts().any(|start| start.time.is_some());

    let progress = if has_teacher { OVERLAP } else { LOSS };
    let x_axis = Axis::linear(if is_flow { "time" } else { "steps" });
    let y_axis = Axis::linear(format!("{} and {}", progress.name, NORM.name));
    let mut plot = Plot::new(title, x_axis, y_axis);

    for (category, quantity) in [progress, NORM].into_iter().enumerate() {
        for (index, trial) in trials.iter().take(MOST_TRIALS).enumerate() {
            let curve = Series::curve(thinned(&trial.path, quantity.field)).colored(Color::Category(category));
            // The first trial stands for all in the legend.
            plot.add(if index == 0 {
                curve.labelled(quantity.name)
            } else {
                curve
            });
        }
    }
    plot
}

/// Lays the limit of a run over its [`trajectory_plot`].
pub fn add_mean_field(plot: &mut Plot, path: &MeanFieldPath) {
    for quantity in [OVERLAP, NORM] {
        let line = Series::dashed(with_band(path, quantity.field)).colored(Color::Ink);
        plot.add(line.named(format!("{MEAN_FIELD}, {}", quantity.name)));
    }
    plot.add(Series::dashed([]).labelled(MEAN_FIELD).colored(Color::Ink));
}

/// A limit's [`thinned`] points, each with its interval if it has one.
pub(crate) fn with_band(path: &MeanFieldPath, field: PathField) -> impl Iterator<Item = Datum> {
    let mut ends = thinned(&path.low, field).zip(thinned(&path.high, field));
    thinned(&path.points, field).map(move |mean| ends.next().map_or(mean, |(low, high)| mean.within(low.y, high.y)))
}

/// Evenly spaced points of a path, and its last.
fn thinned(path: &[PathPoint], field: PathField) -> impl Iterator<Item = Datum> {
    let stride = path.len() / MOST_POINTS + 1;
    let points = path.iter().step_by(stride).chain(path.last());
    points.filter_map(move |point| {
        let x = point.time.unwrap_or(point.step as f64);
        Some(Datum::new(x, field(point)?))
    })
}
