//! Standard errors, from the Jacobian J of the weighted residuals r.
//!
//! Where the noise's variance s² is known or is only rounding, the covariance is s²(JᵀJ)⁻¹. Otherwise it is the
//! sandwich (JᵀJ)⁻¹Jᵀdiag(r²)J(JᵀJ)⁻¹, which holds however the variance differs from row to row.
//! Where rows share their noise, the sandwich sums Jᵀr within each group first.
//!
//! Counts and outcomes use Fisher's information, unless Pearson's χ² is clearly too large. A sandwich from few rows or
//! few groups is never below the error of even, independent noise.

use sindex_model::vector::{axpy, dot, norm};

use crate::common::chance::KNOWN_VARIANCE;
use crate::error::FitError;
use crate::observation::family::{Family, Likelihood};
use crate::operator::inverse::Inverse;
use crate::operator::jacobian::Jacobian;
use crate::problem::candidate::Candidate;
use crate::problem::estimate::Estimate;
use crate::problem::instance::Problem;
use crate::problem::objective::{Criterion, Objective};
use crate::problem::sandwich::{GroupScores, Sandwich, Variance};
use crate::vector::entrywise;
use crate::verdict::informative::InformativeRows;

pub(crate) struct StandardErrors {
    /// Of each entry of θ, for X as it was given.
    pub(crate) theta: Vec<f64>,
    /// For each column, against its having no effect.
    pub(crate) p_values: Vec<f64>,
    pub(crate) intercept: Option<f64>,
    pub(crate) offset: Option<f64>,
    /// The length of the errors of θ, for columns of equal size.
    pub(crate) scaled_norm: f64,
}

impl StandardErrors {
    /// From the weighted residuals of the labels; none if their Jacobian lacks full rank.
    pub(super) fn of_labels(problem: &Problem, estimate: &Estimate) -> Result<Option<Self>, FitError> {
        let fit = &estimate.candidate;
        let objective = Objective::new(problem, Criterion::Squares(&estimate.noise.weights));
        let inverse = objective.gauss_newton_matrix(fit)?.inverse()?;

        let unknowns = estimated_unknowns(problem, fit);
        let residuals = objective.weighted_residuals(fit);
        let noise = Sandwich::new(problem.samples, &residuals, unknowns as f64);
        if inverse.rank() < unknowns || !noise.pooled.is_finite() {
            return Ok(None);
        }
        if estimate.closeness.is_exact() {
            let variances = model_variances(problem, &inverse, noise.pooled, noise.degrees_of_freedom());
            return Ok(Some(Self::new(problem, fit, &variances)));
        }

        let jacobian = objective.jacobian(fit);
        let mut variances = if problem.family == Family::Gaussian || is_overdispersed(problem, fit, &noise) {
            sandwich_variances(problem, &jacobian, &inverse, &noise)?
        } else {
            model_variances(problem, &inverse, 1.0, KNOWN_VARIANCE)
        };

        let read_row = |row: usize, entries: &mut [f64]| jacobian.read_row(row, entries);
        if let Some(groups) = noise.of_groups(inverse.order(), read_row, |v| inverse.whiten(v))? {
            variances = grouped_variances(problem, &inverse, &groups, &variances);
        }
        Ok(Some(Self::new(problem, fit, &variances)))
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

        let spare = (residuals.len() as f64 - x.d() as f64).max(0.0);
        let variance = norm(&residuals).powi(2) / spare;
        if rows.rank() < x.d() || !variance.is_finite() {
            return None;
        }
        Some(Self::new(
            problem,
            fit,
            &model_variances(problem, rows.inverse(), variance, spare),
        ))
    }

    /// From the `variances` of the scaled θ, the extras and any intercept, in that order.
    fn new(problem: &Problem, fit: &Candidate, variances: &[Variance]) -> Self {
        let errors: Vec<f64> = variances.iter().map(|variance| variance.value.sqrt()).collect();
        let (of_theta, of_others) = (&errors[..problem.given_columns()], &errors[problem.x.d()..]);

        let p_value = |column: usize| variances[column].p_value(fit.theta[column]);
        Self {
            theta: problem.x.scaled.unscale_theta(of_theta),
            p_values: (0..of_theta.len()).map(p_value).collect(),
            intercept: problem.centres.and(of_others.last().copied()),
            offset: of_others.first().copied().filter(|_| problem.response.fits_offset),
            scaled_norm: norm(of_theta),
        }
    }
}

