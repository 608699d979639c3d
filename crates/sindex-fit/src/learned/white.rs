//! X centred and whitened, without its dependent directions.

use sindex_model::vector::{dot, norm, sum};

use crate::error::FitError;
use crate::operator::dense::Dense;
use crate::operator::moments::Moments;
use crate::samples::pooled::Pooled;
use crate::vector::{entrywise, times};

pub(crate) struct White {
    /// U, whose columns have mean 0 and variance 1 and are uncorrelated.
    pub(super) rows: Dense,
    /// For each column of U, the combination of X's columns that it is.
    pub(super) combinations: Dense,
    moments: Moments,
    /// Of the standardised columns; none without full rank.
    pub(crate) condition: Option<f64>,
}

/// A direction of U, as one of X.
pub(crate) struct Axis {
    /// In standard units it has length 1, and is the shortest that gives this index. It is zero if no column varies.
    pub(crate) theta: Vec<f64>,
    /// The length that θ had, or 1.
    pub(super) length: f64,
    /// The mean of ⟨x, θ⟩.
    centre: f64,
}

impl Axis {
    /// ⟨x, θ⟩ where the index of U is `z`.
    pub(super) fn given_z(&self, z: f64) -> f64 {
        self.centre + z / self.length
    }
}

impl White {
    pub(crate) fn new(samples: Pooled) -> Result<Self, FitError> {
        let (x, weights) = (samples.x, samples.weights_or_ones());
        let moments = Moments::of(x, &weights)?;
        let standardised = Dense::from_fn(x.n(), x.d(), |index, row| moments.read_standardised(x, index, row))?;

        let correlations = standardised.weighted_gram(&times(&weights, sum(&weights).recip()));
        let mut combinations = Dense::whitening(x.d(), &correlations)?;
        let rows = standardised.in_basis(&combinations);
        let is_full = combinations.n() == x.d();
        let condition = is_full.then(|| norm(combinations.row(x.d() - 1)) / norm(combinations.row(0)));

        for index in 0..combinations.n() {
            for (entry, &deviation) in combinations.row_mut(index).iter_mut().zip(&moments.deviations) {
                *entry = if deviation > 0.0 { *entry / deviation } else { 0.0 };
            }
        }
        Ok(Self {
            rows,
            combinations,
            moments,
            condition,
        })
    }

    pub(crate) fn rank(&self) -> usize {
        self.rows.d()
    }

    /// Each row's Mahalanobis distance from the others, whose spread it has then not widened.
    pub(crate) fn remoteness(&self, samples: Pooled) -> Vec<f64> {
        let total = sum(&samples.weights_or_ones());
        let distance = |(index, row): (usize, &[f64])| {
            let leverage = samples.weight_of(index) / total * (1.0 + dot(row, row));
            norm(row) / (1.0 - leverage).max(f64::EPSILON).sqrt()
        };
        self.rows.rows().enumerate().map(distance).collect()
    }

    /// θ for columns of variance 1.
    pub(super) fn standardised(&self, theta: &[f64]) -> Vec<f64> {
        entrywise(theta, &self.moments.deviations)
    }

    pub(crate) fn axis(&self, direction: &[f64]) -> Axis {
        let theta = self.combinations.backward(direction);
        let length = if self.rank() > 0 {
            norm(&self.standardised(&theta))
        } else {
            1.0
        };
        let theta = times(&theta, length.recip());
        Axis {
            centre: dot(&theta, &self.moments.means),
            theta,
            length,
        }
    }
}
