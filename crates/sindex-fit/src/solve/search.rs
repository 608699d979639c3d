//! Runs a solver from several starts, and keeps the best.

use sindex_model::error_sq;
use sindex_model::vector::dot;

use crate::common::agreement::{AGREEING_DISTANCE, Agreement};
use crate::error::FitError;
use crate::observation::response::Extras;
use crate::problem::candidate::Candidate;
use crate::problem::instance::Problem;
use crate::problem::restarts::{Effort, OnExactFit, Search};
use crate::problem::stop::StopReason;
use crate::solve::solver::Solver;

/// Ending early takes this many starts that agree.
const CONSENSUS: usize = 3;
/// It also takes one in this many of the starts that are allowed.
const ALLOWED_PER_TRIED: usize = 4;

pub(crate) fn best_of_starts(problem: &Problem, solver: Solver, effort: Effort) -> Result<Search, FitError> {
    if problem.x.rank() == 0 {
        return without_a_start(problem);
    }

    // The scaled z at which each start ended.
    let mut ends: Vec<Vec<f64>> = Vec::new();
    let mut best_so_far: Option<Candidate> = None;
    loop {
        let candidate = solver.run(problem, ends.len(), best_so_far.as_ref())?;
        problem.progress.finish_start();
        ends.push(problem.x.scaled.scale_z(&candidate.z));

        let is_final = effort.on_exact_fit == OnExactFit::Stop && problem.is_exact(&candidate);
        let is_global = candidate.stop == StopReason::Converged && problem.is_convex();
        let best = match best_so_far {
            Some(earlier) if !is_final && problem.score(&earlier) <= problem.score(&candidate) => earlier,
            _ => candidate,
        };

        let agreement = agreement_with(problem, &best, &ends);
        if is_final || is_global || is_settled(agreement, effort) || agreement.starts >= effort.most_starts {
            return Ok(Search { best, agreement });
        }
        best_so_far = Some(best);
    }
}

/// For an X of zeros, where every θ is as good as 0.
fn without_a_start(problem: &Problem) -> Result<Search, FitError> {
    Ok(Search {
        best: problem.evaluate(vec![0.0; problem.x.d()], Extras::NONE)?,
        agreement: Agreement { starts: 0, agreeing: 0 },
    })
}

fn agreement_with(problem: &Problem, best: &Candidate, ends: &[Vec<f64>]) -> Agreement {
    let best_z = problem.x.scaled.scale_z(&best.z);
    let most_error_sq = AGREEING_DISTANCE.powi(2) * dot(&best_z, &best_z);
    let up_to_sign = problem.response.is_even();

    let errors_sq = ends.iter().map(|end| error_sq(end, &best_z, up_to_sign));
    Agreement {
        starts: ends.len(),
        agreeing: errors_sq.filter(|&error_sq| error_sq <= most_error_sq).count(),
    }
}

/// Whether more starts are unlikely to find anything better.
fn is_settled(agreement: Agreement, effort: Effort) -> bool {
    let has_tried_enough = ALLOWED_PER_TRIED * agreement.starts >= effort.most_starts;
    has_tried_enough && agreement.has_quorum() && agreement.agreeing >= CONSENSUS
}
