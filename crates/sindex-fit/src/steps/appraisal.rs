//! What is measured of the fit that was chosen, for its reader and for later predictions.

use crate::error::FitError;
use crate::limits::{Basis, Limits};
use crate::observation::shape::Shape;
use crate::operator::moments::Moments;
use crate::penalty::Penalty;
use crate::samples::pooled::Pooled;
use crate::steps::choice::MANY_COLUMNS;
use crate::steps::plane::held_out_r_squared_of_plane;
use crate::steps::report::Report;
use crate::steps::request::Request;
use crate::vector::{LEAST_SCALE, entrywise, gathered, minus, times, weighted_mean};

/// The limits and the plane each hold d × d matrices, so with more columns than this they take turns.
const MOST_COLUMNS_AT_ONCE: usize = 1000;

pub(crate) struct Appraisal {
    pub(crate) limits: Limits,
    /// Each column's standard deviation over that of z, which turns θ and its errors into standard units.
    pub(crate) standard_units: Vec<f64>,
    /// The held-out R² of least squares; NaN if that was not fitted.
    pub(crate) line_r_squared: f64,
}

impl Appraisal {
    pub(crate) fn new(request: &Request, all: Pooled, report: &Report) -> Result<Self, FitError> {
        let kept = all.subset(|row| !report.outliers.leaves_out(all.number_of(row)))?;
        let (samples, findings) = (kept.samples(), &report.findings);
        let unseen = report
            .unseen_predictions
            .as_ref()
            .map(|unseen| gathered(unseen, &kept.rows));

        let weights = samples.weights_or_ones();
        let moments = Moments::of(samples.x, &weights)?;
        let fitted = findings.trained.predictor.apply(samples.x)?;
        let spread = minus(&fitted.z, weighted_mean(&fitted.z, &weights));
        let deviation = weighted_mean(&entrywise(&spread, &spread), &weights).sqrt();

        let basis = Basis {
            samples,
            family: request.family,
            trained: &findings.trained,
            has_intercept: findings.has_intercept,
            is_sparse: request.penalty == Penalty::Sparse,
            is_exact: report.reason.verdict() == crate::Verdict::Recovered,
            strength: findings.shrinkage.map(|shrinkage| shrinkage.strength),
            roughness_penalty: findings.roughness_penalty,
            moments: &moments,
            fitted: &fitted,
            unseen: unseen.as_deref(),
        };
        // Beside many intensities a plane says nothing, and would cost as much as the fit.
        let is_measured = findings.trained.predictor.response.shape == Shape::Folded && samples.x.d() >= MANY_COLUMNS;
        let has_line = unseen.is_some() && samples.n() > samples.x.d() && !is_measured;
        let of_line = || has_line.then(|| held_out_r_squared_of_plane(samples)).transpose();
        let (limits, line_r_squared) = if samples.x.d() <= MOST_COLUMNS_AT_ONCE {
            rayon::join(|| Limits::new(&basis), of_line)
        } else {
            (Limits::new(&basis), of_line())
        };
        Ok(Self {
            limits: limits?,
            standard_units: times(&moments.deviations, deviation.max(LEAST_SCALE).recip()),
            line_r_squared: line_r_squared?.unwrap_or(f64::NAN),
        })
    }
}
