//! Linear algebra by value, so that a check reads as its formula does.

use sindex_lab::LabError;
use sindex_model::vector::{dot, norm, scale};
use sindex_spectral::Symmetric;

use crate::evidence::measured::Measured;

/// factor·a.
pub(crate) fn scaled(factor: f64, a: &[f64]) -> Vec<f64> {
    let mut product = a.to_vec();
    scale(factor, &mut product);
    product
}

/// a + factor·b.
pub(crate) fn shifted(a: &[f64], factor: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + factor * b).collect()
}

/// a − b.
pub(crate) fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    shifted(a, -1.0, b)
}

/// In radians.
pub(crate) fn angle_between(a: &[f64], b: &[f64]) -> f64 {
    let cosine = dot(a, b) / (norm(a) * norm(b));
    cosine.clamp(-1.0, 1.0).acos()
}

/// The largest eigenvalue in absolute value.
pub(crate) fn operator_norm(matrix: &Symmetric) -> Result<f64, LabError> {
    let sizes = matrix.eigenvalues()?.into_iter().map(f64::abs);
    Ok(Measured::largest(sizes).or_nan())
}

/// The vectors whose norm lies between two radii.
#[derive(Clone, Copy)]
pub(crate) struct Annulus {
    pub(crate) inner: f64,
    pub(crate) outer: f64,
}

impl Annulus {
    pub(crate) const UNIT_SPHERE: Self = Self { inner: 1.0, outer: 1.0 };

    /// Its point that is nearest to `theta`.
    pub(crate) fn nearest(self, theta: &[f64]) -> Vec<f64> {
        let radius = norm(theta);
        scaled(radius.clamp(self.inner, self.outer) / radius, theta)
    }
}
