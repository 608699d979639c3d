//! Each row's prediction by a fit that saw no row of its unit.

use rayon::prelude::*;
use sindex_model::Stream;

use crate::error::FitError;
use crate::problem::trained::Train;
use crate::samples::pooled::Pooled;

/// Each fold holds a copy of X and its own d × d matrices, so with more entries than this they take turns.
const MOST_ENTRIES_IN_PARALLEL: usize = 1 << 23;

pub(crate) struct HeldOut {
    pub(crate) predictions: Vec<f64>,
    /// The fold of each row.
    pub(crate) folds: Vec<usize>,
}

impl HeldOut {
    /// For rows whose `rank` is known; none if they are all one unit. Units are dealt in turn to `most_folds` folds.
    pub(crate) fn new(samples: Pooled, rank: usize, most_folds: usize, train: Train) -> Result<Option<Self>, FitError> {
        let (units, unit_of) = samples.numbered_units();
        let folds = most_folds.min(units);
        if folds < 2 {
            return Ok(None);
        }

        let mut fold_of_unit: Vec<usize> = (0..units).map(|unit| unit % folds).collect();
        let deal = |fold_of_unit: &[usize]| unit_of.iter().map(|&unit| fold_of_unit[unit]).collect();
        let (held_out, greatest_rank) = Self::with_folds(samples, deal(&fold_of_unit), folds, train)?;
        let has_units_to_spare = units - units.div_ceil(folds) >= rank;
        if greatest_rank >= rank || !has_units_to_spare {
            return Ok(Some(held_out));
        }

        // Every fold took a direction of X with it, as where five groups follow each other in a cycle.
        Stream::new("folds", &[]).shuffle(&mut fold_of_unit);
        Ok(Some(Self::with_folds(samples, deal(&fold_of_unit), folds, train)?.0))
    }

    /// Also gives the greatest rank that any of the `count` folds was trained on.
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
}
