//! The tests of uniqueness, from the cheapest, and the fits to which each applies.

use crate::error::FitError;
use crate::observation::shape::Shape;
use crate::problem::estimate::{Closeness, Estimate};
use crate::verdict::informative::InformativeRows;
use crate::verdict::reason::Ambiguity;
use crate::verdict::uniqueness::{accident, connected_columns, connected_rows, rival};

/// A relative difference counts as zero up to this many times an exact fit's misfit.
const TOLERANCE_IN_MISFITS: f64 = 100.0;
/// It always does up to this, which is the rounding of a solve at the largest condition number.
const LEAST_TOLERANCE: f64 = 1e-8;

/// What keeps these rows from determining θ, noise aside.
pub(in crate::verdict) fn find_ambiguity(
    rows: &InformativeRows,
    estimate: &Estimate,
) -> Result<Option<Ambiguity>, FitError> {
    let x = rows.problem.x;
    let shape = rows.problem.response.shape;

    if rows.rank() < x.d() {
        return Ok(Some(Ambiguity::TooManySaturated {
            rows: rows.count(),
            rank: rows.rank(),
            d: x.d(),
        }));
    }
    if let Closeness::Exact { misfit } = estimate.closeness
        && let Some(ambiguity) = accident::check(rows, misfit)?
    {
        return Ok(Some(ambiguity));
    }

    // The rest is about signs, which a monotone link does not lose.
    if shape == Shape::Monotone {
        return Ok(None);
    }
    let tolerance = tolerance(estimate.closeness);
    if let Some(ambiguity) = connected_rows::check(rows, tolerance)? {
        return Ok(Some(ambiguity));
    }
    if let Some(ambiguity) = connected_columns::check(rows, &estimate.candidate.theta, tolerance) {
        return Ok(Some(ambiguity));
    }

    // A rival can be sought only where |z| is known.
    if shape != Shape::Folded || !estimate.closeness.is_exact() {
        return Ok(None);
    }
    rival::check(rows, &x.scaled.scale_z(&estimate.candidate.z), tolerance)
}

fn tolerance(closeness: Closeness) -> f64 {
    match closeness {
        Closeness::Exact { misfit } => (TOLERANCE_IN_MISFITS * misfit).max(LEAST_TOLERANCE),
        Closeness::LeastSquares | Closeness::Rough => LEAST_TOLERANCE,
    }
}
