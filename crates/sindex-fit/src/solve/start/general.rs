//! A start for a link that is not folded: a direction, taken at its best length and sign.

use std::ops::RangeInclusive;

use sindex_model::Design;

use crate::error::FitError;
use crate::observation::response::Extras;
use crate::operator::products::Products;
use crate::problem::candidate::Candidate;
use crate::problem::instance::Problem;
use crate::solve::spectral::top_eigenvector;
use crate::vector::{centred, mean, minus, positive_rms, rms, times};

/// The root mean squares of z that are tried, as powers of √2: from 1/8 to 10⁹.
const SIZE_POWERS: RangeInclusive<i32> = -6..=60;

/// The directions of the first starts. All later ones are random.
const OPENING: [Direction; 3] = [
    Direction::Regression,
    Direction::TopEigenvector,
    Direction::BottomEigenvector,
];

#[derive(Debug, Clone, Copy)]
enum Direction {
    /// Linear regression, which sees a link's odd part.
    Regression,
    /// Of Σ yᵢxᵢxᵢᵀ, which sees an even part that grows with |z|.
    TopEigenvector,
    /// Of the same matrix, which sees one that falls.
    BottomEigenvector,
    Random,
}

/// Start number `index`.
pub(crate) fn start(problem: &Problem, index: usize) -> Result<Candidate, FitError> {
    start_along(problem, *OPENING.get(index).unwrap_or(&Direction::Random), index)
}

/// The one start that suits the link best, be it folded or not.
pub(crate) fn best_guess(problem: &Problem) -> Result<Candidate, FitError> {
    let direction = if problem.response.is_even() {
        Direction::TopEigenvector
    } else {
        Direction::Regression
    };
    start_along(problem, direction, 0)
}

fn start_along(problem: &Problem, direction: Direction, index: usize) -> Result<Candidate, FitError> {
    let mut design = problem.x.whitened();
    let deviations = centred(problem.labels);

    let coordinates = match direction {
        Direction::Regression => design.backward(&deviations)?,
        Direction::TopEigenvector => top_eigenvector(&mut design, bounded(&deviations))?,
        Direction::BottomEigenvector => top_eigenvector(&mut design, times(&bounded(&deviations), -1.0))?,
        Direction::Random => problem.start_stream(index).direction(design.d()),
    };

    let direction = problem.evaluate(design.theta(&coordinates), Extras::NONE)?;
    let best = best_multiple(problem, &direction.z);
    let extras = Extras {
        offset: best.offset,
        ..Extras::NONE
    };
    problem.evaluate(times(&direction.theta, best.factor), extras)
}

/// The deviations pressed into (−1, 1), so that no single row decides an eigenvector.
fn bounded(deviations: &[f64]) -> Vec<f64> {
    let spread = positive_rms(deviations);
    deviations.iter().map(|deviation| (deviation / spread).tanh()).collect()
}

/// A multiple of a direction, with the offset that suits it.
struct Multiple {
    factor: f64,
    offset: f64,
    rms_residual: f64,
}

fn best_multiple(problem: &Problem, z: &[f64]) -> Multiple {
    let size = positive_rms(z);
    let mut best = Multiple {
        factor: 0.0,
        offset: 0.0,
        rms_residual: f64::INFINITY,
    };

    for power in SIZE_POWERS {
        let length = 2f64.powf(f64::from(power) / 2.0) / size;
        for factor in [length, -length] {
            let multiple = try_multiple(problem, z, factor);
            if multiple.rms_residual < best.rms_residual {
                best = multiple;
            }
        }
    }
    best
}

fn try_multiple(problem: &Problem, z: &[f64], factor: f64) -> Multiple {
    let mut gaps = problem.response.labels(&times(z, factor), Extras::NONE);
    for (prediction, label) in gaps.iter_mut().zip(problem.labels) {
        *prediction = label - *prediction;
    }

    let mut offset = 0.0;
    if problem.response.fits_offset {
        offset = mean(&gaps);
        gaps = minus(&gaps, offset);
    }
    Multiple {
        factor,
        offset,
        rms_residual: rms(&gaps),
    }
}
