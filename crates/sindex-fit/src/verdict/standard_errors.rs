//! Standard errors, from the Jacobian J of the weighted residuals r.
//!
//! Where the noise's variance s² is known or is only rounding, the covariance is s²(JᵀJ)⁻¹. Otherwise it is the
//! sandwich (JᵀJ)⁻¹Jᵀdiag(r²)J(JᵀJ)⁻¹, which holds however the variance differs from row to row.

use sindex_model::vector::{dot, norm, sum};

use crate::error::FitError;
use crate::observation::family::Family;
use crate::observation::noise::RowVariance;
use crate::operator::inverse::Inverse;
use crate::problem::candidate::Candidate;
use crate::problem::estimate::Estimate;
use crate::problem::instance::Problem;
use crate::problem::objective::{Criterion, Objective};
use crate::verdict::informative::InformativeRows;

/// Counts are overdispersed if Pearson's χ² exceeds its degrees of freedom by this many standard deviations.
const OVERDISPERSION_DEVIATIONS: f64 = 3.0;

pub(crate) struct StandardErrors {
    /// Of each entry of θ, for X as it was given.
    pub(crate) theta: Vec<f64>,
    pub(crate) intercept: Option<f64>,
    pub(crate) offset: Option<f64>,
}

impl StandardErrors {
    /// From the weighted residuals of the labels; none if their Jacobian lacks full rank.
    pub(super) fn of_labels(problem: &Problem, estimate: &Estimate) -> Result<Option<Self>, FitError> {
        let fit = &estimate.candidate;
        let objective = Objective::new(problem, Criterion::Squares(&estimate.noise.weights));
        let inverse = objective.gauss_newton_matrix(fit)?.inverse()?;

        let unknowns = estimated_unknowns(problem, fit);
        let residuals = objective.weighted_residuals(fit);
        let noise = RowVariance::new(&residuals, unknowns as f64);
        if inverse.rank() < unknowns || !noise.pooled.is_finite() {
            return Ok(None);
        }

        let variances = if estimate.closeness.is_exact() {
            model_variances(problem, &inverse, noise.pooled)
        } else if problem.family != Family::Gaussian && !is_overdispersed(&residuals, unknowns) {
            model_variances(problem, &inverse, 1.0)
        } else {
            let mut readings = inverse.dense();
            if let Some(contrast) = intercept_contrast(problem, inverse.order()) {
                readings.push_row(faer::RowRef::from_slice(&inverse.solve(&contrast)));
            }
            let variance = |row: usize, leverage: f64| noise.of_row(residuals[row], leverage);
            objective
                .jacobian(fit)
                .sandwich(&readings, variance, problem.progress)?
        };
        Ok(Some(Self::from_variances(problem, &variances)))
    }

    /// From the residuals of |z|, for an exact fit of a known folded link. These are linear in θ, so J is the
    /// informative rows themselves and no new matrix is needed.
    pub(super) fn of_amplitudes(rows: &InformativeRows, fit: &Candidate) -> Option<Self> {
        let problem = rows.problem;
        let x = &problem.x.scaled;

        let labels: Vec<f64> = rows.indices().map(|row| problem.samples.labels[row]).collect();
        let amplitudes = problem.response.amplitudes(&labels);
        let residual = |(row, amplitude): (usize, f64)| x.row_scales()[row] * (fit.z[row].abs() - amplitude);
        let residuals: Vec<f64> = rows.indices().zip(amplitudes).map(residual).collect();

        let variance = RowVariance::new(&residuals, x.d() as f64).pooled;
        if rows.rank() < x.d() || !variance.is_finite() {
            return None;
        }
        Some(Self::from_variances(
            problem,
            &model_variances(problem, rows.inverse(), variance),
        ))
    }

    /// From those of the scaled θ, the extras and any intercept, in that order.
    fn from_variances(problem: &Problem, variances: &[f64]) -> Self {
        let errors: Vec<f64> = variances.iter().map(|variance| variance.sqrt()).collect();
        let (of_theta, of_others) = errors.split_at(problem.x.d());

        let mut theta = problem.x.scaled.unscale_theta(of_theta);
        theta.truncate(problem.given_columns());
        Self {
            theta,
            intercept: problem.centres.and(of_others.last().copied()),
            offset: of_others.first().copied().filter(|_| problem.response.fits_offset),
        }
    }

    /// The length of the errors of θ and the intercept together.
    pub(super) fn norm(&self) -> f64 {
        norm(&self.theta).hypot(self.intercept.unwrap_or(0.0))
    }
}

fn model_variances(problem: &Problem, inverse: &Inverse, noise_variance: f64) -> Vec<f64> {
    let of_intercept = intercept_contrast(problem, inverse.order()).map(|v| dot(&v, &inverse.solve(&v)));
    let all = inverse.diagonal().into_iter().chain(of_intercept);
    all.map(|entry| noise_variance * entry).collect()
}

/// The v for which the intercept of X as it was given is ⟨v, unknowns⟩.
fn intercept_contrast(problem: &Problem, unknowns: usize) -> Option<Vec<f64>> {
    let unscaled: Vec<f64> = problem.centres?.iter().map(|centre| -centre).chain([1.0]).collect();
    let mut contrast = problem.x.scaled.unscale_theta(&unscaled);
    contrast.resize(unknowns, 0.0);
    Some(contrast)
}

/// For residuals in units of the deviation that the family gives them.
fn is_overdispersed(residuals: &[f64], unknowns: usize) -> bool {
    let excesses: Vec<f64> = residuals.iter().map(|residual| residual * residual - 1.0).collect();
    sum(&excesses) + unknowns as f64 > OVERDISPERSION_DEVIATIONS * norm(&excesses)
}

/// The number of unknowns, without a level that no row reaches.
fn estimated_unknowns(problem: &Problem, fit: &Candidate) -> usize {
    let columns = problem.response.extra_columns(&fit.z, fit.extras);
    let in_use = columns.iter().filter(|column| column.iter().any(|&entry| entry != 0.0));
    problem.x.d() + in_use.count()
}
