//! Rows predicted by fits that never saw them.

use sindex_fit::common::pass::{Scores, Unseen};
use sindex_model::Stream;

use crate::error::PhaseError;
use crate::problem::{Candidate, Problem};
use crate::vector::modulus;

/// With fewer rows, chance orders them well too often.
const LEAST_ROWS: usize = 8;
/// Phase retrieval fails abruptly for lack of rows, so a fold takes only one in this many of those to spare.
const SPARE_ROWS_PER_HELD: usize = 6;
/// More rows would not tell more.
const LARGEST_FOLD: usize = 4096;
/// Folds are fitted until this many rows have been held out, or there have been this many folds.
const ENOUGH_ROWS: usize = 100;
const MOST_FOLDS: usize = 8;

/// A whole new fit, with its own starts and outliers.
pub(crate) type Train<'a> = &'a dyn Fn(&Problem) -> Result<Candidate, PhaseError>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct HeldOut {
    pub(crate) r_squared: f64,
    /// Whether the predictions explain some variance, and order the labels far better than chance.
    pub(crate) passes: bool,
}

/// The rows in `outliers` are not held out, since no fit should predict them. `None` if there are too few rows.
pub(crate) fn assess(problem: &Problem, outliers: &[usize], train: Train) -> Result<Option<HeldOut>, PhaseError> {
    let readings = problem.readings;
    let mut rows: Vec<usize> = problem
        .used_rows()
        .filter(|row| outliers.binary_search(row).is_err())
        .collect();
    Stream::new("phase folds", &[problem.seed]).shuffle(&mut rows);

    let spare = rows.len().saturating_sub(problem.design.unknowns());
    let fold_rows = (spare / SPARE_ROWS_PER_HELD).clamp(1, LARGEST_FOLD);
    rows.truncate(fold_rows * ENOUGH_ROWS.div_ceil(fold_rows).min(MOST_FOLDS));
    if rows.len() < LEAST_ROWS {
        return Ok(None);
    }

    let (mut residuals, mut moduli, mut signals) = (Vec::new(), Vec::new(), Vec::new());
    for fold in rows.chunks(fold_rows) {
        let weights = &problem.weights_without(fold);
        let candidate = train(&Problem { weights, ..*problem })?;
        let z = problem.products().image(&candidate.coordinates);

        for &row in fold {
            residuals.push(readings.residual(row, modulus(z[row]), candidate.response));
            // Long rows have large labels under any θ, so the order is judged without their lengths.
            moduli.push(modulus(z[row]));
            signals.push((readings.labels[row] - readings.guess.offset) / readings.units[row]);
        }
    }

    let r_squared = problem.r_squared(&rows, &residuals);
    let scores = Scores {
        r_squared,
        held_out_r_squared: r_squared,
    };
    let unseen = Unseen {
        labels: &signals,
        predictions: &moduli,
        counts: None,
        groups: None,
        gains: None,
    };
    Ok(Some(HeldOut {
        r_squared,
        passes: scores.pass_on(&unseen),
    }))
}
