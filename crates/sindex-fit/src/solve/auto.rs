//! The default solver: a start that suits the link, then least squares on the labels or their likelihood.

use crate::error::FitError;
use crate::observation::family::{Family, Likelihood};
use crate::observation::response::Response;
use crate::observation::shape::Shape;
use crate::operator::factored::Factored;
use crate::problem::candidate::Candidate;
use crate::problem::instance::Problem;
use crate::problem::objective::Criterion;
use crate::problem::stop::StopReason;
use crate::solve::start::plan::Rows;
use crate::solve::start::{folded, general};
use crate::solve::{least_squares, likelihood};

/// A misfit that only rounding in double precision leaves.
const SOLVED_MISFIT: f64 = 1e-12;
/// A misfit from which an exact fit, if there is one, is a few steps away.
const CLOSE_MISFIT: f64 = 1e-3;

/// Starts times entries of X: a budget that lets a small problem, where starts are cheap and often fail, have many.
const START_BUDGET: usize = 1_200_000;
/// Enough for each guess to meet each prior once.
const FEWEST_STARTS: usize = 6;
/// The cap where rows are scarce, and few starts succeed.
const MOST_STARTS_IF_SCARCE: usize = 200;
/// The cap where rows are ample, and most do.
const MOST_STARTS_IF_AMPLE: usize = 48;
/// The cap for a monotone link, whose loss seldom has a second minimum.
const MOST_STARTS_IF_MONOTONE: usize = 12;

pub(super) fn default_starts(x: &Factored, response: &Response) -> usize {
    let most = match Rows::of(x) {
        _ if response.shape == Shape::Monotone && !response.fits_offset => MOST_STARTS_IF_MONOTONE,
        Rows::Scarce => MOST_STARTS_IF_SCARCE,
        Rows::Ample => MOST_STARTS_IF_AMPLE,
    };
    most_default_starts(x.n(), x.d()).min(most)
}

/// A bound on every solver's default, from the shape of X alone.
pub(crate) fn most_default_starts(n: usize, d: usize) -> usize {
    let affordable = START_BUDGET / n.saturating_mul(d).max(1);
    affordable.clamp(FEWEST_STARTS, MOST_STARTS_IF_SCARCE)
}

/// Runs start number `index`, which may learn from the `best` of those before it.
pub(super) fn run(problem: &Problem, index: usize, best: Option<&Candidate>) -> Result<Candidate, FitError> {
    let start = match problem.response.shape {
        Shape::Folded => folded::start(problem, index, best)?,
        Shape::Monotone | Shape::Other => general::start(problem, index)?,
    };
    if problem.x.fits_any_z() {
        return Ok(start);
    }
    if let Some(exact) = exact_fit_near(problem, &start)? {
        return Ok(exact);
    }

    let optimum = optimum_below(problem, start)?;
    Ok(exact_fit_near(problem, &optimum)?.unwrap_or(optimum))
}

fn optimum_below(problem: &Problem, start: Candidate) -> Result<Candidate, FitError> {
    match problem.family {
        Family::Gaussian => least_squares::minimize(problem, Criterion::Squares(&problem.plain_weights()), start),
        _ => likelihood::maximize(problem, start),
    }
}

/// Takes an optimum of a monotone link to its last digits, as regressions are compared by those.
pub(crate) fn sharpened(problem: &Problem, optimum: Candidate) -> Result<Candidate, FitError> {
    if problem.response.shape != Shape::Monotone || optimum.stop != StopReason::Converged {
        return Ok(optimum);
    }
    match problem.family {
        Family::Gaussian => least_squares::sharpen(problem, Criterion::Squares(&problem.plain_weights()), optimum),
        _ => least_squares::sharpen(
            problem,
            Criterion::Deviance(problem.likelihood(Likelihood::FINEST)),
            optimum,
        ),
    }
}

/// Finishes a candidate that is nearly exact, under weights that let weak rows be fitted to all digits too.
fn exact_fit_near(problem: &Problem, candidate: &Candidate) -> Result<Option<Candidate>, FitError> {
    let Some(misfit) = problem.misfit_within(candidate, CLOSE_MISFIT) else {
        return Ok(None);
    };
    if misfit <= SOLVED_MISFIT {
        return Ok(Some(candidate.clone().stopped(StopReason::Exact)));
    }

    let weights = problem.relative_weights(candidate);
    let finished = least_squares::minimize(problem, Criterion::Squares(&weights), candidate.clone())?;
    Ok(problem.is_exact(&finished).then(|| finished.stopped(StopReason::Exact)))
}
