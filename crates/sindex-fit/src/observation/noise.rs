//! How the noise depends on the signal: its variance is taken to be ∝ (signal + floor)ᵖ.

use sindex_model::vector::norm;

use crate::observation::family::Family;
use crate::vector::{entrywise, mean};

/// Growing noise is believed only if it lowers the deviance by this much, far more than chance would.
const CONVINCING_DEVIANCE: f64 = 30.0;
/// The floors that are tried, as shares of the mean signal.
const FLOORS: [f64; 3] = [0.01, 0.1, 1.0];
/// Labels are low counts if this share of the rows has the least label at a signal above a tenth of the mean.
const MISSED_SHARE: f64 = 0.02;
const CLEAR_SIGNAL: f64 = 0.1;
/// Above this leverage a row's residual says nothing of its noise.
const MOST_LEVERAGE: f64 = 0.99;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NoiseGrowth {
    Constant,
    /// As for photon counts.
    Linear,
    /// As for a fluctuating gain.
    Quadratic,
}

impl NoiseGrowth {
    pub(crate) fn of(family: Family) -> Self {
        match family {
            Family::Poisson => Self::Linear,
            _ => Self::Constant,
        }
    }

    /// p.
    pub(crate) fn power(self) -> u32 {
        match self {
            Self::Constant => 0,
            Self::Linear => 1,
            Self::Quadratic => 2,
        }
    }
}

pub(crate) struct NoiseModel {
    pub(crate) growth: NoiseGrowth,
    /// For each row, a number in proportion to 1 over the noise's standard deviation.
    pub(crate) weights: Vec<f64>,
}

impl NoiseModel {
    /// The growing noise that explains the residuals best, if it does so far better than a constant one.
    pub(crate) fn if_growing(signals: &[f64], residuals: &[f64], labels: &[f64]) -> Option<Self> {
        let constant_deviance = deviance(residuals, &vec![1.0; residuals.len()]);
        let mut deviance_to_beat = constant_deviance - CONVINCING_DEVIANCE;
        let mut best = None;

        // The zeros among low counts can pass for the tiny noise of a fluctuating gain, whose weights would bias θ.
        let growths: &[NoiseGrowth] = if are_low_counts(signals, labels) {
            &[NoiseGrowth::Linear]
        } else {
            &[NoiseGrowth::Linear, NoiseGrowth::Quadratic]
        };
        for &growth in growths {
            for floor in FLOORS {
                let model = Self::new(growth, floor, signals);
                let deviance = deviance(residuals, &model.weights);
                if deviance < deviance_to_beat {
                    deviance_to_beat = deviance;
                    best = Some(model);
                }
            }
        }
        best
    }

    fn new(growth: NoiseGrowth, floor: f64, signals: &[f64]) -> Self {
        let mean_signal = mean(signals);
        let exponent = -0.5 * f64::from(growth.power());
        let weight = |signal: &f64| (signal / mean_signal + floor).powf(exponent) / mean_signal;
        Self {
            growth,
            weights: signals.iter().map(weight).collect(),
        }
    }
}

/// In any units, and over any background.
fn are_low_counts(signals: &[f64], labels: &[f64]) -> bool {
    let (least, clear) = (
        labels.iter().copied().fold(f64::INFINITY, f64::min),
        CLEAR_SIGNAL * mean(signals),
    );
    let is_missed = |&(&signal, &label): &(&f64, &f64)| label == least && signal > clear;
    let missed = signals.iter().zip(labels).filter(is_missed).count();
    missed > 1 && missed as f64 > MISSED_SHARE * labels.len() as f64
}

/// −2·log-likelihood of normal residuals rᵢ with deviations s/wᵢ, at the best s and up to a constant:
/// 2(n·log‖w∘r‖ − Σ log wᵢ).
fn deviance(residuals: &[f64], weights: &[f64]) -> f64 {
    let n = residuals.len() as f64;
    let log_norm = norm(&entrywise(residuals, weights)).ln();
    let log_weights: f64 = weights.iter().map(|weight| weight.ln()).sum();
    2.0 * (n * log_norm - log_weights)
}

/// The variance of each row's noise from its own residual, for a sandwich.
pub(crate) struct RowVariance {
    /// The variance if all rows have the same.
    pub(crate) pooled: f64,
    mean_leverage: f64,
}

impl RowVariance {
    pub(crate) fn new(residuals: &[f64], unknowns: f64) -> Self {
        let n = residuals.len() as f64;
        Self {
            pooled: norm(residuals).powi(2) / (n - unknowns).max(0.0),
            mean_leverage: unknowns / n,
        }
    }

    /// r²(1 − h̄)/(1 − h)². That is unbiased where the leverages h are equal, and errs upwards for a row that stands out.
    pub(crate) fn of_row(&self, residual: f64, leverage: f64) -> f64 {
        if leverage > MOST_LEVERAGE {
            return self.pooled;
        }
        (residual / (1.0 - leverage)).powi(2) * (1.0 - self.mean_leverage)
    }
}
