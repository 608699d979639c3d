//! Whether the residuals ask for another link: a score test for adding an intercept, and any smooth curve along z.
//!
//! With those as further columns of the Jacobian J, a step would lower the loss by rᵀJ(JᵀJ)⁻¹Jᵀr.

use sindex_model::vector::{dot, norm};

use crate::error::FitError;
use crate::operator::gram::Gram;
use crate::problem::estimate::Estimate;
use crate::problem::instance::Problem;
use crate::problem::objective::{Criterion, Objective};
use crate::vector::{centred_ranks, entrywise};

/// The curve is a sum of this many cosines of the rank of z, the first of them constant.
const COSINES: u32 = 7;
/// χ² with a degree of freedom for each of those and the intercept exceeds this once in a hundred times.
const CHANCE_GAIN: f64 = 20.1;
/// A θ that has followed the noise leaves a trend even under the true link, and more so the more entries it has.
const GAIN_PER_COLUMN: f64 = 0.5;

pub(crate) fn leaves_a_trend(problem: &Problem, estimate: &Estimate) -> Result<bool, FitError> {
    let (fit, weights) = (&estimate.candidate, &estimate.noise.weights);
    let objective = Objective::new(problem, Criterion::Squares(weights));
    let mut jacobian = objective.jacobian(fit);

    let (ranks, n) = (centred_ranks(&fit.z), fit.z.len() as f64);
    let cosine = |waves: u32| -> Vec<f64> {
        let at_rank = |rank: &f64| (f64::from(waves) * std::f64::consts::PI * (rank / n + 0.5)).cos();
        ranks.iter().map(at_rank).collect()
    };
    let columns = (0..COSINES)
        .map(cosine)
        .chain([problem.response.slopes(&fit.z, fit.extras)]);
    jacobian
        .extra_columns
        .extend(columns.map(|column| entrywise(&column, weights)));

    let Some(inverse) = Gram::new(&jacobian, problem.progress)?.ridged_inverse() else {
        return Ok(true);
    };
    let residuals = objective.weighted_residuals(fit);
    let gradient = jacobian.backward(&mut *problem.design(), &residuals)?;
    let gain = dot(&gradient, &inverse.solve(&gradient));

    let spare = problem.samples.observations() - inverse.order() as f64;
    let variance = (norm(&residuals).powi(2) - gain) / spare.max(1.0);
    let is_within_chance = gain <= variance * (CHANCE_GAIN + GAIN_PER_COLUMN * problem.x.d() as f64);
    Ok(!is_within_chance)
}
