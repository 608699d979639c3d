//! The last stage for counts and outcomes: a local maximum of the likelihood.

use crate::error::FitError;
use crate::observation::family::Likelihood;
use crate::observation::shape::Shape;
use crate::problem::candidate::Candidate;
use crate::problem::instance::Problem;
use crate::problem::objective::Criterion;
use crate::solve::least_squares;

/// A positive count forbids a mean of 0, so the exact likelihood would pin the sign of each z where it starts. These
/// margins, as shares of the mean label, let the signs move first.
const NARROWING_MARGINS: [f64; 3] = [0.3, 0.03, Likelihood::FINEST];

pub(super) fn maximize(problem: &Problem, start: Candidate) -> Result<Candidate, FitError> {
    let response = problem.response;
    let stays_positive = response.shape == Shape::Monotone && response.limits().0 >= 0.0 && !response.fits_offset;
    let margins: &[f64] = if stays_positive {
        &[Likelihood::FINEST]
    } else {
        &NARROWING_MARGINS
    };

    margins.iter().try_fold(start, |candidate, &share| {
        least_squares::minimize(problem, Criterion::Deviance(problem.likelihood(share)), candidate)
    })
}
