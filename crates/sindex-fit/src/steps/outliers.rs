//! Rows that the model cannot explain: finding them all, or the one that ruins a fit.
//!
//! The search starts once from all rows and once without the most extreme ones, and keeps the closer fit. The noise is
//! measured by quantiles, among all rows and among those of like prediction, so it may grow with the label.

use sindex_model::vector::norm;

use crate::common::exactness::EXACT_MISFIT;
use crate::common::outliers::{Distances, OUTLIER_DEVIATIONS};
use crate::error::FitError;
use crate::observation::family::{Family, Likelihood};
use crate::operator::moments::Moments;
use crate::problem::trained::{Train, Trained};
use crate::samples::pooled::Pooled;
use crate::vector::{ascending_order, gathered, positive_rms, quantile, sorted};
use crate::verdict::held_out::HeldOut;

/// The most fits from one start. Each leaves out the outliers of the last.
const MOST_ROUNDS: usize = 8;
/// The second start leaves out this share of the rows at each end of the labels, and as many of the longest rows.
const TRIM: f64 = 0.08;

/// A row ruins a fit if it lies this many deviations from the fit of the others,
const RUINOUS_DEVIATIONS: f64 = 10.0;
/// and multiplies their sum of squares by this.
const RUINOUS_FACTOR: f64 = 2.0;
/// A fit raises the others' sum of squares by no more than the row's own square. So a row whose distance is below this
/// share of the norm of theirs is far from ruinous, and needs no fit without it.
const HARMLESS_SHARE: f64 = 0.1;

/// A fit to the rows that agree with it.
pub(crate) struct Resistant {
    pub(crate) trained: Trained,
    pub(crate) is_kept: Vec<bool>,
    residuals: Distances,
}

/// Leaves out the outliers, from two starts: all rows, and those that are in no way extreme.
pub(crate) fn resistant_fit(samples: Pooled, family: Family, train: Train) -> Result<Resistant, FitError> {
    let from_all = settle(samples, family, train, vec![true; samples.n()])?;
    let central = central_rows(samples)?;
    if !central.contains(&true) || !central.contains(&false) {
        return Ok(from_all);
    }
    let from_central = settle(samples, family, train, central)?;

    let cap = OUTLIER_DEVIATIONS * from_all.residuals.noise.min(from_central.residuals.noise);
    let is_better = capped_norm(&from_central.residuals, cap) < capped_norm(&from_all.residuals, cap);
    Ok(if is_better { from_central } else { from_all })
}

fn settle(samples: Pooled, family: Family, train: Train, mut is_kept: Vec<bool>) -> Result<Resistant, FitError> {
    let mut rounds = 0;
    loop {
        let trained = train(samples.subset(|row| is_kept[row])?.samples())?;
        let predictions = trained.predictor.apply(samples.x)?.y;
        let residuals = distances(samples, family, &predictions);

        let leverage = trained.unknowns / is_kept.iter().filter(|&&is_kept| is_kept).count() as f64;
        let agreeing = residuals.agreeing_rows(&predictions, &is_kept, leverage);
        rounds += 1;
        if agreeing == is_kept || rounds == MOST_ROUNDS {
            return Ok(Resistant {
                trained,
                is_kept,
                residuals,
            });
        }
        is_kept = agreeing;
    }
}

fn central_rows(samples: Pooled) -> Result<Vec<bool>, FitError> {
    let lengths = Moments::of(samples.x, &vec![1.0; samples.n()])?.row_lengths(samples.x);
    let longest = quantile(&sorted(lengths.clone()), 1.0 - TRIM);
    let ordered = sorted(samples.labels.to_vec());
    let usual = quantile(&ordered, TRIM)..=quantile(&ordered, 1.0 - TRIM);

    let is_central = |(label, length): (&f64, f64)| usual.contains(label) && length <= longest;
    Ok(samples.labels.iter().zip(lengths).map(is_central).collect())
}

/// The root of the deviance of one of each row's observations; infinite where the prediction is not a number.
pub(super) fn distances(samples: Pooled, family: Family, predictions: &[f64]) -> Distances {
    let likelihood = Likelihood::new(family, samples.mean_label(), Likelihood::FINEST);
    let size = |(row, &mean): (usize, &f64)| {
        let deviance = samples.precision_of(row) * likelihood.deviance(samples.labels[row], mean);
        if deviance.is_nan() {
            f64::INFINITY
        } else {
            deviance.abs().sqrt()
        }
    };

    let least_noise = match family {
        Family::Gaussian => EXACT_MISFIT * usual_spread(samples),
        _ => 1.0,
    };
    Distances::new(predictions.iter().enumerate().map(size).collect(), least_noise)
}

/// What the labels that are not outliers vary by, at the usual precision.
fn usual_spread(samples: Pooled) -> f64 {
    let labels = sorted(samples.labels.to_vec());
    let precisions = sorted((0..samples.n()).map(|row| samples.precision_of(row)).collect());
    (quantile(&labels, 1.0 - TRIM) - quantile(&labels, TRIM)) * quantile(&precisions, 1.0 - TRIM).sqrt()
}

fn capped_norm(distances: &Distances, cap: f64) -> f64 {
    norm(&distances.sizes.iter().map(|size| size.min(cap)).collect::<Vec<_>>())
}

/// The norm of all sizes but one.
fn norm_without(distances: &Distances, row: usize) -> f64 {
    norm(&distances.sizes[..row]).hypot(norm(&distances.sizes[row + 1..]))
}

/// The one row without which the others are fitted far better than by `predictions`, if there is one.
pub(crate) fn ruinous_row(
    samples: Pooled,
    family: Family,
    predictions: &[f64],
    held_out: &HeldOut,
    train: Train,
) -> Result<Option<usize>, FitError> {
    let unseen = distances(samples, family, &held_out.predictions);
    let Some(suspect) = standing_out(&unseen, &held_out.folds) else {
        return Ok(None);
    };
    let with = distances(samples, family, predictions);
    let own_size = unseen.sizes[suspect] * samples.repeats()[suspect].sqrt();
    if own_size < HARMLESS_SHARE * norm_without(&with, suspect) {
        return Ok(None);
    }

    let trained = train(samples.subset(|row| row != suspect)?.samples())?;
    let without = distances(samples, family, &trained.predictor.apply(samples.x)?.y);

    let others = (samples.n() - 1) as f64;
    let unseen_deviation = norm_without(&without, suspect) * others.sqrt() / (others - trained.unknowns).max(0.0);
    let is_far = without.sizes[suspect] > RUINOUS_DEVIATIONS * unseen_deviation.max(without.noise);
    let does_harm = norm_without(&with, suspect) > RUINOUS_FACTOR.sqrt() * norm_without(&without, suspect);
    Ok((is_far && does_harm).then_some(suspect))
}

/// The row that is predicted worst against the rest of its fold, which a bad row has not spoiled.
fn standing_out(residuals: &Distances, folds: &[usize]) -> Option<usize> {
    let worst_of = |fold: usize| {
        let rows: Vec<usize> = (0..folds.len()).filter(|&row| folds[row] == fold).collect();
        let sizes = gathered(&residuals.sizes, &rows);
        let mut order = ascending_order(&sizes);
        let worst = order.pop().filter(|_| !order.is_empty())?;
        Some((rows[worst], sizes[worst] / positive_rms(&gathered(&sizes, &order))))
    };

    let (row, ratio) = (0..=*folds.iter().max()?)
        .filter_map(worst_of)
        .max_by(|a, b| a.1.total_cmp(&b.1))?;
    (ratio > OUTLIER_DEVIATIONS).then_some(row)
}
