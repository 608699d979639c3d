//! The gradient descent of the paper's Section 4: the squared loss of min(z², M), from a start of radius d⁻².

use std::ops::ControlFlow;

use sindex_links::Hard;
use sindex_losses::{Geometry, Objective, Squared};
use sindex_model::Design;
use sindex_optim::{GradientStep, Optimizer, Point, Stop, Trial};

use crate::error::FitError;
use crate::observation::amplitudes::Amplitude;
use crate::problem::stop::StopReason;
use crate::solve::classical::{End, PAPER_LEVEL, Task};
use crate::vector::times;

const MOST_STEPS: u64 = 20_000;
/// η = 1/M² is ten times the paper's step: the path is the same, and stable.
const ETA: f64 = 1.0 / (PAPER_LEVEL * PAPER_LEVEL);
/// With fewer columns d⁻² would not be a small radius, so the start is that of this many.
const LEAST_START_DIMENSION: usize = 8;
/// A floor for M, which must be positive even if a row saturates at zero.
const LEAST_LEVEL: f64 = 1e-6;

pub(super) fn solve(task: &Task, design: &mut dyn Design) -> Result<End, FitError> {
    let level = truncation_level(task.rows);
    let link = Hard::new(level)?;
    let labels: Vec<f64> = task.squares().map(|square| square.min(level)).collect();

    let radius = (design.d().max(LEAST_START_DIMENSION) as f64).powi(-2);
    let direction = task.problem.start_stream(task.start).direction(design.d());
    let start = times(&direction, radius);

    let observer = |_trial: usize, _: &Point, _theta: Option<&[f64]>| match task.problem.progress.check() {
        Ok(()) => ControlFlow::Continue(()),
        Err(_) => ControlFlow::Break(()),
    };
    let optimizer = Optimizer::new(Objective::new(&link, &Squared), MOST_STEPS).with_observer(&observer);
    let step = GradientStep::new(ETA, Geometry::Euclidean);
    let mut outcomes = optimizer.descend(design, &step, &[Trial::new(&labels, &start)])?;

    let outcome = outcomes.swap_remove(0);
    Ok(End {
        stop: stop_reason(outcome.stop)?,
        theta: outcome.theta,
    })
}

/// The paper's M, or the least level at which a row is saturated: above that, the row's label is not known.
fn truncation_level(rows: &[Amplitude]) -> f64 {
    let saturated = rows.iter().filter(|row| matches!(row, Amplitude::AtLeast(_)));
    let levels = saturated.map(|row| row.value().powi(2));
    levels.fold(PAPER_LEVEL, f64::min).max(LEAST_LEVEL)
}

fn stop_reason(stop: Stop) -> Result<StopReason, FitError> {
    match stop {
        Stop::Cancelled => Err(FitError::Cancelled),
        Stop::Converged => Ok(StopReason::Converged),
        Stop::Diverged => Ok(StopReason::Diverged),
        // The hard link is flat only on its plateau.
        Stop::Saturated | Stop::Flat => Ok(StopReason::Saturated),
        // The remaining reasons need a teacher, a flow or a lazy design.
        _ => Ok(StopReason::Steps),
    }
}
