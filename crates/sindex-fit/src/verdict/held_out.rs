//! Each row's prediction by a fit that never saw it, and whether those predictions beat chance.

use rayon::prelude::*;
use sindex_model::Stream;
use sindex_model::vector::{dot, normalize};

use crate::error::FitError;
use crate::problem::trained::Train;
use crate::samples::Samples;
use crate::vector::centred_ranks;

const FOLDS: usize = 5;
/// Each fold holds a copy of X and its own d × d matrices, so with more entries than this they take turns.
const MOST_ENTRIES_IN_PARALLEL: usize = 1 << 23;

/// With fewer rows, chance orders them well too often.
pub(crate) const LEAST_ROWS: usize = 8;
/// Student's t that the rank correlation of labels and predictions must exceed. Folds share their rows, so under chance
/// it varies more than a normal number does.
const LEAST_T: f64 = 3.5;
/// Predictions with this rank correlation to the rows' gains cannot be told from them.
const SAME_AS_GAINS: f64 = 0.9;

pub(crate) struct HeldOut {
    pub(crate) predictions: Vec<f64>,
    /// The fold of each row.
    pub(crate) folds: Vec<usize>,
}

impl HeldOut {
    /// For two rows or more, whose `rank` is known. They are dealt to the folds in turn.
    pub(crate) fn new(samples: Samples, rank: usize, train: Train) -> Result<Self, FitError> {
        let in_turn: Vec<usize> = (0..samples.n()).map(|row| row % FOLDS).collect();
        let (held_out, greatest_rank) = Self::with_folds(samples, in_turn, train)?;
        let has_rows_to_spare = samples.n() - samples.n().div_ceil(FOLDS) >= rank;
        if greatest_rank >= rank || !has_rows_to_spare {
            return Ok(held_out);
        }

        // Every fold took a direction of X with it, as where five groups follow each other in a cycle.
        let mut folds = held_out.folds;
        Stream::new("folds", &[]).shuffle(&mut folds);
        Ok(Self::with_folds(samples, folds, train)?.0)
    }

    /// Also gives the greatest rank that any fold was trained on.
    fn with_folds(samples: Samples, folds: Vec<usize>, train: Train) -> Result<(Self, usize), FitError> {
        let run_fold = |fold: usize| {
            let trained = train(samples.subset(|row| folds[row] != fold)?.samples())?;
            let unseen = samples.subset(|row| folds[row] == fold)?;
            let predicted = trained.predictor.apply(unseen.samples().x)?.y;
            Ok((unseen.rows, predicted, trained.rank))
        };
        let all = 0..FOLDS.min(samples.n());
        let results: Result<Vec<_>, FitError> = if samples.n() * samples.x.d() <= MOST_ENTRIES_IN_PARALLEL {
            all.into_par_iter().with_max_len(1).map(run_fold).collect()
        } else {
            all.map(run_fold).collect()
        };

        let mut predictions = vec![0.0; samples.n()];
        let mut greatest_rank = 0;
        for (rows, predicted, rank) in results? {
            rows.into_iter()
                .zip(predicted)
                .for_each(|(row, value)| predictions[row] = value);
            greatest_rank = greatest_rank.max(rank);
        }
        Ok((Self { predictions, folds }, greatest_rank))
    }

    /// Whether the predictions order the `labels` far better than chance. A link that grows both ways predicts large
    /// labels for long rows under any θ, so with the rows' `gains` it must do so beyond what those tell.
    pub(crate) fn follows(&self, labels: &[f64], gains: Option<&[f64]>) -> bool {
        let (labels, predictions) = (unit_ranks(labels), unit_ranks(&self.predictions));
        let n = labels.len() as f64;
        let correlation = dot(&labels, &predictions);
        if !is_significant(correlation, n - 2.0) {
            return false;
        }
        let Some(gains) = gains.map(unit_ranks) else {
            return true;
        };

        let (of_labels, of_predictions) = (dot(&gains, &labels), dot(&gains, &predictions));
        let unexplained = ((1.0 - of_labels.powi(2)) * (1.0 - of_predictions.powi(2))).sqrt();
        let partial_correlation = (correlation - of_labels * of_predictions) / unexplained;
        of_predictions.abs() > SAME_AS_GAINS || is_significant(partial_correlation, n - 3.0)
    }
}

/// Products of these are Spearman's correlations. Equal values give zeros.
fn unit_ranks(values: &[f64]) -> Vec<f64> {
    let mut ranks = centred_ranks(values);
    if ranks.iter().any(|&rank| rank != 0.0) {
        normalize(&mut ranks);
    }
    ranks
}

/// Whether t = ρ·√(ν/(1 − ρ²)) exceeds [`LEAST_T`].
fn is_significant(correlation: f64, degrees_of_freedom: f64) -> bool {
    correlation > LEAST_T / (degrees_of_freedom + LEAST_T.powi(2)).sqrt()
}

/// Whether held-out `predictions` order the `labels` far better than chance.
pub fn follows_beyond_chance(labels: &[f64], predictions: &[f64]) -> bool {
    is_significant(
        dot(&unit_ranks(labels), &unit_ranks(predictions)),
        labels.len() as f64 - 2.0,
    )
}
