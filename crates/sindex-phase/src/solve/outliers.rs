//! Which rows a robust fit leaves out.

use sindex_fit::common::outliers::{Distances, TRUSTED_SHARE};

use crate::problem::Problem;

/// Rounding may be many times larger in one row than in most, so no smaller relative residual makes an outlier.
pub(super) const LEAST_RESIDUAL: f64 = 1e-5;

/// The rows to leave out, in order, of those that come with a score. If there are too many, the lowest scores go.
pub(super) fn worst(problem: &Problem, mut scored: Vec<(usize, f64)>) -> Vec<usize> {
    let rows = problem.used_rows().count();
    scored.retain(|&(row, _)| problem.weights[row] > 0.0);
    scored.sort_by(|a, b| a.1.total_cmp(&b.1));
    scored.truncate(rows - (TRUSTED_SHARE * rows as f64).ceil() as usize);

    let mut rows: Vec<usize> = scored.into_iter().map(|(row, _)| row).collect();
    rows.sort_unstable();
    rows
}

/// A row under a fit.
pub(super) struct Deviation {
    /// Of its residual, in a unit in which the noise is even.
    pub(super) size: f64,
    pub(super) prediction: f64,
    /// Whether the residual is more than rounding.
    pub(super) is_visible: bool,
}

/// The rows that are far from a fit which left out `earlier`.
pub(super) fn far_from_fit(problem: &Problem, earlier: &[usize], deviation: impl Fn(usize) -> Deviation) -> Vec<usize> {
    let rows: Vec<usize> = problem.used_rows().collect();
    let deviations: Vec<Deviation> = rows.iter().map(|&row| deviation(row)).collect();
    let predictions: Vec<f64> = deviations.iter().map(|deviation| deviation.prediction).collect();
    let was_fitted: Vec<bool> = rows.iter().map(|row| earlier.binary_search(row).is_err()).collect();

    let leverage = problem.design.unknowns() as f64 / (rows.len() - earlier.len()) as f64;
    let distances = Distances::new(deviations.iter().map(|deviation| deviation.size).collect(), 0.0);
    let agrees = distances.agreeing_rows(&predictions, &was_fitted, leverage);

    let far = (0..rows.len()).filter(|&place| !agrees[place] && deviations[place].is_visible);
    worst(
        problem,
        far.map(|place| (rows[place], -deviations[place].size)).collect(),
    )
}
