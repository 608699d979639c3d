//! The candidate that a fit reports, with the weights under which it is measured.

use crate::common::noise::NoiseGrowth;
use crate::observation::family::{Family, Likelihood};
use crate::problem::candidate::Candidate;
use crate::problem::instance::Problem;
use crate::problem::objective::{Criterion, Objective};

/// In what sense a candidate fits the labels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Closeness {
    /// To within rounding, which leaves this misfit.
    Exact { misfit: f64 },
    /// It is a local minimum of the weighted squares, or of the deviance.
    Optimum,
    /// Neither, so it has no standard errors.
    Rough,
}

impl Closeness {
    pub(crate) fn is_exact(self) -> bool {
        matches!(self, Self::Exact { .. })
    }
}

pub(crate) struct NoiseModel {
    pub(crate) growth: NoiseGrowth,
    /// For each row, a number in proportion to 1 over the standard deviation of its label.
    pub(crate) weights: Vec<f64>,
}

pub(crate) struct Estimate {
    pub(crate) candidate: Candidate,
    pub(crate) closeness: Closeness,
    pub(crate) noise: NoiseModel,
}

impl Estimate {
    /// For a candidate whose only noise is rounding.
    pub(crate) fn exact(problem: &Problem, candidate: Candidate, misfit: f64) -> Self {
        let noise = NoiseModel {
            growth: NoiseGrowth::Constant,
            weights: problem.relative_weights(&candidate),
        };
        Self {
            candidate,
            closeness: Closeness::Exact { misfit },
            noise,
        }
    }

    /// For a candidate whose rows are as noisy as their own weights and the family say.
    pub(crate) fn plainly_weighted(problem: &Problem, candidate: Candidate, closeness: Closeness) -> Self {
        let weights = match problem.family {
            Family::Gaussian => problem.plain_weights(),
            _ => {
                let deviance = Criterion::Deviance(problem.likelihood(Likelihood::FINEST));
                Objective::new(problem, deviance).weights(&candidate).into_owned()
            }
        };
        let growth = problem.family.noise_growth();
        Self {
            candidate,
            closeness,
            noise: NoiseModel { growth, weights },
        }
    }
}
