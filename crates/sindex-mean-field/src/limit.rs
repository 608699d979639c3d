//! The data at d = ∞, and how finely they are sampled.

use sindex_links::Link;
use sindex_model::{AxisGaussian, Precision};

use crate::error::MeanFieldError;

/// Vectors of doubles that a computation holds beside its design: fields, labels and factors of the rows.
const ROW_VECTORS: f64 = 3.0;
/// Axes beside those of the steps: θ*, the start, and that of the last gradient.
const FIRST_AXES: usize = 3;

/// Gaussian data with δ samples a dimension, in the limit of large d, stood in for by a number of rows.
///
/// The rows bring a scatter of order 1/√rows, and a bias of order steps·δ/rows.
#[derive(Debug, Clone, Copy)]
pub struct MeanField<'a> {
    pub(crate) link: &'a dyn Link,
    pub(crate) delta: f64,
    pub(crate) rows: usize,
    pub(crate) noise: f64,
    pub(crate) precision: Precision,
    pub(crate) radius: f64,
}

impl<'a> MeanField<'a> {
    /// Noiseless labels of the teacher's `link`, in single precision.
    pub fn new(link: &'a dyn Link, delta: f64, rows: usize) -> Result<Self, MeanFieldError> {
        Self::check_size(delta, rows)?;
        Ok(Self {
            link,
            delta,
            rows,
            noise: 0.0,
            precision: Precision::F32,
            radius: 1.0,
        })
    }

    /// Adds Gaussian noise of this standard deviation to the labels.
    pub fn with_noise(self, noise: f64) -> Result<Self, MeanFieldError> {
        MeanFieldError::unless(noise >= 0.0 && noise.is_finite(), "the noise", "0 or more", noise)?;
        Ok(Self { noise, ..self })
    }

    /// Sets how the rows' histories are stored.
    pub fn with_precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// Sets the length of the start of a Euclidean descent, which is 1 by default.
    pub fn with_radius(self, radius: f64) -> Result<Self, MeanFieldError> {
        MeanFieldError::unless(radius > 0.0 && radius.is_finite(), "the radius", "positive", radius)?;
        Ok(Self { radius, ..self })
    }

    /// The most memory that this many gradients take: about 2·rows·gradients numbers.
    pub fn bytes(&self, gradients: usize) -> f64 {
        let beside = ROW_VECTORS * self.rows as f64 * size_of::<f64>() as f64;
        AxisGaussian::bytes(self.rows, Self::axes(gradients), self.precision) + beside
    }

    pub(crate) fn check_size(delta: f64, rows: usize) -> Result<(), MeanFieldError> {
        MeanFieldError::unless(delta > 0.0 && delta.is_finite(), "δ", "positive", delta)?;
        MeanFieldError::unless(rows >= 2, "the number of rows", "at least 2", rows as f64)
    }

    pub(crate) fn axes(gradients: usize) -> usize {
        gradients.saturating_add(FIRST_AXES)
    }
}
