//! Losses of a row, as functions of |z| and the offset.

use super::amplitudes::{Amplitudes, Knowledge};
use super::model::Response;
use super::readings::Readings;

/// A loss ℓ(m) of a prediction m, at one row.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Term {
    pub(crate) value: f64,
    /// ℓ′(m).
    pub(crate) slope: f64,
    /// The mean of ℓ″(m) over the noise.
    pub(crate) precision: f64,
    /// ∂m/∂|z|.
    pub(crate) along_modulus: f64,
    /// ∂m/∂b, or 0 if the offset b is not fitted.
    pub(crate) along_offset: f64,
}

/// A row's loss as a function of |z|.
pub(crate) trait ModulusLoss: Sync {
    fn at(&self, row: usize, modulus: f64, response: Response) -> Term;
}

/// ½(|z| − a)², which has the same curvature in bright rows and dark ones.
impl ModulusLoss for Amplitudes {
    #[inline]
    fn at(&self, row: usize, modulus: f64, _: Response) -> Term {
        let residual = modulus - self.allowed(row, modulus);
        Term {
            value: 0.5 * residual * residual,
            slope: residual,
            precision: f64::from(self.knowledge[row] == Knowledge::Measured || residual != 0.0),
            along_modulus: 1.0,
            along_offset: 0.0,
        }
    }
}

/// How far a label may be from its prediction.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Law<'a> {
    /// Least squares, with this precision for each row.
    Normal(&'a [f64]),
    /// Poisson's deviance, with this weight for each row.
    Poisson(&'a [f64]),
}

/// The loss of the labels themselves.
#[derive(Clone, Copy)]
pub(crate) struct LabelLoss<'a> {
    pub(crate) readings: &'a Readings,
    pub(crate) law: Law<'a>,
}

impl ModulusLoss for LabelLoss<'_> {
    #[inline]
    fn at(&self, row: usize, modulus: f64, response: Response) -> Term {
        let readings = self.readings;
        let signal = readings.signal(row, modulus);
        let residual = readings.residual(row, modulus, response);

        let (value, precision) = match self.law {
            Law::Normal(precisions) => (0.5 * precisions[row] * residual * residual, precisions[row]),
            Law::Poisson(weights) if weights[row] == 0.0 => (0.0, 0.0),
            Law::Poisson(weights) => {
                // A mean below 0 makes this NaN, which no step accepts.
                let count = readings.labels[row] + readings.count_floor(row);
                let deviance = residual - count * (residual / count).ln_1p();
                (weights[row] * deviance, weights[row] / (count + residual))
            }
        };

        let is_clipped = signal >= readings.level(row, response);
        Term {
            value,
            slope: precision * residual,
            precision,
            along_modulus: f64::from(!is_clipped) * readings.units[row] * readings.detector().slope(modulus),
            along_offset: f64::from(readings.model.fits_offset && !is_clipped),
        }
    }
}
