//! From rows to labels: the one place where predictions are made.

use std::sync::Arc;

use serde::Serialize;
use sindex_links::Link;
use sindex_model::{Matrix, ModelError, Precision};

use crate::error::{FitError, check_column};
use crate::observation::response::{Extras, Response};
use crate::observation::spline::Spline;
use crate::operator::products::Products;
use crate::vector::minus;

/// A fit applied to some rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// ⟨x, θ⟩ for each row.
    pub z: Vec<f64>,
    /// The label that follows from it.
    pub y: Vec<f64>,
}

/// y = σ(⟨x, θ⟩ + c) + b. A [`Fit`](crate::Fit) predicts through this, and its stored numbers make one again.
#[derive(Debug, Clone)]
pub struct Predictor {
    pub(crate) theta: Vec<f64>,
    pub(crate) intercept: f64,
    pub(crate) response: Response,
    pub(crate) extras: Extras,
    /// The link again, if it was learned.
    pub(crate) spline: Option<Arc<Spline>>,
}

impl Predictor {
    /// With c = b = 0.
    pub fn new(link: Arc<dyn Link>, theta: Vec<f64>) -> Self {
        Self::of_response(Response::new(link), theta)
    }

    /// The same under a learned link.
    pub fn of_spline(spline: Spline, theta: Vec<f64>) -> Self {
        let spline = Arc::new(spline);
        Self {
            spline: Some(spline.clone()),
            ..Self::new(spline, theta)
        }
    }

    pub(crate) fn of_response(response: Response, theta: Vec<f64>) -> Self {
        Self {
            theta,
            intercept: 0.0,
            response,
            extras: Extras::NONE,
            spline: None,
        }
    }

    /// Sets c, inside the link.
    pub fn with_intercept(self, intercept: f64) -> Self {
        Self { intercept, ..self }
    }

    /// Sets b, outside it.
    pub fn with_offset(mut self, offset: f64) -> Self {
        self.extras.offset = offset;
        self
    }

    /// The label where ⟨x, θ⟩ = `z`.
    pub fn label_at(&self, z: f64) -> f64 {
        self.response.label_at(z + self.intercept, self.extras)
    }

    /// The labels of the rows of `x`.
    pub fn predict(&self, x: &Matrix) -> Result<Prediction, FitError> {
        ModelError::check_length("each row", x.d(), self.theta.len())?;
        let prediction = self.apply(x)?;
        check_column("Xθ", &prediction.z)?;
        Ok(prediction)
    }

    /// The same for rows that are known to be sound. A θ that has blown up gives labels that are not finite.
    pub(crate) fn apply(&self, x: &Matrix) -> Result<Prediction, FitError> {
        let z = x.design_in(Precision::F64).forward(&self.theta)?;
        let y = self.response.labels(&minus(&z, -self.intercept), self.extras);
        Ok(Prediction { z, y })
    }
}
