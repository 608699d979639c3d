//! From the best start to the fit of the labels themselves: their noise, their ceiling and their outliers.

use sindex_fit::Family;

use super::descent;
use super::outliers::{LEAST_RESIDUAL, far_from_fit};
use crate::error::PhaseError;
use crate::observation::loss::{DARK_COUNT, LabelLoss, Law, RowLoss};
use crate::observation::model::{Clip, Response, Saturation};
use crate::observation::noise::{Growth, Residuals};
use crate::problem::{Candidate, Problem};
use crate::vector::{Complex, modulus};

/// Each round fits θ, and then looks again at the noise, the ceiling and the outliers.
const MOST_ROUNDS: usize = 30;
/// This leaves θ far closer to the optimum than the optimum is to the truth.
const TOLERANCE: f64 = 1e-6;
/// A ceiling that moves by less than this share of itself has settled.
const SETTLED_CEILING: f64 = 1e-3;
/// A ceiling must lower the sum of squares by this many variances of a residual: five deviations.
const CEILING_GAIN: f64 = 25.0;

/// A candidate, with the noise under which it was fitted.
pub(crate) struct Refined {
    pub(crate) candidate: Candidate,
    pub(crate) growth: Growth,
    /// Each row's weight over its variance, up to a factor; 0 for a row that is left out.
    pub(crate) precisions: Vec<f64>,
}

/// Rows are reweighted only if `may_reweight`: a user's own weights already say how noisy they are.
pub(crate) fn run(problem: &Problem, start: &Candidate, may_reweight: bool) -> Result<Refined, PhaseError> {
    let readings = problem.readings;
    let is_poisson = readings.model.family == Family::Poisson;
    let products = &mut problem.products();
    let mut candidate = start.clone();
    let mut z = products.image(&candidate.coordinates);
    let mut growth = if is_poisson {
        Growth::WithSignal
    } else {
        Growth::Constant
    };

    for round in 0..MOST_ROUNDS {
        if candidate.is_exact() {
            break;
        }
        let precisions = precisions(problem, &candidate, growth, &z);
        let weights = &problem.weights_without(&candidate.outliers);
        let kept = Problem { weights, ..*problem };

        let law = if is_poisson {
            Law::Poisson(weights)
        } else {
            Law::Normal(&precisions)
        };
        let Candidate {
            coordinates, response, ..
        } = &mut candidate;
        if is_poisson {
            // A background below 0 would give dark rows a negative mean.
            response.offset = response.offset.max(0.0);
        }
        candidate.stop = descent::run(products, &LabelLoss { readings, law }, coordinates, response, TOLERANCE)?;
        z = products.image(&candidate.coordinates);
        candidate.misfit = kept.misfit(&z, candidate.response);
        if round + 1 == MOST_ROUNDS {
            break;
        }

        let mut has_changed = move_ceiling(&kept, &mut candidate, &precisions, &z);
        if !has_changed && may_reweight && !is_poisson && growth == Growth::Constant {
            let of_amplitudes = residuals(&kept, start.response, &products.image(&start.coordinates));
            growth = Growth::likeliest(&[of_amplitudes, residuals(&kept, candidate.response, &z)]);
            has_changed = growth != Growth::Constant;
        }
        if !has_changed && readings.model.is_robust {
            let outliers = outliers(problem, &candidate, growth, &z);
            has_changed = outliers != candidate.outliers;
            candidate.outliers = outliers;
            let weights = &problem.weights_without(&candidate.outliers);
            candidate.misfit = Problem { weights, ..*problem }.misfit(&z, candidate.response);
        }
        if !has_changed {
            break;
        }
    }

    if candidate.is_exact() {
        let response = candidate.response;
        candidate
            .outliers
            .retain(|&row| problem.relative_residual(row, &z, response).abs() > LEAST_RESIDUAL);
    }
    Ok(Refined {
        precisions: precisions(problem, &candidate, growth, &z),
        candidate,
        growth,
    })
}

