//! What a minimisation lowers, with its derivatives: a weighted sum of squares Σ (wᵢrᵢ)², or a deviance.
//!
//! The unknowns are the scaled θ and then the fitted extras. J is the Jacobian of the weighted residuals. A deviance
//! has the gradient of the squares with wᵢ² = 1/V(μᵢ), and their JᵀJ is Fisher's information.

use std::borrow::Cow;

use sindex_model::vector::norm;

use crate::error::FitError;
use crate::observation::family::Likelihood;
use crate::operator::gram::Gram;
use crate::operator::inverse::Preconditioner;
use crate::operator::jacobian::Jacobian;
use crate::problem::candidate::Candidate;
use crate::problem::instance::Problem;
use crate::vector::entrywise;

/// A smaller pivot of the unit diagonal would be mostly the rounding of single precision.
const LEAST_ROUGH_PIVOT: f64 = 1e-3;

#[derive(Clone, Copy)]
pub(crate) enum Criterion<'a> {
    /// With these wᵢ.
    Squares(&'a [f64]),
    Deviance(Likelihood),
}

pub(crate) struct Objective<'a> {
    pub(crate) problem: &'a Problem<'a>,
    criterion: Criterion<'a>,
}

impl<'a> Objective<'a> {
    pub(crate) fn new(problem: &'a Problem<'a>, criterion: Criterion<'a>) -> Self {
        Self { problem, criterion }
    }

    pub(crate) fn loss(&self, at: &Candidate) -> f64 {
        match self.criterion {
            Criterion::Squares(_) => norm(&self.weighted_residuals(at)).powi(2),
            Criterion::Deviance(likelihood) => self.problem.samples.deviance(likelihood, &at.residuals),
        }
    }

    /// The gradient of half the loss.
    pub(crate) fn gradient(&self, at: &Candidate) -> Result<Vec<f64>, FitError> {
        self.jacobian(at)
            .backward(&mut *self.problem.design(), &self.weighted_residuals(at))
    }

    /// JᵀJ.
    pub(crate) fn gauss_newton_matrix(&self, at: &Candidate) -> Result<Gram, FitError> {
        Gram::new(&self.jacobian(at), self.problem.progress)
    }

    /// An inverse of JᵀJ that is good enough to steer by; none if the matrix is not finite.
    pub(crate) fn preconditioner(&self, at: &Candidate) -> Result<Option<Preconditioner>, FitError> {
        if self.problem.x.suits_single_precision() {
            let rough = Gram::in_single_precision(&self.jacobian(at), self.problem.progress)?;
            if let Some(inverse) = rough.inverse_with_pivots_above(LEAST_ROUGH_PIVOT) {
                return Ok(Some(inverse.rounded()));
            }
        }
        Ok(self
            .gauss_newton_matrix(at)?
            .ridged_inverse()
            .map(Preconditioner::Exact))
    }

    pub(crate) fn weighted_residuals(&self, at: &Candidate) -> Vec<f64> {
        entrywise(&at.residuals, &self.weights(at))
    }

    pub(crate) fn jacobian(&self, at: &Candidate) -> Jacobian<'a> {
        let x = &self.problem.x.scaled;
        let response = self.problem.response;
        let weights = self.weights(at);

        let slopes = response.slopes(&at.z, at.extras);
        let row_factor = |(row, slope): (usize, f64)| weights[row] * slope * x.gain(row);
        let extra_columns = response.extra_columns(&at.z, at.extras);
        Jacobian {
            x,
            row_factors: slopes.into_iter().enumerate().map(row_factor).collect(),
            extra_columns: extra_columns.iter().map(|column| entrywise(column, &weights)).collect(),
        }
    }

    /// The wᵢ.
    pub(crate) fn weights(&self, at: &Candidate) -> Cow<'a, [f64]> {
        let likelihood = match self.criterion {
            Criterion::Squares(weights) => return weights.into(),
            Criterion::Deviance(likelihood) => likelihood,
        };

        let samples = self.problem.samples;
        let weight = |(row, residual): (usize, &f64)| {
            let mean = samples.labels[row] + residual;
            (samples.weight_of(row) / likelihood.variance(mean)).sqrt()
        };
        at.residuals.iter().enumerate().map(weight).collect()
    }
}
