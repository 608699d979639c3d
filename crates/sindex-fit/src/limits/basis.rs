//! What limits are made from.

use crate::observation::family::Family;
use crate::operator::moments::Moments;
use crate::predictor::Prediction;
use crate::problem::trained::Trained;
use crate::samples::pooled::Pooled;

/// A fit with the rows that it kept.
pub(crate) struct Basis<'a> {
    pub(crate) samples: Pooled<'a>,
    pub(crate) family: Family,
    pub(crate) trained: &'a Trained,
    pub(crate) has_intercept: bool,
    /// Whether the entries of θ that are 0 were held there.
    pub(crate) is_sparse: bool,
    pub(crate) is_exact: bool,
    /// Of a ridge, and of a spline's penalty under weights of mean 1.
    pub(crate) strength: Option<f64>,
    pub(crate) roughness_penalty: f64,
    pub(crate) moments: &'a Moments,
    pub(crate) fitted: &'a Prediction,
    /// Each row's prediction by a fit that did not see it, or NaN.
    pub(crate) unseen: Option<&'a [f64]>,
}
