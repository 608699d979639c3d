//! The δ that one-pass SGD and full-batch descent need to reach a target.

use sindex_lab::{CellResults, LabError, TrialResult};
use sindex_report::Color;

use crate::error::FigureError;
use crate::paper::shared::passage::{final_overlap, median_steps_to_overlap, steps_to_overlap};
use crate::paper::sources::context::Context;
use crate::paper::sources::ladder::Ladder;
use crate::reduce::needed::NeededAt;

pub(crate) const ONE_PASS: &str = "separation-sgd";
pub(crate) const QUADRATIC: &str = "separation-quadratic";

pub(crate) const ONE_PASS_COLOR: Color = Color::Category(1);
/// For the quadratic, hard and smooth links. Series that need δ ≳ log d are warm, and the others cool.
pub(crate) const FULL_BATCH_COLORS: [Color; 3] = [Color::Category(3), Color::Category(0), Color::Category(2)];
/// The share of trials that must reach the target with a truncated link.
const HALF_OF_THE_TRIALS: f64 = 0.5;

/// The δ at which one-pass SGD reaches the overlap² `target` in each dimension, and the cells that say so.
pub(crate) fn one_pass_deltas(
    context: &Context,
    target: f64,
) -> Result<(Vec<NeededAt>, Vec<CellResults>), FigureError> {
    let results = context.results(ONE_PASS)?;
    let stops_at_target = |cell: &&CellResults| cell.settings.stop_overlap == Some(target);
    let cells: Vec<CellResults> = results.cells.iter().filter(stops_at_target).cloned().collect();

    Ok((
        cells.iter().map(|cell| delta_of_one_pass(cell, target)).collect(),
        cells,
    ))
}

/// The same for one cell. Each step takes one sample, so δ is the steps over d.
pub(crate) fn delta_of_one_pass(cell: &CellResults, target: f64) -> NeededAt {
    let d = cell.settings.d;
    let needed = median_steps_to_overlap(cell, target).scaled((d as f64).recip());
    NeededAt { d, needed }
}

/// The δ at which full-batch descent reaches the overlap² `target`.
pub(crate) fn full_batch_delta(ladder: &mut Ladder, target: f64) -> Result<NeededAt, LabError> {
    // Theorem 3.1 is about where the quadratic link ends.
    if ladder.link == "quadratic" {
        return ladder.needed(target, &final_overlap);
    }
    let ever_reached = |trial: &TrialResult| f64::from(steps_to_overlap(trial, target).is_some());
    ladder.needed(HALF_OF_THE_TRIALS, &ever_reached)
}
