//! Iteratively reweighted least squares, for noise that grows with the signal.

use crate::error::FitError;
use crate::observation::noise::NoiseModel;
use crate::problem::candidate::Candidate;
use crate::problem::estimate::{Closeness, Estimate};
use crate::problem::instance::Problem;
use crate::solve::least_squares;

/// The first weights come from a fit that ignored the unequal noise, so they are found once more.
const MOST_ROUNDS: usize = 2;

/// Improves a `minimum` under equal weights, if its residuals clearly grow with the signal.
pub(crate) fn reweighted(problem: &Problem, minimum: Candidate) -> Result<Estimate, FitError> {
    let mut estimate = Estimate::equally_weighted(problem, minimum, Closeness::LeastSquares);

    for _ in 0..MOST_ROUNDS {
        let candidate = &estimate.candidate;
        let signals = problem.response.signals(&candidate.z, candidate.extras);
        let Some(noise) = NoiseModel::if_growing(&signals, &candidate.residuals) else {
            break;
        };
        estimate.candidate = least_squares::minimize(problem, &noise.weights, estimate.candidate)?;
        estimate.noise = noise;
    }
    Ok(estimate)
}
