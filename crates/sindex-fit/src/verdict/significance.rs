//! A test that needs no rows to spare: the restarts must agree, and the fit must beat shuffled labels.

use rayon::prelude::*;
use sindex_model::vector::norm;

use crate::common::agreement::LEAST_AGREEING;
use crate::error::FitError;
use crate::operator::factored::Factored;
use crate::problem::instance::{Goal, Problem};
use crate::problem::restarts::{Effort, Search};
use crate::vector::{centred, mean};
use crate::verdict::reason::{Comparison, Reason};
use crate::verdict::shuffle::Shuffler;

/// By how many standard deviations the log of the residual must lie below that on shuffled labels.
const LEAD_DEVIATIONS: f64 = 4.0;
/// Each shuffle costs as much as the fit, so an X with more entries than this gets fewer.
const SMALL_X_ENTRIES: usize = 100_000;
const SHUFFLES_OF_SMALL_X: usize = 8;
const SHUFFLES_OF_LARGE_X: usize = 3;
/// Each shuffle holds its own d × d matrices, so with more columns than this they take turns.
const MOST_COLUMNS_IN_PARALLEL: usize = 2000;

/// Repeats the search that made the estimate, on any labels and with any effort.
pub(super) type Refit<'a> = &'a (dyn Fn(&Problem, Effort) -> Result<Search, FitError> + Sync);

/// `r_squared` is that of the θ that is reported, which reweighting may have moved from the best of the search.
pub(super) fn assess(problem: &Problem, search: &Search, r_squared: f64, refit: Refit) -> Result<Reason, FitError> {
    let agreement = search.agreement;
    let residual_norm = search.best.residual_norm;

    if agreement.starts < LEAST_AGREEING {
        return Ok(Reason::SingleStart);
    }
    if !agreement.has_quorum() {
        return Ok(Reason::StartsDisagree { agreement, r_squared });
    }

    let shuffled_norms = fit_shuffled_labels(problem, search, refit)?;
    let least_shuffled = shuffled_norms.iter().copied().fold(f64::MAX, f64::min);
    let comparison = Comparison {
        r_squared,
        shuffled_r_squared: problem.samples.r_squared_at(least_shuffled),
    };

    let leads = residual_norm < least_shuffled && residual_norm.ln() < log_norm_to_beat(problem.x, &shuffled_norms);
    if !leads {
        return Ok(Reason::NoBetterThanChance(comparison));
    }
    Ok(Reason::Significant(comparison, agreement))
}

/// The norm of the residuals for each shuffle, with as many starts allowed as `search` took.
fn fit_shuffled_labels(problem: &Problem, search: &Search, refit: Refit) -> Result<Vec<f64>, FitError> {
    let shuffler = Shuffler::new(problem, &search.best);
    let effort = Effort::until_exact(search.agreement.starts);
    let fit_shuffle = |index: usize| {
        let labels = shuffler.labels(index);
        let shuffled = Problem {
            samples: problem.samples.with_labels(&labels),
            goal: Goal::Residual,
            ..*problem
        };
        Ok(refit(&shuffled, effort)?.best.residual_norm)
    };

    let x = problem.x;
    let shuffles = if x.n() * x.d() <= SMALL_X_ENTRIES {
        SHUFFLES_OF_SMALL_X
    } else {
        SHUFFLES_OF_LARGE_X
    };
    if x.d() > MOST_COLUMNS_IN_PARALLEL {
        return (0..shuffles).map(fit_shuffle).collect();
    }
    (0..shuffles).into_par_iter().map(fit_shuffle).collect()
}

/// The log of a norm of residuals that chance would hardly reach.
fn log_norm_to_beat(x: &Factored, shuffled_norms: &[f64]) -> f64 {
    let logs: Vec<f64> = shuffled_norms.iter().map(|norm| norm.ln()).collect();
    let sample_deviation = norm(&centred(&logs)) / (logs.len() as f64 - 1.0).sqrt();

    // A few shuffles can lie close by chance, so their spread is not taken below what theory gives.
    let deviation = sample_deviation.max(chi_squared_deviation(x));
    mean(&logs) - LEAD_DEVIATIONS * deviation
}

/// The standard deviation of log‖r‖, if ‖r‖² is χ² with n − d degrees of freedom. Shuffles keep the labels' own norm,
/// so where d ≪ n only the small part that is fitted varies.
fn chi_squared_deviation(x: &Factored) -> f64 {
    let n = x.n() as f64;
    let d = x.d() as f64;
    let of_fresh_labels = (0.5 / (n - d)).sqrt();
    let share_that_varies = (2.0 * (d / n).sqrt()).min(1.0);
    of_fresh_labels * share_that_varies
}
