//! The picture of one run.

use sindex_lab::{PathPoint, TrialResult};
use sindex_report::{Axis, Color, Datum, Plot, Series};

const MOST_TRIALS: usize = 32;
const MOST_POINTS: usize = 1000;

/// Overlap² and norm along the first trials' paths; the loss instead where θ* is unknown.
pub fn trajectory_plot(title: &str, trials: &[TrialResult]) -> Plot {
    type Quantity = (&'static str, fn(&PathPoint) -> Option<f64>);
    let has_teacher = trials
        .iter()
        .flat_map(|trial| trial.path.first())
        .any(|point| point.overlap_sq.is_some());
    let is_flow = trials
        .iter()
        .flat_map(|trial| trial.path.first())
        .any(|point| point.time.is_some());
    let first: Quantity = if has_teacher {
        ("overlap²", |point| point.overlap_sq)
    } else {
        ("loss", |point| point.loss)
    };
    let mut plot = Plot::new(
        title,
        Axis::linear(if is_flow { "time" } else { "steps" }),
        Axis::linear(format!("{} and ‖θ‖", first.0)),
    );
    for (color, (name, field)) in [first, ("‖θ‖", |point| point.norm)].into_iter().enumerate() {
        for (index, trial) in trials.iter().take(MOST_TRIALS).enumerate() {
            let points = trial
                .path
                .iter()
                .step_by(trial.path.len() / MOST_POINTS + 1)
                .chain(trial.path.last());
            let data =
                points.filter_map(|point| Some(Datum::new(point.time.unwrap_or(point.step as f64), field(point)?)));
            let series = Series::curve(data).colored(Color::Category(color));
            plot.add(if index == 0 { series.labelled(name) } else { series });
        }
    }
    plot
}
