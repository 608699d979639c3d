//! A start for a link that is not folded: a direction, taken at its best length and sign.

use std::ops::RangeInclusive;

use sindex_model::Design;
use sindex_model::vector::dot;

use crate::error::FitError;
use crate::observation::family::Likelihood;
use crate::observation::response::{Extras, Response};
use crate::operator::products::Products;
use crate::problem::candidate::Candidate;
use crate::problem::instance::Problem;
use crate::solve::spectral::top_eigenvector;
use crate::vector::{centred, differences, gathered, positive_rms, times, weighted_mean};

/// The root mean squares of z that are tried, as powers of √2: from 1/8 to 10⁹.
const SIZE_POWERS: RangeInclusive<i32> = -6..=60;
/// They are tried on no more rows than this, evenly spaced.
const MOST_ROWS: usize = 4096;

/// The directions of the first starts. All later ones are random.
const OPENING: [Direction; 4] = [
    Direction::Regression,
    Direction::TopEigenvector,
    Direction::BottomEigenvector,
    Direction::UncentredRegression,
];

#[derive(Debug, Clone, Copy)]
enum Direction {
    /// Linear regression, which sees a link's odd part.
    Regression,
    /// The same for the labels as they are, which also sees how far z lies from 0.
    UncentredRegression,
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
    let labels = problem.samples.labels;
    let deviations = centred(labels);

    let coordinates = match direction {
        Direction::Regression => design.backward(&deviations)?,
        Direction::UncentredRegression => design.backward(labels)?,
        Direction::TopEigenvector => top_eigenvector(&mut design, bounded(&deviations))?,
        Direction::BottomEigenvector => top_eigenvector(&mut design, times(&bounded(&deviations), -1.0))?,
        Direction::Random => problem.start_stream(index).direction(design.d()),
    };

    let direction = problem.evaluate(design.theta(&coordinates), Extras::NONE)?;
    let best = Ray::new(problem, &direction.z).best_multiple();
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
    deviance: f64,
}

/// The z of one direction, on enough rows to choose its length by.
struct Ray<'a> {
    response: &'a Response,
    likelihood: Likelihood,
    z: Vec<f64>,
    labels: Vec<f64>,
    weights: Vec<f64>,
}

impl<'a> Ray<'a> {
    fn new(problem: &Problem<'a>, z: &[f64]) -> Self {
        let rows: Vec<usize> = (0..z.len()).step_by(z.len().div_ceil(MOST_ROWS)).collect();
        Self {
            response: problem.response,
            likelihood: problem.likelihood(Likelihood::FINEST),
            z: gathered(z, &rows),
            labels: gathered(problem.samples.labels, &rows),
            weights: gathered(&problem.samples.weights_or_ones(), &rows),
        }
    }

    fn best_multiple(&self) -> Multiple {
        let size = positive_rms(&self.z);
        let mut best = Multiple {
            factor: 0.0,
            offset: 0.0,
            deviance: f64::INFINITY,
        };

        for power in SIZE_POWERS {
            let length = 2f64.powf(f64::from(power) / 2.0) / size;
            for factor in [length, -length] {
                let multiple = self.multiple(factor);
                if multiple.deviance < best.deviance {
                    best = multiple;
                }
            }
        }
        best
    }

    fn multiple(&self, factor: f64) -> Multiple {
        let means = self.response.labels(&times(&self.z, factor), Extras::NONE);
        let offset = match self.response.fits_offset {
            true => weighted_mean(&differences(&self.labels, &means), &self.weights),
            false => 0.0,
        };

        let deviance = |(&label, mean): (&f64, f64)| self.likelihood.deviance(label, mean + offset);
        let deviances: Vec<f64> = self.labels.iter().zip(means).map(deviance).collect();
        Multiple {
            factor,
            offset,
            deviance: dot(&deviances, &self.weights),
        }
    }
}
