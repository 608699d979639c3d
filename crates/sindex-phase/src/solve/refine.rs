//! From the best start to the fit of the labels themselves: their noise, their ceiling and their outliers.

use sindex_fit::Family;
use sindex_fit::common::noise::{NoiseGrowth, NoiseLaw};

use super::ceiling::{self, Standard};
use super::outliers::{Deviation, LEAST_RESIDUAL, far_from_fit};
use super::{descent, noise};
use crate::error::PhaseError;
use crate::observation::loss::{LabelLoss, Law, ModulusLoss};
use crate::problem::{Candidate, Problem};
use crate::vector::{Complex, modulus};

/// Each round fits θ, and then looks again at the noise, the ceiling and the outliers.
const MOST_ROUNDS: usize = 30;
/// This leaves θ far closer to the optimum than the optimum is to the truth.
const TOLERANCE: f64 = 1e-6;

/// A candidate, with the noise under which it was fitted.
pub(crate) struct Refined {
    pub(crate) candidate: Candidate,
    pub(crate) growth: NoiseGrowth,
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
    let (mut noise_law, mut is_law_settled) = (NoiseLaw::CONSTANT, false);
    if !candidate.is_exact() {
        ceiling::readmit_clipped_rows(problem, &mut candidate, &z);
    }

    for round in 0..MOST_ROUNDS {
        if candidate.is_exact() {
            break;
        }
        let precisions = precisions(problem, &candidate, noise_law, &z);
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

        let standard = if round == 0 && !candidate.is_exact() {
            Standard::Trial
        } else {
            Standard::Proof
        };
        let mut has_changed = ceiling::adjust(&kept, &mut candidate, &precisions, &z, standard);
        // Clipped rows pass for growing noise as long as there is no ceiling.
        is_law_settled &= !has_changed;

        if !has_changed && readings.model.is_robust {
            let outliers = outliers(problem, &candidate, noise_law, &z);
            has_changed = outliers != candidate.outliers;
            candidate.outliers = outliers;
            let weights = &problem.weights_without(&candidate.outliers);
            candidate.misfit = Problem { weights, ..*problem }.misfit(&z, candidate.response);
        }
        // One outlier would pass for growing noise, so they go first, unless they never settle.
        let are_rows_settled = !has_changed || round == MOST_ROUNDS / 2;
        if are_rows_settled && may_reweight && !is_poisson && !is_law_settled {
            let of_amplitudes = products.image(&start.coordinates);
            let likeliest = noise::likeliest_law(&kept, [(&of_amplitudes, start.response), (&z, candidate.response)]);
            has_changed |= likeliest != noise_law;
            (noise_law, is_law_settled) = (likeliest, true);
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
        precisions: precisions(problem, &candidate, noise_law, &z),
        candidate,
        growth: if is_poisson {
            NoiseGrowth::Linear
        } else {
            noise_law.growth
        },
    })
}

/// With 0 for the candidate's outliers.
fn precisions(problem: &Problem, candidate: &Candidate, noise_law: NoiseLaw, z: &[Complex]) -> Vec<f64> {
    let mut precisions = noise::precisions(problem, noise_law, (z, candidate.response));
    candidate.outliers.iter().for_each(|&row| precisions[row] = 0.0);
    precisions
}

fn outliers(problem: &Problem, candidate: &Candidate, noise_law: NoiseLaw, z: &[Complex]) -> Vec<usize> {
    let (readings, response) = (problem.readings, candidate.response);

    // A label is as far off however often it was seen.
    let of_one_label = |(row, weight): (usize, &f64)| {
        if *weight > 0.0 {
            weight / problem.pool.counts[row]
        } else {
            0.0
        }
    };
    let weights = &problem
        .weights
        .iter()
        .enumerate()
        .map(of_one_label)
        .collect::<Vec<f64>>();
    let precisions = noise::precisions(&Problem { weights, ..*problem }, noise_law, (z, response));
    let law = match readings.model.family {
        Family::Poisson => Law::Poisson(weights),
        _ => Law::Normal(&precisions),
    };

    let loss = LabelLoss { readings, law };
    far_from_fit(problem, &candidate.outliers, |row| Deviation {
        size: loss.at(row, modulus(z[row]), response).value.max(0.0).sqrt(),
        prediction: readings.signal(row, modulus(z[row])),
        is_visible: problem.relative_residual(row, z, response).abs() > LEAST_RESIDUAL,
    })
}
