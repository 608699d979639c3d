//! The centre and the spread of each column of X.

use sindex_model::Matrix;
use sindex_model::vector::{axpy, norm, sum};

use crate::error::{FitError, check_row};
use crate::vector::LEAST_SUM_OF_SQUARES;

pub(crate) struct Moments {
    pub(crate) means: Vec<f64>,
    /// Exactly 0 for a constant column.
    pub(crate) deviations: Vec<f64>,
}

impl Moments {
    /// Under these weights of the rows. It also refuses an X with a bad value.
    pub(crate) fn of(x: &Matrix, weights: &[f64]) -> Result<Self, FitError> {
        let total = sum(weights);
        let (mut first, mut row) = (vec![0.0; x.d()], vec![0.0; x.d()]);
        x.read_row(0, &mut first);

        // Measured from the first row, a constant column is zeros, and its mean has no rounding.
        let mut means = vec![0.0; x.d()];
        for (index, weight) in weights.iter().enumerate() {
            x.read_row(index, &mut row);
            check_row(index, &row)?;
            for ((mean, entry), first) in means.iter_mut().zip(&row).zip(&first) {
                *mean += weight / total * (entry - first);
            }
        }
        axpy(1.0, &first, &mut means);

        let mut variances = vec![0.0; x.d()];
        for (index, weight) in weights.iter().enumerate() {
            x.read_row(index, &mut row);
            for ((variance, entry), mean) in variances.iter_mut().zip(&row).zip(&means) {
                *variance += weight / total * (entry - mean).powi(2);
            }
        }
        let deviation = |variance: f64| {
            if variance > LEAST_SUM_OF_SQUARES {
                variance.sqrt()
            } else {
                0.0
            }
        };
        Ok(Self {
            means,
            deviations: variances.into_iter().map(deviation).collect(),
        })
    }

    /// The same about 0: no means, and root mean squares as the deviations.
    pub(crate) fn about_zero(self) -> Self {
        let sizes = self.means.iter().zip(&self.deviations);
        Self {
            deviations: sizes.map(|(mean, &deviation)| mean.hypot(deviation)).collect(),
            means: vec![0.0; self.means.len()],
        }
    }

    /// Writes row `index` of `x` in standard units. A constant column gives 0.
    pub(crate) fn read_standardised(&self, x: &Matrix, index: usize, row: &mut [f64]) {
        x.read_row(index, row);
        for ((entry, mean), &deviation) in row.iter_mut().zip(&self.means).zip(&self.deviations) {
            *entry = if deviation > 0.0 {
                (*entry - mean) / deviation
            } else {
                0.0
            };
        }
    }

    /// The length of each row in standard units.
    pub(crate) fn row_lengths(&self, x: &Matrix) -> Vec<f64> {
        let mut row = vec![0.0; x.d()];
        let length = |index: usize| {
            self.read_standardised(x, index, &mut row);
            norm(&row)
        };
        (0..x.n()).map(length).collect()
    }
}
