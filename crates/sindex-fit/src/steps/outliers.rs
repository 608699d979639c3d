//! Rows that the model cannot explain: finding them all, or the one that ruins a fit.

use sindex_model::vector::norm;

use crate::error::FitError;
use crate::observation::family::{Family, Likelihood};
use crate::operator::moments::Moments;
use crate::problem::instance::EXACT_MISFIT;
use crate::problem::trained::{Train, Trained};
use crate::samples::Samples;
use crate::vector::{ascending_order, gathered, positive_rms, quantile, sorted};
use crate::verdict::held_out::HeldOut;

/// A row is an outlier beyond this many standard deviations of the noise.
const OUTLIER_DEVIATIONS: f64 = 5.0;
/// The most fits from one start. Each leaves out the outliers of the last.
const MOST_ROUNDS: usize = 8;
/// The second start leaves out this share of the rows at each end of the labels, and as many of the longest rows.
const TRIM: f64 = 0.08;

/// The noise's size is read from this quantile of the residuals' sizes, so no more than the rest can be outliers.
const QUANTILE: f64 = 0.8;
/// That quantile, and the median, for a standard normal number.
const NORMAL_QUANTILE: f64 = 1.2816;
const NORMAL_MEDIAN: f64 = 0.6745;
/// Noise may grow with the label, so rows of like prediction are also measured among themselves, in bins.
const LEAST_BIN_ROWS: usize = 25;
const MOST_BINS: usize = 50;

/// A row ruins a fit if it lies this many deviations from the fit of the others,
const RUINOUS_DEVIATIONS: f64 = 10.0;
/// and multiplies their sum of squares by this.
const RUINOUS_FACTOR: f64 = 2.0;

/// A fit to the rows that agree with it.
pub(crate) struct Resistant {
    pub(crate) trained: Trained,
    pub(crate) is_kept: Vec<bool>,
    residuals: Residuals,
}

/// Leaves out the outliers, from two starts: all rows, and those that are in no way extreme.
pub(crate) fn resistant_fit(samples: Samples, family: Family, train: Train) -> Result<Resistant, FitError> {
    let from_all = settle(samples, family, train, vec![true; samples.n()])?;
    let central = central_rows(samples)?;
    if !central.contains(&true) || !central.contains(&false) {
        return Ok(from_all);
    }
    let from_central = settle(samples, family, train, central)?;

    let cap = OUTLIER_DEVIATIONS * from_all.residuals.noise.min(from_central.residuals.noise);
    let is_better = from_central.residuals.capped_norm(cap) < from_all.residuals.capped_norm(cap);
    Ok(if is_better { from_central } else { from_all })
}

