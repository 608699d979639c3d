//! Spectral estimates: the top eigenvector of Σ wᵢxᵢxᵢᵀ, for weights that follow from the labels.

use sindex_model::Design;
use sindex_spectral::{Lanczos, WeightedGram};

use crate::error::FitError;
use crate::problem::stop::StopReason;
use crate::solve::classical::{End, PAPER_LEVEL, Task};

/// Lanczos' tolerance, far below the statistical error of the eigenvector.
const TOLERANCE: f64 = 1e-5;
/// The optimal weight is cut off at this z², since huge weights stall Lanczos.
const LEAST_SQUARE: f64 = 0.01;

/// w = min(z², M), which gives the paper's A*.
pub(super) fn solve_truncated(task: &Task, design: &mut dyn Design) -> Result<End, FitError> {
    solve(design, task.squares().map(|square| square.min(PAPER_LEVEL)))
}

/// w = 1 − 1/z², which is best as d → ∞.
pub(super) fn solve_optimal(task: &Task, design: &mut dyn Design) -> Result<End, FitError> {
    let weight = |square: f64| 1.0 - square.max(LEAST_SQUARE).recip();
    solve(design, task.squares().map(weight))
}

fn solve(design: &mut dyn Design, weights: impl Iterator<Item = f64>) -> Result<End, FitError> {
    Ok(End {
        theta: top_eigenvector(design, weights)?,
        stop: StopReason::Converged,
    })
}

/// The unit eigenvector of Σ wᵢxᵢxᵢᵀ with the largest eigenvalue.
pub(super) fn top_eigenvector(
    design: &mut dyn Design,
    weights: impl IntoIterator<Item = f64>,
) -> Result<Vec<f64>, FitError> {
    let mut matrix = WeightedGram::new(design, weights)?;
    let pairs = Lanczos::new(1).with_tolerance(TOLERANCE).solve(&mut matrix)?;
    Ok(pairs.into_iter().flat_map(|pair| pair.vector).collect())
}
