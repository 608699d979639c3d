//! Iteratively reweighted least squares, for noise that grows with the signal.

use crate::error::FitError;
use crate::observation::family::Family;
use crate::observation::noise::NoiseModel;
use crate::problem::candidate::Candidate;
use crate::problem::estimate::{Closeness, Estimate};
use crate::problem::instance::Problem;
use crate::problem::objective::Criterion;
use crate::solve::least_squares;

/// The first weights come from a fit that ignored the unequal noise, so they are found once more.
const MOST_ROUNDS: usize = 2;
/// Weights that multiply the plain norm of the residuals by more than this have met a wrong model, and not noise.
const MOST_WORSENING: f64 = 2.0;

/// Improves a `minimum` under equal weights, if its residuals clearly grow with the signal.
pub(crate) fn reweighted(problem: &Problem, minimum: Candidate) -> Result<Estimate, FitError> {
    let least_norm = minimum.residual_norm;
    let mut estimate = Estimate::plainly_weighted(problem, minimum, Closeness::Optimum);

    // Whoever names weights or a family has said what the noise is, and a straight link means ordinary least squares.
    if problem.samples.weights.is_some() || problem.family != Family::Gaussian || problem.response.is_straight {
        return Ok(estimate);
    }

    for _ in 0..MOST_ROUNDS {
        let candidate = &estimate.candidate;
        let signals = problem.response.signals(&candidate.z, candidate.extras);
        let Some(noise) = NoiseModel::if_growing(&signals, &candidate.residuals, problem.samples.labels) else {
            break;
        };
        let moved = least_squares::minimize(problem, Criterion::Squares(&noise.weights), candidate.clone())?;
        if moved.residual_norm > MOST_WORSENING * least_norm {
            break;
        }
        estimate.candidate = moved;
        estimate.noise = noise;
    }
    Ok(estimate)
}
