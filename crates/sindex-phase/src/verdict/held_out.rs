//! Rows predicted by fits that never saw them.

use sindex_fit::common::pass::{LEAST_ORDERED_ROWS, Scores, Unseen};

use super::folds::{Enough, Fold, Folds};
use super::mask_blind::Advantages;
use crate::error::PhaseError;
use crate::operator::design::Structure;
use crate::problem::{Candidate, Problem};
use crate::rows::partition::Partition;
use crate::vector::{Complex, modulus, quantile};

/// One fold serves if it is large.
const FOLDS: Enough = Enough { folds: 1, points: 100 };

/// A whole new fit, with its own starts and outliers, and its z.
pub(crate) type Train<'a> = &'a dyn Fn(&Problem) -> Result<(Candidate, Vec<Complex>), PhaseError>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct HeldOut {
    pub(crate) r_squared: f64,
    pub(crate) outcome: Outcome,
    /// The median distance of the new fits from the one that is judged.
    pub(crate) distance: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    Passes,
    TooFewRows,
    NoBetterThanChance,
    /// The predictions are good, and those that know nothing of the masks are better.
    NoBetterWithMasks,
}

/// The held-out rows of all folds.
#[derive(Default)]
struct Predictions {
    rows: Vec<usize>,
    residuals: Vec<f64>,
    moduli: Vec<f64>,
}

/// `z` is that of the `candidate`, whose outliers are not held out, since no fit should predict them. `None` if a fold
/// would leave too few rows.
pub(crate) fn assess(
    problem: &Problem,
    candidate: &Candidate,
    z: &[Complex],
    train: Train,
) -> Result<Option<HeldOut>, PhaseError> {
    let folds = Folds::of_lit_rows(problem, &fitted_rows(problem, candidate), FOLDS);
    if !folds.leave_enough_rows(problem) {
        return Ok(None);
    }

    let mut tally = Tally::new(problem, candidate, z);
    for fold in &folds.folds {
        let weights = &problem.weights_without(&fold.unseen);
        let (refit, z) = train(&Problem { weights, ..*problem })?;
        tally.add(fold, &refit, &z);
    }
    Ok(Some(tally.finish(&folds.units)))
}

pub(crate) fn fitted_rows(problem: &Problem, candidate: &Candidate) -> Vec<usize> {
    let is_fitted = |row: &usize| candidate.outliers.binary_search(row).is_err();
    problem.used_rows().filter(is_fitted).collect()
}

/// What the folds have shown so far about a candidate.
pub(crate) struct Tally<'a> {
    problem: &'a Problem<'a>,
    candidate: &'a Candidate,
    /// On its own rows.
    r_squared: f64,
    predictions: Predictions,
    distances: Vec<f64>,
    advantages: Option<Advantages>,
}

impl<'a> Tally<'a> {
    /// `z` is that of the `candidate`.
    pub(crate) fn new(problem: &'a Problem<'a>, candidate: &'a Candidate, z: &[Complex]) -> Self {
        let (design, fitted) = (problem.design, fitted_rows(problem, candidate));
        Self {
            problem,
            candidate,
            r_squared: problem.r_squared(&fitted, &problem.residuals(&fitted, z, candidate.response)),
            predictions: Predictions::default(),
            distances: Vec::new(),
            advantages: (design.structure == Structure::Masks && design.d() > 1).then(|| Advantages::new(problem)),
        }
    }

    /// `refit` has not seen the fold, and `z` is its own.
    pub(crate) fn add(&mut self, fold: &Fold, refit: &Candidate, z: &[Complex]) {
        let (problem, predictions) = (self.problem, &mut self.predictions);
        self.distances
            .push(problem.distance(&refit.coordinates, &self.candidate.coordinates));

        predictions
            .residuals
            .extend(problem.residuals(&fold.held, z, refit.response));
        predictions.moduli.extend(fold.held.iter().map(|&row| modulus(z[row])));
        predictions.rows.extend(&fold.held);
        if let Some(advantages) = &mut self.advantages {
            let weights = &problem.weights_without(&[&fold.unseen[..], &self.candidate.outliers].concat());
            advantages.add(&Problem { weights, ..*problem }, &fold.held, z, refit.response);
        }
    }

    /// `units` are the sets of rows that were held out whole.
    pub(crate) fn finish(self, units: &Partition) -> HeldOut {
        let (problem, predictions) = (self.problem, &self.predictions);
        let scores = Scores {
            r_squared: self.r_squared,
            held_out_r_squared: problem.r_squared(&predictions.rows, &predictions.residuals),
        };
        let outcome = match predictions.pass(problem, units, scores) {
            false if predictions.rows.len() < LEAST_ORDERED_ROWS => Outcome::TooFewRows,
            false => Outcome::NoBetterThanChance,
            true if self.advantages.as_ref().is_some_and(Advantages::are_lacking) => Outcome::NoBetterWithMasks,
            true => Outcome::Passes,
        };
        HeldOut {
            r_squared: scores.held_out_r_squared,
            outcome,
            distance: quantile(self.distances, 0.5),
        }
    }
}

impl Predictions {
    /// Long rows have large labels under any θ, so the predictions must also pass without their lengths.
    fn pass(&self, problem: &Problem, units: &Partition, scores: Scores) -> bool {
        let readings = problem.readings;
        let signal = |&row: &usize| (readings.labels[row] - readings.guess.offset) / readings.units[row];
        let signals: Vec<f64> = self.rows.iter().map(signal).collect();
        let counts: Vec<f64> = self.rows.iter().map(|&row| problem.pool.observations(row)).collect();
        let groups: Vec<usize> = self.rows.iter().map(|&row| units.of(row)).collect();

        let unseen = Unseen {
            labels: &signals,
            predictions: &self.moduli,
            counts: Some(&counts),
            groups: Some(&groups),
            gains: None,
        };

        // One row that is far longer than the others, and is hit by chance, gives any R².
        let relative = self
            .rows
            .iter()
            .zip(&self.residuals)
            .map(|(&row, residual)| residual / readings.units[row]);
        let without_lengths = Scores {
            held_out_r_squared: problem.r_squared_of(&self.rows, &signals, &relative.collect::<Vec<_>>()),
            ..scores
        };
        let has_only_lengths = problem.design.rank() == 1;
        scores.pass_on(&unseen)
            && (has_only_lengths || without_lengths.pass_on(&unseen) || unseen.is_ordered_beyond_chance())
    }
}
