//! The tests of uniqueness, from the cheapest, and the fits to which each applies.

use crate::error::FitError;
use crate::observation::shape::Shape;
use crate::problem::candidate::Candidate;
use crate::problem::estimate::{Closeness, Estimate};
use crate::verdict::informative::InformativeRows;
use crate::verdict::reason::Ambiguity;
use crate::verdict::uniqueness::coincidences::Coincidences;
use crate::verdict::uniqueness::rival::Solution;
use crate::verdict::uniqueness::sign_search::{self, Found};
use crate::verdict::uniqueness::{accident, connected_rows, elimination, stress};

/// A relative difference counts as zero up to this many times an exact fit's misfit.
const TOLERANCE_IN_MISFITS: f64 = 100.0;
/// It always does up to this, which is the rounding of a solve at the largest condition number.
const LEAST_TOLERANCE: f64 = 1e-8;

/// Why θ may not be unique, with a second solution if one was found.
pub(in crate::verdict) struct Doubt {
    pub(in crate::verdict) ambiguity: Ambiguity,
    /// It fits the informative rows. The saturated ones may still refute it.
    pub(in crate::verdict) rival: Option<Candidate>,
}

impl From<Ambiguity> for Doubt {
    fn from(ambiguity: Ambiguity) -> Self {
        Self { ambiguity, rival: None }
    }
}

/// What keeps these rows from determining θ, noise aside.
pub(in crate::verdict) fn find_doubt(rows: &InformativeRows, estimate: &Estimate) -> Result<Option<Doubt>, FitError> {
    let x = rows.problem.x;
    let shape = rows.problem.response.shape;

    if rows.rank() < x.d() {
        let (rows, rank, d) = (rows.count(), rows.rank(), x.d());
        return Ok(Some(Ambiguity::TooManySaturated { rows, rank, d }.into()));
    }
    if let Closeness::Exact { misfit } = estimate.closeness
        && let Some(ambiguity) = accident::check(rows, misfit)?
    {
        return Ok(Some(ambiguity.into()));
    }

    // The rest is about signs, which a monotone link does not lose.
    if shape == Shape::Monotone {
        return Ok(None);
    }
    let solution = Solution::new(rows, &estimate.candidate, tolerance(estimate.closeness));
    if let Some((ambiguity, is_flipped)) = connected_rows::check(rows, solution.tolerance)? {
        let rival = solution.flipped(&is_flipped)?;
        return Ok(Some(Doubt { ambiguity, rival }));
    }

    // A rival can be sought only where |z| is known.
    if shape != Shape::Folded || !estimate.closeness.is_exact() {
        return Ok(None);
    }
    if rows.problem.response.fits_offset && stress::find_freedom(&solution, None)?.is_some() {
        return Ok(Some(Ambiguity::OtherOffset.into()));
    }
    doubt_of_special_theta(&solution)
}

/// The tests so far are a proof for a generic θ. One with zeros or ties can have rivals that others have not.
fn doubt_of_special_theta(solution: &Solution) -> Result<Option<Doubt>, FitError> {
    let coincidences = Coincidences::of(solution)?;
    let has_few_columns = solution.rows.problem.x.d() <= elimination::MOST_FREE_SIGNS;
    if coincidences.are_none() && !has_few_columns && !solution.rows.look_sparse() {
        return Ok(None);
    }

    let shown = |ambiguity: Ambiguity, rival: Candidate| Doubt {
        ambiguity,
        rival: Some(rival),
    };
    for &kind in coincidences.kinds() {
        let Some(subspace) = coincidences.subspace(kind)? else {
            continue;
        };
        if let Some(is_flipped) = stress::find_freedom(solution, Some(&subspace))?
            && let Some(rival) = solution.flipped(&is_flipped)?
        {
            return Ok(Some(shown(kind.ambiguity(), rival)));
        }
    }

    Ok(match sign_search::search(solution)? {
        Found::Rival(rival) => Some(shown(Ambiguity::RivalSigns, rival)),
        Found::Nothing => None,
        Found::TooManyPatterns if coincidences.leave_two_values() => Some(Ambiguity::TwoLabelValues.into()),
        Found::TooManyPatterns => {
            accident::check_thin_columns(solution.rows, coincidences.chance_of_tie()).map(Doubt::from)
        }
    })
}

fn tolerance(closeness: Closeness) -> f64 {
    match closeness {
        Closeness::Exact { misfit } => (TOLERANCE_IN_MISFITS * misfit).max(LEAST_TOLERANCE),
        Closeness::Optimum | Closeness::Rough => LEAST_TOLERANCE,
    }
}
