//! A start for a link that is not folded: a direction, taken at its best length and sign.
//!
//! Under a monotone link it leads away from the best constant, so that the labels' unit and level do not matter.

use std::ops::RangeInclusive;

use sindex_model::Design;
use sindex_model::vector::{axpy, dot};

use crate::error::{FitError, VALUE_LIMIT};
use crate::observation::family::Likelihood;
use crate::observation::response::{Extras, Response};
use crate::observation::shape::Shape;
use crate::operator::products::Products;
use crate::problem::candidate::Candidate;
use crate::problem::instance::Problem;
use crate::solve::spectral::top_eigenvector;
use crate::vector::{centred, differences, extremes, gathered, mean, minus, positive_rms, rms, times, weighted_mean};

/// The root mean squares of z that are tried, as powers of √2: from 1/8 to 10⁹ of their unit.
const SIZE_POWERS: RangeInclusive<i32> = -6..=60;
/// A unit below 1 adds no more than this many powers.
const LEAST_UNIT_POWER: f64 = 120.0;
/// From the best constant the slope gives a unit that is not far off, so these do: from 1/64 to 64.
const NEAR_SIZE_POWERS: RangeInclusive<i32> = -12..=12;
/// X can give a constant z if it does so to within this.
const CONSTANT_TOLERANCE: f64 = 1e-3;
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

    let mut direction = problem.evaluate(design.theta(&coordinates), Extras::NONE)?;
    let origin = Origin::of(problem)?;
    if let Some(constant) = &origin.constant {
        let level = mean(&direction.z);
        axpy(-level, constant, &mut direction.theta);
        direction.z = minus(&direction.z, level);
    }

    let best = Ray::new(problem, &origin, &direction.z).best_multiple();
    let mut theta = times(&direction.theta, best.factor);
    if let Some(constant) = &origin.constant {
        axpy(origin.z, constant, &mut theta);
    }
    let extras = Extras {
        offset: best.offset,
        ..Extras::NONE
    };
    problem.evaluate(theta, extras)
}

/// The z from which a direction is followed, and the sizes of the steps that are tried.
struct Origin {
    z: f64,
    /// The scaled θ that gives each row z = 1, unless the origin is 0.
    constant: Option<Vec<f64>>,
    unit: f64,
    powers: RangeInclusive<i32>,
}

impl Origin {
    fn of(problem: &Problem) -> Result<Self, FitError> {
        let (response, labels) = (problem.response, problem.samples.labels);
        let mut origin = Self {
            z: 0.0,
            constant: None,
            unit: 1.0,
            powers: SIZE_POWERS,
        };
        if response.shape != Shape::Monotone {
            return Ok(origin);
        }

        // Small labels may need a small z.
        let spread = positive_rms(&centred(labels));
        origin.unit = spread.min(1.0);
        origin.powers =
            *SIZE_POWERS.start()..=SIZE_POWERS.end() - (2.0 * origin.unit.log2()).max(-LEAST_UNIT_POWER) as i32;

        let (Some(constant), Some(value)) = (constant_theta(problem)?, typical_value(problem)) else {
            return Ok(origin);
        };
        let z = response.z_at(value, VALUE_LIMIT);
        let unit = spread / response.slopes(&[z], Extras::NONE)[0].abs();
        if !unit.is_finite() {
            return Ok(origin);
        }
        Ok(Self {
            z,
            constant: Some(constant),
            unit,
            powers: NEAR_SIZE_POWERS,
        })
    }
}

/// The scaled θ that gives each row z = 1, if there is one.
fn constant_theta(problem: &Problem) -> Result<Option<Vec<f64>>, FitError> {
    let scaled_ones = problem.x.scaled.row_scales();
    let theta = problem.x.inverse().solve(&problem.design().backward(scaled_ones)?);
    let constant = problem.evaluate(theta, Extras::NONE)?;
    Ok((rms(&minus(&constant.z, 1.0)) < CONSTANT_TOLERANCE).then_some(constant.theta))
}

/// What the link must give for the mean label, if that is within its range.
fn typical_value(problem: &Problem) -> Option<f64> {
    let (least, greatest) = problem.response.limits();
    let mut value = problem.samples.mean_label();
    if problem.response.fits_offset {
        // The offset is taken to put the least label at the foot of the link.
        value += least - extremes(problem.samples.labels).0;
    }
    (least < value && value < greatest).then_some(value)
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
    origin: &'a Origin,
    z: Vec<f64>,
    labels: Vec<f64>,
    weights: Vec<f64>,
}

impl<'a> Ray<'a> {
    fn new(problem: &Problem<'a>, origin: &'a Origin, z: &[f64]) -> Self {
        let rows: Vec<usize> = (0..z.len()).step_by(z.len().div_ceil(MOST_ROWS)).collect();
        Self {
            response: problem.response,
            likelihood: problem.likelihood(Likelihood::FINEST),
            origin,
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

        for power in self.origin.powers.clone() {
            let length = self.origin.unit * 2f64.powf(f64::from(power) / 2.0) / size;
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
        let means = self
            .response
            .labels(&minus(&times(&self.z, factor), -self.origin.z), Extras::NONE);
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
