//! The steps of a fit. Only here do the solvers and the verdict meet.

use crate::error::FitError;
use crate::fit::Fit;
use crate::problem::candidate::Candidate;
use crate::problem::estimate::{Closeness, Estimate};
use crate::problem::instance::{EXACT_MISFIT, Problem};
use crate::problem::restarts::{Agreement, Effort};
use crate::solve::reweight::reweighted;
use crate::solve::search::best_of_starts;
use crate::solve::solver::Solver;
use crate::solve::start::general;
use crate::verdict::hopeless::{find_defect, too_few_rows};
use crate::verdict::judge::{Evidence, Judgement};
use crate::verdict::reason::{Defect, Reason};

/// θ, with a verdict and diagnostics.
pub(crate) fn fit(problem: &Problem, solver: Solver, most_starts: usize) -> Result<Fit, FitError> {
    // Hopeless data still gets a θ to look at, but no effort.
    let defect = find_defect(problem);
    let most_starts = if defect.is_some() { 1 } else { most_starts };

    let search = best_of_starts(problem, solver, Effort::until_exact(most_starts))?;
    let estimate = finish(problem, solver, search.best.clone(), defect)?;

    let evidence = Evidence {
        problem,
        defect,
        estimate: &estimate,
        search: &search,
        most_starts,
        refit: &|problem, effort| best_of_starts(problem, solver, effort),
    };
    let judgement = evidence.judge()?;

    Fit::new(problem, solver, &estimate, judgement)
}

/// For fewer rows than columns: the failure, and the cheapest θ that says anything.
pub(crate) fn give_up(problem: &Problem, solver: Solver, _most_starts: usize) -> Result<Fit, FitError> {
    let candidate = general::best_guess(problem)?;
    let saturation = problem.response.saturation(&candidate.z, candidate.extras);

    let judgement = Judgement {
        reason: Reason::Hopeless(too_few_rows(problem)),
        agreement: Agreement { starts: 1, agreeing: 1 },
        standard_errors: None,
        saturated_rows: saturation.into_iter().filter(|&is_saturated| is_saturated).count(),
    };
    let estimate = Estimate::equally_weighted(problem, candidate, Closeness::Rough);
    Fit::new(problem, solver, &estimate, judgement)
}

/// θ alone.
pub(crate) fn theta(problem: &Problem, solver: Solver, most_starts: usize) -> Result<Vec<f64>, FitError> {
    let search = best_of_starts(problem, solver, Effort::until_exact(most_starts))?;
    Ok(problem.reported_theta(&search.best))
}

/// Turns the best candidate into the estimate. Reweighting only matters when there is noise to weigh.
fn finish(problem: &Problem, solver: Solver, best: Candidate, defect: Option<Defect>) -> Result<Estimate, FitError> {
    let misfit = problem.misfit(&best);
    if misfit <= EXACT_MISFIT {
        return Ok(Estimate::exact(problem, best, misfit));
    }
    if solver.ends_in_least_squares() && defect.is_none() {
        return reweighted(problem, best);
    }
    Ok(Estimate::equally_weighted(problem, best, Closeness::Rough))
}
