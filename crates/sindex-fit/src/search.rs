//! Running the solver from several starts, and keeping the best.

use sindex_model::error_sq;
use sindex_model::vector::dot;

use crate::problem::{Candidate, EXACT, Problem, rms};
use crate::refine::LeastSquares;
use crate::response::{Extras, Shape};
use crate::scaled::times;
use crate::{FitError, Solver, classical, starts};

/// A misfit that only rounding in double precision leaves.
const SOLVED: f64 = 1e-12;
/// A misfit from which an exact fit, if there is one, is a few steps away.
const CLOSE: f64 = 1e-3;
/// Two fits agree if their z differ by less than this share.
const AGREEMENT: f64 = 0.1;
/// The search ends when this many starts agree with the best, and a quarter of all have been tried.
const CONSENSUS: usize = 3;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Effort {
    pub(crate) starts: usize,
    pub(crate) ends_when_exact: bool,
}

impl Effort {
    pub(crate) fn until_exact(problem: &Problem) -> Self {
        let entries = problem.x.n() * problem.x.d();
        let default = match problem.estimator.solver {
            _ if problem.delta() <= 1.0 => 1,
            Solver::Auto => {
                (1_200_000 / entries).clamp(6, if problem.delta() < starts::AMPLE_DELTA { 200 } else { 48 })
            }
            _ => 3,
        };
        Self {
            starts: problem.estimator.restarts.unwrap_or(default),
            ends_when_exact: true,
        }
    }
}

pub(crate) struct Found {
    pub(crate) best: Candidate,
    /// The starts that were tried.
    pub(crate) starts: usize,
    /// How many of them ended where the best did, itself among them.
    pub(crate) agreeing: usize,
}

impl Found {
    /// Whether a quarter of the starts agree. Among many, a wrong minimum too is found twice.
    pub(crate) fn is_agreed(&self) -> bool {
        self.agreeing >= (self.starts / 4).max(2)
    }
}

pub(crate) fn search(problem: &Problem, labels: &[f64], effort: Effort) -> Result<Found, FitError> {
    if problem.inverse.rank() == 0 {
        let best = problem.evaluate(labels, vec![0.0; problem.x.d()], Extras::NONE)?;
        return Ok(Found {
            best,
            starts: 0,
            agreeing: 0,
        });
    }
    let (mut earlier, mut ends) = (None::<Candidate>, Vec::new());
    loop {
        let candidate = attempt(problem, labels, ends.len(), earlier.as_ref())?;
        problem.watch.finish_start();
        let is_last = effort.ends_when_exact && problem.misfit(&candidate) <= EXACT;
        ends.push(times(&candidate.z, &problem.x.rows));
        let best = earlier
            .filter(|best| !is_last && best.loss <= candidate.loss)
            .unwrap_or(candidate);
        let z = times(&best.z, &problem.x.rows);
        let reach = AGREEMENT.powi(2) * dot(&z, &z);
        let agrees = |end: &&Vec<f64>| error_sq(end, &z, problem.response.link.is_even()) <= reach;
        let latest = Found {
            best,
            starts: ends.len(),
            agreeing: ends.iter().filter(agrees).count(),
        };
        let is_settled = latest.is_agreed() && latest.agreeing >= CONSENSUS && 4 * latest.starts >= effort.starts;
        if is_last || is_settled || latest.starts >= effort.starts {
            return Ok(latest);
        }
        earlier = Some(latest.best);
    }
}

fn attempt(problem: &Problem, labels: &[f64], index: usize, best: Option<&Candidate>) -> Result<Candidate, FitError> {
    let start = match (problem.estimator.solver, problem.response.shape) {
        (Solver::Auto, Shape::Folded) => starts::folded(problem, labels, index, best)?,
        (Solver::Auto, _) => starts::general(problem, labels, index)?,
        _ => return classical::solve(problem, labels, index),
    };
    if problem.delta() <= 1.0 {
        return Ok(start);
    } else if let Some(exact) = exact_fit_near(problem, labels, &start)? {
        return Ok(exact);
    }
    let end = LeastSquares {
        problem,
        labels,
        weights: &even_weights(labels),
    }
    .minimize(start)?;
    Ok(exact_fit_near(problem, labels, &end)?.unwrap_or(end))
}

/// Equal weights, of a size that keeps sums of squares in range.
pub(crate) fn even_weights(labels: &[f64]) -> Vec<f64> {
    vec![rms(labels).max(1e-150).recip(); labels.len()]
}

fn exact_fit_near(problem: &Problem, labels: &[f64], candidate: &Candidate) -> Result<Option<Candidate>, FitError> {
    let finished = match problem.misfit(candidate) {
        ..=SOLVED => candidate.clone(),
        ..=CLOSE => LeastSquares {
            problem,
            labels,
            weights: &problem.balanced_weights(candidate),
        }
        .minimize(candidate.clone())?,
        _ => return Ok(None),
    };
    Ok((problem.misfit(&finished) <= EXACT).then_some(Candidate {
        stop: "exact",
        ..finished
    }))
}
