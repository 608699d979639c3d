//! Each row's prediction by a fit that saw no row of its unit.

use rayon::prelude::*;
use sindex_model::Stream;

use crate::error::FitError;
use crate::problem::trained::Train;
use crate::samples::pooled::Pooled;
use crate::samples::pooling::FOLDS;

/// Each fold holds a copy of X and its own d × d matrices, so with more entries than this they take turns.
const MOST_ENTRIES_IN_PARALLEL: usize = 1 << 23;

/// Phase retrieval fails abruptly for lack of rows, so a small fold takes only one in this many of those to spare.
const SPARE_UNITS_PER_HELD: usize = 6;
/// Small folds are fitted until this many units have been held out.
const ENOUGH_UNITS: usize = 40;

/// How many parts the units are dealt to, and how many of those are held out in their turn.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Folds {
    parts: usize,
    held: usize,
}

impl Folds {
    pub(crate) const USUAL: Self = Self {
        parts: FOLDS,
        held: FOLDS,
    };

    /// For `n` rows of which few can be spared.
    pub(crate) fn small(n: usize, rank: usize) -> Self {
        let size = (n.saturating_sub(rank) / SPARE_UNITS_PER_HELD).max(1);
        Self {
            parts: n.div_ceil(size).max(FOLDS),
            held: ENOUGH_UNITS.div_ceil(size).max(FOLDS),
        }
    }
}

pub(crate) struct HeldOut {
    /// NaN for a row that was not held out, and infinite where a fit gave no number.
    pub(crate) predictions: Vec<f64>,
    /// The fold of each row.
    pub(crate) folds: Vec<usize>,
}

impl HeldOut {
    /// For rows whose `rank` is known; none if they are all one unit. Units are dealt to the folds in turn.
    pub(crate) fn new(samples: Pooled, rank: usize, folds: Folds, train: Train) -> Result<Option<Self>, FitError> {
        let (units, unit_of) = samples.numbered_units();
        let parts = folds.parts.min(units);
        if parts < 2 {
            return Ok(None);
        }

        let held = folds.held.min(parts);
        let mut fold_of_unit: Vec<usize> = (0..units).map(|unit| unit % parts).collect();
        let deal = |fold_of_unit: &[usize]| unit_of.iter().map(|&unit| fold_of_unit[unit]).collect();
        let (held_out, greatest_rank) = Self::with_folds(samples, deal(&fold_of_unit), held, train)?;
        let has_units_to_spare = units - units.div_ceil(parts) >= rank;
        if greatest_rank >= rank || !has_units_to_spare {
            return Ok(Some(held_out));
        }

        // Every fold took a direction of X with it, as where five groups follow each other in a cycle.
        Stream::new("folds", &[]).shuffle(&mut fold_of_unit);
        Ok(Some(Self::with_folds(samples, deal(&fold_of_unit), held, train)?.0))
    }

    /// Whether every row has a prediction.
    pub(crate) fn is_whole(&self) -> bool {
        !self.predictions.iter().any(|prediction| prediction.is_nan())
    }

    /// Holds out the first `count` folds. Also gives the greatest rank that any was trained on.
    fn with_folds(samples: Pooled, folds: Vec<usize>, count: usize, train: Train) -> Result<(Self, usize), FitError> {
        let run_fold = |fold: usize| {
            let trained = train(samples.subset(|row| folds[row] != fold)?.samples())?;
            let unseen = samples.subset(|row| folds[row] == fold)?;
            let predicted = trained.predictor.apply(unseen.samples().x)?.y;
            Ok((unseen.rows, predicted, trained.rank))
        };
        let results: Result<Vec<_>, FitError> = if samples.n() * samples.x.d() <= MOST_ENTRIES_IN_PARALLEL {
            (0..count).into_par_iter().with_max_len(1).map(run_fold).collect()
        } else {
            (0..count).map(run_fold).collect()
        };

        let mut predictions = vec![f64::NAN; samples.n()];
        let mut greatest_rank = 0;
        for (rows, predicted, rank) in results? {
            rows.into_iter()
                .zip(predicted)
                .for_each(|(row, value)| predictions[row] = if value.is_nan() { f64::INFINITY } else { value });
            greatest_rank = greatest_rank.max(rank);
        }
        Ok((Self { predictions, folds }, greatest_rank))
    }
}
