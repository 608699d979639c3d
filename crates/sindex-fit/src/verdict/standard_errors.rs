//! Standard errors s·√diag (JᵀJ)⁻¹, for residuals with the Jacobian J and the standard deviation s.

use sindex_model::vector::norm;

use crate::error::FitError;
use crate::problem::candidate::Candidate;
use crate::problem::estimate::Estimate;
use crate::problem::instance::Problem;
use crate::problem::weighted::WeightedSquares;
use crate::verdict::informative::InformativeRows;

pub(crate) struct StandardErrors {
    /// Of each entry of θ, for X as it was given.
    pub(crate) theta: Vec<f64>,
    /// Of the offset, if it is fitted.
    pub(crate) offset: Option<f64>,
}

impl StandardErrors {
    /// From the weighted residuals of the labels; none if their Jacobian lacks full rank.
    pub(super) fn of_labels(problem: &Problem, estimate: &Estimate) -> Result<Option<Self>, FitError> {
        let fit = &estimate.candidate;
        let squares = WeightedSquares::new(problem, &estimate.noise.weights);
        let inverse = squares.gauss_newton_matrix(fit)?.inverse()?;

        let unknowns = estimated_unknowns(problem, fit);
        let degrees_of_freedom = problem.x.n().saturating_sub(unknowns);
        let variance = squares.loss(fit) / degrees_of_freedom as f64;
        if inverse.rank() < unknowns || !variance.is_finite() {
            return Ok(None);
        }

        let errors: Vec<f64> = inverse
            .diagonal()
            .iter()
            .map(|entry| (variance * entry).sqrt())
            .collect();
        let (of_theta, of_extras) = errors.split_at(problem.x.d());
        Ok(Some(Self {
            theta: problem.x.scaled.unscale_theta(of_theta),
            offset: of_extras.first().copied().filter(|_| problem.response.fits_offset),
        }))
    }

    /// From the residuals of |z|, for an exact fit of a known folded link. These are linear in θ, so J is the
    /// informative rows themselves and no new matrix is needed.
    pub(super) fn of_amplitudes(rows: &InformativeRows, fit: &Candidate) -> Option<Self> {
        let problem = rows.problem;
        let x = &problem.x.scaled;

        let labels: Vec<f64> = rows.indices().map(|row| problem.labels[row]).collect();
        let amplitudes = problem.response.amplitudes(&labels);
        let residual = |(row, amplitude): (usize, f64)| x.row_scales()[row] * (fit.z[row].abs() - amplitude);
        let residuals: Vec<f64> = rows.indices().zip(amplitudes).map(residual).collect();

        let degrees_of_freedom = residuals.len().saturating_sub(x.d());
        let deviation = norm(&residuals) / (degrees_of_freedom as f64).sqrt();
        if rows.rank() < x.d() || !deviation.is_finite() {
            return None;
        }

        let diagonal = rows.inverse().diagonal();
        let errors: Vec<f64> = diagonal.iter().map(|entry| deviation * entry.sqrt()).collect();
        Some(Self {
            theta: x.unscale_theta(&errors),
            offset: None,
        })
    }
}

/// The number of unknowns, without a level that no row reaches.
fn estimated_unknowns(problem: &Problem, fit: &Candidate) -> usize {
    let columns = problem.response.extra_columns(&fit.z, fit.extras);
    let in_use = columns.iter().filter(|column| column.iter().any(|&entry| entry != 0.0));
    problem.x.d() + in_use.count()
}