/// The variance of each row's label, up to a factor.
fn variances(problem: &Problem, candidate: &Candidate, growth: Growth, z: &[Complex]) -> Vec<f64> {
    let (readings, response) = (problem.readings, candidate.response);
    let signals = (0..z.len()).map(|row| readings.signal(row, modulus(z[row])).min(response.level()));
    if readings.model.family == Family::Poisson {
        let count = |(signal, unit): (f64, &f64)| (signal + response.offset).max(0.0) + DARK_COUNT * unit;
        return signals.zip(&readings.units).map(count).collect();
    }
    growth.variances(&signals.collect::<Vec<f64>>())
}

fn precisions(problem: &Problem, candidate: &Candidate, growth: Growth, z: &[Complex]) -> Vec<f64> {
    let weights = problem.weights_without(&candidate.outliers);
    weights
        .iter()
        .zip(variances(problem, candidate, growth, z))
        .map(|(weight, variance)| weight / variance)
        .collect()
}

fn residuals(kept: &Problem, response: Response, z: &[Complex]) -> Residuals {
    let readings = kept.readings;
    let of_row = |row: usize| {
        let size = modulus(z[row]);
        (
            readings.signal(row, size).min(response.level()),
            readings.residual(row, size, response),
        )
    };
    let is_below_ceiling = |&row: &usize| readings.labels[row] < readings.guess.label(f64::MAX);
    let (signals, residuals) = kept.used_rows().filter(is_below_ceiling).map(of_row).unzip();
    Residuals { signals, residuals }
}

fn outliers(problem: &Problem, candidate: &Candidate, growth: Growth, z: &[Complex]) -> Vec<usize> {
    let (readings, response) = (problem.readings, candidate.response);
    let variances = variances(problem, candidate, growth, z);
    let precisions: Vec<f64> = problem
        .weights
        .iter()
        .zip(variances)
        .map(|(weight, variance)| weight / variance)
        .collect();
    let law = match readings.model.family {
        Family::Poisson => Law::Poisson(problem.weights),
        _ => Law::Normal(&precisions),
    };

    let deviation = |row: usize| {
        LabelLoss { readings, law }
            .at(row, modulus(z[row]), response)
            .value
            .max(0.0)
            .sqrt()
    };
    let is_visible = |row: usize| problem.relative_residual(row, z, response).abs() > LEAST_RESIDUAL;
    far_from_fit(problem, &candidate.outliers, deviation, is_visible)
}

/// Where noise hides the ceiling of `hard:auto`, moves it to the height that suits this z best. True if it moved.
fn move_ceiling(kept: &Problem, candidate: &mut Candidate, precisions: &[f64], z: &[Complex]) -> bool {
    let readings = kept.readings;
    if readings.model.saturation != Saturation::Somewhere || readings.guess.clip != Clip::None {
        return false;
    }

    let unclipped = |row: usize| readings.signal(row, modulus(z[row])) + candidate.response.offset;
    let mut rows: Vec<usize> = kept.used_rows().collect();
    rows.sort_by(|&a, &b| unclipped(b).total_cmp(&unclipped(a)));
    let square = |row: usize, label: f64| precisions[row] * (label - readings.labels[row]).powi(2);
    let residual_squares: f64 = rows.iter().map(|&row| square(row, unclipped(row))).sum();

    // Clipping the brightest rows replaces their predictions by the weighted mean of their labels.
    let (mut best_gain, mut clip) = (CEILING_GAIN * residual_squares / rows.len() as f64, Clip::None);
    let [mut weight, mut first_moment, mut second_moment, mut replaced] = [0.0; 4];
    for pair in rows.windows(2) {
        let (row, label) = (pair[0], readings.labels[pair[0]]);
        weight += precisions[row];
        first_moment += precisions[row] * label;
        second_moment += precisions[row] * label * label;
        replaced += square(row, unclipped(row));

        let ceiling = (first_moment / weight).max(unclipped(pair[1])).min(unclipped(row));
        let gain = replaced - (second_moment - 2.0 * ceiling * first_moment + weight * ceiling * ceiling);
        if gain > best_gain && row != rows[0] {
            (best_gain, clip) = (gain, Clip::Ceiling(ceiling));
        }
    }

    match (std::mem::replace(&mut candidate.response.clip, clip), clip) {
        (Clip::Ceiling(old), Clip::Ceiling(new)) => (new - old).abs() > SETTLED_CEILING * old,
        (old, new) => old != new,
    }
}
