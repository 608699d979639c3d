//! The spline Bc along one index: it minimises Q = Σ wᵢ(yᵢ − (Bc)ᵢ)² + λ‖Dc‖², for second differences D.
//!
//! With V·BᵀWB·Vᵀ = diag(μ) and V·DᵀD·Vᵀ = diag(1 − μ), each λ costs as many operations as there are coefficients.

use std::ops::RangeInclusive;

use sindex_model::vector::dot;
use sindex_spectral::{Eigenpair, Symmetric};

use crate::error::FitError;
use crate::learned::working::Working;
use crate::observation::spline::{Basis, Knots, ORDER};
use crate::operator::bulk::Bulk;
use crate::operator::dense::Dense;
use crate::vector::{extremes, times};

/// The spline has one coefficient for this many rows, within these bounds.
const ROWS_PER_COEFFICIENT: usize = 4;
const SIZES: (usize, usize) = (5, 20);
/// Knots that span more widths of the bulk of z than this are more in proportion, so that the bulk keeps its share.
const USUAL_WIDTHS: f64 = 2.5;
/// No knot lies more than this many widths beyond the bulk. For a normal z that is 16 deviations.
const FARTHEST_KNOT: f64 = 3.0;
/// The penalties that are tried, in quarters of a decade: from 10⁻⁴ to 10⁹.
const PENALTY_QUARTERS: RangeInclusive<i32> = -16..=36;
/// The penalty leaves a level and a slope free.
pub(super) const UNPENALISED: f64 = 2.0;
/// Q is a difference of sums of size n, so below this share of n it is rounding.
const LEAST_LOSS: f64 = 1e-12;
pub(crate) const SECOND_DIFFERENCE: [f64; 3] = [1.0, -2.0, 1.0];

/// How far a spline may bend.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bending {
    Free,
    Straight,
}

pub(super) struct Smooth {
    pub(super) knots: Knots,
    pub(super) coefficients: Vec<f64>,
    /// λ.
    pub(super) penalty: f64,
    /// Q.
    pub(super) loss: f64,
    /// −2·log of the restricted likelihood, up to a constant.
    pub(super) score: f64,
    /// The trace of the smoother.
    pub(super) degrees_of_freedom: f64,
    /// The whitening of BᵀWB + λDᵀD.
    pub(super) whitening: Dense,
}

impl Smooth {
    /// On knots that span `z`, with the λ of the best score.
    pub(super) fn new(z: &[f64], working: &Working, bending: Bending) -> Result<Self, FitError> {
        let knots = spanning(z);
        let modes = Modes::new(z, working, knots)?;

        let least = match bending {
            Bending::Free => *PENALTY_QUARTERS.start(),
            Bending::Straight => *PENALTY_QUARTERS.end(),
        };
        let penalties = (least..=*PENALTY_QUARTERS.end()).map(|quarters| 10f64.powf(f64::from(quarters) / 4.0));
        let scored = penalties.map(|penalty| (penalty, modes.score(penalty, working.least_variance)));
        let (penalty, score) = scored
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap_or((1.0, f64::INFINITY));

        let scaled = |mode: &Mode| times(&mode.vector, mode.stiffness(penalty).sqrt().recip());
        let whitening = Dense::of_rows(knots.size, &modes.modes.iter().map(scaled).collect::<Vec<_>>())?;
        Ok(Self {
            knots,
            coefficients: whitening.solve(&modes.projections),
            penalty,
            loss: modes.loss(penalty),
            score,
            degrees_of_freedom: modes
                .modes
                .iter()
                .map(|mode| mode.share / mode.stiffness(penalty))
                .sum(),
            whitening,
        })
    }

    /// The least Q along another index, with the same knots and penalty.
    pub(super) fn loss_along(&self, z: &[f64], working: &Working) -> Result<f64, FitError> {
        Ok(Modes::new(z, working, self.knots)?.loss(self.penalty))
    }

    pub(super) fn value(&self, z: f64) -> f64 {
        self.knots.values(z).combine(&self.coefficients)
    }

    pub(super) fn slope(&self, z: f64) -> f64 {
        self.knots.slopes(z).combine(&self.coefficients)
    }

    /// The B-splines at `z`, whitened. Its squared length times a row's weight is that row's leverage.
    pub(super) fn whitened_basis(&self, z: f64) -> Vec<f64> {
        let basis = self.knots.values(z);
        self.whitening.rows().map(|row| basis.combine(row)).collect()
    }
}

/// ‖Dc‖².
pub(super) fn roughness(coefficients: &[f64]) -> f64 {
    let differences = coefficients.windows(SECOND_DIFFERENCE.len());
    differences.map(|window| dot(window, &SECOND_DIFFERENCE).powi(2)).sum()
}

