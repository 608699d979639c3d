//! Whether the labels have a background that nobody has asked to fit.

use super::descent;
use super::refine::Refined;
use crate::error::PhaseError;
use crate::observation::loss::{LabelLoss, Law};
use crate::observation::model::Response;
use crate::observation::readings::Readings;
use crate::problem::{Candidate, Problem};
use crate::vector::{Complex, modulus};

/// The least of n intensities is about their mean over n, and this many times that once in e²⁰.
const RAISED_FLOOR: f64 = 20.0;
/// Noise makes this share of the labels negative only if it drowns most of them, or if too much was subtracted.
const NEGATIVE_SHARE: f64 = 0.3;
/// A model must lower the deviance by this much: five deviations.
const CONVINCING_DEVIANCE: f64 = 25.0;
/// A fit of many unknowns biases its offset a little, which enough rows would show. So the offset must also lower the sum
/// of squares by this factor.
const LEAST_RATIO: f64 = 1.02;
/// That bias is downwards, and grows with the noise. So for an offset below 0 the factor is larger by this many squared
/// misfits, and some label must be this share of the way down to it.
const BIAS_IN_MISFITS: f64 = 50.0;
const REACHED_SHARE: f64 = 0.5;
/// The two sums of squares need only be known well enough to be compared.
const TOLERANCE: f64 = 1e-3;

/// Whether the labels alone suggest one. A fit without it may then find nothing, and leave no residuals to read.
pub(crate) fn is_suggested(problem: &Problem) -> bool {
    let readings = problem.readings;
    let labels = problem
        .used_rows()
        .map(|row| readings.labels[row] - readings.no_offset());
    let count = labels.clone().count() as f64;
    let least = labels.clone().fold(f64::INFINITY, f64::min);
    let mean = labels.clone().sum::<f64>() / count;

    // Amplitudes thin out towards 0, and their squares do not.
    let floor = (readings.detector().modulus(least) / readings.detector().modulus(mean)).powi(2);
    floor * count > RAISED_FLOOR || labels.filter(|&label| label < 0.0).count() as f64 > NEGATIVE_SHARE * count
}

/// The same readings with the offset held at 0 if it was fitted, and fitted if it was not; and where that fit starts.
pub(crate) fn other_choice(readings: &Readings, response: Response) -> (Readings, Response) {
    let mut other = readings.clone();
    other.model.fits_offset = !readings.model.fits_offset;
    let offset = readings.no_offset();
    (other, Response { offset, ..response })
}

/// The least sum of squares under some precisions, and the offset that it is found at.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Least {
    pub(crate) squares: f64,
    pub(crate) offset: f64,
}

/// Whether an offset explains far more than chance, given the problem's `own` fit, its misfit, and the fit of the other
/// choice.
pub(crate) fn is_worth_fitting(problem: &Problem, own: Least, misfit: f64, other: Least) -> bool {
    let readings = problem.readings;
    let (with, without) = if readings.model.fits_offset {
        (own, other)
    } else {
        (other, own)
    };
    let ratio = without.squares / with.squares;
    let misfit_sq = misfit * misfit * with.squares / own.squares;

    let background = with.offset - readings.no_offset();
    let is_reached = |row: usize| readings.labels[row] - readings.no_offset() < REACHED_SHARE * background;
    let is_material = match background > 0.0 {
        true => ratio > LEAST_RATIO,
        false => ratio > LEAST_RATIO + BIAS_IN_MISFITS * misfit_sq && problem.used_rows().any(is_reached),
    };
    is_material && is_beyond_chance(problem, ratio)
}

/// Whether two models of the same rows differ by more than chance, if their sums of squares are in this `ratio`.
pub(crate) fn is_beyond_chance(problem: &Problem, ratio: f64) -> bool {
    let spare = problem
        .used_rows()
        .count()
        .saturating_sub(problem.design.unknowns() + 1);
    spare as f64 * ratio.ln() > CONVINCING_DEVIANCE
}

/// Whether the residuals of a fit, which was made with an offset or without, show that there is one.
pub(crate) fn is_shown(problem: &Problem, refined: &Refined) -> Result<bool, PhaseError> {
    let Refined {
        candidate, precisions, ..
    } = refined;
    let (readings, response) = other_choice(problem.readings, candidate.response);
    let other = Problem {
        readings: &readings,
        ..*problem
    };
    let mut moved = Candidate {
        response,
        ..candidate.clone()
    };

    // Two sums of mere rounding may be in any ratio.
    if candidate.is_exact() {
        let weights = &problem.weights_without(&candidate.outliers);
        let z = problem.products().image(&moved.coordinates);
        moved.misfit = Problem { weights, ..other }.misfit(&z, response);
        return Ok(problem.readings.model.fits_offset && !moved.is_exact());
    }

    let own = least_squares(problem, candidate.clone(), precisions)?;
    let other_least = least_squares(&other, moved, precisions)?;
    Ok(is_worth_fitting(problem, own, candidate.misfit, other_least))
}

/// At the bottom of the valley of `start`.
pub(crate) fn least_squares(problem: &Problem, mut start: Candidate, precisions: &[f64]) -> Result<Least, PhaseError> {
    let products = &mut problem.products();
    let loss = LabelLoss {
        readings: problem.readings,
        law: Law::Normal(precisions),
    };
    descent::run(products, &loss, &mut start.coordinates, &mut start.response, TOLERANCE)?;

    Ok(least_at(
        problem,
        &products.image(&start.coordinates),
        start.response,
        precisions,
    ))
}

/// Of a fit that has ended at this `z` and `response`.
pub(crate) fn least_at(problem: &Problem, z: &[Complex], response: Response, precisions: &[f64]) -> Least {
    let of_row = |row: usize| precisions[row] * problem.readings.residual(row, modulus(z[row]), response).powi(2);
    Least {
        squares: problem.used_rows().map(of_row).sum(),
        offset: response.offset,
    }
}
