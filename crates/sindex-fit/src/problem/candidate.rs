//! One value of the unknowns, and how it fits.

use crate::observation::response::Extras;
use crate::problem::stop::StopReason;

#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    /// θ for the scaled X.
    pub(crate) theta: Vec<f64>,
    pub(crate) extras: Extras,
    /// ⟨x, θ⟩ for each row as it was given.
    pub(crate) z: Vec<f64>,
    /// Prediction minus label.
    pub(crate) residuals: Vec<f64>,
    /// Their norm under the rows' weights; infinite if they overflowed.
    pub(crate) residual_norm: f64,
    /// Why its solver ended.
    pub(crate) stop: StopReason,
}

impl Candidate {
    pub(crate) fn stopped(self, stop: StopReason) -> Self {
        Self { stop, ..self }
    }
}