/// Knots that span all of `z` that is not far from the rest.
fn spanning(z: &[f64]) -> Knots {
    let (mut low, mut high) = extremes(z);
    let mut size = (z.len() / ROWS_PER_COEFFICIENT).clamp(SIZES.0, SIZES.1);
    if let Some(bulk) = Bulk::of(z) {
        let margin = FARTHEST_KNOT * bulk.width();
        (low, high) = (low.max(bulk.low - margin), high.min(bulk.high + margin));
        size = size.max((size as f64 * (high - low) / bulk.width() / USUAL_WIDTHS) as usize);
    }
    Knots {
        low,
        high: if high > low { high } else { low + 1.0 },
        size,
    }
}

/// A row of V.
struct Mode {
    vector: Vec<f64>,
    /// μ.
    share: f64,
    /// Its product with BᵀWy.
    projection: f64,
}

impl Mode {
    fn stiffness(&self, penalty: f64) -> f64 {
        self.share + penalty * (1.0 - self.share)
    }
}

struct Modes {
    modes: Vec<Mode>,
    /// BᵀWy.
    projections: Vec<f64>,
    rows: f64,
    observations: f64,
    /// Σ wᵢyᵢ².
    total: f64,
}

impl Modes {
    fn new(z: &[f64], working: &Working, knots: Knots) -> Result<Self, FitError> {
        let mut normal = Banded::new(knots.size);
        let mut projections = vec![0.0; knots.size];
        let mut total = 0.0;
        for ((&z, &target), &weight) in z.iter().zip(&working.targets).zip(&working.weights) {
            let basis = knots.values(z);
            normal.add(basis, weight);
            for (projection, value) in projections[basis.first..].iter_mut().zip(basis.values) {
                *projection += weight * target * value;
            }
            total += weight * target * target;
        }

        let gram = normal.symmetric();
        let whitening = Dense::whitening(knots.size, &normal.with_roughness().symmetric())?;
        let images: Vec<Vec<f64>> = whitening.rows().map(|row| gram.times(row)).collect();
        let whitened = Symmetric::from_fn(whitening.n(), |row, column| dot(whitening.row(row), &images[column]));

        let mode = |pair: Eigenpair| {
            let vector = whitening.backward(&pair.vector);
            Mode {
                share: pair.value.clamp(0.0, 1.0),
                projection: dot(&vector, &projections),
                vector,
            }
        };
        Ok(Self {
            modes: whitened.eigenpairs()?.into_iter().map(mode).collect(),
            projections,
            rows: z.len() as f64,
            observations: working.observations,
            total,
        })
    }

    fn loss(&self, penalty: f64) -> f64 {
        let explained = self
            .modes
            .iter()
            .map(|mode| mode.projection.powi(2) / mode.stiffness(penalty));
        (self.total - explained.sum::<f64>()).max(LEAST_LOSS * self.rows)
    }

    /// (n − 2)·ln φ + Q/φ + ln det(BᵀWB + λDᵀD) − (K − 2)·ln λ, at the best variance φ that is allowed.
    fn score(&self, penalty: f64, least_variance: f64) -> f64 {
        let (loss, spare_rows) = (self.loss(penalty), (self.observations - UNPENALISED).max(1.0));
        let variance = (loss / spare_rows).max(least_variance);
        let log_determinant: f64 = self.modes.iter().map(|mode| mode.stiffness(penalty).ln()).sum();
        let penalised = self.modes.len() as f64 - UNPENALISED;
        spare_rows * variance.ln() + loss / variance + log_determinant - penalised * penalty.ln()
    }
}

/// A sum of outer products of B-splines. Entry `[k][j]` is that of row k + j and column k.
pub(super) struct Banded(Vec<[f64; ORDER]>);

impl Banded {
    pub(super) fn new(size: usize) -> Self {
        Self(vec![[0.0; ORDER]; size])
    }

    #[inline]
    pub(super) fn add(&mut self, basis: Basis, weight: f64) {
        self.add_outer(basis.first, basis.values, weight);
    }

    #[inline]
    fn add_outer<const N: usize>(&mut self, first: usize, values: [f64; N], weight: f64) {
        for (index, column) in self.0[first..first + N].iter_mut().enumerate() {
            for (entry, value) in column.iter_mut().zip(&values[index..]) {
                *entry += weight * values[index] * value;
            }
        }
    }

    /// This plus DᵀD.
    fn with_roughness(mut self) -> Self {
        for first in 0..=self.0.len() - SECOND_DIFFERENCE.len() {
            self.add_outer(first, SECOND_DIFFERENCE, 1.0);
        }
        self
    }

    pub(super) fn symmetric(&self) -> Symmetric {
        Symmetric::from_fn(self.0.len(), |row, column| {
            self.0[column].get(row - column).copied().unwrap_or(0.0)
        })
    }
}
