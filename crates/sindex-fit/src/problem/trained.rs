//! A fit without its diagnostics, as the steps that fit again and again see it.

use crate::error::FitError;
use crate::predictor::Predictor;
use crate::samples::pooled::Pooled;

pub(crate) struct Trained {
    pub(crate) predictor: Predictor,
    /// The directions of θ that the rows see, with any intercept.
    pub(crate) rank: usize,
    /// The degrees of freedom that the fit has used.
    pub(crate) unknowns: f64,
}

/// Fits the model to any rows, from its own starts.
pub(crate) type Train<'a> = &'a (dyn Fn(Pooled) -> Result<Trained, FitError> + Sync);
