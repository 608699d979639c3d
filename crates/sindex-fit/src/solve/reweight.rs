//! Iteratively reweighted least squares, for noise that grows with the signal.

use crate::common::noise::{NoiseLaw, Residuals};
use crate::error::FitError;
use crate::observation::family::Family;
use crate::observation::shape::Shape;
use crate::problem::candidate::Candidate;
use crate::problem::estimate::{Closeness, Estimate, NoiseModel};
use crate::problem::instance::Problem;
use crate::problem::objective::Criterion;
use crate::solve::least_squares;
use crate::vector::entrywise;

/// The first weights come from a fit that ignored the unequal noise, so they are found once more.
const MOST_ROUNDS: usize = 2;
/// Weights that multiply the plain norm of the residuals by more than this have met a wrong model, and not noise.
const MOST_WORSENING: f64 = 2.0;

/// Improves a `minimum` under equal weights, if its residuals clearly grow with the signal.
pub(crate) fn reweighted(problem: &Problem, minimum: Candidate) -> Result<Estimate, FitError> {
    let least_norm = minimum.residual_norm;
    let mut estimate = Estimate::plainly_weighted(problem, minimum, Closeness::Optimum);

    // Whoever names weights or a family has said what the noise is, and a monotone link means an ordinary regression.
    let samples = problem.samples;
    if samples.precisions.is_some() || problem.family != Family::Gaussian || problem.response.shape == Shape::Monotone {
        return Ok(estimate);
    }

    for _ in 0..MOST_ROUNDS {
        let candidate = &estimate.candidate;
        let signals = problem.response.signals(&candidate.z, candidate.extras);
        let law = NoiseLaw::likeliest(&[Residuals {
            signals: &signals,
            residuals: &candidate.residuals,
            labels: samples.labels,
            counts: &samples.weights_or_ones(),
        }]);
        if law == NoiseLaw::CONSTANT {
            break;
        }

        let noise = NoiseModel {
            growth: law.growth,
            weights: entrywise(&law.weights(&signals), &problem.plain_weights()),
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
