//! Starts, until one is exact or two agree.

use super::start;
use crate::error::PhaseError;
use crate::problem::{Candidate, Problem};
use crate::vector::{modulus, quantile};

/// Two starts within this share of Xθ have found the same valley.
const SAME_VALLEY: f64 = 0.05;
/// A robust fit ranks its starts by the residual that this share of all rows lie below.
const TRUSTED_SHARE: f64 = 0.8;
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
    pub(crate) starts: usize,
    /// Those that ended in its valley, itself among them.
    pub(crate) agreeing: usize,
}

pub(crate) fn default_starts(n: usize) -> usize {
    (ROWS_OF_ALL_STARTS / n).clamp(FEWEST_STARTS, MOST_STARTS)
}

pub(crate) fn run(problem: &Problem, most_starts: usize) -> Result<Search, PhaseError> {
    let mut search = Search {
        best: start::run(problem, 0)?,
        starts: 1,
        agreeing: 1,
    };

    let least_starts = ROWS_OF_FIRST_STARTS / problem.design.n();
    let is_settled = |search: &Search| search.best.is_exact() || (search.agreeing > 1 && search.starts >= least_starts);
    while search.starts < most_starts && !is_settled(&search) {
        let candidate = start::run(problem, search.starts)?;
        search.starts += 1;

        let does_agree = problem.distance(&candidate.coordinates, &search.best.coordinates) < SAME_VALLEY;
        if candidate.is_exact() || score(problem, &candidate) < score(problem, &search.best) {
            search.best = candidate;
            search.agreeing = if does_agree { search.agreeing } else { 1 };
        }
        search.agreeing += usize::from(does_agree);
    }
    Ok(search)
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
