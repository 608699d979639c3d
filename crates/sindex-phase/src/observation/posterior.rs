//! The half of message passing that reads the labels: the mean and variance of each z, given its amplitude.
//!
//! Before its label, z ~ CN(μ, τ). The amplitude is a = |z + e|, for a noise e ~ CN(0, ν). Given a, the phase of z + e
//! is von Mises, and its mean is a·phase(μ)·I₁/I₀(2a|μ|/(τ + ν)).

use std::f64::consts::SQRT_2;

use sindex_links::normal_density;

use sindex_fit::common::bessel::{ratio_over_argument, rough_scaled_i0};

use super::amplitudes::{Amplitudes, Knowledge};
use crate::vector::{CHUNK, Complex, Sums, modulus, sweep, vectorized};

/// The share of outliers that a robust fit expects.
const OUTLIER_SHARE: f64 = 0.05;
/// An amplitude is taken to be at least this many deviations from 0, where the law of an inlier's vanishes.
const LEAST_DEVIATIONS: f64 = 0.1;
/// A normal tail this far out is too small to divide by, and its limit is used.
const FARTHEST_TAIL: f64 = 20.0;

/// What is believed of all rows alike.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Belief {
    /// τ.
    pub(crate) variance: f64,
    /// ν.
    pub(crate) noise: f64,
    pub(crate) allows_outliers: bool,
}

/// The rows after their labels, on average.
pub(crate) struct Averages {
    /// The variance of z.
    pub(crate) variance: f64,
    /// E|z + e − μ|² over the measured inliers, which is τ + ν if those are right.
    pub(crate) scatter: f64,
}

/// The law of z + e given a label: its mean is `stretch`·μ.
#[derive(Clone, Copy)]
struct Noisy {
    stretch: f64,
    /// E|z + e|².
    intensity: f64,
}

impl Belief {
    fn total(self) -> f64 {
        self.variance + self.noise
    }

    #[inline(always)]
    fn stretch(self, amplitude: f64, size: f64) -> f64 {
        let pull = 2.0 * amplitude / self.total();
        amplitude * pull * ratio_over_argument(pull * size)
    }

    /// The amplitude is close to normal, with the variance (τ + ν)/2, and the label cuts that law off.
    fn at_least(self, bound: f64, size: f64) -> Noisy {
        let variance = self.total() / 2.0;
        let centre = (size * size + variance).sqrt();
        let cut = (bound - centre) / variance.sqrt();
        let hazard = if cut < FARTHEST_TAIL {
            normal_density(cut) / (0.5 * libm::erfc(cut / SQRT_2))
        } else {
            cut
        };

        let amplitude = centre + variance.sqrt() * hazard;
        Noisy {
            stretch: self.stretch(amplitude, size),
            intensity: amplitude * amplitude + variance * (1.0 - hazard * (hazard - cut)).max(0.0),
        }
    }

    /// The probability that a label is no outlier. An inlier has Rice's law, and an outlier the density 1/(1 + a)².
    pub(crate) fn trust(self, amplitude: f64, size: f64) -> f64 {
        if !self.allows_outliers {
            return 1.0;
        }

        let total = self.total();
        let radial = 2.0 * amplitude.max(LEAST_DEVIATIONS * total.sqrt()) / total;
        let closeness = (-(amplitude - size).powi(2) / total).exp();
        let inlier = (1.0 - OUTLIER_SHARE) * radial * closeness * rough_scaled_i0(2.0 * amplitude * size / total);
        inlier / (inlier + OUTLIER_SHARE / (1.0 + amplitude).powi(2))
    }

    /// Writes the mean of each z to `means`. Each row's μ is τ times its `field`.
    pub(crate) fn posterior(self, amplitudes: &Amplitudes, field: &[Complex], means: &mut [Complex]) -> Averages {
        let [variance, scatter, inliers, _] = sweep(means, &|first, means| {
            let rows = first..first + means.len();
            self.of_chunk(
                &amplitudes.values[rows.clone()],
                &amplitudes.knowledge[rows.clone()],
                &field[rows],
                means,
            )
        });
        Averages {
            variance: variance / means.len() as f64,
            scatter: scatter / inliers.max(1.0),
        }
    }

    fn of_chunk(self, amplitudes: &[f64], knowledge: &[Knowledge], field: &[Complex], means: &mut [Complex]) -> Sums {
        let mut stretches = [0.0; CHUNK];
        vectorized(
            #[inline(always)]
            || {
                for ((stretch, &amplitude), &field) in stretches.iter_mut().zip(amplitudes).zip(field) {
                    *stretch = self.stretch(amplitude, self.variance * modulus(field));
                }
            },
        );

        // Of the way from μ to z + e, z goes this share.
        let share = self.variance / self.total();
        let [mut variance, mut scatter, mut inliers] = [0.0; 3];
        for (row, mean) in means.iter_mut().enumerate() {
            let prior = field[row] * self.variance;
            let size_sq = prior.norm_sqr();
            let measured = Noisy {
                stretch: stretches[row],
                intensity: amplitudes[row] * amplitudes[row],
            };
            let (noisy, trust) = match knowledge[row] {
                Knowledge::Measured if !self.allows_outliers => (measured, 1.0),
                Knowledge::Measured => (measured, self.trust(amplitudes[row], size_sq.sqrt())),
                Knowledge::AtLeast => {
                    let (bound, size) = (amplitudes[row], size_sq.sqrt());
                    (self.at_least(bound, size), self.trust(bound.max(size), size))
                }
                Knowledge::Nothing => (measured, 0.0),
            };

            // E|z + e − μ|², and then the moments of z − μ under the mixture of an inlier and an outlier.
            let distance_sq = noisy.intensity + (1.0 - 2.0 * noisy.stretch) * size_sq;
            let shift = trust * share * (noisy.stretch - 1.0);
            let as_inlier = share * share * distance_sq + (1.0 - share) * self.variance;
            *mean = prior * (1.0 + shift);
            variance += trust * as_inlier + (1.0 - trust) * self.variance - shift * shift * size_sq;

            if knowledge[row] == Knowledge::Measured {
                scatter += trust * distance_sq;
                inliers += trust;
            }
        }
        [variance, scatter, inliers, 0.0]
    }
}
