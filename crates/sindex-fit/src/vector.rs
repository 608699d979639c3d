//! Arithmetic that returns a new vector or a summary, beside the in-place kernels of `sindex_model::vector`.

use sindex_model::vector::{norm, sum};

/// A floor for scales that are divided by. Its square and the inverse of that are still normal numbers.
pub(crate) const LEAST_SCALE: f64 = 1e-150;

/// A sum of squares below this has lost digits to underflow, and counts as zero.
pub(crate) const LEAST_SUM_OF_SQUARES: f64 = 1e-280;

/// aᵢ·bᵢ for each i.
pub(crate) fn entrywise(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a * b).collect()
}

/// Each value times `factor`.
pub(crate) fn times(values: &[f64], factor: f64) -> Vec<f64> {
    values.iter().map(|value| value * factor).collect()
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    sum(values) / values.len() as f64
}

/// Each value less `shift`.
pub(crate) fn minus(values: &[f64], shift: f64) -> Vec<f64> {
    values.iter().map(|value| value - shift).collect()
}

/// Each value less the mean.
pub(crate) fn centred(values: &[f64]) -> Vec<f64> {
    minus(values, mean(values))
}

/// The root mean square; 0 for no values.
pub(crate) fn rms(values: &[f64]) -> f64 {
    norm(values) / (values.len().max(1) as f64).sqrt()
}

/// The root mean square, kept large enough to divide by.
pub(crate) fn positive_rms(values: &[f64]) -> f64 {
    rms(values).max(LEAST_SCALE)
}

/// The values in increasing order.
pub(crate) fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    values
}

/// The value, unless it is infinite or NaN.
pub(crate) fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}
