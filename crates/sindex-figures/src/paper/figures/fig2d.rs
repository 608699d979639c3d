//! Figure 2(d), which the paper lacks: the error of Euclidean descent against steps.

use sindex_lab::stats::{Estimate, Quantity};
use sindex_lab::{CellResults, PathPoint, TrialResult};
use sindex_report::{Axis, Datum, Plot, Table, significant};

use crate::error::FigureError;
use crate::paper::figure::Figure;
use crate::paper::panel::Panel;
use crate::paper::shared::dimensions::{by_dimension, from_first_to_last};
use crate::paper::shared::passage::{mean_steps_to, needed_in_words};
use crate::paper::sources::context::Context;
use crate::reduce::paths::{MeanAtStep, first_passage, mean_path};
use crate::reduce::points::with_error;
use crate::reduce::words::bracketed;

pub(crate) const FIGURE: Figure = Figure::new("fig2d", draw).reading(&[EXPERIMENT]);

const EXPERIMENT: &str = "fig2";
/// The bottom of the axis of error², which is still above the rounding of single precision.
const SMALLEST_ERROR: f64 = 1e-10;
/// Its top, a little above the error² of a small start, which is 1.
const LARGEST_ERROR: f64 = 3.0;
/// A curve ends just under the axis, so that it is seen to reach it.
const LAST_DRAWN_ERROR: f64 = 0.9 * SMALLEST_ERROR;
/// The rate is timed from where error² has fallen by this factor, and the decay has become geometric.
const FALL_BEFORE_TIMING: f64 = 1e5;
/// It is timed while error² falls by this factor more.
const TIMED_FALL: f64 = 1e3;

const PAPER: &str = "Theorem 4.1: after about log d/η steps, error² falls like (1 − ηα)ᵗ with an α that does not \
    depend on d.";
const TABLE: &str =
    "The table gives the mean step at which error² reaches 1e-10, and α as measured between 1e-5 and 1e-8.";

fn draw(context: &Context) -> Result<Panel, FigureError> {
    let results = context.results(EXPERIMENT)?;

    let y_axis = Axis::log10("error² = min ‖θ ∓ θ*‖²").between(SMALLEST_ERROR, LARGEST_ERROR);
    let mut plot = Plot::new("Strong recovery", Axis::linear("steps"), y_axis);
    let mut table = Table::new(["d", "steps to error² 1e-10", "rate α"]);
    let mut rates = Vec::new();
    for dimension in by_dimension(&results) {
        let cell = dimension.cells[0];
        plot.add(dimension.curve(geometric_mean_errors(cell)));

        let steps = needed_in_words(mean_steps_to(cell, cell.statistics(), -SMALLEST_ERROR.ln(), depth));
        let rate = decay_rate(cell);
        rates.extend(rate.map(|rate| (dimension.d, significant(rate.value, 3))));
        let rate = rate.map_or("not reached".into(), bracketed);
        table.push([dimension.d.to_string(), steps, rate]);
    }

    Ok(Panel {
        title: "Figure 2(d), not in the paper: error against steps".into(),
        plot: Some(plot),
        settings: "The trials of Figure 2(a). Curves are geometric means. The rate depends on X, so trials \
            that all share one give no interval."
            .into(),
        paper: PAPER.into(),
        measured: format!(
            "Theorem 4.1 has the error then fall as exp(−αηt) with an α that does not depend on d; where every trial got that far, α goes {}. {TABLE}",
            from_first_to_last(&rates)
        ),
        table: Some(table),
        ..Panel::default()
    })
}

/// −ln(error²), which rises along a run as overlap and norm do.
fn depth(point: &PathPoint) -> Option<f64> {
    let error_sq = point.error_sq?.max(f64::MIN_POSITIVE);
    Some(-error_sq.ln())
}

fn geometric_mean_errors(cell: &CellResults) -> impl Iterator<Item = Datum> {
    let error_at = |MeanAtStep { step, mean }| with_error(step, mean.negated().map(f64::exp));
    let depths = mean_path(cell, cell.statistics(), Quantity::Other, |trial, index| {
        depth(&trial.path[index])
    });
    depths
        .into_iter()
        .map(error_at)
        .take_while(|error| error.y >= LAST_DRAWN_ERROR)
}

/// The α of error² ∝ exp(−αηt), if every trial was timed: those that were are the faster ones.
fn decay_rate(cell: &CellResults) -> Option<Estimate> {
    let eta = cell.settings.eta?;
    let rate = |trial: &TrialResult| {
        let start = first_passage(&trial.path, FALL_BEFORE_TIMING.ln(), depth)?;
        let end = first_passage(&trial.path, (FALL_BEFORE_TIMING * TIMED_FALL).ln(), depth)?;
        Some(TIMED_FALL.ln() / ((end - start) * eta))
    };
    if cell.trials.iter().any(|trial| rate(trial).is_none()) {
        return None;
    }
    let rates = cell.statistics().sample(Quantity::Other, rate);
    rates.within(0.0, f64::INFINITY).mean()
}
