//! How the noise depends on the signal: its variance is taken to be ∝ (signal + floor)ᵖ.

use sindex_model::vector::{dot, norm, sum};

use crate::vector::mean;

/// Growing noise is believed only if it lowers the deviance by this much, far more than chance would.
const CONVINCING_DEVIANCE: f64 = 30.0;
/// The floors that are tried, as shares of the mean signal.
const FLOORS: [f64; 3] = [0.01, 0.1, 1.0];
/// Labels are low counts if this share of the rows has the least label at a signal above a tenth of the mean.
const MISSED_SHARE: f64 = 0.02;
const CLEAR_SIGNAL: f64 = 0.1;

/// The power p.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoiseGrowth {
    /// All rows are as noisy.
    Constant,
    /// As for photon counts.
    Linear,
    /// As for a fluctuating gain.
    Quadratic,
}

impl NoiseGrowth {
    /// p as a number.
    pub fn power(self) -> u32 {
        match self {
            Self::Constant => 0,
            Self::Linear => 1,
            Self::Quadratic => 2,
        }
    }
}

/// What a fit makes of each row.
#[derive(Debug, Clone, Copy)]
pub struct Residuals<'a> {
    /// The prediction less any background.
    pub signals: &'a [f64],
    /// The prediction less the label.
    pub residuals: &'a [f64],
    /// The label.
    pub labels: &'a [f64],
    /// How many times the row was seen.
    pub counts: &'a [f64],
}

/// A growth with its floor.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NoiseLaw {
    /// The power of the signal.
    pub growth: NoiseGrowth,
    floor: f64,
}

impl NoiseLaw {
    /// The same noise in every row.
    pub const CONSTANT: Self = Self {
        growth: NoiseGrowth::Constant,
        floor: 1.0,
    };

    /// The growing noise that explains the residuals best, if it does so far better than a constant one. A fit hides
    /// the noise of the rows that it weighs most, so each law is given the one of `fits` that suits it best.
    pub fn likeliest(fits: &[Residuals]) -> Self {
        let deviance = |law: Self| fits.iter().map(|fit| law.deviance(fit)).fold(f64::INFINITY, f64::min);

        // The zeros among low counts can pass for the tiny noise of a fluctuating gain, whose weights would bias θ.
        let growths: &[NoiseGrowth] = if fits.iter().any(are_low_counts) {
            &[NoiseGrowth::Linear]
        } else {
            &[NoiseGrowth::Linear, NoiseGrowth::Quadratic]
        };
        let laws = growths
            .iter()
            .flat_map(|&growth| FLOORS.map(|floor| Self { growth, floor }));

        let to_beat = deviance(Self::CONSTANT) - CONVINCING_DEVIANCE;
        let convincing = laws
            .map(|law| (law, deviance(law)))
            .filter(|&(_, found)| found < to_beat);
        convincing
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(Self::CONSTANT, |(law, _)| law)
    }

    /// For each row, a number near 1 that is in proportion to 1 over the noise's standard deviation.
    pub fn weights(self, signals: &[f64]) -> Vec<f64> {
        let mean_signal = mean(signals).max(f64::MIN_POSITIVE);
        let weight = |signal: &f64| {
            let size = signal / mean_signal + self.floor;
            match self.growth {
                NoiseGrowth::Constant => 1.0,
                NoiseGrowth::Linear => size.sqrt().recip(),
                NoiseGrowth::Quadratic => size.recip(),
            }
        };
        signals.iter().map(weight).collect()
    }

    /// −2·log-likelihood of normal residuals rᵢ with deviations s/wᵢ, at the best s and up to a constant:
    /// 2(n·log‖w∘r‖ − Σ log wᵢ).
    fn deviance(self, fit: &Residuals) -> f64 {
        let weights = self.weights(fit.signals);
        let rows = fit.residuals.iter().zip(&weights).zip(fit.counts);
        let weighted: Vec<f64> = rows.map(|((r, w), count)| r * w * count.sqrt()).collect();
        let logs: Vec<f64> = weights.iter().map(|weight| weight.ln()).collect();
        2.0 * (sum(fit.counts) * norm(&weighted).ln() - dot(fit.counts, &logs))
    }
}

/// In any units, and over any background.
fn are_low_counts(fit: &Residuals) -> bool {
    let least = fit.labels.iter().copied().fold(f64::INFINITY, f64::min);
    let clear = CLEAR_SIGNAL * mean(fit.signals);
    let is_missed = |&(&signal, &label): &(&f64, &f64)| label == least && signal > clear;
    let missed = fit.signals.iter().zip(fit.labels).filter(is_missed).count();
    missed > 1 && missed as f64 > MISSED_SHARE * fit.labels.len() as f64
}
