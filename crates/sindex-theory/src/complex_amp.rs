//! State evolution of Bayes-optimal message passing for complex phase retrieval without noise (Maillard, Loureiro,
//! Krzakala and Zdeborová).
//!
//! The algorithm believes z = p + √τ·w, with p ~ CN(0, 1 − τ) and w ~ CN(0, 1). Given |z| the phase is von Mises, and
//! V(τ) is the mean variance that is left. Then τ is a fixed point at δ = (1 − τ)/(1 − V/τ) for a Gaussian X, and at
//! δ = (1/V − 1)/(1/V − 1/τ) for one with orthonormal columns. It falls wherever δ is larger.

use std::f64::consts::PI;

use crate::TheoryError;
use crate::error::check_delta;
use crate::solve::{Point, crossing, summit};

/// δ(τ) is tabulated at these log-odds ln((1 − τ)/τ), in steps of ½. It has one peak, near 3.
const GRID: std::ops::RangeInclusive<i32> = -18..=16;
/// The trapezoidal rule in ln |p|², from e⁻²⁰ to e^3.6.
const LOG_INTENSITIES: std::ops::RangeInclusive<i32> = -50..=9;
const LOG_STEP: f64 = 0.4;
/// The nodes of the midpoint rules in |z| and in its phase, and how many standard deviations those span.
const AMPLITUDES: u32 = 96;
const ANGLES: u32 = 16;
const REACH: f64 = 8.0;

/// The law of a complex X.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ensemble {
    /// Independent complex normal entries.
    Gaussian,
    /// Random orthonormal columns, which random phase masks resemble.
    Haar,
}

/// Where message passing on y = |Xθ*|² ends as d → ∞, for a complex normal θ*. Accurate to about 1e-5.
///
/// ```
/// use sindex_theory::{ComplexEvolution, Ensemble};
///
/// let gaussian = ComplexEvolution::new(Ensemble::Gaussian);
/// assert!((gaussian.exact_threshold() - 2.0267).abs() < 1e-4);
/// assert!((gaussian.mse(1.5)? - 0.72986).abs() < 1e-5);
/// # Ok::<(), sindex_theory::TheoryError>(())
/// ```
#[derive(Debug, Clone)]
pub struct ComplexEvolution {
    ensemble: Ensemble,
    /// δ against the log-odds, rising to its peak.
    curve: Vec<Point>,
}

impl ComplexEvolution {
    /// Tabulates the fixed points.
    pub fn new(ensemble: Ensemble) -> Self {
        let point = |index: i32| {
            let x = f64::from(index) / 2.0;
            Point {
                x,
                y: ensemble.delta_at(x),
            }
        };
        let mut curve: Vec<Point> = GRID.map(point).collect();

        let top = (1..curve.len() - 1)
            .max_by(|&a, &b| curve[a].y.total_cmp(&curve[b].y))
            .unwrap_or(1);
        let peak = summit(curve[top - 1].x, curve[top], curve[top + 1].x, |x| ensemble.delta_at(x));
        curve.retain(|point| point.x < peak.x);
        curve.push(peak);
        Self { ensemble, curve }
    }

    /// The δ above which the overlap leaves 0.
    pub fn weak_threshold(&self) -> f64 {
        match self.ensemble {
            Ensemble::Gaussian => 1.0,
            Ensemble::Haar => 2.0,
        }
    }

    /// The δ above which θ* is recovered exactly.
    pub fn exact_threshold(&self) -> f64 {
        self.curve.last().map_or(f64::NAN, |peak| peak.y)
    }

    /// The mean squared error of θ after its global phase, as a share of ‖θ*‖².
    pub fn mse(&self, delta: f64) -> Result<f64, TheoryError> {
        check_delta(delta)?;
        if delta <= self.weak_threshold() {
            return Ok(1.0);
        }

        let log_odds = match self.curve.iter().position(|point| point.y >= delta) {
            None => return Ok(0.0),
            Some(0) => self.curve[0].x,
            Some(above) => crossing(self.curve[above - 1], self.curve[above], delta, |x| {
                self.ensemble.delta_at(x)
            }),
        };
        Ok(match self.ensemble {
            Ensemble::Gaussian => variance_at(log_odds),
            // X keeps lengths, so θ's error is z's.
            Ensemble::Haar => variance_left(variance_at(log_odds)),
        })
    }
}

impl Ensemble {
    /// The δ at which these log-odds are a fixed point.
    fn delta_at(self, log_odds: f64) -> f64 {
        let (before, overlap_sq) = (variance_at(log_odds), variance_at(-log_odds));
        let explained = variance_explained(before);
        match self {
            Self::Gaussian => overlap_sq * before / explained,
            Self::Haar => (overlap_sq + explained) * before / explained,
        }
    }
}

/// τ.
fn variance_at(log_odds: f64) -> f64 {
    (1.0 + log_odds.exp()).recip()
}

/// V(τ).
fn variance_left(variance: f64) -> f64 {
    variance - variance_explained(variance)
}

/// τ − V(τ) = E|E[z | p, |z|] − p|², which keeps its digits as τ → 1.
fn variance_explained(variance: f64) -> f64 {
    let term = |index: i32| {
        let intensity = (LOG_STEP * f64::from(index)).exp();
        let size = ((1.0 - variance) * intensity).sqrt();
        LOG_STEP * intensity * (-intensity).exp() * explained_given(size, variance)
    };
    LOG_INTENSITIES.map(term).sum()
}

/// The same given |p| = `size`. The rule is in the square root of the amplitude, which crowds its nodes towards 0.
fn explained_given(size: f64, variance: f64) -> f64 {
    let reach = REACH * (variance / 2.0).sqrt();
    let (low, high) = ((size - reach).max(0.0).sqrt(), (size + reach).sqrt());
    let step = (high - low) / f64::from(AMPLITUDES);

    let term = |index: u32| {
        let root = low + (f64::from(index) + 0.5) * step;
        let amplitude = root * root;
        let (scaled_i0, mean_cosine) = von_mises(2.0 * amplitude * size / variance);
        let rice = 2.0 * amplitude / variance * (-(amplitude - size).powi(2) / variance).exp() * scaled_i0;
        2.0 * root * step * rice * (amplitude * mean_cosine - size).powi(2)
    };
    (0..AMPLITUDES).map(term).sum()
}

/// e⁻ˣI₀(x) and I₁(x)/I₀(x), as integrals over the phase.
fn von_mises(concentration: f64) -> (f64, f64) {
    let widest = PI.min(REACH / concentration.sqrt());
    let (mut mass, mut moment) = (0.0, 0.0);
    for index in 0..ANGLES {
        let cosine = (widest * (f64::from(index) + 0.5) / f64::from(ANGLES)).cos();
        let weight = (concentration * (cosine - 1.0)).exp();
        mass += weight;
        moment += weight * cosine;
    }
    (mass * widest / PI / f64::from(ANGLES), moment / mass)
}
