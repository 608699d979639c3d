//! Starts, until one is exact or enough agree.

use sindex_fit::common::agreement::{AGREEING_DISTANCE, Agreement};
use sindex_fit::common::outliers::TRUSTED_SHARE;

use super::start;
use crate::error::PhaseError;
use crate::problem::{Candidate, Problem};
use crate::vector::{modulus, quantile};

/// By default the starts may have this many rows in all, within these bounds on their number.
const ROWS_OF_ALL_STARTS: usize = 12_000;
const FEWEST_STARTS: usize = 6;
const MOST_STARTS: usize = 24;

/// A small X has few valleys, and two starts may agree on a wrong one. So starts of this many rows in all are made anyway.
const ROWS_OF_FIRST_STARTS: usize = 1000;

/// The best of the starts.
#[derive(Debug, Clone)]
pub(crate) struct Search {
    pub(crate) best: Candidate,
    pub(crate) agreement: Agreement,
}

pub(crate) fn default_starts(n: usize) -> usize {
    (ROWS_OF_ALL_STARTS / n).clamp(FEWEST_STARTS, MOST_STARTS)
}

pub(crate) fn run(problem: &Problem, most_starts: usize) -> Result<Search, PhaseError> {
    let mut best = start::run(problem, 0)?;
    let mut agreement = Agreement { starts: 1, agreeing: 1 };

    let least_starts = ROWS_OF_FIRST_STARTS / problem.design.n();
    let is_settled = |agreement: Agreement| agreement.has_quorum() && agreement.starts >= least_starts;
    while agreement.starts < most_starts && !best.is_exact() && !is_settled(agreement) {
        let candidate = start::run(problem, agreement.starts)?;
        agreement.starts += 1;

        let does_agree = problem.distance(&candidate.coordinates, &best.coordinates) <= AGREEING_DISTANCE;
        if candidate.is_exact() || score(problem, &candidate) < score(problem, &best) {
            best = candidate;
            agreement.agreeing = if does_agree { agreement.agreeing } else { 1 };
        }
        agreement.agreeing += usize::from(does_agree);
    }
    Ok(Search { best, agreement })
}

/// Lower is better. A start must not win by leaving more rows out.
fn score(problem: &Problem, candidate: &Candidate) -> f64 {
    if !problem.readings.model.is_robust {
        return candidate.misfit;
    }

    let z = problem.products().image(&candidate.coordinates);
    let amplitudes = problem.amplitudes(candidate.response);
    let error = |row: usize| (modulus(z[row]) - amplitudes.allowed(row, modulus(z[row]))).abs();
    quantile(problem.used_rows().map(error).collect(), TRUSTED_SHARE)
}