fn settle(samples: Samples, family: Family, train: Train, mut is_kept: Vec<bool>) -> Result<Resistant, FitError> {
    let mut rounds = 0;
    loop {
        let trained = train(samples.subset(|row| is_kept[row])?.samples())?;
        let predictions = trained.predictor.apply(samples.x)?.y;
        let residuals = Residuals::new(samples, family, &predictions);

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

fn central_rows(samples: Samples) -> Result<Vec<bool>, FitError> {
    let lengths = Moments::of(samples.x, &vec![1.0; samples.n()])?.row_lengths(samples.x);
    let longest = quantile(&sorted(lengths.clone()), 1.0 - TRIM);
    let ordered = sorted(samples.labels.to_vec());
    let usual = quantile(&ordered, TRIM)..=quantile(&ordered, 1.0 - TRIM);

    let is_central = |(label, length): (&f64, f64)| usual.contains(label) && length <= longest;
    Ok(samples.labels.iter().zip(lengths).map(is_central).collect())
}

/// How far each label is from its prediction.
struct Residuals {
    /// The root of each row's deviance; infinite where the prediction is not a number.
    sizes: Vec<f64>,
    /// Their standard deviation, outliers aside.
    noise: f64,
}

impl Residuals {
    fn new(samples: Samples, family: Family, predictions: &[f64]) -> Self {
        let likelihood = Likelihood::new(family, samples.mean_label(), Likelihood::FINEST);
        let size = |(row, &mean): (usize, &f64)| {
            let deviance = samples.weight_of(row) * likelihood.deviance(samples.labels[row], mean);
            if deviance.is_nan() {
                f64::INFINITY
            } else {
                deviance.abs().sqrt()
            }
        };
        let sizes: Vec<f64> = predictions.iter().enumerate().map(size).collect();

        let least_noise = match family {
            Family::Gaussian => EXACT_MISFIT * Self::typical_label(samples),
            _ => 1.0,
        };
        let noise = (quantile(&sorted(sizes.clone()), QUANTILE) / NORMAL_QUANTILE).max(least_noise);
        Self { sizes, noise }
    }

    /// The weighted size of the labels that are not outliers.
    fn typical_label(samples: Samples) -> f64 {
        let size = |(row, label): (usize, &f64)| samples.weight_of(row).sqrt() * label.abs();
        let sizes = sorted(samples.labels.iter().enumerate().map(size).collect());
        quantile(&sizes, 1.0 - TRIM)
    }

    /// `leverage` is the mean of the rows that were fitted. A row that was not has residuals 1/(1 − that) times theirs.
    fn agreeing_rows(&self, predictions: &[f64], was_fitted: &[bool], leverage: f64) -> Vec<bool> {
        let n = self.sizes.len();
        let mut agrees = vec![true; n];
        if leverage >= 1.0 {
            return agrees;
        }

        let bins = (n / LEAST_BIN_ROWS).clamp(1, MOST_BINS);
        let order = ascending_order(predictions);
        for bin in (0..bins).map(|bin| &order[bin * n / bins..(bin + 1) * n / bins]) {
            let median = quantile(&sorted(gathered(&self.sizes, bin)), 0.5);
            let limit = OUTLIER_DEVIATIONS * self.noise.max(median / NORMAL_MEDIAN);
            for &row in bin {
                let inflation = if was_fitted[row] { 1.0 } else { (1.0 - leverage).recip() };
                agrees[row] = self.sizes[row] <= inflation * limit;
            }
        }
        agrees
    }

    fn capped_norm(&self, cap: f64) -> f64 {
        norm(&self.sizes.iter().map(|size| size.min(cap)).collect::<Vec<_>>())
    }

    /// The norm of all sizes but one.
    fn norm_without(&self, row: usize) -> f64 {
        norm(&self.sizes[..row]).hypot(norm(&self.sizes[row + 1..]))
    }
}

/// The one row without which the others are fitted far better than by `predictions`, if there is one.
pub(crate) fn ruinous_row(
    samples: Samples,
    family: Family,
    predictions: &[f64],
    held_out: &HeldOut,
    train: Train,
) -> Result<Option<usize>, FitError> {
    let Some(suspect) = standing_out(&Residuals::new(samples, family, &held_out.predictions), &held_out.folds) else {
        return Ok(None);
    };

    let trained = train(samples.subset(|row| row != suspect)?.samples())?;
    let without = Residuals::new(samples, family, &trained.predictor.apply(samples.x)?.y);
    let with = Residuals::new(samples, family, predictions);

    let others = (samples.n() - 1) as f64;
    let unseen_deviation = without.norm_without(suspect) * others.sqrt() / (others - trained.unknowns).max(0.0);
    let is_far = without.sizes[suspect] > RUINOUS_DEVIATIONS * unseen_deviation.max(without.noise);
    let does_harm = with.norm_without(suspect) > RUINOUS_FACTOR.sqrt() * without.norm_without(suspect);
    Ok((is_far && does_harm).then_some(suspect))
}

/// The row that is predicted worst against the rest of its fold, which a bad row has not spoiled.
fn standing_out(residuals: &Residuals, folds: &[usize]) -> Option<usize> {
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
