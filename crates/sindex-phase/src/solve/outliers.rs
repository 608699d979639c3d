//! Which rows a robust fit leaves out.

use crate::problem::Problem;
use crate::vector::quantile;

/// A row is an outlier beyond this many standard deviations of the noise.
const DEVIATIONS: f64 = 5.0;
/// The median of |e| for a standard normal e.
const MEDIAN_DEVIATIONS: f64 = 0.6745;
/// At most one row in this many is left out.
const ROWS_PER_OUTLIER: usize = 5;
/// Rounding may be many times larger in one row than in most, so no smaller relative residual makes an outlier.
pub(super) const LEAST_RESIDUAL: f64 = 1e-5;

/// The rows to leave out, in order, of those that come with a score. If there are too many, the lowest scores go.
pub(super) fn worst(problem: &Problem, mut scored: Vec<(usize, f64)>) -> Vec<usize> {
    scored.sort_by(|a, b| a.1.total_cmp(&b.1));
    scored.truncate(problem.used_rows().count() / ROWS_PER_OUTLIER);

    let mut rows: Vec<usize> = scored.into_iter().map(|(row, _)| row).collect();
    rows.sort_unstable();
    rows
}

/// The rows that are far from a fit which left out `earlier`. `deviation` is a row's residual in a unit in which the
/// noise is even, and `is_visible` says whether it is more than rounding.
pub(super) fn far_from_fit(
    problem: &Problem,
    earlier: &[usize],
    deviation: impl Fn(usize) -> f64,
    is_visible: impl Fn(usize) -> bool,
) -> Vec<usize> {
    // With the leverage h, a fitted row's residual has the variance 1 − h, and one that was left out 1/(1 − h).
    let fitted_rows = problem.used_rows().count() - earlier.len();
    let slack = (fitted_rows.saturating_sub(problem.design.unknowns()).max(1) as f64 / fitted_rows as f64).sqrt();
    let standardised = |row: usize| match earlier.binary_search(&row) {
        Ok(_) => deviation(row).abs() * slack,
        Err(_) => deviation(row).abs() / slack,
    };

    let noise = quantile(problem.used_rows().map(standardised).collect(), 0.5) / MEDIAN_DEVIATIONS;
    let far = problem
        .used_rows()
        .filter(|&row| standardised(row) > DEVIATIONS * noise && is_visible(row));
    worst(problem, far.map(|row| (row, -standardised(row))).collect())
}