fn is_overdispersed(problem: &Problem, fit: &Candidate, noise: &Sandwich) -> bool {
    let (samples, likelihood) = (problem.samples, problem.likelihood(Likelihood::FINEST));
    // Single outcomes have no dispersion of their own.
    let is_binomial = problem.family == Family::Binomial && samples.precisions.is_none();
    if is_binomial && samples.labels.iter().all(|label| label.fract() == 0.0) {
        return false;
    }
    let variance_of_square =
        |row: usize| likelihood.variance_of_square(samples.labels[row] + fit.residuals[row], samples.precision_of(row));
    noise.is_overdispersed(variance_of_square)
}

fn sandwich_variances(
    problem: &Problem,
    jacobian: &Jacobian,
    inverse: &Inverse,
    noise: &Sandwich,
) -> Result<Vec<Variance>, FitError> {
    let mut readings = inverse.dense();
    if let Some(contrast) = intercept_contrast(problem, inverse.order()) {
        readings.push_row(faer::RowRef::from_slice(&inverse.solve(&contrast)));
    }
    let variance = |row: usize, leverage: f64| noise.of_row(row, leverage);
    let terms = jacobian.sandwich(
        &readings,
        variance,
        |row| problem.samples.count_of(row),
        problem.progress,
    )?;

    let of_intercept = intercept_contrast(problem, inverse.order()).map(|v| dot(&v, &inverse.solve(&v)));
    let units = (0..inverse.order())
        .map(|place| readings[(place, place)])
        .chain(of_intercept);
    Ok(terms
        .into_iter()
        .zip(units)
        .map(|(terms, unit)| noise.variance(terms, unit))
        .collect())
}

/// In place of those `of_rows`, which take the rows to be independent.
fn grouped_variances(
    problem: &Problem,
    inverse: &Inverse,
    groups: &GroupScores,
    of_rows: &[Variance],
) -> Vec<Variance> {
    let contrast = intercept_contrast(problem, inverse.order());
    let mut of_groups = vec![0.0; of_rows.len()];
    for score in &groups.whitened {
        let mut influence = inverse.unwhiten(score);
        influence.extend(contrast.as_ref().map(|contrast| dot(contrast, &influence)));
        axpy(1.0, &entrywise(&influence, &influence), &mut of_groups);
    }
    let pairs = of_groups.iter().zip(of_rows);
    pairs
        .map(|(&of_groups, &of_rows)| groups.trusted(of_groups, of_rows))
        .collect()
}

fn model_variances(
    problem: &Problem,
    inverse: &Inverse,
    noise_variance: f64,
    degrees_of_freedom: f64,
) -> Vec<Variance> {
    let of_intercept = intercept_contrast(problem, inverse.order()).map(|v| dot(&v, &inverse.solve(&v)));
    let all = inverse.diagonal().into_iter().chain(of_intercept);
    let variance = |entry: f64| Variance {
        value: noise_variance * entry,
        degrees_of_freedom,
    };
    all.map(variance).collect()
}

/// The v for which the intercept of X as it was given is ⟨v, unknowns⟩.
fn intercept_contrast(problem: &Problem, unknowns: usize) -> Option<Vec<f64>> {
    let unscaled: Vec<f64> = problem.centres?.iter().map(|centre| -centre).chain([1.0]).collect();
    let mut contrast = problem.x.scaled.unscale_theta(&unscaled);
    contrast.resize(unknowns, 0.0);
    Some(contrast)
}

/// The number of unknowns, without a level that no row reaches.
fn estimated_unknowns(problem: &Problem, fit: &Candidate) -> usize {
    let columns = problem.response.extra_columns(&fit.z, fit.extras);
    let in_use = columns.iter().filter(|column| column.iter().any(|&entry| entry != 0.0));
    problem.x.d() + in_use.count()
}
