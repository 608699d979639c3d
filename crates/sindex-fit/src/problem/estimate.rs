//! The candidate that a fit reports, with the weights under which it is measured.

use crate::observation::noise::{NoiseGrowth, NoiseModel};
use crate::observation::weights;
use crate::problem::candidate::Candidate;
use crate::problem::instance::Problem;

/// In what sense a candidate fits the labels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Closeness {
    /// To within rounding, which leaves this misfit.
    Exact { misfit: f64 },
    /// It is a local minimum of the weighted squares.
    LeastSquares,
    /// Neither, so it has no standard errors.
    Rough,
}

impl Closeness {
    pub(crate) fn is_exact(self) -> bool {
        matches!(self, Self::Exact { .. })
    }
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

    /// For a candidate whose rows are all taken to be equally noisy.
    pub(crate) fn equally_weighted(problem: &Problem, candidate: Candidate, closeness: Closeness) -> Self {
        let noise = NoiseModel {
            growth: NoiseGrowth::Constant,
            weights: weights::equal(problem.labels),
        };
        Self {
            candidate,
            closeness,
            noise,
        }
    }
}
