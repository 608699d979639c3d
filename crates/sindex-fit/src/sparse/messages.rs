//! What the labels, and what the prior, add to a normal belief. Each learns its own parameter by
//! expectation-maximisation: the labels their noise, and the prior its density.

use sindex_model::vector::{axpy, dot, norm};

use crate::common::bessel::mean_cosine_of_phase;
use crate::vector::{LEAST_SCALE, times};

/// A floor for variances, which are divided by.
const LEAST_VARIANCE: f64 = 1e-16;
/// A floor for the precision of a reply. An estimator can widen a belief, which would make it negative.
const LEAST_PRECISION: f64 = 1e-3;
/// The density is learned between half an entry and this.
const MOST_DENSITY: f64 = 0.99;

/// What a label says about its row's z.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reading {
    /// z itself, which is real, up to noise.
    Value(f64),
    /// |z|, up to noise.
    Size(f64),
    /// A lower bound of |z|.
    AtLeast(f64),
}

impl Reading {
    pub(super) fn number(self) -> f64 {
        match self {
            Self::Value(number) | Self::Size(number) | Self::AtLeast(number) => number,
        }
    }

    pub(super) fn times(self, factor: f64) -> Self {
        match self {
            Self::Value(value) => Self::Value(factor * value),
            Self::Size(size) => Self::Size(factor * size),
            Self::AtLeast(bound) => Self::AtLeast(factor * bound),
        }
    }

    /// By how much `z` misses it.
    pub(super) fn residual(self, z: &[f64]) -> f64 {
        match self {
            Self::Value(value) => z[0] - value,
            Self::Size(size) => norm(z) - size,
            Self::AtLeast(bound) => (norm(z) - bound).min(0.0),
        }
    }
}

/// A normal belief: a field (mean × precision) for each part, and one precision for all.
#[derive(Clone)]
pub(super) struct Belief {
    pub(super) fields: Vec<f64>,
    pub(super) precision: f64,
}

impl Belief {
    pub(super) fn about(means: &[f64], precision: f64) -> Self {
        Self {
            fields: times(means, precision),
            precision,
        }
    }

    /// What must be added to this belief to give an estimate with these `means` and this `variance`.
    pub(super) fn lacks_for(&self, means: &[f64], variance: f64) -> Self {
        let precision = (variance.max(LEAST_VARIANCE).recip() - self.precision).max(LEAST_PRECISION);
        let mut fields = times(means, precision + self.precision);
        axpy(-1.0, &self.fields, &mut fields);
        Self { fields, precision }
    }

    /// Goes this `share` of the way to `target`.
    pub(super) fn approach(&mut self, target: &Self, share: f64) {
        self.precision += share * (target.precision - self.precision);
        for (field, target) in self.fields.iter_mut().zip(&target.fields) {
            *field += share * (target - *field);
        }
    }
}

/// The labels, each of which is a z with normal noise, seen whole or without its sign or phase.
pub(super) struct Labels<'a> {
    pub(super) readings: &'a [Reading],
    pub(super) parts: usize,
    /// The variance of each part of the noise.
    pub(super) noise: f64,
}

impl Labels<'_> {
    pub(super) fn reply(&mut self, belief: &Belief) -> Belief {
        let (parts, spread) = (self.parts as f64, belief.precision.recip());
        let mut means = times(&belief.fields, spread);
        let (mut variances, mut noises, mut noisy_rows) = (0.0, 0.0, 0.0);

        for (mean, &reading) in means.chunks_mut(self.parts).zip(self.readings) {
            let length = norm(mean).max(LEAST_SCALE);
            let (size, noise) = match reading {
                Reading::AtLeast(bound) if length >= bound => {
                    variances += spread;
                    continue;
                }
                // It lies beyond the bound by about the belief's width.
                Reading::AtLeast(bound) => (bound, spread),
                Reading::Size(size) => (size, self.noise),
                Reading::Value(value) => (value * mean[0].signum(), self.noise),
            };
            let cosine = match reading {
                Reading::Value(_) => 1.0,
                _ if self.parts == 1 => (size * length / (spread + noise)).tanh(),
                _ => mean_cosine_of_phase(size * length / (spread + noise)),
            };
            let trust = spread / (spread + noise);
            let of_angle = size * size * (1.0 - cosine * cosine).max(0.0) / parts;
            variances += trust * noise + trust * trust * of_angle;

            let gap = size * cosine - length;
            if !matches!(reading, Reading::AtLeast(_)) {
                noises += trust * noise + (1.0 - trust).powi(2) * (gap * gap / parts + of_angle);
                noisy_rows += 1.0;
            }
            match reading {
                Reading::Value(value) => mean[0] += trust * (value - mean[0]),
                _ => mean.iter_mut().for_each(|part| *part *= 1.0 + trust * gap / length),
            }
        }

        self.noise = (noises / f64::max(noisy_rows, 1.0)).max(LEAST_VARIANCE);
        belief.lacks_for(&means, variances / self.readings.len() as f64)
    }
}

/// An entry is 0, or with the chance `density` normal. Its parts have the mean square 1.
pub(super) struct Prior {
    pub(super) density: f64,
    pub(super) parts: usize,
    /// An entry that is known to be 0.
    pub(super) forbidden: Option<usize>,
}

/// θ, given a belief and the prior.
#[derive(Default)]
pub(super) struct Estimate {
    pub(super) means: Vec<f64>,
    pub(super) variance: f64,
    /// For each entry, that it is not 0.
    pub(super) chances: Vec<f64>,
}

impl Prior {
    pub(super) fn estimate(&self, belief: &Belief) -> Estimate {
        let parts = self.parts as f64;
        let spread = (belief.precision + self.density).recip();
        let base_odds = (self.density / (1.0 - self.density)).ln() + parts / 2.0 * (spread * self.density).ln();

        let mut estimate = Estimate::default();
        for (entry, fields) in belief.fields.chunks(self.parts).enumerate() {
            let evidence = spread * dot(fields, fields);
            let chance = (1.0 + (-base_odds - evidence / 2.0).exp()).recip();
            let chance = if self.forbidden == Some(entry) { 0.0 } else { chance };

            estimate
                .means
                .extend(fields.iter().map(|field| chance * spread * field));
            estimate.variance += chance * spread * (1.0 + (1.0 - chance) * evidence / parts);
            estimate.chances.push(chance);
        }
        estimate.variance /= estimate.chances.len() as f64;
        estimate
    }

    pub(super) fn learn(&mut self, estimate: &Estimate) {
        let nonzeros = estimate.chances.iter().sum::<f64>().max(0.5);
        self.density = (nonzeros / estimate.chances.len() as f64).min(MOST_DENSITY);
    }
}
