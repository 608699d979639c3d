//! How far a label lies from its mean.

use serde::{Deserialize, Serialize};
use sindex_model::vector::{dot, sum};

use super::basis::Basis;
use crate::common::chance::{KNOWN_VARIANCE, NORMAL_QUANTILE, t_quantile};
use crate::observation::family::Family;
use crate::vector::{ascending_order, centred, gathered, mean, quantile, sorted};

/// The noise is measured in up to so many runs of rows with like means, each with at least so many rows.
const MOST_RUNS: usize = 10;
const LEAST_RUN_ROWS: usize = 30;
/// A χ² counts once it is this many of its standard deviations too large.
const CLEAR_DEVIATIONS: f64 = 3.0;
/// From this many rows on, the tails are read off the noise itself, and not taken to be Student's.
const LEAST_TAIL_ROWS: usize = 80;
const TAIL_SHARE: f64 = 0.025;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Scatter {
    law: Law,
    /// Rising means, each with the variance there over what the family gives. It is straight between them.
    dispersions: Vec<(f64, f64)>,
    /// The median precision of the rows that were fitted.
    usual_weight: f64,
    /// Of the dispersions.
    freedom: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Law {
    /// The limits are so many standard deviations from the mean.
    Measurements(f64, f64),
    Counts {
        are_whole: bool,
    },
    Outcomes,
}

impl Scatter {
    pub(super) const NONE: Self = Self {
        law: Law::Measurements(0.0, 0.0),
        dispersions: Vec::new(),
        usual_weight: 1.0,
        freedom: KNOWN_VARIANCE,
    };

    /// From each row's `noises`, of which some may be NaN.
    pub(super) fn new(basis: &Basis, noises: &[f64]) -> Self {
        let samples = basis.samples;
        let mut rows = ascending_order(&basis.fitted.y);
        rows.retain(|&row| noises[row].is_finite());
        let (means, noises) = (gathered(&basis.fitted.y, &rows), gathered(noises, &rows));
        let counts: Vec<f64> = rows.iter().map(|&row| samples.count_of(row)).collect();

        let squares: Vec<f64> = noises.iter().map(|noise| noise * noise).collect();
        let pooled = dot(&squares, &counts) / sum(&counts);
        let is_overdispersed = pooled > 1.0 + CLEAR_DEVIATIONS * spread_of(&squares) / sum(&counts).sqrt();
        let are_outcomes = samples.labels.iter().all(|&label| label == 0.0 || label == 1.0);
        let is_of_family = match basis.family {
            Family::Gaussian => false,
            Family::Poisson => !is_overdispersed,
            Family::Binomial => !is_overdispersed || are_outcomes,
        };

        let precisions = sorted((0..samples.n()).map(|row| samples.precision_of(row)).collect());
        let mut scatter = Self {
            usual_weight: quantile(&precisions, 0.5),
            dispersions: vec![(0.0, 1.0)],
            ..Self::NONE
        };
        if !is_of_family {
            scatter.dispersions = dispersions(&means, &noises).unwrap_or(vec![(0.0, pooled)]);
            // A ridge may leave few rows to spare, but its held-out rows measure its whole error.
            let least = basis.strength.map_or(1.0, |_| samples.observations() / 2.0);
            scatter.freedom = (samples.observations() - basis.trained.unknowns).max(least);
        }

        let is_whole = |row: usize| {
            let count = samples.labels[row] * samples.precision_of(row);
            (count - count.round()).abs() <= 1e-9 * count
        };
        scatter.law = match basis.family {
            Family::Gaussian => scatter.tails(&means, &noises),
            Family::Poisson => Law::Counts {
                are_whole: (0..samples.n()).all(is_whole),
            },
            Family::Binomial => Law::Outcomes,
        };
        scatter
    }

    fn tails(&self, means: &[f64], noises: &[f64]) -> Law {
        if noises.len() < LEAST_TAIL_ROWS {
            let deviations = t_quantile(self.freedom);
            return Law::Measurements(-deviations, deviations);
        }
        let standard = |(&mean, noise): (&f64, &f64)| noise / self.dispersion(mean).sqrt().max(f64::MIN_POSITIVE);
        let ordered = sorted(means.iter().zip(noises).map(standard).collect());

        // A new draw lies below the k-th of n with the chance k/(n + 1).
        let place = TAIL_SHARE * (ordered.len() + 1) as f64 - 1.0;
        let between = |outer: f64, inner: f64| outer + place.fract() * (inner - outer);
        let (low, high) = (place as usize, ordered.len() - 1 - place as usize);
        Law::Measurements(
            between(ordered[low], ordered[low + 1]),
            between(ordered[high], ordered[high - 1]),
        )
    }

    pub(super) fn is_uneven(&self) -> bool {
        self.dispersions.len() > 1
    }

    pub(super) fn is_finite(&self) -> bool {
        self.dispersions
            .iter()
            .all(|(mean, dispersion)| (mean + dispersion).is_finite())
    }

    /// Those of the covariance, if it has its own.
    pub(super) fn freedom_of_mean(&self, own: Option<f64>) -> f64 {
        own.unwrap_or(self.freedom)
    }

    pub(super) fn dispersion(&self, mean: f64) -> f64 {
        let next = self.dispersions.partition_point(|(at, _)| *at < mean);
        match (self.dispersions[..next].last(), self.dispersions.get(next)) {
            (Some(&(left, below)), Some(&(right, above))) => below + (above - below) * (mean - left) / (right - left),
            (Some(&(_, nearest)), None) | (None, Some(&(_, nearest))) => nearest,
            (None, None) => 0.0,
        }
    }

    /// The limits of a new label whose `mean` has this standard `error`. An outcome has none but 0 and 1.
    pub(super) fn around(&self, mean: f64, error: f64, exposure: Option<f64>) -> Option<(f64, f64)> {
        let weight = exposure.unwrap_or(self.usual_weight);
        let (low, high) = match self.law {
            Law::Outcomes => return None,
            Law::Measurements(below, above) => {
                let deviation = (self.dispersion(mean) / weight + error * error).sqrt();
                (weight * (mean + below * deviation), weight * (mean + above * deviation))
            }
            Law::Counts { are_whole } => {
                let count = weight * mean.max(0.0);
                let (low, high) = count_limits(count, self.dispersion(mean) * count + (weight * error).powi(2));
                if are_whole {
                    (low.ceil().min(count.floor()), high.floor().max(0.0))
                } else {
                    (low, high)
                }
            }
        };
        let unit = if exposure.is_some() { 1.0 } else { weight };
        Some((low / unit, high / unit))
    }
}

/// Of a negative binomial count, by Wilson and Hilferty's cube with its skewness. Rounded inwards, they hold 95% on average.
fn count_limits(mean: f64, variance: f64) -> (f64, f64) {
    if mean <= 0.0 {
        return (0.0, 0.0);
    }
    let deviation = variance.sqrt();
    let skewness = (2.0 * variance / mean - 1.0) / deviation;
    let limit = |normal: f64| {
        let root = (1.0 - skewness * skewness / 36.0 + normal * skewness / 6.0).max(0.0);
        (mean + 2.0 * deviation / skewness * (root.powi(3) - 1.0)).max(0.0)
    };
    (limit(-NORMAL_QUANTILE), limit(NORMAL_QUANTILE))
}

/// The variance in runs of rows with rising `means`, if the sizes of their `noises` clearly differ.
fn dispersions(means: &[f64], noises: &[f64]) -> Option<Vec<(f64, f64)>> {
    let runs = (noises.len() / LEAST_RUN_ROWS).min(MOST_RUNS);
    if runs < 2 {
        return None;
    }
    let length = noises.len().div_ceil(runs);
    let sizes: Vec<f64> = noises.iter().map(|noise| noise.abs()).collect();
    let (usual, spread) = (mean(&sizes), spread_of(&sizes));

    let excess = |run: &[f64]| run.len() as f64 * ((mean(run) - usual) / spread).powi(2);
    let (chi_squared, freedom) = (sizes.chunks(length).map(excess).sum::<f64>(), runs as f64 - 1.0);
    if chi_squared.is_nan() || chi_squared < freedom + CLEAR_DEVIATIONS * (2.0 * freedom).sqrt() {
        return None;
    }

    // Mean sizes are steadier than mean squares, and all runs together give the ratio of the two.
    let shapes = sizes
        .chunks(length)
        .map(|run| dot(run, run) / mean(run).powi(2).max(f64::MIN_POSITIVE));
    let shape = shapes.sum::<f64>() / sizes.len() as f64;
    let knots = means.chunks(length).zip(sizes.chunks(length));
    Some(
        knots
            .map(|(means, sizes)| (mean(means), shape * mean(sizes).powi(2)))
            .collect(),
    )
}

fn spread_of(values: &[f64]) -> f64 {
    crate::vector::rms(&centred(values))
}
