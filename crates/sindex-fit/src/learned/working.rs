//! The labels as a problem of weighted least squares for the spline's value η.
//!
//! For counts and outcomes that is the likelihood's quadratic model at the last η, as in a generalised linear model:
//! the targets are η + (y − μ)/μ′ and the weights μ′²/V(μ) = μ′.

use crate::observation::family::Family;
use crate::observation::spline::Outer;
use crate::samples::pooled::Pooled;
use crate::vector::{LEAST_SCALE, entrywise, mean, minus, times, weighted_mean};

/// The quadratic model is taken no farther than this from the η of the mean label, where weights would vanish or explode.
const ETA_REACH: f64 = 15.0;
/// Means are kept this far from the ends of their range, where η is infinite.
const LEAST_MEAN: f64 = 1e-15;

pub(super) struct Working {
    /// With a weighted mean of 0 and a weighted variance of 1.
    pub(super) targets: Vec<f64>,
    /// With a mean of 1.
    pub(super) weights: Vec<f64>,
    /// The variance that the family gives a target of weight 1. The labels may show more, but not less.
    pub(super) least_variance: f64,
    pub(super) outer: Outer,
    /// How many there are, where a row may stand for several.
    pub(super) observations: f64,
    centre: f64,
    unit: f64,
}

impl Working {
    /// Least squares on the labels themselves.
    pub(super) fn of_labels(samples: Pooled) -> Self {
        Self {
            least_variance: 0.0,
            ..Self::new(samples, samples.labels, &samples.weights_or_ones(), Outer::Linear)
        }
    }

    /// At means halfway from each label to the mean label, which needs no fit.
    pub(super) fn first(samples: Pooled, family: Family) -> Self {
        let (outer, mean_label) = (Outer::of(family), samples.mean_label());
        let halfway = samples
            .labels
            .iter()
            .map(|label| eta_of(outer, label.midpoint(mean_label)));
        Self::at(samples, outer, &halfway.collect::<Vec<_>>())
    }

    pub(super) fn at(samples: Pooled, outer: Outer, etas: &[f64]) -> Self {
        let middle = eta_of(outer, samples.mean_label());
        // However large the mean count, a row that counts none must be free to fall below 1.
        let lowest = if outer == Outer::Exp { middle.min(0.0) } else { middle } - ETA_REACH;
        let model = |(row, eta): (usize, &f64)| {
            let eta = eta.max(lowest).min(middle + ETA_REACH);
            let [mean, slope, _] = outer.at(eta);
            (
                eta + (samples.labels[row] - mean) / slope,
                samples.weight_of(row) * slope,
            )
        };
        let (targets, weights): (Vec<f64>, Vec<f64>) = etas.iter().enumerate().map(model).unzip();
        Self::new(samples, &targets, &weights, outer)
    }

    fn new(samples: Pooled, targets: &[f64], weights: &[f64], outer: Outer) -> Self {
        let mean_weight = mean(weights);
        let weights: Vec<f64> = weights.iter().map(|weight| weight / mean_weight).collect();

        let centre = weighted_mean(targets, &weights);
        let deviations = minus(targets, centre);
        let unit = weighted_mean(&entrywise(&deviations, &deviations), &weights)
            .sqrt()
            .max(LEAST_SCALE);
        Self {
            targets: times(&deviations, unit.recip()),
            weights,
            least_variance: (mean_weight * unit * unit).recip().min(f64::MAX),
            outer,
            observations: samples.observations(),
            centre,
            unit,
        }
    }

    /// [`Self::least_variance`] in the units of η.
    pub(super) fn least_eta_variance(&self) -> f64 {
        self.least_variance * self.unit * self.unit
    }

    /// η, from a value in the units of the targets.
    pub(super) fn eta(&self, value: f64) -> f64 {
        self.centre + self.unit * value
    }
}

fn eta_of(outer: Outer, mean: f64) -> f64 {
    match outer {
        Outer::Linear => mean,
        Outer::Exp => mean.max(LEAST_SCALE).ln(),
        Outer::Logistic => (mean.max(LEAST_MEAN) / (1.0 - mean).max(LEAST_MEAN)).ln(),
    }
}
